"""Topics become search terms, and search terms URLs."""

import json
import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from itertools import chain, zip_longest
from typing import Any, TypeVar

from datagen.models.generator import Reply
from datagen.records import Outcome, content_id
from datagen.sources.web.engines import MAX_RESULT_PAGES, Results
from datagen.sources.web.urls import normalize
from datagen.sources.web.visits import Miss

_Item = TypeVar("_Item")
Search = Callable[[str, str, int], Results]  # term, language and page

MAX_TERM_WORDS = 16
MAX_TERM_CHARACTERS = 160

_MARKER = re.compile(r"^(?:[-*•–]|\(?\d{1,3}[.)、:](?!\d))\s*")
# Engines read these as commands: site:x, and SearXNG's !engine, :language and <timeout.
_OPERATOR = re.compile(r"(?<!\S)(?:(?:site|filetype|ext|lang|in[a-z]+):\S+|[!:<-]+)", re.I)
_QUOTES = str.maketrans(dict.fromkeys('"“”„«»「」`*', " "))
_CHATTER = re.compile(r"(sure|certainly|here (is|are)|i (am|can|cannot|hope)|i'm|sorry)\b", re.I)


def terms_in(reply: Reply, topic: str, count: int) -> list[str]:
    """From JSON or a plain list. If the reply holds none, the topic is its own term."""
    text = reply.text.rpartition("</think>")[2].partition("<think>")[0]
    items = _json_list(text)
    if items is None:
        items = _lines(text, cut_off=reply.finish_reason == "length")
    terms: dict[str, str] = {}
    for term in map(_plain, items if reply.finish_reason != "refusal" else ()):
        short = len(term) <= MAX_TERM_CHARACTERS and len(term.split()) <= MAX_TERM_WORDS
        if short and any(map(str.isalpha, term)):
            terms.setdefault(term.casefold(), term)
    fallback = " ".join(_plain(topic).split()[:MAX_TERM_WORDS])[:MAX_TERM_CHARACTERS]
    return list(terms.values())[:count] or [fallback]


def _json_list(text: str) -> list[str] | None:
    if opening := re.search(r"[\[{]", text):
        with suppress(ValueError, RecursionError):
            value = json.JSONDecoder(strict=False).raw_decode(text, opening.start())[0]
            if (found := _listed(value)) or isinstance(value, dict):
                return found
    return None


def _listed(value: Any, in_list: bool = False) -> list[str]:
    if isinstance(value, str):
        return [value] if in_list else []
    if isinstance(value, dict):  # in a list, an object's first value is taken for its term
        values = list(value.values())
        return [
            term for item in values[: 1 if in_list else None] for term in _listed(item, in_list)
        ]
    return (
        [term for item in value for term in _listed(item, True)] if isinstance(value, list) else []
    )


def _lines(text: str, *, cut_off: bool) -> list[str]:
    lines = [line.strip() for line in text.split("\n")[: -1 if cut_off else None]]
    lines = [line for line in lines if line and not line.startswith(("```", "#", "{", "["))]
    marked = [_MARKER.sub("", line) for line in lines if _MARKER.match(line.replace("**", ""))]
    if len(marked) > 1:
        return marked
    lines = [_MARKER.sub("", line) for line in lines if not _CHATTER.match(line)]
    lines = [line for line in lines if not line.rstrip("* ").endswith((":", "：", "[", "{"))]
    return re.split(r"[,;、，]", lines[0]) if len(lines) == 1 else lines


def _plain(term: str) -> str:
    printable = "".join(c if c.isprintable() else " " for c in term.translate(_QUOTES))
    return " ".join(_OPERATOR.sub("", printable).split()).strip(" ,;.'")


def in_turn(lists: Iterable[Sequence[_Item]]) -> list[_Item]:
    """The first of each, then the second of each: any limit then cuts them all alike."""
    ranks = chain.from_iterable(zip_longest(*lists))
    return list(dict.fromkeys(item for item in ranks if item is not None))


def find_urls(
    terms: Sequence[tuple[str, str]], count: int, search: Search
) -> tuple[list[str], list[Outcome]]:
    """Up to `count` results for each term and language, and the outcomes of fruitless searches."""
    found, lost = [], []
    for term, language in terms:
        urls: dict[str, None] = {}
        item, subject = content_id("search", term, language), f"The search for {term!r}"
        try:
            for page in range(1, MAX_RESULT_PAGES + 1):
                results, before = search(term, language, page), len(urls)
                urls |= dict.fromkeys(filter(None, map(normalize, map(str, results.urls))))
                if not results.more or len(urls) == before or len(urls) >= count:
                    break
            if not urls:
                lost.append(Outcome(item, "dropped", "no_results", f"{subject} found nothing."))
        except Miss as miss:
            lost.append(Outcome(item, "failed", "search_failed", f"{subject} {miss.advice}"))
        found.append(list(urls)[:count])
    return in_turn(found), lost
