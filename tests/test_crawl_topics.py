import sys
from types import SimpleNamespace

import pytest

from crawl_fixtures import *  # noqa: F403
from datagen.errors import DatagenError, UsageError
from datagen.models.generator import Reply
from datagen.stages.topics import terms_in
from endpoint import Endpoint, completion, error
from website import Served, moved, page, pdf, run_crawl


def two_terms(call):
    german = "German" in call.text
    return completion({"terms": ["Hafen Bau", "Hafen Sand"]} if german else "1. port\n2. quay")


@pytest.fixture
def chat():
    with Endpoint(two_terms) as server:
        yield server


@pytest.fixture
def find(chat, tmp_path):
    def run(language=None, generate=None, **settings):
        model = {"model": "mock", "base_url": chat.url, "retries": 0, **(generate or {})}
        recipe = {"language": language, "generate": model}
        defaults = {"topics": "harbours", "terms_per_topic": 2, "allow_hosts": "127.0.0.1"}
        return run_crawl(tmp_path, recipe=recipe, **defaults | settings)

    return run


def shelf(site, term, language, numbers):
    paths = [f"/{term.split()[-2]}{n}.pdf" for n in numbers]
    site.routes |= {path: pdf(path, language) for path in paths}
    return [{"url": site.url + path} for path in paths]


def searxng(site):
    def answer(hit):
        assert hit.query["format"] == "json" and hit.query["q"].endswith(" filetype:pdf")
        number = int(hit.query["pageno"])
        numbers = [2 * number - 1, 2 * number] if number <= 2 else []
        return {"results": shelf(site, hit.query["q"], hit.query["language"], numbers)}

    return answer


@pytest.mark.parametrize(
    "text",
    [
        '{"terms": ["tide tables", "sea walls"]}',
        'Sure!\n```json\n["tide tables", "sea walls", "Tide Tables"]\n```',
        '<think>["no"]</think>{"en": {"queries": [{"q": "tide tables"}, {"q": "sea walls"}]}}',
        "Here you are:\n\n1. **tide tables**\n2) “sea walls”\n\nGood luck with these",
        "Search terms:\ntide tables filetype:pdf\n\n- sea walls\n" + "and so on " * 20,
        "tide tables, sea walls.",
        "!!tide :tables site:a.example\n<sea -walls",
    ],
)
def test_terms_are_read_from_json_or_lines(text):
    assert terms_in(Reply(text), "coasts", 5) == ["tide tables", "sea walls"]


def test_a_reply_without_terms_leaves_the_topic():
    for text in ("", "I cannot help with that.", '{"description": "x"}', "1.\n2.", "[" * 5000):
        assert terms_in(Reply(text), "coasts", 5) == ["coasts"]
    assert terms_in(Reply("tide tables\nsea wa", "length"), "coasts", 5) == ["tide tables"]
    assert terms_in(Reply("3.5 inch pipes\n2024 tides\nx"), "", 2) == [
        "3.5 inch pipes",
        "2024 tides",
    ]


def test_topics_are_searched_in_each_language_once(find, chat, site, other):
    other.routes = {"/searx/search": searxng(site)}
    settings = {"engine": "searxng", "engine_url": f"{other.url}/searx/", "languages": ["en", "de"]}
    first = find(**settings, results_per_term=2, max_documents=5)
    assert first.names == ["port1.pdf", "Bau1.pdf", "quay1.pdf", "Sand1.pdf", "port2.pdf"]
    assert (len(chat.calls), len(other.hits)) == (2, 4)
    sent = len(site.hits), len(chat.listings)
    assert find(**settings, results_per_term=2, max_documents=5) == first
    assert (len(chat.calls), len(other.hits), len(site.hits), len(chat.listings)) == (2, 4, *sent)
    assert len(find(**settings, results_per_term=3).files) == 12
    assert [hit.query["pageno"] for hit in other.hits[4:]] == ["2"] * 4


def test_results_must_be_pdfs_in_the_recipes_language(find, site, other):
    site.routes = {"/de.pdf": pdf(1, "de"), "/en.pdf": pdf(2), "/page": page("/linked.pdf")}
    urls = [site.url + path for path in site.routes] + ["ftp://a.example/a.pdf"]
    other.routes = {"/search": {"results": [{"url": url} for url in urls]}}
    crawled = find("de", engine="searxng", engine_url=other.url)
    assert crawled.names == ["de.pdf"] and sorted(site.paths) == sorted(site.routes)
    assert crawled.lost == {"dropped wrong_language": 1, "dropped not_a_pdf": 1}


def test_failed_searches_and_replies_are_retried(find, chat, site, other):
    settings = {"engine": "searxng", "engine_url": other.url, "results_per_term": 1}
    other.routes = {"/search": Served(status=403)}
    with pytest.raises(UsageError, match=r"search\.formats"):
        find(**settings)
    other.routes = {
        "/search": [{"results": [], "unresponsive_engines": [["x", "timeout"]]}, page()]
    }
    assert find(**settings).lost == {"failed search_failed": 2}
    other.routes = {"/search": [{"results": []}, searxng(site)]}
    chat.script = lambda call: error(500, "busy")
    crawled = find(**settings, topics=["harbours", "locks"])
    assert crawled.names == ["quay1.pdf"]
    assert crawled.lost == {"dropped no_results": 1, "failed no_reply": 1}


def test_searches_that_always_fail_do_not_hold_up_the_rest(find, chat, site, other):
    chat.script = lambda call: completion("bad a\nbad b\nbad c\ngood")
    answer = searxng(site)
    other.routes = {"/search": lambda hit: b"" if "bad" in hit.query["q"] else answer(hit)}
    settings = {"engine": "searxng", "engine_url": other.url, "terms_per_topic": 4}
    assert find(**settings).lost == {"failed search_failed": 4} and len(other.hits) == 3
    assert len(find(**settings).files) == 4


def test_asking_for_terms_is_capped(find, chat, other):
    with pytest.raises(DatagenError, match="max_requests"):
        find(
            generate={"max_requests": 1}, topics=["a", "b"], engine="searxng", engine_url=other.url
        )
    assert len(chat.calls) == 1


def test_the_brave_key_goes_to_brave_alone(find, site, other, monkeypatch, tmp_path):
    def brave(hit):
        found = shelf(site, hit.query["q"], "en", [hit.query["offset"]])
        found += [{"url": f"{other.url}/own.pdf"}]
        more = hit.query["offset"] == "0"
        return {"web": {"results": found}, "query": {"more_results_available": more}}

    monkeypatch.setenv("BRAVE_API_KEY", "hush\n")
    site.routes = {"/elsewhere": {"query": {}}}
    other.routes = {"/res/v1/web/search": [brave, brave, moved(f"{site.url}/elsewhere")]}
    crawled = find(engine="brave", engine_url=other.url)
    assert crawled.names == ["port0.pdf", "port1.pdf"] and "/elsewhere" in site.paths
    assert other.hits[0].query["search_lang"] == "en"
    for hit in site.hits + other.hits:
        key = "hush" if hit.path.endswith("/search") else None
        assert hit.headers.get("X-Subscription-Token") == key
    assert not any(b"hush" in path.read_bytes() for path in tmp_path.rglob("*.sqlite*"))
    refusal = Served(b'{"error": {"code": "SUBSCRIPTION_TOKEN_INVALID"}}', 422)
    other.routes = {"/res/v1/web/search": refusal}
    with pytest.raises(UsageError, match="BRAVE_API_KEY"):
        find("de", engine="brave", engine_url=other.url)


def test_ddgs_is_asked_for_the_languages_region(find, site, monkeypatch):
    class Nothing(Exception):
        pass

    def text(query, *, region, max_results, page):
        assert region == "de-de"
        if page > 1 or "Sand" in query:
            raise Nothing("No results found.")
        return [{"href": result["url"]} for result in shelf(site, query, "de", [1])]

    fake = SimpleNamespace(DDGS=lambda timeout: SimpleNamespace(text=text), DDGSException=Nothing)
    monkeypatch.setitem(sys.modules, "ddgs", fake)
    monkeypatch.setitem(sys.modules, "ddgs.exceptions", fake)
    crawled = find("de")
    assert crawled.names == ["Bau1.pdf"] and crawled.lost == {"failed search_failed": 1}


@pytest.mark.parametrize(
    ("settings", "named"),
    [
        ({"engine": "brave"}, "BRAVE_API_KEY"),
        ({"engine": "searxng"}, "engine_url"),
        ({"engine": "searxng", "engine_url": "localhost:8888"}, "engine_url"),
        ({"engine_url": "http://127.0.0.1:1"}, "crawl.engine=searxng"),
        ({"engine": "brave", "topics": " "}, "empty topic"),
    ],
)
def test_wrong_settings_are_refused_before_anything_is_sent(
    find, chat, monkeypatch, settings, named
):
    monkeypatch.delenv("BRAVE_API_KEY", raising=False)
    with pytest.raises(UsageError, match=named):
        find(**settings)
    assert not chat.calls and not chat.listings
