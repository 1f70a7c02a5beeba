"""What every rule has: a name, an instruction for the model, and a test."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import NamedTuple

from redraft.core.evidence import Failure, Finding, Kind

MOST_QUOTES = 10


class Result(NamedTuple):
    shortfall: float
    """This is 0 when the rule holds."""
    detail: str
    value: float | None = None
    quotes: tuple[str, ...] = ()
    failure: Failure | None = None
    order: str = ""

    def ordering(self, order: str) -> "Result":
        """Returns the same result, with its detail ending in what a reviser must do about it."""
        return self._replace(detail=f"{self.detail}: {order}", order=f": {order}")


@dataclass(frozen=True)
class Rule(ABC):
    origin: str | None = field(default=None, kw_only=True, compare=False)
    """These are the words of the request that it was read from."""

    @property
    @abstractmethod
    def name(self) -> str: ...

    @property
    @abstractmethod
    def instruction(self) -> str: ...

    @abstractmethod
    def test(self, text: str) -> Result: ...

    @property
    def wanted(self) -> tuple[str, ...]:
        """Lists the phrases that a text must include somewhere."""
        return ()

    @property
    def banned(self) -> tuple[str, ...]:
        """Lists the words or marks that can never stand in a text that passes."""
        return ()

    @property
    def kind(self) -> Kind | None:
        return None

    def check(self, text: str) -> Finding:
        """Tests a text against the rule, and reports that as a finding."""
        result = self.test(text)
        return Finding(
            check=self.name,
            status="fail" if result.shortfall else "pass",
            shortfall=result.shortfall,
            detail=result.detail,
            order=result.order,
            kind=self.kind,
            failure=result.failure,
            value=result.value,
            origin=self.origin,
            quotes=tuple(dict.fromkeys(result.quotes))[:MOST_QUOTES],
        )

    def __str__(self) -> str:
        return self.name


def distance(count: int, low: int, high: int | None) -> float:
    """Returns how far a count is outside its range: 0 inside, towards 1 further off."""
    if high is not None and count > high:
        return (count - high) / (count if high else count + 1)
    return (low - count) / low if count < low else 0.0


def span(low: int, high: int | None) -> str:
    """Words a range of counts, as in "at least 3" or "2 to 5"."""
    if high is None:
        return f"at least {low:,}"
    if low == high:
        return f"exactly {low:,}"
    return f"{low:,} to {high:,}" if low else f"at most {high:,}"


def excerpt(text: str, length: int = 60) -> str:
    """Returns one short line of a text, for a message."""
    line = " ".join(text[: length * 4].split())
    return line if len(line) <= length else line[: length - 1] + "…"
