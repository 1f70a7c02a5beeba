"""The kinds of evidence, and all that apply to one task as the loop's one `Checker`.

All that the checks find passes through here, and has its secrets masked before it enters a run.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache, reduce
from pkgutil import resolve_name
from typing import Any, TypeVar

from redraft.core.check import Check
from redraft.core.evidence import Contrast, Finding
from redraft.core.flags import Fact, Ground
from redraft.core.probes import Probe, Sighting
from redraft.core.protocols import Pair, Report, Subject
from redraft.core.task import Brief, Task
from redraft.files.secrets.masking import mask, masked_errors
from redraft.runs.checks.custom import CheckFunction, OwnChecks
from redraft.text.python.parsing import accept_syntax_of

# Each check applies to a task that has any of these traits. It is named, so that a task loads only its own.
CHECKS: dict[str, tuple[str, ...]] = {
    "redraft.brief.required:RequiredRules": ("prose", "code", "files"),
    "redraft.runs.checks.schema:FitsSchema": ("schema",),
    "redraft.code.checks.code_checks:CodeChecks": ("code", "files"),
    "redraft.code.checks.syntax:Syntax": ("code", "files"),
    "redraft.code.checks.confined:ConfinedCommands": ("test command",),
    "redraft.prose.facts:Grounding": ("prose",),
    "redraft.prose.meaning:Meaning": ("prose",),
    "redraft.prose.protected:ProtectedParts": ("prose",),
    "redraft.prose.unusable:UsableProse": ("prose",),
}

_Part = TypeVar("_Part", Brief, Report, Contrast)
_load = cache(resolve_name)


class Checks:
    def __init__(self, task: Task, functions: Sequence[CheckFunction] = ()) -> None:
        accept_syntax_of(task.python)
        traits = _traits_of(task)
        built: list[Check] = [_load(name)(task) for name, wanted in CHECKS.items() if traits & set(wanted)]
        self._task = task
        self._checks = [*built, OwnChecks(task, functions)]
        documents = filter(None, (*task.sources, *task.tests, task.draft, task.guide))
        self._as_read = Brief(remarks=tuple(remark for document in documents for remark in document.how_read))
        self.brief = self._brief()

    async def open(self) -> None:
        with masked_errors():
            for check in self._checks:
                await check.open()
        # Reading the tests tells which names the code must define.
        self.brief = self._brief()

    async def check(self, subject: Subject) -> Report:
        with masked_errors():
            report = reduce(_merged, [await check.check(subject) for check in self._checks])
        report = mask(report, sparing=(self._task, subject.text, subject.draft, subject.incumbent))
        return replace(report, findings=_uniquely_named(report.findings))

    async def contrast(self, pair: Pair) -> Contrast:
        with masked_errors():
            contrast = reduce(_merged, [await check.contrast(pair) for check in self._checks])
        return mask(contrast, sparing=(self._task, pair.incumbent, pair.candidate, pair.original))

    async def probe(self, text: str, probes: Sequence[Probe]) -> tuple[Sighting, ...]:
        with masked_errors():
            seen = [each for check in self._checks for each in await check.probe(text, probes)]
        return mask(tuple(seen), sparing=(self._task, text))

    async def bears_out(self, fact: Fact, ground: Ground, evidence: str) -> bool:
        return any(check.bears_out(fact, ground, evidence) for check in self._checks)

    async def recount(self, subject: Subject) -> tuple[Finding, ...]:
        return tuple(finding for check in self._checks for finding in check.recount(subject))

    def _brief(self) -> Brief:
        brief = reduce(_merged, [*(check.brief for check in self._checks), self._as_read])
        return mask(brief, sparing=self._task)


def _traits_of(task: Task) -> set[str]:
    """Returns what decides which checks a task needs: its kind, and the evidence that it brings."""
    traits: set[str] = {"files" if task.drafts else task.recipe.kind}
    if task.reply_schema is not None:
        traits.add("schema")
    if task.test_commands:
        traits.add("test command")
    return traits


def _merged(first: _Part, second: _Part) -> _Part:
    """Merges what two checks gave. Lists are joined, and of any other field the first that was set stands."""
    changes: dict[str, Any] = {}
    for name, new in vars(second).items():
        if not new:
            continue
        old = getattr(first, name)
        if not old:
            changes[name] = new
        elif isinstance(old, tuple):
            changes[name] = old + new
    return type(first)(**{**vars(first), **changes}) if changes else first


def _uniquely_named(findings: Iterable[Finding]) -> tuple[Finding, ...]:
    """Numbers any findings that share a name, since the gate pairs findings by their names."""
    seen = Counter[str]()
    named = []
    for finding in findings:
        seen[finding.check] += 1
        count = seen[finding.check]
        named.append(finding if count == 1 else finding._with(check=f"{finding.check} #{count}"))
    return tuple(named)
