"""A polite GET: robots.txt, redirects, retries and a deadline."""

import math
import ssl
from base64 import b64encode
from collections import defaultdict
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from contextlib import aclosing
from importlib.metadata import version
from typing import NamedTuple, TypeVar
from urllib.parse import urljoin

import anyio
import httpx2
from protego import Protego

from datagen.sources.web.hosts import Hosts, retry_after
from datagen.sources.web.network import Network
from datagen.sources.web.urls import normalize, origin_of, site_of
from datagen.sources.web.visits import Miss

_Result = TypeVar("_Result")
Reader = Callable[[str, httpx2.Response], Awaitable[_Result]]  # given the final URL

ROBOT = "datagen"
MAX_REDIRECTS = 10
ATTEMPTS = 3
ROBOTS_BYTES = 512 * 1024

_BACKOFF_SECONDS = 1.0
_THROTTLED = (429, 503)
# Few, or a redirect would queue behind all the host's other URLs while its signature expires.
_OPEN_PER_HOST = 4
_HEADERS = {
    "User-Agent": f"{ROBOT}/{version('retrieval-datagen')} (collects PDFs as training data)",
    "Accept": "application/pdf, text/html;q=0.9, */*;q=0.8",
    "Accept-Encoding": "gzip, deflate",
}


class _Moved(NamedTuple):
    location: str


class _Again(Miss):
    """Worth another attempt in this start."""


def basic_login(user: str, password: str) -> dict[str, str]:
    return {"Authorization": "Basic " + b64encode(f"{user}:{password}".encode()).decode()}


class Fetcher:
    def __init__(
        self,
        network: Network,
        hosts: Hosts,
        max_seconds: float,
        secrets: Mapping[str, Mapping[str, str]],
    ) -> None:
        """`secrets` are headers by origin. No other origin gets them, also after a redirect."""
        self._network, self._hosts, self._max_seconds = network, hosts, max_seconds
        self._secrets = secrets
        self._robots: dict[str, Protego | Miss] = {}
        self._reading_robots: dict[str, anyio.Lock] = defaultdict(anyio.Lock)
        self._open: dict[str, anyio.Semaphore] = defaultdict(
            lambda: anyio.Semaphore(_OPEN_PER_HOST)
        )

    async def get(self, url: str, read: Reader[_Result], *, robots: bool = True) -> _Result:
        """`read` gets the answer, unless that is a redirect or a passing error. Raises `Miss`."""
        async with self._open[site_of(url)]:
            return await self._follow(url, read, robots=robots)

    async def _follow(self, url: str, read: Reader[_Result], *, robots: bool) -> _Result:
        cookies = httpx2.Cookies()  # some downloads set one on the way
        for _ in range(MAX_REDIRECTS + 1):
            if robots and not (await self._rules(origin_of(url))).can_fetch(url, ROBOT):
                raise Miss("robots_txt", "is closed to crawlers by the site's robots.txt.")
            answer = await self._insist(url, read, cookies)
            if not isinstance(answer, _Moved):
                return answer
            url = _redirected(url, answer.location)
        raise Miss("too_many_redirects", f"redirects more than {MAX_REDIRECTS} times.")

    async def _insist(
        self, url: str, read: Reader[_Result], cookies: httpx2.Cookies
    ) -> _Result | _Moved:
        host, attempt = site_of(url), 0
        while True:
            async with self._hosts.turn(host):
                try:
                    answer = await self._attempt(url, read, cookies)
                except Miss as miss:
                    if not isinstance(miss, _Again) or (attempt := attempt + 1) == ATTEMPTS:
                        self._hosts.report(host, miss.reason)
                        raise
                else:
                    self._hosts.report(host, "")
                    return answer
            await anyio.sleep(_BACKOFF_SECONDS * attempt)

    async def _attempt(
        self, url: str, read: Reader[_Result], cookies: httpx2.Cookies
    ) -> _Result | _Moved:
        try:
            headers = {**_HEADERS, **self._secrets.get(origin_of(url), {})}
            request = httpx2.Request("GET", url, headers=headers, cookies=cookies)
            with anyio.fail_after(self._max_seconds):
                async with aclosing(await self._network.send(url, request)) as response:
                    response.request = request
                    cookies.extract_cookies(response)
                    return self._detour(site_of(url), response) or await read(url, response)
        except TimeoutError:
            advice = f"took over {self._max_seconds:g} seconds. Raise crawl.max_seconds."
            raise Miss("timeout", advice, transient=True) from None
        except (httpx2.InvalidURL, UnicodeError):
            raise Miss("bad_url", "is no valid address, or redirects to none.") from None
        except (httpx2.RequestError, ssl.SSLError) as error:
            advice = f"could not be fetched ({str(error) or type(error).__name__}). Run again."
            raise _Again("connection_failed", advice, transient=True) from None

    def _detour(self, host: str, response: httpx2.Response) -> _Moved | None:
        status = response.status_code
        if response.has_redirect_location:
            return _Moved(response.headers["Location"])
        if status >= 500 or status in (408, 429):
            asked = retry_after(response.headers.get("Retry-After", ""))
            self._hosts.pause(host, asked or _BACKOFF_SECONDS * (status in _THROTTLED))
            reason = "rate_limited" if status == 429 else "server_error"
            raise _Again(reason, f"answered HTTP {status}. Run again later.", transient=True)
        return None

    async def _rules(self, origin: str) -> Protego:
        async with self._reading_robots[origin]:
            if origin not in self._robots:
                self._robots[origin] = await self._read_rules(origin)
        if isinstance(rules := self._robots[origin], Miss):
            raise Miss(rules.reason, rules.advice, transient=rules.transient)
        return rules

    async def _read_rules(self, origin: str) -> Protego | Miss:
        """As in RFC 9309: a missing file allows all, and one that cannot be had allows nothing."""
        try:
            rules = Protego.parse(await self._follow(f"{origin}/robots.txt", _robots, robots=False))
        except Miss as miss:
            if miss.reason in ("server_error", "rate_limited"):
                advice = f"was not tried, because its site's robots.txt {miss.advice}"
                return Miss("robots_unavailable", advice, transient=True)
            return Protego.parse("") if miss.reason in ("too_many_redirects", "bad_url") else miss
        if (delay := rules.crawl_delay(ROBOT)) and math.isfinite(delay):
            self._hosts.set_crawl_delay(site_of(f"{origin}/"), delay)
        return rules


def _redirected(url: str, location: str) -> str:
    try:
        target = normalize(urljoin(url, location))
    except ValueError:
        target = None
    if target is None:
        raise Miss("bad_url", "redirects to something other than an http(s) URL.")
    return target


async def read_some(chunks: AsyncIterator[bytes], size: int) -> bytes:
    """Whole chunks, until there are more than `size` bytes or none is left."""
    body = bytearray()
    while len(body) <= size and (chunk := await anext(chunks, None)) is not None:
        body += chunk
    return bytes(body)


async def _robots(url: str, response: httpx2.Response) -> str:
    if not response.is_success:
        return ""
    body = await read_some(response.aiter_bytes(), ROBOTS_BYTES)
    if len(body) > ROBOTS_BYTES:
        body = body[:ROBOTS_BYTES].rpartition(b"\n")[0]  # half a rule would match too much
    return body.decode("utf-8-sig", "replace")
