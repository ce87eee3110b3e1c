"""Joins a page's lines into text, and tells a usable text layer from a garbled one."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence

from datagen.sources.sheet import Line

_CJK = re.compile("[\u3000-\u30ff\u3400-\u9fff\uac00-\ud7af\ufe10-\ufe4f\uff00-\uffef]")
_UNMAPPED = re.compile("[\x00-\x08\x0b\x0e-\x1f\x7f-\x9f\ud800-\uf8ff\ufffd-\uffff]")
_LEADER = re.compile(r"([.·…_*=#~+-])(?: ?\1){3,}")
# Ligatures, and the joined forms of Arabic letters, match nothing that a person would type.
_PRESENTATION_FORMS = re.compile("[\ufb00-\ufdff\ufe70-\ufefc\u2f00-\u2fd5]+")
_LATIN_WORD = re.compile(r"[A-Za-z]{3,}")
_VOWEL = re.compile("[aeiouyAEIOUY]")
_MISREAD_UTF8 = re.compile("[ÃÂÐÑ][\x80-\xbf]|â€")
_MIN_SAMPLE = 12


def join_columns(lines: Sequence[Line]) -> list[Line]:
    """Vertical writing often extracts as one character a line. Makes each column a line."""
    joined: list[Line] = []
    in_column = False
    for line in lines:
        single = len(line.text) == 1
        if single and in_column and _is_below(joined[-1], line):
            (left, top, right, _), text = joined[-1]
            box = (min(left, line.box[0]), top, max(right, line.box[2]), line.box[3])
            joined[-1] = Line(box, text + line.text)
        else:
            joined.append(line)
            in_column = single and bool(_CJK.match(line.text))
    return joined


def _is_below(column: Line, character: Line) -> bool:
    left, top, right, bottom = character.box
    overlaps = left < column.box[2] and right > column.box[0]
    return overlaps and abs(top - column.box[3]) < bottom - top


def tidy(line: str) -> str:
    line = _PRESENTATION_FORMS.sub(lambda forms: unicodedata.normalize("NFKC", forms[0]), line)
    return unicodedata.normalize("NFC", " ".join(_UNMAPPED.sub("", line).split()))


def is_garbled(text: str) -> bool:
    """Whether the fonts map their glyphs to characters other than those that they show."""
    # A symbol font's bullets are unmapped on many a sound page, so lone signs do not count.
    words = [word for word in _LEADER.sub(" ", text).split() if len(word) > 1]
    characters = "".join(words)
    if not characters:
        return not tidy(text) and bool(text.strip())
    return (
        len(_UNMAPPED.findall(characters)) > 0.15 * len(characters)
        or len(_MISREAD_UTF8.findall(characters)) > 0.1 * len(characters)
        or _is_false_chinese(characters)
        or _is_symbol_soup(characters)
        or _is_shifted_latin(text)
    )


def _is_false_chinese(characters: str) -> bool:
    """Latin text read as two-byte codes lands on ideographs, but on ones that nobody uses."""
    ideographs = re.findall("[\u3400-\u9fff]", characters)
    if len(ideographs) < max(_MIN_SAMPLE, 0.3 * len(characters)):
        return False
    swapped = sum(not ord(ideograph) & 0xFF for ideograph in ideographs if ideograph != "一")
    rare = sum(not _is_everyday(ideograph) for ideograph in ideographs)
    return swapped > 0.5 * len(ideographs) or rare > 0.35 * len(ideographs)


def _is_everyday(ideograph: str) -> bool:
    """In the first level of the Chinese, Taiwanese or Japanese national character set."""
    first_levels = (("gb2312", b"\xd8"), ("big5", b"\xc7"), ("euc_jp", b"\xd0"))
    return any(b"\xa0" < ideograph.encode(name, "ignore") < end for name, end in first_levels)


def _is_symbol_soup(characters: str) -> bool:
    """Glyph numbers read as characters give punctuation, or accented letters and little else."""
    if len(characters) < 4 * _MIN_SAMPLE:
        return False
    counts = Counter(characters)
    accented = sum(n for c, n in counts.items() if "\xa1" <= c <= "\u024f")
    signs = sum(n for c, n in counts.items() if c in "!\"#$%&'*+;<=>?@[\\]^`{}~")
    return accented > 0.6 * len(characters) or signs > 0.4 * len(characters)


def _is_shifted_latin(text: str) -> bool:
    """Letters swapped for others leave many words with no vowel, which no language does."""
    words = _LATIN_WORD.findall(text)
    letters = "".join(words)
    if len(set(words)) < _MIN_SAMPLE or len(letters) < 0.4 * len(text):
        return False
    mute = sum(not _VOWEL.search(word) for word in words)
    return mute > 0.25 * len(words) and len(_VOWEL.findall(letters)) < 0.22 * len(letters)
