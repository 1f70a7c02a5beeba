"""All that is read from a request. Each part is read when it is first wanted, and then kept."""

from functools import lru_cache

from redraft.core.task import Task


class Intent:
    def __init__(self, request: str, *, editing: bool, infer: bool) -> None:
        self._request, self._editing, self._infer = request, editing, infer


_read = lru_cache(maxsize=256)(Intent)


def intent_of(task: Task) -> Intent:
    return _read(task.request, editing=task.draft is not None, infer=task.infer)
