"""Says what a job may read, and chooses the mechanism that holds it to that."""

from __future__ import annotations

import os
import site
import sys
from typing import Any, Protocol

from .wire import Refusal

_SYSTEM = (
    "/lib",
    "/lib64",
    "/usr/lib",
    "/usr/lib64",
    "/usr/local/lib",
    "/usr/share/zoneinfo",
    "/nix/store",
    "/etc/ld.so.cache",
    "/etc/localtime",
    "/etc/mime.types",
    "/dev/random",
    "/dev/urandom",
    "/dev/zero",
    "/sys/devices/system/cpu",
)


class Policy(Protocol):
    """Is a way of confining a job's process."""

    def confine(self, request: dict[str, Any], records: int) -> None:
        """Restricts this process for good, or raises OSError."""


class Unconfined:
    """Is the policy that restricts nothing."""

    def confine(self, request: dict[str, Any], records: int) -> None:
        if sys.platform == "linux":
            from .linux import die_with_parent

            die_with_parent()


def choose(confined: bool, landlock: int | None, packages: str | None = None) -> Policy:
    if not confined:
        return Unconfined()
    readable = _readable() + ([packages] if packages else [])
    # An editable install puts a project's own folder on the path, and with it the project's secrets.
    sys.path[:] = [entry for entry in sys.path if _within(os.path.realpath(entry), readable)]
    if sys.platform == "linux":
        from .linux import Linux

        return Linux(readable, landlock)
    if sys.platform == "darwin":
        from .seatbelt import Seatbelt

        return Seatbelt(readable)
    raise Refusal(f"there is no sandbox for {sys.platform}")


def _readable() -> list[str]:
    """Lists the paths that a job may read.

    Never a whole prefix: a virtual environment can be made at the top of a project.
    """
    installed = [os.path.dirname(os.__file__), *site.getsitepackages()]
    if site.ENABLE_USER_SITE:
        installed.append(site.getusersitepackages())
    installed += [entry for entry in sys.path if os.path.basename(entry) in ("lib-dynload", "site-packages")]
    installed += [os.path.join(sys.base_prefix, name) for name in ("lib", "lib64", "share/zoneinfo")]
    paths = {os.path.realpath(path) for path in (*installed, *_SYSTEM) if os.path.exists(path)}
    return sorted(path for path in paths if not _within(path, list(paths - {path})))


def _within(path: str, folders: list[str]) -> bool:
    return any(path == folder or path.startswith(folder + os.sep) for folder in folders)
