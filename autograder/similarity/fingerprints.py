"""Reduces code to what survives renaming, reordering and recommenting: short runs of tokens."""

import builtins
import keyword
import re
import zlib
from dataclasses import dataclass

import numpy as np

RUN = 6

# A pattern rather than `tokenize`, since students' cells hold magics and syntax errors. Open strings end with the line
# or the cell, so that no text is scanned twice.
_TOKEN = re.compile(
    r"""(?P<skip>\#.*|^[ \t]*[%!].*|\\\n)
    |(?P<string>[rRbBfFuU]{0,2}(?:\"\"\"(?s:.*?)(?:\"\"\"|\Z)|'''(?s:.*?)(?:'''|\Z)
        |"(?:[^"\\\n]|\\.)*+"?|'(?:[^'\\\n]|\\.)*+'?))
    |(?P<number>\.?\d[\w.]*)
    |(?P<word>\.?\w+)
    |(?P<end>[\n;])
    |(?P<sign>\S)""",
    re.VERBOSE | re.MULTILINE,
)
_FIXED = frozenset([*keyword.kwlist, *dir(builtins)])
_NAME, _PADDING = 0, 2**40
_MIX = np.uint64(0x9E3779B97F4A7C15)


@dataclass(frozen=True)
class Runs:
    """Each run's hash, and the lines on which it starts and ends, counted from 0."""

    hashes: np.ndarray
    first: np.ndarray
    last: np.ndarray


def runs_of(source: str) -> Runs:
    """No run crosses from one statement to the next, so that their order does not matter."""
    statements = _statements(source)
    rows = [token for tokens in statements for token in tokens + [(_PADDING, 0, tokens[-1][2])] * (RUN - len(tokens))]
    codes, backs, lines = np.array(rows, np.uint64).reshape(-1, 3).T
    owners = np.repeat(np.arange(len(statements)), [max(RUN, len(tokens)) for tokens in statements])
    starts = np.flatnonzero(owners[: 1 - RUN] == owners[RUN - 1 :])
    hashes = np.zeros(len(starts), np.uint64)
    for offset in range(RUN):
        # A name counts only as "the one used so many tokens ago in this run", so `a * a` differs from `a * b`.
        back = backs[starts + offset]
        hashes = (hashes + codes[starts + offset] + back * (back <= offset)) * _MIX
        hashes ^= hashes >> np.uint64(29)
    return Runs(hashes, lines[starts], lines[starts + RUN - 1])


def _statements(source: str) -> list[list[tuple[int, int, int]]]:
    """Each token as its code, how far back in the statement the same name last stood, and its line."""
    statements: list[list[tuple[int, int, int]]] = []
    tokens: list[tuple[int, int, int]] = []
    seen: dict[str, int] = {}
    line = depth = 0
    for match in _TOKEN.finditer(source + "\n"):
        kind, text = match.lastgroup, match[0]
        if kind == "word" and text[0] != "." and text not in _FIXED:
            tokens.append((_NAME, len(tokens) - seen.get(text, len(tokens)), line))
            seen[text] = len(tokens) - 1
            continue
        if kind == "end":
            if tokens and not depth:
                statements.append(tokens)
                tokens, seen = [], {}
        elif kind != "skip" and (tokens or kind != "string"):  # a string that starts a statement is a docstring
            tokens.append((zlib.crc32(b"'" if kind == "string" else text.encode()), 0, line))
            depth = max(0, depth + (text in "([{") - (text in ")]}"))
        line += text.count("\n")
    return [*statements, tokens] if tokens else statements
