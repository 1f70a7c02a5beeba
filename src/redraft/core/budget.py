"""Budgets: whether the next call may be made, and how long its reply may be."""

from collections.abc import Iterable

from redraft.core import window
from redraft.core.calls import Call, Message, Request
from redraft.core.errors import UsageError
from redraft.core.protocols import Model
from redraft.core.record import Run

# Less room than this buys a fragment, not an answer.
SHORTEST_REPLY = 32
# Services reject an output limit beyond their model's own, however much budget is left.
LONGEST_REPLY = 16_384


class Spent(Exception):
    """A budget leaves no room for the call. The argument is the budget's option."""


class TooSmall(UsageError):
    """This is a budget that does not pay for a run's first call."""

    def __init__(self, option: str) -> None:
        super().__init__(f"{option} is too small for even the first call. Raise it.")
        self.option = option


def prompt_tokens(messages: Iterable[Message]) -> int:
    """Estimates the tokens of a prompt, with a few for the framing of each message."""
    return sum(window.tokens(message.content) + 8 for message in messages)


def tokens_of(call: Call) -> tuple[int, int]:
    """Returns a call's input and output tokens, estimated where the service did not report them."""
    usage = call.usage
    return (
        prompt_tokens(call.messages) if usage.input_tokens is None else usage.input_tokens,
        window.tokens(call.reply) if usage.output_tokens is None else usage.output_tokens,
    )


def cost_of(call: Call, model: Model) -> float:
    """Returns the dollars that a call counts for against a cost limit: its cost, or else an estimate."""
    return (model.price(*tokens_of(call)) or 0.0) if call.usage.cost is None else call.usage.cost


def output_limit(run: Run, model: Model, request: Request, usd_spent: float) -> int | None:
    """Returns the most tokens that the reply may have. Raises Spent if the call cannot be afforded."""
    settings = run.settings
    if settings.budget_tokens is None and settings.budget_usd is None:
        return settings.max_tokens
    prompt = prompt_tokens(request.messages)
    rooms: dict[str, float] = {}
    if settings.budget_tokens is not None:
        rooms["--budget-tokens"] = settings.budget_tokens - sum(sum(tokens_of(c)) for c in run.calls) - prompt
    if settings.budget_usd is not None:
        left = settings.budget_usd - usd_spent
        reading, writing = model.price(prompt, 0), model.price(0, 1000)
        if reading is not None and writing:
            rooms["--budget-usd"] = (left - reading) / writing * 1000
        elif left <= 0 and writing is None:
            raise Spent("--budget-usd")
    for option, room in rooms.items():
        if room < min(SHORTEST_REPLY, settings.max_tokens or SHORTEST_REPLY):
            raise Spent(option)
    if not rooms:
        return settings.max_tokens
    ceiling = settings.max_tokens or min(LONGEST_REPLY, max(window.size(run) - prompt, SHORTEST_REPLY))
    return int(min(ceiling, *rooms.values()))


def seconds_left(run: Run) -> float | None:
    return None if run.settings.budget_seconds is None else run.settings.budget_seconds - run.seconds


def warnings_for(run: Run, call: Call) -> tuple[str, ...]:
    """Returns the warnings that are due when a call, not yet in the record, leaves a budget in doubt."""
    usage, found = call.usage, []
    if run.settings.budget_usd is not None and usage.cost is None:
        found.append(
            f"--budget-usd cannot be enforced: the cost of calls to {call.model} is unknown. "
            "Use --budget-tokens instead."
        )
    elif (limit := run.settings.budget_usd) is not None and (run.usage.cost or 0) + (usage.cost or 0) > limit:
        found.append(
            f"--budget-usd was passed: a call to {call.model} cost more than could be known beforehand. "
            "Add --max-tokens to bound each call."
        )
    if run.settings.budget_tokens is not None and None in (usage.input_tokens, usage.output_tokens):
        found.append(f"{call.model} reports no token counts, so --budget-tokens is held to an estimate.")
    return tuple(found)
