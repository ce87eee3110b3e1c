"""RUN/downloads: the PDFs by content, and crawl.sqlite with what each URL and search gave."""

import json
import os
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from datagen.records import content_id
from datagen.sources.files import Found
from datagen.sources.web.engines import Results
from datagen.sources.web.visits import Inspection, Visit
from datagen.store.database import connect

_SCHEMA = "CREATE TABLE IF NOT EXISTS facts (kind TEXT, key TEXT, value TEXT, UNIQUE (kind, key))"


def has_downloads(run: Path) -> bool:
    return (run / "downloads" / "crawl.sqlite").is_file()


class DownloadStore:
    def __init__(self, run: Path) -> None:
        self._folder = (run / "downloads").absolute()
        self._folder.mkdir(exist_ok=True)
        self._database = connect(self._folder / "crawl.sqlite", _SCHEMA, "NORMAL")
        self._lock = threading.Lock()

    def path(self, content: str) -> Path:
        return self._folder / f"{content}.pdf"

    @contextmanager
    def new_file(self, content: Callable[[], str]) -> Iterator[IO[bytes]]:
        """Appears once it is whole, under the id that `content` then gives."""
        partial = self._folder / f"{os.urandom(8).hex()}.partial"
        try:
            with partial.open("wb") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            partial.replace(self.path(content()))
        finally:
            partial.unlink(missing_ok=True)

    def remove_partial_files(self) -> None:
        for partial in self._folder.glob("*.partial"):
            partial.unlink()

    def visit(self, url: str, conditions: Mapping[str, str]) -> Visit | None:
        """`conditions` has, by reason, the setting that a refusal holds under."""
        if not (saved := self._get("visit", content_id(url))):
            return None
        condition, visit = saved[0], Visit(**saved[1])
        return visit if condition == conditions.get(visit.reason) else None

    def save_visit(self, url: str, conditions: Mapping[str, str], visit: Visit) -> None:
        if not visit.transient:
            self._put("visit", content_id(url), (conditions.get(visit.reason), visit._asdict()))

    def inspection(self, content: str) -> Inspection | None:
        saved = self._get("inspection", content)
        return Inspection(**saved) if saved else None

    def save_inspection(self, content: str, inspection: Inspection) -> None:
        self._put("inspection", content, inspection._asdict())

    def results(self, search: str) -> Results | None:
        saved = self._get("results", search)
        return Results(**saved) if saved else None

    def save_results(self, search: str, results: Results) -> None:
        self._put("results", search, results._asdict())

    def failed_before(self, search: str) -> bool:
        return bool(self._get("failed_search", search))

    def save_failure(self, search: str) -> None:
        self._put("failed_search", search, True)

    def pauses(self) -> dict[str, float]:
        return dict(self._get("pauses", "") or {})

    def save_pauses(self, pauses: Mapping[str, float]) -> None:
        self._put("pauses", "", {host: end for host, end in pauses.items() if end > time.time()})

    def chosen(self, inputs: str) -> list[Found] | None:
        """The documents of the last crawl, if it had these inputs."""
        saved = self._get("chosen", "")
        if not saved or saved[0] != inputs:
            return None
        return [Found(self.path(content), *rest) for content, *rest in saved[1]]

    def save_chosen(self, inputs: str, files: Sequence[Found]) -> None:
        self._put("chosen", "", (inputs, [(file.path.stem, *file[1:]) for file in files]))

    def close(self) -> None:
        with self._lock:
            self._database.close()

    def _get(self, kind: str, key: str) -> Any:
        with self._lock:
            row = self._database.execute(
                "SELECT value FROM facts WHERE kind = ? AND key = ?", (kind, key)
            ).fetchone()
        return row and json.loads(row[0])

    def _put(self, kind: str, key: str, value: object) -> None:
        with self._lock, self._database:
            self._database.execute(
                "REPLACE INTO facts VALUES (?, ?, ?)", (kind, key, json.dumps(value))
            )
