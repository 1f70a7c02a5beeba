"""Python's parser, made quiet and safe to call from several threads."""

import ast
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

_ONE_AT_A_TIME = threading.RLock()


@contextmanager
def parser() -> Iterator[None]:
    """The warning filters are shared by all threads, and before 3.11.5 so is the parser's count of depth."""
    with _ONE_AT_A_TIME, warnings.catch_warnings(action="ignore"):
        yield


def parse_python(source: str | bytes, name: str = "<unknown>") -> ast.Module:
    with parser():
        try:
            return ast.parse(source, name)
        except SystemError:
            # Some other library parsed on another thread, and upset that count.
            return ast.parse(source, name)
