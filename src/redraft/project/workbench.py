"""A project's own test command, run on a confined copy of it."""

import asyncio
import os
import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from redraft.files.tree import Tree
from redraft.sandbox import toolchain
from redraft.sandbox.commands import Box, Ended

SECONDS = 300.0


class Workbench:
    """Commands run in `folder`, a path within the tree."""

    def __init__(
        self,
        folder: str = "",
        *,
        python: str | None = None,
        unconfined: bool = False,
        env: Mapping[str, str] = {},
    ) -> None:
        self._folder, self._python, self._unconfined, self._env = folder, python, unconfined, env

    async def run(self, command: str, tree: Tree, seconds: float | None = None) -> Ended:
        """Paths in the output are relative to the root. Raises Unavailable where nothing can be confined."""
        assert tree.root
        self._root = tree.root
        with Box(unconfined=self._unconfined) as box:
            copy = box.work / (self._root.name or "project")
            linked = await self._copy(tree, copy)
            # By its full path, the command would reach the user's own files and not the version.
            here = re.compile(rf"(?<![\w./-]){re.escape(str(self._root))}(?![\w.-])")
            ended = await box.run(
                here.sub(lambda _: str(copy), command),
                copy / self._folder,
                seconds=seconds or SECONDS,
                variables={**self._variables(copy), **self._env},
                installed=linked,
                private=[self._root],
            )
        output = re.sub(
            rf"(?:file://)?(?:{re.escape(str(copy))}|{re.escape(str(box.work.parent))})/", "", ended.output
        )
        return replace(ended, output=output)

    async def _copy(self, tree: Tree, copy: Path) -> list[Path]:
        copying = asyncio.ensure_future(asyncio.to_thread(tree.lay_out, copy, confined=not self._unconfined))
        try:
            linked = await asyncio.shield(copying)
        finally:
            # A thread cannot be cancelled, and would fill the folder again after its removal.
            await asyncio.wait([copying])
        (copy / self._folder).mkdir(parents=True, exist_ok=True)
        return linked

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
