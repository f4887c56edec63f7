"""Splits a cell into top-level statements, even if some of it is not valid Python."""

import ast
import functools
import re
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import replace

from autograder.notebook import names
from autograder.notebook.cells import Notebook
from autograder.notebook.statements import Statement

_MAX_SYNTAX_ERRORS = 30
_MAX_REMEMBERED = 10_000  # characters in a cell
# These magics only wrap Python, which has to be seen for its names.
_WRAPPED_CELL = re.compile(r"^%%((time|prun|debug)\b.*|capture( +-\S+)* *$)", re.M)
_TIMED_LINE = re.compile(r"^([ \t]*(?:[\w, ]+= *)?)%time +", re.M)
_MAGIC_LINE = re.compile(r"^([ \t]*)(%%?[a-z]|!\w).*", re.M)
_BLOCK_START = re.compile(r"(?!(else|elif|except|finally)\b)[^\s#)\]}]")
_MEANT_TO_BIND = re.compile(r"^(?:def +|class +|(?=\w+ *=))(\w+)", re.M)
_RUNS_OTHER_CODE = re.compile(r"get_ipython\(\)\.run_line_magic\('(re)?run'")
_CAPTURED_CELL = re.compile(r"\s*%%capture\b.*?(\w+) *\n")


def statements_of(notebook: Notebook) -> list[Statement]:
    found: list[Statement] = []
    for number, cell in enumerate(notebook, 1):
        if cell.kind == "code":
            found += split_cell(number, cell.source)
    return found


def imports_in(source: str) -> list[str]:
    """The dotted paths of the modules that a cell imports."""
    if "import" not in source:
        return []
    # Lines of magics are masked and not translated, since importing IPython takes a while.
    statements = _split(0, _MAGIC_LINE.sub(r"\1pass", source), translate=False)
    nodes = [statement.node for statement in statements if statement.node]
    return list(dict.fromkeys(names.imported_modules(nodes)))


def split_cell(cell: int, source: str) -> tuple[Statement, ...]:
    # Most cells are the handout's, so a whole class shares them.
    if len(source) < _MAX_REMEMBERED:
        return _split_remembered(cell, source)
    return _split(cell, source)


def _split(cell: int, source: str, translate: bool = True) -> tuple[Statement, ...]:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            nodes, lines, invalid = _parse(cell, source, translate)
            found = [*_statements(cell, nodes, lines), *invalid]
        except (RecursionError, MemoryError, ValueError) as error:
            return (_invalid(cell, 1, source, f"{type(error).__name__}: it can't be read."),)
    if len(found) == 1 and (captured := _CAPTURED_CELL.match(source)):
        return (_captured(found[0], captured[1], source[captured.end() :]),)
    return tuple(sorted(found, key=lambda statement: statement.line))


_split_remembered = functools.lru_cache(maxsize=512)(_split)


def _captured(magic: Statement, name: str, body: str) -> Statement:
    """`%%capture name` has to run in one piece. It sets that name, and those of its body."""
    binds = {name}
    for statement in _split(magic.cell, body):
        binds |= statement.binds
    return replace(magic, binds=frozenset(binds))


def _parse(
    cell: int,
    source: str,
    translate: bool,
) -> tuple[list[ast.stmt], list[str], list[Statement]]:
    """The valid statements, the lines that they came from, and the blocks with a syntax error."""
    try:
        return ast.parse(source).body, source.split("\n"), []
    except SyntaxError:
        if translate:
            source = _without_magics(source)
    lines = source.split("\n")
    invalid: list[Statement] = []
    while len(invalid) < _MAX_SYNTAX_ERRORS:
        try:
            return ast.parse("\n".join(lines)).body, lines, invalid
        except SyntaxError as error:
            line = min(max(error.lineno or 1, 1), len(lines))
            first, end = _block_around(lines, line - 1)
            block = "\n".join(lines[first:end])
            invalid.append(_invalid(cell, first + 1, block, f"SyntaxError: {error.msg}."))
            lines[first:end] = [""] * (end - first)
    return [], lines, [_invalid(cell, 1, source, invalid[0].error)]


def _without_magics(source: str) -> str:
    from IPython.core.inputtransformer2 import TransformerManager

    source = source.replace("\xa0", " ")  # pasted from a web page
    source = _WRAPPED_CELL.sub("", source)
    source = _TIMED_LINE.sub(r"\1", source)
    try:
        translated = str(TransformerManager().transform_cell(source))
    except Exception:
        return source
    return "\n" * leading_blank_lines(source) + translated


def leading_blank_lines(source: str) -> int:
    """IPython drops these, which would shift every line number."""
    return source[: len(source) - len(source.lstrip())].count("\n")


def _block_around(lines: list[str], index: int) -> tuple[int, int]:
    """The range of lines of the top-level block that is at fault for an error at this index."""
    first = index
    while first > 0 and not _starts_block(lines, first):
        first -= 1
    if first == index:
        above = index - 1
        while above >= 0 and not _code_of(lines[above]):
            above -= 1
        # A block with no body is blamed on the line after it, which is innocent.
        if above >= 0 and _code_of(lines[above]).endswith(":"):
            return _block_around(lines, above)[0], index
    end = index + 1
    while end < len(lines) and not _starts_block(lines, end):
        end += 1
    return first, end


def _starts_block(lines: list[str], index: int) -> bool:
    is_decorated = index > 0 and lines[index - 1].startswith("@")
    return bool(_BLOCK_START.match(lines[index])) and not is_decorated


def _code_of(line: str) -> str:
    return line.partition("#")[0].rstrip()


def _invalid(cell: int, line: int, source: str, error: str) -> Statement:
    binds = frozenset(_MEANT_TO_BIND.findall(source))
    return Statement(cell, line, source.rstrip("\n"), binds, error=error)


def _statements(cell: int, nodes: Sequence[ast.stmt], lines: list[str]) -> Iterator[Statement]:
    for node in nodes:
        if _is_main_guard(node):
            yield from _statements(cell, node.body, lines)  # type: ignore[attr-defined]
        elif isinstance(node, names.IMPORTS):
            yield from _one_import_each(cell, node)
        else:
            yield _statement(cell, node, _source_of(node, lines))
        if isinstance(node, ast.Try):
            yield from _spare_imports(cell, node)


def _is_main_guard(node: ast.stmt) -> bool:
    return isinstance(node, ast.If) and ast.unparse(node.test) == "__name__ == '__main__'"


def _one_import_each(cell: int, node: ast.Import | ast.ImportFrom) -> Iterator[Statement]:
    for alias in node.names:
        if isinstance(node, ast.Import):
            single: ast.stmt = ast.Import([alias])
        else:
            single = ast.ImportFrom(node.module, [alias], node.level)
        yield _statement(cell, ast.copy_location(single, node), ast.unparse(single))


def _spare_imports(cell: int, block: ast.Try) -> Iterator[Statement]:
    for node in block.body:
        if isinstance(node, names.IMPORTS):
            for statement in _one_import_each(cell, node):
                yield replace(statement, spare=True)


def _statement(cell: int, node: ast.stmt, source: str) -> Statement:
    binds = names.bound(node)
    if _RUNS_OTHER_CODE.match(source):
        binds |= {"*"}  # like `import *`, it sets names that can't be seen here
    return Statement(cell, first_line(node), source, binds, node, node.col_offset)


def first_line(node: ast.stmt) -> int:
    decorators = getattr(node, "decorator_list", None)
    if decorators:
        return int(decorators[0].lineno)
    return node.lineno


def _source_of(node: ast.stmt, lines: list[str]) -> str:
    if node.col_offset:  # it is indented, or follows a semicolon
        return ast.unparse(node)
    own = lines[first_line(node) - 1 : node.end_lineno]
    own[-1] = own[-1].encode()[: node.end_col_offset].decode()  # columns count bytes
    return "\n".join(own)
