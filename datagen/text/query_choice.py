"""Finds the one query in a reply: the right line, up to the end of its first question."""

import re
from itertools import pairwise

from datagen.text.phrases import Phrases
from datagen.text.query_markup import QUOTED, undress

QUESTION_MARKS = ("?", "？", "؟")
_HEADING = re.compile(r"#{1,6} .*|\*\*[^*]+\*\*")
_SECOND_ITEM = re.compile(r"\W{0,3}2[.)] ")
_FIRST_OPTION = re.compile(r"\(?[aA][.)] ")
_ASIDE = re.compile(r"\([^()]*\)|（[^（）]*）")
_QUESTION_END = re.compile(r"[?？؟][?？؟!！]*")
# Not after an initial or a short abbreviation, such as "U.S." or "Dr."
_SENTENCE_END = re.compile(r"(?:(?<=\w{3})|(?<=[\d)%\uac00-\ud7a3]))[.!] |[。！]")


def choose_query(lines: list[str], phrases: Phrases) -> str:
    """Empty when no line holds more than framing."""
    listed = any(_SECOND_ITEM.match(line) for line in lines[1:])
    candidates: list[tuple[str, str]] = []
    for line in lines:
        text = undress(line, phrases, listed=listed)
        if answer := phrases["<answer_label>"].match(text):
            if candidates:
                break
            # Asked for a question, a model may label it as its answer.
            text = text[answer.end() :] if text.endswith(QUESTION_MARKS) else ""
        if phrases.occur("refusal", text) and not candidates:
            return text
        introduces = text.endswith((":", "：")) and not _QUESTION_END.search(text)
        if any(map(str.isalpha, text)) and not (introduces or phrases["<framing>"].match(text)):
            candidates.append((line, text))
    return _first_question(_best_line(candidates, phrases), phrases) if candidates else ""


def _best_line(candidates: list[tuple[str, str]], phrases: Phrases) -> str:
    (line, first), later = candidates[0], candidates[1:]
    if not later or any(mark in first for mark in QUESTION_MARKS):
        return first
    if _FIRST_OPTION.match(first):
        return " ".join(text for _, text in candidates)  # to be rejected as a whole
    if phrases.asks(first):
        second = later[0][0]
        wrapped = first[-1] not in ".。" and second[0].islower() and second.endswith("?")
        return f"{first} {second}" if wrapped else first
    for raw, text in candidates:
        if phrases[r"\W{0,6}<query_label>"].match(raw):
            return text
    is_heading = _HEADING.fullmatch(line)
    if is_heading or first.endswith((".", "!", "。", "！")) or ": " in first:
        for _, text in later:
            if text.endswith(QUESTION_MARKS) or phrases.asks(text):
                return text
    return later[0][1] if line.startswith("#") and is_heading else first


def _first_question(text: str, phrases: Phrases) -> str:
    hidden = blank_out(_ASIDE, blank_out(QUOTED, text))
    for mark in _QUESTION_END.finditer(hidden):
        if _ends_question(text[: mark.start()], text[mark.end() :], phrases):
            text = text[: mark.start() + 1]
            break
    if answer := phrases[" <inline_answer>"].search(hidden, 0, len(text)):
        text = text[: answer.start()]
    ends = [0, *(mark.end() for mark in _SENTENCE_END.finditer(hidden, 0, len(text))), len(text)]
    for (start, end), (_, next_end) in pairwise(pairwise(ends)):
        sentence, following = text[start:end].strip(), text[end:next_end].strip()
        if phrases["<afterword>"].match(following) or _is_complete(sentence, following, phrases):
            return text[:end].strip()
    return text


def _is_complete(sentence: str, following: str, phrases: Phrases) -> bool:
    """A request is a whole query. A statement is only the setting for the question after it."""
    if not phrases.occur("command", sentence):
        return False
    may_be_abbreviation = sentence.endswith(".") and len(sentence.split()[-1]) < 7
    return phrases.asks(following) or not (may_be_abbreviation or following[:1].islower())


def _ends_question(before: str, after: str, phrases: Phrases) -> bool:
    """False for the mark in an unquoted title, a URL or an operator."""
    rest = after.lstrip()
    if not any(map(str.isalnum, rest)):
        return not rest.endswith(QUESTION_MARKS) and not rest.startswith(tuple("\"'”’»)」』"))
    if before[-1:] in ("", "(") or (before[-1] == " " and not phrases["<spaced_mark>"].match("?")):
        return rest[0].isupper() and len(before.split()) > 3
    if phrases["(?:<joiner>,? )?<opener><edge>"].match(rest) or phrases["<afterword>"].match(rest):
        return True
    if phrases["[^?]* <or> [^?]*[?]$"].match(rest):  # "Which is longer? The Nile or the Amazon?"
        return False
    if after == rest:
        return not rest[0].isascii() or rest[0] in "([" or rest[:2].istitle()
    return not (rest[0].islower() and rest[1:2] not in ".)")


def blank_out(pattern: re.Pattern[str], text: str) -> str:
    """Hides the matches from other patterns, and keeps every position."""
    return pattern.sub(lambda found: "ǂ" * len(found[0]), text)
