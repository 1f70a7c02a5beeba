"""What a project sets for itself in the [tool.redraft] table of a pyproject.toml."""

import posixpath
import tomllib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from typing import Any, get_args

from redraft.core.errors import UsageError, did_you_mean
from redraft.core.review import FailOn
from redraft.files.names import folders_above
from redraft.files.trees.tree import Tree
from redraft.text.suffixes import is_program

_TEXTS = ("path", "exclude", "tests", "test-command")
KEYS = (*_TEXTS, "python", "env", "fail-on", "budget-seconds", "test-timeout")
# The confinement sets these, so that the tests run the copy and write only where they may.
_RESERVED = ("HOME", "TMPDIR", "PATH", "PYTHONHOME")


@dataclass(frozen=True)
class ProjectSettings:
    """Holds one table. Its paths are kept from the tree's root, though they are written from `folder`."""

    folder: str = ""
    path: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    tests: tuple[str, ...] = ()
    test_command: tuple[str, ...] = ()
    python: str | None = None
    env: Mapping[str, str] = field(default_factory=dict)
    """These are variables for the project's tests. The values are literal: `$HOME` is five characters."""
    fail_on: FailOn | None = None
    budget_seconds: float | None = None
    test_timeout: float | None = None


class Tables:
    """This finds the [tool.redraft] table that governs a file, which is the nearest one above it."""

    def __init__(self, *trees: Tree) -> None:
        """A later tree counts only where the first has no table, and cannot loosen its own review."""
        self._trees = trees
        self._read: dict[tuple[Tree, str], ProjectSettings | None] = {}

    def above(self, path: str) -> ProjectSettings:
        """Returns the settings of the nearest table above a path, or the defaults if there is none."""
        for tree in self._trees:
            for folder in folders_above(path):
                if (tree, folder) not in self._read:
                    self._read[tree, folder] = _settings(tree, folder)
                if found := self._read[tree, folder]:
                    return found if tree is self._trees[0] else _without_loosening(found)
        return ProjectSettings()

    def for_review(self, here: str, changed: Iterable[str]) -> ProjectSettings:
        """Takes a subfolder's table if the user stands in it, or else if it governs all the changed code."""
        standing = self.above(posixpath.join(here, "file"))
        if standing.folder:
            return standing
        paths = list(changed)
        tables = {each.folder: each for each in map(self.above, list(filter(is_program, paths)) or paths)}
        return next(iter(tables.values())) if len(tables) == 1 else standing


def _without_loosening(settings: ProjectSettings) -> ProjectSettings:
    """Keeps what says how to run the project, and drops what would leave something out of the verdict."""
    env = {name: value for name, value in settings.env.items() if not name.startswith("PYTEST_")}
    return replace(settings, path=(), exclude=(), tests=(), fail_on=None, env=env)


def settings_for(tree: Tree, path: str) -> ProjectSettings:
    return Tables(tree).above(path)


def is_within(path: str, places: Iterable[str]) -> bool:
    """Says whether a path is among some places, each a file, a folder or a pattern."""
    return any(
        place == "." or f"{path}/".startswith(f"{place.rstrip('/')}/") or fnmatchcase(path, place)
        for place in places
    )


def fail_on(value: object, name: str = "--fail-on") -> FailOn:
    """Checks a value of the setting `fail-on`. Raises UsageError if it is not one of the known ones."""
    known: tuple[FailOn, ...] = get_args(FailOn)
    for each in known:
        if each == value:
            return each
    raise UsageError(f"{name} is {value!r}.{did_you_mean(str(value), known)} Use {', '.join(known)}.")


def _settings(tree: Tree, folder: str) -> ProjectSettings | None:
    """Reads the [tool.redraft] table of a folder's pyproject.toml, if it has one."""
    file = posixpath.join(folder, "pyproject.toml")
    content = tree.get(file) if file in tree.entries else None
    text = (content or b"").decode("utf-8-sig", errors="replace")
    if "tool.redraft" not in text:
        return None
    try:
        table = dict(tomllib.loads(text).get("tool", {}).get("redraft", {}))
    except (ValueError, TypeError, AttributeError) as error:
        raise UsageError(f"{file} in {tree.label} cannot be read ({error}). Fix it.") from None
    values = {
        key.replace("-", "_"): _value(key.replace("_", "-"), value, folder) for key, value in table.items()
    }
    return ProjectSettings(folder, **values) if values else None


def _value(key: str, value: Any, folder: str) -> Any:
    """Checks one setting, and makes its paths start at the tree's root. Raises UsageError for a bad one."""
    name = f"[tool.redraft] {key}"
    if key not in KEYS:
        raise UsageError(
            f"[tool.redraft] cannot set {key[:60]!r}.{did_you_mean(key, KEYS)} It takes "
            f"{', '.join(KEYS)}. Models and the confinement are chosen by flags alone."
        )
    if key == "env":
        return _variables(value)
    if key == "fail-on":
        return fail_on(value, name)
    if key in ("budget-seconds", "test-timeout"):
        if type(value) not in (int, float) or not 1 <= value <= 2**33:
            raise UsageError(f"{name} must be a number of seconds, at least 1.")
        return value
    if key == "python":
        if not isinstance(value, str):
            raise UsageError(f"{name} must be text.")
        return posixpath.normpath(posixpath.join(folder, value))
    texts = value if isinstance(value, list) else [value]
    if not all(isinstance(text, str) for text in texts):
        raise UsageError(f"{name} must be text or a list of texts.")
    if key == "test-command":
        return tuple(texts)
    return tuple(posixpath.normpath(posixpath.join(folder, text)) for text in texts)


def _variables(table: object) -> dict[str, str]:
    """Checks the `env` table, and returns its variables as text. Raises UsageError for a bad one."""
    if not isinstance(table, dict):
        raise UsageError('[tool.redraft] env must be a table, such as env = {TZ = "UTC"}.')
    for name, value in table.items():
        if not (name.isascii() and name.isidentifier()):
            raise UsageError(f"[tool.redraft] env cannot set {name[:60]!r}. Use letters, digits and _.")
        # The loader's variables could act before a process has confined itself.
        if name in _RESERVED or name.startswith(("LD_", "DYLD_")):
            raise UsageError(f"[tool.redraft] env cannot set {name}, which the sandbox decides. Remove it.")
        if type(value) not in (str, int) or "\0" in str(value):
            raise UsageError(
                f'[tool.redraft] env gives {name} a value that is not text. Write {name} = "...".'
            )
    return {name: str(value) for name, value in table.items()}
