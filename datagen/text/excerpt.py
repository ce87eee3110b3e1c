"""The part of a page's text that is most worth asking about."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

LENGTH = 700
READ = 20_000  # characters; far more than a page holds

_ADDRESS = re.compile(r"://|www\.|\w@\w|©.{0,3}\w")
_CITATION = re.compile(
    r"\bdoi\b|arXiv|CoRR|ISBN|Proceedings|\b(?:pp\.|pages) \d+[–-]|[\d)]: ?\d+[–-]\d+\."
    r"|\(\d+\): ?\d|[a-z]\. (?:19|20)\d\d[a-c]?\.|[A-Z]\.,? \((?:19|20)\d\d[a-c]?\)\."
)
_CODE = re.compile(r"[={}\\]|<-|\w_\w+\(")
_BROKEN_WORD = re.compile(r"(?<=[^\W\d])[-\xad] ?\n(?=[a-zà-ÿ])")
_SENTENCE_END = re.compile(r"(?<=[^\W\d_]{2}[.?!]|\d\d\.|.[)”\"]\.) (?![a-zà-ÿ\d(])|(?<=[。？！])")
_BULLET = re.compile(r"^[•■▪●◦□▶►*–-]+ ?")
_WORD = re.compile(r"[\u3040-\u30ff\u4e00-\u9fff]{1,2}|[^\W_]+")


@dataclass(frozen=True, slots=True)
class Excerpt:
    text: str = ""
    facts: tuple[str, ...] = ()  # its statements, the most informative first
    pieces: tuple[str, ...] = ()  # all the page's sentences and lines, but for its references
    is_bibliography: bool = False


def words(text: str) -> list[str]:
    return _WORD.findall(unicodedata.normalize("NFKC", text).lower())


def excerpt(text: str) -> Excerpt:
    """The best run of sentences, or on a page with little prose its wordiest lines, in order."""
    whole = _pieces(text)
    pieces = _without_references(whole)
    if len(pieces) < len(whole) / 8:
        return Excerpt(is_bibliography=True)
    counts = Counter(word for word in words(" ".join(pieces)) if len(word) > 4)
    worth = [_worth(piece, counts) for piece in pieces]
    places = range(len(pieces))
    runs = (_fill(pieces, places[start:]) for start in places if worth[start])
    run = max(runs, key=lambda run: sum(worth[at] for at in run), default=[])
    wordiness = [min(sum(word.isalpha() for word in words(piece)), 3) for piece in pieces]
    chosen = [at for at in run if wordiness[at] > 1]
    if sum(len(pieces[at]) for at in run if worth[at]) < LENGTH / 2:
        # Statements first, then headings and labels, then cells and numbers.
        chosen = sorted(_fill(pieces, sorted(places, key=lambda at: (-worth[at], -wordiness[at]))))
    facts = sorted((at for at in chosen if worth[at]), key=lambda at: -worth[at])
    shown = "\n".join(pieces[at] for at in chosen)
    return Excerpt(shown, tuple(pieces[at] for at in facts), tuple(pieces))


def _pieces(text: str) -> list[str]:
    """Sentences where lines run on, and single lines elsewhere, each once."""
    blocks: list[list[str]] = []
    for raw in _BROKEN_WORD.sub("", unicodedata.normalize("NFKC", text[:READ])).splitlines():
        line = "".join(filter(str.isprintable, " ".join(raw.split())))
        if not line or (len(line) < 120 and _ADDRESS.search(line)):
            continue
        if blocks and not _BULLET.match(line) and (line[0].islower() or _runs_on(blocks[-1])):
            blocks[-1].append(line)
        else:
            blocks.append([_BULLET.sub("", line)])
    sentences = (part.strip() for block in blocks for part in _SENTENCE_END.split(" ".join(block)))
    return list(dict.fromkeys(part[:LENGTH] for part in sentences if len(part) > 1))


def _runs_on(block: list[str]) -> bool:
    """Whether its last line stops mid-sentence, as prose does and headings and bullets do not."""
    line = block[-1]
    last = line.rpartition(" ")[2]
    if len(line) < 25 or line.endswith((".", "。")):
        return False
    is_full = len(line) > 0.8 * len(block[-2]) if len(block) > 1 else ". " in line
    return is_full or last.endswith(",") or (last.islower() and len(last) < 4)


def _without_references(pieces: list[str]) -> list[str]:
    """A bibliography names what other works answer. It is where citations come thick and fast."""
    cited = [at for at, piece in enumerate(pieces) if _CITATION.search(piece)]
    listed = {
        at
        for first, third in zip(cited, cited[2:], strict=False)
        if third - first <= 10
        for at in range(first - 2, third + 2)
    }
    return [piece for at, piece in enumerate(pieces) if at not in listed]


def _worth(piece: str, counts: Counter[str]) -> float:
    """Zero unless it states something; more when it has the words that the page keeps using."""
    found = words(piece)
    letters = sum(character.isalpha() or character == " " for character in piece) / len(piece)
    if not 7 <= len(found) <= 60 or letters < 0.75 or piece[0].islower() or piece[-1] in "?:":
        return 0
    if _CITATION.search(piece) or _CODE.search(piece):
        return 0
    doubts = (
        piece[-1] not in ".。",  # a bullet, a caption or a broken sentence
        not piece[0].isalpha(),  # a footnote
        sum(word[0].isupper() for word in piece.split()) > len(found) / 2,  # a title, or names
    )
    usage = sum(min(counts[word], 4) for word in dict.fromkeys(found))
    return 0.4 ** sum(doubts) * letters**3 * usage


def _fill(pieces: list[str], order: Iterable[int]) -> list[int]:
    chosen, room = [], LENGTH
    for at in order:
        room -= len(pieces[at])
        if room < 0:
            break
        chosen.append(at)
    return chosen
