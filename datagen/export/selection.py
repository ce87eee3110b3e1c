"""Which queries and passages of a run an export can hold."""

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

from datagen.export.metadata import Metadata
from datagen.export.source import ExportSource, Member
from datagen.records import Passage, Query, Row, Split
from datagen.settings import Modality


@dataclass(frozen=True, slots=True)
class Example:
    """A full row."""

    query: Query
    split: Split
    passage_ids: tuple[str, ...]  # the positive, then the negatives
    scores: tuple[float, ...]  # of those passages; empty when the export has none

    @property
    def query_id(self) -> str:
        return self.query.given_id or self.query.id


class Selection:
    """A run as one modality sees it, cut to rows of one width."""

    def __init__(
        self, source: ExportSource, modality: Modality | None, negatives: int, scored: bool
    ) -> None:
        self._source = source
        self.negatives = negatives
        self.scored = scored
        self.metadata = Metadata()
        lacking: Counter[str] = Counter()
        self._given_ids: dict[str, str] = {}
        for member in source.members():
            if member.passage.given_id:
                self._given_ids[member.passage.id] = member.passage.given_id
            self.metadata.observe(member)
            lacking.update(kind for kind in ("image", "text") if not _has(member.passage, kind))
        self.modality: Modality = modality or ("text" if lacking["image"] else "image")
        self._all_usable = not lacking[self.modality]
        # Filled in as the examples are read.
        self.left_out: dict[str, str] = {}
        self.languages: set[str] = set()
        self.widest_short_row = 0

    def examples(self) -> Iterator[Example]:
        for row in self._source.rows():
            example = self._fill(row)
            if isinstance(example, str):
                self.left_out[row.query.id] = example
                continue
            if row.query.language:
                self.languages.add(row.query.language)
            yield example

    def distinct_queries(self) -> Iterator[Example]:
        """A query with the user's own id may have a row for each of several positives."""
        seen: set[str] = set()
        for example in self.examples():
            if example.query.given_id not in seen:
                seen.update(filter(None, [example.query.given_id]))
                yield example

    def public_id(self, passage_id: str) -> str:
        return self._given_ids.get(passage_id, passage_id)

    def members(self) -> Iterator[Member]:
        return (member for member in self._source.members() if _has(member.passage, self.modality))

    def content(self, passage_id: str) -> Any:
        if self.modality == "image":
            # The bytes themselves: a path would break once the folder is moved.
            return {"bytes": self._source.image(passage_id), "path": None}
        return self._source.member(passage_id).passage.text

    def _usable(self, passage_id: str) -> bool:
        return self._all_usable or _has(self._source.member(passage_id).passage, self.modality)

    def _fill(self, row: Row) -> Example | str:
        """The full row, or the reason why there is none."""
        if not self._usable(row.query.passage_id):
            return f"no_{self.modality}"
        candidates = (row.query.passage_id, *row.negatives)
        places: list[int] | range = range(len(candidates))
        if self.scored:
            # One infinite score makes the whole batch's loss NaN, which the trainer logs as 0.
            places = [i for i, score in enumerate(row.scores) if math.isfinite(score)]
            if 0 not in places:
                return "no_score"
        usable = (i for i in places[1:] if self._usable(candidates[i]))
        chosen = [0, *islice(usable, self.negatives)]
        if len(chosen) <= self.negatives:
            self.widest_short_row = max(self.widest_short_row, len(chosen) - 1)
            return "too_few_negatives"
        scores = tuple(row.scores[i] for i in chosen) if self.scored else ()
        return Example(row.query, row.split, tuple(candidates[i] for i in chosen), scores)


def _has(passage: Passage, modality: str) -> bool:
    return passage.has_image if modality == "image" else bool(passage.text.strip())
