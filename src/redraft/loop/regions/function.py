"""The one function that `--function` names."""

from redraft.core import window
from redraft.core.quoting import join, material
from redraft.core.record import Run
from redraft.core.versions import Span, Version
from redraft.loop.regions.whole import Region
from redraft.text.python import function


class FunctionRegion(Region):
    @staticmethod
    def find(run: Run, text: str, *, own: bool) -> tuple[Span, ...]:
        return (function.locate(text, run.task.function or ""),)

    def shown(self, run: Run, version: Version) -> str:
        task = run.task
        fits = window.tokens(version.text) <= window.size(run) * window.SOURCE_SHARE
        return join(
            fits and f"The module, for context:\n{material(version.text, 'draft', task.language)}",
            f"The function to work on, {task.function}:\n"
            + material(self.text(version), "draft", task.language),
        )

    def asked_for(self, run: Run) -> str:
        return f"only the function {run.task.function}"

    def replaced(self, run: Run, base: Version, new: str) -> tuple[str, tuple[Span, ...]]:
        new = function.replacement(base.text, base.passages[0], run.task.function or "", new)
        return Region.replaced(self, run, base, new)
