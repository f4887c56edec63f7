"""Runs steps as a Jupyter kernel runs cells. Grading and the student's own check both use this."""

import ast
import asyncio
import builtins
import collections
import contextlib
import contextvars
import os
import re
import sys
from collections.abc import Callable, Sequence
from typing import Any, Protocol

from autograder.notebook.kernel import errors, paths, repairs, surroundings
from autograder.notebook.kernel.messages import CheckCall, Event, Failed, Started, Step
from autograder.notebook.kernel.output import Tail
from autograder.notebook.kernel.shell import Shell
from autograder.notebook.split import first_line, leading_blank_lines

# A copy, which is out of reach of a notebook's patches.
__builtins__ = dict(vars(builtins))  # type: ignore[assignment]

_MODULE_FILE = re.compile(r"\.py\b")
_WARM_UP_CELLS = ["import os\nx = [1]", "def f(x):\n    return x\n\nx = f(x)", "f(None)"]


class Observer(Protocol):
    """Whoever the notebook is run for."""

    def tell(self, event: Event) -> None: ...

    def check_called(self, call: CheckCall) -> None: ...

    def cell_ended(self, cell: int) -> None: ...


class Runner:
    """A process has one of these, and runs one notebook with it."""

    def __init__(self) -> None:
        self.shell = Shell.create()
        self.shell.listen(self)
        self.names: dict[str, Any] = self.shell.user_ns
        self.output = Tail()
        # NumPy's error settings live in this, and must last from cell to cell.
        self.context = contextvars.copy_context()
        self._observer: Observer | None = None
        self._pid = 0
        self._built_ins: dict[str, Any] = {}
        self._index = 0
        self._step = Step(0, "")
        self._code_name = ""  # of the step itself, as opposed to code that it hands to IPython
        self._checks: collections.Counter[str] = collections.Counter()
        surroundings.install(self.shell)
        # The notebook imports these two from the package.
        vars(sys.modules["autograder"]).update(check=self.check, check_notebook=lambda: None)

    def warm_up(self) -> None:
        """Does what IPython does only for its first cells, so that no fork has to repeat it."""
        names = dict(self.names)
        with contextlib.closing(asyncio.new_event_loop()) as loop:
            for source in _WARM_UP_CELLS * 10:
                self._begin(0, Step(0, source))
                self._run_step(self._step, loop, forgiving=False)
        self.shell.history_manager.reset(new_session=True)
        self.shell.execution_count = 1
        self.names.clear()
        self.names.update(names)

    def run(self, steps: Sequence[Step], observer: Observer, *, forgiving: bool) -> None:
        """Runs the steps in the current folder. An error ends its own step and no other."""
        self._observer, self._pid = observer, os.getpid()
        sys.path[:0] = ["", os.getcwd()]  # as in a kernel, imports follow a change of folder
        sys.argv = ["notebook"]
        sys.dont_write_bytecode = True
        sys.stdout = sys.stderr = self.output
        paths.forgive(forgiving)
        if not any(_MODULE_FILE.search(step.source) for step in steps):
            surroundings.skip_autoreload(self.shell)
        if not forgiving and any(repairs.asks_about_colab(step.source) for step in steps):
            surroundings.remove_colab()
        self._built_ins = dict(vars(builtins))
        loop = asyncio.new_event_loop()
        for index, step in enumerate(steps):
            if step.cell != self._step.cell:
                observer.cell_ended(self._step.cell)
            self._begin(index, step)
            # Cells follow each other too fast for Python to see that a folder has a new module.
            sys.path_importer_cache.clear()
            if step.skipped or self._is_settled(step):
                self._only_remember(step)
            else:
                self._run_step(step, loop, forgiving)
            self._tell_repairs()
        observer.cell_ended(self._step.cell)
        self.stop_observing()

    def stop_observing(self) -> None:
        """The notebook's code may still be called by tests, and that is no part of its run."""
        self._observer = None

    def check(self, question: str) -> None:
        """What `check("id")` is while a notebook is run from top to bottom."""
        if (observer := self._own_observer()) and isinstance(question, str):
            self._checks[question] += 1
            self._tell_repairs()
            observer.check_called(CheckCall(question, self._index, self._checks[question]))

    def without_observer(self, action: Callable[[], object]) -> None:
        observer, self._observer = self._observer, None
        try:
            action()
        finally:
            repairs.take()
            self._observer = observer

    def _begin(self, index: int, step: Step) -> None:
        self._index, self._step = index, step
        self._code_name = ""
        self._checks.clear()

    def _is_settled(self, step: Step) -> bool:
        values = [self.names.get(name, ...) for name in step.unless_set]
        return bool(values) and all(value is not ... for value in values)

    def _only_remember(self, step: Step) -> None:
        """`In[-2]` and `Out[7]` must mean what they do in a kernel, where every cell is run."""
        if step.in_history:
            self.shell.history_manager.store_inputs(self.shell.execution_count, step.source)
            self.shell.execution_count += 1

    def _run_step(self, step: Step, loop: asyncio.AbstractEventLoop, forgiving: bool) -> None:
        options = {"store_history": step.in_history, "silent": not step.in_history}
        python = self._awaiting_code(step.source)
        if python:
            cell = self.shell.run_cell_async(step.source, transformed_cell=python, **options)
        elif forgiving:  # with no event loop running, so that `asyncio.run` works too
            self.context.run(self.shell.run_cell, step.source, **options)
            vars(builtins).update(self._built_ins)  # IPython itself can't do without them
            return
        else:
            cell = self._run_in_the_loop(step.source, options)
        try:
            loop.run_until_complete(loop.create_task(cell, context=self.context))
        except BaseException as error:  # a task that the notebook left on the loop can raise
            self.code_fails(error)

    async def _run_in_the_loop(self, source: str, options: dict[str, bool]) -> None:
        self.shell.run_cell(source, **options)

    def _awaiting_code(self, source: str) -> str:
        """The cell as plain Python if it uses `await` outside a function, or else nothing."""
        if "await" not in source and "async" not in source:
            return ""
        try:
            python = str(self.shell.transform_cell(source))
        except Exception:
            return ""  # running it will report the error
        if self.shell.should_run_async(source, transformed_cell=python):
            return python
        return ""

    def _own_observer(self) -> Observer | None:
        if os.getpid() != self._pid:  # the notebook has forked
            return None
        return self._observer

    def _tell(self, event: Event) -> None:
        if observer := self._own_observer():
            observer.tell(event)

    def _tell_repairs(self) -> None:
        for repair in repairs.take():
            self._tell(repair)

    def _line_of(self, source: str) -> int:
        """The line of the cell at which IPython's line 1 of this code is."""
        above = self._step.source.partition(source.strip() or "\n")[0]
        if above == self._step.source:
            return self._step.line + leading_blank_lines(source)
        return self._step.line + above.count("\n")

    # What the shell reports.

    def name_code(self, source: str, part: int) -> str:
        name = errors.code_name(self._step.cell, self._line_of(source), part)
        self._code_name = self._code_name or name
        return name

    def statement_starts(self, node: ast.stmt, code_name: str) -> None:
        if code_name == self._code_name:
            self._tell_repairs()
            line = self._step.line + leading_blank_lines(self._step.source) + first_line(node) - 1
            self._tell(Started(self._index, line, node.col_offset))

    def code_fails(self, error: BaseException) -> None:
        self._tell_repairs()
        self._tell(Failed(self._index, errors.describe(error)))
