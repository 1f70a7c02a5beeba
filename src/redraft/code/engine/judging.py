"""What one case shows. Two results that differ prove nothing if no caller could have passed the input."""

import ast
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Any, Literal

from redraft.code.engine import differences
from redraft.code.engine.differences import Difference, Order
from redraft.code.engine.jobs import CaseRun
from redraft.code.engine.malformed import is_malformed
from redraft.code.engine.reach import NEW, Reach
from redraft.code.engine.side_effects import of_effects
from redraft.code.inputs.calls import Calls
from redraft.code.inputs.generate import is_plain
from redraft.code.watching.cases import ALLOWED, DOUBTFUL, WILD, Case
from redraft.code.watching.mutation import size
from redraft.text.python.definitions import Part, is_special
from redraft.text.python.source import FunctionNode, calls_in, dotted, walk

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
_QUICK = 0.004
_MISFITS = {"TypeError", "AttributeError"}
_NEVER_THE_INPUT = {"NameError", "ImportError"}
_EXHAUSTED = {"RecursionError", "MemoryError", "OverflowError"}
_WITHHELD = {"OSError", "EOFError"}
_NOT_A_MISFIT = (
    r"^'(?!int|str|list|dict|float|tuple|set|bytes|bool)[\w.]+' object has no attr|NoneType|argument"
)


@dataclass(eq=False)
class Trial:
    case: Case
    old: CaseRun
    new: CaseRun
    touched: list[Reach]
    outcome: Outcome = "unknown"
    difference: Difference | None = None
    length: int = 0
    """How many of its lines it takes to show the difference."""

    @property
    def is_workload(self) -> bool:
        return self.outcome == "agrees" and _returned(self.old.record["steps"][-1])

    @cached_property
    def size(self) -> float:
        return size(self.case.lines)


@dataclass
class Judge:
    calls: Calls
    part_of: Callable[[str], Part | None]
    expected: set[tuple[str, str]] = field(default_factory=set)
    """Each definition with an exception that a test or a doctest has it raise."""
    tame: set[str] = field(default_factory=set)
    """What allowed inputs have run of the old code."""
    handled: set[str] = field(default_factory=set)
    """What has run of the new code on inputs that the old code had an answer to."""

    def learn(self, trial: Trial) -> None:
        last = (trial.old.record.get("steps") or [{"timeout": True}])[-1]
        if trial.case.given and "raised" in last and not {*last["raised"]} & (_MISFITS | _WITHHELD):
            self.expected.add((trial.case.entry, last["raised"][0]))
        if _returned(last) or last.get("how") == "meant":
            self.handled |= trial.new.marks
            if (
                trial.case.standing != WILD
                and not trial.old.marks <= self.tame
                and self.standing(trial.case) != WILD
            ):
                self.tame |= trial.old.marks

    def standing(self, case: Case) -> int:
        return case.standing if case.given else max(case.standing, self.calls.standing(case.lines))

    def judge(self, trial: Trial) -> None:
        try:
            trial.outcome = self._of_new(trial) if trial.case.new_only else self._of_both(trial)
        except (LookupError, TypeError, ValueError, AttributeError, RecursionError):
            trial.outcome = "unknown"

    def _of_new(self, trial: Trial) -> Outcome:
        last, trial.length = trial.new.record["steps"][-1], len(trial.new.record["steps"])
        if _NEVER_THE_INPUT & {*last.get("raised", ())} and last["at"] and last["how"] != "meant":
            trial.difference = Difference("does not exist", differences.ending(last, line=True))
            return "crashes"
        return "ran" if _returned(last) or last.get("how") == "meant" else "unknown"

    def _of_both(self, trial: Trial) -> Outcome:
        old, new = trial.old.record, trial.new.record
        for index, (a, b, line) in enumerate(zip(old["steps"], new["steps"], trial.case.lines, strict=False)):
            trial.length = index + 1
            outcome = "agrees" if _returned(a) and _returned(b) else self._of_failure(trial, a, b)
            if outcome != "agrees":
                trial.difference = (
                    None if outcome in ("unknown", "slow") else differences.of_endings(a, b, line)
                )
                return outcome
            if repr(a) != repr(b) and (found := differences.of_step(a, b, line, self._order(trial))):
                return self._differs(trial, found)
        facets = ("state", "later", "globals", "slept", "again", "shared", "itself", "follows")
        unlike = any(old.get(name) != new.get(name) for name in facets)
        if unlike and (found := differences.of_aftermath(old, new, line, self._order(trial))):
            return self._differs(trial, found)
        if "state" in old and "state" in new and (found := of_effects(old["effects"], new["effects"], line)):
            return self._differs(trial, found)
        return "varies" if differences.is_blind(old["steps"][-1].get("value")) else "agrees"

    def _differs(self, trial: Trial, found: Difference) -> Outcome:
        trial.difference = found
        if trial.old.record.get("chance") and trial.new.record.get("chance"):
            return "varies"
        return "aside" if self._standing(trial) == WILD else "differs"

    def _standing(self, trial: Trial) -> int:
        """An odd input is fair after all if the old code has a branch just for it."""
        standing = self.standing(trial.case)
        if standing != WILD:
            return standing
        provided = any(mark.endswith(":began") for mark in trial.old.marks - self.tame) and bool(self.tame)
        refused = trial.old.record["steps"][-1].get("how") == "meant" and trial.case.standing != WILD
        return DOUBTFUL if provided or refused else WILD

    def _of_failure(self, trial: Trial, a: dict[str, Any], b: dict[str, Any]) -> Outcome:
        if "timeout" in a or "died" in a:
            cured = (
                "timeout" in a
                and _returned(b)
                and trial.size <= SMALL
                and trial.new.record["seconds"] < _QUICK
            )
            return "mended" if cured and self.is_fair(trial, a) else "slow" if "timeout" in a else "unknown"
        if "raised" in a and not self._is_meant(trial, a):
            return self._of_old_accident(trial, a, b)
        if "raised" in a and a["raised"][0] in b.get("raised", ()):
            # Wording is free to change. But if the edit left the wording alone, other facts went into it.
            retold = a["message"] != b["message"] and a["how"] == b["how"] == "meant"
            other_facts = retold and not any(reach.rewords for reach in trial.touched)
            return "differs" if other_facts and self._standing(trial) != WILD else "agrees"
        standing, kinds = self._standing(trial), {*b.get("raised", ())}
        if standing == WILD:
            return "aside" if "timeout" not in b else "unknown"
        if "timeout" in b or "died" in b or (kinds & _EXHAUSTED and trial.size > 100):
            sudden = trial.old.record["seconds"] < _QUICK and (trial.size <= SMALL or trial.case.given)
            return "slow" if not sudden else "crashes" if standing == ALLOWED else "differs"
        if _returned(b) or b["how"] == "meant":
            negative = standing == DOUBTFUL and _returned(a) and re.search(r"[(= ]-\d", trial.case.lines[-1])
            return "aside" if negative and not trial.case.standing else "differs"
        if self._is_malformed(trial, b):
            return "aside"
        if not b["at"] and not all(
            reach.edit.keeps_signature and not reach.edit.facts for reach in trial.touched
        ):
            return "differs"
        sure = kinds & _NEVER_THE_INPUT or (
            "AttributeError" in kinds and re.search(_NOT_A_MISFIT, b["message"])
        )
        guessed = not trial.case.given and any(each.is_guessed for each in self._callees(trial))
        misfit = guessed and kinds & _MISFITS and not re.search(_NOT_A_MISFIT, b["message"])
        return "crashes" if sure or (standing == ALLOWED and not misfit) else "differs"

    def _is_malformed(self, trial: Trial, failure: dict[str, Any]) -> bool:
        """Whether the old code got by on a made-up record only because it never came to read it."""
        if trial.case.given or not failure["at"]:
            return False
        new = [node for reach in trial.touched if reach.edit.new for node in reach.edit.new.part.nodes]

        def helper(name: str) -> FunctionNode | None:
            part = self.part_of(f"{trial.case.entry.rpartition(':')[0]}:{name}")
            return next(iter(part.functions), None) if part else None

        return any(
            is_malformed(callee.bind(call), failure, callee.function.node, new, helper)
            for callee, call in self.calls.called_in(trial.case.lines[trial.length - 1])
        )

    def _is_meant(self, trial: Trial, step: dict[str, Any]) -> bool:
        """Whether callers may count on it: it is raised, tested, documented, or a container's own."""
        kind, part = step["raised"][0], self.part_of(trial.case.entry)
        if step["how"] == "meant" or (trial.case.entry, kind) in self.expected:
            return True
        if not (part and step["at"]) or kind in _MISFITS:
            return False
        documented = any(kind in (ast.get_docstring(node) or "") for node in part.functions)
        # A container passes on what its own list or dict raises, and its operators must raise it.
        is_passed_on = bool(part.owner) and (step["how"] == "call" or is_special(part.short))
        return documented or (is_passed_on and bool({"LookupError", "StopIteration"} & {*step["raised"]}))

    def _of_old_accident(self, trial: Trial, a: dict[str, Any], b: dict[str, Any]) -> Outcome:
        kinds = {*a["raised"]}
        answered = _returned(b) or b.get("how") == "meant"
        if not a["at"] or (kinds & _EXHAUSTED and trial.size > SMALL):
            return "unknown"
        # An added `except` or guard is a decision about this input, whatever the old code did with it.
        goals = {mark for reach in trial.touched for mark in reach.goals[NEW]}
        provided = answered and bool(trial.new.marks & goals - self.handled)
        if kinds & _WITHHELD:
            return "differs" if provided and _returned(b) and "FileNotFoundError" in kinds else "unknown"
        rejects = "KeyError" in kinds or ("ValueError" in kinds and a["how"] == "call" and trial.size > 0)
        # Callers catch a refusal by its class, whichever line it comes from.
        renamed = b.get("how") == "meant" and a["raised"][0] not in b["raised"]
        if rejects and renamed and self.standing(trial.case) == ALLOWED:
            return "differs"
        if self.is_fair(trial, a) and not (rejects and _returned(b)):
            return "mended" if answered else "shared" if "raised" in b else "unknown"
        if not answered:
            return "unknown"
        if (
            _returned(b)
            and not kinds & _MISFITS
            and self.standing(trial.case) <= (DOUBTFUL if provided else ALLOWED)
        ):
            return "differs" if provided or rejects else "aside"
        return "aside" if provided else "unknown"

    def is_fair(self, trial: Trial, step: dict[str, Any]) -> bool:
        """Whether the old version's crash was its own fault."""
        kinds, callees = {*step.get("raised", ())}, self._callees(trial)
        if kinds & _NEVER_THE_INPUT:
            return True
        if self.standing(trial.case) != ALLOWED or trial.size > 1100 or not callees:
            return False
        if trial.case.given:
            return not kinds & _MISFITS
        shapes = [shape for each in callees for picks in each.fits[:1] for shape in picks]
        textual = any(part.kind in ("str", "dict") for shape in shapes for part in shape.parts())
        guessed = any(each.is_guessed for each in callees)
        is_misread = textual and (trial.size > 0 or "KeyError" in kinds)
        if is_misread or (guessed and kinds & _MISFITS) or "=" in trial.case.lines[-1]:
            return False
        return all(map(is_plain, shapes)) and not (guessed and trial.case.varied)

    def _callees(self, trial: Trial) -> list[Any]:
        return [callee for line in trial.case.lines for callee, _ in self.calls.called_in(line)]

    def _order(self, trial: Trial) -> Order:
        parts = [reach.edit.old.part for reach in trial.touched if reach.edit.old]
        return order_of([*parts, *filter(None, [self.part_of(trial.case.entry)])])


def order_of(parts: list[Part]) -> Order:
    """Says which orders the earlier code means."""
    orders = list(map(_order_of, parts))
    return Order(all(each.of_lists for each in orders), any(each.of_dicts for each in orders))


def _returned(step: dict[str, Any]) -> bool:
    return not {"raised", "timeout", "died"} & step.keys()


@lru_cache(maxsize=256)
def _order_of(part: Part) -> Order:
    nodes = [node for each in part.nodes for node in walk(each)]
    if any(
        re.search(r"(?:sorted|\.sort|most_common|OrderedDict)$", call)
        for each in part.nodes
        for call in calls_in(each)
    ):
        return Order(of_dicts=True)
    sets: set[str] = set()

    def is_set(node: ast.AST | None) -> bool:
        if isinstance(node, ast.BinOp):
            return is_set(node.left) or is_set(node.right)
        if isinstance(node, ast.Call):
            combines = re.search(r"union|intersection|difference", getattr(node.func, "attr", ""))
            return dotted(node.func) in ("set", "frozenset") or bool(combines)
        return isinstance(node, ast.Set | ast.SetComp) or (isinstance(node, ast.Name) and node.id in sets)

    sets |= {dotted(node.targets[0]) for node in nodes if isinstance(node, ast.Assign) and is_set(node.value)}
    listed = [
        getattr(node, "iter", None) or (node.value if isinstance(node, ast.Starred) else None)
        for node in nodes
    ]
    listed += [
        n.args[0]
        for n in nodes
        if isinstance(n, ast.Call) and n.args and re.search("list$|tuple$|join$", ast.unparse(n.func))
    ]
    return Order(of_lists=not any(map(is_set, listed)))
