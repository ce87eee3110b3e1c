"""Forecasts, caps, and the kinds of query that a recipe can buy."""

import json
import time
from collections import Counter

import pytest

from endpoint import Answer, answer_well, completion, error, written

PRICE = "{input: 10, output: 40}"
REPLY_COST = (1000 * 10 + 50 * 40) / 1e6


def plan(project, **overrides):
    return json.loads(project.run("--json", command="plan", **overrides))


def test_plan_buys_and_changes_nothing(project):
    project.write(20)
    forecast = plan(project, generate__price=PRICE, generate__queries_per_page=2)
    assert (forecast["pages"], forecast["requests"]) == (20, 40)
    assert forecast["cost"] == pytest.approx(
        (forecast["input_tokens"] * 10 + forecast["output_tokens"] * 40) / 1e6, rel=0.01
    )
    assert project.endpoint.calls == project.endpoint.listings == []
    assert not project.out.exists()


def test_plan_counts_what_is_left_at_the_measured_tokens(project):
    project.write(20)
    project.run("--max-pages", 15)
    before = project.status()
    forecast = plan(project, generate__price=PRICE)
    assert (forecast["pages_done"], forecast["requests"]) == (15, 5)
    assert forecast["cost"] == pytest.approx(5 * REPLY_COST)
    assert project.status() == before


def test_prices_come_from_the_library_or_are_unknown(project):
    project.write(5)
    assert plan(project, generate__model="openai:gpt-4o-mini")["cost"] > 0
    assert plan(project)["cost"] is None
    assert "unknown" in project.run(command="plan")
    assert "price" in project.run(status=2, generate__max_cost=1)
    assert project.endpoint.calls == []


def test_max_requests_counts_retries_over_all_starts(project, monkeypatch):
    monkeypatch.setattr("datagen.models.endpoint.FIRST_PAUSE", 0.001)
    project.write(30)
    calls = project.endpoint.calls
    project.endpoint.script = lambda c: (
        error(500, "Oops") if len(calls) % 4 == 2 else answer_well(c)
    )
    for cap in (11, 11, 17):
        assert "max_requests" in project.run(status=1, generate__max_requests=cap)
        assert len(calls) == cap
    assert project.stage("generate")["pending"] > 0
    project.run(generate__max_requests=100)
    assert project.status()["spend"]["replies"] == 30


def test_max_cost_holds_with_many_requests_in_flight(project):
    project.write(40)

    def slow(call):
        time.sleep(0.05)
        return answer_well(call)

    project.endpoint.script = slow
    settings = {"generate__price": PRICE, "generate__concurrency": 32, "generate__max_tokens": 100}
    assert "max_cost" in project.run(status=1, generate__max_cost=0.2, **settings)
    spent = len(project.endpoint.calls) * REPLY_COST
    assert 0.17 < spent <= 0.2
    assert project.status()["spend"]["cost"] == pytest.approx(spent)
    project.run(generate__max_cost=1, **settings)
    assert len(project.endpoint.calls) == 40


def test_a_reply_without_usage_still_counts_towards_the_cap(project):
    project.write(40)
    project.endpoint.script = lambda call: completion(written(call), usage=None)
    project.run(status=1, generate__max_cost=0.03, generate__price=PRICE, generate__max_tokens=100)
    assert 0 < len(project.endpoint.calls) < 10


def test_more_queries_a_page_buy_only_the_new_ones(project):
    project.write(20)
    project.run()
    first = {row["query"] for row in project.rows()}
    project.run(generate__queries_per_page=2)
    second = project.endpoint.calls[20:]
    assert len(second) == 20
    assert all("written already" in call.text for call in second)
    assert first < {row["query"] for row in project.rows()}


def test_styles_languages_domain_and_examples_reach_the_model_and_the_export(project):
    project.write(60)

    def script(call):
        reply = written(call)
        if "in German" in call.text:
            reply["specific"] = (
                "Warum wurde das nicht schon früher für "
                + " und ".join(word for word in reply["specific"][:-1].split() if len(word) > 4)
                + " verkauft?"
            )
        return completion(reply)

    project.endpoint.script = script
    project.run(
        generate__styles="{question: 3, keywords: 1, visual: 5}",
        generate__languages="[en, de]",
        generate__domain="Folk tales: for #scholars",
        generate__examples="[who sold the goose]",
    )
    for call in project.endpoint.calls:
        assert "Folk tales: for #scholars" in call.text
        assert "who sold the goose" in call.text
    queries = project.rows("ids", "queries/*")
    styles = Counter(row["style"] for row in queries)
    assert set(styles) == {"question", "keywords"}  # prose has no chart to ask about
    assert styles["question"] > 1.5 * styles["keywords"]
    assert {row["language"] for row in queries} == {"en", "de"}
    assert all(row["text"].startswith("Warum") == (row["language"] == "de") for row in queries)


def test_the_model_check_drops_queries_under_the_same_cap(project):
    texts = project.write(20)

    def script(call):
        if "standalone" not in call.text:
            return answer_well(call)
        return completion({"answered": call.page != texts[0], "standalone": call.page != texts[1]})

    project.endpoint.script = script
    project.run(status=1, filter__judge="true", generate__max_requests=25)
    assert len(project.endpoint.calls) == 25
    project.run(filter__judge="true", filter__own_page="false")
    assert project.stage("filter")["dropped"] == {"not_answered": 1, "not_standalone": 1}
    assert len(project.endpoint.calls) == 40


def test_a_remote_embedder_is_checked_before_any_page_is_bought(project):
    project.write(5)
    project.endpoint.listing = Answer({"data": [{"id": "mock"}]})
    assert "words" in project.run(status=2)
    assert project.endpoint.calls == []


def test_plan_counts_the_verdicts_that_a_finished_run_would_buy(project):
    project.write(20)
    project.run()
    forecast = plan(project, filter__judge="true", judge__max_tokens=99, generate__price=PRICE)
    assert forecast["requests"] == 20
    assert forecast["cost"] > 0.2


def test_replies_from_before_a_price_count_towards_the_cap(project):
    project.write(30)
    project.run("--max-pages", 20)
    project.run(status=1, generate__price=PRICE, generate__max_cost=20 * REPLY_COST)
    assert len(project.endpoint.calls) == 20


def test_a_capped_run_can_finish_with_the_pages_it_has(project):
    project.write(30)
    project.run(status=1, generate__max_requests=12)
    project.run("--max-pages", 12, generate__max_requests=12)
    assert len(project.rows()) > 9


def test_pages_that_the_judge_refuses_do_not_hold_up_a_repeat(project):
    refused = project.write(40)[:4]

    def script(call):
        if "standalone" not in call.text:
            return answer_well(call)
        verdict = completion({"answered": True, "standalone": True})
        return error(403, "Flagged") if call.page in refused else verdict

    project.endpoint.script = script
    for _ in range(2):
        project.run(filter__judge="true", filter__own_page="false", generate__concurrency=1)
        assert project.stage("filter")["failed"] == 4
