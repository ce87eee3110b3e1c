"""Turn PDFs and other documents into retrieval training data."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from datagen.errors import DatagenError, UsageError

if TYPE_CHECKING:
    from datagen.api import load, mine_negatives, run
    from datagen.search.nearest import top_k
    from datagen.sources.pages import classify_pages
    from datagen.text.cleaning import clean_query

__all__ = [
    "DatagenError",
    "UsageError",
    "classify_pages",
    "clean_query",
    "load",
    "mine_negatives",
    "run",
    "top_k",
]

# Imported on first use, so that the command line and the workers start quickly.
_HOMES = {
    "classify_pages": "sources.pages",
    "clean_query": "text.cleaning",
    "load": "api",
    "mine_negatives": "api",
    "run": "api",
    "top_k": "search.nearest",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'datagen' has no attribute {name!r}")
    return getattr(import_module(f"datagen.{_HOMES[name]}"), name)
