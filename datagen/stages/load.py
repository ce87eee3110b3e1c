"""Load: files become passages."""

from collections.abc import Callable, Iterator, Sequence

from datagen.records import Loaded, SourceFile, content_id
from datagen.settings import LoadSettings
from datagen.sources import pages

SUFFIXES = frozenset(pages.SUFFIXES)


def read_key(file: SourceFile, settings: LoadSettings) -> str:
    """Changes when reading the file again would give other passages."""
    return content_id(pages.READER_VERSION)


def load(
    files: Sequence[SourceFile], settings: LoadSettings, on_count: Callable[[int], None]
) -> Iterator[Loaded]:
    if files:
        yield from pages.read_pages(files, settings, on_count)
