"""Whose turn it is: one request at a time to a host, with the pauses that it asks for."""

import math
import time
from collections import Counter, defaultdict
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from datetime import UTC
from email.utils import parsedate_to_datetime

import anyio

from datagen.sources.web.visits import Miss

LONGEST_WAIT = 120
MAX_TROUBLES = 10


def retry_after(header: str) -> float:
    """The seconds in a Retry-After header, which may be a date. 0 if there are none."""
    with suppress(ValueError):
        return max(0.0, seconds) if math.isfinite(seconds := float(header)) else 0.0
    with suppress(ValueError, OverflowError):
        date = parsedate_to_datetime(header)
        return max(0.0, date.replace(tzinfo=date.tzinfo or UTC).timestamp() - time.time())
    return 0.0


class Hosts:
    def __init__(self, concurrency: int, delay: float, pauses: dict[str, float]) -> None:
        """`pauses` holds the time until which each host wants quiet, and is kept up to date."""
        self._delay, self._pauses = delay, pauses
        self._slots = anyio.Semaphore(concurrency)
        self._locks: dict[str, anyio.Lock] = defaultdict(anyio.Lock)
        self._delays: dict[str, float] = {}
        self._troubles = Counter[str]()

    @asynccontextmanager
    async def turn(self, host: str) -> AsyncIterator[None]:
        async with self._locks[host]:
            wait = self._pauses.get(host, 0) - time.time()
            if wait > max(LONGEST_WAIT, self._delay):
                advice = f"is on a host that asks for {wait:,.0f} seconds of quiet. Run again then."
                raise Miss("asked_to_wait", advice, transient=True)
            if self._troubles[host] >= MAX_TROUBLES:
                advice = f"is on a host where {MAX_TROUBLES} URLs in a row failed. Run again later."
                raise Miss("host_down", advice, transient=True)
            await anyio.sleep(max(0, wait))
            async with self._slots:  # taken last, so that a waiting host holds up no other
                try:
                    yield
                finally:
                    self.pause(host, max(self._delay, self._delays.get(host, 0)))

    def pause(self, host: str, seconds: float) -> None:
        self._pauses[host] = max(self._pauses.get(host, 0), time.time() + seconds)

    def set_crawl_delay(self, host: str, seconds: float) -> None:
        self._delays[host] = seconds
        # A longer pause after robots.txt would keep every start from fetching anything.
        if seconds <= LONGEST_WAIT:
            self.pause(host, seconds)

    def report(self, host: str, reason: str) -> None:
        """How a URL ended. Server errors do not count: they are often those of single files."""
        trouble = reason in ("connection_failed", "rate_limited", "timeout")
        self._troubles[host] = self._troubles[host] + 1 if trouble else 0
