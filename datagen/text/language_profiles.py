"""Scores words against langdetect's n-gram profiles.

langdetect's own detector samples n-grams at random and reports only the winners. Summing all of
them needs no seed, is quicker, and gives every language's likelihood.
"""

import json
import threading
from collections.abc import Sequence
from functools import cache, lru_cache
from importlib.resources import files

import numpy as np
from numpy.typing import NDArray

_SMOOTHING = 0.5 / 10_000  # langdetect's
_LONGEST_WORD = 40
_LOADING = threading.Lock()


class Profiles:
    def __init__(self) -> None:
        from langdetect.utils.ngram import NGram

        paths = sorted(files("langdetect").joinpath("profiles").iterdir(), key=lambda p: p.name)
        # Chinese, Japanese and Korean are told apart by script.
        loaded = [
            json.loads(path.read_bytes())
            for path in paths
            if path.name[:2] not in ("zh", "ja", "ko") and path.name[0] != "."
        ]
        self.languages: list[str] = [profile["name"] for profile in loaded]
        self._rows: dict[str, int] = {}
        cells = [
            (self._rows.setdefault(gram.lower(), len(self._rows)), column, count / total)
            for column, profile in enumerate(loaded)
            for gram, count in profile["freq"].items()
            if (total := profile["n_words"][len(gram) - 1])
        ]
        rows, columns, shares = zip(*cells, strict=True)
        table = np.full((len(self._rows), len(loaded)), _SMOOTHING, np.float32)
        np.add.at(table, (np.array(rows), np.array(columns)), np.array(shares, np.float32))
        self._table = np.log(table)
        self._normalize = lru_cache(4096)(NGram.normalize)
        self._word = lru_cache(20_000)(self._score)

    def scores(self, words: Sequence[str]) -> NDArray[np.float32]:
        """Log-likelihoods: a row for each word, a column for each of `languages`."""
        return np.array([self._word(word[:_LONGEST_WORD].lower()) for word in words])

    def _score(self, word: str) -> NDArray[np.float32]:
        padded = f" {''.join(map(self._normalize, word))} "
        grams = (padded[i : i + n] for n in (1, 2, 3) for i in range(len(padded) - n + 1))
        rows = [row for gram in grams if (row := self._rows.get(gram)) is not None]
        summed: NDArray[np.float32] = self._table[rows].sum(axis=0)
        return summed


_load = cache(Profiles)


def profiles() -> Profiles:
    with _LOADING:
        return _load()
