"""Which column of a table holds what."""

from collections.abc import Sequence
from statistics import median
from typing import NamedTuple

from datagen.settings import LoadSettings
from datagen.sources.cells import is_image
from datagen.sources.kinds import Refused
from datagen.sources.table import Table, column_key

# Groups of column keys, the most telling first. Two columns of one group are a question.
Names = Sequence[str]
_TEXT: Names = (
    "text",
    "passage passages passagetext pagecontent chunk chunktext",
    "content contents body document documenttext doc context paragraph article markdown",
    "abstract",
)
_POSITIVE: Names = ("positive positives pos positivepassages", *_TEXT, "answer answers response")
_TEXT_OF_IMAGE: Names = ("text", "pagetext ocr ocrtext markdown")
_IMAGE: Names = (
    "positive positives pos passage document",
    "image images img picture pageimage screenshot",
    "imagepath imagefile imagefilename filename file filepath path",
)
_QUERY: Names = ("query queries querytext", "anchor", "question questions")
_QUERY_ID: Names = ("queryid", "qid questionid anchorid")
_PASSAGE_ID: Names = (
    "positiveid positiveids posid",
    "passageid passageids",
    "corpusid docid docids documentid documentids pid",
)
_ROW_ID: Names = ("id",)
_LABEL: Names = ("label", "relevant", "relevance")
_IDS = frozenset(" ".join([*_QUERY_ID, *_PASSAGE_ID, *_ROW_ID]).split())
_PROSE_CHARS = 30


class Columns(NamedTuple):
    text: str | None
    image: str | None
    title: str | None
    id: str | None
    kept: dict[str, str]  # from the name as the user gave it


class PairColumns(NamedTuple):
    query: str
    query_id: str | None
    label: str | None  # of zeros and ones
    passage: Columns


def header_keys(settings: LoadSettings) -> frozenset[str]:
    """A row that holds one of these is a header."""
    named = (settings.text_column, settings.image_column, settings.query_column)
    usual = " ".join([*_POSITIVE, *_IMAGE, *_QUERY]).split()
    return _IDS | {*usual, *(column_key(n) for n in (*named, *settings.keep_columns) if n)}


def passage_columns(table: Table, settings: LoadSettings) -> Columns:
    text, image = _content(table, settings, table.columns, _TEXT)
    if not (text or image):
        others = _without_ids(table.columns)
        if len(others) > 1 and table.columns[0] == "1":  # no header, so the ids go unnamed
            others = [column for column in others if _is_prose(table, column)]
        if len(others) != 1 or not _is_prose(table, others[0]):
            raise _question(table, "text or image", "load.text_column or load.image_column")
        text = others[0]
    # The layout of a BEIR corpus, wherever it is met.
    beir = text == "text" and {"_id", "title"} <= set(table.columns) and not settings.text_column
    own_id = _first(table.columns, (*_ROW_ID, *_PASSAGE_ID))
    return Columns(text, image, "title" if beir else None, own_id, _kept(table, settings))


def pair_columns(table: Table, settings: LoadSettings) -> PairColumns:
    query = _named(table, settings.query_column, "load.query_column")
    query = query or _obvious(table, table.columns, _QUERY, "query", "load.query_column")
    others = [column for column in table.columns if column != query]
    text, image = _content(table, settings, others, _POSITIVE)
    if len(two := _without_ids(table.columns)) == 2:
        query = query or next((column for column in two if column not in (text, image)), None)
        if not (text or image):
            text = next(column for column in two if column != query)
    if not query:
        raise _question(table, "query", "load.query_column")
    if not (text or image):
        raise _question(table, "passage", "load.text_column or load.image_column")
    label = _first(table.columns, _LABEL)
    marks = {str(value).strip().lower() for value in table.sample(label)} if label else set()
    binary = marks <= {"0", "1", "0.0", "1.0", "true", "false"} and label not in (query, text)
    passage = Columns(text, image, None, _first(others, _PASSAGE_ID), _kept(table, settings))
    return PairColumns(query, _first(others, _QUERY_ID), label if binary else None, passage)


def _content(
    table: Table, settings: LoadSettings, among: Sequence[str], names: Names
) -> tuple[str | None, str | None]:
    """The text column and the image column. To name the text alone is to leave the images out."""
    text = _named(table, settings.text_column, "load.text_column")
    image = _named(table, settings.image_column, "load.image_column")
    if text:
        return text, image
    image = image or _image_column(table, among)
    among = [column for column in among if column != image]
    names = _TEXT_OF_IMAGE if image else names
    return _obvious(table, among, names, "text", "load.text_column"), image


def _image_column(table: Table, among: Sequence[str]) -> str | None:
    pictured = [c for c in among if any(is_image(cell, table.folder) for cell in table.sample(c))]
    if column := _obvious(table, pictured, _IMAGE, "image", "load.image_column"):
        return column
    # A path under an unknown name may be a thumbnail, or the file that the text came from.
    embedded = [column for column in pictured if not isinstance(table.sample(column)[0], str)]
    if len(embedded) > 1:
        raise _question(table, "image", "load.image_column")
    return embedded[0] if embedded else None


def _named(table: Table, name: str | None, setting: str) -> str | None:
    if not name:
        return None
    matches = [column for column in table.columns if column == name] or [
        column for column in table.columns if column_key(column) == column_key(name)
    ]
    if len(matches) == 1:
        return matches[0]
    problem = "several columns" if matches else "no column"
    raise Refused(
        "no_column",
        f"{table.name} has {problem} called {name!r} ({setting}). Its columns: {_listed(table)}.",
    )


def _obvious(
    table: Table, among: Sequence[str], names: Names, role: str, setting: str
) -> str | None:
    for group in names:
        matches = [column for column in among if column_key(column) in group.split()]
        if len(matches) > 1:
            raise _question(table, role, setting)
        if matches:
            return matches[0]
    return None


def _first(among: Sequence[str], names: Names) -> str | None:
    return next((c for group in names for c in among if column_key(c) in group.split()), None)


def _kept(table: Table, settings: LoadSettings) -> dict[str, str]:
    found = {name: _named(table, name, "load.keep_columns") for name in settings.keep_columns}
    return {name: column for name, column in found.items() if column}


def _without_ids(columns: Sequence[str]) -> list[str]:
    return [column for column in columns if column.strip() and column_key(column) not in _IDS]


def _is_prose(table: Table, column: str) -> bool:
    """As against numbers, names of files and addresses."""
    cells = [cell.strip() for cell in table.sample(column) if isinstance(cell, str)]
    sizes = [
        len(cell.encode(errors="replace")) * (" " in cell or not cell.isascii()) for cell in cells
    ]
    return bool(sizes) and median(sizes) >= _PROSE_CHARS


def _question(table: Table, role: str, setting: str) -> Refused:
    return Refused(
        "no_column",
        f"{table.name} has no single obvious {role} column. Its columns: {_listed(table)}. "
        f"Name one in {setting}, as in --set {setting.split()[0]}=NAME.",
    )


def _listed(table: Table) -> str:
    names = [repr(column[:60]) for column in table.columns if column]
    return ", ".join(names[:100]) + (f" and {len(names) - 100:,} more" if names[100:] else "")
