"""The modules of a project that seem to import some others, and so may be broken by a change to those."""

import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from pathlib import Path

from redraft.checks.code.project.places import is_too_wide
from redraft.files.names import is_test
from redraft.files.projects import own_files

MOST_CALLERS = 50


def importers(root: Path, modules: Sequence[Path], using: Collection[str] = ()) -> list[Path]:
    """With `using`, only those that mention one of these names. Raises UsageError for a huge project."""
    if not modules or is_too_wide(root):
        return []
    stems = {file.parent.name if file.stem == "__init__" else file.stem for file in modules}
    imports, uses = re.compile(rf"(?m)^[ \t]*(?:from|import) .*{_any(stems)}"), re.compile(_any(using))
    found = []
    for name in own_files(root):
        if name.endswith(".py") and not is_test(name) and (file := root / name) not in modules:
            with suppress(OSError):
                text = file.read_text(encoding="utf-8", errors="replace")
                found += [file] * bool(imports.search(text) and uses.search(text))
    return found[:MOST_CALLERS]


def _any(words: Collection[str]) -> str:
    return rf"\b(?:{'|'.join(map(re.escape, words))})\b"
