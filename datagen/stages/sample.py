"""Sample: up to `max_pages`, evenly over the page types and spread over the documents."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from datagen.records import Passage, content_id


def sample(
    passages: Sequence[Passage], seated: Iterable[str], max_pages: int | None, seed: int
) -> list[str]:
    """Those `seated` earlier come first. Every beginning of the list is itself an even sample."""
    by_id = {passage.id: passage for passage in passages}
    chosen = [by_id.pop(id) for id in seated if id in by_id]
    limit = min(max_pages or len(passages), len(passages))
    per_type = Counter(passage.type for passage in chosen)
    per_document = Counter(passage.document_id for passage in chosen)

    waiting: dict[tuple[str, str], list[Passage]] = defaultdict(list)
    for passage in sorted(by_id.values(), key=lambda passage: content_id(seed, passage.id)):
        waiting[passage.type, passage.document_id].append(passage)
    # For each type, its documents by how many pages they have given.
    queues: dict[str, list[tuple[int, str, str]]] = defaultdict(list)
    for type, document in waiting:
        entry = (per_document[document], content_id(seed, document), document)
        heapq.heappush(queues[type], entry)

    while len(chosen) < limit:
        type = min((t for t in queues if queues[t]), key=lambda t: (per_type[t], t))  # type: ignore[index]
        given, lot, document = heapq.heappop(queues[type])
        if given == per_document[document]:  # or else it has since given a page of another type
            chosen.append(waiting[type, document].pop())
            per_type[chosen[-1].type] += 1
            per_document[document] += 1
        if waiting[type, document]:
            heapq.heappush(queues[type], (per_document[document], lot, document))
    return [passage.id for passage in chosen[:limit]]
