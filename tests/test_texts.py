import random
import unicodedata

import pytest

from datagen.sources.chunks import _tokenizer, chunk_spans, tidy
from datagen.sources.html_text import html_text
from loading import run_load

GERMAN = "Die Fähre fährt täglich über den Fluss.\n\nBei Hochwasser bleibt sie außer Betrieb.\n"
KOREAN = "여객선은 매일 아침 일곱 시에 출발합니다.\n\n비가 많이 오는 날에는 운항하지 않습니다.\n"
JAPANESE = "連絡船は毎朝七時に港を出ます。\n\n雨の強い日には運航を休みます。\n"


def chunks(text, tokens):
    return [text[start:end] for start, end in chunk_spans(text, tokens)]


@pytest.mark.parametrize("seed", range(30))
def test_chunks_fit_the_tokenizer_and_lose_nothing(seed):
    rng = random.Random(seed)
    pieces = [
        "pump",
        "valve.",
        "Größe,",
        "水を入れる。",
        "🙂",
        "\n",
        "\n\n",
        "\t",
        "   ",
        "\n# Head\n",
        "- item",
        "3.5",
    ]
    pieces.append("x7/" * 60)
    text = tidy("".join(rng.choice(pieces) + rng.choice(["", " "]) for _ in range(150)))
    tokens = rng.choice([16, 40, 128])
    parts = chunks(text, tokens)
    assert "".join("".join(parts).split()) == "".join(text.split())
    for part in parts:
        assert part == part.strip()
        assert len(_tokenizer().encode(part, add_special_tokens=False)) <= tokens


def test_wrapped_lines_are_cut_between_sentences():
    sentence = "The keeper opens hive {} in the morning and looks for\nthe queen on every frame."
    parts = chunks(" ".join(map(sentence.format, range(12))), 64)
    assert len(parts) > 2
    assert all(part.startswith("The keeper") and part.endswith("frame.") for part in parts)


def test_text_without_spaces_is_cut_between_sentences():
    parts = chunks("".join(f"第{n}番の船は Port A から毎朝出ます。" for n in range(20)), 48)
    assert len(parts) > 2
    assert all(part.startswith("第") and part.endswith("。") for part in parts)


def test_a_heading_stays_with_what_follows_it():
    text = "\n\n".join(f"## Part {n}\n\n" + "Water flows downhill here. " * 4 for n in range(6))
    assert all(part.startswith("## Part") for part in chunks(tidy(text), 48))


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (GERMAN, "utf-8-sig"),
        (GERMAN, "utf-16"),
        (GERMAN, "cp1252"),
        (KOREAN, "cp949"),
        (JAPANESE, "cp932"),
        (unicodedata.normalize("NFD", GERMAN), "utf-8"),
    ],
)
def test_a_text_saved_another_way_keeps_its_id(tmp_path, text, encoding):
    path = tmp_path / "a.txt"
    path.write_text(unicodedata.normalize("NFC", text), "utf-8")
    clean = run_load(path, tmp_path / "run")
    path.write_bytes(text.replace("\n", " \r\n").encode(encoding))
    saved = run_load(path, tmp_path / "run")
    assert (saved.ids, saved.texts) == (clean.ids, clean.texts)


def test_a_file_is_one_document_and_is_cut_again_for_a_new_length(tmp_path):
    path = tmp_path / "a.md"
    body = "\n\n".join(f"The valve number {n} is opened by hand every spring." for n in range(9))
    path.write_text(f"---\ntitle: Valves\n---\n{body}")
    assert run_load(path, tmp_path / "run").texts == [body]
    passages = run_load(path, tmp_path / "run", chunk_tokens=20).passages
    assert [passage.page for passage in passages] == list(range(1, 10))
    assert len({passage.document_id for passage in passages}) == 1
    assert all(body[slice(*passage.span)] == passage.text for passage in passages)


def test_empty_and_binary_files_are_counted(tmp_path):
    (tmp_path / "a.txt").write_text(GERMAN, "utf-8")
    (tmp_path / "b.txt").write_text(" \n")
    (tmp_path / "c.txt").write_bytes(random.Random(0).randbytes(4000))
    (tmp_path / "d.HTM").write_text("<script>start()</script>")
    result = run_load(tmp_path, tmp_path / "run")
    assert result.reasons == ["empty_file", "empty_file", "not_text"]
    assert result.passages[0].language == "de"


def test_html_gives_what_a_reader_sees():
    page = """<title>Site</title><style>p {color: red}</style>
    <header><a href=/>Home</a></header><nav>Menu</nav>
    <article><header><h1>Salt &amp; ice</h1></header><script>track()</script>
    <p>Spread it <b>ear</b>ly,
       and <i>thinly</i>.<!-- draft --><span hidden>Secret</span>
    <ul><li><p>Steps<li>Ramps</ul>
    <table><tr><th>Road<th>Grams<tr><td>Wet<td>20</table><pre>a\n  b</pre></article>
    <footer>Imprint</footer>"""
    assert html_text(page) == (
        "# Salt & ice\n\nSpread it early, and thinly.\n\n- Steps\n\n- Ramps\n\n"
        "Road | Grams\nWet | 20\n\na\n  b"
    )


def test_html_keeps_to_its_main_part_and_survives_unclosed_tags():
    assert html_text("<div>Log in</div><main>" + "<font>" * 3000 + "Deep</main>") == "Deep"
