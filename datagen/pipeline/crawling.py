"""The crawl step: search for the topics, and download the PDFs that URLs lead to."""

from collections.abc import Sequence
from concurrent.futures import Future
from contextlib import closing
from functools import partial
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from datagen.errors import UsageError
from datagen.models.endpoint import RequestFailed
from datagen.models.generator import Request
from datagen.pipeline.asking import ask_all
from datagen.pipeline.job import Job, Step
from datagen.recipe import Recipe
from datagen.records import Outcome, content_id
from datagen.sources.files import Found
from datagen.sources.web.engines import Results, check_engine, engine_url
from datagen.sources.web.inspection import inspect, inspection_pool
from datagen.sources.web.lists import listed_urls
from datagen.sources.web.urls import MAX_URL_CHARACTERS, file_name, host_of, is_url, normalize
from datagen.sources.web.visits import Inspection, Miss, Visit
from datagen.stages.crawl import Harvest, crawl
from datagen.stages.topics import find_urls, in_turn, terms_in
from datagen.store.downloads import DownloadStore, has_downloads
from datagen.text.language import language_name
from datagen.watch import Bar
from datagen.workers import WorkerPool

if TYPE_CHECKING:
    from datagen.sources.web.client import Client

_PACING = {"concurrency", "delay", "max_seconds"}
_FAILED_SEARCHES = 3  # so many in a row, and the engine is left alone until the next start


def is_web(source: str) -> bool:
    return is_url(source) or listed_urls(source) is not None


def check_crawl(job: Job) -> None:
    """What can be refused without asking a server."""
    for place, source in enumerate(job.recipe.sources, 1):
        if is_url(source) and not normalize(source):
            # Not quoted: what cannot be parsed cannot be rid of its password.
            raise UsageError(
                f"Source {place} is no valid URL. Check its host and port, percent-encode any "
                f"password, and keep it under {MAX_URL_CHARACTERS:,} characters."
            )
    _allowed_hosts(job.recipe)
    if not all(any(map(str.isalnum, topic)) for topic in job.recipe.crawl.topics):
        raise UsageError("crawl.topics has an empty topic. Describe each in a few words.")
    if job.recipe.crawl.topics:
        check_engine(job.recipe.crawl)
        _term_requests(job)


def downloaded(job: Job) -> list[Found]:
    """The PDFs of the recipe's present sources and topics; none before these are crawled."""
    return _chosen(job) or []


def _chosen(job: Job) -> list[Found] | None:
    if not has_downloads(job.folder.path):
        return None
    with closing(DownloadStore(job.folder.path)) as store:
        return store.chosen(_inputs(job))


def _urls(recipe: Recipe) -> list[str]:
    return [
        url
        for source in recipe.sources
        for url in ([source] if is_url(source) else listed_urls(source) or [])
    ]


def _allowed_hosts(recipe: Recipe) -> set[str]:
    hosts = set()
    for given in recipe.crawl.allow_hosts:
        place = f"[{given}]" if given.count(":") > 1 and not {"[", "/"} & set(given) else given
        written = place if is_url(place) else f"http://{place}"
        if not (url := normalize(written)) or urlsplit(url).path != "/":
            raise UsageError(f"crawl.allow_hosts takes HOST or HOST:PORT, not {given!r}.")
        port = urlsplit(written).port
        hosts.add(f"{host_of(url)}:{port}" if port else host_of(url))
    return hosts


def _search_languages(recipe: Recipe) -> Sequence[str]:
    return recipe.crawl.languages or [recipe.language or "en"]


def _term_requests(job: Job) -> list[tuple[str, str, Request]]:
    recipe, count, requests = job.recipe, job.recipe.crawl.terms_per_topic, []
    for topic in dict.fromkeys(recipe.crawl.topics):
        for language in dict.fromkeys(_search_languages(recipe)):
            prompt = job.prompts.render(
                "search_terms.jinja", topic=topic, language=language_name(language), count=count
            )
            # A small model rambles on to its limit, and a large one may think first.
            limit = 32 * count if job.models.in_turns else recipe.generate.max_tokens
            id = content_id("topic", topic, language)
            request = Request(id, None, "", prompt, limit, recipe.generate.temperature)
            requests.append((topic, language, request))
    return requests


def _inputs(job: Job) -> str:
    asking = [(job.models.generator.name, request) for *_, request in _term_requests(job)]
    return content_id(_urls(job.recipe), job.recipe.crawl.model_dump(exclude=_PACING), asking)


def _is_stale(job: Job) -> bool:
    chosen = _chosen(job)
    if chosen is None:
        return bool(job.recipe.crawl.topics or _urls(job.recipe))
    return not all(file.path.is_file() for file in chosen)


def _search_terms(job: Job) -> tuple[list[tuple[str, str]], list[Outcome]]:
    """Each term with its language, and the topics that got no reply."""
    if not (requests := _term_requests(job)):
        return [], []
    model, saved, lost = job.models.generator, job.folder.replies.saved, []
    if unasked := [request for *_, request in requests if not saved(model.name, request)]:
        job.models.check_chat(model)
        results = ask_all(job, model, unasked, lambda batch, ask: ask(batch))
        with job.watcher.bar("search terms", len(unasked)) as bar, closing(model), closing(results):
            for batch, replies in results:
                if isinstance(replies, RequestFailed):
                    lost += [
                        Outcome(r.passage_id, "failed", "no_reply", str(replies)) for r in batch
                    ]
                bar.advance(len(batch))
    count = job.recipe.crawl.terms_per_topic
    terms = [
        [(term, language) for term in terms_in(reply, topic, count)]
        for topic, language, request in requests
        if (reply := saved(model.name, request))
    ]
    return in_turn(terms), lost


class _SavedSearch:
    def __init__(self, recipe: Recipe, store: DownloadStore, client: "Client", bar: Bar) -> None:
        self._engine = (recipe.crawl.engine, engine_url(recipe.crawl))
        self._store, self._client, self._bar = store, client, bar
        self._failures = 0

    def __call__(self, term: str, language: str, page: int) -> Results:
        key = content_id(self._engine, term, language, page)
        self._bar.advance(page == 1)
        if results := self._store.results(key):
            return results
        if self._failures >= _FAILED_SEARCHES:
            advice = f"was not tried, because {_FAILED_SEARCHES} in a row failed. Run again later."
            raise Miss("search_failed", advice, transient=True)
        try:
            results = self._client.search(term, language, page)
        except Miss:
            # A few searches that always fail must not hold up the rest at every start.
            self._failures += not self._store.failed_before(key)
            self._store.save_failure(key)
            raise
        self._failures = 0
        self._store.save_results(key, results)
        return results


class _SavedWeb:
    def __init__(
        self,
        recipe: Recipe,
        named: set[str],
        store: DownloadStore,
        client: "Client",
        pool: WorkerPool,
        bar: Bar,
    ) -> None:
        self._load, self._store, self._client = recipe.load, store, client
        self._pool, self._bar = pool, bar
        self._conditions = {
            "too_large": str(recipe.crawl.max_mb),
            "private_address": content_id(sorted(named)),
        }

    def known(self, url: str) -> Visit | None:
        return self._store.visit(url, self._conditions)

    def fetch(self, url: str) -> Future[Visit]:
        self._bar.extend(1)
        save = partial(self._store.save_visit, url, self._conditions)
        future = self._client.visit(url, self._store.new_file, save)
        future.add_done_callback(lambda _: self._bar.advance())
        return future

    def inspect(self, content: str) -> Inspection:
        inspection = self._store.inspection(content)
        if not inspection and self.has(content):
            inspection = inspect(self._pool, self._store.path(content), self._load)
            self._store.save_inspection(content, inspection)
        return inspection or Inspection()

    def has(self, content: str) -> bool:
        return self._store.path(content).is_file()


def _crawl(job: Job) -> list[Outcome]:
    recipe, given = job.recipe, _urls(job.recipe)
    if not (given or recipe.crawl.topics):
        return []
    from anyio.from_thread import start_blocking_portal

    from datagen.sources.web.client import Client

    sources = list(filter(None, normalized := list(map(normalize, given))))
    named = {*map(host_of, sources), *_allowed_hosts(recipe)}
    terms, lost = _search_terms(job)
    for place in (place for place, url in enumerate(normalized, 1) if not url):
        detail = f"URL {place} of the sources is not valid. Check its host and port."
        lost.append(Outcome(content_id("invalid", place), "dropped", "bad_url", detail))
    with closing(DownloadStore(job.folder.path)) as store:
        store.remove_partial_files()
        pauses = store.pauses()
        try:
            with inspection_pool(recipe.load) as pool, start_blocking_portal() as loop:
                client = Client(loop, recipe.crawl, given, named, pauses)
                results, fruitless = _search(job, terms, store, client)
                with job.watcher.bar("crawl", 0) as bar:
                    web = _SavedWeb(recipe, named, store, client, pool, bar)
                    harvest = crawl(sources, results, _search_languages(recipe), recipe.crawl, web)
        finally:
            store.save_pauses(pauses)
        _keep(job, store, harvest)
    job.notes["search_terms"] = len(terms)
    return [*lost, *fruitless, *harvest.outcomes]


def _search(
    job: Job, terms: Sequence[tuple[str, str]], store: DownloadStore, client: "Client"
) -> tuple[list[str], list[Outcome]]:
    if not terms:
        return [], []
    with job.watcher.bar("search", len(terms)) as bar:
        search = _SavedSearch(job.recipe, store, client, bar)
        return find_urls(terms, job.recipe.crawl.results_per_term, search)


def _keep(job: Job, store: DownloadStore, harvest: Harvest) -> None:
    files = [
        Found(store.path(content), file_name(url, content), url, fetched)
        for content, url, fetched in harvest.documents.values()
    ]
    store.save_chosen(_inputs(job), files)
    for content in harvest.unwanted:
        store.path(content).unlink(missing_ok=True)
    for limit in ("max_documents", "max_web_pages", "max_pdf_links"):
        if left := sum(outcome.reason == f"over_{limit}" for outcome in harvest.outcomes):
            job.watcher.say(f"crawl.{limit} is reached, and {left:,} URLs were left out.")


CRAWL = Step("crawl", _inputs, _crawl, _is_stale)
