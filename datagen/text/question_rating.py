"""Rates a small model's questions about a page by their words, without another model."""

from typing import NamedTuple

from datagen.text.excerpt import plain_text, words

STEM = 5
WINDOW = 40  # words; about two sentences
FEWEST_TERMS = 3
ENOUGH_TERMS = 6
LEAST_GROUNDED = 0.75


class Rating(NamedTuple):
    score: float  # below zero when there is a reason
    reason: str = ""  # why the question is not worth keeping


class QuestionRater:
    def __init__(self, text: str, *, common: str, vague: str, foreign: bool) -> None:
        self._page = [_stem(word) for word in words(plain_text(text))]
        self._common = set(words(common))
        self._vague = set(words(vague))
        self._checkable = bool(self._page) and not foreign

    def rate(self, question: str) -> Rating:
        found = words(question)
        if self._vague.intersection(found):
            return Rating(-1, "needs_page")
        stems = [_stem(word) for word in found if word not in self._common]
        terms = set(stems)
        if len(terms) < FEWEST_TERMS:
            return Rating(-0.8, "too_general")
        if len(stems) - len(terms) > 1:
            return Rating(-0.9, "repetitive")
        on_page = len(terms.intersection(self._page)) / len(terms)
        if self._checkable and on_page < LEAST_GROUNDED:
            return Rating(-0.5, "not_on_page")
        together = self._most_together(terms) / len(terms)
        specific = min(len(terms), ENOUGH_TERMS) / ENOUGH_TERMS
        return Rating(1 + on_page + together + specific - 0.03 * max(len(found) - 14, 0))

    def _most_together(self, terms: set[str]) -> int:
        """A question whose terms stand close together on the page is probably answered there."""
        hits = [at for at, stem in enumerate(self._page) if stem in terms]
        return max(
            (len(terms.intersection(self._page[at : at + WINDOW])) for at in hits), default=0
        )


def _stem(word: str) -> str:
    return word.removesuffix("s")[:STEM]
