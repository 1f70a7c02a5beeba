"""Finds the first difference between two values, and puts it in words.

Values are compared as the JSON that `watching.encoding` made of them: a plain scalar, or `[tag, content]`.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from redraft.code.engine.assertions import assert_part
from redraft.code.engine.decoding import decode, type_name
from redraft.code.watching.encoding import PARTLY
from redraft.text.python.values import clip, show

_LAZY_TYPES = {"QuerySet", "rows", "lazy text", "lazy object", "generator", "map", "filter"}
_ACCIDENTS = ("TypeError", "AttributeError", "IndexError", "ZeroDivisionError")
_MISSING = ["object", ["missing", "nothing", None]]


class Difference(NamedTuple):
    """What each version does, in words that follow a call, and the lines of a test that shows it."""

    before: str
    after: str
    check: tuple[str, ...] = ()


class Mismatch(NamedTuple):
    """The place at which two values differ, as source such as `[0].name`, and what each has there."""

    path: str
    old: Any
    new: Any


@dataclass(frozen=True)
class Order:
    """Says in which collections the order of the items counts."""

    of_lists: bool = True
    """This is false if the earlier code reads its items out of a set."""
    of_dicts: bool = False
    """This is true if the earlier code sorts."""


def first_difference(old: Any, new: Any, order: Order) -> Mismatch | None:
    """Returns the first place at which two encoded values differ in a way that a caller would mind."""
    # In Python, 1 == 1.0 == True, so equality alone is not enough.
    if old == new and repr(old) == repr(new):
        return None
    if type_name(old) == "raised" and old[1] in _ACCIDENTS:
        return None
    if type_name(old) != type_name(new):
        return None if _are_interchangeable(old, new) else Mismatch("", old, new)
    if isinstance(old, list) and isinstance(new, list) and (old[0] == new[0] or type_name(old) == "list"):
        return _compare_contents(old, new, order)
    is_text = isinstance(old, str) and isinstance(new, str)
    if is_text and not order.of_lists and sorted(old) == sorted(new):
        return None
    return Mismatch("", old, new)


def _are_interchangeable(old: Any, new: Any) -> bool:
    """Says whether two encoded values of different types should count as equal all the same."""
    types = {type_name(old), type_name(new)}
    if types == {"int", "float"}:
        # `sum([])` is 0 where a loop would give 0.0.
        return bool(decode(old) == decode(new) == 0)
    is_unseen = is_blind(old) or is_blind(new)
    return is_unseen and bool(types & _LAZY_TYPES) and None not in (old, new)


def _compare_contents(old: list[Any], new: list[Any], order: Order) -> Mismatch | None:
    """Compares two encoded values of one type, in the way that their tag calls for."""
    match old[0]:
        case "float" | "complex" if _are_close(complex(old[1]), complex(new[1])):
            return None
        case "typed":
            return _compare_subclass_values(old, new, order)
        case "object":
            return _compare_objects(old, new, order)
        case "dict":
            return _compare_dicts(old, new, order)
        case "list" | "tuple" | "start" | "set":
            return _compare_items(old, new, order)
    return Mismatch("", old, new)


def _are_close(one: complex, other: complex) -> bool:
    pairs = (one.real, other.real), (one.imag, other.imag)
    return all(math.isclose(*pair, rel_tol=1e-9, abs_tol=1e-11) for pair in pairs)


def _compare_subclass_values(old: list[Any], new: list[Any], order: Order) -> Mismatch | None:
    """Compares two encoded values that each hold a built-in one: first that, and then their attributes."""
    name, old_content, old_attributes = old[1]
    _, new_content, new_attributes = new[1]
    inner_order = replace(order, of_dicts=True) if name.endswith("OrderedDict") else order
    in_content = first_difference(old_content, new_content, inner_order)
    return in_content or _compare_attributes(old_attributes, new_attributes, order)


def _compare_objects(old: list[Any], new: list[Any], order: Order) -> Mismatch | None:
    """Compares two encoded objects by their attributes, or by their text if they show none."""
    _, old_text, old_attributes, *old_flags = old[1]
    _, new_text, new_attributes, *new_flags = new[1]
    if PARTLY in old_flags and PARTLY in new_flags:
        loaded = dict(new_attributes[1])
        in_both = [pair for pair in old_attributes[1] if pair[0] in loaded]
        return _compare_attributes(["dict", in_both], new_attributes, order)
    if _is_dict(old_attributes):
        return _compare_attributes(old_attributes, new_attributes, order)
    if old_text == new_text or _is_dict(new_attributes):
        return None
    return Mismatch("", old, new)


def _is_dict(value: Any) -> bool:
    return isinstance(value, list) and value[0] == "dict"


def _compare_dicts(old: list[Any], new: list[Any], order: Order) -> Mismatch | None:
    old_items = {repr(key): (key, value) for key, value in old[1]}
    new_values = {repr(key): value for key, value in new[1]}
    is_reordered = order.of_dicts and list(old_items) != list(new_values)
    if is_reordered or old_items.keys() != new_values.keys():
        return Mismatch("", old, new)
    parts = ((f"[{shown(key)}]", value, new_values[text]) for text, (key, value) in old_items.items())
    return _first_among(parts, order)


def _compare_items(old: list[Any], new: list[Any], order: Order) -> Mismatch | None:
    """Compares two encoded sequences or sets. One tagged "start" was read only in part."""
    old_items, new_items = old[1], new[1]
    if len(old_items) != len(new_items) and "start" not in (old[0], new[0]):
        return Mismatch("", old, new)
    if not order.of_lists:
        old_items, new_items = sorted(old_items, key=repr), sorted(new_items, key=repr)
    pairs = enumerate(zip(old_items, new_items, strict=False))
    return _first_among(((f"[{index}]", one, other) for index, (one, other) in pairs), order)


def _compare_attributes(old_view: Any, new_view: Any, order: Order) -> Mismatch | None:
    """Compares what two objects show. An attribute that only the new one has is no difference.

    A view is an encoded dict, with labels such as ".size", ".total()", "(2)" for a call, and "len".
    """
    old = dict(old_view[1]) if old_view else {}
    new = dict(new_view[1]) if new_view else {}
    parts = []
    for label in sorted(old, key=lambda label: label[0] != "."):
        is_attribute = label[0] == "." and not label.endswith(")")
        # Methods are called only on an object that shows nothing else, so their absence means nothing.
        if is_attribute or label in new:
            step = label if label[0] in ".(" else f".__{label}__()"
            parts.append((step, old[label], new.get(label, _MISSING)))
    return _first_among(parts, order)


def _first_among(parts: Iterable[tuple[str, Any, Any]], order: Order) -> Mismatch | None:
    """Returns the first mismatch among parts, each given as a step of a path, an old value and a new one."""
    for step, old, new in parts:
        if found := first_difference(old, new, order):
            return found._replace(path=step + found.path)
    return None


def is_blind(value: Any) -> bool:
    """Says whether nothing could be seen of an encoded value but its type."""
    if not (isinstance(value, list) and value[0] == "object"):
        return False
    _, text, attributes, *_ = value[1]
    return (
        attributes is None and text.startswith("<") and text.endswith(("object>", "function>", "iterator>"))
    )


def shown(value: Any, width: int = 80) -> str:
    """Returns an encoded value as text of at most about that width."""
    return show(decode(value), width)


def describe_difference(old: Any, new: Any, order: Order, verb: str, subject: str) -> Difference | None:
    """Says how two encoded values differ, if they do, in words that start with `verb`.

    `subject` is the source of the expression that has these values. Without it, no test is written.
    """
    found = first_difference(old, new, order)
    if found is None:
        return None
    before, after = shown(old), shown(new)
    if _hides_the_mismatch(before, after, found):
        before, after = _describe_parts(found.old, found.new)
        if found.path:
            before, after = f"a value with {before} at {found.path}", f"one with {after}"
    return Difference(f"{verb} {before}", f"{verb} {after}", assert_part(subject, old, *found))


def _hides_the_mismatch(before: str, after: str, found: Mismatch) -> bool:
    """Says whether the texts of two whole values would fail to show a reader where they differ."""
    is_cut = " ... " in before + after
    is_opaque = found.path.startswith(".") and "object>" in before
    return is_cut or is_opaque or before == after or shown(found.old, 400) == shown(found.new, 400)


def _describe_parts(old: Any, new: Any) -> tuple[str, str]:
    """Describes two encoded values by whatever tells them apart: a key, a stretch of text, or the type."""
    if _is_dict(old) and _is_dict(new) and (by_key := _describe_by_key(old, new)):
        return by_key
    before, after = _excerpts(shown(old, 500_000), shown(new, 500_000))
    old_type, new_type = type_name(old), type_name(new)
    if old_type != new_type and "missing" not in (old_type, new_type):
        return f"{before} as {old_type}", f"{after} as {new_type}"
    return before, after


def _describe_by_key(old: Any, new: Any) -> tuple[str, str] | None:
    """Describes two long encoded dicts by the first key that only one of them has."""
    if len(shown(old, 400) + shown(new, 400)) <= 160:
        return None
    old_keys = [shown(key, 40) for key, _ in old[1]]
    new_keys = [shown(key, 40) for key, _ in new[1]]
    for key in old_keys:
        if key not in new_keys:
            return f"a dict with {key}", f"a dict without {key}"
    for key in new_keys:
        if key not in old_keys:
            return f"a dict without {key}", f"a dict with {key}"
    return None


def _excerpts(old: str, new: str) -> tuple[str, str]:
    """Clips two texts. If they start alike for long, each is shown from just before they differ."""
    pairs = enumerate(zip(old, new, strict=False))
    common = next((index for index, (one, other) in pairs if one != other), min(len(old), len(new)))
    if common <= 50 or old == new:
        return clip(old), clip(new)
    return clip(f"...{old[common - 20 :]}"), clip(f"...{new[common - 20 :]}")


def ending(step: dict[str, Any], *, line: bool = False) -> str:
    """Says how a step ended, in words that follow its call, and with `line` also where it failed."""
    at = f" at line {step['at'][1]}" if line and step.get("at") else ""
    if "raised" in step and step["raised"][0].startswith("SystemExit("):
        return f"exits with {step['raised'][0].removeprefix('SystemExit(').rstrip(')')}"
    if "raised" in step:
        message = f" ({clip(' '.join(step['message'].split()), 100)})" if step["message"] else ""
        return f"raises {step['raised'][0]}{message}{at}"
    if "timeout" in step:
        return f"does not finish (stopped{at})" if at else "does not finish"
    if "died" in step:
        return f"ends the process: it {step['died']}"
    return f"returns {shown(step['value'])}" if "value" in step else "works"
