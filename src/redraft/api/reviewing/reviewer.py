"""Hands a diff to `examine`, and makes a `Review` of what it found and the gate's verdict on that."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from redraft.api.reviewing import definitions, prose
from redraft.api.reviewing.diff import Diff
from redraft.brief.request.intent import intent_of
from redraft.code.examine.examination import examine
from redraft.code.examine.lab import ChangeIntent, Lab
from redraft.code.examine.project_tests.offered_tests import try_on_both
from redraft.code.examine.results import Examined
from redraft.code.examine.sides import Sides
from redraft.code.tests.editables import Editables
from redraft.core import gate
from redraft.core.effects import Effect
from redraft.core.errors import UsageError
from redraft.core.evidence import Decision
from redraft.core.probes import Probe
from redraft.core.review import Change, File, Review
from redraft.core.task import Document, Task
from redraft.core.versions import Version
from redraft.files.home import default_folder
from redraft.files.trees.tree import Tree
from redraft.loop import recipes
from redraft.sandbox import Unavailable

_GIVEN = "given_tests"
# One test may take this share of the budget before it is taken to hang, and no less than so many seconds.
_A_TESTS_SHARE, _LEAST_TEST_SECONDS = 1 / 5, 5.0
# Each round of the critic's probes gets at least this share of the budget, whatever went before.
_PROBES_SHARE = 1 / 2


async def review_of(diff: Diff) -> Review:
    try:
        return await _Reviewer(diff).run()
    except Unavailable as error:
        raise UsageError(str(error)) from None


class _Reviewer:
    """Takes one diff through the examination, the critic and the gate."""

    def __init__(self, diff: Diff) -> None:
        self._diff = diff
        self._task = Task(
            request=diff.request, recipe=recipes.load("code"), language="python", draft=Document(text="")
        )
        self._lab = Lab(
            diff.interpreter,
            unconfined=diff.unconfined,
            env=diff.env,
            strict=False,
            test_seconds=diff.test_timeout or max(diff.seconds * _A_TESTS_SHARE, _LEAST_TEST_SECONDS),
            memory=_memory(),
        )
        self._given = _outside_tests(diff.tests)
        self._editables = Editables(diff.interpreter.programs or diff.interpreter.python, diff.root)
        self._trees = self._prepared(diff.old), self._prepared(diff.new)

    async def run(self) -> Review:
        diff = self._diff
        if diff.critic_model is None:
            return await self._report(await self._examine())
        from redraft.api.reviewing import briefing, critic, critic_probes, intended

        asked = critic.Critic(diff)
        async with asked.opened(self._task):
            found, sides = await self._examine(), Sides(*self._trees, self._intent())
            if not asked.error:
                aim = critic_probes.CriticProbes(asked, sides, found, intended.stated(diff.purposes))
                found = await aim.run(self._examine)
                await intended.weigh(asked, briefing.Briefing(sides, found), found, diff.purposes)
        review = await self._report(found)
        error = asked.error and f"The critic failed, and the review went on without it. {asked.error}"
        return review._with(remarks=(*review.remarks, *asked.warnings), usage=asked.usage, error=error)

    async def _examine(self, probes: tuple[Probe, ...] = (), earlier: Examined | None = None) -> Examined:
        if earlier:
            self._diff.allow(self._diff.seconds * _PROBES_SHARE)
        intent = replace(
            self._intent(), probes=(*self._diff.probes, *probes), earlier=earlier.seen if earlier else None
        )
        found = await examine(*self._trees, intent, self._lab)
        if found.cannot_run:
            raise UsageError(found.cannot_run)
        if found.commands and all(
            each.status == "unknown" for each in (*found.commands, *found.base_commands)
        ):
            raise UsageError(f"--test-command {found.commands[0].detail}. Check its spelling, and your PATH.")
        return found

    async def _report(self, found: Examined) -> Review:
        diff = self._diff
        changes = await self._with_tests_that_hold(definitions.entries(found), found)
        changes = definitions.with_tests_of_probes(changes, found.probes)
        texts = await self._read_prose(found)
        for module in diff.uncommitted:
            detail = f"not in git, though {module.importer} now imports it"
            found.listed.insert(
                0,
                File(path=module.path, detail=detail, effects=(Effect(kind="untested", detail=str(module)),)),
            )
        decision = self._decide(found, texts)
        remarks = [diff.interpreter.remark if changes else "", *found.remarks, *found.unfinished]
        return Review(
            **{name: getattr(decision, name) for name in ("verdict", "cause", "tier", "reason")},
            base=diff.old.label,
            head=diff.new.label,
            files=len(diff.paths),
            changes=definitions.gravest(changes),
            tests=tuple(found.tests),
            tests_passed=found.tests_passed,
            commands=tuple(found.commands),
            prose=tuple(texts),
            covered=tuple(found.covered),
            not_examined=tuple(sorted(found.listed, key=lambda file: not file.effects)),
            doubts=tuple(effect.detail for effect in found.general if effect.kind == "untested"),
            probes=tuple(found.probes),
            remarks=tuple(dict.fromkeys(filter(None, remarks))),
            unfinished=tuple(dict.fromkeys(found.unfinished)),
        )

    def _prepared(self, tree: Tree) -> Tree:
        return self._editables.lent_to(tree.with_changes(self._given) if self._given else tree)

    def _intent(self) -> ChangeIntent:
        diff = self._diff
        return ChangeIntent(
            self._task,
            tuple(diff.paths),
            tests=(*(each for each in diff.tests if not Path(each).is_absolute()), *self._given),
            commands=tuple(diff.commands),
            folder=diff.folder,
            command_seconds=diff.test_timeout,
            seconds=diff.seconds_left,
            out_of_time=diff.out_of_time,
        )

    async def _with_tests_that_hold(self, changes: list[Change], found: Examined) -> list[Change]:
        """Drops each offered test that was not seen to pass on the base and to fail now."""
        offered = [change.test for change in changes if change.test]
        tried = await try_on_both(self._trees, offered, found, self._lab, self._diff.seconds_left)
        # Without pytest nothing can be tried, and the test is still the best start.
        sound = {
            test
            for test, (old, new) in zip(offered, tried, strict=True)
            if (old.status, new.status) in (("pass", "fail"), ("absent", "absent"))
        }
        return [change if change.test in sound else change._with(test="") for change in changes]

    async def _read_prose(self, found: Examined) -> list[File]:
        """Takes the documents out of the files that were only listed, and reads them."""
        diff = self._diff
        paths = [file.path for file in found.listed if not file.effects and prose.is_prose(diff, file.path)]
        read = [await prose.read(diff, path) for path in paths if diff.seconds_left]
        found.listed = [file for file in found.listed if file.path not in {each.path for each in read}]
        return read

    def _decide(self, found: Examined, texts: list[File]) -> Decision:
        contrast = found.contrast()
        if meant := [effect.detail for effect in contrast.effects if effect.asked]:
            contrast = contrast._with(difference=contrast.difference or meant[0])
        contrast = contrast._with(effects=(*contrast.effects, *(e for file in texts for e in file.effects)))
        old = Version(text="the base", findings=tuple(before for before, _ in found.required))
        new = Version(
            text="the change", findings=tuple(after for _, after in found.required), contrast=contrast
        )
        # A difference that nothing excuses is among the effects, and decides before this is looked at.
        is_asked = bool(self._diff.request) and not intent_of(self._task).code.goals.cost
        terms = gate.Terms(code=True, has_original=True, change_asked=is_asked or bool(contrast.difference))
        decision = gate.decide(old, new, terms)
        assert isinstance(decision, Decision)
        return decision


def _outside_tests(places: list[str]) -> dict[str, bytes]:
    given = [Path(each) for each in places if Path(each).is_absolute()]
    files = [file for each in given for file in (sorted(each.glob("*.py")) if each.is_dir() else [each])]
    return {f"{_GIVEN}/{file.stem}.py": file.read_bytes() for file in files}


def _memory() -> Path | None:
    with suppress(UsageError):
        return default_folder() / "bases"
    return None
