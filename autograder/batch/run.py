"""Grades a class: only what has changed is run, and each result is stored as it arrives."""

import contextlib
import fcntl
import os
import queue
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from autograder.api.opening import locate_assignment, open_assignment
from autograder.batch.keys import assignment_key
from autograder.batch.local import LocalWorkers, Promise, Workers
from autograder.batch.receive import forget_roster, layouts_for, read_given_roster, receive, remember_layouts
from autograder.course.assignment import Assignment
from autograder.course.term import RESULTS, Course, course_around, results_folder
from autograder.errors import UserError
from autograder.foreign.preload import with_class_imports
from autograder.gradebook.database import FILENAME
from autograder.gradebook.people import ROSTER
from autograder.gradebook.register import arrange
from autograder.gradebook.store import MODEL_ANSWER, TIMEZONE, Gradebook
from autograder.intake.find import find_submissions
from autograder.notebook.written import ELSEWHERE, find_answers
from autograder.results import Result
from autograder.submission import Submission

Graded = tuple[int, Submission, Result]  # with the attempt's id
Progress = Callable[[int, int], None]


@dataclass(frozen=True)
class Options:
    jobs: int | None = None
    sandbox: str = "auto"
    roster: Path | None = None
    scheduler: str = ""
    layout: str | None = None
    no_roster: bool = False


@dataclass(frozen=True)
class Batch:
    out: Path
    layouts: Counter[str]  # how many of the submissions came in each
    ran: int
    reused: int
    warnings: tuple[str, ...]


def grade_class(
    spec: str,
    paths: Sequence[Path],
    out: Path | None,
    options: Options,
    progress: Progress = lambda done, total: None,
) -> Batch:
    """Stores what is given, grades every attempt whose result is out of date, and writes the outputs."""
    assignment, source = open_assignment(spec), locate_assignment(spec)
    out = out or results_folder() / assignment.name
    course = course_around(out, source)
    deadline = assignment.config.deadline
    zone = (course and course.zone) or (deadline.due.tzinfo if deadline else None)
    private = [out, *filter(None, [options.roster]), *_private_files(course)]
    with contextlib.ExitStack() as stack:
        # Nothing is written until the roster and the submissions have been found sound.
        earlier = stack.enter_context(Gradebook.open(out)) if (out / FILENAME).is_file() else None
        roster_path = _roster_path(options, course, earlier)
        roster = (
            read_given_roster(roster_path, not options.roster, course, out, deadline, zone) if roster_path else None
        )
        layouts = layouts_for(earlier, paths, options.layout)
        intake = stack.enter_context(find_submissions(paths, assignment, private, layouts, zone))

        stack.enter_context(_alone_in(out))
        assignment = with_class_imports(assignment, (each.load() for each in intake.found))
        workers = stack.enter_context(contextlib.closing(_workers(assignment, options, [*paths, *private])))
        book = earlier or stack.enter_context(Gradebook.open(out, create=True))
        if earlier is None:
            workers.start()
        key = assignment_key(assignment, workers.environment(), options.sandbox)
        with book.transaction():
            _store_assignment(book, assignment, source, options.sandbox)
            remember_layouts(book, layouts)
            if course:
                book.set_setting(TIMEZONE, course.policy.timezone)
            if options.no_roster:
                forget_roster(book)
        warnings = intake.warnings + receive(book, intake, roster)

        keys = book.attempts.keys()
        waiting = [attempt for attempt, stored in keys.items() if stored != key]
        warnings += _grade_and_report(book, workers, waiting, key, progress)
        seen = Counter(each.receipt.senders[0].layout for each in intake.found)
        return Batch(out, Counter(seen), len(waiting), len(keys) - len(waiting), tuple(warnings))


def _grade_and_report(book: Gradebook, workers: Workers, waiting: list[int], key: str, progress: Progress) -> list[str]:
    """Each report is written as its result arrives, so that this overlaps with the grading."""
    # Imported while the sandbox warms up.
    from autograder.reports.outputs import load_templates, write_outputs, write_report
    from autograder.term.allowances import grant_around

    if waiting:
        workers.start()
    load_templates()
    _, warnings = grant_around(book)
    written: set[str] = set()
    done = 0
    for arrived in _graded(workers, book, waiting):
        _record(book, arrived, key)
        for attempt, _, _ in arrived:
            for entry in book.counting(attempt):
                write_report(book, entry.identity.student)
                written.add(entry.identity.student)
        done += len(arrived)
        progress(done, len(waiting))
    # With `lock`, which attempt counts depends on which could be graded.
    deadline = book.assignment().config.deadline
    if waiting and deadline and deadline.lock and (changed := arrange(book)):
        written -= changed | grant_around(book)[0]
    write_outputs(book, {entry.identity.student for entry in book.entries()} - written)
    return warnings


def regrade(folder: Path, student: str) -> None:
    """Grades the attempt that counts again, against the assignment as it is now."""
    with Gradebook.open(folder) as book:
        stored, entry = book.assignment(), book.entry(student)
        if entry is None or entry.attempt is None:
            raise UserError(f"{folder} holds no submission from {student}.")
        assignment, sandbox = open_assignment(str(_source_of(book))), stored.options.get("sandbox", "auto")
        if assignment.config != stored.config:
            raise UserError("The assignment's settings have changed. Run `autograder grade` again for the whole class.")
        private = [folder, *_private_files(course_around(folder, _source_of(book)))]
        with contextlib.closing(LocalWorkers(assignment, sandbox, private, 1)) as workers:
            key = assignment_key(assignment, workers.environment(), sandbox)
            for arrived in _graded(workers, book, [entry.attempt]):
                _record(book, arrived, key)
        arrange(book)


def _source_of(book: Gradebook) -> Path:
    """The assignment, even if it has been moved or renamed together with its results."""
    stored = book.assignment()
    for path in (book.folder / stored.options.get("relative source", stored.source), Path(stored.source)):
        if path.exists():
            return path.resolve()
    raise UserError(
        f"The assignment is no longer at {stored.source}. "
        "Run `autograder grade` once from where it is now, with this folder as --out."
    )


def _roster_path(options: Options, course: Course | None, book: Gradebook | None) -> Path | None:
    """Another roster that was given for this assignment stays in force, in place of the course's."""
    default = course.roster if course else None
    given_before = book.setting(ROSTER) if book else ""
    if options.roster or options.no_roster:
        return options.roster
    return default if default and given_before in ("", str(default.resolve())) else None


def _private_files(course: Course | None) -> list[Path]:
    """What the sandbox must not see, besides the solutions."""
    paths = [course.settings, course.roster, course.folder / RESULTS] if course else []
    return [path for path in paths if path and path.exists()]


def _store_assignment(book: Gradebook, assignment: Assignment, source: Path, sandbox: str) -> None:
    options = {"sandbox": sandbox, "relative source": os.path.relpath(source.resolve(), book.folder.resolve())}
    book.set_assignment(assignment.name, assignment.config, assignment.handout, str(source), options)
    for name, answer in find_answers(assignment.reference or (), assignment.handout, assignment.answer_cells).items():
        text = "" if answer.text.startswith(ELSEWHERE) else re.sub(r"<!--.*?-->", "", answer.text)
        book.set_setting(MODEL_ANSWER + name, text.strip())


def _record(book: Gradebook, arrived: list[Graded], key: str) -> None:
    with book.transaction():
        for attempt, submission, result in arrived:
            # The grader's own failure is kept under a key that nothing matches, so the next run tries again.
            book.attempts.set_result(attempt, submission, result, "error" if result.status == "error" else key)


def _workers(assignment: Assignment, options: Options, secrets: list[Path]) -> Workers:
    if not options.scheduler:
        return LocalWorkers(assignment, options.sandbox, secrets, options.jobs)
    try:
        from autograder.batch.cluster import ClusterWorkers
    except ModuleNotFoundError:
        raise UserError("--scheduler needs Dask. Install this package's [dask] extra.") from None
    return ClusterWorkers(assignment, options.sandbox, options.scheduler)


def _graded(workers: Workers, book: Gradebook, attempts: Iterable[int]) -> Iterator[list[Graded]]:
    """Results as they arrive, several together if they are waiting. Only a few submissions are in memory."""
    running: dict[Promise, tuple[int, Submission]] = {}
    finished: queue.SimpleQueue[Promise] = queue.SimpleQueue()

    def collect(leave: int) -> Iterator[list[Graded]]:
        while len(running) > leave:
            promises = [finished.get()]
            while not finished.empty():
                promises.append(finished.get())
            yield [(*running.pop(promise), promise.result()) for promise in promises]

    for attempt in attempts:
        submission = book.attempts.submission(attempt)
        promise = workers.submit(submission)
        running[promise] = attempt, submission
        promise.add_done_callback(finished.put)
        yield from collect(2 * workers.capacity)
    yield from collect(0)


@contextlib.contextmanager
def _alone_in(out: Path) -> Iterator[None]:
    try:
        for folder in (out.parent, out):  # results/ gets the term's grades
            folder.mkdir(0o700, parents=True, exist_ok=True)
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
