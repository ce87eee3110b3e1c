"""PNG, JPEG, WebP and TIFF, as a viewer shows them."""

import contextlib
import io
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from datagen.sources.sheet import WHOLE, Box, Layer, Unreadable, fit

MAX_PIXELS = 175_000_000  # just under the size at which Pillow refuses
JPEG_QUALITY = 88
_FAINTEST_INK = 230  # in brightness
_FORMATS = ("PNG", "JPEG", "WEBP", "TIFF", "GIF", "BMP")


class ImageFile:
    def __init__(self, source: Path | bytes) -> None:
        with _refusals():
            opened = io.BytesIO(source) if isinstance(source, bytes) else source
            self._image = Image.open(opened, formats=_FORMATS)
            # Further frames of other formats are animation, or a camera's preview.
            self.page_count: int = 1
            if self._image.format == "TIFF":
                self.page_count = getattr(self._image, "n_frames", 1)

    def sheet(self, page: int) -> "Picture":
        with _refusals():
            self._image.seek(page - 1)
            if self._image.width * self._image.height > MAX_PIXELS:
                raise Image.DecompressionBombError
            return Picture(_square_pixels(_on_white(ImageOps.exif_transpose(self._image))))


class Picture:
    turn = 0

    def __init__(self, image: Image.Image) -> None:
        self._image = image
        self.size: tuple[float, float] = image.size

    def layer(self) -> Layer:
        return Layer(images=[WHOLE])

    def draw(self, span: Box, max_pixels: int) -> Image.Image:
        left, top, right, bottom = (round(v * n) for v, n in zip(span, self.size * 2, strict=True))
        size = (right - left, bottom - top)
        if size[0] * size[1] > max_pixels:
            size = fit(*size, max_pixels)
        box = (left, top, right, bottom)
        return self._image.resize(size, Image.Resampling.LANCZOS, box, 2.0).convert("RGB")


def encode(image: Image.Image) -> bytes:
    image.info.clear()  # a comment or colour profile of the source does not belong in a dataset
    buffer = io.BytesIO()
    image.save(buffer, "JPEG", quality=JPEG_QUALITY)
    return buffer.getvalue()


def _square_pixels(image: Image.Image) -> Image.Image:
    """A fax is scanned at 204 dots an inch across, but often only 98 down."""
    across, down = image.info.get("dpi", (0, 0))
    if 195 <= across <= 205 and 95 <= down <= 105:
        return image.resize((image.width, 2 * image.height))
    return image


def _on_white(image: Image.Image) -> Image.Image:
    if image.mode.startswith(("I", "F")):
        # Pillow would clip 16-bit and floating-point samples to 255, which is nearly all white.
        samples = np.nan_to_num(np.asarray(image, dtype=np.float32)).clip(0)
        return Image.fromarray((samples * (255 / (samples.max() or 1))).astype(np.uint8))
    if image.has_transparency_data:
        layer = image.convert("RGBA")
        shown = _laid_on("white", layer)
        return _laid_on("black", layer) if _is_white_ink(layer, shown) else shown
    return image.convert("L" if image.mode in ("1", "L") else "RGB")


def _laid_on(colour: str, layer: Image.Image) -> Image.Image:
    paper = Image.new("RGB", layer.size, colour)
    paper.paste(layer, mask=layer)
    return paper


def _is_white_ink(layer: Image.Image, on_white: Image.Image) -> bool:
    """Whether something is drawn, for a dark theme, and none of it shows on white."""
    drawn = any(layer.getchannel("A").histogram()[128:])
    return drawn and not any(on_white.convert("L").histogram()[:_FAINTEST_INK])


@contextlib.contextmanager
def _refusals() -> Iterator[None]:
    try:
        yield
    except Image.DecompressionBombError:
        advice = f"has over {MAX_PIXELS:,} pixels, the limit. Scale it down."
        raise Unreadable("too_large", advice) from None
    except UnidentifiedImageError:
        advice = "is not a PNG, JPEG, WebP or TIFF image. Convert it to one."
        raise Unreadable("not_an_image", advice) from None
    except (OSError, SyntaxError, ValueError, TypeError, EOFError) as error:
        if isinstance(error, OSError) and error.errno:
            raise  # the disk's fault, which may pass
        reason = "truncated" if "truncated" in str(error).lower() else "damaged"
        raise Unreadable(reason, f"is {reason}. Get a whole copy.") from None
