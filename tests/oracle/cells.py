"""A generated notebook: cells of statements, each of which knows the habit that wrote it."""

from dataclasses import dataclass

from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook


@dataclass(frozen=True)
class Statement:
    source: str
    habit: str
    question: str = ""  # the question that the student was working on

    @property
    def is_header(self):
        """Whether it must come first in its cell."""
        return self.source.startswith(("%%", "# EXPERIMENT"))


Cell = list[Statement]


def sources_of(cells: list[Cell]) -> list[str]:
    texts = ["\n".join(statement.source for statement in cell) for cell in cells]
    return [text.replace("PREVIOUS", str(previous)) for previous, text in enumerate(texts)]


def as_notebook(sources: list[str]):
    """The notebook as it is before any cell has run."""
    code = [new_code_cell(source) for source in sources]
    return new_notebook(cells=[new_markdown_cell("# Five readings"), *code])


def as_text(cells: list[Cell]) -> str:
    return "\n".join(f"# %%\n{source}" for source in sources_of(cells))


def without(cells: list[Cell], unwanted) -> list[Cell]:
    """Drops each statement for which `unwanted` is true, and any cell that this empties."""
    kept = [[statement for statement in cell if not unwanted(statement)] for cell in cells]
    return [cell for cell in kept if cell]
