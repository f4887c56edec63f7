"""Splits what staff point at into students."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import islice
from pathlib import Path

from autograder.course.assignment import Assignment
from autograder.errors import Unreadable, UserError
from autograder.intake import downloads, names
from autograder.intake.choose import MAX_UNPACKED, NOT_THE_STUDENTS, holds_notebook
from autograder.intake.claim import Claim
from autograder.intake.likeness import Handout
from autograder.intake.tree import Archives, File, Folder, Node, walk
from autograder.submission import Identity, Person


class Layout:
    def __init__(self, assignment: Assignment, archives: Archives, handout: Handout) -> None:
        self.claims: list[Claim] = []
        self.absent: list[Identity] = []  # in nbgrader's tree, but with nothing for this assignment
        self.warnings: list[str] = []
        self.passed_over: list[str] = []
        self._name = assignment.name
        self._archives = archives
        self._handout = handout
        self._is_export = cache(handout.is_export)
        self._vocabulary = names.Vocabulary(assignment.name, assignment.config.title)

    def add(self, roots: Sequence[Node]) -> None:
        """Takes the paths of one command. Files that lie side by side are read together, as their folder would be."""
        loose: dict[str, list[Node]] = defaultdict(list)
        for root in roots:
            inside = self._inside(root)
            if isinstance(root, Folder) and root.name == self._name and root.child("timestamp.txt"):
                self.claims.append(downloads.nbgrader(Path(root.origin).absolute().parent.name, root, self.warnings))
            elif inside and not self._is_download(root) and self._is_class_root(root, inside, len(roots) == 1):
                self._split(inside)
            else:
                loose[root.origin.rpartition("/")[0]].append(root)
        for origin, nodes in loose.items():
            self._split(Folder("", origin, nodes), named=True)

    def _inside(self, node: Node) -> Folder | None:
        if isinstance(node, Folder):
            return node
        if not names.is_zip(node.name):
            return None
        try:
            return self._archives.contents(node)
        except Unreadable:
            return None  # It becomes one submission, which says the same when it is loaded.

    def _is_download(self, node: Node) -> bool:
        return downloads.is_download(node, self._vocabulary)

    def _is_class_root(self, root: Node, inside: Folder, alone: bool) -> bool:
        if self._holds_download(inside):
            return True
        if downloads.is_nbgrader_student(inside):
            return False
        owners = self._owners(inside, names.stem(root.name))
        if isinstance(root, Folder):
            return bool(owners) or self._vocabulary.is_class(root.name) or (alone and not self._is_one_folder(root))
        if self._vocabulary.is_class(root.name):
            return bool(owners)
        return len(owners) > 1 and (not self._has_ordinary_notebook(inside) or self._have_attempts(owners, 2))

    def _is_one_folder(self, folder: Folder) -> bool:
        """For the only path of a command, whose names could be one student's or a few trials side by side."""
        work = [(parts, file) for parts, file in walk(folder.children) if self._is_gradable(file)]
        tops = {parts[0] for parts, _ in work}
        on_top = [file.name for parts, file in work if len(parts) == 1]
        if not on_top:
            return len(tops) == 1
        named = all(self._vocabulary.is_homework(name, folder.name) for name in on_top)
        return named and sum(self._is_attempt(file) for parts, file in work if len(parts) == 1) <= 1

    def _is_class(self, inside: Folder, alone: bool) -> bool:
        """For a folder or zip inside a class: one student's, unless there is good evidence of several."""
        if self._holds_download(inside):
            return True
        owners = self._owners(inside, names.stem(inside.name))
        if self._vocabulary.is_class(inside.name):
            return bool(owners)
        needed = 2 if alone else 3
        if len(owners) < needed or _is_huge(inside):
            return False
        if self._has_ordinary_notebook(inside) or not self._have_attempts(owners, needed):
            return False
        self.warnings.append(f"{inside.origin} holds several students' work, so each has a row.")
        return True

    def _has_ordinary_notebook(self, folder: Folder) -> bool:
        return any(
            names.is_notebook(node.name) and not self._vocabulary.personal(node.name) for node in folder.children
        )

    def _have_attempts(self, owners: dict[str, list[File]], needed: int) -> bool:
        attempted = (owner for owner, files in owners.items() if any(map(self._is_attempt, files)))
        return len(list(islice(attempted, needed))) == needed

    def _holds_download(self, folder: Folder) -> bool:
        while len(folder.children) == 1 and not self._is_download(only := folder.children[0]):
            if not isinstance(only, Folder):
                return False
            folder = only
        # A majority, so that a student can't pass for a class by adding a file with a classmate's name.
        work = [node for node in folder.children if isinstance(node, Folder) or _is_work(node)]
        if folder.child(downloads.GRADESCOPE_METADATA):
            return 2 * sum(node.name.startswith("submission_") for node in work) > len(work)
        return 2 * sum(map(self._is_download, work)) > len(work) or self._nbgrader_tree(folder) is not None

    def _nbgrader_tree(self, folder: Folder) -> Folder | None:
        """nbgrader's submitted/, given itself or the course folder around it."""
        tree = folder.child("submitted") if folder.child("source") or folder.child("release") else folder
        if not isinstance(tree, Folder):
            return None
        students = [node for node in tree.children if isinstance(node, Folder)]
        if names.stem(tree.name) == "submitted" and any(self._assignment_folder(node) for node in students):
            return tree
        return tree if 2 * sum(map(downloads.is_nbgrader_student, students)) > len(students) else None

    def _assignment_folder(self, student: Folder) -> Folder | None:
        found = student.child(self._name)
        return found if isinstance(found, Folder) else None

    def _owners(self, folder: Folder, owner: str) -> dict[str, list[File]]:
        """The work below a folder, by the first name on its path that could be another student's."""
        found = defaultdict(list)
        is_work = _is_work if _is_huge(folder) else self._is_gradable
        for parts, file in walk(folder.children):
            if NOT_THE_STUDENTS.intersection(parts[:-1]):
                continue
            if is_work(file):
                personal = [name for part in parts if (name := self._vocabulary.personal(part, owner))]
                if personal:
                    found[personal[0]].append(file)
        if len(found) == 1:
            # One folder around everything says nothing about how many students are in it.
            wrappers = [node for node in folder.children if isinstance(node, Folder) and any(walk(node.children))]
            if len(wrappers) == 1 and len(deeper := self._owners(wrappers[0], f"{owner} {wrappers[0].name}")) > 1:
                return deeper
        return found

    def _is_gradable(self, file: File) -> bool:
        if names.is_zip(file.name) and (inside := self._inside(file)):
            # Not a zip of pictures or weights.
            return any(_is_work(member) or names.is_script(member.name) for _, member in walk(inside.children))
        return self._is_export(file) if names.is_script(file.name) else _is_work(file) or holds_notebook(file)

    def _is_attempt(self, file: File) -> bool:
        return names.is_zip(file.name) or self._handout.is_attempt(file)

    def _split(self, folder: Folder, named: bool = False) -> None:
        """`named` means that staff named each child, so none is passed over."""
        tree = None if named else self._nbgrader_tree(folder)
        folder = tree or folder
        exported, rest = downloads.gradescope(folder, self.warnings)
        uploaded, rest = downloads.canvas_and_moodle(rest, self._vocabulary)
        self.claims += exported + uploaded
        rest = self._nbgrader_students(rest, folder, in_tree=tree is not None)
        students: dict[str, list[Node]] = defaultdict(list)
        modules = []
        alone = sum(isinstance(node, Folder) or _is_work(node) for node in folder.children) == 1
        for node in rest:
            if isinstance(node, Folder) and not named and self._is_not_work(node):
                self.passed_over.append(node.origin)
            elif inside := self._inside(node):
                if not named and self._is_class(inside, alone):
                    self._split(inside)
                    continue
                students[node.name if isinstance(node, Folder) else names.stem(node.name)].append(node)
                self._warn_if_several(inside, named)
            elif isinstance(node, File):
                if names.is_script(node.name) and not self._is_export(node) and not (named and len(rest) == 1):
                    modules.append(node)
                elif named or node.fault or self._is_gradable(node):
                    students[names.stem(node.name)].append(node)
                else:
                    self.passed_over.append(node.origin)
        self._claim(students, tuple(modules))

    def _claim(self, students: dict[str, list[Node]], modules: tuple[File, ...]) -> None:
        for student, nodes in students.items():
            if len(nodes) > 1:
                self.warnings.append(f"{_listed(nodes)} count as one student, {student}. If they are not, rename one.")
            self.claims.append(Claim(Identity(student=student), nodes[0].origin, tuple(nodes), shared=modules))
        if modules:
            self.warnings.append(
                f"Not graded, since it doesn't look like this assignment: {_listed(modules)}. "
                "Notebooks beside it can import it. If it is a student's work, put it in a folder with their name."
            )

    def _is_not_work(self, folder: Folder) -> bool:
        if any(_is_work(file) for _, file in walk(folder.children)):
            return False
        return folder.name in NOT_THE_STUDENTS or bool(folder.child("gradebook.sqlite"))

    def _nbgrader_students(self, nodes: list[Node], parent: Folder, in_tree: bool) -> list[Node]:
        """Claims the nodes that are nbgrader's student folders, and returns the others."""
        rest, absent, before = [], [], len(self.claims)
        for node in nodes:
            if not isinstance(node, Folder) or not (in_tree or downloads.is_nbgrader_student(node)):
                rest.append(node)
            elif work := self._assignment_folder(node):
                self.claims.append(downloads.nbgrader(node.name, work, self.warnings))
            elif any(isinstance(child, File) and _is_work(child) for child in node.children):
                rest.append(node)
            else:
                absent.append(node)
        if in_tree and absent and len(self.claims) == before:
            there = sorted({child.name for node in absent for child in node.children if isinstance(child, Folder)})
            raise UserError(
                f"No student in {parent.origin} has a folder named {self._name}; they have {', '.join(there)}. "
                "Check that you named the right assignment."
            )
        self.absent += [
            Identity(student=node.name, person=Person(id=node.name), platform="nbgrader") for node in absent
        ]
        return rest

    def _warn_if_several(self, inside: Folder, named: bool) -> None:
        notebooks = [file for _, file in walk(inside.children) if _is_work(file)]
        if len(notebooks) < 2 or _is_huge(inside) or not (named or self._owners(inside, names.stem(inside.name))):
            return
        worked = [file for file in notebooks if self._is_gradable(file) and self._is_attempt(file)]
        if len(worked) > 1:
            self.warnings.append(
                f"{inside.origin} counts as one student, but holds {_listed(worked)}. "
                "If they are different students' work, give those files to `grade` one by one."
            )


def _is_work(file: File) -> bool:
    return names.is_notebook(file.name) or names.is_zip(file.name) or names.is_other_archive(file.name)


def _is_huge(folder: Folder) -> bool:
    """Past one submission's limit. It may be a zip bomb, so it is judged by its names alone."""
    return sum(file.size for _, file in walk(folder.children) if file.zips) > MAX_UNPACKED


def _listed(nodes: Iterable[Node]) -> str:
    return names.listed([node.origin for node in nodes])
