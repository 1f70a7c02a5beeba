"""Borrows a test's calls, to make them again with other inputs where the application is set up.

One tree explores: it chooses the calls and their variations. The other replays that choice. Both work in a
fork, so the test never knows. Where there is none, a run whose results nobody needs is varied in place.
"""

from __future__ import annotations

import re
import sys
from collections import Counter
from collections.abc import Callable
from typing import Any

from . import databases, programs
from .forks import Send, in_fork
from .live_calls import PROCESS, WITHIN, Call
from .loading import LoadedTree, Record
from .passive_encoding import glance
from .randomness import Randomness
from .repeater import Repeater, with_copies
from .taps import Taps
from .unpatched import real
from .variation_steps import AGAIN, Step
from .variations import Survey

Variation = list[Step]

_MOST_VARIATIONS, _MOST_FOLLOWED, _MOST_SECOND_STEPS = 60, 3, 8
_FIRST_CALL_SECONDS, _LEAST_LIMIT, _LOAN_SECONDS = 2.0, 0.3, 0.45
_MOST_TIMEOUTS = 2


class Explorer:
    def __init__(
        self,
        plan: Any,
        tree: LoadedTree,
        taps: Taps,
        randomness: Randomness,
        can_write: Callable[[list[Any]], bool],
    ) -> None:
        self._plan, self._tree, self._taps, self._can_write = plan, tree, taps, can_write
        self._repeater = Repeater(tree, taps, randomness)
        self._triggers, self._goals = set(plan["triggers"]), set(plan["goals"])
        self._folders = [real.path.realpath(each) for each in (tree.folder, _temporary_folder())]
        self._reached: set[str] = set()
        self._shapes: set[tuple[str, str]] = set()
        self._offers: Counter[Any] = Counter()
        self._loans: Counter[str] = Counter()
        self._misses: Counter[str] = Counter()
        self._spent = 0.0
        self._can_fork = True

    def offer(self, call: Call, test: str, number: int) -> list[Record]:
        """Returns a record for each time that the call was made again."""
        seed, about = f"{self._plan['seed']}{test}{number}", {"entry": call.entry, "number": number}
        asked = self._plan["replay"].get(test, {}).get(f"{call.entry}#{number}")
        try:
            if asked:
                found = self._run(call, asked, seed, _FIRST_CALL_SECONDS, 10 * _LOAN_SECONDS)
            elif self._plan["explores"] and self._is_worth_trying(call):
                found = self._explore(call, seed) if self._can_fork else [{"wants_a_fork": True}]
            else:
                return []
        except OSError:
            self._can_fork, found = False, [] if call.entry == PROCESS else [{"wants_a_fork": True}]
        return [{**about, **record} for record in found]

    def _allowance(self) -> float:
        earned = self._plan["varying_seconds"] + real.process_time() / 4
        return float(min(earned, self._plan["most_varying_seconds"]))

    def _is_worth_trying(self, call: Call) -> bool:
        if call.entry == PROCESS and not self._can_run(call.arguments["command"]):
            return False
        kind, has_rows = _kind(call), bool(databases.connections())
        is_set_up = self._plan["is_application"] or call.is_request or has_rows or bool(self._taps.patches)
        is_set_up = is_set_up or call.entry in self._plan["only_live"]
        # A call that can be written as source is varied at less cost, and more widely, outside the tests.
        if not is_set_up and self._can_write(list(call.arguments.values())):
            return False
        is_first = call.entry in self._plan["changed"] and not self._loans[kind] and self._misses[kind] < 3
        if self._spent > (self._plan["most_varying_seconds"] if is_first else self._allowance()):
            return False
        if self._misses[kind] > 2 + 4 * self._loans[kind] and (
            call.is_request or self._goals <= self._reached
        ):
            return False
        key = kind, real.dumps(glance(call.arguments, self._tree.is_own))
        self._offers[key] += 1
        return self._offers[key] <= (4 if has_rows or self._taps.patches else 1)

    def _can_run(self, command: Any) -> bool:
        """A program takes over the process that it runs in, and so needs a fork."""
        return self._can_fork and not self._plan["in_place"] and bool(programs.first_argument(command))

    def _explore(self, call: Call, seed: str) -> list[Record]:
        """Repeats the call as it is, and varies it if it reaches the change in a new way or comes early."""
        kind = _kind(call)
        found = self._run(call, [[]], seed, _FIRST_CALL_SECONDS, _LOAN_SECONDS)
        if not found or not self._reaches(found[0]):
            self._misses[kind] += 1
            return []
        is_new = self._note(found[0])
        # A branch may lie in a query or a template, where only what comes of the call shows it.
        shape = kind, _shape(found[0])
        is_new = is_new or (shape not in self._shapes and self._goals <= self._reached)
        self._shapes.add(shape)
        wanted = 3 if call.entry in self._plan["changed"] else 1
        is_early = self._loans[kind] < wanted and self._spent < 0.6 * self._allowance()
        if not (is_new or is_early or (call.entry in self._plan["changed"] and not self._loans[kind])):
            self._misses[kind] += 1
            return found
        self._loans[kind] += 1
        variations = self._survey(call, found[0])
        steps = [each[0] for each in variations if len(each) == 1 and each != [AGAIN]]
        found[0]["variable"] = bool(steps)
        seconds = max(_LEAST_LIMIT, 6 * found[0]["seconds"])
        singles = self._run(call, variations[:_MOST_VARIATIONS], seed, seconds, _LOAN_SECONDS)
        # A step that opens a new branch is a start for more.
        openers = [each["variation"] for each in singles if self._note(each)][:_MOST_FOLLOWED]
        pairs = [
            [*first, step]
            for step in steps[:_MOST_SECOND_STEPS]
            for first in openers
            if all(step["path"] != each["path"] for each in first)
        ]
        doubles = self._run(call, pairs, seed, seconds, _LOAN_SECONDS / 2)
        for each in doubles:
            self._note(each)
        return [*found, *singles, *doubles]

    def _reaches(self, record: Record) -> bool:
        is_compared_anyway = self._plan["inert"] and "marks" in record
        return is_compared_anyway or not self._triggers.isdisjoint(record.get("marks", ()))

    def _note(self, record: Record) -> bool:
        """Says whether the call ran something of the changed code that no borrowed call has."""
        marks = set(record.get("marks", ()))
        is_new = not marks <= self._reached
        self._reached |= marks
        return is_new

    def _survey(self, call: Call, record: Record) -> list[Variation]:
        again = _leaves_state(call, record) and not self._plan["in_place"]

        def work(send: Send) -> None:
            send({"found": Survey(call, self._tree, self._plan["hints"], record).variations(again=again)})

        return [variation for each in self._isolated(work) for variation in each["found"]]

    def _run(
        self, call: Call, variations: list[Variation], seed: str, limit: float, total: float
    ) -> list[Record]:
        """One fork serves for as many variations as leave it clean."""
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
            if (
                sum("slow" in each or "timeout" in each.get("steps", [{}])[0] for each in found)
                >= _MOST_TIMEOUTS
            ):
                break
        return [each for each in found if "skipped" not in each]

    def _isolated(self, work: Callable[[Send], None]) -> list[Any]:
        started = real.thread_time()
        sent: list[Any] = []
        if self._plan["in_place"]:
            work(sent.append)
        else:
            sent, seconds = in_fork(work, self._folders)
            self._spent += seconds
        self._spent += real.thread_time() - started
        return sent


def _leaves_state(call: Call, record: Record) -> bool:
    """Says whether a second call may meet something that this one left."""
    is_hidden = WITHIN in call.entry or call.entry in ("client:post", "client:put", "client:delete")
    is_written = record["effects"].keys() & {"rows", "files"} or any(record["tables"].values())
    return bool(is_hidden or is_written or (record["state"] and not call.is_request))


def _shape(record: Record) -> str:
    """Sums up a call by its yes or no, and by the columns that it wrote."""
    value = record["steps"][0].get("value")
    names = re.findall(r'\["(\w+)",', real.dumps(record["effects"].get("rows")))
    return repr([value if type(value) is bool else value is None, sorted(set(names))])


def _kind(call: Call) -> str:
    """Requests to one view are of one kind."""
    url = re.sub(r"\d+|\?.*", "", str(call.arguments.get("url", ""))) if call.is_request else ""
    return f"{call.entry} {url}"


def _temporary_folder() -> str:
    return str(real.environ.get("TMPDIR") or ("/tmp" if sys.platform != "win32" else real.getcwd()))
