"""Hands compiled modules from one run of a review to the next, since each has a fresh copy of its tree."""

from __future__ import annotations

import _imp
import _thread
import sys
import warnings
from binascii import a2b_base64, b2a_base64
from collections.abc import Callable
from hashlib import sha256
from importlib.machinery import SourceFileLoader
from marshal import dumps, load, loads
from typing import Any

_EVERY_WARNING_RAISES = [("error", None, Warning, None, 0)]


class Shared:
    """Holds what the earlier runs of a review have left for this one, and takes more for the later ones."""

    def __init__(self, file: str, send: Callable[[Any], None]) -> None:
        with open(file, "rb") as stream:
            self.known: dict[str, str] = load(stream)
        self._send = send

    def add(self, key: str, text: str) -> None:
        self._send({"compiled": [key, text]})


def share(shared: Shared) -> None:
    """Takes each module's bytecode from an earlier run if it is there, and passes on any other."""
    original: Any = SourceFileLoader.source_to_code

    def source_to_code(loader: Any, data: Any, path: Any, *rest: Any, **options: Any) -> Any:
        is_usual = type(data) is bytes and type(path) is str and not options
        # The filters of warnings are about to be swapped, and threads share them.
        if not is_usual or _thread._count():
            return original(loader, data, path, *rest, **options)
        key = f"{sys.flags.optimize}:{sha256(data).hexdigest()}"
        if key in shared.known:
            code = loads(a2b_base64(shared.known[key]))
            _imp._fix_co_filename(code, path)  # type: ignore[attr-defined]
            return code
        code = _without_a_warning(lambda: original(loader, data, path, *rest))
        if code is None:
            return original(loader, data, path, *rest)
        shared.add(key, b2a_base64(dumps(code)).decode())
        return code

    SourceFileLoader.source_to_code = source_to_code  # type: ignore[method-assign,assignment]


def _without_a_warning(compile_it: Callable[[], Any]) -> Any:
    """Gives None if compiling warns or fails. A test may turn on that, so it must happen in every run."""
    filters, warnings.filters = warnings.filters, list(_EVERY_WARNING_RAISES)
    try:
        return compile_it()
    except Exception:
        return None
    finally:
        warnings.filters = filters
