"""Files that list URLs, one a line."""

import re
from collections.abc import Iterator
from pathlib import Path

from datagen.errors import UsageError
from datagen.sources.web.urls import is_url
from datagen.text.decoding import decode

MAX_LIST_MB = 100

_ONLY_FOR_LISTS = (".urls", ".list")


def listed_urls(source: str) -> list[str] | None:
    """None for any other source, such as a text document."""
    path = Path(source).expanduser()
    if path.suffix.lower() not in (".txt", *_ONLY_FOR_LISTS):
        return None
    try:
        if not (path.is_file() and _starts_with_url(path)):
            return None
        if path.stat().st_size > MAX_LIST_MB * 10**6:
            raise UsageError(f"{source} is over {MAX_LIST_MB} MB, the limit for a list of URLs.")
        lines = list(_lines(decode(path.read_bytes(), source)))
    except OSError:
        return None  # loading it says why
    stray = next((number for number, line in lines if not _is_one_url(line)), None)
    if stray and path.suffix.lower() in _ONLY_FOR_LISTS:
        raise UsageError(f"{source}, line {stray} is no http(s) URL. Mend it, or put # before it.")
    return None if stray else [line for _, line in lines]


def _starts_with_url(path: Path) -> bool:
    """Spares decoding a large text document. Without its zeros, UTF-16 reads as ASCII."""
    with path.open("rb") as file:
        head = file.read(65_536).replace(b"\0", b"").decode("ascii", "ignore")
    first = next(_lines(head), None)
    return bool(first and (path.suffix.lower() in _ONLY_FOR_LISTS or is_url(first[1])))


def _lines(text: str) -> Iterator[tuple[int, str]]:
    for number, line in enumerate(text.lstrip("\ufeff").splitlines(), 1):
        if line := re.split(r"(?:^|\s)#", line, maxsplit=1)[0].strip().strip('"'):
            yield number, line


def _is_one_url(line: str) -> bool:
    return is_url(line) and (len(line.split()) == 1 or line.lower().endswith(".pdf"))
