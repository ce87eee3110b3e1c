"""What a request costs: prices, and token counts estimated before it is sent."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from math import ceil
from typing import Any

from datagen.models.providers import Address
from datagen.settings import Price

Cost = Callable[[int, int], float]  # US dollars, from input and output tokens


def find_cost(address: Address, price: Price | None) -> Cost | None:
    """By the recipe's price, else the genai-prices library's. None when neither has one."""
    if price:
        return lambda read, written: (read * price.input + written * price.output) / 1e6
    if address.provider == "ollama":
        return lambda read, written: 0.0
    seller = {"gemini": "google", "openai": "openai"}.get(address.provider or "")
    # A gateway that the library does not know is taken to charge the maker's list price.
    for where in ({"provider_api_url": address.url}, {"provider_id": seller}):
        cost = partial(_list_price, address.model, where)
        with suppress(LookupError):
            if cost(1000, 1000):
                return cost
    return None


def _list_price(model: str, where: dict[str, Any], read: int, written: int) -> float:
    from genai_prices import Usage, calc_price

    usage = Usage(input_tokens=read, output_tokens=written)
    return float(calc_price(usage, model, **where).total_price)


def text_tokens(text: str) -> int:
    """About four bytes a token holds across scripts."""
    return ceil(len(text.encode()) / 4)


def image_tokens(model: str, width: int, height: int) -> int:
    if model.startswith("gemini-2"):
        side = min(width, height) / 1.5
        return 258 * ceil(width / side) * ceil(height / side)
    if model.startswith("gemini"):
        return 1120
    if model.startswith("gpt-4o"):
        scale = min(1, 768 / min(width, height), 2048 / max(width, height))
        tiles = ceil(width * scale / 512) * ceil(height * scale / 512)
        return 2833 + 5667 * tiles if "mini" in model else 85 + 170 * tiles
    return ceil(width / 28) * ceil(height / 28)  # Qwen-VL's patches; most others are close
