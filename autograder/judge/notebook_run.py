"""One run of a notebook, which keeps a state ready for each question whatever the notebook does."""

import itertools
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Self

from autograder.judge.baseline import Baseline
from autograder.judge.execution import Execution
from autograder.notebook.kernel.messages import CheckCall
from autograder.notebook.log import Check, RunLog
from autograder.notebook.omissions import Omissions, Stop
from autograder.notebook.scripts import Script
from autograder.sandbox.channel import Buffer
from autograder.sandbox.protocol import Change, Keeping, Program, Wanted
from autograder.sandbox.session import ForkServer, OverMemory, SandboxFailure
from autograder.testing.attempt import Stopped

_CAN_ANSWER = (Keeping.SNAPSHOT, Keeping.LIVE, Keeping.PURE)


@dataclass
class Workspace:
    """What all the runs of one submission share."""

    server: ForkServer
    baseline: Baseline
    omissions: Omissions
    files: dict[str, bytes] = field(default_factory=dict)  # those that came with the notebook
    seed: int = 0
    cpu_seconds: float = 0.0
    memory_mb: float = 0.0


class NotebookRun:
    """Runs a script in a sandbox, and again in a new one whenever a question's state is lost.

    With `shortcuts`, a question may be tested in a state that is only very likely to be the one at
    its check. It is then listed in `unconfirmed`.
    """

    def __init__(
        self,
        workspace: Workspace,
        script: Script,
        questions: Iterable[str],
        *,
        shortcuts: bool = False,
        at_end: bool = False,
        draw: bool = False,
    ) -> None:
        self.workspace, self.script = workspace, script
        self.pending = list(questions)
        self.unconfirmed: set[str] = set()
        self.unusual_settings: set[str] = set()  # the questions that are tested under them
        self.log = RunLog(script, workspace.omissions)  # of the first execution that ended
        self.execution: Execution | None = None
        self._shortcuts, self._at_end, self._draw = shortcuts, at_end, draw
        self._checks: Mapping[str, Check] = {}  # known once the script has run
        self._values: dict[str, dict[str, bytes]] = {}
        self._not_pure: set[str] = set()
        self._alone: set[str] = set()  # each of these gets an execution that stops at its check
        self._in_use = ""  # the question that was tested last

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def start(self, earlier: RunLog | None = None) -> None:
        """Runs the script. If `earlier` is a log of the same one, it can stop at the last check."""
        if earlier and earlier.script is self.script:
            self.log, self._checks = earlier, earlier.checks
            self._execute(self.pending, send_values=True)
        else:
            self.log = self._execute(self.pending, send_values=True).log
            self._checks = self.log.checks

    def close(self) -> None:
        """Ends the sandbox. If a test needs the notebook after this, it is run again."""
        if execution := self.execution:
            self.execution = None
            execution.sandbox.close()
            self.workspace.cpu_seconds += execution.sandbox.cpu_seconds
            self.workspace.memory_mb = max(self.workspace.memory_mb, execution.sandbox.memory_mb)

    def value_at_check(self, question: str, name: str) -> bytes | None:
        reply = self._values.get(question, {}).get(name)
        if type(reply) is bytes:
            return reply
        return None

    def execution_for(self, question: str) -> Execution:
        """An execution that holds the question's state."""
        if not self._is_ready(question) and question not in self._alone:
            others = [other for other in self.pending if other not in self._values]
            self._execute([question, *others])
        if not self._is_ready(question):
            self._alone.add(question)
            self._execute([question])
            self._in_use = question
        assert self.execution
        return self.execution

    def finish(self, question: str) -> None:
        self.pending.remove(question)
        if self.execution:
            self.execution.release(question)

    def stop_sharing(self, question: str) -> bool:
        """Gives a pure question a snapshot from now on. Returns whether it had none."""
        if not (self.execution and self.execution.keeping(question) is Keeping.PURE):
            return False
        self._not_pure.add(question)
        self.execution.release(question)
        return True

    def give_up_snapshots(self, stopped: Stopped) -> bool:
        """Does so if their memory may be what stopped the notebook, and returns whether it did."""
        has_snapshots = self.execution and self.execution.has_snapshots
        if not (has_snapshots and isinstance(stopped, OverMemory)):
            return False
        newly_alone = set(self.pending) - self._alone
        self._alone |= newly_alone
        return bool(newly_alone)

    def _is_ready(self, question: str) -> bool:
        if not (self.execution and self.execution.keeping(question) in _CAN_ANSWER):
            return False
        if self._in_use == question:
            return True
        try:
            changes = self.execution.changes(question)
        except Stopped:
            self.close()
            return False
        if Change.NAMES in changes:
            self.stop_sharing(question)
            return False
        if Change.FILES in changes and not self._shortcuts:
            self._alone.add(question)
            return False
        if changes or self.execution.keeping(question) is Keeping.PURE:
            self.unconfirmed.add(question)
        self._in_use = question
        return True

    def _execute(self, questions: list[str], send_values: bool = False) -> Execution:
        """Runs the script, and again without each cell or statement that hangs or crashes."""
        workspace = self.workspace
        while True:
            self.close()
            self._in_use = ""
            log = RunLog(self.script, workspace.omissions)
            program = self._program(questions, send_values)
            execution = Execution(workspace.server, program, log, workspace.baseline.cell_seconds)
            self.execution = execution
            try:
                execution.run()
            except Stopped as stopped:
                if not self.give_up_snapshots(stopped):
                    self._leave_out(execution, stopped)
                continue
            for question, kept in execution.kept.items():
                if kept.how is Keeping.VALUES:
                    self._values[question] = kept.values
                if kept.how is Keeping.NOT_AT_ALL:
                    self._alone.add(question)
                if kept.unusual_settings:
                    self.unusual_settings.add(question)
            return execution

    def _leave_out(self, execution: Execution, stopped: Stopped) -> None:
        log = execution.log
        if log.running is None:
            raise SandboxFailure(f"the sandbox {stopped} before any of the notebook ran")
        stop = Stop(log.running_part.block, str(stopped), stopped.timed_out)
        self.workspace.omissions.add(log.running, stop, too_slow=execution.is_over_total_time)

    def _program(self, questions: list[str], send_values: bool) -> Program:
        wanted = {}
        channels = itertools.count(1)
        for question in dict.fromkeys(questions):
            values = self.workspace.baseline.value_questions.get(question)
            if send_values and values is not None:
                wanted[question] = Wanted(values=values)
            elif question not in self._alone or len(questions) == 1:
                wanted[question] = Wanted(next(channels), maybe_pure=self._maybe_pure(question))
        return Program(
            steps=self.workspace.omissions.steps_of(self.script),
            questions=wanted,
            files=self.workspace.files,
            seed=self.workspace.seed,
            forgiving=self.script.forgiving,
            at_end=self._at_end,
            stop_at=self._last_needed(wanted),
            draw=self._draw,
        )

    def _maybe_pure(self, question: str) -> tuple[str, ...]:
        if not self._shortcuts or question in self._not_pure:
            return ()
        return tuple(sorted(self.workspace.baseline.names_read.get(question, ())))

    def _last_needed(self, questions: Iterable[str]) -> CheckCall | None:
        """The check after which nothing matters to these questions."""
        if self._at_end:
            return None
        if not self._checks:
            return self.script.final_check
        if not self._checks.keys() >= set(questions):
            return None
        in_order = [check.call for name, check in self._checks.items() if name in questions]
        return in_order[-1] if in_order else None


class LiveLink:
    """One test's link to a question's state, which is made again only if the test needs it."""

    def __init__(self, run: NotebookRun, question: str, seconds: float, *, hidden: bool) -> None:
        self._run, self._question, self._seconds, self._hidden = run, question, seconds, hidden
        self._execution: Execution | None = None
        self.was_crowded = False  # snapshots may have taken the memory that the test needed

    @property
    def seconds_used(self) -> float:
        if self._execution is None:
            return 0.0
        return self._execution.sandbox.used

    @property
    def may_know_hidden_input(self) -> bool:
        return bool(self._execution and self._execution.has_seen_hidden_input)

    def value_at_check(self, name: str) -> bytes | None:
        return self._run.value_at_check(self._question, name)

    def exchange(self, request: list[Buffer]) -> list[Any]:
        if self._execution is None:
            self._execution = self._run.execution_for(self._question)
            self._execution.has_seen_hidden_input |= self._hidden
            self._execution.sandbox.allow(self._seconds)
        try:
            return self._execution.exchange(self._question, request)
        except Stopped as stopped:
            self.was_crowded = self._run.give_up_snapshots(stopped)
            self.abandon()
            raise

    def abandon(self) -> None:
        self._run.close()
