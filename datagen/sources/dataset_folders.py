"""Folders that `datasets` saves or loads, as lists of table files."""

import json
import os
import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any

import yaml

from datagen.sources.kinds import TABLES, Refused, suffix_of

Splits = dict[str, list[Path]]
PASSAGE_CONFIGS = ("corpus", "documents")

_SPLIT_FILE = re.compile(r"(train|test|validation|valid|val|dev)(?:[-_]\d[^.]*)?\.", re.IGNORECASE)
_SHARD = re.compile(r"(\w+)-\d{5}-of-\d{5}")
_FRONT_MATTER = re.compile(rb"(?:\xef\xbb\xbf)?---\r?\n(.*?)\n---", re.DOTALL)


def is_dataset_folder(folder: Path) -> bool:
    return bool(_configs(folder))


def dataset_splits(folder: Path, name: str, preferred: Sequence[str] = ()) -> Splits:
    """Those of a `preferred` config, or else of the default one."""
    configs = _configs(folder)
    for config in (*preferred, "default", *(configs if len(configs) == 1 else ())):
        if config in configs:
            return configs[config]
    raise Refused(
        "no_config",
        f"{name} has no default config. Its configs: {', '.join(configs)}. "
        "Give the folder or files of one as the source.",
    )


def choose_split(splits: Collection[str], wanted: str | None, name: str) -> str:
    if list(splits) == [""]:  # saved without a name
        return ""
    split = wanted or (next(iter(splits)) if len(splits) == 1 else "train")
    if split not in splits:
        raise Refused(
            "no_split",
            f"{name} has no split called {split!r}. Its splits: {', '.join(splits)}. "
            "Name one with --set load.dataset_split=NAME.",
        )
    return split


def _configs(folder: Path) -> dict[str, Splits]:
    try:
        if saved := _saved(folder):
            return {"default": saved}
        return _declared(folder) or _by_file_name(folder)
    # Such names are common, and what does not parse as a dataset's is an ordinary file.
    except (OSError, ValueError, LookupError, TypeError, AttributeError, yaml.YAMLError):
        return {}


def _saved(folder: Path) -> Splits:
    """The layout of `save_to_disk`. Caches lie beside the shards, so the listing decides."""

    def shards(part: Path) -> list[Path]:
        state = json.loads((part / "state.json").read_bytes())
        return [part / Path(file["filename"]).name for file in state["_data_files"]]

    if (listing := folder / "dataset_dict.json").is_file():
        splits = json.loads(listing.read_bytes())["splits"]
        return {split: shards(folder / Path(split).name) for split in splits}
    if (folder / "state.json").is_file() and (folder / "dataset_info.json").is_file():
        return {"": shards(folder)}
    return {}


def _declared(folder: Path) -> dict[str, Splits]:
    """The configs of a dataset card."""
    if not (card := folder / "README.md").is_file():
        return {}
    with card.open("rb") as file:
        front = _FRONT_MATTER.match(file.read(1 << 22))
    if not front or b"configs" not in front[1]:
        return {}
    configs = {}
    for config in yaml.safe_load(front[1]).get("configs", ()):
        splits: Splits = defaultdict(list)
        for entry in _listed(config.get("data_files", "**/*")):
            named = entry if isinstance(entry, dict) else {"split": "train", "path": entry}
            for pattern in _listed(named["path"]):
                if tables := _matching(folder, Path(config.get("data_dir", ""), pattern)):
                    splits[str(named["split"])] += tables
        if splits:
            configs[str(config["config_name"])] = dict(splits)
            if config.get("default"):
                configs["default"] = dict(splits)
    return configs


def _matching(folder: Path, pattern: Path) -> list[Path]:
    if pattern.is_absolute() or ".." in pattern.parts:
        return []
    paths = folder.glob(str(pattern / "*" if pattern.name == "**" else pattern))
    return sorted(path for path in paths if suffix_of(path) in TABLES and path.name[0] != ".")


def _by_file_name(folder: Path) -> dict[str, Splits]:
    """Nothing but a card and files such as train.csv or data/test-00000-of-00002.parquet."""
    splits: Splits = defaultdict(list)
    places = [folder]
    for place in places:
        with os.scandir(place) as entries:
            for entry in entries:
                if entry.name.startswith((".", "README", "LICENSE", "dataset_info")):
                    continue
                if place is folder and entry.name == "data" and entry.is_dir():
                    places.append(Path(entry))
                    continue
                match = _SPLIT_FILE.match(entry.name) or (
                    place is not folder and _SHARD.match(entry.name)
                )
                if not match or suffix_of(Path(entry)) not in TABLES:
                    return {}
                splits[match[1].lower()].append(Path(entry))
    return {"default": {split: sorted(splits[split]) for split in sorted(splits)}} if splits else {}


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]
