import gzip
import itertools
import signal
import subprocess
import sys
import threading
import time
from datetime import UTC, datetime
from email.utils import formatdate
from pathlib import Path

import pytest

import datagen
from crawl_fixtures import *  # noqa: F403
from datagen.errors import UsageError
from datagen.pipeline.crawling import is_web
from datagen.sources.web import download
from datagen.sources.web.hosts import retry_after
from datagen.sources.web.links import links_of
from datagen.sources.web.urls import normalize, public_url
from website import Served, moved, page, pdf, run_crawl


def numbered(site, count, prefix=""):
    site.routes |= {f"/{prefix}{n}.pdf": pdf(f"{prefix}{n}") for n in range(count)}
    return [f"{site.url}/{prefix}{n}.pdf" for n in range(count)]


def stored(out):
    return sorted(p.suffix for p in (out / "downloads").iterdir() if "sqlite" not in p.name)


def test_documents_keep_url_and_date_and_a_repeat_sends_nothing(site, tmp_path):
    site.routes = {
        "/Jahres%20%C3%BCbersicht.PDF": pdf(1),
        "/copy.pdf": pdf(1),
        "/get": Served(pdf(2), headers={"Content-Type": "text/html"}),
        "/image.pdf": b"\x89PNG",
        "/empty.pdf": b"",
        "/broken.pdf": b"%PDF-1.4\nnothing\n%%EOF",
    }
    paths = ["/Jahres übersicht.PDF", *list(site.routes)[1:], "/gone.pdf", "/get#page=2"]
    first = run_crawl(tmp_path, [site.url + path for path in paths])
    assert [file.path.read_bytes() for file in first.files] == [pdf(1), pdf(2)]
    assert first.names[0] == "Jahres übersicht.PDF" and first.names[1].endswith(".pdf")
    assert first.files[1].url == f"{site.url}/get"
    assert (
        datetime.now(UTC).date() - datetime.fromisoformat(first.files[0].fetched).date()
    ).days < 2
    assert first.lost == {
        "dropped duplicate_file": 1,
        "dropped not_a_pdf": 2,
        "dropped damaged": 1,
        "dropped not_found": 1,
    }
    assert all(hit.headers["User-Agent"].startswith("datagen/") for hit in site.hits)
    site.hits.clear()
    assert run_crawl(tmp_path, [site.url + path for path in paths]) == first
    assert not site.hits and stored(tmp_path) == [".pdf"] * 2


def test_a_run_loads_what_it_crawled(site, tmp_path):
    site.routes["/"] = page(*numbered(site, 2), "/gone.pdf")
    recipe = {"sources": site.url, "crawl": {"delay": 0}}
    stages = datagen.run(recipe, tmp_path, until="load")["stages"]
    assert stages["crawl"]["dropped"] == {"not_found": 1, "web_page": 1}
    assert stages["crawl"]["kept"] == stages["load"]["kept"] == 2


def test_without_web_sources_nothing_happens(tmp_path):
    crawled = run_crawl(tmp_path, [str(tmp_path)])
    assert crawled.outcomes == crawled.files == [] and not (tmp_path / "downloads").exists()


def test_only_present_sources_count_and_a_deleted_file_is_fetched_again(site, tmp_path):
    urls = numbered(site, 3)
    run_crawl(tmp_path, urls).files[1].path.unlink()
    site.hits.clear()
    assert run_crawl(tmp_path, urls[1:]).names == ["1.pdf", "2.pdf"]
    assert site.paths == ["/1.pdf"]
    assert run_crawl(tmp_path, [str(tmp_path)]).files == []


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_lists_of_urls(site, tmp_path, encoding):
    first, second = numbered(site, 2)
    listing = tmp_path / "links.TXT"
    text = f"# Übersicht\r\n\r\n {first}  # the first\r\n{second}\r\nhttp://[broken/\r\n"
    listing.write_bytes(text.encode(encoding))
    assert is_web(str(listing))
    crawled = run_crawl(tmp_path / "run", [str(listing)])
    assert crawled.names == ["0.pdf", "1.pdf"] and crawled.lost == {"dropped bad_url": 1}


def test_text_documents_are_no_lists(tmp_path):
    texts = ["", "# only this", "https://a.example/\nSome prose.", "https://a.example/ is a site"]
    for text in texts:
        (tmp_path / "notes.txt").write_text(text)
        assert not is_web(str(tmp_path / "notes.txt"))
    assert not is_web(str(tmp_path)) and not is_web("missing.txt") and is_web("HTTPS://a.example")
    (tmp_path / "a.urls").write_text("https://a.example/\na.example/b.pdf")
    with pytest.raises(UsageError, match="line 2"):
        is_web(str(tmp_path / "a.urls"))


def test_depth_counts_the_pages_followed_on_the_same_site(site, other, tmp_path):
    numbered(site, 3)
    other.routes = {"/cdn.pdf": pdf("cdn"), "/": page("/never.pdf")}
    site.routes |= {
        "/": moved("/docs/"),
        "/docs/": page("../0.pdf", "one", f"{other.url}/cdn.pdf", other.url, "logo.png", "/away"),
        "/docs/one": page("/1.pdf", "/0.pdf", "/docs/", "two", "mailto:a@b.example"),
        "/docs/two": page("/2.pdf", "/"),
        "/away": moved(other.url),
    }
    assert run_crawl(tmp_path, [site.url]).names == ["0.pdf", "cdn.pdf"]
    assert other.paths == ["/cdn.pdf"]
    deeper = run_crawl(tmp_path, [site.url], depth=1)
    assert deeper.names == ["0.pdf", "cdn.pdf", "1.pdf"]
    assert deeper.lost == {"dropped web_page": 2, "dropped other_site": 1}
    assert run_crawl(tmp_path, [site.url], depth=5).names[3:] == ["2.pdf"]
    assert len(site.paths) == len(set(site.paths)) and "/never.pdf" not in other.paths


def test_links_that_promise_a_pdf():
    html = """<base href="/files/"><link rel=next href=next><link type=application/pdf href=alt>
        <meta name=citation_pdf_url content="/paper/7">
        <meta http-equiv=refresh content="0; url=new">
        <a href=" größe.pdf#page=3 ">x</a>
        <a href="get?id=1&amp;utm_source=x">Report <b>(PDF)</b></a>
        <a href="/pdf/2401.1">x</a><iframe src="view?file=b.pdf"></iframe><a href=raw download>x</a>
        <a href=about>x</a><a href="javascript:go()">PDF</a><a href="file:///a.pdf">x</a>
        <a href="http://[x/a.pdf">x</a><a href=data.zip>PDF and more</a>"""
    for data, charset in [(html.encode(), None), (html.encode("cp1252"), "windows-1252")]:
        pdfs, pages = links_of(data, "https://a.example/x", charset)
        assert [url.removeprefix("https://a.example") for url in pdfs] == [
            *("/files/alt", "/paper/7", "/files/gr%C3%B6%C3%9Fe.pdf", "/files/get?id=1"),
            *("/pdf/2401.1", "/files/view?file=b.pdf", "/files/raw"),
        ]
        assert pages == ("https://a.example/files/new", "https://a.example/files/about")


@pytest.mark.parametrize(
    "html", [b"<!-- -->", b" ", b"\xff\xfe\x00", b"<meta charset=nonsense>\xff", b"<div>" * 5000]
)
def test_odd_pages_have_no_links(html):
    assert links_of(html, "https://a.example/", "no such charset") == ((), ())


def test_links_survive_unclosed_tags_but_not_comments():
    rows = "".join(f"<div><font><a href={n}.pdf>x" for n in range(3000))
    html = f"<!-- <a href=old.pdf> --><script>'<a href=made.pdf>'</script>{rows}"
    pdfs, _ = links_of(html.encode(), "https://a.example/", None)
    assert pdfs == tuple(f"https://a.example/{n}.pdf" for n in range(3000))


def test_an_endless_site_ends_at_the_limits(site, tmp_path):
    def calendar(hit):
        day = hit.query["day"]
        return page(f"?day={day}0", f"?day={day}1", f"/{day}.pdf")

    site.routes = {"/": calendar}
    for _ in range(2):
        crawled = run_crawl(
            tmp_path, [f"{site.url}/?day=1"], depth=10, max_web_pages=5, max_pdf_links=4
        )
        assert site.paths.count("/") == 1 + 5 and len(site.paths) == 6 + 4
    assert crawled.lost["dropped over_max_web_pages"] == 7
    assert crawled.lost["dropped over_max_pdf_links"] == 2


def test_the_count_is_exact_whichever_server_is_faster(site, other, tmp_path):
    slow, fast = numbered(site, 6, "slow"), numbered(other, 6, "fast")
    site.routes["/slow0.pdf"] = lambda hit: time.sleep(0.1) or pdf("slow0")
    other.routes |= {"/fast0.pdf": Served(status=404), "/fast1.pdf": pdf("slow0")}
    urls = [url for pair in zip(slow, fast, strict=True) for url in pair]
    crawled = run_crawl(tmp_path, urls, max_documents=4)
    assert crawled.names == ["slow0.pdf", "slow1.pdf", "slow2.pdf", "fast2.pdf"]
    assert len(site.paths + other.paths) == 6 and stored(tmp_path) == [".pdf"] * 4
    assert crawled.lost["dropped over_max_documents"] == 6
    newcomer = numbered(site, 1, "new")
    assert run_crawl(tmp_path, newcomer + urls, max_documents=4).files == crawled.files
    assert run_crawl(tmp_path, newcomer + urls, max_documents=5).names[0] == "new0.pdf"
    assert run_crawl(tmp_path, urls, max_documents=2).files == crawled.files[:2]


def test_hosts_are_served_at_once_and_each_one_request_at_a_time(site, other, tmp_path):
    meeting, overlaps = threading.Barrier(2, timeout=20), []

    def serve(name, busy):
        def route(hit):
            overlaps.append(not busy.acquire(blocking=False))
            meeting.wait()
            busy.release()
            return pdf(name + hit.query["id"])

        return {"/a.pdf": route}

    site.routes, other.routes = serve("a", threading.Lock()), serve("b", threading.Lock())
    urls = [f"{server.url}/a.pdf?id={n}" for server in (site, other) for n in range(6)]
    assert len(run_crawl(tmp_path, urls, concurrency=2).files) == 12 and not any(overlaps)


def test_robots_rules_hold_for_sources_and_redirects(site, other, tmp_path):
    rules = b"\xef\xbb\xbfUser-agent: *\nDisallow: /\n\nUser-agent: DataGen\nDisallow: /closed\n"
    site.routes = {
        "/robots.txt": moved("/rules"),
        "/rules": rules + b"Crawl-delay: 0.05\n",
        "/open.pdf": pdf(1),
        "/hop": moved("/closed/b.pdf"),
        "/out": moved(f"{other.url}/c.pdf"),
    }
    other.routes = {"/robots.txt": b"User-agent: *\nDisallow: /*.pdf$"}
    paths = ["/open.pdf", "/closed/a.pdf", "/x/../closed/d.pdf", "/hop", "/out"]
    crawled = run_crawl(tmp_path, [site.url + path for path in paths])
    assert crawled.names == ["open.pdf"] and crawled.lost == {"dropped robots_txt": 4}
    assert sorted(site.paths) == ["/hop", "/open.pdf", "/out", "/rules"] and not other.paths
    assert all(b.time - a.time > 0.045 for a, b in itertools.pairwise(site.hits[1:]))


@pytest.mark.parametrize(
    ("answer", "allowed"),
    [
        (Served(b"User-agent: *\nDisallow: /", 403), True),
        (moved("/robots.txt"), True),
        (Served(itertools.repeat(b"# endless\n" * 1000)), True),
        (Served(status=500), False),
        (Served(status=429), False),
    ],
)
def test_robots_files_that_cannot_be_read(site, tmp_path, answer, allowed):
    site.routes = {"/robots.txt": answer}
    crawled = run_crawl(tmp_path, urls := numbered(site, 2))
    assert len(crawled.files) == len(site.paths) == 2 * allowed
    if not allowed:
        assert crawled.lost == {"failed robots_unavailable": 2} and len(site.hits) == 3
        del site.routes["/robots.txt"]
        assert len(run_crawl(tmp_path, urls).files) == 2


def test_retry_after_pauses_the_whole_host(site, tmp_path):
    urls = numbered(site, 2)
    site.routes["/0.pdf"] = [Served(status=429, headers={"Retry-After": "0.2"}), pdf(0)]
    assert len(run_crawl(tmp_path, urls).files) == 2
    throttled = next(n for n, hit in enumerate(site.hits) if hit.path == "/0.pdf")
    assert site.hits[throttled + 1].time - site.hits[throttled].time > 0.19
    assert 3000 < retry_after(formatdate(time.time() + 3600, usegmt=True)) <= 3600
    assert [retry_after(text) for text in ("", "soon", "-3", "nan", "inf")] == [0] * 5


def test_a_long_wait_is_left_to_a_later_start(site, tmp_path):
    site.routes = {"/a.pdf": Served(status=503, headers={"Retry-After": "3600"})}
    for _ in range(2):
        assert run_crawl(tmp_path, [f"{site.url}/a.pdf"]).lost == {"failed asked_to_wait": 1}
        assert len(site.hits) == 2


def test_passing_errors_fail_and_are_retried_by_the_next_start(site, tmp_path):
    urls = numbered(site, 5)
    good = dict(site.routes)
    site.routes |= {
        "/0.pdf": Served(status=500),
        "/1.pdf": Served(pdf(1)[:200], headers={"Content-Length": 900}),
        "/2.pdf": Served([pdf(2)[:200]]),
        "/3.pdf": [Served(status=502), pdf(3)],
    }
    crawled = run_crawl(tmp_path, urls)
    assert crawled.names == ["3.pdf", "4.pdf"] and stored(tmp_path) == [".pdf"] * 2
    reasons = ("server_error", "connection_failed", "truncated")
    assert crawled.lost == {f"failed {reason}": 1 for reason in reasons}
    site.routes, site.hits = good, []
    assert len(run_crawl(tmp_path, urls).files) == 5
    assert sorted(site.paths) == ["/0.pdf", "/1.pdf", "/2.pdf"]


def test_a_host_that_keeps_refusing_is_left_alone(site, tmp_path):
    site.routes = {"/a.pdf": Served(status=429)}
    crawled = run_crawl(tmp_path, [f"{site.url}/a.pdf?id={n}" for n in range(40)])
    assert crawled.lost == {"failed rate_limited": 10, "failed host_down": 30}


def test_size_is_capped_however_the_body_comes(site, tmp_path, monkeypatch):
    monkeypatch.setattr(download, "MAX_PAGE_MB", 0.1)
    padded = pdf(1) + b" " * 200_000 + b"%%EOF"
    site.routes = {
        "/honest.pdf": padded,
        "/zipped.pdf": Served(gzip.compress(padded), headers={"Content-Encoding": "gzip"}),
        "/small.pdf": Served(gzip.compress(pdf(2)), headers={"Content-Encoding": "gzip"}),
        "/endless.pdf": Served(itertools.repeat(b"%PDF-1.4" * 1000)),
        "/understated.pdf": Served(padded, headers={"Content-Length": 100}),
        "/page": Served(itertools.repeat(b"<html>" * 1000)),
    }
    urls = [site.url + path for path in site.routes]
    crawled = run_crawl(tmp_path, urls, max_mb=0.1)
    assert crawled.names == ["small.pdf"] and stored(tmp_path) == [".pdf"]
    assert crawled.lost["dropped too_large"] == 3 and crawled.lost["dropped page_too_large"] == 1
    assert run_crawl(tmp_path, urls[:1], max_mb=1).names == ["honest.pdf"]


def test_a_slow_drip_ends_at_the_deadline(site, tmp_path):
    def drip():
        yield b"%PDF-1.4" + b" " * 2000
        while True:
            time.sleep(0.02)
            yield b" "

    site.routes = {"/a.pdf": Served(drip())}
    assert run_crawl(tmp_path, [f"{site.url}/a.pdf"], max_seconds=0.5).lost == {"failed timeout": 1}
    assert stored(tmp_path) == []


def test_redirects(site, tmp_path):
    site.routes = {
        "/loop": moved("/loop"),
        "/file": moved("file:///a.pdf"),
        "/gate": moved("/a.pdf", **{"Set-Cookie": "ticket=1"}),
        "/a.pdf": lambda hit: pdf(1) if hit.headers.get("Cookie") == "ticket=1" else b"",
    }
    crawled = run_crawl(tmp_path, [site.url + path for path in ("/loop", "/file", "/gate")])
    assert [file.url for file in crawled.files] == [f"{site.url}/gate"]
    assert crawled.lost == {"dropped too_many_redirects": 1, "dropped bad_url": 1}


def test_languages(site, tmp_path):
    site.routes = {"/en.pdf": pdf(1), "/de.pdf": pdf(2, "de"), "/scan.pdf": pdf(3, None)}
    urls = [site.url + path for path in site.routes]
    for _ in range(2):
        german = run_crawl(tmp_path, urls, languages="German")
        assert german.names == ["de.pdf", "scan.pdf"] and len(site.paths) == 3
    assert german.lost == {"dropped wrong_language": 1} and stored(tmp_path) == [".pdf"] * 2
    # The recipe's language is that of the queries, which may be asked across languages.
    assert len(run_crawl(tmp_path, urls, {"language": "de"}).files) == 3


def test_secrets_go_to_their_server_and_no_further(site, other, tmp_path):
    def locked(answer):
        login = "Basic YW5uOmh1c2hAMQ=="
        return lambda hit: (
            answer if hit.headers.get("Authorization") == login else Served(status=401)
        )

    other.routes = {"/b.pdf": pdf(2)}
    site.routes = {
        "/": locked(page("a.pdf?id=7&X-Amz-Signature=hush", "/out.pdf", "/gone.pdf?token=hush")),
        "/a.pdf": locked(pdf(1)),
        "/out.pdf": moved(f"{other.url}/b.pdf?sig=hush"),
    }
    assert run_crawl(tmp_path, [site.url]).lost == {"failed needs_login": 1}
    crawled = run_crawl(tmp_path, [site.url.replace("//", "//ann:hush%401@")])
    assert [file.url for file in crawled.files] == [f"{site.url}/a.pdf?id=7", f"{site.url}/out.pdf"]
    assert "hush" not in repr((crawled.outcomes, [file[1:] for file in crawled.files]))
    assert {"id": "7", "X-Amz-Signature": "hush"} in [hit.query for hit in site.hits]
    assert not any("Authorization" in hit.headers for hit in other.hits)


@pytest.mark.parametrize(
    ("url", "public"),
    [
        ("HTTPS://Bücher.example.:443/a b.pdf#x", "https://xn--bcher-kva.example/a%20b.pdf"),
        ("http://a.example/a.pdf;jsessionid=1?sv=1&k=2", "http://a.example/a.pdf"),
        ("http://a.example/(S(1))/get?file=b/c.pdf&key=1", "http://a.example/get?file=b/c.pdf"),
        ("http://a.example/uc?id=" + "x" * 33, "http://a.example/uc"),
        ("http://a.example/get?file=d.pdf%3Fsig%3D1", "http://a.example/get"),
    ],
)
def test_public_urls(url, public):
    assert public_url(normalize(url)) == public


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGINT])
def test_after_a_kill_only_the_unfinished_file_is_fetched_again(site, tmp_path, stop):
    urls, halfway, over = numbered(site, 4), threading.Event(), threading.Event()

    def stall():
        yield pdf("last") + b" " * 2000
        halfway.set()
        over.wait(60)

    site.routes["/3.pdf"] = [Served(stall()), pdf("last")]
    script = (
        "import signal, sys, pathlib, website\n"
        "signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        "website.run_crawl(pathlib.Path(sys.argv[1]), sys.argv[2:], delay=0.1)"
    )
    command = [sys.executable, "-c", script, tmp_path, *urls]
    with subprocess.Popen(command, cwd=Path(__file__).parent, stderr=subprocess.DEVNULL) as process:
        reached = halfway.wait(60)
        process.send_signal(stop)
        assert process.wait(30) and reached
    over.set()
    assert stored(tmp_path).count(".pdf") == 3
    site.hits.clear()
    assert len(run_crawl(tmp_path, urls).files) == 4
    assert site.paths == ["/3.pdf"] and stored(tmp_path) == [".pdf"] * 4


def test_pages_on_the_way_to_pdfs_are_not_shown_as_problems(site, project):
    site.routes = {"/": page("/a.pdf", "/about"), "/about": page(), "/a.pdf": pdf(1)}
    site.routes["/bare"] = page()
    project.write()
    more = [f"{site.url}/", f"{site.url}/bare", "--until", "crawl"]
    project.run(*more, crawl__depth=1, crawl__delay=0)
    (problem,) = project.status()["problems"]
    assert problem.startswith(f"{site.url}/bare is a web page with no links to PDFs")
