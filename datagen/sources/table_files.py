"""Opens a table file of any kind."""

import gzip
import io
import json
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any, TextIO

from datagen.errors import UsageError
from datagen.settings import LoadSettings
from datagen.sources import kinds
from datagen.sources.grids import delimited_table, workbook_table
from datagen.sources.kinds import Refused
from datagen.sources.table import Record, Table, records_of, rows_in
from datagen.text.decoding import encoding_of

_BLOCK = 1 << 20
_BATCH_ROWS = 64  # small, because a row may hold an image


@contextmanager
def open_table(path: Path, name: str, settings: LoadSettings) -> Iterator[Table]:
    """Read the rows inside the block: what goes wrong with the file there becomes `Refused`."""
    suffix = kinds.suffix_of(path)
    if suffix not in kinds.TABLES:
        known = " ".join(sorted(kinds.TABLES))
        raise Refused("not_a_table", f"{name} is not a table. These are: {known}")
    try:
        kinds.check_size(path, name)
        if not path.stat().st_size:
            raise Refused("empty_file", f"{name} is empty. Download or copy it again.")
        if suffix in kinds.WORKBOOKS:
            yield workbook_table(path, name, settings)
        elif suffix in kinds.DELIMITED:
            yield delimited_table(path, name, settings, _text_opener(path, name))
        elif suffix in kinds.JSON:
            values = _json_values(name, _text_opener(path, name))
            yield Table(name, records_of(values, name), path.parent)
        else:
            yield Table(name, _arrow_rows(path, name), path.parent)
    except UnicodeError:
        raise Refused("not_text", f"{name} mixes encodings. Save it as UTF-8.") from None
    except (EOFError, zlib.error, gzip.BadGzipFile):
        raise Refused("damaged", f"{name} is not a whole gzip file. Get a whole copy.") from None
    except OSError as error:
        raise Refused("unreadable", f"{name} could not be read: {error.strerror}.") from None


def _text_opener(path: Path, name: str) -> Callable[[], TextIO]:
    open_bytes: Any = partial(gzip.open if path.suffix.lower() == ".gz" else open, path, "rb")
    with open_bytes() as file:
        # The file may not fit in memory, and a block of ASCII says nothing of its encoding.
        blocks = iter(partial(file.read, _BLOCK), b"")
        sample = next((block for block in blocks if not block.isascii()), b"")
        if more := file.read(_BLOCK):
            sample += more
            # In each of the encodings, a character ends here.
            ends = (end for end in range(len(sample) & ~1, 0, -2) if sample[end - 1] < 0x30)
            sample = sample[: next(ends, None)]
    try:
        encoding = encoding_of(sample, name)
    except UsageError as error:
        raise Refused("not_text", str(error)) from None
    return lambda: io.TextIOWrapper(open_bytes(), encoding, newline="")


def _json_values(name: str, open_text: Callable[[], TextIO]) -> Iterator[Any]:
    """JSON Lines and plain JSON go by each other's suffixes, so the content decides."""
    with open_text() as file:
        numbered = enumerate(iter(partial(file.readline, kinds.MAX_ROW_CHARS), ""), 1)
        lines = (_json(line, name, n) for n, line in numbered if line.strip(" \t\r\n\x1a"))
        first, second = next(lines, None), next(lines, None)
        if second is not None and (
            isinstance(first, dict | str | list) or isinstance(second, dict)
        ):
            # "[" on a line of its own, and then a row, is an array.
            file_is_array = isinstance(first, Refused) and _starts_array(open_text)
            if not file_is_array:
                yield from chain([first, second], lines)
                return
    limit = kinds.MAX_WHOLE_MB * 10**6
    with open_text() as file:
        text = file.read(limit + 1)
    if len(text) > limit:
        advice = f"is one JSON value of over {kinds.MAX_WHOLE_MB} MB, the limit. Use JSON Lines."
        raise Refused("too_large", f"{name} {advice}")
    whole = _json(text, name, 1) if text.strip() else []
    if isinstance(whole, Refused):
        raise Refused("damaged", str(whole))
    yield from rows_in(whole)


def _starts_array(open_text: Callable[[], TextIO]) -> bool:
    with open_text() as file:
        return file.read(4096).lstrip().startswith("[")


def _json(text: str, name: str, first_line: int) -> Any:
    try:
        return json.loads(text.lstrip("\ufeff").rstrip(), strict=False)
    except json.JSONDecodeError as error:
        line, cause = first_line + error.lineno - 1, error.msg
    except (RecursionError, ValueError):
        line, cause = first_line, "too deep, or too long a number"
    return Refused("bad_row", f"{name}, line {line:,} is not valid JSON ({cause}). Mend that line.")


def _arrow_rows(path: Path, name: str) -> Iterator[Record]:
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        with path.open("rb") as file:
            if kinds.suffix_of(path) == ".parquet":
                parquet = pq.ParquetFile(file, buffer_size=_BLOCK, pre_buffer=False)
                kinds.check_rows(parquet.metadata.num_rows, name)
                batches = parquet.iter_batches(_BATCH_ROWS, use_threads=False)
            elif file.peek(6).startswith(b"ARROW1"):
                reader = pa.ipc.open_file(file)
                batches = map(reader.get_batch, range(reader.num_record_batches))
            else:
                batches = pa.ipc.open_stream(file)
            yield from batch_rows(batches)
    except (pa.ArrowException, OSError) as error:
        if isinstance(error, OSError) and error.errno:
            raise
        cause = str(error).splitlines()[0][:200]
        raise Refused("damaged", f"{name} is damaged ({cause}). Get a whole copy.") from None


def batch_rows(batches: Iterable[Any]) -> Iterator[Record]:
    for batch in batches:
        for start in range(0, batch.num_rows, _BATCH_ROWS):
            yield from batch.slice(start, _BATCH_ROWS).to_pylist()
