"""Model calls: what is sent, what comes back, and what it cost."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Literal

from redraft.core.frozen import Frozen
from redraft.core.task import Role

FaultKind = Literal[
    "auth",  # a bad key; never retried, and it stops a whole batch
    "credit",  # spent credit; never retried, and it stops a whole batch
    "rejected",  # the service will never take this request: an unknown model, a bad parameter
    "rate_limit",  # retried after a wait
    "unavailable",  # 5xx, no connection, a stalled or broken stream; retried after a wait
    "adjusted",  # a parameter or JSON mode was refused and the model will do without; retried at once
    "overflow",  # the prompt does not fit the model's window
    "refused",  # a refusal or a content filter
    "limit",  # the output limit ran out before there was an answer
    "unreadable",  # the reply is not what was asked for; asked again, saying why
]
Finish = Literal["stop", "length", "refusal"]


class Message(Frozen):
    role: Literal["system", "user", "assistant"]
    content: str


class Usage(Frozen):
    """This counts tokens and US dollars.

    None means unknown. Output includes reasoning; input includes cached.
    """

    calls: int = 1
    input_tokens: int | None = None
    output_tokens: int | None = None
    reasoning_tokens: int | None = None
    cached_tokens: int | None = None
    cost: float | None = None
    cost_estimated: bool = False
    """Some of the cost comes from a price list, not from the provider."""
    partial: bool = False
    """Some calls' tokens or cost are unknown, so the totals are a lower bound."""


def total(usages: Iterable[Usage]) -> Usage:
    """Adds up usages. A sum is None if no part knows it, and is marked partial if only some do."""
    parts = list(usages)
    sums: dict[str, Any] = {}
    for name in ("input_tokens", "output_tokens", "reasoning_tokens", "cached_tokens", "cost"):
        known = [value for part in parts if (value := getattr(part, name)) is not None]
        sums[name] = sum(known) if known else None
    if not parts:
        sums.update(input_tokens=0, output_tokens=0, cost=0.0)
    partial = any(
        part.partial
        or part.input_tokens is None
        or part.output_tokens is None
        or (part.cost is None and sums["cost"] is not None and part.input_tokens + part.output_tokens > 0)
        for part in parts
    )
    if partial:
        # A refused request is known to be free, but that says nothing of the calls that were not.
        sums = {name: value or None for name, value in sums.items()}
    return Usage(
        calls=sum(part.calls for part in parts),
        cost_estimated=any(part.cost_estimated for part in parts),
        partial=partial,
        **sums,
    )


class Fault(Frozen):
    kind: FaultKind
    message: str
    """This is one line for the user: the cause and the remedy. It never holds a key."""
    retry_after: float | None = None
    window: int | None = None
    """For an overflow, this is the window in tokens, if the service named it."""
    timed_out: bool = False
    """The service fell silent, and the whole wait for it was spent."""


@dataclass(frozen=True, slots=True)
class Request:
    step: str
    messages: tuple[Message, ...]
    schema: dict[str, Any] | None = None
    """This is a JSON Schema for the reply. The messages describe the shape too, so a model may ignore it."""
    users_schema: bool = False
    """The schema is the user's own, so it is always sent, and its bounds are never tightened."""
    max_tokens: int | None = None
    """This is the user's or the budget's limit. With None, no limit is sent."""
    expected_tokens: int = 1024
    """This is more than a sound reply needs, for an engine that must always have a limit."""
    temperature: float | None = None
    reasoning_effort: str | None = None
    seed: int | None = None
    fresh: bool = False
    """This is another try at a draft, which should not come out the same."""
    code: bool = False
    """A code block and one sentence are asked for, so whatever follows them can be dropped."""
    own_words: bool = False
    """This is new prose that need not repeat words of its prompt, so an engine may discourage repeating."""
    avoid: tuple[str, ...] = ()
    """These are words and marks that the prompt forbids, for an engine that can keep them out of the
    reply.
    """
    note: str = ""
    """For a profile with `adds_note`, this is what the appended `<note>` must be about."""
    choices: tuple[str, ...] = ()
    """For a profile with `odds`: the reply is one of these, as a single token."""
    shared_ends: tuple[int, ...] = ()
    """This is where the start that other calls of the run repeat ends, as rising offsets into the last
    message.

    The system message is always shared. The first offset ends the brief, and a second one ends the draft.
    A provider that must be told what to cache is told these places.
    """


@dataclass(frozen=True, slots=True)
class Reply:
    """This is the outcome of one request. A failure is a reply too, since it may have been paid for."""

    text: str = ""
    finish: Finish = "stop"
    usage: Usage | None = None
    """This is None when unknown. A request turned away before any work has zero tokens and no cost."""
    fault: Fault | None = None
    raw: Any = None
    """This is the response body as JSON data; for a stream, the chunks merged into that shape."""
    warnings: tuple[str, ...] = ()
    odds: Mapping[str, float] | None = None
    """This is the probability of each of the request's `choices`. They add up to 1."""


class Call(Frozen):
    """This is one request to a model. Retries are calls of their own."""

    step: str
    role: Role
    model: str
    version: int | None = None
    """This is the index of the version that it wrote or was about."""
    status: Literal["pending", "ok", "failed", "interrupted"] = "pending"
    messages: tuple[Message, ...] = ()
    reply: str = ""
    """This is the text as it came, before any extraction."""
    raw: Any = None
    finish: Finish | None = None
    fault: Fault | None = None
    usage: Usage
    seconds: float = 0.0
