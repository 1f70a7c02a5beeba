"""Reading a request for a chat completion."""

import json
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, Field

from redraft.core.errors import did_you_mean
from redraft.frontends.server.error_responses import ApiError, invalid
from redraft.frontends.server.run_request import Material, RunRequest, StrictBody, read_object, validated
from redraft.loop.recipes import BUILT_IN

MODELS = {f"redraft/{recipe}": recipe for recipe in BUILT_IN}

# Each would change the form of the answer, so it is refused unless it has a value that asks for nothing.
_UNSUPPORTED: dict[str, tuple[object, ...]] = {
    "tool_choice": ("none", "auto"),
    "function_call": ("none", "auto"),
    "n": (1,),
    "logprobs": (False,),
    "top_logprobs": (0,),
    "modalities": (["text"],),
    "audio": (),
    "prediction": (),
    "web_search_options": (),
}
# Clients send these unasked. They are not passed on, and the receipt says so unless they are neutral.
_HINTS: dict[str, object] = {
    "top_p": 1,
    "top_k": 0,
    "frequency_penalty": 0,
    "presence_penalty": 0,
    "reasoning_effort": None,
    "verbosity": None,
    "logit_bias": {},
    # A model that is offered tools may always answer in words. Forcing one is refused, above.
    "tools": [],
    "functions": [],
}
_BOOKKEEPING = (
    "user",
    "metadata",
    "store",
    "service_tier",
    "safety_identifier",
    "prompt_cache_key",
    "prompt_cache_retention",
    "parallel_tool_calls",
)


def _text_of(content: object) -> object:
    """Returns a message's content as one text. Raises ValueError for a part that is not text."""
    if not isinstance(content, list):
        return "" if content is None else content
    texts = [
        part.get("text") if isinstance(part, dict) and part.get("type") == "text" else 0 for part in content
    ]
    if not all(isinstance(text, str) for text in texts):
        raise ValueError("Only text parts are supported, not images, audio or files. Send text")
    return "\n".join(map(str, texts))


def _listed(stop: object) -> object:
    return [stop] if isinstance(stop, str) else stop


def _no_calls(calls: object) -> None:
    if calls:
        raise ValueError("Tool calls are not supported. Leave them out")


class _ChatMessage(BaseModel):
    role: Literal["system", "developer", "user", "assistant"]
    content: Annotated[str, BeforeValidator(_text_of)] = ""
    tool_calls: Annotated[None, BeforeValidator(_no_calls)] = None
    function_call: Annotated[None, BeforeValidator(_no_calls)] = None


class _StreamOptions(BaseModel):
    include_usage: bool | None = None


class _NamedSchema(BaseModel):
    body: dict[str, Any] = Field(alias="schema")


class _ResponseFormat(BaseModel):
    type: Literal["text", "json_object", "json_schema"]
    json_schema: _NamedSchema | None = None

    def rules(self) -> list[str]:
        """Returns the rules that hold a reply to this format."""
        if self.type != "json_schema":
            return ["json"] if self.type == "json_object" else []
        if self.json_schema is None:
            raise invalid("response_format.json_schema is missing. Give the schema.", "response_format")
        return [f"json-schema={json.dumps(self.json_schema.body, ensure_ascii=False)}"]


class ChatRequest(StrictBody):
    model: str
    messages: list[_ChatMessage] = Field(min_length=1, fail_fast=True)
    stream: bool = False
    stream_options: _StreamOptions = _StreamOptions()
    temperature: float | None = Field(default=None, ge=0, le=2)
    seed: int | None = None
    max_tokens: int | None = Field(default=None, ge=1, lt=2**63)
    max_completion_tokens: int | None = Field(default=None, ge=1, lt=2**63)
    stop: Annotated[list[str], BeforeValidator(_listed)] = Field(default=[], max_length=16)
    response_format: _ResponseFormat = _ResponseFormat(type="text")
    redraft: Material = Material()

    def before_stop(self, text: str) -> str:
        """Returns the text up to the first of the client's stop sequences."""
        places = (text.find(stop) for stop in self.stop if stop)
        return text[: min((place for place in places if place >= 0), default=None)]


def read_chat(body: bytes) -> tuple[ChatRequest, RunRequest]:
    """Reads a chat completion's body, refusing what is not supported, and returns the run
    that it asks for.
    """
    data = read_object(body)
    for name, harmless in _UNSUPPORTED.items():
        if name in data and data.pop(name) not in harmless:
            raise ApiError(400, "unsupported_parameter", f"{name} is not supported. Leave it out.", name)
    unused = [name for name, neutral in _HINTS.items() if data.pop(name, neutral) != neutral]
    chat = validated(ChatRequest, {name: value for name, value in data.items() if name not in _BOOKKEEPING})
    request, conversation = _split(chat.messages)
    rules = [*chat.redraft.require, *chat.response_format.rules()]
    return chat, RunRequest(
        request,
        recipe_of(chat.model),
        chat.redraft.model_copy(update={"require": rules}),
        conversation,
        temperature=chat.temperature,
        # OpenAI's seeds may be negative, and redraft's may not.
        seed=None if chat.seed is None else chat.seed % 2**62,
        max_tokens=chat.max_completion_tokens or chat.max_tokens,
        warnings=tuple(f"{name} was ignored: the server does not pass it on." for name in unused),
    )


def recipe_of(model: str) -> str:
    """Returns the recipe that a model's name, such as `redraft/code`, stands for. An unknown one is a 404."""
    if model not in MODELS:
        name = model[:80]
        message = f"There is no model '{name}'.{did_you_mean(name, MODELS)} Use one of {', '.join(MODELS)}."
        raise ApiError(404, "model_not_found", message, "model")
    return MODELS[model]


def _split(messages: list[_ChatMessage]) -> tuple[str, str]:
    """Returns the user's last message, and all the others as one conversation."""
    turns = [message for message in messages if message.role in ("user", "assistant")]
    if not turns or turns[-1].role != "user":
        raise invalid("The messages must end with the user's, which is the request. Add one.", "messages")
    others = (message for message in messages if message is not turns[-1] and message.content.strip())
    return turns[-1].content, "\n\n".join(f"{message.role}: {message.content}" for message in others)
