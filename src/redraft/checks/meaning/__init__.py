"""Whether an edit of the user's prose still says what the original does, as far as a program can tell."""

from functools import cached_property
from typing import TYPE_CHECKING

from redraft.checks.base import Check
from redraft.core.evidence import Contrast
from redraft.core.protocols import Pair, Report, Subject

if TYPE_CHECKING:
    from redraft.checks.meaning.backing import Backing


class Meaning(Check):
    """Its parts are imported late, since one text alone has no use for them."""

    async def check(self, subject: Subject) -> Report:
        return Report()

    async def contrast(self, pair: Pair) -> Contrast:
        if pair.original is None:
            return Contrast()
        from redraft.checks.meaning.changes import contrast

        return contrast(self.task, pair, self._backing)

    @cached_property
    def _backing(self) -> "Backing":
        from redraft.checks.meaning.backing import Backing

        return Backing([source.text for source in self.task.sources])
