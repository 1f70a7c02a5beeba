"""The whole text, which is the region unless there is a reason for a smaller one."""

from dataclasses import dataclass

from redraft.core import window
from redraft.core.quoting import material
from redraft.core.record import Run
from redraft.core.versions import Span, Version
from redraft.text.document import counting, passages


@dataclass(frozen=True, slots=True)
class Region:
    index: int | None = None
    """Which of a version's `passages` it is. None: all of the text."""
    count: int = 1
    """How many regions the text has."""

    @staticmethod
    def find(run: Run, text: str, *, own: bool) -> tuple[Span, ...]:
        """Where regions of this kind lie in a first version, which is `own` if it is the user's."""
        return ()

    @property
    def is_part(self) -> bool:
        """Whether it is one of several."""
        return self.count > 1

    def text(self, version: Version) -> str:
        return version.text if self.index is None else version.text[slice(*version.passages[self.index])]

    def share(self, version: Version) -> float:
        """One passage of a long text can only do its part towards a limit on the whole."""
        return len(self.text(version)) / len(version.text) if self.is_part and version.text else 1.0

    def warnings(self, run: Run) -> tuple[str, ...]:
        """What the request asks that revising only this cannot do."""
        return ()

    def shown(self, run: Run, version: Version) -> str:
        """As it stands in a prompt."""
        return f"The draft:\n{material(self.text(version), 'draft', run.task.language)}"

    def beside(self, run: Run, version: Version, other: Version) -> str:
        """As a judge sees it, who sees the other too."""
        return material(self.text(version), "text", run.task.language)

    def tokens(self, run: Run, version: Version) -> int:
        """About how long a reply that rewrites it is."""
        return window.tokens(self.text(version))

    def form(self, run: Run) -> str:
        """How to reply with edits. Empty if the region is to be written out again."""
        return ""

    def words(self, base: Version, text: str) -> int:
        """How many the text has, which is `base` with this region rewritten."""
        return counting.words(text)

    def asked_for(self, run: Run) -> str:
        """What a writer is to reply with."""
        return "the complete code" if run.task.language else "the text"

    def replaced(self, run: Run, base: Version, new: str) -> tuple[str, tuple[Span, ...]]:
        """The whole text with `new` in this region's place, and where the regions then lie."""
        if self.index is not None:
            return passages.splice(base.text, base.passages, self.index, new)
        if new.strip() == base.text.strip():
            return base.text, ()
        return new.rstrip("\n") + "\n" if new and base.text.endswith("\n") else new, ()
