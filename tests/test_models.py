"""The real small embedders and teachers."""

import random

import numpy as np
import pytest
from datasets import Dataset
from sentence_transformers import MultiVectorEncoder, SentenceTransformer
from sentence_transformers.util import mine_hard_negatives

import datagen
from conftest import datagen as command
from corpus import passage, write_rows
from datagen.models.embedder import LocalEmbedder
from datagen.models.teacher import CrossEncoderTeacher, MaxSimTeacher
from datagen.settings import DEFAULT_EMBEDDER
from datagen.shipped import PROMPTS

MINILM = "sentence-transformers/all-MiniLM-L6-v2"
FILLER = "The committee met again and approved the minutes of its last meeting. " * 45
ENDING = "Eels swim to the Sargasso Sea to spawn."


@pytest.fixture(scope="module")
def minilm():
    return SentenceTransformer(MINILM)


@pytest.fixture(scope="module")
def pairs():
    lot = random.Random(0)
    corpus = [passage(lot) for _ in range(60)]
    queries = [
        f"Where was the {text.split()[1]} seen with the {text.split()[4]}?" for text in corpus
    ]
    # The first two queries have two positives each.
    table = {"query": queries[:12] + queries[:2], "passage": corpus[:14]}
    return Dataset.from_dict(table), corpus


@pytest.mark.parametrize(
    "controls",
    [
        {"sampling_strategy": "top"},
        {"range_min": 4, "range_max": 20},
        {"max_score": 0.35, "min_score": 0.25, "range_max": 40},
        {"absolute_margin": 0.1, "range_max": 30},
        {"relative_margin": 0.05, "range_min": 2, "range_max": 12},
    ],
)
def test_the_controls_of_mine_hard_negatives_give_its_negatives(minilm, pairs, controls):
    dataset, corpus = pairs
    options = {"corpus": corpus, "num_negatives": 3, "output_format": "n-tuple", **controls}
    theirs = mine_hard_negatives(dataset, minilm, verbose=False, **options)
    ours = datagen.mine_negatives(dataset, minilm, **options)
    assert len(theirs) > 3
    assert {tuple(row.values()) for row in ours} == {tuple(row.values()) for row in theirs}


def test_fast_vectors_stay_close_and_leave_the_users_model_alone(minilm, pairs):
    texts = pairs[1][:20]
    reference = minilm.encode(texts)
    fast = LocalEmbedder.of(minilm, exact=False).embed(texts, "document")
    assert (fast * reference).sum(axis=1).min() > 0.99
    assert np.array_equal(minilm.encode(texts), reference)


def test_the_default_embedder_works_in_six_languages():
    embedder = LocalEmbedder.named(DEFAULT_EMBEDDER)

    def questions(code):
        lines = (PROMPTS / "unrelated" / f"{code}.txt").read_text("utf-8").splitlines()
        return embedder.embed(lines, "query")

    english = questions("en")
    for code in ("de", "fr", "it", "es", "ko"):
        assert np.mean((questions(code) @ english.T).argmax(axis=1) == np.arange(16)) > 0.85


def test_an_english_only_model_never_reads_another_language(tmp_path):
    lines = (PROMPTS / "unrelated" / "de.txt").read_text("utf-8").splitlines()
    table = write_rows(tmp_path / "de.jsonl", [{"query": q[:20], "passage": q} for q in lines])
    result = command("mine", table, "--out", tmp_path / "run", "--set", f"embedder.model={MINILM}")
    assert result.status == 0
    assert f"English only, so {DEFAULT_EMBEDDER}" in result.output


def test_models_read_past_their_context(minilm):
    query, texts = "Where do eels spawn?", [FILLER + ENDING, FILLER]
    embedder = LocalEmbedder.of(minilm, exact=True)
    with_ending, without = embedder.embed(texts, "document") @ embedder.embed([query], "query")[0]
    assert with_ending > without + 0.02
    teacher = CrossEncoderTeacher("cross-encoder/ms-marco-MiniLM-L6-v2")
    with_ending, without = teacher.score([(query, text) for text in texts])
    assert with_ending > without + 2


def test_maxsim_ranks_candidates_and_teaches(minilm, pairs, tmp_path):
    model = MultiVectorEncoder(MINILM)
    model.save(folder := str(tmp_path / "model"))
    (dataset, corpus), query = pairs, pairs[0]["query"][5]
    tokens = model.encode_query([query])
    expected = model.similarity(tokens, model.encode_document(corpus))[0].numpy() / len(tokens[0])
    scores = MaxSimTeacher(folder).score([(query, text) for text in corpus[:5]])
    np.testing.assert_allclose(scores, expected[:5], atol=0.02)

    (row,) = datagen.mine_negatives(
        dataset.select([5]),
        minilm,
        corpus=corpus,
        output_format="distillation",
        candidates="maxsim",
        maxsim_model=folder,
        sampling_strategy="top",
        settings={"score.model": folder},
    )
    found = [expected[corpus.index(row[f"document_{n}"])] for n in range(2, 7)]
    assert min(found) > np.sort(expected)[-6] - 0.02
    assert row["scores"] == sorted(row["scores"], reverse=True)


def test_the_card_does_not_name_the_default_embedder_for_a_loaded_model(minilm, pairs, tmp_path):
    datagen.mine_negatives(pairs[0], minilm, sampling_strategy="top", out=tmp_path)
    card = (tmp_path / "export" / "n-tuple" / "README.md").read_text("utf-8")
    assert "supplied by the user" in card
    assert DEFAULT_EMBEDDER not in card
