"""Crawl: URLs become PDFs.

Which documents fill the limits depends on the order of sources and links alone, never on which
server answers first: a request starts only while a place would be left for it if every request
before it brought a document.
"""

from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field
from queue import SimpleQueue
from typing import Literal, NamedTuple, Protocol

from datagen.records import Outcome, State, content_id
from datagen.settings import CrawlSettings
from datagen.sources.web.urls import public_url, site_of
from datagen.sources.web.visits import Inspection, Miss, Visit, too_large
from datagen.text.language import language_name

# Far more than run at once, so that a long queue for one host leaves the other hosts in reach.
_QUEUED = 2000


class Web(Protocol):
    def known(self, url: str) -> Visit | None: ...

    def fetch(self, url: str) -> Future[Visit]: ...

    def inspect(self, content: str) -> Inspection: ...

    def has(self, content: str) -> bool: ...


class Document(NamedTuple):
    content: str
    url: str
    fetched: str


@dataclass
class Harvest:
    outcomes: list[Outcome] = field(default_factory=list)
    documents: dict[str, Document] = field(default_factory=dict)  # by content
    unwanted: set[str] = field(default_factory=set)  # contents that were fetched and refused


class _Target(NamedTuple):
    url: str
    role: Literal["source", "pdf_link", "page_link", "result"]
    languages: Sequence[str]  # wanted of a PDF; none means any
    sites: tuple[str, ...] = ()  # whose pages are followed
    distance: int = 0  # in links from a source


class _Taken(NamedTuple):
    """The places under crawl.max_documents, max_web_pages and max_pdf_links."""

    documents: set[str]  # contents
    web_pages: set[str]  # URLs
    pdf_links: set[str]


_LIMITS = {"page_link": "web_pages", "pdf_link": "pdf_links"}


def crawl(
    sources: Sequence[str],
    results: Sequence[str],
    result_languages: Sequence[str],
    settings: CrawlSettings,
    web: Web,
) -> Harvest:
    """Takes normalized URLs: those that the user named, then those that a search found."""
    starts = [
        [_Target(url, "source", settings.languages) for url in sources],
        [_Target(url, "result", result_languages) for url in results],
    ]
    # What is already there takes its places first, so that a new source unseats nothing.
    taken = _Taken(set(), set(), set())
    _Walk(settings, web, taken, fetching=False).run(starts)
    return _Walk(settings, web, taken, fetching=True).run(starts)


class _Walk:
    def __init__(self, settings: CrawlSettings, web: Web, taken: _Taken, *, fetching: bool) -> None:
        self._settings, self._web, self._fetching = settings, web, fetching
        self._taken = taken
        self._seen: set[str] = set()
        self._harvest = Harvest()

    def run(self, starts: Iterable[list[_Target]]) -> Harvest:
        for targets in starts:
            level = self._unseen(targets)
            while level:
                visits = self._visit_all(level)
                links = (link for t in level if t.url in visits for link in self._settle(t, visits))
                level = sorted(self._unseen(links), key=lambda link: link.role != "pdf_link")
        self._harvest.unwanted -= self._harvest.documents.keys()
        return self._harvest

    def _unseen(self, targets: Iterable[_Target]) -> list[_Target]:
        unseen = []
        for target in targets:
            if target.url not in self._seen:
                self._seen.add(target.url)
                unseen.append(target)
        return unseen

    def _visit_all(self, level: Sequence[_Target]) -> dict[str, Visit]:
        visits: dict[str, Visit] = {}
        running: dict[Future[Visit], _Target] = {}
        finished: SimpleQueue[Future[Visit]] = SimpleQueue()

        def wait_for_one() -> None:
            future = finished.get()
            target = running.pop(future)
            visits[target.url] = self._judged(target, future.result())

        most = self._settings.max_documents
        for target in level:
            known = self._known(target)
            if not (known or self._fetching):
                continue
            while running and len(running) >= min(most - len(self._taken.documents), _QUEUED):
                wait_for_one()
            if not known and len(self._taken.documents) >= most:
                visits[target.url] = _missed(target.url, self._over("documents"))
            elif (kind := _LIMITS.get(target.role)) and (over := self._take(kind, target.url)):
                visits[target.url] = _missed(target.url, over)
            elif known:
                visits[target.url] = self._judged(target, known)
            else:
                running[future := self._web.fetch(target.url)] = target
                future.add_done_callback(finished.put)
        while running:
            wait_for_one()
        return visits

    def _known(self, target: _Target) -> Visit | None:
        visit = self._web.known(target.url)
        if visit and visit.content and not self._web.has(visit.content):
            return visit if self._objection(target, visit) else None
        return visit

    def _take(self, kind: str, item: str) -> Miss | None:
        """Gives the item a place under that limit, or says why not."""
        places = getattr(self._taken, kind)
        if len(places) < getattr(self._settings, f"max_{kind}"):
            places.add(item)
        return None if item in places else self._over(kind)

    def _judged(self, target: _Target, visit: Visit) -> Visit:
        """Gives a PDF its place, or turns it into a miss."""
        if not visit.content:
            return visit
        if objection := self._objection(target, visit):
            self._harvest.unwanted.add(visit.content)
            return _missed(visit.url, objection)
        over = self._take("documents", visit.content)
        return _missed(visit.url, over) if over else visit

    def _objection(self, target: _Target, visit: Visit) -> Miss | None:
        if visit.size > self._settings.max_mb * 10**6:
            return too_large(self._settings.max_mb)
        languages, reason, advice = self._web.inspect(visit.content)
        if reason:
            return Miss(reason, advice)
        if languages and target.languages and not set(languages) & set(target.languages):
            found = " and ".join(map(language_name, languages))
            return Miss("wrong_language", f"is in {found}. To keep it, set crawl.languages.")
        return None

    def _over(self, kind: str) -> Miss:
        limit = f"crawl.max_{kind}={getattr(self._settings, f'max_{kind}'):,}"
        return Miss(f"over_max_{kind}", f"is past {limit}. Raise that to take more.")

    def _settle(self, target: _Target, visits: dict[str, Visit]) -> Iterator[_Target]:
        """Records the outcome, and gives the links to go on with."""
        visit = visits.pop(target.url)
        if visit.reason:
            self._record(
                target, "failed" if visit.transient else "dropped", visit.reason, visit.advice
            )
        elif visit.content:
            document = Document(visit.content, public_url(target.url), visit.fetched)
            if (first := self._harvest.documents.setdefault(visit.content, document)) is document:
                self._record(target, "kept", "", "")
            else:
                self._record(target, "dropped", "duplicate_file", f"is a copy of {first.url}")
        else:
            yield from self._follow(target, visit)

    def _follow(self, target: _Target, page: Visit) -> Iterator[_Target]:
        sites, depth = target.sites, self._settings.depth
        if target.role == "source":
            sites = (site_of(target.url), site_of(page.url))
        if site_of(page.url) not in sites or target.distance > depth:
            if target.role == "page_link":
                self._record(target, "dropped", "other_site", "redirects to another site.")
            else:
                self._record(target, "dropped", "not_a_pdf", "is a web page, not a PDF.")
            return
        if target.role == "pdf_link" and (over := self._take("web_pages", target.url)):
            self._record(target, "dropped", over.reason, over.advice)
            return
        advice = ""  # a page that merely leads on is no problem, and would bury those that are
        if not page.pdf_links and target.role != "page_link":
            advice = (
                "is a web page with no links to PDFs. A higher crawl.depth looks further; "
                "links made by scripts are not seen."
            )
        self._record(target, "dropped", "web_page", advice)
        if page.url != target.url:
            self._seen.add(page.url)
        distance = target.distance + 1
        for url in page.pdf_links:
            yield _Target(url, "pdf_link", target.languages, sites, distance)
        for url in page.page_links if distance <= depth else ():
            if site_of(url) in sites:
                yield _Target(url, "page_link", target.languages, sites, distance)

    def _record(self, target: _Target, state: State, reason: str, advice: str) -> None:
        if self._fetching:
            detail = advice and f"{public_url(target.url)} {advice}"
            self._harvest.outcomes.append(Outcome(content_id(target.url), state, reason, detail))


def _missed(url: str, miss: Miss) -> Visit:
    return Visit(url, reason=miss.reason, advice=miss.advice)
