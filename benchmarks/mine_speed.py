"""The whole job: `datagen.mine_negatives` beside `mine_hard_negatives`.

    python benchmarks/mine_speed.py SET... [--model NAME]

Both sides read the same tokens: datagen's windows are off, so it truncates as the peer does. The
libraries are imported before the clock starts; loading the model is inside it. The peer gets its
`cache_folder`. It has no threshold like ours, so its changed setting is `max_score`.
"""

import argparse
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from beir import one_pair_each, read_set
from datasets import Dataset
from sentence_transformers import SentenceTransformer
from sentence_transformers.util import mine_hard_negatives

import datagen
from datagen.models.embedder import LocalEmbedder

Pairs = list[dict[str, str]]


def seconds(job: Callable[..., object], *arguments: object) -> float:
    start = time.perf_counter()
    job(*arguments)
    return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", type=Path, nargs="+")
    parser.add_argument("--model", default="sentence-transformers/all-MiniLM-L6-v2")
    args = parser.parse_args()
    sets = [read_set(folder) for folder in args.sets]
    corpus = [text for texts, _ in sets for text in texts]
    pairs = [pair for _, relevant in sets for pair in one_pair_each(relevant, 0)]
    positives = {pair["passage"] for pair in pairs}
    late = set([text for text in corpus if text not in positives][: len(corpus) // 100])
    early = pairs[: -max(1, len(pairs) // 100)], [text for text in corpus if text not in late]
    scratch = tempfile.TemporaryDirectory()

    def ours(pairs: Pairs, corpus: list[str], limit: float) -> None:
        options = {"out": Path(scratch.name, "run"), "settings": {"embedder.windows": False}}
        datagen.mine_negatives(pairs, args.model, corpus=corpus, threshold=limit, **options)

    def theirs(pairs: Pairs, corpus: list[str], limit: float) -> None:
        mine_hard_negatives(
            Dataset.from_list(pairs),
            SentenceTransformer(args.model),
            corpus=corpus,
            num_negatives=5,
            max_score=limit,
            output_format="n-tuple",
            cache_folder=str(Path(scratch.name, "peer")),
            verbose=False,
        )

    print(f"{len(pairs):,} pairs, {len(corpus):,} passages")
    jobs = {
        "cold": (*early, 0.75),
        "new threshold": (*early, 0.7),
        "1% new rows": (pairs, corpus, 0.7),
    }
    for name, job in jobs.items():
        peer, own = seconds(theirs, *job), seconds(ours, *job)
        print(f"{name}: peer {peer:.1f} s, datagen {own:.1f} s, {peer / own:.2f} times", flush=True)
    sample = corpus[:: len(corpus) // 100]
    fast = LocalEmbedder.named(args.model, windows=False).embed(sample, "document")
    exact = LocalEmbedder.named(args.model, exact=True, windows=False).embed(sample, "document")
    print(f"lowest cosine to the float32 vectors: {np.min((fast * exact).sum(axis=1)):.4f}")


if __name__ == "__main__":
    main()
