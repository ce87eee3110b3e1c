"""Accuracy of the query cleaner, and what it and the language check do to good questions.

python benchmarks/cleaning.py --cases CASES.jsonl --questions FOLDER [--show]

A case is {"language", "raw", "want", "kind"}, where a null `want` means reject. The folder holds
one CODE.jsonl of {"text"} for each language.
"""

import argparse
import json
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

import langdetect

from datagen.text.cleaning import clean_query
from datagen.text.language import is_plausibly


def read(path: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in path.read_text("utf-8-sig").splitlines() if line.strip()]


def score_cases(path: Path, show: bool) -> None:
    right: Counter[str] = Counter()
    total: Counter[str] = Counter()
    for case in read(path):
        cleaned = clean_query(case["raw"], case["language"])
        total[case["kind"]] += 1
        right[case["kind"]] += cleaned.text == case["want"]
        if show and cleaned.text != case["want"]:
            print(f"  {case['language']} {case['kind']} {case['raw']!r} -> {tuple(cleaned)}")
    print(", ".join(f"{kind} {right[kind]}/{total[kind]}" for kind in total))
    print(f"exactly right: {right.total()}/{total.total()} ({right.total() / total.total():.1%})")


def plain_langdetect(text: str, language: str) -> bool:
    try:
        return langdetect.detect(text)[:2] == language
    except langdetect.LangDetectException:
        return False


def rejected(check: Callable[[str, str], bool], texts: list[str], language: str) -> float:
    return sum(not check(text, language) for text in texts) / len(texts)


def score_questions(folder: Path, show: bool, peer: bool) -> None:
    questions = {p.stem: [row["text"] for row in read(p)] for p in sorted(folder.glob("*.jsonl"))}
    print("language  unchanged  respaced  edited  rejected  wrong language  English caught")
    for language, texts in questions.items():
        fates: Counter[str] = Counter()
        for text in texts:
            cleaned = clean_query(text, language)
            fate = fate_of(text, cleaned.text)
            fates[fate] += 1
            if show and fate in ("edited", "rejected"):
                print(f"  {text!r} -> {cleaned.text or cleaned.reason}")
        english = questions.get("en") if language != "en" else None
        caught = f"{rejected(is_plausibly, english, language):.1%}" if english else "-"
        print(
            f"{language:8}  {fates['unchanged'] / len(texts):9.1%}  {fates['respaced']:8}"
            f"  {fates['edited']:6}  {fates['rejected']:8}"
            f"  {rejected(is_plausibly, texts, language):14.2%}  {caught:>14}"
        )
    if peer:
        compare_with_langdetect(questions)


def fate_of(text: str, cleaned: str | None) -> str:
    if cleaned is None:
        return "rejected"
    if cleaned == text:
        return "unchanged"
    visible = ["".join(filter(str.isprintable, "".join(t.split()))) for t in (text, cleaned)]
    return "respaced" if visible[0] == visible[1] else "edited"


def compare_with_langdetect(questions: dict[str, list[str]]) -> None:
    langdetect.DetectorFactory.seed = 0
    plain_langdetect("load the profiles first", "en")
    start = time.process_time()
    shares = {code: rejected(plain_langdetect, texts, code) for code, texts in questions.items()}
    middle = time.process_time()
    for code, texts in questions.items():
        for text in texts:
            clean_query(text, code)
    ratio = (time.process_time() - middle) / (middle - start)
    print("langdetect.detect rejects:", ", ".join(f"{c} {s:.1%}" for c, s in shares.items()))
    print(f"clean_query takes {ratio:.2f} times the CPU time of langdetect.detect")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--cases", type=Path)
    parser.add_argument("--questions", type=Path)
    parser.add_argument("--show", action="store_true", help="print each miss")
    parser.add_argument("--peer", action="store_true", help="also run plain langdetect.detect")
    arguments = parser.parse_args()
    if not arguments.cases and not arguments.questions:
        parser.error("give --cases, --questions or both")
    if arguments.cases:
        score_cases(arguments.cases, arguments.show)
    if arguments.questions:
        score_questions(arguments.questions, arguments.show, arguments.peer)


if __name__ == "__main__":
    main()
