"""Files that belong to one student or group, before any of them is read."""

from dataclasses import dataclass

from autograder.intake.tree import File, Node
from autograder.submission import Receipt


@dataclass(frozen=True)
class Claim:
    receipt: Receipt
    folder: str  # the folder or zip that it lies in, beside the other students' work
    nodes: tuple[Node, ...]
    shared: tuple[File, ...] = ()  # modules that lie loose among a whole class's notebooks

    @property
    def layout(self) -> str:
        return self.receipt.senders[0].layout
