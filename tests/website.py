"""A scripted site on loopback, small PDFs for it, and the crawl step run by itself."""

import json
import threading
import time
from collections import Counter
from dataclasses import dataclass, field
from functools import cache
from http.server import BaseHTTPRequestHandler
from urllib.parse import parse_qsl, urlsplit

from datagen.pipeline.crawling import CRAWL, check_crawl, downloaded
from datagen.pipeline.job import Job
from datagen.recipe import load_recipe
from datagen.store.folder import open_run
from datagen.watch import Watcher
from loopback import LoopbackServer

PROSE = {
    "en": [
        "The harbour authority dredges the outer channel every spring, so that the",
        "larger ferries can reach the quay at low tide. The work takes about three",
        "weeks, and the sand is used to repair the beaches along the northern coast.",
    ],
    "de": [
        "Die Hafenverwaltung baggert in jedem Jahr die Fahrrinne aus, damit auch die",
        "Schiffe mit mehr Tiefgang bei Ebbe den Kai erreichen. Die Arbeiten dauern etwa",
        "drei Wochen, und der Sand wird an der Nordseite der Insel wieder verwendet.",
    ],
    None: [],
}


@cache
def pdf(mark, language="en"):
    """One page of text, which takes no PDF library to make."""
    lines = "".join(f"({line}) ' " for line in [str(mark), *PROSE[language]])
    stream = f"BT /F 12 Tf 16 TL 50 750 Td {lines}ET"
    font = "/Resources << /Font << /F << /Type /Font /Subtype /Type1 /BaseFont /Helvetica >> >> >>"
    objects = [
        "<< /Type /Catalog /Pages 2 0 R >>",
        "<< /Type /Pages /Kids [3 0 R] /Count 1 >>",
        f"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 595 842] /Contents 4 0 R {font} >>",
        f"<< /Length {len(stream)} >>\nstream\n{stream}\nendstream",
    ]
    text, table = "%PDF-1.4\n", "xref\n0 5\n0000000000 65535 f \n"
    for number, body in enumerate(objects, 1):
        table += f"{len(text):010} 00000 n \n"
        text += f"{number} 0 obj\n{body}\nendobj\n"
    return (
        f"{text}{table}trailer\n<< /Size 5 /Root 1 0 R >>\nstartxref\n{len(text)}\n%%EOF\n".encode()
    )


@dataclass
class Served:
    body: object = b""  # bytes, or chunks of them
    status: int = 200
    headers: dict = field(default_factory=dict)


def page(*links):
    anchors = "".join(link if link[0] == "<" else f'<a href="{link}">more</a>' for link in links)
    return Served(f"<!doctype html><body>{anchors}".encode(), headers={"Content-Type": "text/html"})


def moved(location, **headers):
    return Served(status=302, headers={"Location": location, **headers})


@dataclass
class Hit:
    path: str
    query: dict
    headers: dict
    time: float = field(default_factory=time.time)


class Site(LoopbackServer):
    """A route is bytes, a dict for JSON, a Served, a function of the Hit, or a list in turn."""

    daemon_threads = True

    def __init__(self, routes=None):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.routes, self.hits = routes or {}, []
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    @property
    def paths(self):
        return [hit.path for hit in self.hits if hit.path != "/robots.txt"]


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        parts = urlsplit(self.path)
        hit = Hit(parts.path, dict(parse_qsl(parts.query)), dict(self.headers))
        self.server.hits.append(hit)
        route = self.server.routes.get(hit.path, Served(status=404))
        if isinstance(route, list):
            route = route.pop(0) if len(route) > 1 else route[0]
        route = route(hit) if callable(route) else route
        route = json.dumps(route).encode() if isinstance(route, dict) else route
        served = route if isinstance(route, Served) else Served(route)
        whole = isinstance(served.body, bytes)
        self.send_response(served.status)
        length = {"Content-Length": len(served.body)} if whole else {}
        for name, value in (length | served.headers).items():
            self.send_header(name, str(value))
        self.end_headers()
        for chunk in [served.body] if whole else served.body:
            self.wfile.write(chunk)

    def log_message(self, *arguments):
        pass


@dataclass
class Crawled:
    outcomes: list
    files: list

    @property
    def names(self):
        return [file.name for file in self.files]

    @property
    def lost(self):
        return Counter(f"{o.state} {o.reason}" for o in self.outcomes if o.state != "kept")


def run_crawl(out, sources=(), recipe=None, **settings):
    values = {"sources": sources, "crawl": {"delay": 0, **settings}, **(recipe or {})}
    with open_run(out, create=True) as folder:
        job = Job(load_recipe(values), folder, Watcher())
        check_crawl(job)
        outcomes = list(CRAWL.work(job))
        assert len({outcome.item for outcome in outcomes}) == len(outcomes)
        assert not CRAWL.stale(job)
        return Crawled(outcomes, downloaded(job))
