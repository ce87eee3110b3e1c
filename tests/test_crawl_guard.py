"""The resolver and the transport are fakes here: nothing is looked up, and nothing is sent."""

from functools import partial

import httpx2
import pytest

from crawl_fixtures import *  # noqa: F403
from datagen.errors import UsageError
from datagen.sources.web import client
from endpoint import Endpoint, completion
from website import page, pdf, run_crawl

PUBLIC = "93.184.216.34"
HIDDEN = [
    *("127.0.0.1", "127.1", "2130706433", "0x7f.0.0.1", "0177.0.0.1", "１２７。０。０。１", "0"),
    *("10.1.2.3", "172.16.0.1", "192.168.1.1.", "169.254.169.254", "100.64.0.1", "192.0.0.192"),
    *("168.63.129.16", "198.18.0.1", "224.0.0.1", "255.255.255.255", "[::1]", "[::]", "[fe80::1]"),
    *("[fd00::1]", "[fec0::1]", "[ff02::1]", "[::ffff:10.0.0.1]", "[::ffff:a9fe:a9fe]"),
    *("[::10.0.0.1]", "[64:ff9b::a00:1]", "[64:ff9b:1::1]", "[2002:a00:1::]", "[2001::1]"),
    *("intranet.example", "mixed.example", "site.example@10.9.9.9"),
]


class FakeInternet:
    def __init__(self):
        self.names = {"intranet.example": ["10.0.0.5"], "mixed.example": [PUBLIC, "::1"]}
        self.routes, self.sent, self.unreachable = {}, [], set()

    async def resolve(self, host):
        addresses = self.names.get(host, [PUBLIC])
        return addresses() if callable(addresses) else addresses

    def transport(self, proxy):
        return httpx2.MockTransport(partial(self.answer, proxy))

    def answer(self, proxy, request):
        self.sent.append((proxy, request))
        if request.url.host in self.unreachable:
            raise httpx2.ConnectError("no route")
        if (place := request.headers["Host"] + request.url.path) in self.routes:
            return self.routes[place]
        if place.endswith(".pdf"):
            return httpx2.Response(200, content=pdf(request.url.path))
        return httpx2.Response(404)

    def link_to(self, *links):
        self.routes["site.example/"] = httpx2.Response(200, content=page(*links).body)

    @property
    def reached(self):
        return {request.url.host for _, request in self.sent}


@pytest.fixture(autouse=True)
def internet(monkeypatch):
    fake = FakeInternet()
    faked = partial(client.Client, resolve=fake.resolve, transports=fake.transport)
    monkeypatch.setattr(client, "Client", faked)
    return fake


def redirect(location):
    return httpx2.Response(302, headers=[(b"Location", location.encode())])


def test_links_to_hidden_addresses_are_refused(internet, tmp_path):
    internet.link_to(*(f"http://{host}/{n}.pdf" for n, host in enumerate(HIDDEN)))
    crawled = run_crawl(tmp_path, ["https://site.example"])
    assert crawled.lost == {"dropped private_address": len(HIDDEN), "dropped web_page": 1}
    assert internet.reached == {PUBLIC} and len(internet.sent) == 2


def test_redirects_to_hidden_addresses_are_refused(internet, tmp_path):
    for n, host in enumerate(HIDDEN):
        internet.routes[f"site.example/{n}"] = redirect(f"http://{host}/a.pdf")
    internet.routes["sly.example/robots.txt"] = redirect("http://10.0.0.1/")
    urls = [f"https://site.example/{n}" for n in range(len(HIDDEN))] + ["http://sly.example/a.pdf"]
    assert run_crawl(tmp_path, urls).lost == {"dropped private_address": len(urls)}
    assert internet.reached == {PUBLIC}


def test_naming_an_engine_does_not_open_its_host_to_results(internet, tmp_path):
    results = [{"url": f"http://{host}/a.pdf"} for host in ("intranet.example", "[::1]")]
    internet.routes["intranet.example/search"] = httpx2.Response(200, json={"results": results})
    with Endpoint(lambda call: completion("tide tables")) as chat:
        crawled = run_crawl(
            tmp_path,
            recipe={"generate": {"model": "mock", "base_url": chat.url}},
            topics="tides",
            engine="searxng",
            engine_url="http://intranet.example",
            results_per_term=2,
        )
    assert crawled.lost == {"dropped private_address": 2}
    assert [request.url.path for _, request in internet.sent] == ["/search"]


def test_public_addresses_pass(internet, tmp_path):
    hosts = [PUBLIC, "[2606:2800:220:1::1]", f"[::ffff:{PUBLIC}]", f"[64:ff9b::{PUBLIC}]"]
    internet.link_to(*(f"http://{host}/{n}.pdf" for n, host in enumerate(hosts)))
    assert len(run_crawl(tmp_path, ["https://site.example"]).files) == len(hosts)


def test_named_hosts_are_trusted(internet, tmp_path):
    places = ["Intranet.example:81", "10.0.0.7:8080", "10.0.0.7:22", "[fd00::1]"]
    internet.link_to(*(f"http://{place}/{n}.pdf" for n, place in enumerate(places)))
    sources = ["https://site.example"]
    assert run_crawl(tmp_path, sources).names == []
    allowed = ["10.0.0.7:8080", "fd00:0::1"]
    assert run_crawl(tmp_path, sources, allow_hosts=allowed).names == ["1.pdf", "3.pdf"]
    assert "0.pdf" in run_crawl(tmp_path, [*sources, "http://intranet.example/x.pdf"]).names
    assert 22 not in {request.url.port for _, request in internet.sent}
    for wrong in ("10.0.0.0/8", "*.example", ""):
        with pytest.raises(UsageError, match="allow_hosts"):
            run_crawl(tmp_path, sources, allow_hosts=[wrong])


def test_the_checked_address_is_the_one_connected_to(internet, tmp_path):
    answers = iter([[PUBLIC], [PUBLIC]])
    internet.names["turncoat.example"] = lambda: next(answers, ["127.0.0.1"])
    internet.link_to("https://turncoat.example/a.pdf", "https://turncoat.example/b.pdf")
    crawled = run_crawl(tmp_path, ["https://site.example"])
    assert len(crawled.files) == crawled.lost["dropped private_address"] == 1
    request = internet.sent[-1][1]
    assert request.headers["Host"] == request.extensions["sni_hostname"] == "turncoat.example"
    assert internet.reached == {PUBLIC}


def test_the_next_address_is_tried_and_an_unknown_name_fails(internet, tmp_path):
    internet.names |= {"site.example": ["2606:2800::1", PUBLIC], "nowhere.example": []}
    internet.unreachable = {"2606:2800::1"}
    crawled = run_crawl(tmp_path, ["http://site.example/a.pdf", "http://nowhere.example/b.pdf"])
    assert crawled.names == ["a.pdf"] and crawled.lost == {"failed unknown_host": 1}


def test_a_proxy_is_no_way_round(internet, tmp_path, monkeypatch):
    monkeypatch.setenv("HTTPS_PROXY", "proxy.example:3128")
    monkeypatch.setenv("NO_PROXY", "direct.example")
    internet.names |= {"site.example": [], "unchecked.example": []}
    hosts = ["intranet.example", "unchecked.example", "cdn.example", "direct.example"]
    internet.link_to(*(f"https://{host}/{n}.pdf" for n, host in enumerate(hosts)))
    assert run_crawl(tmp_path, ["https://site.example"]).names == ["2.pdf", "3.pdf"]
    assert {(proxy, request.url.host) for proxy, request in internet.sent} == {
        ("http://proxy.example:3128", "site.example"),
        ("http://proxy.example:3128", "cdn.example"),
        (None, PUBLIC),
    }
