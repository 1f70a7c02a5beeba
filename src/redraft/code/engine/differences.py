"""Where two observations part, in words. They are compared as the JSON that the sandbox sent."""

import ast
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from redraft.code.engine.decoding import decode
from redraft.code.watching.encoding import PARTLY
from redraft.text.python.literals import NotLiteral, expression, value_of
from redraft.text.python.source import parse
from redraft.text.python.values import clip, show

Record = dict[str, Any]
_LAZY = {"QuerySet", "rows", "lazy text", "lazy object", "generator", "map", "filter"}
_SEQUENCES = ("list", "tuple", "start")


class Difference(NamedTuple):
    before: str
    after: str
    check: tuple[str, ...] = ()


@dataclass(frozen=True)
class Order:
    """Which orders the earlier code means."""

    of_lists: bool = True
    """False if it reads its items out of a set."""
    of_dicts: bool = False
    """True if it sorts."""


def _parts(value: Any) -> tuple[str, Any]:
    """Its type as a caller would name it, and its content."""
    if not isinstance(value, list):
        return type(value).__name__, value
    if value[0] in ("typed", "object"):
        return value[1][0], value
    return "list" if value[0] == "start" else value[0], value


def first_difference(a: Any, b: Any, order: Order) -> tuple[str, Any, Any] | None:
    """The path to the first place where the values differ, and what each has there."""
    if a == b and repr(a) == repr(b):
        return None
    kinds = _parts(a)[0], _parts(b)[0]
    if kinds[0] == "raised" and a[1] in ("TypeError", "AttributeError", "IndexError", "ZeroDivisionError"):
        return None
    if kinds[0] != kinds[1] and (is_blind(a) or is_blind(b)) and _LAZY & {*kinds} and None not in (a, b):
        return None
    if kinds[0] != kinds[1]:
        # `sum([])` is 0 where a loop would give 0.0.
        return None if {*kinds} == {"int", "float"} and decode(a) == decode(b) == 0 else ("", a, b)
    if not (isinstance(a, list) and isinstance(b, list)) or (a[0] != b[0] and kinds[0] != "list"):
        loose = not order.of_lists and kinds[0] == "str" and isinstance(b, str) and sorted(a) == sorted(b)
        return None if loose else ("", a, b)
    if a[0] in ("float", "complex"):
        one, other = complex(a[1]), complex(b[1])
        close = (
            math.isclose(*pair, rel_tol=1e-9, abs_tol=1e-11)
            for pair in ((one.real, other.real), (one.imag, other.imag))
        )
        return None if all(close) else ("", a, b)
    if a[0] == "typed":
        inner = Order(order.of_lists, order.of_dicts or kinds[0].endswith("OrderedDict"))
        return first_difference(a[1][1], b[1][1], inner) or _of_view(a[1][2], b[1][2], order)
    if a[0] == "object" and PARTLY in a[1][3:] and PARTLY in b[1][3:]:
        loaded = dict(b[1][2][1])
        return _of_view(["dict", [pair for pair in a[1][2][1] if pair[0] in loaded]], b[1][2], order)
    if a[0] == "object":
        if isinstance(a[1][2], list) and a[1][2][0] == "dict":
            return _of_view(a[1][2], b[1][2], order)
        return None if a[1][1] == b[1][1] or (b[1][2] and b[1][2][0] == "dict") else ("", a, b)
    if a[0] == "dict":
        x, y = ({repr(key): (key, value) for key, value in side[1]} for side in (a, b))
        if x.keys() != y.keys() or (order.of_dicts and list(x) != list(y)):
            return "", a, b
        return _first(
            (f"[{shown(key)}]", first_difference(value, y[name][1], order))
            for name, (key, value) in x.items()
        )
    if a[0] not in (*_SEQUENCES, "set") or (len(a[1]) != len(b[1]) and "start" not in (a[0], b[0])):
        return "", a, b
    items = [side[1] if order.of_lists else sorted(side[1], key=repr) for side in (a, b)]
    return _first(
        (f"[{index}]", first_difference(p, q, order))
        for index, (p, q) in enumerate(zip(*items, strict=False))
    )


def _first(found: Iterator[tuple[str, tuple[str, Any, Any] | None]]) -> tuple[str, Any, Any] | None:
    return next(((step + inner[0], inner[1], inner[2]) for step, inner in found if inner), None)


def _of_view(a: Any, b: Any, order: Order) -> tuple[str, Any, Any] | None:
    """An attribute that only the new version has takes nothing from anyone."""
    old, new = (dict(side[1]) if side else {} for side in (a, b))
    missing = ["object", ["missing", "nothing", None]]
    labels = sorted(old, key=lambda label: label[0] != ".")
    # Methods are called only on an object that shows nothing else.
    labels = [label for label in labels if label in new or (label[0] == "." and not label.endswith(")"))]
    paths = {label: label if label[0] in ".(" else f".__{label}__()" for label in labels}
    return _first(
        (paths[label], first_difference(old[label], new.get(label, missing), order)) for label in labels
    )


def shown(value: Any, width: int = 80) -> str:
    return show(decode(value), width)


def describe_difference(a: Any, b: Any, order: Order, verb: str, subject: str) -> Difference | None:
    """`subject` is the source of what has these values, for a test."""
    found = first_difference(a, b, order)
    if found is None:
        return None
    path, x, y = found
    words = shown(a), shown(b)
    is_hidden = " ... " in words[0] + words[1] or (path.startswith(".") and "object>" in words[0])
    if is_hidden or words[0] == words[1] or shown(x, 400) == shown(y, 400):
        words = _of_parts(x, y)
        words = (f"a value with {words[0]} at {path}", f"one with {words[1]}") if path else words
    return Difference(f"{verb} {words[0]}", f"{verb} {words[1]}", _assertion(subject, a, path, x, y))


def _of_parts(x: Any, y: Any) -> tuple[str, str]:
    kinds = _parts(x)[0], _parts(y)[0]
    if kinds == ("dict", "dict") and x[0] == y[0] == "dict" and len(shown(x, 400) + shown(y, 400)) > 160:
        keys = [[shown(key, 40) for key, _ in each[1]] for each in (x, y)]
        if odd := next((key for key in (*keys[0], *keys[1]) if (key in keys[0]) != (key in keys[1])), None):
            old, new = (f"a dict {'with' if odd in each else 'without'} {odd}" for each in keys)
            return old, new
    texts = _apart(shown(x, 500_000), shown(y, 500_000))
    if kinds[0] != kinds[1] and "missing" not in kinds:
        return f"{texts[0]} as {kinds[0]}", f"{texts[1]} as {kinds[1]}"
    return texts


def _apart(a: str, b: str) -> tuple[str, str]:
    """Long texts are shown from just before where they part."""
    same = next(
        (at for at, pair in enumerate(zip(a, b, strict=False)) if pair[0] != pair[1]), min(len(a), len(b))
    )
    start = same - 20 if same > 50 and a != b else 0
    old, new = (clip(f"...{each[start:]}" if start else each) for each in (a, b))
    return old, new


def _assertion(subject: str, whole: Any, path: str, a: Any, b: Any) -> tuple[str, ...]:
    if not subject:
        return ()
    if _parts(whole)[0] == "iterator" and (
        path or _parts(b)[0] == "iterator" or _parts(b)[0] == _parts(a)[0]
    ):
        subject = (
            f"list({subject})"
            if whole[1][1][0] == "list"
            else f"[each for each, _ in zip({subject}, range(100))]"
        )
    subject = f"({subject})" if path and not subject.endswith((")", "]")) and " " in subject else subject
    if _parts(a)[0] != _parts(b)[0] and (shown(a, 400) == shown(b, 400) or shown(a).startswith("<")):
        if _parts(a)[0] == "iterator":
            return (f"assert hasattr({subject}{path}, '__next__')",)
        return (
            f"assert type({subject}{path}).__name__ == {_parts(a)[0].partition(' ')[0].rpartition('.')[2]!r}",
        )
    text = shown(a, 5000)
    try:
        value_of(expression(text))
    except NotLiteral:
        return (f"assert repr({subject}{path}) == {text!r}",) if " ... " not in text else ()
    return (
        f"assert ({subject}{path}) == {text}"
        if " " in subject.partition("(")[0]
        else f"assert {subject}{path} == {text}",
    )


def ending(step: Record, *, line: bool = False) -> str:
    """What became of a step, to follow the call."""
    at = f" at line {step['at'][1]}" if line and step.get("at") else ""
    if "raised" in step and step["raised"][0].startswith("SystemExit("):
        return f"exits with {step['raised'][0].removeprefix('SystemExit(').rstrip(')')}"
    if "raised" in step:
        message = f" ({clip(' '.join(step['message'].split()), 100)})" if step["message"] else ""
        return f"raises {step['raised'][0]}{message}{at}"
    if "timeout" in step:
        return "does not finish" + (f" (stopped{at})" if at else "")
    if "died" in step:
        return f"ends the process: it {step['died']}"
    return f"returns {shown(step['value'])}" if "value" in step else "works"


def of_endings(a: Record, b: Record, line: str) -> Difference:
    used = f"list({line})" if "lazily" in a or "lazily" in b else line
    check: tuple[str, ...] = (used,)
    if "raised" in a:
        kind = a["raised"][0].partition("(")[0]
        caught = kind if a["from"] == "builtins" else "Exception"
        check = (
            f"with pytest.raises({caught}) as raised:",
            f"    {used}",
            f"assert raised.typename == {kind!r}",
        )
    elif "value" in a and expression(line):
        # That the call returns at all is enough, where its value has no plain spelling.
        exact = _assertion(line, a["value"], "", a["value"], a["value"])
        check = exact if exact and not exact[0].startswith("assert repr(") else check
    return Difference(ending(a), ending(b, line=True), check)


def _holding(line: str, number: int) -> tuple[str, ...]:
    """The call, with one of its arguments kept in a variable. Empty if that cannot be written."""
    call = getattr((parse(line) or ast.Module([ast.Pass()], [])).body[0], "value", None)
    given = [*call.args, *(each.value for each in call.keywords)] if isinstance(call, ast.Call) else []
    if number >= len(given) or not (source := ast.get_source_segment(line, given[number])):
        return ()
    return f"argument = {source}", line.replace(source, "argument", 1)


def of_step(a: Record, b: Record, line: str, order: Order) -> Difference | None:
    """Where both returned, or both raised."""
    if a.get("awaited") != b.get("awaited"):
        return Difference(*("must be awaited" if "awaited" in each else "is not async" for each in (a, b)))  # type: ignore[arg-type]
    if (
        "value" in a
        and "value" in b
        and (found := describe_difference(a["value"], b["value"], order, "returns", line))
    ):
        return found
    printed = [each.get("printed", ["", ""]) for each in (a, b)]
    for stream, name, verb in ((0, "out", "prints"), (1, "err", "writes to stderr")):
        if found := describe_difference(
            printed[0][stream], printed[1][stream], order, verb, f"capsys.readouterr().{name}"
        ):
            return found._replace(check=(line, *found.check))
    if "arguments" not in a and "arguments" not in b:
        return None
    start = (a.get("arguments") or b["arguments"])[0]
    for number, values in enumerate(
        zip(*(each.get("arguments", [0, start])[1] for each in (a, b)), strict=True)
    ):
        if "arguments" in a and "arguments" in b:
            found = describe_difference(values[0], values[1], order, "changes its argument to", "")
        else:
            words = [
                f"changes its argument to {shown(v)}" if v != start[number] else "leaves its argument alone"
                for v in values
            ]
            found = Difference(words[0], words[1]) if first_difference(values[0], values[1], order) else None
        if found:
            held, check = _holding(line, number), _assertion("argument", values[0], "", values[0], values[0])
            return found._replace(check=held and check and (*held, *check))
    return None


def of_aftermath(a: Record, b: Record, line: str, order: Order) -> Difference | None:
    """What a case leaves behind, and what a second call then gives."""
    for name in a.get("state", ()):
        if name in b.get("state", ()) and (
            found := describe_difference(a["state"][name], b["state"][name], order, f"leaves {name} as", name)
        ):
            return found._replace(check=found.check and (line, *found.check))
    if "state" not in a or "state" not in b:
        return None
    # A table that a function fills on its way to a result is a cache, and its own business.
    for name, was in a["globals"].items() if a["steps"][-1].get("value") is None else ():
        if name not in b["globals"] or first_difference(was, b["globals"][name], order):
            now = f"as {shown(b['globals'][name])}" if name in b["globals"] else "alone"
            return Difference(f"leaves {name} as {shown(was)}", f"leaves {name} {now}")
    for name in a["state"].keys() & b["state"].keys():
        later = [(each.get("later") or each["state"]).get(name) for each in (a, b)]
        if found := describe_difference(later[0], later[1], order, f"leaves {name} as", ""):
            return Difference(f"{found.before} once its timers have run", found.after)
    if not math.isclose(a.get("slept", 0), b.get("slept", 0)):
        return Difference(f"sleeps {a.get('slept', 0):g} s", f"sleeps {b.get('slept', 0):g} s")
    if "again" in a and "again" in b and "raised" not in a["again"]:
        found = (
            of_endings(a["again"], b["again"], line)
            if "raised" in b["again"]
            else of_step(a["again"], b["again"], line, order)
        )
        if found:
            return Difference(
                f"{found.before} when called again", found.after, found.check and (line, *found.check)
            )
    return _of_sharing(a, b, line)


def _of_sharing(a: Record, b: Record, line: str) -> Difference | None:
    """A copy that was added harms nobody, so only what is newly shared counts."""
    if a.get("itself") and not b.get("itself"):
        return Difference("returns the object itself", "returns another")
    if b.get("follows") and not a.get("follows"):
        return Difference("keeps a copy of its argument", "keeps the caller's own, and changes with it")
    for pair in b.get("shared", ()) if "shared" in a else ():
        one, _, other = pair.partition(" is the same object as ")
        known = any(each.startswith(f"{one} is") for each in a["shared"])
        if not known and ("again" in a or "second" not in pair):
            spelt = [
                each.replace("the second result", "second").replace("the result", "first")
                for each in (one, other)
            ]
            check: tuple[str, ...] = (
                f"first, second = {line}, {line}",
                f"assert {spelt[0]} is not {spelt[1]}",
            )
            if argument := re.match(r"argument (\d+)(.*)", other):
                *first, call = _holding(line, int(argument[1]) - 1) or ("",)
                check = (*first, f"first = {call}", f"assert {spelt[0]} is not argument{argument[2]}") * bool(
                    call
                )
            return Difference("returns separate objects", f"shares them: {pair}", check)
    return None


def is_blind(value: Any) -> bool:
    """Whether nothing could be seen of it but its type."""
    if not (isinstance(value, list) and value[0] == "object" and value[1][2] is None):
        return False
    return bool(value[1][1].startswith("<") and value[1][1].endswith(("object>", "function>", "iterator>")))
