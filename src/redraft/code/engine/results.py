"""What was found out about a change, one entry a changed definition."""

import re
from dataclasses import dataclass
from typing import Literal

from redraft.text.python.definitions import Kind
from redraft.text.python.values import clip


@dataclass(frozen=True)
class Witness:
    """The smallest input that was found to tell the two versions apart."""

    lines: tuple[str, ...]
    """Statements, the last of which shows it."""
    imports: tuple[str, ...]
    origin: str
    """As in "recorded in test_total, then varied"."""
    before: str
    after: str
    """Each to follow the call: "returns 6", "raises KeyError ('a')"."""
    check: tuple[str, ...] = ()
    """What takes the last line's place in a test that the earlier version passes. Empty if nothing can."""
    lender: str = ""
    """The test within which the call was made, if it can be made nowhere else."""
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
        shown = self.check or (
            f"# It {' '.join(self.before.split())} in the earlier version.",
            self.lines[-1],
        )
        body = "\n".join([*self.lines[:-1], *shown]).split("\n")
        writes = any(re.search(r"\.(?:write_text|write_bytes|mkdir)\(", line) for line in body)
        body = ["monkeypatch.chdir(tmp_path)"] * writes + body
        fixtures = [
            each
            for each in ("caplog", "capsys", "monkeypatch", "recwarn", "tmp_path")
            if each in " ".join(body)
        ]
        imports = ["import pytest"] * any("pytest." in line for line in body) + list(self.imports)
        header = f"def test_{re.sub(r'[^0-9A-Za-z]+', '_', name).strip('_').lower()}({', '.join(fixtures)}):"
        return "\n".join([*imports, "", "", header, *(f"    {line}" for line in body), ""]).lstrip()


@dataclass(frozen=True)
class Gap:
    """Part of a change that was not examined."""

    why: str
    """A clause that stands alone: "lines 4 and 5 of total never ran"."""
    lines: tuple[int, ...]
    """Of the new version; if only removed code is meant, of the old one."""
    only_raises: bool = False
    """It is a new branch that only raises, and so does not count."""


@dataclass(frozen=True)
class Loss:
    what: Literal["licence header", "docstring", "docstrings", "comments", "annotations"]
    lines: tuple[int, ...]
    """Of the old version."""
    about: str = ""
    """The definition that it described, if it stood outside that."""


@dataclass(frozen=True)
class Change:
    path: str
    name: str
    """As in "Cart.total"; empty for the module itself."""
    kind: Kind | Literal["module"]
    status: Literal["edited", "added", "removed"]
    line: int
    """In the new version, unless it was removed."""
    was: str = ""
    """Its earlier name, if it was renamed."""
    public: bool = True
    agreed: int = 0
    """How many inputs reached it and gave the same in both versions."""
    beyond: int = 0
    """How many of those were not the tests' own calls."""
    fixed: bool = False
    """Nothing about its calls can be varied."""
    elsewhere: bool = False
    """Some input that is not a test's own gives a new result."""
    timeable: bool = False
    """It gave results outside its tests, where it can be timed."""
    crash: Witness | None = None
    """A new crash or hang on an allowed input."""
    difference: Witness | None = None
    also: tuple[Witness, ...] = ()
    """Probes showed these further differences. One that was meant must not hide another."""
    facts: tuple[str, ...] = ()
    """Differences that needed no run, as clauses: "RATE was 0.2 and is now 0.02"."""
    mended: Witness | None = None
    gaps: tuple[Gap, ...] = ()
    losses: tuple[Loss, ...] = ()

    @property
    def outcome(self) -> Literal["crashes", "differs", "untested", "same"]:
        """Of its behaviour. `losses` are apart from that."""
        if self.crash:
            return "crashes"
        if self.difference or self.facts:
            return "differs"
        return "untested" if any(not gap.only_raises for gap in self.gaps) else "same"


@dataclass(frozen=True)
class Examination:
    changes: tuple[Change, ...] = ()
    """The gravest first."""
    agreed: int = 0
    tried: int = 0
    shared_crash: str = ""
    """An allowed input on which both versions crash, with what the new one does."""
    workloads: tuple[str, ...] = ()
    """Recorded calls that reach the change and agree, as source with its imports, the slowest first."""
    remarks: tuple[str, ...] = ()
    large_workloads: tuple[str, ...] = ()
    """Likewise, of cases whose lists were made long."""
