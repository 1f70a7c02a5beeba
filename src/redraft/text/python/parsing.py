"""Wraps Python's parser, so that it is quiet and safe to call from several threads."""

import ast
import sys
import threading
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import TypeVar

_Result = TypeVar("_Result")

_ONE_AT_A_TIME = threading.RLock()
_projects_python: str | None = None
_forgetters: list[Callable[[], None]] = []


def accept_syntax_of(python: str | None) -> None:
    """Has code that this Python cannot parse tried on a project's interpreter, in case that is newer."""
    global _projects_python
    if python and python not in (_projects_python, sys.executable):
        _projects_python = python
        for forget in _forgetters:
            forget()


def remembered(most: int) -> Callable[[Callable[[str], _Result]], Callable[[str], _Result]]:
    """Caches what is worked out from some code, until another interpreter's syntax is accepted."""

    def cached(function: Callable[[str], _Result]) -> Callable[[str], _Result]:
        wrapped = lru_cache(maxsize=most)(function)
        _forgetters.append(wrapped.cache_clear)
        return wrapped

    return cached


@contextmanager
def parser() -> Iterator[None]:
    """Lets one thread at a time parse, with warnings silenced.

    The warning filters are shared by all threads, and before 3.11.5 so is the parser's count of depth.
    """
    with _ONE_AT_A_TIME, warnings.catch_warnings(action="ignore"):
        yield


def parse_python(source: str | bytes, name: str = "<unknown>") -> ast.Module:
    """Parses source with this Python or, failing that, with the project's newer one. Raises SyntaxError."""
    try:
        return _parse(source, name)
    except SyntaxError as own:
        tree, error = by_newer_python(source)
        if tree is None:
            raise error or own from None
        return tree


def by_newer_python(source: str | bytes) -> tuple[ast.Module | None, SyntaxError | None]:
    """Gives the tree and any error as the project's Python sees them, or neither if that is no newer."""
    from redraft.text.python import newer_syntax

    python = _projects_python
    return (
        newer_syntax.parsed_by(python, source) if python and newer_syntax.is_newer(python) else (None, None)
    )


def _parse(source: str | bytes, name: str) -> ast.Module:
    with parser():
        try:
            return ast.parse(source, name)
        except SystemError:
            # Some other library parsed on another thread, and upset that count.
            return ast.parse(source, name)
