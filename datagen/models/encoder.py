"""What dense and multi-vector Sentence Transformers models have in common."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal

from datagen.errors import DatagenError
from datagen.models.hub import hide_loading_bars
from datagen.models.precision import speed_up

Role = Literal["query", "document"]
Content = str | Path  # a text, or a picture


def load_model(kind: str, name: str, *, exact: bool = False, **options: Any) -> Any:
    """`kind` is the name of a Sentence Transformers class."""
    import sentence_transformers
    import torch

    hide_loading_bars()
    load = getattr(sentence_transformers, kind)
    try:
        model = load(name, model_kwargs={"dtype": torch.float32}, **options)
    except (OSError, ValueError, ImportError) as error:
        raise DatagenError(f"Could not load {name}: {error}") from error
    return model if exact else speed_up(model)


def prompt_for(model: Any, name: str, role: Role) -> str | None:
    names = ("query",) if role == "query" else ("document", "passage", "corpus")
    declared: str | None = next(filter(None, map(model.prompts.get, names)), None)
    # The E5 family was trained with these prefixes, but its checkpoints do not declare them.
    if not declared and "e5-" in Path(name).name and "instruct" not in name:
        return "query: " if role == "query" else "passage: "
    return declared


def encode(model: Any, name: str, contents: Sequence[Content], role: Role, **options: Any) -> Any:
    """One batch, all text or all pictures."""
    from PIL import Image

    inputs: list[Any] = list(contents)
    if isinstance(contents[0], Path):
        inputs = [Image.open(path).convert("RGB") for path in contents]
    elif model.supports("image"):
        # Unmarked, a text that is a URL or a path would be fetched as a picture.
        inputs = [{"text": text} for text in contents]
    return (model.encode_query if role == "query" else model.encode_document)(
        inputs,
        prompt=prompt_for(model, name, role),
        batch_size=len(inputs),
        show_progress_bar=False,
        **options,
    )
