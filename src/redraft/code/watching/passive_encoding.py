"""Encodes a value that a running test still needs, without running any code that could change it."""

from __future__ import annotations

import enum
import io
from collections import deque
from collections.abc import Callable
from types import FunctionType, MemberDescriptorType
from typing import Any

from . import library_objects
from .encoding import Encoder, TooLarge, unseen

_ROOM, _DEEPEST_OBJECT = 8000, 4
_BASES = (int, str, float, complex, bytes, dict, list, tuple, set, frozenset)
_SPEAKERS = {"datetime", "decimal", "fractions", "uuid", "pathlib", "re", "ipaddress", "zoneinfo"}
_RECORDS = {"types.SimpleNamespace", "argparse.Namespace", "pydantic.BaseModel"}
_MOMENTS = {"datetime.date", "datetime.timedelta", "builtins.range", "builtins.slice"}
_SCALARS = (type(None), bool, int, float, str)

# How far a revealed attribute is shown. With its parts, even a library's object that it holds is looked into.
IF_SCALAR, AS_IF_PUBLIC, WITH_ITS_PARTS = "if scalar", "as if public", "with its parts"
_revealed: dict[str, str] = {}


def reveal(attributes: dict[str, str]) -> None:
    """Has attributes of these names shown from now on, in any object, class or function that has them."""
    _revealed.update(attributes)


def _is_revealed(name: str, value: Any) -> bool:
    return name in _revealed and (_revealed[name] != IF_SCALAR or type(value) in _SCALARS)


def glance(value: Any, is_own: Callable[[Any], bool], *, private: bool = False) -> Any:
    """Encodes a value as JSON without running any of its code.

    With `private`, it also shows what no caller can see, to tell whether anything at all has changed.
    """
    try:
        return _Glance(is_own, private).encode(value)
    except (Exception, TooLarge):
        return unseen(type(value).__name__)


class _Glance(Encoder):
    """Goes by `type`, since `isinstance` asks a lazy proxy for its class, and so wakes it."""

    def __init__(self, is_own: Callable[[Any], bool], private: bool) -> None:
        super().__init__(is_own, gentle=True, room=_ROOM)
        self._private = private
        self._opened: set[int] = set()
        """The ids of the libraries' objects that revealed attributes hold."""

    def _other(self, value: Any, kind: type, depth: int) -> Any:
        """Encodes a value that is not of an exact built-in type, without calling any of its methods."""
        known = library_objects.shown(value, passive=True)
        if known:
            return self._known(known, depth)
        name = self._name(kind)
        if issubclass(kind, enum.Enum):
            return ["object", [name, f"{kind.__name__}.{value.name}", None]]
        for base in _BASES:
            if issubclass(kind, base):
                return ["typed", [name, self._built_in(value, base, depth), None]]
        if issubclass(kind, (bytearray, deque, io.StringIO, io.BytesIO)):
            return ["typed", [name, self.encode(_held(value), depth), None]]
        if str(kind.__module__).partition(".")[0] in _SPEAKERS or _MOMENTS & library_objects.lineage(kind):
            return self._object(value, name, False, depth)
        if issubclass(kind, BaseException):
            return ["typed", [name, self.encode(value.args, depth), None]]
        if self._private and kind is FunctionType and self._is_own(value):
            return self.encode([each.cell_contents for each in value.__closure__ or ()], depth)
        return self._by_attributes(value, name, depth)

    def _by_attributes(self, value: Any, name: str, depth: int) -> Any:
        """Encodes an object by what it stores. Of a class or a function, only revealed names are shown."""
        kind: Any = type(value)
        if issubclass(kind, type):
            bases = filter(self._is_own, reversed(value.__mro__))
            held = {
                key: each for base in bases for key, each in vars(base).items() if _is_revealed(key, each)
            }
            return ["object", ["class", f"<class {value.__name__}>", self._view_of(held, depth)]]
        if kind is FunctionType:
            held = {key: each for key, each in vars(value).items() if _is_revealed(key, each)}
            return ["object", ["function", "<function object>", self._view_of(held, depth)]]
        is_open = self._is_own(kind) or _is_record(kind) or id(value) in self._opened
        if self._objects >= _DEEPEST_OBJECT or not is_open:
            return unseen("function" if callable(value) else name)
        stored = attributes(value, cached=self._private)
        held = {key: each for key, each in stored.items() if self._is_visible(key, each)}
        return ["object", [name, f"<{name} object>", self._view_of(held, depth)]]

    def _is_visible(self, name: str, value: Any) -> bool:
        """Says whether an attribute is shown: it is public data, or its name has been revealed."""
        return self._private or _is_revealed(name, value) or not (name.startswith("_") or callable(value))

    def _view_of(self, held: dict[str, Any], depth: int) -> Any:
        """Encodes an object's attributes by name. Returns None if it has none, or lies too deep."""
        if self._objects >= _DEEPEST_OBJECT:
            return None
        self._opened.update(id(each) for name, each in held.items() if _revealed.get(name) == WITH_ITS_PARTS)
        self._objects += 1
        try:
            found = [[f".{name}", self.encode(held[name], depth)] for name in sorted(held)]
        finally:
            self._objects -= 1
        return ["dict", found] if found else None


def _held(value: Any) -> Any:
    """Returns the contents of a buffer, a bytearray or a deque as a plain value."""
    if isinstance(value, io.IOBase):
        return None if value.closed else value.getvalue()  # type: ignore[attr-defined]
    return bytes(value) if isinstance(value, bytearray) else list(value)


def _is_record(kind: type) -> bool:
    """Says whether a class only holds fields, as a dataclass or a namespace does."""
    return hasattr(kind, "__dataclass_fields__") or bool(_RECORDS & library_objects.lineage(kind))


def attributes(value: Any, *, cached: bool = False) -> dict[str, Any]:
    """Returns what an object stores. A cached property is there only if it was read, so it is left out."""
    members = {name: each for base in reversed(type(value).__mro__) for name, each in vars(base).items()}
    try:
        found = dict(object.__getattribute__(value, "__dict__"))
    except AttributeError:
        found = {}
    for name, member in members.items():
        if type(member) is MemberDescriptorType:
            try:
                found[name] = member.__get__(value)
            except AttributeError:
                continue
        elif not cached and "cached" in type(member).__name__.lower():
            found.pop(name, None)
    return {name: each for name, each in found.items() if type(name) is str}
