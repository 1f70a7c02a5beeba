"""Asks git what it has stored. No command here reads a working file, so no filter, hook or monitor runs."""

import os
import subprocess
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from redraft.core.errors import UsageError

# A repository's own settings could name a monitor to run, or a remote to fetch missing objects from.
_GIT = ("git", "--no-pager", "-c", "core.fsmonitor=false", "-c", "core.untrackedCache=false")
_ENVIRONMENT = {
    "LANGUAGE": "en",
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_ALLOW_PROTOCOL": "none",
}
_SECONDS = 120


class GitError(UsageError):
    advice = ""
    """This is the last line that git printed, where it puts a command to run."""


class Git:
    """This is the repository that holds a folder. Making one raises UsageError if there is none."""

    def __init__(self, folder: Path, variables: Mapping[str, str] | None = None) -> None:
        """Finds the top of the repository that holds the folder, or raises UsageError with a remedy."""
        self.root = folder
        self._variables = {**_ENVIRONMENT, **(variables or {})}
        if not os.path.isdir(folder):
            raise UsageError(f"{folder} is not a folder. Name one inside a git repository.")
        try:
            self.root = Path(os.path.realpath(self.line("rev-parse", "--show-toplevel")))
        except GitError as error:
            if "dubious ownership" in str(error) or "unsafe repository" in str(error):
                raise UsageError(
                    f"{error}. Another user owns it. If you trust it, run: {error.advice}"
                ) from None
            if "not a git repository" not in str(error):
                raise UsageError(
                    f"git cannot open the repository in {folder.absolute()} ({error})."
                ) from None
            raise UsageError(
                f"There is no git repository to review in {folder.absolute()} ({error}). "
                "Run it in one, or give two files to redraft compare."
            ) from None

    def ask(self, *arguments: str, given: bytes = b"") -> bytes:
        """Runs a git command with this input, and returns its output. Raises UsageError if it fails."""
        try:
            ended = subprocess.run(
                [*_GIT, *arguments],
                cwd=self.root,
                env=os.environ | self._variables,
                input=given,
                capture_output=True,
                timeout=_SECONDS,
            )
        except FileNotFoundError:
            raise UsageError("git is not installed, or not on the PATH. Install it.") from None
        except subprocess.TimeoutExpired:
            raise UsageError(f"git {arguments[0]} gave no answer in {_SECONDS} s. Try git status.") from None
        if ended.returncode:
            said = ended.stderr.decode(errors="replace").strip().split("\n")
            failed = GitError(f"git says: {said[0].removeprefix('fatal: ')[:200]}")
            failed.advice = said[-1].strip()
            raise failed
        return ended.stdout

    def line(self, *arguments: str) -> str:
        return os.fsdecode(self.ask(*arguments)).removesuffix("\n")

    def listed(self, *arguments: str) -> list[str]:
        """Runs a git command that lists paths, and returns them."""
        return os.fsdecode(self.ask(arguments[0], "-z", *arguments[1:])).split("\0")[:-1]

    def commit(self, revision: str) -> str | None:
        """Returns the id of the commit that a revision names, or None if it names none."""
        if revision.startswith("-") or not revision.isprintable():
            return None
        try:
            # In two steps, since ":/words" would take a suffix for more words.
            named = self.line("rev-parse", "--verify", "--quiet", revision)
            return self.line("rev-parse", "--verify", "--quiet", f"{named}^{{commit}}")
        except GitError:
            return None

    def known(self, revision: str) -> str:
        """Returns the id of the commit that a revision names. Raises UsageError if it names none."""
        if found := self.commit(revision):
            return found
        if revision == "HEAD":
            raise UsageError("The repository has no commit yet to weigh a change against. Commit first.")
        raise UsageError(f"There is no commit {revision[:80]!r}. {self._remedy('See git log --oneline.')}")

    def common_ancestor(self, one: str, other: str) -> str:
        commits = self.known(one), self.known(other)
        try:
            return self.line("merge-base", *commits)
        except GitError:
            remedy = self._remedy("Use two dots to weigh one against the other.")
            raise UsageError(f"{one} and {other} have no commit in common. {remedy}") from None

    def _remedy(self, usual: str) -> str:
        """Returns the usual advice on a missing commit or, in a shallow clone, how to fetch the rest."""
        if self.line("rev-parse", "--is-shallow-repository") != "true":
            return usual
        return "This clone is shallow: run git fetch --unshallow, or check out with fetch-depth: 0."

    def blobs(self, ids: Iterable[str]) -> dict[str, bytes]:
        """Reads the contents of these objects, with one call of git."""
        wanted = list(dict.fromkeys(ids))
        missing = "If this is a partial clone, have git fetch them: git diff A B >/dev/null."
        try:
            output = self.ask("cat-file", "--batch", given="\n".join(wanted).encode()) if wanted else b""
        except GitError as error:
            raise UsageError(f"Some files cannot be read ({error}). {missing}") from None
        found, at = {}, 0
        for name in wanted:
            start = output.index(b"\n", at) + 1
            size = output[at:start].split()[-1]
            if not size.isdigit():
                raise UsageError(f"Some files are not in the repository. {missing}")
            found[name], at = output[start : start + int(size)], start + int(size) + 1
        return found


@contextmanager
def tracking_nothing(folder: Path) -> Iterator[Git]:
    """Shows a folder through an empty repository elsewhere, so only .gitignore files are read."""
    import tempfile

    with tempfile.TemporaryDirectory(prefix="redraft-") as empty:
        for name in ("objects", "refs"):
            os.mkdir(f"{empty}/{name}")
        Path(empty, "HEAD").write_text("ref: refs/heads/main\n")
        yield Git(
            folder, {"GIT_DIR": empty, "GIT_WORK_TREE": str(folder), "GIT_INDEX_FILE": f"{empty}/index"}
        )
