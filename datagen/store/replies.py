"""replies.sqlite: every raw reply and every charge, append-only."""

import threading
from collections.abc import Sequence
from dataclasses import astuple, fields
from pathlib import Path
from typing import Any, NamedTuple

from datagen.models.generator import Generator, Reply, Request
from datagen.records import content_id
from datagen.store.database import connect

_SCHEMA = """
CREATE TABLE IF NOT EXISTS replies (
    key TEXT PRIMARY KEY, model TEXT, passage_id TEXT,
    text TEXT, finish_reason TEXT, input_tokens INTEGER, output_tokens INTEGER,
    created TEXT DEFAULT CURRENT_TIMESTAMP
);
CREATE TABLE IF NOT EXISTS charges (requests INTEGER, cost REAL)
"""


class Usage(NamedTuple):
    replies: int
    input_tokens: int
    output_tokens: int


def request_key(model: str, request: Request) -> str:
    """Options at their defaults are left out, so that adding one unsettles no saved reply."""
    values: dict[str, Any] = {
        field.name: getattr(request, field.name)
        for field in fields(request)
        if getattr(request, field.name) != field.default
    }
    values["image"] = request.image and request.image.name  # the passage and the pixel cap
    # A reply that ended by itself is the same under any limit; `saved` checks the others.
    del values["max_tokens"]
    return content_id(model, values)


class ReplyStore:
    def __init__(self, folder: Path) -> None:
        self._database = connect(folder / "replies.sqlite", _SCHEMA, "FULL")
        # A charge must outlive a kill, but is not worth a wait for the disk as a reply is.
        self._charges = connect(folder / "replies.sqlite", _SCHEMA, "NORMAL")
        self._lock = threading.Lock()
        totals = "SELECT total(requests), total(cost) FROM charges"
        requests, self.cost = self._database.execute(totals).fetchone()
        self.requests = int(requests)

    def ask(self, generator: Generator, requests: Sequence[Request]) -> list[Reply]:
        """Each new reply is committed before anything reads it."""
        found = [self.saved(generator.name, request) for request in requests]
        missing = [index for index, reply in enumerate(found) if reply is None]
        unsaved = []
        for index, reply in zip(
            missing, generator.generate([requests[index] for index in missing]), strict=True
        ):
            found[index] = reply
            unsaved.append((requests[index], reply))
            # A batch is saved whole: computed in other company, its replies could round otherwise.
            if generator.batch_size == 1 or index == missing[-1]:
                self._save(generator.name, unsaved)
                unsaved.clear()
        return [reply for reply in found if reply]

    def saved(self, model: str, request: Request) -> Reply | None:
        key = request_key(model, request)
        with self._lock:
            row = self._database.execute(
                "SELECT text, finish_reason, input_tokens, output_tokens FROM replies "
                "WHERE key IN (?, ?) ORDER BY rowid",
                (key, f"{key}-{request.max_tokens}"),
            ).fetchone()
        return Reply(*row) if row else None

    def _save(self, model: str, answered: list[tuple[Request, Reply]]) -> None:
        rows = []
        for request, reply in answered:
            limit = f"-{request.max_tokens}" if reply.finish_reason == "length" else ""
            key = request_key(model, request) + limit
            rows.append((key, model, request.passage_id, *astuple(reply)))
        with self._lock, self._database:
            self._database.executemany(
                "INSERT OR IGNORE INTO replies VALUES (?, ?, ?, ?, ?, ?, ?, CURRENT_TIMESTAMP)",
                rows,
            )

    def charge(self, requests: int, cost: float) -> None:
        with self._lock, self._charges:
            self._charges.execute("INSERT INTO charges VALUES (?, ?)", (requests, cost))
        self.requests += requests
        self.cost += cost

    def passages_answered(self) -> set[str]:
        with self._lock:
            return {row[0] for row in self._database.execute("SELECT passage_id FROM replies")}

    def usage(self, model: str | None = None) -> Usage:
        with self._lock:
            row = self._database.execute(
                "SELECT count(*), total(input_tokens), total(output_tokens) FROM replies "
                "WHERE model = coalesce(?, model)",
                (model,),
            ).fetchone()
        return Usage(*map(int, row))

    def close(self) -> None:
        with self._lock:
            self._charges.close()
            self._database.close()
