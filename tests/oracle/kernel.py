"""What a notebook is worth in a real kernel. Nothing here uses the grader's code.

The notebook is run as "Restart and Run All" runs it, in a fresh ipykernel, except that an error
ends only its own cell. Experiments are run like any other cell. Each answer is tried at two
moments: at the last `check` of it that really ran, and at the notebook's end.

- A plain value gets one guess: its value at the check. Its value at the end counts only if no
  check ran, or if it was missing or still `...` at the check.
- A function or a class earns its point if it is right at either moment.

The kernel stands for the student's own machine, where their paths, installs and `input()` work.
"""

import hashlib
import json
import os
import shutil
import tempfile
from dataclasses import asdict, dataclass
from pathlib import Path

from nbclient import NotebookClient
from oracle.cells import as_notebook
from oracle.launcher import forked_kernels
from traitlets.config import Config

COURSE = Path(__file__).with_name("course")
PLAIN_VALUES = ("amount", "largest", "choice")
FUNCTIONS = ("scale", "shift", "Line")

_ON_THEIR_OWN_MACHINE = {
    "from google.colab import drive": "pass",
    'drive.mount("/content/drive")': "pass",
    "/content/drive/MyDrive/": "data/",
    "C:/Users/me/": "data/",
    "!pip install tidy-plots": "pass",
    'input("Press Enter")': 'str("")',
}


@dataclass(frozen=True)
class Verdict:
    """Each answer is "right", "wrong" or "missing" at each moment."""

    at_check: dict[str, str]
    at_end: dict[str, str]
    outputs: list[list[dict]]  # for each code cell

    @property
    def scores(self) -> dict[str, float]:
        scores = {}
        for question in PLAIN_VALUES:
            guess = self.at_check.get(question, "missing")
            if guess == "missing":
                guess = self.at_end[question]
            scores[question] = float(guess == "right")
        for question in FUNCTIONS:
            states = self.at_check.get(question), self.at_end[question]
            scores[question] = float("right" in states)
        return scores


def kernel_verdict(sources: list[str], cache: Path | None = None) -> Verdict:
    if cache is None:
        return _run(sources)
    digest = hashlib.sha256(json.dumps(sources).encode()).hexdigest()
    entry = cache / f"{digest}.json"
    if not entry.exists():
        cache.mkdir(parents=True, exist_ok=True)
        unfinished = entry.with_suffix(f".{os.getpid()}")
        unfinished.write_text(json.dumps(asdict(_run(sources))))
        unfinished.replace(entry)
    return Verdict(**json.loads(entry.read_text()))


def _run(sources):
    at_home = [_on_their_own_machine(source) for source in sources]
    notebook = as_notebook([*at_home, "import autograder; autograder.end()"])
    with tempfile.TemporaryDirectory() as temporary:
        log = _execute(notebook, Path(temporary))
    states = {"check": {}, "end": {}}
    for line in log.splitlines():
        moment, question, state = line.split()
        states[moment][question] = state
    outputs = [cell.outputs for cell in notebook.cells[1:-1]]
    return Verdict(states["check"], states["end"], outputs)


def _on_their_own_machine(source):
    for foreign, local in _ON_THEIR_OWN_MACHINE.items():
        source = source.replace(foreign, local)
    return source


def _execute(notebook, folder):
    """Fills in the notebook's outputs, and returns the probe's log."""
    shutil.copytree(COURSE / "data", folder / "work" / "data")
    shutil.copy(Path(__file__).with_name("probe.py"), folder / "autograder.py")
    log = folder / "log"
    environment = os.environ | {
        "PYTHONPATH": str(folder),
        "IPYTHONDIR": str(folder / "ipython"),
        "ORACLE_LOG": str(log),
    }
    client = NotebookClient(
        notebook,
        config=Config(KernelManager={"transport": "ipc", "ip": str(folder / "kernel")}),
        kernel_name="python3",
        allow_errors=True,
        timeout=120,
        shutdown_kernel="immediate",
        record_timing=False,
        # Coloured tracebacks would take longer than the notebook itself.
        extra_arguments=["--InteractiveShell.xmode=Minimal"],
    )
    with forked_kernels():
        client.execute(cwd=folder / "work", env=environment)
    return log.read_text()
