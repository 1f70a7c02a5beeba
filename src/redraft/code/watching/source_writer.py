"""Writes a live value as source that builds it again. Nothing is pickled, so the class may change."""

from __future__ import annotations

import ast
import builtins
import dataclasses
import enum
import io
import linecache
import os
import re
import sys
import tempfile
from collections import Counter, OrderedDict, defaultdict, deque
from collections.abc import Callable, Iterator
from functools import lru_cache, partial
from pathlib import PurePath
from types import BuiltinFunctionType, FunctionType, SimpleNamespace
from typing import Any

from .cases import Names
from .passive_encoding import attributes

_MOST_PARTS = 600
_SPEAK_FOR_THEMSELVES = (
    "datetime",
    "decimal",
    "fractions",
    "uuid",
    "re",
    "ipaddress",
    "zoneinfo",
    "itertools",
)
_ITERATORS = ("list_iterator", "tuple_iterator", "range_iterator", "str_iterator", "str_ascii_iterator")


class Unwritable(Exception):
    pass


@dataclasses.dataclass
class Made:
    """How a test came by one of the project's objects, and what it has called on it since."""

    value: Any
    number: int
    set_up: list[str]
    expression: str
    history: list[list[str]] = dataclasses.field(default_factory=list)

    @property
    def variable(self) -> str:
        return f"\0{type(self.value).__name__}:{self.number}\0"


class Writer:
    """Writes the arguments of one call. Statements that must come first gather in `set_up`."""

    def __init__(self, names: Names, made: dict[int, Made], is_test: Callable[[str], bool]) -> None:
        self.set_up: list[str] = []
        self._names, self._made, self._is_test = names, made, is_test
        self._room = _MOST_PARTS

    def variable(self, made: Made) -> str:
        history = made.history if len(made.history) <= 8 else [*made.history[:4], *made.history[-4:]]
        first = [*made.set_up, f"{made.variable} = {made.expression}"]
        if first[-1] not in self.set_up:
            self.set_up += first
            for *earlier, call in history:
                self.set_up += [*(line for line in earlier if line not in self.set_up), call]
        return made.variable

    def write(self, value: Any) -> str:
        kind = type(value)
        self._room -= 1 + (len(value) // 20 if kind in (str, bytes) else 0)
        if self._room < 0 or (kind is int and value.bit_length() > 2000):
            raise Unwritable
        if kind is float and value - value != 0:
            return f"float('{value}')"
        if (kind is str or isinstance(value, PurePath)) and str(value).startswith(tempfile.gettempdir()):
            return self._temporary(value)
        if value is None or kind in (bool, int, float, complex, str, bytes, bytearray, range, slice):
            return repr(value)
        if kind in (list, tuple, set):
            inner = ", ".join(map(self.write, value))
            forms: dict[type, str] = {
                list: f"[{inner}]",
                tuple: f"({inner}{',' * (len(value) == 1)})",
                set: f"{{{inner}}}",
            }
            return forms[kind] if value or kind is not set else "set()"
        if kind is dict:
            return "{" + ", ".join(f"{self.write(k)}: {self.write(v)}" for k, v in value.items()) + "}"
        made = self._made.get(id(value))
        if made and made.history:
            return self.variable(made)
        if made:
            self.set_up += [line for line in made.set_up if line not in self.set_up]
            return made.expression
        return self._object(value, kind)

    def name(self, thing: Any) -> str:
        module, name = getattr(thing, "__module__", None) or "builtins", getattr(thing, "__qualname__", "<")
        home = sys.modules.get(module)
        if "<" in name or not hasattr(home, name.partition(".")[0]):
            raise Unwritable
        if self._is_test(getattr(home, "__file__", None) or "") or module == "__main__":
            raise Unwritable
        return self._names.of({"_operator": "operator", "_io": "io"}.get(module, module), name)

    def _built(self, kind: Any, *args: Any, **named: Any) -> str:
        parts = [*map(self.write, args), *(f"{k}={self.write(v)}" for k, v in named.items())]
        return f"{self.name(kind)}({', '.join(parts)})"

    def _object(self, value: Any, kind: Any) -> str:
        if isinstance(value, enum.Enum) and (value.name or "").isidentifier():
            return f"{self.name(kind)}.{value.name}"
        if kind is FunctionType and value.__name__ == "<lambda>":
            return _lambda(value.__code__)
        if isinstance(value, (type, FunctionType, BuiltinFunctionType, type(str.lower))):
            return self.name(value)
        if kind in (frozenset, deque):
            return self._built(kind, list(value), *filter(None, [getattr(value, "maxlen", None)]))
        if kind in (Counter, OrderedDict, defaultdict):
            return self._built(kind, *([value.default_factory] if kind is defaultdict else []), dict(value))
        if kind in (io.StringIO, io.BytesIO):
            return self._built(kind, value.getvalue())
        if kind is partial:
            return self._built(kind, value.func, *value.args, **value.keywords)
        if kind is SimpleNamespace:
            return self._built(kind, **vars(value))
        if kind.__name__ in _ITERATORS:
            _, (whole,), *at = value.__reduce__()
            return f"iter({self.write(whole[at[0] or 0 :] if at else whole)})"
        if isinstance(value, PurePath):
            return f"{self._names.of('pathlib', 'Path')}({str(value)!r})"
        if kind.__module__ == "numpy" and hasattr(value, "tolist"):
            return f"{self._names.of('numpy')}.array({self.write(value.tolist())}, '{value.dtype}')[()]"
        if isinstance(value, tuple) and hasattr(kind, "_fields"):
            return self._built(kind, *value)
        if dataclasses.is_dataclass(kind):
            fields = [field for field in dataclasses.fields(kind) if field.init]
            held = {field: getattr(value, field.name) for field in fields}
            return self._built(kind, **{f.name: v for f, v in held.items() if v is not f.default})
        return self._by_repr(value, kind)

    def _by_repr(self, value: Any, kind: Any) -> str:
        """For `Decimal('1.5')`, `datetime.date(2024, 1, 2)` and `<Version('1.0')>`."""
        if any(map(_is_lazy, attributes(value).values())):
            raise Unwritable
        text = repr(value).removeprefix("<").removesuffix(">")
        if kind.__module__ in _SPEAK_FOR_THEMSELVES and text.startswith(f"{kind.__module__}."):
            home = kind.__module__
            return re.sub(rf"\b{home}\.(\w+)", lambda found: self._names.of(home, found[1]), text)
        try:
            call: Any = ast.parse(text, mode="eval").body
            args = [ast.literal_eval(each) for each in call.args]
            named = {each.arg: ast.literal_eval(each.value) for each in call.keywords}
            if call.func.id == kind.__name__:
                return self._built(kind, *args, **named)
        except (SyntaxError, ValueError, AttributeError):
            pass
        raise Unwritable

    def _temporary(self, value: Any) -> str:
        """A test's temporary file is made again in the scratch folder."""
        path, name = self._names.of("pathlib", "Path"), os.path.basename(value)
        if os.path.isdir(value):
            self.set_up.append(f"{path}({name!r}).mkdir()")
        listed = (
            [f"{name}/{each}" for each in sorted(os.listdir(value))[:4]] if os.path.isdir(value) else [name]
        )
        for each in listed:
            file = os.path.join(os.path.dirname(value), each)
            if os.path.isfile(file):
                with open(file, "rb") as opened:
                    self.set_up.append(f"{path}({each!r}).write_bytes({self.write(opened.read(20_000))})")
        return repr(name) if isinstance(value, str) else f"{path}({name!r})"


def _is_lazy(held: Any) -> bool:
    """Printing an object that holds work to do may do that work, behind its test's back."""
    return issubclass(type(held), Iterator) or (callable(held) and not issubclass(type(held), type))


@lru_cache(maxsize=32)
def _lambdas(file: str) -> list[ast.Lambda]:
    tree = ast.parse("".join(linecache.getlines(file)))
    return [node for node in ast.walk(tree) if isinstance(node, ast.Lambda)]


def _lambda(code: Any) -> str:
    """Any that stands alone is an input that a caller could pass, so one of several on a line will do."""
    for node in _lambdas(code.co_filename):
        if node.lineno == code.co_firstlineno and len(node.args.args) == code.co_argcount:
            own = {each.arg for each in ast.walk(node) if isinstance(each, ast.arg)}
            used = {each.id for each in ast.walk(node) if isinstance(each, ast.Name)}
            if all(hasattr(builtins, name) for name in used - own):
                return f"({ast.unparse(node)})"
    raise Unwritable
