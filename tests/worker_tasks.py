"""Tasks for worker processes, in a module that imports quickly."""

import os
import sys
import time
from pathlib import Path

from datagen.workers import Failure


def act(task):
    if task == "crash":
        os._exit(3)
    if task == "hang":
        time.sleep(600)
    if task == "eat":
        hoard = b"x" * 400 * 2**20
        time.sleep(600 + len(hoard))
    if task == "raise":
        raise ValueError("no good")
    if task == "print":
        os.write(1, b"noise")
        os.write(2, b"noise")
    if task == "about":
        return os.getpid(), "torch" in sys.modules, os.environ["OMP_NUM_THREADS"]
    return task


def spin(marker):
    Path(marker).write_text(str(os.getpid()))
    return sum(range(10**13))  # never lets go of the interpreter lock


def read_with_bad_pages(call):
    from datagen.sources.pages import _in_worker

    if call.page == 2 and call.file.name == "one.pdf":
        os._exit(9)
    if call.page and call.file.name == "all.pdf":
        return Failure("timeout", "it took too long")
    return _in_worker(call)
