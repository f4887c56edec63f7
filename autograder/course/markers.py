"""Solution markers: takes one cell of the source notebook and gives the handout's version of it."""

import ast
import re
from dataclasses import dataclass
from difflib import SequenceMatcher

from autograder.notebook.cells import Cell

PLACEHOLDER = "*Replace this line with your answer.*"

_BEGIN = {"code": r"# BEGIN SOLUTION()", "markdown": r"<!-- BEGIN SOLUTION(?: ([\w.-]+))? -->"}
_END = {"code": "# END SOLUTION", "markdown": "<!-- END SOLUTION -->"}
_INLINE = re.compile(r"\s*# SOLUTION\s*$")
_COMMENT = {"code": re.compile(r"#+([^#]*)$"), "markdown": re.compile(r"(?:<!-+|^\s*#*\s*(?=(?i:begin|end)))([^>]*)")}


class MarkerError(Exception):
    def __init__(self, line: int, problem: str) -> None:
        super().__init__(problem)
        self.line = line  # counted from 0 within the cell


@dataclass(frozen=True)
class Stripped:
    source: str
    removed: tuple[range, ...] = ()  # the lines of each solution, counted from 0
    question: str = ""  # the written question whose answer goes in this cell


def strip_solutions(cell: Cell) -> Stripped:
    kind = "code" if cell.kind == "code" else "markdown"
    lines = cell.source.split("\n")
    nodes = _statements(lines) if kind == "code" else []
    cuts: list[tuple[int, int, str]] = []  # first line, last line, and what replaces them
    opened: tuple[int, str] | None = None
    question = ""
    for number, line in enumerate(lines):
        if begin := re.fullmatch(_BEGIN[kind], line.strip()):
            if opened:
                raise MarkerError(opened[0], "this BEGIN SOLUTION is not closed before the next one.")
            opened = number, begin[1] or ""
        elif line.strip() == _END[kind]:
            if not opened:
                raise MarkerError(number, "this END SOLUTION has no BEGIN SOLUTION above it in its cell.")
            if opened[1] and question:
                raise MarkerError(opened[0], "each written answer needs a cell of its own.")
            question = question or opened[1]
            answer = f"**Your answer to `{opened[1]}`:**\n\n{PLACEHOLDER}" if opened[1] else ""
            cuts.append((opened[0], number, _block(lines, opened[0], nodes) if kind == "code" else answer))
            opened = None
        elif kind == "code" and _INLINE.search(line):
            if not opened:
                cuts.append(_inline(lines, number, nodes))
        elif _resembles_marker(line, kind):
            spelt = (
                "# BEGIN SOLUTION, # END SOLUTION or # SOLUTION"
                if kind == "code"
                else _END[kind].replace("END", "BEGIN") + " or " + _END[kind]
            )
            raise MarkerError(number, f"`{line.strip()}` looks like a misspelt marker. Write {spelt}, or reword it.")
    if opened:
        raise MarkerError(opened[0], "this BEGIN SOLUTION has no END SOLUTION in its cell.")
    kept, removed, position = [], [], 0
    for first, last, replacement in sorted(cuts):
        if first < position:
            raise MarkerError(first, "this statement has more than one solution marker.")
        kept += [*lines[position:first], *([replacement] if replacement else [])]
        removed.append(range(first, last + 1))
        position = last + 1
    return Stripped("\n".join(kept + lines[position:]), tuple(removed), question)


def _resembles_marker(line: str, kind: str) -> bool:
    comment = _COMMENT[kind].search(line[-300:])
    if not comment:
        return False
    words = re.findall(r"[a-z]+", comment[1].casefold())
    if "SOLUTION" in comment[1] or re.search(r"#\s*((BEGIN|END) )?SOLUTION\b", line):
        return True
    spellings = ("beginsolution", "endsolution", "solution", "startsolution", "solutionbegin", "solutionend")
    tries = {"".join(words[:2])} if len(words) <= 2 or comment[1].split()[0].isupper() else set()
    return any(SequenceMatcher(None, text, spelling).ratio() >= 0.85 for text in tries for spelling in spellings)


def _statements(lines: list[str]) -> list[ast.stmt]:
    for text in (lines, [re.sub(r"^(\s*)[%!].*", r"\1pass", line) for line in lines]):
        try:
            return [node for node in ast.walk(ast.parse("\n".join(text))) if isinstance(node, ast.stmt)]
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            continue
    return []


def _indent(line: str) -> str:
    return line[: len(line) - len(line.lstrip())]


def _block(lines: list[str], first: int, nodes: list[ast.stmt]) -> str:
    indent = _indent(lines[first])
    functions = [node for node in nodes if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef)]
    in_function = any(node.lineno <= first < (node.end_lineno or 0) for node in functions)
    return f"{indent}# Your code here\n{indent}{'raise NotImplementedError' if in_function else '...'}"


def _inline(lines: list[str], number: int, nodes: list[ast.stmt]) -> tuple[int, int, str]:
    around = [node for node in nodes if node.lineno <= number + 1 <= (node.end_lineno or 0)]
    node = max(around, key=lambda node: (node.lineno, -node.col_offset), default=None)
    if node is None or hasattr(node, "body") or lines[number].lstrip().startswith("#"):
        raise MarkerError(number, "# SOLUTION goes at the end of a simple, valid statement. Use BEGIN and END here.")
    first, indent = node.lineno - 1, _indent(lines[node.lineno - 1])
    if isinstance(node, ast.Assign | ast.AnnAssign):
        target = node.targets[0] if isinstance(node, ast.Assign) else node.target
        parts = target.elts if isinstance(target, ast.Tuple) else [target]
        stub = f"{', '.join(map(ast.unparse, parts))} = {', '.join('...' for _ in parts)}"
        return first, (node.end_lineno or 0) - 1, indent + stub
    return first, (node.end_lineno or 0) - 1, _block(lines, first, nodes)
