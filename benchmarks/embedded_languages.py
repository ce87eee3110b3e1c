"""How many pages of each language get a query from a local model. Prints each, to be read.

python benchmarks/embedded_languages.py PDFS [--languages de fr] [--pages 8] [--queries-in en]
"""

import argparse
import tempfile
from dataclasses import replace
from pathlib import Path

from embedded_pages import drafts_of, sample_pages, show

from datagen.models.local import LocalGenerator
from datagen.settings import EMBEDDED_MODEL


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pdfs", type=Path, help="a folder of PDFs named LANGUAGE-*.pdf")
    parser.add_argument(
        "--languages", nargs="+", default=["de", "fr", "it", "es", "ko", "ja", "zh"]
    )
    parser.add_argument("--queries-in", help="default: the language of the page")
    parser.add_argument("--pages", type=int, default=8)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--model", default=EMBEDDED_MODEL)
    arguments = parser.parse_args()

    generator = LocalGenerator(arguments.model)
    with tempfile.TemporaryDirectory() as images:
        for language in arguments.languages:
            found = sample_pages(
                arguments.pdfs, language, arguments.pages, Path(images), arguments.seed
            )
            pages = [replace(page, language=arguments.queries_in or language) for page in found]
            drafts = drafts_of(
                pages, lambda each: list(generator.generate(each)), generator.batch_size
            )
            written = 0
            for page, draft in zip(pages, drafts, strict=True):
                show(page, draft)
                written += bool(draft.queries)
            print(f"== {language}: {written} of {len(pages)} pages got a query\n", flush=True)


if __name__ == "__main__":
    main()
