import random

import pytest

from datagen.errors import UsageError
from datagen.text import cleaning
from datagen.text.cleaning import clean_query, rules_digest

GOOD = [
    ("en", "How can the size of a Docker image be reduced?"),
    ("en", "What happens in the kernel after a major page fault?"),
    ("en", "PDF document accessibility rules for public bodies"),
    ("en", "How do I centre a logo on the page?"),
    ("en", "Is graph 3-colouring NP-complete?"),
    ("en", "Which drugs are listed in Table II of the 1988 UN Convention?"),
    ("en", "What is telemetry, and how is this data anonymised?"),
    ("en", "What does *args do in a function that also takes **kwargs?"),
    ("en", "What does the ? operator do in Rust?"),
    ("en", "What is ff:ff:ff:ff:ff:ff used for in ARP?"),
    ("en", "How does a 401(a) plan differ from a 403(b) plan?"),
    ("en", "Which is the better solution: glue or screws?"),
    ("en", "Which is longer? The Nile or the Amazon?"),
    ("en", "My kiln cracked in winter. How do I patch firebrick?"),
    ("en", "I can't open Outlook after a password reset"),
    ("en", '"Silent Spring" compared with "Our Stolen Future"'),
    ("en", "E. coli limits for bathing water"),
    ("en", "What is a histogram?"),
    ("en", "Who are The Who?"),
    ("de", "2. Weltkrieg Rationierung von Lebensmitteln"),
    ("de", "Wie hoch ist der Unterhalt laut Düsseldorfer Tabelle?"),
    ("fr", "Dans quel contexte est née la Sécurité sociale\u202f?"),
    ("it", "Come si crea una tabella pivot in Excel?"),
    ("es", "¿Quién pintó el cuadro Las meninas?"),
    ("ko", "위 내시경 검사는 몇 년마다 받아야 하나요?"),
    ("ja", "ホームページの表示速度を改善するには？"),
    ("ja", "そばとうどんの違いは何ですか？"),
    ("zh", "3岁以下儿童应该接种哪些疫苗？"),
    ("zh", "资产负债表中的商誉如何减值？"),
    ("ar", "\u200fكم يبلغ طول نهر دجلة؟"),
]
# The query is between the bars.
FRAMED = [
    ("en", '**Search Query:** "|best grout for steam showers|"'),
    ("en", "Okay, here's one:\n\n> |Why do wind turbines have three blades?|"),
    ("en", "Sure, happy to do that! |How thick is pack ice in winter?|"),
    ("en", "A good question for this page would be: |How is maple sap concentrated?|"),
    ("en", "Maybe ask about dams?</think>\nQ1. |When was the Hoover Dam built?|\nA1. In 1936."),
    ("en", '```json\n{"question": "|What pressure do espresso machines use?|"}\n```'),
    ("en", "# Beekeeping\n|How far do honeybees forage?|</s>"),
    ("en", "|How do beavers alter stream temperature?| Provide examples."),
    ("en", "|Describe the Bessemer process.| Keep to the chemistry."),
    ("en", "|why do cats purr?| and do lions purr too?"),
    ("en", "|Which vitamin is fat soluble?| A) C B) D C) B12"),
    ("de", "F: |Wie hoch ist die Zugspitze?|\nA: 2962 m"),
    ("de", "Here is a German query:\n1. |Warum rostet Edelstahl im Schwimmbad?|"),
    ("fr", "Voici une question possible : « |Pourquoi le pain rassit-il ?| »"),
    ("it", "Va bene! |Come si conserva il tartufo bianco?|"),
    ("es", "1.- |¿Qué causa la marea roja en Galicia?| Proporcione ejemplos."),
    ("ko", "**질문 1:** |장마는 왜 생기나요?| 예를 들어 설명해 주세요."),
    ("ja", "【質問】|和紙の原料は何ですか。|また、産地はどこですか。"),
    ("zh", "当然可以！问题如下：|京杭大运河全长多少公里？|请举例说明。"),
    ("pt", "**Pergunta:** |Onde nasce o rio Douro?| Dê exemplos."),
]
GROUNDED = [
    ("en", "Per the attached report, who buys Norway's salmon?", "Who buys Norway's salmon?"),
    ("en", "How strong is Kevlar 49 (Table 5)?", "How strong is Kevlar 49?"),
    ("en", "In 2019, according to the chart, who led FIFA?", "In 2019, who led FIFA?"),
    ("en", "Based on Fig. 4b, pH of acid rain in Ohio", "pH of acid rain in Ohio"),
    ("de", "Welche Frist gilt laut Text für Kredite?", "Welche Frist gilt für Kredite?"),
    ("fr", "Dans cet extrait, où vit Colbert ?", "Où vit Colbert ?"),
    ("it", "Stando al grafico, chi visita Matera?", "Chi visita Matera?"),
    ("es", "¿Según la tabla 3, dónde viven los linces?", "¿Dónde viven los linces?"),
    ("ko", "표 2를 보면, 울산의 인구는 얼마인가요?", "울산의 인구는 얼마인가요?"),
    ("ja", "本文によると江戸の人口は何人でしたか？", "江戸の人口は何人でしたか？"),
    ("zh", "如上表所示，哪个省的棉花产量最高？", "哪个省的棉花产量最高？"),
    ("zh", "请根据所给材料，分析长城的功能。", "请分析长城的功能。"),
]
REJECTED = {
    "empty": [("en", " \n\u200b"), ("en", "<think>The page is about")],
    "junk": [
        ("en", "N/A"),
        ("en", "Question: <question>"),
        ("en", "How wide is the"),
        ("de", "Frage 3:"),
        ("ja", "値段は値段は値段は値段は値段は"),
    ],
    "refusal": [
        ("en", "I can't see any image. Could you upload it again?"),
        ("de", "I cannot fulfill this request."),
        ("fr", "Je ne suis pas en mesure de lire ce document."),
        ("it", "Purtroppo la pagina è vuota."),
        ("es", "La imagen no contiene texto legible."),
        ("ko", "이미지에 텍스트가 없어 질문을 만들 수 없습니다."),
        ("ja", "このページは空白のため、質問を作成できません。"),
        ("zh", "作为一个AI助手，我无法查看图片。"),
    ],
    "needs_page": [
        ("en", "What is the purpose of the survey?"),
        ("en", "How many zebras are in the picture?"),
        ("en", "When was the bank mentioned in the context founded?"),
        ("en", "Which alloys of copper are listed in this document?"),
        ("en", "According to the chart, what was the average in 2020?"),
        ("en", "What does the author think about remote work?"),
        ("de", "Wann wurde das im Text erwähnte Unternehmen gegründet?"),
        ("fr", "Que peut-on voir sur l'image ?"),
        ("it", "Qual è lo scopo dello studio?"),
        ("es", "¿Qué vende la empresa mencionada en el contexto?"),
        ("ko", "본문에서 언급된 회사는 언제 설립되었나요?"),
        ("ja", "文中で言及されている企業の売上はいくらですか？"),
        ("zh", "图中的红线代表什么？"),
    ],
    "multiple_choice": [
        ("en", "Which of the following metals is a liquid?"),
        ("en", "The lightest gas is:\nA. Neon\nB. Hydrogen"),
        ("de", "Welche der folgenden Aussagen über Ozon ist richtig?"),
        ("ko", "다음 중 포유류가 아닌 것은?"),
        ("ja", "次のうち、哺乳類はどれですか？"),
        ("zh", "下列哪项不是可再生能源？"),
    ],
    "wrong_language": [("it", "How tall is the Millau viaduct?"), ("ja", "北京有多少条地铁线路？")],
    "too_long": [("en", "Compare " + " and ".join(f"pump {n}" for n in range(90)))],
}


@pytest.mark.parametrize(("language", "query"), GOOD)
def test_a_good_query_is_left_alone(language, query):
    assert clean_query(query, language) == (query, "")


@pytest.mark.parametrize(("language", "reply"), FRAMED)
def test_framing_is_removed(language, reply):
    assert clean_query(reply.replace("|", ""), language).text == reply.split("|")[1]


@pytest.mark.parametrize(("language", "reply", "query"), GROUNDED)
def test_a_detachable_reference_is_removed(language, reply, query):
    assert clean_query(reply, language).text == query
    assert clean_query(reply, None).text == query


@pytest.mark.parametrize(
    ("reason", "language", "reply"),
    [(reason, *case) for reason, cases in REJECTED.items() for case in cases],
)
def test_a_rejection_has_its_reason(reason, language, reply):
    assert clean_query(reply, language) == (None, reason)


def test_without_the_language_check_the_replys_own_phrases_apply():
    reply = "According to the table, how tall is the Millau viaduct?"
    assert clean_query(reply, "de", check_language=False).text == "How tall is the Millau viaduct?"


def test_the_language_may_be_a_locale_but_must_exist():
    assert clean_query("Frage: Wo brüten Störche?", "de-AT").text == "Wo brüten Störche?"
    with pytest.raises(UsageError, match="Elvish"):
        clean_query("Where do storks nest?", "Elvish")


def test_cleaning_is_idempotent_on_scrambled_replies():
    rng = random.Random(0)
    cases = [case[:2] for case in GOOD + FRAMED + GROUNDED]
    marks = [*"\"'*_`?.,:()[]¿«»「」\n\ud800", "**", "1. ", " - ", ", in this table, "]
    kept = 0
    for _ in range(1500):
        language, reply = rng.choice(cases)
        for _ in range(rng.randrange(4)):
            at = rng.randrange(len(reply) + 1)
            reply = reply[:at] + rng.choice(marks) + reply[at + rng.choice([0, 0, 20]) :]
        language = rng.choice([language, None])
        cleaned = clean_query(reply, language)
        assert (cleaned.text is None) == bool(cleaned.reason)
        if cleaned.text:
            kept += 1
            assert clean_query(cleaned.text, language) == cleaned
    assert kept > 750


@pytest.mark.parametrize("unit", ["*a ", '"', "(", "<think>", "Query: ", " ", "a\n", '{"query":'])
def test_a_huge_degenerate_reply_is_rejected(unit):
    assert clean_query(unit * 100_000, "en").text is None


def test_the_digest_follows_the_phrase_files_and_the_version(tmp_path, monkeypatch):
    def digest():
        rules_digest.cache_clear()
        return rules_digest()

    seen = [digest(), digest()]
    monkeypatch.setattr(cleaning, "FOLDER", tmp_path)
    for phrase in ("query", "question"):
        (tmp_path / "en.yaml").write_text(f"label: {phrase}")
        seen.append(digest())
    monkeypatch.setattr(cleaning, "RULES_VERSION", -1)
    seen.append(digest())
    rules_digest.cache_clear()
    assert seen[0] == seen[1]
    assert len(set(seen)) == 4
