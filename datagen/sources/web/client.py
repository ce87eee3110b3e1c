"""The web for callers that are not async.

Requests run in one event loop on a thread of its own: there a deadline or Ctrl-C ends a request
at any point, and a notebook's running loop is no obstacle.
"""

import time
from collections.abc import Callable, Collection, Sequence
from concurrent.futures import Future
from functools import partial

import httpx2
from anyio.from_thread import BlockingPortal

from datagen.settings import CrawlSettings
from datagen.sources.web import engines
from datagen.sources.web.download import NewFile, read_visit
from datagen.sources.web.fetch import Fetcher, basic_login, read_some
from datagen.sources.web.guard import Guard, Resolver, system_resolver
from datagen.sources.web.hosts import Hosts
from datagen.sources.web.network import Network, Transports, http_transport
from datagen.sources.web.urls import host_of, login_of, normalize, origin_of
from datagen.sources.web.visits import Miss, Visit

_MAX_RESULTS_BYTES = 10**7


class Client:
    def __init__(
        self,
        portal: BlockingPortal,
        settings: CrawlSettings,
        sources: Sequence[str],
        named: Collection[str],
        pauses: dict[str, float],
        resolve: Resolver = system_resolver,
        transports: Transports = http_transport,
    ) -> None:
        self._portal, self._settings, self._searched = portal, settings, False
        hosts = Hosts(settings.concurrency, settings.delay, pauses)
        network = Network(Guard(named, resolve), transports)
        self._sites = Fetcher(network, hosts, settings.max_seconds, _logins(sources))
        # Naming an engine does not open its host to what the engine finds, nor lend them its key.
        url = engines.engine_url(settings) if settings.topics else None
        secrets = _logins([settings.engine_url or ""])
        if url:
            secrets.setdefault(origin_of(url), {}).update(engines.engine_headers(settings))
        network = Network(Guard([*named, host_of(url or "")], resolve), transports)
        self._engine = Fetcher(network, hosts, settings.max_seconds, secrets)

    def visit(self, url: str, new_file: NewFile, save: Callable[[Visit], None]) -> Future[Visit]:
        """`save` is called the moment there is a result, however busy the caller is."""

        async def fetch() -> Visit:
            read = partial(read_visit, max_mb=self._settings.max_mb, new_file=new_file)
            try:
                visit = await self._sites.get(url, read)
            except Miss as miss:
                visit = Visit(url, reason=miss.reason, advice=miss.advice, transient=miss.transient)
            save(visit)
            return visit

        return self._portal.start_task_soon(fetch)

    def search(self, term: str, language: str, page: int) -> engines.Results:
        if self._settings.engine == "ddgs" and self._searched:
            time.sleep(self._settings.delay)  # it sends its own requests
        self._searched = True
        return engines.search(self._settings, self._ask_engine, term, language, page)

    def _ask_engine(self, url: str) -> tuple[int, bytes]:
        return self._portal.call(partial(self._engine.get, url, _status_and_body, robots=False))


async def _status_and_body(url: str, response: httpx2.Response) -> tuple[int, bytes]:
    return response.status_code, await read_some(response.aiter_bytes(), _MAX_RESULTS_BYTES)


def _logins(urls: Sequence[str]) -> dict[str, dict[str, str]]:
    logins: dict[str, dict[str, str]] = {}
    for url in urls:
        if "@" in url and (plain := normalize(url)) and (login := login_of(url)):
            origin = origin_of(plain)
            logins[origin] = basic_login(*login)
            logins.setdefault(origin.replace("http:", "https:", 1), basic_login(*login))
    return logins
