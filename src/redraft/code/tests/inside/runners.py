"""Starts the runner that an order names."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable
from importlib.util import find_spec
from typing import Any

from .session import CURRENT_TEST, HarnessSession


def main(order: dict[str, Any], send: Callable[..., None]) -> None:
    for name, value in order["env"].items():
        os.environ.setdefault(name, value)
    # What is imported while the tests load is no test's child.
    os.environ[CURRENT_TEST] = "null"
    session = HarnessSession(order, send)
    os.chdir(session.path(order["folder"]))
    # As under `python -m pytest`.
    if os.getcwd() not in sys.path:
        sys.path.append(os.getcwd())
    try:
        _runner(order["runner"])(session)
    except SystemExit as error:
        if order["runner"] != "django":
            raise
        if error.__context__ and not session.running:
            session.stop(error.__context__)
    except Exception as error:
        session.stop(error)


def _runner(name: str) -> Callable[[HarnessSession], None]:
    if name == "asserts":
        from . import asserts

        return asserts.run
    if name == "pytest" and find_spec("pytest"):
        from . import with_pytest

        return with_pytest.run
    from . import with_unittest

    return with_unittest.run_django if name == "django" else with_unittest.run
