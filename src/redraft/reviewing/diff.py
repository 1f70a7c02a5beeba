"""What is under review: the two trees, the files that differ, and all that was asked for."""

import os
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from fnmatch import fnmatchcase
from functools import cached_property
from pathlib import Path
from typing import Any

from redraft.core.errors import UsageError
from redraft.core.review import FailOn
from redraft.options import check_number, known_only
from redraft.project.git import Git
from redraft.project.interpreter import Interpreter, interpreter_for
from redraft.project.snapshots import Repository
from redraft.reviewing.options import SECONDS, ReviewOptions, settings_in
from redraft.tasks import several


class Diff:
    """Quick to make. Raises UsageError for whatever cannot be used."""

    def __init__(self, revision: str | None, options: Mapping[str, Any]) -> None:
        known_only(options, ReviewOptions)
        self.started, self._paused, self.options = time.monotonic(), 0.0, options
        self._here = Path(options.get("repository") or ".")
        self.repository = Repository(Git(self._here))
        self.root = self.repository.root
        self.old, self.new = self.repository.sides(revision, staged=bool(options.get("staged")))
        self._settings = settings_in(self.old, self.new)
        self.fail_on: FailOn = self._settings.get("fail_on", "untested")
        self.request: str = (options.get("request") or "").strip()
        self.unconfined = options.get("unconfined") is True
        self.seconds: float = self._number("budget_seconds") or SECONDS
        self.test_timeout = self._number("test_timeout")
        self.commands: list[str] = several(options.get("test_command") or self._settings.get("test_command"))
        self.tests = self._places("tests")
        """The files and folders of tests that must all be run. One outside the repository is absolute."""
        only, left_out = self._places("path"), several(self._settings.get("exclude"))
        self.differing = self.old.differing(self.new)
        self.paths = [
            path
            for path in self.differing
            if (not only or is_within(path, only)) and not is_within(path, left_out)
        ]
        """Those of the differing files that are to be reviewed."""
        self.interpreter: Interpreter = interpreter_for(
            self.root, options.get("python") and os.fspath(options["python"]), self._settings.get("python")
        )

    @property
    def seconds_left(self) -> float:
        return max(self.started + self._paused + self.seconds - time.monotonic(), 0)

    @contextmanager
    def clock_stopped(self) -> Iterator[None]:
        """The budget is for running code, however long a model takes."""
        began = time.monotonic()
        yield
        self._paused += time.monotonic() - began

    @cached_property
    def out_of_time(self) -> str:
        return f"the {self.seconds:g} s ran out; --budget-seconds gives more"

    def _number(self, name: str) -> float | None:
        value: float | None = self.options.get(name)
        if value is not None:
            check_number(f"--{name.replace('_', '-')}", value, 1, 2**33, False)
        return value or self._settings.get(name)

    def _places(self, name: str) -> list[str]:
        """A flag's paths start where the user stands, and a setting's at the root."""
        flags, found = several(self.options.get(name)), []
        for given in flags or several(self._settings.get(name)):
            full = Path(
                os.path.abspath(os.path.join(os.path.realpath(self._here if flags else self.root), given))
            )
            full = full if full.is_relative_to(self.root) else Path(os.path.realpath(full))
            if full.is_relative_to(self.root):
                found.append(full.relative_to(self.root).as_posix())
                known = any(
                    is_within(path, found[-1:]) for side in (self.old, self.new) for path in side.entries
                )
            else:
                found.append(str(full))
                known = bool(flags) and name == "tests" and full.exists()
            if not known:
                origin = f"--{name}" if flags else f"[tool.redraft] {name}"
                raise UsageError(f"{origin} {given} names no file of the repository. Check its spelling.")
        return found


def is_within(path: str, places: list[str]) -> bool:
    """Each place is a file, a folder or a pattern."""
    return any(
        place == "." or f"{path}/".startswith(f"{place.rstrip('/')}/") or fnmatchcase(path, place)
        for place in places
    )
