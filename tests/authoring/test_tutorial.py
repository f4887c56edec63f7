"""The tutorial works as it is printed."""

import os
import re
import subprocess
import sys
from pathlib import Path

from support.commands import sheet
from support.reference import ROOT

BLOCK = re.compile(r"^(?:`(\S+)`:\n\n)?```\w+\n(.*?)^```$", re.MULTILINE | re.DOTALL)


def test_the_tutorial(tmp_path):
    blocks = BLOCK.findall((ROOT / "docs/tutorial.md").read_text("utf-8"))
    script = "".join(f"cat > {path} <<'END'\n{text}END\n" if path else text for path, text in blocks)
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    run = subprocess.run(["sh", "-ec", script], cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert run.returncode == 0, run.stdout + run.stderr
    assert (tmp_path / "my-course/dist/k-means.zip").is_file()
    best = sheet(tmp_path / "my-course/demo/k-means")["student-01"]
    assert (best["nearest"], best["autograded"]) == ("30", "90")
