"""Makes chance fall the same way in both trees."""

from __future__ import annotations

import os
import random
import sys
import time
from typing import Any

from .import_hooks import after_import


class Randomness:
    """Seeds `random`, numpy, `os.urandom` and temporary names, alike in both trees."""

    def __init__(self) -> None:
        self._bytes: random.Random | None = None
        self._seeded_by_project = False
        self._seed = random.seed
        self._seed_numpy: Any = None

    def install(self) -> None:
        """Replaces the sources of chance with ones that `pin` can seed."""
        system = os.urandom

        def urandom(size: int, /) -> bytes:
            return self._bytes.randbytes(size) if self._bytes else system(size)

        vars(os)["urandom"] = vars(random)["_urandom"] = urandom
        vars(random)["seed"] = self._noticing(random.seed)
        after_import("numpy.random", self._tap_numpy)
        after_import(
            "tempfile", lambda module: vars(module).update(_Random=lambda: random.Random(urandom(8)))
        )
        _pin_commit_dates()
        if hasattr(os, "register_at_fork"):
            # Two workers of one test must not make the same identifiers.
            os.register_at_fork(after_in_child=lambda: setattr(self, "_bytes", None))

    def _tap_numpy(self, module: Any) -> None:
        """Seeds `numpy.random` once it is imported, and keeps its own `seed` function for later."""
        self._seed_numpy = module.seed
        module.seed(0)
        module.seed = self._noticing(module.seed)

    def _noticing(self, seed: Any) -> Any:
        """Wraps a `seed` function so that it notes when a module calls it on import."""

        def noticed(*args: Any, **named: Any) -> None:
            # Tests may count on a seed that was set as their module was imported.
            self._seeded_by_project |= sys._getframe(1).f_code.co_name == "<module>"
            seed(*args, **named)

        return noticed

    def pin(self, name: str, *, always: bool = False) -> None:
        """Starts a sequence that depends only on `name`, whichever tests ran before."""
        self._bytes = random.Random(name)
        if "tempfile" in sys.modules:
            vars(sys.modules["tempfile"])["_name_sequence"] = None
        if always or not self._seeded_by_project:
            self._seed(name)
            if self._seed_numpy:
                self._seed_numpy(self._bytes.getrandbits(32))


def _pin_commit_dates() -> None:
    """Has git date its commits by the hour, since a commit's hash depends on the second of its making."""
    hour = f"@{int(time.time()) // 3600 * 3600} +0000"
    for name in ("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"):
        os.environ.setdefault(name, hour)
