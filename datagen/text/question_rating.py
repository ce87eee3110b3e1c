"""Rates a small model's questions about a page by their words, without another model."""

from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import pairwise
from typing import NamedTuple

from datagen.text.excerpt import words

STEM = 5  # letters
WINDOW = 30  # words
FEWEST_TERMS = 3
ENOUGH_TERMS = 7
LONGEST_COPY = 6  # words in a row; a longer run is usually a statement with "What is" stuck on
LONG = 15  # words
LEAST_ON_PAGE = 0.75
LEAST_SCORE = 2.55
# With a reader: its margin over "no answer" adds to the score, up to a point.
LEAST_MARGIN = 3
SURE_MARGIN = 12
LEAST_READ_SCORE = 2.9


class Rating(NamedTuple):
    score: float
    reason: str = ""  # why the question is not worth keeping


def has_name(question: str) -> bool:
    later = (word for word in question.split()[2:] if len(word) > 2)
    return any(not word[1:].islower() or word[0].isupper() for word in later)


def with_answer(rating: Rating, question: str, answer: str, margin: float) -> Rating:
    """The rating once a reader has looked for the answer. One that repeats the question is none."""
    asked, given = {_stem(word) for word in words(question)}, words(answer)
    new = sum(_stem(word) not in asked for word in given)
    if margin < LEAST_MARGIN or not new or new < len(given) / 2:
        return Rating(rating.score - 1, "not_answered")
    score = rating.score + 0.05 * min(margin, SURE_MARGIN)
    return Rating(score, "" if score >= LEAST_READ_SCORE else "weak_question")


class QuestionRater:
    """`pieces` are the page's sentences and lines, `comparable` if its words can be matched.

    Of the word lists, `common` words say nothing of the subject, `vague` ones point at something
    that the question does not name, and `weak` ones often come with a poor question.
    """

    def __init__(
        self, pieces: Sequence[str], *, comparable: bool, common: str, vague: str, weak: str
    ) -> None:
        self._pieces = [[_stem(word) for word in words(piece)] for piece in pieces]
        self._page = [stem for piece in self._pieces for stem in piece]
        has_heading = bool(pieces) and not pieces[0].endswith((".", "。"))
        self._heading = self._pieces[0] if has_heading else []
        self._checkable = bool(self._page) and comparable
        self._common = set(words(common))
        self._vague = set(words(vague))
        self._weak = set(words(weak))

    def rate(self, question: str, others: Sequence[str]) -> Rating:
        """`others` are the model's other questions about the page."""
        found = words(question)
        stems = self._stems(question)
        terms = set(stems)
        numbered = any(
            word in self._weak and label[0].isdigit() and len(label) < 4
            for word, label in pairwise(found)
        )
        if numbered or self._vague.intersection(found):  # "line 12", "this method"
            return Rating(0, "needs_page")
        if len(terms) < FEWEST_TERMS:
            return Rating(0, "too_general")
        if len(stems) - len(terms) > 1:
            return Rating(0, "repetitive")
        # What the model asks in answer to several prompts is seldom invented.
        agreement = max((_overlap(terms, set(self._stems(each))) for each in others), default=1)
        grounded = terms.intersection(self._page)
        on_page = len(grounded) / len(terms)
        if not self._checkable:
            # Only names and loanwords can be found on a foreign page, and nothing on a scan.
            on_page = together = 0.75 + 0.25 * max(agreement, min(2 * on_page, 1))
        else:
            if on_page < LEAST_ON_PAGE or self._is_only_in_heading(grounded):
                return Rating(0, "not_on_page")
            together = self._most_together(grounded) / len(grounded)
        score = (
            on_page
            + together
            + min(len(terms), ENOUGH_TERMS) / ENOUGH_TERMS
            + 0.25 * agreement
            + 0.15 * has_name(question)
            - 0.4 * len(self._weak.intersection(found))
            - 0.3 * (len(stems) - len(terms))
            - 0.12 * max(self._longest_copy(found) - LONGEST_COPY, 0)
            - 0.04 * max(len(question.split()) - LONG, 0)
        )
        return Rating(score, "" if score >= LEAST_SCORE else "weak_question")

    def _stems(self, question: str) -> list[str]:
        return [_stem(word) for word in words(question) if word not in self._common]

    def _is_only_in_heading(self, terms: set[str]) -> bool:
        """A running header or a title names a subject that the page may say nothing about."""
        rest = self._page[len(self._heading) :]
        return terms.issubset(self._heading) and len(terms.intersection(rest)) < len(terms) / 2

    def _longest_copy(self, found: list[str]) -> int:
        stems = [_stem(word) for word in found]
        return SequenceMatcher(None, stems, self._page, autojunk=False).find_longest_match().size

    def _most_together(self, terms: set[str]) -> float:
        """A question whose terms stand close together on the page is probably answered there."""
        windows = (self._page[at : at + WINDOW] for at in range(len(self._page)))
        nearby = max(len(terms.intersection(window)) for window in windows)
        return (nearby + max(len(terms.intersection(piece)) for piece in self._pieces)) / 2


def _stem(word: str) -> str:
    return word.removesuffix("s")[:STEM]


def _overlap(first: set[str], second: set[str]) -> float:
    return len(first & second) / len(first | second)
