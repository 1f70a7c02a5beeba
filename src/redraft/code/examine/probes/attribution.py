"""Adds what probes printed to what the engine saw of each changed definition."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from redraft.code.engine.results import ChangedDefinition, Examination, Witness
from redraft.code.examine.probes.cases import ProbeCase
from redraft.code.examine.probes.placement import PREFIX
from redraft.core.effects import Effect
from redraft.text.python.values import clip


def credited(seen: Examination, cases: Sequence[ProbeCase], excused: Collection[str]) -> Examination:
    """Counts each sound probe as an input, and holds each difference against the likeliest definition.

    `excused` are the definitions that a newly passing test allows to differ.
    """
    changes = [_with_inputs(change, cases) for change in seen.changes]
    for case in cases:
        if not case.parted or case.placed.probe.command:
            continue
        at = _culprit(case, changes, cases, excused)
        if at is None:
            case.dismiss("what it prints differs, but it runs none of the changed lines")
        else:
            changes[at] = _with_witness(changes[at], case)
    return replace(seen, changes=tuple(changes))


def of_commands(cases: Sequence[ProbeCase]) -> Iterator[Effect]:
    """Yields the differences that probes in other languages printed, which belong to no definition."""
    for case in cases:
        if case.parted and case.placed.probe.command:
            witness = _witness(case)
            yield Effect(
                kind="changed",
                where=case.placed.probe.name,
                detail=str(witness),
                before=witness.before,
                after=witness.after,
                call=witness.call,
                call_origin=witness.origin,
            )


def keeping(seen: Examination, earlier: Examination, out_of_time: str) -> Examination:
    """Adds to a second examination what an earlier one found, and it had no time to find again."""
    known = {_key(change): change for change in earlier.changes}
    changes = [_no_less(change, known.pop(_key(change), change), out_of_time) for change in seen.changes]
    lost = [change for change in known.values() if change.crash or change.difference]
    return replace(seen, changes=(*lost, *changes))


def _no_less(change: ChangedDefinition, earlier: ChangedDefinition, out_of_time: str) -> ChangedDefinition:
    gaps = earlier.gaps if any(out_of_time in gap.why for gap in change.gaps) else change.gaps
    own = change.difference
    is_another = earlier.difference and own and PREFIX in own.lender
    crash, difference = change.crash or earlier.crash, earlier.difference or change.difference
    return replace(
        change,
        crash=crash,
        difference=difference,
        mended=change.mended or earlier.mended,
        gaps=() if crash or difference else gaps,
        also=(own,) if own and is_another else (),
        agreed=max(change.agreed, earlier.agreed),
        beyond=max(change.beyond, earlier.beyond),
        elsewhere=change.elsewhere or earlier.elsewhere,
    )


def _key(change: ChangedDefinition) -> str:
    return f"{change.path}:{change.name}"


def _with_inputs(change: ChangedDefinition, cases: Sequence[ProbeCase]) -> ChangedDefinition:
    """Counts the agreeing probes that reach a definition as inputs beyond its tests."""
    agreeing = sum(case.outcome == "agrees" and _key(change) in case.reached for case in cases)
    beyond = min(change.beyond + agreeing, change.agreed)
    return replace(change, beyond=beyond, fixed=False) if beyond > change.beyond else change


def _culprit(
    case: ProbeCase, changes: list[ChangedDefinition], cases: Sequence[ProbeCase], excused: Collection[str]
) -> int | None:
    def suspicion(at: int) -> tuple[int, ...]:
        change = changes[at]
        witness = change.crash or change.difference
        return (
            bool(witness and witness.lender == case.key),
            bool(witness or change.facts or change.mended),
            _key(change) in excused,
            change.status == "edited",
            -sum(other.outcome == "agrees" and _key(change) in other.reached for other in cases),
        )

    ran = [at for at, change in enumerate(changes) if _key(change) in case.reached]
    # A framework may read a class's attribute or a setting without running any line of the project's.
    ambient = [at for at, change in enumerate(changes) if change.kind in ("value", "class", "statement")]
    return max(ran or ambient, key=suspicion, default=None)


def _with_witness(change: ChangedDefinition, case: ProbeCase) -> ChangedDefinition:
    witness = _witness(case)
    if change.crash:
        return change
    if case.outcome == "crashes":
        return replace(change, crash=witness, gaps=())
    if change.difference:
        return replace(change, also=(*change.also, witness))
    return replace(change, difference=witness, gaps=())


def _witness(case: ProbeCase) -> Witness:
    assert case.parted
    probe, line = case.placed.probe, case.parted.line
    lines = probe.source.split("\n")
    statement = clip(lines[line - 1].strip(), 200) if 0 < line <= len(lines) else probe.name
    return Witness(
        (statement,), (), f"in {probe.name}", case.parted.before, case.parted.after, lender=case.key
    )
