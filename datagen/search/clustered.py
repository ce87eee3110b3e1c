"""Search through a FAISS inverted file, where a trial shows that it is both right and faster."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from datagen.search import scan

RECALL = 0.998  # on the trial, so that 0.995 holds beyond it
_TRIAL_QUERIES = 1000
_TRAINING_ROWS = 32  # for each cell
_ROUNDS = 4
# FAISS reads a vector some 50 times more slowly than the scan, which shares it among queries.
_LARGEST_SHARE = 1 / 100


def search(queries: NDArray[Any], corpus: NDArray[Any], k: int) -> scan.Found | None:
    """None when the neighbours are spread over too many cells."""
    lot = np.random.default_rng(0)
    centres = _centres(corpus, 2 * round(len(corpus) ** 0.5), lot)
    most = max(1, int(len(centres) * _LARGEST_SHARE))
    trial = queries[lot.permutation(len(queries))[:_TRIAL_QUERIES]]
    _, neighbours = scan.search(trial, corpus, k, exact=False)
    homes = _nearest(corpus[neighbours.ravel()], centres, 1).reshape(len(trial), k, 1)
    reached = np.cumsum((homes == _nearest(trial, centres, most)[:, None]).mean(axis=(0, 1)))
    if reached[-1] < RECALL:
        return None
    probes = 1 + int(np.argmax(reached >= RECALL))

    import faiss
    from faiss.contrib.ivf_tools import add_preassigned, search_preassigned

    cells = faiss.IndexFlatIP(corpus.shape[1])
    cells.add(centres)
    index = faiss.IndexIVFFlat(cells, corpus.shape[1], len(centres), faiss.METRIC_INNER_PRODUCT)
    index.nprobe = probes
    add_preassigned(index, corpus, _nearest(corpus, centres, 1).ravel())
    scores, indices = search_preassigned(index, queries, k, _nearest(queries, centres, probes))
    if (short := (indices < 0).any(axis=1)).any():  # their cells held fewer than k
        scores[short], indices[short] = scan.search(queries[short], corpus, k, exact=False)
    return scores, indices


def _nearest(vectors: NDArray[Any], centres: NDArray[Any], count: int) -> NDArray[np.int64]:
    return scan.search(vectors, centres, count, exact=True)[1]


def _centres(corpus: NDArray[Any], count: int, lot: np.random.Generator) -> NDArray[Any]:
    """Spherical k-means on a sample."""
    from scipy import sparse

    sample = corpus[lot.permutation(len(corpus))[: count * _TRAINING_ROWS]]
    centres = sample[:count]
    for _ in range(_ROUNDS):
        cells = _nearest(sample, centres, 1).ravel()
        ones = np.ones(len(sample), np.float32)
        members = sparse.csr_array((ones, (cells, np.arange(len(sample)))), (count, len(sample)))
        centres = centres + members @ sample
        centres /= np.maximum(np.linalg.norm(centres, axis=1, keepdims=True), 1e-12)
    return centres
