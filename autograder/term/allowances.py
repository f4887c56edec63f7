"""Hands out extra days and slip days. Each gradebook keeps its share, so that it can stand alone."""

from datetime import tzinfo

from autograder.course.deadline import Deadline
from autograder.gradebook.changes import extension_of
from autograder.gradebook.store import Allowance, Gradebook
from autograder.reports.outputs import write_outputs
from autograder.term.books import Term, course_of, term_of
from autograder.term.students import Cohort, Student, cohort_of

Rules = dict[str, tuple[Deadline | None, tzinfo | None]]  # each assignment's deadline and zone


def grant_around(book: Gradebook) -> tuple[set[str], list[str]]:
    """Call it whenever a time or an extension may have changed, since later assignments depend on it.

    Other assignments' outputs are rewritten. Returns this one's changed students, and any warnings.
    """
    course = course_of(book)
    if course is None:
        return set(), []  # a gradebook away from its course keeps what it was last granted
    policy, name = course.policy, book.assignment().name
    if not (policy.slip_days or policy.students):
        return _store(book, {}), []
    with term_of(book, course) as term:
        cohort = cohort_of(term)
        changed = grant(term, cohort)
        write_changed(term, changed | {name: set()})
    return changed[name], cohort.warnings


def write_changed(term: Term, changed: dict[str, set[str]]) -> None:
    for name, students in changed.items():
        if students:
            write_outputs(term.books[name], students)


def grant(term: Term, cohort: Cohort) -> dict[str, set[str]]:
    """Returns the students whose allowance changed, by assignment."""
    granted: dict[str, dict[int, Allowance]] = {name: {} for name in term.books}
    rules = {name: (book.assignment().config.deadline, book.zone()) for name, book in term.books.items()}
    for student in cohort.students:
        for name, allowance in _allowances(student, term, rules).items():
            granted[name][student.rows[name][0].number] = allowance
    return {name: _store(book, granted[name]) for name, book in term.books.items()}


def _allowances(student: Student, term: Term, rules: Rules) -> dict[str, Allowance]:
    """Slip days go to late days in order of due date, until none is left."""
    left, counted = term.course.policy.slip_days, term.names
    allowances = {}
    for name, (deadline, zone) in rules.items():
        if name not in student.rows:
            continue
        entry, history = student.rows[name]
        spent = 0
        if deadline and name in counted:
            due = deadline.own_due(extension_of(entry.identity.student, history), student.extra_days, zone)
            spent = min(left, deadline.days_late(entry.identity.submitted_at, due))
        left -= spent
        allowances[name] = Allowance(student.extra_days, spent, left if term.course.policy.slip_days else None)
    return allowances


def _store(book: Gradebook, allowances: dict[int, Allowance]) -> set[str]:
    wanted = [(entry, allowances.get(entry.number, Allowance())) for entry in book.entries()]
    changed = [(entry, allowance) for entry, allowance in wanted if allowance != entry.allowance]
    if changed:
        with book.transaction():
            for entry, allowance in changed:
                book.set_allowance(entry, allowance)
    return {entry.identity.student for entry, _ in changed}
