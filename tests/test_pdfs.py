import io

import numpy as np
import pymupdf
import pytest
from PIL import Image

import datagen
import worker_tasks
from datagen.settings import LoadSettings
from datagen.sources import pages
from datagen.sources.text_layer import is_garbled
from page_fixtures import add_page, add_scan, passages_of, read_folder, sentences, source

PROSE = sentences(0, 30)


def prose_pdf(count=1):
    document = pymupdf.open()
    for number in range(count):
        add_page(document, sentences(number, 30))
    return document


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pdfs")
    whole = prose_pdf(3).tobytes()
    (folder / "Año fiscal 1.PDF").write_bytes(whole)
    (folder / "padded.pdf").write_bytes(b"\r\n" + whole + b"\0" * 9000)
    (folder / "empty.pdf").touch()
    (folder / "web.pdf").write_text("<!DOCTYPE html><html><body>Please sign in</body></html>")
    (folder / "cut.pdf").write_bytes(whole[: len(whole) // 2])
    locked = {"encryption": pymupdf.PDF_ENCRYPT_AES_256, "owner_pw": "owner"}
    prose_pdf().save(folder / "owner.pdf", **locked)
    prose_pdf().save(folder / "known.pdf", user_pw="sesame", **locked)
    prose_pdf().save(folder / "locked.pdf", user_pw="unknown", **locked)

    form = prose_pdf()
    form.xref_set_key(form.pdf_catalog(), "NeedsRendering", "true")
    form.save(folder / "xfa.pdf")
    bundle = prose_pdf()
    bundle.embfile_add("minutes.pdf", whole)
    bundle.save(folder / "attachment.pdf")
    bundle.xref_set_key(bundle.pdf_catalog(), "Collection", "<</View/D>>")
    bundle.save(folder / "portfolio.pdf")

    turned = prose_pdf(4)
    for page in turned:
        page.set_rotation(90 * page.number)
    turned.save(folder / "turned.pdf")
    poster = pymupdf.open()
    add_page(poster, PROSE, top=2000, size=(9000, 14000), fontsize=120)
    poster.save(folder / "poster.pdf")
    scroll = pymupdf.open()
    add_page(scroll, [f"{n} {line}" for n, line in enumerate(sentences(1, 190))], size=(595, 3100))
    scroll.update_stream(add_page(scroll, PROSE).get_contents()[0], b"q BT nonsense (((")
    scroll.save(folder / "scroll.pdf")
    return folder


@pytest.fixture(scope="module")
def read(folder):
    return read_folder(folder, passwords=["wrong", "sesame"])


@pytest.fixture(scope="module")
def rendered(folder, read):
    names = ("turned.pdf", "poster.pdf", "scroll.pdf", "known.pdf")
    jobs = [(source(folder / name), passage) for name in names for passage in read[0][name]]
    settings = LoadSettings(workers=1, passwords=["sesame"])
    images = pages.render_pages(jobs, settings, 300_000)
    return {passage: Image.open(io.BytesIO(jpeg)) for passage, jpeg in images}


@pytest.mark.parametrize(
    ("name", "reason", "says"),
    [
        ("empty.pdf", "empty_file", "empty"),
        ("web.pdf", "not_a_pdf", "web page"),
        ("cut.pdf", "truncated", "cut short"),
        ("locked.pdf", "needs_password", "load.passwords"),
        ("xfa.pdf", "xfa_form", "Print it to PDF"),
        ("portfolio.pdf", "portfolio", "minutes.pdf"),
    ],
)
def test_a_file_that_gives_nothing_says_why(folder, read, name, reason, says):
    passages, lost = read
    [outcome] = lost[name]
    assert (passages[name], outcome.state, outcome.reason) == ([], "dropped", reason)
    assert name in outcome.detail and says in outcome.detail
    assert "sesame" not in outcome.detail and str(folder) not in outcome.detail


@pytest.mark.parametrize(
    "name", ["Año fiscal 1.PDF", "padded.pdf", "owner.pdf", "known.pdf", "attachment.pdf"]
)
def test_awkward_files_read_like_clean_ones(read, name):
    first = read[0][name][0]
    assert (first.page, first.text, first.language) == (1, "\n".join(PROSE), "en")
    assert (first.type, first.flags, first.span, read[1][name]) == ("text", (), None, [])


def test_images_are_rgb_jpegs_with_ink_that_fill_the_cap(rendered):
    for image in rendered.values():
        assert (image.format, image.mode) == ("JPEG", "RGB")
        assert 295_000 < image.width * image.height <= 300_000
        assert np.asarray(image).std() > 10


def test_sideways_pages_are_turned_upright(read, rendered):
    turned = read[0]["turned.pdf"]
    assert ["sideways" in passage.flags for passage in turned] == [False, True, True, True]
    for passage in turned:
        pixels = np.asarray(rendered[passage.id].convert("L"))
        assert pixels.shape[0] > pixels.shape[1]
        assert pixels[80:120].min() < 128 < pixels[-150:].min()


def test_a_tall_page_gives_tiles_that_each_hold_their_own_text(read):
    tiles = read[0]["scroll.pdf"]
    numbers = [{int(line.split()[0]) for line in tile.text.splitlines()} for tile in tiles]
    assert len({tile.id for tile in tiles}) == len(tiles) > 3
    assert {(tile.page, tile.document_id) for tile in tiles} == {(1, tiles[0].file_id)}
    assert set.union(*numbers) == set(range(190))
    assert numbers[0] & numbers[1] and not numbers[0] & numbers[2]


def test_a_page_that_cannot_be_parsed_is_not_passed_off_as_blank(read):
    assert {passage.page for passage in read[0]["scroll.pdf"]} == {1}
    assert [outcome.reason for outcome in read[1]["scroll.pdf"]] == ["damaged"]


def test_classify_pages_gives_one_entry_a_page_and_refuses_a_bad_file(folder):
    with pytest.warns(UserWarning, match="page 2 is damaged"):
        found = datagen.classify_pages(str(folder / "scroll.pdf"))
    assert found == [(1, 0.0, "text"), (2, 0.0, "blank")]
    with pytest.raises(datagen.DatagenError, match=r"missing\.pdf"):
        datagen.classify_pages(folder / "missing.pdf")
    with pytest.raises(datagen.DatagenError, match="not a PDF"):
        datagen.classify_pages(folder / "web.pdf")


def test_a_bad_page_costs_that_page_and_a_run_of_them_ends_the_file(tmp_path, monkeypatch):
    monkeypatch.setattr(pages, "_in_worker", worker_tasks.read_with_bad_pages)
    prose_pdf(3).save(tmp_path / "one.pdf")
    hopeless = pymupdf.open()
    for _ in range(40):
        add_page(hopeless)
    hopeless.save(tmp_path / "all.pdf")
    passages, lost = read_folder(tmp_path)
    assert [passage.page for passage in passages["one.pdf"]] == [1, 3]
    assert [(o.state, o.reason) for o in lost["one.pdf"]] == [("failed", "crashed")]
    assert len({outcome.item for outcome in lost["all.pdf"]}) == 40
    assert sum(outcome.reason == "too_many_bad_pages" for outcome in lost["all.pdf"]) > 20


def test_only_what_the_crop_box_shows_is_read(tmp_path):
    document = prose_pdf()
    document[0].insert_text((70, 800), "printer's marks")
    document[0].set_cropbox(pymupdf.Rect(40, 60, 560, 700))
    assert passages_of(document, tmp_path / "a.pdf")[0].text == "\n".join(PROSE)


def test_form_values_are_part_of_the_text(tmp_path):
    document = pymupdf.open()
    page = add_page(document, ["Name of the vessel"])
    field = pymupdf.Widget()
    field.field_type, field.rect = pymupdf.PDF_WIDGET_TYPE_TEXT, pymupdf.Rect(200, 85, 400, 105)
    field.field_name, field.field_value = "vessel", "Petrel"
    page.add_widget(field)
    assert "Petrel" in passages_of(document, tmp_path / "a.pdf")[0].text


def test_a_stamp_on_a_scan_is_not_its_text_but_recognised_text_is(tmp_path):
    document = pymupdf.open()
    add_scan(document, PROSE)
    add_scan(document, PROSE).insert_text((70, 820), "Downloaded from the town library, copy 0042")
    add_scan(document, PROSE).insert_text((200, 700), "RECEIVED", fontsize=30)
    add_scan(document, PROSE).insert_text((70, 100), PROSE, lineheight=1.4, render_mode=3)
    bare, footer, stamp, recognised = passages_of(document, tmp_path / "a.pdf")
    assert (bare.text, bare.flags) == ("", ("no_text_layer",))
    assert (footer.text, footer.flags) == (stamp.text, stamp.flags)
    assert (footer.text, footer.flags) == ("", ("no_text_layer", "stamp_only"))
    assert (recognised.text, recognised.type) == ("\n".join(PROSE), "text")


def test_vertical_writing_is_joined_into_columns(tmp_path):
    columns = ["港の水先人は船に乗り込み", "潮の流れを船長に伝える", "曳船は岸壁で合図を待つ"]
    document = pymupdf.open()
    page = add_page(document)
    for number, column in enumerate(columns):
        page.insert_text((400 - 30 * number, 200), list(column), fontname="japan", lineheight=1)
    [passage] = passages_of(document, tmp_path / "a.pdf")
    assert (passage.text, passage.type, passage.language) == ("\n".join(columns), "text", "ja")


def test_a_garbled_page_keeps_its_picture_but_no_text_or_language(tmp_path):
    document = pymupdf.open()
    add_page(document, ["".join(chr(ord(c) - 29) if c != " " else c for c in s) for s in PROSE])
    [passage] = passages_of(document, tmp_path / "a.pdf")
    assert (passage.text, passage.language, passage.flags) == ("", None, ("garbled_text",))
    assert (passage.type, passage.has_image) == ("text", True)


@pytest.mark.parametrize(
    "text",
    [
        "Harbour rules\n" + "\ufffd" * 200,
        "".join(chr(0xF000 + ord(c)) for c in PROSE[0]),
        PROSE[0].encode("utf-16-le").decode("utf-16-be"),
        PROSE[0].ljust(80).encode().decode("utf-16-le"),
        "Лоцман поднимается на борт".encode().decode("latin-1"),
        "Лоцман поднимается на борт судна перед входом в узкий морской канал".encode(
            "cp1251"
        ).decode("latin-1"),
        "!\"#$ %&'# (!)*+ \"#$%& '()*!" * 5,
    ],
)
def test_garbage_is_recognised(text):
    assert is_garbled(text)


@pytest.mark.parametrize(
    "text",
    [
        "\uf0b7 tides\n\uf0b7 tugs\n\uf0b7 berths",
        "領航員在船舶進入航道之前登船，並就潮汐和泊位向船長提供建議。",
        "一般来说，引航员在船舶进入航道之前登船，一起商定泊位。",
        "Hoa tiêu lên tàu trước khi tàu vào luồng và tư vấn cho thuyền trưởng về thủy triều.",
        "$1,200 +4% $980 -2% $1,045 +7% $310 +1% $2,760 -9% $1,115 +3% $640 +12% $75 -8%",
        "Tides " + "." * 80 + " 4\nName: " + "_" * 60,
    ],
)
def test_sound_text_is_trusted(text):
    assert not is_garbled(text)
