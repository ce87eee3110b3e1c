"""Inner-product search in bounded memory."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Indices = NDArray[np.int64]

_BLOCK = 2**24  # scores held at once


def top_k(queries: Floats, corpus: Floats, k: int) -> tuple[Floats, Indices]:
    """Each query's `k` highest inner products and their rows in `corpus`, best first."""
    k = min(k, len(corpus))
    scores, indices = np.empty((len(queries), k), np.float32), np.empty((len(queries), k), np.int64)
    for rows, block in _blocks(queries, corpus):
        best = np.argpartition(-block, k - 1, axis=1)[:, :k]
        found = np.take_along_axis(block, best, axis=1)
        order = np.lexsort((best, -found))
        scores[rows] = np.take_along_axis(found, order, axis=1)
        indices[rows] = np.take_along_axis(best, order, axis=1)
    return scores, indices


def count_above(
    queries: Floats, corpus: Floats, own: Indices, copies: Indices | None = None
) -> Indices:
    """How many rows of `corpus` beat each query's `own` row. Row i counts `copies[i]` times."""
    counts = np.empty(len(queries), np.int64)
    for rows, block in _blocks(queries, corpus):
        above = block > np.take_along_axis(block, own[rows, None], axis=1)
        counts[rows] = above.sum(axis=1) if copies is None else above @ copies
    return counts


def _blocks(queries: Floats, corpus: Floats) -> Iterator[tuple[slice, Floats]]:
    step = max(1, _BLOCK // max(1, len(corpus)))
    for start in range(0, len(queries), step):
        rows = slice(start, start + step)
        yield rows, queries[rows] @ corpus.T
