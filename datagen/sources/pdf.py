"""The only module that imports PyMuPDF, which is under the AGPL or a commercial licence."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pymupdf
from PIL import Image

from datagen.sources.sheet import Box, Layer, Line, Unreadable, fit

pymupdf.TOOLS.mupdf_display_errors(False)

_TAIL_BYTES = 65_536  # servers and mailers append things after the end of a PDF
_PIXELS_PER_POINT = 1.5
# Leaving out TEXT_CID_FOR_UNKNOWN_UNICODE makes unmapped glyphs show as U+FFFD.
_TEXT_FLAGS = pymupdf.TEXT_MEDIABOX_CLIP
_TURNS = {(1, 0): 0, (0, -1): 90, (-1, 0): 180, (0, 1): 270}  # by the direction of the writing
_MIN_TURNED_CHARACTERS = 40
_STAMP_LINES = 10  # a page with fewer may be a scan


class PdfFile:
    def __init__(self, path: Path, passwords: Sequence[str]) -> None:
        with path.open("rb") as file:
            head = file.read(1024)
            file.seek(max(0, path.stat().st_size - _TAIL_BYTES))
            tail = file.read()
        self._cut_short = tail.rfind(b"%%EOF") <= tail.rfind(b" obj")
        pymupdf.TOOLS.store_shrink(100)  # the fonts and images of earlier files
        try:
            self._document = pymupdf.open(path, filetype="pdf")
        except pymupdf.FileDataError:
            raise self._unreadable(head) from None
        if not self._document.is_pdf:
            raise self._unreadable(head)
        self._unlock(passwords)
        self.page_count: int = self._document.page_count
        if not self.page_count or (self._cut_short and self._document.is_repaired):
            raise self._unreadable(head)
        self._refuse_placeholders()

    def sheet(self, page: int, turn: int | None = None) -> "PdfPage":
        """With no `turn`, the page is turned so that most of its text stands upright."""
        pymupdf.TOOLS.reset_mupdf_warnings()  # they pile up in a list
        return PdfPage(self._document[page - 1], turn)

    def _unreadable(self, head: bytes) -> Unreadable:
        if b"%PDF-" not in head:
            kind = "a web page, " if b"<html" in head.lower() or b"<!doc" in head.lower() else ""
            return Unreadable("not_a_pdf", f"is {kind}not a PDF. Download or export it again.")
        if self._cut_short:
            return Unreadable("truncated", "is cut short. Download or copy it again.")
        return Unreadable("damaged", "has no page that can be read. Export it again.")

    def _unlock(self, passwords: Sequence[str]) -> None:
        if self._document.needs_pass and not any(map(self._document.authenticate, passwords)):
            advice = "Add it to load.passwords."
            if passwords:
                advice = "None in load.passwords opens it."
            raise Unreadable("needs_password", f"needs a password. {advice}")

    def _refuse_placeholders(self) -> None:
        document = self._document
        catalog = document.pdf_catalog()
        if document.xref_get_key(catalog, "NeedsRendering")[1] == "true" and self.page_count == 1:
            raise Unreadable(
                "xfa_form",
                "is a dynamic XFA form, which only Adobe Reader can show. Print it to PDF first.",
            )
        if document.xref_get_key(catalog, "Collection")[0] != "null" and document.embfile_count():
            count = document.embfile_count()
            names = ", ".join(document.embfile_info(n)["filename"] for n in range(min(count, 20)))
            raise Unreadable(
                "portfolio",
                f"is a portfolio of {count} files ({names}). Extract them and add them as sources.",
            )


class PdfPage:
    def __init__(self, page: Any, turn: int | None) -> None:
        self._page = page
        self._commands = page.get_displaylist()  # parsed once, for the text and for each tile
        self._blocks: list[Any] = []
        if turn is None:
            text = pymupdf.TextPage(self._commands.get_textpage(_TEXT_FLAGS))
            self._blocks = text.extractDICT()["blocks"]
        self.turn = self._upright_turn() if turn is None else turn
        turned = page.rect * pymupdf.Matrix(self.turn)
        self.size = (turned.width * _PIXELS_PER_POINT, turned.height * _PIXELS_PER_POINT)
        self._to_shares = (
            pymupdf.Matrix(self.turn)
            * pymupdf.Matrix(1, 0, 0, 1, -turned.x0, -turned.y0)
            * pymupdf.Matrix(1 / turned.width, 1 / turned.height)
        )

    def layer(self) -> Layer:
        lines = [
            Line(self._box(line["bbox"]), text)
            for block in self._blocks
            for line in block["lines"]
            if (text := _text_of(line).strip())
        ]
        images = []
        if len(lines) < _STAMP_LINES or self._page.get_images():  # which omits inline images
            # Kept apart from the text, because extractDICT would decode every image.
            pictures = pymupdf.TextPage(self._commands.get_textpage(pymupdf.TEXT_PRESERVE_IMAGES))
            images = [self._box(image["bbox"]) for image in pictures.extractIMGINFO()]
        rotation = self._page.rotation_matrix
        fields = [self._box(widget.rect * rotation) for widget in self._page.widgets()]
        return Layer(lines, images, fields)

    def draw(self, span: Box, max_pixels: int) -> Image.Image:
        left, top, right, bottom = span
        shape = (self.size[0] * (right - left), self.size[1] * (bottom - top))
        width, height = fit(*shape, max_pixels)
        matrix = (
            self._to_shares
            * pymupdf.Matrix(1, 0, 0, 1, -left, -top)
            * pymupdf.Matrix(width / (right - left), height / (bottom - top))
        )
        clip = pymupdf.Rect(span) * ~self._to_shares
        pixmap = self._commands.get_pixmap(matrix=matrix, clip=clip)
        image = Image.new("RGB", (pixmap.width, pixmap.height), None)  # unfilled
        image.frombytes(pixmap.samples_mv)
        # Rounding outwards can add a row or a column, which would break the cap.
        return image if image.size == (width, height) else image.crop((0, 0, width, height))

    def met_errors(self) -> bool:
        """MuPDF skips what it cannot parse or decode, and says so only in its log."""
        return "error" in pymupdf.TOOLS.mupdf_warnings(reset=False)

    def _box(self, box: Sequence[float]) -> Box:
        m = self._to_shares
        x0, x1 = (box[i] * m.a + box[i + 1] * m.c + m.e for i in (0, 2))
        y0, y1 = (box[i] * m.b + box[i + 1] * m.d + m.f for i in (0, 2))
        return min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1)

    def _upright_turn(self) -> int:
        characters: Counter[int] = Counter()
        for block in self._blocks:
            for line in block["lines"]:
                direction = (round(line["dir"][0]), round(line["dir"][1]))
                turn = 0 if line["wmode"] else _TURNS.get(direction, 0)
                characters[turn] += len(_text_of(line))
        needed = max(_MIN_TURNED_CHARACTERS, 0.8 * characters.total())
        return next((turn for turn, count in characters.items() if count >= needed), 0)


def _text_of(line: Any) -> str:
    return "".join(span["text"] for span in line["spans"])
