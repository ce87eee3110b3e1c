"""Chat completions as servers really speak them: what to send, and what an answer means."""

import base64
import json
import re
import time
from collections.abc import Mapping
from dataclasses import dataclass, replace
from email.utils import mktime_tz, parsedate_tz
from typing import Any, Literal

from PIL import Image

from datagen.models.generator import Reply, Request

_QUOTA = re.compile(
    r"insufficient_quota|credit_balance_exhausted|billing_not_active|_spend_limit_exceeded"
)
_SCHEMA = re.compile(r"response.?format|json.?schema|json.?object|structured|grammar|guided")


@dataclass(frozen=True, slots=True)
class Dialect:
    """The options that a server has not refused."""

    limit: str
    limit_swapped: bool = False
    format: Literal["json_schema", "json_object"] | None = "json_schema"
    temperature: bool = True

    def body(self, request: Request) -> dict[str, Any]:
        text = "\n\n".join(filter(None, [request.context, request.prompt]))
        content: Any = text
        if request.image:
            with Image.open(request.image) as picture:  # those given to `mine` are of any kind
                kind = picture.get_format_mimetype()
            url = f"data:{kind};base64,{base64.b64encode(request.image.read_bytes()).decode()}"
            content = [
                {"type": "image_url", "image_url": {"url": url}},
                {"type": "text", "text": text},
            ]
        body = {"messages": [{"role": "user", "content": content}], self.limit: request.max_tokens}
        if self.temperature and request.temperature is not None:
            body["temperature"] = request.temperature
        if request.schema and self.format == "json_schema":
            schema = {"name": "reply", "schema": request.schema, "strict": True}
            body["response_format"] = {"type": "json_schema", "json_schema": schema}
        elif request.schema and self.format:
            body["response_format"] = {"type": self.format}
        return body

    def without(self, problem: "Problem", request: Request) -> "Dialect | None":
        """What to try after `problem`, if it may be about an option."""
        message = problem.message.lower()
        about_limit = re.search(r"max_(completion_)?tokens", message) and "too large" not in message
        if problem.rejected and about_limit and not self.limit_swapped:
            other = "max_tokens" if self.limit != "max_tokens" else "max_completion_tokens"
            return replace(self, limit=other, limit_swapped=True)
        if problem.rejected and "temperature" in message and self.temperature:
            return replace(self, temperature=False)
        # Some servers refuse a schema without naming it.
        if (
            request.schema
            and self.format
            and (problem.status in (400, 422) or _SCHEMA.search(message))
        ):
            return replace(self, format="json_object" if self.format == "json_schema" else None)
        return None


@dataclass(frozen=True, slots=True)
class Problem:
    """An answer that is no reply."""

    status: int | None  # None: no answer at all
    message: str
    retry_after: float | None = None
    maybe_billed: bool = False

    @property
    def out_of_quota(self) -> bool:
        return self.status == 402 or bool(_QUOTA.search(self.message))

    @property
    def rejected(self) -> bool:
        """Sending the same request again will not help."""
        return 400 <= (self.status or 0) < 500 and self.status not in (408, 409, 429)

    @property
    def unavailable(self) -> bool:
        """About the server, whichever page was sent."""
        return self.status in (429, 502, 503) or (self.status is None and not self.maybe_billed)


def read_answer(status: int, headers: Mapping[str, str], text: str) -> Reply | Problem:
    try:
        body = json.loads(text)
    except ValueError:
        body = None
    if status == 200 and (reply := _reply(body)):
        return reply
    error = body.get("error") if isinstance(body, dict) else None
    if isinstance(error, dict):
        code = str(error.get("code"))
        status = int(code) if status == 200 and code.isdecimal() else status
        text = " ".join(str(error[key]) for key in ("message", "code", "type") if error.get(key))
    elif text.lstrip().startswith("<"):
        text = "a web page instead of JSON; check that base_url is the API's, usually ending in /v1"
    return Problem(status, text, _retry_after(headers))


def _reply(body: Any) -> Reply | None:
    try:
        choice = body["choices"][0]
        message, usage = choice.get("message") or {}, body.get("usage") or {}
        content, finish = message.get("content") or "", choice.get("finish_reason") or "stop"
        if isinstance(content, list):
            content = "".join(part.get("text") or "" for part in content)
        read = int(usage.get("prompt_tokens") or 0)
        # Some servers count reasoning in the total only.
        written = max(usage.get("completion_tokens") or 0, (usage.get("total_tokens") or 0) - read)
    except (LookupError, TypeError, AttributeError, ValueError):
        return None
    if finish == "error":
        return None
    if message.get("refusal") or finish == "content_filter":
        content, finish = message.get("refusal") or content, "refusal"
    # Half of a surrogate pair, from a reply cut inside an emoji, could not be stored.
    return Reply(str(content).encode(errors="replace").decode(), str(finish), read, int(written))


def _retry_after(headers: Mapping[str, str]) -> float | None:
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1)):
        if re.fullmatch(r"\d+(\.\d+)?", value := headers.get(name, "")):
            return float(value) * unit
    date = parsedate_tz(headers.get("retry-after", ""))
    return mktime_tz(date) - time.time() if date else None
