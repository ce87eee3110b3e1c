"""The cleaner's phrase lists, from prompts/phrases/. common.yaml there explains the format."""

import re
import threading
from functools import cache

import yaml

from datagen.shipped import PROMPTS

FOLDER = PROMPTS / "phrases"
_COMPILING = threading.Lock()
_LIST_NAME = re.compile(r"(?<!\?P)<([a-z_]+)>")
# Whatever the query's language, a model may frame it in English.
_ALSO_IN_ENGLISH = frozenset(
    {"label", "answer", "greeting", "preamble", "chatter", "refusal", "placeholder"}
)


class Phrases:
    """One language's lists. Each is compiled when first used, as few queries need them all."""

    def __init__(self, language: str | None) -> None:
        self._language = language if language in languages() else "other"
        self._lists = _read("common") | _read(self._language)
        self._compiled: dict[str, re.Pattern[str]] = {}

    def __getitem__(self, template: str) -> re.Pattern[str]:
        """A pattern in which each <name> stands for any phrase of that list."""
        if template not in self._compiled:
            with _COMPILING:  # threads that wait here then find it in re's own cache
                self._compiled[template] = re.compile(self._expand(template), re.IGNORECASE)
        return self._compiled[template]

    def whole(self, name: str) -> re.Pattern[str]:
        """The list's phrases, except as part of a longer word."""
        return self[f"<edge><{name}><edge>"]

    def occur(self, name: str, text: str) -> bool:
        return self.whole(name).search(text) is not None

    def asks(self, sentence: str) -> bool:
        """Is it worded as a question or a request, whatever its last mark?"""
        return self.occur("asking", sentence)

    def _expand(self, template: str) -> str:
        return _LIST_NAME.sub(lambda found: self._alternatives(found[1]), template)

    def _alternatives(self, name: str) -> str:
        lines = self._lists.get(name, "").replace("'", "['’]").splitlines()
        choices = [self._expand(line) for line in lines]
        if name in _ALSO_IN_ENGLISH and self._language != "en":
            choices.append(phrases_for("en")._alternatives(name))
        return f"(?:{'|'.join(choices)})" if choices else "(?!)"


@cache
def phrases_for(language: str | None) -> Phrases:
    return Phrases(language)


@cache
def languages() -> tuple[str, ...]:
    return tuple(sorted(path.stem for path in FOLDER.glob("??.yaml")))


@cache
def _read(name: str) -> dict[str, str]:
    lists: dict[str, str] = yaml.safe_load((FOLDER / f"{name}.yaml").read_bytes())
    return lists
