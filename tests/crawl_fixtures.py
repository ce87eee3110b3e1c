"""Fixtures that the crawl tests share."""

import os
from contextlib import nullcontext

import pytest

from datagen.pipeline import crawling
from datagen.settings import LoadSettings
from datagen.sources.web import fetch
from datagen.sources.web.inspection import inspection_pool
from website import Site


@pytest.fixture(scope="module")
def one_worker():
    with inspection_pool(LoadSettings()) as pool:
        yield pool


@pytest.fixture(autouse=True)
def quick_and_direct(monkeypatch, one_worker):
    monkeypatch.setattr(crawling, "inspection_pool", lambda settings: nullcontext(one_worker))
    monkeypatch.setattr(fetch, "_BACKOFF_SECONDS", 0.001)
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)


@pytest.fixture
def site():
    with Site() as server:
        yield server


@pytest.fixture
def other():
    with Site() as server:
        yield server
