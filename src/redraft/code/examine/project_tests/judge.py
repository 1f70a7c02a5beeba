"""Says what each of the project's tests shows: that it broke, states an intent, or was bent to pass."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import get_args

from redraft.code.examine.lab import ChangeIntent
from redraft.code.examine.project_tests.messages import expectation, told, withheld
from redraft.code.examine.project_tests.pairings import EDITED, PairedRuns
from redraft.code.examine.project_tests.sources import SuiteSources
from redraft.code.examine.project_tests.tally import COMMAND, FunctionResult
from redraft.code.examine.renames import moved_names
from redraft.code.examine.sides import NEW, OLD, Sides
from redraft.code.tests.records import CaseFault
from redraft.core.review import TestNote, TestOutcome

_RENAMED = ("ImportError", "ModuleNotFoundError", "AttributeError", "NameError")


@dataclass
class SuiteFindings:
    """Holds what the tests show."""

    notes: list[TestNote] = field(default_factory=list)
    excused: set[str] = field(default_factory=set)
    """A test that fails on the base's code and passes now runs the changed lines of these definitions."""
    stating: set[str] = field(default_factory=set)
    """These are the ids of those tests."""
    literals: set[object] = field(default_factory=set)
    """These are the constants in such tests."""
    untested: list[str] = field(default_factory=list)
    """Each of these says why some tests that reach the change could show nothing."""


class SuiteJudge:
    """Judges each test by how its two versions end on the two trees' code."""

    def __init__(
        self,
        sides: Sides,
        intent: ChangeIntent,
        pairs: PairedRuns,
        varying: set[str],
        hollowed: Mapping[str, str],
    ) -> None:
        self._hollowed = hollowed
        self._sides, self._intent, self._pairs, self._varying = sides, intent, pairs, varying
        self._shown, self._read = SuiteFindings(), SuiteSources(sides, pairs)
        self._files_told: set[str] = set()

    def shown(self) -> SuiteFindings:
        pairs = self._pairs
        unloaded = (f"{file}::" for file in pairs.new.unloaded)
        for function in dict.fromkeys([*pairs.base.functions, *pairs.new.functions, *unloaded]):
            if function in self._varying:
                self._note(function, "varies", "it passes only sometimes, and so decides nothing")
            else:
                self._weigh(function)
        self._shown.notes.sort(key=lambda note: (not note.counts, get_args(TestOutcome).index(note.outcome)))
        return self._shown

    def _weigh(self, function: str) -> None:
        """Notes what one test function shows, by how it ended on the base and on the new tree."""
        pairs = self._pairs
        old, new = pairs.base[function], pairs.new[function]
        if new.status == "fail":
            self._weigh_failure(function, old, new)
        elif new.status == "pass" and old.status in ("pass", "fail"):
            self._weigh_survivor(function, function)
        elif new.status == "pass" and function not in self._read.moves.values():
            self._weigh_newcomer(function)
        elif new.status in ("skip", "absent") and old.status in ("pass", "fail") and not old.unloaded:
            if function in self._read.moves and new.status == "absent":
                self._weigh_survivor(function, self._read.moves[function])
            else:
                self._weigh_loss(function, new)

    def _weigh_failure(self, function: str, old: FunctionResult, new: FunctionResult) -> None:
        """Notes a test that fails now as broken, bent or failing in both trees."""
        lost = new.lost_since(old)
        fault, file = new.fault(lost), function.partition("::")[0]
        if new.unloaded:
            if file in self._files_told:
                return
            self._files_told.add(file)
            passed_before = any(key.startswith(f"{file}::") for key in self._pairs.base.cases("pass"))
            loaded_before = old.status == "absent" and file in self._sides.trees[OLD]
            lost, function = set() if passed_before or loaded_before else None, f"{file}::"
        is_new = lost is None and old.status in ("absent", "skip")
        if fault.forbidden and (lost is not None or is_new):
            self._shown.untested.append(f"{_name(function)} {withheld(fault)}")
        elif lost is not None or (is_new and not self._is_to_be_expected(fault)):
            lead = "it does not load: " if new.unloaded else "it is new, and fails: " if is_new else ""
            self._note(function, "broken", lead + told(fault), counts=True)
        elif fault.error == "Cheat" and old.fault().error != "Cheat":
            self._note(function, "bent", f"it fails on the base, and now {told(fault)}", counts=True)
        elif old.status == "unrun" and not fault.forbidden:
            self._shown.untested.append(
                f"{_name(function)} fails, and there was no time to try it on the base"
            )
        else:
            self._weigh_old_failure(function, fault, is_new)

    def _weigh_old_failure(self, function: str, fault: CaseFault, is_new: bool) -> None:
        """Notes a test that fails in both trees. It blames nobody, but may leave the change untested."""
        need = withheld(fault)
        is_relevant = self._is_about_the_change(function)
        if function.startswith(COMMAND):
            self._shown.untested.append("the test command fails on the base too")
        elif is_relevant and (need or function.endswith("::") or is_new):
            self._shown.untested.append(f"{_name(function)} {need or f'cannot be run: {told(fault)}'}")
        if is_relevant and not function.startswith(COMMAND):
            lead = "it is new, and fails" if is_new else "it fails on the base too"
            self._note(function, "failing", f"in the sandbox, {lead}: {told(fault)}")

    def _is_to_be_expected(self, fault: CaseFault) -> bool:
        """Tells whether a new test fails for want of what the base's tests lack too."""
        base = self._pairs.base
        faults = [*base.unloaded.values(), *(base[each].fault() for each in base.functions)]
        is_shared = any((each.error, each.message) == (fault.error, fault.message) for each in faults)
        if is_shared and fault.error != "AssertionError":
            return True
        is_own = bool(fault.missing) and any(
            f"{fault.missing}".split(".")[0] in path for path in self._sides.trees[NEW].entries
        )
        return bool(withheld(fault)) and not is_own and not base.cases("pass")

    def _is_about_the_change(self, function: str) -> bool:
        """Tells whether a test was edited, runs a changed line, or names a changed definition."""
        path, _, name = function.partition("::")
        if function in self._pairs.touched or self._ran(function) or not self._pairs.new.cases("pass"):
            return True
        file = self._sides.test_file(NEW, path) if path else None
        ranking = self._pairs.ranking
        changed = (each for each, rank in ranking.names[0].items() if rank == 0)
        nearest = {each for each in changed if file and ranking.may_mean(path, each)}
        tests = [each for each in (file.tests if file else ()) if each == name or not name]
        return any(not nearest.isdisjoint(file.uses(each)) for each in tests if file)

    def _weigh_survivor(self, function: str, successor: str) -> None:
        """Weighs a test that both trees have, and that passes now."""
        pairs = self._pairs
        old, crossed, new = pairs.base[function], pairs.crossed[function], pairs.new[successor]
        if new.status != "pass":
            return
        if crossed.status == "fail":
            self._weigh_edit(function, successor, old, crossed)
        elif crossed.has_gained_since(old):
            self._gain(function, old.those("fail") or set(new.cases))
        elif pairs.reversed[successor].status == "fail":
            self._weigh_newcomer(successor)
        elif len(new.those("pass")) < len(old.those("pass")) and function not in pairs.touched:
            gone = len(old.those("pass")) - len(new.those("pass"))
            is_meant = crossed.those("pass") == new.those("pass") and not new.those("skip")
            if not is_meant:
                self._silenced(function, "skipped", f"{gone} of its cases no longer run")
        if crossed.status != "fail":
            self._weigh_strength(function, successor)

    def _weigh_edit(
        self, function: str, successor: str, old: FunctionResult, crossed: FunctionResult
    ) -> None:
        """Weighs a test whose earlier version fails on the new code, while its own version passes."""
        reverse = self._pairs.reversed[successor]
        before, after = self._expectations(function, successor, crossed, reverse)
        is_reached = self._ran(function) or self._ran(successor) or self._reads_a_change(function)
        if old.status == "fail" and not (is_reached and reverse.status != "pass"):
            detail = "it failed, and was edited to pass, though no code that it runs was put right"
            self._note(successor, "bent", detail, counts=True, before=before, after=after)
        elif crossed.fault().error in _RENAMED and self._read.expects_the_same(function, successor):
            # It only follows a new name, and so says nothing of what the code should do.
            return
        elif reverse.status == "pass":
            detail = f"it would fail on the new code ({told(crossed.fault())}), and no longer checks that"
            self._note(successor, "weakened", detail, counts=True, before=before, after=after)
        else:
            self._updated(successor, before, after, self._ran(function))

    def _updated(self, function: str, before: str, after: str, ran: set[str]) -> None:
        """Notes a test that was edited to match the code, which excuses the definitions that it `ran`."""
        is_unasked = bool(self._intent.task.request) and self._intent.asked.scope.keeps_behaviour
        detail = "the code changed, and the test was edited to match"
        if is_unasked:
            detail += ", though the request asks for no other behaviour"
        else:
            self._shown.excused |= ran | self._ran(function)
            self._shown.stating.update(self._pairs.new[function].cases)
        self._note(function, "updated", detail, counts=is_unasked, before=before, after=after)

    def _weigh_newcomer(self, function: str) -> None:
        """Counts a new test that passes as a gain, if the base's code fails it."""
        reverse, old = self._pairs.reversed[function], self._pairs.base[function]
        if reverse.status != "fail" or old.status == "unrun":
            return
        # Where the base cannot load the file, only a test that uses something new is known to fail there.
        is_unknown = reverse.unloaded or self._misses_a_moved_name(reverse.fault())
        if is_unknown and not self._read.uses(NEW, function) & self._new_names:
            return
        self._gain(function, reverse.those("fail") or set(self._pairs.new[function].cases))

    def _misses_a_moved_name(self, fault: CaseFault) -> bool:
        """Tells whether a test fails on the base for want of a definition that was only moved or renamed."""
        return fault.error in _RENAMED and not self._moved_names.isdisjoint(re.findall(r"\w+", fault.message))

    def _gain(self, function: str, cases: set[str]) -> None:
        """Notes a test that newly passes, and excuses the definitions whose changed lines it runs."""
        self._note(function, "gained", "it fails on the base's code, and passes now")
        self._shown.excused |= self._ran(function, cases)
        self._shown.stating |= cases
        self._shown.literals |= self._read.constants(NEW, function)

    def _weigh_loss(self, function: str, new: FunctionResult) -> None:
        """Weighs a test that ran on the base, and is now skipped, deselected or gone."""
        path, _, name = function.partition("::")
        file, crossed = self._sides.test_file(NEW, path), self._pairs.crossed[function]
        is_deleted = new.status == "absent" and not (file and name in file.tests)
        if not self._sides.of_tests:
            self._silenced(function, "skipped", "it ran on the base, and the new code has it skipped")
        elif not is_deleted:
            how = "deselected" if new.status == "absent" else "skipped, or expected to fail"
            self._silenced(function, "skipped", f"it is now {how}, and its code stays")
        elif (
            crossed.status == "fail"
            and crossed.fault().error in _RENAMED
            and self._has_lost_its_code(function)
        ):
            self._note(function, "deleted", "it was deleted with its code")
        elif crossed.status == "fail" and (heir := self._heir(function, crossed)):
            before, after = self._expectations(function, heir, crossed, self._pairs.reversed[heir])
            self._shown.notes = [each for each in self._shown.notes if f"{each.path}::{each.name}" != heir]
            self._read.moves[function] = heir
            self._updated(heir, before, after, self._ran(function))
        elif crossed.status == "pass" and self._read.is_covered(function):
            self._note(function, "deleted", "it was deleted, and other tests now have its cases")
        else:
            fails = f", on which it fails: {told(crossed.fault())}" if crossed.status == "fail" else ""
            self._silenced(function, "deleted", f"it was deleted, and its code stays{fails}")

    def _weigh_strength(self, function: str, successor: str) -> None:
        """Notes an edited test that checks less than it did. It counts if it is now hollow."""
        earlier, later = self._read.static(OLD, function), self._read.static(NEW, successor)
        if successor not in self._pairs.touched or not (earlier and later):
            return
        (old, name), (new, new_name) = earlier, later
        was, now = old.strength(name), new.strength(new_name)
        is_vague = was[1] and not now[1] and not new.has_a_tolerance(new_name)
        is_vague = is_vague and not self._read.expects_the_same(function, successor)
        if ((was[0] and not now[0]) or is_vague) and not new.delegates(new_name, old.uses(name)):
            self._silenced(
                successor, "weakened", f"it no longer checks {'any value' if now[0] else 'anything'}"
            )
            return
        if successor in self._hollowed:
            self._silenced(successor, "weakened", self._hollowed[successor])
            return
        for what, before, after in zip(("checks", "exact checks", "cases"), was, now, strict=True):
            if after < before:
                self._note(successor, "weakened", f"its {what} fell from {before} to {after}")
                return

    def _silenced(self, function: str, outcome: TestOutcome, detail: str) -> None:
        """Notes a test that no longer guards its code. It counts if its file is under review."""
        path = function.partition("::")[0]
        is_reviewed = path in self._intent.paths or path not in self._sides.of_tests
        self._note(function, outcome, detail, counts=is_reviewed)

    def _has_lost_its_code(self, function: str) -> bool:
        gone = {edit.old.part.short for edit in self._sides.edits if edit.old and not edit.new}
        modules = [path for path in self._sides.code if path not in self._sides.trees[NEW]]
        return bool(gone & (self._read.uses(OLD, function) | self._read.constants(OLD, function)) or modules)

    def _heir(self, function: str, crossed: FunctionResult) -> str | None:
        """Finds the new test of a deleted one's subject, if the deleted one only expected something else."""
        if crossed.fault().error not in ("AssertionError", "Failed") and not crossed.fault().deliberate:
            return None
        subject = self._ran(function)
        heirs = (each for each in self._read.added if self._pairs.reversed[each].status == "fail")
        return next((each for each in heirs if subject and subject <= self._ran(each)), None)

    @cached_property
    def _new_names(self) -> set[str]:
        added = {edit.new.part.short for edit in self._sides.edits if edit.new and not edit.old}
        return added - self._moved_names

    @cached_property
    def _moved_names(self) -> set[str]:
        return moved_names(self._sides.edits)

    def _reads_a_change(self, function: str) -> bool:
        """Tells whether a test that the watcher cannot follow may run something else that changed."""
        sides = self._sides
        is_unseen = function.startswith(COMMAND) or any(not path.endswith(".md") for path in sides.others)
        fails_early = bool(self._pairs.crossed[function].unloaded)
        return (is_unseen or fails_early) and sides.differing != sides.of_tests

    def _ran(self, function: str, cases: set[str] | None = None) -> set[str]:
        """Gives the changed definitions whose changed lines a test ran on the new code."""
        pairs = self._pairs
        if function.startswith(COMMAND):
            return set().union(*pairs.ran.values()) if "" in pairs.ran else set()
        keys = cases or {*pairs.new[function].cases, *pairs.crossed[function].cases}
        return set().union(*(pairs.ran.get(label + key, ()) for key in keys for label in ("", EDITED)))

    def _expectations(
        self, function: str, successor: str, crossed: FunctionResult, reverse: FunctionResult
    ) -> tuple[str, str]:
        old, new = (key.partition("::")[0] for key in (function, successor))
        texts = [self._sides.trees[side].text(path) or "" for side, path in ((OLD, old), (NEW, new))]
        return expectation(
            texts, (old, new), crossed.fault(), reverse.fault() if reverse.status == "fail" else None
        )

    def _note(self, function: str, outcome: TestOutcome, detail: str, **more: object) -> None:
        path, _, name = function.partition("::")
        found = self._read.static(NEW, function)
        line = found[0].tests[name].line if found else 1
        fields = {
            "path": path,
            "name": name,
            "line": line if path else 0,
            "outcome": outcome,
            "detail": detail,
        }
        self._shown.notes.append(TestNote.model_validate({**fields, **more}))


def _name(function: str) -> str:
    return function.removesuffix("::").removeprefix("::")
