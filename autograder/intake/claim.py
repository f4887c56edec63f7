"""Files that belong to one student or group, before any of them is read."""

from collections.abc import Container
from dataclasses import dataclass

from autograder.intake.tree import File, Node
from autograder.results import Note
from autograder.submission import Identity, Person


@dataclass(frozen=True)
class Claim:
    identity: Identity
    origin: str
    nodes: tuple[Node, ...]
    sequence: float = 0  # of two downloads of one student's work, the higher is the later
    shared: tuple[File, ...] = ()  # modules that lie loose among a whole class's notebooks
    notes: tuple[Note, ...] = ()


def row_name(person: Person) -> str:
    """Holds the id even while the name is unique, so that a namesake who submits later changes nothing."""
    return "_".join(part for part in (person.name, person.id or person.email) if part)


def unused(name: str, taken: Container[str]) -> str:
    free, number = name, 1
    while free in taken:
        number += 1
        free = f"{name} {number}"
    return free
