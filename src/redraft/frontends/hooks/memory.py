"""What the hook remembers of one conversation, in a private folder under redraft's own."""

import json
import shutil
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from hashlib import sha256

from redraft.files.home import default_folder
from redraft.frontends.hooks.start import StartState

_KEPT_DAYS = 30
_NOTES = "turn.json"


def digest(value: object) -> str:
    return sha256(json.dumps(value).encode()).hexdigest()[:24]


@dataclass
class Turn:
    """This is the work since the user's last prompt.

    Without the prompt's event, it is the whole conversation.
    """

    began: float | None = None
    """This is the time of the prompt, if the hook was told of one."""
    prompt: str = ""
    open_id: str = ""
    """This is the host's name for the turn, until the agent stops."""
    starts: dict[str, StartState] = field(default_factory=dict)
    """This holds the state at the prompt, by the root of each repository."""
    interrupted_at: list[str] = field(default_factory=list)
    """These are the digests of the working trees when the user interrupted the agent."""
    reviewed: list[str] = field(default_factory=list)
    """These are the digests of the changes that were examined in full."""
    told: list[str] = field(default_factory=list)
    """These are the digests of the findings that the agent has had."""
    asked_for_probes: bool = False
    """The agent is asked once a turn."""
    blocks: int = 0
    sent: str = ""
    """This is the start of the last message to the agent, which a host may hand back as a prompt."""
    reviewing: bool = False
    """This is still true at the next event if the host ended the hook during a review."""
    said: list[str] = field(default_factory=list)
    """These are the digests of what is said only once in a conversation."""
    owes_probe: bool = False
    """The agent has brought none since it was last asked, so the conversation is not asked again."""


class Memory:
    def __init__(self, conversation: str) -> None:
        self._folder = default_folder() / "hooks" / digest(conversation)
        try:
            fields = json.loads((self._folder / _NOTES).read_bytes())
            starts = {root: StartState(**start) for root, start in fields.pop("starts").items()}
            self.turn = Turn(starts=starts, **fields)
        except (OSError, ValueError, TypeError, KeyError, AttributeError):
            self.turn = Turn()

    def is_first_time(self, subject: str) -> bool:
        """Says whether the conversation has yet to hear of this, and notes that it now has."""
        if digest(subject) in self.turn.said:
            return False
        self.turn.said.append(digest(subject))
        return True

    def content(self, name: str) -> bytes | None:
        """Gives an uncommitted file as it stood at the prompt, by its id."""
        try:
            return (self._folder / name).read_bytes()
        except OSError:
            return None

    def save(self, contents: Mapping[str, bytes] | None = None) -> str:
        """Saves the turn, with `contents` in place of any kept so far. Gives the reason if it cannot."""
        try:
            if not self._folder.is_dir():
                self._make_folder()
            if contents is not None:
                self._keep_only(contents)
            self._write(_NOTES, json.dumps(asdict(self.turn)).encode())
        except OSError as error:
            if contents is not None:
                # An earlier turn's start would make the user's work since then look like the agent's.
                shutil.rmtree(self._folder, ignore_errors=True)
            return f"It cannot write to {self._folder.parent} ({error.strerror})."
        return ""

    def _keep_only(self, contents: Mapping[str, bytes]) -> None:
        """Makes the conversation's folder hold exactly these files, besides its notes."""
        kept = {file.name for file in self._folder.iterdir()}
        for name in kept - contents.keys() - {_NOTES}:
            (self._folder / name).unlink(missing_ok=True)
        for name in contents.keys() - kept:
            self._write(name, contents[name])

    def _write(self, name: str, content: bytes) -> None:
        """Writes a file in the conversation's folder, all or nothing."""
        partial = self._folder / f"{name}.{time.monotonic_ns()}"
        partial.write_bytes(content)
        partial.replace(self._folder / name)

    def _make_folder(self) -> None:
        """Makes this conversation's folder, and clears away those that have long been silent."""
        hooks = self._folder.parent
        hooks.parent.mkdir(0o700, parents=True, exist_ok=True)
        self._folder.mkdir(0o700, parents=True, exist_ok=True)
        for other in hooks.iterdir():
            with suppress(OSError):
                if other.stat().st_mtime > time.time() - _KEPT_DAYS * 86_400:
                    continue
                if other.is_dir():
                    shutil.rmtree(other)
                else:
                    other.unlink()
