"""The mine and score steps."""

from collections.abc import Iterator, Sequence

import numpy as np

from datagen.models.hub import model_kind
from datagen.pipeline.job import Job, Step
from datagen.pipeline.pools import Shelf, pool_of, shelves
from datagen.records import Outcome, Query, Row, Split
from datagen.search.candidates import RANKERS
from datagen.search.pool import Pool
from datagen.stages.mine import Miner
from datagen.stages.score import fuse

_BATCH = 65_536  # pairs whose vectors are multiplied at once


def _mine(job: Job) -> list[Outcome]:
    members, kept = job.folder.passages.members(), job.folder.stages.kept("split")
    rows: list[Row] = []
    for shelf in shelves(job, members):
        for side in ("train", "test"):
            queries = [q for q in shelf.queries if q.id in kept and members[q.passage_id] == side]
            # A test row may draw on any page; a training row on training pages only.
            allowed = [p for p in shelf.passages if side == "test" or members[p.id] == "train"]
            rows += _rows(job, shelf._replace(passages=allowed), queries, side)
    job.folder.queries.set_rows(sorted(rows, key=lambda row: row.query.id))
    job.notes["short rows"] = sum(len(row.negatives) < job.recipe.mine.negatives for row in rows)
    return [Outcome(row.query.id) for row in rows]


def _rows(job: Job, shelf: Shelf, queries: Sequence[Query], side: Split) -> Iterator[Row]:
    settings, mined = job.recipe.mine, {}
    if queries and settings.negatives:
        pool = pool_of(job, shelf, shelf.passages, job.models.embedder(shelf.languages))
        ranker = RANKERS[settings.candidates](pool)
        miner = Miner(pool, ranker, settings, job.recipe.seed, job.notes)
        with job.watcher.bar("mine", len({query.text for query in queries})) as bar:
            for text, negatives in miner.mine(queries):
                mined[text] = negatives
                bar.advance()
    for query in queries:
        negatives = mined.get(query.text, [])
        ids, similarities = zip(*negatives, strict=True) if negatives else ((), ())
        yield Row(query, side, ids, similarities=similarities)


def _score(job: Job) -> list[Outcome]:
    weights, rows = job.recipe.score.model, list(job.folder.queries.rows())
    scores = {}
    for shelf in shelves(job, job.folder.passages.members()) if weights else ():
        here = {passage.id for passage in shelf.passages}
        if own := [row for row in rows if row.query.passage_id in here]:
            lists = [(row.query.passage_id, *row.negatives) for row in own]
            pairs = [
                (row.query.text, id) for row, ids in zip(own, lists, strict=True) for id in ids
            ]
            signals = {name: _signal(job, name, shelf, pairs) for name in weights}
            fused = fuse(signals, weights, [len(ids) for ids in lists])
            scores.update({row.query.id: values for row, values in zip(own, fused, strict=True)})
    job.folder.queries.set_scores(scores)
    return [Outcome(row.query.id) for row in rows]


def _signal(job: Job, name: str, shelf: Shelf, pairs: list[tuple[str, str]]) -> Sequence[float]:
    dense = name == "embedder" or (name != "bm25" and model_kind(name) == "dense")
    other = name if dense and name != "embedder" else None
    pool = pool_of(job, shelf, shelf.passages, job.models.embedder(shelf.languages, other))
    texts, columns = [text for text, _ in pairs], [pool.column[id] for _, id in pairs]
    if dense or name == "bm25":
        batches = (slice(start, start + _BATCH) for start in range(0, len(pairs), _BATCH))
        score = _cosines if dense else lambda pool, *pairs: pool.lexical.pair_scores(*pairs)
        return [value for part in batches for value in score(pool, texts[part], columns[part])]
    passages = (pool.texts[column] for column in columns)
    return job.models.score(name, shelf.languages, list(zip(texts, passages, strict=True)))


def _cosines(pool: Pool, texts: list[str], columns: list[int]) -> Sequence[float]:
    return list(np.einsum("ij,ij->i", pool.embed(texts, "query"), pool.vectors[columns]))


MINE = Step("mine", lambda job: (job.recipe.mine, job.recipe.embedder, job.recipe.seed), _mine)
SCORE = Step("score", lambda job: job.recipe.score, _score)
