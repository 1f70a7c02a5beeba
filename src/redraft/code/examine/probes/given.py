"""Makes probes of the files and texts that a user, an agent or a model gives."""

import os
import posixpath
import re
from collections.abc import Iterable
from pathlib import Path, PurePosixPath

from redraft.core.errors import UsageError
from redraft.core.probes import Probe
from redraft.files.names import is_file_name
from redraft.files.reading.document import read_document
from redraft.files.trees.tree import Tree

MOST_PROBES, LONGEST_PROBE = 20, 100_000

_NODE = "node {}"
# Node itself strips types only from version 22.6 on, so the project's own loader comes first.
_TYPESCRIPT = (
    "if node -e 'require.resolve(\"tsx\")' 2>/dev/null; then node --import tsx {}; "
    "elif node -e 'require.resolve(\"ts-node\")' 2>/dev/null; then node -r ts-node/register {}; "
    "else node --no-warnings --experimental-strip-types {}; fi"
)
_COMMANDS = {
    **dict.fromkeys((".js", ".mjs", ".cjs"), _NODE),
    **dict.fromkeys((".ts", ".mts", ".cts", ".tsx"), _TYPESCRIPT),
    ".sh": "sh {}",
}


def probes_from(given: Iterable[object], tree: Tree | None, encoding: str | None = None) -> tuple[Probe, ...]:
    """Reads texts (`str`) and files (`Path`). A file that lies within the `tree` keeps its place there."""
    probes = tuple(_one(each, number, tree, encoding) for number, each in enumerate(given, 1))
    if len(probes) > MOST_PROBES:
        raise UsageError(f"There are {len(probes)} probes. Give at most {MOST_PROBES}, or join some.")
    return probes


def probe_of(name: str, source: str, path: str = "", command: str = "") -> Probe:
    """Finds its place and its command, which a comment in its first lines may give as `file:` and `run:`."""
    if len(source) > LONGEST_PROBE:
        raise UsageError(f"{name} has over {LONGEST_PROBE:,} characters. A probe is a few lines.")
    path = _heading("file", source) or path
    if path.startswith("/") or {"..", ".git"} & {*PurePosixPath(path).parts}:
        raise UsageError(f"{name} would lie at {path}, outside the project. Give a path from its root.")
    suffix = posixpath.splitext(path or name)[1].lower()
    if suffix == ".py" or not (suffix or command or _heading("run", source)):
        return Probe(name=name, source=source, path=path and posixpath.normpath(path))
    command = command or _heading("run", source) or _COMMANDS.get(suffix, "")
    if not command:
        raise UsageError(f"It is not known how to run {name}. Start it with a comment: run: COMMAND {{}}")
    command = command if "{}" in command else f"{command} {{}}"
    return Probe(name=name, source=source, path=path and posixpath.normpath(path), command=command)


def _one(given: object, number: int, tree: Tree | None, encoding: str | None) -> Probe:
    if isinstance(given, os.PathLike):
        file = Path(given)
        text = read_document(file, encoding=encoding, convert=False).text
        place = tree.place_of(file) if tree and file.is_file() else None
        return probe_of(file.name if file.is_file() else f"probe {number}", text, place or "")
    if not isinstance(given, str):
        raise UsageError(f"A probe must be text (str) or a file (Path), not {type(given).__name__}.")
    if not given.strip() or is_file_name(given):
        raise UsageError(f"Probe {number} holds no code. Give its source as text, or a Path in Python.")
    return probe_of(f"probe {number}", given.removeprefix("\ufeff").replace("\r\n", "\n"))


def _heading(word: str, source: str) -> str:
    first_lines = "\n".join(source.split("\n")[:3])
    found = re.search(rf"(?m)^(?:#|//|--|;) *{word}: *(\S.*)$", first_lines)
    return found[1].strip() if found else ""
