"""What a request for a URL comes to."""

from typing import NamedTuple


class Miss(Exception):
    """Nothing usable came. `advice` is a sentence without its subject, the URL."""

    def __init__(self, reason: str, advice: str, *, transient: bool = False) -> None:
        super().__init__(reason, advice)
        self.reason, self.advice, self.transient = reason, advice, transient


class Visit(NamedTuple):
    """A PDF has `content`, a miss has a `reason`, and anything else is a web page."""

    url: str  # after redirects
    content: str = ""  # the id of the bytes
    fetched: str = ""
    size: int = 0
    pdf_links: tuple[str, ...] = ()
    page_links: tuple[str, ...] = ()
    reason: str = ""
    advice: str = ""
    transient: bool = False


class Inspection(NamedTuple):
    """What a downloaded file turned out to be."""

    languages: tuple[str, ...] = ()  # none when there is too little text to tell
    reason: str = ""  # why it cannot be read
    advice: str = ""


def too_large(max_mb: float) -> Miss:
    return Miss("too_large", f"is over {max_mb:g} MB. Raise crawl.max_mb to allow it.")
