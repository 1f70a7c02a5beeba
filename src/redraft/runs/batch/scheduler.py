"""Drives many runs through the one loop, sharing the limits on calls, sandbox jobs and money."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from contextlib import AbstractAsyncContextManager, AsyncExitStack, nullcontext, suppress
from dataclasses import dataclass, field, replace
from itertools import count
from typing import Any

from redraft.core import budget
from redraft.core.calls import Call
from redraft.core.errors import ModelError, RedraftError, UsageError
from redraft.core.protocols import Context, Event, Model, Step
from redraft.core.record import Run, progressed
from redraft.core.task import Task
from redraft.loop.actions import ACTIONS
from redraft.loop.actions.ask import usd_spent
from redraft.loop.advance import Plan, advance, drive
from redraft.loop.plan import next_step, reopened
from redraft.models.keys import dotenv_found_once
from redraft.runs.batch.cost_limit import CallAllowance, CostLimit
from redraft.runs.batch.result_formats import TaskResult
from redraft.runs.batch.results_file import Results
from redraft.runs.batch.setup import Setup
from redraft.runs.batch.status import BatchStatus
from redraft.runs.batch.task_list import TaskRow
from redraft.runs.batch.throttle import Throttle
from redraft.runs.options import check_number
from redraft.runs.session import Session, opened_models, retry_policy

DEFAULT_JOBS, MOST_JOBS = 8, 1024
# So many tasks in a row that reach no service mean that the rest would not either.
_OUTAGE = 50
_ERRORS_TOLD = 5
# The model's own answer to the task, which asking again is unlikely to change.
_LASTING = ("unreadable", "refused", "limit", "overflow")


@dataclass(frozen=True, slots=True)
class Limits:
    jobs: int | None = None
    sandbox_jobs: int | None = None
    budget_usd: float | None = None

    def __post_init__(self) -> None:
        for flag, value in (("--jobs", self.jobs), ("--sandbox-jobs", self.sandbox_jobs)):
            if value is not None:
                check_number(flag, value, 1, MOST_JOBS, True)


class Scheduler:
    def __init__(
        self, setups: Sequence[Setup], results: Results, limits: Limits, cores: int, status: BatchStatus
    ):
        self.results, self.status = results, status
        self._setups = setups
        names = {model.name for setup in setups for model in setup.models.values()}
        embedded = any(name.partition(":")[0] == "local" for name in names)
        jobs, sandbox_jobs = limits.jobs or (1 if embedded else DEFAULT_JOBS), limits.sandbox_jobs or cores
        # Further tasks keep the calls going while some are in the sandbox. One job means one task at a
        # time, since a second would push the first one's prompt out of a local model's cache.
        self._workers = 1 if jobs == 1 else jobs + sandbox_jobs
        self.throttle = Throttle(jobs, retry_policy().first_delay)
        self._sandbox = asyncio.Semaphore(sandbox_jobs)
        earlier = results.spending()
        status.spent_earlier = sum(earlier)
        self.cost_limit = None if limits.budget_usd is None else CostLimit(limits.budget_usd, earlier)
        self.answers = 0
        """This counts the calls that have succeeded."""
        self.about_money: set[str] = set()
        """These are the runs' warnings on the cost limit, about which the batch speaks for itself."""
        self._ages = count()
        self._errors: set[str] = set()
        self._warned: set[str] = set()
        self._unanswered = self._answers_seen = 0

    async def each(self, rows: Iterable[TaskRow], work: Callable[[TaskRow], Awaitable[None]]) -> None:
        """Does the work for every row, several at once.

        Raises ModelError for a fault that no task can get past.
        """
        queue = iter(rows)

        async def worker() -> None:
            while not self.status.out_of_budget and (row := next(queue, None)):
                await work(row)
                await asyncio.sleep(0)

        async with AsyncExitStack() as stack:
            stack.enter_context(dotenv_found_once())
            for setup in self._setups:
                await stack.enter_async_context(opened_models(setup.models))
            self.status.started = time.monotonic()
            try:
                async with asyncio.TaskGroup() as group:
                    for _ in range(self._workers):
                        group.create_task(worker())
            except ExceptionGroup as failures:
                raise failures.exceptions[0] from None

    def sandbox(self, task: Task) -> AbstractAsyncContextManager[object]:
        """Returns the slot that a task must hold while its checks run code, or nothing to hold if they run
        none.
        """
        return self._sandbox if task.language or task.check_commands or task.test_commands else nullcontext()

    async def attempt(
        self, row: TaskRow, setup: Setup, session: Session, plan: Plan = next_step
    ) -> TaskResult | None:
        """Take a task as far as it goes, from where it was left. None if there was no money to start it."""
        key = row.id, setup.name
        if stored := self.results.run(key, row.fingerprint, setup.fingerprint):
            session = replace(session, run=reopened(stored)._with(settings=session.run.settings))
        attempt = _TaskAttempt(self, row, setup, next(self._ages), session.run, self.results.spent(key))
        run = await attempt.drive(session, plan)
        # An arm's run is scored before it is recorded, which takes time.
        attempt.hand_over(save=bool(setup.name))
        if attempt.broke and not run.calls:
            return None
        finished = not attempt.broke and (not run.error or run.error_kind in _LASTING)
        return TaskResult(
            run, row.fingerprint, setup.fingerprint, finished, attempt.spent, row.carried, setup.name
        )

    def record(self, result: TaskResult) -> None:
        """Writes a task's result, and tells the user of any new error or warning."""
        run, status = result.run, self.status
        status.count(self.results.add(result))
        if run.error and run.error not in self._errors and len(self._errors) < _ERRORS_TOLD:
            self._errors.add(run.error)
            status.tell(f"Task {run.id}{f' ({result.arm})' if result.arm else ''} failed. {run.error}")
        for warning in (w for w in run.warnings if w not in self.about_money):
            if warning not in self._warned and len(self._warned) < _ERRORS_TOLD:
                self._warned.add(warning)
                status.tell(f"Task {run.id}: {warning}")
        if self.cost_limit and self.cost_limit.spent > self.cost_limit.limit + 1e-9 and status.usage.cost:
            status.notice("--budget-usd was passed: a call cost more than could be known beforehand.")
        self._stop_if_hopeless(run)

    def _stop_if_hopeless(self, run: Run) -> None:
        """Raises ModelError once so many tasks have failed alike that the rest would too."""
        if self._answers_seen != self.answers:
            self._unanswered, self._answers_seen = 0, self.answers
        self._unanswered += run.error_kind == "unavailable"
        if self._unanswered >= _OUTAGE:
            raise ModelError(f"{_OUTAGE} tasks in a row got no answer. {run.error}", "unavailable")
        # As with a misspelt model. Once any task has worked, the fault may be these tasks' own.
        never_worked = not self.answers and not self.status.earlier and len(self._errors) == 1
        if never_worked and run.error_kind == "rejected" and self.status.errors >= _OUTAGE:
            raise ModelError(f"The first {_OUTAGE} tasks were all rejected. {run.error}", "rejected")


@dataclass(slots=True)
class _TaskAttempt:
    scheduler: Scheduler
    row: TaskRow
    setup: Setup
    age: int
    latest: Run
    spent: float
    broke: bool = False
    """The batch's budget ran out during it."""
    _answers_then: int = 0
    _unsaved: bool = False
    _models: Mapping[Any, Model] = field(default_factory=dict)

    async def drive(self, session: Session, plan: Plan) -> Run:
        """Drives the task's run to its end.

        A failure of this task alone comes back as a run with an error.
        """
        self._models, session = session.models, replace(session, no_sandbox=self._no_sandbox)
        try:
            async with AsyncExitStack() as stack:
                async with self.scheduler.sandbox(session.run.task):
                    run, context = await stack.enter_async_context(
                        session.opened([self._on_event], shared=True)
                    )
                return await drive(run, context, plan, self._advance)
        except _Fatal as fatal:
            raise fatal.error from None
        except Exception as error:
            self.scheduler.status.bad_input |= isinstance(error, UsageError)
            return ended_by_error(self.latest, error)

    def _no_sandbox(self, reason: str) -> None:
        """Tells the batch that code cannot be run here, and ends the batch if it refuses to go on."""
        try:
            self.scheduler.status.no_sandbox(reason)
        except UsageError as error:
            raise _Fatal(error) from None

    def hand_over(self, *, save: bool) -> None:
        """Ends this attempt's saving, first saving its newest state if asked."""
        if save:
            self._save_when_idle()
        self._unsaved = False

    def _on_event(self, event: Event) -> None:
        """Notes the newest record, and saves it before a call if money or unsaved work is at stake."""
        self.latest = run = event.run
        # If the process dies now, this call may still be billed.
        if event.kind == "call" and ((in_flight := self._cost(run.calls[-1])) or self._unsaved):
            self._save(run, self.spent + in_flight)

    def _save_when_idle(self) -> None:
        """Saves the newest record, unless the next call or the result has saved it meanwhile."""
        if self._unsaved:
            with suppress(_Fatal):  # The next save meets the same trouble, and reports it.
                self._save(self.latest, self.spent)

    def _save(self, run: Run, spent: float) -> None:
        """Saves the run as pending. If that fails, the whole batch ends."""
        key, stamp = (self.row.id, self.setup.name), self.row.fingerprint + self.setup.fingerprint
        try:
            self.scheduler.results.pending.put(key, stamp, spent, run)
        except UsageError as error:
            raise _Fatal(error) from None
        self._unsaved = False

    def _cost(self, call: Call) -> float:
        return budget.cost_of(call, self._models[call.role])

    async def _advance(self, run: Run, step: Step, context: Context) -> Run:
        """Takes one step, once the batch has a free slot for its call or its code."""
        action = ACTIONS[step.kind]
        if action.asks:
            return await self._call(run, step, context)
        async with self.scheduler.sandbox(run.task) if action.uses_sandbox else nullcontext():
            return await advance(run, step, context)

    async def _call(self, run: Run, step: Step, context: Context) -> Run:
        """Takes a step that asks a model, once the batch has the money and a free slot for it."""
        scheduler, call, before = self.scheduler, None, self.spent
        allowed = (
            await scheduler.cost_limit.reserve(self.age, run, step, context) if scheduler.cost_limit else None
        )
        try:
            slot = await scheduler.throttle.acquire()
            try:
                after = await self._advance_within(allowed, self._without_old_rate_limits(run), step, context)
                call = after.calls[-1] if len(after.calls) > len(run.calls) else None
            finally:
                scheduler.throttle.release(slot, call)
            if call:
                self._account(after, call)
        finally:
            if scheduler.cost_limit:
                scheduler.cost_limit.settle(self.age, self.spent - before)
        return after

    async def _advance_within(
        self, allowed: CallAllowance | None, run: Run, step: Step, context: Context
    ) -> Run:
        """Takes a step with the run's cost limit set to what the batch has set aside for it."""
        if allowed is None:
            return await advance(run, step, context)
        settings = run.settings
        lent = run._with(settings=settings._with(budget_usd=usd_spent(run, context) + allowed.usd))
        try:
            after = await advance(lent, step, context)
        except budget.TooSmall as error:
            if error.option != "--budget-usd":
                raise
            after = run._with(stop_reason="budget")
        call = after.calls[-1] if len(after.calls) > len(run.calls) else None
        if call:
            money_only = lent._with(settings=lent.settings._with(budget_tokens=None))
            self.scheduler.about_money.update(budget.warnings_for(money_only, call))
        cut_off = call is not None and call.finish == "length"
        if allowed.last and (cut_off or after.stop_reason == "budget") and not self._own_limit(run, allowed):
            self.broke = self.scheduler.status.out_of_budget = True
            # A reply that the money cut short is paid for, but is asked for again once there is more.
            return run._with(calls=after.calls, seconds=after.seconds, stop_reason="budget")
        return after._with(settings=settings)

    def _own_limit(self, run: Run, allowed: CallAllowance) -> bool:
        """Says whether the task's own budget ends before the money does."""
        seconds, tokens = budget.seconds_left(run), run.settings.budget_tokens
        if seconds is not None and seconds <= 0:
            return True
        left = None if tokens is None else max(tokens - tokens_spent(run), 0)
        return left is not None and all((m.price(0, left) or 0) < allowed.usd for m in self._models.values())

    def _without_old_rate_limits(self, run: Run) -> Run:
        """Drops a step's earlier rate limits from its failures, if the service has answered others since."""
        failures, answered = run.progress.failures, self.scheduler.answers != self._answers_then
        self._answers_then = self.scheduler.answers
        if len(failures) < 2 or not answered:
            return run
        kept = [i for i in failures[:-1] if (fault := run.calls[i].fault) and fault.kind != "rate_limit"]
        return progressed(run, failures=(*kept, failures[-1]))

    def _account(self, run: Run, call: Call) -> None:
        """Counts a finished call's cost and outcome for the batch.

        A bad key or spent credit ends the batch.
        """
        scheduler, status = self.scheduler, self.scheduler.status
        self.spent += self._cost(call)
        self._unsaved = True
        asyncio.get_running_loop().call_soon(self._save_when_idle)
        status.pay(call.usage)
        limit = int(scheduler.throttle.limit)
        status.slowed_to = limit if limit < scheduler.throttle.jobs else None
        scheduler.answers += call.status == "ok"
        if call.fault and call.fault.kind in ("auth", "credit"):
            self._save(run, self.spent)
            raise _Fatal(ModelError(call.fault.message, call.fault.kind))
        if scheduler.cost_limit and call.status == "ok" and self._models[call.role].price(1, 1) is None:
            scheduler.cost_limit.unpriced.add(call.model)
            status.notice(
                f"--budget-usd cannot be enforced: the cost of calls to {call.model} is unknown. "
                "--budget-tokens limits each task instead."
            )


class _Fatal(BaseException):
    """Carries an error that ends the whole batch past the loop, which would make it one task's."""

    def __init__(self, error: RedraftError) -> None:
        self.error = error


def tokens_spent(run: Run) -> int:
    return sum(sum(budget.tokens_of(call)) for call in run.calls)


def ended_by_error(run: Run, error: Exception) -> Run:
    """Returns the run as ended by this exception."""
    cause = str(error) if isinstance(error, RedraftError) else f"{type(error).__name__}: {error}"
    kind = error.kind if isinstance(error, ModelError) else "internal"
    return run._with(stop_reason="error", error=" ".join(cause.split()), error_kind=kind)
