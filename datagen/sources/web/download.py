"""Reads an answer as a PDF or a web page, by its bytes and within the size limits."""

import hashlib
from collections.abc import AsyncIterator, Callable
from contextlib import AbstractContextManager
from datetime import UTC, datetime
from typing import IO

import anyio.to_thread
import httpx2

from datagen.sources.web.fetch import read_some
from datagen.sources.web.links import links_of
from datagen.sources.web.visits import Miss, Visit, too_large

MAX_PAGE_MB = 20

# Opens a file that takes its place, under the id that the argument then gives, once it is whole.
NewFile = Callable[[Callable[[], str]], AbstractContextManager[IO[bytes]]]


async def read_visit(
    url: str, response: httpx2.Response, *, max_mb: float, new_file: NewFile
) -> Visit:
    if not response.is_success:
        raise _refusal(response.status_code)
    chunks = response.aiter_bytes()
    head = await read_some(chunks, 1024)
    start = head[:1024].removeprefix(b"\xef\xbb\xbf").lstrip().lower()
    marked_up = start.startswith((b"<!doctype html", b"<html"))
    if b"%pdf-" in start and not marked_up:
        return await _read_pdf(url, response, head, chunks, max_mb, new_file)
    if not (marked_up or (start and "html" in response.headers.get("Content-Type", "").lower())):
        raise Miss("not_a_pdf", "is neither a PDF nor a web page.")
    html = head + await read_some(chunks, MAX_PAGE_MB * 10**6 - len(head))
    if len(html) > MAX_PAGE_MB * 10**6:
        raise Miss("page_too_large", f"is a web page of over {MAX_PAGE_MB} MB, the limit.")
    pdfs, pages = await anyio.to_thread.run_sync(links_of, html, url, response.charset_encoding)
    return Visit(url, pdf_links=pdfs, page_links=pages)


async def _read_pdf(
    url: str,
    response: httpx2.Response,
    chunk: bytes | None,
    chunks: AsyncIterator[bytes],
    max_mb: float,
    new_file: NewFile,
) -> Visit:
    announced = response.headers.get("Content-Length", "")
    if announced.isdecimal() and int(announced) > max_mb * 10**6:
        raise too_large(max_mb)
    digest, size, tail = hashlib.sha256(), 0, b""

    def content() -> str:
        return digest.hexdigest()[:24]

    with new_file(content) as file:
        while chunk is not None:
            if (size := size + len(chunk)) > max_mb * 10**6:
                raise too_large(max_mb)
            file.write(chunk)
            digest.update(chunk)
            tail = (tail + chunk[-4096:])[-4096:]
            chunk = await anext(chunks, None)
        # With no length announced, a broken connection looks like the end of the file.
        if not (announced or "Transfer-Encoding" in response.headers or b"%%EOF" in tail):
            raise Miss("truncated", "arrived cut short. Run again to retry it.", transient=True)
    return Visit(url, content(), datetime.now(UTC).date().isoformat(), size)


def _refusal(status: int) -> Miss:
    if status in (401, 407):
        advice = f"needs a login (HTTP {status}). Give it as https://USER:PASSWORD@HOST/PATH."
        return Miss("needs_login", advice, transient=True)
    reason = {403: "forbidden", 404: "not_found", 410: "not_found"}.get(status, "http_error")
    return Miss(reason, f"answered HTTP {status}. Check the address in a browser.")
