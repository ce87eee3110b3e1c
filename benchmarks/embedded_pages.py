"""Pages for the benchmarks of the embedded model, read and rendered as in a run."""

import random
from collections.abc import Iterator, Sequence
from itertools import islice, zip_longest
from pathlib import Path

from datagen.models.generator import Ask
from datagen.models.reader import Reader
from datagen.prompting import Prompts
from datagen.records import Draft, Page
from datagen.settings import SampleSettings
from datagen.sources.page_reader import count_pages, read_page, render_page
from datagen.stages.turns import ask_in_turns

READER = Reader()


def sample_pages(pdfs: Path, language: str, count: int, images: Path, seed: int = 0) -> list[Page]:
    """Pages from each `LANGUAGE-*.pdf` in turn, or from every PDF if none is named so."""
    paths = sorted(pdfs.glob(f"{language}-*.pdf")) or sorted(pdfs.glob("*.pdf"))
    shuffler = random.Random(seed)
    numbered = []
    for path in paths:
        numbers = range(1, count_pages(path, ()) + 1)
        numbered.append([(path, number) for number in shuffler.sample(numbers, len(numbers))])

    def pages() -> Iterator[Page]:
        for path, number in (each for turn in zip_longest(*numbered) for each in turn if each):
            passage = read_page(path, (), path.stem, number)[0]
            if passage.type != "blank" and passage.language in (language, None):
                image = images / f"{path.stem}-{number}.jpg"
                pixels = SampleSettings().max_pixels
                image.write_bytes(
                    render_page(path, (), number, passage.span, passage.flags, pixels)
                )
                yield Page(passage, image, language)

    return list(islice(pages(), count))


def drafts_of(pages: Sequence[Page], ask: Ask, batch_size: int) -> Iterator[Draft]:
    for start in range(0, len(pages), batch_size):
        batch = pages[start : start + batch_size]
        yield from ask_in_turns(batch, ask, Prompts(), prefills=True, read=READER.read)


def show(page: Page, draft: Draft) -> None:
    outcome = draft.queries[0].text if draft.queries else f"[{draft.reason}] {draft.detail}"
    print(f"{page.passage.file_id} p{page.passage.page} {page.passage.type}: {outcome}", flush=True)
