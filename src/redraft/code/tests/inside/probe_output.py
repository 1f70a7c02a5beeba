"""Keeps what each probe prints, and keeps it from editing the code that it is to exercise."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Collection
from typing import Any

LONGEST_OUTPUT = 100_000

_EDITS = {"os.remove": (0,), "os.truncate": (0,), "os.rename": (0, 1), "shutil.rmtree": (0,)}


class TooMuchOutput(BaseException):
    """Ends a probe that floods its output, even within an `except Exception`."""


class Output:
    """Takes the place of standard output, and notes which line of a probe printed what."""

    def __init__(self, probes: Collection[str], is_repeating: Callable[[], bool]) -> None:
        self._stream, self._probes, self._is_repeating = sys.stdout, probes, is_repeating
        self._printed: list[list[Any]] = []
        self._size = 0

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def write(self, text: str) -> int:
        line = None if self._is_repeating() else self._line_of_the_probe()
        if line is None:
            return len(text)
        self._size += len(text)
        if self._size > LONGEST_OUTPUT:
            raise TooMuchOutput(f"it printed more than {LONGEST_OUTPUT:,} characters")
        if self._printed and self._printed[-1][0] == line and not self._printed[-1][1].endswith("\n"):
            self._printed[-1][1] += text
        else:
            self._printed.append([line, "" + text])
        return len(text)

    def writelines(self, lines: list[str]) -> None:
        self.write("".join(lines))

    def take(self, root: str) -> list[list[Any]]:
        """Gives what was printed since the last time, without the folders that differ from run to run."""
        printed, self._printed, self._size = self._printed, [], 0
        folders = {
            root: "<root>",
            os.environ.get("TMPDIR", ""): "<tmp>",
            os.environ.get("HOME", ""): "<home>",
        }
        for piece in printed:
            piece[1] = piece[1].encode(errors="backslashreplace").decode()
            for folder in sorted((each for each in folders if len(each) > 5), key=len, reverse=True):
                piece[1] = piece[1].replace(folder, folders[folder])
        return printed

    def _line_of_the_probe(self) -> int | None:
        """Finds the line of the probe that is printing now.

        A log's wording is no behaviour, and neither is what a module prints as it is imported.
        """
        frame: Any = sys._getframe(2)
        while frame:
            if frame.f_globals.get("__name__") in ("logging", "importlib._bootstrap"):
                return None
            if frame.f_code.co_filename in self._probes:
                return int(frame.f_lineno)
            frame = frame.f_back
        return None


def protect(root: str, probes: Collection[str]) -> None:
    """Refuses a probe's own edits of the project's files. What the project's code writes is let be."""
    folder = os.path.join(root, "")
    libraries = (os.path.dirname(os.__file__), "<frozen")

    def audit(event: str, arguments: tuple[Any, ...]) -> None:
        is_writing = event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)
        for at in (0,) if is_writing else _EDITS.get(event, ()):
            is_in_another_folder = event == "os.remove" and arguments[1] != -1
            if is_in_another_folder or not isinstance(arguments[at], (str, os.PathLike)):
                continue
            path = os.path.abspath(arguments[at])
            if path in own and is_by_a_probe():
                raise PermissionError(f"a probe may not edit {path[len(folder) :]}")

    def is_by_a_probe() -> bool:
        frame: Any = sys._getframe(2)
        while frame.f_back and frame.f_code.co_filename.startswith(libraries):
            frame = frame.f_back
        return frame.f_code.co_filename in probes

    own = {os.path.join(top, name) for top, folders, files in os.walk(root) for name in (*folders, *files)}
    sys.addaudithook(audit)
