"""Writes a live value as source that builds it again. Nothing is pickled, so the class may change."""

from __future__ import annotations

import ast
import builtins
import dataclasses
import enum
import io
import linecache
import math
import os
import re
import sys
import tempfile
from collections import Counter, OrderedDict, defaultdict, deque
from collections.abc import Callable, Iterator
from functools import lru_cache, partial
from pathlib import PurePath
from types import BuiltinFunctionType, FunctionType, MethodDescriptorType, SimpleNamespace
from typing import Any

from .cases import Names
from .passive_encoding import attributes
from .spots import container_source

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
    """No source of a fair size builds the value."""


@dataclasses.dataclass
class Made:
    """Keeps how a test came by one of the project's objects, and what it has called on it since."""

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
        """Returns the variable for an object, and adds to the set-up how it was made and used."""
        history = made.history if len(made.history) <= 8 else [*made.history[:4], *made.history[-4:]]
        first = [*made.set_up, f"{made.variable} = {made.expression}"]
        if first[-1] not in self.set_up:
            self.set_up += first
            for *earlier, call in history:
                self.set_up += [*(line for line in earlier if line not in self.set_up), call]
        return made.variable

    def write(self, value: Any) -> str:
        """Returns an expression that builds the value.

        Raises `Unwritable` if there is none of a fair size.
        """
        kind = type(value)
        self._spend_room(value)
        if kind is float and not math.isfinite(value):
            return f"float('{value}')"
        if (kind is str or isinstance(value, PurePath)) and str(value).startswith(tempfile.gettempdir()):
            return self._temporary(value)
        if value is None or kind in (bool, int, float, complex, str, bytes, bytearray, range, slice):
            return repr(value)
        if kind in (list, tuple, set):
            return container_source(kind.__name__.capitalize(), list(map(self.write, value)))
        if kind is dict:
            pairs = [f"{self.write(key)}: {self.write(item)}" for key, item in value.items()]
            return container_source("Dict", pairs)
        if id(value) in self._made:
            return self._as_the_test_made_it(self._made[id(value)])
        return (
            self._by_name(value) or self._library_object(value) or self._record(value) or self._by_repr(value)
        )

    def _spend_room(self, value: Any) -> None:
        """Counts a value against the size of the call, and raises `Unwritable` once that is too large."""
        self._room -= 1
        if type(value) in (str, bytes):
            self._room -= len(value) // 20
        if self._room < 0 or (type(value) is int and value.bit_length() > 2000):
            raise Unwritable

    def _as_the_test_made_it(self, made: Made) -> str:
        """Writes an object of the project's by its construction, or by a variable if it was used since."""
        if made.history:
            return self.variable(made)
        self.set_up += [line for line in made.set_up if line not in self.set_up]
        return made.expression

    def name(self, thing: Any) -> str:
        """Returns the name by which cases import a class or a function. One of the tests has none."""
        module, name = getattr(thing, "__module__", None) or "builtins", getattr(thing, "__qualname__", "<")
        home = sys.modules.get(module)
        if "<" in name or not hasattr(home, name.partition(".")[0]):
            raise Unwritable
        if self._is_test(getattr(home, "__file__", None) or "") or module == "__main__":
            raise Unwritable
        return self._names.of({"_operator": "operator", "_io": "io"}.get(module, module), name)

    def _built(self, kind: Any, *args: Any, **named: Any) -> str:
        """Writes a call of `kind` with these arguments."""
        parts = [*map(self.write, args), *(f"{k}={self.write(v)}" for k, v in named.items())]
        return f"{self.name(kind)}({', '.join(parts)})"

    def _by_name(self, value: Any) -> str | None:
        """Writes a member of an enum, a class or a function. Returns None for anything else."""
        if isinstance(value, enum.Enum) and (value.name or "").isidentifier():
            return f"{self.name(type(value))}.{value.name}"
        if type(value) is FunctionType and value.__name__ == "<lambda>":
            return _lambda_source(value.__code__)
        if isinstance(value, (type, FunctionType, BuiltinFunctionType, MethodDescriptorType)):
            return self.name(value)
        return None

    def _library_object(self, value: Any) -> str | None:
        """Writes a collection, stream, iterator, path or array of a known class.

        Returns None for any other.
        """
        kind: Any = type(value)
        if kind is deque and value.maxlen:
            return self._built(kind, list(value), value.maxlen)
        if kind in (frozenset, deque):
            return self._built(kind, list(value))
        if kind is defaultdict:
            return self._built(kind, value.default_factory, dict(value))
        if kind in (Counter, OrderedDict):
            return self._built(kind, dict(value))
        if kind in (io.StringIO, io.BytesIO):
            return self._built(kind, value.getvalue())
        if kind is partial:
            return self._built(kind, value.func, *value.args, **value.keywords)
        if kind.__name__ in _ITERATORS:
            _, (whole,), *position = value.__reduce__()
            return f"iter({self.write(whole[position[0] :] if position else whole)})"
        if isinstance(value, PurePath):
            return f"{self._names.of('pathlib', 'Path')}({str(value)!r})"
        if kind.__module__ == "numpy" and hasattr(value, "tolist"):
            return f"{self._names.of('numpy')}.array({self.write(value.tolist())}, '{value.dtype}')[()]"
        return None

    def _record(self, value: Any) -> str | None:
        """Writes a namespace, a named tuple, a model or a dataclass by its fields, and else returns None."""
        kind = type(value)
        if kind is SimpleNamespace:
            return self._built(kind, **vars(value))
        if isinstance(value, tuple) and hasattr(kind, "_fields"):
            return self._built(kind, *value)
        if hasattr(kind, "model_fields_set"):
            # Pydantic tells a field that was given from one that has its default.
            given = [name for name in kind.model_fields if name in value.model_fields_set]
            names = {name: kind.model_fields[name].alias or name for name in given}
            if not all(alias.isidentifier() for alias in names.values()):
                raise Unwritable
            return self._built(kind, **{alias: getattr(value, name) for name, alias in names.items()})
        if not dataclasses.is_dataclass(kind):
            return None
        held = {field: getattr(value, field.name) for field in dataclasses.fields(kind) if field.init}
        return self._built(kind, **{field.name: v for field, v in held.items() if v is not field.default})

    def _by_repr(self, value: Any) -> str:
        """Writes a value whose text is a call, as in `Decimal('1.5')` and `<Version('1.0')>`."""
        kind = type(value)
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
        """Writes the path of a test's temporary file or folder, and the set-up that makes it again."""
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
    """Says whether a value holds work to do, which printing it might do behind its test's back."""
    return issubclass(type(held), Iterator) or (callable(held) and not issubclass(type(held), type))


@lru_cache(maxsize=32)
def _lambdas(file: str) -> list[ast.Lambda]:
    tree = ast.parse("".join(linecache.getlines(file)))
    return [node for node in ast.walk(tree) if isinstance(node, ast.Lambda)]


def _lambda_source(code: Any) -> str:
    """Finds the source of a lambda on the line of that code, if it uses no names but its own."""
    for node in _lambdas(code.co_filename):
        if node.lineno == code.co_firstlineno and len(node.args.args) == code.co_argcount:
            own = {each.arg for each in ast.walk(node) if isinstance(each, ast.arg)}
            used = {each.id for each in ast.walk(node) if isinstance(each, ast.Name)}
            if all(hasattr(builtins, name) for name in used - own):
                return f"({ast.unparse(node)})"
    raise Unwritable
