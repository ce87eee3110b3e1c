import os
import signal
import subprocess
import sys
import time
from itertools import count
from pathlib import Path

import psutil
import pytest

from datagen.errors import DatagenError
from datagen.workers import WorkerPool
from worker_tasks import act

ENVIRONMENT = os.environ | {"PYTHONPATH": str(Path(__file__).parent)}


def pool(workers=1, seconds=60, memory_mb=2000):
    return WorkerPool(workers, seconds, memory_mb, ["worker_tasks"])


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def is_gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.parametrize(
    ("task", "limits", "reason"),
    [
        ("crash", {}, "crashed"),
        ("hang", {"seconds": 1}, "timeout"),
        ("eat", {"memory_mb": 200}, "out_of_memory"),
        ("raise", {}, "error"),
    ],
)
def test_a_bad_task_costs_only_itself(task, limits, reason):
    with pool(**limits) as workers:
        results = dict(workers.map(act, [1, task, 2]))
    assert results.pop(task).reason == reason
    assert results == {1: 1, 2: 2}


def test_tasks_are_drawn_only_a_few_ahead():
    tasks = count()
    with pool(2) as workers:
        next(workers.map(act, tasks))
    assert next(tasks) < 20


def test_workers_are_quiet_and_light_ignore_ctrl_c_and_end_with_the_pool(capfd):
    with pool() as workers:
        results = dict(workers.map(act, ["print", "about"]))
        pid, has_torch, threads = results["about"]
        os.kill(pid, signal.SIGINT)
        assert dict(workers.map(act, ["about"]))["about"][0] == pid
    assert (results["print"], has_torch, threads) == ("print", False, "1")
    assert capfd.readouterr() == ("", "")
    assert is_gone(pid)


def test_a_worker_that_cannot_start_is_an_error():
    with WorkerPool(1, 60, 2000, ["no_such_module"]) as workers:  # noqa: SIM117
        with pytest.raises(DatagenError, match="no_such_module"):
            list(workers.map(act, [1]))


def test_a_script_without_a_main_guard_runs_once(tmp_path):
    script = tmp_path / "script.py"
    script.write_text(
        "from datagen.workers import WorkerPool\n"
        "print('started')\n"
        "with WorkerPool(1, 60, 2000) as pool: print(list(pool.map(abs, [-1])))"
    )
    run = subprocess.run([sys.executable, script], capture_output=True, text=True, check=True)
    assert run.stdout == "started\n[(-1, 1)]\n"


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere a stuck orphan outlasts its limit")
def test_a_busy_worker_ends_when_its_parent_is_killed(tmp_path):
    marker = tmp_path / "pid"
    code = (
        "import sys, worker_tasks; from datagen.workers import WorkerPool\n"
        "list(WorkerPool(1, 100, 2000).map(worker_tasks.spin, sys.argv[1:]))"
    )
    with subprocess.Popen([sys.executable, "-c", code, marker], env=ENVIRONMENT) as parent:
        try:
            wait_until(lambda: marker.exists() and marker.read_text())
        finally:
            parent.kill()
    wait_until(lambda: is_gone(int(marker.read_text())))
