"""Shows cells and answers: their Markdown, their code and what they printed or drew."""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache

from markupsafe import Markup, escape
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers.python import PythonLexer

from autograder.gradebook.answers import answer_cells
from autograder.notebook.cells import Cell, Image, Notebook, Printed
from autograder.notebook.written import detach_pictures
from autograder.reports.markup.budget import Budget
from autograder.reports.markup.markdown import Renderer
from autograder.reports.markup.pictures import picture, problem
from autograder.results import WrittenAnswer

MAX_OUTPUTS = 60
MAX_PRINTED = 10_000
MAX_COLOURED = 10_000  # longer code is shown plain, since colouring it could take seconds

_COMMENT = re.compile(r"<!--.*?-->", re.DOTALL)
_TERMINAL_CODE = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")
_lexer = PythonLexer(stripnl=False)
_formatter = HtmlFormatter(nowrap=True)


def whole_answer(answer: WrittenAnswer, notebook: Notebook, files: Mapping[str, bytes]) -> Markup:
    """Each cell's part is rendered on its own, so that an unclosed bracket in one can't swallow the next."""
    cells, budget = answer_cells(answer, notebook), Budget()
    if len(answer.starts) != len(cells) or not cells:
        return _section(answer.text, cells, files, budget)
    ends = (*answer.starts[1:], len(answer.text))
    parts = zip(answer.starts, ends, cells, strict=True)
    return Markup().join(_section(answer.text[start:end], [cell], files, budget) for start, end, cell in parts)


def text_cell(cell: Cell, budget: Budget) -> Markup:
    if cell.kind == "raw":
        return Markup("<pre>{}</pre>").format(cell.source)
    return _section(cell.source, [cell], {}, budget)


@lru_cache(maxsize=512)
def given_text(source: str) -> Markup:
    """The handout's Markdown, which is the same for everyone. Its comments are markers for tools."""
    return text_cell(Cell("markdown", _COMMENT.sub("", source)), Budget())


def outputs(cell: Cell, budget: Budget) -> Markup:
    return _framed(_outputs(cell, Renderer(budget)))


def code_lines(source: str) -> Sequence[Markup]:
    """One for each line of the source."""
    if len(source) > MAX_COLOURED:
        return [escape(line) for line in source.split("\n")]
    return _coloured(source)


@lru_cache(maxsize=1024)
def _coloured(source: str) -> tuple[Markup, ...]:
    return tuple(map(Markup, highlight(f"{source}\n", _lexer, _formatter).split("\n")[:-1]))


def _section(text: str, cells: Sequence[Cell], files: Mapping[str, bytes], budget: Budget) -> Markup:
    attached = [each for cell in cells for each in cell.attachments]
    for cell in cells:
        attached += detach_pictures(cell.source)[1].items()
    renderer = Renderer(budget, attached, files)
    shown = [renderer.markdown(text), *renderer.unused_pictures()]
    for cell in cells:
        shown += _outputs(cell, renderer)
    return _framed(shown)


def _outputs(cell: Cell, renderer: Renderer) -> list[Markup]:
    frame = Markup('<div class="output">{}</div>')
    shown = [frame.format(_output(output, renderer)) for output in cell.outputs[:MAX_OUTPUTS]]
    if rest := cell.outputs[MAX_OUTPUTS:]:
        shown.append(problem(f"{len(rest):,} more outputs are past the limit of {MAX_OUTPUTS} for a cell."))
    return shown


def _output(output: Image | Printed, renderer: Renderer) -> Markup:
    if isinstance(output, Image):
        return picture(output, "A saved plot", renderer.budget)
    text = output.text
    if output.mime == "text/plain" and len(text) > MAX_PRINTED:
        text = f"{text[: MAX_PRINTED // 2]}\n… output cut …\n{text[-MAX_PRINTED // 2 :]}"
    if not renderer.budget.printed.allows(len(text)):
        return problem("This output is past the limit on all the outputs of a page.")
    if output.mime == "text/plain":
        return Markup("<pre>{}</pre>").format(_TERMINAL_CODE.sub("", text))
    if output.mime == "text/html":
        return renderer.html(text).strip() or problem("This output needs a script, so it is not shown.")
    return renderer.markdown(text)


def _framed(parts: Sequence[Markup]) -> Markup:
    body = Markup().join(parts)
    if not body.strip():
        return Markup()
    # What may be too wide for the page scrolls, and the keyboard must be able to reach whatever scrolls.
    focus = Markup(' tabindex="0"') if "<table" in body or "<math" in body else ""
    return Markup('<div class="rich"{}>{}</div>').format(focus, body)
