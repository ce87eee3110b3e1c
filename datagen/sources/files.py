"""Finding the files that sources name."""

import glob
import os
from collections.abc import Callable, Container, Iterator
from pathlib import Path
from typing import NamedTuple

from datagen.errors import UsageError
from datagen.shipped import RECIPES


class Found(NamedTuple):
    path: Path
    name: str  # relative to its source
    url: str | None = None
    fetched: str | None = None


def find_files(
    source: str, suffixes: Container[str], skip_folder: Callable[[Path], bool]
) -> list[Found]:
    """A file, a folder or a pattern. In a folder, hidden files and other kinds are passed over."""
    path = RECIPES / "sample" if source == "datagen:sample" else Path(source).expanduser()
    paths = [path] if path.exists() else map(Path, sorted(glob.glob(str(path), recursive=True)))  # noqa: PTH207
    found: list[Found] = []
    matched = False
    for match in paths:
        matched = True
        if match.is_dir():
            found += _walk(match, suffixes, skip_folder)
        elif match == path or match.suffix.lower() in suffixes:
            found.append(Found(match.absolute(), _printable(match.name)))
    if not (source and matched):
        raise UsageError(f"The source {_printable(source)!r} does not exist.")
    return found


def _walk(
    root: Path, suffixes: Container[str], skip_folder: Callable[[Path], bool]
) -> Iterator[Found]:
    visited = {root.resolve()}
    for parent, folders, names in os.walk(root, followlinks=True):
        inner = []
        # Real folders first, so that a link never lends its name to one of them.
        for name in sorted(folders, key=lambda name: (Path(parent, name).is_symlink(), name)):
            folder = Path(parent, name).resolve()
            # A link to a folder above the source would bring in all that lies beside it.
            loops = folder in visited or folder in root.resolve().parents
            if not (_is_clutter(name) or loops or skip_folder(folder)):
                visited.add(folder)
                inner.append(name)
        folders[:] = inner
        for name in sorted(names):
            path = Path(parent, name)
            # A broken link is kept, to be counted as unreadable; a pipe or a device is not.
            regular = path.is_file() or not os.path.exists(path)  # noqa: PTH110
            if path.suffix.lower() in suffixes and regular and not _is_clutter(name):
                yield Found(path.absolute(), _printable(path.relative_to(root).as_posix()))


def _is_clutter(name: str) -> bool:
    """Hidden files, macOS resource forks and Office lock files."""
    return name.startswith((".", "~$")) or name == "__MACOSX"


def _printable(name: str) -> str:
    return os.fsencode(name).decode(errors="replace")
