"""Gives a student's notebook the runs that grading would give it, with the public tests."""

import contextlib
import os
import pickle
import queue
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any

from autograder.errors import UserError
from autograder.notebook.guesses import Guesses, names_of_none
from autograder.notebook.kernel.messages import CheckCall, Started
from autograder.notebook.log import RunLog
from autograder.notebook.omissions import Omissions, Stop
from autograder.notebook.plan import Plan
from autograder.notebook.retries import Loss, RunKind, has_cause, script_for
from autograder.notebook.scripts import Script, faithful_script
from autograder.notebook.statements import Statement
from autograder.student.checked import Checked, Line
from autograder.student.manifest import Handout
from autograder.student.stopwatch import PATIENCE
from autograder.student.worker import Done, ReadOutside, Task, Tested, Testing

_START_WORKER = """
import sys
sys.path.insert(0, {root!r})
from autograder.student.worker import main
del sys.path[0]
main()
"""
# Grading has one thread and no screen.
_ENVIRONMENT = {"MPLBACKEND": "agg", "OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
_GRACE_SECONDS = 20  # for starting Python and importing libraries, which grading has done already
_PROGRESS_SECONDS = 5


@dataclass
class Standing:
    """How a question stands after the runs so far."""

    best: Checked
    log: RunLog
    loss: Loss
    guesses: Guesses
    kind: RunKind = RunKind.FAITHFUL


@dataclass
class _Run:
    """What one worker has reported so far."""

    log: RunLog
    tested: dict[str, Tested] = field(default_factory=dict)
    testing: str = ""  # the question whose test is running, if one is
    since: float = field(default_factory=time.monotonic)  # when that, or the statement, started


class _Halted(Exception):
    def __init__(self, cause: str, timed_out: bool) -> None:
        self.cause, self.timed_out = cause, timed_out


class Runs:
    def __init__(
        self,
        plan: Plan,
        handout: Handout,
        modules: Mapping[str, bytes],
        *,
        timed: bool,
    ) -> None:
        self.standings: dict[str, Standing] = {}
        self.omissions = Omissions(plan)
        self.faithful_log = RunLog(faithful_script(plan), self.omissions)
        self.read_outside: dict[str, Statement] = {}  # by path
        self.slow: dict[Statement, float] = {}  # the seconds of those that are over the limit
        self._plan, self._handout, self._modules, self._timed = plan, handout, modules, timed
        self._hung: dict[str, Tested] = {}  # the questions whose tests had to be killed

    def run_all(self) -> None:
        questions: dict[str, Any] = dict.fromkeys(self._plan.expected.names, {})
        run = self._run(self.faithful_log.script, RunKind.FAITHFUL, questions)
        self.faithful_log = run.log
        for question in questions:
            guesses = Guesses(question, has_reference=True)
            standing = Standing(run.tested[question].checked, run.log, Loss(question), guesses)
            self.standings[question] = standing
            _learn_from(run.tested[question], RunKind.FAITHFUL, run.log, standing)
        for kind in RunKind:
            self._run_again(kind)

    def _run_again(self, kind: RunKind) -> None:
        owed = {}
        for question, standing in self.standings.items():
            if not standing.best.all_passed and has_cause(kind, standing.loss, self.faithful_log):
                pinned = standing.guesses.pinned(kind)
                owed[question] = {name: plain.value for name, plain in pinned.items()}
        if not owed:
            return
        losses = [self.standings[question].loss for question in owed]
        run = self._run(script_for(kind, losses, self.faithful_log), kind, owed)
        if kind is RunKind.FAITHFUL:
            self.faithful_log = run.log
        for question in owed:
            standing, checked = self.standings[question], run.tested[question].checked
            _learn_from(run.tested[question], kind, run.log, standing)
            if checked.passes > standing.best.passes:
                standing.best, standing.log, standing.kind = checked, run.log, kind
            elif checked.passes == standing.best.passes and standing.best.is_unanswered:
                standing.best = checked

    def _run(self, script: Script, kind: RunKind, questions: Mapping[str, Any]) -> _Run:
        """Runs the script, and again without each cell or test that hangs or crashes."""
        while True:
            run = _Run(RunLog(script, self.omissions), dict(self._hung))
            wanted = {name: pins for name, pins in questions.items() if name not in self._hung}
            try:
                with self._worker(script, kind, wanted) as events:
                    while not isinstance(event := self._next(events, run), Done):
                        self._handle(event, run)
                return run
            except _Halted as halted:
                self._leave_out(run, halted)

    def _leave_out(self, run: _Run, halted: _Halted) -> None:
        if run.testing:
            title = self._handout.manifest.questions[run.testing].title or run.testing
            line = Line(False, "The public tests", f"Your code {halted.cause}.")
            checked = Checked(title, (line,))
            self._hung[run.testing] = Tested(run.testing, checked, {}, set(), False)
        elif run.log.running:
            stop = Stop(run.log.running_part.block, halted.cause, halted.timed_out)
            self.omissions.add(run.log.running, stop)
        else:
            raise UserError("The check could not start. Run `pip install -r requirements.txt`.")

    @contextlib.contextmanager
    def _worker(
        self,
        script: Script,
        kind: RunKind,
        questions: Mapping[str, Any],
    ) -> Iterator[queue.SimpleQueue[Any]]:
        root = str(Path(__file__).absolute().parents[2])
        command = [sys.executable, "-P", "-c", _START_WORKER.format(root=root)]
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            task = Task(
                steps=self.omissions.steps_of(script),
                forgiving=script.forgiving,
                at_end=kind.at_end,
                questions=questions,
                handout=self._handout,
                modules=self._modules,
                home=Path(folder).resolve() / "notebook",
                timed=self._timed,
            )
            environment = os.environ | _ENVIRONMENT | {"IPYTHONDIR": folder}
            pipe = subprocess.PIPE
            worker = subprocess.Popen(command, stdin=pipe, stdout=pipe, env=environment)
            events: queue.SimpleQueue[Any] = queue.SimpleQueue()
            threading.Thread(target=_read_events, args=[worker.stdout, events], daemon=True).start()
            try:
                assert worker.stdin
                with contextlib.suppress(BrokenPipeError), worker.stdin:
                    pickle.dump(task, worker.stdin)
                yield events
            finally:
                worker.kill()
                worker.wait()

    def _next(self, events: queue.SimpleQueue[Any], run: _Run) -> Any:
        """Waits for an event, saying now and then what is taking so long. Raises _Halted."""
        manifest = self._handout.manifest
        limit, grace, what = manifest.cell_seconds, 0, "the notebook"
        if run.testing:  # the worker stops most tests itself
            limit, grace = manifest.questions[run.testing].test_seconds, _GRACE_SECONDS
            what = f"the tests of `{run.testing}`"
        elif run.log.running is None or run.log.running.checks or run.log.running.is_import:
            grace = _GRACE_SECONDS
        else:
            what = f"cell {run.log.running.cell}"
        while True:
            with contextlib.suppress(queue.Empty):
                if event := events.get(timeout=min(_PROGRESS_SECONDS, 2 * limit)):
                    return event
                raise _Halted("crashed Python", timed_out=False)
            waited = time.monotonic() - run.since
            if self._timed and waited > PATIENCE * limit + grace:
                raise _Halted(f"ran far past the time limit of {limit:g} s", timed_out=True)
            print(f"Still running {what}: {waited:.0f} s so far.", file=sys.stderr, flush=True)

    def _handle(self, event: Any, run: _Run) -> None:
        match event:
            case Testing():
                run.testing, run.since = event.question, time.monotonic()
            case Tested():
                run.testing, run.since = "", time.monotonic()
                run.tested[event.question] = event
            case CheckCall():
                run.log.checked(event)
            case ReadOutside():
                if run.log.running:
                    self.read_outside.setdefault(event.path, run.log.running)
            case Started():
                self._note_if_slow(run)
                run.log.record(event)
                run.since = time.monotonic()
            case _:
                run.log.record(event)

    def _note_if_slow(self, run: _Run) -> None:
        seconds = time.monotonic() - run.since
        statement = run.log.running
        if statement and not statement.is_import and seconds > self._handout.manifest.cell_seconds:
            self.slow[statement] = seconds


def _read_events(pipe: IO[bytes], events: queue.SimpleQueue[Any]) -> None:
    """Ends with None."""
    with pipe, contextlib.suppress(EOFError, pickle.UnpicklingError):
        while True:
            events.put(pickle.load(pipe))
    events.put(None)


def _learn_from(tested: Tested, kind: RunKind, log: RunLog, standing: Standing) -> None:
    if not kind.at_end:
        standing.guesses.record(tested.values, log)
    standing.loss.unusual_settings |= tested.unusual_settings
    standing.loss.empty |= names_of_none(tested.values)
    standing.loss.objects |= tested.objects
    for line in tested.checked.lines:
        standing.loss.names |= line.names
        standing.loss.missing |= {line.missing} - {""}
        standing.loss.file_error |= line.file_error
