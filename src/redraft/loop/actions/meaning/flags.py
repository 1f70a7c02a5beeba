"""Prepares the newest version's effects for a reader, with what is known of them without a call."""

from collections.abc import Iterable, Iterator, Sequence

from redraft.brief.request import intent_of
from redraft.core import history
from redraft.core.effects import Effect
from redraft.core.evidence import Assessment
from redraft.core.protocols import Checker
from redraft.core.record import Run, amend
from redraft.core.versions import Version, effects_of, harms_of
from redraft.loop.actions.check import with_cleared

_OBJECTS = ", and the judge objects"
_LONGEST_REASON = 400


def with_effects(run: Run, effects: Iterable[Effect]) -> Run:
    """Returns the run with these effects in place of its newest version's."""
    contrast = run.versions[-1].contrast
    if contrast is None:
        return run
    return amend(run, len(run.versions) - 1, contrast=contrast._with(effects=tuple(effects)))


async def prepared(run: Run, checker: Checker) -> Run:
    """Returns the run with one flag an effect, and with what an earlier reading cleared still cleared."""
    newest = run.versions[-1]
    run = with_effects(run, (_with_bans(run, effect) for effect in _one_by_one(effects_of(newest))))
    earlier = [version for version in run.versions[:-1] if version.passage == newest.passage]
    return await _with_known(run, earlier, checker, ("same",))


async def as_read_before(run: Run, earlier: Sequence[Version], checker: Checker) -> Run:
    """Returns the run with all that readers made of its newest version's sentences in these versions."""
    run = with_effects(run, _one_by_one(effects_of(run.versions[-1])))
    run = await _with_known(run, earlier, checker, ("same", "differs"))
    newest = run.versions[-1]
    twin = next((version for version in reversed(earlier) if version.text == newest.text), None)
    if twin is None:
        return run
    run = with_effects(run, [*effects_of(newest), *_still_objected_to(run, twin)])
    return amend(run, len(run.versions) - 1, assessment=twin.assessment)


async def _with_known(run: Run, earlier: Sequence[Version], checker: Checker, reads: tuple[str, ...]) -> Run:
    """Returns the run with each unread effect as it was read in an earlier version, if it was read so."""
    known = {
        _identity(each): each for version in earlier for each in effects_of(version) if each.read in reads
    }
    effects, names = [], set()
    for effect in effects_of(run.versions[-1]):
        read = known.get(_identity(effect)) if effect.awaits_reading else None
        if read is None or (effect.is_flag and read.kind == "reworded"):
            effects.append(effect)
        elif read.counts:
            effects.append(read._with(where=effect.where, lines=effect.lines, undo=effect.undo))
        else:
            effects.append(read._with(where=effect.where, lines=effect.lines, undo=()))
            names.add(name_of(effect))
    cleared = [each for version in earlier for each in version.cleared if each.flag in names]
    return await with_cleared(with_effects(run, effects), len(run.versions) - 1, cleared, checker)


def name_of(flag: Effect) -> str:
    """Returns the name under which the flag is cleared."""
    return flag.facts[0].written if flag.facts else flag.where


def given_up(run: Run) -> Run:
    """Returns the run with all that awaits a reading marked as unread."""
    newest = run.versions[-1]
    effects = [
        effect._with(read="unread") if effect.awaits_reading else effect for effect in effects_of(newest)
    ]
    if newest.assessment is None and not history.is_code(run):
        effects += _still_objected_to(run, run.versions[newest.parent or 0])
    run = with_effects(run, effects)
    return amend(run, len(run.versions) - 1, assessment=newest.assessment or Assessment())


def _still_objected_to(run: Run, earlier: Version) -> list[Effect]:
    """Returns what a reader held against an earlier version, where the newest has those words unflagged."""
    newest = run.versions[-1]
    flagged = {(effect.before, effect.after) for effect in harms_of(newest)}
    return [
        effect._with(undo=())
        for effect in harms_of(earlier)
        if effect.read == "differs"
        and (effect.before, effect.after) not in flagged
        and (effect.after in newest.text if effect.after else newest.text == earlier.text)
    ]


def _one_by_one(effects: Iterable[Effect]) -> Iterator[Effect]:
    """Yields the effects, with one that flags several facts split into one for each."""
    for effect in effects:
        if len(effect.facts) < 2:
            yield effect
        else:
            yield from (effect._with(facts=(fact,), detail=fact.detail) for fact in effect.facts)


def _with_bans(run: Run, effect: Effect) -> Effect:
    """Returns the effect as firm, if the request plainly says that this code must stay as it is."""
    if not (history.is_code(run) and effect.is_flag):
        return effect
    scope = intent_of(run.task).code.scope
    is_spared = effect.where.partition(" ")[0].rpartition(".")[2] in scope.spared
    return (
        effect._with(firm=True) if is_spared or (scope.bans_change and effect.kind == "changed") else effect
    )


def _identity(effect: Effect) -> tuple[str, ...]:
    """Returns the fields by which an effect is recognised as the same one in another version."""
    if effect.kind == "lost" and (effect.before or effect.after):
        return effect.where, effect.before, effect.after
    if effect.facts or effect.kind in ("lost", "changed"):
        return name_of(effect), effect.call, effect.before, effect.after, effect.detail.partition(_OBJECTS)[0]
    return effect.before, effect.after


def objection(detail: str, reason: str) -> str:
    """Adds the judge's reason to an effect's detail, cut at a sentence or a word if it is long."""
    if len(reason) >= _LONGEST_REASON:
        sentences, stop, _ = reason[:_LONGEST_REASON].rpartition(". ")
        reason = sentences if stop else reason[:_LONGEST_REASON].rpartition(" ")[0] + " …"
    reason = reason.rstrip(".")
    return f"{detail}{_OBJECTS}: {reason}" if reason else f"{detail}{_OBJECTS}"
