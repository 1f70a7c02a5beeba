"""A run as rows: a small head that each save rewrites, and parts that are written when they change."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

from redraft.core.frozen import Frozen
from redraft.core.record import Run, Version
from redraft.document import passages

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
                data = _version(run, part) if isinstance(part, Version) else part.model_dump()
                yield field, position, _encode(data)


def assemble(head: str, parts: Iterable[tuple[str, str]]) -> Run:
    """Takes (field, JSON) pairs in order of position. Raises ValueError if they are not a run."""
    data = {**json.loads(head), **{field: [] for field in MANY}}
    for field, text in parts:
        if field in MANY:
            data[field].append(json.loads(text))
        else:
            data[field] = json.loads(text)
    for version in data["versions"]:
        if "rewrites" in version:
            base = data["versions"][version.pop("rewrites")]
            whole = passages.splice(base["text"], base["passages"], version["passage"], version["text"])
            version["text"], version["passages"] = whole
    return Run.model_validate(data)


def _version(run: Run, version: Version) -> dict[str, Any]:
    """One that rewrote a passage of a long text is stored as that passage, and the version that it is in."""
    index = version.rival if version.parent is None else version.parent
    if version.passage is not None and index is not None and len(version.passages) > 1:
        base, new = run.versions[index], version.text[slice(*version.passages[version.passage])]
        fits = len(base.passages) == len(version.passages)
        if fits and passages.splice(base.text, base.passages, version.passage, new) == (
            version.text,
            version.passages,
        ):
            return {**version.model_dump(exclude={"text", "passages"}), "text": new, "rewrites": index}
    return version.model_dump()


def _parts(run: Run, field: str) -> tuple[Frozen, ...]:
    value = getattr(run, field)
    return tuple(value) if field in MANY else (value,)


def _encode(data: Any) -> str:
    # Not pydantic's JSON, which refuses half a surrogate pair and turns NaN into null: replies hold both.
    text = json.dumps(data, ensure_ascii=False, separators=(",", ":"), default=repr)
    return text if text.isascii() else text.encode(errors="backslashreplace").decode()
