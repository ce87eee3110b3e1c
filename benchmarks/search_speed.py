"""`datagen.top_k` beside the matmul and top-k of `mine_hard_negatives`.

    python benchmarks/search_speed.py [--queries 16000] [--corpus 100000] [--k 10]
                                      [--shape clusters|cone|uniform] [--no-int8] [--peer scan]

Each side runs in its own process, for its peak memory. `cone` is shaped like E5's vectors: random
pairs have a cosine near 0.8, and a few dimensions are far larger than the rest. `--peer scan`
compares with datagen's own full scan, to show where the FAISS index wins.
"""

import argparse
import multiprocessing
import resource
import time
from concurrent.futures import ProcessPoolExecutor

import numpy as np

WIDTH = 384
PEER_BLOCK = 16_384  # its faiss_batch_size


def vectors(shape: str, count: int, seed: int) -> np.ndarray:
    space, lot = np.random.default_rng(0), np.random.default_rng(seed)
    centres = space.standard_normal((1000, WIDTH), np.float32)
    offset = space.standard_normal(WIDTH, np.float32)
    offset[:4] *= 8
    values = lot.standard_normal((count, WIDTH), np.float32)
    for part in np.array_split(values, max(1, count // 10_000)):
        if shape != "uniform":
            part += centres[lot.integers(len(centres), size=len(part))]
        if shape == "cone":
            part += 2.2 * offset
        part /= np.linalg.norm(part, axis=1, keepdims=True)
    return values


def measure(side: str, args: argparse.Namespace) -> tuple[float, float, np.ndarray]:
    import torch

    from datagen import top_k
    from datagen.search import scan

    if args.no_int8:
        scan.is_fast_here = lambda: False
    queries, corpus = vectors(args.shape, args.queries, 1), vectors(args.shape, args.corpus, 2)
    start = time.perf_counter()
    if side == "datagen":
        _, found = top_k(queries, corpus, args.k)
    elif side == "scan":
        _, found = scan.search(queries, corpus, args.k, exact=False)
    else:
        blocks, matrix = torch.from_numpy(queries).split(PEER_BLOCK), torch.from_numpy(corpus)
        found = torch.cat([(block @ matrix.T).topk(args.k).indices for block in blocks]).numpy()
    seconds = time.perf_counter() - start
    return seconds, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20, found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--queries", type=int, default=16_000)
    parser.add_argument("--corpus", type=int, default=100_000)
    parser.add_argument("--k", type=int, default=10)
    parser.add_argument("--shape", choices=["clusters", "cone", "uniform"], default="clusters")
    parser.add_argument("--no-int8", action="store_true")
    parser.add_argument("--peer", choices=["torch", "scan"], default="torch")
    args = parser.parse_args()
    results = []
    for side in (args.peer, "datagen"):
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
            results.append(process.submit(measure, side, args).result())
        print(f"{side}: {results[-1][0]:.1f} s, {results[-1][1]:.2f} GB")
    (theirs, _, truth), (ours, _, found) = results
    recall = np.mean([np.isin(a, b).mean() for a, b in zip(truth, found, strict=True)])
    print(f"{theirs / ours:.2f} times as fast, at recall {recall:.4f}")


if __name__ == "__main__":
    main()
