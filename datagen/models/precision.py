"""Faster, slightly rounder arithmetic for Sentence Transformers models."""

from typing import Any


def speed_up(model: Any) -> Any:
    """Changes a float32 model in place, as far as this machine gains by it."""
    import torch

    from datagen.models import int8, int8_encoder

    encoder = getattr(model.transformers_model, "base_model", None)
    if model.device.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    elif model.device.type != "cpu":
        native = False
    elif int8.is_fast_here() and encoder and int8_encoder.fits(encoder.config):
        int8_encoder.quantize(encoder.float())
        return model.float()
    else:
        native = torch.cpu._is_avx512_bf16_supported()
    return model.to(torch.bfloat16) if native else model
