"""Keeps a fork and SQLite apart. A child would inherit the locks of threads that it does not have."""

import os
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_entrance = threading.RLock()
_changed = threading.Condition()
_users: list[int] = []


@contextmanager
def no_fork() -> Iterator[None]:
    """Makes any fork wait until the block has ended. Any number of threads may be inside at once."""
    if (thread := threading.get_ident()) in _users:
        yield
        return
    with _entrance, _changed:
        _users.append(thread)
    try:
        yield
    finally:
        with _changed:
            _users.remove(thread)
            _changed.notify_all()


def before_forks(tidy: Callable[[], None]) -> None:
    """Has `tidy` run before each fork, when no other thread is inside `no_fork`."""

    def hold() -> None:
        _entrance.acquire()
        _changed.acquire()
        _changed.wait_for(lambda: set(_users) <= {threading.get_ident()})
        tidy()

    def release() -> None:
        _changed.release()
        _entrance.release()

    if hasattr(os, "register_at_fork"):
        os.register_at_fork(before=hold, after_in_parent=release, after_in_child=release)
