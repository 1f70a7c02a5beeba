"""Lays out what a change did besides its gains: its harms, its doubts, and what was put back."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from textwrap import shorten

from redraft.core.effects import Effect, EffectKind, how_read
from redraft.core.flags import Clearance
from redraft.core.versions import HeldBack, Version
from redraft.report.blocks import Block, Bullets, Field, Group, Item, Items, Paragraph
from redraft.report.effects import listed
from redraft.report.formatting import Tone
from redraft.text.plurals import plural

_LABELS: dict[EffectKind, tuple[str, Tone]] = {
    "crash": ("New crash", "bad"),
    "distorted": ("Says something else", "bad"),
    "lost": ("Lost", "bad"),
    "changed": ("Behaviour changed", "warn"),
    "sign": ("The meaning may differ", "warn"),
    "untested": ("Not examined", "warn"),
}
_KEPT_SIDES, _UNDONE_SIDES = ("was", "now"), ("draft", "revision")
_QUOTED_PAIR = re.compile(r'(?:^|: )".*" → ".*?"(?:$|(?=, ))')
_MOST_ITEMS, _MOST_LINES, _MOST_RANGES = 5, 3, 8
_MOST_CLEARED, _LONGEST_EVIDENCE = 6, 60


def harms(effects: Sequence[Effect], said: str, *, of_prose: bool, rejected: str = "") -> Iterator[Block]:
    """Lists the harms and doubts among some effects, without any words that were `said` above them.

    `rejected` names the version that they belong to, if it was not kept.
    """
    sides = _UNDONE_SIDES if rejected else _KEPT_SIDES
    items = [item(effect, said, sides) for effect in listed(effects) if _is_grave(effect)]
    if items:
        title = f"In {rejected}, which was not kept" if rejected else "Look at this"
        yield Group([Items(items, _MOST_ITEMS, of_prose)], title)


def restored(effects: Sequence[Effect], *, of_prose: bool) -> Iterator[Block]:
    """Lists the harms that a program undid by putting parts of the original back."""
    items = [
        replace(item(effect, sides=_UNDONE_SIDES), tone="plain", listed_only=True)
        for effect in listed(effects)
    ]
    if items:
        yield Group([Items(items, _MOST_ITEMS, of_prose)], "Put back from your original")


def harmless(effects: Sequence[Effect], *, of_prose: bool, brief: bool) -> Iterator[Block]:
    """Lists the changes that were asked for, or are otherwise not held against the version."""
    changes = [effect for effect in listed(effects) if not _is_grave(effect)]
    items = [replace(item(effect), detail=effect.detail.rstrip(".")) for effect in changes]
    if not items:
        return
    if brief:
        lines = Bullets([_in_a_line(each) for each in items], most=_MOST_LINES)
        yield Group([lines], "Also changed", "not held against it")
    else:
        title = f"{plural(len(items), 'other change')}, not held against it"
        yield Group([Items(items, _MOST_ITEMS, of_prose)], title, layout="folded")


def held_back(held: HeldBack, reasons: Sequence[str], *, brief: bool) -> Block:
    """Says that a revision was held back, why, and how to take it all the same."""
    blocks: list[Block] = []
    if reasons:
        blocks.append(Bullets(reasons, most=_MOST_LINES))
    blocks += [Paragraph("If that is no harm, take it with:"), Paragraph(held.command, "command")]
    if not brief:
        blocks.append(Paragraph("In Python it is run.held_back.text.", "muted"))
        blocks.append(held_back_text(held, "Read it"))
    return Group(blocks, "A revision was held back")


def held_back_text(held: HeldBack, title: str) -> Block:
    return Group([Paragraph(held.text, "verbatim")], title, layout="folded")


def not_done(instructions: Sequence[str]) -> Iterator[Block]:
    """Quotes the instructions that the judge found not to have been followed."""
    return _quoted(instructions, "Asked for, and not done, in the judge's opinion")


def unchecked(instructions: Sequence[str]) -> Iterator[Block]:
    """Quotes the instructions that nothing checked."""
    return _quoted(instructions, "Asked for, but no check covers it")


def who_read(effects: Sequence[Effect], said: str) -> Iterator[Block]:
    """Says whether a model compared the meaning, unless that has been `said`."""
    sentence = how_read(effects)
    if sentence not in said:
        yield Paragraph(sentence)


def item(effect: Effect, said: str = "", sides: tuple[str, str] = _KEPT_SIDES) -> Item:
    """Words one effect so that nothing is told twice, in the item itself or in what was `said` above it."""
    label, tone = _LABELS[effect.kind]
    detail = effect.detail.rstrip(".")
    fields = []
    if shown_input := _input(effect, detail):
        fields.append(Field("input", shown_input))
    needs_sides = not _gives_both_results(effect, detail)
    if needs_sides:
        fields += [Field(sides[0], effect.before), Field(sides[1], effect.after)]
    if detail in said:
        detail = ""
    elif needs_sides and not effect.call:
        detail = _unquoted(detail, effect)
    return Item(
        tone if _is_grave(effect) else "plain",
        label=label,
        detail=detail,
        where=_place(effect),
        fields=fields,
        listed_only=not _is_grave(effect),
        is_opinion=effect.read == "differs",
    )


def _is_grave(effect: Effect) -> bool:
    return effect.counts or effect.kind == "crash"


def _input(effect: Effect, detail: str) -> str:
    """Gives the call that shows an effect, unless the detail has it, and where the call came from."""
    if effect.call in detail:
        return effect.call_origin
    return f"{effect.call} ({effect.call_origin})" if effect.call_origin else effect.call


def _gives_both_results(effect: Effect, detail: str) -> bool:
    """Says whether a detail has given both results, as "mul(2, 3) now returns 0, not 6" does."""
    if effect.call:
        return effect.before in detail and effect.after in detail
    return not (effect.before or effect.after)


def _place(effect: Effect) -> str:
    """Says where an effect is, with its lines unless its own words give them."""
    where = "" if effect.is_about_meaning else effect.where
    if re.search(r"\blines? \d", f"{effect.where} {effect.detail}"):
        return where
    return ", ".join(filter(None, (where, line_numbers(effect.lines))))


def _in_a_line(change: Item) -> str:
    place = "" if change.place in change.detail else change.place
    return ": ".join(filter(None, (place, change.detail))) or change.label


def _quoted(instructions: Sequence[str], title: str) -> Iterator[Block]:
    if instructions:
        yield Group([Bullets([f"“{words}”" for words in instructions])], title)


def cleared(versions: Iterable[Version], text: str) -> Iterator[Block]:
    """Gives one line on the facts of this text that were flagged in those versions, and cleared."""
    facts = {each.flag: each for v in versions for each in v.cleared if each.is_fact and each.flag in text}
    grounds = [_ground(each) for each in facts.values()]
    if len(grounds) > _MOST_CLEARED:
        grounds[_MOST_CLEARED:] = [f"and {len(grounds) - _MOST_CLEARED} more"]
    if grounds:
        yield Paragraph(f"Cleared by a model, on grounds that were checked: {'; '.join(grounds)}.")


def _ground(cleared: Clearance) -> str:
    """Says in a few words why a flagged fact was cleared."""
    evidence = shorten(cleared.evidence, _LONGEST_EVIDENCE, placeholder=" ...")
    if cleared.ground == "derived":
        return f"{cleared.flag} is {evidence}"
    how = "was asked for by" if cleared.ground == "asked" else "stands for"
    return f"{cleared.flag} {how} “{evidence}”"


def without_details(reason: str, effects: Iterable[Effect], *, lead: bool) -> str:
    """Takes out of the gate's reason the details of these effects, since a list below it gives them.

    With `lead`, the words that introduced them stay as a sentence. Otherwise that whole sentence goes.
    """
    details = sorted({effect.detail.rstrip(".") for effect in listed(effects)}, key=len, reverse=True)
    quoted = "|".join(re.escape(detail) for detail in details if detail and detail in reason)
    if not quoted:
        return reason
    told = rf"(?:^|(?<=\. ))([^.:]*): (?:(?:{quoted})(?:; )?)+(?: and \d+ more)?(?:\.|(?<=\.\"))( |$)"
    return re.sub(told, r"\1.\2" if lead else "", reason).strip()


def line_numbers(lines: Iterable[int]) -> str:
    """Words some line numbers as ranges, as in "lines 3–5, 9"."""
    numbers = sorted(set(lines))
    runs = [[n for _, n in run] for _, run in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0])]
    ranges = [f"{run[0]}–{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs[:_MOST_RANGES]]
    more = sum(map(len, runs[_MOST_RANGES:]))
    rest = f" and {more} more" if more else ""
    noun = "lines" if len(numbers) > 1 else "line"
    return f"{noun} {', '.join(ranges)}{rest}" if numbers else ""


def _unquoted(detail: str, effect: Effect) -> str:
    """Takes the quoted sentences out of an effect's detail, for a place where they follow it in full."""
    detail = _QUOTED_PAIR.sub("", detail).removeprefix(", and ")
    opening = re.match(r'"([^"]+?)(?:…|\.\.\.)?"', detail)
    sentence = " ".join((effect.before or effect.after).split())
    if opening and not (effect.before and effect.after) and sentence.startswith(opening[1]):
        return f"this{detail[opening.end() :]}"
    return detail
