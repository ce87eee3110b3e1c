"""The kinds of text and table file, their size limits, and why one may be refused."""

from pathlib import Path

from datagen.errors import UsageError

HTML = frozenset({".html", ".htm"})
TEXTS = HTML | {".txt", ".md", ".markdown"}
DELIMITED = frozenset({".csv", ".tsv"})
JSON = frozenset({".jsonl", ".ndjson", ".json"})
WORKBOOKS = frozenset({".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"})
TABLES = DELIMITED | JSON | WORKBOOKS | {".parquet", ".arrow"}

MAX_ROWS = 10_000_000
MAX_ROW_CHARS = 50_000_000
MAX_WHOLE_MB = 200  # what is read in one piece: a text, a workbook, a JSON array, an image
MAX_STREAMED_MB = 50_000


class Refused(UsageError):
    """A file or row that cannot be read as it is. `reason` is what it is counted under."""

    def __init__(self, reason: str, message: str) -> None:
        super().__init__(message)
        self.reason = reason


def suffix_of(path: Path) -> str:
    """In lower case, and that of the table inside for `rows.jsonl.gz`."""
    suffix, inner = path.suffix.lower(), Path(path.stem).suffix.lower()
    return inner if suffix == ".gz" and inner in DELIMITED | JSON else suffix


def check_size(path: Path, name: str) -> None:
    suffix = suffix_of(path)
    limit = MAX_WHOLE_MB if suffix in TEXTS | WORKBOOKS else MAX_STREAMED_MB
    if suffix in TEXTS | TABLES and path.stat().st_size > limit * 10**6:
        raise Refused("too_large", f"{name} is over {limit:,} MB, the limit. Split it.")


def check_rows(count: int, name: str) -> None:
    if count > MAX_ROWS:
        raise Refused("too_large", f"{name} has over {MAX_ROWS:,} rows, the limit. Use a part.")
