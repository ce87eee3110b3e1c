"""Turns a sheet into passages: its text, type and look, tile by tile."""

import re

import numpy as np
from PIL import Image

from datagen.records import PageType, Passage, content_id
from datagen.sources import ink
from datagen.sources.layout import Layout, analyse
from datagen.sources.looks import make_look
from datagen.sources.page_types import type_of
from datagen.sources.shapes import MARGIN
from datagen.sources.sheet import WHOLE, Layer, Line, Sheet, fit
from datagen.sources.text_layer import is_garbled, join_columns, tidy
from datagen.sources.tiles import crop_layer, tile_spans
from datagen.text.language import detect_language

_MIN_WORDS = 6
_MIN_SENTENCE_WORDS = 4
_DUST = 6  # pixels
_HEADER_WORDS = 12
_WORD_ASPECT = 2.4  # a word's width over the height of its line
_LONGEST_WORD = 12  # letters; Thai, for one, puts no spaces between words
_MAX_STAMP_CHARACTERS = 400
_PAGE_NUMBER = re.compile(
    r"\W{0,3}((p\w{0,5}|seite)\.? ?)?(\d{1,5}|[ivxl]{1,7})( ?(/|of|von|de|di|sur) ?\d+)?\W{0,3}",
    re.IGNORECASE,
)
_VERSION = re.compile(r"\b(rev|revision|version|draft|updated|printed|v\d)\b", re.IGNORECASE)
_LEFT_BLANK = re.compile(
    r"left blank|(intentionally|deliberately) blank|absichtlich (leer|frei)|laissée .{0,20}blan"
    r"|dejad[ao] .{0,20}en blanco|lasciata .{0,20}(bianca|vuota)|意図的に.{0,3}[空白]|有意留[白空]",
    re.IGNORECASE,
)
_WIDE_CHARACTER = re.compile("[\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]")


def describe(sheet: Sheet, file_id: str, page: int) -> list[Passage]:
    whole = sheet.layer()
    whole = whole._replace(lines=join_columns(whole.lines))
    passages = []
    for tile, span in enumerate(tile_spans(*sheet.size)):
        layer = crop_layer(whole, span)
        image = sheet.draw(span, ink.ANALYSIS_PIXELS)
        if image.width * image.height < ink.ANALYSIS_PIXELS / 2:  # the rules assume one scale
            image = image.resize(fit(*image.size, ink.ANALYSIS_PIXELS // 2))
        gray = np.asarray(image.convert("L"))
        layout = analyse(gray, layer)
        lines, flags = _usable_lines(layer, layout)
        text = "\n".join(line.text for line in lines)
        kind: PageType = "blank" if _is_blank(layer, layout) else type_of(layout.visual_share)
        if kind != "blank" and _is_near_empty(layer, layout, bool(text)):
            flags.append("near_empty")
        if sheet.turn or layout.sideways:
            flags += ["sideways", f"turned_{sheet.turn}"] if sheet.turn else ["sideways"]
        passages.append(
            Passage(
                id=content_id(file_id, page) if span == WHOLE else content_id(file_id, page, tile),
                file_id=file_id,
                document_id=file_id,
                page=page,
                text=text,
                type=kind,
                visual_share=layout.visual_share,
                language=detect_language(text),
                has_image=True,
                span=None if span == WHOLE else span,
                look=_look(image, gray, layout, lines),
                flags=tuple(flags),
            )
        )
    return passages


def _usable_lines(layer: Layer, layout: Layout) -> tuple[list[Line], list[str]]:
    """The lines that can stand for the page, or else flags that say why there are none."""
    text = "\n".join(line.text for line in layer.lines)
    if is_garbled(text):
        return [], ["garbled_text"]
    if text and layout.scanned and _is_stamp(layer, layout):
        return [], ["no_text_layer", "stamp_only"]
    lines = [Line(box, tidied) for box, text in layer.lines if (tidied := tidy(text))]
    return lines, [] if lines else ["no_text_layer"]


def _is_stamp(layer: Layer, layout: Layout) -> bool:
    """Whether the layer is something added to a scan, and not a reading of it."""
    unread = _length(layout.unread)
    read = _length(layout.lines) - unread
    if all(_in_margin(line.box) for line in layer.lines):
        return unread > 0.5 * read or layout.visual_share > 0
    characters = sum(len(line.text) for line in layer.lines)
    return unread > (3 if characters < _MAX_STAMP_CHARACTERS else 8) * read


def _is_blank(layer: Layer, layout: Layout) -> bool:
    """Nothing but a page number with its running header, dust, or the edge of a scan."""
    if layout.visual_share:
        return False
    if not layout.edges.any():  # whatever the layer holds cannot be seen
        return True
    words = [line for line in layer.lines if not _PAGE_NUMBER.fullmatch(line.text)]
    if words and (len(words) == len(layer.lines) or len(words) > 3):
        return False
    if not all(map(_could_be_running, words)):
        return False
    height, width = layout.edges.shape
    body = layout.edges[height // 10 : -height // 10, width // 10 : -width // 10]
    marks = ink.runs(body, _DUST, 0) | ink.runs(body, _DUST, 1)
    return _length(layout.unread) < 4 and int(marks.sum()) < 0.0005 * layout.edges.size


def _is_near_empty(layer: Layer, layout: Layout, trusted: bool) -> bool:
    """No figure, and only a few words between the running header and the footer."""
    if layout.visual_share:
        return False
    height = len(layout.edges)
    lines = layout.unread if trusted else layout.lines
    body = lines[(lines[:, 3] > MARGIN * height) & (lines[:, 1] < (1 - MARGIN) * height)]
    words = _length(body) / _WORD_ASPECT
    if trusted:
        running = [line for line in layer.lines if _could_be_running(line)]
        # A note that stands alone at the very top of a page is not a header.
        rows = {round(line.box[1], 2) for line in running}
        if len(rows) > 3 or (len(rows) == 1 and len(running) == len(layer.lines)):
            running = []
        words += sum(_count_words(line.text) for line in layer.lines)
        words -= sum(_count_words(line.text) for line in running)
        if words < 3 * _MIN_WORDS and _LEFT_BLANK.search(" ".join(t for _, t in layer.lines)):
            return True
        if any(_is_sentence(line.text) for line in layer.lines if line not in running):
            return False
    return words < _MIN_WORDS


def _is_sentence(text: str) -> bool:
    """Unlike a divider's title, even a short one states something that can be asked about."""
    return text.endswith((".", "。")) and _count_words(text) >= _MIN_SENTENCE_WORDS


def _could_be_running(line: Line) -> bool:
    return _in_margin(line.box) and _count_words(line.text) <= _HEADER_WORDS


def _count_words(text: str) -> float:
    spaced, wide = _WIDE_CHARACTER.subn(" ", text)
    words = re.findall(r"\w+", spaced)
    return max(len(words), len(spaced) / _LONGEST_WORD) + wide / 2


def _in_margin(box: tuple[float, ...]) -> bool:
    return min(box[3], 1 - box[1]) < MARGIN or min(box[2], 1 - box[0]) < MARGIN / 2


def _length(lines: ink.Boxes) -> float:
    """How much text there is, in units of its own height."""
    sizes = (lines[:, 2:] - lines[:, :2]).clip(1)
    return float((sizes.max(axis=1) / sizes.min(axis=1)).sum())


def _look(image: Image.Image, gray: ink.Gray, layout: Layout, lines: list[Line]) -> bytes:
    if not lines:
        # Two scanned forms may differ in one digit, so only a photo is compared loosely.
        writing = _length(layout.lines[ink.is_long(layout.lines, 5)])
        photo = writing < 30 and ink.is_photo(gray, np.zeros(gray.shape, bool))
        return make_look(image, [image], photo, [])
    figures = np.concatenate([layout.pictures, layout.unread]).tolist()
    textless = image.copy()
    for left, top, right, bottom in layout.lines.tolist():
        beside = (min(max(0, left - 2), image.width - 1), min(top, image.height - 1))
        textless.paste(image.getpixel(beside) or 0, (left - 1, top - 1, right + 1, bottom + 1))
    return make_look(textless, [image.crop(box) for box in figures], False, _running(lines))


def _running(lines: list[Line]) -> list[int]:
    """The lines that change from copy to copy while the page stays the same."""
    top, bottom = min(line.box[3] for line in lines), max(line.box[1] for line in lines)
    running = []
    for number, (box, text) in enumerate(lines):
        outermost = box[1] <= top < 0.12 or 0.8 < bottom <= box[3]
        in_header = box[3] < MARGIN and _VERSION.search(text)
        if box[1] > 1 - MARGIN or in_header or (outermost and _PAGE_NUMBER.fullmatch(text)):
            running.append(number)
    return running if len(running) < len(lines) else []
