"""Asking a model that is too small for JSON: short plain turns, with checks choosing the reply."""

from collections.abc import Sequence

from datagen.models.generator import Ask, Request
from datagen.prompting import Prompts
from datagen.records import Draft, Page, Query
from datagen.settings import EMBEDDED_MODEL
from datagen.text.excerpt import excerpt
from datagen.text.language import language_name


def writable_languages(model: str) -> frozenset[str] | None:
    return frozenset({"en"}) if model.removeprefix("local:") == EMBEDDED_MODEL else None


def ask_in_turns(
    pages: Sequence[Page], ask: Ask, prompts: Prompts, *, prefills: bool
) -> list[Draft]:
    def request(page: Page, part: str, opener: str, topic: str = "") -> Request:
        code = page.language or "en"
        values = {
            "code": code,
            "language": language_name(code),
            "foreign": False,
            "topic": topic,
            "text": excerpt(page.passage.text).text,
        }
        return Request(
            page.passage.id,
            page.image,
            prompts.render("turns/turn.jinja", part="context", **values),
            prompts.render("turns/turn.jinja", part=part, **values),
            28,
            prefill=opener if prefills else "",
            stop=("?", "\n"),
        )

    topics = [
        r.text.removeprefix("Topic:").strip()
        for r in ask([request(p, "topic", "Topic:") for p in pages])
    ]
    specific = ask([request(page, "specific", "What") for page in pages])
    broad = ask([request(p, "broad", "What", t) for p, t in zip(pages, topics, strict=True)])
    return [
        Draft(p.passage.id, (Query(p.passage.id, s.text, b.text, p.language or "en"),), t)
        for p, t, s, b in zip(pages, topics, specific, broad, strict=True)
    ]
