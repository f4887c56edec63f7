"""Grades a class: only what has changed is run, and each result is stored as it arrives."""

import contextlib
import fcntl
import os
import queue
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from autograder.batch.keys import assignment_key, result_key
from autograder.batch.local import LocalWorkers, Promise, Workers
from autograder.batch.source import locate_assignment, open_assignment
from autograder.course.assignment import Assignment
from autograder.errors import UserError
from autograder.foreign.preload import with_class_imports
from autograder.gradebook.store import MODEL_ANSWER, Gradebook
from autograder.intake.find import Intake, find_submissions
from autograder.notebook.written import find_answers
from autograder.results import Result
from autograder.submission import Person, Submission

_KEPT_ROSTER = "last-roster.csv"


@dataclass(frozen=True)
class Options:
    jobs: int | None = None
    sandbox: str = "auto"
    roster: Path | None = None
    scheduler: str = ""


@dataclass(frozen=True)
class Batch:
    ran: int
    reused: int
    warnings: tuple[str, ...]


def grade_class(
    spec: str,
    paths: Sequence[Path],
    out: Path,
    options: Options,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> Batch:
    assignment = open_assignment(spec)
    secrets = [*paths, out, *([options.roster] if options.roster else [])]
    # Without the roster's times and groups, a later run would change grades that nobody meant to touch.
    kept_roster = out / _KEPT_ROSTER
    roster = options.roster or (kept_roster if os.path.isfile(kept_roster) else None)
    with contextlib.ExitStack() as stack:
        intake = stack.enter_context(find_submissions(paths, assignment, roster, ignore=[out]))
        stack.enter_context(_alone_in(out))
        assignment = with_class_imports(assignment, (entry.load() for entry in intake.entries))
        workers = stack.enter_context(contextlib.closing(_workers(assignment, options, secrets)))
        book = stack.enter_context(Gradebook.open(out, create=True))
        stored = book.keys()
        if not stored:
            workers.start()
        key = assignment_key(assignment, workers.environment(), options.sandbox)
        _store_assignment(book, assignment, locate_assignment(spec), options.sandbox)
        if options.roster:
            kept_roster.write_bytes(options.roster.read_bytes())
        # This run may be of a few late files, so only a roster that was asked for says who is missing.
        gone = _store_missing(book, intake) if options.roster or (intake.missing and not roster) else []
        # Imported while the sandbox warms up.
        from autograder.reports.outputs import load_templates, write_outputs, write_report

        load_templates()
        total, reused = len(stored.keys() | {entry.identity.student for entry in intake.entries}), 0
        ran: set[str] = set()

        def changed() -> Iterator[Submission]:
            nonlocal reused
            for submission in _submissions(intake, book, stored, key):
                if submission and result_key(key, submission) != stored.get(submission.identity.student):
                    yield submission
                    continue
                if submission:
                    book.update_identity(submission.identity)
                reused += 1
                progress(len(ran) + reused, total)

        for submission, result in _graded(workers, changed()):
            _record(book, submission, result, key)
            write_report(book, submission.identity.student)
            ran.add(submission.identity.student)
            progress(len(ran) + reused, total)
        write_outputs(book, {entry.identity.student for entry in book.entries()}.union(gone) - ran)
        return Batch(len(ran), reused, tuple(intake.warnings))


def regrade(folder: Path, student: str) -> None:
    """Grades one stored submission again, against the assignment as it is now."""
    with Gradebook.open(folder) as book:
        stored = book.assignment()
        assignment, sandbox = open_assignment(stored.source), stored.options.get("sandbox", "auto")
        if assignment.config != stored.config:
            raise UserError("The assignment's settings have changed. Run `autograder grade` again for the whole class.")
        with contextlib.closing(LocalWorkers(assignment, sandbox, [folder], 1)) as workers:
            submission = book.submission(student)
            result = workers.submit(submission).result()
            _record(book, submission, result, assignment_key(assignment, workers.environment(), sandbox))


def _store_assignment(book: Gradebook, assignment: Assignment, source: Path, sandbox: str) -> None:
    book.set_assignment(assignment.name, assignment.config, assignment.handout, str(source), {"sandbox": sandbox})
    for name, answer in find_answers(assignment.reference or (), assignment.handout, assignment.answer_cells).items():
        book.set_setting(MODEL_ANSWER + name, re.sub(r"<!--.*?-->", "", answer.text).strip())


def _store_missing(book: Gradebook, intake: Intake) -> list[str]:
    """Returns those who were missing before and have no row now: they left the roster, or submitted by another name."""
    entries = list(book.entries())
    submitted = {entry.identity.person for entry in entries if entry.summary} - {Person()}
    missing = [identity for identity in intake.missing if identity.person not in submitted]
    current = {identity.student for identity in (*missing, *(entry.identity for entry in intake.entries))}
    earlier = [entry.identity for entry in entries if not entry.summary and entry.identity.student not in current]
    gone = [identity.student for identity in earlier if not book.history(identity).changes]
    with book.transaction():
        for identity in missing:
            book.record_missing(identity)
        for student in gone:
            book.remove_missing(student)
    return gone


def _record(book: Gradebook, submission: Submission, result: Result, key: str) -> None:
    # The grader's own failure is kept under a key that nothing matches, so the next run tries again.
    book.record(submission, result, "error" if result.status == "error" else result_key(key, submission))


def _workers(assignment: Assignment, options: Options, secrets: list[Path]) -> Workers:
    if not options.scheduler:
        return LocalWorkers(assignment, options.sandbox, secrets, options.jobs)
    try:
        from autograder.batch.cluster import ClusterWorkers
    except ModuleNotFoundError:
        raise UserError("--scheduler needs Dask. Install this package's [dask] extra.") from None
    return ClusterWorkers(assignment, options.sandbox, options.scheduler)


def _submissions(intake: Intake, book: Gradebook, stored: dict[str, str], key: str) -> Iterator[Submission | None]:
    """Each student's submission that counts. None stands for a stored one whose result is still true."""
    deadline = book.assignment().config.deadline
    earlier = dict(stored)
    for entry in intake.entries:
        student = entry.identity.student
        if not (deadline and deadline.lock and student in stored and book.result(student).status == "graded"):
            earlier.pop(student, None)
            yield entry.load()
    # Students from earlier runs are kept up to date too, even if their files aren't given again.
    for student, old in earlier.items():
        yield None if old.startswith(f"{key}:") else book.submission(student)


def _graded(workers: Workers, submissions: Iterable[Submission]) -> Iterator[tuple[Submission, Result]]:
    """Results as they arrive. Only a few submissions are in memory at a time."""
    running: dict[Promise, Submission] = {}
    finished: queue.SimpleQueue[Promise] = queue.SimpleQueue()

    def collect(leave: int) -> Iterator[tuple[Submission, Result]]:
        while len(running) > leave:
            promise = finished.get()
            yield running.pop(promise), promise.result()

    for submission in submissions:
        promise = workers.submit(submission)
        running[promise] = submission
        promise.add_done_callback(finished.put)
        yield from collect(2 * workers.capacity)
    yield from collect(0)


@contextlib.contextmanager
def _alone_in(out: Path) -> Iterator[None]:
    try:
        out.mkdir(0o700, parents=True, exist_ok=True)
        descriptor = os.open(out, os.O_RDONLY | os.O_DIRECTORY)
    except OSError as error:
        raise UserError(f"{out} can't be used for the results: {error.strerror}. Choose another --out.") from None
    try:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise UserError(f"Another run is grading into {out}. Wait for it to finish, or stop it.") from None
        yield
    finally:
        os.close(descriptor)
