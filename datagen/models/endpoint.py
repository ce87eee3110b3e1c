"""A generator behind any OpenAI-compatible endpoint."""

import random
import threading
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

from PIL import Image

from datagen.errors import DatagenError, UsageError
from datagen.models.budget import Budget
from datagen.models.generator import Reply, Request
from datagen.models.prices import Cost, find_cost, image_tokens, text_tokens
from datagen.models.providers import resolve
from datagen.models.throttle import Throttle
from datagen.models.wire import Dialect, Problem, read_answer
from datagen.settings import ModelSettings

if TYPE_CHECKING:
    from openai import OpenAI

FIRST_PAUSE = 0.5
_LONGEST_PAUSE = 600
_PAGES_FOR_OUTAGE = 3  # so many failing with no success between them blame the server


class RequestFailed(DatagenError):
    """This request got no reply, though others do."""


class Outage(DatagenError):
    """No request gets a reply."""


class EndpointGenerator:
    batch_size = 1
    prefills = False

    def __init__(self, settings: ModelSettings, budget: Budget) -> None:
        self._address = resolve(settings.model, settings.base_url, settings.api_key_env)
        self._settings, self._budget = settings, budget
        self.name = self._address.model
        self.concurrency = settings.concurrency
        self._throttle = Throttle(
            settings.requests_per_minute, settings.tokens_per_minute, budget.sleep
        )
        # OpenAI's newer models refuse max_tokens, and Ollama silently ignores the other name.
        openai = self._address.host == "api.openai.com"
        self._dialect = Dialect("max_completion_tokens" if openai else "max_tokens")
        self._replies = 0
        self._first = threading.Lock()
        self._unanswered: set[str] = set()  # pages that first failed since the last reply
        self.suspects: set[str] = set()  # pages that have failed while others were answered
        self._uncounted_tokens = self._most_written = 0

    @cached_property
    def cost(self) -> Cost | None:
        return find_cost(self._address, self._settings.price)

    @cached_property
    def _client(self) -> "OpenAI":
        return self._address.client(self._settings.timeout)

    def check(self) -> None:
        self._address.check_model(self._client)

    def check_price(self) -> None:
        if self._budget.max_cost is not None and self.cost is None:
            raise UsageError(
                f"generate.max_cost needs a price, and that of {self.name} is unknown. Give it in "
                "dollars per million tokens, as in --set 'generate.price={input: 0.4, output: 1.6}'"
                ", or cap the run with generate.max_requests."
            )

    def generate(self, requests: Sequence[Request]) -> Iterator[Reply]:
        for request in requests:
            reply = None
            if self._budget.capped:
                # Alone, until a reply has shown what the server takes and how it counts tokens.
                with self._first:
                    reply = None if self._replies else self._insist(request)
            yield reply or self._insist(request)

    def close(self) -> None:
        if client := self.__dict__.pop("_client", None):
            client.close()

    def _insist(self, request: Request) -> Reply:
        failures, failed_before, dialect = 0, False, self._dialect
        while True:
            replies = self._replies
            answer = self._send(request, dialect)
            if isinstance(answer, Reply):
                # Kept only once it has worked: an error may have been about the page instead.
                self._dialect = dialect
                self._replies += 1
                self._unanswered.clear()
                return answer
            self._stop_if_hopeless(answer)
            if simpler := dialect.without(answer, request):
                dialect = simpler
                continue
            if not (failed_before or request.passage_id in self.suspects):
                self._unanswered.add(request.passage_id)
            failed_before = True
            if answer.rejected or failures >= self._settings.retries:
                raise self._give_up(request, answer)
            self._back_off(answer, failures)
            # Being throttled while others are served is no failure.
            failures += not (answer.status == 429 and self._replies > replies)

    def _back_off(self, problem: Problem, failures: int) -> None:
        seconds = min(60, FIRST_PAUSE * 2**failures) * random.uniform(1, 1.25)
        if problem.status == 429 or problem.retry_after:
            self._throttle.pause(problem.retry_after or seconds)
        else:
            self._budget.sleep(seconds)

    def _send(self, request: Request, dialect: Dialect) -> Reply | Problem:
        body = {"model": self.name, **dialect.body(request), **self._settings.extra_body}
        expected = self._input_tokens(request)
        read = expected + self._uncounted_tokens
        written = max(request.max_tokens, self._most_written)
        worst = cost = self.cost(round(1.5 * read), written) if self.cost else 0.0
        self._throttle.wait(read + (self._most_written or request.max_tokens))
        self._budget.reserve(worst)
        try:
            answer = self._post(body)
            if isinstance(answer, Problem):
                cost = worst if answer.maybe_billed else 0.0
                return answer
            if not answer.input_tokens:
                answer = replace(answer, input_tokens=read, output_tokens=text_tokens(answer.text))
            self._uncounted_tokens = max(self._uncounted_tokens, answer.input_tokens - expected)
            self._most_written = max(self._most_written, answer.output_tokens)
            cost = self.cost(answer.input_tokens, answer.output_tokens) if self.cost else 0.0
            return answer
        finally:
            self._budget.settle(worst, cost)

    def _post(self, body: dict[str, object]) -> Reply | Problem:
        import httpx2
        import openai

        try:
            response = self._client.post("/chat/completions", body=body, cast_to=httpx2.Response)
        except openai.APIStatusError as error:
            response = error.response
        except openai.APIConnectionError as error:
            unsent = isinstance(error.__cause__, httpx2.ConnectError | httpx2.ConnectTimeout)
            return Problem(None, f"{error} {error.__cause__}", maybe_billed=not unsent)
        return read_answer(response.status_code, response.headers, response.text)

    def _input_tokens(self, request: Request) -> int:
        tokens = text_tokens(request.context + request.prompt)
        if request.image is None:
            return tokens
        with Image.open(request.image) as picture:
            return tokens + image_tokens(self.name, *picture.size)

    def _stop_if_hopeless(self, problem: Problem) -> None:
        host, said = self._address.host, self._address.quote(problem.message)
        if problem.out_of_quota:
            raise DatagenError(f"The quota at {host} is used up: {said}. Top it up and run again.")
        if problem.status == 401:
            raise self._address.wrong_key(problem.message)
        if problem.status in (404, 405):
            raise UsageError(
                f"{host} does not serve {self.name!r} at this address: {said}. "
                "Check the model's name, and base_url, which usually ends in /v1."
            )
        if (problem.retry_after or 0) > _LONGEST_PAUSE:
            raise DatagenError(f"{host} asks for a pause of {problem.retry_after:.0f} s: {said}.")

    def _give_up(self, request: Request, problem: Problem) -> DatagenError:
        status = f"HTTP {problem.status}, " if problem.status else ""
        cause = status + self._address.quote(problem.message)
        widespread = problem.unavailable or len(self._unanswered) >= _PAGES_FOR_OUTAGE
        if request.passage_id in self._unanswered and widespread:
            return Outage(f"{self._address.host} keeps failing ({cause}). Run again to continue.")
        self.suspects.add(request.passage_id)
        return RequestFailed(cause)
