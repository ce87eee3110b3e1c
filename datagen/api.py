"""The Python interface."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

from datagen.export.formats import format_named
from datagen.export.load import load_export
from datagen.pipeline import line
from datagen.pipeline.exporting import refresh
from datagen.pipeline.status import status
from datagen.recipe import RecipeLike, load_recipe
from datagen.store.folder import open_run
from datagen.watch import Watcher

if TYPE_CHECKING:
    from datasets import DatasetDict


def run(
    recipe: RecipeLike, out: str | os.PathLike[str], *, until: str | None = None
) -> dict[str, Any]:
    """Start, resume or extend a run, and return what `datagen status --json` prints.

    `recipe` is a shipped recipe's name, a YAML file or a mapping.
    """
    line.run(load_recipe(recipe), Path(out).expanduser(), until, Watcher())
    return status(Path(out).expanduser())


def load(run: str | os.PathLike[str], format: str = "pairs") -> "DatasetDict":
    """A finished run's splits, ready for the trainer. The format is exported first if need be."""
    format_named(format)
    with open_run(Path(run).expanduser(), wait=True) as folder:
        return load_export(refresh(folder, format), format)
