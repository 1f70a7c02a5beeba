"""Decides what one case shows. Two results that differ prove nothing if no caller could pass the input.

A step is the record of one line of a case. Its "how" is "meant" if a `raise` statement ended it, and "call"
if a call into other code did. Its "at" is the last place in the project's code, and None if it reached none.
"""

import ast
import errno
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from redraft.code.engine.case_differences import (
    AFTERMATH,
    Record,
    difference_in_aftermath,
    difference_in_ending,
    difference_in_step,
)
from redraft.code.engine.differences import Difference, Order, ending, is_blind
from redraft.code.engine.jobs import CaseRun
from redraft.code.engine.malformed import is_malformed
from redraft.code.engine.ordering import order_of
from redraft.code.engine.reach import NEW, Reach
from redraft.code.engine.side_effects import of_effects
from redraft.code.inputs.callee import Callee
from redraft.code.inputs.calls import Calls
from redraft.code.inputs.generate import is_plain
from redraft.code.watching.cases import ALLOWED, DOUBTFUL, WILD, Case
from redraft.code.watching.spots import size
from redraft.text.python.definitions import Part, is_special
from redraft.text.python.source import FunctionNode

Outcome = Literal[
    "agrees",
    "ran",  # only the new version has what it calls
    "differs",
    "crashes",
    "mended",
    "shared",  # both crash on an allowed input
    "aside",  # they differ, on an input that no caller would pass
    "varies",  # the result hangs on chance, or cannot be seen
    "slow",
    "unpaired",  # a live call was given other arguments in the other tree
    "unconfirmed",  # a live call differs, and was not run again
    "unknown",
]

SMALL = 12
"""On an input of at most this size, no sound code runs out of time or of stack."""
WITHHELD = {"OSError", "EOFError"}
"""These exceptions mean that the sandbox has no such file, network or keyboard."""

_QUICK_SECONDS = 0.004
_WRONG_TYPE = {"TypeError", "AttributeError"}
_NEVER_THE_INPUT = {"NameError", "ImportError"}
_EXHAUSTED = {"RecursionError", "MemoryError", "OverflowError"}
_BLAMES_THE_CODE = re.compile(
    r"^'(?!int|str|list|dict|float|tuple|set|bytes|bool)[\w.]+' object has no attr|NoneType|argument"
)
"""Such a message is not about a built-in value, so a generated argument of a wrong type did not cause it."""


@dataclass(eq=False)
class Trial:
    """Holds one case, what each version did with it, and what that shows."""

    case: Case
    old: CaseRun
    new: CaseRun
    touched: list[Reach]
    outcome: Outcome = "unknown"
    difference: Difference | None = None
    length: int = 0
    """It takes this many of the case's lines to show the difference."""

    @property
    def is_workload(self) -> bool:
        """Says whether the case can be timed: both versions return, and with the same result."""
        return self.outcome == "agrees" and _returned(self.old.last_step)

    @cached_property
    def size(self) -> float:
        return size(self.case.lines)


@dataclass
class Judge:
    """Gives each trial its outcome, in the light of what all the trials have shown."""

    calls: Calls
    part_of: Callable[[str], Part | None]
    """It finds a definition of the earlier version by its key."""
    expected: set[tuple[str, str]] = field(default_factory=set)
    """This has each definition with an exception that a test or a doctest has it raise."""
    usual_marks: set[str] = field(default_factory=set)
    """Allowed inputs have run these marks of the old code."""
    handled_marks: set[str] = field(default_factory=set)
    """Inputs that the old code had an answer to have run these marks of the new code."""

    def learn(self, trial: Trial) -> None:
        """Notes which exceptions a trial shows to be expected, and which code ordinary inputs run."""
        if not trial.old.last_step:
            return
        last = trial.old.last_step
        if trial.case.given and "raised" in last and not _raised(last) & (_WRONG_TYPE | WITHHELD):
            self.expected.add((trial.case.entry, last["raised"][0]))
        if not _answered(last):
            return
        self.handled_marks |= trial.new.marks
        if not trial.old.marks <= self.usual_marks and self.standing(trial.case) != WILD:
            self.usual_marks |= trial.old.marks

    def standing(self, case: Case) -> int:
        """Says how likely a caller is to pass the case's input: ALLOWED, DOUBTFUL or WILD."""
        if case.given or case.standing == WILD:
            return case.standing
        return max(case.standing, self.calls.standing(case.lines))

    def judge(self, trial: Trial) -> None:
        """Sets the trial's outcome and difference. A record that cannot be read shows nothing."""
        trial.difference = None
        try:
            trial.outcome = _judge_new_only(trial) if trial.case.new_only else self._judge_both(trial)
        except (LookupError, TypeError, ValueError, AttributeError, RecursionError):
            trial.outcome = "unknown"

    def _judge_both(self, trial: Trial) -> Outcome:
        """Compares the two runs of a case step by step, and then what they left behind."""
        steps = zip(trial.old.record["steps"], trial.new.record["steps"], trial.case.lines, strict=False)
        for index, (old, new, line) in enumerate(steps):
            trial.length = index + 1
            outcome = "agrees" if _returned(old) and _returned(new) else self._judge_failure(trial, old, new)
            if outcome in ("unknown", "slow"):
                return outcome
            if outcome != "agrees":
                trial.difference = difference_in_ending(old, new, line)
                return outcome
            if repr(old) != repr(new) and (found := difference_in_step(old, new, line, self._order(trial))):
                return self._judge_difference(trial, found)
        if found := self._difference_afterwards(trial, trial.case.lines[trial.length - 1]):
            return self._judge_difference(trial, found)
        return "varies" if is_blind(trial.old.record["steps"][-1].get("value")) else "agrees"

    def _difference_afterwards(self, trial: Trial, line: str) -> Difference | None:
        """Compares the state and the side effects that the two runs left after that last line."""
        old, new = trial.old.record, trial.new.record
        if "state" not in old or "state" not in new:
            return None
        found = None
        if any(old.get(name) != new.get(name) for name in AFTERMATH):
            found = difference_in_aftermath(old, new, line, self._order(trial))
        return found or of_effects(old["effects"], new["effects"], line)

    def _judge_difference(self, trial: Trial, found: Difference) -> Outcome:
        """Records a difference, which counts unless chance or an unlikely input may be its cause."""
        trial.difference = found
        if trial.old.record.get("chance") and trial.new.record.get("chance"):
            return "varies"
        return "aside" if self._standing_by_behaviour(trial) == WILD else "differs"

    def _standing_by_behaviour(self, trial: Trial) -> int:
        """Returns the input's standing. An odd one is doubtful if the old code has a branch just for it."""
        standing = self.standing(trial.case)
        if standing != WILD:
            return standing
        own_marks = trial.old.marks - self.usual_marks
        has_own_branch = bool(self.usual_marks) and any(mark.endswith(":began") for mark in own_marks)
        is_refused = trial.old.last_step.get("how") == "meant" and trial.case.standing != WILD
        return DOUBTFUL if has_own_branch or is_refused else WILD

    def _judge_failure(self, trial: Trial, old: Record, new: Record) -> Outcome:
        """Judges a step at which one version or both raised, hung or ended the process."""
        if "timeout" in old:
            is_cured = _returned(new) and trial.size <= SMALL and trial.new.record["seconds"] < _QUICK_SECONDS
            return "mended" if is_cured and self.is_own_fault(trial, old) else "slow"
        if "died" in old or _lacks_its_setting(old):
            return "unknown"
        if "raised" in old and not self._is_deliberate(trial, old):
            return self._judge_old_crash(trial, old, new)
        if "raised" in old and old["raised"][0] in _raised(new):
            return "differs" if self._reports_other_facts(trial, old, new) else "agrees"
        return self._judge_lost_answer(trial, old, new)

    def _reports_other_facts(self, trial: Trial, old: Record, new: Record) -> bool:
        """Says whether two exceptions' messages differ, though no edit changed the wording of any."""
        if old["message"] == new["message"] or not old["how"] == new["how"] == "meant":
            return False
        is_reworded = any(reach.rewords for reach in trial.touched)
        return not is_reworded and self._standing_by_behaviour(trial) != WILD

    def _judge_lost_answer(self, trial: Trial, old: Record, new: Record) -> Outcome:
        """Judges a step at which the old version returned or refused, and the new one ends in another way."""
        standing = self._standing_by_behaviour(trial)
        if standing == WILD:
            return "unknown" if "timeout" in new else "aside"
        if "timeout" in new or "died" in new or (_raised(new) & _EXHAUSTED and trial.size > 100):
            return _judge_new_hang(trial, standing)
        if not _answered(new):
            return self._judge_new_crash(trial, new, standing)
        # It is no harm to start refusing a negative number, where none makes sense.
        is_out_of_range = standing == DOUBTFUL and trial.case.standing == ALLOWED
        if is_out_of_range and _returned(old) and re.search(r"[(= ]-\d", trial.case.lines[-1]):
            return "aside"
        return "differs"

    def _judge_new_crash(self, trial: Trial, new: Record, standing: int) -> Outcome:
        """Judges an accidental exception of the new version. It is a crash if the input is surely fair."""
        if self._is_malformed(trial, new) or (not trial.case.given and _is_no_path(new)):
            return "aside"
        changes_interface = any(reach.edit.facts or not reach.edit.keeps_signature for reach in trial.touched)
        if changes_interface and not new["at"]:
            return "differs"
        raised = _raised(new)
        blames_the_code = bool(_BLAMES_THE_CODE.search(new["message"]))
        if raised & _NEVER_THE_INPUT or ("AttributeError" in raised and blames_the_code):
            return "crashes"
        is_guessed = not trial.case.given and any(callee.is_guessed for callee in self._callees(trial))
        if "TypeError" in raised and not blames_the_code and self._makes_up_an_option(trial):
            return "aside"
        may_be_wrong_type = is_guessed and bool(raised & _WRONG_TYPE) and not blames_the_code
        return "crashes" if standing == ALLOWED and not may_be_wrong_type else "differs"

    def _makes_up_an_option(self, trial: Trial) -> bool:
        """Says whether the failing call fills an optional collection with items of a type that is a guess."""
        calls = [] if trial.case.given else self.calls.called_in(trial.case.lines[trial.length - 1])
        return any(
            isinstance(value, list) and callee.is_guessed_option(name)
            for callee, call in calls
            for name, value in callee.bind(call).items()
        )

    def _is_malformed(self, trial: Trial, failure: Record) -> bool:
        """Says whether the old code got by on a made-up record only because it never came to read it."""
        if trial.case.given or not failure["at"]:
            return False
        path = trial.case.entry.rpartition(":")[0]
        new_code = [node for reach in trial.touched if reach.edit.new for node in reach.edit.new.part.nodes]

        def helper(name: str) -> FunctionNode | None:
            part = self.part_of(f"{path}:{name}")
            return part.functions[0] if part and part.functions else None

        return any(
            is_malformed(callee.bind(call), failure, callee.function.node, new_code, helper)
            for callee, call in self.calls.called_in(trial.case.lines[trial.length - 1])
        )

    def _is_deliberate(self, trial: Trial, step: Record) -> bool:
        """Says whether callers may count on an exception: it is raised, tested, documented or passed on."""
        kind, part = step["raised"][0], self.part_of(trial.case.entry)
        if step["how"] == "meant" or (trial.case.entry, kind) in self.expected:
            return True
        if not part or not step["at"] or kind in _WRONG_TYPE:
            return False
        if any(kind in (ast.get_docstring(node) or "") for node in part.functions):
            return True
        # A container passes on what its own list or dict raises, and its operators must raise it.
        is_passed_on = bool(part.owner) and (step["how"] == "call" or is_special(part.short))
        return is_passed_on and bool(_raised(step) & {"LookupError", "StopIteration"})

    def _judge_old_crash(self, trial: Trial, old: Record, new: Record) -> Outcome:
        """Judges a step at which the old version raised an exception by accident."""
        raised = _raised(old)
        if not old["at"] or (raised & _EXHAUSTED and trial.size > SMALL):
            return "unknown"
        if raised & WITHHELD:
            now_does_without = "FileNotFoundError" in raised and _returned(new)
            return "differs" if now_does_without and self._runs_new_guard(trial) else "unknown"
        if not _answered(new):
            return "shared" if "raised" in new and self.is_own_fault(trial, old) else "unknown"
        if _returned(new):
            return self._judge_new_result(trial, old)
        # Callers catch a refusal by its class, whichever line it comes from.
        changes_class = old["raised"][0] not in new["raised"]
        if _is_rejection(trial, old) and changes_class and self.standing(trial.case) == ALLOWED:
            return "differs"
        if self.is_own_fault(trial, old):
            return "mended"
        return "aside" if self._runs_new_guard(trial) else "unknown"

    def _judge_new_result(self, trial: Trial, old: Record) -> Outcome:
        """Judges a step at which the old version raised by accident, and the new one returns."""
        is_rejection = _is_rejection(trial, old)
        if not is_rejection and self.is_own_fault(trial, old):
            return "mended"
        standing, is_right_type = self.standing(trial.case), not _raised(old) & _WRONG_TYPE
        if self._runs_new_guard(trial):
            return "differs" if is_right_type and standing != WILD else "aside"
        if is_right_type and standing == ALLOWED:
            return "differs" if is_rejection else "aside"
        return "unknown"

    def _runs_new_guard(self, trial: Trial) -> bool:
        """Says whether the input ran changed code, such as an added `except`, that no handled input runs."""
        goals = {mark for reach in trial.touched for mark in reach.goals[NEW]}
        return bool(trial.new.marks & (goals - self.handled_marks))

    def is_own_fault(self, trial: Trial, step: Record) -> bool:
        """Says whether the old version's failure at that step is the code's fault, and not the input's."""
        raised, callees = _raised(step), self._callees(trial)
        if raised & _NEVER_THE_INPUT:
            return True
        if self.standing(trial.case) != ALLOWED or trial.size > 1100 or not callees:
            return False
        if trial.case.given:
            return not raised & _WRONG_TYPE
        if any(callee.is_guessed for callee in callees) and (raised & _WRONG_TYPE or trial.case.varied):
            return False
        return _is_plain_input(trial, callees, raised)

    def _callees(self, trial: Trial) -> list[Callee]:
        return [callee for line in trial.case.lines for callee, _ in self.calls.called_in(line)]

    def _order(self, trial: Trial) -> Order:
        """Says in which collections order counts, going by the earlier code that the trial ran."""
        parts = [reach.edit.old.part for reach in trial.touched if reach.edit.old]
        if entry := self.part_of(trial.case.entry):
            parts.append(entry)
        return order_of(parts)


def _judge_new_only(trial: Trial) -> Outcome:
    """Judges a call that only the new version allows. Only an error that no input causes is a crash."""
    last = trial.new.record["steps"][-1]
    trial.length = len(trial.new.record["steps"])
    if _answered(last):
        return "ran"
    if _raised(last) & _NEVER_THE_INPUT and last["at"]:
        trial.difference = Difference("does not exist", ending(last, line=True))
        return "crashes"
    return "unknown"


def _judge_new_hang(trial: Trial, standing: int) -> Outcome:
    """Judges a case on which only the new version ran out of time or memory. Small ones count against it."""
    is_small = trial.size <= SMALL or trial.case.given
    if not is_small or trial.old.record["seconds"] >= _QUICK_SECONDS:
        return "slow"
    return "crashes" if standing == ALLOWED else "differs"


def _is_plain_input(trial: Trial, callees: list[Callee], raised: set[str]) -> bool:
    """Says whether a generated input surely makes sense: it has no format, key or option to get wrong."""
    shapes = [shape for callee in callees if callee.fits for shape in callee.fits[0]]
    has_text = any(part.kind in ("str", "dict") for shape in shapes for part in shape.parts())
    if has_text and (trial.size > 0 or "KeyError" in raised):
        return False
    return "=" not in trial.case.lines[-1] and all(map(is_plain, shapes))


def _lacks_its_setting(step: Record) -> bool:
    """Says whether a library refused a step as it does outside a request, an application or an event loop."""
    return bool(step.get("raised", [""])[0] == "RuntimeError" and step["how"] != "meant")


def _is_no_path(step: Record) -> bool:
    """Says whether a step failed because a text in it could be the name of no file."""
    return bool(step["message"].startswith((f"[Errno {errno.ENAMETOOLONG}]", "embedded null")))


def _is_rejection(trial: Trial, step: Record) -> bool:
    """Says whether an exception is the way in which code commonly turns down an unknown key or a bad text."""
    raised = _raised(step)
    return "KeyError" in raised or ("ValueError" in raised and step["how"] == "call" and trial.size > 0)


def _raised(step: Record) -> set[str]:
    """Names the class of a step's exception, and its bases."""
    return set(step.get("raised", ()))


def _returned(step: Record) -> bool:
    return not {"raised", "timeout", "died"} & step.keys()


def _answered(step: Record) -> bool:
    """Says whether a step returned, or raised on purpose."""
    return _returned(step) or step.get("how") == "meant"
