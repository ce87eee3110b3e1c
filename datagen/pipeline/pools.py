"""The run's passages and queries, a language at a time."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from datagen.models.embedder import Embedder
from datagen.pipeline.job import Job
from datagen.records import Passage, Query
from datagen.search.pool import Pool


class Shelf(NamedTuple):
    """The passages of one language, with all their queries."""

    language: str | None
    passages: list[Passage]
    queries: list[Query]

    @property
    def languages(self) -> list[str | None]:
        return sorted({self.language, *(query.language for query in self.queries)}, key=str)


def shelves(job: Job, passage_ids: Iterable[str]) -> Iterator[Shelf]:
    """A passage of unknown language goes with the language of its queries."""
    store, wanted = job.folder.passages, set(passage_ids)
    queries: dict[str, list[Query]] = defaultdict(list)
    for query in job.folder.queries.all():
        queries[query.passage_id].append(query)
    by_language: dict[str | None, list[str]] = defaultdict(list)
    for id, language in store.languages().items():
        if id in wanted:
            by_language[language or next((q.language for q in queries[id]), None)].append(id)
    for language in sorted(by_language, key=str):
        ids = sorted(by_language[language])
        yield Shelf(language, list(map(store.get, ids)), [q for id in ids for q in queries[id]])


def pool_of(job: Job, shelf: Shelf, embedder: Embedder) -> Pool:
    """Leaves out passages of which there is nothing to read."""
    ids = {passage.id for passage in shelf.passages}
    queries = [query for query in shelf.queries if query.passage_id in ids]
    asked = {query.passage_id: query.text for query in reversed(queries)}
    members, texts, contents = [], [], []
    for passage in shelf.passages:
        text = passage.text or _description(job, passage) or asked.get(passage.id, "")
        if content := job.content(embedder, passage, text):
            members.append(passage)
            texts.append(text)
            contents.append(content)
    return Pool(members, texts, contents, queries, shelf.language, job.models.embed(embedder))


def _description(job: Job, passage: Passage) -> str:
    draft = job.folder.queries.draft(passage.id)
    return draft.description if draft else ""
