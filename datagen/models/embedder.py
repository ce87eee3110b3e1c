"""Embedders: unit vectors for queries and passages."""

from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, Protocol

import numpy as np
from numpy.typing import NDArray

from datagen.models.hub import takes_images
from datagen.models.precision import fast_dtype
from datagen.models.windows import LONGEST_WINDOW, batches_by_length, cut_windows

Vectors = NDArray[np.float32]
Role = Literal["query", "document"]
Content = str | Path  # a text, or a picture
Embed = Callable[[Sequence[Content], Role], Vectors]

_SPECIAL_TOKENS = 2


class Embedder(Protocol):
    name: str  # part of every vector's key
    takes_images: bool

    def embed(self, contents: Sequence[Content], role: Role) -> Vectors: ...


def unit(vectors: NDArray[Any]) -> Vectors:
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    return np.asarray(vectors / np.maximum(lengths, 1e-12), dtype=np.float32)


class LocalEmbedder:
    """Any Sentence Transformers model. A long text gets the mean of its windows' vectors."""

    def __init__(self, model: str, *, exact: bool = False, windows: bool = True) -> None:
        self.name = f"{model} exact={exact} windows={windows}"
        self._source, self._exact, self._windows = model, exact, windows
        self.takes_images = takes_images(model)

    @cached_property
    def model(self) -> Any:
        import torch
        from sentence_transformers import SentenceTransformer

        dtype = torch.float32 if self._exact else fast_dtype()
        return SentenceTransformer(self._source, model_kwargs={"dtype": dtype})

    def embed(self, contents: Sequence[Content], role: Role) -> Vectors:
        texts = {i: content for i, content in enumerate(contents) if isinstance(content, str)}
        found = dict(zip(texts, self._embed_texts(list(texts.values()), role), strict=True))
        for i, content in enumerate(contents):
            if isinstance(content, Path):
                found[i] = self._embed_picture(content)
        return unit(np.stack([found[i] for i in range(len(contents))]))

    def _embed_picture(self, path: Path) -> Vectors:
        from PIL import Image

        with Image.open(path) as picture:
            return self._encode([picture.convert("RGB")], "document")[0]  # type: ignore[no-any-return]

    def _embed_texts(self, texts: list[str], role: Role) -> list[Vectors]:
        if not texts:
            return []
        tokenizer = self.model.tokenizer
        if not callable(tokenizer):  # a static model, which has no length limit
            return list(self._encode(texts, role))
        prompt = len(tokenizer.tokenize(self._prompt(role) or ""))
        size = min(self.model.max_seq_length or LONGEST_WINDOW, LONGEST_WINDOW)
        windows = cut_windows(texts, tokenizer, size - prompt - _SPECIAL_TOKENS, self._windows)
        sums: dict[int, Any] = {}
        lengths = [window.tokens + prompt + _SPECIAL_TOKENS for window in windows]
        for batch in batches_by_length(lengths, self.model.device.type):
            vectors = self._encode([windows[i].text for i in batch], role)
            for i, vector in zip(batch, vectors, strict=True):
                owner, _, tokens = windows[i]
                sums[owner] = sums.get(owner, 0) + tokens * vector
        return [sums[owner] for owner in range(len(texts))]

    def _prompt(self, role: Role) -> str | None:
        names = ("query",) if role == "query" else ("document", "passage", "corpus")
        declared = next(filter(None, map(self.model.prompts.get, names)), None)
        # The E5 family was trained with these prefixes, but its checkpoints do not declare them.
        if not declared and "e5-" in Path(self._source).name and "instruct" not in self._source:
            return "query: " if role == "query" else "passage: "
        return declared

    def _encode(self, inputs: list[Any], role: Role) -> Vectors:
        encode = self.model.encode_query if role == "query" else self.model.encode_document
        # Marked as text, or a multimodal model would fetch a passage that is a URL or a path.
        marked = [{"text": x} if isinstance(x, str) and self.takes_images else x for x in inputs]
        return unit(
            encode(
                marked, prompt=self._prompt(role), batch_size=len(inputs), show_progress_bar=False
            )
        )
