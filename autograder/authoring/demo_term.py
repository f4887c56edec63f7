"""Makes up a term around the demo's class: its roster, and a TA's marks."""

from pathlib import Path

from autograder.course.term import COURSE_SETTINGS
from autograder.errors import UserError
from autograder.gradebook.changes import Mark
from autograder.gradebook.scores import scheme_of
from autograder.gradebook.store import Gradebook
from autograder.reports.outputs import write_outputs

_SETTINGS = 'title = "A made-up class"\nroster = "roster.csv"\n'
_LEFT_UNMARKED = 5  # one student in this many, so that the review page has something to show


def login_of(number: int) -> str:
    return f"student-{number:02}"


def write_course_files(out: Path, size: int) -> None:
    settings, roster = out / COURSE_SETTINGS, out / "roster.csv"
    is_ours = settings.exists() and settings.read_bytes() == _SETTINGS.encode()
    if (settings.exists() or roster.exists()) and not is_ours:
        raise UserError(f"{out} has a {COURSE_SETTINGS} or a roster.csv of its own. Choose another --out.")
    out.mkdir(0o700, parents=True, exist_ok=True)
    settings.write_bytes(_SETTINGS.encode())
    lines = [f"Student {number:02},{login_of(number)}\n" for number in range(1, size + 1)]
    roster.write_text("name,login\n" + "".join(lines), encoding="utf-8")


def make_up_marks(folder: Path) -> None:
    """A made-up answer is the start of the model answer, so the longer it is, the more items it earns."""
    with Gradebook.open(folder) as book:
        with book.transaction():
            for question, rubric in scheme_of(book).rubrics.items():
                lengths = {student: len(answer.text) for student, answer in book.answers(question).items()}
                items = [item.id for item in rubric.items.values() if item.points > 0]
                for entry, history in list(book.roll(question)):
                    student = entry.identity.student
                    if student not in lengths or history.changes or entry.number % _LEFT_UNMARKED == 0:
                        continue
                    earned = round(len(items) * lengths[student] / max(1, *lengths.values()))
                    mark = Mark(digest=entry.digest(question), items=tuple(items[:earned]))
                    book.decide(mark, student, question, author="Made-up TA")
        write_outputs(book)
