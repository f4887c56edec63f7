"""One student's or group's work, and what came with it to say whose it is."""

from typing import Literal

from pydantic import AwareDatetime

from autograder.results import Note, Record

# Each is a namespace of its own: an id is only ever compared with one of the same kind.
ID_KINDS = ("canvas", "moodle", "brightspace", "id", "login", "email")

Layout = Literal["files", "canvas", "moodle", "blackboard", "brightspace", "gradescope", "nbgrader", "roster"]


class Person(Record):
    name: str = ""
    canvas: str = ""  # Canvas's user id
    moodle: str = ""  # Moodle's participant number, which is new for each assignment
    brightspace: str = ""  # Brightspace's user id, which only its downloads have
    id: str = ""  # the school's student id
    login: str = ""
    email: str = ""

    @property
    def ids(self) -> dict[str, str]:
        return {kind: getattr(self, kind) for kind in ID_KINDS if getattr(self, kind)}

    @property
    def shown_id(self) -> str:
        return self.canvas or self.moodle or self.id or self.login or self.brightspace

    def filled_from(self, other: "Person") -> "Person":
        """With the other's ids of the kinds that this one lacks."""
        return Person(name=self.name or other.name, **(other.ids | self.ids))


class Sender(Record):
    """Who a file says that it is from. It may be a group, or nobody on the roster."""

    label: str  # the row that it gets where there is no roster
    layout: Layout = "files"
    person: Person = Person()  # what a platform adds; a plain file has only its name


class Receipt(Record):
    """How one attempt reached us."""

    senders: tuple[Sender, ...]  # several where the platform lists a group's members
    origin: str = ""  # where it was found, for staff
    order: float | None = None  # the platform's own: of two attempts, the higher is the later
    stamp: str = ""  # the platform's time, as it was written
    submitted_at: AwareDatetime | None = None
    late: bool = False  # the platform called it late without saying when it came
    doubt: str = ""  # why staff must say whose it is, even if its name is on the roster
    time_doubt: str = ""  # why its time could not be read


class Identity(Record):
    """One row of grades.csv: a person, or a sender where no person is known."""

    student: str  # unique in the gradebook; any text, so not yet safe as a file name
    person: Person = Person()
    namesake: bool = False
    known_as: Sender | None = None  # all that can find them on another list
    group: tuple[str, ...] = ()  # the other rows that share the attempt that counts
    partners: tuple[str, ...] = ()  # and their names
    submitted_at: AwareDatetime | None = None
    late: bool = False  # the platform called it late without saying when it came
    held: str = ""  # what staff must settle about whose work it is, or which; never shown to students
    unmatched: bool = False  # it is a held file, not a person
    candidates: tuple[str, ...] = ()  # the rows that it may belong to

    @property
    def name(self) -> str:
        name = self.person.name or self.student
        if not self.namesake:
            return name
        return f"{name} ({self.person.login or self.person.shown_id or self.person.email or self.student})"


class Submission(Record):
    filename: str = ""
    content: bytes = b""  # the notebook, its .py export, or the file that could not be read
    files: dict[str, bytes] = {}  # helper modules and further notebooks, by safe relative path
    attachments: dict[str, bytes] = {}  # PDFs and photos, which only staff open
    origin: str = ""  # where it was found, for staff
    notes: tuple[Note, ...] = ()
    problem: str = ""  # why it is unreadable, if intake already knows
