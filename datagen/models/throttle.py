"""Rate limits, and the pause that all requests share."""

import threading
from collections.abc import Callable
from time import monotonic


class Throttle:
    """Spaces requests evenly, since providers also enforce a minute's limit over seconds."""

    def __init__(
        self,
        requests_per_minute: float | None,
        tokens_per_minute: float | None,
        sleep: Callable[[float], None],
    ) -> None:
        self._request_seconds = 60 / requests_per_minute if requests_per_minute else 0.0
        self._token_seconds = 60 / tokens_per_minute if tokens_per_minute else 0.0
        self._sleep = sleep
        self._turn = threading.Lock()
        self._next = self._paused_until = 0.0

    def wait(self, tokens: int) -> None:
        with self._turn:
            while (seconds := max(self._next, self._paused_until) - monotonic()) > 0:
                self._sleep(seconds)
            self._next = monotonic() + max(self._request_seconds, tokens * self._token_seconds)

    def pause(self, seconds: float) -> None:
        self._paused_until = max(self._paused_until, monotonic() + seconds)
