"""All that is read from a request. Each part is read when it is first wanted, and then kept."""

from functools import cached_property, lru_cache
from typing import TYPE_CHECKING

from redraft.core.task import Task

if TYPE_CHECKING:
    from redraft.request.code.intent import CodeIntent


class Intent:
    def __init__(self, request: str, *, editing: bool, infer: bool) -> None:
        self._request, self._editing, self._infer = request, editing, infer

    @cached_property
    def code(self) -> "CodeIntent":
        # Imported late, so that checking prose does not wait for the readers of code.
        from redraft.request.code.intent import CodeIntent

        return CodeIntent(self._request, editing=self._editing, infer=self._infer)


_read = lru_cache(maxsize=256)(Intent)


def intent_of(task: Task) -> Intent:
    return _read(task.request, editing=task.draft is not None, infer=task.infer)
