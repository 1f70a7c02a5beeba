"""A run of the project's tests under the watcher, and the reading of what the watcher sent."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from redraft.code.watching.cases import Case
from redraft.code.watching.live_calls import PROCESS

FOLDER = Path(__file__).parents[1] / "watching"
"""The watcher's source, which runs next to the tests."""

MALFORMED = (LookupError, TypeError, ValueError, AttributeError)
"""What reading a report may raise. It comes from a process that ran the project's code."""

Record = dict[str, Any]


@dataclass(frozen=True)
class Watched:
    """One run of tests on one tree."""

    records: Sequence[Any] = ()
    """All that the watcher sent, in order, as unchecked JSON."""
    passed: frozenset[str] = frozenset()
    failed: frozenset[str] = frozenset()


class RunTests(Protocol):
    """Runs the project's tests on one side under a plan, and returns what the watcher sent."""

    async def __call__(
        self, side: int, plan: Any, only: Collection[str] | None = None, *, again: int = 0
    ) -> Watched:
        """Runs the same test files on either side. With `again`, a run that is remembered will not do."""


class CallKey(NamedTuple):
    """Finds the same call in another run."""

    test: str
    process: int
    """Counts a test's records, since each of its child processes sends one."""
    entry: str
    number: int
    variation: str | None
    """The steps of a repeat, as text. The test's own call has None."""


@dataclass
class Sightings:
    """What the watcher saw in one run."""

    marks: dict[str, set[str]] = field(default_factory=dict)
    opened: dict[str, set[str]] = field(default_factory=dict)
    """By test, in the order in which the tests ran."""
    marks_of_children: dict[str, set[str]] = field(default_factory=dict)
    """By test, what ran in the processes that it started."""
    marks_of_imports: dict[str, set[str]] = field(default_factory=dict)
    """By file of tests, what ran as it was imported."""
    marks_outside: set[str] = field(default_factory=set)
    opened_outside: set[str] = field(default_factory=set)
    """On import, or as the application was set up."""
    calls: dict[CallKey, Record] = field(default_factory=dict)
    cases: list[Case] = field(default_factory=list)
    """The calls that could be written as source."""
    names: dict[str, list[str]] = field(default_factory=dict)
    want_a_fork: list[str] = field(default_factory=list)
    """The tests with calls that were worth varying, where no process could be forked."""
    django_settings: str = ""

    @classmethod
    def of(cls, watched: Watched) -> "Sightings":
        """Reads the watcher's records of one run. A record that is malformed is passed over."""
        found, processes = cls(), Counter[str]()
        for record in watched.records:
            with suppress(*MALFORMED):
                if "outside" in record:
                    found.marks_outside.update(map(str, record["outside"]["marks"]))
                    found.opened_outside.update(map(str, record["outside"]["opened"]))
                elif "import" in record:
                    name = str(record["import"])
                    found.marks_of_imports[name.partition("::")[0]] = set(map(str, record["marks"]))
                    found._add_calls(name, 1, record["calls"])
                else:
                    test = str(record["test"])
                    processes[test] += 1
                    found._add(test, processes[test], record)
        return found

    def _add(self, test: str, process: int, record: Record) -> None:
        """Takes in the record of one process of a test."""
        # A test's own record comes after those of its children.
        self.marks_of_children[test] = set(self.marks.get(test, ()))
        self.marks.setdefault(test, set()).update(map(str, record["marks"]))
        self.opened.setdefault(test, set()).update(map(str, record["opened"]))
        self.django_settings = str(record["settings"] or self.django_settings)
        self.names = read_names(record["names"]) | self.names
        self.cases += map(read_case, record["cases"])
        self._add_calls(test, process, record["calls"])

    def _add_calls(self, test: str, process: int, calls: list[Record]) -> None:
        """Files the records of calls under their keys, and notes a test whose calls wanted a fork."""
        for call in calls:
            if "wants_a_fork" in call:
                self.want_a_fork += [] if test in self.want_a_fork else [test]
                continue
            variation = repr(call["variation"]) if "variation" in call else None
            key = CallKey(test, process, str(call["entry"]), int(call["number"]), variation)
            self.calls[key] = {**call, "marks": frozenset(map(str, call["marks"]))}

    def marks_of_scripts(self) -> defaultdict[str, set[str]]:
        """Returns by test what ran in the scripts that it started. Only their repeats in a fork show that."""
        found = defaultdict[str, set[str]](set)
        for key, record in self.calls.items():
            if key.entry == PROCESS and record.get("variation") == []:
                found[key.test] |= record["marks"]
        return found

    @property
    def all_opened(self) -> set[str]:
        """Gives every file of the tree that the run read."""
        return self.opened_outside.union(*self.opened.values())


def read_names(data: Any) -> dict[str, list[str]]:
    """Reads the table of names that recorded cases use, from the watcher's unchecked JSON."""
    return {str(spelt): [str(place[0]), str(place[1])] for spelt, place in data.items()}


def read_case(data: Any) -> Case:
    """Reads a recorded case from the watcher's unchecked JSON."""
    lines, entry, origin, standing, given, varied, new_only, seconds = data
    return Case(
        tuple(map(str, [lines[0], *lines[1:]])),
        str(entry),
        str(origin),
        int(standing),
        given=bool(given),
        varied=bool(varied),
        new_only=bool(new_only),
        seconds=min(float(seconds), 5),
    )
