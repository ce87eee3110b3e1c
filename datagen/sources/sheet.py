"""What a PDF page and an image have in common: something that can be drawn, perhaps with text."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from PIL import Image

Box = tuple[float, float, float, float]  # left, top, right and bottom, as shares of a page
WHOLE: Box = (0.0, 0.0, 1.0, 1.0)


class Unreadable(Exception):
    """A file or page that no retry will open. `advice` is a sentence without its subject."""

    def __init__(self, reason: str, advice: str) -> None:
        super().__init__(reason, advice)
        self.reason, self.advice = reason, advice


class Line(NamedTuple):
    box: Box
    text: str


class Layer(NamedTuple):
    """What a file says is on a page. An image says nothing."""

    lines: Sequence[Line] = ()
    images: Sequence[Box] = ()
    fields: Sequence[Box] = ()  # of a form


class Sheet(Protocol):
    @property
    def size(self) -> tuple[float, float]:
        """Width and height in pixels, at a resolution at which the page reads well."""

    @property
    def turn(self) -> int:
        """Degrees by which the page was turned clockwise to stand upright."""

    def layer(self) -> Layer: ...

    def draw(self, span: Box, max_pixels: int) -> Image.Image:
        """That part of the page in RGB."""


def fit(width: float, height: float, max_pixels: int) -> tuple[int, int]:
    """The largest size of that shape within the cap."""
    scale = (max_pixels / (width * height)) ** 0.5
    longest = min(max_pixels, 65_000)  # JPEG holds no longer side
    return min(longest, max(1, int(width * scale))), min(longest, max(1, int(height * scale)))
