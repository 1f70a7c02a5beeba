"""From a run's events to a tree of spans: the run, its steps, and their model calls."""

import weakref
from collections.abc import Sequence
from contextlib import AbstractContextManager, ExitStack
from dataclasses import dataclass, field, replace
from typing import Any, Literal, Protocol

from redraft.core.calls import Call
from redraft.core.protocols import Event, Step
from redraft.core.record import Run
from redraft.files.secrets.masking import redact
from redraft.loop.actions import ACTIONS
from redraft.loop.plan import next_step
from redraft.models.providers import PROVIDERS
from redraft.models.sanitize import scrub
from redraft.runs.tracing import give_up

Json = dict[str, Any]


@dataclass(frozen=True, slots=True)
class Span:
    """`facts` never hold a user's or a model's words; `inputs`, `outputs` and `message` may."""

    kind: Literal["run", "step", "call"]
    name: str
    run: Run
    facts: Json = field(default_factory=dict)
    inputs: Json = field(default_factory=dict)
    outputs: Json = field(default_factory=dict)
    error: str | None = None
    message: str = ""

    @property
    def call(self) -> Call:
        return self.run.calls[-1]


class Backend(Protocol):
    def begin(self, span: Span, parent: Any) -> Any:
        """Starts a span, and returns its handle.

        `parent` is another handle, or None for the run's own span.
        """

    def inside(self, span: Span, handle: Any) -> AbstractContextManager[Any]:
        """Holds while a step or call is under way, for whatever else is being traced meanwhile."""

    def end(self, span: Span, handle: Any) -> None: ...


class Tracer:
    """The listener for one run. It never raises: a backend that fails is dropped, with a warning."""

    def __init__(self, backends: Sequence[Backend], *, in_graph: bool) -> None:
        self._trees = [_SpanTree(backend) for backend in backends]
        self._in_graph = in_graph
        if in_graph:
            # A paused graph may never be resumed.
            weakref.finalize(self, _abandon, self._trees)

    def __call__(self, event: Event) -> None:
        if event.kind == "text" or (event.step and ACTIONS[event.step.kind].bookkeeping):
            return
        for tree in list(self._trees):
            try:
                self._follow(tree, event)
            except Exception as error:
                self._trees.remove(tree)
                tree.leave()
                give_up(error)

    def _follow(self, tree: "_SpanTree", event: Event) -> None:
        """Opens or ends the spans that an event calls for."""
        run, step = event.run, event.step
        if event.kind == "start" and not tree.open:
            tree.begin(_run_span(run))
        elif event.kind == "step" and step:
            tree.begin(_step_span(run, step))
        elif event.kind == "call":
            tree.begin(_call_span(run))
        elif event.kind in ("update", "done"):
            paused = self._in_graph and next_step(run) is not None
            tree.end(run, step, keep=1 if event.kind == "update" or paused else 0)


class _SpanTree:
    def __init__(self, backend: Backend) -> None:
        self._backend = backend
        self.open: list[tuple[Span, Any, ExitStack]] = []
        self.latest: Run | None = None

    def begin(self, span: Span) -> None:
        span, stack = _without_keys(span), ExitStack()
        handle = self._backend.begin(span, self.open[-1][1] if self.open else None)
        if span.kind != "run":
            stack.enter_context(self._backend.inside(span, handle))
        self.open.append((span, handle, stack))

    def end(self, run: Run, step: Step | None, *, keep: int) -> None:
        """Ends the innermost spans, until only `keep` are open."""
        self.latest = run
        while len(self.open) > keep:
            span, handle, stack = self.open.pop()
            stack.close()
            self._backend.end(_without_keys(_ended(span, run, step)), handle)

    def leave(self) -> None:
        for _, _, stack in reversed(self.open):
            stack.close()


def _abandon(trees: list[_SpanTree]) -> None:
    """Ends the open spans of a paused graph that was never resumed."""
    for tree in trees:
        try:
            if tree.latest:
                tree.end(tree.latest, None, keep=0)
        except Exception as error:
            give_up(error)


def _run_span(run: Run) -> Span:
    task = run.task
    facts = {"run_id": run.id, "recipe": task.recipe.name, "strategy": run.settings.strategy}
    inputs = {"request": task.request, **({"draft": task.draft.text} if task.draft else {})}
    return Span("run", "redraft", run, facts, inputs)


def _step_span(run: Run, step: Step) -> Span:
    facts = {"step": step.kind, "round": step.round, "version": step.version, "passage": step.passage}
    return Span("step", step.kind, run, facts)


def _call_span(run: Run) -> Span:
    call = run.calls[-1]
    messages = [message.model_dump() for message in call.messages]
    return Span("call", call.model, run, {"role": call.role}, {"messages": messages})


def _ended(span: Span, run: Run, step: Step | None) -> Span:
    """Returns the span with its outputs and any error, now that its run, step or call is over."""
    before, span = span.run, replace(span, run=run)
    if span.kind == "call":
        call = span.call
        error = call.fault.kind if call.fault else None if call.status == "ok" else "interrupted"
        message = call.fault.message if call.fault else ""
        return replace(span, outputs={"text": call.reply}, error=error, message=message)
    span = replace(span, error=_error(run), message=run.error or "")
    if span.kind == "step":
        return replace(span, outputs=_found(before, run, step) if step else {})
    facts = {name: getattr(run, name) for name in ("verdict", "tier", "passed", "stop_reason")}
    return replace(span, facts=span.facts | facts, outputs={"text": run.text, "reason": run.reason, **facts})


def _error(run: Run) -> str | None:
    return run.error_kind or ("interrupted" if run.stop_reason == "interrupted" else None)


def _found(before: Run, after: Run, step: Step) -> Json:
    """Returns what a step added to the version that it wrote or was about."""
    if len(after.versions) > len(before.versions):
        return after.versions[-1].model_dump(mode="json", include={"text", "explanation"})
    if step.version is None:
        return {}
    old, new = before.versions[step.version], after.versions[step.version]
    changed = {name for name, value in new if value != getattr(old, name)}
    return new.model_dump(mode="json", include=changed)


def _without_keys(span: Span) -> Span:
    """Returns the span with any API key masked, and without its unknown facts."""
    cleaned = {name: scrub(getattr(span, name)) for name in ("facts", "inputs", "outputs")}
    cleaned["facts"] = known(**cleaned["facts"])
    return replace(span, name=redact(span.name), message=redact(span.message), **cleaned)


def provider_and_model(run: Run, call: Call) -> tuple[str, str]:
    provider, _, name = call.model.partition(":")
    if provider != "langchain" and run.settings.base_url:
        return "openai_compatible", call.model
    known = provider in (*PROVIDERS, "local", "langchain")
    return (provider, name or provider) if known else ("custom", call.model)


def known(**values: Any) -> Json:
    return {name: value for name, value in values.items() if value is not None}
