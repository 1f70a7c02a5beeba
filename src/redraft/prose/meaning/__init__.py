"""Checks whether an edit of the user's prose still says what the original does."""

from functools import cached_property
from typing import TYPE_CHECKING

from redraft.brief.request import intent_of
from redraft.core.check import Check
from redraft.core.evidence import Contrast
from redraft.core.protocols import Pair, Report, Subject

if TYPE_CHECKING:
    from redraft.prose.meaning.source_support import SourceSupport

_ANEW = "The meaning was not compared, since the request asks for another text."


class Meaning(Check):
    """Compares each changed sentence with the original's, with an entailment model if there is one.

    Its parts are imported late, since one text alone has no use for them.
    """

    async def check(self, subject: Subject) -> Report:
        return Report()

    async def contrast(self, pair: Pair) -> Contrast:
        """Returns an effect for each group of sentences that the candidate reworded, dropped or added."""
        if pair.original is None:
            return Contrast()
        if intent_of(self.task).rewording.anew:
            return Contrast(remarks=(_ANEW,))
        from redraft.prose.meaning.changes import SentenceChanges

        changes = SentenceChanges(self.task, pair, self._support)
        if not (pair.by_entailment and changes.to_read):
            return Contrast(effects=tuple(change.unread() for change in changes.each))
        from redraft.prose.meaning.doubts import read_changes

        return await read_changes(changes, self._support)

    @cached_property
    def _support(self) -> "SourceSupport":
        from redraft.prose.meaning.source_support import SourceSupport

        return SourceSupport([source.text for source in self.task.sources])
