"""The part of a page's text that is most worth asking about."""

import re
import unicodedata
from collections import Counter
from dataclasses import dataclass

LENGTH = 700
READ = 20_000  # characters; far more than a page holds

_ADDRESS = re.compile(r"://|www\.|\w@\w|©.{0,3}\w")
_CITATION = re.compile(r"\bet al\b|\bdoi\b|arXiv|\bpp\.|\bpages \d|Proceedings|\d:\d+[–-]\d")
_BROKEN_WORD = re.compile(r"(?<=[^\W\d])[-\xad] ?\n(?=[a-zà-ÿ])")
_SENTENCE_END = re.compile(r"(?<=[^\W\d_]{2}[.?!]|\d\d\.|.[)”\"]\.) (?![a-zà-ÿ\d(])|(?<=[。？！])")
_BULLET = re.compile(r"^[•■▪●◦□▶►*–-]+ ?")
_WORD = re.compile(r"[\u3040-\u30ff\u4e00-\u9fff]{1,2}|[^\W_]+")


@dataclass(frozen=True, slots=True)
class Excerpt:
    text: str = ""
    facts: tuple[str, ...] = ()  # its whole sentences, the most informative first


def plain_text(text: str) -> str:
    """Without ligatures, or words broken over lines."""
    return _BROKEN_WORD.sub("", unicodedata.normalize("NFKC", text[:READ]))


def words(text: str) -> list[str]:
    return _WORD.findall(unicodedata.normalize("NFKC", text).lower())


def excerpt(text: str) -> Excerpt:
    """The best run of sentences, or on a page without prose its wordiest lines, in order."""
    pieces = _pieces(text)
    counts = Counter(word for word in words(" ".join(pieces)) if len(word) > 4)
    worth = [_worth(piece, counts) for piece in pieces]
    runs = [
        _fill(pieces, range(start, len(pieces))) for start in range(len(pieces)) if worth[start]
    ]
    chosen = max(runs, key=lambda run: sum(worth[at] for at in run), default=[])
    wordiness = [min(sum(word.isalpha() for word in words(piece)), 3) for piece in pieces]
    chosen = [at for at in chosen if wordiness[at] > 1]
    prose = [at for at in chosen if worth[at]]
    if sum(len(pieces[at]) for at in prose) < LENGTH / 2:
        # The room that is left goes to headings and captions, before cells and numbers.
        rest = sorted(set(range(len(pieces))) - set(prose), key=lambda at: (-wordiness[at], at))
        chosen = sorted(_fill(pieces, prose + rest))
    facts = sorted(prose, key=lambda at: -worth[at])
    return Excerpt("\n".join(pieces[at] for at in chosen), tuple(pieces[at] for at in facts))


def _pieces(text: str) -> list[str]:
    """Sentences where lines run on, and single lines elsewhere, each once."""
    blocks: list[list[str]] = []
    runs_on = False
    for raw in plain_text(text).splitlines():
        line = "".join(filter(str.isprintable, " ".join(raw.split())))
        if not line or (len(line) < 120 and _ADDRESS.search(line)):
            continue
        if blocks and not _BULLET.match(line) and (runs_on or line[0].islower()):
            blocks[-1].append(line)
        else:
            blocks.append([_BULLET.sub("", line)])
        last = line.rpartition(" ")[2]
        runs_on = len(line) > 25 and (last.islower() or last.endswith(",") or len(line) > 70)
    sentences = (part.strip() for block in blocks for part in _SENTENCE_END.split(" ".join(block)))
    return list(dict.fromkeys(part[:LENGTH] for part in sentences if len(part) > 1))


def _worth(piece: str, counts: Counter[str]) -> float:
    """Zero unless it is a sentence of prose; more when it has the words the page keeps using."""
    found = words(piece)
    letters = sum(character.isalpha() or character == " " for character in piece) / len(piece)
    if not 8 <= len(found) <= 60 or letters < 0.8 or piece[-1] not in ".。":
        return 0
    if piece[0].islower() or _CITATION.search(piece):
        return 0
    return letters**4 * sum(min(counts[word], 4) for word in dict.fromkeys(found))


def _fill(pieces: list[str], order: list[int] | range) -> list[int]:
    chosen, room = [], LENGTH
    for at in order:
        room -= len(pieces[at])
        if room < 0:
            break
        chosen.append(at)
    return chosen
