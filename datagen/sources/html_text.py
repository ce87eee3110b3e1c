"""The readable text of an HTML page."""

import re
from typing import Any

_UNREAD = (
    "script, style, noscript, template, svg, canvas, iframe, object, nav, button, select, "
    "textarea, dialog, [hidden], [aria-hidden=true], [role=navigation], [role=banner], "
    "[role=contentinfo], [role=search], [style*='display:none'], [style*='display: none'], "
    "div.nav, div.navbar, div.menu, div.breadcrumbs, div#nav, div#menu, div#footer, ul.nav, "
    "ul.navbar, ul.menu, .breadcrumb, .headerlink"
)
_MARGINS = ("header", "footer", "aside")  # the site's, unless they are within the content
_HEADINGS = {f"h{level}": "#" * level + " " for level in range(1, 7)}
_PARAGRAPHS = "p div section article main blockquote pre table ul ol dl figure hr address header"
_BREAKS = {
    **dict.fromkeys([*_PARAGRAPHS.split(), *_MARGINS, *_HEADINGS], 2),
    **dict.fromkeys(["br", "li", "tr", "dt", "dd", "caption", "figcaption", "summary"], 1),
}


def html_text(markup: str) -> str:
    """Paragraphs between blank lines, and headings as in Markdown."""
    from selectolax.lexbor import LexborHTMLParser

    page = LexborHTMLParser(markup)
    unread = {node.mem_id for node in page.css(_UNREAD)}
    mains = [node for node in page.css("main, [role=main]") if node.mem_id not in unread]
    root = mains[0] if len(mains) == 1 and mains[0].text(strip=True) else page.body
    writer = _Writer()
    # A stack, because unclosed tags nest deeper than Python recurses.
    stack: list[tuple[Any, bool, bool]] = [(root, False, False)] if root else []
    while stack:
        node, in_content, in_pre = stack.pop()
        if isinstance(node, int):
            writer.part(node)
        elif node.tag == "-text":
            writer.write(node.text_content or "", in_pre)
        elif node.mem_id not in unread and not _is_margin(node, in_content):
            tag = node.tag
            writer.open(tag)
            stack.append((_BREAKS.get(tag, 0), False, False))
            inside = (in_content or tag in ("main", "article", "section"), in_pre or tag == "pre")
            stack += [(child, *inside) for child in reversed(list(node.iter(include_text=True)))]
    return "".join(writer.parts).lstrip("\n")


def _is_margin(node: Any, in_content: bool) -> bool:
    return node.tag in _MARGINS and not in_content and not node.css_first("h1")


class _Writer:
    """Holds back breaks and marks until there is text to put after them."""

    def __init__(self) -> None:
        self.parts: list[str] = []
        self._breaks, self._mark, self._space = 2, "", ""

    def open(self, tag: str) -> None:
        self._breaks = max(self._breaks, _BREAKS.get(tag, 0))
        self._mark = _HEADINGS.get(tag) or ("- " if tag == "li" else self._mark)
        if tag in ("td", "th"):
            self._space = " | "

    def part(self, breaks: int) -> None:
        if breaks:
            self._breaks, self._mark = max(self._breaks, breaks), ""

    def write(self, text: str, verbatim: bool) -> None:
        text = text if verbatim else re.sub(r"\s+", " ", text)
        words = text if verbatim else text.strip()
        if not verbatim and text.startswith(" "):
            self._space = self._space or " "
        if words:
            self.parts += ["\n" * self._breaks + self._mark if self._breaks else self._space, words]
            self._breaks, self._mark = 0, ""
            self._space = " " if words != text and text.endswith(" ") else ""
