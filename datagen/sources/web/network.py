"""Sends one request, to the address that the guard has checked."""

import ssl
from collections.abc import Callable, Sequence
from functools import cache
from urllib.request import getproxies, proxy_bypass

import httpx2

from datagen.errors import UsageError
from datagen.sources.web.guard import Address, Guard
from datagen.sources.web.visits import Miss

Transports = Callable[[str | None], httpx2.AsyncBaseTransport]  # by proxy

_TIMEOUTS = {"connect": 15, "read": 60, "write": 60, "pool": None}


@cache
def _tls() -> ssl.SSLContext:
    return httpx2.create_ssl_context()


def http_transport(proxy: str | None) -> httpx2.AsyncBaseTransport:
    # Connections are pooled by address, so a kept one could serve a name it was not verified for.
    limits = httpx2.Limits(max_connections=None, max_keepalive_connections=0)
    try:
        return httpx2.AsyncHTTPTransport(_tls(), proxy=proxy, limits=limits)
    except (ImportError, ValueError, httpx2.InvalidURL):
        raise UsageError(
            "The proxy in HTTP_PROXY, HTTPS_PROXY or ALL_PROXY cannot be used. Give it as "
            "http://HOST:PORT, or run `pip install socksio` for a socks5:// one."
        ) from None


class Network:
    def __init__(self, guard: Guard, transports: Transports = http_transport) -> None:
        self._guard, self._transports = guard, cache(transports)

    async def send(self, url: str, request: httpx2.Request) -> httpx2.Response:
        proxy = _proxy_for(request.url)
        try:
            addresses = await self._guard.addresses(url)
        except Miss:
            if not (proxy and self._guard.is_named(url)):
                raise
            addresses = []  # on some networks only the proxy can resolve outside names
        request.extensions["timeout"] = _TIMEOUTS
        if proxy and not any(address.is_loopback for address in addresses):
            return await self._transports(proxy).handle_async_request(request)
        return await self._send_to(addresses, request)

    async def _send_to(
        self, addresses: Sequence[Address], request: httpx2.Request
    ) -> httpx2.Response:
        pinned = httpx2.Request(
            request.method,
            request.url.copy_with(host=str(addresses[0])),
            headers=request.headers,
            extensions={**request.extensions, "sni_hostname": request.url.raw_host.decode()},
        )
        try:
            return await self._transports(None).handle_async_request(pinned)
        except (httpx2.ConnectError, httpx2.ConnectTimeout):
            # The other family comes next: a network that fails one IPv6 address fails them all.
            rest = sorted(addresses[1:], key=lambda other: other.version == addresses[0].version)
            if not rest:
                raise
            return await self._send_to(rest, request)


def _proxy_for(url: httpx2.URL) -> str | None:
    proxies = getproxies()
    proxy = proxies.get(url.scheme) or proxies.get("all")
    if not proxy or proxy_bypass(url.netloc.decode()):
        return None
    return proxy if "://" in proxy else f"http://{proxy}"
