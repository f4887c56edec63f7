"""Reduces code to what survives renaming, reordering and recommenting: short runs of tokens."""

import builtins
import keyword
import re
import zlib
from dataclasses import dataclass

import numpy as np

RUN = 8

# A pattern rather than `tokenize`, since students' cells hold magics and syntax errors. Open strings end with the line
# or the cell, so that no text is scanned twice.
_TOKEN = re.compile(
    r"""(?P<skip>\#.*|^[ \t]*[%!].*|\\\n|;)
    |(?P<string>[rRbBfFuU]{0,2}(?:\"\"\"(?s:.*?)(?:\"\"\"|\Z)|'''(?s:.*?)(?:'''|\Z)
        |"(?:[^"\\\n]|\\.)*+"?|'(?:[^'\\\n]|\\.)*+'?))
    |(?P<number>\.?\d[\w.]*)
    |(?P<word>\.?\w+)
    |(?P<newline>\n)
    |(?P<sign>\S)""",
    re.VERBOSE | re.MULTILINE,
)
_FIXED = frozenset([*keyword.kwlist, *dir(builtins)])
_NAME = 0
_MIX = np.uint64(0x9E3779B97F4A7C15)


@dataclass(frozen=True)
class Runs:
    """Each run's hash, and the lines on which it starts and ends, counted from 0."""

    hashes: np.ndarray
    first: np.ndarray
    last: np.ndarray


def runs_of(source: str) -> Runs:
    codes, backs, lines = _tokens(source).T
    count = max(0, len(codes) - RUN + 1)
    hashes = np.zeros(count, np.uint64)
    for offset in range(RUN):
        # A name counts only as "the one used so many tokens ago in this run", so `a * a` differs from `a * b`.
        back = backs[offset : offset + count]
        hashes = (hashes + codes[offset : offset + count] + np.where(back <= offset, back, np.uint64(0))) * _MIX
        hashes ^= hashes >> np.uint64(29)
    return Runs(hashes, lines[:count], lines[RUN - 1 :])


def _tokens(source: str) -> np.ndarray:
    """A row for each token: its code, how far back the same name last stood, and its line."""
    tokens: list[tuple[int, int, int]] = []
    seen: dict[str, int] = {}
    line = depth = 0
    starting = True
    for match in _TOKEN.finditer(source):
        kind, text = match.lastgroup, match[0]
        if kind == "newline":
            starting = starting or not depth
            line += 1
        elif kind == "skip" or (kind == "string" and starting):  # a string that starts a statement is a docstring
            line += text.count("\n")
        elif kind == "word" and text[0] != "." and text not in _FIXED:
            tokens.append((_NAME, len(tokens) - seen.get(text, len(tokens)), line))
            seen[text] = len(tokens) - 1
            starting = False
        else:
            tokens.append((zlib.crc32(b"'" if kind == "string" else text.encode()), 0, line))
            depth = max(0, depth + (text in "([{") - (text in ")]}"))
            line += text.count("\n")
            starting = False
    return np.array(tokens, np.uint64).reshape(-1, 3)
