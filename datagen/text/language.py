"""Which language a page is in, and whether a query could be in a given one."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from itertools import groupby
from typing import TYPE_CHECKING, NamedTuple

from datagen.text.language_codes import GRAMMAR_WORDS, SCRIPTS, language_code, language_name

if TYPE_CHECKING:
    from datagen.text.language_profiles import Profiles

__all__ = ["detect_language", "is_plausibly", "language_code", "language_name"]

_SAMPLE = 2400  # characters read of any text
_FEWEST_WORDS = 5
# Latin terms are common in other scripts' pages, and the reverse is rare.
_OTHER_SCRIPT_SHARE = 0.15
_EAST_ASIAN = frozenset({"CJK", "KANA", "HANGUL"})
_LETTERS_A_WORD = {
    "CJK": 1.7,
    "KANA": 3,
    "HANGUL": 3,
    "THAI": 4,
    "LAO": 4,
    "KHMER": 4,
    "MYANMAR": 4,
}
_SCRIPT_NAMES = {"HIRAGANA": "KANA", "KATAKANA": "KANA", "IDEOGRAPHIC": "CJK"}
# Where several languages share a script and langdetect knows none or one of them.
_USUAL_LANGUAGE = {min(scripts): code for code, scripts in reversed(SCRIPTS.items())}

# Evidence is in nats of log-likelihood.
_MOST_FROM_A_WORD = 6.0
_GRAMMAR_WORD = 7.0
_REJECT_ABOVE = 12.0
_ALLOWANCE_FOR_KEYWORDS = 8.0
_NAME_WEIGHT = 0.15
_CHINESE_GRAMMAR = re.compile("[嗎呢哪這麼們]|什么|多少$|如何|是(?![非正])")
_NOT_PROSE = re.compile(r"[_=@\\{}<>]|://|[A-Za-z][./(\[][A-Za-z]|^-+[A-Za-z]|\(\)")
_CODE_LINE = re.compile(
    r"[{}]\s*$|\);\s*$|\w\(.{0,80}\):?\s*$|\w ?[-+:]?= ?\S|^\s*(?:import|#include) "
)
# Placeholder Latin, and what follows it, would pass for Catalan.
_FILLER = re.compile(r"lorem\s+ipsum\s+dolor.*", re.IGNORECASE | re.DOTALL)


class _Word(NamedTuple):
    text: str
    script: str


def detect_language(text: str) -> str | None:
    """The ISO 639-1 code of a page's text, or None when there is too little prose to tell."""
    lines = _FILLER.sub("", _sample(text)).splitlines()
    prose = [line for line in lines if len(line) > 120 or not _is_code(line)]
    words = _words("\n".join(prose))
    sizes = _sizes(words)
    total = sum(sizes.values())
    if total < _FEWEST_WORDS or (len(prose) * 2 < len(lines) and total < 5 * _FEWEST_WORDS):
        return None
    script = _main_script(words, sizes)
    if script in _EAST_ASIAN:
        return _east_asian(sizes)
    own = [word.text for word in words if word.script == script and len(word.text) > 1]
    if len(own) < _FEWEST_WORDS - 1:
        return None
    if len(_profiles().written_in(script)) < 2:
        return _USUAL_LANGUAGE.get(script)
    return _profiles().clear_winner(own, script)


def is_plausibly(text: str, language: str) -> bool:
    """False only on clear evidence of another language. Names and code are no such evidence."""
    language = language_code(language)
    words = _words(text[:_SAMPLE])
    scripts = SCRIPTS[language]
    own = [word for word in words if word.script in scripts]
    foreign = [word for word in words if word.script not in scripts]
    if not own:
        return all(word.script == "LATIN" and not word.text.islower() for word in foreign) and (
            _grammar(foreign) == 0
        )
    if _is_outweighed(own, foreign, words):
        return False
    if scripts & _EAST_ASIAN:
        return _fits_east_asian(words, language)
    return _evidence_against(own, language) <= _REJECT_ABOVE


def likeliest_language(text: str, among: Sequence[str]) -> str | None:
    """The best fit for a text of any length, unless it is clearly in none of them."""
    words = _words(text[:_SAMPLE])
    sizes = _sizes(words)
    script = _main_script(words, sizes)
    if script in _EAST_ASIAN:
        return code if (code := _east_asian(sizes)) in among else None
    own = [word for word in words if word.script == script]
    known = [code for code in among if own and code in _profiles().written_in(script)]
    against = {code: _evidence_against(own, code) for code in known}
    best = min(against, key=against.__getitem__, default=None)
    return best if best and against[best] <= _REJECT_ABOVE else None


def _profiles() -> "Profiles":
    from datagen.text.language_profiles import profiles

    return profiles()


def _sample(text: str) -> str:
    """Slices from all over a long text, since its start is often a header or an abstract."""
    if len(text) <= _SAMPLE:
        return text
    step, size = len(text) // 6, _SAMPLE // 6
    return "\n".join(text[start : start + size] for start in range(0, 6 * step, step))


def _is_code(line: str) -> bool:
    return line.isascii() and _CODE_LINE.search(line) is not None


@lru_cache(16_384)
def _script(character: str) -> str:
    if unicodedata.category(character)[0] not in "LM":
        return ""
    name = re.split("[ -]", unicodedata.name(character, ""))[0]
    return "" if name in ("MODIFIER", "COMBINING", "VARIATION") else _SCRIPT_NAMES.get(name, name)


def _words(text: str) -> list[_Word]:
    return [
        _Word("".join(run), script)
        for token in unicodedata.normalize("NFKC", text).split()
        if not (token.isascii() and _NOT_PROSE.search(token))
        for script, run in groupby(token, _script)
        if script
    ]


def _sizes(words: list[_Word]) -> dict[str, float]:
    """Roughly how many words each script has. A lone letter is a symbol, as in a formula."""
    sizes: dict[str, float] = {}
    for text, script in words:
        if script in _LETTERS_A_WORD:
            size = len(text) / _LETTERS_A_WORD[script]
        else:
            size = float(len(text) > 1)
        sizes[script] = sizes.get(script, 0) + size
    return sizes


def _main_script(words: list[_Word], sizes: dict[str, float]) -> str:
    others: Counter[str] = Counter()
    for script, size in sizes.items():
        if script != "LATIN":
            others["CJK" if script in _EAST_ASIAN else script] += round(size)
    if not others:
        return "LATIN"
    script, size = others.most_common(1)[0]
    # English prose that quotes another script has grammar words; a run of terms has none.
    is_main = size >= _OTHER_SCRIPT_SHARE * sum(sizes.values()) and size > _grammar(words)
    return script if is_main else "LATIN"


def _east_asian(sizes: dict[str, float]) -> str:
    han, kana, hangul = (sizes.get(script, 0) for script in ("CJK", "KANA", "HANGUL"))
    if hangul > max(kana, 0.2 * han):
        return "ko"
    return "ja" if kana > 0.05 * han else "zh"


def _grammar(words: list[_Word], language: str = "en") -> int:
    """A capital marks a title's word ("The Who"), except in a question word that comes first."""
    texts = [word.text for word in words]
    if texts and texts[0].istitle() and texts[0] != "The":
        texts[0] = texts[0].lower()
    return sum(text in GRAMMAR_WORDS.get(language, ()) for text in texts)


def _is_outweighed(own: list[_Word], foreign: list[_Word], words: list[_Word]) -> bool:
    """Is the wanted script only a term inside a sentence in another one?"""
    others = sum(size for script, size in _sizes(foreign).items() if script != "LATIN")
    if own[0].script == "LATIN":
        return others > _sentence_weight(own)
    size = sum(_sizes(own).values())
    latin = [word for word in foreign if word.script == "LATIN"]
    opens_in_english = words[0].script == "LATIN" and _grammar(words[:1]) > 0
    return others > size or (opens_in_english and _sentence_weight(latin) > 2 * size)


def _sentence_weight(latin: list[_Word]) -> int:
    """Names count for nothing, and grammar words for more than terms."""
    return sum(word.text.islower() and len(word.text) > 1 for word in latin) + 2 * _grammar(latin)


def _fits_east_asian(words: list[_Word], language: str) -> bool:
    sizes = _sizes(words)
    han = "".join(word.text for word in words if word.script == "CJK")
    if language == "zh":
        hiragana = sum("ぁ" <= letter <= "ゖ" for word in words for letter in word.text)
        return hiragana <= 0.2 * len(han)
    if language == "ja" and _east_asian(sizes) == "zh":
        # Japanese keywords may be all kanji, but never simplified ones or Chinese grammar.
        in_japanese_set = len(han.encode("cp932", "ignore")) == 2 * len(han)
        return in_japanese_set and not _CHINESE_GRAMMAR.search(han)
    return True


def _evidence_against(words: list[_Word], language: str) -> float:
    """How much better the best other language explains the words."""
    script = words[0].script
    known = _profiles().written_in(script)
    if len(known) < 2:
        return 0.0
    if language not in known:
        # Without a profile, all that can be recognised is a lapse into English.
        is_english = _grammar(words) > 1 and _evidence_against(words, "en") < 0
        return math.inf if is_english else 0.0
    texts = [word.text for word in words]
    # The first word has a capital anyway.
    weights = [
        1.0 if not text[0].isupper() or (at == 0 and text.istitle()) else _NAME_WEIGHT
        for at, text in enumerate(texts)
    ]
    leads = _profiles().leads_over(language, texts, weights, script, _MOST_FROM_A_WORD)
    # A language without a list may share words with its neighbours, but hardly with English.
    listed = GRAMMAR_WORDS if language in GRAMMAR_WORDS else ["en"]
    grammar = {code: _grammar(words, code) for code in listed}
    return max(
        lead
        + _GRAMMAR_WORD * (grammar.get(rival, 0) - grammar.get(language, 0))
        - _ALLOWANCE_FOR_KEYWORDS * (script == "LATIN" and not grammar.get(rival))
        for rival, lead in leads.items()
    )
