"""Finding the files that sources name."""

import glob
import os
import unicodedata
from collections.abc import Callable, Container, Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from datagen.errors import UsageError
from datagen.shipped import RECIPES
from datagen.sources import beir, dataset_folders, hub_datasets
from datagen.sources.kinds import suffix_of


class Found(NamedTuple):
    path: Path  # a file, the folder of a `datasets` dataset, or hf:OWNER/NAME
    name: str  # relative to its source
    url: str | None = None
    fetched: str | None = None
    named: bool = False  # the source itself, and not something met inside it


def find_files(
    source: str, suffixes: Container[str], skip_folder: Callable[[Path], bool]
) -> list[Found]:
    """A file, a folder or a pattern. In a folder, hidden files and other kinds are passed over."""
    if hub_datasets.is_hub(source):
        name = "hf:" + ":".join(filter(None, hub_datasets.parse(source)))
        return [Found(Path(name), name, named=True)]
    path = RECIPES / "sample" if source == "datagen:sample" else Path(os.path.expanduser(source))  # noqa: PTH111
    paths = [path] if os.path.lexists(path) else _matches(path, skip_folder)
    if not (source and paths):
        raise UsageError(f"The source {_printable(source)!r} does not exist.")
    found: list[Found] = []
    for match in paths:
        if os.path.isdir(match):  # noqa: PTH112
            found += _walk(match, suffixes, skip_folder)
        elif match == path and not _is_regular(match):
            raise UsageError(f"{_printable(source)} is a pipe or a device. Save it to a file.")
        elif match == path or _is_wanted(match, suffixes):
            found.append(Found(match.absolute(), _printable(match.name), named=match == path))
    return found


def _matches(pattern: Path, skip_folder: Callable[[Path], bool]) -> list[Path]:
    """Unlike `glob.glob`, pathlib does not follow links under `**`, where a loop has no end."""
    fixed = next((n for n, part in enumerate(pattern.parts) if glob.has_magic(part)), None)
    if fixed is None:
        return []
    root = Path(*pattern.parts[:fixed])
    parts = [part if part == "**" else part.replace("**", "*") for part in pattern.parts[fixed:]]
    # *.pdf also means REPORT.PDF.
    stem, dot, suffix = parts[-1].rpartition(".")
    if dot and suffix.isalpha():
        parts[-1] = f"{stem}." + "".join(f"[{c.lower()}{c.upper()}]" for c in suffix)

    @cache
    def passed_over(path: Path) -> bool:
        if path == root:
            return False
        return _is_clutter(path.name) or _skips(path, skip_folder) or passed_over(path.parent)

    return sorted(path for path in root.glob(str(Path(*parts))) if not passed_over(path))


def _skips(path: Path, skip_folder: Callable[[Path], bool]) -> bool:
    return os.access(path, os.X_OK) and skip_folder(path)


def _walk(
    root: Path, suffixes: Container[str], skip_folder: Callable[[Path], bool]
) -> Iterator[Found]:
    real_root = root.resolve()
    visited = {real_root}
    closed: list[OSError] = []

    def found(path: Path, named: bool = False) -> Found:
        name = real_root.name if path == root else path.relative_to(root).as_posix()
        return Found(path.absolute(), _printable(name), named=named)

    for parent, folders, names in os.walk(root, onerror=closed.append, followlinks=True):
        here = Path(parent)
        if whole := _as_dataset(here):
            folders.clear()
            yield found(whole, named=here == root)
            continue
        inner = []
        # Real folders first, so that a link never lends its name to one of them.
        for name in sorted(folders, key=lambda name: ((here / name).is_symlink(), name)):
            folder = (here / name).resolve()
            # A link to a folder above the source would bring in all that lies beside it.
            loops = folder in visited or folder in real_root.parents
            if not (_is_clutter(name) or loops or _skips(folder, skip_folder)):
                visited.add(folder)
                inner.append(name)
        folders[:] = inner
        yield from (found(here / n) for n in sorted(names) if _is_wanted(here / n, suffixes))
    # A folder that would not open is counted as unreadable, like a file.
    yield from (found(Path(error.filename)) for error in closed)


def _as_dataset(folder: Path) -> Path | None:
    """What stands for a folder whose other files, such as queries, are not passages."""
    if beir.is_beir(folder):
        return beir.corpus_file(folder)
    return folder if dataset_folders.is_dataset_folder(folder) else None


def _is_wanted(path: Path, suffixes: Container[str]) -> bool:
    return suffix_of(path) in suffixes and not _is_clutter(path.name) and _is_regular(path)


def _is_regular(path: Path) -> bool:
    """A broken link is kept, to be counted as unreadable; a pipe or a device is not."""
    return os.path.isfile(path) or not os.path.exists(path)  # noqa: PTH110, PTH113


def _is_clutter(name: str) -> bool:
    """Hidden files, macOS resource forks and Office lock files."""
    return name.startswith((".", "~$")) or name == "__MACOSX"


def _printable(name: str) -> str:
    """macOS stores an accent apart from its letter."""
    return unicodedata.normalize("NFC", os.fsencode(name).decode(errors="replace"))
