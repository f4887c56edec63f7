"""Reads a TOML file into a record. Each fault is named with its line."""

import difflib
import re
import tomllib
from collections.abc import Sequence
from pathlib import Path
from typing import TypeVar

from pydantic import ValidationError

from autograder.course.source import read_text
from autograder.errors import UserError
from autograder.results import Record

Model = TypeVar("Model", bound=Record)
Location = Sequence[str | int]


def read_toml(path: Path, model: type[Model], tables: Sequence[type[Record]], context: object = None) -> Model:
    """`tables` are the records inside it, whose keys a misspelt one may be meant for."""
    try:
        return model.model_validate(tomllib.loads(read_text(path)), context=context)
    except tomllib.TOMLDecodeError as error:
        line = re.search(r"line (\d+)", str(error))
        raise UserError(f"{path}:{line[1] if line else 1}: this is not valid TOML. {error}") from None
    except ValidationError as error:
        known = [*model.model_fields, *(name for table in tables for name in table.model_fields)]
        problems = []
        # A misspelt key is also a missing one, and the first is the cause.
        for item in sorted(error.errors(), key=lambda item: item["type"] == "missing"):
            place = where(path, item["loc"][:-1] if item["type"] == "missing" else item["loc"])
            problems.append(f"{place}: {_problem(item['type'], item['loc'], item['msg'], known)}")
        raise UserError("\n".join(problems)) from None


def where(path: Path, location: Location) -> str:
    """The line of a key. tomllib keeps no positions, so this follows the key's parts down the file."""
    lines, found = read_text(path).split("\n"), 0
    for part in location:
        key = re.compile(rf"^[^#]*?(?<![\w-]){re.escape(str(part))}[\"']?\s*[=.\]]")
        if isinstance(part, str):
            found = next((i for i in range(found, len(lines)) if key.search(lines[i])), found)
    return f"{path}:{found + 1}"


def _problem(kind: str, location: Location, message: str, known: list[str]) -> str:
    key = ".".join(map(str, location))
    if kind == "missing":
        return f"`{key}` is missing."
    if kind != "extra_forbidden":
        return f"`{key}`: {message.removeprefix('Value error, ')}"
    close = difflib.get_close_matches(str(location[-1]).casefold(), known, 1)
    if close == [location[-1]]:
        return f"`{location[-1]}` doesn't belong under [{'.'.join(map(str, location[:-1]))}]."
    return f"unknown key `{key}`." + (f" Did you mean `{close[0]}`?" if close else "")
