"""Finds tables that have no full grid, from how the pieces of text line up."""

from itertools import pairwise

import numpy as np

from datagen.sources.ink import Boxes, Mask, as_boxes, is_long

_PROSE_ASPECT = 10  # a line of about 25 letters
_MIN_ROWS = 3


def join_pieces(lines: Boxes, gap: float) -> Boxes:
    """Joins neighbours on one baseline that are less than `gap` times their height apart."""
    joined: list[list[int]] = []
    open_pieces: list[list[int]] = []
    for box in lines[np.argsort(lines[:, 0], kind="stable")].tolist():
        left, top, right, bottom = box
        open_pieces = [p for p in open_pieces if left - p[2] < gap * (p[3] - p[1])]
        for piece in open_pieces:
            shared = min(bottom, piece[3]) - max(top, piece[1])
            if shared > 0.5 * max(bottom - top, piece[3] - piece[1]):
                piece[1:] = min(top, piece[1]), max(right, piece[2]), max(bottom, piece[3])
                break
        else:
            joined.append(box)
            open_pieces.append(box)
    return as_boxes(joined)


def is_prose(lines: Boxes) -> Mask:
    """Long lines with another long line right above or below."""
    left, top, right, bottom = lines.T
    height = bottom - top
    prose = right - left >= _PROSE_ASPECT * height
    long = np.flatnonzero(prose)
    distance = abs(top[long, None] - top[long])
    stacked = (distance > 0) & (distance < 2.2 * height[long, None])
    stacked &= abs(left[long, None] - left[long]) < 3 * height[long, None]
    prose[long] = stacked.any(axis=1)
    return np.asarray(prose)


def aligned_tables(cells: Boxes) -> Boxes:
    """Three or more rows in which three or more short pieces stand in the same columns."""
    rows = [row for row in _rows(cells) if len(row) >= 3 and not _is_contents_entry(row)]
    tables: list[list[Boxes]] = [[]]
    for above, row in pairwise(rows):
        if len(aligned := _aligned_cells(above, row)):
            tables[-1].append(aligned)
        else:
            tables.append([])
    found = (np.concatenate(pairs) for pairs in tables if len(pairs) + 1 >= _MIN_ROWS)
    # Narrow columns of running text line up too, but have hardly any piece as short as a number.
    return as_boxes([_around(cells) for cells in found if is_long(cells, 5).mean() < 0.7])


def ruled_tables(rules: Boxes, lines: Boxes, prose: Mask) -> Boxes:
    """Runs of equally long horizontal rules, with rows of cells between them."""
    by_extent: list[list[list[int]]] = []
    for rule in rules[np.argsort(rules[:, 1])].tolist():
        same = (g for g in by_extent if abs(g[0][0] - rule[0]) + abs(g[0][2] - rule[2]) < 12)
        if group := next(same, None):
            group.append(rule)
        else:
            by_extent.append([rule])
    middle = (lines[:, :2] + lines[:, 2:]) // 2
    tables = []
    for group in by_extent:
        bands, row_count = [], 0
        for upper, lower in pairwise(group):
            band = (upper[0], upper[1], upper[2], lower[3])
            inside = ((middle >= band[:2]) & (middle <= band[2:])).all(axis=1)
            rows = _rows(lines[inside])
            split = sum(len(row) > 1 for row in rows)
            if rows and split >= 0.5 * len(rows) and prose[inside].mean() < 0.4:
                bands.append(band)
                row_count += split
        # One band alone is as likely to be the page between its header and footer rules.
        if len(bands) >= 2 and row_count >= _MIN_ROWS:
            tables += bands
    return as_boxes(tables)


def _rows(cells: Boxes) -> list[Boxes]:
    if not len(cells):
        return []
    cells = cells[np.argsort(cells[:, 1] + cells[:, 3], kind="stable")]
    steps = np.diff(cells[:, 1] + cells[:, 3]) / 2
    return np.split(cells, np.flatnonzero(steps > 0.3 * (cells[1:, 3] - cells[1:, 1])) + 1)


def _aligned_cells(above: Boxes, row: Boxes) -> Boxes:
    """The cells of both rows that share an edge or a centre, if the rows are of one table."""
    left, right = row[:, None, 0] - above[:, 0], row[:, None, 2] - above[:, 2]
    height = (row[:, 3] - row[:, 1]).mean()
    offset = np.minimum(np.minimum(abs(left), abs(right)), abs(left + right) / 2)
    aligned = offset <= max(2, 0.17 * height)
    near = row[:, 1].min() - above[:, 3].max() <= 4 * height
    if near and aligned.any(axis=1).sum() >= max(3, 0.6 * min(aligned.shape)):
        return np.concatenate([row[aligned.any(axis=1)], above[aligned.any(axis=0)]])
    return row[:0]


def _is_contents_entry(row: Boxes) -> bool:
    """A section's number, its title right after it, and far away a page number."""
    if len(row) != 3:
        return False
    number, title, page = sorted(row.tolist())
    height = title[3] - title[1]
    short = max(number[2] - number[0], page[2] - page[0]) < 3 * height
    return bool(short and title[0] - number[2] < 2 * height and page[0] - title[0] > 25 * height)


def _around(boxes: Boxes) -> list[int]:
    return [*boxes[:, :2].min(axis=0), *boxes[:, 2:].max(axis=0)]
