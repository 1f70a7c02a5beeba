"""Makes one request to a model within the budget, and records it before it is sent and after it ends."""

import asyncio
import time
from abc import abstractmethod
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace

from redraft.core import budget, history, window
from redraft.core.calls import Call, Fault, Message, Reply, Request, Usage
from redraft.core.errors import ModelError
from redraft.core.profile import Profile, profile_of
from redraft.core.protocols import Checker, Context, Event, Step
from redraft.core.record import Run, amend, progressed, warn
from redraft.core.task import Role
from redraft.files.secrets.masking import mask
from redraft.loop import regions, strategies
from redraft.loop.actions.base import Action
from redraft.loop.actions.prompt import SYSTEM, shared_ends
from redraft.loop.actions.schema import Schema
from redraft.loop.actions.source import needs_digest
from redraft.loop.replies import Unreadable

SMALLEST_WINDOW = 1_000
# The model is reachable but has no answer to this question, so a step that can do without one does.
_NO_ANSWER = ("unreadable", "refused", "limit", "overflow")


@dataclass(frozen=True, slots=True)
class Question:
    role: Role
    prompt: str
    accept: Callable[[Run, Reply], Run]
    """This adds the answer to the record. It raises Unreadable to have it asked for again."""
    schema: Schema | None = None
    expected_tokens: int = 400
    without: Callable[[Run], Run] | None = None
    """This says how the run goes on if the model gives no usable answer. With None, it cannot."""
    verify: Callable[[Run, Reply, Checker], Awaitable[Run]] | None = None
    """This follows `accept`, for an answer whose grounds the checks must bear out."""
    dispensable: bool = False
    """It goes on `without` even if the service fails, unless the key or the credit is at fault."""
    seed_offset: int = 0
    # These are passed on in the `Request`.
    users_schema: bool = False
    fresh: bool = False
    code: bool = False
    own_words: bool = False
    avoid: tuple[str, ...] = ()
    note: str = ""
    choices: tuple[str, ...] = ()
    by_odds: "Question | None" = None
    """This asks the same as a choice of one token, for a model that gives its odds."""


class Ask(Action):
    """This kind of step asks a model. Budgets, retries and the record of the call are seen to here."""

    asks = reads_source = structured = True

    @abstractmethod
    def question(self, run: Run, step: Step) -> Question: ...

    async def take(self, run: Run, step: Step, context: Context) -> Run:
        return await ask(run, step, context, self.question(run, step), writes=self.writes)


async def ask(run: Run, step: Step, context: Context, question: Question, *, writes: bool = False) -> Run:
    """Puts a question to its model once, and returns the run with the call and its answer or its failure.

    With `writes`, the answer is a new version.
    """
    model = context.models[question.role]
    profile = profile_of(model)
    question = question.by_odds if question.by_odds and profile.odds else question
    failures = [run.calls[index] for index in run.progress.failures]
    request = _request(run, step, question, failures, profile)
    wait, seconds = context.retry.wait(failures), budget.seconds_left(run)
    try:
        if seconds is not None and seconds <= wait:
            raise budget.Spent("--budget-seconds")
        usd = 0.0 if run.settings.budget_usd is None else usd_spent(run, context)
        request = replace(request, max_tokens=budget.output_limit(run, model, request, usd))
    except budget.Spent as spent:
        return _out_of_budget(run, str(spent))
    if wait:
        await asyncio.sleep(wait)

    call = Call(
        step=request.step,
        role=question.role,
        model=model.name,
        version=len(run.versions) if writes else step.version,
        messages=request.messages,
        usage=Usage(),
    )
    call, reply = await _send(run, step, call, request, context, None if seconds is None else seconds - wait)
    if reply is None:
        return _out_of_budget(run._with(calls=(*run.calls, call)), "--budget-seconds")
    run = warn(run, *reply.warnings, *(() if reply.fault else budget.warnings_for(run, call)))
    fault = reply.fault or _unanswered(question, reply, candidate=writes and bool(run.versions))
    if fault is None:
        try:
            answered = question.accept(run._with(calls=(*run.calls, call)), reply)
            if question.verify:
                answered = await question.verify(answered, reply, context.checker)
            return progressed(answered, failures=())
        except Unreadable as error:
            fault = Fault(kind="unreadable", message=str(error))
        except ModelError as error:
            fault = Fault(kind=error.kind, message=str(error))
    run = run._with(calls=(*run.calls, call._with(status="failed", fault=fault)))
    if request.max_tokens != run.settings.max_tokens and _cut_by(request, reply):
        return _out_of_budget(run, "budget")
    return _after_failure(run, question, fault, context)


async def _send(
    run: Run, step: Step, call: Call, request: Request, context: Context, seconds: float | None
) -> tuple[Call, Reply | None]:
    """Sends a request, and returns the call as it ended with its reply, which is None if the time ran out."""
    pending, pieces = run._with(calls=(*run.calls, call)), []

    def on_text(text: str) -> None:
        pieces.append(text)
        context.emit(Event("text", pending, step, text))

    context.emit(Event("call", pending, step))
    started, limit = time.monotonic(), asyncio.timeout(seconds)
    try:
        async with limit:
            reply = await context.models[call.role].complete(request, on_text if context.stream else None)
    except TimeoutError:
        if not limit.expired():
            raise
        return call._with(
            status="interrupted", reply="".join(pieces), seconds=time.monotonic() - started
        ), None
    ended = call._with(
        status="ok",
        reply=reply.text,
        raw=reply.raw,
        finish=None if reply.fault else reply.finish,
        usage=reply.usage or Usage(),
        seconds=time.monotonic() - started,
    )
    return ended, reply


def usd_spent(run: Run, context: Context) -> float:
    return sum(budget.cost_of(call, context.models[call.role]) for call in run.calls)


def _request(run: Run, step: Step, question: Question, failures: list[Call], profile: Profile) -> Request:
    """Builds the request for a question, with secrets masked and any complaint about the last reply added."""
    settings = run.settings
    prompt = mask(question.prompt, sparing=(run.task, [version.text for version in run.versions]))
    if question.note and not profile.adds_note:
        prompt += f" The only addition: end with one sentence on {question.note}, in <note></note> tags."
    complaints = [call.fault.message for call in failures if call.fault and call.fault.kind == "unreadable"]
    if complaints:
        prompt += (
            f"\n\nYour last reply could not be used. {complaints[-1]} Reply again, in the form asked for."
        )
    strategy = strategies.of(run)
    is_only_call = not (strategy.revises or strategy.chooses)
    return Request(
        step=step.kind,
        messages=(Message(role="system", content=SYSTEM), Message(role="user", content=prompt)),
        schema=question.schema,
        users_schema=question.users_schema,
        expected_tokens=question.expected_tokens,
        temperature=settings.temperature,
        reasoning_effort=settings.reasoning_effort,
        # With one seed, asking again would give the same reply.
        seed=None if settings.seed is None else settings.seed + question.seed_offset + len(complaints),
        fresh=question.fresh,
        code=question.code,
        own_words=question.own_words,
        avoid=question.avoid,
        choices=question.choices,
        note=question.note if profile.adds_note else "",
        # A reply that could not be read is asked for with its format enforced, at the cost of the cache.
        shared_ends=() if complaints or is_only_call else shared_ends(run, step, prompt),
    )


def _unanswered(question: Question, reply: Reply, *, candidate: bool) -> Fault | None:
    """Returns why a reply that arrived is no answer. A refused or cut-off candidate is for the gate to turn
    down.
    """
    if reply.finish == "refusal" and not candidate:
        said = " ".join(reply.text.split())[:200].rstrip(".")
        return Fault(
            kind="refused",
            message=f"The model refused{f': {said}' if said else ' or was filtered'}. Reword the request, "
            "or use another model.",
        )
    if reply.finish == "length" and question.schema is not None:
        if reply.text.strip():
            return Fault(kind="unreadable", message="It was cut off at the output limit: be much briefer.")
        return Fault(
            kind="limit",
            message="The output limit ran out before the model answered. Raise --max-tokens or lower "
            "--reasoning-effort.",
        )
    return None


def _cut_by(request: Request, reply: Reply) -> bool:
    """Tells whether the reply ended because it reached the limit that a budget set."""
    limited = request.max_tokens is not None and request.max_tokens < budget.LONGEST_REPLY
    written = reply.usage.output_tokens if reply.usage else None
    if written is None and reply.fault and reply.fault.kind == "limit":
        return limited
    return reply.finish == "length" and limited and (written or 0) >= (request.max_tokens or 0)


def _after_failure(run: Run, question: Question, fault: Fault, context: Context) -> Run:
    """Returns the run after a failed call: set to retry, fitted to a smaller window, going on without, or
    stopped.
    """
    failed = (*run.progress.failures, len(run.calls) - 1)
    if context.retry.allows([run.calls[index] for index in failed]):
        return progressed(run, failures=failed)
    run, call = progressed(run, failures=()), run.calls[-1]
    if fault.kind == "overflow" and (refitted := _refitted(run, fault)):
        return refitted
    message = fault.message
    if fault.kind == "unreadable":
        # Any further lines quote the draft, for the model.
        message = message.partition("\n")[0]
        message = (
            f"The {call.role}'s reply could not be read in {len(failed)} tries: {message.rstrip('.')}. "
            "Try a stronger model, or a higher --max-tokens."
        )
    elif len(failed) > 1 and fault.kind in ("rate_limit", "unavailable"):
        message = f"{message} ({len(failed)} tries)"
    goes_on = fault.kind not in ("auth", "credit") if question.dispensable else fault.kind in _NO_ANSWER
    if question.without and goes_on:
        return warn(question.without(run), f"The run went on without the {call.step} step. {message}")
    return run._with(stop_reason="error", error=message, error_kind=fault.kind)


def _refitted(run: Run, fault: Fault) -> Run | None:
    """Returns the run with a smaller window, if that makes the next prompt shorter, and otherwise None."""
    sent = budget.prompt_tokens(run.calls[-1].messages)
    size = (
        min(fault.window or sent, window.size(run), sent)
        if fault.window
        else min(sent, window.size(run)) // 2
    )
    if size >= window.size(run):
        size = window.size(run) // 2
    if size < SMALLEST_WINDOW:
        return None
    run = progressed(run, window=size, notes=())
    if len(run.versions) == 1 and not history.is_code(run):
        draft = run.versions[0]
        own = draft.origin == "user"
        spans = regions.spans(run, draft.text, own=own) if own or strategies.of(run).in_parts else ()
        if len(spans) > max(len(draft.passages), 1):
            return progressed(amend(run, 0, passages=spans, critique=None), settled=())
    return run if needs_digest(run) else None


def _out_of_budget(run: Run, option: str) -> Run:
    """Stops the run because the limit that this option sets is spent. Raises TooSmall if no call was made."""
    run = progressed(run._with(stop_reason="budget"), failures=())
    if run.versions:
        return run
    if not run.calls:
        raise budget.TooSmall(option)
    return run._with(
        error=f"The {option} limit was reached before there was a draft. Raise it.", error_kind="limit"
    )
