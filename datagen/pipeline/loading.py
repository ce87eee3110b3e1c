"""The load step: find the sources' files, and read those not read before."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from datagen.errors import UsageError
from datagen.pipeline.job import Job, Step
from datagen.records import Outcome, SourceFile, content_id
from datagen.sources.files import Found, find_files
from datagen.stages.load import SUFFIXES, load, read_key
from datagen.store.folder import is_run_folder

# These depend on settings or luck, so the file is tried again on the next start.
_RETRIED = ("needs_password", "wrong_password")


def find_sources(sources: Sequence[str], out: Path) -> list[Found]:
    found = []
    for source in sources:
        if Path(source).expanduser().resolve() == out.resolve():
            raise UsageError(f"--out is the source folder itself. Use another, such as {out}/run.")
        found += find_files(source, SUFFIXES, is_run_folder)
    if sources and not found:
        kinds = " ".join(sorted(SUFFIXES))
        raise UsageError(f"No documents in {', '.join(sources)}. datagen reads: {kinds}")
    return list({file.path: file for file in found}.values())


def identify(job: Job, found: Iterable[Found]) -> tuple[list[SourceFile], list[Outcome]]:
    """The distinct files, and the outcomes of copies and of what cannot be opened."""
    files: dict[str, SourceFile] = {}
    lost, copies = [], Counter[str]()
    for path, name, url, fetched in found:
        try:
            file = SourceFile(job.folder.passages.file_id(path), path, name, url, fetched)
        except OSError as error:
            lost.append(
                Outcome(content_id(name), "failed", "unreadable", f"{name}: {error.strerror}")
            )
            continue
        if (first := files.setdefault(file.id, file)) is not file:
            copies[file.id] += 1
            detail = f"{name} is a copy of {first.name}"
            lost.append(
                Outcome(f"{file.id}-{copies[file.id]}", "dropped", "duplicate_file", detail)
            )
    return list(files.values()), lost


def read_files(job: Job, files: Sequence[SourceFile]) -> list[Outcome]:
    """Leaves their passages in the store, and returns what they lost."""
    store, settings = job.folder.passages, job.recipe.load
    lost: dict[str, list[Outcome]] = defaultdict(list)
    unread = []
    for file in files:
        known = store.lost(file.id, read_key(file, settings))
        if known is None or any(o.state == "failed" or o.reason in _RETRIED for o in known):
            unread.append(file)
        else:
            lost[file.id] = known
    store.forget_reads(unread)
    if unread:
        with job.watcher.bar("load", 0) as bar:
            done = 0
            for loaded in load(unread, settings, bar.extend):
                for passage_id, image in loaded.images.items():
                    job.folder.save_image(passage_id, job.recipe.sample.max_pixels, image)
                lost[loaded.file.id] += loaded.lost
                store.add(loaded, read_key(loaded.file, settings), lost[loaded.file.id])
                done += loaded.last
                pages = len({passage.page for passage in loaded.passages})
                bar.advance(pages, f"{done:,} of {len(unread):,} files")
    return [outcome for outcomes in lost.values() for outcome in outcomes]


def load_step(find: Callable[[Job], Sequence[Found]]) -> Step:
    def work(job: Job) -> list[Outcome]:
        found = find(job)
        files, lost = identify(job, found)
        job.notes["files"] = len(found)
        return [*lost, *read_files(job, files), *job.folder.passages.select(files)]

    def inputs(job: Job) -> object:
        return sorted((f.id, read_key(f, job.recipe.load)) for f in identify(job, find(job))[0])

    # Always run, to follow files that have moved; with nothing new that is quick.
    return Step("load", inputs, work, stale=lambda job: True)
