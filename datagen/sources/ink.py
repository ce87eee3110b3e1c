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
_LONG_RULE = 64
_LETTER_GAP = 7
_MIN_WORD = 9
_X_HEIGHTS = (3, 14)  # larger type is found on a reduced copy


def edges_of(gray: Gray) -> tuple[Mask, Mask]:
    """All edges, and those that are long straight lines, which no letter has."""
    down, across = _steps(gray, 1), _steps(gray, 0)
    grain = float(np.percentile(down[::7, ::7], 40))  # of scanned paper
    threshold = int(min(max(_FAINT, 6 * grain), 2 * _STROKE))
    level, upright = across > threshold, down > threshold
    return level | upright, runs(level, _LONG_RULE, 1) | runs(upright, _LONG_RULE, 0)


def halve(mask: Mask) -> Mask:
    even = mask[: len(mask) // 2 * 2, : mask.shape[1] // 2 * 2]
    rows = even[::2] | even[1::2]
    return rows[:, ::2] | rows[:, 1::2]


def large_parts(mask: Mask, side: int) -> Mask:
    """Only the connected parts that are at least that high and that wide."""
    labels, _ = ndimage.label(mask, np.ones((3, 3)))
    sides = [min(s.stop - s.start for s in part) for part in ndimage.find_objects(labels)]
    return np.asarray((np.array([0, *sides]) >= side).take(labels))


def runs(mask: Mask, length: int, axis: int) -> Mask:
    """Only the unbroken runs of at least that length along the axis."""
    # On the flattened picture every pass is one contiguous operation, and doubling the reach
    # makes the passes few. A blank column keeps runs from wrapping into the next row.
    padded = np.zeros((mask.shape[0], mask.shape[1] + 1), bool)
    padded[:, :-1] = mask
    flat = padded.ravel()
    stride = 1 if axis else padded.shape[1]
    shifts, reach = [], 1
    while reach < length:
        shifts.append(min(reach, length - reach) * stride)
        reach = min(2 * reach, length)
    spare = np.empty_like(flat)
    for shift in shifts:
        np.logical_and(flat[:-shift], flat[shift:], out=spare[:-shift])
        spare[-shift:] = False
        flat, spare = spare, flat
    for shift in shifts:
        np.logical_or(flat[shift:], flat[:-shift], out=spare[shift:])
        spare[:shift] = flat[:shift]
        flat, spare = spare, flat
    return padded[:, :-1]  # after an even number of passes, `flat` is its own memory again


def bridge(mask: Mask, gap: int, axis: int) -> Mask:
    """Fills gaps shorter than `gap` along the axis."""
    return ~runs(~mask, gap, axis)


def components(mask: Mask) -> Iterator[tuple[tuple[int, int, int, int], Mask]]:
    """Each connected part's box, and its own pixels inside that box."""
    # Most rows are empty, and one of them is enough to keep two parts apart.
    inked = mask.any(axis=1)
    kept = np.flatnonzero(inked | np.roll(inked, 1))
    if not len(kept):
        return
    labels, _ = ndimage.label(mask[kept], np.ones((3, 3)))
    for label, (rows, columns) in enumerate(ndimage.find_objects(labels), 1):
        top, bottom = int(kept[rows.start]), int(kept[rows.stop - 1]) + 1
        yield (columns.start, top, columns.stop, bottom), labels[rows, columns] == label


def as_boxes(rows: object) -> Boxes:
    return np.array(rows, np.int64).reshape(-1, 4)


def is_long(lines: Boxes, aspect: int) -> Mask:
    sizes = lines[:, 2:] - lines[:, :2]
    return np.asarray(sizes.max(axis=1) >= aspect * sizes.min(axis=1))


def paint(shape: tuple[int, ...], boxes: Boxes, pad: int = 0) -> Mask:
    mask = np.zeros(shape, bool)
    for left, top, right, bottom in (boxes + np.array([-pad, -pad, pad, pad])).clip(0).tolist():
        mask[top:bottom, left:right] = True
    return mask


def cover(mask: Mask, boxes: Boxes) -> NDArray[np.float64]:
    """The share of each box that the mask fills."""
    parts = (mask[top:bottom, left:right] for left, top, right, bottom in boxes.clip(0).tolist())
    return np.array([np.count_nonzero(part) / max(1, part.size) for part in parts])


def has_contrast(gray: Gray) -> bool:
    """Whether the middle of the page is more than paper with some dust or shadow on it."""
    height, width = gray.shape
    middle = gray[height // 10 : height - height // 10 : 2, width // 10 : width - width // 10 : 2]
    dark, light = np.percentile(middle, [0.5, 99.5])
    return bool(light - dark > 40)


def is_photo(gray: Gray, text: Mask) -> bool:
    """Whether most of the page is neither one tone, like paper, nor an even gradient."""
    counts = np.bincount(gray[::4, ::4].ravel() // 8, minlength=32)
    if np.convolve(counts, np.ones(3)).max() >= 0.5 * counts.sum():
        return False
    cells = _reduce(gray, 24).astype(int)
    bends = abs(np.diff(cells, 2, axis=0)[:, 1:-1]) + abs(np.diff(cells, 2, axis=1)[1:-1])
    near_text = ndimage.binary_dilation(_reduce(text * np.uint8(255), 24))[1:-1, 1:-1]
    return bool(np.count_nonzero((bends > 3) & ~near_text) > 0.4 * np.count_nonzero(~near_text))


def solid_blocks(gray: Gray) -> Boxes:
    """Filled areas, clear of the page's edge, whose tone is far from that of the margins."""
    cells = _reduce(gray, 6).astype(int)
    paper = np.median(np.concatenate([cells[0], cells[-1], cells[:, 0], cells[:, -1]]))
    filled = runs(runs(abs(cells - paper) > 70, 6, 0), 6, 1)
    return 6 * as_boxes(
        [
            box
            for box, own in components(filled)
            if own.mean() > 0.5 and min(*box[:2], cells.shape[1] - box[2], len(cells) - box[3])
        ]
    )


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
    np.maximum(values[1:], values[:-1], out=out[1:])
    out[1:] -= np.minimum(values[1:], values[:-1])
    return steps


def _reduce(gray: Gray, scale: int) -> Gray:
    return np.asarray(Image.fromarray(gray).reduce(scale))
