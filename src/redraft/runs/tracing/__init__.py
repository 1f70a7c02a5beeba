"""Traces for LangSmith and OpenTelemetry. Until one is turned on, only a few variables are read."""

import logging
import sys
from collections.abc import Callable
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING

from redraft.core.errors import RedraftError, missing_extra
from redraft.core.protocols import Listener
from redraft.runs.tracing.variables import langsmith_is_on, otlp_is_on

if TYPE_CHECKING:
    from redraft.runs.tracing.spans import Backend


def listener(*, in_graph: bool = False) -> Listener | None:
    """Returns the listener that traces one run, or None if nothing is to be traced.

    With `in_graph`, the run is driven a node at a time, and its trace stays open in between.

    `in_graph`, the run is driven a node at a time, and its trace stays open in between.
    """
    # An application can turn either on in code, but only after importing it.
    wanted = {
        "langsmith": "langsmith.run_helpers" in sys.modules or langsmith_is_on(),
        "otel": "opentelemetry.trace" in sys.modules or otlp_is_on(),
    }
    backends = [backend for name, maybe in wanted.items() if maybe and (backend := _backend(name, in_graph))]
    if not backends:
        return None
    from redraft.runs.tracing.spans import Tracer

    return Tracer(backends, in_graph=in_graph)


def _backend(name: str, in_graph: bool) -> "Backend | None":
    """Loads the named tracing backend if it is turned on. Any failure is only a warning."""
    try:
        find: Callable[[bool], Backend | None] = import_module(f"{__name__}.{name}").backend
        return find(in_graph)
    except ImportError:
        if langsmith_is_on() if name == "langsmith" else otlp_is_on():
            warn_once(str(missing_extra("tracing", "Tracing is turned on, but it")))
    except Exception as error:
        give_up(error)
    return None


def give_up(error: Exception) -> None:
    """Warns that the run is not traced, because of this error."""
    cause = str(error) if isinstance(error, RedraftError) else f"It met an unexpected {type(error).__name__}."
    warn_once(f"The run is not traced. {cause}")


@cache
def warn_once(message: str) -> None:
    logging.getLogger("redraft").warning("redraft: %s", message)
