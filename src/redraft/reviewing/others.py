"""The changed files that are not run as Python: prose is read, and the rest is left to a test command."""

import re
from collections import Counter
from collections.abc import Iterator

from redraft.checks.confined import run_tests
from redraft.checks.registry import Checks
from redraft.core.effects import gravest_first
from redraft.core.errors import UsageError
from redraft.core.evidence import Finding
from redraft.core.protocols import Pair
from redraft.core.review import File
from redraft.files.secrets import is_secret
from redraft.languages.suffixes import is_program
from redraft.project.workbench import Workbench
from redraft.reviewing.diff import Diff
from redraft.tasks import task_from

_LONGEST_PROSE, _MOST_OPENED = 300_000, 200
_PROSE = (".md", ".markdown", ".mdx", ".rst", ".txt", ".adoc")
_NOT_PROSE = r"(?i)(?:requirements|constraints|cmakelists|(?:^|/)tests?/).*\.txt$"
_NOTICED = {"distorted": "facts changed", "lost": "parts lost or changed", "sign": "changes of sense"}


def is_prose(diff: Diff, path: str) -> bool:
    """Of which there are two versions to read."""
    if not path.lower().endswith(_PROSE) or re.search(_NOT_PROSE, path):
        return False
    if is_secret(path) or any(
        side.entries[path].kind != "file" for side in (diff.old, diff.new) if path in side.entries
    ):
        return False
    texts = [side.get(path) for side in (diff.old, diff.new)]
    return all(text and text.strip() and len(text) <= _LONGEST_PROSE and b"\0" not in text for text in texts)


async def read(diff: Diff, path: str) -> File:
    """With no request, the author is taken to mean each edit."""
    old, new = (
        (s.get(path) or b"").decode("utf-8-sig", "replace").replace("\r\n", "\n")
        for s in (diff.old, diff.new)
    )
    task = task_from(diff.request, {"recipe": "text", "draft": old, "infer": False})
    found = gravest_first((await Checks(task).contrast(Pair(old, new, old))).effects)
    effects = [effect._with(undo=()) for effect in found if effect.kind != "reworded"]
    if not diff.request:
        # That a sentence came or went is plain from the diff.
        noticed = (e for e in effects if e.kind == "lost" or bool(e.before) == bool(e.after))
        effects = [effect._with(counts=False) for effect in noticed]
    counts = Counter(_NOTICED[effect.kind] for effect in effects if effect.kind in _NOTICED)
    detail = ", ".join(f"{what}: {number}" for what, number in counts.items()) or "nothing noticed"
    return File(path=path, detail=detail, effects=tuple(effects))


def unexamined(diff: Diff, paths: list[str], *, covered: bool) -> Iterator[File]:
    """`covered` is whether a test command passes on the change."""
    gone = {diff.old.entries[path]: path for path in paths if path not in diff.new.entries}
    moved = {
        p: gone[diff.new.entries[p]]
        for p in paths
        if p not in diff.old.entries and diff.new.entries[p] in gone
    }
    left = sorted({*paths} - {*moved.values()})
    for number, path in enumerate(left):
        entry = diff.new.entries.get(path)
        if entry and entry.kind != "file":
            yield File(path=path, detail=f"a {entry.kind}")
        elif path in moved:
            yield File(path=path, detail=f"renamed from {moved[path]}")
        elif number < _MOST_OPENED and b"\0" in (diff.new.get(path) or b"")[:8000]:
            yield File(path=path, detail="binary")
        elif not covered or path.lower().endswith(_PROSE):
            status = "deleted" if not entry else "edited" if path in diff.old.entries else "new"
            hint = "; --test-command can run it" * (is_program(path) and not diff.commands)
            yield File(path=path, detail=status + hint)


async def run_commands(diff: Diff) -> list[tuple[Finding, Finding]]:
    """Each command's result on the base and on the change. Raises Unavailable if none can be confined."""
    python = diff.interpreter.programs or diff.interpreter.python
    bench = Workbench(diff.folder, python=python, unconfined=diff.unconfined, env=diff.env)
    found = []
    for command in diff.commands:
        sides = []
        for turns, side in ((2, diff.new), (1, diff.old)):
            seconds = diff.test_timeout or max(diff.seconds_left / turns, 1)
            sides.append(await run_tests(bench, command, side, round(seconds)))
        if all(finding.status == "unknown" for finding in sides):
            raise UsageError(f"--test-command {sides[0].detail}. Check its spelling, and your PATH.")
        found.append((sides[1], sides[0]))
    return found
