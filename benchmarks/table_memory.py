"""Peak memory and CPU time of reading ever longer tables, beside pandas.

python benchmarks/table_memory.py [ROWS...]
"""

import csv
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path


def read(reader: str, path: Path) -> None:
    if reader == "pandas":
        import pandas as pd

        rows = len(pd.read_csv(path, dtype=str))
    else:
        from datagen.settings import LoadSettings
        from datagen.sources.pairs import read_corpus

        rows = sum(1 for _ in read_corpus(path, LoadSettings(), 1_000_000))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(f"{reader:8} {rows:>10,} rows {peak:6.0f} MB {time.process_time():6.1f} CPU s")


def main(counts: list[int]) -> None:
    filler = "The pump is drained before the first frost, and its seals are oiled. " * 3
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "rows.csv")
        for count in counts:
            with path.open("w", newline="") as file:
                writer = csv.writer(file)
                writer.writerow(["id", "text"])
                writer.writerows((n, f"Row {n}. {filler}") for n in range(count))
            for reader in ("datagen", "pandas"):
                subprocess.run([sys.executable, __file__, "--read", reader, path], check=True)


if __name__ == "__main__":
    if sys.argv[1:2] == ["--read"]:
        read(sys.argv[2], Path(sys.argv[3]))
    else:
        main([int(count) for count in sys.argv[1:]] or [100_000, 2_000_000])
