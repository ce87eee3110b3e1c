"""Generate: a description, a broad query and a specific query for each page, as JSON."""

import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from pydantic import BaseModel, ConfigDict, Field

from datagen.models.generator import Ask, Reply, Request
from datagen.models.json_reply import parse_reply, strict_schema
from datagen.prompting import Prompts
from datagen.records import Draft, Page, Passage, Query
from datagen.settings import GenerateSettings
from datagen.text.cleaning import clean_query
from datagen.text.language import language_name

_ATTEMPTS = 2
_LONGEST_PASSAGE = 24_000  # characters of a text passage that the model is shown
_EXAMPLES = 5


class Written(BaseModel):
    model_config = ConfigDict(str_strip_whitespace=True)

    description: str
    broad: str = Field(min_length=1)
    specific: str = Field(min_length=1)


_SCHEMA = strict_schema(Written)


@dataclass
class _Sheet:
    """What has been written about a page so far."""

    page: Page
    queries: dict[int, Query] = field(default_factory=dict)
    description: str = ""
    problem: str = ""  # with the latest reply
    reply: str = ""


def draw(mix: Mapping[str, float], *lot: object) -> str:
    """The same lot draws the same name, whatever else is in the run."""
    names = sorted(mix)
    return random.Random(repr(lot)).choices(names, [mix[name] for name in names])[0]


def page_context(page: Page, prompts: Prompts, context_chars: int) -> str:
    text = page.passage.text[: context_chars if page.image else _LONGEST_PASSAGE]
    return prompts.render("context.jinja", text=text, has_image=bool(page.image))


def ask_for_json(
    pages: Sequence[Page], ask: Ask, prompts: Prompts, settings: GenerateSettings
) -> list[Draft]:
    """A request a query, so that asking for more queries later buys only the new ones."""
    sheets = [_Sheet(page) for page in pages]
    for number in range(settings.queries_per_page):
        blanks = [(sheet, _blank_query(sheet.page, number, settings)) for sheet in sheets]
        for attempt in range(_ATTEMPTS):
            requests = [_request(*blank, attempt, prompts, settings) for blank in blanks]
            for (sheet, blank), reply in zip(blanks, ask(requests), strict=True):
                _read(sheet, blank, reply)
            blanks = [(sheet, blank) for sheet, blank in blanks if sheet.problem]
    return [
        Draft(sheet.page.passage.id, tuple(sheet.queries.values()), sheet.description)
        if sheet.queries
        else Draft(sheet.page.passage.id, reason=sheet.problem, detail=sheet.reply[:500])
        for sheet in sheets
    ]


def _blank_query(page: Page, number: int, settings: GenerateSettings) -> Query:
    passage, language = page.passage, page.language
    if settings.languages:
        language = draw(settings.languages, "language", passage.id, number)
    style = draw(_styles(passage, settings), "style", passage.id, number)
    return Query(passage.id, "", language=language, style=style, number=number)


def _styles(passage: Passage, settings: GenerateSettings) -> dict[str, float]:
    """A page of prose has no chart to ask about."""
    possible = {
        str(style): weight
        for style, weight in settings.styles.items()
        if style != "visual" or passage.type != "text"
    }
    return possible or {"question": 1}


def _request(
    sheet: _Sheet, blank: Query, attempt: int, prompts: Prompts, settings: GenerateSettings
) -> Request:
    page, language = sheet.page, blank.language and language_name(blank.language)
    count = min(_EXAMPLES, len(settings.examples))
    prompt = prompts.render(
        "generate.jinja",
        has_image=bool(page.image),
        page_type=page.passage.type,
        language=language,
        style=blank.style,
        domain=settings.domain,
        examples=random.Random(blank.id).sample(settings.examples, count),
        earlier=[query.text for query in sheet.queries.values() if query.number < blank.number],
    )
    if attempt:
        prompt += "\n\n" + prompts.render("retry.jinja", reason=sheet.problem, language=language)
    # A reasoning model can spend the whole limit before it writes a word.
    room = 4 if attempt and sheet.problem == "truncated" else 1
    return Request(
        page.passage.id,
        page.image,
        page_context(page, prompts, settings.context_chars),
        prompt,
        settings.max_tokens * room,
        settings.temperature,
        _SCHEMA,
        attempt=attempt,
    )


def _read(sheet: _Sheet, blank: Query, reply: Reply) -> None:
    """A query that cleaning will reject is kept until a better one comes, to be counted there."""
    sheet.reply = reply.text
    written = parse_reply(reply.text, Written)
    if written is None:
        refused = clean_query(reply.text, None).reason == "refusal"
        reasons = {"length": "truncated", "refusal": "refusal"}
        sheet.problem = reasons.get(reply.finish_reason, "refusal" if refused else "invalid_reply")
        return
    sheet.problem = clean_query(written.specific, blank.language).reason or ""
    sheet.queries[blank.number] = replace(blank, text=written.specific, broad=written.broad)
    if not blank.number or not sheet.description:
        sheet.description = written.description
