"""Endpoints as they really behave."""

import itertools
import json
import socket
from collections import Counter

import pytest

from conftest import datagen
from endpoint import Answer, answer_well, completion, error, written


@pytest.fixture
def generate(project, monkeypatch):
    """Runs up to cleaning under a script, with the pauses between retries cut short."""
    monkeypatch.setattr("datagen.models.endpoint.FIRST_PAUSE", 0.001)

    def run(script=answer_well, pages=6, status=0, **overrides):
        project.write(pages)
        project.endpoint.script = script
        return project.run("--until", "clean", status=status, **overrides)

    return run


def first_then_well(answer):
    """Each page's first request gets `answer`."""
    seen = Counter()

    def script(call):
        seen[call.page] += 1
        return answer(call) if seen[call.page] == 1 else answer_well(call)

    return script


def test_requests_carry_a_strict_schema(project, generate):
    generate()
    schema = project.endpoint.calls[0].body["response_format"]["json_schema"]
    assert schema["strict"]
    assert schema["schema"]["required"] == ["description", "broad", "specific"]
    assert schema["schema"]["additionalProperties"] is False


@pytest.mark.parametrize(
    ("refused", "message"),
    [
        ("max_tokens", "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead."),
        ("temperature", "Unsupported value: 'temperature' does not support 0.3."),
        ("response_format", "This server does not support response_format."),
        ("response_format", "Bad request."),
    ],
)
def test_a_refused_option_is_given_up(project, generate, refused, message):
    def script(call):
        return error(400, message) if refused in call.body else answer_well(call)

    generate(script, pages=20, generate__temperature=0.3, generate__concurrency=2)
    assert project.stage("clean")["kept"] == 20
    assert len(project.endpoint.calls) <= 24
    assert {"max_tokens", "max_completion_tokens"} & set(project.endpoint.calls[-1].body)


@pytest.mark.parametrize(
    "wrap",
    [
        "Sure!\n```json\n{}\n```",
        '<think>Perhaps {"description": "x", "broad": "x", "specific": "x"}</think>{}',
        "The user wants {a query}.</think>\n{}",
        "[{}]",
    ],
)
def test_wrapped_json_needs_no_retry(project, generate, wrap):
    generate(lambda call: completion(wrap.replace("{}", json.dumps(written(call)))))
    assert project.stage("clean")["kept"] == len(project.endpoint.calls) == 6


UNUSABLE = {
    "invalid_reply": lambda call: completion({"query": "Where?"}),
    "truncated": lambda call: completion(None, "length", reasoning="Let me think"),
    "refusal": lambda call: completion(None, refusal="No."),
    "wrong_language": lambda call: completion(
        {**written(call), "specific": "Wie viele Schiffe liegen im Winter in diesem alten Hafen?"}
    ),
}


@pytest.mark.parametrize("reason", UNUSABLE)
def test_an_unusable_reply_gets_one_corrective_retry(project, generate, reason):
    generate(first_then_well(UNUSABLE[reason]))
    assert project.stage("clean")["kept"] == 6
    assert sum("Your last" in call.text for call in project.endpoint.calls) == 6


@pytest.mark.parametrize("reason", UNUSABLE)
def test_two_unusable_replies_drop_the_page_for_good(project, generate, reason):
    for _ in range(2):
        generate(UNUSABLE[reason], status=1)
    stage = "clean" if reason == "wrong_language" else "generate"
    assert project.stage(stage)["dropped"] == {reason: 6}
    assert len(project.endpoint.calls) == 12


def test_a_higher_token_limit_recovers_truncated_pages(project, generate):
    def script(call):
        return answer_well(call) if call.body["max_tokens"] > 1000 else completion("{", "length")

    generate(script, status=1, generate__max_tokens=100)
    generate(script, generate__max_tokens=2000)
    assert project.stage("clean")["kept"] == 6


@pytest.mark.parametrize(
    "answer",
    [
        Answer({"error": {"message": "Upstream timed out"}}),
        Answer("<html>Gateway</html>"),
        Answer({"choices": []}),
        error(500, "Oops"),
        error(429, "Slow down"),
        None,
    ],
)
def test_transport_errors_are_retried_and_are_no_replies(project, generate, answer):
    generate(first_then_well(lambda call: answer))
    assert project.stage("clean")["kept"] == project.status()["spend"]["replies"] == 6
    assert not any("Your last" in call.text for call in project.endpoint.calls)


def test_retry_after_pauses_every_request(project, generate):
    count = itertools.count()

    def script(call):
        return error(429, "Slow down", Retry_After=1) if next(count) == 3 else answer_well(call)

    generate(script, pages=30, generate__concurrency=3)
    calls = project.endpoint.calls
    in_pause = [call for call in calls[4:] if call.time < calls[3].time + 0.95]
    assert len(in_pause) <= 9  # those sent before the 429 was read
    assert project.stage("clean")["kept"] == 30


@pytest.mark.parametrize(
    "limit", [{"generate__requests_per_minute": 600}, {"generate__tokens_per_minute": 630_000}]
)
def test_rate_limits_space_requests(project, generate, limit):
    generate(pages=8, generate__concurrency=2, **limit)
    calls = project.endpoint.calls
    assert calls[-1].time - calls[0].time > 0.5


def test_exhausted_quota_stops_without_a_retry(project, generate):
    output = generate(lambda call: error(429, "Pay up", "insufficient_quota"), pages=30, status=1)
    assert "quota" in output
    keys = [call.key for call in project.endpoint.calls]
    assert len(keys) == len(set(keys)) <= 10


def test_an_outage_stops_with_the_work_kept(project, generate):
    count = itertools.count()
    output = generate(
        lambda call: answer_well(call) if next(count) < 10 else error(503, "Down"), 30, status=1
    )
    assert "keeps failing" in output
    project.endpoint.calls.clear()
    generate(pages=30)
    assert len(project.endpoint.calls) == 20


def test_pages_that_always_fail_do_not_hold_up_the_rest(project, generate):
    poison = project.write(30)[:4]

    def script(call):
        return error(500, "Bad image") if call.page in poison else answer_well(call)

    for _ in range(2):
        assert "Bad image" in generate(script, 30)
        assert (project.stage("generate")["failed"], project.stage("clean")["kept"]) == (4, 26)
    generate(pages=30)
    assert project.stage("clean")["kept"] == 30


def test_nearly_all_unusable_stops_early_and_shows_a_reply(project, generate):
    output = generate(lambda call: completion("Lovely weather."), pages=100, status=1)
    assert "Lovely weather." in output
    bought = len(project.endpoint.calls)
    assert bought <= 50
    generate(pages=100, status=1)
    assert len(project.endpoint.calls) == bought


@pytest.mark.parametrize(
    ("listing", "cause"),
    [
        (error(401, "Incorrect API key provided: sk-wrong"), "MY_KEY"),
        (Answer({"data": [{"id": "muck"}]}), "muck"),
    ],
)
def test_a_wrong_key_or_model_stops_before_any_work(project, generate, monkeypatch, listing, cause):
    monkeypatch.setenv("MY_KEY", "sk-wrong")
    project.endpoint.listing = listing
    output = generate(status=2, generate__api_key_env="MY_KEY")
    assert cause in output
    assert "sk-wrong" not in output
    assert project.endpoint.calls == []
    assert project.status()["stages"] == {}


def test_an_unreachable_endpoint_stops_before_any_work(project, generate):
    with socket.socket() as bound:  # ours, and not listening
        bound.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{bound.getsockname()[1]}/v1"
        assert "Cannot reach" in generate(status=2, generate__base_url=url)


def test_a_server_without_a_model_list_still_serves(project, generate):
    project.endpoint.listing = error(404, "Not found")
    generate()
    assert project.stage("clean")["kept"] == 6


@pytest.mark.parametrize("model", ["mock", "openai:mock"])
def test_the_openai_key_goes_only_to_openai(project, generate, monkeypatch, model):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-private")
    monkeypatch.setenv("OPENAI_ORG_ID", "org-private")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "Authorization: private\nX-Team: private")
    generate(generate__model=model)
    assert "private" not in str([project.endpoint.listings, project.endpoint.calls])


def test_the_openai_key_goes_to_openai_base_url(project, monkeypatch):
    project.write(3)
    monkeypatch.setenv("OPENAI_BASE_URL", project.endpoint.url)
    monkeypatch.setenv("OPENAI_API_KEY", "sk-private")
    datagen(
        "run", project.source, "--out", project.out, "--model", "openai:mock", "--until", "clean"
    )
    assert project.endpoint.calls[0].headers["authorization"] == "Bearer sk-private"
