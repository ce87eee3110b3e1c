"""Recognises tables of contents and indexes: pages that only point to other pages.

Price lists and statistics also pair names with numbers, so the numbers must act as page numbers.
"""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

_CONTENTS_HEADING = re.compile(
    r"(table of |brief )?contents|list of (figures|tables)|inhalt|sommaire"
    r"|(inhalts|abbildungs|tabellen)verzeichnis"
    r"|table des (matières|figures)|[ií]ndice( general[e]?)?|contenidos?|sommario|sumário"
    r"|inhoud(sopgave)?|spis treści|innehåll|obsah|içindekiler|содержание|оглавление"
    r"|目 ?[次录錄]|목 ?차|차 ?례|المحتويات|الفهرس",
    re.IGNORECASE,
)
_INDEX_HEADING = re.compile(
    r"(\w+ )?index( \w+)?|\w*register|(stichwort|sach|symbol)verzeichnis|[ií]ndice( \w+)?"
    r"|(\w+ )?указатель|索 ?引|색 ?인|찾아보기",
    re.IGNORECASE,
)
_OUTLINE_HEADING = re.compile(
    r"outline|agenda|plan|gliederung|esquema|アウトライン|アジェンダ|大纲|개요", re.IGNORECASE
)
_STATEMENT = re.compile(r"\w[.。!]$|\d\d")
_LEADER = re.compile(r"(?:[.·…‥_・] ?){4,}")
_PAGE = re.compile(r"\d{1,4}")
_PAGE_AT_END = re.compile(r"(?<=\s)\d{1,4}$")
_SECTION = re.compile(r"(\d{1,2}|[A-Z])(\.\d{1,2})+\b")
_REFERENCES = re.compile(r"((?:[,，]\s?|\s)\d{1,4}(?:[-–]\d{1,4})?f{0,2}){1,40},?$")
_LETTER = re.compile(r"[^\W\d_]")
_LONGEST_ENTRY = 400
_FIRST_YEAR = 1800


class _Entry(NamedTuple):
    title: str
    page: int
    has_leader: bool


def is_contents(text: str) -> bool:
    lines = _lines(text)
    entries = _contents_entries(lines)
    headed = any(map(_CONTENTS_HEADING.fullmatch, lines[:6]))
    if len(entries) < (3 if headed else 5):
        return False
    titles = sum(_letters(entry.title) for entry in entries)
    pages = [entry.page for entry in entries]
    # Lists of figures and of tables start again from the front, hence not quite all in order.
    if titles < 0.55 * _letters(text) or _share_in_order(pages) < 0.85 or pages[0] == pages[-1]:
        return False
    leaders = sum(entry.has_leader for entry in entries)
    sections = sum(bool(_SECTION.match(line)) for line in lines)
    numbered = 0.5 * len(entries) <= sections <= 1.2 * len(entries) and titles > 10 * len(entries)
    return headed or leaders >= 0.4 * len(entries) or numbered


def is_outline(text: str) -> bool:
    """A slide that only names the parts of the talk."""
    heading, *items = _lines(text) or [""]
    if not (_CONTENTS_HEADING.fullmatch(heading) or _OUTLINE_HEADING.fullmatch(heading)):
        return False
    titles = [item for item in items if _letters(item)]
    statements = sum(len(title) > 70 or bool(_STATEMENT.search(title)) for title in titles)
    return 3 <= len(titles) <= 20 and statements <= 0.2 * len(titles)


def is_index(text: str) -> bool:
    lines = _lines(text)
    terms, several, ascending = [], 0, 0
    for line in lines:
        match = _REFERENCES.search(line[-80:]) if line[-1] in "0123456789,f" else None
        if not match or not _LETTER.search(term := line.removesuffix(match[0])):
            continue
        pages = [int(page) for page in _PAGE.findall(match[0])]
        if max(pages) < _FIRST_YEAR and len(term) < 60:
            terms.append(term.casefold()[0])
            if re.search(r"\d[,，] \d", match[0]):
                several += 1
                ascending += pages[0] <= pages[-1]
    if len(terms) < max(10, 0.5 * sum(_letters(line) > 1 for line in lines)):
        return False
    if any(map(_INDEX_HEADING.fullmatch, lines[:4])) and ascending >= 0.8 * several:
        return True
    return ascending >= max(3, 0.9 * several) and _share_in_order(terms) >= 0.7


def _contents_entries(lines: Sequence[str]) -> list[_Entry]:
    """Titles with the number that follows them, on the same line or on the next."""
    entries = []
    title, has_leader = "", False
    for raw in lines:
        line, leaders = _LEADER.subn(" ", raw)
        line = line.strip()
        page = _PAGE.fullmatch(line) or _PAGE_AT_END.search(line)
        if _LETTER.search(line):
            title, has_leader = line, False
        has_leader |= bool(leaders)
        if page and title and int(page[0]) < _FIRST_YEAR:
            entries.append(_Entry(title, int(page[0]), has_leader))
            title = ""
    return entries


def _lines(text: str) -> list[str]:
    lines = (line.strip() for line in text.split("\n"))
    return [line for line in lines if 0 < len(line) <= _LONGEST_ENTRY]


def _letters(text: str) -> int:
    return sum(map(str.isalpha, text))


def _share_in_order(values: Sequence[Any]) -> float:
    return sum(bool(a <= b) for a, b in pairwise(values)) / (len(values) - 1)
