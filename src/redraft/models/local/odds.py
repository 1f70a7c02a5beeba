"""A choice made in one token, and how likely the model found each answer."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

# The odds are the model's own, from before temperature and sampling.
ONE_TOKEN = {"max_tokens": 1, "stream": False, "logprobs": True, "top_logprobs": 64}


def odds_of(choices: Sequence[str], tokens: Iterable[Mapping[str, Any]]) -> dict[str, float]:
    """Returns each choice's share of the first token's odds, or nothing if no likely token begins one."""
    weights = dict.fromkeys(choices, 0.0)
    for token in tokens:
        word = token["token"].strip().casefold()
        begun = [choice for choice in choices if word and choice.casefold().startswith(word)]
        meant = [choice for choice in begun if choice.casefold() == word] or begun
        if len(meant) == 1:
            weights[meant[0]] += math.exp(token["logprob"])
    whole = sum(weights.values())
    return {choice: weight / whole for choice, weight in weights.items()} if whole else {}
