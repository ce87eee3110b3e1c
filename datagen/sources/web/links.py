"""The links of a web page: those that promise a PDF, and those that may be pages."""

import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import unquote, urljoin, urlsplit

from lxml import etree  # type: ignore[import-untyped]

from datagen.sources.web.urls import normalize

_TARGETS = {
    **dict.fromkeys(["a", "area", "link"], "href"),
    **dict.fromkeys(["embed", "frame", "iframe"], "src"),
    "object": "data",
    "meta": "content",
}
# libxml2 stops at 2,048 open tags, which a list that never closes its <font> or <div> reaches.
_OTHER_TAG = re.compile(
    rf"</?(?!(?:{'|'.join(_TARGETS)}|base|script|style)\b)[a-z][^<>]*>".encode(), re.I
)
_PDF_ADDRESS = re.compile(r"[./=]pdf\b|[/?&=](download|attachment|bitstream|getfile)\b", re.I)
_PDF_LABEL = re.compile(r"(?<![a-z])pdf(?![a-z])", re.I)
_OTHER_FILE = re.compile(
    r"\.(7z|avi|bmp|bz2|css|csv|dmg|docx?|epub|exe|gif|gz|ico|ics|iso|jpe?g|js|json|m4a|mov|mp[34]"
    r"|od[pst]|png|pptx?|rar|rss|svg|tar|tgz|tiff?|txt|wav|web[mp]|woff2?|xlsx?|xml|xz|zip)$",
    re.I,
)


def links_of(html: bytes, url: str, charset: str | None) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Normalized, each once, in the order of the page."""
    root = etree.fromstring(_OTHER_TAG.sub(b" ", html), _parser(html, charset))
    if root is None:
        return (), ()
    base = next((_join(url, tag.get("href")) for tag in root.iterfind(".//base[@href]")), None)
    pdfs: dict[str, None] = {}
    pages: dict[str, None] = {}
    for tag, target in _targets(root):
        link = _join(base or url, target)
        if not link or _OTHER_FILE.search(urlsplit(link).path):
            continue
        if _PDF_ADDRESS.search(unquote(link[link.index("/", 8) :])) or _says_pdf(tag):
            pdfs[link] = None
        elif tag.tag != "link":
            pages[link] = None
    return tuple(pdfs), tuple(link for link in pages if link not in pdfs)


def _parser(html: bytes, charset: str | None) -> Any:
    # libxml2 reads a page's own declaration, but takes one that has none for Latin-1.
    declared = b"charset" in html[:4096].lower() or html.startswith((b"\xff\xfe", b"\xfe\xff"))
    try:
        return etree.HTMLParser(encoding=charset or (None if declared else "utf-8"), huge_tree=True)
    except (LookupError, ValueError):
        return _parser(html, None)


def _targets(root: Any) -> Iterator[tuple[Any, str]]:
    for tag in root.iter(*_TARGETS):
        target = tag.get(_TARGETS[tag.tag], "")
        if tag.tag == "meta" and tag.get("name") != "citation_pdf_url":
            refresh = tag.get("http-equiv", "").lower() == "refresh"
            target = target.partition("=")[2].strip("'\" ") if refresh else ""
        if target and not target.startswith("#"):
            yield tag, target


def _says_pdf(tag: Any) -> bool:
    words = [tag.get(name, "") for name in ("type", "title", "name", "aria-label", "download")]
    label = " ".join([*words, *(text for _, text in zip(range(20), tag.itertext(), strict=False))])
    return "download" in tag.attrib or bool(_PDF_LABEL.search(label))


def _join(base: str, target: str) -> str | None:
    try:
        return normalize(urljoin(base, target.strip().replace("\\", "/")))
    except ValueError:
        return None
