"""Joins a page's lines into text, and tells a usable text layer from a garbled one."""

from collections.abc import Sequence

from datagen.sources.sheet import Line


def join_lines(lines: Sequence[Line]) -> str:
    return "\n".join(line.text for line in lines)


def is_garbled(text: str) -> bool:
    return text.count("\ufffd") > 0.1 * len(text)
