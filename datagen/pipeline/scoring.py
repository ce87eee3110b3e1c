"""The score step."""

from collections.abc import Sequence

import numpy as np

from datagen.models.hub import model_kind
from datagen.pipeline.job import Job, Step
from datagen.pipeline.judging import judge_inputs, verdicts
from datagen.pipeline.models import BUILT_IN_TEACHERS
from datagen.pipeline.pools import Shelf, pool_of, shelves
from datagen.records import Outcome, content_id
from datagen.search.pool import Pool
from datagen.stages.judge import Relevance
from datagen.stages.score import fuse

Pairs = Sequence[tuple[str, int]]  # a query's text, and a passage's place in the pool
_UNDECIDED = 1.5  # between the judge's grades
_BATCH = 32_768  # pairs whose vectors are multiplied at once


def model_scores(job: Job, name: str, shelf: Shelf, pool: Pool, pairs: Pairs) -> list[float]:
    """By a cross-encoder or a multi-vector model."""
    teacher = job.models.teacher(name, shelf.languages)
    shown = [(text, job.content(teacher, pool.passages[i], pool.texts[i])) for text, i in pairs]
    return job.folder.cache.score(teacher, shown, job.watcher)


def _signal(job: Job, name: str, shelf: Shelf, cases: Sequence[tuple[str, str]]) -> list[float]:
    if name == "judge":
        found = verdicts(job, cases, Relevance)
        return [v.relevance if (v := found.get(case)) else _UNDECIDED for case in cases]
    other = name if name not in BUILT_IN_TEACHERS and model_kind(name) == "dense" else None
    pool = pool_of(job, shelf, job.models.embedder(shelf.languages, other))
    pairs = [(text, pool.column[id]) for text, id in cases]
    if name not in BUILT_IN_TEACHERS and not other:
        return model_scores(job, name, shelf, pool, pairs)
    scores: list[float] = []
    for start in range(0, len(pairs), _BATCH):
        texts, columns = zip(*pairs[start : start + _BATCH], strict=True)
        if name == "bm25":
            scores += pool.lexical.pair_scores(texts, columns).tolist()
        else:
            vectors = pool.embed(texts, "query"), pool.vectors[list(columns)]
            scores += np.einsum("ij,ij->i", *vectors).tolist()
    return scores


def _score(job: Job) -> list[Outcome]:
    weights, rows = job.recipe.score.model, list(job.folder.queries.rows())
    scores: dict[int, Sequence[float]] = {}
    for shelf in shelves(job, job.folder.passages.members()) if weights else ():
        here = {passage.id for passage in shelf.passages}
        own = {place: row for place, row in enumerate(rows) if row.query.passage_id in here}
        lists = [
            [(r.query.text, id) for id in (r.query.passage_id, *r.negatives)] for r in own.values()
        ]
        if cases := [case for row in lists for case in row]:
            signals = {name: _signal(job, name, shelf, cases) for name in weights}
            scores.update(zip(own, fuse(signals, weights, list(map(len, lists))), strict=True))
    job.folder.queries.set_scores(scores)
    job.result = content_id(scores)
    return [Outcome(row.query.id) for row in rows]


SCORE = Step(
    "score",
    lambda job: (job.recipe.score, judge_inputs(job)),
    _score,
    lambda job: "judge failed" in job.folder.stages.notes("score"),
)
