"""Reads an export back, ready for the trainer."""

import glob
from pathlib import Path
from typing import TYPE_CHECKING

from datagen.errors import UsageError
from datagen.export.folder import read_manifest
from datagen.export.formats import format_named
from datagen.export.manifest import Config, Manifest

if TYPE_CHECKING:
    from datasets import DatasetDict


def load_export(folder: Path, format: str) -> "DatasetDict":
    """Ids are resolved as rows are read, so `ids` yields the columns of `distillation`."""
    layout = format_named(format)
    manifest = read_manifest(folder)
    if manifest.format != format:
        raise UsageError(f"{folder} holds the {manifest.format} format, not {format}.")
    rows, *lookups = (_load(folder, config) for config in manifest.configs)
    if layout.lookups:
        from sentence_transformers.util import resolve_ids

        queries, documents = (lookup["train"] for lookup in lookups)
        columns = {
            "query_id": (queries, "query_id", "text"),
            "document_ids": (documents, "document_id", manifest.modality),
        }
        rows.set_transform(resolve_ids(columns))
    return rows


def loading_snippet(folder: Path) -> str:
    """Python that loads the export in `folder` as `dataset`, from any working directory."""
    manifest, path = read_manifest(folder), str(folder.resolve())
    if glob.escape(path) != path:  # `load_dataset` cannot open a folder such as "runs [old]"
        return (
            "from pathlib import Path\nfrom datagen.export.load import load_export\n\n"
            f"dataset = load_export(Path({path!r}), {manifest.format!r})"
        )
    return loading_lines(manifest, path)


def loading_lines(manifest: Manifest, location: str | None) -> str:
    """Python that needs no datagen, for a folder, a Hub repo or (None) the working directory."""
    name = manifest.configs[0].name
    # `load_dataset(".")` fails for want of a dataset name.
    head, path = ("", repr(location)) if location else ("import os\n", "os.getcwd()")
    head += "from datasets import load_dataset"
    if not format_named(manifest.format).lookups:
        return f"{head}\n\ndataset = load_dataset({path}, {name!r})"
    return f"""\
{head}
from sentence_transformers.util import resolve_ids

path = {path}
queries = load_dataset(path, 'queries', split='train')
documents = load_dataset(path, 'documents', split='train')
dataset = load_dataset(path, {name!r})
dataset.set_transform(resolve_ids({{
    'query_id': (queries, 'query_id', 'text'),
    'document_ids': (documents, 'document_id', {manifest.modality!r}),
}}))"""


def _load(folder: Path, config: Config) -> "DatasetDict":
    from datasets import Dataset, DatasetDict

    # `datasets` takes every path for a pattern. Unlike `load_dataset("parquet")`, `from_parquet`
    # sends no download count over the network.
    splits = {
        split: Dataset.from_parquet(
            [glob.escape(str(folder.resolve() / shard.path)) for shard in shards], split=split
        )
        for split, shards in config.splits.items()
    }
    return DatasetDict(splits)
