"""Lists the steps by which a live call can be varied, led by what the changed code reads and compares."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import combinations, islice
from types import ModuleType
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from . import library_objects, programs
from .boundaries import Boundaries
from .cases import ALLOWED, DOUBTFUL, WILD, ZONES
from .live_calls import PROCESS, LiveCall
from .loading import LoadedTree, Record
from .slots import FIELDS_OF_A_REQUEST, Slot, Slots, admits_none, in_turn, repeated
from .stored_rows import StoredRows
from .substitutes import Substitutes, is_table
from .variation_steps import AGAIN, DROP, ENVIRONMENT, TEST_INPUT, ZONE, Step

_MOST_SLOTS, _MOST_AGAIN, _MOST_OF_A_SOURCE = 80, 3, 10
# A slot that the changed statements do not name gets so many times fewer turns.
_SLOWER = 2.5


class Survey:
    """Lists the variations of one live call, the likeliest to show a difference first."""

    def __init__(self, call: LiveCall, tree: LoadedTree, hints: dict[str, Any], record: Record) -> None:
        """`record` is that of the call as it is."""
        self._call, self._hints, self._lengths = call, hints, record["lengths"]
        self._substitutes = Substitutes(hints, record["compared"])
        # A key may reach the changed code in a variable, as in `if self.key in record`.
        keys = {left for left, _ in record["compared"] if type(left) is str}
        self._stakes = {*hints["stakes"], *keys}
        self._slots = Slots(tree, hints, self._substitutes, self._stakes, is_request=call.is_request)
        self._reads = set(hints["reads"])

    def variations(self, *, again: bool) -> list[list[Step]]:
        """Takes the slots in turn, so that a short list still tries each."""
        with suppress(Exception):
            library_objects.flush_sessions(self._call.arguments.values())
        slots = list(islice(in_turn(self._sources()), _MOST_SLOTS))
        beside = [slot.value for slot in slots]
        shared = [slot for slot in slots if not self._is_new_parameter(slot)]
        ranked = list(self._on_boundaries(Boundaries(shared, self._stakes, self._lengths), again))
        if not self._call.test:
            ranked += _ranked([_exchanges(shared), self._to_other_routes()])
            stored = StoredRows(self._substitutes, self._reads, self._stakes, self._slots.held_rows)
            slots += islice(in_turn(stored.cells()), _MOST_SLOTS)
            ranked += _ranked(stored.whole_rows())
        if self._hints["minds_time"]:
            slots.insert(0, Slot([ZONE], "", options=ZONES))
        for order, slot in enumerate(slots):
            pace = self._pace(slot)
            for turn, step in enumerate(self._steps_of(slot, beside), 1):
                if self._is_new_parameter(slot):
                    step["is_new"] = True
                ranked.append((turn * pace, order, [step]))
                if again and turn <= _MOST_AGAIN and step["path"][0] in self._call.arguments:
                    ranked.append((1.4 * turn * pace, order, [AGAIN, step]))
        return [steps for *_, steps in sorted(ranked, key=lambda each: each[:2])]

    def _sources(self) -> list[Iterator[Slot]]:
        """Lists the call's slots, one iterator for each argument or other input."""
        if self._call.test:
            return list(self._of_test())
        given = self._of_request() if self._call.is_request else self._of_arguments()
        return [*given, *self._of_surroundings()]

    def _pace(self, slot: Slot) -> float:
        """Returns how long a slot waits between its turns. A whole frame changes much, so it leads."""
        if is_table(slot.value):
            return 0.9
        is_at_stake = slot.name.lstrip("_") in self._stakes or not (slot.name or self._call.test)
        return 1 if is_at_stake else _SLOWER

    def _of_test(self) -> Iterator[Iterator[Slot]]:
        """Yields the slots of each literal, list and frame that the test builds.

        Most of a test's texts are names and keys, so one is varied only if the changed code names it.
        """
        for place, (name, value) in self._call.test.inputs.items():
            is_data = type(value) in (bool, int, float, list, dict) or is_table(value)
            if is_data or (type(value) is str and name in self._stakes):
                yield self._slots.within(Slot([TEST_INPUT, place], name, value))

    def _on_boundaries(self, boundaries: Boundaries, again: bool) -> Iterator[tuple[float, int, list[Step]]]:
        """Returns the variations that lie on the edges of the data, each after its rank."""
        sources = [boundaries.at_the_data(), boundaries.at_the_count(), boundaries.at_other_rows()]
        resized = list(boundaries.around_itself())
        if again:
            sources.append([AGAIN, *steps] for steps in ([], *boundaries.next_to_itself()))
            resized = [*([AGAIN, *steps] for steps in resized), *resized]
        return _ranked([*sources, resized])

    def _steps_of(self, slot: Slot, beside: list[Any]) -> Iterator[Step]:
        """Yields the steps to take in one slot, the likeliest to tell first."""
        values, standing = self._values_of(slot, beside)
        standing = max(standing, DOUBTFUL if self._call.test else ALLOWED)
        if self._is_json_field(slot) and slot.value is not None and not slot.may_be_none:
            # Any client can send null, and the base's own validation says whether that is handled.
            yield {"path": slot.path, "value": "None", "standing": max(standing, DOUBTFUL)}
        if slot.may_be_none and slot.value is not None:
            values.insert(0, "None")
        if slot.may_go:
            values.insert(0, DROP)
        if slot.options is None:
            for value in self._substitutes.of_other_types(slot.value):
                yield {"path": slot.path, "value": value, "standing": max(standing, DOUBTFUL)}
        if slot.options is None and self._hints["validates"] and slot.name in self._stakes:
            wrong = "'a'" if type(slot.value) in (int, float, bool) else "1"
            yield {"path": slot.path, "value": wrong, "standing": max(standing, DOUBTFUL), "is_invalid": True}
        for value in dict.fromkeys(values):
            if type(slot.value) not in (int, float, str, bool) or value != repr(slot.value):
                yield {"path": slot.path, "value": value, "standing": max(standing, _standing(slot, value))}

    def _is_json_field(self, slot: Slot) -> bool:
        """Says whether the slot is a field, at any depth, of a request's body that is sent as JSON."""
        given, body = self._call.arguments, slot.path[0]
        if not (self._call.is_request and slot.may_go):
            return False
        declared = f"{given.get('content_type')} {given.get('format')}"
        return body == "json" or (body == "data" and ("json" in declared or ["json"] in slot.path))

    def _is_new_parameter(self, slot: Slot) -> bool:
        """Says whether the slot lies in a parameter that the base's function does not have."""
        declared, name = self._hints["parameters"].get(self._call.entry), slot.path[0]
        return declared is not None and name in self._call.arguments and name not in declared

    def _values_of(self, slot: Slot, beside: list[Any]) -> tuple[list[str], int]:
        """Returns the source of each value to try in a slot, and how doubtful they are as inputs."""
        if slot.options is not None:
            return list(slot.options), slot.standing
        values: list[str] = []
        with suppress(Exception):
            values += self._substitutes.of_kind(slot.kind) if slot.value is None else ()
            values += self._substitutes.of(slot.value, beside)
        if slot.value is None and not values and slot.name in self._hints["stakes"]:
            # Nothing says what it takes, so these can reach a line and cannot show a fault.
            return ["0", "''", "1", "'a'"], WILD
        return values, slot.standing

    def _of_arguments(self) -> Iterator[Iterator[Slot]]:
        """Yields, for each argument of the call, its own slot and those of its parts."""
        declared = self._hints["parameters"].get(self._call.entry, {})
        for name, value in self._call.arguments.items():
            kind = declared.get(name, "")
            may_be_none = admits_none(kind) if kind else name in self._hints["nullable"]
            yield self._slots.within(Slot([name], name, value, kind, may_be_none))

    def _of_surroundings(self) -> Iterator[Iterator[Slot]]:
        """Yields the mocks that the test has put in place, switches among the settings, and variables."""
        for name, value in self._call.surroundings.items():
            if "unittest.NonCallableMock" in library_objects.lineage(type(value)):
                yield self._slots.within(Slot([name], name.lstrip("@"), value, options=()))
            elif isinstance(value, ModuleType) or "django.LazySettings" in library_objects.lineage(
                type(value)
            ):
                flags = [each for each in sorted(self._reads) if each.isupper()]
                flags = [each for each in flags if type(getattr(value, each, None)) is bool]
                holder = Slot([name], name)
                yield (holder.part(["attribute", each], each, getattr(value, each)) for each in flags)
        options = (DROP, "'1'", "''", "'0'")
        yield (
            Slot([ENVIRONMENT, name], name, options=options, standing=DOUBTFUL)
            for name in self._hints["variables"]
        )

    def _of_request(self) -> Iterator[Iterator[Slot]]:
        """Yields the slots of a client's request or a started program: URL, fields, headers or words."""
        given = self._call.arguments
        if self._call.entry == PROCESS:
            command = given["command"]
            yield self._slots.of_command(Slot(["command"], "", command), programs.first_argument(command))
            return
        if "url" in given:
            yield self._of_url(str(given["url"]))
        for name in (*FIELDS_OF_A_REQUEST, "headers", "args", "input"):
            if given.get(name) is not None:
                yield self._slots.within(Slot([name], name, given[name]))
        yield self._of_client()

    def _of_client(self) -> Iterator[Slot]:
        """Yields the slots that sign the client out, or that change the request's method."""
        given = self._call.arguments
        # Without its cookies, a client is no longer signed in.
        for name in ("cookies", "_cookies"):
            if getattr(given["client"], name, None):
                yield Slot(["client", ["attribute", name]], "", options=("type(old)()",))
                break
        if self._hints["guards_changed"] and "url" in given:
            yield Slot(["method"], "", options=("'post'" if self._call.entry == "client:get" else "'get'",))

    def _to_other_routes(self) -> Iterator[list[Step]]:
        """Yields the request, sent to each path that an edited view had. Its prefix is a guess."""
        if not (self._call.is_request and "url" in self._call.arguments):
            return
        url = urlsplit(str(self._call.arguments["url"]))
        segments = url.path.rstrip("/").split("/")
        for prefix in ("/".join(segments[:count]) for count in range(1, len(segments) + 1)):
            for route in (each for each in self._hints["routes"] if prefix + each != url.path):
                other = url._replace(path=prefix + route, query="").geturl()
                yield [{"path": ["url"], "value": repr(other), "standing": DOUBTFUL, "is_guess": True}]

    def _of_url(self, url: str) -> Iterator[Slot]:
        """Yields the slots of a URL: its query's fields, those that it lacks, and numbers in its path."""
        whole, parts = Slot(["url"], "url"), urlsplit(url)
        fields = dict(parse_qsl(parts.query, keep_blank_values=True))
        for name, value in fields.items():
            yield whole.part(["field", name], name, value, may_go=True)
            yield whole.part(["field", name], name, options=repeated(value), standing=DOUBTFUL)
        has_fields = any(self._call.arguments.get(name) for name in FIELDS_OF_A_REQUEST)
        if self._call.entry == "client:get" and not has_fields:
            yield from self._slots.added(whole, "field", list(fields))
        for at, segment in enumerate(parts.path.split("/")):
            if segment.isdecimal():
                yield whole.part(["segment", at], "", options=("old + 1", "old + 1000"))


def _exchanges(slots: list[Slot]) -> Iterator[list[Step]]:
    """Yields variations that swap two arguments' parts of one name, so that an update goes the other way."""
    plain = [slot for slot in slots if slot.options is None and type(slot.value) in (bool, int, float, str)]
    for one, other in combinations(plain, 2):
        are_alike = one.name == other.name and type(one.value) is type(other.value)
        if are_alike and one.path[0] != other.path[0] and one.value != other.value:
            yield [
                {"path": one.path, "value": repr(other.value), "standing": DOUBTFUL},
                {"path": other.path, "value": repr(one.value), "standing": DOUBTFUL},
            ]


def _ranked(sources: Iterable[Iterable[list[Step]]]) -> Iterator[tuple[float, int, list[Step]]]:
    """Yields the first few variations of each source, after a rank that lets the sources take turns."""
    for source in sources:
        for turn, steps in enumerate(islice(source, _MOST_OF_A_SOURCE)):
            yield 1 + turn / 2, _MOST_SLOTS, steps


def _standing(slot: Slot, value: str) -> int:
    """Returns how doubtful a value is as an input.

    A made-up text or a negative number may break a rule that callers keep, and so is doubtful.
    """
    is_odd = value == DROP or value.startswith(("-", "(", "uneven")) or type(slot.value) in (str, bytes)
    return DOUBTFUL if is_odd and slot.options is None and value != "None" else ALLOWED
