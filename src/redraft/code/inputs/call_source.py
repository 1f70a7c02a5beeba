"""Writes a call of a callee as a line of a case, and the lines that make the files which it names."""

import re
from collections.abc import Sequence
from random import Random
from typing import Any

from redraft.code.inputs.callee import Callee
from redraft.code.inputs.samples import FILE, FOLDER
from redraft.code.watching.cases import Names, method_call
from redraft.text.python.definitions import decorators

VARARGS = "*"
"""Among the options of a call, this key has the list of values for `*args`."""

_CONTENTS = ("a b\n\nc d e\n", "name,size\nx,1\ny,20", '{"a": 1, "b": [2, 3]}', "1\n2\n-3\n", "")


def call_line(
    callee: Callee, names: Names, needed: Sequence[Any], options: dict[str, Any] | None = None
) -> str:
    """Writes a call with values for the needed parameters, and any others. A method is called on `it`."""
    arguments = _arguments(callee, needed, options or {})
    if callee.owner is None:
        call = f"{callee.name}({', '.join(arguments)})"
        return f"it = {call}" if callee.is_constructor else call
    if callee.name == "__deepcopy__":
        return f"{names.of('copy', 'deepcopy')}(it)"
    if re.fullmatch(r"__(?:[gs]etstate|reduce\w*)__", callee.name):
        pickle = names.of("pickle")
        return f"{pickle}.loads({pickle}.dumps(it))"
    if callee.name == "__enter__":
        return "with it as entered: pass"
    if decorators(callee.function.node) & {"property", "cached_property"}:
        return f"it.{callee.name}"
    return method_call("it", callee.name, arguments)


def _arguments(callee: Callee, needed: Sequence[Any], options: dict[str, Any]) -> list[str]:
    """Writes each argument of a call, by position where the signature asks for that and else by keyword."""
    function = callee.function
    values = dict(zip(function.needed, needed, strict=False)) | options
    more = [repr(value) for value in values.pop(VARARGS, ())]
    forms = {name: function.form("", [name]).strip("()") for name in values}
    written = [forms[name].format(repr(value)) for name, value in values.items()]
    return [*written[: function.required], *more, *written[function.required :]]


def with_files(lines: list[str], names: Names, rng: Random) -> tuple[str, ...]:
    """Puts before a case's lines those that make the sample file and the sample folder, if it names them."""
    text, set_up = " ".join(lines), []
    if FILE in text:
        set_up.append(f"{names.of('pathlib', 'Path')}({FILE!r}).write_text({rng.choice(_CONTENTS)!r})")
    if f"'{FOLDER}" in text:
        path = names.of("pathlib", "Path")
        set_up.append(f"{path}({FOLDER!r}).mkdir()")
        set_up += [f"{path}('{FOLDER}/{name}').write_text('x')" for name in ("a.txt", "b.py")]
    return (*set_up, *lines)
