"""What an edit lost or altered of the protected parts, each with the edit that puts it back."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from rapidfuzz import fuzz, process
from rapidfuzz.distance import Indel

from redraft.core.effects import Edit, Effect
from redraft.core.versions import Span
from redraft.prose.facts.findings import excerpt
from redraft.prose.protected.broken_markup import broken_kinds
from redraft.prose.protected.permission import Permission
from redraft.prose.protected.positions import BlockPositions
from redraft.prose.undo import undo
from redraft.text.document import front_matter
from redraft.text.document.protected import ProtectedPart, protected_parts

_ALIKE, _MOST_COMPARED = 50, 200


class PartLoss(NamedTuple):
    effect: Effect
    whole: Span = (0, 0)
    """The stretch of the original that is put back as one, sentences and all."""


class _Fate(NamedTuple):
    part: ProtectedPart
    became: ProtectedPart | None = None
    undo: Edit | None = None
    """For a part that is gone. None: where it belongs is not known."""
    with_sentence: bool = False


def losses(old: str, new: str, permission: Permission) -> Iterator[PartLoss]:
    placing = BlockPositions(old, new)
    before, after = protected_parts(old, permission.format), protected_parts(new, permission.format)
    broken = set() if permission.format else broken_kinds(old, new)
    for loss_of_head in _front_matter(before, new, permission):
        firm = "front matter" in broken or permission.bans(before[0])
        yield PartLoss(loss_of_head.effect._with(firm=firm))
    # Inline code that now stands on a line of its own, in a block, has only changed its form.
    commands = _lines_of_code(after) - _lines_of_code(before)
    gone: dict[Span, bool] = {}
    for section, span in placing.lost_sections():
        gone[span] = allowed = permission.lets_section_go(section)
        where = f"the section {excerpt(section.title, 60)}"
        effect = Effect(
            kind="lost", where=where, detail=f"{where} was dropped", before=old[slice(*span)].strip()
        )
        yield (
            PartLoss(effect._with(counts=False))
            if allowed
            else PartLoss(
                effect._with(undo=(placing.insertion(span),), firm=permission.bans_loss_of(section)), span
            )
        )
    for fate in (*_of_blocks(before, after), *_of_inline(before, after, placing)):
        part = fate.part
        within = [allowed for (start, end), allowed in gone.items() if start <= part.span[0] < end]
        if within == [False]:
            continue
        if permission.frees(part) or (part.kind == "code" and _literal(part) in commands):
            loss = None
        elif fate.became and not within:
            if permission.lets_become(part, fate.became):
                continue
            loss = _altered(part, fate.became, old, new)
        elif permission.lets_go(part, with_sentence=fate.with_sentence, with_section=bool(within)):
            loss = None
        else:
            # A sentence that finds no partner in a translation cannot be put into it.
            edit = None if permission.translates else fate.undo
            if not part.inline:
                edit = None if part.kind == "command" else placing.insertion(part.span)
            loss = _dropped(part, edit, old)
        if part.kind == "table" and not within:
            # What stands in its cells shares its fate.
            gone[part.span] = loss is None
        if loss:
            firm = part.kind in broken or permission.bans(part)
            yield loss._replace(effect=loss.effect._with(firm=firm, literal=_literal(part)))


def _lines_of_code(parts: Iterable[ProtectedPart]) -> set[str]:
    return {
        line.strip() for part in parts if part.kind == "code block" for line in _literal(part).split("\n")
    }


def _literal(part: ProtectedPart) -> str:
    """Returns what is left of a part that has only changed its form, as inline code that became a block."""
    if part.kind == "code block":
        return "\n".join(
            line for line in part.key.split("\n") if not line.lstrip().startswith(("```", "~~~"))
        )
    return part.key.strip("`") if part.kind in ("code", "link", "placeholder") else ""


def _front_matter(before: list[ProtectedPart], new: str, permission: Permission) -> Iterator[PartLoss]:
    if not before or before[0].kind != "front matter" or permission.frees(before[0]):
        return
    head, end = before[0].key, front_matter.end_of(new)
    wanted = front_matter.merged(head, new[:end], permission.frees_field) if end else head
    if wanted != new[:end]:
        undo = Edit(start=0, end=end, text=wanted if end or not new.strip() else f"{wanted}\n\n")
        where, how = "the front matter", "changed" if end else "dropped"
        yield PartLoss(
            Effect(
                kind="lost",
                where=where,
                detail=f"{where} was {how}",
                before=head,
                after=new[:end],
                undo=(undo,),
            )
        )


def _of_blocks(before: list[ProtectedPart], after: list[ProtectedPart]) -> Iterator[_Fate]:
    old, new = ([p for p in parts if not p.inline and p.kind != "front matter"] for parts in (before, after))
    changes = [op for op in Indel.opcodes([p.key for p in old], [p.key for p in new]) if op.tag != "equal"]
    went = [old[at] for op in changes for at in range(op.src_start, op.src_end)]
    came = [new[at] for op in changes for at in range(op.dest_start, op.dest_end)]
    went, came = _but_for(went, came), _but_for(came, went)
    for kind in dict.fromkeys(part.kind for part in went):
        own, others = ([part for part in parts if part.kind == kind] for parts in (went, came))
        if len(own) == len(others):
            yield from map(_Fate, own, others)
            continue
        for part in own:
            keys = [other.key[:2000] for other in others[:_MOST_COMPARED]]
            best = process.extractOne(part.key[:2000], keys, scorer=fuzz.ratio, score_cutoff=_ALIKE)
            yield _Fate(part, others.pop(best[2]) if best else None)


def _of_inline(
    before: list[ProtectedPart], after: list[ProtectedPart], placing: BlockPositions
) -> Iterator[_Fate]:
    old, new = ([part for part in parts if part.inline] for parts in (before, after))
    if [part.key for part in old] == [part.key for part in new] or not old:
        return
    versions = placing.versions
    missing = Counter(part.key for part in old) - Counter(part.key for part in new)
    present = {part.key for part in new}
    held = dict(versions.holding(new, key=lambda part: part.span[0]))
    unplaced: dict[str, list[_Fate]] = defaultdict(list)
    claimed = list(old)
    for link, parts in versions.holding(old, key=lambda part: part.span[0], in_old=True):
        went, came = _but_for(parts, held.get(link, [])), _but_for(held.get(link, []), parts)
        for kind in dict.fromkeys(part.kind for part in went):
            own, others = ([part for part in each if part.kind == kind] for each in (went, came))
            sure = len(link.old) == len(link.new) == 1 and not link.loose
            if len(own) == len(others) and (sure or all(missing[part.key] for part in own)):
                claimed += others
                yield from map(_Fate, own, others)
                continue
            for part in own:
                # Saying once what was said twice loses nothing, but each %s stands for a value of its own.
                if missing[part.key] and (part.key not in present or _is_counted(part)):
                    missing[part.key] -= 1
                    unplaced[kind].append(_Fate(part, None, undo(versions, link), not link.new))
    for name, fates in unplaced.items():
        others = [part for part in _but_for(new, claimed) if part.kind == name]
        if len(others) == len(fates):
            fates = [_Fate(fate.part, other) for fate, other in zip(fates, others, strict=True)]
        yield from fates


def _is_counted(part: ProtectedPart) -> bool:
    return part.kind in ("tag", "command", "escape") or (part.kind == "placeholder" and len(part.key) <= 4)


def _but_for(parts: list[ProtectedPart], others: list[ProtectedPart]) -> list[ProtectedPart]:
    """The parts that are left when each of the others has cancelled one like it."""
    counts, left = Counter(part.key for part in others), []
    for part in parts:
        counts[part.key] -= 1
        if counts[part.key] < 0:
            left.append(part)
    return left


def _altered(part: ProtectedPart, became: ProtectedPart, old: str, new: str) -> PartLoss:
    was, now, where = old[slice(*part.span)], new[slice(*became.span)], _described(part)
    detail = f"{where} became {became.key[:100]}" if part.inline else f"{where} was changed"
    # A bare address cannot stand in the place of a link's parentheses, nor they in its.
    text = (
        now.replace(became.key, part.key, 1)
        if part.kind == "link" and became.key and became.key in now
        else was
    )
    undo = Edit(start=became.span[0], end=became.span[1], text=text)
    effect = Effect(kind="lost", where=where, detail=detail, before=was, after=now, undo=(undo,))
    return PartLoss(effect, (0, 0) if part.inline else part.span)


def _dropped(part: ProtectedPart, undo: Edit | None, old: str) -> PartLoss:
    where = _described(part)
    effect = Effect(kind="lost", where=where, detail=f"{where} was dropped", before=old[slice(*part.span)])
    return PartLoss(effect._with(undo=(undo,) if undo else ()), (0, 0) if part.inline else part.span)


def _described(part: ProtectedPart) -> str:
    if part.kind == "link" and part.key.startswith("[^"):
        return f"the footnote mark {part.key}"
    if part.kind == "link":
        return f"the link to {part.key[:100]}"
    if part.inline or part.kind == "command":
        return f"the {part.kind} {part.key[:100]}"
    lines = [line for line in part.key.split("\n") if line.strip() and not line.startswith(("```", "~~~"))]
    return f"the {part.kind} that starts {excerpt(''.join(lines[:1]), 40)}"
