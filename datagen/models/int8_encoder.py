"""BERT-style encoders in eight bits, through oneDNN's fused kernels.

Unlike a decoder, an encoder sees thousands of tokens at once, and the steps around each product
cost as much as the product. So one scale serves a whole batch, and oneDNN does the rest.
"""

from typing import Any

import torch

from datagen.models.int8 import BLOCK, hadamard

# The families whose layers are laid out as BERT's, and whose vectors were compared.
_FAMILIES = ("bert", "roberta", "xlm-roberta")
_ZERO = 128
_ROWS = 128  # inputs are padded to a multiple, since oneDNN compiles a kernel for each shape


def fits(config: Any) -> bool:
    return bool(
        getattr(config, "model_type", None) in _FAMILIES
        and config.hidden_act == "gelu"
        and config.hidden_size % BLOCK == config.intermediate_size % BLOCK == 0
    )


def quantize(encoder: Any) -> None:
    """In place. The encoder is in float32, on the CPU."""
    for layer in encoder.encoder.layer:
        attention, inputs = layer.attention.self, _Codes()
        for name in ("query", "key", "value"):
            setattr(attention, name, _Linear(getattr(attention, name), inputs))
        layer.attention.output.dense = _Linear(layer.attention.output.dense, _Codes())
        layer.intermediate.dense = _Linear(layer.intermediate.dense, _Codes(), gelu=True)
        layer.intermediate.intermediate_act_fn = torch.nn.Identity()
        layer.output.dense = _Linear(layer.output.dense, _Codes())


def _rotated(values: torch.Tensor) -> torch.Tensor:
    """Spreads the few very large channels, which cost plain int8 its accuracy, over their block."""
    return (values.reshape(-1, BLOCK) @ hadamard()).view(-1, values.shape[-1])


class _Codes:
    """An input in eight bits, made once for all the layers that read it."""

    def __init__(self) -> None:
        self._source: torch.Tensor | None = None

    def of(self, values: torch.Tensor) -> tuple[torch.Tensor, float]:
        if values is not self._source:
            rotated = _rotated(values)
            low, high = torch.aminmax(rotated)
            scale = max(float(high), -float(low), 1e-12) / 127
            torch.add(torch.tensor(_ZERO + 0.5), rotated, alpha=1 / scale, out=rotated)
            rows, width = rotated.shape
            codes = torch.empty(rows + -rows % _ROWS, width, dtype=torch.uint8)
            codes[:rows] = rotated
            self._source, self._made = values, (codes, scale)
        return self._made


class _Linear(torch.nn.Module):  # type: ignore[misc]
    def __init__(self, linear: torch.nn.Linear, inputs: _Codes, *, gelu: bool = False) -> None:
        super().__init__()
        weight = _rotated(linear.weight.detach())
        self._scales = weight.abs().amax(dim=1).clamp_min(1e-12) / 127
        codes = (weight / self._scales[:, None]).round().to(torch.int8)
        self._weight = torch.ops.onednn.qlinear_prepack(codes, [1024, linear.in_features])
        self._zeros = torch.zeros(len(codes), dtype=torch.long)
        self._bias, self._inputs = linear.bias.detach(), inputs
        self._then: tuple[Any, ...] = ("gelu", [], "none") if gelu else ("none", [], "")

    def forward(self, values: torch.Tensor) -> torch.Tensor:
        codes, scale = self._inputs.of(values)
        outputs = torch.ops.onednn.qlinear_pointwise(
            *(codes, scale, _ZERO, self._weight, self._scales, self._zeros, self._bias),
            *(1.0, 0, torch.float32, *self._then),
        )
        return outputs[: values.shape[:-1].numel()].view(*values.shape[:-1], -1)
