"""Search engines: a term and a language in, one page of URLs out."""

import json
import os
from collections.abc import Callable
from typing import Any, NamedTuple
from urllib.parse import parse_qsl, urlencode, urlsplit

from datagen.errors import UsageError
from datagen.settings import CrawlSettings
from datagen.sources.web.urls import normalize
from datagen.sources.web.visits import Miss

BRAVE_KEY = "BRAVE_API_KEY"
MAX_RESULT_PAGES = 20

_BRAVE_URL = "https://api.search.brave.com"
_BRAVE_PATH = "/res/v1/web/search"
_BRAVE_PAGES = 10
_BRAVE_LANGUAGES = {"ja": "jp", "no": "nb", "pt": "pt-br", "zh": "zh-hans"}
# The country that ddgs searches from, where its code is not the language's own.
_COUNTRIES = {
    **{"ar": "xa", "ca": "ct", "cs": "cz", "da": "dk", "el": "gr", "en": "us", "et": "ee"},
    **{"fa": "ir", "he": "il", "hi": "in", "ja": "jp", "ko": "kr", "ms": "my", "pt": "br"},
    **{"sl": "si", "sv": "se", "tl": "ph", "uk": "ua", "ur": "pk", "vi": "vn", "zh": "cn"},
    **dict.fromkeys(["bn", "gu", "kn", "ml", "mr", "pa", "ta", "te"], "in"),
}

Get = Callable[[str], tuple[int, bytes]]  # the status and the body


class Results(NamedTuple):
    urls: list[str]
    more: bool


def engine_url(settings: CrawlSettings) -> str | None:
    """Where to send a search. The user may give the server's address or the endpoint's own."""
    given = settings.engine_url or (_BRAVE_URL if settings.engine == "brave" else "")
    if not (url := normalize(given)):
        return None
    parts = urlsplit(url)
    path = parts.path.rstrip("/")
    if not path.endswith("/search"):
        path += _BRAVE_PATH if settings.engine == "brave" else "/search"
    return parts._replace(path=path).geturl()


def engine_headers(settings: CrawlSettings) -> dict[str, str]:
    key = {"X-Subscription-Token": _brave_key()} if settings.engine == "brave" else {}
    return {"Accept": "application/json", **key}


def check_engine(settings: CrawlSettings) -> None:
    if settings.engine == "ddgs":
        if settings.engine_url:
            raise UsageError("crawl.engine_url needs crawl.engine=searxng or crawl.engine=brave.")
    elif not engine_url(settings):
        raise UsageError(
            f"crawl.engine={settings.engine} needs the server's http(s) address in "
            "crawl.engine_url, such as http://localhost:8888."
        )
    engine_headers(settings)


def _brave_key() -> str:
    key = os.environ.get(BRAVE_KEY, "").strip()
    if not (key and key.isascii() and key.isprintable()):
        raise UsageError(
            f"crawl.engine=brave needs a key in {BRAVE_KEY}. crawl.engine=ddgs needs none."
        )
    return key


def search(settings: CrawlSettings, get: Get, term: str, language: str, page: int) -> Results:
    """`page` counts from 1. Raises `Miss` for what may work next time."""
    query = f"{term} filetype:pdf"
    if settings.engine == "ddgs":
        return _ddgs(query, language, page)
    engine = _brave if settings.engine == "brave" else _searxng
    parts = urlsplit(engine_url(settings) or "")

    def ask(parameters: dict[str, object]) -> tuple[int, bytes]:
        whole = urlencode({**dict(parse_qsl(parts.query)), **parameters})
        return get(parts._replace(query=whole).geturl())

    try:
        return engine(ask, query, language, page)
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        advice = "got an answer that is no list of results. Check crawl.engine_url."
        raise Miss("search_failed", advice, transient=True) from None


_Ask = Callable[[dict[str, object]], tuple[int, bytes]]


def _searxng(ask: _Ask, query: str, language: str, page: int) -> Results:
    status, body = ask({"q": query, "format": "json", "language": language, "pageno": page})
    if status in (401, 403):
        raise UsageError(
            f"SearXNG refused the search (HTTP {status}). Add json to search.formats in its "
            "settings.yml, and put a login, if it needs one, in crawl.engine_url."
        )
    answer = _json(status, body)
    urls = [result["url"] for result in answer["results"] if result.get("url")]
    if not urls and page == 1 and answer.get("unresponsive_engines"):
        advice = "found nothing, and SearXNG says that engines did not answer. Run again later."
        raise Miss("search_failed", advice, transient=True)
    return Results(urls, more=bool(urls))


def _brave(ask: _Ask, query: str, language: str, page: int) -> Results:
    parameters: dict[str, object] = {"q": query, "count": 20, "offset": page - 1}
    local = {"search_lang": _BRAVE_LANGUAGES.get(language, language), "country": "ALL"}
    status, body = ask(parameters | local)
    if status == 422 and b"TOKEN" not in body:  # it knows only some languages
        status, body = ask(parameters)
    if status in (401, 402, 403) or (status == 422 and b"TOKEN" in body):
        raise UsageError(f"Brave refused the key (HTTP {status}). Check {BRAVE_KEY} and its plan.")
    answer = _json(status, body)
    urls = [result["url"] for result in (answer.get("web") or {}).get("results", [])]
    more = (answer.get("query") or {}).get("more_results_available")
    return Results(urls, more=bool(more) and page < _BRAVE_PAGES)


def _json(status: int, body: bytes) -> Any:
    if status != 200:
        raise Miss("search_failed", f"got HTTP {status}. Check crawl.engine_url.", transient=True)
    return json.loads(body)


def _ddgs(query: str, language: str, page: int) -> Results:
    from ddgs import DDGS
    from ddgs.exceptions import DDGSException

    region = f"{_COUNTRIES.get(language, language)}-{language}"
    try:
        found = DDGS(timeout=15).text(query, region=region, max_results=20, page=page)
    except DDGSException as error:
        # Having no results and being throttled raise the same error.
        if page > 1:
            return Results([], more=False)
        advice = f"got nothing from ddgs ({error}). Run again later, or use another crawl.engine."
        raise Miss("search_failed", advice, transient=True) from None
    return Results([result["href"] for result in found if result.get("href")], more=bool(found))
