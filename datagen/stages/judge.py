"""A model's opinion of a query beside a page, for the filter, the miner and the teacher."""

from collections.abc import Sequence
from dataclasses import replace
from math import sqrt
from typing import TypeVar

from pydantic import BaseModel, Field

from datagen.models.generator import Ask, Request
from datagen.models.json_reply import parse_reply, strict_schema
from datagen.prompting import Prompts
from datagen.records import Page
from datagen.stages.generate import page_context

PARTLY_ANSWERS, ANSWERS = 2, 3
_CONTEXT_CHARS = 4000


class QueryVerdict(BaseModel):
    answered: bool
    standalone: bool


class Relevance(BaseModel):
    relevance: int = Field(ge=0, le=3)


Verdict = TypeVar("Verdict", QueryVerdict, Relevance)
_PROMPTS = {QueryVerdict: "judge_query.jinja", Relevance: "judge_relevance.jinja"}


def judge(
    cases: Sequence[tuple[str, Page]],
    shape: type[Verdict],
    ask: Ask,
    prompts: Prompts,
    max_tokens: int,
) -> list[Verdict | None]:
    """None where two replies gave no verdict."""
    requests = [
        Request(
            page.passage.id,
            page.image,
            page_context(page, prompts, _CONTEXT_CHARS),
            prompts.render(_PROMPTS[shape], query=query),
            max_tokens,
            schema=strict_schema(shape),
        )
        for query, page in cases
    ]
    verdicts = [parse_reply(reply.text, shape) for reply in ask(requests)]
    again = [index for index, verdict in enumerate(verdicts) if verdict is None]
    retries = [replace(requests[index], attempt=1, max_tokens=4 * max_tokens) for index in again]
    for index, reply in zip(again, ask(retries), strict=True):
        verdicts[index] = parse_reply(reply.text, shape)
    return verdicts


def wilson_interval(hits: int, trials: int, z: float = 1.96) -> tuple[float, float]:
    centre = (hits + z * z / 2) / (trials + z * z)
    reach = z * sqrt(hits * (trials - hits) / trials + z * z / 4) / (trials + z * z)
    return max(0.0, centre - reach), min(1.0, centre + reach)
