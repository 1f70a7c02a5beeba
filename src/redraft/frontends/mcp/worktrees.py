"""Which working tree the MCP tool `review` means, among those that the client has opened."""

import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit
from urllib.request import url2pathname

from mcp.server.mcpserver import Context, ListRoots
from mcp.types import ListRootsResult

from redraft.api.reviewing import Diff
from redraft.core.errors import UsageError
from redraft.files.git import Git


def client_roots(context: Context[None, Any]) -> ListRoots | ListRootsResult:
    """Asks the client for its folders, if it can be asked."""
    if context.client_capabilities and context.client_capabilities.roots is not None:
        return ListRoots()
    return ListRootsResult(roots=[])


def chosen(roots: ListRootsResult, named: str | None, diff_in: Callable[[Path], Diff]) -> Diff:
    """Gives the change in the worktree that is named, or else in the one repository that has a change."""
    folders = [Path(url2pathname(urlsplit(str(root.uri)).path)).resolve() for root in roots.roots]
    repositories = _repositories(folders) or _repositories([Path.cwd()])
    folders = folders or [Path.cwd()]
    if named:
        return diff_in(_allowed(named, folders, repositories))
    if not repositories:
        raise UsageError(f"There is no git repository in {_listed(folders)}. Name one below it as worktree.")
    diffs = _diffs(repositories, diff_in)
    changed = [diff for diff in diffs if diff.paths]
    if len(changed) > 1:
        raise UsageError(f"There are changes in {_listed([d.root for d in changed])}. Name one as worktree.")
    if changed:
        return changed[0]
    # "Nothing has changed" would be a false comfort to an agent that works in a linked worktree.
    if linked := _first_changed(_worktrees(repositories), diff_in):
        raise UsageError(
            f"Nothing has changed in {diffs[0].root}, but its linked worktree {linked} has changes. "
            "Name the folder that you work in as worktree."
        )
    return diffs[0]


def _first_changed(worktrees: Sequence[Path], diff_in: Callable[[Path], Diff]) -> Path | None:
    """Returns the first of these worktrees that has a change to review."""
    for worktree in worktrees:
        with suppress(UsageError):
            if diff_in(worktree).paths:
                return worktree
    return None


def _diffs(repositories: Sequence[Path], diff_in: Callable[[Path], Diff]) -> list[Diff]:
    """Leaves out the repositories that lack the revision or the path, unless all do."""
    diffs, errors = [], []
    for repository in repositories:
        try:
            diffs.append(diff_in(repository))
        except UsageError as error:
            errors.append(error)
    if not diffs:
        raise errors[0]
    return diffs


def _allowed(named: str, folders: Sequence[Path], repositories: Sequence[Path]) -> Path:
    """Resolves the folder that a client named. Raises UsageError unless it is one that is open to it."""
    folder = Path(os.path.realpath(folders[0] / os.path.expanduser(named)))
    known = [*folders, *_worktrees(repositories)]
    if not any(folder.is_relative_to(each) for each in known):
        raise UsageError(f"{folder} is not open to this server. Name a folder in {_listed(known)}.")
    return folder


def _repositories(folders: Sequence[Path]) -> list[Path]:
    """Keeps one folder for each repository that holds any."""
    found: dict[Path, Path] = {}
    for folder in folders:
        with suppress(UsageError):
            found.setdefault(Git(folder).root, folder)
    return list(found.values())


def _worktrees(repositories: Sequence[Path]) -> list[Path]:
    """Lists every worktree of these repositories, linked ones included."""
    found = []
    for repository in repositories:
        for line in Git(repository).line("worktree", "list", "--porcelain").split("\n"):
            if line.startswith("worktree "):
                found.append(Path(line.removeprefix("worktree ")).resolve())
    return found


def _listed(folders: Sequence[Path]) -> str:
    return " or ".join(dict.fromkeys(map(str, folders[:10])))
