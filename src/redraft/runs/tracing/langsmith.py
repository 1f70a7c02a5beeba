"""Spans as LangSmith runs: in the caller's trace if there is one, else in a trace of their own."""

import sys
from contextlib import AbstractContextManager, nullcontext
from functools import cache
from typing import Any

from langsmith import Client, RunTree, get_current_run_tree, get_tracing_context, tracing_context
from langsmith.utils import get_env_var, tracing_is_enabled

from redraft.core.errors import UsageError
from redraft.files.secrets.masking import remember_url
from redraft.models import keys
from redraft.runs.tracing import variables
from redraft.runs.tracing.outbox import Outbox
from redraft.runs.tracing.spans import Json, Span, known, provider_and_model
from redraft.runs.tracing.variables import spellings

_HIDDEN = ("INPUTS", "OUTPUTS", "METADATA")


def backend(in_graph: bool) -> "LangSmith | None":
    """Returns a LangSmith backend if the caller is tracing or tracing is turned on, or else None."""
    context = get_tracing_context()
    if context["enabled"] in (False, "local"):
        return None
    if parent := _callers_run():
        return LangSmith(parent.client, None, rootless=in_graph)
    by_variable = variables.source(spellings("TRACING_V2", "TRACING"))
    if not (context["enabled"] or (variables.langsmith_is_on() if by_variable else _configured())):
        return None
    if variables.value(*spellings("TRACING_MODE")) == "otel" and variables.otlp_is_on():
        return None
    if context["client"] or not (by_variable or context["enabled"]):
        return LangSmith(context["client"], None)
    variables.refuse_redirection(spellings("ENDPOINT"), spellings("API_KEY"))
    key_name, url = variables.source(spellings("API_KEY")), variables.value(*spellings("ENDPOINT"))
    if not (key_name or url):
        raise UsageError("LangSmith needs a key. Set LANGSMITH_API_KEY, or turn LANGSMITH_TRACING off.")
    hidden = tuple(variables.is_true(*spellings(f"HIDE_{part}")) for part in _HIDDEN)
    workspace = variables.value(*spellings("WORKSPACE_ID"))
    return LangSmith(*_own_client(url, key_name and keys.find_key(key_name), workspace, hidden))


def _configured() -> bool:
    """Says whether `langsmith.configure` turned it on, rather than a variable that the library once read."""
    return tracing_is_enabled() is True and get_env_var("TRACING_V2", get_env_var("TRACING")) != "true"


def _callers_run() -> RunTree | None:
    """Returns the innermost LangSmith run around this one, from `@traceable` or from LangChain."""
    runs = [get_current_run_tree()]
    if "langchain_core.runnables" in sys.modules:
        runs.append(RunTree.from_runnable_config(None))
    return max(filter(None, runs), key=lambda run: run.dotted_order, default=None)


@cache
def _own_client(url: str, key: str | None, workspace: str, hidden: tuple[bool, ...]) -> tuple[Client, Outbox]:
    """Makes a client and its outbox. The library's own thread would keep the process alive on a hang."""
    remember_url(url)
    errors: list[Exception] = []
    client = Client(
        url or None,
        api_key=key,
        workspace_id=workspace or None,
        hide_inputs=hidden[0],
        hide_outputs=hidden[1],
        hide_metadata=hidden[2],
        auto_batch_tracing=False,
        tracing_mode="langsmith",
        tracing_error_callback=errors.append,
    )

    def send(runs: list[RunTree]) -> bool:
        errors.clear()
        client.multipart_ingest(
            create=[run.model_dump(exclude={"child_runs"}, exclude_none=True) for run in runs]
        )
        return not errors

    complaint = "LangSmith did not take the trace. Check LANGSMITH_ENDPOINT and LANGSMITH_API_KEY."
    return client, Outbox(send, complaint, "langsmith.client")


class LangSmith:
    def __init__(self, client: Client | None, outbox: Outbox | None, *, rootless: bool = False) -> None:
        """Sends by the outbox, if any. With `rootless`, LangGraph's own run stands for redraft's."""
        self._client, self._outbox, self._rootless = client, outbox, rootless
        self._hide_errors = variables.is_true(*spellings("HIDE_OUTPUTS"))

    def begin(self, span: Span, parent: RunTree | None) -> RunTree | None:
        if span.kind == "run" and self._rootless:
            return None
        fields: Json = {
            "name": span.name,
            "run_type": "llm" if span.kind == "call" else "chain",
            "inputs": span.inputs,
        }
        if parent := parent or _callers_run():
            return parent.create_child(**fields)
        context = get_tracing_context()
        project = context["project_name"] or variables.value(*spellings("PROJECT", "SESSION"))
        return RunTree(
            **fields,
            **({"project_name": project} if project else {}),
            ls_client=self._client,
            tags=context["tags"],
            extra={"metadata": dict(context["metadata"] or {})},
        )

    def inside(self, span: Span, handle: RunTree) -> AbstractContextManager[Any]:
        if span.kind == "call":
            # A LangChain model or a wrapped client would report the same call, and its tokens, again.
            return tracing_context(enabled=False, parent=False)
        # What the user's own checks trace goes under the step, unless it would be sent by a blocking client.
        return nullcontext() if self._outbox else tracing_context(parent=handle, client=self._client)

    def end(self, span: Span, handle: RunTree | None) -> None:
        if handle is None:
            return
        outputs, metadata = _of_call(span) if span.kind == "call" else (span.outputs, {})
        error = span.error if self._hide_errors else span.error and (span.message or span.error)
        handle.end(outputs=outputs, error=error, metadata=span.facts | metadata)
        if self._outbox:
            self._outbox.put(handle)
        else:
            handle.post()


def _of_call(span: Span) -> tuple[Json, Json]:
    """Returns a call's outputs and metadata. Usage is in both, as either may be hidden."""
    call, settings = span.call, span.run.settings
    usage = call.usage
    counts = known(
        input_tokens=usage.input_tokens,
        output_tokens=usage.output_tokens,
        input_token_details=known(cache_read=usage.cached_tokens) or None,
        output_token_details=known(reasoning=usage.reasoning_tokens) or None,
        total_cost=usage.cost,
    )
    if usage.input_tokens is not None and usage.output_tokens is not None:
        counts["total_tokens"] = usage.input_tokens + usage.output_tokens
    choice = {"message": {"role": "assistant", "content": span.outputs["text"]}, "finish_reason": call.finish}
    provider, model = provider_and_model(span.run, call)
    metadata = known(
        ls_provider=provider,
        ls_model_name=model,
        ls_model_type="chat",
        ls_temperature=settings.temperature,
        ls_max_tokens=settings.max_tokens,
        usage_metadata=counts or None,
    )
    return known(choices=[choice], usage_metadata=counts or None), metadata
