"""The table of formats. Recipes are checked against it, so it imports nothing heavy."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from datagen.errors import UsageError
from datagen.export.metadata import Kind
from datagen.export.selection import Selection
from datagen.records import Split


@dataclass(frozen=True, slots=True)
class Table:
    """One config of a dataset."""

    name: str
    columns: Mapping[str, Kind]
    records: Iterable[tuple[Split, Sequence[Any]]]  # lazy; values in the order of the columns


@dataclass(frozen=True, slots=True)
class Format:
    name: str
    summary: str
    tables: Callable[[Selection], list[Table]]  # the first has a record per query
    negatives: bool = True
    scores: Literal["never", "if_any", "required"] = "never"
    lookups: bool = False  # its rows hold ids, which `queries` and `documents` resolve


def _passage_kind(selection: Selection) -> Kind:
    return "image" if selection.modality == "image" else "string"


def _inline(name: str, selection: Selection, passages: Sequence[str]) -> list[Table]:
    # The trainer reads columns by position, and takes any extra one for a negative.
    columns: dict[str, Kind] = {"query": "string"}
    columns |= dict.fromkeys(passages, _passage_kind(selection))
    if selection.scored:
        columns["scores"] = "floats"
    records = (
        (e.split, [e.query.text, *map(selection.content, e.passage_ids), e.scores][: len(columns)])
        for e in selection.examples()
    )
    return [Table(name, columns, records)]


def _pairs(selection: Selection) -> list[Table]:
    return _inline("pairs", selection, ["passage"])


def _n_tuple(selection: Selection) -> list[Table]:
    negatives = [f"negative_{n + 1}" for n in range(selection.negatives)]
    return _inline("n-tuple", selection, ["positive", *negatives])


def _distillation(selection: Selection) -> list[Table]:
    documents = [f"document_{n + 1}" for n in range(1 + selection.negatives)]
    return _inline("distillation", selection, documents)


def _ids(selection: Selection) -> list[Table]:
    columns: dict[str, Kind] = {"query_id": "string", "document_ids": "strings"}
    if selection.scored:
        columns["scores"] = "floats"
    rows = (
        (
            e.split,
            [e.query_id, [*map(selection.public_id, e.passage_ids)], e.scores][: len(columns)],
        )
        for e in selection.examples()
    )
    # A lookup is one table for both splits, since a test row may draw on training pages.
    # It is called "train" because PyLate looks for it there.
    return [
        Table("ids", columns, rows),
        Table(
            "queries",
            dict.fromkeys(["query_id", "text", "language", "style"], "string"),
            (
                ("train", [e.query_id, e.query.text, e.query.language or "", e.query.style])
                for e in selection.distinct_queries()
            ),
        ),
        Table(
            "documents",
            {"document_id": "string", selection.modality: _passage_kind(selection)}
            | selection.metadata.columns(),
            (
                (
                    "train",
                    [m.public_id, selection.content(m.passage.id), *selection.metadata.values(m)],
                )
                for m in selection.members()
            ),
        ),
    ]


FORMATS: Mapping[str, Format] = {
    format.name: format
    for format in (
        Format("pairs", "A query and the passage that answers it.", _pairs, negatives=False),
        Format("n-tuple", "A query, its positive and its hard negatives.", _n_tuple),
        Format(
            "distillation",
            "A query, its positive, its hard negatives and the teacher's score for each.",
            _distillation,
            scores="required",
        ),
        Format(
            "ids",
            "Lists of ids, positive first. `queries` and `documents` hold each item once.",
            _ids,
            scores="if_any",
            lookups=True,
        ),
    )
}


def format_named(name: str) -> Format:
    if name not in FORMATS:
        raise UsageError(f"There is no format {name!r}. Choose one of: {', '.join(FORMATS)}.")
    return FORMATS[name]
