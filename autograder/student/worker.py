"""The process in which the student's check runs their notebook, with the runner that grading uses."""

import errno
import os
import pickle
import shutil
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from autograder.notebook.guesses import PlainValue
from autograder.notebook.kernel import paths
from autograder.notebook.kernel.messages import CheckCall, Step
from autograder.notebook.kernel.settings import Settings
from autograder.student.checked import Checked
from autograder.student.manifest import PUBLIC_TESTS, Handout
from autograder.student.run import Options, run_checks


@dataclass(frozen=True)
class Task:
    steps: tuple[Step, ...]
    forgiving: bool
    at_end: bool
    questions: Mapping[str, Mapping[str, Any]]  # each with its pinned values
    handout: Handout
    modules: Mapping[str, bytes]  # the student's own
    home: Path  # the folder to make and to run in, which holds only what grading has
    timed: bool


@dataclass(frozen=True)
class Testing:
    """A public test is starting."""

    question: str


@dataclass(frozen=True)
class Tested:
    question: str
    checked: Checked
    values: dict[str, PlainValue]
    objects: set[str]
    unusual_settings: bool


@dataclass(frozen=True)
class ReadOutside:
    """The notebook has read a file from outside its folder."""

    path: str


@dataclass(frozen=True)
class Done:
    pass


def main() -> None:
    task: Task = pickle.load(sys.stdin.buffer)
    events = os.fdopen(os.dup(1), "wb")
    nowhere = os.open(os.devnull, os.O_RDWR)
    for descriptor in (0, 1, 2):
        os.dup2(nowhere, descriptor)
    paths.install()
    _Worker(task, events).run()
    os._exit(0)  # without waiting for the notebook's threads


class _Worker:
    def __init__(self, task: Task, events: IO[bytes]) -> None:
        from autograder.notebook.kernel.runner import Runner

        self._task, self._events = task, events
        self._runner = Runner()
        self._handout = Handout(task.home, task.handout.manifest)
        self._tested: set[str] = set()
        self._text = "\n".join(step.source for step in task.steps)
        self._written: set[str] = set()

    def run(self) -> None:
        task = self._task
        supplied = {}
        for name in (*task.handout.manifest.files, PUBLIC_TESTS):
            if (task.handout.folder / name).is_file():
                supplied[name] = str(task.handout.folder / name)
        paths.furnish(str(task.home), supplied, task.modules, shutil.copyfile)
        os.chdir(task.home)
        self._written.update(supplied.values())
        self._usual = Settings.now()
        sys.addaudithook(self._watch)
        self._runner.run(task.steps, self, forgiving=task.forgiving)
        for question in task.questions:
            if question not in self._tested:
                self._runner.context.run(self._test, question)
        self.tell(Done())

    def tell(self, event: Any) -> None:
        self._events.write(pickle.dumps(event))
        self._events.flush()

    def cell_ended(self, cell: int) -> None:
        if pyplot := sys.modules.get("matplotlib.pyplot"):
            pyplot.close("all")

    def check_called(self, call: CheckCall) -> None:
        self.tell(call)
        if call.question in self._task.questions and not self._task.at_end:
            self._runner.without_observer(lambda: self._test(call.question))

    def _test(self, question: str) -> None:
        settings, names = Settings.now(), self._runner.names
        if self._task.forgiving:
            self._usual.restore()
        options = Options(
            pinned=self._task.questions[question],
            timed=self._task.timed,
            before_test=lambda: self.tell(Testing(question)),
        )
        checked = run_checks(question, names, self._handout, options)
        settings.restore()
        values, objects = {}, set()
        for line in checked.lines:
            for name in line.names:
                if _is_data(value := names.get(name, ...)):
                    values[name] = PlainValue(value)
                elif value is not ...:
                    objects.add(name)
        self._tested.add(question)
        self.tell(
            Tested(question, checked, values, objects, settings.could_break(self._usual)),
        )

    def _watch(self, event: str, args: tuple[Any, ...]) -> None:
        """This computer has a network and files that grading lacks."""
        if event == "socket.getaddrinfo":
            raise OSError(errno.ENETUNREACH, "There is no network during grading")
        if event != "open" or not isinstance(args[0], str | os.PathLike):
            return
        path = os.path.abspath(os.fsdecode(args[0]))
        name = paths.last_part(path)
        if args[2] & (os.O_WRONLY | os.O_RDWR):
            self._written.add(path)
        elif "." in name and name in self._text and path not in self._written:
            is_installed = path.startswith((sys.prefix, sys.base_prefix)) or "site-packages" in path
            if not (is_installed or paths.own_file(path)) and os.access(path, os.F_OK):
                self.tell(ReadOutside(path))


def _is_data(value: Any) -> bool:
    if isinstance(value, list | tuple | set | frozenset):
        return all(map(_is_data, value))
    if isinstance(value, dict):
        return _is_data(list(value.items()))
    if getattr(value, "dtype", None) is not None and type(value).__module__.startswith("numpy"):
        return not value.dtype.hasobject
    return type(value) in (type(None), bool, int, float, str)
