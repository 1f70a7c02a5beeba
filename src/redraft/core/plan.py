"""The strategies: a pure function that reads a run's record and names the next step."""

from collections.abc import Callable

from redraft.core import history, rulings, small, window
from redraft.core.protocols import Step
from redraft.core.record import Run, StopReason, passes

Plan = Callable[[Run], Step | None]

# How many candidates in a row may be turned down before the rounds have stopped gaining.
PATIENCE_WHILE_FAILING, PATIENCE_WHILE_PASSING = 3, 2
_READS_THE_SOURCE = ("draft", "critique", "revise", "judge", "score")


def next_step(run: Run) -> Step | None:
    """None when the run is over."""
    if run.stop_reason:
        # Checks are free, so a version that was paid for is still weighed when the budget is spent.
        return weighing(run, may_call=False) if run.stop_reason == "budget" else None
    if not run.versions:
        return prepared(run, Step("draft"))
    step = weighing(run) or _improving(run)
    if step.kind == "stop" and step.reason != "passed" and _owes_a_critique(run):
        step = Step("critique", run.best, run.versions[-1].round)
    return prepared(run, (step.kind == "stop" and run.settings.scores and scoring(run)) or step)


def _owes_a_critique(run: Run) -> bool:
    return small.applies(run) and len(run.versions) > 1 and run.progress.reviewed is None


def prepared(run: Run, step: Step) -> Step:
    """The step itself, or first the taking of notes on a source that is too long to be shown."""
    return Step("digest") if step.kind in _READS_THE_SOURCE and window.needs_digest(run) else step


def weighing(run: Run, *, may_call: bool = True) -> Step | None:
    """What remains before the newest version has its findings and its verdict."""
    if not run.versions:
        return None
    index, newest = len(run.versions) - 1, run.versions[-1]
    may_propose = (
        may_call
        and run.progress.inputs is None
        and run.task.language == "python"
        and "behaviour" in run.task.recipe.measure
        and run.settings.strategy in ("gated", "best-of")
    )
    if not newest.checked:
        return Step("check", index, newest.round, newest.passage)
    if run.progress.fix and index:
        return Step("fix", index, newest.round)
    if index == 0:
        return Step("propose", 0) if may_propose and run.progress.wants_inputs else None
    if newest.decision:
        return None
    need = rulings.ruling(run, judge=may_call and run.settings.judge)
    if need == "compare" and may_propose and (run.progress.wants_inputs or not window.is_small(run)):
        return Step("propose", run.best, newest.round, newest.passage)
    return Step(need if isinstance(need, str) else "decide", index, newest.round, newest.passage)


def scoring(run: Run) -> Step | None:
    unscored = [i for i in (0, run.best or 0) if run.versions[i].scores is None]
    return Step("score", unscored[0]) if unscored else None


def _improving(run: Run) -> Step:
    settings, best = run.settings, history.incumbent(run)
    if settings.strategy == "single":
        return _stop("done")
    classic = settings.strategy == "classic"
    if settings.stop_on_pass and not classic and best.passed and not history.failing(best):
        return _stop("passed")
    newest = run.versions[-1]
    if run.progress.fix and settings.rounds:
        return Step("fix", 0, 1)
    passages: list[int | None] = list(range(len(run.versions[0].passages))) or [None]
    finished = {p: _finished(run, p) if settings.strategy == "gated" else None for p in passages}
    if all(finished.values()):
        return _stop("no_gain" if "no_gain" in finished.values() else "nothing_to_fix")
    last_round = 1 if classic else settings.rounds
    for number in range(max(newest.round, 1), last_round + 1):
        for passage in passages:
            if (number, passage or 0) > (newest.round, newest.passage or 0) and not finished[passage]:
                return _round(run, number, passage)
    return _stop("done" if classic else "rounds")


def _finished(run: Run, passage: int | None) -> StopReason | None:
    """Why the gated strategy has no more to do for a passage, if so."""
    if (passage or 0) in run.progress.settled:
        return "nothing_to_fix"
    rejected = history.rejected(run, passage)
    if history.failing(history.incumbent(run)):
        return "no_gain" if len(rejected) >= PATIENCE_WHILE_FAILING else None
    if not rejected:
        # A long text gets one kept edit a passage, unless a check asks for more.
        return "nothing_to_fix" if history.in_parts(run) and history.decided(run, passage) else None
    last = rejected[-1]
    tied = last.decision is not None and last.decision.verdict == "same"
    if tied and last.advice and history.approves(last.advice):
        return "nothing_to_fix"
    if history.edit_pending(run, passage):
        patience = PATIENCE_WHILE_PASSING if tied else PATIENCE_WHILE_FAILING
        return "no_gain" if len(rejected) >= patience else None
    return "no_gain" if tied or small.applies(run) or len(rejected) >= PATIENCE_WHILE_PASSING else None


def _round(run: Run, number: int, passage: int | None) -> Step:
    strategy = run.settings.strategy
    if strategy == "best-of" or (strategy == "gated" and _reviser_repeats(run, passage)):
        return Step("draft", run.best, number, passage)
    best = history.incumbent(run)
    if small.applies(run) and small.unmet(best) and best.critique is None:
        return Step("revise" if small.can_edit(run) else "draft", run.best, number)
    index = _to_revise(run, passage)
    version = run.versions[index]
    critique = version.critique
    if critique is None or (history.in_parts(run) and run.progress.reviewed != (index, number, passage)):
        return Step("critique", index, number, passage)
    wanted = strategy == "classic" or history.failing(version) or history.edit_pending(run, passage)
    done = history.approves(critique) and not wanted
    return Step("settle" if done else "revise", index, number, passage)


def _to_revise(run: Run, passage: int | None) -> int:
    """The incumbent, unless a candidate that was just turned down passed more checks."""
    best = run.best or 0
    if history.in_parts(run):
        return best
    contenders = [best, *range(len(run.versions) - len(history.rejected(run, passage)), len(run.versions))]
    return max(contenders, key=lambda index: len(passes(run.versions[index])))


def _reviser_repeats(run: Run, passage: int | None) -> bool:
    rejected = history.rejected(run, passage)
    if not rejected:
        return False
    if any(version.origin == "revision" and version.advice is None for version in rejected):
        # It had no advice to work from, and would be asked the very same again.
        return True
    texts = [history.passage_text(version, passage).split() for version in run.versions]
    return any(
        version.origin == "revision" and texts[index] in texts[:index]
        for index, version in enumerate(run.versions)
        if any(version is candidate for candidate in rejected)
    )


def _stop(reason: StopReason) -> Step:
    return Step("stop", reason=reason)
