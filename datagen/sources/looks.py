"""A page's `look`: enough of its picture to tell whether two pages with one wording differ."""

import hashlib
import zlib
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

_SIDE = 24
_SAME_MARKS = 3  # steps of brightness between thumbnails
_SAME_PHOTO = 6


class Look(NamedTuple):
    pictures: bytes  # a digest of the figures' pixels; empty when there are none
    thumbnail: NDArray[np.int16]  # of the page with its readable text rubbed out
    photo: bool
    running: frozenset[int]  # which lines of the text are page numbers, footers and the like


def make_look(
    textless: Image.Image, pictures: list[Image.Image], photo: bool, running: list[int]
) -> bytes:
    digest = hashlib.blake2b(digest_size=8)
    for picture in pictures:
        digest.update(picture.tobytes())
    thumbnail = textless.resize((_SIDE, _SIDE), Image.Resampling.BOX, reducing_gap=4).tobytes()
    body = zlib.compress(thumbnail + np.array(running, "<u4").tobytes())
    return bytes([photo, bool(pictures)]) + digest.digest() + body


def read_look(look: bytes) -> Look:
    size = _SIDE * _SIDE * 3
    body = zlib.decompress(look[10:]) if look else bytes(size)
    return Look(
        pictures=look[2:10] if look and look[1] else b"",
        thumbnail=np.frombuffer(body[:size], np.uint8).reshape(_SIDE, _SIDE, 3).astype(np.int16),
        photo=bool(look and look[0]),
        running=frozenset(np.frombuffer(body[size:], "<u4").tolist()),
    )


def same_marks(first: Look, second: Look) -> bool:
    """For small things that are not figures: a tick, an icon, a highlight."""
    return bool(abs(first.thumbnail - second.thumbnail).max() <= _SAME_MARKS)


def same_photo(first: Look, second: Look) -> bool:
    """Holds across resizing and recompression."""
    difference = abs(first.thumbnail - second.thumbnail)
    return bool(difference.max() <= _SAME_PHOTO and difference.mean() <= _SAME_PHOTO / 3)


def photo_words(look: Look) -> list[str]:
    """Which way the brightness runs across the picture, as words for the duplicate index."""
    blocks = look.thumbnail.reshape(8, _SIDE // 8, 8, -1).mean(axis=(1, 3))
    brighter = blocks > np.median(blocks)
    return [f"{place}:{bit}" for place, bit in enumerate(brighter.ravel().tolist())]


def adds_to(fuller: Look, lesser: Look) -> bool:
    """Whether the two differ only where the lesser page shows bare background."""
    background = np.median(lesser.thumbnail, axis=(0, 1))
    ink = [abs(look.thumbnail - background).max(axis=2) for look in (fuller, lesser)]
    changed = abs(fuller.thumbnail - lesser.thumbnail).max(axis=2) > _SAME_MARKS
    added = ink[0] > ink[1] if not lesser.pictures else ink[1] <= _SAME_MARKS
    return bool((added | ~changed).all())
