"""Defines the region of the one function that `--function` names."""

from redraft.core import window
from redraft.core.quoting import join, material
from redraft.core.record import Run
from redraft.core.versions import Span, Version
from redraft.loop.regions.whole import Region


class FunctionRegion(Region):
    """Its reader of Python is imported late, since most runs have no use for it."""

    @staticmethod
    def find(run: Run, text: str, *, own: bool) -> tuple[Span, ...]:
        """Returns the span of the function that the task names."""
        from redraft.text.python.function import locate

        return (locate(text, run.task.function or ""),)

    def shown(self, run: Run, version: Version) -> str:
        """Returns the function for a prompt, after its whole module if that fits the window."""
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
        """Returns the module with the function from a reply in the old one's place, and the function's new
        span.
        """
        from redraft.text.python.function import replacement

        new = replacement(base.text, base.passages[0], run.task.function or "", new)
        return Region.replaced(self, run, base, new)
