"""Whether an edit of the user's prose still says what the original does."""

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
    """Its parts are imported late, since one text alone has no use for them."""

    async def check(self, subject: Subject) -> Report:
        return Report()

    async def contrast(self, pair: Pair) -> Contrast:
        if pair.original is None:
            return Contrast()
        if intent_of(self.task).rewording.anew:
            return Contrast(remarks=(_ANEW,))
        from redraft.prose.meaning.changes import SentenceChanges

        changes = SentenceChanges(self.task, pair, self._backing)
        if not (pair.by_entailment and changes.to_read):
            return Contrast(effects=tuple(change.unread() for change in changes.each))
        from redraft.prose.meaning.doubts import read

        return await read(changes, self._backing)

    @cached_property
    def _backing(self) -> "SourceSupport":
        from redraft.prose.meaning.source_support import SourceSupport

        return SourceSupport([source.text for source in self.task.sources])
