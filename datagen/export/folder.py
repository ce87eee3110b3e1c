"""An export on disk, replaced in one step.

`load_dataset` reads only the shards that README.md lists, so renaming a new card into place is the
commit. The card ends in a seal, a hash of its own text, which names its manifest and shows whether
somebody has edited it. Only files that a manifest lists are ever deleted.
"""

import hashlib
import json
import os
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout
from pydantic import ValidationError

from datagen.errors import DatagenError, UsageError
from datagen.export.manifest import Manifest

CARD = "README.md"
_WORK = ".datagen-partial"  # hidden, so that no loader looks inside
_SEAL = re.compile(rb"^<!-- datagen ([0-9a-f]{16}) -->$", re.MULTILINE)
_MANIFESTS = "data/datagen-" + "[0-9a-f]" * 16 + ".manifest"


def read_manifest(folder: Path) -> Manifest:
    """Of the export in `folder`, which must be whole."""
    path = _current_manifest(folder)
    manifest = _parse(path) if path else None
    if manifest is None:
        raise UsageError(f"{folder} holds no export. Write one with `datagen export`.")
    for shard in manifest.shards:
        file = folder / shard.path
        if not file.is_file() or file.stat().st_size != shard.size:
            raise DatagenError(f"{file} is missing or damaged. Run `datagen export` again.")
    return manifest


def is_current(folder: Path) -> bool:
    """Whether the folder holds a whole export, and nothing left by an interrupted one."""
    try:
        read_manifest(folder)
    except (DatagenError, OSError):
        return False
    return not (folder / _WORK / "next").exists()


@contextmanager
def staging(folder: Path) -> Iterator[Path]:
    """An empty place to build the next export in. Other writers are kept out meanwhile."""
    _refuse_foreign_card(folder)
    work = folder / _WORK
    work.mkdir(parents=True, exist_ok=True)
    lock = FileLock(work / "lock", timeout=0)
    try:
        lock.acquire()
    except Timeout:
        raise DatagenError(f"Another export is writing to {folder}. Wait for it to end.") from None
    try:
        shutil.rmtree(work / "next", ignore_errors=True)
        _sweep(folder)  # first, as the leftovers may be what filled the disk
        (work / "next").mkdir()
        yield work / "next"
    finally:
        with suppress(OSError):
            _sweep(folder)
            shutil.rmtree(work, ignore_errors=True)
        lock.release()


def publish(staged: Path, folder: Path, manifest: Manifest, card: str) -> None:
    text = card.encode(errors="replace")
    seal = _seal(text)
    (staged / CARD).write_bytes(text + _seal_line(seal))
    listing = json.dumps(manifest.model_dump(), indent=1, ensure_ascii=False, default=str)
    (staged / _manifest_path(seal)).write_bytes(listing.encode(errors="replace"))
    shards = [shard.path for shard in manifest.shards]
    # With no card to list them, `load_dataset` would read whichever shards had arrived so far.
    rest = [*shards, CARD] if (folder / CARD).exists() else [CARD, *shards]
    names = [_manifest_path(seal), *rest]
    for name in names:
        with (staged / name).open("rb+") as file:
            os.fsync(file.fileno())
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
    _refuse_foreign_card(folder)
    for name in names:
        (staged / name).replace(folder / name)


def withdraw(folder: Path) -> None:
    """Removes the export. The card goes last: until then it keeps a part from being loaded."""
    _sweep(folder, keep_current=False)
    (folder / CARD).unlink(missing_ok=True)


def _sweep(folder: Path, keep_current: bool = True) -> None:
    current = _current_manifest(folder) if keep_current else None
    keep = _shard_files(folder, current) if current else set()
    for path in sorted(folder.glob(_MANIFESTS)):
        if path == current:
            continue
        for file in _shard_files(folder, path) - keep:
            file.unlink(missing_ok=True)
            with suppress(OSError):  # it holds other files
                file.parent.rmdir()
        path.unlink()
        with suppress(OSError):
            path.parent.rmdir()


def _shard_files(folder: Path, manifest_path: Path) -> set[Path]:
    manifest = _parse(manifest_path)
    return {folder / shard.path for shard in manifest.shards} if manifest else set()


def _parse(path: Path) -> Manifest | None:
    try:
        return Manifest.model_validate_json(path.read_bytes())
    except (FileNotFoundError, ValidationError):
        return None


def _current_manifest(folder: Path) -> Path | None:
    card = folder / CARD
    seals = _SEAL.findall(card.read_bytes().replace(b"\r", b"")) if card.is_file() else []
    return folder / _manifest_path(seals[-1].decode()) if seals else None


def _refuse_foreign_card(folder: Path) -> None:
    card = folder / CARD
    if os.path.lexists(card):
        text = card.read_bytes()
        body = text[: -len(_seal_line(_seal(b"")))]
        if text != body + _seal_line(_seal(body)):
            raise UsageError(
                f"The export would replace {card}, which was written or edited by somebody else. "
                "Move that file away, or export to another folder with --to."
            )


def _seal(text: bytes) -> str:
    return hashlib.sha256(text).hexdigest()[:16]


def _seal_line(seal: str) -> bytes:
    return f"\n<!-- datagen {seal} -->\n".encode()


def _manifest_path(seal: str) -> str:
    return f"data/datagen-{seal}.manifest"
