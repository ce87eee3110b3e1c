import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from datagen.text.language import detect_language, is_plausibly, language_code, language_name

QUESTIONS = {
    "en": "How often should the brake fluid of a tram be replaced?",
    "de": "Wie oft muss die Bremsflüssigkeit einer Straßenbahn gewechselt werden?",
    "fr": "À quelle fréquence faut-il changer le liquide de frein d'un tramway ?",
    "it": "Ogni quanto va sostituito il liquido dei freni di un tram?",
    "es": "¿Cada cuánto hay que cambiar el líquido de frenos de un tranvía?",
    "ru": "Как часто нужно менять тормозную жидкость в трамвае?",
    "ar": "كم مرة يجب تغيير سائل الفرامل في الترام؟",
    "ko": "노면 전차의 브레이크액은 얼마나 자주 교체해야 하나요?",
    "ja": "路面電車のブレーキ液はどのくらいの頻度で交換しますか？",
    "zh": "有轨电车的制动液应该多久更换一次？",
}


@pytest.mark.parametrize("language", QUESTIONS)
def test_a_question_is_plausible_in_its_own_language_alone(language):
    assert [code for code in QUESTIONS if is_plausibly(QUESTIONS[language], code)] == [language]


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("kubernetes ingress controller einrichten", "de"),
        ("Microsoft Teams Meeting Recording Speicherort", "de"),
        ("Comment activer Windows Hello for Business sur Surface Book ?", "fr"),
        ("kubectl rollout restart の使い方", "ja"),
        ("東京都最低賃金推移", "ja"),
        ("PostgreSQL vacuum 설정", "ko"),
        ("Galaxy Watch Ultra", "ko"),
        ("настройка nginx reverse proxy", "ru"),
        ("Who wrote 三国演义?", "en"),
        ("α β γ decay", "en"),
        ("Quina és la capital de la Garrotxa?", "ca"),
    ],
)
def test_keywords_and_foreign_terms_are_plausible(text, language):
    assert is_plausibly(text, language)


def test_one_borrowed_word_does_not_make_a_language():
    assert not is_plausibly("What does 拉面 mean in Japanese?", "zh")
    assert not is_plausibly("Kubernetes에서 파드는 어떻게 재시작하나요?", "en")


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("Zenbat biztanle ditu Gasteizko hiriak?", "eu"),
        ("Cantos habitantes ten a cidade de Lugo?", "gl"),
        ("Колико становника има Ниш?", "sr"),
        ("რამდენი ადამიანი ცხოვრობს ბათუმში?", "ka"),
    ],
)
def test_a_language_without_a_profile_passes_but_english_does_not(text, language):
    assert is_plausibly(text, language)
    assert not is_plausibly(QUESTIONS["en"], language)


@pytest.mark.parametrize("language", QUESTIONS)
def test_detects_a_page(language):
    assert detect_language(f"4.2\n{QUESTIONS[language]}\n" * 3) == language


@pytest.mark.parametrize("language", ["ko", "ja", "zh", "ar", "ru"])
def test_latin_terms_do_not_hide_a_page_in_another_script(language):
    terms = "Siemens Avenio CAN Bus Gateway Firmware Update Service Manual Bogie Sensor Controller"
    assert detect_language(f"{terms}\n{QUESTIONS[language]}\n" * 4) == language


def test_a_long_page_is_judged_by_all_of_it():
    assert detect_language(f"{QUESTIONS['en']} " * 60 + f"{QUESTIONS['de']} " * 600) == "de"


@pytest.mark.parametrize(
    "text",
    [
        "",
        "Annex B",
        "12.5 13.1 14.8\n2019 2020 2021\n" * 30,
        "x y z α β n k\n" * 10,
        "for (int i = 0; i < rows; i++) {\n  total += cells[i].width;\n}\nreturn total;\n" * 3,
    ],
)
def test_too_little_prose_is_no_language(text):
    assert detect_language(text) is None


def test_threads_agree():
    pages = [text * 3 for text in QUESTIONS.values()] * 5
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(detect_language, pages)) == list(QUESTIONS) * 5


@pytest.mark.parametrize(
    ("value", "code"),
    [("DE", "de"), ("pt-BR", "pt"), ("zh_TW", "zh"), (" German ", "de"), ("日本語", "ja")],
)
def test_codes_are_normalised(value, code):
    assert language_code(value) == code


def test_an_unknown_language_is_named():
    with pytest.raises(ValueError, match=r"'Elvish'.*ISO 639-1"):
        language_code("Elvish")
    with pytest.raises(ValueError, match="use 'ja'"):
        language_code("jp")


def test_names_are_english():
    assert [language_name(code) for code in ("ko", "zh-cn")] == ["Korean", "Chinese"]


def test_importing_loads_no_profiles():
    check = (
        "import sys, datagen.text.language as language; language.language_code('de');"
        "sys.exit(bool({'langdetect', 'torch'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", check], check=False).returncode == 0
