"""What the critic and the judge said, in words."""

from redraft.core.evidence import Critique, Score, Vote
from redraft.core.record import Comparison, Run

Ballot = tuple[str, str]
"""The judge's answer in one order, and its reason."""


def comparison_votes(comparison: Comparison) -> tuple[Ballot, ...]:
    return votes(comparison.after.votes, "the old version", "the new version")


def votes(cast: tuple[Vote, ...], incumbent: str, candidate: str) -> tuple[Ballot, ...]:
    names = {"incumbent": incumbent, "candidate": candidate, "neither": "neither"}
    return tuple(
        (f"Reading {names[v.first]} first, it preferred {names[v.prefers]}.", v.reason) for v in cast
    )


def scores(run: Run) -> list[tuple[str, Score | None, Score | None]]:
    """Each criterion with its score for the draft and, if that is another version, for the result."""
    if run.best is None:
        return []
    draft = {s.criterion: s for s in run.versions[0].scores or ()}
    result = {s.criterion: s for s in run.versions[run.best].scores or ()} if run.best else {}
    return [(criterion, draft.get(criterion), result.get(criterion)) for criterion in draft | result]


def answers(critique: Critique, checklist: tuple[str, ...]) -> list[tuple[bool, str]]:
    """The critic's yes/no opinions as (is it the good answer, the words)."""
    found = []
    if critique.has_errors is not None:
        found.append((not critique.has_errors, "Has errors" if critique.has_errors else "No errors seen"))
    if critique.is_efficient is not None:
        found.append((critique.is_efficient, "Efficient" if critique.is_efficient else "Not efficient"))
    found += [(False, f"Run on its claim, the code gave: {p.seen}") for p in critique.problems if p.seen]
    found += [(True, f"Dropped, since a run did not bear it out: {p.issue}") for p in critique.refuted]
    for question, yes in zip(checklist, critique.checklist, strict=False):
        found.append((yes, f"{question} {'Yes' if yes else 'No'}."))
    found += [
        (False, f"No support found in the source: {c.claim}") for c in critique.claims if not c.supported
    ]
    return found + [(False, f"Left out: {omission}") for omission in critique.omissions]


def gist(critique: Critique) -> str:
    if critique.readable:
        return critique.summary
    return "The critic's reply could not be read, which does not count as approval."
