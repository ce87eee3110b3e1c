"""Sets aside pages that are not worth a query: empty ones, lists of page numbers, and repeats."""

import hashlib
from collections import Counter
from collections.abc import Container, Iterable, Iterator
from typing import NamedTuple

import regex

from datagen.records import Outcome, Passage
from datagen.search.duplicates import DuplicateIndex, Spool, words_of
from datagen.sources import looks
from datagen.sources.page_lists import is_contents, is_index, is_outline

# Numbers and signs, such as ticks in a table: one that differs makes a different page.
_FIGURE = regex.compile(r"(?:(?<!\w)[-−])?\d+(?:[.,]\d+)*|\p{So}|\p{Sc}|[<>≤≥+−]")
_SHORT_WORDS = 100
# Rows of a table often differ in one word that matters, and have no picture to tell them apart.
_MIN_ROW_OVERLAP = 0.85


class _Content(NamedTuple):
    passage: Passage
    look: looks.Look
    lines: list[str]  # without page numbers and running footers


class _Candidate(NamedTuple):
    id: str
    words: int
    digest: bytes  # equal for exact copies
    is_text_page: bool
    language: str | None


def classify(passages: Iterable[Passage], preferred: Container[str]) -> Iterator[Outcome]:
    """One outcome a passage, in any order. A `preferred` one is never dropped as a repeat."""
    candidates: list[_Candidate] = []
    built_into: dict[int, int] = {}
    previous: _Content | None = None
    with DuplicateIndex() as index, Spool() as pictures:
        for passage in passages:
            if reason := _why_unfit(passage):
                yield Outcome(passage.id, "dropped", reason)
                continue
            content, position = _content_of(passage), len(candidates)
            candidates.append(_add(content, index))
            pictures.append(passage.look)
            if previous and _is_build_of(previous, content):
                built_into.setdefault(position - 1, position)
            elif previous and _is_build_of(content, previous):
                built_into[position] = position - 1
            previous = content

        paid = {n for n, candidate in enumerate(candidates) if candidate.id in preferred}
        built_into = {step: fuller for step, fuller in built_into.items() if step not in paid}

        def agree(new: int, kept: int) -> bool:
            pair = (candidates[new], candidates[kept])
            overlap = index.overlap(new, kept)
            return new not in paid and _same_page(*pair, overlap, pictures[new], pictures[kept])

        order = (n for n in range(len(candidates)) if n not in built_into)
        fullest_first = sorted(order, key=lambda n: (n not in paid, -candidates[n].words))
        leaders = index.leaders(fullest_first, agree)

    for position, candidate in enumerate(candidates):
        kept = candidates[leaders[_last_step(position, built_into)]]
        if kept is candidate:
            yield Outcome(candidate.id)
        else:
            reason = "duplicate" if kept.digest == candidate.digest else "near_duplicate"
            yield Outcome(candidate.id, "dropped", reason, kept.id)


def _why_unfit(passage: Passage) -> str:
    if passage.type == "blank":
        return "blank"
    if passage.has_image:
        if "near_empty" in passage.flags:
            return "near_empty"
    elif not any(map(str.isalnum, passage.text)):
        return "near_empty"
    if passage.text.count("\n") < 2:
        return ""
    if is_contents(passage.text) or (_is_text_page(passage) and is_outline(passage.text)):
        return "contents"
    return "index" if is_index(passage.text) else ""


def _is_text_page(passage: Passage) -> bool:
    return passage.has_image and passage.type == "text"


def _content_of(passage: Passage) -> _Content:
    look = looks.read_look(passage.look)
    lines = [line for n, line in enumerate(passage.text.split("\n")) if n not in look.running]
    return _Content(passage, look, lines)


def _add(content: _Content, index: DuplicateIndex) -> _Candidate:
    passage, look, lines = content
    text = "\n".join(lines)
    words = words_of(text)
    if look.photo:
        index.add(looks.photo_words(look), b"photo")
    else:
        # What must be equal for two pages to be one. In a table or a diagram, every word must.
        exact = _FIGURE.findall(text) + (words if passage.type == "visual" else [])
        kind = bytes([passage.has_image]) + look.pictures + " ".join(exact).encode()
        index.add(words or (["picture"] if look.pictures else []), kind)
    digest = hashlib.blake2b(passage.look + " ".join(words).encode(), digest_size=8).digest()
    return _Candidate(passage.id, len(words), digest, _is_text_page(passage), passage.language)


def _same_page(
    first: _Candidate, second: _Candidate, overlap: float, first_look: bytes, second_look: bytes
) -> bool:
    """Given that their wording is close and their numbers and figures are equal."""
    if overlap < 1 and first.language and second.language not in (first.language, None):
        return False  # a translation of a page that is mostly code or names
    if not first_look or not second_look:
        return overlap >= _MIN_ROW_OVERLAP
    one, other = looks.read_look(first_look), looks.read_look(second_look)
    if one.photo:
        return looks.same_photo(one, other)
    # An edit to a page of prose moves its underlines and bullets about.
    reflowed = overlap < 1 and first.is_text_page and first.words >= _SHORT_WORDS
    return reflowed or looks.same_marks(one, other)


def _is_build_of(step: _Content, fuller: _Content) -> bool:
    """Whether the neighbouring slide shows all that this one does, and more."""
    one, other = step.passage, fuller.passage
    neighbours = one.file_id == other.file_id and abs(one.page - other.page) == 1
    if not (neighbours and one.has_image and one.text) or one.span or other.span:
        return False
    shown, all_shown = Counter(step.lines), Counter(fuller.lines)
    gains_picture = bool(fuller.look.pictures and not step.look.pictures)
    if not (shown < all_shown or (shown == all_shown and gains_picture)):
        return False
    return looks.adds_to(fuller.look, step.look)


def _last_step(position: int, built_into: dict[int, int]) -> int:
    steps = []
    while position in built_into:
        steps.append(position)
        position = built_into[position]
    built_into.update(dict.fromkeys(steps, position))  # so that a long chain is walked once
    return position
