import io
import json
import os
import subprocess
import sys
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass
from unittest import mock

import pyarrow.parquet as pq
import pytest
from hypothesis import settings

from corpus import write_corpus
from datagen.cli import main
from endpoint import Endpoint

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@dataclass
class Result:
    status: int
    output: str


def datagen(*arguments):
    """The command line, in this process."""
    output = io.StringIO()
    with (
        mock.patch.object(sys, "argv", ["datagen", *map(str, arguments)]),
        redirect_stdout(output),
        redirect_stderr(output),
        pytest.raises(SystemExit) as stopped,
    ):
        main()
    return Result(stopped.value.code or 0, output.getvalue())


def sets(**overrides):
    """mine__negatives=3 gives --set mine.negatives=3."""
    pairs = (f"{key.replace('__', '.')}={value}" for key, value in overrides.items())
    return [part for pair in pairs for part in ("--set", pair)]


class Project:
    """A corpus, a run folder, and a server that stands in for the generator and the embedder."""

    def __init__(self, folder, endpoint):
        self.source, self.out, self.endpoint = folder / "source", folder / "run", endpoint
        self.source.mkdir(parents=True)

    def write(self, count=30, name="notes.jsonl", seed=0):
        return write_corpus(self.source / name, count, seed)

    def arguments(self, *more, command="run", **overrides):
        url = self.endpoint.url
        chat = ["--base-url", url, "--model", "mock"] if command != "mine" else []
        embedder = {"embedder__model": "words", "embedder__base_url": url}
        options = sets(**{**embedder, **overrides})
        return [command, self.source, "--out", self.out, *chat, *options, *more]

    def run(self, *more, status=0, **overrides):
        result = datagen(*self.arguments(*more, **overrides))
        assert result.status == status, result.output
        return result.output

    def start(self, *more, prelude="", **overrides):
        """In a process of its own, which first runs `prelude`."""
        program = f"{prelude}\nfrom datagen.cli import main\nmain()"
        command = [sys.executable, "-c", program, *map(str, self.arguments(*more, **overrides))]
        return subprocess.Popen(
            command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
        )

    def status(self):
        return json.loads(datagen("status", self.out, "--json").output)

    def stage(self, name):
        return self.status()["stages"][name]

    def rows(self, format="pairs", pattern="*"):
        shards = sorted((self.out / "export" / format).rglob("*.parquet"))
        wanted = [shard for shard in shards if shard.match(pattern + ".parquet")]
        return [row for shard in wanted for row in pq.read_table(shard).to_pylist()]

    def export(self, format, *more):
        result = datagen("export", self.out, "--format", format, *more)
        assert result.status == 0, result.output
        return self.rows(format)

    def dataset(self):
        """Every exported shard's name and bytes."""
        export = self.out / "export"
        return {path.relative_to(export): path.read_bytes() for path in export.rglob("*.parquet")}


@pytest.fixture(autouse=True)
def no_real_keys(monkeypatch):
    for name in list(os.environ):
        if name.startswith("OPENAI_") or name.endswith("_API_KEY"):
            monkeypatch.delenv(name)


@pytest.fixture
def endpoint():
    with Endpoint() as server:
        yield server


@pytest.fixture
def project(tmp_path, endpoint):
    return Project(tmp_path, endpoint)
