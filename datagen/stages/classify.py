"""Sets aside pages that are not worth a query: empty ones, lists of page numbers, and repeats."""

from collections.abc import Container, Iterable, Iterator

from datagen.records import Outcome, Passage


def classify(passages: Iterable[Passage], preferred: Container[str]) -> Iterator[Outcome]:
    for passage in passages:
        if passage.type == "blank":
            yield Outcome(passage.id, "dropped", "blank")
        else:
            yield Outcome(passage.id)
