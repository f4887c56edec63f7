"""Looks into folders and zips, to see which of their files are somebody's work."""

from functools import cache

from autograder.errors import Unreadable
from autograder.intake import kinds
from autograder.intake.choose import MAX_UNPACKED, NOT_THE_STUDENTS, Found, holds_notebook
from autograder.intake.likeness import Handout
from autograder.intake.tree import Archives, File, Folder, Node, walk


class Contents:
    def __init__(self, archives: Archives, handout: Handout) -> None:
        self._archives = archives
        self._handout = handout
        self._is_export = cache(handout.is_export)

    def inside(self, node: Node) -> Folder | None:
        if isinstance(node, Folder):
            return node
        try:
            return self._archives.contents(node) if kinds.is_zip(node.name) else None
        except Unreadable:
            return None  # It becomes one submission, which says the same when it is loaded.

    def is_submission(self, item: Node) -> bool:
        """Whether an item in a class's folder is a student's, readable or not."""
        if isinstance(item, File):
            return bool(item.fault) or kinds.is_zip(item.name) or self._is_work(item)
        ours = item.name in NOT_THE_STUDENTS or item.child("gradebook.sqlite")
        return not ours or bool(self.work_in(item))

    def work_in(self, folder: Folder) -> list[Found]:
        files = [found for found in walk(folder.children) if NOT_THE_STUDENTS.isdisjoint(found[0][:-1])]
        if is_huge(folder):
            return [(parts, file) for parts, file in files if kinds.may_hold_work(file.name)]
        return [(parts, file) for parts, file in files if self._is_work(file)]

    def is_attempt(self, file: File) -> bool:
        """Whether it is this assignment, with something added."""
        return kinds.is_zip(file.name) or self._handout.is_attempt(file)

    def _is_work(self, file: File) -> bool:
        if kinds.is_script(file.name):
            return self._is_export(file)
        if inside := self.inside(file):
            # Not a zip of pictures or weights.
            names = [member.name for _, member in walk(inside.children)]
            return any(kinds.may_hold_work(name) or kinds.is_script(name) for name in names)
        return kinds.may_hold_work(file.name) or holds_notebook(file)


def is_huge(folder: Folder) -> bool:
    """Past one submission's limit. It may be a zip bomb, so nothing in it is read."""
    return sum(file.size for _, file in walk(folder.children) if file.zips) > MAX_UNPACKED
