"""The sections of a recipe. docs/recipes.md describes every key."""

from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field, SecretStr

EMBEDDED_MODEL = "HuggingFaceTB/SmolVLM-500M-Instruct"

Modality = Literal["image", "text"]


class Section(BaseModel):
    model_config = ConfigDict(
        extra="forbid", frozen=True, allow_inf_nan=False, coerce_numbers_to_str=True
    )


class LoadSettings(Section):
    passwords: tuple[SecretStr, ...] = ()
    workers: int | None = Field(None, ge=1)
    page_seconds: float = Field(60, gt=0)
    worker_memory_mb: int = Field(4096, ge=256)
    chunk_tokens: int = Field(256, ge=16)
    text_column: str | None = None
    image_column: str | None = None
    keep_columns: tuple[str, ...] = ()


class SampleSettings(Section):
    max_pages: int | None = Field(None, ge=1)
    max_pixels: int = Field(1_200_000, ge=65_536, le=25_000_000)


class GenerateSettings(Section):
    model: str = f"local:{EMBEDDED_MODEL}"
    mode: Literal["auto", "json", "turns"] = "auto"
    prompts: Path | None = None
    domain: str = ""
    examples: tuple[str, ...] = ()
