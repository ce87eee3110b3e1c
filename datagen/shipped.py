"""Where shipped prompts and recipes lie: inside the package in a wheel, beside it in a clone."""

from pathlib import Path

_PACKAGE = Path(__file__).parent
_ROOT = _PACKAGE if (_PACKAGE / "prompts").is_dir() else _PACKAGE.parent

PROMPTS = _ROOT / "prompts"
RECIPES = _ROOT / "recipes"
