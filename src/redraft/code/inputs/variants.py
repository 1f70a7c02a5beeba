"""Calls that someone wrote, each with one thing otherwise: an argument, or the class of its objects."""

import ast
import re
from collections.abc import Collection, Iterator, Sequence

from redraft.code.inputs import generate
from redraft.code.inputs.callee import Callee
from redraft.code.inputs.calls import Calls
from redraft.code.watching.cases import ALLOWED, DOUBTFUL, ZONES, Case, Names
from redraft.text.python.source import walk

_MOST_CASES, _MOST_MADE = 14, 260
_EMPTIES = {
    r"(?i)list|sequence|iterable|collection|matrix": "[]",
    r"(?i)dict|mapping": "{}",
    r"(?i)tuple": "()",
    r"(?i)set": "set()",
    r"str": "''",
    r"bytes": "b''",
    r"int|float": "0",
}


def with_other_arguments(calls: Calls, cases: Sequence[Case], names: Collection[str]) -> list[Case]:
    """A test builds the objects that no generator could, but seldom passes the option that matters."""
    found = [each for case in _spread(cases) for each in _crossed(calls, case, names)]
    return _spread(found, _MOST_MADE)


def with_a_subclass(cases: Sequence[Case], name: str) -> Iterator[Case]:
    """For all of the class's objects in a case, for its first, and for its last."""
    used = re.compile(rf"(?<![\w.'\"]){re.escape(name)}(?=[(.])")
    for case in _spread([case for case in cases if any(map(used.search, case.lines))]):
        first, *rest = used.split("\0".join(case.lines))
        for chosen in dict.fromkeys((range(len(rest)), range(1), range(len(rest) - 1, len(rest)))):
            text = first + "".join(f"{'Sub' * (n in chosen)}{name}{each}" for n, each in enumerate(rest))
            yield _varied(case, (f"class Sub{name}({name}): pass", *text.split("\0")), DOUBTFUL)


def in_other_zones(cases: Sequence[Case], names: Names) -> Iterator[Case]:
    """Tests run in UTC, where local time and universal time cannot be told apart."""
    for zone in ZONES:
        setting = f"{names.of('os')}.environ['TZ'] = {zone}; {names.of('time')}.tzset()"
        for case in _spread(cases):
            yield _varied(case, (setting, *case.lines), ALLOWED)


def with_iterators(calls: Calls, cases: Sequence[Case]) -> list[Case]:
    """What speaks of iterables, or copies its argument first, must cope with one that can be read once."""
    found = []
    for case in cases:
        line = case.lines[-1]
        for callee, call in calls.called_in(line)[:1]:
            copied = rf"\b(?:tuple|list|iter)\((?:{'|'.join(callee.function.every_name)})\)"
            if not re.search(rf"[Ii]terable|[Ii]terator|{copied}", callee.place.part.text):
                continue
            for node in (*call.args, *(each.value for each in call.keywords)):
                source = ast.get_source_segment(line, node) or ""
                if re.match(r"\[|range\(|\(.*,.*\)$", source):
                    start, end = line.encode()[: node.col_offset], line.encode()[node.end_col_offset :]
                    once = f"{start.decode()}iter({source}){end.decode()}"
                    found.append(_varied(case, (*case.lines[:-1], once), DOUBTFUL))
    return _spread(found, _MOST_MADE // 2)


def _spread(cases: Sequence[Case], most: int = _MOST_CASES) -> list[Case]:
    return list(cases[:: -(-len(cases) // most) or 1])


def _varied(case: Case, lines: tuple[str, ...], standing: int) -> Case:
    return case._replace(
        lines=lines, standing=max(case.standing, standing), given=False, varied=True, seconds=0
    )


def _crossed(calls: Calls, case: Case, names: Collection[str]) -> Iterator[Case]:
    for at, line in enumerate(case.lines):
        for callee, call in calls.called_in(line)[:4]:
            for name in (name for name in callee.function.every_name if name in names):
                for value, standing in _values(callee, name):
                    lines = (
                        *case.lines[:at],
                        _replaced(line, call, callee, name, value),
                        *case.lines[at + 1 :],
                    )
                    yield _varied(case, lines, standing)


def _values(callee: Callee, name: str) -> Iterator[tuple[str, int]]:
    annotation = callee.function.parameter(name).annotation
    shapes = callee.options.get(name, [])[:1]
    kind = ast.unparse(annotation) if annotation else "".join(shape.kind for shape in shapes)
    standing = ALLOWED if annotation else DOUBTFUL
    signs = [(sign.start(), empty) for form, empty in _EMPTIES.items() if (sign := re.search(form, kind))]
    if signs:
        yield min(signs)[1], standing
    if "None" in kind or "Optional" in kind:
        yield "None", standing
    if callee.function.default(name) is not None:
        yield from (
            (repr(generate.value_of_shape(shape, turn)), standing) for shape in shapes for turn in (1, 4)
        )


def _replaced(line: str, call: ast.Call, callee: Callee, name: str, value: str) -> str:
    tree, given = ast.parse(line), ast.Name(value)
    place = (call.col_offset, call.end_col_offset)
    twin = next(
        n for n in walk(tree) if isinstance(n, ast.Call) and (n.col_offset, n.end_col_offset) == place
    )
    if name in callee.function.names[: len(twin.args)]:
        twin.args[callee.function.names.index(name)] = given
    else:
        twin.keywords = [*(each for each in twin.keywords if each.arg != name), ast.keyword(name, given)]
    return ast.unparse(tree)
