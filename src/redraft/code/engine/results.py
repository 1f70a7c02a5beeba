"""Holds what was found out about a change, with one entry for each changed definition."""

import re
from dataclasses import dataclass
from typing import Literal

from redraft.text.python.definitions import Kind
from redraft.text.python.values import clip

_FIXTURES = ("caplog", "capsys", "monkeypatch", "recwarn", "tmp_path")


@dataclass(frozen=True)
class Witness:
    """Holds the smallest input that was found to tell the two versions apart."""

    lines: tuple[str, ...]
    """These are statements, the last of which shows the difference."""
    imports: tuple[str, ...]
    origin: str
    """It says where the input came from, as in "recorded in test_total, then varied"."""
    before: str
    after: str
    """These words follow the call, as in "returns 6", "raises KeyError ('a')"."""
    check: tuple[str, ...] = ()
    """These lines, if any, replace the last one in a test that the earlier version passes."""
    lender: str = ""
    """The call was made within this test, and can be made nowhere else."""
    hangs: bool = False
    """The new version does not finish, and so would no test of it."""

    @property
    def call(self) -> str:
        return "; ".join(self.lines)

    def __str__(self) -> str:
        return f"{clip(self.call, 240)} {self.before} in the earlier version and {self.after} in the new one"

    def as_test(self, name: str) -> str:
        """Returns a pytest test to paste, or nothing for a call that hangs or needs its own test's set-up."""
        if self.lender or self.hangs:
            return ""
        comment = f"# It {' '.join(self.before.split())} in the earlier version."
        ending = self.check or (comment, self.lines[-1])
        body = "\n".join([*self.lines[:-1], *ending])
        if re.search(r"\.(?:write_text|write_bytes|mkdir)\(", body):
            body = f"monkeypatch.chdir(tmp_path)\n{body}"
        imports = ["import pytest", *self.imports] if "pytest." in body else self.imports
        fixtures = ", ".join(fixture for fixture in _FIXTURES if fixture in body)
        test_name = re.sub(r"[^0-9A-Za-z]+", "_", name).strip("_").lower()
        indented = [f"    {line}" for line in body.split("\n")]
        return "\n".join([*imports, "", "", f"def test_{test_name}({fixtures}):", *indented, ""]).lstrip()


@dataclass(frozen=True)
class Gap:
    """Names a part of a change that was not examined."""

    why: str
    """It is a clause that stands alone, such as "lines 4 and 5 of total never ran"."""
    lines: tuple[int, ...]
    """They are lines of the new version, or of the old one if only removed code is meant."""
    only_raises: bool = False
    """It is a new branch that only raises, and so does not count."""


@dataclass(frozen=True)
class Loss:
    what: Literal["licence header", "docstring", "docstrings", "comments", "annotations"]
    lines: tuple[int, ...]
    """They are lines of the old version."""
    about: str = ""
    """It described this definition, from outside it."""


@dataclass(frozen=True)
class ChangedDefinition:
    path: str
    name: str
    """It is a name such as "Cart.total", and empty for the module itself."""
    kind: Kind | Literal["module"]
    status: Literal["edited", "added", "removed"]
    line: int
    """It is a line of the new version, unless the definition was removed."""
    was: str = ""
    """It had this name before it was renamed."""
    public: bool = True
    agreed: int = 0
    """This many inputs reached it and gave the same in both versions."""
    beyond: int = 0
    """This many of those were not the tests' own calls."""
    fixed: bool = False
    """Nothing about its calls can be varied."""
    elsewhere: bool = False
    """Some input that is not a test's own gives a new result."""
    timeable: bool = False
    """It gave results outside its tests, where it can be timed."""
    crash: Witness | None = None
    """This shows a new crash or hang on an allowed input."""
    difference: Witness | None = None
    also: tuple[Witness, ...] = ()
    """Probes showed these further differences. One that was meant must not hide another."""
    facts: tuple[str, ...] = ()
    """These differences needed no run. Each is a clause, such as "RATE was 0.2 and is now 0.02"."""
    mended: Witness | None = None
    gaps: tuple[Gap, ...] = ()
    losses: tuple[Loss, ...] = ()

    @property
    def outcome(self) -> Literal["crashes", "differs", "untested", "same"]:
        """Sums up what was seen of its behaviour, which leaves out its `losses`."""
        if self.crash:
            return "crashes"
        if self.difference or self.facts:
            return "differs"
        return "untested" if any(not gap.only_raises for gap in self.gaps) else "same"


@dataclass(frozen=True)
class Examination:
    changes: tuple[ChangedDefinition, ...] = ()
    """The gravest come first."""
    agreed: int = 0
    tried: int = 0
    shared_crash: str = ""
    """Both versions crash on this allowed input. It comes with what the new one does."""
    workloads: tuple[str, ...] = ()
    """These recorded calls reach the change and agree. Each has its imports, and the slowest are first."""
    remarks: tuple[str, ...] = ()
    large_workloads: tuple[str, ...] = ()
    """These are like the `workloads`, but their lists were made long."""
