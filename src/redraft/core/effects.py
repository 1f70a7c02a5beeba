"""What a change does to the user's original besides its gains: its harms, and what of it went unexamined."""

from collections.abc import Iterable
from typing import Literal

from redraft.core.flags import Fact
from redraft.core.frozen import Frozen

EffectKind = Literal[
    "crash",  # a new crash or hang on an allowed input
    "lost",  # a licence header, a docstring, a link, a table ... lost or altered
    "distorted",  # a claim or figure was shown to say something else
    "changed",  # another value, type, side effect, signature, constant or entry point
    "sign",  # the entailment model or a sign doubts the meaning, and no judge has cleared that
    "untested",  # lines that never ran, or whose outcome could not be compared
    "reworded",  # a sentence that changed, with no sign of another meaning
]
GRAVEST_FIRST: tuple[EffectKind, ...] = (
    "crash",
    "distorted",
    "lost",
    "changed",
    "sign",
    "untested",
    "reworded",
)


class Edit(Frozen):
    """This is text to put in the place of `[start:end]` of the new version."""

    start: int
    end: int
    text: str


class Effect(Frozen):
    kind: EffectKind
    counts: bool = True
    """This is False for what is only named: it was asked for, a requirement justifies it, or a judge
    cleared it.
    """
    where: str = ""
    """This is the definition, as in "Cart.total", or the part of the text."""
    detail: str
    """This is what happened, as a clause that stands alone: "mul(2, 3) now returns 0, not 6"."""
    before: str = ""
    after: str = ""
    """These are the two results, or the two sentences."""
    call: str = ""
    """This is the smallest input that shows it, as source text."""
    call_origin: str = ""
    """This is where that input came from: "recorded in test_total, then varied"."""
    lines: tuple[int, ...] = ()
    """These are the new version's lines, or the original's for code that was removed."""
    read: Literal["same", "differs", "doubted", "unread"] | None = None
    """This is what a judge or the entailment model made of it.

    Only the latter doubts. It is None until one is asked.
    """
    asked: str | None = None
    """In a review, these words ask for it. It is empty if a critic found none, and None if none looked."""
    facts: tuple[Fact, ...] = ()
    """These are the figures, dates, names and quotations that it is about. Each is a flag of its own."""
    firm: bool = False
    """No reader can clear it: the request bans the change, or the markup no longer parses."""
    literal: str = ""
    """For lost markup, this code or address must still be there if it has only changed its form."""
    undo: tuple[Edit, ...] = ()
    """This is what puts this part of the original back. It is empty if nothing can, or should."""

    def shifted(self, offset: int) -> "Effect":
        """Returns the effect with its undo moved along, for a region or file that starts at `offset`."""
        undo = (edit._with(start=edit.start + offset, end=edit.end + offset) for edit in self.undo)
        return self._with(undo=tuple(undo))

    @property
    def is_harm(self) -> bool:
        return self.counts and self.kind not in ("untested", "reworded")

    @property
    def is_flag(self) -> bool:
        """Says whether it is a harm that a reader may clear."""
        return self.is_harm and not self.firm and self.kind != "crash"

    @property
    def awaits_reading(self) -> bool:
        return self.read is None and (self.kind == "reworded" or self.is_flag)

    @property
    def is_unread(self) -> bool:
        """Says whether it is a rewording that needs a reader, and has had none."""
        return self.kind == "reworded" and self.counts and self.read in (None, "unread")

    @property
    def is_about_meaning(self) -> bool:
        """Says whether the effect is a place where the meaning was compared by a model, or needed to be."""
        if self.kind in ("sign", "reworded") and not self.counts:
            return self.read == "same"
        if self.kind in ("sign", "reworded"):
            return bool(self.read or self.awaits_reading)
        return self.kind in ("distorted", "untested") and bool(self.read) and not self.facts


def gravest_first(effects: Iterable[Effect]) -> list[Effect]:
    """Sorts effects so that those that count come first, and among them the gravest kinds."""
    return sorted(effects, key=lambda effect: (not effect.counts, GRAVEST_FIRST.index(effect.kind)))


def how_read(effects: Iterable[Effect]) -> str:
    """Says in a sentence whether a model compared the meaning. It is empty if there was none to compare."""
    readings = [effect.read for effect in effects if effect.is_about_meaning]
    if unread := sum(reading in (None, "unread") for reading in readings):
        partly = f" in {unread} of {len(readings)} changed places" if unread < len(readings) else ""
        return f"The meaning was not compared by a model{partly}."
    return "A model compared the meaning." if readings else ""


def undone(text: str, edits: Iterable[Edit]) -> str:
    """Returns the text with the edits made. An edit that lies within an earlier or a wider one is skipped."""
    pieces, at = [], 0
    # Insertions at a place go before a replacement that starts there.
    for edit in sorted(dict.fromkeys(edits), key=lambda edit: (edit.start, edit.end > edit.start, -edit.end)):
        if edit.start >= at:
            pieces += [text[at : edit.start], edit.text]
            at = edit.end
    return "".join(pieces) + text[at:]
