"""What an export holds: enough to load it, check it and write its card without the run."""

import re

from pydantic import BaseModel, Field

from datagen.export.source import Provenance
from datagen.settings import Modality

# Named by content, because `load_dataset` caches by file name and would return the old rows.
SHARD_PATH = re.compile(r"^data/[\w-]+/(?:train|test)-\d{5,}-datagen-([0-9a-f]{16})\.parquet$")


def shard_path(config: str, split: str, number: int, sha256: str) -> str:
    return f"data/{config}/{split}-{number:05d}-datagen-{sha256[:16]}.parquet"


class Shard(BaseModel):
    path: str = Field(pattern=SHARD_PATH.pattern)  # so that it cannot point out of the folder
    split: str
    rows: int
    size: int
    sha256: str


class Config(BaseModel):
    name: str
    columns: list[str]
    shards: list[Shard]

    @property
    def rows(self) -> dict[str, int]:
        return {split: sum(s.rows for s in shards) for split, shards in self.splits.items()}

    @property
    def splits(self) -> dict[str, list[Shard]]:
        splits: dict[str, list[Shard]] = {}
        for shard in self.shards:
            splits.setdefault(shard.split, []).append(shard)
        return splits


class Manifest(BaseModel):
    format: str
    modality: Modality
    configs: list[Config]  # the first has a row per query
    languages: list[str]
    left_out: dict[str, int]  # queries, by reason
    provenance: Provenance

    @property
    def shards(self) -> list[Shard]:
        return [shard for config in self.configs for shard in config.shards]
