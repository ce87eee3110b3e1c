"""Keeps what strangers link to away from the user's own network."""

import socket
from collections.abc import Awaitable, Callable, Collection, Sequence
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from urllib.parse import urlsplit

import anyio

from datagen.sources.web.visits import Miss

Address = IPv4Address | IPv6Address
Resolver = Callable[[str], Awaitable[Sequence[str]]]

_UNICAST = ip_network("2000::/3")
_CARRYING_IPV4 = (ip_network("::ffff:0:0/96"), ip_network("64:ff9b::/96"))
# Some or all Python versions call these global. The last is Azure's host agent.
_RESERVED = tuple(
    map(ip_network, ["192.0.0.0/24", "2001::/23", "2002::/16", "3fff::/20", "168.63.129.16/32"])
)


async def system_resolver(host: str) -> list[str]:
    found = await anyio.getaddrinfo(host, None, type=socket.SOCK_STREAM)
    return list(dict.fromkeys(str(entry[4][0]) for entry in found))


def is_public(address: Address) -> bool:
    if any(address in network for network in _CARRYING_IPV4):
        address = IPv4Address(int(address) & 0xFFFFFFFF)
    if address.is_multicast or any(address in network for network in _RESERVED):
        return False
    return address.is_global and (address.version == 4 or address in _UNICAST)


class Guard:
    def __init__(self, named: Collection[str], resolve: Resolver = system_resolver) -> None:
        """`named` holds hosts, or host:port for one port only."""
        self._named, self._resolve = frozenset(named), resolve

    def is_named(self, url: str) -> bool:
        parts = urlsplit(url)
        port = parts.port or (443 if parts.scheme == "https" else 80)
        return not self._named.isdisjoint([parts.hostname, f"{parts.hostname}:{port}"])

    async def addresses(self, url: str) -> list[Address]:
        """Connect to these, and never to the name, whose next answer may be another."""
        host = urlsplit(url).hostname or ""
        try:
            found = _literal(host) or list(map(ip_address, await self._resolve(host)))
        except (OSError, ValueError):
            found = []
        if not found:
            advice = f"is on {host}, which was not found. Check the name and the network."
            raise Miss("unknown_host", advice, transient=True)
        if not self.is_named(url) and not all(map(is_public, found)):
            advice = f"leads to {host}, which is not public. To trust it, set crawl.allow_hosts."
            raise Miss("private_address", advice)
        return found


def _literal(host: str) -> list[Address]:
    try:
        return [ip_address(host)]
    except ValueError:
        return []
