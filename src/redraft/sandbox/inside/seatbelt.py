"""Confines a process on macOS, by starting it afresh under `sandbox-exec` with all denied by default."""

from __future__ import annotations

import os
import sys
from typing import Any

from . import launch, wire
from .wire import Refusal

SANDBOX_EXEC = "/usr/bin/sandbox-exec"

_SYSTEM = ("/System/Library", "/System/Volumes/Preboot/Cryptexes", "/private/var/db/timezone")
_HOMEBREW = ("/opt/homebrew/Cellar", "/usr/local/Cellar")
_RULES = """(version 1)
(deny default)
(allow sysctl-read (sysctl-name-prefix "hw.") (sysctl-name-prefix "kern.os") (sysctl-name "kern.version")
  (sysctl-name "kern.hostname") (sysctl-name "kern.usrstack64") (sysctl-name-prefix "machdep.cpu."))
(allow signal (target self))
(allow process-info* (target self))
(allow file-read-metadata)
(allow file-read-data (literal "/"))
(allow file-read* file-write-data (literal "/dev/null"))
(allow file-read* file-write* (subpath (param "WRITABLE")))
"""
_FOR_PROGRAMS = """(allow process-fork process-exec sysctl-read)
(allow signal process-info* (target same-sandbox))
(allow file-read* file-write-data (subpath "/dev/fd"))
(allow file-map-executable (subpath (param "WRITABLE")))
(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo"))
"""


def for_programs(readable: list[str], writable: str) -> list[str]:
    """Gives the words that go before a command that may start other programs."""
    if not os.path.exists(SANDBOX_EXEC):
        raise Refusal(f"{SANDBOX_EXEC} is missing")
    return _prefix(_RULES + _FOR_PROGRAMS, writable, {"file-read* file-map-executable": readable})


def _prefix(profile: str, writable: str, allowed: dict[str, list[str]]) -> list[str]:
    """Gives the words that start `sandbox-exec` with a profile.

    Paths go in as parameters, so that no character in one can change the profile.
    """
    parameters = {"WRITABLE": writable}
    for rights, paths in allowed.items():
        for path in paths:
            name = f"PATH{len(parameters)}"
            parameters[name] = path
            profile += f'(allow {rights} (subpath (param "{name}")))\n'
    options = [part for name, path in parameters.items() for part in ("-D", f"{name}={path}")]
    return [SANDBOX_EXEC, *options, "-p", profile]


class Seatbelt:
    """Is the policy for macOS."""

    def __init__(self, readable: list[str]) -> None:
        if not os.path.exists(SANDBOX_EXEC):
            raise Refusal(f"{SANDBOX_EXEC} is missing")
        # A framework build's `python` hands over to a second program beside its library.
        framework = [os.path.join(sys.base_prefix, name) for name in ("Resources", "Python", "Python3")]
        self._programs = [os.path.realpath(path) for path in (sys.executable, *framework)]
        startup = [launch.FOLDER, os.path.realpath(os.path.join(sys.prefix, "pyvenv.cfg"))]
        self._readable = [*readable, *startup, *_SYSTEM, *_HOMEBREW]

    def command(self, folder: str) -> list[str]:
        inputs = [os.path.join(folder, name) for name in ("request", wire.PAYLOAD)]
        allowed = {
            "file-read* file-map-executable": [*self._readable, *inputs],
            "file-read* file-map-executable process-exec": self._programs,
        }
        confined = _prefix(_RULES, os.path.join(folder, wire.WRITABLE), allowed)
        return [*confined, *launch.command(sys.executable, "child", folder)]

    def confine(self, request: dict[str, Any], records: int) -> None:
        launch.leave({**request, "sys_path": sys.path})
        os.dup2(records, 1)
        os.close(records)
        os.execv(SANDBOX_EXEC, self.command(request["folder"]))
