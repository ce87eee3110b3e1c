"""Decoding in which all the requests about a page share one encoding of its image and text.

The tokens of a whole batch go through the model as one row, without padding, so the weights are
read once a step. Only attention tells them apart: a page's keys and values form a tree, whose
trunk is the page and whose branches are the prompts and replies, and a token sees its ancestors.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from transformers import AttentionInterface

from datagen.models.chat import Chat, Completion
from datagen.models.generator import Reply, Request

ATTENTION = "datagen_tree"
# Full causal attention, and one position a token, image tokens included.
ARCHITECTURES = {"llama", "idefics3", "smolvlm"}
SPARE_SLOTS = 256


def supports(config: Any) -> bool:
    return config.model_type in ARCHITECTURES and config.get_text_config().model_type == "llama"


class _Tree:
    """The keys and values of one page, a slot for each token."""

    def __init__(self, trunk: int) -> None:
        self.trunk = trunk
        self.size = trunk
        self._layers: dict[int, torch.Tensor] = {}

    def store(self, layer: int, new: torch.Tensor) -> torch.Tensor:
        """Fill the last slots, and return all. Shape: key or value, head, slot, channel."""
        start = self.size - new.shape[2]
        held = self._layers.get(layer, new[:, :, :0])
        if held.shape[2] < self.size:
            room = new.new_empty(2, new.shape[1], new.shape[2] + SPARE_SLOTS, new.shape[3])
            held = self._layers[layer] = torch.cat([held[:, :, :start], room], dim=2)
        held[:, :, start : self.size] = new
        return held[:, :, : self.size]


@dataclass(slots=True)
class _Branch:
    tree: _Tree
    completion: Completion
    unread: list[int]
    slots: list[int]


# A tree, which tokens of the row are its own, and what each may see (None: all before it).
_Span = tuple[_Tree, slice, torch.Tensor | None]


def _attend(
    module: Any,
    query: torch.Tensor,
    key: torch.Tensor,
    value: torch.Tensor,
    _mask: Any,
    *,
    scaling: float,
    spans: Sequence[_Span],
    **_: Any,
) -> tuple[torch.Tensor, None]:
    new = torch.cat([key, value])
    outputs = []
    for tree, tokens, mask in spans:
        held = tree.store(module.layer_idx, new[:, :, tokens])
        outputs.append(
            torch.nn.functional.scaled_dot_product_attention(
                query[:, :, tokens],
                held[:1],
                held[1:],
                attn_mask=mask,
                is_causal=mask is None,
                scale=scaling,
                enable_gqa=True,
            ).transpose(1, 2)
        )
    return torch.cat(outputs, dim=1), None


class SharedPrefixDecoder:
    def __init__(self, chat: Chat, pages: int) -> None:
        self._chat = chat
        self._pages = pages
        self._trees: dict[tuple[Path | None, tuple[int, ...]], _Tree] = {}
        self._decoder = getattr(chat.model.model, "text_model", chat.model.model)
        AttentionInterface.register(ATTENTION, _attend)
        self._decoder.config._attn_implementation = ATTENTION

    def __call__(self, requests: Sequence[Request]) -> list[Reply]:
        for tree in self._trees.values():
            tree.size = tree.trunk
        branches = [self._branch(request) for request in requests]
        growing = branches
        while growing:
            for branch, logits in zip(growing, self._step(growing), strict=True):
                branch.completion.extend(logits)
                branch.unread = branch.completion.tokens[-1:]
            growing = [branch for branch in growing if branch.completion.reply is None]
        return [branch.completion.reply for branch in branches if branch.completion.reply]

    def _branch(self, request: Request) -> _Branch:
        chat = self._chat
        text = chat.render(request)
        head = text[: text.rfind(chat.as_text(request.prompt).strip())]
        tokens, head_tokens = chat.token_ids(text), chat.token_ids(head)
        # The head's last token may merge with the prompt's first, so it goes with the prompt.
        shared = len(head_tokens) - 1
        while tokens[:shared] != head_tokens[:shared]:
            shared -= 1
        key = (request.image, tuple(tokens[:shared]))
        tree = self._trees.pop(key, None) or self._read(head, len(head_tokens) - shared, request)
        self._trees[key] = tree
        if len(self._trees) > self._pages:
            del self._trees[next(iter(self._trees))]
        completion = Completion(chat, request, tree.trunk + len(tokens) - shared)
        return _Branch(tree, completion, tokens[shared:], [])

    def _read(self, head: str, surplus: int, request: Request) -> _Tree:
        """A page is read alone, so that its trunk is the same whenever it is computed."""
        inputs = self._chat.inputs([head], [request])
        tokens = inputs["input_ids"][:, :-surplus]
        embeddings = self._decoder.get_input_embeddings()(tokens)
        if "pixel_values" in inputs:
            image = self._chat.model.get_image_features(
                inputs["pixel_values"], inputs.get("pixel_attention_mask")
            ).pooler_output
            embeddings[tokens == self._chat.model.config.image_token_id] = image[0]
        tree = _Tree(tokens.shape[1])
        self._decoder(inputs_embeds=embeddings, use_cache=False, spans=[(tree, slice(None), None)])
        return tree

    def _step(self, branches: Sequence[_Branch]) -> torch.Tensor:
        """Read every branch's unread tokens, and return the logits of its next one."""
        model = self._chat.model
        tokens: list[int] = []
        positions: list[int] = []
        spans: list[_Span] = []
        rows: dict[tuple[_Tree, int], int] = {}
        for tree in dict.fromkeys(branch.tree for branch in branches):
            paths = []
            edges: dict[tuple[int, int], int] = {}  # (parent's slot, token): slot
            for branch in (each for each in branches if each.tree is tree):
                for token in branch.unread:
                    edge = (branch.slots[-1] if branch.slots else -1, token)
                    is_new = edge not in edges
                    branch.slots.append(edges.setdefault(edge, tree.size))
                    if is_new:
                        tree.size += 1
                        rows[tree, branch.slots[-1]] = len(tokens)
                        tokens.append(token)
                        positions.append(tree.trunk + len(branch.slots) - 1)
                        paths.append(branch.slots.copy())
            mask = torch.full((len(paths), tree.size), -torch.inf, dtype=model.dtype)
            mask[:, : tree.trunk] = 0
            for row, path in enumerate(paths):
                mask[row, path] = 0
            spans.append(
                (tree, slice(len(tokens) - len(paths), len(tokens)), mask.to(model.device))
            )
        states = self._decoder(
            input_ids=torch.tensor([tokens], device=model.device),
            position_ids=torch.tensor([positions], device=model.device),
            use_cache=False,
            spans=spans,
        ).last_hidden_state[0]
        return model.lm_head(states[[rows[each.tree, each.slots[-1]] for each in branches]])
