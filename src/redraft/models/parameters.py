"""Builds the request body, and learns from rejections what a model will not take.

Each lesson is drawn from the body that was sent and only ever narrows the next one, so calls in flight
together all learn the same thing, and the adjusting always ends. Lessons that end in a rejection all the
same were the wrong ones, and are forgotten.
"""

import re
from dataclasses import dataclass, replace
from typing import Any

from redraft.core.calls import Request
from redraft.core.errors import UsageError
from redraft.models import keys
from redraft.models.caching import caching_for
from redraft.models.faults import Complaint, kind_of, short_line
from redraft.models.providers import Endpoint
from redraft.models.schemas import as_format, unbounded

_LIMIT_NAMES = ("max_tokens", "max_completion_tokens")
_JSON_MODES = ("json_schema", "json_object", "prompt")
_SAMPLING = ("temperature", "reasoning_effort", "seed")
_LEAST_ROOM = 128
_TEMPLATE_TOKENS = 64

# How services name each thing that a request can do without.
_MENTIONS = {
    "temperature": r"temperature",
    "reasoning_effort": r"reasoning[_. ]?effort|reasoning is mandatory|support (thinking|reasoning)"
    r"|think(ing)?[ _](value|level|budget|mode)",
    "seed": r"\b(random_)?seed\b",
    "stream_options": r"stream_?options|include_usage",
    "stream": r"\bstream(ing)?\b",
    "cache": r"prompt_cache|cache_control",
    "plugins": r"\bplugins?\b",
    "response_format": r"response[_ ]?(format|schema|mime)|json[_ ](schema|object|mode)|structured[_ ]output"
    r"|\bschema\b|grammar|guided[_ ](json|decoding)",
    "limit": r"max_(completion_|output_|new_)?tokens|maxoutputtokens",
    "system": r"system (role|message|prompt)|role\W{1,3}system|with 'system'|developer instruction",
}
_UNSUPPORTED = r"unsupported|(not|n't) support|not (implemented|permitted|allowed|enabled)|no endpoints"
_OUT_OF_RANGE = (
    r"too (large|big|high)|at (most|least)|(less|greater) than|exceed|m(ax|in)imum|range|between|>|<="
)


@dataclass
class _Quirks:
    dropped: frozenset[tuple[str, str]] = frozenset()
    """These are names with their values: a model that refuses one effort may take another."""
    json_mode: int = 0
    no_bounds: bool = False
    limit_name: str | None = None
    max_output: int | None = None
    no_system: bool = False
    no_cache_marks: bool = False
    window: int | None = None
    tokens_per_character: float = 0.0
    earlier: "_Quirks | None" = None
    """This is what was known before the lessons that no accepted request has yet borne out."""


_learned: dict[tuple[str, str], _Quirks] = {}


class Parameters:
    def __init__(self, endpoint: Endpoint, model: str) -> None:
        provider, service = endpoint.provider, endpoint.service
        self._model = model
        self._preset = dict(provider.always) if provider else {}
        if provider and model == provider.default_model:
            self._preset |= provider.preset
        self._limit_name = service.limit_name if service else _LIMIT_NAMES[0]
        self._caching = caching_for(endpoint, model)
        self._quirks = _learned.setdefault((endpoint.url, model), _Quirks())
        # Claude refuses a schema with bounds, whoever serves it.
        self._takes_bounds = "claude" not in model.lower() and not (service and service.name == "anthropic")
        self._affordable: int | None = None
        """This limit is not kept for the whole process, since credit can be topped up."""
        mode = keys.setting("REDRAFT_JSON_MODE") or _JSON_MODES[0]
        if mode not in _JSON_MODES:
            raise UsageError(
                f"REDRAFT_JSON_MODE is {mode[:40]!r}. Set it to one of {', '.join(_JSON_MODES)}."
            )
        self._first_mode = _JSON_MODES.index(mode)

    def body(self, request: Request, stream: bool) -> dict[str, Any]:
        """Returns the JSON body for a request, without what this model is known to reject."""
        optional = self._preset | _sampling(request)
        if stream and not self._is_dropped("stream", True):
            optional |= {"stream": True, "stream_options": {"include_usage": True}}
        body: dict[str, Any] = {"model": self._model, "messages": self._messages(request)}
        body.update((name, value) for name, value in optional.items() if not self._is_dropped(name, value))
        if (limit := self._limit(request)) is not None:
            body[self._quirks.limit_name or self._limit_name] = limit
        mode = _JSON_MODES[max(self._first_mode, self._quirks.json_mode)]
        parts = None
        if self._caching and not self._quirks.no_cache_marks:
            body |= self._caching.options
            parts = self._caching.parts(request)
        if parts and (mode == "json_schema" or not request.users_schema):
            body["messages"][-1]["content"] = parts
            if not request.users_schema:
                # A format is cached ahead of the prompt, and each step has another one.
                return body
        if request.schema is not None and mode == "json_schema":
            bounded = self._takes_bounds and not self._quirks.no_bounds
            shape = request.schema if bounded else unbounded(request.schema)
            body["response_format"] = {"type": mode, mode: as_format(request.step, shape)}
        elif request.schema is not None and mode == "json_object":
            body["response_format"] = {"type": mode}
            if not any("json" in message.content.lower() for message in request.messages):
                # OpenAI refuses this mode unless the prompt has the word.
                body["messages"][-1]["content"] += "\n\nReply in JSON."
        return body

    def left_out(self, request: Request) -> list[str]:
        """Returns a warning for each of the user's settings that an earlier call had rejected."""
        settings = _sampling(request).items()
        return [self._dropping(name, value) for name, value in settings if self._is_dropped(name, value)]

    def adjust(self, complaint: Complaint, request: Request, sent: dict[str, Any]) -> str | None:
        """Learn from a rejection and say what will change; None if sending less would not help."""
        quirks, before = self._quirks, replace(self._quirks)
        if change := self._learn(complaint, request, sent):
            quirks.earlier = quirks.earlier or before
        elif quirks.earlier and kind_of(complaint) == "rejected":
            vars(quirks).update(vars(quirks.earlier))
        return change

    def accepted(self, request: Request, sent: dict[str, Any]) -> None:
        """Makes the lessons so far lasting, now that a request that followed them was accepted."""
        if self._quirks.earlier and sent == self.body(request, "stream" in sent):
            self._quirks.earlier = None

    def unanswered(self, sent: dict[str, Any]) -> str | None:
        """Learn from a reply that is all reasoning; None if no JSON mode can be the cause."""
        return self._step_down("gave no answer under", sent) if "response_format" in sent else None

    def _learn(self, complaint: Complaint, request: Request, sent: dict[str, Any]) -> str | None:
        """Notes what a rejection says to leave out or lower, and words that change.

        It is None if nothing helps.
        """
        kind = kind_of(complaint)
        if kind == "credit":
            return self._fit_credit(complaint, sent)
        if kind == "overflow":
            return self._fit_window(complaint, request, sent)
        if complaint.status not in (400, 422) and not complaint.says(_UNSUPPORTED):
            return None
        if kind not in ("rejected", "unavailable"):
            return None
        shape = sent.get("response_format")
        if complaint.says(r"\bm(in|ax)(Items|Length)\b|'m(in|ax)imum'") and shape != unbounded(shape):
            self._quirks.no_bounds = True
            return f"{self._model} rejected the bounds in a schema, so they are left out."
        name = _blamed(complaint, sent)
        if name == "limit":
            return self._change_limit(complaint, sent)
        if name == "response_format":
            return self._step_down("rejected", sent)
        if name == "cache":
            self._quirks.no_cache_marks = True
            return f"{self._model} rejected the marks for its prompt cache, so they are left out."
        if name == "system":
            self._quirks.no_system = True
            return f"{self._model} takes no system message, so its text opens the user's message."
        if name is not None:
            self._quirks.dropped |= {(name, repr(sent[name]))}
            return self._dropping(name, sent[name])
        return None

    def _step_down(self, trouble: str, sent: dict[str, Any]) -> str:
        """Moves to the next weaker way of asking for JSON, and words that change."""
        mode = sent["response_format"]["type"]
        self._quirks.json_mode = max(self._quirks.json_mode, _JSON_MODES.index(mode) + 1)
        instead = "with json_object" if mode == "json_schema" else "in the prompt alone"
        return f"{self._model} {trouble} response_format {mode}, so JSON is asked for {instead}."

    def _is_dropped(self, name: str, value: object) -> bool:
        return bool(self._quirks.dropped) and (name, repr(value)) in self._quirks.dropped

    def _dropping(self, name: str, value: object) -> str:
        setting = f"{name}={short_line(str(value))}" if name in _SAMPLING else name
        return f"{self._model} rejected {setting}, so it is left out."

    def _messages(self, request: Request) -> list[dict[str, str]]:
        """Returns the request's messages as JSON, with the system's text in the user's if the model needs
        that.
        """
        messages = [{"role": message.role, "content": message.content} for message in request.messages]
        while self._quirks.no_system and len(messages) > 1 and messages[0]["role"] == "system":
            system = messages.pop(0)
            messages[0]["content"] = f"{system['content']}\n\n{messages[0]['content']}"
        return messages

    def _limit(self, request: Request) -> int | None:
        """Returns the output limit to send: the request's, lowered to what the model and the credit allow."""
        limits = [limit for limit in (request.max_tokens, self._affordable) if limit is not None]
        if not limits:
            return None
        if self._quirks.max_output:
            limits.append(self._quirks.max_output)
        if self._quirks.window:
            room = self._quirks.window - int(self._quirks.tokens_per_character * _characters(request))
            limits.append(max(room - _TEMPLATE_TOKENS, _LEAST_ROOM))
        return min(limits)

    def _change_limit(self, complaint: Complaint, sent: dict[str, Any]) -> str | None:
        """Learns the largest output limit, or its other name, from a rejection, and words that change."""
        name = next(name for name in _LIMIT_NAMES if name in sent)
        if complaint.says(_OUT_OF_RANGE) and not complaint.says(r"unsupported.param|instead"):
            # Digits inside a model's name are no limit.
            numbers = re.findall(r"(?<![\w.-])\d{3,9}(?![\w-])", complaint.message)
            allowed = max((int(number) for number in numbers if int(number) < sent[name]), default=0)
            if allowed < _LEAST_ROOM or sent[name] == self._quirks.max_output:
                return None
            self._quirks.max_output = allowed - 1 if complaint.says(r"\(exclusive\)") else allowed
            return f"{self._model} writes at most {self._quirks.max_output:,} tokens a reply."
        if name != self._limit_name:
            self._quirks.limit_name = None
            return None
        self._quirks.limit_name = next(other for other in _LIMIT_NAMES if other != name)
        return f"{self._model} rejected {name}, so the limit is sent as {self._quirks.limit_name}."

    def _fit_window(self, complaint: Complaint, request: Request, sent: dict[str, Any]) -> str | None:
        """Lowers the output limit for a server that wants room for all of it, though the prompt fits."""
        limit, window, prompt = limit_of(sent), complaint.window, complaint.prompt_tokens
        if not limit or not window or not (prompt or str(limit) in complaint.message):
            return None
        if not prompt or complaint.says("at least"):
            # vLLM stops counting as soon as the sum is too large.
            prompt = max(prompt or 0, _characters(request) // 3)
        if window - prompt < min(limit, request.expected_tokens):
            return None
        self._quirks.window = window
        density = 1.05 * prompt / max(1, _characters(request))
        self._quirks.tokens_per_character = max(self._quirks.tokens_per_character, density)
        if (self._limit(request) or limit) >= limit:
            return None
        return f"The output limit is lowered to fit the window of {self._model}, {window:,} tokens."

    def _fit_credit(self, complaint: Complaint, sent: dict[str, Any]) -> str | None:
        """Lowers the output limit for OpenRouter, which wants credit for the longest reply allowed."""
        found = re.search(r"can only afford (\d{1,9})", complaint.message)
        limit = limit_of(sent)
        if not found or (limit is not None and limit <= (self._affordable or 0)):
            return None
        # Half, so that the credit which the next calls use up does not bring the error back.
        affordable = self._affordable or min(int(found[1]) // 2, 16_384)
        if affordable < 4 * _LEAST_ROOM or (limit is not None and limit <= affordable):
            return None
        self._affordable = affordable
        return f"Credit is low, so replies of {self._model} are limited to {affordable:,} tokens."


def limit_of(body: dict[str, Any]) -> int | None:
    return next((body[name] for name in _LIMIT_NAMES if name in body), None)


def _sampling(request: Request) -> dict[str, Any]:
    return {name: value for name in _SAMPLING if (value := getattr(request, name)) is not None}


def _characters(request: Request) -> int:
    return sum(len(message.content) for message in request.messages)


def _blamed(complaint: Complaint, sent: dict[str, Any]) -> str | None:
    """Returns which of the things that were sent the complaint names first."""
    present = set(sent)
    if limit_of(sent) is not None:
        present.add("limit")
    if "prompt_cache_options" in sent or isinstance(sent["messages"][-1]["content"], list):
        present.add("cache")
    if len(sent["messages"]) > 1 and sent["messages"][0]["role"] == "system":
        present.add("system")
    text = complaint.param if complaint.param and not complaint.param.endswith("role") else complaint.message
    # Models have names like "seed-1.6" and "qwen-thinking".
    text = re.sub(rf"(?<!\w){re.escape(sent['model'])}(?!\w)", "", text)
    places = {
        name: found.start()
        for name, pattern in _MENTIONS.items()
        if name in present and (found := re.search(pattern, text, re.IGNORECASE))
    }
    if "stream_options" in places or not (complaint.param or complaint.says(_UNSUPPORTED)):
        places.pop("stream", None)
    return min(places, key=places.__getitem__, default=None)
