"""Notices what a call does besides returning: output, logs, warnings, files, processes, timers, mail.

Each tap passes everything on as it was, so a test cannot tell that it is there.
"""

from __future__ import annotations

import os
import sys
import threading
import traceback
import warnings
import weakref
from collections import OrderedDict, defaultdict, deque
from collections.abc import Callable
from contextlib import suppress
from functools import wraps
from typing import Any

from . import databases
from .import_hooks import after_import
from .loading import LoadedTree, Record
from .passive_encoding import glance
from .unpatched import absolute, kind_of, read

_MOST_EVENTS, _MOST_TEXT, _MOST_OF_A_KIND = 20_000, 20_000, 40
_WRITING = os.O_WRONLY | os.O_RDWR
_CHANGES = {
    "os.remove": 0,
    "os.rmdir": 0,
    "os.mkdir": 0,
    "os.truncate": 0,
    "os.rename": 1,
    "shutil.rmtree": 0,
}
_STARTS = {"subprocess.Popen": 1, "os.system": 0, "os.exec": 1}
_CONTAINERS = (dict, list, set, OrderedDict, defaultdict, deque)
_ABOUT_MOCKS = ("__bool__", "__str__", "__hash__", "__eq__", "__len__", "__iter__")


class Taps:
    """Listens to a process's side effects, and hands each watched call those that happened during it."""

    def __init__(self, tree: LoadedTree) -> None:
        self._tree = tree
        self._events: list[tuple[str, Any]] = []
        self._timers: list[tuple[weakref.ref[Any], float]] = []
        self._logging = 0
        self._mocked_containers: set[int] = set()
        """The ids of the mocks that stand for a dict or a list, and not for the world outside."""
        self.listeners = 0
        """How many calls are open. While there is none, nothing is kept."""
        self.opened: set[str] = set()
        """The tree's files that were read."""
        self.patches: dict[str, Any] = {}
        """What the test has put in the place of an attribute, by "@" and that attribute's name."""

    def install(self, *, audits: bool = True) -> None:
        """Puts the taps in place. Those on a library wait until it is imported."""
        if audits:
            sys.addaudithook(self._audit)
        self._tap_warnings()
        after_import("sqlite3", databases.tap)
        after_import("logging", self._tap_logging)
        after_import("asyncio.base_events", self._tap_timers)
        after_import("unittest.mock", self._tap_mocks)

    def reset(self) -> None:
        """Forgets all that was heard, as a new test begins."""
        self._events, self._timers, self.opened, self.patches = [], [], set(), {}
        self._mocked_containers.clear()
        databases.forget()

    def _note(self, kind: str, detail: Any) -> None:
        """Keeps an event, if some call is being watched."""
        if self.listeners and len(self._events) < _MOST_EVENTS:
            self._events.append((kind, detail))

    def _audit(self, event: str, args: tuple[Any, ...]) -> None:
        """Is the audit hook, which passes on the events about files and processes."""
        if event == "open" or event in _CHANGES or event in _STARTS:
            with suppress(Exception):
                self._note_audited(event, args)

    def _note_audited(self, event: str, args: tuple[Any, ...]) -> None:
        """Notes a started process, a changed path, or a file of the project's that was read."""
        if event in _STARTS:
            self._note("process", args[_STARTS[event]])
        elif event != "open" or args[2] & _WRITING:
            path = absolute(args[_CHANGES.get(event, 0)])
            self._note("file", (path, kind_of(path)))
        elif self._tree.holds(path := absolute(args[0])):
            self.opened.add(path[len(self._tree.folder) :].replace(os.sep, "/"))

    def _tap_warnings(self) -> None:
        """Wraps `warnings.warn`, to note each warning's class and whether the project raised it."""
        warn: Any = warnings.warn

        @wraps(warn)
        def tapped(message: Any, category: Any = None, stacklevel: int = 1, *args: Any, **named: Any) -> None:
            kind = type(message) if isinstance(message, Warning) else category or UserWarning
            is_own = self._tree.holds(sys._getframe(1).f_code.co_filename)
            if is_own or (self._is_called_by_project() and not _is_silenced(kind)):
                self._note("warning", (getattr(kind, "__name__", "Warning"), is_own))
            least = 2 if named.get("skip_file_prefixes") else 1
            warn(message, category, max(stacklevel, least) + 1, *args, **named)

        warnings.warn = tapped

    def _is_called_by_project(self) -> bool:
        """Says whether the project's code is on the stack. If not, a library is at work of its own."""
        files = (frame.f_code.co_filename for frame, _ in traceback.walk_stack(sys._getframe()))
        return any(self._tree.holds(file) and not self._tree.is_test(file) for file in files)

    def _tap_logging(self, logging: Any) -> None:
        """Wraps `Logger.handle`, to note the level of each of the project's messages."""
        handle = logging.Logger.handle

        @wraps(handle)
        def tapped(logger: Any, record: Any) -> None:
            if self.listeners and self._tree.holds(str(record.pathname)):
                self._note("log", (record.levelno, _formats(record)))
            # What a handler prints is the log's wording, and no output of the call.
            self._logging += 1
            try:
                handle(logger, record)
            finally:
                self._logging -= 1

        logging.Logger.handle = tapped

    def _tap_timers(self, module: Any) -> None:
        """Wraps asyncio's `call_later`, to keep track of the timers that the project sets."""
        call_later = module.BaseEventLoop.call_later

        @wraps(call_later)
        def tapped(loop: Any, delay: float, *args: Any, **named: Any) -> Any:
            handle = call_later(loop, delay, *args, **named)
            if len(self._timers) < _MOST_EVENTS and self._tree.holds(sys._getframe(1).f_code.co_filename):
                self._timers.append((weakref.ref(handle), delay))
            return handle

        module.BaseEventLoop.call_later = tapped

    def _tap_mocks(self, mock: Any) -> None:
        """Wraps `unittest.mock`, to note the calls of mocks and what `patch` has put in place."""
        count, enter = mock.CallableMixin._increment_mock_call, mock._patch.__enter__

        def counted(called: Any, /, *args: Any, **named: Any) -> None:
            if self.listeners and len(self._events) < _MOST_EVENTS:
                name = called._extract_mock_name()
                if not name.endswith(_ABOUT_MOCKS):
                    arguments = glance([list(args), named], self._tree.is_own)
                    is_of_a_container = id(called._mock_new_parent) in self._mocked_containers
                    self._note("mock", (name, arguments, is_of_a_container))
            count(called, *args, **named)

        def entered(patch: Any) -> Any:
            replacement = self.patches[f"@{patch.attribute}"] = enter(patch)
            if type(patch.temp_original) in _CONTAINERS:
                self._mocked_containers.add(id(replacement))
            return replacement

        mock.CallableMixin._increment_mock_call, mock._patch.__enter__ = counted, entered

    def _tap_stream(self, stream: Any, kind: str) -> None:
        """Has a stream note what is written to it. It stays the same object, since code may keep it."""
        with suppress(Exception):
            if "write" not in vars(stream):
                stream.write = self._tapped_write(weakref.ref(stream), type(stream).write, kind)

    def _tapped_write(self, stream: Callable[[], Any], write: Any, kind: str) -> Any:
        """Returns a `write` method for the stream that also notes the text, unless a log wrote it."""

        def tapped(text: Any) -> Any:
            if not self._logging and type(text) is str:
                self._note(kind, text[:_MOST_TEXT])
            return write(stream(), text)

        return tapped

    def start(self, *, streams: bool = True) -> tuple[int, Any, int]:
        """Starts to listen for one call. What it returns is for `finish`."""
        if streams:
            self._tap_stream(sys.stdout, "out")
            self._tap_stream(sys.stderr, "err")
        rows = databases.snapshot()
        self.listeners += 1
        return len(self._events), rows, len(_outbox())

    def finish(self, started: tuple[int, Any, int]) -> Record:
        """Returns what has happened since, as plain values by kind. A kind with nothing is left out."""
        self.listeners -= 1
        first, rows, sent = started
        events: dict[str, list[Any]] = {}
        for kind, detail in self._events[first:]:
            events.setdefault(kind, []).append(detail)
        changed = databases.changes(rows)
        found = {
            "out": "".join(events.get("out", ()))[:_MOST_TEXT],
            "err": "".join(events.get("err", ()))[:_MOST_TEXT],
            "logs": events.get("log", [])[:_MOST_OF_A_KIND],
            "warnings": sorted(set(events.get("warning", ()))),
            "files": _files(events.get("file", [])),
            "processes": [_command(each) for each in events.get("process", [])[:_MOST_OF_A_KIND]],
            "mocks": events.get("mock", [])[:_MOST_OF_A_KIND],
            "rows": changed,
            "columns": databases.columns_of(changed),
            "uncommitted": bool(changed) and databases.uncommitted(),
            "mail": [_letter(each) for each in _outbox()[sent:][:_MOST_OF_A_KIND]],
            "timers": self._pending_timers(),
        }
        return {kind: detail for kind, detail in found.items() if detail}

    def _pending_timers(self) -> list[float]:
        """Lists the delay that each was set with."""
        handles = [(handle(), delay) for handle, delay in self._timers]
        delays = [delay for each, delay in handles if each and each._scheduled and not each.cancelled()]
        threads: list[Any] = [each for each in threading.enumerate() if isinstance(each, threading.Timer)]
        delays += [each.interval for each in threads if not each.finished.is_set()]
        return sorted(map(float, delays))


def _is_silenced(kind: Any) -> bool:
    """Says whether the latest filter ignores just this class of warning, as a library's does for its own."""
    return list(warnings.filters[:1]) == [("ignore", None, kind, None, 0)]


def _formats(record: Any) -> bool:
    """Tries the message on its arguments. An object is stood in for, since printing one may run a query."""
    if type(record.msg) is not str or type(record.args) is not tuple or not record.args:
        return True
    try:
        record.msg % tuple(each if each is None or type(each) is str else 0 for each in record.args)
    except (TypeError, ValueError):
        return False
    return True


def _files(touched: list[tuple[str, str]]) -> dict[str, Any]:
    """Says what each path holds now. A file that came and went within the call is left out."""
    found: dict[str, Any] = {}
    for path, was in list(dict(reversed(touched)).items())[-_MOST_OF_A_KIND:]:
        kind = kind_of(path)
        if kind == "file" and "__pycache__" not in path:
            with suppress(OSError):
                found[path] = read(path, _MOST_TEXT).decode(errors="backslashreplace")
        elif kind != was and kind in ("absent", "folder") and "__pycache__" not in path:
            found[path] = "removed" if kind == "absent" else "a folder"
    # Whether a file's folder had to be made first depends on the tests that ran before.
    on_the_way = {path for path in found if any(other.startswith(path + os.sep) for other in found)}
    return {path: held for path, held in found.items() if held != "a folder" or path not in on_the_way}


def _command(arguments: Any) -> list[str]:
    """Returns a process's command line as a list of texts."""
    listed = arguments if isinstance(arguments, (list, tuple)) else [arguments]
    return [os.fsdecode(each) if isinstance(each, (bytes, os.PathLike)) else str(each) for each in listed]


def _outbox() -> list[Any]:
    """Returns the mail that Django has kept, as it does under test in place of sending it."""
    return list(getattr(sys.modules.get("django.core.mail"), "outbox", ()))


def _letter(message: Any) -> dict[str, Any]:
    """Returns the subject, addresses and body of a Django mail message."""
    return {
        name: getattr(message, name, None) for name in ("subject", "to", "cc", "bcc", "from_email", "body")
    }
