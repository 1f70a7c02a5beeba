"""Stop hooks for coding agents: the host's JSON in, and its answer out."""

import json
import time
from collections.abc import Mapping
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import Any

from redraft.blocking import wait_for
from redraft.core.errors import RedraftError, UsageError, did_you_mean
from redraft.core.review import Review
from redraft.files.home import default_folder
from redraft.models.redaction import redact
from redraft.reviewing import Diff, weigh
from redraft.views import review as told
from redraft.views.review import Row
from redraft.views.safe import one_line

HOSTS = ("claude", "codex", "cursor")
_KEPT_DAYS = 30


def answer(host: str, sent: bytes, revision: str | None, options: Mapping[str, Any]) -> dict[str, str]:
    if host not in HOSTS:
        raise UsageError(f"There is no hook for {host!r}.{did_you_mean(host, HOSTS)} Use {', '.join(HOSTS)}.")
    event = _event(sent)
    if event.get("stop_hook_active") or event.get("status", "completed") != "completed":
        return {}
    folders = event.get("workspace_roots") or [event.get("cwd") or "."]
    messages, troubles = [], []
    for folder in folders if isinstance(folders, list) else [folders]:
        try:
            messages.append(_news(Diff(revision, {**options, "repository": str(folder)}), event))
        except RedraftError as error:
            troubles.append(error)
    if message := redact("\n\n".join(filter(None, messages))):
        return {"followup_message": message} if host == "cursor" else {"decision": "block", "reason": message}
    if troubles and host == "cursor":
        raise troubles[0]
    return {"systemMessage": one_line(redact(f"redraft reviewed nothing. {troubles[0]}"))} if troubles else {}


def _event(sent: bytes) -> dict[str, Any]:
    with suppress(ValueError, RecursionError):
        if isinstance(event := json.loads(sent), dict):
            return event
    raise UsageError("A hook expects its host's JSON object on stdin. See docs/agents.md.")


def _news(diff: Diff, event: dict[str, Any]) -> str:
    """What this conversation has not been told."""
    memory = _Memory(diff.root, str(event.get("session_id") or event.get("conversation_id")))
    state = _digest([(path, diff.old.entries.get(path), diff.new.entries.get(path)) for path in diff.paths])
    if not diff.paths or state in memory.known:
        return ""
    from redraft.views.review_text import for_an_agent

    found = wait_for(weigh(diff))
    marks = [(row, _marks(row, diff)) for row in _differences(found)]
    news = [row for row, own in marks if memory.known.isdisjoint(own)]
    saved = memory.add([state, *(mark for _, own in marks for mark in own)])
    # With no memory, only the host's own count keeps the agent from being sent back for ever.
    return for_an_agent(news, found.base) if news and (saved or not event.get("loop_count")) else ""


def _differences(found: Review) -> list[Row]:
    """With any tests that were weakened on the way. What could not be run is not the agent's to mend."""
    if not found.fails("changed"):
        return []
    harmful = found._with(
        changes=tuple(change for change in found.changes if change.outcome != "untested"), prose=()
    )
    return [row for row in told.rows(harmful) if row.tone in ("bad", "warn")]


def _marks(row: Row, diff: Diff) -> list[str]:
    """It is the same difference if it has the same input, or if its file has not been touched since."""
    shown = [text for name, text in row.below if name == "input"] or [row.label or row.detail]
    return [_digest([row.path, row.name, each]) for each in (shown, diff.new.entries.get(row.path))]


def _digest(value: object) -> str:
    return sha256(json.dumps(value).encode()).hexdigest()[:24]


class _Memory:
    """Digests alone, in redraft's own folder."""

    def __init__(self, root: Path, conversation: str) -> None:
        self._file = default_folder() / "hooks" / _digest([str(root), conversation])
        self.known: set[str] = set()
        with suppress(OSError, ValueError):
            self.known = set(self._file.read_text().split())

    def add(self, marks: list[str]) -> bool:
        try:
            self._file.parent.parent.mkdir(0o700, parents=True, exist_ok=True)
            self._file.parent.mkdir(exist_ok=True)
            with self._file.open("a") as file:
                file.write("".join(f"{mark}\n" for mark in marks))
        except OSError:
            return False
        for other in self._file.parent.iterdir():
            with suppress(OSError):
                if other.stat().st_mtime < time.time() - _KEPT_DAYS * 86_400:
                    other.unlink()
        return True
