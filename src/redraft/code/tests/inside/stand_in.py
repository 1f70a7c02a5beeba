"""Plays the code before there is any, so that a test file can be tried by itself."""

from __future__ import annotations

from types import ModuleType
from typing import Any

_MOST_USES = 20_000
_OPERATORS = "add sub mul truediv floordiv mod pow matmul and or xor lshift rshift"
_ITSELF = "call getitem setitem delitem neg pos abs invert round enter lt le gt ge"


class Uses:
    """Counts the uses of the stand-in. An error that comes before any cannot be its doing."""

    ever = False
    in_step = 0


def _used(result: Any) -> Any:
    Uses.ever = True
    Uses.in_step += 1
    if Uses.in_step > _MOST_USES:  # as in `while not queue.empty()`
        raise RuntimeError("the test waits for the stand-in to change")
    return result


async def _eventually(*arguments: object) -> Any:
    return _used(Anything)


class _Agreeable(type):
    def __getattr__(cls, name: str) -> Any:
        # pytest looks for marks and fixtures on everything that a test file imports.
        if name.startswith(("_", "pytest")) or name in ("setup_module", "teardown_module"):
            raise AttributeError(f"the stand-in has no {name}")
        return _used(cls)

    def __repr__(cls) -> str:
        return "stand-in"


def _teach() -> None:
    answers: dict[str, Any] = {
        "bool": True,
        "len": 0,
        "index": 0,
        "float": 0.0,
        "contains": True,
        "exit": False,
    }
    answers.update(fspath="stand-in", format="stand-in")
    answers.update(dict.fromkeys([*_ITSELF.split(), *_OPERATORS.split()], Anything))
    answers.update(dict.fromkeys([f"r{name}" for name in _OPERATORS.split()], Anything))
    for name, answer in answers.items():
        setattr(_Agreeable, f"__{name}__", lambda cls, *args, _answer=answer, **kwargs: _used(_answer))
    special = {
        "iter": lambda cls: _used(iter(())),
        "await": lambda cls: _eventually().__await__(),
        "aenter": _eventually,
        "aexit": _eventually,
    }
    for name, method in special.items():
        setattr(_Agreeable, f"__{name}__", method)


class Anything(Exception, metaclass=_Agreeable):
    """Stands in for any name. As a class it can be subclassed, and as an exception it can be expected."""


def fill(module: ModuleType, star_names: list[str]) -> None:
    def missing(name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(f"the stand-in has no {name}")
        return Anything

    _teach()
    vars(module).update(__getattr__=missing, __all__=star_names)
