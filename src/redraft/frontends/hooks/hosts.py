"""The JSON that Claude Code, Codex and Cursor send to a hook, and the JSON that each takes back."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from redraft.core.errors import UsageError, did_you_mean

HOSTS = ("claude", "codex", "cursor")
_PROMPT_EVENTS = ("UserPromptSubmit", "beforeSubmitPrompt")


@dataclass(frozen=True)
class HookEvent:
    host: str
    kind: Literal["prompt", "stop", "interruption"]
    conversation: str
    folders: tuple[Path, ...]
    prompt: str
    turn: str
    """Codex gives the same one for a prompt that the user types while the agent works."""
    continued: bool
    """A stop hook has already sent the agent back."""

    @property
    def can_warn(self) -> bool:
        """Says whether the host shows the user a hook's warning. Cursor only logs it."""
        return self.host != "cursor"


def read_event(host: str, sent: bytes) -> HookEvent:
    """Reads the JSON that a host sent to the hook. Raises UsageError for an unknown host or bad JSON."""
    if host not in HOSTS:
        raise UsageError(f"There is no hook for {host!r}.{did_you_mean(host, HOSTS)} Use {', '.join(HOSTS)}.")
    try:
        fields = json.loads(sent)
    except (ValueError, RecursionError):
        fields = None
    if not isinstance(fields, dict):
        raise UsageError("A hook expects its host's JSON object on stdin. See docs/agents.md.")
    # Cursor also runs the hooks that are set up for Claude Code, and sends them its own fields.
    folders = fields.get("workspace_roots") or fields.get("cwd") or "."
    return HookEvent(
        host=host,
        kind=_kind(fields),
        conversation=str(fields.get("conversation_id") or fields.get("session_id")),
        folders=tuple(Path(str(each)) for each in (folders if isinstance(folders, list) else [folders])),
        prompt=str(fields.get("prompt") or ""),
        turn=str(fields.get("turn_id") or ""),
        continued=bool(fields.get("stop_hook_active") or fields.get("loop_count")),
    )


def _kind(fields: dict[str, Any]) -> Literal["prompt", "stop", "interruption"]:
    """Says whether the host's event is a new prompt, a normal stop or an interruption."""
    if fields.get("hook_event_name") in _PROMPT_EVENTS:
        return "prompt"
    return "stop" if fields.get("status", "completed") == "completed" else "interruption"


@dataclass(frozen=True)
class HookReply:
    to_agent: str = ""
    """This sends the agent back to work."""
    to_user: str = ""

    def as_json(self, event: HookEvent) -> dict[str, object]:
        """Returns the reply in the JSON that the event's host understands."""
        if event.host == "cursor" and event.kind == "prompt":
            return {"continue": True}
        if event.host == "cursor":
            return {"followup_message": self.to_agent} if self.to_agent else {}
        fields: dict[str, object] = {}
        if self.to_agent:
            fields.update(decision="block", reason=self.to_agent)
        if self.to_user:
            fields.update(systemMessage=self.to_user)
        return fields
