"""Writes the lines of a test that hold the new code to what the earlier version did."""

import ast
from typing import Any

from redraft.code.engine.decoding import decode, type_name
from redraft.text.python.literals import NotLiteral, expression, value_of
from redraft.text.python.source import parse
from redraft.text.python.values import show


def assert_part(subject: str, whole: Any, path: str, old: Any, new: Any) -> tuple[str, ...]:
    """Writes an assertion that passes on the encoded value `old` and fails on `new`, or nothing.

    `subject` is the source of an expression, and `whole` its earlier value. `path` leads from there to `old`.
    """
    if not subject:
        return ()
    reads_items = bool(path) or type_name(new) in ("iterator", type_name(old))
    if type_name(whole) == "iterator" and reads_items:
        subject = _drained(subject, whole)
    if path and " " in subject and not subject.endswith((")", "]")):
        subject = f"({subject})"
    if _differ_only_in_type(old, new):
        return (_assert_type(subject + path, type_name(old)),)
    return _assert_equal(subject, path, show(decode(old), 5000))


def assert_value(subject: str, value: Any) -> tuple[str, ...]:
    """Writes an assertion that the expression `subject` has that encoded value, or nothing."""
    return assert_part(subject, value, "", value, value)


def assert_raises(line: str, step: dict[str, Any]) -> tuple[str, ...]:
    """Writes a check that the line raises the exception which `step` records."""
    kind = step["raised"][0].partition("(")[0]
    caught = kind if step["from"] == "builtins" else "Exception"
    return f"with pytest.raises({caught}) as raised:", f"    {line}", f"assert raised.typename == {kind!r}"


def with_argument_named(line: str, index: int) -> tuple[str, ...]:
    """Rewrites a call as two lines, the first of which puts an argument in the variable `argument`.

    Returns nothing if the line is no call, or has no such argument.
    """
    tree = parse(line)
    call = getattr(tree.body[0], "value", None) if tree else None
    if not isinstance(call, ast.Call):
        return ()
    arguments = [*call.args, *(keyword.value for keyword in call.keywords)]
    source = ast.get_source_segment(line, arguments[index]) if index < len(arguments) else None
    if not source:
        return ()
    return f"argument = {source}", line.replace(source, "argument", 1)


def _drained(subject: str, iterator: Any) -> str:
    """Returns source that reads an iterator into a list, or only its start if it was not seen to end."""
    ends = iterator[1][1][0] == "list"
    return f"list({subject})" if ends else f"[each for each, _ in zip({subject}, range(100))]"


def _differ_only_in_type(old: Any, new: Any) -> bool:
    """Says whether two encoded values have different types, which their text would not show."""
    if type_name(old) == type_name(new):
        return False
    old_text, new_text = show(decode(old), 400), show(decode(new), 400)
    return old_text == new_text or old_text.startswith("<")


def _assert_type(subject: str, name: str) -> str:
    if name == "iterator":
        return f"assert hasattr({subject}, '__next__')"
    short_name = name.partition(" ")[0].rpartition(".")[2]
    return f"assert type({subject}).__name__ == {short_name!r}"


def _assert_equal(subject: str, path: str, text: str) -> tuple[str, ...]:
    """Asserts that a part of `subject` equals the literal `text`, or else that it prints as that."""
    try:
        value_of(expression(text))
    except NotLiteral:
        is_cut = " ... " in text
        return () if is_cut else (f"assert repr({subject}{path}) == {text!r}",)
    if " " in subject.partition("(")[0]:
        return (f"assert ({subject}{path}) == {text}",)
    return (f"assert {subject}{path} == {text}",)
