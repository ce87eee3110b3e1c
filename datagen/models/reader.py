"""A small extractive question-answering model, which knows when a text has no answer."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any, NamedTuple

from datagen.models.hub import hide_loading_bars

READER_MODEL = "deepset/tinyroberta-squad2"  # English only
_TOKENS = 384
_LONGEST_ANSWER = 40


class Answer(NamedTuple):
    text: str
    margin: float  # in logits, over "there is no answer"


Read = Callable[[Sequence[str], str], list[Answer]]


class Reader:
    @cached_property
    def _parts(self) -> tuple[Any, Any]:
        import torch
        from transformers import AutoModelForQuestionAnswering, AutoTokenizer

        from datagen.models import int8, int8_encoder

        hide_loading_bars()
        model = AutoModelForQuestionAnswering.from_pretrained(READER_MODEL, dtype=torch.float32)
        if int8.is_fast_here():
            int8_encoder.quantize(model.base_model)
        return AutoTokenizer.from_pretrained(READER_MODEL), model

    def read(self, questions: Sequence[str], text: str) -> list[Answer]:
        import torch

        tokenizer, model = self._parts
        inputs = tokenizer(
            list(questions),
            [text] * len(questions),
            padding=True,
            truncation=True,
            max_length=_TOKENS,
            return_tensors="pt",
        )
        with torch.inference_mode():
            output = model(**inputs)
        answers = []
        for row, (starts, ends) in enumerate(
            zip(output.start_logits, output.end_logits, strict=True)
        ):
            in_text = torch.tensor([part == 1 for part in inputs.sequence_ids(row)])
            possible = (in_text[:, None] & in_text).triu().tril(_LONGEST_ANSWER)
            spans = (starts[:, None] + ends).masked_fill(~possible, -torch.inf)
            first, last = divmod(int(spans.argmax()), len(starts))
            found = tokenizer.decode(inputs.input_ids[row, first : last + 1])
            answers.append(Answer(found, float(spans.max() - starts[0] - ends[0])))
        return answers
