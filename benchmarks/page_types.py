"""Macro-F1 of the page types on the clear pages of a labelled set.

    python benchmarks/page_types.py DATA

DATA holds `pdfs/` and `page-types.jsonl` (`pdf`, `page`, `type`, `clear`). The same pages are also
scored as images, with no text layer to lean on: clean, and as a poor scanner would deliver them.
"""

import argparse
import io
import json
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np
from PIL import Image, ImageFilter

from datagen.records import Passage, SourceFile
from datagen.settings import LoadSettings
from datagen.sources.pages import classify_pages, read_pages, render_pages

TYPES = ("text", "mixed", "visual")  # blank pages are too easy to count towards the mean


def scan_badly(image: Image.Image, rng: np.random.Generator) -> Image.Image:
    lid = int(rng.choice([40, 255]))
    skewed = image.convert("L").rotate(rng.uniform(-1.5, 1.5), Image.BILINEAR, fillcolor=lid)
    pixels = np.asarray(skewed.filter(ImageFilter.GaussianBlur(0.6))) * 0.8 + 25
    pixels += rng.normal(0, 5, pixels.shape) - np.linspace(0, 15, image.width)
    for y, x in rng.integers(0, min(image.size) - 2, (40, 2)):
        pixels[y : y + 2, x : x + 2] = 30
    return Image.fromarray(pixels.clip(0, 255).astype(np.uint8))


def as_pdfs(labels: list[dict], pdfs: Path) -> list[str]:
    pages = {name: classify_pages(pdfs / name) for name in {label["pdf"] for label in labels}}
    return [pages[label["pdf"]][label["page"] - 1].type for label in labels]


def as_images(labels: list[dict], pdfs: Path, badly: bool) -> list[str]:
    jobs = [
        (SourceFile("", pdfs / row["pdf"], row["pdf"]), Passage(str(n), "", "", row["page"], ""))
        for n, row in enumerate(labels)
    ]
    with tempfile.TemporaryDirectory() as folder:
        files = []
        for number, jpeg in render_pages(jobs, LoadSettings(), 1_500_000):
            image = Image.open(io.BytesIO(jpeg))
            if badly:
                image = scan_badly(image, np.random.default_rng(int(number)))
            path = Path(folder, f"{number}.jpg")
            image.save(path, quality=85)
            files.append(SourceFile(number, path, path.name))
        found = {int(x.file.id): x.passages[0].type for x in read_pages(files, LoadSettings())}
    return [found[number] for number in range(len(labels))]


def report(name: str, labels: list[dict], found: list[str]) -> None:
    pairs = Counter(zip((label["type"] for label in labels), found, strict=True))
    f1 = {
        kind: 2 * pairs[kind, kind] / max(1, sum(n * pair.count(kind) for pair, n in pairs.items()))
        for kind in (*TYPES, "blank")
    }
    each = ", ".join(f"{kind} {score:.2f}" for kind, score in f1.items())
    print(f"{name:13} macro-F1 {np.mean([f1[kind] for kind in TYPES]):.3f}  ({each})")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    rows = map(json.loads, (data / "page-types.jsonl").read_text("utf-8").splitlines())
    labels = [row for row in rows if row["clear"]]
    print(f"{len(labels)} clear pages")
    report("PDF pages", labels, as_pdfs(labels, data / "pdfs"))
    report("clean images", labels, as_images(labels, data / "pdfs", badly=False))
    report("poor scans", labels, as_images(labels, data / "pdfs", badly=True))


if __name__ == "__main__":
    main()
