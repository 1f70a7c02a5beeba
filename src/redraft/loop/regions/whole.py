"""Defines the region of the whole text, which serves unless there is a reason for a smaller one."""

from dataclasses import dataclass

from redraft.core import window
from redraft.core.quoting import material
from redraft.core.record import Run
from redraft.core.versions import Span, Version
from redraft.text.document import counting, passages


@dataclass(frozen=True, slots=True)
class Region:
    index: int | None = None
    """This says which of a version's `passages` it is. None stands for all of the text."""
    count: int = 1
    """This is how many regions the text has."""

    @staticmethod
    def find(run: Run, text: str, *, own: bool) -> tuple[Span, ...]:
        """Returns where regions of this kind lie in a first version, which is `own` if it is the user's."""
        return ()

    @property
    def is_part(self) -> bool:
        """Tells whether the region is one of several."""
        return self.count > 1

    def text(self, version: Version) -> str:
        return version.text if self.index is None else version.text[slice(*version.passages[self.index])]

    def share(self, version: Version) -> float:
        """Returns this region's share of the text's length, which is all that it can do towards a limit on
        the whole.
        """
        return len(self.text(version)) / len(version.text) if self.is_part and version.text else 1.0

    def warnings(self, run: Run) -> tuple[str, ...]:
        """Returns a warning for anything that the request asks and that revising only this
        region cannot do.
        """
        return ()

    def shown(self, run: Run, version: Version) -> str:
        """Returns the region's text as it stands in a prompt."""
        return f"The draft:\n{material(self.text(version), 'draft', run.task.language)}"

    def beside(self, run: Run, version: Version, other: Version) -> str:
        """Returns the region's text for a judge, who sees the other version too."""
        return material(self.text(version), "text", run.task.language)

    def tokens(self, run: Run, version: Version) -> int:
        """Estimates the tokens of a reply that rewrites the region."""
        return window.tokens(self.text(version))

    def form(self, run: Run) -> str:
        """Returns the instruction on how to reply with edits, or nothing if the region is to be written out
        again.
        """
        return ""

    def words(self, base: Version, text: str) -> int:
        """Counts the words of the text, which is `base` with this region rewritten."""
        return counting.words(text)

    def asked_for(self, run: Run) -> str:
        """Names what a writer is to reply with."""
        return "the complete code" if run.task.language else "the text"

    def replaced(self, run: Run, base: Version, new: str) -> tuple[str, tuple[Span, ...]]:
        """Returns the whole text with `new` in this region's place, and where the regions then lie."""
        if self.index is not None:
            return passages.splice(base.text, base.passages, self.index, new)
        if new.strip() == base.text.strip():
            return base.text, ()
        return new.rstrip("\n") + "\n" if new and base.text.endswith("\n") else new, ()
