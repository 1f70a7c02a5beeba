"""A project's own test command, run on a confined copy of it."""

import asyncio
import os
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from redraft.core.errors import UsageError
from redraft.project.tree import Changes, TooLarge, Tree
from redraft.sandbox import toolchain
from redraft.sandbox.commands import Box, Ended

SECONDS = 300.0


class Workbench:
    """Commands run in `folder`, a path within `root`. Making one lists the project, or raises UsageError."""

    def __init__(
        self,
        root: Path,
        folder: str = ".",
        *,
        needed: Sequence[str] = (),
        python: str | None = None,
        unconfined: bool = False,
    ) -> None:
        self._root, self._folder = Path(os.path.realpath(root)), folder
        self._python, self._unconfined = python, unconfined
        files = [self._root / name for name in needed]
        try:
            self.tree = Tree(root, files)
        except TooLarge:
            if folder == ".":
                raise
            self.tree = Tree(root / folder, files)

    async def run(self, command: str, changes: Changes, seconds: float | None = None) -> Ended:
        """Paths in the output are relative to the root. Raises Unavailable where nothing can be confined."""
        with Box(unconfined=self._unconfined) as box:
            copy = box.work / (self._root.name or "project")
            await self._copy(copy, changes)
            # By its full path, the command would reach the user's own files and not the version.
            here = re.compile(rf"(?<![\w./-]){re.escape(str(self._root))}(?![\w.-])")
            ended = await box.run(
                here.sub(lambda _: str(copy), command),
                copy / self._folder,
                seconds=seconds or SECONDS,
                variables=self._variables(copy),
                installed=[self.tree.root / name for name in self.tree.installed],
                private=[self._root],
            )
        output = re.sub(
            rf"(?:file://)?(?:{re.escape(str(copy))}|{re.escape(str(box.work.parent))})/", "", ended.output
        )
        return replace(ended, output=output)

    async def _copy(self, copy: Path, changes: Changes) -> None:
        part = self.tree.root.relative_to(self._root)
        if not all(Path(name).is_relative_to(part) for name in changes):
            raise UsageError(
                f"{self._root} is too large to copy. Run redraft in a part that holds the change."
            )
        within = {Path(name).relative_to(part).as_posix(): content for name, content in changes.items()}
        copying = asyncio.ensure_future(asyncio.to_thread(self.tree.copy_to, copy / part, within))
        try:
            await asyncio.shield(copying)
        except OSError as error:
            raise UsageError(f"The project cannot be copied ({error}). Make room, or set TMPDIR.") from None
        finally:
            # A thread cannot be cancelled, and would fill the folder again after its removal.
            await asyncio.wait([copying])
        (copy / self._folder).mkdir(parents=True, exist_ok=True)

    def _variables(self, copy: Path) -> dict[str, str]:
        def moved(entry: str) -> str:
            path = Path(os.path.abspath(entry))
            return str(copy / path.relative_to(self._root) if path.is_relative_to(self._root) else path)

        programs = [*([os.path.dirname(self._python)] if self._python else []), *toolchain.search_path()]
        # An installed copy of the project, editable or not, must not be what the tests import.
        modules = [*map(moved, filter(None, os.environ.get("PYTHONPATH", "").split(os.pathsep)))]
        for base in dict.fromkeys((copy / self._folder, copy)):
            tops = (base / "src", base)
            modules += [str(top) for top in tops if top.is_dir() and not (top / "__init__.py").exists()]
        return {"PATH": os.pathsep.join(map(moved, programs)), "PYTHONPATH": os.pathsep.join(modules)}
