"""Whatever stops a run, the same command ends in the same dataset and buys no saved reply again."""

import itertools
import random
import shutil
import signal
import sqlite3
import sys
import threading
import time

import psutil
import pytest

from conftest import Project
from datagen.shipped import RECIPES
from endpoint import Endpoint, answer_well

SETTINGS = {"generate__concurrency": 3, "mine__negatives": 2, "sample__max_pixels": 70_000}

# Kills the process at its n-th SQL statement inside one stage.
KILL = """
import os, signal, sqlite3
connect, seen = sqlite3.connect, dict(inside=False, count=0)
def trace(statement):
    if statement.startswith("INSERT INTO stages VALUES ('{stage}'"):
        seen["inside"] = True
    seen["count"] += seen["inside"]
    ending = statement.startswith("UPDATE stages") and seen["inside"]
    if seen["count"] == {count} or ending:
        os.kill(os.getpid(), signal.SIGKILL)
def traced(*arguments, **options):
    database = connect(*arguments, **options)
    database.set_trace_callback(trace)
    return database
sqlite3.connect = traced
"""


def fill(project):
    project.write(20)
    shutil.copy(RECIPES / "sample" / "cycling-plan-slides.pdf", project.source)
    return project


@pytest.fixture(scope="module")
def undisturbed(tmp_path_factory):
    with Endpoint() as endpoint:
        project = fill(Project(tmp_path_factory.mktemp("undisturbed"), endpoint))
        project.run(**SETTINGS)
    return project


def saved_pages(project):
    if not (project.out / "replies.sqlite").exists():
        return 0
    with sqlite3.connect(project.out / "replies.sqlite") as replies:
        return replies.execute("SELECT count(*) FROM replies").fetchone()[0]


def finish(project, undisturbed):
    """Runs to the end, which may buy only what has not been saved."""
    unsaved = len(undisturbed.endpoint.calls) - saved_pages(project)
    project.endpoint.calls.clear()
    project.endpoint.script = answer_well
    project.run(**SETTINGS)
    assert len(project.endpoint.calls) == unsaved
    assert project.dataset() == undisturbed.dataset()


def test_sigkill_in_every_stage(project, undisturbed):
    fill(project)
    lot = random.Random(0)
    for stage in list(undisturbed.status()["stages"])[1:]:
        prelude = KILL.format(stage=stage, count=lot.randint(2, 250 if stage == "generate" else 60))
        killed = project.start(prelude=prelude, **SETTINGS)
        output = killed.communicate()[0]
        assert killed.returncode == -signal.SIGKILL, output
        assert not project.stage(stage)["done"]
    in_flight = len(project.endpoint.calls) - len(undisturbed.endpoint.calls)
    assert 0 <= in_flight <= 3
    finish(project, undisturbed)


def test_ctrl_c_saves_the_requests_in_flight(project, undisturbed):
    count = itertools.count()

    def script(call):
        if next(count) == 8:
            process.send_signal(signal.SIGINT)
        time.sleep(0.1)
        return answer_well(call)

    project.endpoint.script = script
    # A process started in the background inherits a deaf ear to Ctrl-C.
    listen = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)"
    process = fill(project).start(prelude=listen, **SETTINGS)
    output = process.communicate()[0]
    assert process.returncode == 1
    assert "Interrupted" in output
    assert "Traceback" not in output
    assert saved_pages(project) == len(project.endpoint.calls) < 24
    finish(project, undisturbed)


@pytest.mark.skipif(sys.platform != "linux", reason="limits another process's file size")
def test_a_full_disk_stops_cleanly(project, undisturbed):
    count = itertools.count()

    def script(call):
        if next(count) == 8:  # from now on, no file can be written to
            psutil.Process(process.pid).rlimit(psutil.RLIMIT_FSIZE, (0, 0))
        return answer_well(call)

    project.endpoint.script = script
    process = fill(project).start(**SETTINGS)
    output = process.communicate()[0]
    assert process.returncode == 1
    assert "free space" in output
    assert "Traceback" not in output
    assert 0 < saved_pages(project) < 24
    finish(project, undisturbed)


def test_a_second_process_is_turned_away(project, undisturbed):
    asked, release = threading.Event(), threading.Event()

    def script(call):
        asked.set()
        release.wait()
        return answer_well(call)

    project.endpoint.script = script
    first = fill(project).start(**SETTINGS)
    try:
        assert asked.wait(120)
        assert "Another datagen process" in project.run(status=1, **SETTINGS)
        assert project.stage("generate")["pending"] == 24
    finally:
        release.set()
        first.communicate()
    assert first.returncode == 0
    assert len(project.endpoint.calls) == len(undisturbed.endpoint.calls)
    finish(project, undisturbed)
