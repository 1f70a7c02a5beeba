"""Two versions, of one file or of several, as two trees for the examination of behaviour."""

import ast
import re
from dataclasses import replace

from redraft.checks.code.behaviour.effects import Asked, Effects
from redraft.checks.code.lint import no_lint
from redraft.checks.code.project import Project
from redraft.checks.code.required import names
from redraft.checks.code.tests.naming import name_code
from redraft.checks.code.tests.suite import Suite
from redraft.code.engine.crashes import CHECK
from redraft.code.engine.examine import Evidence, examine
from redraft.code.engine.jobs import Script, Tests
from redraft.code.engine.results import Change, Examination
from redraft.code.measure import Measurements
from redraft.core.effects import Effect, undone
from redraft.core.evidence import Contrast, Finding
from redraft.core.protocols import Pair
from redraft.core.task import Task
from redraft.languages.python.outline import outline
from redraft.languages.python.source import calls_in, defined_names, parse, runnable
from redraft.languages.python.tree import Place, Tree
from redraft.languages.python.values import clip
from redraft.request.intent import intent_of
from redraft.sandbox import Sandbox

_DEFINED = r"(?m)^(?:[ \t]*(?:async )?(?:def|class) )?(\w+)"


class Contrasting:
    def __init__(self, task: Task, project: Project, sandbox: Sandbox, measure: Measurements) -> None:
        self._task, self._project, self._measure = task, project, measure
        self._intent = intent_of(task).code
        self._sandbox = sandbox if {"behaviour", "speed"} & {*task.recipe.measure} or task.bench else None

    async def contrast(self, pair: Pair) -> Contrast:
        found = await self._examine(pair.incumbent, pair)
        effects: tuple[Effect, ...] = ()
        if pair.original is not None:
            own = found if pair.original == pair.incumbent else await self._examine(pair.original, pair)
            effects = self._effects(pair.original, pair, own)
            if cleared := await self._only_passed_on(pair, own, effects):
                changes = tuple(replace(c, difference=None) if c in cleared else c for c in own.changes)
                effects = self._effects(pair.original, pair, replace(own, changes=changes))
        witness = next((change.difference for change in found.changes if change.difference), None)
        # The names in a model's own draft are its own to choose.
        facts = [
            f for c in found.changes for f in c.facts if pair.original and c.status == "edited" and not c.was
        ]
        told = str(witness) if witness else next(iter(facts), None)
        crashed = any(change.crash for change in found.changes)
        # Time decides only between versions that give the same values, and only if no requirement does.
        decided = bool(told or crashed or (pair.gained and pair.original == pair.incumbent))
        pairs = [crash_findings(found)] * (
            "behaviour" in self._task.recipe.measure and bool(found.tried or crashed)
        )
        if (
            self._sandbox and not await self._sandbox.unavailable() and any(c.agreed for c in found.changes)
        ) or decided:
            pairs += await self._measure.race(pair, None if decided else found)
        if pair.original is None and any(change.outcome == "untested" for change in found.changes):
            pairs.append((no_lint("not compared: a part of the change could not be run"),) * 2)
        unrun = [gap.why for change in found.changes for gap in change.gaps if pair.original is None]
        values = witness and [each.removeprefix("returns ") for each in (witness.before, witness.after)]
        return Contrast(
            before=tuple(before for before, _ in pairs),
            after=tuple(after for _, after in pairs),
            difference=told,
            blind_difference=(clip(witness.call, 200), values[0], values[1]) if witness and values else None,
            agreed=found.agreed,
            effects=effects,
            remarks=(*found.remarks, *(f"Not examined: {why}." for why in unrun[:3])),
        )

    async def _only_passed_on(
        self, pair: Pair, found: Examination, effects: tuple[Effect, ...]
    ) -> list[Change]:
        """Reworked callers of a wanted change that do just what their earlier selves would do beside it."""
        shown = [(c, e) for c in found.changes for e in effects if str(c.difference) == e.detail]
        tree = Tree({path: text for path, (text, _) in self._project.sources(pair.candidate).items()})
        wanted = (tree.find(change.path, change.name) for change, effect in shown if not effect.counts)
        callers = {user.key for place in wanted if place for user in tree.leading_to(place)}
        suspects = [(c, e) for c, e in shown if e.counts and e.undo and f"{c.path}:{c.name}" in callers]
        if not suspects:
            return []
        earlier = undone(pair.candidate, (edit for _, effect in suspects for edit in effect.undo))
        again = (await self._examine(earlier, pair)).changes
        alike = {(c.path, c.name) for c in again if c.outcome == "same" and c.agreed and not c.mended}
        return [change for change, _ in suspects if (change.path, change.name) in alike]

    def _effects(self, original: str, pair: Pair, found: Examination) -> tuple[Effect, ...]:
        old, new = map(self._project.sources, (original, pair.candidate))
        asked = self._asked(pair, found)
        files = {path: (old[path][0] if path in old else "", text) for path, (text, _) in new.items()}
        if not self._task.drafts:
            effects = Effects(files, found, asked)
            return (
                *(effect for _, effect in effects.of_changes()),
                *effects.of_demo((original, pair.candidate)),
            )
        words, changed = asked.scope.named | asked.called, [path for path, (a, b) in files.items() if a != b]
        tree = Tree({path: texts[0] for path, texts in files.items()})
        near = {*changed, *(other for path in changed for other in tree.importers(path))}
        near.update(path for path, texts in files.items() if words & {*re.findall(_DEFINED, texts[0])})
        effects = Effects({path: files[path] for path in sorted(near)}, found, asked)
        return tuple(
            effect.moved(new[path][1] if path in new else 0)._with(
                where=f"{effect.where} in {path}".removeprefix(" in ")
            )
            for path, effect in effects.of_changes()
        )

    async def _examine(self, earlier: str, pair: Pair) -> Examination:
        project, task = self._project, self._task
        # A private name that goes may be one that another module imports.
        callers = project.callers(
            {*defined_names(earlier)} - outline(pair.candidate).bound if not task.drafts else ()
        )
        created = dict.fromkeys(project.sources(pair.candidate).keys() - project.sources(earlier).keys(), "")
        shared = {**callers, **project.files(pair.candidate), **created}
        old, new = (
            Tree({**shared, **project.files(runnable(text))}, project.path)
            for text in (earlier, pair.candidate)
        )
        offered = (
            {f.name for f in outline(earlier).entries(self._measure.preferred)} if not task.draft else set()
        )

        def is_entry(place: Place) -> bool:
            """The helpers of a model's draft are its own to rework."""
            return not offered or place.part.short in offered or place.part.kind == "program"

        evidence = Evidence(
            self._tests(earlier),
            self._intent.inputs,
            pair.inputs,
            task.bench,
            is_entry,
            both_tests=bool(pair.gained and task.tests and earlier == pair.original),
            at_scale=self._intent.goals.speed and not task.bench,
        )
        paths = [path for path in project.sources(pair.candidate) if old.files[path] != new.files[path]]
        return await examine(old, new, self._sandbox, evidence, paths or [project.file])

    def _tests(self, code: str) -> Tests:
        project, task = self._project, self._task
        suites = [Suite(test, place, bool(task.python)) for place, test in project.tests.items()]
        scripts = [
            Script(
                f"recorded in {suite.title}",
                project.module,
                tuple(map(ast.unparse, suite.steps)),
                is_test=True,
            )
            for suite in suites
            if suite.asserts
        ]
        main = self._measure.main(code) if self._intent.examples else None
        for example in self._intent.examples:
            unnamed = main and example.arguments and example.name not in outline(code).bound
            source = (
                example.arguments.call(main.callee)
                if main and example.arguments and unnamed
                else example.source
            )
            scripts.append(Script("an example in the request", project.module, (example.setup, source)))
        sources = project.sources(code)
        files = {name: text for name, text in project.test_files("").items() if name not in sources}
        aliases = [alias for suite in suites for alias in name_code(suite, task, project).aliases]
        return Tests(
            tuple(suite.place for suite in suites if not suite.asserts),
            files,
            files,
            project.pytest_ini,
            tuple(scripts),
            project.module,
            tuple(dict.fromkeys(aliases)),
        )

    def _asked(self, pair: Pair, found: Examination) -> Asked:
        origins = {finding.origin for finding in pair.gained}
        main = self._measure.main(pair.candidate) if self._intent.examples else None
        called: set[str] = set()
        for example in (each for each in self._intent.examples if each.origin in origins):
            source = parse(f"{example.setup}\n{example.source}") or ast.Pass()
            called |= {name for call in calls_in(source) for name in call.split(".")}
            called |= {main.name} if main and example.name not in outline(pair.candidate).bound else set()
        return Asked(
            self._intent.scope,
            self._task.function,
            bool(pair.gained),
            frozenset(called),
            self._intent.may_drop | names.helpers(self._task),
            frozenset(change.name for change in found.changes if change.agreed),
        )


def crash_findings(found: Examination) -> tuple[Finding, Finding]:
    """A new crash is a loss however many others were mended, so `value` counts only what differs."""
    broken = [f"{clip(c.crash.call)} {c.crash.after}" for c in found.changes if c.crash]
    mended = [f"{clip(c.mended.call)} {c.mended.before}" for c in found.changes if c.mended]

    def finding(own: list[str], value: int) -> Finding:
        told = "; ".join([*own[:3], *filter(None, [found.shared_crash])])
        return Finding(
            check=CHECK,
            tier="measured",
            status="fail" if told else "pass",
            detail=told or f"none on {found.tried} input{'s' * (found.tried != 1)}",
            value=value,
            noise=0,
            unit="crashes",
        )

    return finding(mended, 0 if broken else len(mended)), finding(broken, len(broken))
