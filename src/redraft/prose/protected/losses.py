"""Finds what an edit lost or altered of the protected parts, each with the edit that puts it back."""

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
from redraft.text.align import Alignment
from redraft.text.document import front_matter
from redraft.text.document.protected import ProtectedPart, protected_parts

_ALIKE, _MOST_COMPARED = 50, 200


class PartLoss(NamedTuple):
    effect: Effect
    whole: Span = (0, 0)
    """This stretch of the original is put back as one, sentences and all."""


class _Fate(NamedTuple):
    """This says what became of one protected part of the original."""

    part: ProtectedPart
    became: ProtectedPart | None = None
    undo: Edit | None = None
    """This puts back a part that is gone. It is None if the part's place is not known."""
    with_sentence: bool = False


def losses(old: str, new: str, permission: Permission) -> Iterator[PartLoss]:
    """Yields each section and protected part of the old text that was dropped or altered without leave."""
    finder = _LossFinder(old, new, permission)
    yield from finder.of_front_matter()
    yield from finder.of_sections()
    yield from finder.of_parts()


class _LossFinder:
    """Compares two versions. Sections come before parts, since a part shares the fate of its section."""

    def __init__(self, old: str, new: str, permission: Permission) -> None:
        self._old = old
        self._new = new
        self._permission = permission
        self._positions = BlockPositions(old, new)
        self._before = protected_parts(old, permission.format)
        self._after = protected_parts(new, permission.format)
        self._broken = set() if permission.format else broken_kinds(old, new)
        self._new_lines_of_code = _lines_of_code(self._after) - _lines_of_code(self._before)
        self._gone: dict[Span, bool] = {}
        """This maps each section or table that is gone to whether it was allowed to go."""

    def of_front_matter(self) -> Iterator[PartLoss]:
        """Yields the loss of the front matter, if it was dropped or a field changed without leave."""
        part = self._before[0] if self._before else None
        if part is None or part.kind != "front matter" or self._permission.frees(part):
            return
        head = self._new[: front_matter.end_of(self._new)]
        wanted = front_matter.merged(part.key, head, self._permission.frees_field) if head else part.key
        if wanted == head:
            return
        needs_gap = not head and self._new.strip()
        effect = Effect(
            kind="lost",
            where="the front matter",
            detail=f"the front matter was {'changed' if head else 'dropped'}",
            before=part.key,
            after=head,
            undo=(Edit(start=0, end=len(head), text=f"{wanted}\n\n" if needs_gap else wanted),),
            firm=self._is_firm(part),
        )
        yield PartLoss(effect)

    def of_sections(self) -> Iterator[PartLoss]:
        """Yields each section that is gone. One that was allowed to go does not count."""
        for section, span in self._positions.lost_sections():
            where = f"the section {excerpt(section.title, 60)}"
            before = self._old[slice(*span)].strip()
            effect = Effect(kind="lost", where=where, detail=f"{where} was dropped", before=before)
            self._gone[span] = self._permission.lets_section_go(section)
            if self._gone[span]:
                yield PartLoss(effect._with(counts=False))
            else:
                firm = self._permission.bans_loss_of(section)
                yield PartLoss(effect._with(undo=(self._positions.insertion(span),), firm=firm), span)

    def of_parts(self) -> Iterator[PartLoss]:
        """Yields each block or inline part that was altered or dropped, and is in no reported section."""
        blocks = _fates_of_blocks(self._before, self._after)
        inline = _fates_of_inline_parts(self._before, self._after, self._positions)
        for fate in (*blocks, *inline):
            part = fate.part
            within = [allowed for (start, end), allowed in self._gone.items() if start <= part.span[0] < end]
            if within == [False]:
                continue
            if self._is_free(part):
                loss = None
            elif fate.became and not within:
                if self._permission.lets_become(part, fate.became):
                    continue
                loss = _altered(part, fate.became, self._old, self._new)
            else:
                loss = self._of_dropped_part(fate, with_section=bool(within))
            if part.kind == "table" and not within:
                # What stands in its cells shares its fate.
                self._gone[part.span] = loss is None
            if loss:
                yield loss._replace(
                    effect=loss.effect._with(firm=self._is_firm(part), literal=_literal(part))
                )

    def _of_dropped_part(self, fate: _Fate, *, with_section: bool) -> PartLoss | None:
        """Returns the loss of a part that is gone, or None if it was allowed to go."""
        part = fate.part
        if self._permission.lets_go(part, with_sentence=fate.with_sentence, with_section=with_section):
            return None
        if part.inline:
            # A sentence that finds no partner in a translation cannot be put into it.
            edit = None if self._permission.translates else fate.undo
        else:
            edit = None if part.kind == "command" else self._positions.insertion(part.span)
        return _dropped(part, edit, self._old)

    def _is_free(self, part: ProtectedPart) -> bool:
        """Tells whether the request frees a part, or it is inline code that became a line of a block."""
        became_a_line = part.kind == "code" and _literal(part) in self._new_lines_of_code
        return self._permission.frees(part) or became_a_line

    def _is_firm(self, part: ProtectedPart) -> bool:
        """Tells whether no reader may clear a part's loss, since markup broke or the request bans it."""
        return part.kind in self._broken or self._permission.bans(part)


def _lines_of_code(parts: Iterable[ProtectedPart]) -> set[str]:
    """Returns the stripped lines of all the code blocks among these parts."""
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


def _fates_of_blocks(before: list[ProtectedPart], after: list[ProtectedPart]) -> Iterator[_Fate]:
    """Yields each code block, table or directive that is not kept as it was, with any that replaced it."""
    went, came = _changed_blocks(before, after)
    for own, others in _by_kind(went, came):
        if len(own) == len(others):
            yield from map(_Fate, own, others)
            continue
        for part in own:
            keys = [other.key[:2000] for other in others[:_MOST_COMPARED]]
            best = process.extractOne(part.key[:2000], keys, scorer=fuzz.ratio, score_cutoff=_ALIKE)
            yield _Fate(part, others.pop(best[2]) if best else None)


def _changed_blocks(
    before: list[ProtectedPart], after: list[ProtectedPart]
) -> tuple[list[ProtectedPart], list[ProtectedPart]]:
    """Returns the protected blocks that went and those that came. One that only moved is in neither."""
    old = [part for part in before if not part.inline and part.kind != "front matter"]
    new = [part for part in after if not part.inline and part.kind != "front matter"]
    went, came = [], []
    for change in Indel.opcodes(_keys(old), _keys(new)):
        if change.tag != "equal":
            went += old[change.src_start : change.src_end]
            came += new[change.dest_start : change.dest_end]
    return _without(went, came), _without(came, went)


def _fates_of_inline_parts(
    before: list[ProtectedPart], after: list[ProtectedPart], positions: BlockPositions
) -> Iterator[_Fate]:
    """Yields each link, tag or piece of inline code that is not kept, with any that replaced it."""
    old = [part for part in before if part.inline]
    new = [part for part in after if part.inline]
    if not old or _keys(old) == _keys(new):
        return
    paired, unpaired = _pair_within_sentences(old, new, positions.alignment)
    yield from paired
    # A replacement may stand in another sentence, which shows only if just as many are left on each side.
    spare = _without(new, [*old, *(fate.became for fate in paired if fate.became)])
    for kind, fates in unpaired.items():
        others = [part for part in spare if part.kind == kind]
        if len(others) == len(fates):
            yield from (_Fate(fate.part, other) for fate, other in zip(fates, others, strict=True))
        else:
            yield from fates


def _pair_within_sentences(
    old: list[ProtectedPart], new: list[ProtectedPart], alignment: Alignment
) -> tuple[list[_Fate], dict[str, list[_Fate]]]:
    """Returns the inline parts that were replaced within their sentence, and by kind those that are gone."""
    missing = Counter(_keys(old)) - Counter(_keys(new))
    present = set(_keys(new))
    now_held = dict(alignment.holding(new, key=lambda part: part.span[0]))
    paired: list[_Fate] = []
    unpaired: dict[str, list[_Fate]] = defaultdict(list)
    for link, had in alignment.holding(old, key=lambda part: part.span[0], in_old=True):
        has = now_held.get(link, [])
        is_sure = len(link.old) == len(link.new) == 1 and not link.loose
        for own, others in _by_kind(_without(had, has), _without(has, had)):
            if len(own) == len(others) and (is_sure or all(missing[part.key] for part in own)):
                paired += map(_Fate, own, others)
                continue
            for part in own:
                # Saying once what was said twice loses nothing, but each %s stands for a value of its own.
                if missing[part.key] and (part.key not in present or _is_counted(part)):
                    missing[part.key] -= 1
                    unpaired[part.kind].append(_Fate(part, None, undo(alignment, link), not link.new))
    return paired, unpaired


def _by_kind(
    went: list[ProtectedPart], came: list[ProtectedPart]
) -> Iterator[tuple[list[ProtectedPart], list[ProtectedPart]]]:
    """Yields the parts that went and those that came, for each kind of which any went."""
    for kind in dict.fromkeys(part.kind for part in went):
        yield [part for part in went if part.kind == kind], [part for part in came if part.kind == kind]


def _keys(parts: list[ProtectedPart]) -> list[str]:
    return [part.key for part in parts]


def _is_counted(part: ProtectedPart) -> bool:
    """Tells whether every occurrence of a part matters, as with a tag or a short placeholder."""
    return part.kind in ("tag", "command", "escape") or (part.kind == "placeholder" and len(part.key) <= 4)


def _without(parts: list[ProtectedPart], others: list[ProtectedPart]) -> list[ProtectedPart]:
    """Returns the parts that are left when each of the others has cancelled one like it."""
    counts, left = Counter(part.key for part in others), []
    for part in parts:
        counts[part.key] -= 1
        if counts[part.key] < 0:
            left.append(part)
    return left


def _altered(part: ProtectedPart, became: ProtectedPart, old: str, new: str) -> PartLoss:
    """Returns the loss of a part that became another, with the edit that changes it back."""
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
    """Returns the loss of a part that is gone, with the edit that puts it back if there is one."""
    where = _described(part)
    effect = Effect(kind="lost", where=where, detail=f"{where} was dropped", before=old[slice(*part.span)])
    return PartLoss(effect._with(undo=(undo,) if undo else ()), (0, 0) if part.inline else part.span)


def _described(part: ProtectedPart) -> str:
    """Returns the words for a part in a message, such as "the link to example.org"."""
    if part.kind == "link" and part.key.startswith("[^"):
        return f"the footnote mark {part.key}"
    if part.kind == "link":
        return f"the link to {part.key[:100]}"
    if part.inline or part.kind == "command":
        return f"the {part.kind} {part.key[:100]}"
    lines = [line for line in part.key.split("\n") if line.strip() and not line.startswith(("```", "~~~"))]
    return f"the {part.kind} that starts {excerpt(''.join(lines[:1]), 40)}"
