"""What a change did besides its gains, in plain words: its harms, its doubts, and what was put back."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from textwrap import shorten

from redraft.core import history
from redraft.core.effects import Effect, EffectKind, gravest_first, how_read
from redraft.core.flags import Clearance
from redraft.core.record import Run
from redraft.core.versions import HeldBack, Version
from redraft.report.formatting import SIGN, Tone

_LABELS: dict[EffectKind, tuple[str, Tone]] = {
    "crash": ("New crash", "bad"),
    "distorted": ("Says something else", "bad"),
    "lost": ("Lost", "bad"),
    "changed": ("Behaviour changed", "warn"),
    "sign": ("The meaning may differ", "warn"),
    "untested": ("Not examined", "warn"),
}
_MOST_RANGES = 8
_UNDONE = ("Draft", "Revision")
_QUOTED_PAIR = re.compile(r'(?:^|: )".*" → ".*?"(?:$|(?=, ))')
UNCHECKED = "Asked for, but no check covers it"
UNDONE = "Asked for, and not done, in the judge's opinion"
HELD_BACK = "A revision was held back"
_MOST_CLEARED, _LONGEST_EVIDENCE = 6, 60


@dataclass(frozen=True)
class Item:
    """One effect, without what has been said of it already."""

    label: str
    tone: Tone
    place: str
    detail: str
    input: str
    """The input that shows it, and where that came from."""
    sides: tuple[str, str] | None
    """The two results, or the original's sentence and the new one."""
    opinion: bool
    """It is a judge's reading."""
    side_names: tuple[str, str] = ("Was", "Now")

    @property
    def sign(self) -> str:
        return "·" if self.tone == "plain" else SIGN[self.tone]

    @property
    def line(self) -> str:
        """In brief, for a list of what does not count."""
        place = "" if self.place in self.detail else self.place
        return ": ".join(filter(None, (place, self.detail))) or self.label


@dataclass(frozen=True)
class Account:
    counted: tuple[Item, ...] = ()
    """Harms and doubts, gravest first."""
    put_back: tuple[Item, ...] = ()
    named: tuple[Item, ...] = ()
    """What was asked for, or is otherwise no harm."""
    meaning: str = ""
    """Whether a model compared the meaning."""
    unchecked: tuple[str, ...] = ()
    of: str = ""
    """The version that it is about, if that is not the result."""
    undone: tuple[str, ...] = ()
    cleared: str = ""
    """The changes of fact that a model cleared, in one line."""
    held_back: HeldBack | None = None

    @property
    def why_held_back(self) -> tuple[str, ...]:
        """The reasons, unless the harms that are listed in full are that revision's."""
        return () if self.of or self.held_back is None else self.held_back.reasons

    @property
    def groups(self) -> list[tuple[str, tuple[Item, ...]]]:
        """The titled lists that are shown in full."""
        first = f"In {self.of}, which was not kept" if self.of else "Look at this"
        titled = ((first, self.counted), ("Put back from your original", self.put_back))
        return [(title, items) for title, items in titled if items]

    def __bool__(self) -> bool:
        told = (self.groups, self.named, self.meaning, self.unchecked, self.undone, self.cleared)
        return any(told) or self.held_back is not None


def account(
    effects: Sequence[Effect],
    said: str = "",
    *,
    put_back: Iterable[Effect] = (),
    unchecked: Iterable[str] = (),
    of: str = "",
) -> Account:
    """`said` is the reason that stands above it."""
    worth, meaning = listed(effects), how_read(effects)
    grave = [effect for effect in worth if effect.counts or effect.kind == "crash"]
    return Account(
        tuple(replace(item(e, said), side_names=_UNDONE) if of else item(e, said) for e in grave),
        tuple(replace(item(e), tone="plain", side_names=_UNDONE) for e in listed(put_back)),
        () if of else tuple(replace(item(e), detail=e.detail.rstrip(".")) for e in worth if e not in grave),
        "" if of or meaning in said else meaning,
        tuple(unchecked),
        of,
    )


def item(effect: Effect, said: str = "") -> Item:
    label, tone = _LABELS[effect.kind]
    detail = effect.detail.rstrip(".")
    call = "" if effect.call in detail else effect.call
    # "mul(2, 3) now returns 0, not 6" has given both results.
    told = (effect.call or not (effect.before or effect.after)) and all(
        side in detail for side in (effect.before, effect.after)
    )
    lines = "" if re.search(r"\blines? \d", f"{effect.where} {detail}") else line_numbers(effect.lines)
    return Item(
        label,
        tone if effect.counts or effect.kind == "crash" else "plain",
        ", ".join(filter(None, ("" if effect.is_about_meaning else effect.where, lines))),
        "" if detail in said else detail if told or effect.call else _unquoted(detail, effect),
        f"{call} ({effect.call_origin})" if call and effect.call_origin else call or effect.call_origin,
        None if told else (effect.before, effect.after),
        effect.read == "differs",
    )


def effects_of(version: Version) -> tuple[Effect, ...]:
    return version.contrast.effects if version.contrast else ()


def in_result(run: Run) -> list[Effect]:
    """Each version is held against the original, so of each passage the last one kept tells all."""
    last = {version.passage: version for version in _kept(run)}
    return [effect for version in last.values() for effect in effects_of(version)]


def undone(run: Run) -> tuple[str, ...]:
    last = {version.passage: version for version in _kept(run)}
    return undone_in(last.values())


def undone_in(versions: Iterable[Version]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(words for v in versions if v.assessment for words in v.assessment.undone))


def cleared_in(versions: Iterable[Version], text: str) -> str:
    """Returns one line on the facts of this text that were flagged in those versions, and cleared."""
    facts = {each.flag: each for v in versions for each in v.cleared if each.is_fact and each.flag in text}
    told = [_ground(each) for each in facts.values()]
    if len(told) > _MOST_CLEARED:
        told[_MOST_CLEARED:] = [f"and {len(told) - _MOST_CLEARED} more"]
    return f"Cleared by a model, on grounds that were checked: {'; '.join(told)}." if told else ""


def _ground(cleared: Clearance) -> str:
    evidence = shorten(cleared.evidence, _LONGEST_EVIDENCE, placeholder=" ...")
    if cleared.ground == "derived":
        return f"{cleared.flag} is {evidence}"
    how = "was asked for by" if cleared.ground == "asked" else "stands for"
    return f"{cleared.flag} {how} “{evidence}”"


def put_back_in_result(run: Run) -> list[Effect]:
    return [effect for version in _kept(run) for effect in put_back(run, version)]


def put_back(run: Run, version: Version) -> list[Effect]:
    """What was restored from the original on the way from a model's reply to this version."""
    if not history.restorations(run, version):
        return []
    harmed = run.versions[version.parent or 0]
    notes = "\n".join(version.fixes[len(harmed.fixes) :])
    undone = [effect for effect in effects_of(harmed) if effect.undo and effect.detail.rstrip(".") in notes]
    return [*put_back(run, harmed), *undone]


def without_details(reason: str, effects: Iterable[Effect], *, lead: bool) -> str:
    """The gate's reason without what the list below gives; without `lead`, without that whole sentence."""
    details = sorted({effect.detail.rstrip(".") for effect in listed(effects)}, key=len, reverse=True)
    quoted = "|".join(re.escape(detail) for detail in details if detail and detail in reason)
    if not quoted:
        return reason
    told = rf"(?:^|(?<=\. ))([^.:]*): (?:(?:{quoted})(?:; )?)+(?: and \d+ more)?(?:\.|(?<=\.\"))( |$)"
    return re.sub(told, r"\1.\2" if lead else "", reason).strip()


def line_numbers(lines: Iterable[int]) -> str:
    """As in "lines 3–5, 9"."""
    numbers = sorted(set(lines))
    runs = [[n for _, n in run] for _, run in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0])]
    ranges = [f"{run[0]}–{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs[:_MOST_RANGES]]
    more = sum(map(len, runs[_MOST_RANGES:]))
    rest = f" and {more} more" if more else ""
    return f"line{'s' * (len(numbers) > 1)} {', '.join(ranges)}{rest}" if numbers else ""


def listed(effects: Iterable[Effect]) -> list[Effect]:
    """A sentence that is only reworded, or that a judge has cleared, needs no line of its own."""
    changes = (e for e in effects if e.kind != "reworded")
    worth = (e for e in changes if e.counts or e.read != "same" or e.kind in ("lost", "changed"))
    return gravest_first({effect._with(undo=()): effect for effect in worth}.values())


def _unquoted(detail: str, effect: Effect) -> str:
    """A detail must stand alone, so it quotes the sentences. Here they follow it in full."""
    detail = _QUOTED_PAIR.sub("", detail).removeprefix(", and ")
    opening = re.match(r'"([^"]+?)(?:…|\.\.\.)?"', detail)
    sentence = " ".join((effect.before or effect.after).split())
    if opening and not (effect.before and effect.after) and sentence.startswith(opening[1]):
        return f"this{detail[opening.end() :]}"
    return detail


def _kept(run: Run) -> list[Version]:
    return [version for version in run.versions if version.decision and version.decision.kept]
