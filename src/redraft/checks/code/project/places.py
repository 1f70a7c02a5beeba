"""Where modules are on disk: packages, project roots and editable installs."""

import os
import re
import shutil
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

_MARKERS = ("pyproject.toml", "setup.py", "setup.cfg", "pytest.ini", "tox.ini", ".git")


def located(path: str) -> Path:
    """Without `..`, which would defeat every comparison of one path with another."""
    given = Path(path)
    return Path(os.path.realpath(given.parent), given.name) if os.pardir in given.parts else given


def import_base(folder: Path) -> Path:
    """The folder above the outermost package that `folder` is part of."""
    while folder.name.isidentifier() and os.path.isfile(folder / "__init__.py"):
        folder = folder.parent
    return folder


def is_too_wide(folder: Path) -> bool:
    """A home folder is no project, even under version control, and nor is anything above it."""
    return folder == folder.parent or Path(os.path.expanduser("~")).is_relative_to(folder)


def project_root(folder: Path) -> Path:
    base = import_base(folder)
    for each in (base, *base.parents):
        if is_too_wide(each):
            break
        if any(os.path.exists(each / name) for name in _MARKERS):
            return each
    return base.parent if base.name in ("src", "tests", "test") and not is_too_wide(base.parent) else base


def module_files(base: Path, parts: Sequence[str]) -> list[Path]:
    """The files that importing `parts` from `base` would run, as far as they exist."""
    found = []
    for part in parts:
        base = base / part
        if os.path.isfile(base / "__init__.py"):
            found.append(base / "__init__.py")
        elif os.path.isfile(plain := base.with_name(f"{part}.py")):
            return [*found, plain]
        elif not os.path.isdir(base):
            return [*found, *base.parent.glob(f"{part}.*so")]
    return found


def editable_bases(python: str | None) -> Iterator[Path]:
    """The source folders that the interpreter's editable installs point to."""
    prefix = (
        Path(os.path.abspath(shutil.which(python) or python)).parent.parent if python else Path(sys.prefix)
    )
    for site in prefix.glob("lib/python*/site-packages"):
        for name in sorted(os.listdir(site)):
            with suppress(OSError, UnicodeError):
                if name.endswith(".pth"):
                    lines = (site / name).read_text().splitlines()
                    yield from map(Path, filter(_is_source_folder, lines))
                elif name.startswith("__editable__") and name.endswith("_finder.py"):
                    mapping = re.search(r"^MAPPING\b.*", (site / name).read_text(), re.MULTILINE)
                    targets = re.findall(r": '(/[^']+)'", mapping[0] if mapping else "")
                    yield from (Path(target).parent for target in targets)


def _is_source_folder(line: str) -> bool:
    return os.path.isabs(line) and os.path.isdir(line) and not line.endswith("-packages")
