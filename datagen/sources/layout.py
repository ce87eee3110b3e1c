"""Divides a page into text and figures, and measures how much of its content is visual.

The lines of text come from the text layer, or on a scan from the pixels. Whatever ink is left
once they are rubbed out is a figure, a table's grid, or decoration.
"""

from collections.abc import Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np

from datagen.sources import ink
from datagen.sources.ink import Boxes, Gray, Mask, as_boxes, cover, paint
from datagen.sources.page_tables import aligned_tables, is_prose, join_pieces, ruled_tables
from datagen.sources.sheet import Box, Layer

# Lengths are in pixels at ink.ANALYSIS_PIXELS, where a line of body text is about 13 high.
_RULE = 18
_MIN_FIGURE = 22
_TALLEST_LETTER = 48
_LABEL_REACH = 30
_CELL = 4  # areas are measured on a grid this coarse

_SCAN_COVER = 0.6  # of the page, by images
_FEW_LINES = 6
_MAX_LINES = 2000  # more pieces of text than this make a table or a map
_MIN_FIELDS = 4
MARGIN = 0.08  # holds running headers, footers and page numbers
_LOGO_MARGIN = 0.2
_LOGO_AREA = 0.025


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

    # From here on text runs across, also where it is written downwards or scanned sideways.
    sizes = lines[:, 2:] - lines[:, :2]
    if upright := bool(sizes[:, 0].sum() >= sizes[:, 1].sum()):
        share, pictures, tables = _measure(drawn, lines, known, images, fields)
    else:
        flipped = (_flip(boxes) for boxes in (lines, known, images, fields))
        share, pictures, tables = _measure(drawn.T, *flipped)
        pictures, tables = _flip(pictures), _flip(tables)
    if not len(known) and is_photo(gray) and paint(gray.shape, lines).mean() < 0.12:
        share, pictures = 1.0, as_boxes([0, 0, *gray.shape[::-1]])
    sideways = sideways and not upright and share < 1
    return Layout(share, lines, unread, pictures, tables, edges, scanned, sideways)


def is_photo(gray: Gray) -> bool:
    """Whether no narrow range of tones, such as paper, fills half of the picture."""
    counts = np.bincount(gray[::4, ::4].ravel() // 8, minlength=32)
    return bool(np.convolve(counts, np.ones(3)).max() < 0.5 * counts.sum())


def _seen_lines(gray: Gray, unexplained: Mask) -> tuple[Boxes, bool]:
    across = ink.find_lines(gray)
    if np.count_nonzero(unexplained & ~paint(gray.shape, across, 2)) < 0.15 * unexplained.sum():
        return across, False
    down = ink.find_lines(np.ascontiguousarray(gray.T))
    if _long_length(down) > 2 * _long_length(across) + gray.shape[0]:
        return _flip(down), True
    return across, False


def _rub_out(seen: Boxes, drawn: Mask) -> tuple[Boxes, Mask]:
    """Rubs out the lines seen, sparing short ones that are really a piece of a drawing."""
    certain = ink.is_long(seen, 5)
    large = ink.large_parts(drawn & ~paint(drawn.shape, seen[certain], 2), _TALLEST_LETTER)
    seen = seen[certain | (cover(large, seen) < 0.6 * cover(drawn, seen))]
    return seen, large | (drawn & ~paint(drawn.shape, seen, 2))


def _long_length(lines: Boxes) -> int:
    width, height = (lines[:, 2:] - lines[:, :2]).T
    return int(width[width > 4 * height].sum())


def _measure(
    drawn: Mask, lines: Boxes, known: Boxes, images: Boxes, fields: Boxes
) -> tuple[float, Boxes, Boxes]:
    shape = drawn.shape
    if len(lines) > _MAX_LINES and len(lines := join_pieces(lines[: 10 * _MAX_LINES])) > _MAX_LINES:
        return 1.0, as_boxes([]), as_boxes([0, 0, *shape[::-1]])
    lines = join_pieces(lines)
    prose = is_prose(lines)
    long = ink.is_long(lines, 8)

    # An image with text on top of it is a scan or a backdrop: its pixels speak for it.
    images = images[(_areas(images) < _SCAN_COVER * drawn.size) & _is_content(images, shape)]
    backing = cover(paint(shape, known), images) > 0.12
    if not len(known):
        backing = cover(paint(shape, lines[prose]), images) > 0.25
    images = images[~backing]
    coarse = ink.halve(drawn & ~paint(shape, images, 2))
    texts = [paint(coarse.shape, boxes // 2) for boxes in (lines, lines[long], lines[prose])]
    drawings, grids, rules = (2 * boxes for boxes in _shapes(coarse, *texts))
    pictures = np.concatenate([images, drawings])
    tables = [grids, ruled_tables(rules, lines, prose), aligned_tables(lines[~prose])]
    if len(fields) >= _MIN_FIELDS:
        tables.append(as_boxes([*fields[:, :2].min(axis=0), *fields[:, 2:].max(axis=0)]))
    all_tables = np.concatenate(tables)
    return _share(shape, np.concatenate([pictures, all_tables]), lines, long), pictures, all_tables


def _shapes(drawn: Mask, text: Mask, long: Mask, prose: Mask) -> tuple[Boxes, Boxes, Boxes]:
    """The drawings, grids and horizontal rules among the ink that is not text, at half size."""
    across, down = ink.runs(drawn, _RULE // 2, 1), ink.runs(drawn, _RULE // 2, 0)
    curved = drawn & ~across & ~down
    parts = list(ink.components(ink.bridge(ink.bridge(drawn, 3, 0), 3, 1)))
    content = _is_content(2 * as_boxes([box for box, _ in parts]), [2 * n for n in drawn.shape])
    drawings, grids, frames = [], [], []
    for box, own in compress(parts, content):
        left, top, right, bottom = box
        area = (slice(top, bottom), slice(left, right))
        rows = _count_rules(across[area] & own, 1)
        columns = _count_rules(down[area] & own, 0)
        curves = np.count_nonzero(curved[area] & own) / sum(own.shape)
        page_sized = own.size > 0.6 * drawn.size
        if curves < 0.4 and (text[area].mean() > 0.02 or page_sized):
            if rows >= 2 and columns >= 2 and (min(rows, columns) >= 3 or rows + columns >= 8):
                grids.append(box)
            elif rows and columns and not page_sized and long[area].mean() < 0.2:
                frames.append(box)
        elif prose[area].mean() < 0.15 and long[area].mean() < 0.3:
            drawings.append(box)
        elif rows >= 4 and columns >= 3:
            grids.append(box)
    # A frame belongs to the figure in it. One that is mostly empty is an axis or a screenshot.
    framed = as_boxes(frames)
    filled = cover(paint(drawn.shape, as_boxes(drawings)), framed) > 0.2
    drawings += framed[filled | (cover(text, framed) < 0.12)].tolist()
    rules = [box for box, own in ink.components(ink.runs(across, 45, 1)) if len(own) <= 4]
    return as_boxes(drawings), as_boxes(grids), as_boxes(rules)


def _count_rules(straight: Mask, axis: int) -> int:
    """How many separate lines run along a good part of the shape."""
    present = np.count_nonzero(straight, axis=axis) > 0.3 * straight.shape[axis]
    places = np.flatnonzero(present)
    return int(len(places) and 1 + np.count_nonzero(np.diff(places) > 3))


def _is_content(boxes: Boxes, shape: Sequence[int]) -> Mask:
    """False for bullets, and for the logos and bars of a letterhead or a slide's template."""
    left, top, right, bottom = (boxes / np.array(shape[::-1] * 2)).T
    inward = np.minimum(bottom, 1 - top)
    from_side = np.minimum(right, 1 - left)
    logo = (_areas(boxes) < _LOGO_AREA * shape[0] * shape[1]) & (
        (inward < _LOGO_MARGIN) | (from_side < MARGIN * 1.5)
    )
    bar = ((right - left > 0.97) & (inward < 0.25)) | ((bottom - top > 0.97) & (from_side < 0.3))
    large = (boxes[:, 2:] - boxes[:, :2]).min(axis=1, initial=10**6) >= _MIN_FIGURE
    return np.asarray(large & ~logo & ~bar & (inward > MARGIN * 1.25))


def _share(shape: tuple[int, ...], figures: Boxes, lines: Boxes, long: Mask) -> float:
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
    return round(float(visual.sum() / (visual.sum() + text.sum())), 3)


def _blocks(mask: Mask, gap: int) -> Mask:
    return ink.bridge(ink.bridge(mask, gap, 0), gap, 1)


def _in_pixels(boxes: Sequence[Box], gray: Gray) -> Boxes:
    shares = np.array(boxes, float).reshape(-1, 4).clip(0, 1)
    return as_boxes((shares * (gray.shape[::-1] * 2)).round())


def _areas(boxes: Boxes) -> Boxes:
    return np.asarray((boxes[:, 2] - boxes[:, 0]) * (boxes[:, 3] - boxes[:, 1]))


def _flip(boxes: Boxes) -> Boxes:
    return boxes[:, [1, 0, 3, 2]]
