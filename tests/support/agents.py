"""A scripted coding agent, which calls the hook with the JSON that its host documents."""

import io
import json
import sys
from pathlib import Path

from redraft.frontends.cli import status_of

HOSTS = ("claude", "codex", "cursor")


class Agent:
    def __init__(self, host, capfd, monkeypatch, *arguments):
        self.host, self.arguments, self.folder = host, arguments, Path.cwd()
        self._capfd, self._monkeypatch = capfd, monkeypatch
        self._turn = self._blocks = 0
        self.warning = ""
        """What the host showed or logged for the user at the last event."""

    def new_turn(self):
        self._turn, self._blocks = self._turn + 1, 0

    def prompt(self, text="Tidy up.", same_turn=False):
        if not same_turn:
            self.new_turn()
        if self.host == "cursor":
            assert self._send("beforeSubmitPrompt", prompt=text, attachments=[]) == {"continue": True}
        else:
            assert self._send("UserPromptSubmit", prompt=text).keys() <= {"systemMessage"}

    def stop(self, status="completed"):
        """Gives the message that sends the agent back, or "" if it may stop."""
        if self.host == "cursor":
            answer = self._send("stop", status=status, loop_count=self._blocks)
            assert answer.keys() <= {"followup_message"}
            message = answer.get("followup_message", "")
        else:
            answer = self._send("Stop", stop_hook_active=self._blocks > 0, last_assistant_message="Done.")
            assert answer.keys() <= {"decision", "reason", "systemMessage"}
            message = answer.get("reason", "")
            assert answer.get("decision") == ("block" if message else None)
        self._blocks += bool(message)
        return message

    def _send(self, name, **fields):
        if self.host == "cursor":
            common = {"conversation_id": "c", "generation_id": "g", "workspace_roots": [str(self.folder)]}
        else:
            common = {"session_id": "abc123", "cwd": str(self.folder), "permission_mode": "default"}
        if self.host == "codex":
            common |= {"model": "m", "turn_id": str(self._turn)}
        event = {**common, "transcript_path": None, "hook_event_name": name, **fields}
        # Cursor has been seen to begin with a byte order mark.
        sent = json.dumps(event).encode("utf-8-sig" if self.host == "cursor" else "utf-8")
        self._monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(sent)))
        self._capfd.readouterr()
        assert status_of(["hook", self.host, *self.arguments]) == 0
        out, logged = self._capfd.readouterr()
        answer = json.loads(out)
        self.warning = logged if self.host == "cursor" else answer.get("systemMessage", "")
        return answer
