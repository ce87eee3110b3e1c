"""Pages a minute of the embedded generator, beside plain `transformers` generation.

python benchmarks/embedded_generator.py PDFS [--pages 8]

Both sides go through the same turns and checks, and see the same single image tile. The plain side
calls `model.generate` in float32 once a page and round, with that page's requests as one batch and
the same early stops, so it encodes the image and text again for each request. Loading the weights
is not timed.
"""

import argparse
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

import torch
from embedded_pages import READER, drafts_of, sample_pages, show
from transformers import AutoModelForImageTextToText, AutoProcessor

from datagen.models.chat import Chat, PlainDecoder
from datagen.models.generator import Ask, Request
from datagen.models.local import LocalGenerator, use_one_tile
from datagen.records import Page
from datagen.settings import EMBEDDED_MODEL


def plain_ask() -> Ask:
    processor = AutoProcessor.from_pretrained(EMBEDDED_MODEL)
    use_one_tile(processor)
    model = AutoModelForImageTextToText.from_pretrained(EMBEDDED_MODEL, dtype=torch.float32)
    return PlainDecoder(Chat(model, processor), batch_size=16)


def embedded_ask() -> Ask:
    generator = LocalGenerator(EMBEDDED_MODEL)
    return lambda requests: list(generator.generate(requests))


def measure(name: str, ask: Ask, pages: Sequence[Page], batch_size: int) -> tuple[float, int]:
    ask([Request("warm-up", None, "", "Hello.", max_tokens=2)])
    READER.read(["Who?"], "Nobody.")
    start = time.perf_counter()
    drafts = list(drafts_of(pages, ask, batch_size))
    rate = 60 * len(pages) / (time.perf_counter() - start)
    for page, draft in zip(pages, drafts, strict=True):
        show(page, draft)
    queries = sum(len(draft.queries) for draft in drafts)
    print(f"== {name}: {rate:.2f} pages a minute, {queries} queries from {len(pages)} pages\n")
    return rate, queries


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pdfs", type=Path)
    parser.add_argument("--pages", type=int, default=8)
    arguments = parser.parse_args()

    with tempfile.TemporaryDirectory() as images:
        pages = sample_pages(arguments.pdfs, "en", arguments.pages, Path(images))
        fast, kept = measure("embedded", embedded_ask(), pages, LocalGenerator.batch_size)
        plain, plain_kept = measure("plain", plain_ask(), pages, batch_size=1)
    print(f"{fast / plain:.1f} times the pages a minute; {kept} queries against {plain_kept}")


if __name__ == "__main__":
    main()
