"""Spans by OpenTelemetry's GenAI conventions: to the application's provider, or else over OTLP."""

import json
from collections.abc import Iterator
from contextlib import AbstractContextManager
from functools import cache
from typing import Any
from urllib.parse import urlsplit

from opentelemetry import trace

from redraft.core.errors import UsageError
from redraft.files.secrets.masking import MARK, remember, remember_url
from redraft.loop.actions import ACTIONS
from redraft.models.body import as_dict
from redraft.runs.tracing import variables
from redraft.runs.tracing.outbox import Outbox
from redraft.runs.tracing.spans import Json, Span, known, provider_and_model

_HEADERS = ("OTEL_EXPORTER_OTLP_TRACES_HEADERS", "OTEL_EXPORTER_OTLP_HEADERS")
_CONTENT = "OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT"
_PROVIDER_NAMES = {"gemini": "gcp.gemini"}


def backend(in_graph: bool) -> "OpenTelemetry | None":
    """Returns a backend on the application's tracer provider, or on OTLP if that is turned on."""
    provider = trace.get_tracer_provider()
    if not isinstance(provider, trace.ProxyTracerProvider | trace.NoOpTracerProvider):
        return OpenTelemetry(provider)
    if not variables.otlp_is_on():
        return None
    if variables.value("OTEL_EXPORTER_OTLP_TRACES_PROTOCOL", "OTEL_EXPORTER_OTLP_PROTOCOL") == "grpc":
        raise UsageError("Spans are sent over HTTP, not gRPC. Use the collector's http/protobuf endpoint.")
    variables.refuse_redirection(variables.OTLP_ENDPOINTS, _HEADERS)
    url = variables.value(*variables.OTLP_ENDPOINTS)
    if variables.source(variables.OTLP_ENDPOINTS) == "OTEL_EXPORTER_OTLP_ENDPOINT":
        url = f"{url.rstrip('/')}/v1/traces"
    return OpenTelemetry(_own_provider(url, variables.value(*_HEADERS), variables.value("OTEL_SERVICE_NAME")))


@cache
def _own_provider(url: str, headers: str, service: str) -> trace.TracerProvider:
    """Makes a tracer provider that exports over OTLP. The global one is left for the application to set."""
    from opentelemetry.exporter.otlp.proto.http import trace_exporter
    from opentelemetry.sdk.resources import Resource
    from opentelemetry.sdk.trace import ReadableSpan, SpanProcessor, TracerProvider
    from opentelemetry.sdk.trace.export import SpanExportResult
    from opentelemetry.util.re import parse_env_headers

    remember_url(url)
    parsed = dict(parse_env_headers(headers, liberal=True))
    for name, value in parsed.items():
        if any(word in name for word in ("auth", "key", "token", "secret")):
            remember(value.rpartition(" ")[2])
    exporter = trace_exporter.OTLPSpanExporter(url or None, headers=parsed)
    outbox = Outbox(
        lambda spans: exporter.export(spans) is SpanExportResult.SUCCESS,
        "The OpenTelemetry collector did not take the spans. Check OTEL_EXPORTER_OTLP_ENDPOINT.",
        trace_exporter.__name__,
    )

    class ToOutbox(SpanProcessor):
        def on_end(self, span: ReadableSpan) -> None:
            outbox.put(span)

    resource = Resource.create()
    if service or str(resource.attributes["service.name"]).startswith("unknown_service"):
        resource = resource.merge(Resource({"service.name": service or "redraft"}))
    provider = TracerProvider(resource=resource, shutdown_on_exit=False)
    provider.add_span_processor(ToOutbox())
    return provider


class OpenTelemetry:
    def __init__(self, provider: trace.TracerProvider) -> None:
        self._tracer = provider.get_tracer("redraft")
        self._content = variables.is_true(_CONTENT) or variables.value(_CONTENT).lower().startswith("span_")

    def begin(self, span: Span, parent: trace.Span | None) -> trace.Span:
        name, kind, attributes = span.name, trace.SpanKind.INTERNAL, {}
        if span.kind == "run":
            name = "invoke_agent redraft"
            attributes = {"gen_ai.operation.name": "invoke_agent", "gen_ai.agent.name": "redraft"}
        elif span.kind == "call":
            attributes = known(**_request_attributes(span))
            name, kind = f"chat {attributes['gen_ai.request.model']}", trace.SpanKind.CLIENT
        context = trace.set_span_in_context(parent) if parent else None
        return self._tracer.start_span(name, context, kind, attributes)

    def inside(self, span: Span, handle: trace.Span) -> AbstractContextManager[Any]:
        return trace.use_span(handle)

    def end(self, span: Span, handle: trace.Span) -> None:
        handle.set_attributes({f"redraft.{name}": value for name, value in span.facts.items()})
        if span.kind == "call":
            handle.set_attributes(known(**_response_attributes(span)))
        if self._content and span.kind != "step":
            handle.set_attributes(dict(_messages(span)))
        if span.error:
            handle.set_attribute("error.type", span.error)
            # A fault's message can quote the model.
            handle.set_status(trace.StatusCode.ERROR, (self._content and span.message) or span.error)
        handle.end()


def _request_attributes(span: Span) -> Json:
    settings = span.run.settings
    provider, model = provider_and_model(span.run, span.call)
    server = urlsplit((settings.base_url or "").replace(MARK, "-"))
    return {
        "gen_ai.operation.name": "chat",
        "gen_ai.provider.name": _PROVIDER_NAMES.get(provider, provider),
        "gen_ai.request.model": model,
        "gen_ai.request.temperature": None if settings.temperature is None else float(settings.temperature),
        "gen_ai.request.max_tokens": settings.max_tokens,
        "gen_ai.output.type": "json" if ACTIONS[span.call.step].structured else "text",
        "server.address": server.hostname,
        "server.port": server.port,
    }


def _response_attributes(span: Span) -> Json:
    call = span.call
    raw, usage = as_dict(call.raw), call.usage
    return {
        **{
            f"gen_ai.response.{name}": raw[name] for name in ("id", "model") if isinstance(raw.get(name), str)
        },
        "gen_ai.response.finish_reasons": call.finish and [call.finish],
        "gen_ai.usage.input_tokens": usage.input_tokens,
        "gen_ai.usage.output_tokens": usage.output_tokens,
        "gen_ai.usage.reasoning.output_tokens": usage.reasoning_tokens,
        "gen_ai.usage.cache_read.input_tokens": usage.cached_tokens,
        "redraft.cost": usage.cost,
    }


def _messages(span: Span) -> Iterator[tuple[str, str]]:
    """Yields the attributes that hold a span's input and output messages, as JSON."""

    def said(role: str, content: str) -> Json:
        return {"role": role, "parts": [{"type": "text", "content": content}]}

    sent = span.inputs.get("messages") or [{"role": "user", "content": text} for text in span.inputs.values()]
    finish = (span.call.finish if span.kind == "call" else "stop") or "error"
    reply = said("assistant", span.outputs["text"]) | {"finish_reason": finish}
    yield "gen_ai.input.messages", json.dumps([said(**message) for message in sent], ensure_ascii=False)
    yield "gen_ai.output.messages", json.dumps([reply], ensure_ascii=False)
