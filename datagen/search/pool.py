"""The passages that negatives are drawn from, with their indexes built when first needed."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
from numpy.typing import NDArray

from datagen.models.embedder import Embed, Vectors
from datagen.models.encoder import Content
from datagen.records import Passage, Query
from datagen.search.duplicates import near_duplicate_groups
from datagen.search.lexical import LexicalIndex

_lexical_index = lru_cache(maxsize=1)(LexicalIndex)  # scoring follows mining over the same texts


@dataclass
class Pool:
    passages: Sequence[Passage]
    texts: Sequence[str]  # a description stands in for a missing text layer
    contents: Sequence[Content]  # what the embedder reads: the text, or the picture
    queries: Sequence[Query]  # all that were written for these passages, dropped ones too
    language: str | None
    embed: Embed

    @cached_property
    def column(self) -> dict[str, int]:
        return {passage.id: index for index, passage in enumerate(self.passages)}

    @cached_property
    def vectors(self) -> Vectors:
        return self.embed(self.contents, "document")

    @cached_property
    def lexical(self) -> LexicalIndex:
        return _lexical_index(tuple(self.texts), self.language)

    @cached_property
    def groups(self) -> list[int]:
        """Near-duplicates share a number."""
        return near_duplicate_groups(passage.text for passage in self.passages)

    @cached_property
    def query_vectors(self) -> Vectors:
        return self.embed([query.text for query in self.queries], "query")

    @cached_property
    def owners(self) -> NDArray[np.int64]:
        """The passage of each query."""
        return np.array([self.column[query.passage_id] for query in self.queries], np.int64)

    @cached_property
    def queries_of(self) -> dict[int, list[int]]:
        own = defaultdict(list)
        for index, owner in enumerate(self.owners.tolist()):
            own[owner].append(index)
        return dict(own)
