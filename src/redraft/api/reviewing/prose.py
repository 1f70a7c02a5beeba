"""Reads the changed documents of a repository."""

import asyncio
import posixpath
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from redraft.api.reviewing.diff import Diff
from redraft.core.effects import Effect, gravest_first
from redraft.core.protocols import Pair
from redraft.core.review import File
from redraft.core.task import Document
from redraft.files.secrets.policy import is_secret
from redraft.runs.checks.registry import Checks
from redraft.runs.tasks import task_from
from redraft.text.suffixes import is_document

_LONGEST_PROSE = 300_000
_NOT_PROSE = r"(?i)(?:requirements|constraints|cmakelists|(?:^|/)tests?/).*\.txt$|\.pdf$"
_NOTICED = {
    "distorted": "facts changed",
    "lost": "parts lost or changed",
    "sign": "changes of sense",
    "untested": "not read",
}


def is_prose(diff: Diff, path: str) -> bool:
    """Tells whether a changed file is a document in plain text, of which there are two versions to read."""
    if not is_document(path) or re.search(_NOT_PROSE, path):
        return False
    if is_secret(path) or any(
        side.entries[path].kind != "file" for side in (diff.old, diff.new) if path in side.entries
    ):
        return False
    texts = [side.get(path) for side in (diff.old, diff.new)]
    return all(text and text.strip() and len(text) <= _LONGEST_PROSE and b"\0" not in text for text in texts)


async def read(diff: Diff, path: str) -> File:
    """Runs the prose checks on a changed document. With no request, each edit is taken to be meant."""
    old, new = (
        (s.get(path) or b"").decode("utf-8-sig", "replace").replace("\r\n", "\n")
        for s in (diff.old, diff.new)
    )
    task = task_from(diff.request, {"recipe": "text", "draft": old, "infer": False})
    # The name says in which format the words are laid out.
    task = task._with(draft=Document(text=old, name=posixpath.basename(path)))
    checks, pair = Checks(task), Pair(old, new, old)
    found = (
        await _with_meaning_read(checks, pair, diff)
        if diff.request
        else (await checks.contrast(pair)).effects
    )
    effects = [effect._with(undo=()) for effect in gravest_first(found) if effect.kind != "reworded"]
    if not diff.request:
        # That a sentence came or went is plain from the diff.
        noticed = (e for e in effects if e.kind == "lost" or bool(e.before) == bool(e.after))
        effects = [effect._with(counts=False) for effect in noticed]
    counts = Counter(_NOTICED[effect.kind] for effect in effects if effect.kind in _NOTICED)
    detail = ", ".join(f"{what}: {number}" for what, number in counts.items()) or "nothing noticed"
    return File(path=path, detail=detail, effects=tuple(effects))


async def _with_meaning_read(checks: Checks, pair: Pair, diff: Diff) -> Sequence[Effect]:
    try:
        async with asyncio.timeout(diff.seconds_left):
            effects = (await checks.contrast(replace(pair, by_entailment=True))).effects
    except TimeoutError:
        late = Effect(kind="untested", detail="no time was left to read a document's new wording")
        return (*(await checks.contrast(pair)).effects, late)
    # Most changes to code add sentences to its documents, which no reader here could bear out.
    return [e for e in effects if not (e.kind == "untested" and e.after and not e.before)]
