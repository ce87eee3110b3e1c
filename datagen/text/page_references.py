"""Removes "according to Figure 1", and notices a query that means nothing without its page."""

import re

from datagen.text.phrases import Phrases
from datagen.text.query_choice import QUESTION_MARKS, blank_out
from datagen.text.query_markup import QUOTED

_COMMAS = ",，、:：;–—"
_OPENERS, _CLOSERS = ("(", "（", "["), (")", "）", "]")
_LAST_MARKS = " \xa0\u202f?？؟.。!！"
_ASIDE = (
    "<edge>(?:(?P<citation><citation>)|(?P<location><location>)|<opening>)"
    r"(?=\s?(?:[,，、:：;–—)）\]?？。!¿]|- |\.(?!\d)|$)| <opener><edge>)"
)
_WORD = re.compile(
    r"[ぁ-ゖ]{2,}|[\u30a0-\u30ff]+|[\u3400-\u9fff]{1,3}|[^\W\u3040-\u30ff\u3400-\u9fff]+"
)
_MOST_REFERENCES = 4


def standalone(query: str, phrases: Phrases) -> str | None:
    """The query without its detachable references, or None if it still needs the page."""
    removed: list[str] = []
    while len(removed) < _MOST_REFERENCES and (found := _detach(query, phrases)):
        query, reference = found
        removed.append(reference)
    hidden = _hide_domain_uses(query, phrases)
    if _points_at_page(hidden, phrases) or (removed and _was_relied_on(removed, hidden, phrases)):
        return None
    return query


def _hide_domain_uses(query: str, phrases: Phrases) -> str:
    return blank_out(phrases.whole("domain"), blank_out(QUOTED, query))


def _detach(query: str, phrases: Phrases) -> tuple[str, str] | None:
    if not phrases["<cue>"].search(query):
        return None
    hidden = _hide_domain_uses(query, phrases)
    for aside in phrases[_ASIDE].finditer(hidden):
        rest = _without(aside, query, phrases)
        if rest is not None:
            return rest, aside[0]
    if inline := phrases.whole("inline").search(hidden):
        before, after = query[: inline.start()], query[inline.end() :].lstrip(" ,，、")
        return (before + after if before else _capitalise(after, like=query)), inline[0]
    return None


def _without(aside: re.Match[str], query: str, phrases: Phrases) -> str | None:
    """None where the sentence would not survive the cut."""
    before, after = query[: aside.start()].rstrip(), query[aside.end() :]
    following = after.lstrip()
    if before.endswith(_OPENERS) and following.startswith(_CLOSERS):
        return (before[:-1].rstrip() + following[1:]).lstrip(" " + _COMMAS)
    if before in ("", "¿"):
        rest = following.lstrip(" -" + _COMMAS)
        return _capitalise(rest if rest.startswith("¿") else before + rest, like=query)
    if not aside["citation"] and not aside["location"]:
        return None
    set_off = before[-1] in _COMMAS or before.endswith(" -")
    head = before.rstrip(" -" + _COMMAS)
    if not after.strip(_LAST_MARKS):
        attached = not set_off and aside["location"] and _belongs_to_sentence(aside, phrases)
        return None if attached else head + after
    if set_off and following[0] in _COMMAS + "-":
        rest = following[1:].lstrip()
        # "In 2020, according to the chart, how..." needs one of its commas.
        keeps_comma = before[-1] in "，、" or (phrases.asks(rest) and not phrases.asks(head))
        return (query[: aside.start()] if keeps_comma else head + " ") + rest
    return None


def _belongs_to_sentence(aside: re.Match[str], phrases: Phrases) -> bool:
    """As in "How do I centre a logo on the page?", which is about any page."""
    return phrases.occur("how_to", aside.string) and not phrases.occur("pointed", aside[0])


def _capitalise(text: str, like: str) -> str:
    start = int(text.startswith("¿"))
    first_word = text[start:].partition(" ")[0]
    if like.lstrip("¿")[:1].islower() or not first_word.islower():  # iPhone, pH
        return text
    return text[:start] + text[start].upper() + text[start + 1 :]


def _points_at_page(query: str, phrases: Phrases) -> bool:
    # In a later clause, "this" may point back at the first.
    first_clause = phrases["<clause_break>"].split(query, maxsplit=1)[0]
    if phrases.occur("needs_page", query) or phrases.occur("dangling", first_clause):
        return True
    has_cue = phrases["<cue>"].search(query)
    if has_cue and phrases.occur("pointed", query):
        return True
    specific, _ = _count_words(query, phrases)
    if specific == 0 and (query.endswith(QUESTION_MARKS) or phrases.asks(query)):
        return True
    if not has_cue or phrases.occur("how_to", query):
        return False
    return phrases.occur("implied", query) or (specific < 2 and phrases.occur("mention", query))


def _was_relied_on(removed: list[str], rest: str, phrases: Phrases) -> bool:
    """Did the references carry the meaning, as in "Which metals are listed in the table?" """
    if phrases.occur("vague", rest):
        return True
    specific, generic = _count_words(rest, phrases)
    places = [text for text in removed if not phrases["<citation>"].fullmatch(text)]
    if places and phrases.occur("stranded", rest):
        return True
    if any(phrases.occur("picture", text) for text in places):
        return specific < 3
    return specific < (2 if generic or places else 1)


def _count_words(query: str, phrases: Phrases) -> tuple[int, int]:
    """How many words tell one page from another, and how many could be asked of any page."""
    rest, generic = phrases.whole("generic").subn(" ", query)
    words = _WORD.findall(phrases.whole("function").sub(" ", rest))
    # A name is a subject by itself, even one made of common words.
    names = phrases[r"(?<=[\w,] )<name>\w"].findall(query)
    return len(words) + len(names), generic
