"""What can be told from pixels alone: where there is ink, and which of it is lines of text.

Ink is found as edges, so that white on black and text on tinted paper need no special case.
Sizes are in pixels of a page drawn at about `ANALYSIS_PIXELS`.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy import ndimage

ANALYSIS_PIXELS = 750_000

Gray = NDArray[np.uint8]
Mask = NDArray[np.bool_]
Boxes = NDArray[np.int64]  # a row each: left, top, right, bottom

_FAINT, _STROKE = 14, 36  # steps in brightness: a pale rule, and the side of a letter
_LETTER_GAP = 7
_MIN_WORD = 9
_X_HEIGHTS = (3, 14)  # larger type is found on a reduced copy


def edges_of(gray: Gray) -> Mask:
    steps = np.maximum(_steps(gray, 0), _steps(gray, 1))
    grain = float(np.percentile(steps[::5, ::5], 40))  # of scanned paper
    return steps > min(max(_FAINT, 6 * grain), 2 * _STROKE)


def runs(mask: Mask, length: int, axis: int) -> Mask:
    """Only the unbroken runs of at least that length along the axis."""
    starts = ~_spread(~mask, length, axis, outside=True)
    return np.flip(_spread(np.flip(starts, axis), length, axis, outside=False), axis)


def bridge(mask: Mask, gap: int, axis: int) -> Mask:
    """Fills gaps shorter than `gap` along the axis."""
    return ~runs(~mask, gap, axis)


def components(mask: Mask) -> Iterator[tuple[tuple[int, int, int, int], Mask]]:
    """Each connected part's box, and its own pixels inside that box."""
    labels, _ = ndimage.label(mask, np.ones((3, 3)))
    for label, (rows, columns) in enumerate(ndimage.find_objects(labels), 1):
        yield (columns.start, rows.start, columns.stop, rows.stop), labels[rows, columns] == label


def as_boxes(rows: object) -> Boxes:
    return np.array(rows, np.int64).reshape(-1, 4)


def paint(shape: tuple[int, ...], boxes: Boxes, pad: int = 0) -> Mask:
    mask = np.zeros(shape, bool)
    for left, top, right, bottom in (boxes + np.array([-pad, -pad, pad, pad])).clip(0).tolist():
        mask[top:bottom, left:right] = True
    return mask


def cover(mask: Mask, boxes: Boxes) -> NDArray[np.float64]:
    """The share of each box that the mask fills."""
    parts = (mask[top:bottom, left:right] for left, top, right, bottom in boxes.clip(0).tolist())
    return np.array([np.count_nonzero(part) / max(1, part.size) for part in parts])


def find_lines(gray: Gray) -> Boxes:
    """Boxes around what looks like horizontal lines of text, of any size."""
    found = as_boxes([])
    for scale in (1, 2, 4):
        taken = paint(gray.shape, found)
        boxes = _small_lines(gray if scale == 1 else _reduce(gray, scale)) * scale
        if scale > 1:
            # Reduced, a whole paragraph can pass for one line, and a row of shapes for a word.
            long = boxes[:, 2] - boxes[:, 0] >= 2 * (boxes[:, 3] - boxes[:, 1])
            boxes = boxes[long & (_tallest_inside(boxes, found) | (cover(taken, boxes) < 0.3))]
            found = found[cover(paint(gray.shape, boxes), found) < 0.6]
        found = np.concatenate([found, boxes])
    return found


def _tallest_inside(boxes: Boxes, found: Boxes) -> NDArray[np.bool_]:
    """Whether each box is little higher than a piece of text already found in it."""
    middle = (found[:, :2] + found[:, 2:]) // 2
    heights = found[:, 3] - found[:, 1]
    return np.array(
        [
            (heights[((middle >= box[:2]) & (middle < box[2:])).all(axis=1)] * 1.5).max(initial=0)
            >= box[3] - box[1]
            for box in boxes
        ],
        bool,
    )


def _small_lines(gray: Gray) -> Boxes:
    # Upright strokes stand close together only between a line's baseline and its x-height.
    strokes = _steps(gray, 1) > _STROKE
    strokes &= ~runs(strokes, 2 * _X_HEIGHTS[1], 0)
    bands = runs(runs(bridge(strokes, _LETTER_GAP, 1), _MIN_WORD, 1), _X_HEIGHTS[0], 0)
    lines = []
    for (left, top, right, bottom), band in components(bands):
        width, height, area = right - left, bottom - top, np.count_nonzero(band)
        thickness = area / width
        level = height <= 2.2 * thickness + 0.04 * width  # allows a scan's skew
        if not (level and thickness <= _X_HEIGHTS[1] and width >= thickness):
            continue
        inside = strokes[top:bottom, left:right] & band
        if np.count_nonzero(inside[:, 1:] & ~inside[:, :-1]) >= 0.1 * area:
            reach = max(1, round(thickness - 0.35 * height))  # for ascenders and descenders
            lines.append((left - 1, top - reach, right + 1, bottom + reach // 2 + 1))
    return as_boxes(lines).clip(0)


def _steps(gray: Gray, axis: int) -> Gray:
    steps = np.zeros_like(gray)
    values, out = np.moveaxis(gray, axis, 0), np.moveaxis(steps, axis, 0)
    out[1:] = np.maximum(values[1:], values[:-1]) - np.minimum(values[1:], values[:-1])
    return steps


def _reduce(gray: Gray, scale: int) -> Gray:
    return np.asarray(Image.fromarray(gray).reduce(scale))


def _spread(mask: Mask, length: int, axis: int, outside: bool) -> Mask:
    """True where any of the next `length` values is. Doubling makes it a few passes."""
    result = np.moveaxis(mask.copy(), axis, 0)
    reach = 1
    while reach < length:
        step = min(reach, length - reach)
        result[:-step] |= result[step:].copy(order="K")
        result[-step:] |= outside
        reach += step
    return np.moveaxis(result, 0, axis)
