"""The state of a repository at the user's prompt, and from it the base of the agent's own change.

The base is what the working tree would now hold if the agent had edited nothing, but had still pulled,
merged, rebased and switched branches as it did.
"""

import os
import re
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from redraft.files.git import Git, GitError
from redraft.files.trees.repository import Repository
from redraft.files.trees.store import TreeEntry
from redraft.files.trees.tree import Tree

Entries = dict[str, TreeEntry]
LABEL = "the code as it was at the user's prompt"

# These match the action in the subject of a reflog's entry, such as "pull --rebase (pick): Fix it".
_WRITTEN = re.compile(r"(commit( \(\w+\))?|revert):")
_REPLAYED = re.compile(r"cherry-pick:|(rebase|pull).*? \((pick|reword|squash|fixup|edit|continue)\):")
_MOST_COMMITS = 1000


@dataclass(frozen=True)
class StartState:
    head: str = ""
    branch: str = ""
    merging: str = ""
    """This is the commit whose merge was under way."""
    uncommitted: dict[str, list[Any] | None] = field(default_factory=dict)
    """This has the kind and id of each file that differs from `head`, or None for one that is deleted."""
    earlier: list[str] = field(default_factory=list)
    """These commits were made before the prompt but in the same second, which is all that git records."""


def note(repository: Repository, began: float) -> tuple[StartState, dict[str, bytes]]:
    """Gives the state, and by id the contents that git does not have. No secret file is among them."""
    git, working = repository.git, repository.working
    head = git.commit("HEAD") or ""
    committed = _entries(repository, head)
    paths = {path for path, _ in committed.items() ^ working.entries.items()}
    entries = {path: working.entries.get(path) for path in paths}
    ids = [entry.id for entry in entries.values() if entry and _is_small(entry)]
    start = StartState(
        head=head,
        branch=_branch(git),
        merging=git.commit("MERGE_HEAD") or "",
        uncommitted={path: list(entry) if entry else None for path, entry in entries.items()},
        earlier=sorted(_own_commits(git, began, [])) if head else [],
    )
    return start, working.store.read(ids)


def base_since(
    repository: Repository, start: StartState | None, began: float, content: Callable[[str], bytes | None]
) -> Tree:
    """Gives the base. `start` is None for a repository or worktree that the agent entered during the turn."""
    git, working = repository.git, repository.working
    head = git.commit("HEAD") or ""
    if start is None:
        entries = _with_older_edits(repository, head, began)
    elif head == start.head or not head:
        entries = _noted(repository, start, content)
    else:
        entries = _carried_forward(repository, start, began, _noted(repository, start, content))
    merging = git.commit("MERGE_HEAD")
    if merging and not (start and start.merging == merging):
        theirs = _entries(repository, merging)
        entries = _merged(
            repository, entries, _entries(repository, _merge_base_with_head(git, merging)), theirs
        )
    # A file that git has since been told to ignore was not deleted.
    entries = {path: entry for path, entry in entries.items() if path not in working.lent}
    return replace(working, label=LABEL, entries=entries)


def _noted(repository: Repository, start: StartState, content: Callable[[str], bytes | None]) -> Entries:
    """Gives the working tree as it was. A secret or bulky file, which was not kept, is taken as it is now."""
    working = repository.working
    entries = _entries(repository, start.head)
    for path, noted in start.uncommitted.items():
        entry = TreeEntry(*noted) if noted else None
        if entry and entry != working.entries.get(path):
            kept = content(entry.id) if _is_small(entry) else None
            entry = (
                working.entries.get(path) if kept is None else TreeEntry(entry.kind, working.store.hold(kept))
            )
        _put_or_remove(entries, path, entry)
    return entries


def _carried_forward(repository: Repository, start: StartState, began: float, noted: Entries) -> Entries:
    """Lays the user's work over HEAD without the agent's commits."""
    git = repository.git
    since = ["HEAD", f"^{start.head}"] if start.head else ["HEAD"]
    own = _own_commits(git, began, start.earlier)
    fork = _merge_base_with_head(git, start.head)
    if fork == start.head and own.issuperset(git.line("rev-list", *since, "--").split()):
        return noted
    # On the same branch, a commit of the user's that is gone was amended, squashed or rebased.
    same_branch = bool(start.branch) and start.branch == _branch(git)
    ancestor = _entries(repository, fork if same_branch else start.head)
    return _merged(repository, _without(repository, own, since), ancestor, noted)


def _with_older_edits(repository: Repository, head: str, began: float) -> Entries:
    """Returns the base where no state was noted: an edit from before the prompt is the user's."""
    working = repository.working
    committed = _entries(repository, head)
    entries = _without(repository, _own_commits(repository.git, began, []), ["HEAD"]) if head else {}
    for path in {path for path, _ in committed.items() ^ working.entries.items()}:
        if _last_changed(repository.root / path) < began:
            _put_or_remove(entries, path, working.entries.get(path))
    return entries


def _last_changed(file: Path) -> float:
    """Gives for a deleted file the time of the nearest folder that is left."""
    while not os.path.lexists(file):
        file = file.parent
    return file.lstat().st_ctime


def _without(repository: Repository, own: set[str], commits: list[str]) -> Entries:
    """Gives HEAD with the agent's commits reverted, from the newest to the oldest."""
    entries = _entries(repository, "HEAD")
    flags = ("--topo-order", "--no-merges", "--parents", f"--max-count={_MOST_COMMITS}")
    for line in repository.git.line("rev-list", *flags, *commits, "--").splitlines():
        commit, _, parent = line.partition(" ")
        if commit in own:
            after, before = _entries(repository, commit), _entries(repository, parent)
            entries = _merged(repository, entries, after, before)
    return entries


def _own_commits(git: Git, began: float, earlier: list[str]) -> set[str]:
    """Finds in the reflogs the commits that were written here since the prompt, and their rebased copies.

    Neither the author nor the remote branches would do: the agent signs as the user, and may have pushed.
    """
    flags = ("--walk-reflogs", "--no-show-signature", f"--since=@{int(began)} +0000")
    listed = git.line("log", *flags, "--format=%H%x00%gs%x00%ae %at %s", "HEAD", "--branches", "--")
    rows = [line.split("\0") for line in listed.split("\n") if line]
    written = {commit: stamp for commit, how, stamp in rows if _WRITTEN.match(how) and commit not in earlier}
    copies = {commit for commit, how, stamp in rows if _REPLAYED.match(how) and stamp in written.values()}
    return {*written, *copies}


def _merged(repository: Repository, ours: Entries, ancestor: Entries, theirs: Entries) -> Entries:
    """Makes in `ours` the changes from `ancestor` to `theirs`. Where they conflict, `theirs` wins."""
    merged = dict(ours)
    for path in {path for path, _ in ancestor.items() ^ theirs.items()}:
        mine, old, new = ours.get(path), ancestor.get(path), theirs.get(path)
        if mine and old and new and mine not in (old, new):
            new = _merged_file(repository, mine, old, new)
        _put_or_remove(merged, path, new)
    return merged


def _merged_file(
    repository: Repository, ours: TreeEntry, ancestor: TreeEntry, theirs: TreeEntry
) -> TreeEntry:
    """Merges three versions of a file with git, preferring `theirs`, and returns the result's entry."""
    store, sides = repository.working.store, (ours, ancestor, theirs)
    contents = store.read(side.id for side in sides if side.kind == "file" and _is_small(side))
    if len(contents) < len(sides):
        return theirs
    with tempfile.TemporaryDirectory(prefix="redraft-") as folder:
        for name, content in contents.items():
            Path(folder, name).write_bytes(content)
        files = [os.path.join(folder, side.id) for side in sides]
        try:
            return TreeEntry(
                "file", store.hold(repository.git.ask("merge-file", "--stdout", "--theirs", *files))
            )
        except GitError:
            return theirs  # It is no text.


def _entries(repository: Repository, commit: str) -> Entries:
    return dict(repository.commit(commit).entries) if commit else {}


def _put_or_remove(entries: Entries, path: str, entry: TreeEntry | None) -> None:
    if entry:
        entries[path] = entry
    else:
        entries.pop(path, None)


def _is_small(entry: TreeEntry) -> bool:
    """Says whether the snapshot read it, and so named it by its content."""
    return entry.kind in ("file", "link") and entry.id.isalnum()


def _branch(git: Git) -> str:
    """Returns the branch that is checked out, or nothing if HEAD is detached."""
    try:
        return git.line("symbolic-ref", "--quiet", "HEAD")
    except GitError:
        return ""


def _merge_base_with_head(git: Git, commit: str) -> str:
    try:
        return git.line("merge-base", commit, "HEAD") if commit else ""
    except GitError:
        return ""
