"""One pair a call, answered by the odds of one token."""

from collections.abc import Callable

from redraft.actions.asking import Question
from redraft.actions.meaning.readings import TRIALS, UNREAD, Reading, failed_trial, given_up, noted, waiting
from redraft.core.calls import Reply
from redraft.core.effects import Effect
from redraft.core.quoting import join, tagged
from redraft.core.record import Run, progressed
from redraft.replies import Unreadable
from redraft.request import intent_of

MOST_CALLS = 24
"""For one version. The pairs that are left stay unread, so their signs stand."""
# The odds of "No" from which a pair differs, and up to which a sign is cleared. On Granite the first took
# about half of the unfaithful edits and no faithful one. The second is hardly ever reached, on purpose:
# a lost hedge can get odds as low as 0.06.
CONDEMNS, CLEARS = 0.98, 0.02
_SAME, _FOLLOWS = "Do A and B state the same facts?", "Is everything in B supported by A?"
_CLEARLY_SHORTER = 0.8
# Small models lean to "No" even on a plain rewording, so only longer odds than these say anything.
_DOUBT = 0.9


def can_read(effect: Effect) -> bool:
    """One token can say whether two sentences agree, but not whether they were meant to."""
    return bool(effect.counts and effect.before and effect.after)


def question(run: Run) -> Question:
    if len(run.progress.trials) < len(TRIALS):
        trial = TRIALS[len(run.progress.trials)]

        def tried(run: Run, odds: float) -> Run:
            if (odds >= _DOUBT) != trial.differs:
                return failed_trial(run)
            return progressed(run, trials=(*run.progress.trials, True))

        return _choice(trial.before, trial.after, _SAME, tried)
    place, effect = next(iter(waiting(run).items()))
    return _choice(*_put(run, effect), lambda run, odds: noted(run, {place: _reading(effect, odds)}))


def _put(run: Run, effect: Effect) -> tuple[str, str, str]:
    """Where a sentence may shrink or grow, the shorter need only follow from the longer."""
    asked, old, new = intent_of(run.task).rewording, effect.before, effect.after
    if len(new) < len(old) * _CLEARLY_SHORTER and (asked.drops != "nothing" or run.brief.max_words):
        return old, new, _FOLLOWS
    if len(old) < len(new) * _CLEARLY_SHORTER and (asked.adds == "anything" or run.brief.min_words):
        return new, old, _FOLLOWS
    return old, new, _SAME


def _reading(effect: Effect, odds: float) -> Reading:
    if odds >= CONDEMNS:
        return Reading("differs", f"{effect.detail}, and the judge finds that the facts differ")
    return Reading("same") if odds <= (CLEARS if effect.kind == "sign" else _DOUBT) else UNREAD


def _choice(a: str, b: str, asked: str, accept: Callable[[Run, float], Run]) -> Question:
    """`accept` is given the odds of No."""

    def read(run: Run, reply: Reply) -> Run:
        if not reply.odds:
            raise Unreadable("It was neither Yes nor No.")
        return accept(run, reply.odds.get("No", 0.0))

    text = join(tagged("A", a), tagged("B", b), f"{asked} Answer Yes or No.")
    return Question(
        "judge", text, read, expected_tokens=1, without=given_up, dispensable=True, choices=("Yes", "No")
    )
