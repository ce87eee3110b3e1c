"""Turns what a model wrote into one query that stands alone, or says why it cannot."""

import re
from functools import cache
from typing import NamedTuple

from datagen.errors import UsageError
from datagen.records import content_id
from datagen.text.language import is_plausibly, language_code, likeliest_language
from datagen.text.page_references import standalone
from datagen.text.phrases import FOLDER, Phrases, languages, phrases_for
from datagen.text.query_choice import blank_out, choose_query
from datagen.text.query_markup import QUOTED, reply_lines

RULES_VERSION = 1  # raise it when a change to the code changes any result
LONGEST_QUERY = 500
_MOST_PASSES = 4

_LOOP = re.compile(r"(.{2,50}?)\1{3}|(.{8,80}?)\2{2}|([^\W\d])\3{9}")
_DEBRIS = re.compile(
    r"^(?:\[[^\]]*\]+|<[^>]*>+|\$?\{.*\}|\{\W.*"
    r"|【[^】]*】|\([^)]*\)|（[^）]*）|https?://\S+)[ ?？.。]*$"
    r"|(?:\.\.\.|…)[ ?？]*$|\ufffd|,$"
)
_OPTIONS = re.compile(
    ".{1,120}?".join(rf"(?<![A-Za-z0-9(])\(?[{letter}{letter.upper()}][)）.．]" for letter in "abc")
    + r"|[:：] ?\(?[aA]\).*[bB]\)|^A\. .* B\. |^\(?[a-eA-E]\) "
    + r"|①.*②|_{3,}|(?<!\w)\( +\)|（\s*）"
)


class Cleaned(NamedTuple):
    text: str | None  # None when rejected
    reason: str = ""  # why, in snake_case


def clean_query(text: str, language: str | None = None, *, check_language: bool = True) -> Cleaned:
    """One standalone query from a model's reply, or the reason there is none.

    With no `language`, it is not checked, and the phrases of the reply's own language apply.
    """
    try:
        code = None if language is None else language_code(language)
    except ValueError as error:
        raise UsageError(str(error)) from error
    # Repeating until nothing changes is what makes cleaning idempotent.
    for _ in range(_MOST_PASSES):
        cleaned = _clean_once(text, code, check_language)
        if cleaned.text is None or cleaned.text == text:
            return cleaned
        text = cleaned.text
    return Cleaned(None, "junk")


@cache
def rules_digest() -> str:
    """Changes when the phrase files or the rules do."""
    files = {path.name: path.read_text("utf-8") for path in FOLDER.glob("*.yaml")}
    return content_id(RULES_VERSION, files)


def _clean_once(text: str, language: str | None, check_language: bool) -> Cleaned:
    lines = reply_lines(text)
    if not lines:
        return Cleaned(None, "empty")
    reply = " ".join(lines)
    if language is None or not (check_language or is_plausibly(reply, language)):
        language, check_language = likeliest_language(reply, languages()), False
    phrases = phrases_for(language)
    query = choose_query(lines, phrases)
    if reason := _fault(query, phrases):
        return Cleaned(None, reason)
    if language and check_language and not is_plausibly(query, language):
        return Cleaned(None, "wrong_language")
    alone = standalone(query, phrases)
    return Cleaned(alone) if alone else Cleaned(None, "needs_page")


def _fault(query: str, phrases: Phrases) -> str:
    unquoted = blank_out(QUOTED, query)
    if phrases.occur("refusal", unquoted):
        return "refusal"
    if _is_junk(query[:LONGEST_QUERY], phrases):
        return "junk"
    if len(query) > LONGEST_QUERY:
        return "too_long"
    if phrases.occur("multiple_choice", unquoted) or _OPTIONS.search(unquoted):
        return "multiple_choice"
    return ""


def _is_junk(query: str, phrases: Phrases) -> bool:
    letters = sum(map(str.isalpha, query))
    if letters < max(2, len(query) // 6) or _DEBRIS.search(query):
        return True
    for loop in _LOOP.finditer(query.lower() + " "):
        # A short run may be a value, such as ff:ff:ff:ff:ff:ff.
        if len(loop[0]) > min(30, len(query) / 2) and any(map(str.isalpha, loop[0])):
            return True
    return phrases.occur("placeholder", query) or phrases.occur("unfinished", query)
