"""Asking a model that is too small for JSON: short plain turns, with checks choosing the reply."""

from collections.abc import Callable, Sequence

from datagen.models.generator import Ask, Reply, Request
from datagen.models.reader import Read
from datagen.prompting import Prompts
from datagen.records import Draft, Page, Passage, Query
from datagen.settings import EMBEDDED_MODEL
from datagen.sources.looks import read_look
from datagen.text.cleaning import clean_query
from datagen.text.excerpt import excerpt
from datagen.text.language import language_code, language_name
from datagen.text.question_rating import QuestionRater, Rating, has_name, with_answer

EMBEDDED_LANGUAGES = frozenset({"en"})  # measured by benchmarks/embedded_languages.py
UNSPLIT_LANGUAGES = {"ja", "ko", "th", "zh"}  # spaces do not mark off their word stems
QUESTION_ENDS = ("?", "？", "\n")
FACTS = 3  # sentences turned into questions at each attempt
FIRST_OPENER_BONUS = 0.15
RETRY_TEMPERATURE = 0.7
THIN_TEXT = 200  # characters; a page with fewer is also described


def writable_languages(model: str) -> frozenset[str] | None:
    """The languages that a model can write queries in; None when no restriction is known."""
    return EMBEDDED_LANGUAGES if model.removeprefix("local:") == EMBEDDED_MODEL else None


def ask_in_turns(
    pages: Sequence[Page], ask: Ask, prompts: Prompts, *, prefills: bool, read: Read | None = None
) -> list[Draft]:
    """One draft a page. Each round asks about all the pages at once."""
    interviews = [_Interview(page, prompts, prefills, read) for page in pages]
    _round(ask, interviews, lambda each: each.questions(attempt=0), _Interview.hear_questions)
    unanswered = [each for each in interviews if not each.specific]
    _round(ask, unanswered, lambda each: each.questions(attempt=1), _Interview.hear_questions)
    _round(ask, interviews, _Interview.summaries, _Interview.hear_summaries)
    answered = [each for each in interviews if each.specific]
    _round(ask, answered, _Interview.broad_question, _Interview.hear_broad_question)
    return [each.draft() for each in interviews]


class _Interview:
    """What is asked about one page, and what has been learnt."""

    def __init__(self, page: Page, prompts: Prompts, prefills: bool, read: Read | None) -> None:
        self._page = page
        self._prompts = prompts
        self._prefills = prefills
        self._language = language_code(page.language or "en")
        self._foreign = language_code(page.passage.language or self._language) != self._language
        self._excerpt = excerpt(_body(page.passage))
        self._context = self._say("context") if self._excerpt.text else ""
        readable = self._language == "en" and not self._foreign and self._excerpt.text
        self._read = read if readable else None
        self._openers = self._say("openers").splitlines() or [""]
        self._rater = QuestionRater(
            self._excerpt.pieces,
            comparable=not self._foreign and self._language not in UNSPLIT_LANGUAGES,
            common=self._say("common_words"),
            vague=self._say("vague_words"),
            weak=self._say("weak_words"),
        )
        self.specific = self._broad = self._topic = self._description = ""
        self._reason = "bibliography" if self._excerpt.is_bibliography else ""
        self._detail = ""

    def questions(self, attempt: int) -> list[Request]:
        if self._excerpt.is_bibliography:
            return []
        if not self._prefills:
            opener = self._openers[attempt % len(self._openers)]
            return [self._question("specific", opener, attempt)]
        first, *others = self._openers
        facts = self._excerpt.facts[FACTS * attempt : FACTS * (attempt + 1)]
        return [
            *(self._question("fact", first, attempt, fact) for fact in facts),
            *(self._question("specific", opener, attempt) for opener in self._openers),
            *(self._question("fact", each, attempt, facts[0]) for each in others[:1] if facts),
        ]

    def hear_questions(self, replies: Sequence[Reply]) -> None:
        texts = [self._unlabelled(reply, "question_label") for reply in replies]
        rated = {
            text: self._rate(reply, text, texts[:at] + texts[at + 1 :])
            for at, (reply, text) in enumerate(zip(replies, texts, strict=True))
        }
        plausible = [text for text in rated if rated[text].reason in ("", "weak_question")]
        if self._read and plausible:
            for text, answer in zip(
                plausible, self._read(plausible, self._excerpt.text), strict=True
            ):
                read = with_answer(rated[text], text, *answer)
                # The reader cannot read a table or a chart. There, a name to look up will do.
                lookup = self._page.passage.type == "visual" and has_name(text)
                if not (read.reason and lookup):
                    rated[text] = read

        def merit(text: str) -> tuple[bool, float]:
            # Unread, the first opener gives the fewest questions with a false premise.
            preferred = not self._read and text.startswith(self._openers[0])
            return not rated[text].reason, rated[text].score + FIRST_OPENER_BONUS * preferred

        best = max(rated, key=merit)
        self._reason = rated[best].reason
        if self._reason:
            self._detail = f"The best reply was: {best[:200]}"
        else:
            self.specific = best

    def _rate(self, reply: Reply, text: str, others: Sequence[str]) -> Rating:
        cleaned = clean_query(text, self._language)
        if reply.finish_reason == "refusal":
            return Rating(-1, "refusal")
        if cleaned.text is None:
            return Rating(-1, cleaned.reason)
        if reply.finish_reason == "length" and not cleaned.text.endswith(QUESTION_ENDS):
            return Rating(-1, "truncated")
        return self._rater.rate(cleaned.text, others)

    def summaries(self) -> list[Request]:
        requests = []
        if self.specific:
            label = self._say("topic_label")
            requests.append(self._request(self._say("topic"), 12, label, ("\n",)))
        if self._page.image and len(self._page.passage.text) < THIN_TEXT:
            requests.append(self._request(self._say("description"), 40, "", ("\n",)))
        return requests

    def hear_summaries(self, replies: Sequence[Reply]) -> None:
        texts = [self._unlabelled(reply, "topic_label").partition("\n")[0] for reply in replies]
        if self.specific:
            self._topic = texts.pop(0)[:200].rstrip(" .。")
        self._description = "".join(texts) or self._topic

    def broad_question(self) -> list[Request]:
        return [self._question("broad", self._openers[0], attempt=0)] if self._topic else []

    def hear_broad_question(self, replies: Sequence[Reply]) -> None:
        text = self._unlabelled(replies[0], "question_label")
        usable = replies[0].finish_reason == "stop" and clean_query(text, self._language).text
        self._broad = text if usable and text != self.specific else self._topic

    def draft(self) -> Draft:
        passage_id = self._page.passage.id
        if not self.specific:
            return Draft(passage_id, (), self._description, self._reason, self._detail)
        query = Query(passage_id, self.specific, self._broad, self._language)
        return Draft(passage_id, (query,), self._description)

    def _question(self, part: str, opener: str, attempt: int, fact: str = "") -> Request:
        prompt = self._say(part, fact=fact, topic=self._topic)
        if not self._prefills:
            prompt += "\n" + self._say("opening", opener=opener)
        if fact:
            opener = f"{self._say('question_label')} {opener}".strip()
        return self._request(prompt, 28, opener, QUESTION_ENDS, attempt)

    def _request(
        self, prompt: str, tokens: int, prefill: str, stop: tuple[str, ...], attempt: int = 0
    ) -> Request:
        return Request(
            self._page.passage.id,
            self._page.image,
            self._context,
            prompt,
            # Small vocabularies spend about twice the tokens outside English.
            max_tokens=tokens if self._prefills and self._language == "en" else 2 * tokens,
            temperature=RETRY_TEMPERATURE if attempt and self._prefills else None,
            prefill=prefill if self._prefills else "",
            stop=stop if self._prefills else (),
            attempt=attempt,
        )

    def _unlabelled(self, reply: Reply, label: str) -> str:
        if reply.finish_reason == "refusal":
            return ""
        return reply.text.strip().removeprefix(self._say(label)).strip()

    def _say(self, part: str, **values: str) -> str:
        return self._prompts.render(
            "turns/turn.jinja",
            part=part,
            code=self._language,
            language=language_name(self._language),
            foreign=self._foreign,
            text=self._excerpt.text,
            **values,
        )


def _body(passage: Passage) -> str:
    running = read_look(passage.look).running
    lines = enumerate(passage.text.split("\n"))
    # A line in the margin that starts in lower case is the end of a column, not a footer.
    return "\n".join(line for at, line in lines if at not in running or line[:1].islower())


def _round(
    ask: Ask,
    interviews: Sequence[_Interview],
    requests_of: Callable[[_Interview], list[Request]],
    hear: Callable[[_Interview, Sequence[Reply]], None],
) -> None:
    asked = [(each, requests) for each in interviews if (requests := requests_of(each))]
    if asked:
        replies = iter(ask([request for _, requests in asked for request in requests]))
        for interview, requests in asked:
            hear(interview, [next(replies) for _ in requests])
