from dataclasses import replace
from pathlib import Path

import pytest

from datagen.models.generator import Reply
from datagen.models.reader import Reader
from datagen.prompting import Prompts
from datagen.records import Page, Passage
from datagen.settings import EMBEDDED_MODEL
from datagen.shipped import PROMPTS
from datagen.stages.turns import ask_in_turns, writable_languages
from datagen.text.excerpt import LENGTH, excerpt

KILN = (
    "A bisque firing heats the clay slowly so that trapped water can escape before the kiln\n"
    "reaches red heat. Stoneware glazes mature at about 1260 degrees and need a ten minute\n"
    "soak to level out. The kiln must then cool over-\nnight with its vents closed, or the "
    "glazes will craze."
)
GOOD = "How long a soak do stoneware glazes need to level out?"
BROAD = "What is pottery firing?"


def page(name="p", text=KILN, language="en", written_in="en"):
    return Page(Passage(name, "f", "d", 1, text, language=written_in), Path(name), language)


class Script:
    """Gives a page's questions in turn, and the last one from then on."""

    def __init__(self, **questions):
        self.questions = questions
        self.requests = []
        self.rounds = 0

    def __call__(self, requests):
        self.requests += requests
        self.rounds += 1
        return [self.reply(request) for request in requests]

    def reply(self, request):
        if "main topic" in request.prompt:
            return Reply("Topic: Firing pottery.")
        if "Describe" in request.prompt:
            return Reply("A drawing of a kiln.")
        if "beginner" in request.prompt:
            return Reply(BROAD)
        left = self.questions[request.passage_id]
        reply = left.pop(0) if len(left) > 1 else left[0]
        return Reply(reply) if isinstance(reply, str) else reply


def drafts(pages, script, prefills=True, prompts=None):
    return ask_in_turns(pages, script, Prompts(prompts), prefills=prefills)


def test_the_grounded_standalone_question_is_chosen():
    script = Script(p=["What is the purpose of this study?", "What is a kiln?", GOOD, "Why?"])
    (draft,) = drafts([page()], script)

    (query,) = draft.queries
    assert (query.text, query.broad, query.language) == (GOOD, BROAD, "en")
    assert draft.description == "Firing pottery"
    assert len({(request.image, request.context) for request in script.requests}) == 1
    assert not any(request.attempt for request in script.requests)


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        ("Which airline flies from Lisbon to Boston?", "not_on_page"),
        ("How long do stoneware glazes soak in step 3?", "needs_page"),
        ("What is clay?", "too_general"),
        ("How did he cool the stoneware kiln overnight?", "needs_page"),
        ("Bei welcher Temperatur werden die Glasuren für Steinzeug gebrannt?", "wrong_language"),
        (Reply("How do stoneware glazes mature when kiln vents", "length"), "truncated"),
        (Reply("No.", "refusal"), "refusal"),
        ("", "empty"),
    ],
)
def test_a_page_with_no_good_reply_is_asked_once_more_then_dropped(reply, reason):
    script = Script(bad=[reply], good=[GOOD])
    bad, good = drafts([page("bad"), page("good")], script)

    assert (bad.passage_id, bad.queries, bad.reason) == ("bad", (), reason)
    assert good.queries[0].text == GOOD
    assert {(each.passage_id, each.attempt) for each in script.requests if each.attempt} == {
        ("bad", 1)
    }


def test_rounds_do_not_grow_with_the_batch():
    names = [f"p{number}" for number in range(9)]
    script = Script(**{name: [GOOD] for name in names})
    assert [draft.passage_id for draft in drafts([page(name) for name in names], script)] == names
    assert script.rounds == 3


def test_an_endpoint_gets_few_requests_and_may_ignore_stops():
    script = Script(p=["I'm sorry, I cannot help with that.", f"{GOOD}\nAnswer: 1260 degrees."])
    (draft,) = drafts([page()], script, prefills=False)

    assert draft.queries[0].text.startswith(GOOD)
    assert [request.attempt for request in script.requests] == [0, 1, 0, 0]
    assert not any(request.prefill for request in script.requests)
    assert 'starting with "What"' in script.requests[0].prompt


def test_a_scan_is_asked_in_english_and_described():
    (draft,) = drafts([page(text="", language=None, written_in=None)], Script(p=[GOOD]))
    assert (draft.queries[0].language, draft.description) == ("en", "A drawing of a kiln.")


def test_english_queries_on_a_foreign_page():
    script = Script(p=[GOOD])
    german = page(text="Steinzeugglasuren reifen bei etwa 1260 Grad im Ofen.", written_in="de")
    assert drafts([german], script)[0].queries[0].text == GOOD
    assert "Write in English." in script.requests[0].prompt


def test_a_language_without_a_file_is_named_in_english_until_it_gets_one(tmp_path):
    dutch = page(language="nl", written_in="nl")
    script = Script(p=[""])
    drafts([dutch], script)
    assert "Write in Dutch." in script.requests[0].prompt
    assert not any(request.prefill for request in script.requests)

    (tmp_path / "turns").mkdir()
    (tmp_path / "turns/nl.jinja").write_text(
        '{% if part in ("specific", "fact") %}Stel een vraag.{% endif %}'
    )
    script = Script(p=[""])
    drafts([dutch], script, prompts=tmp_path)
    assert script.requests[0].prompt == "Stel een vraag."


@pytest.mark.parametrize("language", sorted(path.stem for path in PROMPTS.glob("turns/??.jinja")))
def test_every_shipped_language_has_prompts_and_openers(language):
    script = Script(p=[""])
    drafts([replace(page(), language=language)], script)
    assert all(
        each.prompt and each.prefill and "bisque" in each.context for each in script.requests
    )


def test_only_the_embedded_model_has_known_limits():
    assert "en" in writable_languages(f"local:{EMBEDDED_MODEL}")
    assert "ko" not in writable_languages(EMBEDDED_MODEL)
    assert writable_languages("local:some/other") is None


def test_the_excerpt_is_prose_rather_than_headers_and_references():
    references = "".join(
        f"Potter{number} et al. wrote on the firing of glazes in Proceedings of the Guild.\n"
        for number in range(8)
    )
    found = excerpt(f"Guild Journal 12\nwww.example.org\n{references}Firing\n{KILN}")

    assert len(found.facts) == 3
    assert all(fact in found.text for fact in found.facts)
    assert "cool overnight" in found.text
    assert "example.org" not in found.text
    assert len(found.text.replace("\n", "")) <= LENGTH


def test_a_bibliography_costs_no_request():
    entries = (f"Ash, B. ({1950 + n}). On glaze number {n}. Kiln News, {n}:4-9." for n in range(20))
    script = Script()
    assert drafts([page(text="\n".join(entries))], script)[0].reason == "bibliography"
    assert not script.requests


def test_a_question_about_the_running_header_alone_is_not_kept():
    headed = page(text=f"Village Craft Guild Newsletter\n{KILN}")
    (draft,) = drafts([headed], Script(p=["What is the Village Craft Guild newsletter?"]))
    assert draft.reason == "not_on_page"


def test_a_fresh_wording_beats_a_copied_sentence():
    copied = "What is the kiln must then cool overnight with its vents closed?"
    assert drafts([page()], Script(p=[copied, GOOD, ""]))[0].queries[0].text == GOOD


def test_the_real_reader_prefers_the_question_that_the_page_answers():
    unanswered = "Which stoneware glazes craze before the bisque firing?"
    answered = "At how many degrees do stoneware glazes mature in the kiln?"
    script = Script(p=[unanswered, answered], q=[unanswered])
    kept, dropped = ask_in_turns(
        [page("p"), page("q")], script, Prompts(), prefills=True, read=Reader().read
    )
    assert kept.queries[0].text == answered
    assert (dropped.queries, dropped.reason) == ((), "not_answered")
