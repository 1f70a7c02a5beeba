"""The variables that turn tracing on and say where it goes: from the environment, then `.env`."""

import os
from collections.abc import Sequence

from redraft.core.errors import UsageError
from redraft.models import keys

OTLP_ENDPOINTS = ("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT", "OTEL_EXPORTER_OTLP_ENDPOINT")


def source(names: Sequence[str]) -> str | None:
    """Returns the first of these variables that is set. The environment comes before `.env`."""
    if exported := _exported(names):
        return exported
    # Every run asks, so the file is looked for once and not for each name.
    saved = keys.from_dotenv()
    return next((name for name in names if name in saved), None)


def value(*names: str) -> str:
    """Returns the value of the first of these variables that is set, or nothing."""
    name = source(names)
    return (name and keys.setting(name)) or ""


def is_true(*names: str) -> bool:
    return value(*names).strip("\"'").lower() in ("true", "1", "yes", "on")


def spellings(*names: str) -> tuple[str, ...]:
    """Returns the variables' current names in LangSmith, and then their legacy ones."""
    return tuple(f"{prefix}_{name}" for prefix in ("LANGSMITH", "LANGCHAIN") for name in names)


def langsmith_is_on() -> bool:
    return is_true(*spellings("TRACING_V2", "TRACING"))


def otlp_is_on() -> bool:
    if source(("OTEL_TRACES_EXPORTER", *OTLP_ENDPOINTS)) is None:
        return False
    exporters = value("OTEL_TRACES_EXPORTER").lower()
    return "otlp" in (exporters or "otlp") and not is_true("OTEL_SDK_DISABLED")


def refuse_redirection(endpoints: Sequence[str], secrets: Sequence[str]) -> None:
    """Raises UsageError if `.env`, which may be a stranger's, would redirect a key from the shell."""
    endpoint, secret = source(endpoints), _exported(secrets)
    if endpoint and secret and not _exported(endpoints):
        raise UsageError(f"{endpoint} is in .env, but {secret} is in the environment. Set both in one place.")


def _exported(names: Sequence[str]) -> str | None:
    return next((name for name in names if os.environ.get(name, "").strip()), None)
