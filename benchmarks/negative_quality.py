"""False negatives by people's judgments, beside `mine_hard_negatives` at the same hardness.

    python benchmarks/negative_quality.py SET... [--model NAME] [--seeds 3] [--keep DIR]

A miner is shown one relevant passage a query; a negative that is another relevant one is false.
Hardness is the negatives' geometric mean rank under all-MiniLM-L6-v2. Easy negatives are rarely
false, so the peer is given the `range_min` that matches our hardness, between two steps if need be.
"""

import argparse
import tempfile
from collections.abc import Iterable, Mapping
from pathlib import Path

import numpy as np
from beir import one_pair_each, read_set
from datasets import Dataset
from sentence_transformers import SentenceTransformer
from sentence_transformers.util import mine_hard_negatives

import datagen

RANKER = "sentence-transformers/all-MiniLM-L6-v2"
NEGATIVES, DEEPEST = 5, 100


def negatives_of(rows: Iterable[Mapping[str, str]]) -> dict[str, list[str]]:
    return {row["query"]: list(row.values())[2:] for row in rows}


def measure(
    folder: Path, model: str, seed: int, scratch: Path, ranker: SentenceTransformer
) -> list[float]:
    corpus, relevant = read_set(folder)
    pairs = one_pair_each(relevant, seed)
    ours = negatives_of(datagen.mine_negatives(pairs, model, corpus=corpus, out=scratch / "run"))
    # With no other control set, the peer's negatives for range_min=k are these from the k-th on.
    theirs = negatives_of(
        mine_hard_negatives(
            Dataset.from_list(pairs),
            ranker,
            corpus=corpus,
            num_negatives=len(corpus) // 2,
            output_format="n-tuple",
            cache_folder=str(scratch / "peer"),
            verbose=False,
        )
    )
    by_rank = np.mean(
        [[text in relevant[q] for text in row[:DEEPEST]] for q, row in theirs.items()], 0
    )
    window = np.ones(NEGATIVES) / NEGATIVES
    peer_false = np.minimum.accumulate(np.convolve(by_rank, window, "valid"))
    peer_depth = np.convolve(np.log(np.arange(1, DEEPEST + 1)), window, "valid")
    found = [(query, text) for query, row in ours.items() for text in row]
    depth = np.mean([np.log(1 + [*theirs[query], text].index(text)) for query, text in found])
    false = np.mean([text in relevant[query] for query, text in found])
    matched = np.interp(depth, peer_depth, peer_false)
    return [false, matched, peer_false[0], false / matched, np.exp(depth), len(ours) / len(pairs)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", type=Path, nargs="+")
    parser.add_argument("--model", default=RANKER)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--keep", type=Path, help="keeps both sides' vectors for the next time")
    args = parser.parse_args()
    ranker = SentenceTransformer(RANKER)
    line = (
        "{}: {:.1%} false; peer {:.1%} at equal hardness, {:.1%} by default; "
        "ratio {:.2f}, mean rank {:.1f}, coverage {:.2f}"
    )
    with tempfile.TemporaryDirectory() as scratch:
        for folder in args.sets:
            kept = (args.keep or Path(scratch)) / folder.name
            runs = [measure(folder, args.model, seed, kept, ranker) for seed in range(args.seeds)]
            print(line.format(folder.name, *np.mean(runs, axis=0)), flush=True)


if __name__ == "__main__":
    main()
