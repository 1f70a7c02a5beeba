"""Starts this package in an interpreter that may not have redraft installed."""

from __future__ import annotations

import marshal
import os
from typing import Any

# The private name keeps these modules from shadowing any of the user's.
_BOOTSTRAP = """
import sys
if sys.version_info < (3, 9):
    sys.exit("it is Python %d.%d" % sys.version_info[:2])
sys.path[:] = [entry for entry in sys.path if entry]
package = sys.modules["_sandbox"] = type(sys)("_sandbox")
package.__path__ = [sys.argv[1]]
__import__("_sandbox." + sys.argv[2], fromlist=["main"]).main(*sys.argv[3:])
"""

FOLDER = os.path.dirname(os.path.realpath(__file__))


def command(python: str, module: str, *arguments: str, site: bool = True) -> list[str]:
    flags = [] if site else ["-S"]
    return [python, *flags, "-c", _BOOTSTRAP, FOLDER, module, *arguments]


def leave(request: dict[str, Any]) -> None:
    """Stores a request in its folder, for the process that is to collect it."""
    with open(os.path.join(request["folder"], "request"), "wb") as file:
        marshal.dump(request, file, 4)


def collect(folder: str) -> Any:
    with open(os.path.join(folder, "request"), "rb") as file:
        return marshal.load(file)
