"""Scores words against langdetect's n-gram profiles.

langdetect's own detector samples n-grams at random and reports only the winners. Summing all of
them needs no seed, is quicker, and gives every language's likelihood.
"""

import json
import threading
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cache, lru_cache
from importlib.resources import files

import numpy as np
from numpy.typing import NDArray

from datagen.text.language_codes import SCRIPTS

_SMOOTHING = 0.5 / 10_000  # langdetect's
_LONGEST_WORD = 40
_FEWEST_DISTINCT = 4
# In nats of log-likelihood.
_FURTHEST_BEHIND = 12.0
_CLEAR_LEAD = 6.0
_LEAD_A_WORD = 0.2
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
        self._columns: dict[str, dict[str, int]] = {}
        for column, profile in enumerate(loaded):
            for script in SCRIPTS[profile["name"]]:
                self._columns.setdefault(script, {})[profile["name"]] = column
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

    def written_in(self, script: str) -> Mapping[str, int]:
        """The languages that have a profile, with their columns."""
        return self._columns.get(script, {})

    def leads_over(
        self, language: str, words: Sequence[str], weights: Sequence[float], script: str, cap: float
    ) -> dict[str, float]:
        """Each rival's log-likelihood ratio, with no word counting for more than `cap`.

        A weight scales what a word says against `language`, never what it says for it.
        """
        columns = self.written_in(script)
        scores = self._scores(words)
        ratios = np.clip(scores - scores[:, [columns[language]]], -cap, cap)
        leads = np.minimum(ratios, ratios * np.array(weights)[:, None]).sum(axis=0).tolist()
        return {rival: leads[column] for rival, column in columns.items() if rival != language}

    def clear_winner(self, words: Sequence[str], script: str) -> str | None:
        """None when no language stands out, as in a list of names or abbreviations."""
        columns = self.written_in(script)
        # A table's repeated labels would drown the rest.
        counts = Counter(word.lower() for word in words)
        scores = self._scores(list(counts))[:, list(columns.values())]
        behind = np.maximum(scores - scores.max(axis=1, keepdims=True), -_FURTHEST_BEHIND)
        totals = np.sqrt(list(counts.values())) @ behind
        second, first = np.argsort(totals, kind="stable")[-2:]
        clear = totals[first] - totals[second] >= _CLEAR_LEAD + _LEAD_A_WORD * len(counts)
        return list(columns)[first] if clear and len(counts) >= _FEWEST_DISTINCT else None

    def _scores(self, words: Sequence[str]) -> NDArray[np.float32]:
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
