"""Cases are written as lines of Python, which can be shown, mutated and pasted into a test."""

from __future__ import annotations

import builtins
import datetime
import keyword
import re
from typing import NamedTuple

ALLOWED, DOUBTFUL, WILD = range(3)
"""These are the standings of an input, which say how likely a caller is to pass it.

On an `ALLOWED` one, any difference counts. On a `DOUBTFUL` one, a new crash counts only as a difference.
A `WILD` one is ruled out by the request, or is of a type that nothing shows the code to take.
"""
ZONES = ("'<+14>-14'", "'<-1130>11:30'")
"""These are two values of TZ, as source. At any hour, one of them has another date than UTC."""
NEW_YEAR = datetime.date(2024, 12, 30)
"""This day lies in one year, and in the first week of the next."""


class Case(NamedTuple):
    """Holds one input for both versions: a few statements, of which the last is usually the call."""

    lines: tuple[str, ...]
    entry: str
    """It was made to call this definition, given as "path:name"."""
    origin: str
    standing: int = ALLOWED
    given: bool = False
    """Someone wrote just this, in a test, a docstring or the request."""
    varied: bool = False
    new_only: bool = False
    """It calls what only the new version has."""
    seconds: float = 0
    """It may take this long, if that is longer than usual."""

    def variant(self, lines: tuple[str, ...], standing: int = ALLOWED) -> Case:
        """Returns a case with other lines that was made from this one. Its standing is never better."""
        standing = max(self.standing, standing)
        return self._replace(lines=lines, standing=standing, given=False, varied=True, seconds=0)


class Names:
    """Keeps what each name in the cases stands for: a module, and an attribute of it unless that is empty."""

    def __init__(self, table: dict[str, list[str]] | None = None) -> None:
        self.table = dict(table or {})

    def of(self, module: str, name: str = "") -> str:
        """Returns what cases call a module, or a dotted name within it, and enters that in the table."""
        if module == "builtins":
            return name
        first, dot, rest = name.partition(".")
        short_module = module.rpartition(".")[2]
        alias = first or ("np" if module == "numpy" else short_module)
        # Cases keep their object in a variable called `it`.
        while self.table.setdefault(alias, [module, first]) != [module, first] or alias == "it":
            alias = f"{short_module.strip('_')}_{alias}"
        return alias + dot + rest

    def imports(self, text: str) -> list[str]:
        """Lists the import statements that the source `text` needs."""
        found = []
        for alias in sorted(self.table.keys() & set(re.findall(r"(?<![\w.'\"])\w+", text))):
            module, name = self.table[alias]
            statement = f"from {module} import {name}" if name else f"import {module}"
            found.append(statement if alias == (name or module) else f"{statement} as {alias}")
        return found


_SIGNS = {
    "add": "+", "sub": "-", "mul": "*", "truediv": "/", "floordiv": "//", "mod": "%", "pow": "**",
    "and": "&", "or": "|", "xor": "^", "lshift": "<<", "rshift": ">>", "matmul": "@",
}  # fmt: skip
_COMPARISONS = {"eq": "==", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">="}
_FORMS = {
    **{name: f"{{0}} {sign} {{1}}" for name, sign in {**_SIGNS, **_COMPARISONS}.items()},
    **{f"r{name}": f"({{1}}) {sign} {{0}}" for name, sign in _SIGNS.items()},
    **{f"i{name}": f"{{0}} {sign}= {{1}}" for name, sign in _SIGNS.items()},
    **{
        name: f"{name}({{0}})"
        for name in ("len", "str", "repr", "bool", "int", "float", "abs", "iter", "next", "reversed", "bytes")
    },
    "neg": "-{0}",
    "pos": "+{0}",
    "invert": "~{0}",
    "getitem": "{0}[{1}]",
    "setitem": "{0}[{1}] = {2}",
    "delitem": "del {0}[{1}]",
    "contains": "{1} in {0}",
    "format": "format({0}, {1})",
    "getattr": "getattr({0}, {1})",
    # The number itself is the object's own business.
    "hash": "{0} in {{{0}}}",
}


def is_binary_operator(name: str) -> bool:
    """Says whether a method's name is that of an arithmetic operator or a comparison, such as `__radd__`."""
    core = name.strip("_")
    is_operator = core in _COMPARISONS or core in _SIGNS or (core[:1] in ("r", "i") and core[1:] in _SIGNS)
    return is_operator and name == f"__{core}__"


def method_call(receiver: str, name: str, arguments: list[str]) -> str:
    """Writes a call of a method. A special method is called as its callers would, through its operator."""
    form = _FORMS.get(name[2:-2]) if name.startswith("__") and name.endswith("__") else None
    by_position = not any(re.match(r"\w+=|\*", argument) for argument in arguments)
    if form and by_position and len(set(re.findall(r"\{\d\}", form))) == 1 + len(arguments):
        return form.format(receiver, *arguments)
    return f"{receiver}{'' if name == '__call__' else '.' + name}({', '.join(arguments)})"


def variable_for(kind: str, taken: set[str]) -> str:
    """Returns a name for a variable of that class, in snake case, that is not yet taken."""
    base = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", kind).lower().strip("_")
    options = (f"{base}{number}" if number > 1 else base for number in range(1, len(taken) + 4))
    return next(name for name in options if name not in taken and _is_free(name))


def _is_free(name: str) -> bool:
    return not keyword.iskeyword(name) and not hasattr(builtins, name)
