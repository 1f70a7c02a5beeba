"""Picks out of a run the effects that are worth telling, for a receipt or for an agent."""

from collections.abc import Iterable

from redraft.core import history
from redraft.core.effects import Effect, gravest_first
from redraft.core.record import Run
from redraft.core.versions import Version, effects_of


def in_result(run: Run) -> list[Effect]:
    """Lists the result's effects, which are those of the last version that was kept of each passage."""
    last = {version.passage: version for version in _kept(run)}
    return [effect for version in last.values() for effect in effects_of(version)]


def undone(run: Run) -> tuple[str, ...]:
    """Lists the instructions that the judge found not to have been followed in the result."""
    last = {version.passage: version for version in _kept(run)}
    return undone_in(last.values())


def undone_in(versions: Iterable[Version]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(words for v in versions if v.assessment for words in v.assessment.undone))


def put_back_in_result(run: Run) -> list[Effect]:
    """Lists the harms that were undone from the original, in all the versions that were kept."""
    return [effect for version in _kept(run) for effect in put_back(run, version)]


def put_back(run: Run, version: Version) -> list[Effect]:
    """Lists the harms that were undone from the original on the way from a model's reply to this version."""
    if not history.restorations(run, version):
        return []
    harmed = run.versions[version.parent or 0]
    notes = "\n".join(version.fixes[len(harmed.fixes) :])
    undone = [effect for effect in effects_of(harmed) if effect.undo and effect.detail.rstrip(".") in notes]
    return [*put_back(run, harmed), *undone]


def listed(effects: Iterable[Effect]) -> list[Effect]:
    """Lists effects gravest first, without sentences that were only reworded or that a judge cleared."""
    changes = (e for e in effects if e.kind != "reworded")
    worth = (e for e in changes if e.counts or e.read != "same" or e.kind in ("lost", "changed"))
    return gravest_first({effect._with(undo=()): effect for effect in worth}.values())


def _kept(run: Run) -> list[Version]:
    return [version for version in run.versions if version.decision and version.decision.kept]
