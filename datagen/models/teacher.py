"""Teachers: a relevance score, on any scale, for each (query, passage) pair."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any, Protocol

from datagen.models.precision import fast_dtype
from datagen.models.windows import LONGEST_WINDOW, batches_by_length, cut_windows

Pair = tuple[str, str]
Score = Callable[[Sequence[Pair]], Sequence[float]]

_QUERY_TOKENS = 64  # kept free in each window


class Teacher(Protocol):
    name: str  # part of every score's key

    def score(self, pairs: Sequence[Pair]) -> Sequence[float]: ...


class CrossEncoderTeacher:
    """A long passage scores as its best window does."""

    def __init__(self, model: str) -> None:
        self.name = model

    @cached_property
    def _model(self) -> Any:
        import torch
        from sentence_transformers import CrossEncoder

        return CrossEncoder(
            self.name, activation_fn=torch.nn.Identity(), model_kwargs={"dtype": fast_dtype()}
        )

    def score(self, pairs: Sequence[Pair]) -> list[float]:
        size = min(self._model.max_seq_length, LONGEST_WINDOW) - _QUERY_TOKENS
        windows = cut_windows([passage for _, passage in pairs], self._model.tokenizer, size)
        lengths = [window.tokens + _QUERY_TOKENS // 2 for window in windows]
        best = [float("-inf")] * len(pairs)
        for batch in batches_by_length(lengths, self._model.device.type):
            inputs = [(pairs[windows[i].owner][0], windows[i].text) for i in batch]
            scores = self._model.predict(inputs, batch_size=len(batch), show_progress_bar=False)
            for i, score in zip(batch, scores, strict=True):
                best[windows[i].owner] = max(best[windows[i].owner], float(score))
        return best
