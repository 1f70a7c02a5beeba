"""Tells a service where the start that a run's prompts share ends, if it caches only what is marked.

Other services find a shared start by themselves. Anthropic's own compatible endpoint has no cache.
"""

import re
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

from redraft.core import window
from redraft.core.calls import Request
from redraft.models.providers import Endpoint

# No service caches a shorter start.
_FEWEST_TOKENS = 1024
_FIRST_GPT_WITH_BREAKPOINTS = (5, 6)
# Without this, OpenAI also writes the whole of each prompt to the cache, at a premium, and never reads it.
_MARKED_ONLY = {"prompt_cache_options": {"mode": "explicit"}}


@dataclass(frozen=True, slots=True)
class Caching:
    mark: dict[str, Any]
    """This is what is added to a part of a message to say that a shared start ends with it."""
    options: dict[str, Any] = field(default_factory=dict)
    """This is what is added to every request."""

    def parts(self, request: Request) -> list[dict[str, Any]] | None:
        """Returns the last message in marked parts, or None if it shares too little to be cached."""
        text = request.messages[-1].content
        ends = [end for end in request.shared_ends if window.tokens(text[:end]) >= _FEWEST_TOKENS]
        if not ends:
            return None
        parts = [
            {"type": "text", "text": text[start:end], **self.mark} for start, end in pairwise([0, *ends])
        ]
        if rest := text[ends[-1] :]:
            parts.append({"type": "text", "text": rest})
        return parts


def caching_for(endpoint: Endpoint, model: str) -> Caching | None:
    """Returns how this model's service wants a shared start marked, or None if it takes no marks."""
    service = endpoint.service.name if endpoint.service else ""
    if service in ("openai", "openrouter") and _gpt_version(model) >= _FIRST_GPT_WITH_BREAKPOINTS:
        return Caching({"prompt_cache_breakpoint": {"mode": "explicit"}}, _MARKED_ONLY)
    if service == "openrouter" and model.startswith("anthropic/"):
        return Caching({"cache_control": {"type": "ephemeral"}})
    return None


def _gpt_version(model: str) -> tuple[int, int]:
    found = re.match(r"(?:openai/)?gpt-(\d+)(?:\.(\d+))?", model)
    return (int(found[1]), int(found[2] or 0)) if found else (0, 0)
