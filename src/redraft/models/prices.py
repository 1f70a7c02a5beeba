"""What tokens cost: from a price list, and from what the provider has charged so far."""

from functools import lru_cache
from typing import TYPE_CHECKING

from redraft.core.calls import Usage
from redraft.models.providers import Endpoint

if TYPE_CHECKING:
    from genai_prices.types import ModelPrice

# Output costs between one and about eight times as much as input.
_OUTPUT_WEIGHTS = (1, 8)


class Prices:
    def __init__(self, endpoint: Endpoint, model: str) -> None:
        self._url = endpoint.provider.url if endpoint.provider else endpoint.url
        self._model = model
        self._charged = 0.0
        self._read = self._written = 0

    def bill(self, usage: Usage, cache_writes: int) -> Usage:
        """Returns the usage with the provider's own cost, or else with an estimate if there is a price."""
        read, written = usage.input_tokens, usage.output_tokens
        if read is None or written is None or read + written == 0:
            return usage
        if usage.cost is not None:
            self._charged += usage.cost
            self._read += read
            self._written += written
            return usage
        cost = self._listed(read, written, usage.cached_tokens or 0, cache_writes)
        return usage if cost is None else usage.model_copy(update={"cost": cost, "cost_estimated": True})

    def at_most(self, read: int, written: int) -> float | None:
        """Estimates the cost of so many tokens for a budget, erring on the high side."""
        costs = [] if (listed := self._listed(read, written)) is None else [listed]
        if self._read + self._written:
            costs += [
                self._charged * (read + weight * written) / (self._read + weight * self._written)
                for weight in _OUTPUT_WEIGHTS
            ]
        return max(costs, default=None)

    def _listed(self, read: int, written: int, cached: int = 0, cache_writes: int = 0) -> float | None:
        """Returns the cost of so many tokens by the price list, or None if the model is not on it."""
        price = _look_up(self._url, self._model)
        if price is None:
            return None
        from genai_prices import Usage as Tokens

        cached = min(cached, read)
        tokens = Tokens(
            input_tokens=read,
            output_tokens=written,
            cache_read_tokens=cached,
            cache_write_tokens=min(cache_writes, read - cached),
        )
        return float(price.calc_price(tokens)["total_price"])


@lru_cache(maxsize=256)
def _look_up(url: str, model: str) -> "ModelPrice | None":
    """Finds a model's price by its address, since the same name costs nothing on the user's own server."""
    if not url.startswith("https://"):
        return None
    from genai_prices import Usage as Tokens
    from genai_prices import calc_price

    try:
        return calc_price(Tokens(), model, provider_api_url=url).model_price
    except LookupError:
        return None
