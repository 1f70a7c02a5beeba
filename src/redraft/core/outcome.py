"""What a run's decisions come to: the verdict on its result, and any revision that was held back."""

from collections.abc import Sequence

from redraft.core import gains
from redraft.core.evidence import Decision
from redraft.core.versions import HeldBack, Version, harms_of


def overall(versions: Sequence[Version], best: int) -> Decision:
    """Returns the verdict on the best version, against the draft."""
    kept = _standing(versions)
    if not kept:
        return _on_the_draft([version.decision for version in versions if version.decision])
    if losses := [decision for decision in kept if decision.verdict == "worse"]:
        return losses[0]  # Only `classic` keeps one.
    if versions[best].text == versions[0].text:
        return kept[-1]._with(verdict="same", cause=None)
    return _doubt(versions, kept) or _on_the_gains(versions[0], versions[best], kept)


def _standing(versions: Sequence[Version]) -> list[Decision]:
    """Returns the decisions that kept a version.

    A reading holds an edit against the original, so one that finds all done replaces those before it.
    """
    kept: list[tuple[int | None, Decision]] = []
    for version in versions:
        if not (version.decision and version.decision.kept):
            continue
        said = version.assessment
        if said and said.done and not said.undone and version.decision.verdict == "better":
            kept = [(passage, old) for passage, old in kept if passage != version.passage or old.gain]
        kept.append((version.passage, version.decision))
    return [decision for _, decision in kept]


def _on_the_draft(decisions: list[Decision]) -> Decision:
    """Returns the verdict of a run that kept no revision: `same`, with the last decision's reason."""
    if not decisions:
        return Decision(verdict="same", reason="The draft was kept: no other version was set against it.")
    last = decisions[-1]
    return Decision(verdict="same", tier=last.tier, reason=f"The draft was kept. {last.reason}")


def _doubt(versions: Sequence[Version], kept: list[Decision]) -> Decision | None:
    """Returns a decision that kept a harm, or a part of the result that was not examined."""
    if harmful := [decision for decision in kept if decision.harm]:
        return harmful[0]
    last = {v.passage: v.decision for v in versions if v.decision and v.decision.kept}
    unexamined = [decision for decision in last.values() if decision.cause == "untested"]
    return unexamined[-1] if unexamined else None


def _on_the_gains(draft: Version, result: Version, kept: list[Decision]) -> Decision:
    """Returns the kept decision that best speaks for the result: a required gain before a measured one."""
    won = [decision for decision in kept if decision.verdict == "better" or decision.gain]
    if on_requirements := [decision for decision in won if decision.tier == "required"]:
        # That round's figures may be those of a version that has since been replaced.
        in_all = len(kept) > 1 and gains.on_requirements(draft.findings, result.findings, 0)
        return in_all if in_all and in_all.kept else on_requirements[-1]._with(verdict="better", cause=None)
    if len(won) < len(kept):
        # A later gain over an unproven edit says nothing about the user's own draft.
        return next(decision for decision in kept if decision not in won)._with(verdict="unproven")
    better = [decision for decision in won if decision.verdict == "better"]
    return next((decision for decision in better if decision.tier == "measured"), better[-1])


def held_back(versions: Sequence[Version], best: int, run_id: str, *, spliced_too: bool) -> HeldBack | None:
    """Returns what the model wrote since a version was last kept, if it was turned down for its harm.

    With `spliced_too`, a revision is still offered when it was kept with some of the original put back.
    """
    harmful: dict[int | None, list[int]] = {}
    for index, version in enumerate(versions):
        if version.decision and version.decision.kept:
            tries, written = harmful.pop(version.passage, []), index
            while versions[written].origin == "fix":
                written = versions[written].parent or 0
            if spliced_too and written in tries:
                harmful[version.passage] = [written]
        elif version.decision and version.decision.harm and version.origin != "fix":
            harmful.setdefault(version.passage, []).append(index)
    if not harmful:
        return None
    # Of several tries, the one with the fewest harms is offered, and of those the latest.
    held = [min(tries[::-1], key=lambda index: len(harms_of(versions[index]))) for tries in harmful.values()]
    return HeldBack(
        text=_with_revisions(versions[best], [versions[index] for index in held]),
        versions=tuple(held),
        reasons=tuple(dict.fromkeys(harm.detail for index in held for harm in harms_of(versions[index]))),
        command=f"redraft runs choose {run_id} --held-back",
    )


def _with_revisions(result: Version, revisions: list[Version]) -> str:
    """Returns the result's text with each revision's own passage put in its place."""
    text = result.text
    # The last passage goes in first, so that the places of the others stay true.
    for version in sorted(revisions, key=lambda version: version.passage or 0, reverse=True):
        if version.passage is None or not result.passages:
            return version.text
        start, end = result.passages[version.passage]
        text = text[:start] + version.text[slice(*version.passages[version.passage])] + text[end:]
    return text
