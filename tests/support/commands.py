"""Runs the real command line."""

import csv
import os
import subprocess
import sys
import time

import psutil

from autograder.notebook.write import write_notebook

AUTOGRADER = [sys.executable, "-m", "autograder"]


def autograder(folder, *args, status=0, prefix=(), **variables):
    """Returns all that it printed."""
    command = [*prefix, *AUTOGRADER, *map(str, args)]
    run = subprocess.run(command, cwd=folder, env=os.environ | variables, capture_output=True, text=True, timeout=900)
    output = run.stdout + run.stderr
    assert run.returncode == status, output
    assert "Traceback (most recent call last)" not in run.stderr, output
    return output


def write_class(folder, notebooks):
    folder.mkdir(exist_ok=True)
    for name, notebook in notebooks.items():
        (folder / f"{name}.ipynb").write_bytes(write_notebook(notebook))


def sheet(out):
    with open(out / "grades.csv", encoding="utf-8-sig", newline="") as file:
        return {row["student"]: row for row in csv.DictReader(file)}


def eventually(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (outcome := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return outcome


def alive(processes):
    def running(process):
        try:
            return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    return list(filter(running, processes))
