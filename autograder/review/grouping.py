"""Finds answers in nearly the same words, and where they differ. It only orders answers: it never shares a mark."""

import re
from collections import Counter
from difflib import SequenceMatcher
from functools import lru_cache
from itertools import pairwise
from typing import Literal

LIKENESS = 0.5
MAX_WORDS = 1500
MAX_CANDIDATES = 10
CONTEXT_WORDS = 8

_WORD = re.compile(r"\w+")
_TOKEN = re.compile(r"(?:\w+(?:[.'’]\w+)*|\S)\s*")

Piece = tuple[Literal["same", "removed", "added"], str]


@lru_cache(maxsize=16)
def similar_texts(texts: tuple[str, ...]) -> list[list[int]]:
    """Runs of indices into `texts`. Every member is like the run's first, so that runs never drift."""
    features = _ranked([_features(text) for text in texts])
    runs: list[list[int]] = []
    holders: dict[int, list[int]] = {}  # for each feature, the runs whose first text has it among its rarest
    for index, own in enumerate(features):
        # Two sets that are this alike must share one of their rarest members.
        rarest = sorted(own)[: int(len(own) * (1 - LIKENESS)) + 1]
        candidates = Counter(run for feature in rarest for run in holders.get(feature, [])[-MAX_CANDIDATES:])
        scores = {run: _likeness(own, features[runs[run][0]]) for run, _ in candidates.most_common(MAX_CANDIDATES)}
        if max(scores.values(), default=0) >= LIKENESS:
            runs[max(scores, key=scores.__getitem__)].append(index)
            continue
        for feature in rarest:
            holders.setdefault(feature, []).append(len(runs))
        runs.append([index])
    return runs


def _features(text: str) -> set[tuple[str, ...]]:
    words = _WORD.findall(text.casefold())[:MAX_WORDS]
    return {(word,) for word in words} | set(pairwise(["", *words, ""]))


def _ranked(features: list[set[tuple[str, ...]]]) -> list[set[int]]:
    """Each feature as a number, the rarest lowest."""
    frequency = Counter(feature for each in features for feature in each)
    order = sorted(frequency, key=lambda feature: (frequency[feature], feature))
    rank = {feature: place for place, feature in enumerate(order)}
    return [{rank[feature] for feature in each} for each in features]


def _likeness(first: set[int], second: set[int]) -> float:
    shared = len(first & second)
    return shared / (len(first) + len(second) - shared)


def differences(before: str, after: str) -> list[Piece]:
    """What changes from one text to the other, with a few words around each change. Empty if they are not alike."""
    old, new = (_TOKEN.findall(text) for text in (before, after))
    if not old or not new or max(len(old), len(new)) > MAX_WORDS:
        return []
    matcher = SequenceMatcher(a=[token.strip() for token in old], b=[token.strip() for token in new], autojunk=False)
    if matcher.ratio() < LIKENESS:
        return []
    pieces: list[Piece] = []
    for change, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        if change == "equal":
            pieces.append(("same", _shortened(new[new_start:new_end])))
        else:
            pieces.append(("removed", "".join(old[old_start:old_end])))
            pieces.append(("added", "".join(new[new_start:new_end])))
    return [(kind, text) for kind, text in pieces if text]


def _shortened(tokens: list[str]) -> str:
    if len(tokens) > 3 * CONTEXT_WORDS:
        tokens = [*tokens[:CONTEXT_WORDS], " … ", *tokens[-CONTEXT_WORDS:]]
    return "".join(tokens)
