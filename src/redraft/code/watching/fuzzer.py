"""Runs the given cases on one tree, and then varies them to reach what changed in as many ways as it can."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable
from random import Random
from time import thread_time
from typing import Any, NamedTuple

from . import import_hooks, instrumentation
from .cases import WILD, Case
from .constants import constants
from .executor import Executor
from .loading import LoadedTree, Record
from .mutation import Mutator, size

_USUAL, _FIRST, _HURRIED = 0.04, 0.3, 0.008
_AFTER_A_HANG = 0.25
_MOST_TIMEOUTS = 12
_MOST_PARTS = 600_000
_LONGEST_CASE = 10
_SMALL = 12
_BUNDLE_SECONDS = 0.2


class Parent(NamedTuple):
    case: Case
    compared: list[tuple[Any, Any]]
    objects: list[tuple[str, str]]
    """Its variables, each with a class whose methods are known. The result is the variable ""."""
    raised: bool
    """Its last line did, so nothing after that would run."""


def main(payload: dict[str, Any], send: Callable[..., None]) -> None:
    started, tree = thread_time(), LoadedTree(payload)
    tree.load(send)
    send(
        {
            "imported": sorted(instrumentation.seen),
            "compiled": import_hooks.compiled,
            "seconds": thread_time() - started,
        }
    )
    post = Post(send, payload["at_once"], payload["stuck_seconds"])
    search = Fuzzer(tree, payload, post.add)
    cases = [Case(tuple(case[0]), *case[1:]) for case in payload["cases"]]
    passed_over = set(payload["passed_over"])
    post.flush()
    for index, case in enumerate(cases):
        if case.seconds > 1:
            post.flush(case.seconds + 2)
        post.add({"index": index, **({"skipped": True} if index in passed_over else search.attempt(case))})
    post.flush()
    search.explore()
    post.flush()


class Post:
    """Sends records in bundles, since each sending wakes another process."""

    def __init__(self, send: Callable[..., None], most: int, stuck: float) -> None:
        """A loop in native code cannot be interrupted, so the job ends after a silence of `stuck` seconds."""
        self._send, self._most, self._stuck = send, most, stuck
        self._waiting: list[Record] = []
        self._due = thread_time() + _BUNDLE_SECONDS

    def add(self, record: Record) -> None:
        self._waiting.append(record)
        if len(self._waiting) >= self._most or thread_time() > self._due:
            self.flush()

    def flush(self, seconds: float = 0) -> None:
        self._send(self._waiting, max(seconds, self._stuck))
        self._waiting, self._due = [], thread_time() + _BUNDLE_SECONDS


class Fuzzer:
    def __init__(self, tree: LoadedTree, payload: dict[str, Any], send: Callable[..., None]) -> None:
        self._stage, self._payload, self._send = Executor(tree, payload), payload, send
        self._rng = Random(payload["seed"])
        self._searching = payload["patience"] > 0
        pool = payload["constants"], payload["reads"], list(tree.modules.values())
        found = constants(*pool, self._rng) if self._searching else []
        self._varier = Mutator(self._rng, found, confined=payload["confined"])
        self._triggers, self._goals = set(payload["triggers"]), set(payload["goals"])
        self._tried: set[tuple[str, ...]] = set()
        self._paths: dict[frozenset[str], int] = {}
        self._numbers: dict[str, int] = {}
        self._reaching: dict[str, list[Parent]] = {}
        self._nearest: dict[str, tuple[float, Parent]] = {}
        self._parents: list[Parent] = []
        self._features: set[Any] = set()
        self._tamely: set[str] = set()
        self._timeouts: Counter[str] = Counter()
        self._allowance: dict[str, float] = {}
        self._too_large: dict[str, float] = {}
        self._idle, self._is_exploring = 0, False
        self._deadline = thread_time() + payload["seconds"]

    def attempt(self, case: Case) -> Record:
        self._tried.add(case.lines)
        entry = case.entry
        spent = thread_time() > self._deadline or self._stage.parts > _MOST_PARTS
        hopeless = self._timeouts[entry] >= _MOST_TIMEOUTS or self._is_too_large(case)
        if spent or (hopeless and not self._payload["patient"]):
            return {"skipped": True}
        usual = self._allowance.get(entry, _FIRST)
        usual = _HURRIED if self._timeouts[entry] > 1 and usual <= _USUAL else usual
        # Once a call has hung, the others get less time. An example, which has no entry, keeps some.
        seconds = max(case.seconds if not self._timeouts[entry] else 0 if entry else _AFTER_A_HANG, usual)
        record = self._stage.run(case.lines, seconds)
        if "skipped" in record:
            return record
        last, ran = record["steps"][-1], frozenset(instrumentation.seen)
        self._allowance.setdefault(entry, _USUAL if "timeout" in last else max(_USUAL, 4 * record["seconds"]))
        if "timeout" in last:
            record["limit"] = seconds
            self._timeouts[entry] += not self._payload["patient"]
            if size(case.lines) > _SMALL and entry:
                self._too_large[entry] = size(case.lines)
        elif self._searching:
            self._consider(case, record, ran)
        if case.varied and self._is_exploring and self._triggers.isdisjoint(ran):
            return {"skipped": True}
        if ran not in self._paths:
            self._paths[ran] = len(self._paths)
            # Each mark is spelt out once, and known by its number from then on.
            record["marks"] = list(ran - self._numbers.keys())
            self._numbers.update({mark: n for n, mark in enumerate(record["marks"], len(self._numbers))})
            record["numbers"] = list(map(self._numbers.__getitem__, ran))
        return {**record, "path": self._paths[ran]}

    def _is_too_large(self, case: Case) -> bool:
        return case.entry in self._too_large and size(case.lines) >= self._too_large[case.entry]

    def _consider(self, case: Case, record: Record, ran: frozenset[str]) -> None:
        """A case is worth varying if it did something new, or came nearer to the other side of a test."""
        last = record["steps"][-1]
        worked = "raised" not in last
        if not worked and last["how"] != "meant" and {"TypeError", "AttributeError"} & set(last["raised"]):
            return
        if record["seconds"] > 0.01 and len(self._parents) > 3:
            return
        tame = case.standing != WILD
        features: set[Any] = {*ran, (case.entry, worked, case.origin)} if tame else {*ran}
        novel = not features <= self._features or (tame and worked and not ran <= self._tamely)
        if tame and worked:
            self._tamely |= ran
        taken = case._replace(lines=case.lines[: len(record["steps"])])
        parent = Parent(taken, list(instrumentation.compared.values()), self._objects(), not worked)
        if tame and worked and (novel or not case.varied):
            self._varier.learn(case.lines)
        if novel:
            self._features |= features
            self._idle, record["novel"] = 0, True
        if novel or (tame and worked and (not case.varied or self._rng.random() < 0.15)):
            self._parents += [parent] * (1 + 2 * novel)
            for mark in (ran & self._goals) | (ran & self._triggers):
                self._reaching.setdefault(mark, []).extend([parent] * (1 + 2 * novel))
        for mark, (left, right) in instrumentation.compared.items():
            unmet = tame and mark not in self._features and {type(left), type(right)} <= {int, float}
            if unmet and abs(left - right) < self._nearest.get(mark, (1e99,))[0]:
                self._nearest[mark] = abs(left - right), parent._replace(compared=[(left, right)])

    def _objects(self) -> list[tuple[str, str]]:
        held = {**self._stage.variables, "": self._stage.result}
        methods = self._payload["methods"]
        return [(k, c.__name__) for k, v in held.items() for c in type(v).__mro__ if c.__name__ in methods]

    def explore(self) -> None:
        self._is_exploring, self._idle, sent = True, 0, 0
        patience, most = self._payload["patience"], self._payload["most"]
        self._deadline = min(self._deadline, thread_time() + self._payload["search_seconds"])
        while self._parents and sent < most and thread_time() < self._deadline:
            self._idle += 1
            if self._idle > patience * (1 if self._goals <= self._features else 3):
                break
            case = self._child(self._parent())
            if case.lines not in self._tried:
                record = self.attempt(case)
                if "skipped" not in record:
                    self._send({"case": case, **record})
                    sent += 1

    def _parent(self) -> Parent:
        rng, way = self._rng, self._rng.random()
        unmet = [mark for mark in self._nearest if mark not in self._features]
        if way < 0.15 and unmet:
            return self._nearest[rng.choice([mark for mark in unmet if mark in self._goals] or unmet)][1]
        if way < 0.85 and self._reaching:
            marks = list(self._reaching)
            return rng.choice(min((self._reaching[rng.choice(marks)] for _ in range(2)), key=len))
        return rng.choice(self._parents)

    def _child(self, parent: Parent) -> Case:
        rng, lines, standing = self._rng, list(parent.case.lines), parent.case.standing
        for turn in range(rng.choice((1, 1, 1, 2, 2, 3))):
            way, at = rng.random(), rng.randrange(len(lines))
            if way < 0.3 and parent.objects and len(lines) < _LONGEST_CASE and not turn:
                last = [lines.pop()] if parent.raised and len(lines) > 1 else []
                self._extend(lines, *rng.choice(parent.objects))
                lines += last
            elif way < 0.35 and 0 < at < len(lines) - 1:
                del lines[at]
            elif way < 0.47 and len(lines) > 1:
                lines[at] = self._varier.echo(lines, at)
            else:
                line, strays = self._varier.vary(lines[at], parent.compared)
                # A second call shows what the first one left behind, in a cache for one.
                repeats = way > 0.85 and self._payload["stateful"] and len(lines) < _LONGEST_CASE
                repeats = repeats and (len(lines) == 1 or not line.startswith("it = "))
                lines[at : at + 1] = [lines[at], line] if repeats else [line]
                standing = max(standing, strays)
        return parent.case._replace(
            lines=tuple(lines), standing=standing, given=False, varied=True, seconds=0
        )

    def _extend(self, lines: list[str], variable: str, kind: str) -> None:
        if not variable:
            variable, lines[-1] = "result", f"result = {lines[-1]}"
        made = max((n for n, line in enumerate(lines) if line.startswith(f"{variable} = ")), default=0)
        for _ in range(self._rng.choice((1, 1, 2, 3))):
            call = self._rng.choice(self._rng.choice(self._payload["methods"][kind]))
            at = self._rng.choice((self._rng.randint(made + 1, len(lines)), len(lines)))
            lines.insert(at, re.sub(r"(?<![\w'])it\b(?!')", variable, call))
            if self._rng.random() < 0.4:
                lines[at] = self._varier.echo(lines, at)
