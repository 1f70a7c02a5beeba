"""Lays out what the critic and the judge said."""

from collections.abc import Iterator, Sequence

from redraft.core.evidence import Critique, Vote
from redraft.core.record import Run
from redraft.report.blocks import Block, Opinion, OpinionNote, Scores
from redraft.report.safe import one_line
from redraft.text.plurals import plural


def critique(said: Critique, who: str, checklist: Sequence[str], *, problems: bool = True) -> Opinion:
    """Lays out a critique with its answers to the checklist, and its problems unless they stand elsewhere."""
    raised = [OpinionNote(p.issue, p.severity, p.suggestion) for p in said.problems if problems]
    return Opinion(who, [gist(said)], [*raised, *_answers(said, checklist)])


def critique_in_brief(said: Critique, longest: int) -> Opinion:
    return Opinion("Critic", [one_line(gist(said), longest)])


def gist(said: Critique) -> str:
    if said.readable:
        return said.summary
    return "The critic's reply could not be read, which does not count as approval."


def unsupported_claims(said: Critique) -> Iterator[Block]:
    """Quotes in one line the claims for which the critic found no support in the source."""
    doubted = [f"“{claim.claim}”" for claim in said.claims if not claim.supported]
    if doubted:
        line = f"no support in the source for {plural(len(doubted), 'claim')}: {', '.join(doubted)}"
        yield Opinion("Critic", [one_line(line, 300)])


def votes(cast: Sequence[Vote], incumbent: str, candidate: str) -> Iterator[Block]:
    """Lays out the judge's vote in each order, calling the two versions by the given names."""
    names = {"incumbent": incumbent, "candidate": candidate, "neither": "neither"}
    lines = [
        f"Reading {names[vote.first]} first, it preferred {names[vote.prefers]}. {vote.reason}".strip()
        for vote in cast
    ]
    if lines:
        yield Opinion("Judge", lines)


def scores(run: Run) -> Iterator[Block]:
    """Lays out each criterion's score for the draft and, if that is another version, for the result."""
    versions = {"Draft": run.versions[0]}
    if run.best:
        versions["Result"] = run.versions[run.best]
    sides = [{score.criterion: score for score in version.scores or ()} for version in versions.values()]
    criteria = sides[0] | sides[-1]
    if criteria:
        yield Scores(list(versions), [(name, [side.get(name) for side in sides]) for name in criteria])


def _answers(said: Critique, checklist: Sequence[str]) -> Iterator[OpinionNote]:
    """Words the critic's answers to yes/no questions, and what came of running its claims."""
    if said.has_errors is not None:
        words = "Has errors" if said.has_errors else "No errors seen"
        yield OpinionNote(words, is_favourable=not said.has_errors)
    if said.is_efficient is not None:
        words = "Efficient" if said.is_efficient else "Not efficient"
        yield OpinionNote(words, is_favourable=said.is_efficient)
    for problem in said.problems:
        if problem.seen:
            yield OpinionNote(f"Run on its claim, the code gave: {problem.seen}")
    for problem in said.refuted:
        yield OpinionNote(f"Dropped, since a run did not bear it out: {problem.issue}", is_favourable=True)
    for question, yes in zip(checklist, said.checklist, strict=False):
        yield OpinionNote(f"{question} {'Yes' if yes else 'No'}.", is_favourable=yes)
    for claim in said.claims:
        if not claim.supported:
            yield OpinionNote(f"No support found in the source: {claim.claim}")
    for omission in said.omissions:
        yield OpinionNote(f"Left out: {omission}")
