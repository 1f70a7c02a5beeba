"""Chooses the files to copy: what the code and the tests import or name, and never a secret."""

import os
import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path

from redraft.checks.code.project.places import import_base, module_files
from redraft.core.errors import UsageError
from redraft.languages.python.mentions import Import, mentions
from redraft.languages.python.source import decoded

MAX_FILES = 2_000
MAX_MB = 50

_SECRET = re.compile(
    r"^\.|secret|credential|passw(or)?d|api.?key|private.?key|service.?account|^(tokens?|keys?)(\.txt)?$"
    r"|^token\.|^id_(rsa|dsa|ecdsa|ed25519)|^env(\.|$)|netrc|\.(env|pem|key|p12|pfx|jks|kdbx|tfvars|tfstate)$",
    re.IGNORECASE,
)
_NEVER_DATA = ("__pycache__", "node_modules", "venv", "site-packages", "pyproject.toml", "conftest.py")


class Gathering:
    def __init__(self, projects: Sequence[Path], bases: Sequence[Path], given: Sequence[Path]) -> None:
        """Data comes only from within `projects`. The caller has the text of the `given` files already."""
        self.files: dict[Path, bytes] = {}
        self.reached: set[Path] = set()
        self._projects, self._bases, self._given = projects, bases, set(given)
        self._size = 0
        self._named: list[tuple[Path, str]] = []

    def follow(self, file: Path, source: str) -> None:
        """Add all that `source`, standing at `file`, imports, directly or not."""
        pending = [(file, source)]
        while pending:
            file, source = pending.pop()
            self._named += [(file, text) for text in mentions(source).paths]
            for needed in self._needs(file, source):
                self.reached.add(needed)
                if self._add_module(needed) and needed.suffix == ".py":
                    pending.append((needed, decoded(self.files[needed]) or ""))

    def add_module(self, file: Path) -> None:
        if self._add_module(file):
            self.follow(file, decoded(self.files[file]) or "")

    def add_data(self, folders: Sequence[Path] = ()) -> None:
        """Add `folders` and the files that the modules name, for as long as there is room."""
        named = dict.fromkeys(path for file, text in self._named for path in self._matches(file, text))
        self._named = []
        for path in sorted([*named, *folders], key=os.path.isdir):
            for file in islice(_walk(path), MAX_FILES):
                with suppress(OSError):
                    if self._is_new(file) and self._is_shareable(file) and self._fits(file):
                        content = file.read_bytes()
                        if b"PRIVATE KEY-----" not in content:
                            self._keep(file, content)

    def locate(self, file: Path, wanted: Import) -> list[Path]:
        """The files that an import statement in `file` would run."""
        parts = wanted.module.split(".") if wanted.module else []
        if wanted.level:
            bases = list(file.parents[wanted.level - 1 : wanted.level])
        elif parts[0] in sys.builtin_module_names:
            return []
        else:
            bases = [import_base(file.parent), *self._bases]
        for base in dict.fromkeys(bases):
            found = module_files(base, parts)
            if os.path.isdir(base.joinpath(*parts)):
                found += [
                    each
                    for name in wanted.names
                    if name != "*"
                    for each in module_files(base, [*parts, name])
                ]
            if found:
                return list(dict.fromkeys(found))
        return []

    def _needs(self, file: Path, source: str) -> Iterator[Path]:
        said = mentions(source)
        base = import_base(file.parent)
        yield from module_files(base, file.parent.relative_to(base).parts)
        for wanted in (*said.imports, *map(Import, said.dotted)):
            yield from self.locate(file, wanted)
        if said.dynamic and base != file.parent:
            package = base / file.relative_to(base).parts[0]
            yield from (each for each in islice(_walk(package), 10 * MAX_FILES) if each.suffix == ".py")

    def _add_module(self, file: Path) -> bool:
        if not self._is_new(file) or file.resolve().name.startswith("."):
            return False
        try:
            if not self._fits(file):
                raise UsageError(
                    f"The code and its tests import more than {MAX_FILES} files or {MAX_MB} MB of the "
                    "project, too much for the sandbox. Run the tests with --check-command instead."
                )
            self._keep(file, file.read_bytes())
        except OSError as error:
            raise UsageError(
                f"{file} is needed but cannot be read ({error.strerror}). Fix its mode."
            ) from None
        return True

    def _matches(self, file: Path, text: str) -> Iterator[Path]:
        """What a string may name, seen from the file's folder or one above it in the project."""
        root = self.project_of(file)
        if not root or os.path.isabs(text):
            return
        if re.fullmatch(r"\*?\.\w{1,8}", text):  # the end of f"{name}.json", or a pattern
            yield from islice(file.parent.glob(f"*{text.lstrip('*')}"), MAX_FILES)
        fixed = re.split(r"[*{%]", text)[0]
        for folder in file.parents[: len(file.relative_to(root).parts)]:
            path = Path(os.path.normpath(folder / fixed))
            if "/" in fixed and not os.path.exists(path) and (fixed != text or fixed[-1] in "_-"):
                path = path.parent  # the folder of "cases/case_{n}.txt"
            if path.is_relative_to(root) and path not in file.parents and os.path.exists(path):
                yield path

    def project_of(self, file: Path) -> Path | None:
        """The outermost project that holds it."""
        return min((root for root in self._projects if root in file.parents), default=None)

    def _is_shareable(self, file: Path) -> bool:
        """Judged by both its name and, if it is a link, its target's."""
        project = self.project_of(file)
        if not project:
            return False
        for path, root in ((file, project), (file.resolve(), project.resolve())):
            if not path.is_relative_to(root) or not path.is_file():
                return False
            if any(_SECRET.search(part) or part in _NEVER_DATA for part in path.relative_to(root).parts):
                return False
        return True

    def _is_new(self, file: Path) -> bool:
        return file not in self.files and file not in self._given

    def _fits(self, file: Path) -> bool:
        return len(self.files) < MAX_FILES and self._size + file.stat().st_size <= MAX_MB << 20

    def _keep(self, file: Path, content: bytes) -> None:
        self.files[file] = content
        self._size += len(content)


def _walk(path: Path) -> Iterator[Path]:
    if not os.path.isdir(path):
        yield path
    for folder, subfolders, names in os.walk(path):
        subfolders[:] = sorted(name for name in subfolders if name[0] != "." and name not in _NEVER_DATA)
        yield from (Path(folder, name) for name in sorted(names))
