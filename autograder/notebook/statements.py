"""Splits a cell into top-level statements, so that one that fails costs nothing else."""

import __future__

import ast
import functools
import marshal
import re
import warnings
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace

from autograder.notebook import names
from autograder.notebook.cells import Notebook

# Annotations are left unevaluated, as they are after a `from __future__` import and in the newest Pythons.
_FLAGS = ast.PyCF_ALLOW_TOP_LEVEL_AWAIT | __future__.annotations.compiler_flag
_MAX_REPAIRS = 30
_WRAPPER = re.compile(r"^%%(time|capture|prun|debug)\b.*", re.MULTILINE)
_TIMED_LINE = re.compile(r"^([ \t]*(?:[\w, ]+= *)?)%time +", re.MULTILINE)
_BARE_INSTALL = re.compile(r"^(?=(pip3?|conda|mamba) +(install|uninstall)\b)", re.MULTILINE)
_BLOCK_START = re.compile(r"(?!(else|elif|except|finally)\b)[^\s#)\]}]")
_CHECK_ALIAS = re.compile(r"from autograder import check as (\w+)")
_FILE = re.compile(r"""["'/]([\w-]+\.[a-z]\w{0,7})["']""")
_MEANT_TO_BIND = re.compile(r"^(?:(?:def|class) +(\w+)|(\w+) *=)", re.MULTILINE)


@dataclass(frozen=True, eq=False)
class Statement:
    cell: int
    line: int
    source: str
    binds: frozenset[str]
    node: ast.stmt | None = None  # None where it is not valid Python
    code: bytes = b""
    error: str = ""
    spare: bool = False  # a copy of an import in the `try` above, for when another import there has failed

    @functools.cached_property
    def uses(self) -> frozenset[str]:
        return names.used(self.node, self.source) if self.node else frozenset()

    @functools.cached_property
    def changes(self) -> frozenset[str]:
        return names.changed(self.node) if self.node else frozenset()

    @functools.cached_property
    def changes_when_called(self) -> frozenset[str]:
        """For a function: the globals that it sets, and the globals and parameters whose objects it alters."""
        return names.changed_by_call(self.node, self.uses) if isinstance(self.node, ast.FunctionDef) else frozenset()

    @functools.cached_property
    def arguments(self) -> tuple[tuple[str, int, str], ...]:
        """Each name that it passes to a plain function: the function, the position, and the name."""
        return names.passed(self.node) if self.node else ()

    @functools.cached_property
    def files(self) -> frozenset[str]:
        """What look like the names of files in its text."""
        return frozenset(_FILE.findall(self.source))

    @property
    def is_import(self) -> bool:
        return isinstance(self.node, ast.Import | ast.ImportFrom)

    @property
    def is_definition(self) -> bool:
        is_lambda = isinstance(self.node, ast.Assign) and isinstance(self.node.value, ast.Lambda)
        return is_lambda or isinstance(self.node, names.DEFINITIONS)

    @property
    def is_opaque(self) -> bool:
        """Whether it sets names that can't be seen, as `from helpers import *` and `%run` do."""
        return "*" in self.binds or self.source.startswith("get_ipython().run_line_magic('run'")

    def is_stub(self, stubs: Collection[str]) -> bool:
        """Whether it is one of the handout's unfinished statements, or a function with nothing in it."""
        if not isinstance(self.node, ast.FunctionDef):
            return self.source in stubs
        body = self.node.body[ast.get_docstring(self.node) is not None :]
        return self.source in stubs or (self.is_unfinished and len(body) == 1 and isinstance(body[0], ast.Raise))

    @functools.cached_property
    def checks(self) -> tuple[str, ...]:
        """The ids in its `check("id")` calls."""
        if "check" not in self.source or not self.node or self.is_definition:
            return ()
        return tuple(filter(None, map(checked_id, ast.walk(self.node))))

    @functools.cached_property
    def is_unfinished(self) -> bool:
        """Whether it holds `...` or `raise NotImplementedError` in place of code."""
        return bool(re.search(r"(^\s*|= *|return +)\.\.\.\s*(#.*)?$|raise NotImplementedError", self.source, re.M))


def checked_id(node: ast.AST) -> str:
    match node:
        case ast.Call(func=ast.Name(id="check") | ast.Attribute(attr="check"), args=args, keywords=keywords):
            match [*args, *(keyword.value for keyword in keywords)]:
                case [ast.Constant(value=str(name))]:
                    return name
    return ""


def statements_of(notebook: Notebook) -> list[Statement]:
    alias = next((found[1] for cell in notebook if (found := _CHECK_ALIAS.search(cell.source))), "")
    return [
        statement
        for number, cell in enumerate(notebook, 1)
        for source in filter(None, (cell.before, cell.source if cell.kind == "code" else "", cell.after))
        for statement in split_cell(number, re.sub(rf"(?m)^{alias}\(", "check(", source) if alias else source)
    ]


def imported_names(statements: list[Statement]) -> set[str]:
    return {name for statement in statements if statement.is_import for name in statement.binds}


def split_cell(cell: int, source: str) -> tuple[Statement, ...]:
    # Most cells are the handout's, so a class shares them. Huge ones aren't worth holding on to.
    return (_split_remembered if len(source) < 10_000 else _split)(cell, source)


def _split(cell: int, source: str) -> tuple[Statement, ...]:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            tree, lines, broken = _parse(cell, source)
        except (RecursionError, MemoryError, ValueError) as error:
            return (_broken(cell, 1, source, f"It is too deeply nested or can't be read ({type(error).__name__})."),)
        found = list(_statements(cell, tree.body, lines))
    return tuple(sorted(found + broken, key=lambda statement: statement.line))


_split_remembered = functools.lru_cache(maxsize=512)(_split)


def _parse(cell: int, source: str) -> tuple[ast.Module, list[str], list[Statement]]:
    """Parses what it can, blanking each top-level block that holds a syntax error."""
    lines, translated = source.split("\n"), False
    broken: list[Statement] = []
    for _ in range(_MAX_REPAIRS):
        try:
            return ast.parse("\n".join(lines)), lines, broken
        except SyntaxError as error:
            if not translated:
                lines, translated = _translate_magics(source).split("\n"), True
                continue
            at = min(max(error.lineno or 1, 1), len(lines))
            first, last = _block_around(lines, at - 1)
            broken.append(
                _broken(cell, first + 1, "\n".join(lines[first:last]), f"SyntaxError: {error.msg}, line {at}.")
            )
            lines[first:last] = [""] * (last - first)
    return ast.Module([], []), lines, [_broken(cell, 1, source, broken[0].error)]


def _translate_magics(source: str) -> str:
    from IPython.core.inputtransformer2 import TransformerManager

    # These magics only wrap Python, which has to be seen for its names and checks.
    source = _BARE_INSTALL.sub("!", _TIMED_LINE.sub(r"\1", _WRAPPER.sub("", source.replace("\xa0", " "))))
    # IPython drops leading blank lines, which would shift every line number.
    blank = re.match(r"([ \t]*\n)*", source)
    try:
        return "\n" * (blank[0].count("\n") if blank else 0) + str(TransformerManager().transform_cell(source))
    except Exception:
        return source


def _block_around(lines: list[str], index: int) -> tuple[int, int]:
    def starts_block(i: int) -> bool:
        return bool(_BLOCK_START.match(lines[i])) and not (i and lines[i - 1].startswith("@"))

    first = next((i for i in range(index, -1, -1) if starts_block(i)), 0)
    # A block with no body is blamed on the line after it, which is innocent.
    before = next((i for i in range(first - 1, -1, -1) if lines[i].split("#")[0].strip()), None)
    if first == index and before is not None and lines[before].split("#")[0].rstrip().endswith(":"):
        return _block_around(lines, before)[0], first
    return first, next((i for i in range(index + 1, len(lines)) if starts_block(i)), len(lines))


def _broken(cell: int, line: int, source: str, error: str) -> Statement:
    binds = frozenset(a or b for a, b in _MEANT_TO_BIND.findall(source))
    return Statement(cell, line, source.strip("\n"), binds, error=error)


def _statements(cell: int, nodes: Sequence[ast.stmt], lines: list[str]) -> Iterator[Statement]:
    for node in nodes:
        match node:
            case ast.If(test=ast.Compare(ast.Name(id="__name__"), [ast.Eq()], [ast.Constant(value="__main__")])):
                yield from _statements(cell, node.body, lines)
            case _:
                yield from (_statement(cell, part, lines) for part in _one_import_each(node))
        if isinstance(node, ast.Try):
            imports = [inner for inner in node.body if isinstance(inner, ast.Import | ast.ImportFrom)]
            yield from (replace(each, spare=True) for each in _statements(cell, imports, lines))


def _one_import_each(node: ast.stmt) -> list[ast.stmt]:
    if isinstance(node, ast.Import):
        return [ast.copy_location(ast.Import([name]), node) for name in node.names]
    if isinstance(node, ast.ImportFrom):
        return [ast.copy_location(ast.ImportFrom(node.module, [name], node.level), node) for name in node.names]
    return [node]


def _statement(cell: int, node: ast.stmt, lines: list[str]) -> Statement:
    first = min(part.lineno for part in (node, *getattr(node, "decorator_list", ())))
    own = lines[first - 1 : node.end_lineno]
    # Statements may share a line. Columns count bytes.
    own[-1] = own[-1].encode()[: node.end_col_offset].decode()
    own[0] = own[0].encode()[node.col_offset :].decode()
    source = "\n".join(own)
    try:
        code = compile(ast.Module([node], []), cell_filename(cell), "exec", _FLAGS, True)
    except (SyntaxError, RecursionError, MemoryError, ValueError) as error:
        return _broken(cell, first, source, f"{type(error).__name__}: {getattr(error, 'msg', 'too deeply nested')}.")
    return Statement(cell, first, source, names.bound(node), node, marshal.dumps(code))


def cell_filename(cell: int) -> str:
    return f"<cell {cell}>"
