"""Settles what is under review: the two trees, the files that differ, and all that was asked for."""

import os
import re
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

from redraft.api.reviewing.options import SECONDS, ReviewOptions
from redraft.core.errors import UsageError
from redraft.core.probes import Probe
from redraft.core.review import FailOn
from redraft.files.git import Git
from redraft.files.trees.interpreter import Interpreter, interpreter_for
from redraft.files.trees.repository import Repository
from redraft.files.trees.settings import Tables, is_within
from redraft.files.trees.tree import Tree
from redraft.files.trees.uncommitted import Uncommitted, newly_imported
from redraft.runs.options import check_number, known_only
from redraft.runs.tasks import several
from redraft.text.python.parsing import accept_syntax_of

_MOST_MESSAGES = 50


def _critic_model(options: Mapping[str, Any]) -> Any:
    named = options.get("critic_model")
    if named is None:
        return os.environ.get("REDRAFT_REVIEW_MODEL", "").strip() or None
    return named


class Diff:
    """Holds a change and the options for its review. Making one raises UsageError for any unusable option."""

    def __init__(
        self,
        revision: str | None,
        options: Mapping[str, Any],
        base: Tree | None = None,
        prompt: str | None = None,
    ) -> None:
        """Reads the options. A `base` takes the place of the commit that the change is weighed against.

        If an agent made the change, `prompt` is what its user asked for.
        """
        known_only(options, ReviewOptions)
        self.started, self._paused, self.options = time.monotonic(), 0.0, options
        self._here = Path(os.path.realpath(options.get("repository") or "."))
        self.repository = Repository(Git(self._here))
        self.root = self.repository.root
        if base:
            self.old, self.new = base, self.repository.working
        else:
            self.old, self.new = self.repository.sides(revision, staged=bool(options.get("staged")))
        self._is_committed = not base and (bool(options.get("staged")) or ".." in (revision or ""))
        self._revision, self._prompt = revision, prompt
        self.probes = self._read_probes()
        self.new = self._without_probes(self.new)
        self.critic_model = _critic_model(options)
        self.differing = self.old.differing(self.new)
        here = self.new.place_of(self._here) or ""
        self._tables = Tables(self.old, self.new)
        self._only = self._flagged("path")
        self.paths = [path for path in self.differing if self._is_reviewed(path)]
        """These are the differing files that are to be reviewed."""
        settings = self._tables.for_review(here, self.paths)
        self.fail_on: FailOn = settings.fail_on or "untested"
        self.request: str = (options.get("request") or "").strip()
        self.unconfined = options.get("unconfined") is True
        self.seconds: float = self._number("budget_seconds") or settings.budget_seconds or SECONDS
        self.test_timeout = self._number("test_timeout") or settings.test_timeout
        self.env = dict(settings.env)
        self.commands: list[str] = several(options.get("test_command") or settings.test_command)
        self.folder = here if options.get("test_command") else settings.folder
        """The commands run here: a flag's where the user stands, and a setting's beside its file."""
        self.tests = self._flagged("tests") or self._known("[tool.redraft] tests", settings.tests)
        """These files and folders of tests must all be run. One outside the repository is absolute."""
        if not self._only:
            self._known("[tool.redraft] path", settings.path)
        self.interpreter = self._find_interpreter(settings.python, here)
        accept_syntax_of(self.interpreter.python)

    def _without_probes(self, new: Tree) -> Tree:
        """Takes out the probes that lie in the working tree, since they are no part of the change."""
        added = new.entries.keys() - self.old.entries.keys()
        brought = added & {probe.path for probe in self.probes}
        return new.with_changes(dict.fromkeys(brought)) if brought else new

    def _find_interpreter(self, named: str | None, here: str) -> Interpreter:
        """Looks first in the project that holds all the changed Python, and then where the user stands."""
        projects = {self.new.project_of(path) for path in self.paths if path.endswith(".py")}
        folders = [*projects, here] if len(projects) == 1 else [here]
        given = self.options.get("python")
        return interpreter_for(self.root, given and os.fspath(given), named, folders=folders)

    @cached_property
    def uncommitted(self) -> list[Uncommitted]:
        """Lists the ignored modules that the change starts to import."""
        return newly_imported(self.old, self.new, self.paths, committed=self._is_committed)

    @cached_property
    def purposes(self) -> dict[str, str]:
        """Gives all that says what the change is for, by its origin. An agent's own messages are left out."""
        messages = self._messages() if self._prompt is None else ""
        said = {"the request": self.request, "the prompt": self._prompt, "a commit's message": messages}
        return {origin: text.strip() for origin, text in said.items() if text and text.strip()}

    def _messages(self) -> str:
        if not self._revision:
            return ""
        git = self.repository.git
        first, last = (git.known(each or "HEAD") for each in [*re.split(r"\.\.\.?", self._revision), ""][:2])
        options = ("--no-show-signature", "--no-merges", f"--max-count={_MOST_MESSAGES}", "--format=%B")
        return git.ask("log", *options, f"{first}..{last}", "--").decode(errors="replace")

    def _read_probes(self) -> tuple[Probe, ...]:
        given = several(self.options.get("probes"))
        if not given:
            return ()
        from redraft.code.examine.probes.given import probes_from

        return probes_from(
            (self._here / each if isinstance(each, Path) else each for each in given), self.new
        )

    def allow(self, seconds: float) -> None:
        """Makes sure that so many seconds are left."""
        self._paused += max(time.monotonic() + seconds - self._deadline, 0)

    @property
    def _deadline(self) -> float:
        return self.started + self._paused + self.seconds

    @property
    def seconds_left(self) -> float:
        return max(self._deadline - time.monotonic(), 0)

    @contextmanager
    def clock_stopped(self) -> Iterator[None]:
        """Keeps the time inside the block out of the budget, which is for running code."""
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
        return value

    def _is_reviewed(self, path: str) -> bool:
        settings = self._tables.above(path)
        only = self._only or settings.path
        left_out = (*settings.exclude, *self._tables.above("file").exclude)
        return (not only or is_within(path, only)) and not is_within(path, left_out)

    def _flagged(self, name: str) -> list[str]:
        """Reads a flag's paths, which start where the user stands."""
        found = []
        for given in several(self.options.get(name)):
            full = Path(os.path.abspath(self._here / given))
            if not full.is_relative_to(self.root):
                full = Path(os.path.realpath(full))
            if full.is_relative_to(self.root):
                found += self._known(f"--{name}", [full.relative_to(self.root).as_posix()])
            elif name == "tests" and full.exists():
                found.append(str(full))
            else:
                raise UsageError(f"--{name} {given} names no file of the repository. Check its spelling.")
        return found

    def _known(self, origin: str, places: Sequence[str]) -> list[str]:
        for place in places:
            if not any(is_within(path, [place]) for side in (self.old, self.new) for path in side.entries):
                raise UsageError(f"{origin} {place} names no file of the repository. Check its spelling.")
        return list(places)
