"""A LangChain chat model as a `Model`.

It is dressed as an SDK client, so its time limits, faults, prices and redaction are a hosted model's.
"""

from collections.abc import AsyncIterator, Iterator
from typing import Any

from langchain_core.runnables import RunnableSequence
from pydantic import SecretStr

from redraft.core.errors import UsageError
from redraft.core.protocols import Model
from redraft.files.secrets.masking import remember
from redraft.models.clients import ClientTransport
from redraft.models.hosted import HostedModel
from redraft.models.langchain_replies import Json, ReplyConverter
from redraft.models.parameters import limit_of
from redraft.models.providers import Endpoint

# Models that spell the output limit so read their settings from fields, not from a call's keywords.
_LIMIT_FIELDS = ("max_output_tokens", "num_predict", "max_new_tokens")
_SETTINGS = ("temperature", "seed", "reasoning_effort", "max_tokens", "max_completion_tokens")


class _LangChainEndpoint(Endpoint):
    @property
    def title(self) -> str:
        return "The LangChain model"


def from_langchain(runnable: Any) -> Model:
    """Wraps a LangChain chat model as one of redraft's models."""
    if isinstance(_innermost(runnable), RunnableSequence):
        raise UsageError("A chain can hide that a reply was cut off. Pass the chat model itself as model=.")
    client = _Client(runnable)
    transport, chat = ClientTransport(client), client.model
    names = (getattr(chat, field, None) for field in ("model_name", "model", "model_id"))
    name = next((name for name in names if name and isinstance(name, str)), type(chat).__name__)
    url = transport.endpoint.url if client.base_url else f"langchain://{type(chat).__name__}"
    model = HostedModel(
        f"langchain:{name}", name, _LangChainEndpoint(url, key_name="the model's api_key"), transport
    )
    model.window = model.window or (getattr(chat, "profile", None) or {}).get("max_input_tokens")
    return model


class _Client:
    """This is as much of `openai.OpenAI` as `ClientTransport` uses."""

    def __init__(self, runnable: Any) -> None:
        self.chat = self.completions = self
        self._runnable, self.model = runnable, _innermost(runnable)
        # A model's async client belongs to the first event loop that used it, and each `redraft.run` has a
        # new loop. So the sync side is called, on a thread, unless only the async side was set up.
        own, other = getattr(self.model, "client", None), getattr(self.model, "async_client", None)
        self._async_only = bool(other and not own) or bool(
            getattr(self.model, "http_async_client", None) and not getattr(self.model, "http_client", None)
        )
        self._is_openai = any(kind.__name__ == "BaseChatOpenAI" for kind in type(self.model).__mro__)
        root = getattr(self.model, "root_async_client" if self._async_only else "root_client", None)
        holder = (other if self._async_only else own) if self._is_openai else self.model
        # Some models, such as Nebius's, offer no public way to their client.
        self._client = root or getattr(holder, "_client", None)
        """This is the SDK's client.

        The transport turns its retries off, as the loop makes and records its own.
        """
        self.base_url = str(getattr(self._client, "base_url", ""))
        for model in (self.model, *map(_innermost, getattr(runnable, "fallbacks", ()))):
            for value in vars(model).values():
                if isinstance(value, SecretStr):
                    remember(value.get_secret_value().strip())

    def __getattr__(self, name: str) -> Any:
        """Gives the SDK client's attributes, among which the transport looks for keys to redact."""
        return getattr(self._client, name)

    def create(self, **body: Any) -> Any:
        """Answers a chat completion's request through the LangChain model, as an SDK client would."""
        messages = [(message["role"], message["content"]) for message in body["messages"]]
        runnable, keywords = self._configured(body)
        reader, stream = (
            ReplyConverter(openai=self._is_openai, limit=limit_of(body)),
            bool(body.get("stream")),
        )
        if not self._async_only:
            try:
                if not stream:
                    return reader.whole(runnable.invoke(messages, **keywords))
                chunks = runnable.stream(messages, **keywords)
                # The request is sent for the first chunk, which must happen while retries are off.
                return _read(reader, next(chunks, ""), chunks)
            except NotImplementedError:
                self._async_only = True
            except Exception as error:
                return reader.failure(error)
        return _awaited(runnable, messages, keywords, reader, stream)

    def _configured(self, body: Json) -> tuple[Any, Json]:
        """Returns the model and the keywords that carry the request's settings.

        The user's own is not changed.
        """
        model, runnable = self.model, self._runnable
        keywords = {name: body[name] for name in _SETTINGS if name in body}
        fields = getattr(type(model), "model_fields", {})
        field = next((name for name in _LIMIT_FIELDS if name in fields), "max_tokens")
        bound = getattr(runnable, "kwargs", {})
        keywords = _with_limit(keywords, field, bound.get(field) or getattr(model, field, None))
        if field != "max_tokens":
            changes = {name: keywords.pop(name) for name in list(keywords) if name in fields}
            runnable = _changed(runnable, changes) if changes else runnable
        if self._is_openai and not getattr(model, "use_responses_api", None):
            # Also for a call that is not streamed here, since a graph's "messages" mode makes it so.
            if "stream_options" in body or not ("stream" in body or "stream_usage" in model.model_fields_set):
                runnable = _changed(runnable, {"stream_usage": True})
            if "response_format" in body:
                # As a keyword it would select the SDK's parser, which loses the usage of a cut-off reply.
                extra = bound.get("extra_body") or model.extra_body or {}
                keywords["extra_body"] = {**extra, "response_format": body["response_format"]}
        if self._is_openai and self._async_only:
            # A kept connection would belong to this event loop, and break the model's next use.
            keywords["extra_headers"] = {**bound.get("extra_headers", {}), "Connection": "close"}
        return runnable, keywords


def _with_limit(keywords: Json, field: str, own: object) -> Json:
    """Returns the keywords with the output limit under the model's name for it, and at most its own."""
    keywords = dict(keywords)
    for name in keywords.keys() & {"max_tokens", "max_completion_tokens"}:
        limit = keywords.pop(name)
        if isinstance(own, int) and own > 0:
            limit = min(limit, own)
        keywords[name if field == "max_tokens" else field] = limit
    return keywords


def _wrapper_field(runnable: Any) -> str | None:
    """Names the field in which `bind`, `with_config`, `with_retry` and `with_fallbacks` keep the model."""
    fields = getattr(type(runnable), "model_fields", {})
    return next((name for name in ("bound", "runnable") if name in fields), None)


def _innermost(runnable: Any) -> Any:
    field = _wrapper_field(runnable)
    return _innermost(getattr(runnable, field)) if field else runnable


def _changed(runnable: Any, changes: Json) -> Any:
    """Returns a copy of a LangChain runnable whose innermost model has these fields changed."""
    field = _wrapper_field(runnable)
    return runnable.model_copy(
        update={field: _changed(getattr(runnable, field), changes)} if field else changes
    )


def _read(reader: ReplyConverter, first: Any, rest: Iterator[Any]) -> Iterator[Json]:
    """Yields a LangChain stream as a completion's chunks, ending with its usage or its error."""
    try:
        yield reader.piece(first)
        yield from map(reader.piece, rest)
        yield reader.end()
    except Exception as error:
        yield reader.failure(error)


async def _awaited(runnable: Any, messages: Any, keywords: Json, reader: ReplyConverter, stream: bool) -> Any:
    """Calls a model's async side, and returns its whole reply or a stream of its chunks."""
    try:
        if not stream:
            return reader.whole(await runnable.ainvoke(messages, **keywords))
        chunks = runnable.astream(messages, **keywords)
        return _aread(reader, await anext(chunks, ""), chunks)
    except Exception as error:
        return reader.failure(error)


async def _aread(reader: ReplyConverter, first: Any, rest: AsyncIterator[Any]) -> AsyncIterator[Json]:
    """Yields an async LangChain stream as a completion's chunks, ending with its usage or its error."""
    try:
        yield reader.piece(first)
        async for chunk in rest:
            yield reader.piece(chunk)
        yield reader.end()
    except Exception as error:
        yield reader.failure(error)
