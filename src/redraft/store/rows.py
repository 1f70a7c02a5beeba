"""A run as rows: a small head that each save rewrites, and parts that are written when they change."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

from redraft.core.frozen import Frozen
from redraft.core.record import Run

SINGLE = ("task", "settings", "brief", "progress")
MANY = ("versions", "calls")

_DERIVED = frozenset(Run.model_computed_fields)
_REQUEST_CHARS = 200


def head(run: Run) -> str:
    return _encode(run.model_dump(exclude={*SINGLE, *MANY, *_DERIVED}))


def summary(run: Run) -> str:
    task = run.task
    request = task.request or (task.draft.name if task.draft else "")
    return _encode(
        {
            "id": run.id,
            "created": run.created,
            "recipe": task.recipe.name,
            "request": request[:_REQUEST_CHARS],
            "model": run.settings.models.get("writer"),
            "verdict": run.verdict,
            "passed": run.passed,
            "stop_reason": run.stop_reason,
            "usage": run.usage.model_dump(),
            "seconds": run.seconds,
        }
    )


def changed_parts(run: Run, before: Run | None) -> Iterator[tuple[str, int, str]]:
    """(field, position, JSON) for each part that is not the very object that `before` has there."""
    for field in (*SINGLE, *MANY):
        old = _parts(before, field) if before else ()
        for position, part in enumerate(_parts(run, field)):
            if position >= len(old) or part is not old[position]:
                yield field, position, _encode(part.model_dump())


def assemble(head: str, parts: Iterable[tuple[str, str]]) -> Run:
    """Takes (field, JSON) pairs in order of position. Raises ValueError if they are not a run."""
    data = {**json.loads(head), **{field: [] for field in MANY}}
    for field, text in parts:
        if field in MANY:
            data[field].append(json.loads(text))
        else:
            data[field] = json.loads(text)
    return Run.model_validate(data)


def _parts(run: Run, field: str) -> tuple[Frozen, ...]:
    value = getattr(run, field)
    return tuple(value) if field in MANY else (value,)


def _encode(data: Any) -> str:
    # Not pydantic's JSON, which refuses half a surrogate pair and turns NaN into null: replies hold both.
    text = json.dumps(data, ensure_ascii=False, separators=(",", ":"), default=repr)
    return text if text.isascii() else text.encode(errors="backslashreplace").decode()
