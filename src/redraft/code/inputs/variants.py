"""Varies the calls that someone wrote in one thing each: an argument, a class, the dates or the time zone."""

import ast
import datetime
import math
import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from functools import partial

from redraft.code.inputs import generate
from redraft.code.inputs.callee import Callee
from redraft.code.inputs.calls import Calls
from redraft.code.watching.cases import ALLOWED, DOUBTFUL, NEW_YEAR, WILD, ZONES, Case, Names
from redraft.code.watching.spots import Spot, container_source, replaced, spots, with_number
from redraft.text.python.source import walk
from redraft.text.python.tree import PythonTree

_MOST_CASES, _MOST_MADE, _MOST_LISTS = 14, 260, 40
# Most numbers count something, so a negative one matters only where the code has a branch for it.
_EDGE_NUMBERS = {0: DOUBTFUL, 1: DOUBTFUL, -1: WILD}
_EDGE_DAYS = (NEW_YEAR, datetime.date(2021, 1, 1), datetime.date(2024, 2, 29), datetime.date(2023, 1, 31))
# A day as it is written in a text, or in a call of `date` or `datetime`.
_DAY = re.compile(r"(?:(?<!\d)(?=\d{4}-\d\d-\d\d)|(?<=date\()|(?<=datetime\())(\d{4})(-|, )(\d\d?)\2(\d\d?)")
_EMPTIES = {
    r"(?i)list|sequence|iterable|collection|matrix": "[]",
    r"(?i)dict|mapping": "{}",
    r"(?i)tuple": "()",
    r"(?i)set": "set()",
    r"str": "''",
    r"bytes": "b''",
    r"int|float": "0",
}


def with_other_arguments(calls: Calls, cases: Sequence[Case], parameters: Collection[str]) -> list[Case]:
    """Varies the cases in those parameters.

    A test builds good objects, but seldom passes the option that matters.
    """
    found = [variant for case in _spread(cases) for variant in _argument_variants(calls, case, parameters)]
    return _spread(found, _MOST_MADE)


def with_other_lists(cases: Sequence[Case]) -> list[Case]:
    """Varies each list in the cases: an item is repeated, or a number among its words is put at an edge.

    Random mutation does both, but seldom to a test's own call, whose other arguments fit the list.
    """
    found = []
    for case in _spread([case for case in cases if not case.new_only]):
        for index, line in enumerate(case.lines):
            for varied, standing in _list_variants(line):
                found.append(case.variant((*case.lines[:index], varied, *case.lines[index + 1 :]), standing))
    return _spread(found, _MOST_LISTS)


def _list_variants(line: str) -> Iterator[tuple[str, int]]:
    """Yields the line with one of its lists varied, and the standing of that input. Rows are left alone."""
    for spot in spots(line):
        if spot.kind == "List" and spot.value and spot.standing == ALLOWED:
            yield replaced(line, spot, container_source("List", [spot.value[0], *spot.value])), DOUBTFUL
            yield from _with_edge_numbers(line, spot)


def _with_edge_numbers(line: str, words: Spot) -> Iterator[tuple[str, int]]:
    """Yields the line with 0, 1 or -1 for each number that a list has as text, as a command line does."""
    for spot in spots(line):
        if spot.kind == "str" and words.start < spot.start < words.end and repr(spot.value) in words.value:
            for number, standing in _EDGE_NUMBERS.items():
                if word := with_number(spot.value, number):
                    yield replaced(line, spot, repr(word)), standing


def with_a_subclass(cases: Sequence[Case], name: str) -> Iterator[Case]:
    """Yields the cases with a subclass in a class's place: at every use, at the first, and at the last."""
    use = re.compile(rf"(?<![\w.'\"]){re.escape(name)}(?=[(.])")
    for case in _spread([case for case in cases if any(map(use.search, case.lines))]):
        text = "\0".join(case.lines)
        starts = [found.start() for found in use.finditer(text)]
        first, last = (f"{text[:start]}Sub{text[start:]}" for start in (starts[0], starts[-1]))
        for varied in dict.fromkeys((use.sub(f"Sub{name}", text), first, last)):
            yield case.variant((f"class Sub{name}({name}): pass", *varied.split("\0")), DOUBTFUL)


def in_other_zones(cases: Sequence[Case], names: Names) -> Iterator[Case]:
    """Yields the cases in other time zones, since in UTC local and universal time cannot be told apart."""
    for zone in ZONES:
        setting = f"{names.of('os')}.environ['TZ'] = {zone}; {names.of('time')}.tzset()"
        for case in _spread(cases):
            yield case.variant((setting, *case.lines))


def on_other_days(cases: Sequence[Case]) -> list[Case]:
    """Moves all the dates of each case together, so that its first lies at the edge of a year or a month."""
    found = []
    for case in _spread([case for case in cases if any(map(_DAY.search, case.lines))]):
        first = next(filter(None, map(_DAY.search, case.lines)))
        with suppress(ValueError, OverflowError):
            for edge in _EDGE_DAYS:
                move = partial(_moved_day, edge - _day(first))
                found.append(case.variant(tuple(_DAY.sub(move, line) for line in case.lines), DOUBTFUL))
    return found


def _day(written: re.Match[str]) -> datetime.date:
    return datetime.date(*map(int, written.group(1, 3, 4)))


def _moved_day(offset: datetime.timedelta, written: re.Match[str]) -> str:
    """Writes a later or an earlier day in the same form."""
    day = _day(written) + offset
    return day.isoformat() if written[2] == "-" else f"{day.year}, {day.month}, {day.day}"


def with_iterators(calls: Calls, cases: Sequence[Case], new: PythonTree) -> list[Case]:
    """Varies the cases by passing an iterator for a list, where the callee claims to take any iterable."""
    found = []
    for case in cases:
        *set_up, line = case.lines
        for callee, call in calls.called_in(line)[:1]:
            if _takes_iterables(callee, new):
                found += [case.variant((*set_up, each), DOUBTFUL) for each in _wrapped_in_iter(line, call)]
    return _spread(found, _MOST_MADE // 2)


def _takes_iterables(callee: Callee, new: PythonTree) -> bool:
    """Says whether a callee's source speaks of iterables, or either version copies an argument first."""
    old_text = callee.place.part.text
    twin = new.find(callee.place.path, callee.place.part.name, hops=0)
    copies = re.compile(rf"\b(?:tuple|list|iter)\((?:{'|'.join(callee.function.every_name)})\)")
    is_copied = copies.search(old_text) or (twin and copies.search(twin.part.text))
    return bool(is_copied or re.search(r"[Ii]terable|[Ii]terator", old_text))


def _wrapped_in_iter(line: str, call: ast.Call) -> Iterator[str]:
    """Yields the line once for each list, tuple or range that the call passes, with `iter` around that."""
    for node in (*call.args, *(keyword.value for keyword in call.keywords)):
        source = ast.get_source_segment(line, node) or ""
        if re.match(r"\[|range\(|\(.*,.*\)$", source):
            before, after = line.encode()[: node.col_offset], line.encode()[node.end_col_offset :]
            yield f"{before.decode()}iter({source}){after.decode()}"


def _spread(cases: Sequence[Case], most: int = _MOST_CASES) -> list[Case]:
    """Picks at most that many of the cases, at even steps."""
    return list(cases[:: math.ceil(len(cases) / most) or 1])


def _argument_variants(calls: Calls, case: Case, parameters: Collection[str]) -> Iterator[Case]:
    """Yields the case once for each edge value of each of those parameters, in any of its calls."""
    for index, line in enumerate(case.lines):
        for callee, call in calls.called_in(line)[:4]:
            for name in [name for name in callee.function.every_name if name in parameters]:
                standing = ALLOWED if callee.function.parameter(name).annotation else DOUBTFUL
                for value in _edge_values(callee, name):
                    lines = list(case.lines)
                    lines[index] = _with_argument(line, call, callee, name, value)
                    yield case.variant(tuple(lines), standing)


def _edge_values(callee: Callee, name: str) -> Iterator[str]:
    """Yields as source a parameter's empty value, None if it is declared, and two values for an option."""
    annotation = callee.function.parameter(name).annotation
    shapes = callee.options.get(name, [])[:1]
    kind = ast.unparse(annotation) if annotation else "".join(shape.kind for shape in shapes)
    empties = [(found.start(), empty) for form, empty in _EMPTIES.items() if (found := re.search(form, kind))]
    if empties:
        # The outermost type is named first.
        yield min(empties)[1]
    if "None" in kind or "Optional" in kind:
        yield "None"
    if shapes and callee.function.default(name) is not None:
        yield from (repr(generate.value_of_shape(shapes[0], turn)) for turn in (1, 4))


def _with_argument(line: str, call: ast.Call, callee: Callee, name: str, value: str) -> str:
    """Rewrites a line so that one of its calls passes the source `value` for the named parameter."""
    # The tree that `call` belongs to is shared, so the line is parsed again.
    tree, source = ast.parse(line), ast.Name(value)
    calls = {
        (node.col_offset, node.end_col_offset): node for node in walk(tree) if isinstance(node, ast.Call)
    }
    own = calls[call.col_offset, call.end_col_offset]
    if name in callee.function.names[: len(own.args)]:
        own.args[callee.function.names.index(name)] = source
    else:
        own.keywords = [*(each for each in own.keywords if each.arg != name), ast.keyword(name, source)]
    return ast.unparse(tree)
