"""Borrows a test's calls, to make them again with other inputs where the application is set up.

One tree explores: it chooses the calls and their variations. The other replays that choice. Both work in a
fork, so the test never knows. Where there is none, a run whose results nobody needs is varied in place.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterator
from typing import Any

from . import databases, disk_edits, library_objects, programs
from .forks import Send, in_fork
from .live_calls import PROCESS, WITHIN, LiveCall
from .loading import LoadedTree, Record
from .passive_encoding import glance
from .randomness import Randomness
from .repeater import Repeater, with_copies
from .slots import FIELDS_OF_A_REQUEST
from .taps import Taps
from .unpatched import real
from .variation_steps import AGAIN, Step
from .variations import Survey

Variation = list[Step]
CanWrite = Callable[[list[Any]], bool]

_MOST_VARIATIONS, _MOST_FOLLOWED, _MOST_SECOND_STEPS = 60, 3, 8
_FIRST_CALL_SECONDS, _LEAST_LIMIT, _REPLAY_SECONDS = 2.0, 0.3, 6.0
_MOST_TIMEOUTS = 2
_MOST_TESTS_VARIED, _MOST_TESTS_PASSED_OVER = 3, 5


class Explorer:
    """Chooses which of a run's calls to vary and how, within an allowance of processor time."""

    def __init__(
        self, plan: Any, tree: LoadedTree, taps: Taps, randomness: Randomness, can_write: CanWrite
    ) -> None:
        self._plan, self._tree, self._taps, self._can_write = plan, tree, taps, can_write
        self._repeater = Repeater(tree, taps, randomness)
        self._triggers, self._goals = set(plan["triggers"]), set(plan["goals"])
        self._folders = disk_edits.scratch_folders(tree.folder)
        self._reached: set[str] = set()
        self._shapes: set[tuple[str, str]] = set()
        self._offers: Counter[Any] = Counter()
        self._loans: Counter[str] = Counter()
        """How many calls of each kind have been varied."""
        self._misses: Counter[str] = Counter()
        """How many calls of each kind were repeated and then found not worth varying."""
        self._near_misses: Counter[str] = Counter()
        """How many calls of each kind entered the edit and ran none of its changed lines."""
        self._spent = 0.0
        self._can_fork = True

    def offer(self, call: LiveCall, test: str, number: int) -> list[Record]:
        """Returns a record for each time that the call was made again, if it was."""
        seed, loan = f"{self._plan['seed']}{test}{number}", f"{call.entry}#{number}"
        asked = self._plan["replay"].get(test, {}).get(loan)
        try:
            if asked:
                found = self._run(call, asked, seed, _FIRST_CALL_SECONDS, _REPLAY_SECONDS)
            elif self._plan["explores"] and self._is_worth_trying(call):
                tried = self._plan["tried"].get(test, {}).get(loan, [])
                found = self._explore(call, seed, tried) if self._can_fork else [{"wants_a_fork": True}]
            else:
                return []
        except OSError:
            self._can_fork = False
            found = [] if call.entry == PROCESS or call.test else [{"wants_a_fork": True}]
        return [{"entry": call.entry, "number": number, "loan": loan, **each} for each in _flattened(found)]

    def _allowance(self) -> float:
        """Returns the seconds that varying may have used by now. The tests' own time earns more."""
        earned = self._plan["varying_seconds"] + real.process_time() / 4
        return float(min(earned, self._plan["most_varying_seconds"]))

    def _is_worth_trying(self, call: LiveCall) -> bool:
        """Says whether to repeat the call once, in order to see whether it reaches the change."""
        if call.entry == PROCESS and not self._can_run(call.arguments["command"]):
            return False
        has_hidden_inputs = bool(databases.connections() or self._taps.patches)
        if not has_hidden_inputs and self._is_left_to_the_search(call):
            return False
        if not self._has_time_for(call) or self._keeps_missing(call):
            return False
        arguments = _kind(call), real.dumps(glance(call.arguments, self._tree.is_own))
        self._offers[arguments] += 1
        return self._offers[arguments] <= (4 if has_hidden_inputs else 1)

    def _is_left_to_the_search(self, call: LiveCall) -> bool:
        """Says whether a call can be written as source, and so be varied more widely outside the tests.

        A record's declared types are known only here, and say which of its fields may be None.
        A folder has its files only here.
        """
        if call.is_request or call.entry in self._plan["only_live"] or self._plan["is_application"]:
            return False
        given = [value for name, value in call.arguments.items() if name != "self"]
        if any(library_objects.is_record(each) or disk_edits.on_disk(each) == "folder" for each in given):
            return False
        return self._can_write([*call.arguments.values()])

    def _has_time_for(self, call: LiveCall) -> bool:
        """Says whether the allowance permits this call. A changed function's first may overdraw it."""
        kind = _kind(call)
        is_first = call.entry in self._plan["changed"] and not self._loans[kind] and self._misses[kind] < 3
        return bool(self._spent <= (self._plan["most_varying_seconds"] if is_first else self._allowance()))

    def _keeps_missing(self, call: LiveCall) -> bool:
        """Says whether calls of this kind have so often been of no use that this one will be none either."""
        kind = _kind(call)
        has_nothing_to_reach = call.is_request or self._goals <= self._reached
        return has_nothing_to_reach and self._misses[kind] > 2 + 4 * self._loans[kind]

    def _can_run(self, command: Any) -> bool:
        """Says whether a command is a Python program that a fork can run within itself."""
        return self._can_fork and not self._plan["in_place"] and bool(programs.first_argument(command))

    def _explore(self, call: LiveCall, seed: str, tried: list[Variation]) -> list[Record]:
        """Repeats the call as it is, and varies it if it reaches the change in a new way or comes early."""
        kind = _kind(call)
        limit = self._plan["loan_seconds"] if call.test else _FIRST_CALL_SECONDS
        found = self._run(call, [[]], seed, limit, limit)
        if not found or not self._reaches(found[0]):
            self._misses[kind] += 1
            return []
        seconds = self._seconds_for(call, found[0])
        if not seconds:
            self._misses[kind] += 1
            return found
        return [*found, *self._vary(call, found[0], seed, tried, seconds)]

    def _seconds_for(self, call: LiveCall, record: Record) -> float:
        """Returns how long to vary a call that had to do with the change, and counts the loan if it is one.

        A later call may run the changed lines, so of those that pass them by only one is varied, briefly.
        """
        kind, seconds = _kind(call), float(self._plan["loan_seconds"])
        if self._plan["waits_for_goals"] and self._goals and self._goals.isdisjoint(record["marks"]):
            self._near_misses[kind] += 1
            return seconds / 2 if self._near_misses[kind] == 1 and self._comes_early(call) else 0
        if not (self._goes_a_new_way(call, record) or self._comes_early(call)):
            return 0
        self._loans[kind] += 1
        return seconds

    def _goes_a_new_way(self, call: LiveCall, record: Record) -> bool:
        """Says whether a call ran new parts of the change, sent other fields or had a new kind of outcome."""
        is_new = self._note(record)
        # A branch may lie in a query or a template, where only what comes of the call shows it.
        shape = _kind(call), f"{_fields(call)} {_shape(record)}"
        has_new_shape = shape not in self._shapes and self._goals <= self._reached
        self._shapes.add(shape)
        return is_new or has_new_shape

    def _comes_early(self, call: LiveCall) -> bool:
        """Says whether the call is among the first of its kind, which are varied whatever they do."""
        loans, has_time = self._loans[_kind(call)], self._spent < 0.6 * self._allowance()
        if call.entry in self._plan["changed"]:
            return not loans or (loans < 3 and has_time)
        return not loans and has_time

    def _vary(
        self, call: LiveCall, record: Record, seed: str, tried: list[Variation], total: float
    ) -> list[Record]:
        """Changes one thing at a time, for `total` seconds. One that opens a branch is paired with others."""
        variations = self._survey(call, record)
        steps = [each[0] for each in variations if len(each) == 1 and each != [AGAIN]]
        record["variable"] = bool(steps)
        seconds = max(_LEAST_LIMIT, 6 * record["seconds"])
        untried = [each for each in variations if each not in tried]
        singles = self._run(call, untried[:_MOST_VARIATIONS], seed, seconds, total)
        openers = [each["variation"] for each in singles if self._note(each)][:_MOST_FOLLOWED]
        pairs = [
            [*first, step]
            for step in steps[:_MOST_SECOND_STEPS]
            for first in openers
            if all(step["path"] != each["path"] for each in first)
        ]
        doubles = self._run(call, pairs, seed, seconds, total / 2)
        for each in doubles:
            self._note(each)
        return [*singles, *doubles]

    def _reaches(self, record: Record) -> bool:
        """Says whether a repeated call had to do with the change."""
        is_compared_anyway = self._plan["inert"] and "marks" in record
        return is_compared_anyway or not self._triggers.isdisjoint(record.get("marks", ()))

    def _note(self, record: Record) -> bool:
        """Says whether the call ran something of the changed code that no borrowed call has."""
        marks = set(record.get("marks", ()))
        is_new = not marks <= self._reached
        self._reached |= marks
        return is_new

    def _survey(self, call: LiveCall, record: Record) -> list[Variation]:
        """Lists the call's variations. Looking for them may load rows, so that too is done in a fork."""
        again = _leaves_state(call, record) and not self._plan["in_place"]

        def work(send: Send) -> None:
            if call.test:
                self._repeater.settle_in_fork(call)
                self._repeater.run(call, [], "", _FIRST_CALL_SECONDS)
            send({"found": Survey(call, self._tree, self._plan["hints"], record).variations(again=again)})

        return [variation for each in self._isolated(work) for variation in each["found"]]

    def _run(
        self, call: LiveCall, variations: list[Variation], seed: str, limit: float, total: float
    ) -> list[Record]:
        """Makes the varied calls, each within `limit` seconds and all within `total`.

        One fork serves for as many of them as leave it clean.
        """
        found: list[Record] = []
        until = self._spent + total

        def work(send: Send) -> None:
            in_place = self._plan["in_place"]
            deadline = real.process_time() + until - self._spent
            if not in_place:
                self._repeater.settle_in_fork(call)
            for variation in variations[len(found) :]:
                own = with_copies(call) if in_place else call
                record, is_clean = self._repeater.run(own, variation, seed, limit)
                send({**record, "variation": variation})
                if self._plan["singly"] or not is_clean or real.process_time() > deadline:
                    break

        while len(found) < len(variations) and self._spent < until:
            found += self._isolated(work) or [{"skipped": True, "slow": True, "variation": []}]
            if sum(map(_ran_out_of_time, found)) >= _MOST_TIMEOUTS:
                break
        return [each for each in found if "skipped" not in each]

    def _isolated(self, work: Callable[[Send], None]) -> list[Any]:
        """Does the work in a fork if the plan allows one, counts its time, and returns what it sent."""
        started = real.thread_time()
        sent: list[Any] = []
        if self._plan["in_place"]:
            work(sent.append)
        else:
            sent, seconds = in_fork(work, self._folders)
            self._spent += seconds
        self._spent += real.thread_time() - started
        return sent


class TestExplorer(Explorer):
    """Varies whole tests, with an allowance of its own: the first few quick ones that name the change."""

    def _is_worth_trying(self, call: LiveCall) -> bool:
        if self._plan["in_place"] or not self._can_fork or self._spent > self._plan["test_varying_seconds"]:
            return False
        kind = _kind(call)
        if self._loans[kind] >= _MOST_TESTS_VARIED or self._misses[kind] >= _MOST_TESTS_PASSED_OVER:
            return False
        names, leading = call.test.function.__code__.co_names, self._plan["leading_names"]
        return leading is None or not set(names).isdisjoint(leading)

    def _comes_early(self, call: LiveCall) -> bool:
        return self._loans[_kind(call)] < 2

    def _reaches(self, record: Record) -> bool:
        return not _ran_out_of_time(record) and super()._reaches(record)


def _flattened(records: list[Record]) -> Iterator[Record]:
    """Yields each record, and after that of a varied test those of the watched calls within it."""
    for record in records:
        inner_calls = record.pop("inner_calls", [])
        yield record
        if record.get("variation"):
            yield from ({**each, "variation": record["variation"]} for each in inner_calls)


def _ran_out_of_time(record: Record) -> bool:
    """Says whether a repeated call was cut short."""
    return "slow" in record or "timeout" in record.get("steps", [{}])[0]


def _leaves_state(call: LiveCall, record: Record) -> bool:
    """Says whether a second call may meet something that this one left."""
    is_hidden = WITHIN in call.entry or call.entry in ("client:post", "client:put", "client:delete")
    is_written = record["effects"].keys() & {"rows", "files"} or any(record["tables"].values())
    return bool(is_hidden or is_written or (record["state"] and not call.is_request))


def _shape(record: Record) -> str:
    """Sums up a call by its yes or no, and by the columns that it wrote."""
    value = record["steps"][0].get("value")
    names = re.findall(r'\["(\w+)",', real.dumps(record["effects"].get("rows")))
    return repr([value if type(value) is bool else value is None, sorted(set(names))])


def _fields(call: LiveCall) -> list[str]:
    """Names the fields that a request sends."""
    bodies = (call.arguments.get(name) for name in FIELDS_OF_A_REQUEST if call.is_request)
    return sorted(str(key) for body in bodies if type(body) is dict for key in body)


def _kind(call: LiveCall) -> str:
    """Names the function that is called. Requests to one view are of one kind."""
    url = re.sub(r"\d+|\?.*", "", str(call.arguments.get("url", ""))) if call.is_request else ""
    return f"{call.entry} {url}"
