"""How busy `datagen run` keeps an endpoint, beside a plain thread pool over the same client.

    python benchmarks/endpoint_load.py PDFS [--slots 64] [--latency 3] [--rounds 12]

The endpoint is the tests' scripted server, in its own process. Busy is the time that its slots
spent answering, over slots times the span from the first request to the last reply.
"""

import argparse
import base64
import multiprocessing
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from multiprocessing.connection import Connection
from pathlib import Path

import datagen

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from endpoint import Answer, Call, Endpoint, answer_well


def serve(pipe: Connection, slots: int, latency: float) -> None:
    arrivals: list[float] = []

    def script(call: Call) -> Answer:
        arrivals.append(call.time)
        time.sleep(latency)
        answer = answer_well(call)
        server.calls.clear()
        return answer

    with Endpoint(script) as server:
        pipe.send(server.url)
        while pipe.recv():
            span = max(arrivals) + latency - min(arrivals)
            pipe.send((len(arrivals), len(arrivals) * latency / (slots * span)))
            arrivals.clear()


def plain_pool(url: str, pictures: list[Path], slots: int) -> None:
    import openai

    client = openai.OpenAI(base_url=url, api_key="none")

    def ask(picture: Path) -> None:
        data = "data:image/jpeg;base64," + base64.b64encode(picture.read_bytes()).decode()
        parts = [{"type": "image_url", "image_url": {"url": data}}, {"type": "text", "text": "Go"}]
        client.chat.completions.create(model="mock", messages=[{"role": "user", "content": parts}])

    with ThreadPoolExecutor(slots) as pool:
        list(pool.map(ask, pictures))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pdfs")
    parser.add_argument("--slots", type=int, default=64)
    parser.add_argument("--latency", type=float, default=3)
    parser.add_argument("--rounds", type=int, default=12)
    args = parser.parse_args()
    pipe, far_end = multiprocessing.Pipe()
    server = multiprocessing.Process(target=serve, args=(far_end, args.slots, args.latency))
    server.start()
    url = pipe.recv()
    recipe = {
        "sources": args.pdfs,
        "language": "en",
        "sample": {"max_pages": args.slots * args.rounds},
        "generate": {"model": "mock", "base_url": url, "concurrency": args.slots},
    }

    def report(name: str) -> None:
        pipe.send(True)
        print("{}: {:,} requests, {:.1%} busy".format(name, *pipe.recv()))

    try:
        with tempfile.TemporaryDirectory() as out:
            datagen.run(recipe, out, until="generate")
            report("datagen")
            plain_pool(url, sorted(Path(out).glob("images/*/*.jpg")), args.slots)
            report("plain thread pool, which saves and checks nothing")
    finally:
        pipe.send(False)


if __name__ == "__main__":
    main()
