"""Declares what an examination is given: what the change is for, and the means of running it."""

import time
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from redraft.brief.request.code.intent import CodeIntent
from redraft.brief.request.intent import intent_of
from redraft.code.engine.results import Examination
from redraft.code.examine.timers import Timers
from redraft.code.tests.driver import Driver, Selection
from redraft.code.tests.given import UserTests
from redraft.code.tests.hosts import CommandHost, JobHost
from redraft.code.tests.records import SuiteRun
from redraft.code.tests.run_cache import RunCache
from redraft.core.evidence import Finding
from redraft.core.probes import Probe
from redraft.core.task import Task
from redraft.files.trees.interpreter import Interpreter
from redraft.sandbox import Sandbox

SECONDS = 120.0


@dataclass(frozen=True)
class Drafts:
    """Says which files of a tree are the versions of a run, a check or a comparison."""

    main: str
    """Examples and workloads speak of this file."""
    module: str
    roots: tuple[str, ...]
    modules: tuple[str, ...] = ()
    """With several drafts, these must all import."""
    tests: UserTests | None = None


@dataclass(frozen=True)
class ChangeIntent:
    """Says what a change is meant to do, and what evidence there is of it."""

    task: Task
    """This holds the request, and says what is to be measured."""
    paths: tuple[str, ...] = ()
    """Only these of the files that differ are examined."""
    drafts: Drafts | None = None
    """With none, it is a review: the project's own tests are looked for, and they decide."""
    tests: tuple[str, ...] = ()
    """These files and folders of tests must all be run, and no others are looked for."""
    commands: tuple[str, ...] = ()
    folder: str = ""
    command_seconds: float | None = None
    protects_base: bool = True
    """The base is the user's own. A model's draft has nothing to protect."""
    gained: tuple[Finding, ...] = ()
    """These required checks, which have been run already, pass on the new tree and not on the base."""
    vouched: bool = False
    """A command or a check of the user's has seen the new tree, and passes."""
    may_go: frozenset[str] = frozenset()
    inputs: tuple[str, ...] = ()
    """A model proposed these calls."""
    probes: tuple[Probe, ...] = ()
    earlier: Examination | None = None
    """This was seen of the same two trees with fewer probes, and still holds."""
    seconds: float = SECONDS
    out_of_time: str = "the time ran out"

    @property
    def asked(self) -> CodeIntent:
        return intent_of(self.task).code


class Clock:
    """Counts down a budget of seconds."""

    def __init__(self, seconds: float) -> None:
        self.seconds = seconds
        self._deadline = time.monotonic() + seconds

    def left(self, reserve: float = 0) -> float:
        """Gives the seconds that are left, less a `reserve`, which is a share of the whole."""
        return max(self._deadline - time.monotonic() - reserve * self.seconds, 0)


class Lab:
    """Lasts from one examination to the next, and remembers what need not be run again."""

    def __init__(
        self,
        interpreter: Interpreter,
        *,
        unconfined: bool = False,
        env: Mapping[str, str] | None = None,
        strict: bool = True,
        test_seconds: float | None = None,
        memory: Path | None = None,
    ) -> None:
        """Unless it is `strict`, tests may start processes. The base's runs are kept in `memory`."""
        python = interpreter.programs or interpreter.python
        self.sandbox = Sandbox(interpreter.python, unconfined, packages=interpreter.packages)
        loose = CommandHost(python, confined=not unconfined, is_trusted=not interpreter.programs)
        self.driver = Driver(JobHost(self.sandbox) if strict else loose, loose, env or {}, test_seconds)
        self.cache = RunCache(memory, python) if memory else None
        self.timers = Timers(self.sandbox, interpreter.python)
        self.attempts: dict[str, SuiteRun] | None = None if strict else {}
        """A review examines its trees again when probes come, and need not run the same tests again."""
        self.import_faults: dict[int, dict[str, tuple[str, str]]] = {}
        """This holds the modules that do not import, by a hash of their tree."""

    def key(self, digest: str, selection: Selection, again: int) -> str:
        """Returns a text that is equal for two runs that must end alike."""
        asserts = selection.asserts and selection.asserts.source
        fields = {**vars(selection), "asserts": asserts}
        return ascii((digest, fields, again, sorted(self.driver.env.items()), self.sandbox.confined))
