"""handout.json: what the student's checks know about the assignment."""

import ast
import json
import tomllib
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

MANIFEST = "handout.json"
PUBLIC_TESTS = "test_public.py"
# An author's source notebook has the assignment's settings beside it, in place of a manifest.
_SETTINGS = "assignment.toml"


@dataclass(frozen=True)
class Question:
    title: str = ""
    written: bool = False
    extra: bool = False
    test_seconds: float = 10
    # For a written question, the handout's two lines above the place to answer, and the one below.
    between: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Manifest:
    questions: dict[str, Question]
    files: list[str] = field(default_factory=list)  # the assignment's own
    placeholder: str = ""  # the text that a written answer replaces
    versions: dict[str, str] = field(default_factory=dict)  # of Python and libraries, in grading
    modules: list[str] = field(default_factory=list)  # those that grading is known to have
    cell_seconds: float = 30


@dataclass(frozen=True)
class Handout:
    folder: Path
    manifest: Manifest

    @classmethod
    def in_folder(cls, folder: Path) -> "Handout | None":
        if (folder / MANIFEST).is_file():
            listing = json.loads((folder / MANIFEST).read_bytes())
        elif (folder / _SETTINGS).is_file():
            listing = tomllib.loads((folder / _SETTINGS).read_text("utf-8-sig"))
        else:
            return None
        questions = {}
        for name, settings in listing["questions"].items():
            questions[name] = _built(Question, listing.get("limits", {}) | settings)
        return cls(folder.absolute(), _built(Manifest, listing | {"questions": questions}))

    def tested_names(self) -> dict[str, set[str]]:
        """For each autograded question, the names that its public tests are seen to read."""
        questions = self.manifest.questions
        names: dict[str, set[str]] = {name: set() for name in questions if not questions[name].written}
        tests = self.folder / PUBLIC_TESTS
        if tests.is_file():
            for function in ast.parse(tests.read_bytes()).body:
                question, read = _question_and_names(function)
                if question in names:
                    names[question] |= read
        return names


def _built(record: type, values: dict[str, Any]) -> Any:
    known = {each.name for each in fields(record)}
    return record(**{key: value for key, value in values.items() if key in known})


def _question_and_names(function: ast.stmt) -> tuple[str, set[str]]:
    question, names = "", set()
    for node in ast.walk(function):
        match node:
            case ast.Call(func=ast.Attribute(attr="question"), args=[ast.Constant(str(marked))]):
                question = marked
            case ast.Attribute(value=ast.Name(id="student")):
                names.add(node.attr)
            case ast.Call(
                ast.Name(id="getattr"),
                [ast.Name(id="student"), ast.Constant(str(name)), *_],
            ):
                names.add(name)
    return question, names
