"""How a trial is written down: as lines of Python, which can be shown, varied and pasted into a test."""

from __future__ import annotations

import builtins
import keyword
import re
from typing import NamedTuple

ALLOWED, DOUBTFUL, WILD = range(3)
ZONES = ("'<+14>-14'", "'<-1130>11:30'")
"""Two values of TZ, as source. At any hour, one of them has another date than UTC."""


class Case(NamedTuple):
    lines: tuple[str, ...]
    entry: str
    """The definition that it was made to call, as "path:name"."""
    origin: str
    standing: int = ALLOWED
    """A `WILD` input is of a kind that nothing shows the code to take."""
    given: bool = False
    """Someone wrote just this, in a test, a docstring or the request."""
    varied: bool = False
    new_only: bool = False
    """It calls what only the new version has."""
    seconds: float = 0
    """How long it may take, if that is longer than usual."""


class Names:
    """What each name in the cases stands for: a module, and an attribute of it unless that is empty."""

    def __init__(self, table: dict[str, list[str]] | None = None) -> None:
        self.table = dict(table or {})

    def of(self, module: str, name: str = "") -> str:
        first, dot, rest = name.partition(".")
        if module == "builtins":
            return name
        spelt = first or {"numpy": "np"}.get(module, module.rpartition(".")[2])
        while self.table.setdefault(spelt, [module, first]) != [module, first] or spelt == "it":
            spelt = f"{module.rpartition('.')[2].strip('_')}_{spelt}"
        return spelt + dot + rest

    def imports(self, text: str) -> list[str]:
        found = []
        for spelt in sorted(self.table.keys() & set(re.findall(r"(?<![\w.'\"])\w+", text))):
            module, name = self.table[spelt]
            statement = f"from {module} import {name}" if name else f"import {module}"
            found.append(statement if spelt == (name or module) else f"{statement} as {spelt}")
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


def method_call(receiver: str, name: str, arguments: list[str]) -> str:
    """A special method is called as its callers would: through its operator."""
    form = _FORMS.get(name[2:-2]) if name.startswith("__") and name.endswith("__") else None
    by_position = not any(re.match(r"\w+=|\*", argument) for argument in arguments)
    if form and by_position and len(set(re.findall(r"\{\d\}", form))) == 1 + len(arguments):
        return form.format(receiver, *arguments)
    return f"{receiver}{'' if name == '__call__' else '.' + name}({', '.join(arguments)})"


def variable_for(kind: str, taken: set[str]) -> str:
    base = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", kind).lower().strip("_")
    options = (f"{base}{number}" if number > 1 else base for number in range(1, len(taken) + 4))
    return next(name for name in options if name not in taken and _is_free(name))


def _is_free(name: str) -> bool:
    return not keyword.iskeyword(name) and not hasattr(builtins, name)
