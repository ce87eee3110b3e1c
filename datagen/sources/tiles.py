"""Cuts very tall or wide pages into overlapping tiles that a visual retriever can still read."""

import math

from datagen.sources.sheet import WHOLE, Box, Layer, Unreadable

RETRIEVER_PIXELS = 768 * 28 * 28
MAX_ASPECT = 2.5  # above a phone's screenshot and a cinema frame
TILE_ASPECT = math.sqrt(2)
OVERLAP = 0.15
MAX_TILES = 200


def tile_spans(width: float, height: float) -> list[Box]:
    short, long = sorted((width, height))
    # A narrow strip that the retriever sees at full size gains nothing from being cut shorter.
    length = max(short * TILE_ASPECT, RETRIEVER_PIXELS / short)
    if long <= short * MAX_ASPECT or long <= length * 1.25:
        return [WHOLE]
    share = length / long
    count = math.ceil((1 - share) / (share * (1 - OVERLAP))) + 1
    if count > MAX_TILES:
        raise Unreadable("too_large", f"would give over {MAX_TILES} tiles, the limit. Cut it up.")
    starts = [index * (1 - share) / (count - 1) for index in range(count)]
    ranges = [(round(start, 6), round(start + share, 6)) for start in starts]
    return [(0.0, a, 1.0, b) if height > width else (a, 0.0, b, 1.0) for a, b in ranges]


def crop_layer(layer: Layer, span: Box) -> Layer:
    """What of the layer lies in the span, in the span's own coordinates."""
    left, top, right, bottom = span
    width, height = right - left, bottom - top

    def move(box: Box) -> Box:
        return (
            max(0.0, (box[0] - left) / width),
            max(0.0, (box[1] - top) / height),
            min(1.0, (box[2] - left) / width),
            min(1.0, (box[3] - top) / height),
        )

    def touches(box: Box) -> bool:
        return box[0] < right and box[2] > left and box[1] < bottom and box[3] > top

    return Layer(
        [line._replace(box=move(line.box)) for line in layer.lines if touches(line.box)],
        [move(box) for box in layer.images if touches(box)],
        [move(box) for box in layer.fields if touches(box)],
    )
