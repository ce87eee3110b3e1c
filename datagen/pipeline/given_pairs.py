"""The first steps of `datagen mine`: the user's pairs take the place of generated ones."""

import os
from dataclasses import replace
from pathlib import Path

from datagen.pipeline.job import Job, Step
from datagen.records import Loaded, Outcome, SourceFile, content_id
from datagen.sources.pairs import Source, is_beir, read_corpus, read_pairs
from datagen.stages.pairs import Collection, languages_of, linked_groups
from datagen.stages.split import assign_sides


def _collect(job: Job, pairs: Source, corpus: Source | None) -> Collection:
    settings, pixels = job.recipe.load, job.recipe.sample.max_pixels

    def save_image(id: str, image: bytes) -> None:
        if not job.folder.image_path(id, pixels).exists():
            job.folder.save_image(id, pixels, image)

    collection = Collection(save_image)
    whole = pairs if isinstance(pairs, str | os.PathLike) and is_beir(pairs) else None
    for role, source in (("pairs", whole), ("corpus", corpus)):
        items = () if source is None else read_corpus(source, settings, pixels)
        for row, item in enumerate(items, 1):
            if isinstance(item, Outcome):
                job.notes[f"corpus {item.reason}"] += 1
            else:
                collection.add_item(item, role, row)
    for row, pair in enumerate(read_pairs(pairs, settings, pixels), 1):
        if isinstance(pair, Outcome):
            collection.outcomes.append(pair)
        else:
            collection.add_pair(pair, row)
    return collection


def _load(job: Job, pairs: Source, corpus: Source | None) -> list[Outcome]:
    collection, store, recipe = _collect(job, pairs, corpus), job.folder.passages, job.recipe
    queries, found = list(collection.queries.values()), list(collection.passages.values())
    languages, groups = languages_of(found, queries), linked_groups(queries)
    passages = [
        replace(p, document_id=groups.get(p.id, p.id), language=recipe.language or languages[p.id])
        for p in found
    ]
    files = [
        SourceFile(
            role, Path(), Path(source).name if isinstance(source, str | os.PathLike) else role
        )
        for role, source in (("pairs", pairs), ("corpus", corpus))
    ]
    store.forget_reads(files)
    for file in files:
        store.add(Loaded(file, tuple(p for p in passages if p.file_id == file.id)), "", [])
    store.select(files)
    job.folder.queries.set_all(
        replace(q, language=recipe.language or languages[q.passage_id]) for q in queries
    )
    members = dict.fromkeys(collection.passages, "train")
    if recipe.split.test:
        positives = [passage for passage in passages if passage.id in groups]
        sides = assign_sides(positives, store.sides(), recipe.split.test, recipe.seed, runs=False)
        store.add_sides(sides)
        members |= sides
    store.set_members(members)  # type: ignore[arg-type]
    job.notes["passages"] = len(passages)
    job.result = content_id(
        [(p.id, p.page, p.metadata) for p in passages], list(collection.queries)
    )
    return collection.outcomes


def load_pairs_step(pairs: Source, corpus: Source | None) -> Step:
    return Step(
        "load",
        lambda job: (job.recipe.language, job.recipe.split.test, job.recipe.seed),
        lambda job: _load(job, pairs, corpus),
        stale=lambda job: True,
    )
