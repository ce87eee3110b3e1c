"""Hard caps on requests and cost, over every model and every start of a run."""

import threading
from typing import Protocol

from datagen.errors import DatagenError


class Ledger(Protocol):
    requests: int
    cost: float

    def charge(self, requests: int, cost: float) -> None: ...


class Stopping(DatagenError):
    """Another thread has ended the run."""


class Budget:
    """A request is charged its worst case before it is sent, so that a kill cannot hide it."""

    def __init__(self, ledger: Ledger, max_requests: int | None, max_cost: float | None) -> None:
        self._ledger, self._max_requests, self.max_cost = ledger, max_requests, max_cost
        self._changed = threading.Condition()
        self._in_flight = 0
        self._reserved = 0.0
        self.stopping = threading.Event()

    @property
    def capped(self) -> bool:
        return self._max_requests is not None or self.max_cost is not None

    @property
    def spent(self) -> float:
        return max(0.0, self._ledger.cost - self._reserved)

    def reserve(self, worst: float) -> None:
        with self._changed:
            # Requests in flight nearly always cost less than was set aside for them.
            self._changed.wait_for(lambda: self._fits(worst) or not self._in_flight)
            if self.stopping.is_set():
                raise Stopping
            if self._max_requests is not None and self._ledger.requests >= self._max_requests:
                raise DatagenError(
                    f"Reached generate.max_requests ({self._max_requests:,}). "
                    "Run again with a higher cap to continue."
                )
            if not self._fits(worst):
                raise DatagenError(
                    f"Reached generate.max_cost (${self.max_cost:g}): ${self.spent:.4f} is spent, "
                    f"and the next request could cost ${worst:.4f}. "
                    "Run again with a higher cap to continue."
                )
            self._ledger.charge(1, worst)
            self._in_flight += 1
            self._reserved += worst

    def settle(self, worst: float, cost: float) -> None:
        with self._changed:
            self._in_flight -= 1
            self._reserved -= worst
            self._changed.notify_all()
            if cost != worst:
                self._ledger.charge(0, cost - worst)

    def sleep(self, seconds: float) -> None:
        if self.stopping.wait(max(0, seconds)):
            raise Stopping

    def _fits(self, worst: float) -> bool:
        return self.max_cost is None or self._ledger.cost + worst <= self.max_cost + 1e-12
