"""Datasets on the Hugging Face Hub, streamed: hf:OWNER/NAME or hf:OWNER/NAME:CONFIG."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from datagen.errors import DatagenError, UsageError
from datagen.settings import LoadSettings
from datagen.sources.dataset_folders import choose_split
from datagen.sources.kinds import Refused, check_rows
from datagen.sources.table import Record, Table
from datagen.sources.table_files import batch_rows

_NAME = re.compile(r"hf:(?://datasets/)?(\w[\w.-]*/\w[\w.-]*)(?:[:/](\w[\w.-]*))?")
_FILE_ON_HUB = re.compile(r"(zip://[^:]*::)?hf://datasets/[^:]*")


def is_hub(source: object) -> bool:
    return str(source).startswith("hf:")


def parse(source: str) -> tuple[str, str | None]:
    """The repository and the config."""
    if not (match := _NAME.fullmatch(source)):
        raise UsageError(f"{source!r} should be hf:OWNER/NAME or hf:OWNER/NAME:CONFIG.")
    return match[1], match[2]


def revision(source: str) -> str:
    from huggingface_hub import HfApi

    repo, _ = parse(source)
    with _hub_errors(source):
        return str(HfApi().dataset_info(repo, timeout=30).sha)


def hub_table(source: str, settings: LoadSettings) -> Table:
    import datasets

    repo, config = parse(source)
    with _hub_errors(source):
        splits = datasets.load_dataset(repo, config, streaming=True)
    split = choose_split(list(map(str, splits)), settings.dataset_split, source)
    if declared := (splits[split].info.splits or {}).get(split):
        check_rows(declared.num_examples, source)
    return Table(source, _streamed(splits[split], source), None)


def dataset_rows(dataset: Any) -> Iterator[Record]:
    """Through Arrow, so that images stay the bytes that were stored."""
    return batch_rows(dataset.with_format("arrow").iter(batch_size=64))


def _streamed(dataset: Any, source: str) -> Iterator[Record]:
    with _hub_errors(source):
        for row in dataset_rows(dataset):
            for cell in () if isinstance(row, Refused) else row.values():
                # In a repository of image files, a row holds only the file's address.
                if isinstance(cell, dict) and cell.keys() == {"bytes", "path"}:
                    cell["bytes"] = cell["bytes"] or _fetch(cell["path"])
            yield row


def _fetch(path: str | None) -> bytes | None:
    if not (path and _FILE_ON_HUB.fullmatch(path)):
        return None
    from datasets.utils.file_utils import xopen

    with xopen(path, "rb") as file:
        return bytes(file.read())


@contextmanager
def _hub_errors(source: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # two libraries, a file system and HTTP share no narrower class
        cause = " ".join(str(error).split())[:400]
        status = getattr(getattr(error, "response", None), "status_code", None)
        if isinstance(error, FileNotFoundError) or status in (401, 403, 404):
            advice = "Check the name and, for a private or gated dataset, HF_TOKEN."
            raise UsageError(f"The Hub would not give {source}. {advice}") from None
        if isinstance(error, ValueError):
            advice = "A config is named as in hf:OWNER/NAME:CONFIG."
            raise UsageError(f"{source} could not be loaded: {cause} {advice}") from None
        advice = "Check the network, then run the same command again."
        raise DatagenError(f"{source} could not be read: {cause} {advice}") from None
