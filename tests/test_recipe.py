from pathlib import Path

import pytest

from conftest import datagen
from datagen.recipe import load_recipe, parse_overrides

ROOT = Path(__file__).parents[1]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--set", "mine.negatves=3"], "Did you mean mine.negatives?"),
        (["--set", "max_cost=3"], "Did you mean generate.max_cost?"),
        (["--set", "mine=3"], "section"),
        (["--set", "mine.negatives"], "KEY=VALUE"),
        (["--set", "split.test=1.5"], "split.test"),
        (["--set", "export.formats=[pears]"], "pears"),
        (["--set", "split.exclude=nowhere"], "nowhere"),
        (["--set", "generate.prompts=nowhere"], "generate.prompts"),
        (["--set", "mine.range_max=2"], "no room"),
        (["--set", "generate.model=local:a/b"], "server's own name"),
        (["--set", "export.formats=n-tuple", "--set", "mine.negatives=0"], "mine.negatives"),
        (["--set", "export.modality=image"], "picture"),
        (["--set", "generate.extra_body={n: 9}"], "caps"),
        (["--base-url", "http://127.0.0.1:port/v1"], "base_url"),
        (["--language", "elvish"], "elvish"),
        (["--max-pages", "0"], "sample.max_pages"),
        (["--recipe", "nowhere.yaml"], "quickstart"),
        (["--until", "lunch"], "lunch"),
        (["nowhere"], "nowhere"),
    ],
)
def test_a_wrong_call_stops_at_once_with_its_cause(project, arguments, cause):
    project.write(3)
    assert cause in project.run(*arguments, status=2)
    assert project.endpoint.calls == []


@pytest.mark.parametrize(
    ("model", "cause"), [("gpt-5-mini", "openai:NAME"), ("openai:gpt-5-mini", "OPENAI_API_KEY")]
)
def test_a_hosted_model_needs_its_provider_and_key(project, model, cause):
    project.write(3)
    result = datagen("run", project.source, "--out", project.out, "--model", model)
    assert result.status == 2
    assert cause in result.output


def test_the_small_model_skips_languages_it_cannot_write(project):
    project.write(3)
    (project.source / "ko.txt").write_text(
        "항구의 배들은 겨울마다 수리를 받는다. 봄이 오면 다시 바다로 나간다."
    )
    command = ["run", project.source, "--out", project.out, "--until", "sample"]
    output = datagen(*command).output
    assert "--language en" in output
    assert "--model" in output
    assert project.stage("sample")["dropped"] == {"language_not_written": 1}
    datagen(*command, "--language", "en")
    assert project.stage("sample")["kept"] == 4
    assert datagen(*command, "--language", "ko").status == 2


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_recipe_reads_the_same_however_it_was_saved(tmp_path, encoding):
    text = (
        "sources: docs\r\nlanguage: no\r\nmine:\r\ngenerate:\r\n  domain: Größere Wärmepumpen\r\n"
    )
    (tmp_path / "docs").mkdir()
    (tmp_path / "recipe.yaml").write_bytes(text.encode(encoding))
    recipe = load_recipe(tmp_path / "recipe.yaml")
    assert (recipe.language, recipe.generate.domain) == ("no", "Größere Wärmepumpen")
    assert recipe.sources == (str(tmp_path / "docs"),)


@pytest.mark.parametrize(
    ("text", "cause"),
    [("seed: 1\nseed: 2", "seed is set twice"), ("mine:\n\tspare: 1", "line 2"), ("- a", "keys")],
)
def test_a_broken_recipe_file_names_the_fault(tmp_path, text, cause):
    (tmp_path / "recipe.yaml").write_text(text)
    result = datagen("run", "--out", tmp_path / "run", "--recipe", tmp_path / "recipe.yaml")
    assert result.status == 2
    assert cause in result.output


@pytest.mark.parametrize("password", ["0123", "12345", "a: b #c", "true"])
def test_a_password_stays_as_typed(password):
    recipe = load_recipe("default", parse_overrides([f"load.passwords={password}"]))
    assert recipe.load.passwords[0].get_secret_value() == password


def test_every_key_is_documented():
    manual = "".join(path.read_text("utf-8") for path in (ROOT / "docs").glob("*.md"))
    for section, values in load_recipe("default").model_dump().items():
        for key in values if isinstance(values, dict) else ():
            assert f"`{section}.{key}`" in manual or f"`{key}`" in manual
