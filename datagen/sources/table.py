"""A table of any origin: its column names, its first rows, and all its rows one by one."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from itertools import chain, islice
from pathlib import Path
from typing import Any

from datagen.sources.kinds import Refused, check_rows

Cells = Mapping[str, Any]
Record = Cells | Refused  # a bad row costs that row only

_HEAD_ROWS = 100


class Table:
    def __init__(
        self,
        name: str,
        records: Iterable[Record],
        folder: Path | None,
        header: list[str] | None = None,
    ) -> None:
        """Image paths start from `folder`. Without one they are not followed."""
        self.name, self.folder = name, folder
        filled = (
            r for r in records if isinstance(r, Refused) or not all(map(is_empty, r.values()))
        )
        first = list(islice(filled, _HEAD_ROWS))
        self._records = chain(first, filled)
        self.head = [record for record in first if not isinstance(record, Refused)]
        if not self.head:
            raise next(
                (record for record in first if isinstance(record, Refused)),
                Refused("empty_file", f"{name} has no rows. Check that it was saved whole."),
            )
        self.columns = header or list(dict.fromkeys(chain.from_iterable(self.head)))

    def rows(self) -> Iterator[tuple[int, Record]]:
        """Once only. Numbered from 1, leaving out the header and empty rows."""
        for number, record in enumerate(self._records, 1):
            check_rows(number, self.name)
            yield number, record

    def sample(self, column: str) -> list[Any]:
        return [row[column] for row in self.head if not is_empty(row.get(column))]


def is_empty(value: Any) -> bool:
    if isinstance(value, str):
        return not value or value.isspace()
    if isinstance(value, list | tuple | bytes):
        return not value
    return value is None or (isinstance(value, float) and value != value)


@lru_cache(maxsize=4096)
def column_key(name: str) -> str:
    """Equal for "Query ID", "query-id" and "queryId"."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", name).casefold()) or name.strip()


def records_of(values: Iterable[Any], name: str) -> Iterator[Record]:
    """Mappings, with each key as it was first spelt, and strings as a column called text."""
    spellings: dict[str, str] = {}
    for value in values:
        if isinstance(value, Mapping):
            row = {}
            for key, cell in value.items():
                first = spellings.get(column_key(str(key)), str(key))
                if len(spellings) < 4096:
                    spellings[column_key(first)] = first
                row[str(key) if first in value else first] = cell
            yield row
        elif isinstance(value, list | tuple):
            yield {str(place): cell for place, cell in enumerate(value, 1)}
        elif isinstance(value, str) or value is None:
            yield {"text": value}
        elif isinstance(value, Refused):
            yield value
        else:
            kind = type(value).__name__
            yield Refused("bad_row", f"{name} holds {kind} where a row should be. Use objects.")


def rows_in(value: Any) -> Iterable[Any]:
    """Those of a list, of {"data": [rows]}, of {"column": [cells]}, or of one row."""
    if not isinstance(value, Mapping):
        return value if isinstance(value, list) else [value]
    lists = [cells for cells in value.values() if isinstance(cells, list) and cells]
    nested = [cells for cells in lists if isinstance(cells[0], Mapping)]
    if len(lists) == len(value) > len(nested) and len(set(map(len, lists))) == 1:
        return (dict(zip(value, cells, strict=True)) for cells in zip(*lists, strict=True))
    return nested[0] if len(nested) == 1 else [value]
