"""The JSON object in a reply, whatever a model wrapped it in."""

import json
from itertools import islice
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

_Shape = TypeVar("_Shape", bound=BaseModel)
_MAX_OPENINGS = 50


def strict_schema(shape: type[BaseModel]) -> dict[str, Any]:
    """Strict schemas must list every property as required, and may not limit lengths."""
    properties = {
        name: {key: spec[key] for key in ("type", "items") if key in spec}
        for name, spec in shape.model_json_schema()["properties"].items()
    }
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }


def parse_reply(text: str, shape: type[_Shape]) -> _Shape | None:
    # Thinking may hold drafts of the object, and some servers leave out its opening tag.
    answer = text.rpartition("</think>")[2].partition("<think>")[0]
    decoder = json.JSONDecoder(strict=False)
    for start in islice((i for i, c in enumerate(answer) if c == "{"), _MAX_OPENINGS):
        try:
            values, _ = decoder.raw_decode(answer, start)
            return shape.model_validate({key.lower(): value for key, value in values.items()})
        except (ValueError, ValidationError, RecursionError):
            continue
    return None
