"""The services known by name, and the address and key that a request goes to."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from redraft.core.errors import UsageError
from redraft.files.secrets.masking import MARK, redact, remember_url
from redraft.files.secrets.policy import basic_credentials
from redraft.models import keys


@dataclass(frozen=True, slots=True)
class Provider:
    name: str
    title: str
    url: str
    key_page: str | None
    """This is where to get a key. It is None if the service needs none."""
    default_model: str | None = None
    preset: Mapping[str, Any] = field(default_factory=dict)
    """These are parameters chosen for the default model, and sent to no other."""
    always: Mapping[str, Any] = field(default_factory=dict)
    limit_name: str = "max_tokens"

    @property
    def key_name(self) -> str:
        return f"{self.name.upper()}_API_KEY"


PROVIDERS = {
    provider.name: provider
    for provider in (
        Provider(
            "openrouter",
            "OpenRouter",
            "https://openrouter.ai/api/v1",
            "https://openrouter.ai/keys",
            default_model="openai/gpt-5.6-luna",
            preset={"reasoning_effort": "none"},
            # Left on, this drops the middle of a long prompt and says nothing.
            always={"plugins": [{"id": "context-compression", "enabled": False}]},
        ),
        Provider(
            "nebius",
            "Nebius",
            "https://api.tokenfactory.nebius.com/v1",
            "https://tokenfactory.nebius.com",
            default_model="Qwen/Qwen3-30B-A3B-Instruct-2507",
            preset={"temperature": 0.2},
        ),
        Provider(
            "openai",
            "OpenAI",
            "https://api.openai.com/v1",
            "https://platform.openai.com/api-keys",
            default_model="gpt-5.6-luna",
            preset={"reasoning_effort": "none"},
            limit_name="max_completion_tokens",
        ),
        Provider(
            "anthropic",
            "Anthropic",
            "https://api.anthropic.com/v1",
            "https://console.anthropic.com/settings/keys",
        ),
        Provider(
            "gemini",
            "Gemini",
            "https://generativelanguage.googleapis.com/v1beta/openai",
            "https://aistudio.google.com/apikey",
        ),
        Provider("ollama", "Ollama", "http://localhost:11434/v1", None),
    )
}


@dataclass(frozen=True, slots=True)
class Endpoint:
    url: str
    """This has no credentials and no query, so it is safe to show."""
    provider: Provider | None = None
    """This is set only for a `provider:name` model, since a bare name takes no preset."""
    key_name: str = "REDRAFT_API_KEY"
    authorization: str | None = field(default=None, repr=False)
    query: tuple[tuple[str, str], ...] = field(default=(), repr=False)

    @property
    def title(self) -> str:
        return self.provider.title if self.provider else f"The server at {urlsplit(self.url).netloc}"

    @property
    def service(self) -> Provider | None:
        """Returns the provider that answers at this address, however the model was named."""
        known = (provider for provider in PROVIDERS.values() if self.url.startswith(provider.url))
        return self.provider or next(known, None)

    @property
    def is_loopback(self) -> bool:
        return urlsplit(self.url).hostname in ("localhost", "127.0.0.1", "::1", "0.0.0.0")


def provider_endpoint(provider: Provider) -> Endpoint:
    """Returns a provider's address with its key. Raises UsageError if it needs one and has none."""
    url, origin = _address(provider)
    needs_key = provider.key_page is not None
    key = keys.find_key(provider.key_name)
    if key is None and needs_key:
        raise UsageError(
            f"{provider.title} needs a key. Get one at {provider.key_page} and set {provider.key_name} "
            "in the environment or in .env, or use --model local."
        )
    return url_endpoint(url, origin, key=key, provider=provider, key_name=provider.key_name)


def url_endpoint(url: str, origin: str, *, key: str | None = None, **details: Any) -> Endpoint:
    """Makes an endpoint of a URL, with its credentials set apart. `origin` names its source, for errors."""
    url = url.strip().strip("\"'")
    if MARK in url:
        raise UsageError(f"The credentials inside {origin} were not saved. Give {origin} again.")
    remember_url(url)
    if not _is_http(url):
        raise UsageError(
            f"{origin} {redact(url)[:120]!r} is not an HTTP address. Write it like http://localhost:8000/v1."
        )
    parts = urlsplit(url)
    path = parts.path.rstrip("/").removesuffix("/chat/completions")
    authorization = f"Bearer {key}" if key else None
    if parts.username is not None:
        authorization = f"Basic {basic_credentials(parts.username, parts.password or '')}"
    return Endpoint(
        f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{path}",
        authorization=authorization,
        query=tuple(parse_qsl(parts.query)),
        **details,
    )


def _address(provider: Provider) -> tuple[str, str]:
    """Returns a provider's URL, as the user's variables may change it, and the variable's name."""
    origin = f"{provider.name.upper()}_BASE_URL"
    # A `.env` that came with someone's repository must not redirect a key from the user's shell.
    url = os.environ.get(origin) if os.environ.get(provider.key_name) else keys.setting(origin)
    if not url and provider.name == "ollama" and (host := keys.setting("OLLAMA_HOST")):
        origin, url = "OLLAMA_HOST", host
        if "://" not in host:
            url = f"http://{host}" if re.search(r":\d+/?$", host) else f"http://{host}:11434"
    url = (url or provider.url).strip()
    # The providers' own tools take these variables without a path.
    if _is_http(url) and not urlsplit(url).path.strip("/"):
        url = urlsplit(url)._replace(path=urlsplit(provider.url).path).geturl()
    return url, origin


def _is_http(url: str) -> bool:
    try:
        parts = urlsplit(url)
        has_address = bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False
    return has_address and parts.scheme in ("http", "https") and url.isprintable() and " " not in url
