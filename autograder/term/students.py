"""Follows each person through a term's gradebooks."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from autograder.course.toml import where
from autograder.errors import UserError, listed
from autograder.gradebook.changes import History
from autograder.gradebook.people import label_of
from autograder.gradebook.roll import PERSON
from autograder.gradebook.store import Entry
from autograder.people.link import beyond_one_assignment, lasting, link
from autograder.people.lookup import find_person
from autograder.people.names import Vocabulary, unused
from autograder.people.roster import Member, read_roster
from autograder.term.books import Term

Row = tuple[Entry, History]


@dataclass(eq=False)
class Student:
    label: str
    member: Member
    rows: dict[str, Row] = field(default_factory=dict)  # by assignment
    unsure: set[str] = field(default_factory=set)  # assignments with work that may be theirs
    extra_days: int = 0


@dataclass(frozen=True)
class Cohort:
    students: list[Student]
    rows: dict[str, list[Row]]  # all of each assignment's, whether or not they are a student's
    warnings: list[str]


def cohort_of(term: Term) -> Cohort:
    """The people on the course's roster; or, if it has none, everyone in any gradebook."""
    roster = term.course.roster
    members = read_roster(roster).members if roster else ()
    students = [Student(label_of(each.person), replace(each, person=lasting(each.person))) for each in members]
    cohort = Cohort(students, {name: list(book.roll()) for name, book in term.books.items()}, [])
    # Gradebooks with a roster come first, since they know the most about each person.
    for name in sorted(term.books, key=lambda name: not any(_is_person(row) for row in cohort.rows[name])):
        strangers = _place(cohort, term, name)
        if roster is None:
            _add(students, name, strangers)
        elif submitted := [entry.identity.student for entry, _ in strangers if entry.summary]:
            cohort.warnings.append(f"{name} has work that matches nobody in {roster} for certain: {listed(submitted)}.")
    _label_apart(students)
    _accommodate(cohort, term)
    return cohort


def _place(cohort: Cohort, term: Term, name: str) -> list[Row]:
    """Gives one assignment's rows to the students known so far, and returns the rest."""
    students = cohort.students
    # A plain file's name links only to the same name, or to a person on a roster.
    by_label = {each.label: each for each in students if not (each.member.person.name or each.member.person.ids)}
    rows = [row for row in cohort.rows[name] if not row[0].identity.unmatched]
    vocabulary = Vocabulary(name, term.books[name].assignment().config.title)
    identities = [beyond_one_assignment(entry.identity) for entry, _ in rows]
    matches = link(identities, [each.member for each in students], vocabulary)
    strangers = []
    for row in rows:
        label = row[0].identity.student
        owners = [students[place] for place in matches[label].owners]
        if not owners and label in by_label:
            owners = [by_label[label]]
        for student in owners:
            student.rows[name] = row
        if not owners:
            strangers.append(row)
            for place in matches[label].candidates if row[0].summary else ():
                students[place].unsure.add(name)
    return strangers


def _add(students: list[Student], name: str, rows: Sequence[Row]) -> None:
    for row in rows:
        identity = beyond_one_assignment(row[0].identity)
        students.append(Student(identity.student, Member(identity.person), {name: row}))


def _label_apart(students: list[Student]) -> None:
    taken: set[str] = set()
    for student in students:
        student.label = unused(student.label, taken)
        taken.add(student.label)


def _accommodate(cohort: Cohort, term: Term) -> None:
    by_label = {student.label: student for student in cohort.students}
    people = {label: student.member.person for label, student in by_label.items()}
    for typed, accommodation in term.course.policy.students.items():
        try:
            by_label[find_person(typed, people, "The class")].extra_days = accommodation.extra_days
        except UserError as error:
            message = f"{where(term.course.settings, ['students', typed])}: {error}"
            if term.course.roster:
                raise UserError(message) from None
            cohort.warnings.append(message)  # with no roster, they may not have submitted yet


def _is_person(row: Row) -> bool:
    return row[0].subject.startswith(PERSON)
