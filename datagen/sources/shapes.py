"""Sorts the ink that is not text into drawings, grids, rules and decoration.

Lengths are in pixels at `ink.ANALYSIS_PIXELS`, where a line of body text is about 13 high.
"""

from collections.abc import Sequence
from itertools import compress
from typing import Literal, NamedTuple

import numpy as np

from datagen.sources import ink
from datagen.sources.ink import Boxes, Mask, as_boxes, cover, paint

MARGIN = 0.08  # of the page: holds running headers, footers and page numbers

_STRAIGHT = 18
_TABLE_RULE = 90
_GAP = 6
_MIN_FIGURE = 22
_LOGO_MARGIN = 0.2
_LOGO_AREA = 0.025


class Shapes(NamedTuple):
    drawings: Boxes
    grids: Boxes
    rules: Boxes  # horizontal


class _Part(NamedTuple):
    """Measures of one connected piece of ink."""

    rows: int  # of straight lines that run along much of it
    columns: int
    curves: float  # ink outside straight lines, per unit of its width and height
    strokes: float  # all its ink, likewise
    text: float  # shares of its box: under any text, under long lines, under paragraphs
    long: float
    prose: float
    page_sized: bool
    bleeds: bool  # runs off the page
    thin: bool


def find_shapes(drawn: Mask, lines: Boxes, long: Mask, prose: Mask) -> Shapes:
    shape = drawn.shape
    drawn = ink.halve(drawn)  # a quarter of the work, and shapes need no finer view
    texts = [paint(drawn.shape, boxes // 2) for boxes in (lines, lines[long], lines[prose])]
    across, down = ink.runs(drawn, _STRAIGHT // 2, 1), ink.runs(drawn, _STRAIGHT // 2, 0)
    parts = list(ink.components(ink.bridge(ink.bridge(drawn, _GAP // 2, 0), _GAP // 2, 1)))
    content = is_content(2 * as_boxes([box for box, _ in parts]), shape)
    found: dict[str, list[Sequence[int]]] = {"drawing": [], "grid": [], "frame": [], "none": []}
    for box, own in compress(parts, content):
        left, top, right, bottom = box
        area = (slice(top, bottom), slice(left, right))
        curved = drawn[area] & own & ~across[area] & ~down[area]
        text, long_text, paragraphs = (np.count_nonzero(t[area]) / own.size for t in texts)
        part = _Part(
            rows=_count_rules(across[area] & own, 1),
            columns=_count_rules(down[area] & own, 0),
            curves=np.count_nonzero(curved) / sum(own.shape),
            strokes=np.count_nonzero(own) / sum(own.shape),
            text=text,
            long=long_text,
            prose=paragraphs,
            page_sized=own.size > 0.6 * drawn.size,
            bleeds=min(left, top, drawn.shape[1] - right, len(drawn) - bottom) <= 1,
            thin=min(own.shape) < min(_MIN_FIGURE, max(own.shape) / 12),
        )
        found[_kind(part, bool(long.any()))].append(box)

    # A frame belongs to the figure in it. One that is mostly empty is an axis or a screenshot.
    drawings, frames = as_boxes(found["drawing"]), as_boxes(found["frame"])
    figure = (cover(paint(drawn.shape, drawings), frames) > 0.2) | (cover(texts[0], frames) < 0.12)
    level = ink.components(ink.runs(across, _TABLE_RULE // 2, 1))
    return Shapes(
        2 * np.concatenate([drawings, frames[figure]]),
        2 * as_boxes(found["grid"]),
        2 * as_boxes([box for box, own in level if len(own) <= 4]),
    )


def is_content(boxes: Boxes, shape: Sequence[int]) -> Mask:
    """False for bullets, and for the logos and bars of a letterhead or a slide's template."""
    left, top, right, bottom = (boxes / np.array([shape[1], shape[0]] * 2)).T
    inward = np.minimum(bottom, 1 - top)
    from_side = np.minimum(right, 1 - left)
    area = (right - left) * (bottom - top)
    small = area < _LOGO_AREA
    maybe_logo = small & (inward >= MARGIN * 1.5) & (inward < _LOGO_MARGIN)
    row_of_charts = area[maybe_logo].sum() > 1.5 * _LOGO_AREA
    logo = (maybe_logo & ~row_of_charts) | (small & (np.minimum(inward, from_side) < MARGIN * 1.5))
    bar = ((right - left > 0.97) & (inward < 0.25)) | ((bottom - top > 0.97) & (from_side < 0.3))
    large = (boxes[:, 2:] - boxes[:, :2]).min(axis=1) >= _MIN_FIGURE
    return np.asarray(large & ~logo & ~bar & (inward > MARGIN * 1.25))


def _kind(part: _Part, page_has_text: bool) -> Literal["drawing", "grid", "frame", "none"]:
    fewer, more = sorted((part.rows, part.columns))
    if part.curves < 0.4 and (part.text > 0.02 or part.page_sized):
        if fewer >= 3 or (fewer == 2 and more >= 6):
            return "grid"
        boxed = fewer and not part.page_sized and not part.bleeds
        return "frame" if boxed and part.long < 0.2 else "none"
    if part.prose >= 0.15 or part.long >= 0.3:
        return "grid" if part.rows >= 4 and part.columns >= 3 else "none"
    # A mere outline or a backdrop that runs off the page is a template's, or a scanner's lid.
    decoration = part.bleeds and page_has_text and (part.strokes < 2.5 or part.long > 0.08)
    return "none" if decoration or part.thin else "drawing"


def _count_rules(straight: Mask, axis: int) -> int:
    present = np.count_nonzero(straight, axis=axis) > 0.3 * straight.shape[axis]
    places = np.flatnonzero(present)
    return int(len(places) and 1 + np.count_nonzero(np.diff(places) > _GAP // 2))
