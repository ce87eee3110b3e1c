"""A loaded chat model: requests become tokens, tokens become replies."""

import re
from collections.abc import Sequence
from typing import Any

import torch
from PIL import Image

from datagen.models.generator import Reply, Request
from datagen.records import content_id

SAMPLED_TOKENS = 40


class Chat:
    def __init__(self, model: Any, processor: Any) -> None:
        self.model = model
        self.processor = processor
        self.sees = hasattr(processor, "image_processor")
        self.tokenizer = getattr(processor, "tokenizer", processor)
        self.tokenizer.padding_side = "left"
        self.tokenizer.pad_token = self.tokenizer.pad_token or self.tokenizer.eos_token
        ends = model.generation_config.eos_token_id
        self.ends = {self.tokenizer.eos_token_id, *(ends if isinstance(ends, list) else [ends])}
        marks = [re.escape(mark) for mark in self.tokenizer.get_added_vocab() if mark.strip()]
        self._marks = re.compile("|".join(marks) or "(?!)")

    def render(self, request: Request) -> str:
        text = self.as_text("\n\n".join(filter(None, [request.context, request.prompt])))
        messages = [self._message("user", text, image=request.image is not None)]
        if request.prefill:
            messages.append(self._message("assistant", self.as_text(request.prefill)))
        rendered: str = self.processor.apply_chat_template(
            messages,
            tokenize=False,
            add_generation_prompt=not request.prefill,
            continue_final_message=bool(request.prefill),
        )
        return rendered

    def as_text(self, text: str) -> str:
        """A zero-width space keeps a page's own "<image>" from being read as a control token."""
        return self._marks.sub(lambda mark: f"{mark[0][0]}\u200b{mark[0][1:]}", text)

    def inputs(self, texts: Sequence[str], requests: Sequence[Request]) -> Any:
        """The model's arguments. All the requests have an image, or none has."""
        options: dict[str, Any] = {"padding": True, "return_tensors": "pt"}
        # Some templates write the start token themselves; others leave it to the tokenizer.
        start = self.tokenizer.bos_token
        options["add_special_tokens"] = self.sees and not (start and texts[0].startswith(start))
        images = [[Image.open(each.image).convert("RGB")] for each in requests if each.image]
        if images and self.sees:
            options["images"] = images
        inputs = self.processor(text=list(texts), **options)
        if "pixel_values" in inputs:
            inputs = inputs.to(self.model.dtype)
        return inputs.to(self.model.device)

    def token_ids(self, text: str) -> list[int]:
        return list(self.tokenizer.encode(text, add_special_tokens=False))

    def _message(self, role: str, text: str, *, image: bool = False) -> dict[str, Any]:
        if not self.sees:
            return {"role": role, "content": text}
        return {
            "role": role,
            "content": [{"type": "image"}] * image + [{"type": "text", "text": text}],
        }


class Completion:
    """One reply as it grows. Its random numbers come from its request, not from its batch."""

    def __init__(self, chat: Chat, request: Request, input_tokens: int) -> None:
        self.tokens: list[int] = []
        self.reply: Reply | None = None
        self._chat = chat
        self._request = request
        self._input_tokens = input_tokens
        # Some tokenizers drop the space before a word that is decoded on its own.
        self._lead = chat.token_ids("a")
        seed = content_id(request.context, request.prompt, request.prefill, request.attempt)
        self._random = torch.Generator().manual_seed(int(seed[:15], 16))

    def extend(self, logits: torch.Tensor) -> None:
        request = self._request
        self.tokens.append(self._choose(logits))
        ended = self.tokens[-1] in self._chat.ends
        text = self._chat.tokenizer.decode(
            self._lead + self.tokens[: -1 if ended else None], skip_special_tokens=True
        ).partition("a")[2]
        if not request.prefill:
            text = text.lstrip()
        stops = [text.index(stop) + len(stop) for stop in request.stop if stop in text]
        if stops or ended or len(self.tokens) >= request.max_tokens:
            self.reply = Reply(
                request.prefill + text[: min(stops, default=None)],
                "stop" if stops or ended else "length",
                self._input_tokens,
                len(self.tokens),
            )

    def _choose(self, logits: torch.Tensor) -> int:
        if not self._request.temperature:
            return int(logits.argmax())
        best, tokens = logits.float().topk(SAMPLED_TOKENS)
        chances = (best.cpu() / self._request.temperature).softmax(dim=0)
        return int(tokens[int(torch.multinomial(chances, 1, generator=self._random))])


class PlainDecoder:
    """Batched `model.generate`, which is right for every architecture."""

    def __init__(self, chat: Chat, batch_size: int) -> None:
        self._chat = chat
        self._batch_size = batch_size

    def __call__(self, requests: Sequence[Request]) -> list[Reply]:
        replies: dict[int, Reply] = {}
        for blind in (False, True):
            group = [at for at, request in enumerate(requests) if (request.image is None) == blind]
            for start in range(0, len(group), self._batch_size):
                batch = group[start : start + self._batch_size]
                replies.update(zip(batch, self._batch([requests[at] for at in batch]), strict=True))
        return [replies[at] for at in range(len(requests))]

    def _batch(self, requests: Sequence[Request]) -> list[Reply]:
        chat = self._chat
        inputs = chat.inputs([chat.render(request) for request in requests], requests)
        completions = [
            Completion(chat, request, int(mask.sum()))
            for request, mask in zip(requests, inputs["attention_mask"], strict=True)
        ]

        def choose(_ids: torch.Tensor, scores: torch.Tensor) -> torch.Tensor:
            chosen = torch.full_like(scores, -torch.inf)
            for row, completion in enumerate(completions):
                if completion.reply is None:
                    completion.extend(scores[row])
                chosen[row, completion.tokens[-1]] = 0
            return chosen

        def finished(ids: torch.Tensor, _scores: Any, **_: Any) -> torch.Tensor:
            return torch.tensor([each.reply is not None for each in completions], device=ids.device)

        chat.model.generate(
            **inputs,
            do_sample=False,
            num_beams=1,
            max_new_tokens=max(request.max_tokens for request in requests),
            pad_token_id=chat.tokenizer.pad_token_id,
            logits_processor=[choose],
            stopping_criteria=[finished],
        )
        return [completion.reply for completion in completions if completion.reply]
