"""One student's or group's work, as intake hands it to the batch."""

from pydantic import AwareDatetime

from autograder.results import Note, Record


class Person(Record):
    name: str = ""
    id: str = ""  # the platform's own: a Canvas user id, a Moodle participant number, a Gradescope student id
    email: str = ""


class Identity(Record):
    """Who a row of grades.csv belongs to."""

    student: str  # unique in the batch; any text, so not yet safe as a file name
    person: Person = Person()
    group: tuple[str, ...] = ()  # the other rows that share this submission
    platform: str = ""  # "canvas", "moodle", "gradescope", "nbgrader", or empty for plain files
    submitted_at: AwareDatetime | None = None
    late: bool = False  # the platform called it late without saying when it came


class Submission(Record):
    identity: Identity = Identity(student="")
    origin: str = ""  # where it was found, for staff
    filename: str = ""
    content: bytes = b""  # the notebook, or its .py export
    files: dict[str, bytes] = {}  # helper modules and further notebooks, by safe relative path
    attachments: dict[str, bytes] = {}  # PDFs and photos, which only staff open
    notes: tuple[Note, ...] = ()
    problem: str = ""  # why it is unreadable, if intake already knows
