"""Runs one notebook in a sandbox, and keeps a snapshot ready for each question, whatever the notebook does."""

import contextlib
import pickle
import time
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

from autograder.judge.faults import EXHAUSTED, Fault
from autograder.judge.journal import Journal
from autograder.notebook.plan import Plan
from autograder.notebook.statements import Statement, cell_filename
from autograder.results import Note
from autograder.sandbox.channel import Buffer, Channel, Malformed
from autograder.sandbox.decode import decode
from autograder.sandbox.protocol import Fork, Peek, Program, Retry, Run
from autograder.sandbox.session import OverMemory, Sandbox, SandboxFailure, Warm
from autograder.testing.attempt import Stopped

NOTEBOOK_FACTOR = 10  # the whole notebook gets this many times one statement's time
_CASUALTIES_BEFORE_ESSENTIALS = 6
_MAX_CASUALTIES = 20


@dataclass(frozen=True)
class Setup:
    cell_seconds: float
    tested: frozenset[str]
    supplied: frozenset[str]  # the names of the assignment's files
    peeks: dict[str, tuple[str, ...]] = field(default_factory=dict)
    touched: dict[str, set[str]] = field(default_factory=dict)  # the names that each question's tests read
    files: dict[str, bytes] = field(default_factory=dict)
    seed: int = 0
    shortcuts: bool = True  # without them, each question gets a run of the notebook to itself
    second_chance: bool = False  # a definition is run even if its cell has failed above it
    keep_state: bool = False
    list_modules: bool = False
    draw: bool = False


@dataclass
class _Session:
    sandbox: Sandbox
    channels: dict[str, Channel]
    pure: set[str] = field(default_factory=set)  # the questions that the notebook's own process answers, unforked
    files: Any = None
    last_used: str = ""
    tainted: bool = False  # it has seen a hidden test's inputs


class Bench:
    def __init__(self, warm: Warm, plan: Plan, stops: dict[str, int | None], setup: Setup) -> None:
        """`stops` says after how many statements each question is judged; None is the notebook's end."""
        self.warm, self.plan, self.setup = warm, plan, setup
        self.stops = {question: None if stop == len(plan.statements) else stop for question, stop in stops.items()}
        self.pending = list(stops)
        self.journal = Journal(plan)
        self.peeked: dict[str, dict[str, Any]] = {}
        self.pictures: list[tuple[int, bytes]] = []
        self.cpu_seconds = self.memory_mb = self.slowest_statement = 0.0
        self._alone = set() if setup.shortcuts else set(stops)
        self._statements = list(plan.statements)
        self._overheard = False
        self._session: _Session | None = None

    def start(self, *, to_the_end: bool) -> None:
        shared = [question for question in self.pending if question not in self._alone]
        self._open(shared, [question for question in shared if question in self.setup.peeks], to_the_end)

    def at_the_end(self, question: str, keep_state: bool) -> "Bench":
        """Another run of the notebook, to judge this question at its end."""
        bench = Bench(
            self.warm, self.plan, {question: None}, replace(self.setup, second_chance=True, keep_state=keep_state)
        )
        bench._statements = self._statements
        # With only a user id between them, this sandbox could read what the first one left in /tmp.
        bench._overheard = self.tainted and self.warm.kind == "uid"
        return bench

    def link(self, question: str, seconds: float, *, hidden: bool) -> "LiveLink":
        return LiveLink(self, question, seconds, hidden)

    def finish(self, question: str) -> None:
        self.pending.remove(question)
        session = self._session
        if session and session.channels.get(question) in session.sandbox.channels[1:]:
            session.channels.pop(question).close()  # which ends the snapshot, and frees its memory

    def spread_out(self, stopped: Stopped) -> bool:
        """Gives up snapshots if their memory may be what stopped the notebook. Returns whether it did."""
        crowded = isinstance(stopped, OverMemory) and self._session and len(self._session.sandbox.channels) > 1
        if not crowded or self._alone == set(self.stops):
            return False
        self._alone = set(self.stops)
        return True

    def set_apart(self, question: str) -> bool:
        """Gives a question that had no snapshot a run of its own from now on. Returns whether it was such a one."""
        if not (self._session and question in self._session.pure):
            return False
        self._session.pure.remove(question)
        self._session.channels.pop(question)
        self._alone.add(question)
        return True

    @property
    def tainted(self) -> bool:
        return self._overheard or bool(self._session and self._session.tainted)

    def close(self) -> None:
        if session := self._session:
            self._session = None
            session.sandbox.close()
            self.cpu_seconds += session.sandbox.cpu_seconds
            self.memory_mb = max(self.memory_mb, session.sandbox.memory_mb)

    def session_for(self, question: str) -> _Session:
        session = self._session
        if not (session and question in session.channels and self._undisturbed(session, question)):
            self.set_apart(question)
            others = [q for q in self.pending if q not in self._alone and q not in self.peeked and q != question]
            session = self._open([question, *([] if question in self._alone else others)], [], False)
            if question not in session.channels:
                session = self._open([question], [], False)
        session.last_used = question
        return session

    def _undisturbed(self, session: _Session, question: str) -> bool:
        """Whether the files are as the notebook left them, and a pure answer as it was at its check."""
        if session.last_used == question or not (session.last_used or question in session.pure):
            return True
        session.sandbox.allow(self.setup.cell_seconds)
        with contextlib.suppress(Stopped, Malformed, EOFError):
            session.channels[question].send([pickle.dumps((None, "state", (question,)))])
            match decode(session.channels[question].receive(), str):
                case ("value", int(files), _, _):
                    return files == session.files
        return False

    def _open(self, questions: list[str], peeks: list[str], to_the_end: bool) -> _Session:
        """Runs the notebook, and again without each statement that hangs, crashes or floods."""
        while True:
            self.close()
            program, numbers = self._program(questions, peeks, to_the_end)
            sandbox = Sandbox(self.warm, max(numbers.values(), default=0))
            self._session = _Session(sandbox, {question: sandbox.channels[n] for question, n in numbers.items()})
            self._running: Statement | None = None
            try:
                sandbox.channels[0].send([pickle.dumps(program)])
                self._follow(self._session, program, numbers)
                return self._session
            except EOFError:
                stopped = sandbox.crash(snapshot=False)
            except Malformed as problem:
                stopped = Stopped(f"sent the grader {problem}")
            except Stopped as error:
                stopped = error
            if self.spread_out(stopped):
                questions = [*peeks, *[question for question in questions if question not in peeks][:1]]
                continue
            if self._running is None:
                raise SandboxFailure(f"the sandbox {stopped} before any of the notebook ran")
            self._leave_out(self._running, stopped, sandbox.cpu_seconds)

    def _leave_out(self, statement: Statement, stopped: Stopped, spent: float) -> None:
        self.journal.stopped[statement] = stopped
        self.journal.faults.pop(statement, None)
        casualties = len(self.journal.stopped)
        if casualties >= _MAX_CASUALTIES:
            kept = self._statements[: self._statements.index(statement)]
            self._cut(kept, f"Too many statements hung or crashed, so nothing after cell {statement.cell} was run.")
        elif casualties == _CASUALTIES_BEFORE_ESSENTIALS or spent > NOTEBOOK_FACTOR * self.setup.cell_seconds:
            needed = self.plan.reach(self.setup.tested)
            kept = [s for s in self._statements if s.is_import or s.is_definition or (s.binds | s.changes) & needed]
            self._cut(kept, "The notebook was too slow or crashed too often, so only what your answers need was run.")
        rest = [s for s in self.plan.overwriting if s.cell == statement.cell and s.line > statement.line]
        self.journal.withheld |= dict.fromkeys(sorted(rest, key=lambda s: s.line))
        self._statements = [other for other in self._statements if other is not statement and other not in rest]

    def _cut(self, kept: list[Statement], message: str) -> None:
        self._statements = kept
        if not any(note.message == message for note in self.journal.remarks):
            self.journal.remarks.append(Note(kind="timed-out", message=message))

    def _program(self, questions: list[str], peeks: list[str], to_the_end: bool) -> tuple[Program, dict[str, int]]:
        plan, setup = self.plan, self.setup
        count, running = len(plan.statements), set(self._statements)
        place = {question: count if (stop := self.stops[question]) is None else stop for question in questions}
        last = count if to_the_end else max(place.values(), default=0)
        # Nothing follows the last stop, so one question there can use the notebook's own process.
        forked = [question for question in questions if question not in peeks]
        own = next((question for question in forked if place[question] == last), None)
        numbers = {question: n for n, question in enumerate((q for q in forked if q != own), 1)}

        def steps() -> Iterator[Run | Fork | Peek | Retry]:
            for position in range(last + 1):
                if position == count:
                    yield Retry()
                for question in (question for question in questions if place[question] == position):
                    if question in peeks:
                        yield Peek(question, self.setup.peeks[question])
                    elif question != own:
                        yield Fork(numbers[question], question, self._lasting(question, position))
                if position < last and (statement := self.plan.statements[position]) in running:
                    overwrites = statement in plan.overwriting and not (setup.second_chance and statement.is_definition)
                    unless_set = statement in plan.unless_set
                    yield Run(position, statement.code, statement.cell, statement.binds, overwrites, unless_set)

        sources = {cell_filename(cell): source for cell, source in self.plan.sources.items()}
        options = setup.keep_state, setup.list_modules, setup.draw
        program = Program(tuple(steps()), sources, setup.files, setup.seed, plan.named, *options)
        return program, numbers | ({own: 0} if own else {})

    def _lasting(self, question: str, stop: int) -> tuple[str, ...]:
        """The names that its tests read, unless a later statement is seen to set one, or anything that they use."""
        names = self.setup.touched.get(question, set())
        needed = self.plan.reach(names)
        if any(statement.binds & needed for statement in self.plan.statements[stop:] if not statement.is_import):
            return ()
        return tuple(sorted(names))

    def _follow(self, session: _Session, program: Program, numbers: dict[str, int]) -> None:
        """Reads the sandbox's progress until the notebook has run. Any of it may be forged."""
        sandbox, statements, journal = session.sandbox, self.plan.statements, self.journal
        limit = NOTEBOOK_FACTOR * self.setup.cell_seconds
        runs_left = {step.number for step in program.steps if isinstance(step, Run)}
        may_retry = set(runs_left)
        deadline = time.monotonic() + 20 * limit + 60
        while True:
            message = decode(sandbox.channels[0].receive(), str)
            self.slowest_statement = max(self.slowest_statement, sandbox.used, sandbox.cpu_seconds / NOTEBOOK_FACTOR)
            if sandbox.cpu_seconds > limit or time.monotonic() > deadline:
                raise Stopped(f"took the notebook past its time limit of {limit:.3g} s", timed_out=True)
            match message if type(message) is tuple and message and type(message[0]) is str else None, self._running:
                case ("at", int(n)), _ if n in runs_left:
                    runs_left.remove(n)
                    number, self._running = n, statements[n]
                    sandbox.allow(self.setup.cell_seconds)
                case ("withheld", int(n)), _ if n in runs_left:
                    runs_left.remove(n)
                    journal.withheld[statements[n]] = None
                case ("failed", fields), Statement() as statement:
                    fault = journal.faults[statement] = Fault.read(fields, self.plan.sources)
                    if number in may_retry:
                        may_retry.remove(number)
                        runs_left.add(number)
                    if fault.cause in EXHAUSTED:  # what it took would be missed by the statements after it
                        raise Stopped(EXHAUSTED[fault.cause])
                case ("repaired", list(codes), list(files)), Statement() as statement:
                    journal.repaired(
                        statement, codes, [f for f in files if type(f) is str and f in self.setup.supplied]
                    )
                case ("retried",), Statement() as statement:
                    journal.faults.pop(statement, None)
                    journal.repaired(statement, ["retried"], [])
                case ("peek", str(question), dict(replies)), _ if question in self.setup.peeks:
                    self.peeked[question] = replies
                case ("pure", str(question)), _ if question in session.channels and question in self.setup.touched:
                    session.channels[question] = sandbox.channels[0]
                    session.pure.add(question)
                case ("threads", int(number)), _:
                    for question in [question for question, n in numbers.items() if n == number != 0]:
                        self._alone.add(question)
                        session.channels.pop(question, None)
                case ("picture", int(cell), bytes(picture)), _ if self.setup.draw:
                    self.pictures.append((cell, picture))
                case ("done", int(files)), _:
                    session.files = files
                    return
                case _:
                    raise Malformed("a message that can't be read")


class LiveLink:
    """One test's link to a question's snapshot, which is made or remade only if the test needs it."""

    def __init__(self, bench: Bench, question: str, seconds: float, hidden: bool) -> None:
        self._bench, self._question, self._seconds, self._hidden = bench, question, seconds, hidden
        self._session: _Session | None = None
        self.try_again = False

    @property
    def used(self) -> float:
        return self._session.sandbox.used if self._session else 0.0

    def peeked(self, name: str) -> bytes | None:
        reply = self._bench.peeked.get(self._question, {}).get(name)
        return reply if type(reply) is bytes else None

    def exchange(self, request: list[Buffer]) -> list[Any]:
        if self._session is None:
            self._session = self._bench.session_for(self._question)
            self._session.tainted |= self._hidden
            self._session.sandbox.allow(self._seconds)
        sandbox, channel = self._session.sandbox, self._session.channels[self._question]
        try:
            channel.send(request)
            return channel.receive()
        except EOFError:
            stopped = sandbox.crash(snapshot=True)
        except Malformed as problem:
            stopped = Stopped(f"sent the grader {problem}")
        except Stopped as error:
            stopped = error
        self.try_again = self._bench.spread_out(stopped)
        self.abandon()
        raise stopped

    def abandon(self) -> None:
        self._bench.close()
