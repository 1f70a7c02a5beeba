"""The project's pytest settings. Only they are copied: the rest of a pyproject.toml can hold tokens."""

import re
import shlex
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from redraft.core.errors import UsageError

_FILES = (
    "pytest.toml",
    ".pytest.toml",
    "pytest.ini",
    ".pytest.ini",
    "pyproject.toml",
    "tox.ini",
    "setup.cfg",
)
# The options that change what a test means. The others choose reports, order, coverage or processes.
_OPTIONS = (
    "--import-mode", "--asyncio-mode", "--ds", "--deselect", "--pythonwarnings", "--override-ini",
    "-p", "-m", "-k", "-W", "-o",
)  # fmt: skip
_DROPPED = ("addopts", "required_plugins", "minversion", "testpaths", "pythonpath", "cache_dir")
_DROPPED_FAMILIES = ("log_file", "timeout", "faulthandler", "strict")


@dataclass(frozen=True, slots=True)
class PytestConfig:
    folder: Path | None = None
    settings: dict[str, Any] = field(default_factory=dict)

    def words(self, name: str) -> list[str]:
        value = self.settings.get(name, [])
        try:
            return [str(each) for each in value] if isinstance(value, list) else shlex.split(str(value))
        except ValueError as error:
            raise UsageError(
                f"The pytest setting {name} in {self.folder} is broken ({error}). Fix it."
            ) from None

    def plugins(self) -> list[str]:
        """The modules that `-p` loads."""
        names = ("".join(words).removeprefix("-p") for words in self._options() if words[0][:2] == "-p")
        return [name for name in names if all(map(str.isidentifier, name.split(".")))]

    def ini(self, sources: Sequence[bytes]) -> str:
        """Options that the project's own `sources` add to pytest are kept too."""
        added = (
            re.findall(rb"""addoption\(\s*(?:["']-\w["'],\s*)?["'](--[\w-]+)""", each) for each in sources
        )
        own = {name.decode() for names in added for name in names}
        words = [word for option in self._options(*own) for word in option]
        lines = ["[pytest]", f"addopts = {shlex.join(words)}"]
        for name, value in self.settings.items():
            if name not in _DROPPED and not name.startswith(_DROPPED_FAMILIES):
                parts = value if isinstance(value, list) else str(value).splitlines()
                lines.append(f"{name} = " + "\n    ".join(map(str, parts)))
        return "\n".join(lines) + "\n"

    def _options(self, *own: str) -> Iterator[tuple[str, ...]]:
        """Each that is kept, with its value."""
        words, kept = self.words("addopts"), (*_OPTIONS, *own)
        for word, following in zip(words, [*words[1:], "-"], strict=False):
            if word in kept and not following.startswith("-"):
                yield word, following
            elif word.partition("=")[0] in kept or word[:2] in kept:
                yield (word,)


def find_config(start: Path) -> PytestConfig:
    for folder in (start, *start.parents):
        for file in (folder / name for name in _FILES):
            if file.is_file() and (settings := _read(file)) is not None:
                return PytestConfig(folder, settings)
        if (folder / ".git").exists():
            break
    return PytestConfig()


def config_among(start: Path, read: Callable[[str], bytes | None]) -> PytestConfig:
    """The same for files that are not on disk. `start` is a path within their root."""
    for folder in (start, *start.parents):
        for file in (folder / name for name in _FILES):
            if (content := read(file.as_posix())) is not None and (found := _read(file, content)) is not None:
                return PytestConfig(folder, found)
    return PytestConfig()


def _read(file: Path, content: bytes | None = None) -> dict[str, Any] | None:
    import configparser
    import tomllib

    dedicated = "pytest" in file.name
    try:
        text = (file.read_bytes() if content is None else content).decode("utf-8-sig", errors="replace")
        if not dedicated and "pytest" not in text:
            return None
        if file.suffix == ".toml":
            document = tomllib.loads(text)
            table = (document if dedicated else document.get("tool", {})).get("pytest")
            found = table and table.get("ini_options", table)
        else:
            parser = configparser.ConfigParser(interpolation=None, strict=False)
            parser.optionxform = str  # type: ignore[assignment,method-assign]
            parser.read_string(text)
            found = next((parser[name] for name in ("pytest", "tool:pytest") if name in parser), None)
    except (OSError, tomllib.TOMLDecodeError, configparser.Error) as error:
        cause = str(error).partition("\n")[0]
        raise UsageError(f"{file} cannot be read for pytest's settings ({cause}). Fix that file.") from None
    return dict(found or {}) if found or dedicated else None
