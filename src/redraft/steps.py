"""The loop, one step at a time. Each function takes a run and returns a longer one.

    run = steps.draft("Why do leaves fall?", recipe="report")
    run = steps.critique(run)   # run.versions[0].critique
    run = steps.revise(run)     # run.versions[1], and the gate's decision on it
    run = steps.score(run)

A run remembers its models by name. A model or check that is a Python object is passed to each step.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, Unpack

from pydantic import BaseModel

from redraft.api.running import finish
from redraft.core.blocking import wait_for
from redraft.core.errors import UsageError
from redraft.core.evidence import Critique
from redraft.core.protocols import Step
from redraft.core.record import Run, amend, progressed
from redraft.loop import plan, recipes, regions, strategies
from redraft.loop.actions import read
from redraft.loop.actions.score import unscored
from redraft.loop.advance import Plan
from redraft.loop.scripted import ScriptedModel
from redraft.runs.checks.custom import CheckFunction
from redraft.runs.options import BudgetOptions, ModelOptions, RunOptions, known_only
from redraft.runs.session import Session

__all__ = ["critique", "draft", "revise", "score"]


class _StepOptions(ModelOptions, BudgetOptions, total=False):
    prompts: Mapping[str, str] | None
    checks: CheckFunction | Sequence[CheckFunction] | None
    schema: type[BaseModel] | None
    judge: bool


def draft(request: str | None = None, **options: Unpack[RunOptions]) -> Run:
    """Write the first version, or take the one given as `draft`, and check it."""
    session = Session.new(request, options)

    def next_step(run: Run) -> Step | None:
        # No critique follows here, so the request is read for rules in a call of its own.
        if read.is_wanted(run):
            return Step("read")
        return None if run.versions else Step("draft")

    return _until(session, next_step, save=bool(options.get("save")))


def critique(run: Run, **options: Unpack[_StepOptions]) -> Run:
    """Have the critic review the best version so far. The review is that version's `critique`."""
    session, best = _resumed_session(run, options), run.best or 0
    session = replace(session, run=amend(session.run, best, critique=None))
    step = Step("critique", best, run.versions[-1].round + 1, regions.of(run)[0].index)
    return _until(session, lambda run: None if run.versions[best].critique else step)


def revise(run: Run, *, critique: str | Critique | None = None, **options: Unpack[_StepOptions]) -> Run:
    """Revise the best version, and put the revision through the checks and the gate.

    `critique` is your own, in place of the critic's. If there is neither, the critic is asked first.
    With none of your own, a revision that was just held back for its harm is mended instead.
    """
    session = _resumed_session(run, options)
    number = run.versions[-1].round + 1
    passages = [region.index for region in regions.of(run)]
    if critique is None:
        return _revised(session, number, passages, mends=True)
    given = Critique(summary=critique) if isinstance(critique, str) else critique
    # A kept passage makes a new best version, which needs the same critique for the next passage.
    for passage in passages:
        advised = amend(session.run, run.best or 0, critique=given)
        run = _revised(replace(session, run=advised), number, [passage])
        if run.stop_reason:
            break
        session = _resumed_session(run, options)
    return run


def _revised(session: Session, number: int, passages: Sequence[int | None], *, mends: bool = False) -> Run:
    """Revises each of these passages in round `number`, asking for a critique where there is none.

    With `mends`, a revision that was held back for its harm is mended instead.
    """

    def next_step(now: Run) -> Step | None:
        done = sum(version.origin != "fix" for version in now.versions[len(session.run.versions) :])
        if done == len(passages):
            return None
        index, passage = now.best or 0, passages[done]
        harmful = strategies.of(now).to_mend(now, regions.at(now, passage))
        if mends and harmful is not None:
            return Step("revise", harmful, number, passage)
        reviewed = now.versions[index].critique and (
            not regions.in_parts(now) or done == 0 or now.progress.reviewed == (index, number, passage)
        )
        return Step("revise" if reviewed else "critique", index, number, passage)

    return _until(session, next_step)


def score(run: Run, **options: Unpack[_StepOptions]) -> Run:
    """Have the judge score the draft and the best version from 1 to 10. Scores are opinion."""
    return _until(_resumed_session(run, options), unscored)


def _resumed_session(run: Run, options: Mapping[str, Any]) -> Session:
    """Sets up the session for one more step on a run that has a draft."""
    known_only(options, _StepOptions)
    if not isinstance(run, Run) or not run.versions:
        raise UsageError("This step takes a run that has a draft. Start with redraft.steps.draft(request).")
    if options.get("model") is None and run.settings.models.get("writer") == ScriptedModel.name:
        raise UsageError("A run cannot hold a model that is a Python object. Pass it to each step as model=.")
    if options.get("prompts") is not None:
        run = run._with(task=run.task._with(recipe=recipes.with_prompts(run.task.recipe, options["prompts"])))
    return Session.resume(progressed(run._with(stop_reason=None), failures=()), options)


def _until(session: Session, wanted: Plan, *, save: bool = False) -> Run:
    """Take the wanted steps, and weigh each version that they make, until none is wanted."""

    def next_step(run: Run) -> Step | None:
        if run.stop_reason:
            return plan.next_step(run)
        step = plan.due(run) or wanted(run)
        return step and plan.prepared(run, step)

    return wait_for(finish(session, save=save, plan=next_step))
