"""Mine: rank candidates, guard against false negatives, and choose among the rest."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

import numpy as np

from datagen.records import Passage, Query
from datagen.search.calibration import raw_similarity, unrelated_similarity
from datagen.search.candidates import Ranker
from datagen.search.doubt import choose
from datagen.search.exact import Floats, Indices
from datagen.search.pool import Pool
from datagen.settings import MineSettings

_HELD = 2**22  # candidates in memory at once
_WIDENING = 8


class Negative(NamedTuple):
    passage_id: str
    score: float


class _Need(NamedTuple):
    """A query text, with every passage that it is known to be about."""

    text: str
    vector: Floats
    positives: list[int]


@dataclass
class Miner:
    pool: Pool
    ranker: Ranker
    settings: MineSettings
    seed: int
    removed: Counter[str]  # candidates, by the guard that removed them

    def __post_init__(self) -> None:
        threshold = self.settings.threshold
        if self.settings.rescale:
            unrelated = unrelated_similarity(self.pool.embed, self.pool.language)
            threshold = raw_similarity(threshold, unrelated)
        self._ceiling = threshold if self.settings.threshold < 1 else float("inf")

    def mine(self, queries: Sequence[Query]) -> Iterator[tuple[str, list[Negative]]]:
        """Each distinct query text with its negatives, spare ones last. The order is any."""
        needs, settings = self._needs(queries), self.settings
        depth = 2 * self._wanted() + 8
        if settings.range_max:  # the window of `mine_hard_negatives`, which is not widened
            depth = settings.range_max + max(len(need.positives) for need in needs) + 1
        while needs:
            short = []
            for need, scores, found in self._search(needs, depth):
                removed = Counter[str]()
                admitted = list(islice(self._admit(need, scores, found, removed), self._wanted()))
                last = settings.range_max or depth >= self.ranker.size or removed["min_score"]
                if len(admitted) < self._wanted() and not last:
                    short.append(need)
                    continue
                self.removed.update(removed)
                yield need.text, self._choose(need, admitted)
            needs, depth = short, depth * _WIDENING

    def _needs(self, queries: Sequence[Query]) -> list[_Need]:
        rows = defaultdict(list)
        for row, query in enumerate(self.pool.queries):
            rows[query.text].append(row)
        vectors, owners = self.pool.query_vectors, self.pool.owners
        return [
            _Need(text, vectors[rows[text][0]], sorted(set(owners[rows[text]].tolist())))
            for text in dict.fromkeys(query.text for query in queries)
        ]

    def _wanted(self) -> int:
        """How many admitted candidates the choice is made from."""
        settings = self.settings
        width = settings.negatives + settings.spare
        choices = {"top": width, "random": 10 * settings.negatives, "careful": 40 + 2 * width}
        return settings.range_max or settings.range_min + max(width, choices[settings.strategy])

    def _search(self, needs: list[_Need], depth: int) -> Iterator[tuple[_Need, Floats, Indices]]:
        step = max(1, _HELD // min(depth, self.ranker.size))
        for start in range(0, len(needs), step):
            batch = needs[start : start + step]
            texts, vectors = [need.text for need in batch], np.stack([n.vector for n in batch])
            for need, hits in zip(batch, self.ranker.search(texts, vectors, depth), strict=True):
                yield need, *hits

    def _admit(
        self, need: _Need, scores: Floats, found: Indices, removed: Counter[str]
    ) -> Iterator[tuple[int, float]]:
        pool, ceilings = self.pool, self._ceilings(need)
        positives = set(need.positives)
        twins = {pool.groups[positive] for positive in positives}
        parts = [pool.passages[p] for p in positives if pool.passages[p].span]
        for candidate, score in zip(found.tolist(), scores.tolist(), strict=True):
            passage, own = pool.passages[candidate], pool.queries_of.get(candidate)
            if candidate in positives:
                continue
            if self.settings.min_score is not None and score < self.settings.min_score:
                removed["min_score"] += 1
            elif limit := next((name for name in ceilings if score > ceilings[name]), None):
                removed[limit] += 1
            elif pool.groups[candidate] in twins or passage.text == need.text:
                removed["duplicate_of_positive"] += 1
            elif any(_overlap(passage, part) for part in parts):
                removed["overlaps_positive"] += 1
            elif own and (pool.query_vectors[own] @ need.vector).max() > self._ceiling:
                removed["similar_query"] += 1
            else:
                yield candidate, score

    def _ceilings(self, need: _Need) -> dict[str, float]:
        """Margins are taken from the weakest positive."""
        settings, ceilings = self.settings, {}
        if settings.absolute_margin is not None or settings.relative_margin is not None:
            weakest = float(self.ranker.score(need.text, need.vector, need.positives).min())
            if settings.absolute_margin is not None:
                ceilings["absolute_margin"] = weakest - settings.absolute_margin
            if settings.relative_margin is not None:
                ceilings["relative_margin"] = weakest - abs(weakest) * settings.relative_margin
        if settings.max_score is not None:
            ceilings["max_score"] = settings.max_score
        return ceilings

    def _choose(self, need: _Need, admitted: list[tuple[int, float]]) -> list[Negative]:
        settings = self.settings
        self.removed["range_min"] += len(admitted[: settings.range_min])
        admitted = admitted[settings.range_min :]
        order = list(range(len(admitted)))
        if settings.strategy == "random":
            random.Random(f"{self.seed} {need.text}").shuffle(order)
        elif settings.strategy == "careful" and admitted:
            found = [candidate for candidate, _ in admitted]
            order = choose(self.pool, *need, found, settings.negatives)
        spare = order[settings.negatives : settings.negatives + settings.spare]
        return [
            Negative(self.pool.passages[admitted[place][0]].id, round(admitted[place][1], 4))
            for place in [*sorted(order[: settings.negatives]), *spare]
        ]


def _overlap(first: Passage, second: Passage) -> bool:
    """Tiles of one page, or chunks that share text."""
    if first.file_id != second.file_id or not (first.span and second.span):
        return False
    if first.has_image:
        return first.document_id == second.document_id and first.page == second.page
    same_text = first.document_id == second.document_id
    return same_text and first.span[0] < second.span[1] and second.span[0] < first.span[1]
