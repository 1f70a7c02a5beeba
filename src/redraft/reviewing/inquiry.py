"""The stages of one review, each within what is left of the time, and then the gate."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import replace

from redraft import recipes
from redraft.checks.code.behaviour.tally import Ran, Suite
from redraft.checks.code.contrasting import crash_findings
from redraft.code.engine.examine import Evidence, examine
from redraft.code.engine.results import Examination
from redraft.core import gate
from redraft.core.calls import total
from redraft.core.effects import Effect
from redraft.core.evidence import Contrast, Decision, Finding, Status
from redraft.core.record import Run, Version
from redraft.core.review import Change, File, Review, Suspicion
from redraft.core.task import Document, Task
from redraft.request.intent import intent_of
from redraft.reviewing import definitions, others, speed
from redraft.reviewing.diff import Diff
from redraft.reviewing.own_tests import OwnTests, Tested
from redraft.reviewing.trees import NEW, OLD, Trees
from redraft.sandbox import Sandbox, Unavailable

Pairs = list[tuple[Finding, Finding]]
_TESTS_SHARE, _TESTS_CLOCK_SHARE = 1 / 20, 1 / 5


class Inquiry:
    def __init__(self, diff: Diff) -> None:
        self._diff, self._trees = diff, Trees(diff)
        python = diff.interpreter
        self._sandbox = Sandbox(python.python, diff.unconfined, packages=python.packages)
        self._task = Task(
            request=diff.request, recipe=recipes.load("code"), language="python", draft=Document(text="")
        )
        self._intent = intent_of(self._task).code
        self._remarks = [python.remark] * bool(python.remark and self._trees.changed)
        self._effects: list[Effect] = []
        """Those that belong to no one definition or file."""
        self._unfinished: list[str] = []
        self._commands: Pairs = []
        self._measured: Pairs = []

    async def run(self) -> Review:
        diff, trees = self._diff, self._trees
        claims, run = await self._suspicions()
        tested = await self._own_tests()
        found = await self._examined(claims)
        changes = definitions.entries(trees, found, self._intent, tested, asked=bool(diff.request))
        changes = await self._with_tests_that_hold(changes)
        claims = await self._tried(claims, changes)
        await self._run_commands()
        prose, rest = await self._other_files()
        if not any(note.outcome == "broken" for note in tested.notes):
            changes = await self._timed(changes, found)
        if any(change.outcome == "mended" for change in changes):
            self._measured.append(crash_findings(found))
        if trees.left_out or any(diff.out_of_time in change.detail for change in changes):
            self._unfinished.append(f"Not finished: {diff.out_of_time}.")
        decision = self._decide(changes, tested, prose)
        return Review(
            **{name: getattr(decision, name) for name in ("verdict", "cause", "tier", "reason")},
            base=diff.old.label,
            head=diff.new.label,
            files=len(diff.paths),
            changes=definitions.gravest(changes),
            tests=tuple(tested.notes),
            tests_passed=tested.passed,
            commands=tuple(after for _, after in self._commands),
            prose=tuple(prose),
            not_examined=tuple(rest),
            claims=tuple(claims),
            remarks=tuple(dict.fromkeys([*self._remarks, *tested.remarks, *(run.warnings if run else ())])),
            unfinished=tuple(dict.fromkeys(self._unfinished)),
            usage=run.usage if run else total(()),
            error=run.error if run else None,
        )

    @asynccontextmanager
    async def _stage(self, what: str, share: float = 1, *, needed: bool = False) -> AsyncIterator[None]:
        """A stage that cannot end is named. If it was `needed`, the change was not examined."""
        try:
            async with asyncio.timeout(self._diff.seconds_left * share):
                yield
        except (TimeoutError, Unavailable) as error:
            why = str(error).rstrip(".") or self._diff.out_of_time
            self._remarks.append(f"{why}." if str(error) else f"Not finished: {what} ({why}).")
            self._effects += [Effect(kind="untested", detail=f"{what} did not finish")] * needed
            if needed:
                self._unfinished.append(self._remarks[-1])

    def _suite(self) -> Suite:
        seconds = self._diff.seconds
        share = _TESTS_SHARE * (4 if self._diff.tests else 1)
        ini, roots = self._trees.tests.ini, self._trees.new.roots
        return Suite(self._sandbox, roots, ini, max(seconds * share, 2), seconds * _TESTS_CLOCK_SHARE)

    async def _own_tests(self) -> Tested:
        own = OwnTests(self._trees)
        if self._trees.test_files:
            async with self._stage("the project's tests", 0.5, needed=True):
                await own.run(self._suite())
        return own.found

    async def _examined(self, claims: list[Suspicion]) -> Examination:
        diff, trees = self._diff, self._trees
        if not trees.changed:
            return Examination()
        if reason := await self._sandbox.unavailable():
            self._remarks.append(reason)
            self._unfinished.append(reason)
        evidence = Evidence(
            trees.tests,
            self._intent.inputs,
            tuple(claim.call for claim in claims if claim.call),
            both_tests=bool(trees.changed_tests),
            seconds=diff.seconds_left * (0.5 if diff.commands else 0.85),
            thorough=True,
            out_of_time=diff.out_of_time,
        )
        return await examine(trees.old, trees.new, self._sandbox, evidence, trees.changed)

    async def _on_both(self, sources: list[str]) -> list[tuple[Ran, Ran]]:
        """Each is a file of tests, and fails if any of them does."""
        files = {f"test_redraft_{number}.py": source for number, source in enumerate(sources)}
        suite = replace(self._suite(), ini=("pytest.ini", "[pytest]\n"))
        sides = ({**self._trees.files(side), "conftest.py": "", **files} for side in (OLD, NEW))
        old, new = await asyncio.gather(*(suite.run_whole(side, list(files)) for side in sides))
        return list(zip(old, new, strict=True))

    async def _with_tests_that_hold(self, changes: list[Change]) -> list[Change]:
        offered, sound = [change.test for change in changes if change.test], set()
        if offered:
            async with self._stage("trying the tests to paste"):
                for test, (old, new) in zip(offered, await self._on_both(offered), strict=True):
                    # Without pytest nothing can be tried, and the test is still the best start.
                    if (old.passes and new.fails) or not (old.cases or old.lost):
                        sound.add(test)
        return [change if change.test in sound else change._with(test="") for change in changes]

    async def _suspicions(self) -> tuple[list[Suspicion], Run | None]:
        if self._diff.options.get("critic_model") is None or not self._trees.changed:
            return [], None
        from redraft.reviewing import critic

        with self._diff.clock_stopped():
            return await critic.ask(self._diff, self._trees, self._task)

    async def _tried(self, claims: list[Suspicion], changes: list[Change]) -> list[Suspicion]:
        if not claims:
            return []
        from redraft.reviewing import critic

        found = [
            claim._with(detail="it was not run") if claim.test else critic.by_call(claim, changes)
            for claim in claims
        ]
        async with self._stage("the critic's tests"):
            places = [at for at, claim in enumerate(claims) if claim.test]
            for at, ran in zip(places, await self._on_both([claims[at].test for at in places]), strict=True):
                found[at], effect = critic.by_test(claims[at], *ran, self._trees)
                self._effects += [effect] if effect else []
        return found

    async def _run_commands(self) -> None:
        if not self._diff.commands:
            return
        try:
            self._commands = await others.run_commands(self._diff)
        except Unavailable as error:
            self._remarks.append(str(error))
            self._effects.append(Effect(kind="untested", detail="the test command could not be run"))
        for before, after in self._commands:
            if before.failure == "timeout" or after.status == before.status == "fail":
                how = (
                    "did not finish (--test-timeout gives it longer)"
                    if before.failure
                    else "fails on the base too"
                )
                self._effects.append(Effect(kind="untested", detail=f"the test command {how}"))

    async def _other_files(self) -> tuple[list[File], list[File]]:
        diff, trees = self._diff, self._trees
        run = {*trees.changed, *trees.test_files, *trees.left_out}
        paths = [path for path in diff.paths if path not in run]
        prose = [await others.read(diff, p) for p in paths if diff.seconds_left and others.is_prose(diff, p)]
        covered = any(after.status == "pass" for _, after in self._commands)
        read = {file.path for file in prose}
        rest = list(others.unexamined(diff, [path for path in paths if path not in read], covered=covered))
        if trees.left_out:
            why = "too much Python changed for the time; use --path or --budget-seconds"
            self._effects.append(Effect(kind="untested", detail=why))
            rest[:0] = [
                File(path=path, detail="too large, or past the time budget") for path in trees.left_out
            ]
        for module in diff.uncommitted:
            self._effects.append(Effect(kind="untested", detail=str(module)))
            rest.insert(
                0, File(path=module.path, detail=f"not in git, though {module.importer} now imports it")
            )
        return prose, rest

    async def _timed(self, changes: list[Change], found: Examination) -> list[Change]:
        """Time decides only between versions that give the same values."""
        if any(change.outcome in ("crashes", "differs", "intended", "mended") for change in changes):
            return changes
        chosen = [
            at for at, c in enumerate(changes) if c.outcome == "same" and c.inputs and c.status == "edited"
        ]
        for at in chosen[: speed.MOST_TIMED * bool(self._diff.seconds_left)]:
            async with self._stage("timing"):
                changes[at], moved = await speed.timed(
                    changes[at], self._trees, found, self._task, self._sandbox
                )
                self._measured += moved
        return changes

    def _decide(self, changes: list[Change], tested: Tested, prose: list[File]) -> Decision:
        turns: dict[str, tuple[Status, Status]] = {"broken": ("pass", "fail"), "gained": ("fail", "pass")}
        required = [pair for pair in self._commands if pair[0].failure != "timeout"]
        for note in (note for note in tested.notes if note.outcome in turns):
            was, now = (
                Finding(check="::".join(filter(None, (note.path, note.name))), status=s)
                for s in turns[note.outcome]
            )
            required.append((was, now))
        effects = [e for each in changes for e in each.effects] + [e for each in prose for e in each.effects]
        contrast = Contrast(
            before=tuple(before for before, _ in self._measured),
            after=tuple(after for _, after in self._measured),
            difference=next((change.detail for change in changes if change.outcome == "intended"), None),
            effects=(*effects, *self._effects),
        )
        old = Version(text="the base", findings=tuple(before for before, _ in required))
        new = Version(text="the change", findings=tuple(after for _, after in required), contrast=contrast)
        asked = bool(self._diff.request) and not self._intent.goals.cost
        decision = gate.decide(old, new, gate.Terms(code=True, has_original=True, change_asked=asked))
        assert isinstance(decision, Decision)
        return decision
