"""What the entailment model makes of each change: the same, a doubt, or something that it could not read."""

from functools import cached_property

from redraft.core.effects import Effect
from redraft.core.errors import RedraftError
from redraft.core.evidence import Contrast
from redraft.models import entailment
from redraft.models.entailment.languages import is_legible
from redraft.models.entailment.reader import Reader
from redraft.prose.meaning.changes import SentenceChange, SentenceChanges
from redraft.prose.meaning.entailment import AllowedChanges, EntailmentOutcome, EntailmentTest
from redraft.prose.meaning.source_support import SentenceSearch, SourceSupport
from redraft.text.align import terms

MOST_GROUPS = 500
"""About a minute and a half of one core. The groups that are left stay `untested`."""
READ = "The meaning was read by a small entailment model, which misses subtle changes."
NARROWED = "A sentence was longer than the entailment model's window, and was read only around its changes."
_DOUBTS: dict[EntailmentOutcome, str] = {
    "contradicts": "the two seem to disagree",
    "says more": "the new wording does not follow from the old",
    "says less": "something that was said seems to be lost",
}


async def read(changes: SentenceChanges, backing: SourceSupport) -> Contrast:
    """With no model to be had, each change stays as it was, and one more effect says why."""
    effects = {change.link: change.unread() for change in changes.each}
    waiting = list(changes.to_read)
    remarks: tuple[str, ...] = ()
    try:
        doubts = _Doubts(entailment.reader(), changes, backing)
        for change in changes.to_read[:MOST_GROUPS]:
            effects[change.link] = await doubts.effect(change)
            waiting.pop(0)
        remarks = (READ, NARROWED) if doubts.readings.narrowed else (READ,)
        why = f"Only the first {MOST_GROUPS} are read. Compare the text in parts"
    except RedraftError as error:
        why = str(error).rstrip(".")
    unread = sum(effects[change.link].kind == "reworded" for change in waiting)
    for change in waiting:
        effects[change.link] = effects[change.link]._with(read="unread")
    found = list(effects.values())
    if unread:
        sentences = "a changed sentence" if unread == 1 else f"{unread} changed sentences"
        found.append(Effect(kind="untested", detail=f"no model read {sentences}. {why}"))
    return Contrast(effects=tuple(found), remarks=remarks)


class _Doubts:
    def __init__(self, reader: Reader, changes: SentenceChanges, backing: SourceSupport) -> None:
        self._changes, self._backing = changes, backing
        asked = changes.asked
        self._leave = AllowedChanges(
            cuts=asked.drops == "anything" or "condition" in asked.frees,
            expands=asked.expands,
            shifts_tone=asked.firmer or asked.softer,
        )
        self.readings = EntailmentTest(reader, self._leave, len(changes.to_read), changes.old_terms)

    async def effect(self, change: SentenceChange) -> Effect:
        if not self._is_legible(change):
            if change.unasked or change.signs:
                return change.unread()._with(read="unread")
            return _untested(change, "the entailment model does not read this language")
        if not change.old:
            return await self._added(change)
        if not change.new:
            return await self._dropped(change)
        return await self._reworded(change)

    def _is_legible(self, change: SentenceChange) -> bool:
        alignment = self._changes.alignment
        sides = ((change.old, alignment.old_text), (change.new, alignment.new_text))
        return all(is_legible(text, around=whole) for text, whole in sides if text)

    async def _added(self, change: SentenceChange) -> Effect:
        """A new sentence is sound if it only says again what the original or the source does."""
        for said in (self._originals.about(change.new, change.link.new[0]), self._backing.about(change.new)):
            if said and await self.readings.follows(said, change.new):
                return change.as_(read="same")
        if change.unasked:
            return change.unread()._with(read="unread")
        return _untested(change, "nothing in the original bears it out")

    async def _dropped(self, change: SentenceChange) -> Effect:
        """A sentence that went is no loss if the new text still says it."""
        said = self._revised.about(change.old, change.link.old[0])
        if said and await self.readings.follows(said, change.old):
            return change.as_(read="same")
        if change.unasked:
            return change.unread()._with(read="unread")
        if self._changes.translated:
            return _untested(change, "no translation of it was found")
        return change.as_(counts=False, read="same")

    async def _reworded(self, change: SentenceChange) -> Effect:
        outcome = await self.readings.compare(change.old, change.new)
        if outcome == "too long":
            return _untested(change, "it is longer than the entailment model can read")
        # The model reads a negation better than a sign does, and a condition too unless it may be cut.
        overruled = ("negation",) if self._leave.cuts else ("negation", "condition")
        signs = [sign.detail for sign in change.signs if sign.kind not in overruled]
        if outcome == "same" and not signs:
            return change.as_(read="same")
        if await self._is_backed(change) or await self._is_stated_by_the_request(change):
            return change.as_(counts=False, read="same")
        if self._may_be_asked_for(change, outcome) and not signs:
            return _untested(change, "only a capable model can tell whether this is what was asked for")
        doubt = ", ".join(sign.detail for sign in change.signs) or _DOUBTS[outcome]
        return change.as_(kind="sign", read="doubted", detail=f"{doubt}: {change.effect.detail}")

    async def _is_backed(self, change: SentenceChange) -> bool:
        """Whether the source bears out the new wording, and either not the old or no more than it."""
        said = self._backing.about(change.new)
        if self._backing.corrects(change.old, change.new):
            # Putting a fact right may take other words, short of saying the reverse of the source.
            return not (said and await self.readings.denies(said, change.new))
        if not (said and await self.readings.follows(said, change.new)):
            return False
        if await self.readings.follows(change.new, change.old) and not change.signs:
            return True
        return not await self.readings.follows(self._backing.about(change.old) or said, change.old)

    async def _is_stated_by_the_request(self, change: SentenceChange) -> bool:
        request = self._changes.asked.words
        claimed = terms(change.new)
        return (
            bool(claimed) and claimed <= terms(request) and await self.readings.follows(request, change.new)
        )

    def _may_be_asked_for(self, change: SentenceChange, outcome: EntailmentOutcome) -> bool:
        asked = self._changes.asked
        if outcome == "unsupported" or asked.corrects or asked.refigures or "speaker" in asked.frees:
            return True
        # The sentences of a translation are paired by their places alone, so a part may stand next door.
        # And the model takes "18 h 30" to deny "6:30 pm": figures are compared by value elsewhere.
        has_figures = any(map(str.isdigit, change.old))
        return self._changes.translated and (outcome != "contradicts" or has_figures)

    @cached_property
    def _originals(self) -> SentenceSearch:
        return SentenceSearch(self._changes.alignment.old)

    @cached_property
    def _revised(self) -> SentenceSearch:
        return SentenceSearch(self._changes.alignment.new)


def _untested(change: SentenceChange, why: str) -> Effect:
    told = change.effect.detail
    detail = f"{why}: {told}" if change.old and change.new else f"{told}, and {why}"
    # It has no undo, since a sentence is no harm for being unread.
    return change.as_(kind="untested", read="unread", detail=detail, undo=())
