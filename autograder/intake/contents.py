"""Looks into folders and zips, to see how many people's work they hold."""

from collections import defaultdict
from functools import cache
from itertools import islice

from autograder.errors import Unreadable
from autograder.intake import kinds
from autograder.intake.choose import MAX_UNPACKED, NOT_THE_STUDENTS, holds_notebook
from autograder.intake.likeness import Handout
from autograder.intake.tree import Archives, File, Folder, Node, Parts, walk
from autograder.people.names import Vocabulary

Owners = dict[str, list[File]]


class Contents:
    def __init__(self, archives: Archives, handout: Handout, vocabulary: Vocabulary) -> None:
        self._archives = archives
        self._handout = handout
        self._is_export = cache(handout.is_export)
        self._vocabulary = vocabulary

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
        return not ours or any(kinds.may_hold_work(file.name) for _, file in walk(item.children))

    def owners(self, folder: Folder, above: str = "") -> Owners:
        """The work below a folder, by the first name on its path that could be another student's."""
        names = f"{above} {kinds.stem(folder.name)}"
        found = defaultdict(list)
        for parts, file in self._work(folder):
            personal = (self._vocabulary.personal(kinds.stem(part), names) for part in parts)
            if owner := next(filter(None, personal), ""):
                found[owner].append(file)
        # One folder around everything says nothing about how many students are in it.
        wrappers = [item for item in folder.children if isinstance(item, Folder) and any(walk(item.children))]
        if len(found) == len(wrappers) == 1:
            return max(found, self.owners(wrappers[0], names), key=len)
        return found

    def holds_several_attempts(self, folder: Folder) -> bool:
        """Whether it has work on this assignment under two names, and none under an ordinary name."""
        owners = self.owners(folder)
        if len(owners) < 2 or self.has_ordinary_notebook(folder) or _is_huge(folder):
            return False
        attempted = (files for files in owners.values() if any(map(self._is_attempt, files)))
        return len(list(islice(attempted, 2))) == 2

    def has_ordinary_notebook(self, folder: Folder) -> bool:
        notebooks = [item.name for item in folder.children if kinds.is_notebook(item.name)]
        return not all(self._vocabulary.personal(kinds.stem(name)) for name in notebooks)

    def is_one_attempt(self, folder: Folder) -> bool:
        """Whether it holds one piece of work, named after the homework or the folder."""
        work = self._work(folder)
        on_top = [file for parts, file in work if len(parts) == 1]
        if not on_top:
            return len({parts[0] for parts, _ in work}) == 1
        named = all(self._vocabulary.is_homework(kinds.stem(file.name), folder.name) for file in on_top)
        return named and sum(map(self._is_attempt, on_top)) <= 1

    def _work(self, folder: Folder) -> list[tuple[Parts, File]]:
        files = [found for found in walk(folder.children) if NOT_THE_STUDENTS.isdisjoint(found[0][:-1])]
        is_work = _is_named_as_work if _is_huge(folder) else self._is_work
        return [(parts, file) for parts, file in files if is_work(file)]

    def _is_work(self, file: File) -> bool:
        if kinds.is_script(file.name):
            return self._is_export(file)
        if inside := self.inside(file):
            # Not a zip of pictures or weights.
            names = [member.name for _, member in walk(inside.children)]
            return any(kinds.may_hold_work(name) or kinds.is_script(name) for name in names)
        return kinds.may_hold_work(file.name) or holds_notebook(file)

    def _is_attempt(self, file: File) -> bool:
        return kinds.is_zip(file.name) or self._handout.is_attempt(file)


def _is_named_as_work(file: File) -> bool:
    return kinds.may_hold_work(file.name)


def _is_huge(folder: Folder) -> bool:
    """Past one submission's limit. It may be a zip bomb, so it is judged by its names alone."""
    return sum(file.size for _, file in walk(folder.children) if file.zips) > MAX_UNPACKED
