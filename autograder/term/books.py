"""Finds and opens the gradebooks that make up a term."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from autograder.course.term import Course, Policy, course_around
from autograder.errors import UserError
from autograder.gradebook.database import FILENAME
from autograder.gradebook.store import Gradebook

_NO_DEADLINE = datetime.max.replace(tzinfo=UTC)


@dataclass(frozen=True)
class Term:
    folder: Path
    course: Course
    books: dict[str, Gradebook]  # by assignment, in order of due date

    @property
    def names(self) -> list[str]:
        """The assignments that count, graded or not."""
        listed = self.course.policy.assignments
        if not listed:
            return list(self.books)
        graded = [name for name in self.books if name in listed]
        return graded + [name for name in listed if name not in self.books]


def gradebook_folders(folder: Path) -> list[Path]:
    """The folder itself, if it has a gradebook. Otherwise those directly inside it that have one."""
    if (folder / FILENAME).is_file():
        return [folder]
    found = _gradebooks_in(folder)
    if not found:
        raise UserError(f"{folder} has no {FILENAME}, in it or one folder down. Run `autograder grade` first.")
    return found


def course_of(book: Gradebook) -> Course | None:
    return course_around(book.folder, Path(book.assignment().source))


@contextmanager
def open_term(folder: Path) -> Iterator[Term]:
    """Every assignment under a folder such as results/."""
    if (folder / FILENAME).is_file():
        raise UserError(
            f"{folder} holds one assignment. A term needs a folder for each: "
            f"move what is in it into {folder}/NAME, where NAME is the assignment's."
        )
    with ExitStack() as stack:
        books = [stack.enter_context(Gradebook.open(each)) for each in gradebook_folders(folder)]
        books = [book for book in books if book.setting("assignment")]
        course = course_around(folder, *(Path(book.assignment().source) for book in books))
        yield Term(folder, course or Course(folder, Policy()), _by_assignment(books))


@contextmanager
def term_of(book: Gradebook, course: Course) -> Iterator[Term]:
    """This gradebook, with those of the same course that lie beside it."""
    folder = book.folder.resolve()
    with ExitStack() as stack:
        others = [stack.enter_context(Gradebook.open(each)) for each in _gradebooks_in(folder.parent) if each != folder]
        others = [each for each in others if each.setting("assignment") and course_of(each) == course]
        others = [each for each in others if each.assignment().name != book.assignment().name]
        yield Term(folder.parent, course, _by_assignment([book, *others]))


def _gradebooks_in(folder: Path) -> list[Path]:
    return sorted(path.parent for path in folder.glob(f"*/{FILENAME}"))


def _by_assignment(books: list[Gradebook]) -> dict[str, Gradebook]:
    """Of two gradebooks of one assignment, the one in the folder with its name counts."""
    chosen = {}
    for name in sorted({book.assignment().name for book in books}):
        copies = [book for book in books if book.assignment().name == name]
        copies = [book for book in copies if book.folder.name == name] or copies
        if len(copies) > 1:
            raise UserError(f"{copies[0].folder} and {copies[1].folder} both hold {name}. Move one of them away.")
        chosen[name] = copies[0]
    return dict(sorted(chosen.items(), key=lambda item: _due(item[1])))


def _due(book: Gradebook) -> datetime:
    deadline = book.assignment().config.deadline
    return deadline.due if deadline else _NO_DEADLINE
