"""A run as rows: a small head that each save rewrites, and parts that are written when they change."""

import json
from collections.abc import Iterable, Iterator
from itertools import compress, count
from operator import is_not
from typing import Any

from redraft.core.calls import Call, Usage, total
from redraft.core.frozen import Frozen
from redraft.core.record import Run
from redraft.core.versions import Version
from redraft.text.document import passages

SINGLE = ("task", "settings", "brief", "progress")
MANY = ("versions", "calls")

_DERIVED = frozenset(Run.model_computed_fields)
_REQUEST_CHARS = 200
_FEW_CALLS = 50


def head(run: Run) -> str:
    """Returns as JSON the run's small fields, which every save rewrites."""
    return _encode(run.model_dump(exclude={*SINGLE, *MANY, *_DERIVED}))


class UsageTotal:
    """Adds up a run's usage for each save, without going through a long run's calls each time."""

    def __init__(self) -> None:
        self._known: tuple[tuple[Call, ...], Usage] | None = None

    def usage(self, run: Run) -> Usage:
        """Returns the run's total usage, adding only the calls that are new since it was last asked."""
        if len(run.calls) <= _FEW_CALLS:
            return run.usage
        # Only the newest call can still change. Comparing the same objects takes next to no time.
        settled, known = run.calls[:-1], self._known
        if known is None or settled[: len(known[0])] != known[0]:
            known = (settled[:1], settled[0].usage)
        so_far = total([known[1], *(call.usage for call in settled[len(known[0]) :])])
        self._known = (settled, so_far)
        return total([so_far, run.calls[-1].usage])


def summary(run: Run, usage: Usage) -> str:
    """Returns as JSON what a listing shows of the run."""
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
            "usage": usage.model_dump(),
            "seconds": run.seconds,
            "parent": run.parent,
        }
    )


def changed_parts(run: Run, before: Run | None) -> Iterator[tuple[str, int, str]]:
    """Yields (field, position, JSON) for each part that is not the very object that `before` has there."""
    for field in (*SINGLE, *MANY):
        old = _parts(before, field) if before else ()
        new = _parts(run, field)
        for position in (*compress(count(), map(is_not, new, old)), *range(len(old), len(new))):
            part = new[position]
            yield (
                field,
                position,
                _encode(_version(run, part) if isinstance(part, Version) else part.model_dump()),
            )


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
    """Returns a version's data to store. One that rewrote a passage is stored as that passage alone."""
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
    """Returns data as compact JSON that SQLite can store."""
    # Not pydantic's JSON, which refuses half a surrogate pair and turns NaN into null: replies hold both.
    text = json.dumps(data, ensure_ascii=False, separators=(",", ":"), default=repr)
    return text if text.isascii() else text.encode(errors="backslashreplace").decode()
