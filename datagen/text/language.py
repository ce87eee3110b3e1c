"""Which language a page is in, and whether a query could be in a given one."""

import re
import unicodedata
from collections import Counter
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from datagen.text.language_codes import SCRIPTS, language_code, language_name

__all__ = ["detect_language", "is_plausibly", "language_code", "language_name"]


class _Word(NamedTuple):
    text: str
    script: str


@lru_cache(16_384)
def _script(character: str) -> str:
    if unicodedata.category(character)[0] not in "LM":
        return ""
    name = re.split("[ -]", unicodedata.name(character, ""))[0]
    return {"HIRAGANA": "KANA", "KATAKANA": "KANA", "IDEOGRAPHIC": "CJK"}.get(name, name)


def _words(text: str) -> list[_Word]:
    text = unicodedata.normalize("NFKC", text[:2000])
    return [_Word("".join(run), script) for script, run in groupby(text, _script) if script]


def detect_language(text: str) -> str | None:
    from datagen.text.language_profiles import profiles

    words = _words(text)
    sizes = Counter(word.script for word in words)
    if len(words) < 5:
        return None
    for script, code in (("HANGUL", "ko"), ("KANA", "ja"), ("CJK", "zh")):
        if sizes[script] > 0.1 * len(words):
            return code
    model = profiles()
    return model.languages[int(model.scores([w.text for w in words]).sum(axis=0).argmax())]


def is_plausibly(text: str, language: str) -> bool:
    from datagen.text.language_profiles import profiles

    language = language_code(language)
    words = _words(text)
    own = [word.text for word in words if word.script in SCRIPTS[language]]
    model = profiles()
    if not own or language not in model.languages:
        return bool(own) or not words
    totals = model.scores(own).sum(axis=0)
    return bool(totals.max() - totals[model.languages.index(language)] < 15)


def likeliest_language(text: str, among: tuple[str, ...]) -> str | None:
    return next((code for code in among if is_plausibly(text, code)), None)
