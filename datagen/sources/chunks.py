"""Long text cut at natural boundaries, to a number of the default embedder's tokens."""

import re
import unicodedata
from bisect import bisect_left
from functools import cache, lru_cache
from typing import Any

from datagen.errors import DatagenError
from datagen.models.hub import model_file
from datagen.settings import DEFAULT_EMBEDDER

_LONGEST_TOKEN = 16  # characters
_UNPRINTABLE = re.compile("\x1b\\[[0-9;]{0,20}m|[\0-\x08\x0e-\x1f\x7f\ud800-\udfff\ufeff]")
_LINE_END = re.compile("\r\n?|[\v\f\x85\u2028\u2029]")
_SOFT_WRAP = re.compile(r"\n(?<=[^\n]{40}\n)(?<![.!?:|]\n)(?=[^\W\d])")
_HEADING = re.compile(r"^(#{1,6} [^\n]{1,200})\n(\n?)", re.MULTILINE)
_UNSPACED_STOP = re.compile("[。！？।؟][」』”）]?")


def tidy(text: str) -> str:
    """The same text however it was saved, so that its id is the same too."""
    text = _UNPRINTABLE.sub("", _LINE_END.sub("\n", text)).replace("\xa0", " ")
    text = "\n".join(line.rstrip() for line in text.split("\n"))
    return unicodedata.normalize("NFC", re.sub(r"\n{3,}", "\n\n", text)).strip()


def chunk_spans(text: str, tokens: int) -> list[tuple[int, int]]:
    """The start and end of each chunk of a tidy text. Only white space lies between them."""
    if len(text.encode()) < tokens or _fits(text, tokens):
        return [(0, len(text))] if text else []
    spans: list[tuple[int, int]] = []
    for start, end in _cuts(text, tokens):
        part = text[start:end]
        start, end = end - len(part.lstrip()), start + len(part.rstrip())
        # The cutter never joins the rest of a long paragraph to a short one beside it.
        if spans and start < end and _fits(text[spans[-1][0] : end], tokens):
            spans[-1] = (spans[-1][0], end)
        elif start < end:
            spans.append((start, end))
    return spans


def _fits(text: str, tokens: int) -> bool:
    """A whole book is not tokenized only to learn that it is too long."""
    return len(text) <= tokens * _LONGEST_TOKEN and count_tokens(text) <= tokens


def _cuts(text: str, tokens: int) -> list[tuple[int, int]]:
    """semchunk cuts at line ends, then tabs, then spaces. It is shown a copy that steers it.

    In the copy, NUL is padding that keeps the offsets, and a tab is a sentence's end.
    """
    from semchunk.semchunk import chunk

    def count(part: str) -> int:
        if len(part) > tokens * _LONGEST_TOKEN:
            return len(part)
        return count_tokens(part.replace("\0", "").replace("\t", ""))

    copy = re.sub(r"(?<= ) ", "\0", text.replace("\t", " "))
    copy = _HEADING.sub(lambda match: match[1] + "\0" * len(match[2]) + " ", copy)
    copy = _UNSPACED_STOP.sub("\\g<0>\t", _SOFT_WRAP.sub(" ", copy))
    added = [match.start() for match in re.finditer("\t", copy)]
    offsets: Any = chunk(copy, tokens, count, memoize=False, offsets=True)[1]
    return [(a - bisect_left(added, a), b - bisect_left(added, b)) for a, b in offsets]


def count_tokens(text: str) -> int:
    """No token spans a space, so words are counted apart, and most come from the cache."""
    return sum(_short_word(word) if len(word) < 40 else _word(word) for word in text.split())


def _word(word: str) -> int:
    return len(_tokenizer().encode(word, add_special_tokens=False))


_short_word = lru_cache(maxsize=200_000)(_word)


@cache
def _tokenizer() -> Any:
    from tokenizers import Tokenizer

    if not (path := model_file(DEFAULT_EMBEDDER, "tokenizer.json")):
        raise DatagenError(
            f"Cutting text into chunks needs the tokenizer of {DEFAULT_EMBEDDER}, which the "
            "Hugging Face Hub did not give. Check the network, then run the same command again."
        )
    tokenizer = Tokenizer.from_file(str(path))
    tokenizer.no_truncation()
    tokenizer.no_padding()
    return tokenizer
