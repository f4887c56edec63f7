"""Reads variants.py, and applies a variant to the reference."""

import re
from collections.abc import Collection
from pathlib import Path

from autograder.course.assignment import Variant
from autograder.course.source import read_text
from autograder.errors import UserError
from autograder.notebook.cells import Cell, Notebook
from autograder.notebook.split import statements_of

_HEADER = re.compile(r"^#[^\S\n]?%%(.*)$", re.MULTILINE)
_OPTION = re.compile(r"""\s*(\w+)=(?:"((?:[^"\\]|\\.)*)"|'([^']*)')\s*""")


def read_variants(path: Path, questions: Collection[str]) -> tuple[Variant, ...]:
    if not path.is_file():
        return ()
    text = read_text(path)
    headers = list(_HEADER.finditer(text))
    variants = []
    for header, following in zip(headers, [*headers[1:], None], strict=False):
        line = text.count("\n", 0, header.start()) + 1
        options = {
            key: re.sub(r'\\(["\\])', r"\1", double) or single for key, double, single in _OPTION.findall(header[1])
        }
        if _OPTION.sub("", header[1]).strip() or set(options) not in ({"mistake", "feedback"}, {"alternative"}):
            raise UserError(
                f'{path}:{line}: a variant starts with `# %% mistake="id" feedback="..."` or `# %% alternative="id"`.'
            )
        question = options.get("mistake") or options.get("alternative", "")
        if question not in questions:
            raise UserError(
                f"{path}:{line}: there is no autograded question `{question}`. Try: {', '.join(questions)}."
            )
        source = text[header.end() : following.start() if following else None].strip("\n")
        kind = "mistake" if "mistake" in options else "alternative"
        variants.append(Variant(kind, question, source, options.get("feedback", ""), line))  # type: ignore[arg-type]
    return tuple(variants)


def apply_variant(notebook: Notebook, variant: Variant) -> Notebook:
    """Puts the variant in a cell of its own, just before its question's last check."""
    edit = Cell("code", variant.source)
    checks = [statement for statement in statements_of(notebook) if variant.question in statement.checks]
    if not checks:
        return (*notebook, edit)
    index, lines = checks[-1].cell - 1, notebook[checks[-1].cell - 1].source.split("\n")
    above, below = "\n".join(lines[: checks[-1].line - 1]), "\n".join(lines[checks[-1].line - 1 :])
    middle = [Cell("code", above)] * bool(above.strip()) + [edit, Cell("code", below)]
    return (*notebook[:index], *middle, *notebook[index + 1 :])
