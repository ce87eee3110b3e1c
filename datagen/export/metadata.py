"""The columns that describe a passage: each of one type, and never null."""

import json
from collections import Counter, defaultdict
from typing import Any, Literal

from datagen.export.source import Member

Kind = Literal["string", "int64", "float64", "bool", "strings", "floats", "image"]

_ALWAYS: dict[str, Kind] = {
    "source": "string",
    "page": "int64",
    "type": "string",
    "language": "string",
    "split": "string",
}
_WHEN_PRESENT: dict[str, Kind] = {"span": "floats", "url": "string", "fetched": "string"}
_RESERVED = {"document_id", "text", "image", *_ALWAYS, *_WHEN_PRESENT}


class Metadata:
    """Shown every member once, it knows the columns and can then fill them."""

    def __init__(self) -> None:
        self._members = 0
        self._present: set[str] = set()
        self._kept: defaultdict[str, Counter[Kind]] = defaultdict(Counter)

    def observe(self, member: Member) -> None:
        self._members += 1
        self._present.update(name for name, value in _optional(member).items() if value)
        for name, value in member.passage.metadata.items():
            self._kept[name][_kind(value)] += 1

    def columns(self) -> dict[str, Kind]:
        columns = _ALWAYS | {n: kind for n, kind in _WHEN_PRESENT.items() if n in self._present}
        for name in self._kept:
            column = name
            while (
                column in _RESERVED
                or column in columns
                or (column != name and column in self._kept)
            ):
                column = f"source_{column}"
            columns[column] = self._kept_kind(name)
        return columns

    def values(self, member: Member) -> list[Any]:
        """In the order of `columns`."""
        passage = member.passage
        values = [member.source, passage.page, passage.type, passage.language or "", member.split]
        values += [value for name, value in _optional(member).items() if name in self._present]
        for name in self._kept:
            value = passage.metadata.get(name)
            values.append(_as_text(value) if self._kept_kind(name) == "string" else value)
        return values

    def _kept_kind(self, name: str) -> Kind:
        # Only text has an empty value that cannot be mistaken for data.
        kinds = self._kept[name]
        if kinds.total() < self._members:
            return "string"
        if kinds.keys() == {"int64", "float64"}:
            return "float64"
        return next(iter(kinds)) if len(kinds) == 1 else "string"


def _optional(member: Member) -> dict[str, Any]:
    return {
        "span": list(member.passage.span or ()),
        "url": member.url or "",
        "fetched": member.fetched or "",
    }


def _kind(value: Any) -> Kind:
    if isinstance(value, bool):
        return "bool"
    if isinstance(value, int) and abs(value) <= 2**53:  # exact even if the column turns out float
        return "int64"
    return "float64" if isinstance(value, float) and value == value else "string"


def _as_text(value: Any) -> str:
    if value is None or value != value:
        return ""
    if isinstance(value, dict | list | tuple | bool):
        return json.dumps(value, ensure_ascii=False, default=str)
    return str(value)
