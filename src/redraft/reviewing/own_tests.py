"""The project's own tests on both trees: which the change breaks, and which state its intent."""

import asyncio
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import get_args

from redraft.checks.code.behaviour.tally import Fault, Ran, Suite, Tally
from redraft.core.review import TestNote, TestOutcome
from redraft.languages.python.testcases import TestFile
from redraft.reviewing.trees import NEW, OLD, Trees

_MOST_SUSPECTS = 60
_RENAMED = {"ImportError", "AttributeError", "NameError"}


@dataclass
class Tested:
    notes: list[TestNote] = field(default_factory=list)
    passed: int = 0
    intended: set[tuple[str, int]] = field(default_factory=set)
    """The first line of each function that a gained test calls."""
    mentioned: set[str] = field(default_factory=set)
    """The names that the gained tests use."""
    remarks: list[str] = field(default_factory=list)


class OwnTests:
    def __init__(self, trees: Trees) -> None:
        self._trees = trees
        self._files = [
            {path: file for path in trees.test_files if (file := trees.test_file(side, path))}
            for side in (OLD, NEW)
        ]
        old, new = self._tests = [
            {f"{path}::{name}": (file, name) for path, file in files.items() for name in file.tests}
            for files in self._files
        ]
        edited = (key for key in new if key.partition("::")[0] in trees.changed_tests)
        self.touched = {key for key in edited if key not in old or _code(old[key]) != _code(new[key])}
        self.wanted = self.touched | {
            key
            for key, (file, name) in (old | new).items()
            if trees.is_asked_for(key.partition("::")[0]) or trees.reaches(file, name)
        }
        self.found = Tested(notes=list(self._edits()))

    def _edits(self) -> Iterator[TestNote]:
        """What can be told without a run. A test that only moved, or has another name, is not deleted."""
        old, new = self._tests
        added = [new[key] for key in self.touched if key not in old]
        for key, (file, name) in old.items():
            path = key.partition("::")[0]
            if path not in self._trees.changed_tests or (
                path in self._trees.tests.new and path not in self._files[NEW]
            ):
                continue
            if key not in new:
                if not any(name == other or file.body(name) == home.body(other) for home, other in added):
                    yield self._note(key, "deleted", "it was deleted")
            elif new[key][0].is_skipped(name) and not file.is_skipped(name):
                yield self._note(key, "skipped", "it is now skipped, or expected to fail")
            elif key in self.touched:
                counts = zip(
                    ("checks", "exact checks", "cases"),
                    file.strength(name),
                    new[key][0].strength(name),
                    strict=True,
                )
                for what, was, now in [each for each in counts if each[2] < each[1]][:1]:
                    yield self._note(key, "weakened", f"its {what} fell from {was} to {now}")

    async def run(self, suite: Suite) -> None:
        """Whatever differs is run again, so that a test which passes by chance decides nothing."""
        trees, found = self._trees, self.found
        old, new = await asyncio.gather(
            *(suite.run(trees.files(side), self.wanted, trees.test_files) for side in (OLD, NEW))
        )
        found.passed = sum(len(ran.those("pass")) for ran in new.tests.values())
        found.remarks += self._remarks(old, new)
        for path, fault in new.unloaded.items():
            if any(key.startswith(f"{path}::") and ran.passes for key, ran in old.tests.items()):
                found.notes.append(self._note(f"{path}::", "broken", f"it no longer loads: {fault}"))
            elif path not in old.unloaded:
                found.notes.append(self._note(f"{path}::", "failing", f"it does not load: {fault}"))
        failing = [key for key, ran in new.tests.items() if ran.fails]
        suspects = [key for key in failing if _newly_failing(old[key], new[key]) or not old[key].cases]
        hopes = [
            key for key, ran in new.tests.items() if ran.passes and (old[key].fails or key in self.touched)
        ]
        suspects, hopes = suspects[:_MOST_SUSPECTS], hopes[: _MOST_SUSPECTS * bool(trees.changed)]
        before, after, crossed = await asyncio.gather(
            suite.run(trees.files(OLD), suspects),
            suite.run(trees.files(NEW), [*suspects, *hopes], traced=bool(hopes)),
            suite.run(trees.new_tests_on_old_code() if hopes else {}, hopes),
        )
        for key in failing:
            if cases := _newly_failing(before[key], after[key]):
                found.notes.append(self._note(key, "broken", _told(after[key].fault(cases))))
            elif key in self.wanted and (old[key].fails or after[key].fails):
                when = "it fails on the base too" if old[key].fails else "it is new, and fails"
                found.notes.append(
                    self._note(key, "failing", f"in the sandbox, {when}: {_told(new[key].fault())}")
                )
        for key in hopes:
            self._weigh_hope(key, crossed, after[key])
        named = {f"{note.path}::{note.name}" for note in found.notes}
        for key, ran in new.tests.items():
            if old[key].passes and not (ran.passes or ran.fails) and key not in named:
                found.notes.append(self._note(key, "skipped", "it passed, and is now skipped"))
        found.notes.sort(key=lambda note: get_args(TestOutcome).index(note.outcome))

    def _weigh_hope(self, key: str, crossed: Tally, after: Ran) -> None:
        """An old test that only follows a new name has gained nothing, and a new name excuses no change."""
        before, path = crossed[key], key.partition("::")[0]
        kinds = {"ImportError"} if path in crossed.unloaded else {*before.fault().kinds}
        for_a_name = bool(kinds & _RENAMED) and key in self.touched
        if not (before.fails and after.passes) or (for_a_name and key in self._tests[OLD]):
            return
        self.found.notes.append(self._note(key, "gained", "it fails on the base's code, and passes now"))
        if "ImportError" not in kinds:
            self.found.intended |= after.calls
            file, name = self._tests[NEW].get(key, (None, ""))
            self.found.mentioned |= file.uses(name) if file else set()

    def _remarks(self, old: Tally, new: Tally) -> Iterator[str]:
        if trouble := new.trouble or old.trouble:
            yield f"The project's tests were not run: {trouble}. See --python and --test-command."
        if shared := [path for path in new.unloaded if path in old.unloaded]:
            more = f" and {len(shared) - 1} more" * (len(shared) > 1)
            why = new.unloaded[shared[0]]
            yield f"{shared[0]}{more} cannot be loaded in either tree ({why}). See --python."
        ran = sum(len(ran.cases) or 1 for key, ran in new.tests.items() if key in self.wanted)
        if ran < new.wanted or new.thinned:
            yield f"Not every test that reaches the change was run ({ran:,} were); see --budget-seconds."

    def _note(self, key: str, outcome: TestOutcome, detail: str) -> TestNote:
        path, _, name = key.partition("::")
        known = self._tests[NEW].get(key)
        line = known[0].tests[name].line if known else 1
        return TestNote(path=path, name=name, line=line, outcome=outcome, detail=detail)


def _code(test: tuple[TestFile, str]) -> object:
    return test[0].code(test[1])


def _newly_failing(old: Ran, new: Ran) -> set[str]:
    return {""} if new.lost and old.passes else old.those("pass") & new.those("fail")


def _told(fault: Fault) -> str:
    return str(fault) or "it fails"
