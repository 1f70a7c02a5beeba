"""Has the entailment model read each change, and finds it the same, doubtful or unreadable."""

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
from redraft.text.document.vocabulary import has_digit

MOST_GROUPS = 500
"""This many take about a minute and a half of one core. The groups that are left stay `untested`."""
READ = "The meaning was read by a small entailment model, which misses subtle changes."
NARROWED = "A sentence was longer than the entailment model's window, and was read only around its changes."
_DOUBTS: dict[EntailmentOutcome, str] = {
    "contradicts": "the two seem to disagree",
    "says more": "the new wording does not follow from the old",
    "says less": "something that was said seems to be lost",
}


async def read_changes(changes: SentenceChanges, support: SourceSupport) -> Contrast:
    """Returns the effect of each change, as the entailment model reads it.

    With no model to be had, each change stays as it was, and one more effect says why.
    """
    effects = {change.link: change.unread() for change in changes.each}
    waiting = list(changes.to_read)
    remarks: tuple[str, ...] = ()
    try:
        doubts = _Doubts(entailment.reader(), changes, support)
        for change in changes.to_read[:MOST_GROUPS]:
            effects[change.link] = await doubts.effect(change)
            waiting.pop(0)
        remarks = (READ, NARROWED) if doubts.test.narrowed else (READ,)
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
    """Turns the entailment model's answers about the changes of one edit into effects."""

    def __init__(self, reader: Reader, changes: SentenceChanges, support: SourceSupport) -> None:
        self._changes, self._support = changes, support
        asked = changes.asked
        self._allowed = AllowedChanges(
            cuts=asked.drops == "anything" or "condition" in asked.frees,
            expands=asked.expands,
            shifts_tone=asked.firmer or asked.softer,
        )
        self.test = EntailmentTest(reader, self._allowed, len(changes.to_read), changes.old_terms)

    async def effect(self, change: SentenceChange) -> Effect:
        """Returns a change's effect once the model has read it, or has been found unable to."""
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
        """Tells whether both sides of a change are in languages that the model reads."""
        alignment = self._changes.alignment
        sides = ((change.old, alignment.old_text), (change.new, alignment.new_text))
        return all(is_legible(text, around=whole) for text, whole in sides if text)

    async def _added(self, change: SentenceChange) -> Effect:
        """Returns the effect of a new sentence, which is sound if the original or a source
        already says it.
        """
        for said in (self._originals.about(change.new, change.link.new[0]), self._support.about(change.new)):
            if said and await self.test.follows(said, change.new):
                return change.effect_with(read="same")
        if change.unasked:
            return change.unread()._with(read="unread")
        return _untested(change, "nothing in the original bears it out")

    async def _dropped(self, change: SentenceChange) -> Effect:
        """Returns the effect of a dropped sentence, which is no loss if the new text still says it."""
        said = self._revised.about(change.old, change.link.old[0])
        if said and await self.test.follows(said, change.old):
            return change.effect_with(read="same")
        if change.unasked:
            return change.unread()._with(read="unread")
        if self._changes.translated:
            return _untested(change, "no translation of it was found")
        return change.effect_with(counts=False, read="same")

    async def _reworded(self, change: SentenceChange) -> Effect:
        """Returns the effect of a rewording: the same, excused by the request or a source, or a doubt."""
        outcome = await self.test.compare(change.old, change.new)
        if outcome == "too long":
            return _untested(change, "it is longer than the entailment model can read")
        # The model reads a negation better than a sign does, and a condition too unless it may be cut.
        overruled = ("negation",) if self._allowed.cuts else ("negation", "condition")
        signs = [sign.detail for sign in change.signs if sign.kind not in overruled]
        if outcome == "same" and not signs:
            return change.effect_with(read="same")
        if await self._is_backed(change) or await self._is_stated_by_the_request(change):
            return change.effect_with(counts=False, read="same")
        if self._may_be_asked_for(change, outcome) and not signs:
            return _untested(change, "only a capable model can tell whether this is what was asked for")
        doubt = ", ".join(sign.detail for sign in change.signs) or _DOUBTS[outcome]
        return change.effect_with(kind="sign", read="doubted", detail=f"{doubt}: {change.effect.detail}")

    async def _is_backed(self, change: SentenceChange) -> bool:
        """Tells whether the source bears out the new wording, and either not the old or no more than it."""
        said = self._support.about(change.new)
        if self._support.corrects(change.old, change.new):
            # Putting a fact right may take other words, short of saying the reverse of the source.
            return not (said and await self.test.denies(said, change.new))
        if not (said and await self.test.follows(said, change.new)):
            return False
        if await self.test.follows(change.new, change.old) and not change.signs:
            return True
        return not await self.test.follows(self._support.about(change.old) or said, change.old)

    async def _is_stated_by_the_request(self, change: SentenceChange) -> bool:
        """Tells whether the request itself says all that the new wording does."""
        request = self._changes.asked.words
        claimed = terms(change.new)
        return bool(claimed) and claimed <= terms(request) and await self.test.follows(request, change.new)

    def _may_be_asked_for(self, change: SentenceChange, outcome: EntailmentOutcome) -> bool:
        """Tells whether the request may call for a difference of this kind, which only a capable model can
        settle.
        """
        asked = self._changes.asked
        if outcome == "unsupported" or asked.corrects or asked.refigures or "speaker" in asked.frees:
            return True
        # The sentences of a translation are paired by their places alone, so a part may stand next door.
        # And the model takes "18 h 30" to deny "6:30 pm": figures are compared by value elsewhere.
        has_figures = has_digit(change.old)
        return self._changes.translated and (outcome != "contradicts" or has_figures)

    @cached_property
    def _originals(self) -> SentenceSearch:
        return SentenceSearch(self._changes.alignment.old)

    @cached_property
    def _revised(self) -> SentenceSearch:
        return SentenceSearch(self._changes.alignment.new)


def _untested(change: SentenceChange, why: str) -> Effect:
    """Returns the change's effect as `untested`, with the reason in its detail."""
    told = change.effect.detail
    detail = f"{why}: {told}" if change.old and change.new else f"{told}, and {why}"
    # It has no undo, since a sentence is no harm for being unread.
    return change.effect_with(kind="untested", read="unread", detail=detail, undo=())
