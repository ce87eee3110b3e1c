"""Divides a page into text and figures, and measures how much of its content is visual.

The lines of text come from the text layer, or on a scan from the pixels. Whatever ink is left
once they are rubbed out is a figure, a table's grid, or decoration.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from datagen.sources import ink
from datagen.sources.ink import Boxes, Gray, Mask, as_boxes, cover, paint
from datagen.sources.page_tables import aligned_tables, is_prose, join_pieces, ruled_tables
from datagen.sources.shapes import MARGIN, find_shapes, is_content
from datagen.sources.sheet import Box, Layer

# Lengths are in pixels at ink.ANALYSIS_PIXELS.
_TALLEST_LETTER = 48
_LABEL_REACH = 30
_CELL = 4  # areas are measured on a grid this coarse

_SCAN_COVER = 0.6  # of the page, by images
_FEW_LINES = 6
_MAX_LINES = 2000  # more pieces of text than this make a table or a map
_MIN_FIELDS = 4
_LONG = 8  # a line's width over its height: more than a label or a cell has


class Layout(NamedTuple):
    visual_share: float
    lines: Boxes  # all text
    unread: Boxes  # text that is seen, but is not in the layer
    pictures: Boxes  # photos, charts and drawings
    tables: Boxes
    edges: Mask
    scanned: bool
    sideways: bool


def analyse(gray: Gray, layer: Layer) -> Layout:
    known = _in_pixels([line.box for line in layer.lines], gray)
    images = _in_pixels(layer.images, gray)
    fields = _in_pixels(layer.fields, gray)
    scanned = bool(paint(gray.shape, images).mean() >= _SCAN_COVER)
    edges, straight = ink.edges_of(gray)
    drawn = edges & ~paint(gray.shape, known, 2)
    seen, sideways = as_boxes([]), False
    if scanned or len(known) < _FEW_LINES:
        seen, sideways = _seen_lines(gray, drawn & ~straight)
        seen, drawn = _rub_out(seen, drawn)
    drawn |= straight
    unread = seen[cover(paint(gray.shape, known, 2), seen) < 0.3]
    lines = np.concatenate([known, unread])
    # The pixels of a scan speak for it, also when it comes in strips.
    pictures = _pictures_in_scan(gray, lines) if scanned else _pictures(images, known, lines, gray)

    # `_measure` takes text to run across, so a page that is written downwards is flipped.
    sizes = lines[:, 2:] - lines[:, :2]
    if sizes[:, 0].sum() >= sizes[:, 1].sum():
        share, pictures, tables = _measure(drawn, lines, pictures, fields, bool(len(unread)))
    else:
        flipped = (_flip(lines), _flip(pictures), _flip(fields))
        share, pictures, tables = _measure(drawn.T, *flipped, bool(len(unread)))
        pictures, tables = _flip(pictures), _flip(tables)
    if (scanned or not len(known)) and _is_one_picture(gray, lines, share):
        share, pictures, sideways = 1.0, as_boxes([0, 0, *gray.shape[::-1]]), False
    return Layout(share, lines, unread, pictures, tables, edges, scanned, sideways)


def _seen_lines(gray: Gray, unexplained: Mask) -> tuple[Boxes, bool]:
    """Lines found in the pixels, and whether they run downwards."""
    across = ink.find_lines(gray)
    left_over = np.count_nonzero(unexplained & ~paint(gray.shape, across, 2))
    if left_over <= 0.15 * np.count_nonzero(unexplained):
        return across, False
    down = ink.find_lines(np.ascontiguousarray(gray.T))
    if _long_length(down) > 2 * _long_length(across) + gray.shape[0]:
        return _flip(down), True
    return across, False


def _long_length(lines: Boxes) -> int:
    return int((lines[:, 2] - lines[:, 0])[ink.is_long(lines, 4)].sum())


def _rub_out(seen: Boxes, drawn: Mask) -> tuple[Boxes, Mask]:
    """Rubs out the lines seen, sparing short ones that are really a piece of a drawing."""
    certain = ink.is_long(seen, 5)
    large = ink.large_parts(drawn & ~paint(drawn.shape, seen[certain], 2), _TALLEST_LETTER)
    seen = seen[certain | (cover(large, seen) <= 0.6 * cover(drawn, seen))]
    return seen, large | (drawn & ~paint(drawn.shape, seen, 2))


def _pictures(images: Boxes, known: Boxes, lines: Boxes, gray: Gray) -> Boxes:
    """The embedded images, less logos, backgrounds of text boxes and pictures of paragraphs."""
    images = images[is_content(images, gray.shape)]
    if len(known):
        return images[cover(paint(gray.shape, known), images) <= 0.12]
    return images[cover(paint(gray.shape, lines[ink.is_long(lines, _LONG)]), images) <= 0.25]


def _pictures_in_scan(gray: Gray, lines: Boxes) -> Boxes:
    """Dark screenshots and soft photos have few edges, but stand out from the paper."""
    blocks = ink.solid_blocks(gray)
    blocks = blocks[is_content(blocks, gray.shape)]
    return blocks[cover(paint(gray.shape, lines[ink.is_long(lines, 4)]), blocks) <= 0.2]


def _is_one_picture(gray: Gray, lines: Boxes, share: float) -> bool:
    if not len(lines) and not share:
        return ink.has_contrast(gray) or bool(len(ink.solid_blocks(gray)))
    writing = paint(gray.shape, lines[ink.is_long(lines, 4)]).mean()
    return bool(writing < 0.06 and ink.is_photo(gray, paint(gray.shape, lines)))


def _measure(
    drawn: Mask, lines: Boxes, pictures: Boxes, fields: Boxes, from_pixels: bool
) -> tuple[float, Boxes, Boxes]:
    shape = drawn.shape
    lines = join_pieces(lines[: 5 * _MAX_LINES], gap=1.0 if from_pixels else 0.6)
    if len(lines) > _MAX_LINES:
        return 1.0, pictures, as_boxes([0, 0, *shape[::-1]])
    prose, long = is_prose(lines), ink.is_long(lines, _LONG)
    drawings, grids, rules = find_shapes(drawn & ~paint(shape, pictures, 2), lines, long, prose)
    if from_pixels:  # letters that were not recognised as text
        drawings = drawings[(drawings[:, 2:] - drawings[:, :2]).max(axis=1) > _TALLEST_LETTER]
    pictures = np.concatenate([pictures, drawings])
    tables = [grids, ruled_tables(rules, lines, prose), aligned_tables(lines[~prose])]
    if len(fields) >= _MIN_FIELDS:
        tables.append(as_boxes([*fields[:, :2].min(axis=0), *fields[:, 2:].max(axis=0)]))
    share = _share(shape, np.concatenate([pictures, *tables]), lines, long)
    return share, pictures, np.concatenate(tables)


def _share(shape: tuple[int, ...], figures: Boxes, lines: Boxes, long: Mask) -> float:
    """The area of the figures and their labels, out of that plus the area of the other text."""
    if not len(figures):
        return 0.0
    grid = (shape[0] // _CELL + 1, shape[1] // _CELL + 1)
    reach = _LABEL_REACH // _CELL
    middle = (lines[:, 1] + lines[:, 3]) / 2 / shape[0]
    figures, lines = figures // _CELL, lines // _CELL
    label = ~long & (cover(paint(grid, figures, reach), lines) > 0.5)
    visual = _blocks(paint(grid, np.concatenate([figures, lines[label]])), reach)
    body = ~label & (abs(middle - 0.5) < 0.5 - MARGIN) & (cover(visual, lines) < 0.5)
    text = _blocks(paint(grid, lines[body], 1), reach) & ~visual
    return round(float(visual.sum() / max(1, visual.sum() + text.sum())), 3)


def _blocks(mask: Mask, gap: int) -> Mask:
    return ink.bridge(ink.bridge(mask, gap, 0), gap, 1)


def _in_pixels(boxes: Sequence[Box], gray: Gray) -> Boxes:
    shares = np.array(boxes, float).reshape(-1, 4).clip(0, 1)
    return as_boxes((shares * (gray.shape[::-1] * 2)).round())


def _flip(boxes: Boxes) -> Boxes:
    return boxes[:, [1, 0, 3, 2]]
