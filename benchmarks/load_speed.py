"""Speed and memory of loading, classifying and rendering PDF pages.

    python benchmarks/load_speed.py PDF_FOLDER [--pages 300] [--only speed|cores|memory]

Every run is a fresh process, so start-up counts, and so does the CPU time of its workers.
The peer is PyMuPDF's layout model plus a 150 dpi PNG for each page, on one thread.
"""

import argparse
import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import psutil

PEER = """
import sys, onnxruntime, pymupdf
from pathlib import Path

class OneThread(onnxruntime.SessionOptions):
    def __init__(self):
        super().__init__()
        self.intra_op_num_threads = 1

onnxruntime.SessionOptions = OneThread
pymupdf.TOOLS.mupdf_display_errors(False)
for path in sys.argv[1:]:
    for page in pymupdf.open(path):
        page.get_layout()
        page.get_pixmap(dpi=150).tobytes("png")
"""

# Dropped pages are rendered too, so that both sides do every page.
OURS = """
import sys
from pathlib import Path
from datagen.records import SourceFile
from datagen.settings import LoadSettings, SampleSettings
from datagen.sources.pages import read_pages, render_pages
from datagen.stages.classify import classify

settings = LoadSettings(workers=int(sys.argv[1]))
files = {path: SourceFile(path, Path(path), path) for path in sys.argv[2:]}
passages = [p for loaded in read_pages(files.values(), settings) for p in loaded.passages]
passages.sort(key=lambda passage: (passage.file_id, passage.page))
assert len(list(classify(passages, ()))) == len(passages)
jobs = ((files[passage.file_id], passage) for passage in passages)
images = render_pages(jobs, settings, SampleSettings().max_pixels)
assert sum(isinstance(image, bytes) for _, image in images) == len(passages)
"""

READ_ONLY = """
import sys
from pathlib import Path
from datagen.records import SourceFile
from datagen.settings import LoadSettings
from datagen.sources.pages import read_pages

chunks = read_pages([SourceFile("id", Path(sys.argv[1]), "long.pdf")], LoadSettings(workers=2))
assert sum(len(chunk.passages) for chunk in chunks) == int(sys.argv[2])
"""


class Cost(NamedTuple):
    cpu: float
    wall: float
    megabytes: float  # the peak of the process and its workers together


def measure(script: str, *arguments: object) -> Cost:
    before, start, peak = os.times(), time.perf_counter(), 0
    command = [sys.executable, "-c", script, *map(str, arguments)]
    process = psutil.Popen(command, env=os.environ | {"OMP_NUM_THREADS": "1"})
    while process.poll() is None:
        try:
            family = [process, *process.children()]
            peak = max(peak, sum(member.memory_info().rss for member in family))
        except psutil.NoSuchProcess:
            continue
        time.sleep(0.1)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, "the measured script")
    after = os.times()
    cpu = after.children_user + after.children_system
    cpu -= before.children_user + before.children_system
    return Cost(cpu, time.perf_counter() - start, peak / 2**20)


def sample_pages(folder: Path, count: int, scratch: Path) -> list[Path]:
    """Copies of the PDFs, cut down to a seeded random sample of all their pages."""
    import pymupdf

    documents = [pymupdf.open(path) for path in sorted(folder.glob("*.pdf"))]
    pages = [(n, page) for n, document in enumerate(documents) for page in range(len(document))]
    chosen = sorted(random.Random(0).sample(pages, count))
    paths = []
    for number, document in enumerate(documents):
        if kept := [page for n, page in chosen if n == number]:
            document.select(kept)
            paths.append(scratch / f"{number}.pdf")
            document.save(paths[-1], garbage=1)
    return paths


def write_long_pdf(path: Path, count: int) -> None:
    import pymupdf

    rng, document = random.Random(0), pymupdf.open()
    words = [word for word in __doc__.split() if word.isalpha()]
    for _ in range(count // 100):
        part = pymupdf.open()  # adding pages one by one to a long file takes quadratic time
        for _ in range(100):
            page = part.new_page()
            page.insert_text((72, 90), [" ".join(rng.choices(words, k=12)) for _ in range(20)])
            pixels = pymupdf.Pixmap(pymupdf.csGRAY, 96, 96, rng.randbytes(96 * 96), False)
            page.insert_image((72, 450, 372, 750), pixmap=pixels)
        document.insert_pdf(part)
    document.save(path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pdfs", type=Path)
    parser.add_argument("--pages", type=int, default=300)
    parser.add_argument("--only", choices=["speed", "cores", "memory"])
    options = parser.parse_args()
    cores = len(psutil.Process().cpu_affinity()) if sys.platform == "linux" else os.cpu_count()
    with tempfile.TemporaryDirectory() as folder:
        paths = sample_pages(options.pdfs, options.pages, Path(folder))
        if options.only in (None, "speed"):
            # Before and after the peer's long run, since a shared machine's speed drifts.
            first, peer = measure(OURS, cores, *paths), measure(PEER, *paths)
            ours = first._replace(cpu=(first.cpu + measure(OURS, cores, *paths).cpu) / 2)
            for name, cost in (("datagen", ours), ("get_layout() + PNG", peer)):
                print(f"{name:20} {options.pages / cost.cpu:6.1f} pages per CPU second")
            print(f"{'ratio':20} {peer.cpu / ours.cpu:6.1f}")
        if options.only in (None, "cores"):
            for workers in sorted({1, max(1, cores // 2), cores}):
                cost = measure(OURS, workers, *paths)
                rate, each = options.pages / cost.wall, 1000 * cost.cpu / options.pages
                print(f"{workers:3} workers {rate:6.1f} pages a second, {each:.0f} CPU ms a page")
        if options.only in (None, "memory"):
            for count in (1_000, 10_000):
                path = Path(folder, "long.pdf")
                write_long_pdf(path, count)
                cost = measure(READ_ONLY, path, count)
                print(f"{count:6} pages in one PDF: {cost.megabytes:.0f} MB at the peak, 2 workers")


if __name__ == "__main__":
    main()
