"""Which Python runs a repository's code, chosen so that nothing in the repository runs unconfined."""

import os
import re
import shutil
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from redraft.core.errors import UsageError

_USUAL = (".venv", "venv", "env")


class Interpreter(NamedTuple):
    python: str
    packages: str | None = None
    """This is an environment's site-packages, for `python` to load once it is confined."""
    programs: str | None = None
    """This is that environment's own interpreter, which only a confined command may start."""
    remark: str = ""


def interpreter_for(
    root: Path, given: str | None = None, named: str | None = None, *, folders: Sequence[str] = ()
) -> Interpreter:
    """Chooses the Python that runs a repository's code.

    `given` is the user's choice. `named` is the repository's, which can only be an environment in it.

    An environment is looked for in the `folders`, which lie within the root, and then in the root itself.
    """
    if given:
        if not (found := shutil.which(given)):
            raise UsageError(f"--python {given} is not a program. Give a path such as .venv/bin/python.")
        prefix = Path(os.path.abspath(found)).parent.parent
        return (_lies_in(root, prefix) and _borrowed(root, prefix)) or Interpreter(os.path.abspath(found))
    if named and (".." in Path(named).parts or not (root / named).is_relative_to(root)):
        raise UsageError("[tool.redraft] python must lie in the repository. Use --python for any other.")
    choices = [(root / named).parent.parent] if named else []
    choices += [
        *_active(),
        *(root / folder / name for folder in (*folders, "") for name in _USUAL),
    ]
    for prefix in choices:
        python = prefix / "bin" / "python"
        if not os.path.lexists(python):
            continue
        if os.path.realpath(prefix) == os.path.realpath(sys.prefix):
            break
        if not _lies_in(root, prefix):
            return Interpreter(str(python))
        remark = (
            f"{prefix.name} was not used: its interpreter is missing, or a file of the repository. "
            f"If you trust it, pass --python {os.path.relpath(python)}."
        )
        return _borrowed(root, prefix) or Interpreter(sys.executable, remark=remark)
    return Interpreter(sys.executable)


def _active() -> list[Path]:
    """Lists the environments that are active, apart from pre-commit's own and conda's base."""
    names = []
    if "PRE_COMMIT" not in os.environ:
        names.append("VIRTUAL_ENV")
    if os.environ.get("CONDA_DEFAULT_ENV") != "base":
        names.append("CONDA_PREFIX")
    return [Path(os.environ[name]) for name in names if os.environ.get(name)]


def _lies_in(root: Path, path: Path) -> bool:
    return path.is_relative_to(root) or Path(os.path.realpath(path)).is_relative_to(root)


def _borrowed(root: Path, prefix: Path) -> Interpreter | None:
    """Finds an interpreter outside the repository that can load the packages of an environment in it.

    Starting an environment's own interpreter would run its .pth files before any confinement.
    """
    site = next(iter(sorted(prefix.glob("lib/python3*/site-packages"))), None)
    if not site or not (packages := Path(os.path.realpath(site))).is_relative_to(os.path.realpath(prefix)):
        return None
    own, name = prefix / "bin" / "python", site.parent.name
    choices = [own]
    with suppress(OSError, TypeError, ValueError):
        settings = (prefix / "pyvenv.cfg").read_text() if (prefix / "pyvenv.cfg").is_file() else ""
        choices.append(Path(re.search(r"(?m)^home *= *(/.*)", settings)[1], name))  # type: ignore[index]
    if name == "python{}.{}".format(*sys.version_info):
        choices.append(Path(sys.executable))
    for choice in (Path(os.path.realpath(each)) for each in choices):
        outside = not choice.is_relative_to(root) and re.fullmatch(r"python[\d.]*t?", choice.name)
        if outside and os.access(choice, os.X_OK):
            return Interpreter(str(choice), str(packages), str(own))
    return None


def editable_folders(python: str | None) -> list[Path]:
    """Lists the source folders that an interpreter's editable installs point to."""
    prefix = (
        Path(os.path.abspath(shutil.which(python) or python)).parent.parent if python else Path(sys.prefix)
    )
    found: list[Path] = []
    for file in sorted(prefix.glob("lib/python*/site-packages/*")):
        with suppress(OSError, UnicodeError):
            if file.suffix == ".pth":
                found += map(Path, filter(_is_source_folder, file.read_text().splitlines()))
            elif file.name.startswith("__editable__") and file.name.endswith("_finder.py"):
                mapping = re.search(r"^MAPPING\b.*", file.read_text(), re.MULTILINE)
                found += (
                    Path(each).parent for each in re.findall(r": '(/[^']+)'", mapping[0] if mapping else "")
                )
    return list(dict.fromkeys(found))


def _is_source_folder(line: str) -> bool:
    return os.path.isabs(line) and os.path.isdir(line) and not line.endswith("-packages")
