"""What an export may read of a run. Nothing else leaves it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Protocol

from datagen.records import Passage, Row, Split


@dataclass(frozen=True, slots=True)
class Member:
    """A passage that is in the dataset, as a positive, a negative or a distractor."""

    passage: Passage
    split: Split
    source: str  # its file's relative name
    url: str | None = None
    fetched: str | None = None

    @property
    def public_id(self) -> str:
        return self.passage.given_id or self.passage.id


@dataclass(frozen=True, slots=True)
class Provenance:
    """What the dataset card tells. Free of keys, addresses and paths."""

    models: Mapping[str, str]  # by role: generator, embedder, teacher
    settings: Mapping[str, Any]  # by dotted recipe key
    funnel: Mapping[str, Mapping[str, Any]]  # by stage: in, kept, dropped, failed, pending
    license: str


class ExportSource(Protocol):
    negatives: int  # in a full row

    def rows(self) -> Iterator[Row]:
        """In a fixed order, streamed."""

    def members(self) -> Iterator[Member]:
        """In a fixed order, streamed."""

    def member(self, passage_id: str) -> Member: ...

    def image(self, passage_id: str) -> bytes:
        """The encoded picture of a passage that `has_image`."""

    def provenance(self) -> Provenance: ...
