"""The rows of a table as passages. Each row is a document of its own."""

import hashlib
from collections.abc import Iterator
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from datagen.records import Outcome, Passage, SourceFile, State, content_id
from datagen.settings import LoadSettings
from datagen.sources.cells import image_in, text_in
from datagen.sources.chunks import chunk_spans, tidy
from datagen.sources.columns import Columns, passage_columns
from datagen.sources.hub_datasets import hub_table, is_hub
from datagen.sources.kinds import Refused
from datagen.sources.table import Record, is_empty
from datagen.sources.table_files import open_table
from datagen.text.language import detect_language


class Pictured(NamedTuple):
    passage: Passage
    jpeg: bytes


def row_passages(
    file: SourceFile, settings: LoadSettings, max_pixels: int
) -> Iterator[Passage | Pictured | Outcome]:
    with (
        nullcontext(hub_table(file.name, settings))
        if is_hub(file.path)
        else open_table(file.path, file.name, settings)
    ) as table:
        columns = passage_columns(table, settings)
        for number, record in table.rows():
            where = f"{file.name}, row {number:,}"
            try:
                text, image, metadata = _content(record, columns, table.folder, where)
                row = Passage("", file.id, "", number, text, metadata=metadata)
                if image:
                    yield from _tiles(row, image, max_pixels, where)
                else:
                    yield from _chunks(row, settings.chunk_tokens)
            except Refused as refusal:
                # The table stays the same when the image turns up, so it has to be tried again.
                state: State = "failed" if refusal.reason == "missing_image" else "dropped"
                yield Outcome(content_id(file.id, number), state, refusal.reason, str(refusal))


def _content(
    record: Record, columns: Columns, folder: Path | None, where: str
) -> tuple[str, bytes | None, dict[str, Any]]:
    if isinstance(record, Refused):
        raise record
    parts = (_text(record.get(column), where) for column in (columns.title, columns.text) if column)
    text = " ".join(filter(None, parts))
    image = image_in(record.get(columns.image), folder, where) if columns.image else None
    if not (text or image):
        raise Refused("empty_passage", f"{where} has nothing in {columns.image or columns.text!r}.")
    return text, image, {name: _kept(record.get(column)) for name, column in columns.kept.items()}


def _text(cell: Any, where: str) -> str:
    paragraphs = cell if isinstance(cell, list) else [cell]
    return tidy("\n\n".join(text_in(paragraph, where) for paragraph in paragraphs))


def _kept(cell: Any) -> Any:
    return None if is_empty(cell) else tidy(cell) if isinstance(cell, str) else cell


def _chunks(row: Passage, tokens: int) -> Iterator[Passage]:
    document, spans = content_id("text", row.text), chunk_spans(row.text, tokens)
    for start, end in spans:
        text = row.text[start:end]
        yield replace(
            row,
            id=content_id("text", text) if spans[1:2] else document,
            document_id=document,
            text=text,
            language=detect_language(text),
            span=(start, end) if spans[1:2] else None,
        )


def _tiles(row: Passage, image: bytes, max_pixels: int, where: str) -> list[Pictured]:
    from datagen.sources.describe import describe
    from datagen.sources.images import ImageFile, encode
    from datagen.sources.sheet import WHOLE, Unreadable

    try:
        sheet = ImageFile(image).sheet(1)
    except Unreadable as refusal:
        raise Refused(refusal.reason, f"The image of {where} {refusal.advice}") from None
    # As for an image file, whose id is this digest.
    tiles = describe(sheet, hashlib.sha256(image).hexdigest()[:24], 1)
    # The row's text is that of the whole image, and would be wrong for a part of it.
    text = row.text if len(tiles) == 1 else ""
    shared: dict[str, Any] = {
        "file_id": row.file_id,
        "page": row.page,
        "text": text,
        "language": detect_language(row.text),
        "metadata": row.metadata,
    }
    pictured = []
    for tile in tiles:
        flags = tuple(flag for flag in tile.flags if not (text and flag == "no_text_layer"))
        span: Any = tile.span or WHOLE
        jpeg = encode(sheet.draw(span, max_pixels))
        pictured.append(Pictured(replace(tile, flags=flags, **shared), jpeg))
    return pictured
