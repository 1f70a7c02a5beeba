"""Gives every case the same start: the modules' state, the clock, chance and the folder."""

from __future__ import annotations

import datetime
import io
import logging
import os
import random
import shutil
import sys
import time
import warnings
from collections.abc import Iterable
from contextlib import suppress
from copy import copy
from types import FunctionType, ModuleType
from typing import Any

from .unpatched import read
from .variation_steps import set_zone

_NOON = 1_718_452_800.0
_SMALL_FILE_BYTES = 200_000
_TABLES = (dict, list, set, bytearray)


class CaseState:
    """Remembers the project's modules as they were after import, and puts them back between cases."""

    def __init__(self, modules: list[ModuleType], *, files: bool) -> None:
        self.slept = 0.0
        self.listed_the_tree = False
        """The case has listed its working folder, whose source differs between the trees."""
        self._drew = False
        self._bytes = random.Random(0)
        self._folder, self._zone = os.getcwd(), os.environ.get("TZ")
        self._listing = self._list() if files else None
        self._originals = _small_files(self._listing or ())
        if files:
            sys.addaudithook(self._notice_listing)
        self._pin(modules)
        self._modules = [(module, dict(vars(module))) for module in modules]
        self._classes: list[tuple[type, dict[str, Any]]] = []
        self._tables: list[tuple[str, Any, Any]] = []
        self._caches: list[Any] = []
        self._environment = dict(os.environ) if files else None
        self._raw_environment = dict(vars(os.environ)["_data"])
        for module in modules:
            self._remember(vars(module), module.__name__)
        random.seed(0)
        self._chance = random.getstate()

    def reset(self) -> None:
        """Puts back the modules' globals, class attributes, caches, chance, time zone and input."""
        for module, saved in self._modules:
            vars(module).update(saved)
        for kind, saved in self._classes:
            for name, value in saved.items():
                if vars(kind).get(name) is not value:
                    setattr(kind, name, value)
        for _, table, saved in self._tables:
            if _differs(table, saved):
                table.clear()
                (table.update if hasattr(table, "update") else table.extend)(saved)
        for cache in self._caches:
            cache.cache_clear()
        if self._drew:
            self._bytes.seed(0)
            random.setstate(self._chance)
        if "numpy.random" in sys.modules:
            sys.modules["numpy.random"].seed(0)
        self.slept, self._drew, self.listed_the_tree = 0.0, False, False
        if os.environ.get("TZ") != self._zone:
            set_zone(self._zone)
        sys.argv[:], sys.stdin = ["program"], io.StringIO()

    def drew(self) -> bool:
        """Says whether the case drew random numbers or bytes."""
        numpy = sys.modules.get("numpy.random")
        self._drew |= random.getstate() != self._chance or bool(numpy and numpy.get_state()[2] != 624)
        return self._drew

    def changed_globals(self) -> dict[str, Any]:
        """Returns the public globals that the case has rebound or changed in place, by name."""
        found = {name: table for name, table, saved in self._tables if name and _differs(table, saved)}
        for module, saved in self._modules:
            now = vars(module)
            found.update({k: now.get(k) for k, v in saved.items() if now.get(k) is not v and k[0] != "_"})
        return found

    def take_outside(self) -> dict[str, Any]:
        """Returns the files and environment variables that the case changed, and puts them back."""
        if self._listing is None or self._environment is None:
            return {}
        os.chdir(self._folder)
        now = self._list()
        found: dict[str, Any] = {name: "removed" for name in self._listing if name not in now}
        for name, stamp in now.items():
            if stamp != self._listing.get(name):
                found[name] = _contents(name)
            if name not in self._listing:
                with suppress(OSError):
                    (shutil.rmtree if os.path.isdir(name) else os.unlink)(name)
        for name in found.keys() & self._originals.keys():
            with suppress(OSError), open(name, "wb") as file:
                file.write(self._originals[name])
        self._listing = self._list() if found else now
        # Reading the variables one by one decodes each, which would take longer than most cases.
        raw = vars(os.environ)["_data"]
        if raw == self._raw_environment:
            return found
        for name in {*os.environ, *self._environment} - {"TZ"}:
            if os.environ.get(name) != self._environment.get(name):
                found[f"${name}"] = os.environ.pop(name, None)
                os.environ.update(self._environment)
        return found

    def _notice_listing(self, event: str, args: tuple[Any, ...]) -> None:
        """Is an audit hook. Imports and `_list` go by the folder's full path, and so are not noticed."""
        if event in ("os.scandir", "os.listdir") and os.path.normpath(str(args[0] or "")) == os.curdir:
            self.listed_the_tree = True

    def _list(self) -> dict[str, int]:
        """Returns each entry of the working folder with its time of modification."""
        with os.scandir(self._folder) as entries:
            return {e.name: 0 if e.is_dir() else e.stat(follow_symlinks=False).st_mtime_ns for e in entries}

    def _remember(self, members: Any, module: str, *, public: bool = True) -> None:
        """Saves the mutable state among a module's or a class's members, for `reset` to put back."""
        for name, value in list(members.items()):
            if name.startswith("__") and not callable(value):
                continue
            value = value.__func__ if isinstance(value, (staticmethod, classmethod)) else value
            if isinstance(value, _TABLES) and type(value).__module__ in ("builtins", "collections"):
                self._tables.append((name if public and name[0] != "_" else "", value, copy(value)))
            elif hasattr(type(value), "cache_clear"):
                self._caches.append(value)
            elif isinstance(value, FunctionType):
                self._tables += [("", each, copy(each)) for each in _tables_held_by(value)]
            elif isinstance(value, type) and value.__module__ == module and public:
                self._classes.append((value, _plain_attributes(value)))
                self._remember(vars(value), module, public=False)

    def _pin(self, modules: list[ModuleType]) -> None:
        """Stops the clock, seeds chance and silences logs.

        Only the project's own modules see the stopped clock: asyncio and the limits need the real one.
        """

        def now() -> float:
            return _NOON + self.slept

        def sleep(seconds: float) -> None:
            self.slept += seconds

        def urandom(size: int) -> bytes:
            self._drew = True
            return self._bytes.randbytes(size)

        clock: dict[str, Any] = {"time": now, "monotonic": now, "perf_counter": now, "sleep": sleep}
        clock.update(
            {f"{name}_ns": lambda: int(now() * 1e9) for name in ("time", "monotonic", "perf_counter")}
        )
        stand_ins = {id(getattr(time, name)): function for name, function in clock.items()}
        stand_ins[id(time)] = _copy_with(time, clock)
        stand_ins[id(os.urandom)] = urandom
        stopped = _stopped(now)
        dates = {id(datetime.datetime): stopped, id(datetime): _copy_with(datetime, {"datetime": stopped})}
        for module in modules:
            with open(module.__file__ or os.devnull, "rb") as file:
                swaps = {**stand_ins, **dates} if b"now(" in file.read() else stand_ins
            vars(module).update({k: swaps[id(v)] for k, v in vars(module).items() if id(v) in swaps})
        vars(os).update(urandom=urandom, system=_refuse)
        vars(random)["_urandom"] = urandom
        warnings.simplefilter("ignore")
        logging.root.handlers[:] = [logging.NullHandler()]
        logging.root.setLevel(logging.INFO)


def _small_files(names: Iterable[str]) -> dict[str, bytes]:
    """Reads the small files of data among those, which a case may overwrite and the next one may need."""
    found = {}
    for name in names:
        with suppress(OSError):
            if not name.endswith(".py") and os.path.getsize(name) < _SMALL_FILE_BYTES:
                found[name] = read(name, _SMALL_FILE_BYTES)
    return found


def _tables_held_by(function: FunctionType) -> list[Any]:
    """Lists the mutable containers among a function's defaults, closure and attributes."""
    cells = [cell.cell_contents for cell in function.__closure__ or () if "empty" not in repr(cell)]
    held = (*(function.__defaults__ or ()), *cells, *vars(function).values())
    return [each for each in held if type(each) in _TABLES]


def _plain_attributes(kind: type) -> dict[str, Any]:
    """Returns the attributes of a class that hold None, a number or a container."""
    plain = (type(None), int, float, bool, *_TABLES)
    return {name: value for name, value in vars(kind).items() if type(value) in plain}


def _refuse(command: str) -> None:
    """Stands in for `os.system`, whose failure would only be a status, and so seem like work done."""
    raise PermissionError("os.system is not permitted")


def _differs(table: Any, saved: Any) -> bool:
    """Says whether a container has changed since its copy was saved. A large one goes by its length."""
    try:
        return len(table) != len(saved) or (len(table) < 500 and bool(table != saved))
    except Exception:
        return True


def _contents(path: str, depth: int = 0) -> Any:
    """Returns the start of a file as text, or a folder's contents by name, or None if unreadable."""
    try:
        if os.path.isdir(path) and depth < 3:
            return {name: _contents(os.path.join(path, name), depth + 1) for name in sorted(os.listdir(path))}
        with open(path, "rb") as file:
            return file.read(5000).decode(errors="backslashreplace")
    except OSError:
        return None


def _copy_with(module: ModuleType, changes: dict[str, Any]) -> ModuleType:
    """Returns a copy of a module in which some names stand for other things."""
    twin = ModuleType(module.__name__)
    vars(twin).update(vars(module), **changes)
    return twin


def _stopped(now: Any) -> type:
    """Returns a stand-in for the class `datetime` whose `now`, `today` and `utcnow` read that clock."""
    real = datetime.datetime

    class Like(type):
        def __instancecheck__(cls, value: Any) -> bool:
            return isinstance(value, real)

        def __call__(cls, *args: Any, **kwargs: Any) -> Any:
            return real(*args, **kwargs)

        def __getattr__(cls, name: str) -> Any:
            return getattr(real, name)

    readings: dict[str, Any] = {
        "now": lambda tz=None: real.fromtimestamp(now(), tz),
        "today": lambda: real.fromtimestamp(now()),
        "utcnow": lambda: real.fromtimestamp(now(), datetime.timezone.utc).replace(tzinfo=None),  # noqa: UP017
    }
    return Like("datetime", (), {name: staticmethod(read) for name, read in readings.items()})
