"""A coding agent's hook. At a prompt it notes the state, and at a stop it reviews what the agent changed.

It runs twice a turn, so nothing here imports the examination until some code has changed.
"""

import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import Any

from redraft.core.errors import RedraftError, UsageError
from redraft.files.git import Git
from redraft.files.trees.repository import Repository
from redraft.files.trees.tree import Tree
from redraft.frontends.hooks import start
from redraft.frontends.hooks.hosts import HookEvent, HookReply
from redraft.frontends.hooks.memory import Memory, Turn, digest
from redraft.frontends.hooks.probes import ProbeFolder

MOST_BLOCKS = 3
_LONGEST_PROMPT = 8000
_NOT_CODE = {".md", ".markdown", ".rst", ".adoc", ".png", ".jpg", ".jpeg", ".gif", ".webp", ".ico", ".pdf"}
_CUT_OFF = (
    "redraft's last review was ended before it finished. If you did not interrupt it, raise the hook's "
    "timeout, or lower budget-seconds."
)


def answer(event: HookEvent, revision: str | None, options: Mapping[str, Any]) -> HookReply:
    """Handles one event of a coding agent: notes the state at a prompt, and reviews the change at a stop.

    `revision` is the base for a turn whose prompt the hook was not told of.
    """
    memory = Memory(event.conversation)
    warnings = [_CUT_OFF] if memory.turn.reviewing else []
    memory.turn.reviewing = False
    if event.kind == "prompt":
        warnings += _note_prompt(event, memory)
        return HookReply(to_user=" ".join(warnings))
    if event.kind == "interruption":
        memory.turn.interrupted_at = _digests(_repositories(event.folders)[0])
        memory.save()
        return HookReply()
    return _StopReview(event, memory, revision, options, warnings).answer()


def _note_prompt(event: HookEvent, memory: Memory) -> list[str]:
    """Starts a new turn from the repositories' present state, or extends the open one. Returns warnings."""
    turn, began = memory.turn, time.time()
    if turn.sent and turn.sent in event.prompt:
        return []
    repositories, _ = _repositories(event.folders)
    contents: dict[str, bytes] | None = None
    try:
        if _goes_on(turn, event, repositories):
            turn.prompt = f"{turn.prompt}\n\n{event.prompt}"[-_LONGEST_PROMPT:]
            turn.interrupted_at, turn.blocks = [], 0
        else:
            turn = Turn(began, event.prompt[:_LONGEST_PROMPT], open_id=event.turn)
            turn.said, turn.owes_probe = memory.turn.said, memory.turn.owes_probe
            memory.turn, contents = turn, {}
            for repository in repositories:
                turn.starts[str(repository.root)], kept = start.note(repository, began)
                contents.update(kept)
                ProbeFolder(repository.root, event.conversation).clear()
    except (RedraftError, OSError) as error:
        memory.turn = Turn(began, said=turn.said)
        trouble = memory.save({}) or str(error)
    else:
        trouble = memory.save(contents)
    return [f"redraft could not note the state of your work. {trouble}"] if trouble else []


def _goes_on(turn: Turn, event: HookEvent, repositories: list[Repository]) -> bool:
    """Says whether the prompt joins a turn that is still unreviewed, and in which the user edited nothing."""
    if turn.began is None:
        return False
    if turn.interrupted_at:
        return turn.interrupted_at == _digests(repositories)
    return bool(event.turn) and event.turn == turn.open_id


def _digests(repositories: list[Repository]) -> list[str]:
    return [digest(sorted(repository.working.entries.items())) for repository in repositories]


def _repositories(folders: tuple[Path, ...]) -> tuple[list[Repository], list[str]]:
    """Gives each repository once, and the reasons why any of the folders gave none."""
    found: dict[Path, Git] = {}
    reasons = []
    for folder in folders:
        try:
            git = Git(folder)
        except UsageError as error:
            reasons.append(str(error))
        else:
            found.setdefault(git.root, git)
    return [Repository(git) for git in found.values()], reasons


@dataclass
class _StopReview:
    """This is the review of every repository that the agent may have changed, and what comes of it."""

    event: HookEvent
    memory: Memory
    revision: str | None
    options: Mapping[str, Any]
    warnings: list[str]
    messages: list[str] = field(default_factory=list)
    troubles: list[str] = field(default_factory=list)

    def answer(self) -> HookReply:
        """Reviews every repository that the agent may have changed, and returns the hook's reply."""
        turn = self.memory.turn
        turn.open_id, turn.sent, turn.interrupted_at = "", "", []
        if turn.began is None and not self.event.continued:
            turn.blocks, turn.asked_for_probes = 0, False
        # The agent may have left the folder that it edited. A worktree may have been removed since.
        noted = [Path(root) for root in turn.starts if Path(root).is_dir()]
        repositories, reasons = _repositories(tuple(dict.fromkeys([*self.event.folders, *noted])))
        if not repositories and self.memory.is_first_time(reasons[0]):
            self.warnings.append(f"redraft checks nothing here. {reasons[0]}")
        for repository in repositories:
            try:
                self._review(repository)
            except RedraftError as error:
                self.troubles.append(str(error))
            except Exception as error:
                self.troubles.append(f"{type(error).__name__}: {error}")
            turn.reviewing = False
        return self._conclude()

    def _review(self, repository: Repository) -> None:
        """Reviews one repository's changed code, unless it was reviewed already, and gathers what to say."""
        turn = self.memory.turn
        revision, old, new = self._sides(repository)
        code = [path for path in old.differing(new) if PurePosixPath(path).suffix.lower() not in _NOT_CODE]
        probes = ProbeFolder(repository.root, self.event.conversation)
        edits = [(path, old.entries.get(path), new.entries.get(path)) for path in code]
        state = digest([str(repository.root), edits, probes.stamps()])
        if not code or state in turn.reviewed:
            return
        from redraft.frontends.hooks.findings import news

        turn.reviewing = True
        self.memory.save()
        base = None if turn.began is None else old
        options = {**self.options, "repository": self._folder_in(repository)}
        if brought := probes.found():
            options["probes"], turn.owes_probe = brought, False
        found = news(revision, base, options, turn)
        self.troubles += found.unfinished[:1]
        self.warnings += found.warnings
        if found.message and turn.blocks >= MOST_BLOCKS:
            self.warnings.append(
                f"redraft sent the agent back {MOST_BLOCKS} times, and still finds: {found.summary}"
            )
            return
        if found.message:
            self.messages.append(found.message)
        if found.unreached and not found.unfinished:
            self._ask_for_probe(found.unreached, probes)
        turn.told = sorted({*turn.told, *found.marks})
        if not found.unfinished:
            turn.reviewed.append(state)

    def _ask_for_probe(self, unreached: str, probes: ProbeFolder) -> None:
        """Adds a request that the agent write a probe for untested lines, unless it was asked already."""
        from redraft.frontends.hooks.findings import request_for_probe

        turn = self.memory.turn
        may_ask = turn.blocks < MOST_BLOCKS and not (turn.asked_for_probes or turn.owes_probe)
        if may_ask and probes.prepare():
            turn.asked_for_probes = turn.owes_probe = True
            self.messages.append(request_for_probe(unreached, probes.folder))

    def _sides(self, repository: Repository) -> tuple[str | None, Tree, Tree]:
        """Returns the revision to review against, if any, and the trees before and after the agent's work."""
        turn, revision = self.memory.turn, self.revision
        if turn.began is not None:
            noted = turn.starts.get(str(repository.root))
            base = start.base_since(repository, noted, turn.began, self.memory.content)
            return None, base, repository.working
        if revision and ".." not in revision:
            # What others have added to that branch is no part of this change.
            revision = repository.git.common_ancestor(revision, "HEAD")
        return revision, *repository.sides(revision, staged=False)

    def _folder_in(self, repository: Repository) -> Path:
        """Gives where the agent stands, since a subfolder may have settings of its own."""
        inside = (folder for folder in self.event.folders if folder.resolve().is_relative_to(repository.root))
        return next((folder for folder in inside if Git(folder).root == repository.root), repository.root)

    def _conclude(self) -> HookReply:
        """Saves the turn, and returns what was gathered for the agent and for the user."""
        turn = self.memory.turn
        if self.troubles:
            self.warnings.append(f"redraft could not check all of the agent's change. {self.troubles[0]}")
        if self.troubles and not self.event.can_warn:
            self._have_the_agent_warn(self.warnings[-1])
        message = "\n\n".join(self.messages)
        if message:
            turn.blocks += 1
            turn.sent = message[:40]
        unsaved = self.memory.save()
        if unsaved and message and self.event.continued:
            # With no memory, only the host's own flag keeps the agent from being sent back for ever.
            self.warnings.append(f"redraft held back its findings. {unsaved} Run redraft review.")
            message = ""
        return HookReply(message, " ".join(self.warnings))

    def _have_the_agent_warn(self, warning: str) -> None:
        if self.memory.turn.blocks < MOST_BLOCKS and self.memory.is_first_time(warning):
            self.messages.append(f"{warning}\n\nTell the user this in a sentence, and change nothing.")
