"""Runs the given cases on one tree, and then mutates them to reach what changed in as many ways as it can."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable
from random import Random
from time import thread_time
from typing import Any

from . import import_hooks, instrumentation
from .cases import WILD, Case
from .constants import constants
from .corpus import Corpus, Parent
from .executor import Executor
from .loading import LoadedTree, Record
from .mutation import Mutator
from .spots import size

_FIRST_CALL_SECONDS, _USUAL_SECONDS, _HURRIED_SECONDS, _AFTER_A_HANG_SECONDS = 0.3, 0.04, 0.008, 0.25
_BUNDLE_SECONDS = 0.2
_MOST_TIMEOUTS = 12
_MOST_PARTS = 600_000
_MOST_LINES = 10
_LONGEST_PARENT = 1000
_SMALL = 12


def main(payload: dict[str, Any], send: Callable[..., None]) -> None:
    """Imports the tree, and sends a record for each of the payload's cases and for each that it finds."""
    started, tree = thread_time(), LoadedTree(payload)
    tree.load(send)
    marks, seconds = sorted(instrumentation.seen), thread_time() - started
    send({"imported": marks, "compiled": import_hooks.compiled, "seconds": seconds})
    outbox = _Outbox(send, payload["at_once"], payload["stuck_seconds"])
    fuzzer = Fuzzer(tree, payload)
    passed_over = set(payload["passed_over"])
    outbox.flush()
    for index, (lines, *fields) in enumerate(payload["cases"]):
        case = Case(tuple(lines), *fields)
        if case.seconds > 1:
            outbox.flush(case.seconds + 2)
        record = None if index in passed_over else fuzzer.run(case)
        outbox.add({"index": index, **(record or {"skipped": True})})
    outbox.flush()
    fuzzer.explore(outbox.add)
    outbox.flush()


class _Outbox:
    """Sends records in bundles, since each sending wakes another process."""

    def __init__(self, send: Callable[..., None], most: int, stuck_seconds: float) -> None:
        """A loop in native code cannot be interrupted, so the job ends after a silence of `stuck_seconds`."""
        self._send, self._most, self._stuck_seconds = send, most, stuck_seconds
        self._waiting: list[Record] = []
        self._due = thread_time() + _BUNDLE_SECONDS

    def add(self, record: Record) -> None:
        self._waiting.append(record)
        if len(self._waiting) >= self._most or thread_time() > self._due:
            self.flush()

    def flush(self, seconds: float = 0) -> None:
        """Sends what is waiting, and says that the next sending may take that long."""
        self._send(self._waiting, max(seconds, self._stuck_seconds))
        self._waiting, self._due = [], thread_time() + _BUNDLE_SECONDS


class _TimeLimits:
    """Says how long a case may run, going by the earlier calls of the same definition."""

    def __init__(self, *, patient: bool) -> None:
        """With `patient`, a call that hangs costs the later ones nothing."""
        self._patient = patient
        self._timeouts: Counter[str] = Counter()
        self._usual: dict[str, float] = {}
        self._too_large: dict[str, float] = {}

    def is_hopeless(self, case: Case) -> bool:
        """Says whether its definition has hung too often, or on an input that was no larger."""
        if self._patient:
            return False
        if self._timeouts[case.entry] >= _MOST_TIMEOUTS:
            return True
        return case.entry in self._too_large and size(case.lines) >= self._too_large[case.entry]

    def seconds_for(self, case: Case) -> float:
        """Returns the case's time limit, which is shorter once calls of its definition have hung."""
        timeouts, usual = self._timeouts[case.entry], self._usual.get(case.entry, _FIRST_CALL_SECONDS)
        if timeouts == 0:
            return max(case.seconds, usual)
        # An example has no entry, and someone waits for its answer.
        if not case.entry:
            return max(_AFTER_A_HANG_SECONDS, usual)
        return _HURRIED_SECONDS if timeouts > 1 and usual <= _USUAL_SECONDS else usual

    def note_answer(self, case: Case, seconds: float) -> None:
        """Takes the time of a definition's first call as the measure for its later ones."""
        self._usual.setdefault(case.entry, max(_USUAL_SECONDS, 4 * seconds))

    def note_timeout(self, case: Case) -> None:
        self._usual.setdefault(case.entry, _USUAL_SECONDS)
        if not self._patient:
            self._timeouts[case.entry] += 1
        if case.entry and size(case.lines) > _SMALL:
            self._too_large[case.entry] = size(case.lines)


class _PathTable:
    """Numbers the marks and the sets of them, so that each is sent in full only once."""

    def __init__(self) -> None:
        self._paths: dict[frozenset[str], int] = {}
        self._marks: dict[str, int] = {}

    def fields(self, marks: frozenset[str]) -> Record:
        """Returns the fields by which a record names the marks that its case ran."""
        if marks in self._paths:
            return {"path": self._paths[marks]}
        self._paths[marks] = len(self._paths)
        new_marks = list(marks - self._marks.keys())
        for mark in new_marks:
            self._marks[mark] = len(self._marks)
        numbers = [self._marks[mark] for mark in marks]
        return {"path": self._paths[marks], "marks": new_marks, "numbers": numbers}


class Fuzzer:
    def __init__(self, tree: LoadedTree, payload: dict[str, Any]) -> None:
        self._executor, self._payload = Executor(tree, payload), payload
        self._rng = Random(payload["seed"])
        self._will_explore = payload["patience"] > 0
        pool = []
        if self._will_explore:
            pool = constants(payload["constants"], payload["reads"], list(tree.modules.values()), self._rng)
        self._mutator = Mutator(self._rng, pool, confined=payload["confined"])
        self._triggers = set(payload["triggers"])
        self._corpus = Corpus(self._rng, self._triggers, set(payload["goals"]))
        self._limits, self._paths = _TimeLimits(patient=payload["patient"]), _PathTable()
        self._tried: set[tuple[str, ...]] = set()
        self._fruitless = 0
        """So many mutations in a row have covered nothing new."""
        self._deadline = thread_time() + payload["seconds"]

    def run(self, case: Case, *, only_if_reaching: bool = False) -> Record | None:
        """Runs a case and returns its record, or None if it was skipped or, on request, missed the change."""
        self._tried.add(case.lines)
        is_spent = thread_time() > self._deadline or self._executor.parts > _MOST_PARTS
        if is_spent or self._limits.is_hopeless(case):
            return None
        seconds = self._limits.seconds_for(case)
        record = self._executor.run(case.lines, seconds)
        # A path that was mutated into the empty one finds the code itself, which is no input.
        if "skipped" in record or (case.varied and "listed_the_tree" in record):
            return None
        marks = frozenset(instrumentation.seen)
        if "timeout" in record["steps"][-1]:
            record["limit"] = seconds
            self._limits.note_timeout(case)
        else:
            self._limits.note_answer(case, record["seconds"])
            if self._will_explore and self._can_be_parent(record):
                self._consider(case, record, marks)
        if only_if_reaching and self._triggers.isdisjoint(marks):
            return None
        return {**record, **self._paths.fields(marks)}

    def _can_be_parent(self, record: Record) -> bool:
        """Rules out a case with an argument of the wrong type, and a slow one once there are others."""
        last = record["steps"][-1]
        if last.get("how") != "meant" and {"TypeError", "AttributeError"} & set(last.get("raised", ())):
            return False
        return bool(record["seconds"] <= 0.01) or len(self._corpus.parents) <= 3

    def _consider(self, case: Case, record: Record, marks: frozenset[str]) -> None:
        """Keeps a case for mutation if it covered something new, and some others that simply worked."""
        lines_run = case.lines[: len(record["steps"])]
        compared = list(instrumentation.compared.values())
        raised = "raised" in record["steps"][-1]
        parent = Parent(case._replace(lines=lines_run), compared, self._objects(), raised)
        is_usual = case.standing != WILD and not raised
        is_novel = self._corpus.cover(parent, marks)
        # Each mutation parses its case, so a long one is kept only for what no other has reached.
        if not is_novel and sum(map(len, case.lines)) > _LONGEST_PARENT:
            return
        if is_usual and (is_novel or not case.varied):
            self._mutator.learn(case.lines)
        if is_novel:
            self._fruitless, record["novel"] = 0, True
            self._corpus.add(parent, marks, weight=3)
        elif is_usual and (not case.varied or self._rng.random() < 0.15):
            self._corpus.add(parent, marks, weight=1)
        if case.standing != WILD:
            self._corpus.note_distances(parent, instrumentation.compared)

    def _objects(self) -> list[tuple[str, str]]:
        """Lists the last case's variables, each with those of its classes whose methods are known."""
        held = {**self._executor.variables, "": self._executor.result}
        return [
            (variable, kind.__name__)
            for variable, value in held.items()
            for kind in type(value).__mro__
            if kind.__name__ in self._payload["methods"]
        ]

    def explore(self, send: Callable[[Record], None]) -> None:
        """Runs mutated cases and sends those that reach the change, until nothing new has come for long."""
        self._fruitless, sent = 0, 0
        self._deadline = min(self._deadline, thread_time() + self._payload["search_seconds"])
        while self._corpus.parents and sent < self._payload["most"] and thread_time() < self._deadline:
            self._fruitless += 1
            patience = self._payload["patience"] * (1 if self._corpus.has_met_goals else 3)
            if self._fruitless > patience:
                break
            case = self._mutated(self._corpus.choose())
            if case.lines not in self._tried and (record := self.run(case, only_if_reaching=True)):
                send({"case": case, **record})
                sent += 1

    def _mutated(self, parent: Parent) -> Case:
        """Returns the parent's case with one to three changes: to its values, or to its sequence of calls."""
        rng, lines, standing = self._rng, list(parent.case.lines), parent.case.standing
        for turn in range(rng.choice((1, 1, 1, 2, 2, 3))):
            draw, index = rng.random(), rng.randrange(len(lines))
            if draw < 0.3 and turn == 0 and parent.objects and len(lines) < _MOST_LINES:
                self._insert_method_calls(lines, parent)
            elif draw < 0.35 and 0 < index < len(lines) - 1:
                del lines[index]
            elif draw < 0.47 and len(lines) > 1:
                lines[index] = self._mutator.reuse_value(lines, index)
            else:
                line, its_standing = self._mutator.mutate(lines[index], parent.compared)
                standing = max(standing, its_standing)
                if draw > 0.85 and self._may_call_twice(lines, line):
                    lines.insert(index + 1, line)
                else:
                    lines[index] = line
        return parent.case.variant(tuple(lines), standing)

    def _may_call_twice(self, lines: list[str], line: str) -> bool:
        """Says whether a second call could show what the first left behind, as in a cache."""
        rebuilds_object = len(lines) > 1 and line.startswith("it = ")
        return bool(self._payload["stateful"]) and len(lines) < _MOST_LINES and not rebuilds_object

    def _insert_method_calls(self, lines: list[str], parent: Parent) -> None:
        """Adds to `lines` a few method calls on an object of the parent's, before any line that raises."""
        rng = self._rng
        raising = [lines.pop()] if parent.raised and len(lines) > 1 else []
        variable, kind = rng.choice(parent.objects)
        if not variable:
            variable, lines[-1] = "result", f"result = {lines[-1]}"
        made_at = max((n for n, line in enumerate(lines) if line.startswith(f"{variable} = ")), default=0)
        for _ in range(rng.choice((1, 1, 2, 3))):
            call = rng.choice(rng.choice(self._payload["methods"][kind]))
            index = rng.choice((rng.randint(made_at + 1, len(lines)), len(lines)))
            lines.insert(index, re.sub(r"(?<![\w'])it\b(?!')", variable, call))
            if rng.random() < 0.4:
                lines[index] = self._mutator.reuse_value(lines, index)
        lines += raising
