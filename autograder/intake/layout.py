"""Splits what staff point at into students: in a class's folder, each item is one student's."""

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from autograder.intake import kinds
from autograder.intake.choose import Found
from autograder.intake.claim import Claim
from autograder.intake.contents import Contents, is_huge
from autograder.intake.downloads import Downloads
from autograder.intake.tree import File, Folder, Node
from autograder.people.names import Vocabulary
from autograder.submission import Receipt, Sender

_UNSURE = (
    "It lies in {}, which may be one student's folder. If that holds several students' work, "
    "give it to `grade` by itself. If it is one student's, add `--layout folders`."
)


class Splitter:
    def __init__(self, layout: str, contents: Contents, downloads: Downloads, vocabulary: Vocabulary) -> None:
        self.passed_over: list[Node] = []
        self._layout = layout
        self._contents = contents
        self._downloads = downloads
        self._vocabulary = vocabulary

    def split(self, roots: Sequence[Node]) -> Iterator[Claim]:
        """Takes the paths of one command. Those that lie side by side are read as their folder would be."""
        loose: dict[str, list[Node]] = defaultdict(list)
        for root in roots:
            inside = self._contents.inside(root)
            if inside and not self._downloads.is_one_students(root) and self._is_class(inside, given=root):
                yield from self._split(inside)
            else:
                loose[root.origin.rpartition("/")[0]].append(root)
        for origin, nodes in loose.items():
            yield from self._split(Folder("", origin, nodes), given=True)

    def _split(self, folder: Folder, given: bool = False) -> Iterator[Claim]:
        """`given` means that staff named each item, so none is a class."""
        claims, items = self._downloads.take(folder)
        students: dict[str, list[Node]] = defaultdict(list)
        classes, others = [], []
        for item in items:
            inside = self._contents.inside(item)
            if inside and not given and self._is_class(inside):
                classes.append(inside)
            elif self._contents.is_submission(item) or (given and len(items) == 1):
                students[item.name if isinstance(item, Folder) else kinds.stem(item.name)].append(item)
            else:
                others.append(item)
        for item in others:
            is_theirs = kinds.is_attachment(item.name) and kinds.stem(item.name) in students
            (students[kinds.stem(item.name)] if is_theirs else self.passed_over).append(item)
        modules = tuple(item for item in others if isinstance(item, File) and kinds.is_script(item.name))
        for name, nodes in students.items():
            receipt = Receipt(senders=(Sender(label=name),), origin=nodes[0].origin)
            claims.append(Claim(receipt, folder.origin, tuple(nodes), modules))
        yield from claims
        for inner in classes:
            # Among students' own items, it may be one of theirs, with files named after classmates.
            is_sure = not claims or self._layout != "auto" or self._vocabulary.is_class(kinds.stem(inner.name))
            yield from self._split(inner) if is_sure else map(_doubted, self._split(inner))

    def _is_class(self, folder: Folder, given: Node | None = None) -> bool:
        """Whether a folder or zip holds several students' work. `given` is set if staff named it."""
        if given and self._layout != "auto":
            return self._layout != "single"
        if self._layout in ("files", "folders"):
            return self._layout == "files"
        name, work = kinds.stem(folder.name), self._contents.work_in(folder)
        if self._downloads.is_download(folder, work):
            return True
        if isinstance(given, Folder):
            return self._vocabulary.is_class(name) or not self._is_one_students(work, name)
        if self._vocabulary.is_class(name):
            return bool(self._owners(work, name))
        if not all(map(self._vocabulary.personal, _on_top(work))):
            return False  # a notebook with an ordinary name, such as hw1.ipynb, is the folder's own
        if not given and len(work) > 1:
            work = [] if is_huge(folder) else self._attempts(work)
        # One folder around everything says nothing about how many students are in it.
        around = os.path.commonprefix([parts[:-1] for parts, _ in work])
        inside = [(parts[len(around) :], file) for parts, file in work]
        return len(self._owners(inside, " ".join([name, *around]))) > 1

    def _is_one_students(self, work: list[Found], name: str) -> bool:
        """Whether it holds at most one attempt, named after the homework or the folder."""
        is_homework = all(self._vocabulary.is_homework(each, name) for each in _on_top(work))
        if not work or not is_homework or self._owners(work, name) or len(self._attempts(work)) > 1:
            return False
        zips = filter(None, (self._contents.inside(file) for _, file in work))
        return not any(map(self._is_class, zips))

    def _owners(self, work: list[Found], above: str) -> set[str]:
        """On each file's path, the first name that could be a student's."""
        paths = ([self._vocabulary.personal(kinds.stem(part), above) for part in parts] for parts, _ in work)
        return {next(filter(None, names)) for names in paths if any(names)}

    def _attempts(self, work: list[Found]) -> list[Found]:
        return [(parts, file) for parts, file in work if self._contents.is_attempt(file)]


def _on_top(work: list[Found]) -> list[str]:
    return [kinds.stem(file.name) for parts, file in work if len(parts) == 1]


def _doubted(claim: Claim) -> Claim:
    return replace(claim, receipt=claim.receipt.model_copy(update={"doubt": _UNSURE.format(claim.folder)}))
