"""pytest and its installed plugins. A fork server imports this once, on behalf of all its jobs."""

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
_USED_LATE = (
    "pytest",
    "_pytest.assertion.rewrite",
    "_pytest._argcomplete",
    "pdb",
    "unittest.mock",
    "doctest",
)


def _importable() -> list[str]:
    declared = (entry for each in distributions() for entry in each.entry_points if entry.group == "pytest11")
    modules = sorted({entry.value.partition(":")[0].strip() for entry in declared})
    return [module for module in modules if module.partition(".")[0] not in _UNWANTED and _imports(module)]


def _imports(module: str) -> bool:
    with suppress(Exception):
        importlib.import_module(module)
        return True
    return False


for _module in _USED_LATE:
    _imports(_module)

INSTALLED = _importable()
