"""A scripted OpenAI-compatible server on loopback."""

import hashlib
import json
import random
import re
import threading
import time
import zlib
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler

import numpy as np

from loopback import LoopbackServer


@dataclass
class Call:
    path: str
    body: dict
    headers: dict
    time: float = field(default_factory=time.monotonic)

    @property
    def text(self):
        content = self.body["messages"][-1]["content"]
        return content if isinstance(content, str) else content[-1]["text"]

    @property
    def page(self):
        quoted = re.search(r'"""\n(.*?)\n"""', self.text, re.S)
        return quoted[1] if quoted else ""

    @property
    def key(self):
        return hashlib.sha256(json.dumps(self.body["messages"]).encode()).hexdigest()


@dataclass
class Answer:
    body: object
    status: int = 200
    headers: dict = field(default_factory=dict)


def completion(content, finish="stop", usage=(1000, 50), **message):
    text = json.dumps(content) if isinstance(content, dict) else content
    choice = {"message": {"role": "assistant", "content": text, **message}, "finish_reason": finish}
    counts = usage and {"prompt_tokens": usage[0], "completion_tokens": usage[1]}
    return Answer({"object": "chat.completion", "choices": [choice], "usage": counts})


def error(status, message, code=None, **headers):
    return Answer({"error": {"message": message, "code": code}}, status, headers)


def written(call):
    """Queries made of the page's own words, the same for the same request."""
    words = sorted(set(re.findall(r"[a-z]{5,}", call.page.lower()))) or [
        "rivers",
        "bridges",
        "harbours",
    ]
    a, b, c = random.Random(call.key).choices(words, k=3)
    return {
        "description": f"A page about {a}, {b} and {c}.",
        "broad": f"What do we know of the {a} and the {b}?",
        "specific": f"How does the {a} fit with the {b} and the {c}?",
    }


def answer_well(call):
    return completion(written(call))


def bag_of_words(text):
    """A stand-in embedder: texts that share long words are near each other."""
    vector = np.zeros(64)
    for word in [*re.findall(r"\w{5,}", text.lower()), text]:
        lot = np.random.default_rng(zlib.crc32(word.encode()))
        vector += lot.normal(size=len(vector)) * (0.1 if word == text else 1)
    return vector / np.linalg.norm(vector)


class Endpoint(LoopbackServer):
    """`script` turns each POST into an Answer; None drops the connection."""

    request_queue_size = 256
    daemon_threads = True

    def __init__(self, script=answer_well):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.script, self.calls, self.listings, self.embeddings = script, [], [], []
        self.listing = Answer({"data": [{"id": "mock"}, {"id": "words"}]})
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        self.server.listings.append(dict(self.headers))
        self._send(self.server.listing)

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        call = Call(self.path, body, {k.lower(): v for k, v in self.headers.items()})
        if self.path.endswith("/embeddings"):
            self.server.embeddings.append(call)
            vectors = [bag_of_words(text).tolist() for text in body["input"]]
            data = [{"index": i, "embedding": vector} for i, vector in enumerate(vectors)]
            self._send(Answer({"data": data}))
            return
        self.server.calls.append(call)
        if answer := self.server.script(call):
            self._send(answer)
        else:
            self.close_connection = True

    def _send(self, answer):
        page = isinstance(answer.body, str)
        data = (answer.body if page else json.dumps(answer.body)).encode()
        self.send_response(answer.status)
        self.send_header("Content-Type", "text/html" if page else "application/json")
        self.send_header("Content-Length", str(len(data)))
        for name, value in answer.headers.items():
            self.send_header(name.replace("_", "-"), str(value))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *arguments):
        pass
