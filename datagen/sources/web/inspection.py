"""Whether a download opens as a PDF, and in which languages, from a few of its pages."""

from collections import Counter
from pathlib import Path

from datagen.settings import LoadSettings
from datagen.sources.web.visits import Inspection
from datagen.workers import Failure, WorkerPool

SAMPLED_PAGES = 8


def inspection_pool(settings: LoadSettings) -> WorkerPool:
    preload = [__name__, "datagen.sources.pdf"]
    return WorkerPool(1, settings.page_seconds, settings.worker_memory_mb, preload)


def inspect(pool: WorkerPool, path: Path, settings: LoadSettings) -> Inspection:
    passwords = tuple(password.get_secret_value() for password in settings.passwords)
    ((_, result),) = pool.map(_in_worker, [(path, passwords)])
    # Loading tries each page by itself, and so loses less of a file that breaks its worker.
    return Inspection() if isinstance(result, Failure) else result


def _in_worker(task: tuple[Path, tuple[str, ...]]) -> Inspection:
    from datagen.sources.pdf import PdfFile
    from datagen.sources.sheet import Unreadable
    from datagen.sources.text_layer import is_garbled, join_columns, tidy
    from datagen.text.language import detect_language

    try:
        file = PdfFile(*task)
    except Unreadable as refusal:
        locked = "password" in refusal.reason  # loading asks for it, and tries again
        return Inspection() if locked else Inspection((), refusal.reason, refusal.advice)
    step = file.page_count / SAMPLED_PAGES
    texts = []
    for page in sorted({1 + int(step * (n + 0.5)) for n in range(SAMPLED_PAGES)}):
        lines = [line.text for line in join_columns(file.sheet(page).layer().lines)]
        if not is_garbled("\n".join(lines)):
            texts.append("\n".join(map(tidy, lines)))
    found = Counter(filter(None, map(detect_language, texts)))
    if not found:  # slides may have enough words only when taken together
        found.update(filter(None, [detect_language("\n".join(texts))]))
    # A bilingual report is in both languages; an abstract in another language does not count.
    most = max(found.values(), default=0)
    return Inspection(tuple(sorted(code for code, pages in found.items() if 2 * pages > most)))
