"""Where a model name points, and which key may go there."""

import difflib
import os
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from datagen.errors import UsageError

if TYPE_CHECKING:
    from openai import OpenAI

_OPENAI = "https://api.openai.com/v1"
# The address, and the variable that holds the key.
_PROVIDERS = {
    "openai": (_OPENAI, "OPENAI_API_KEY"),
    "gemini": ("https://generativelanguage.googleapis.com/v1beta/openai", "GEMINI_API_KEY"),
    "voyage": ("https://api.voyageai.com/v1", "VOYAGE_API_KEY"),
    "ollama": ("http://localhost:11434/v1", None),
}


@dataclass(frozen=True, slots=True)
class Address:
    provider: str | None
    model: str
    url: str = field(repr=False)
    key_env: str | None

    @property
    def host(self) -> str:
        """For messages: without any password in the URL."""
        return urlsplit(self.url).netloc.rpartition("@")[2]

    @property
    def key(self) -> str:
        return os.environ.get(self.key_env or "", "").strip()

    def client(self, timeout: float, retries: int = 0) -> "OpenAI":
        import openai

        if self.key_env and not self.key:
            raise UsageError(f"{self.model} needs a key: set the variable {self.key_env}.")
        if not (self.key.isascii() and self.key.isprintable()):
            raise UsageError(f"{self.key_env} holds characters that no key has. Copy it again.")
        # The client would send these from the environment to any server.
        custom = os.environ.get("OPENAI_CUSTOM_HEADERS", "").splitlines()
        private = ["OpenAI-Organization", "OpenAI-Project"]
        private += [line.partition(":")[0].strip() for line in custom]
        headers: dict[str, Any] = {}
        if self.key_env != "OPENAI_API_KEY":
            headers = {
                name: f"Bearer {self.key or 'none'}"
                if name.lower() == "authorization"
                else openai.omit
                for name in private
            }
        return openai.OpenAI(
            base_url=self.url,
            api_key=self.key or "none",  # the client refuses an empty one
            timeout=openai.Timeout(timeout, connect=10),
            max_retries=retries,
            default_headers=headers,
        )

    def check_model(self, client: "OpenAI") -> None:
        """Asks for the list of models, which is free."""
        import openai

        try:
            listing = (
                client.with_options(timeout=15, max_retries=0)
                .models.with_raw_response.list()
                .http_response.json()
            )
            names = [str(model["id"]) for model in listing["data"]]
        except openai.APIConnectionError as error:
            raise UsageError(
                f"Cannot reach {self.host} ({error.__cause__ or error}). "
                "Check base_url, and that the server is running."
            ) from None
        except openai.APIStatusError as error:
            # A restricted key may be allowed to chat but not to list.
            refused = error.status_code == 401 or "api key" in error.message.lower()
            if refused and "scope" not in error.message:
                raise self.wrong_key(error.message) from None
            return
        except (ValueError, LookupError, TypeError):
            return  # the server keeps no list; its first answer will tell
        if names and not {self.model, f"{self.model}:latest", f"models/{self.model}"} & set(names):
            near = ", ".join(difflib.get_close_matches(self.model, names, n=8, cutoff=0))
            raise UsageError(f"{self.host} has no model {self.model!r}. It has: {near}.")

    def wrong_key(self, message: str) -> UsageError:
        variable = self.key_env
        advice = f"Check {variable}" if variable else "Name the key's variable in api_key_env"
        said = self.quote(message)
        return UsageError(f"{self.host} refused the API key: {said}. {advice}.")

    def quote(self, message: object) -> str:
        """A server's words, shortened, without the key that some echo."""
        text = " ".join(str(message).split())
        return (text.replace(self.key, "***") if self.key else text)[:300]


def is_remote(model: str, base_url: str | None) -> bool:
    return bool(base_url) or model.partition(":")[0] in _PROVIDERS


def resolve(model: str, base_url: str | None, key_env: str | None) -> Address:
    prefix, _, name = model.partition(":")
    provider = prefix if name and prefix in _PROVIDERS else None
    if not (provider or base_url):
        raise UsageError(
            f"The model {model!r} names no provider. Write openai:NAME, gemini:NAME, ollama:NAME "
            "or local:NAME, or give the server's address with --base-url."
        )
    url, own_env = _PROVIDERS.get(provider or "", ("", None))
    openai_url = os.environ.get("OPENAI_BASE_URL") or _OPENAI
    url = (base_url or (openai_url if provider == "openai" else url)).rstrip("/")
    try:
        parts = urlsplit(url)
        valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        valid = False
    if not (valid and url.isprintable() and " " not in url):
        raise UsageError("base_url is no valid URL. It should look like http://localhost:8000/v1")
    if provider in ("openai", None):
        trusted = url in (_OPENAI, openai_url.rstrip("/"))
        needed = url == _OPENAI or "OPENAI_API_KEY" in os.environ
        own_env = "OPENAI_API_KEY" if trusted and needed else None
    if key_env and not (key_env.isidentifier() and len(key_env) < 36):
        raise UsageError("api_key_env takes the name of a variable, not the key itself.")
    return Address(provider, name if provider else model, url, key_env or own_env)
