"""Plain text, Markdown and HTML files, as chunks."""

import re
from collections.abc import Iterator

from datagen.errors import UsageError
from datagen.records import Passage, SourceFile, content_id
from datagen.settings import LoadSettings
from datagen.sources.chunks import chunk_spans, tidy
from datagen.sources.html_text import html_text
from datagen.sources.kinds import HTML, Refused, suffix_of
from datagen.text.decoding import decode
from datagen.text.language import detect_language

_FRONT_MATTER = re.compile(r"\A---\n[\w-]+:.{0,10000}?\n---(\n|\Z)", re.DOTALL)
_INLINE_IMAGE = re.compile(r"\(data:image/[\w+.-]{1,20};base64,[\w+/=]*\)")


def text_passages(file: SourceFile, settings: LoadSettings) -> Iterator[Passage]:
    text = _read(file)
    if not text:
        raise Refused("empty_file", f"{file.name} holds no readable text.")
    for number, (start, end) in enumerate(chunk_spans(text, settings.chunk_tokens), 1):
        chunk = text[start:end]
        language = detect_language(chunk)
        id = content_id("text", chunk)
        yield Passage(id, file.id, file.id, number, chunk, language=language, span=(start, end))


def _read(file: SourceFile) -> str:
    try:
        text = decode(file.path.read_bytes(), file.name)
    except OSError as error:
        raise Refused("unreadable", f"{file.name} could not be read: {error.strerror}.") from None
    except UsageError as error:
        raise Refused("not_text", str(error)) from None
    if text.count("\0") > len(text) / 10:
        raise Refused("not_text", f"{file.name} is not text. Save it as UTF-8.")
    suffix = suffix_of(file.path)
    if suffix in HTML:
        text = html_text(text)
    elif suffix != ".txt":
        text = _INLINE_IMAGE.sub("()", _FRONT_MATTER.sub("", tidy(text)))
    return tidy(text)
