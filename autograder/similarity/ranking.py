"""Ranks pairs by the rare code that they share."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

# Two submissions can score 1 only with this many runs of their own, so that one shared line proves nothing.
ENOUGH_RUNS = 25
# In a small class, a few who share code may be most of it.
SMALLEST_CROWD = 4
BLOCK = 250


@dataclass(frozen=True)
class Pair:
    first: int
    second: int
    score: float


@dataclass(frozen=True)
class Ranking:
    pairs: list[Pair]
    typical: float  # the median score of a submission with its nearest neighbour
    common: np.ndarray  # the runs that were ignored, because most of the class has them


def rank(runs: Sequence[np.ndarray], top: int) -> Ranking:
    """Scores by the cosine between submissions' sets of runs, in which a run weighs more the fewer have it."""
    size = len(runs)
    if size < 2:
        return Ranking([], 0.0, np.zeros(0, np.uint64))
    hashes, columns, owners = np.unique(np.concatenate(runs), return_inverse=True, return_counts=True)
    common = owners > max(size / 2, SMALLEST_CROWD)
    weights = np.where(common, 0, np.log(1 + size / np.maximum(owners - 1, 1)))
    rows = np.repeat(np.arange(size), [len(each) for each in runs])
    lengths = np.sqrt(np.maximum(np.bincount(rows, weights[columns], size), ENOUGH_RUNS * np.log(1 + size)))
    shared = ((owners > 1) & ~common)[columns]
    rows, columns = rows[shared], columns[shared]
    vectors = sparse.csr_array((np.sqrt(weights[columns]) / lengths[rows], (rows, columns)), (size, len(hashes)))
    transposed = vectors.T.tocsr()
    pairs: list[Pair] = []
    nearest = []
    for start in range(0, size, BLOCK):
        scores = (vectors[start : start + BLOCK] @ transposed).toarray().round(4)
        np.fill_diagonal(scores[:, start:], 0)
        nearest.append(scores.max(axis=1))
        later = np.triu(scores, start + 1).ravel()
        best = [int(index) for index in np.argsort(-later, kind="stable")[:top] if later[index] > 0]
        pairs += [Pair(start + index // size, index % size, float(later[index])) for index in best]
        pairs = sorted(pairs, key=lambda pair: -pair.score)[:top]
    return Ranking(pairs, float(np.median(np.concatenate(nearest))), hashes[common])
