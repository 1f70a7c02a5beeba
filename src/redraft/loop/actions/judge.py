"""The `judge` step takes one vote between the incumbent and the newest version. The gate wants one in each
order.
"""

from typing import Literal

from redraft.core import history, window
from redraft.core.calls import Reply
from redraft.core.evidence import Vote
from redraft.core.frozen import Frozen
from redraft.core.protocols import Step
from redraft.core.quoting import bulleted, join
from redraft.core.record import Run, amend
from redraft.loop import regions
from redraft.loop.actions import prompt, source
from redraft.loop.actions.ask import Ask, Question
from redraft.loop.actions.critique import unless_nothing
from redraft.loop.actions.schema import TEXT, fields, one_of
from redraft.loop.replies import Unreadable, read_json

_FORM = (
    'Reply with one JSON object: "reason" (one sentence); "winner": "A", "B" or "tie"; and "problem": a '
    'major fault that makes even the winner unfit to use, or "" if it has none.'
)
_SCHEMA = fields(reason=TEXT, winner=one_of("A", "B", "tie"), problem=TEXT)


class _Answer(Frozen):
    reason: str = ""
    winner: Literal["A", "B", "tie"]
    problem: str | None = None


class JudgeAction(Ask):
    doing, done = "Asking the judge", "Judge"
    stage, listed = "decide", True
    unscripted = '{"reason": "No answer was scripted.", "winner": "tie"}'

    def question(self, run: Run, step: Step) -> Question:
        """Asks which of the two versions is better: as JSON, or as one token from a model that gives its
        odds.
        """
        pair = _pair(run, step)

        def abstain(run: Run) -> Run:
            return _voted(run, "tie", "No answer could be read.")

        choice = join(pair, "Which does what the request asks more exactly and correctly? Answer A or B.")
        return Question(
            "judge",
            join(pair, _FORM),
            _read_vote,
            _SCHEMA,
            expected_tokens=150,
            without=abstain,
            by_odds=Question(
                "judge", choice, _read_odds, expected_tokens=1, without=abstain, choices=("A", "B")
            ),
        )

    def said(self, run: Run, step: Step) -> list[str]:
        return [vote.reason for vote in run.versions[-1].votes[-1:]]


def _pair(run: Run, step: Step) -> str:
    """Returns the prompt that shows both versions as A and B. Nothing in it says which is the newer."""
    candidate, region = run.versions[-1], regions.at(run, step.passage)
    order = -1 if candidate.votes else 1
    a, b = (history.incumbent(run), candidate)[::order]
    difference = ""
    if candidate.contrast and candidate.contrast.blind_difference:
        call, *values = candidate.contrast.blind_difference
        difference = "They disagree: for {} A gives {} and B gives {}.".format(call, *values[::order])
    return join(
        prompt.brief(run, _passages(run, region.text(history.incumbent(run)), region.text(candidate))),
        region.is_part and "A and B are two versions of one passage of a longer text.",
        f"A:\n{region.beside(run, a, b)}",
        f"B:\n{region.beside(run, b, a)}",
        difference,
        prompt.instruction(run, "judge"),
        bulleted("Weigh, in this order:", (*run.task.recipe.rubric, *run.brief.checklist)),
    )


def _passages(run: Run, incumbent: str, candidate: str) -> str:
    """Returns the passages of a long source that bear on both versions, which are the same in both orders.

    There are none of a source that is short enough to be shown whole, or that is for code.
    """
    if history.is_code(run) or window.tokens(source.source_text(run)) <= source.JUDGE_TOKENS:
        return ""
    return source.for_a_judge(run, f"{candidate}\n{incumbent}")


def _read_vote(run: Run, reply: Reply) -> Run:
    """Returns the run with the vote that a judge's JSON reply gives."""
    answer = read_json(reply.text, _Answer)
    return _voted(run, answer.winner, answer.reason, problem=unless_nothing(answer.problem or ""))


def _read_odds(run: Run, reply: Reply) -> Run:
    """Returns the run with the vote that a judge's odds on "A" and "B" give."""
    if not reply.odds:
        raise Unreadable("It was neither A nor B.")
    winner = max(reply.odds, key=reply.odds.__getitem__)
    for_candidate = reply.odds.get("A" if run.versions[-1].votes else "B", 0.0)
    return _voted(run, winner, f"It picked {winner}, at odds of {reply.odds[winner]:.0%}.", for_candidate)


def _voted(run: Run, winner: str, reason: str, odds: float | None = None, problem: str = "") -> Run:
    """Adds a vote to the newest version. That version is B in its first vote, and A in its second."""
    votes = run.versions[-1].votes
    first, second = ("candidate", "incumbent") if votes else ("incumbent", "candidate")
    prefers = {"A": first, "B": second}.get(winner, "neither")
    said = {"first": first, "prefers": prefers, "reason": reason, "problem": problem, "odds": odds}
    vote = Vote.model_validate(said)
    return amend(run, len(run.versions) - 1, votes=(*votes, vote))
