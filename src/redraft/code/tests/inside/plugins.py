"""Imports pytest and its installed plugins. A fork server does that once, on behalf of all its jobs."""

from __future__ import annotations

import importlib
from contextlib import suppress
from importlib.metadata import distributions

# These need processes or the network, shuffle or repeat the tests, or only report on them.
_UNWANTED = (
    "xdist", "pytest_cov", "pytest_forked", "pytest_parallel", "langsmith", "ddtrace", "logfire", "opik",
    "deepeval", "pytest_randomly", "random_order", "pytest_rerunfailures", "flaky", "testmon", "pytest_sugar",
    "pytest_html", "pytest_metadata", "allure_pytest", "pytest_timeout",
)  # fmt: skip
_USED_LATE = ("pytest", "_pytest._argcomplete", "doctest", "pdb", "readline", "unittest.mock")

FAILED: list[str] = []


def _import_all() -> dict[str, object]:
    """Returns the plugins by name. Finding them takes pytest longer than running a small file does."""
    config = _import("_pytest.config")
    for name in (*_USED_LATE, *(f"_pytest.{each}" for each in getattr(config, "default_plugins", ()))):
        _import(name)
    found = {}
    for entry in (entry for each in distributions() for entry in each.entry_points):
        if entry.group == "pytest11" and entry.module.partition(".")[0] not in _UNWANTED:
            try:
                found[entry.name] = entry.load()
            except Exception:
                FAILED.append(entry.name)
    return found


def _import(name: str) -> object:
    with suppress(Exception):
        return importlib.import_module(name)
    return None


INSTALLED = _import_all()
