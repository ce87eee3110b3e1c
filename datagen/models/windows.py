"""Long texts as windows that a short-context model reads whole, in batches of even length."""

from collections.abc import Iterator, Sequence
from math import ceil
from typing import Any, NamedTuple

# Small batches stay in a CPU's cache; a GPU wants to be kept full.
_BATCH_TOKENS = {"cpu": 2048}
_ACCELERATOR_BATCH_TOKENS = 32_768
# Attention grows with the square of a window, whatever length a model claims to take.
LONGEST_WINDOW = 2048


class Window(NamedTuple):
    owner: int  # which text it is from
    text: str
    tokens: int


def cut_windows(
    texts: Sequence[str], tokenizer: Any, size: int, whole: bool = True
) -> list[Window]:
    """Equal windows of at most `size` tokens. Without `whole`, the model is left to truncate."""
    offsets = tokenizer(
        list(texts),
        add_special_tokens=False,
        return_offsets_mapping=True,
        truncation=False,
        padding=False,
        verbose=False,
    )["offset_mapping"]
    windows = []
    for owner, (text, spans) in enumerate(zip(texts, offsets, strict=True)):
        if len(spans) <= size or not whole:
            windows.append(Window(owner, text, max(1, min(len(spans), size))))
            continue
        step = ceil(len(spans) / ceil(len(spans) / size))
        for start in range(0, len(spans), step):
            part = spans[start : start + step]
            windows.append(Window(owner, text[part[0][0] : part[-1][1]], len(part)))
    return windows


def batches_by_length(lengths: Sequence[int], device: str) -> Iterator[list[int]]:
    """Indices, longest first, so that little of a batch is padding."""
    budget = _BATCH_TOKENS.get(device, _ACCELERATOR_BATCH_TOKENS)
    order = sorted(range(len(lengths)), key=lambda index: -lengths[index])
    start = 0
    while start < len(order):
        size = max(1, budget // lengths[order[start]])
        yield order[start : start + size]
        start += size
