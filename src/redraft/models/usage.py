"""Reads the token counts and cost that a server reported. What it left out stays unknown."""

import re
from typing import Any

from redraft.core.calls import Message, Usage
from redraft.models.body import as_dict, choice_of

NOTHING_USED = Usage(input_tokens=0, output_tokens=0)

# Each match is at least one token in any common tokenizer, give or take merged punctuation.
_TOKEN = r"[\u3040-\u9fff\uac00-\ud7af]{1,2}|[^\W\u3040-\u9fff\uac00-\ud7af]{1,16}|[^\w\s]+"
_SMALLEST_CUT_PROMPT = 1500


def read_usage(completion: Any, *, has_text: bool) -> Usage | None:
    """Returns the tokens and cost that a completion reports, or None if it reports none."""
    top = as_dict(completion)
    usage = as_dict(
        top.get("usage") or choice_of(top).get("usage") or as_dict(top.get("x_groq")).get("usage")
    )
    read = _count(usage, "prompt_tokens", "input_tokens")
    written = _count(usage, "completion_tokens", "output_tokens")
    both = _count(usage, "total_tokens")
    if both and read is not None and both - read > (written or 0):
        # Some services bill reasoning but leave it out of the completion count.
        written = both - read
    elif both and read is None and written is not None and both > written:
        read = both - written
    if has_text:
        # Servers that do not count send zeros.
        read, written = read or None, written or None
    cost = _cost(usage)
    if read is None and written is None and cost is None:
        return None
    inputs = as_dict(usage.get("prompt_tokens_details") or usage.get("input_tokens_details"))
    outputs = as_dict(usage.get("completion_tokens_details") or usage.get("output_tokens_details"))
    return Usage(
        input_tokens=read,
        output_tokens=written,
        reasoning_tokens=_count(usage | outputs, "reasoning_tokens"),
        cached_tokens=_count(usage | inputs, "cached_tokens", "prompt_cache_hit_tokens"),
        cost=cost,
    )


def cache_writes(completion: Any) -> int:
    details = as_dict(as_dict(as_dict(completion).get("usage")).get("prompt_tokens_details"))
    return _count(details, "cache_write_tokens") or 0


def was_shortened(messages: tuple[Message, ...], usage: Usage) -> bool:
    """Says whether the server counted far fewer tokens than the prompt can possibly have."""
    counted = usage.input_tokens or 0
    if (usage.cached_tokens or 0) > counted:
        counted += usage.cached_tokens or 0
    if not counted or sum(len(message.content) for message in messages) < 2 * _SMALLEST_CUT_PROMPT:
        return False
    text = "\n".join(message.content for message in messages)
    if text.isascii() and counted * 5 > len(text):
        return False
    least = len(re.findall(_TOKEN, text))
    return least >= _SMALLEST_CUT_PROMPT and counted < 0.7 * least


def amount(value: Any) -> float | None:
    """Returns a value as a sane quantity, which some servers write as a string, or else None."""
    if isinstance(value, bool) or not isinstance(value, int | float | str):
        return None
    try:
        number = float(value)
    except (ValueError, OverflowError):
        return None
    return number if 0 <= number < 1e12 else None


def _count(usage: dict[str, Any], *names: str) -> int | None:
    """Returns the first of these fields that holds a quantity, as a whole number."""
    for name in names:
        if (number := amount(usage.get(name))) is not None:
            return int(number)
    return None


def _cost(usage: dict[str, Any]) -> float | None:
    """Returns the dollars that a provider reports for a call, if it reports any."""
    cost = usage.get("cost")
    cost = amount(cost.get("total_cost") if isinstance(cost, dict) else cost)
    if cost is not None and usage.get("is_byok"):
        # With the user's own upstream key, OpenRouter's figure is only its fee.
        cost += amount(as_dict(usage.get("cost_details")).get("upstream_inference_cost")) or 0
    return cost
