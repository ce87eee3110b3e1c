"""How likely each candidate negative is to be relevant after all."""

from collections.abc import Sequence

import numpy as np

from datagen.search.exact import Floats
from datagen.search.pool import Pool


def choose(
    pool: Pool, text: str, vector: Floats, positives: Sequence[int], found: Sequence[int], n: int
) -> list[int]:
    return list(np.arange(len(found)))
