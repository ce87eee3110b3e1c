"""Drafts, queries and the rows made of them."""

import json
import sqlite3
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict
from typing import Any

from datagen.records import Draft, Query, Row

_QUERY = "q.passage_id, q.text, q.broad, q.language, q.style, q.number, q.metadata"


def _query(row: Any) -> Query:
    return Query(*row[:-1], json.loads(row[-1]) if row[-1] else {})  # type: ignore[call-arg]


class QueryStore:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database

    def draft(self, passage_id: str, key: str | None = None) -> Draft | None:
        """The page's latest draft, if it was written under `key`."""
        row = self._database.execute(
            "SELECT draft FROM drafts WHERE passage_id = ? AND key = coalesce(?, key)",
            (passage_id, key),
        ).fetchone()
        if row is None:
            return None
        values = json.loads(row[0])
        return Draft(**{**values, "queries": tuple(Query(**q) for q in values["queries"])})

    def save_drafts(self, drafts: Iterable[tuple[str, Draft]]) -> None:
        rows = ((draft.passage_id, key, json.dumps(asdict(draft))) for key, draft in drafts)
        with self._database:
            self._database.executemany("REPLACE INTO drafts VALUES (?, ?, ?)", rows)

    def replace(self, queries: Iterable[Query]) -> None:
        rows = (
            (
                *(q.id, q.passage_id, q.text, q.broad, q.language, q.style, q.number),
                json.dumps(dict(q.metadata), default=str) if q.metadata else None,
            )
            for q in queries
        )
        with self._database:
            self._database.execute("DELETE FROM queries")
            self._database.executemany("INSERT INTO queries VALUES (?, ?, ?, ?, ?, ?, ?, ?)", rows)

    def all(self) -> list[Query]:
        """Dropped ones too."""
        rows = self._database.execute(f"SELECT {_QUERY} FROM queries q ORDER BY rowid")
        return [_query(row) for row in rows]

    def set_rows(self, rows: Iterable[Row]) -> None:
        values = (
            (row.query.id, json.dumps(row.negatives), json.dumps(row.similarities)) for row in rows
        )
        with self._database:
            self._database.execute("DELETE FROM rows")
            self._database.executemany("INSERT INTO rows VALUES (NULL, ?, ?, ?, '[]')", values)

    def set_scores(self, scores: Mapping[str, Sequence[float]]) -> None:
        values = ((json.dumps(list(row)), query_id) for query_id, row in scores.items())
        with self._database:
            self._database.execute("UPDATE rows SET scores = '[]'")
            self._database.executemany("UPDATE rows SET scores = ? WHERE query_id = ?", values)

    def rows(self) -> Iterator[Row]:
        found = self._database.execute(
            f"SELECT m.split, r.negatives, r.scores, r.similarities, {_QUERY} FROM rows r "
            "JOIN queries q ON q.id = r.query_id JOIN members m ON m.passage_id = q.passage_id "
            "ORDER BY r.position"
        )
        for split, *lists_and_query in found:
            lists = (tuple(json.loads(values)) for values in lists_and_query[:3])
            yield Row(_query(lists_and_query[3:]), split, *lists)
