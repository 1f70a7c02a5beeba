"""An evaluation: each task under every arm, from the same draft, scored alike."""

from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, replace
from typing import Any

from redraft.core.errors import ModelError, UsageError, did_you_mean
from redraft.core.protocols import Step
from redraft.core.record import Run
from redraft.loop.advance import Plan
from redraft.loop.plan import next_step
from redraft.runs.batch.drafts import can_lend, first_prompt_digest, with_draft_of
from redraft.runs.batch.executors import BatchExecutor, executor_at
from redraft.runs.batch.result_formats import TaskResult
from redraft.runs.batch.scheduler import Scheduler, ended_by_error, tokens_spent
from redraft.runs.batch.setup import Setup, with_files_read
from redraft.runs.batch.status import BatchStatus
from redraft.runs.batch.task_file import ASKED, HIDDEN, TaskFile, column_name
from redraft.runs.batch.task_list import TaskList, TaskRow, Tasks
from redraft.runs.eval import scoring
from redraft.runs.eval.arms import Arm, default_arms, read_arms
from redraft.runs.eval.outcomes import Outcomes, opened_outcomes
from redraft.runs.session import Session

# Far more than a match needs; it ends the drawing if a server reports that replies take no tokens.
_MOST_DRAWS = 500


@asynccontextmanager
async def evaluated(
    source: Tasks | TaskFile,
    specs: Sequence[str],
    options: Mapping[str, Any],
    status: BatchStatus,
    scorer: scoring.Scorer | None = None,
) -> AsyncIterator[Outcomes]:
    """Run what is missing, and give the outcomes, which can be read while the context lasts.

    Ctrl-C ends the running, sets `status.interrupted`, and still gives what there is.
    """
    arms, options = read_arms(specs or default_arms(options), options), with_files_read(options)
    with executor_at(options.get("ray")) as executor:
        shared = Setup(options, executor)
        setups = {arm.name: _setup(arm, options, executor) for arm in arms}

        def vet(row: TaskRow) -> None:
            for setup in (shared, *setups.values()):
                setup.vet(row)
            scoring.vet(row, shared)

        with (
            TaskList(source, (*ASKED, *HIDDEN), vet, options.get("encoding")) as tasks,
            opened_outcomes(tasks, arms, setups, options, status) as outcomes,
        ):
            _mention_near_misses(tasks, status)
            await outcomes.complete(
                lambda row, scheduler: _TaskTrial(row, outcomes, scheduler, shared, scorer).run()
            )
            yield outcomes


def _setup(arm: Arm, options: Mapping[str, Any], executor: BatchExecutor) -> Setup:
    """Returns an arm's setup: the shared options with its own over them."""
    setup = Setup({**options, **arm.own}, executor, arm.name)
    setup.own_recipe = arm.own.get("recipe")
    if arm.match:
        setup.settings = setup.settings._with(rounds=_MOST_DRAWS)
    return setup


def _mention_near_misses(tasks: TaskList, status: BatchStatus) -> None:
    """Tells the user of each column that starts with `hidden` but scores nothing."""
    for column in tasks.columns:
        if (name := column_name(column)).startswith("hidden"):
            status.notice(f"The column '{column}' scores nothing.{did_you_mean(name, HIDDEN)}")


@dataclass(slots=True)
class _TaskTrial:
    """Runs one task's arms in turn, so that each finds the last one's prompt in a local model's cache."""

    row: TaskRow
    outcomes: Outcomes
    scheduler: Scheduler
    shared: Setup
    scorer: scoring.Scorer | None

    async def run(self) -> None:
        """Runs and records each arm that the task still lacks. Arms that match another's tokens go last."""
        row, outcomes = self.row, self.outcomes
        task_scorer = scoring.TaskScorer(row, self.shared, self.scheduler, self.scorer)
        runs = {arm.name: outcomes.run(row, arm) for arm in outcomes.arms if outcomes.has(row, arm)}
        for arm in sorted(outcomes.arms, key=lambda arm: arm.match is not None):
            if arm.name in runs:
                continue
            result = await self._scored(arm, runs, task_scorer)
            if result:
                self.scheduler.record(result)
            if not (result and result.finished):
                return
            runs[arm.name] = result.run

    async def _scored(
        self, arm: Arm, runs: Mapping[str, Run], task_scorer: scoring.TaskScorer
    ) -> TaskResult | None:
        """Runs the task under one arm, and returns the result with its score if it finished."""
        row, setup = self.row, self.outcomes.setups[arm.name]
        session = self._session(setup, runs)
        plan = _until_spent(tokens_spent(runs[arm.match])) if arm.match else next_step
        spent = self.scheduler.results.spent((row.id, arm.name))
        result: TaskResult | None = TaskResult(
            session.run, row.fingerprint, setup.fingerprint, False, spent, row.carried, arm.name
        )
        try:
            await task_scorer.open()
            result = await self.scheduler.attempt(row, setup, session, plan)
            if not (result and result.finished):
                return result
            return replace(result, score=await task_scorer.score(result.run))
        except ModelError:
            raise
        except Exception as error:
            self.scheduler.status.bad_input |= isinstance(error, UsageError)
            return result and replace(result, run=ended_by_error(result.run, error), finished=False)

    def _session(self, setup: Setup, runs: Mapping[str, Run]) -> Session:
        """Sets up an arm's run, with another arm's draft if that was asked for in the same way."""
        session = setup.session(self.row)
        if session.run.task.draft is not None:
            return session
        writer = first_prompt_digest(session.run)
        for name, run in runs.items():
            if (
                can_lend(run)
                and first_prompt_digest(self.outcomes.setups[name].session(self.row).run) == writer
            ):
                return replace(session, run=with_draft_of(run, session.run))
        return session


def _until_spent(tokens: int) -> Plan:
    """Returns a plan that follows the usual one, but draws no new draft once so many tokens are spent."""

    def plan(run: Run) -> Step | None:
        step = next_step(run)
        if step and step.kind == "draft" and run.versions and tokens_spent(run) >= tokens:
            return Step("stop", reason="budget")
        return step

    return plan
