"""Takes reasoning, markup, list marks, labels and quotes off a model's reply."""

import json
import re
from collections.abc import Iterator

from datagen.text.phrases import Phrases

# No pattern that could backtrack sees more than this, which keeps cleaning linear.
_MOST_LINES = 30
_LONGEST_LINE = 1500
_MOST_LAYERS = 8

_THOUGHT = "(?:think|thinking|thought|reasoning|analysis|scratchpad)"
_THOUGHT_START = re.compile(rf"\s*[<\[◁]{_THOUGHT}[>\]▷]", re.IGNORECASE)
_THOUGHT_END = re.compile(
    rf"[<\[◁]/{_THOUGHT}[>\]▷]|<\|channel\|>final<\|message\|>", re.IGNORECASE
)
# Joiners stay, as Persian and Indic spelling needs them; so do direction marks where they matter.
_RIGHT_TO_LEFT = re.compile(r"[\u0590-\u08ff]")
_DIRECTION_MARK = re.compile(r"[\u200e\u200f]")
_INVISIBLE = re.compile(r"[\x00-\x08\x0e-\x1f\x7f\xad\u200b\u202a-\u202e\u2060\ufeff\ud800-\udfff]")
# A lone no-break or ideographic space is typography.
_SPACES = re.compile(r"\s{2,}|[^\S \xa0\u202f\u3000]")
_FENCE = re.compile(r"^(?:```|~~~)[a-z]*$")
_TOKEN = r"<\|\w+\|>|</?s>|<(?:eos|bos|pad|end_of_\w+)>|\[/?INST\]|<br ?/?>|\\n"
_TOKENS = re.compile(rf"^(?:{_TOKEN})|(?:{_TOKEN})$|^</?(?:query|question|output|response)>$")
_EMOJI = r"[\u2705\u2728\u2753\u2754\u27a1\u2b50\ufe0f\U0001f300-\U0001faff]"
_BULLET = re.compile(
    rf"^(?:[-*+–—>]+ |[•·・●○◦▪■□▶►→※]|#{{1,6}} |#{{2,6}}|\[[ x]\] |{_EMOJI}+)|{_EMOJI}{{1,9}}$"
    r"|^-(?=[A-Z][a-z]+ |[¿\u3040-\ud7a3])"
)
_NUMBER = re.compile(
    r"(?:[(（\[]?\d{1,2}[)）\]][.:]?|[①-⑳]|\d{1,2}[、．](?!\d)|\d{1,2}(?:\.[-)]|:| [-–]) )\s*"
)
_DOTTED_NUMBER = re.compile(r"\d{1,2}\.(?!\d)\s*")
_LETTER = re.compile(r"\(?(?:[a-eA-E]|[ivIV]{1,3})[.)] ")
# Emphasis opens and closes at a word's edge, unlike 2*3*4, *args and __init__.
_INLINE = [
    re.compile(pattern)
    for pattern in (
        r"(?<![A-Za-z0-9*)])\*{2,3}(?![\s*,)])([^*]+(?:\*[^*]+\*[^*]*)?)(?<![\s(])\*{2,3}"
        r"(?![a-z0-9*])",
        r"(?<![A-Za-z0-9*)])\*(?![\s*.,)])([^*]+)(?<![\s(.])\*(?![A-Za-z0-9*.])",
        r"(?<!\w)__(?![\s_])([^_ ]+ [^_]+|[^_]+[:?])(?<!\s)__(?!\w)",
        r"(?<!\w)_(?![\s_])([^_]+)(?<!\s)_(?!\w)",
        r"(?<!`)`{1,3}([^`]+)`{1,3}(?!`)",
        r"\[([^\[\]]+)\]\((?:https?://|#)[^()\s]*\)",
        r"<(?:b|i|em|strong|u)>([^<>]+)</(?:b|i|em|strong|u)>",
        r"^\*\* ?([^*]+)\*\*$",
        r"^\*([^\s*][^*]+)\*$",
        r"^\*\*((?:[A-Z¿]|[^\x00-\x7f])[^*]*)$",
        r"^([^*]+[?？.。])\*{1,3}$",
        r"^\| ([^|]+) \|$",
    )
]
_ELEMENT = re.compile(r"<(\w+)>(.*)</\1>")
_JSON_FIELD = re.compile(
    r'(?:^|[{,])\s{0,20}"(?:specific|query|question)\w{0,20}" ?: ?("(?:[^"\\\n]|\\.){1,1500}")',
    re.IGNORECASE,
)
_CLOSERS = {
    '"': '"”', "'": "'", "“": '”“"', "”": '”"', "„": '“”"', "‘": "’", "‚": "‘’", "«": "»", "»": "«",
    "‹": "›", "「": "」", "『": "』", "＂": "＂",
}  # fmt: skip
_BRACKETS = {"[": "]", "(": ")", "{": "}", "<": ">", "（": "）", "【": "】"}
QUOTED = re.compile(
    r'(?<![0-9A-Za-z])"[^"]+"|„[^„“”]+[“”]|“[^“”]+”|«[^«»]+»|»[^«»]+«|「[^「」]+」|『[^『』]+』|《[^《》]+》'
    r"|(?<!\w)['‘](?:[^'‘’]|(?<=\w)['’](?=[a-z]))+['’](?![A-Za-z])"
)


def reply_lines(reply: str) -> list[str]:
    """The lines that follow any reasoning, with their spacing tidied."""
    reply = _INVISIBLE.sub("", reply)
    if not _RIGHT_TO_LEFT.search(reply):
        reply = _DIRECTION_MARK.sub("", reply)
    # Chat templates often supply the opening tag, so the closing one is what counts.
    reply = _THOUGHT_END.split(reply)[-1]
    if _THOUGHT_START.match(reply):
        return []
    if field := _JSON_FIELD.search(reply):
        try:
            reply = _INVISIBLE.sub("", json.loads(field[1]))
        except ValueError:
            reply = field[1]
    lines = [line for raw in reply.splitlines() if (line := raw.strip()) and not _FENCE.match(line)]
    return [_SPACES.sub(" ", line)[:_LONGEST_LINE] for line in lines[:_MOST_LINES]]


def undress(line: str, phrases: Phrases, *, listed: bool) -> str:
    """The line's own words. `listed` says that it is one of several numbered lines."""
    for _ in range(_MOST_LAYERS):
        before = line
        line = _BULLET.sub("", _TOKENS.sub("", line)).strip()
        for pattern in _INLINE:
            line = pattern.sub(r"\1", line)
        line = _unnumber(line.strip(), phrases, listed)
        line = phrases["^\u200f?<lead_in>"].sub("", line).strip()
        line = _unwrap(line, phrases).strip()
        if line == before:
            break
    return line


def _unnumber(line: str, phrases: Phrases, listed: bool) -> str:
    if mark := _NUMBER.match(line):
        return line[mark.end() :]
    if mark := _DOTTED_NUMBER.match(line) or _LETTER.match(line):
        rest = line[mark.end() :]
        if phrases.asks(rest) or not rest[:1].isalnum() or phrases["<lead_in>"].match(rest):
            return rest
        # "3. Liga" and "C. elegans" are not list items.
        is_question = rest.endswith(("?", "？", "؟")) and ":" not in rest
        if line[0].isdigit() and (listed or is_question or not phrases["<ordinal>"].match(line)):
            return rest
    return line


def _unwrap(line: str, phrases: Phrases) -> str:
    if element := _ELEMENT.fullmatch(line):
        return element[2]
    first, inner, last = line[:1], line[1:-1].strip(), line[-1:]
    if _BRACKETS.get(first) == last and last not in inner and inner.endswith(("?", "？", '"')):
        return inner
    if first in _CLOSERS:
        return _unquote(line, phrases)
    if line.endswith(('?"', "?”")) and sum(map(line.count, '"“”„')) == 1:
        return line[:-1]
    return line


def _unquote(line: str, phrases: Phrases) -> str:
    end = next(_closing_marks(line), None)
    if end is None:
        unclosed = line[0] != "'" and not any(mark in line[1:] for mark in _CLOSERS[line[0]])
        return line[1:] if unclosed else line
    inner, rest = line[1:end].strip(), line[end + 1 :].strip()
    if rest in ("", ".", ",", "。"):
        return inner
    if rest == "?" and phrases.asks(inner):
        return inner + rest
    # A remark may follow a quoted question, but a query may also open with a quoted title.
    remark = rest[0] in "(（-–—" or rest[0] == line[0] or (rest[0].isupper() and rest[-1] == ".")
    return inner if remark and inner.endswith(("?", "？")) else line


def _closing_marks(line: str) -> Iterator[int]:
    """Where the quote that opens the line may close, past inner quotes and apostrophes."""
    opener, closers = line[0], _CLOSERS[line[0]]
    depth = 0
    for at in range(1, len(line)):
        before, mark, after = line[at - 1], line[at], line[at + 1 : at + 2]
        if mark in "'’" and before.isalpha() and after.isalpha() and after < "\u0250":
            continue
        if mark == opener and (mark not in closers or (before in " (" and after.strip())):
            depth += 1
        elif mark in closers:
            if depth == 0:
                yield at
            depth -= 1
