"""Peak memory and CPU time of an n-tuple export, beside `Dataset.from_list(...).to_parquet`.

    python benchmarks/export_memory.py [ROWS ...]

The rows are made up as they are read, and each measurement has its own process.
"""

import random
import resource
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from datasets import Dataset, disable_progress_bars

from datagen.export.source import Member, Provenance
from datagen.export.write import write_export
from datagen.records import Passage, Query, Row

TEXT = random.Random(0).randbytes(2**20).hex()


class MadeUpRun:
    negatives = 3

    def __init__(self, size: int) -> None:
        self.size = size

    def rows(self) -> Iterator[Row]:
        for n in range(self.size):
            negatives = tuple(str((n + step) % self.size) for step in (11, 222, 3333))
            yield Row(Query(str(n), f"What is on page {n}?"), "train", negatives)

    def members(self) -> Iterator[Member]:
        return (self.member(str(n)) for n in range(self.size))

    def member(self, passage_id: str) -> Member:
        start = int(passage_id) * 7919 % (len(TEXT) - 300)
        passage = Passage(passage_id, "file", "file", 1, TEXT[start : start + 300])
        return Member(passage, "train", "file.pdf")

    def image(self, passage_id: str) -> bytes:
        raise KeyError(passage_id)

    def provenance(self) -> Provenance:
        return Provenance({}, {}, {}, "unknown")


def measure(writer: str, size: int) -> tuple[float, float]:
    disable_progress_bars()
    run = MadeUpRun(size)
    with tempfile.TemporaryDirectory() as folder:
        if writer == "datagen":
            write_export(run, "n-tuple", Path(folder))
        else:
            names = ("positive", "negative_1", "negative_2", "negative_3")
            rows = [
                {"query": row.query.text}
                | {
                    name: run.member(passage_id).passage.text
                    for name, passage_id in zip(
                        names, (row.query.passage_id, *row.negatives), strict=True
                    )
                }
                for row in run.rows()
            ]
            Dataset.from_list(rows).to_parquet(Path(folder) / "train.parquet")
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024, time.process_time()


if __name__ == "__main__":
    for size in map(int, sys.argv[1:] or (50_000, 500_000)):
        results = []
        for writer in ("datagen", "from_list"):
            with ProcessPoolExecutor(1) as pool:
                results.append(pool.submit(measure, writer, size).result())
        (memory, cpu), (peer_memory, peer_cpu) = results
        print(
            f"{size:,} rows: {memory:,.0f} MB beside {peer_memory:,.0f} "
            f"({memory / peer_memory:.2f}x); {cpu:.1f} CPU s beside {peer_cpu:.1f} "
            f"({cpu / peer_cpu:.2f}x)"
        )
