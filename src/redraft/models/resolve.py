"""Turns what the user named for each role into a `Model`. Nothing here touches the network."""

import re
from collections.abc import Mapping
from typing import Any, cast

from redraft.core.errors import UsageError, did_you_mean
from redraft.core.protocols import Model
from redraft.core.task import Role
from redraft.files.secrets.masking import redact
from redraft.models import keys
from redraft.models.providers import PROVIDERS, provider_endpoint, url_endpoint

_MAX_NAME_LENGTH = 1000
_NEEDED = ("name", "window", "open", "close")
_OTHER_NAMES = {"google": "gemini", "claude": "anthropic"}
_FAMILIES = (
    (r".*\.gguf$|[^/]+/[^/]*gguf", "local"),
    (r"[^/]+/", "openrouter"),
    (r"(chat)?gpt-(?!oss)|o\d", "openai"),
    (r"claude", "anthropic"),
    (r"gemini-", "gemini"),
    (r"(code|tiny)?llama|qwen|mi[sx]tral|gemma|phi|deepseek|smollm|gpt-oss", "ollama"),
)


def resolve_models(
    choices: Mapping[Role, object | None], *, base_url: str | None = None, client: object | None = None
) -> dict[Role, Model]:
    """Returns each role's model, from a name, a model object, or None for the default.

    Equal names share one model.
    """
    if base_url is not None and client is not None:
        raise UsageError("Give base_url or client, not both: a client has its own address.")
    keys.notice_keys()
    bare = base_url is not None or client is not None
    named: dict[str, Model] = {}
    adopted: dict[int, Model] = {}
    models: dict[Role, Model] = {}
    for role, choice in choices.items():
        if choice is None or isinstance(choice, str):
            name = _full_name(_default_name(bare) if choice is None else choice, bare)
            if name not in named:
                named[name] = _build(name, base_url, client)
            models[role] = named[name]
        else:
            models[role] = adopted.setdefault(id(choice), _adopt(choice))
    return models


def _default_name(bare: bool) -> str:
    """Names the model to use when none is given: `REDRAFT_MODEL`, a provider with a key, or `local`."""
    if name := keys.setting("REDRAFT_MODEL"):
        return name
    if bare:
        raise UsageError("A base URL or a client needs a model. Give --model the name that the server uses.")
    for provider in PROVIDERS.values():
        if provider.default_model and keys.find_key(provider.key_name):
            return provider.name
    return "local"


def _full_name(name: str, bare: bool) -> str:
    """Returns the spelling of a name that will resolve to the same model, whatever the defaults become.

    With `bare`, as for a base URL, the name needs no provider.
    """
    name = name.strip()
    if not name or len(name) > _MAX_NAME_LENGTH or not name.isprintable():
        raise UsageError(
            "The model's name is empty or garbled. Give --model a name like openai:gpt-5.6-luna."
        )
    if redact(name) != name or name.startswith("sk-"):
        raise UsageError("The model's name looks like an API key. Put the key in the environment or in .env.")
    if bare:
        return name
    prefix, _, model = (part.strip() for part in name.partition(":"))
    prefix = prefix.lower()
    if prefix == "local":
        return f"local:{model}" if model else "local"
    if prefix not in PROVIDERS:
        raise UsageError(
            f"Unknown model '{name}'.{_suggestion(name)} Write provider:name, where the provider is one of "
            f"{', '.join(PROVIDERS)} or local; for any other server, add --base-url."
        )
    if not (chosen := model or PROVIDERS[prefix].default_model):
        raise UsageError(f"{PROVIDERS[prefix].title} has no default model. Name one: --model {prefix}:NAME.")
    return f"{prefix}:{chosen}"


def _suggestion(name: str) -> str:
    """Returns a "Did you mean" for an unknown model's name, or nothing."""
    if "://" in name:
        return ""
    owner, _, rest = name.partition("/")
    owner = owner.lower()
    if rest and owner in (*PROVIDERS, "local"):
        through = f" or 'openrouter:{name}'" if owner in ("openai", "anthropic") else ""
        return f" Did you mean '{owner}:{rest}'{through}?"
    for provider in PROVIDERS.values():
        if name.lower() == (provider.default_model or "").lower():
            return f" Did you mean '{provider.name}:{provider.default_model}'?"
    prefix, colon, model = name.partition(":")
    if other := _OTHER_NAMES.get(prefix.lower()):
        return f" Did you mean '{other}:{model or 'NAME'}'?"
    near = did_you_mean(prefix, (*PROVIDERS, "local"))
    if near and "/" not in prefix and not any(map(str.isdecimal, prefix)):
        return near.replace("'?", f"{colon}{model}'?")
    family = next((home for pattern, home in _FAMILIES if re.match(pattern, name, re.IGNORECASE)), None)
    return f" Did you mean '{family}:{name}'?" if family else ""


def _build(name: str, base_url: str | None, client: object | None) -> Model:
    """Makes the model of this name, on the user's client or base URL if there is one."""
    # Imported late, since a model that was given as an object needs none of these.
    from redraft.models.clients import ClientTransport
    from redraft.models.hosted import HostedModel
    from redraft.models.ollama import OllamaModel
    from redraft.models.transport import OwnTransport

    if client is not None:
        transport = ClientTransport(client)
        return HostedModel(name, name, transport.endpoint, transport)
    if base_url is not None:
        endpoint = url_endpoint(base_url, "--base-url", key=keys.find_key("REDRAFT_API_KEY"))
        return HostedModel(name, name, endpoint, OwnTransport(endpoint))
    prefix, _, model = name.partition(":")
    if prefix == "local":
        from redraft.models.local import LocalModel

        return LocalModel(name)
    endpoint = provider_endpoint(PROVIDERS[prefix])
    # A cloud model is not loaded here, and has its full window.
    if prefix == "ollama" and not model.endswith("cloud"):
        return OllamaModel(name, model, endpoint)
    return HostedModel(name, model, endpoint, OwnTransport(endpoint))


def _adopt(choice: object) -> Model:
    """Returns a user's own object as a model. Raises UsageError if it cannot serve as one."""
    if any(kind.__module__.startswith("langchain_core.runnables") for kind in type(choice).__mro__):
        from redraft.models.langchain import from_langchain

        return from_langchain(choice)
    if callable(getattr(choice, "complete", None)):
        if missing := [name for name in _NEEDED if not hasattr(choice, name)]:
            raise UsageError(
                f"A {type(choice).__name__} is not a whole model: it has no {', '.join(missing)}. "
                "Add what is missing; see docs/models.md."
            )
        return cast(Model, choice if hasattr(choice, "price") else _Unpriced(choice))
    if hasattr(choice, "chat"):
        raise UsageError("An SDK client is not a model. Pass it as client=, with the model's name as model=.")
    raise UsageError(f"A {type(choice).__name__} is not a model. Pass a name like 'openai:gpt-5.6-luna'.")


class _Unpriced:
    """This is a user's model without `price`, which only budgets and batches ask for."""

    def __init__(self, model: object) -> None:
        self._model = model

    def __getattr__(self, name: str) -> Any:
        return getattr(self._model, name)

    def price(self, input_tokens: int, output_tokens: int) -> None:
        return None
