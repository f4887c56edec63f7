"""Times the other commands, on the starter course and on this one, and `check` in a real Jupyter kernel.

Run: python benchmarks/commands.py
"""

import shutil
import statistics
import tempfile
from datetime import datetime
from pathlib import Path

import nbformat
from nbclient import NotebookClient
from timing import ROOT, machine, timed

# isort: split
from support.commands import autograder


def command(folder: Path, line: str, where: str = "", repeats: int = 3) -> None:
    walls = []
    for _ in range(repeats):
        with timed() as timing:
            autograder(folder, *line.split())
        walls.append(timing.wall)
    print(f"| `autograder {line}`{where} | {statistics.median(walls):.2f} s |", flush=True)


def checks(folder: Path, name: str) -> None:
    notebook = nbformat.read(folder / f"{name}.ipynb", 4)
    NotebookClient(notebook, resources={"metadata": {"path": folder}}).execute()
    seconds = []
    for cell in (cell for cell in notebook.cells if cell.source.startswith("check(")):
        began, ended = (
            datetime.fromisoformat(cell.metadata.execution[f"iopub.status.{at}"]) for at in ("busy", "idle")
        )
        seconds.append((ended - began).total_seconds())
    first, median = seconds[0], statistics.median(seconds)
    print(f'| `check("id")` in `{name}`: the first, and the median | {first:.2f} s, {median:.2f} s |')


if __name__ == "__main__":
    print(machine())
    print("| Work | Time |\n|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        starter, course = Path(scratch, "starter"), Path(scratch, "course")
        for part in ("solutions", "data"):
            shutil.copytree(ROOT / part, course / part)
        command(Path(scratch), "--help")
        command(Path(scratch), "init starter", repeats=1)
        command(starter, "doctor")
        for folder, name in ((starter, "neighbours"), (course, "loess")):
            command(folder, f"build {name} --zip --solutions")
            checks(folder / "dist" / f"{name}-solution", name)
            command(folder, f"check dist/{name}-solution/{name}.ipynb")
            command(folder, f"validate {name}", repeats=1)
            command(folder, f"gradescope {name} --out package.zip")
        command(course, "build --zip", ", all nine", repeats=1)
        command(course, "demo", ", three assignments", repeats=1)
