"""CSV, TSV and workbooks: grids of cells, in which the header has to be found."""

import csv
import datetime
import re
from collections import Counter
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import Any, TextIO

from datagen.settings import LoadSettings
from datagen.sources.columns import header_keys
from datagen.sources.kinds import MAX_ROW_CHARS, Refused, suffix_of
from datagen.sources.table import Record, Table, column_key
from datagen.workers import Failure, WorkerPool

Line = list[str]

_TOP_ROWS = 30  # the header is among these
_NO_DELIMITER = "\x1f"
_DECLARED = re.compile(r'"?sep=(.)"?[,;\t]*\s*', re.IGNORECASE)
_DATA = re.compile(r"[\d.,-]+$|.{45}|(\S+ ){5}|.*[?？。]$|.* .* .*\.$", re.DOTALL)


def delimited_table(
    path: Path, name: str, settings: LoadSettings, open_text: Callable[[], TextIO]
) -> Table:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_ROW_CHARS))
    keys = header_keys(settings)

    def lines(**dialect: Any) -> Iterator[Line]:
        with open_text() as file:
            first = file.readline(MAX_ROW_CHARS)
            declared = bool(_DECLARED.fullmatch(first))
            rest = iter(lambda: file.readline(MAX_ROW_CHARS), "")
            reader = csv.reader(chain(["\n" if declared else first], rest), **dialect)
            start = 1
            try:
                for line in reader:
                    start = reader.line_num + 1
                    if _filled(line):
                        yield line
            except csv.Error as error:
                raise Refused(
                    "bad_quoting",
                    f"{name}, line {start:,} cannot be read ({error}). Close each quoted field, "
                    f"double the quotes inside it, and keep it under {MAX_ROW_CHARS:,} characters.",
                ) from None

    with open_text() as file:
        declared = _DECLARED.fullmatch(file.readline(100))
    usual = "\t,;|" if suffix_of(path) == ".tsv" else ",;\t|"
    tops = {
        delimiter: list(islice(lines(delimiter=delimiter), _TOP_ROWS))
        for delimiter in (declared[1] if declared else _NO_DELIMITER + usual)
    }
    delimiter = max(tops, key=lambda delimiter: _fit(tops[delimiter], keys, delimiter))
    top = tops[delimiter]
    header = top[_header_place(top, keys)] if top else []
    spaced = len(header) > 1 and all(cell[:1] == " " != cell[-1:] for cell in header[1:])
    dialect: dict[str, Any] = {"delimiter": delimiter, "skipinitialspace": spaced, "strict": True}
    # Spreadsheets quote the fields of a TSV. Programs mostly do not, and then a quote is text.
    if delimiter in ("\t", _NO_DELIMITER) and not _reads_to_the_end(lines(**dialect)):
        dialect["quoting"] = csv.QUOTE_NONE
    return _table(name, lines(**dialect), path.parent, keys)


def workbook_table(path: Path, name: str, settings: LoadSettings) -> Table:
    # In a worker: one stray cell in a far corner makes the parser ask for the whole rectangle.
    with WorkerPool(1, 10 * settings.page_seconds, settings.worker_memory_mb, []) as pool:
        [(_, sheets)] = pool.map(_read_sheets, [(path, settings.sheet)])
    if isinstance(sheets, Failure):
        cause = sheets.detail.replace(str(path), name)
        raise Refused(
            "damaged" if sheets.reason == "error" else "too_large",
            f"{name} could not be read as a workbook ({cause}). Save it as CSV or .xlsx, "
            "without a password or far-off cells.",
        )
    keys = header_keys(settings)
    chosen = [sheet for sheet, lines in sheets.items() if lines]
    if len(chosen) > 1:
        tops = {sheet: sheets[sheet][:_TOP_ROWS] for sheet in chosen}
        chosen = [
            s for s, top in tops.items() if any(_has_key(line, keys) for line in top)
        ] or chosen
    if len(chosen) > 1 or (settings.sheet and not chosen):
        problem = "several sheets" if chosen else f"no sheet called {settings.sheet!r} with rows"
        raise Refused(
            "no_sheet",
            f"{name} has {problem}. Its sheets: {', '.join(map(repr, sheets))}. "
            "Name one with --set load.sheet=NAME.",
        )
    return _table(name, sheets[chosen[0]] if chosen else [], path.parent, keys)


def _read_sheets(task: tuple[Path, str | None]) -> dict[str, list[Line]]:
    """Every sheet's name, with the rows of the wanted one, or else of those that are visible."""
    from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    path, wanted = task
    sheets: dict[str, list[Line]] = {}
    with path.open("rb") as file:
        book = CalamineWorkbook.from_filelike(file)
    for sheet in book.sheets_metadata:
        sheets[sheet.name] = []
        visible = sheet.visible == SheetVisibleEnum.Visible
        chosen = wanted.strip().lower() == sheet.name.strip().lower() if wanted else visible
        if chosen and sheet.typ == SheetTypeEnum.WorkSheet:
            rows = book.get_sheet_by_name(sheet.name).to_python()
            sheets[sheet.name] = list(filter(_filled, (list(map(_as_shown, row)) for row in rows)))
    return sheets


def _as_shown(cell: Any) -> str:
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    return cell.isoformat() if isinstance(cell, datetime.date) else str(cell)


def _table(name: str, lines: Iterable[Line], folder: Path, keys: Container[str]) -> Table:
    lines = iter(lines)
    top = list(islice(lines, _TOP_ROWS))
    if not top:
        return Table(name, [], folder)
    place = _header_place(top, keys)
    header = [cell.strip() for cell in top[place]]
    if _has_key(header, keys) or not any(map(_DATA.match, header)):
        top = top[place + 1 :]
    else:
        header = [str(number) for number in range(1, len(header) + 1)]
    return Table(name, _records(name, header, chain(top, lines)), folder, header)


def _records(name: str, header: Line, lines: Iterable[Line]) -> Iterator[Record]:
    for line in lines:
        if _filled(line[len(header) :]):
            yield Refused(
                "bad_row",
                f"{name} has a row of {len(line)} cells under a header of {len(header)}, starting "
                f"{line[0][:40]!r}. Put quotes around text that holds the delimiter.",
            )
        # Files that were joined end to end repeat their header.
        elif [cell.strip(" \ufeff") for cell in line] != header:
            yield dict(zip(header, line, strict=False))


def _header_place(top: Sequence[Line], keys: Container[str]) -> int:
    """Titles and notes above the header fill fewer cells than it does."""
    usual = Counter(map(_filled, top[len(top) // 2 :])).most_common(1)[0][0]
    full = next(place for place, line in enumerate(top) if _filled(line) >= usual)
    keyed = [place for place, line in enumerate(top) if _has_key(line, keys)]
    # Further down, a cell that reads "text" is more likely a value.
    near = [place for place in keyed if place <= full] or [p for p in keyed if p <= full + 3]
    return max(near, key=lambda place: _filled(top[place]), default=full)


def _fit(top: Sequence[Line], keys: Container[str], delimiter: str) -> tuple[bool, float, int]:
    """How well a delimiter explains the first rows."""
    if not top:
        return False, 0, 0
    header, *rows = top[_header_place(top, keys) :]
    even = sum(len(row) == len(header) for row in rows) / len(rows) if rows else 1
    if len(header) == 1:
        even = 0.6 if delimiter == _NO_DELIMITER else 0  # true of any file, so weak evidence
    known = sum(column_key(cell) in keys for cell in header if len(cell) < 200)
    # A file of one column has commas in its prose; a delimiter has no space after it.
    tight = sum(not cell.startswith(" ") for row in rows for cell in row[1:2])
    return bool(known), even + (known > 1), tight


def _has_key(line: Line, keys: Container[str]) -> bool:
    # Without a header the columns go by numbers, which are no sign of one.
    return any(len(c) < 200 and not c.isdecimal() and column_key(c) in keys for c in line)


def _filled(line: Line) -> int:
    return sum(bool(cell) and not cell.isspace() for cell in line)


def _reads_to_the_end(lines: Iterable[Line]) -> bool:
    try:
        return all(lines)
    except Refused:
        return False
