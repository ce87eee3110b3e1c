"""Similarities on a scale that means the same for every embedder."""

import numpy as np

from datagen.models.embedder import Embed
from datagen.shipped import PROMPTS


def unrelated_similarity(embed: Embed, language: str | None) -> float:
    """The median among shipped questions, which does not drift with the corpus."""
    path = PROMPTS / "unrelated" / f"{language}.txt"
    questions = (path if path.is_file() else path.with_stem("en")).read_text("utf-8").splitlines()
    vectors = embed(questions, "query")
    return float(np.median((vectors @ vectors.T)[np.triu_indices(len(vectors), 1)]))


def raw_similarity(rescaled: float, unrelated: float) -> float:
    """The cosine `s` for which `(s - unrelated) / (1 - unrelated)` is `rescaled`."""
    return unrelated + rescaled * (1 - unrelated)
