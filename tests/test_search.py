import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import datagen
from datagen.search import nearest


def vectors(count, seed, width=64, cone=0.0, clusters=0):
    space, lot = np.random.default_rng(99), np.random.default_rng(seed)
    values = lot.normal(size=(count, width)) + cone * space.normal(size=width) ** 3
    if clusters:
        values += 3 * space.normal(size=(clusters, width))[lot.integers(clusters, size=count)]
    return (values / np.linalg.norm(values, axis=1, keepdims=True)).astype(np.float32)


def recall(queries, corpus, k):
    """Of the first 300 queries. The scores given must be the true ones of the rows given."""
    scores, indices = (part[:300] for part in datagen.top_k(queries, corpus, k))
    true = queries[:300] @ corpus.T
    np.testing.assert_allclose(scores, np.take_along_axis(true, indices, 1), atol=1e-5)
    assert (np.diff(scores, axis=1) <= 0).all()
    assert all(len(set(row)) == k for row in indices)
    return np.mean(scores >= np.partition(true, -k, axis=1)[:, -k, None] - 1e-6)


@given(st.integers(0, 30), st.integers(0, 50), st.integers(0, 60), st.integers(0, 9))
def test_small_searches_match_a_full_sort(queries, rows, k, seed):
    left, right = vectors(queries, seed, 8), vectors(rows, seed + 10, 8)
    _, indices = datagen.top_k(left, right, k)
    assert indices.tolist() == np.argsort(-(left @ right.T), axis=1)[:, :k].tolist()


@pytest.mark.parametrize("k", [1, 76, 3000])
def test_search_is_exact_at_20_000_vectors(k):
    assert recall(vectors(1700, 0, 16), vectors(20_000, 1, 16), k) == 1


@pytest.mark.parametrize("cone", [0, 2])
def test_large_searches_keep_their_recall(cone):
    assert recall(vectors(1200, 0, cone=cone), vectors(30_001, 1, cone=cone), 10) >= 0.995


def test_rounding_does_not_hide_the_best_of_many_near_copies():
    corpus = vectors(30_000, 1)
    corpus[:500] = corpus[0] + 0.002 * corpus[500:1000]
    assert recall(corpus[0] + 0.1 * vectors(1200, 0), corpus, 10) >= 0.995


@pytest.mark.parametrize("clusters", [0, 600])
def test_the_clustered_index_keeps_its_recall_or_stands_aside(monkeypatch, clusters):
    from datagen.search import clustered

    monkeypatch.setattr(nearest, "CLUSTERED_FROM", 0)
    monkeypatch.setattr(nearest, "CLUSTERED_QUERIES", 0)
    monkeypatch.setattr(clustered, "_LARGEST_SHARE", 0.1)
    queries, corpus = vectors(1200, 0, clusters=clusters), vectors(30_000, 1, clusters=clusters)
    assert (clustered.search(queries, corpus, 5) is not None) == bool(clusters)
    assert recall(queries, corpus, 5) >= 0.995


def test_counts_are_exact_at_20_000_vectors():
    queries, corpus = vectors(1700, 0, 16).round(1) * 10, vectors(20_000, 1, 16).round(1) * 10
    queries, corpus, own = queries.round(), corpus.round(), np.arange(1700)
    scores = queries @ corpus.T  # whole numbers, with many ties
    expected = (scores > scores[own, own, None]).sum(axis=1)
    assert nearest.count_above(queries, corpus, own).tolist() == expected.tolist()


@pytest.mark.parametrize(
    ("queries", "cause"),
    [(np.ones(4), "a vector a row"), (np.ones((1, 3)), "width"), (np.full((1, 4), np.nan), "NaN")],
)
def test_bad_vectors_are_named(queries, cause):
    with pytest.raises(datagen.UsageError, match=cause):
        datagen.top_k(queries, np.ones((5, 4)), 2)
