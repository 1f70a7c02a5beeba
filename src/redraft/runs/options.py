"""The keywords of the public functions, and the checking of those that steer the loop."""

import math
import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypedDict

from pydantic import BaseModel

from redraft.core.errors import UsageError, did_you_mean
from redraft.core.task import Settings
from redraft.runs.checks.custom import CheckFunction

Text = str | os.PathLike[str]
"""A `str` is the text itself; a `Path` is a file that holds it."""

MOST_ROUNDS = 100


class EvidenceOptions(TypedDict, total=False):
    recipe: str | os.PathLike[str] | None
    prompts: Mapping[str, str] | None
    guide: Text | None
    function: str | None
    source: Text | Sequence[Text] | None
    tests: Text | Sequence[Text] | None
    require: str | Sequence[str] | None
    checks: CheckFunction | Sequence[CheckFunction] | None
    schema: type[BaseModel] | None
    check_command: str | Sequence[str] | None
    test_command: str | Sequence[str] | None
    test_timeout: float | None
    bench: str | Sequence[str] | None
    python: str | os.PathLike[str] | None
    unconfined: bool
    infer: bool
    encoding: str | None


class CallOptions(TypedDict, total=False):
    client: object
    base_url: str | None
    temperature: float | None
    reasoning_effort: str | None
    seed: int | None
    max_tokens: int | None


class ModelOptions(CallOptions, total=False):
    model: object
    critic_model: object
    reviser_model: object
    judge_model: object


class BudgetOptions(TypedDict, total=False):
    budget_usd: float | None
    budget_tokens: int | None
    budget_seconds: float | None


class LoopOptions(TypedDict, total=False):
    strategy: str
    rounds: int
    stop_on_pass: bool
    judge: bool
    scores: bool


class RunOptions(EvidenceOptions, ModelOptions, BudgetOptions, LoopOptions, total=False):
    draft: Text | Sequence[os.PathLike[str]] | None
    save: bool


class CheckOptions(EvidenceOptions, CallOptions, total=False):
    request: str | None
    critic_model: object


class CompareOptions(EvidenceOptions, CallOptions, total=False):
    request: str | None
    probes: Text | Sequence[Text] | None
    judge_model: object


# Each is (lowest, highest, whole numbers only).
_RANGES: dict[str, tuple[float, float, bool]] = {
    "rounds": (0, MOST_ROUNDS, True),
    "temperature": (0, 2, False),
    "seed": (0, 2**62, True),
    "max_tokens": (1, math.inf, True),
    "budget_usd": (0, math.inf, False),
    "budget_tokens": (1, math.inf, True),
    "budget_seconds": (0, math.inf, False),
}


def known_only(options: Mapping[str, Any], shape: Any) -> None:
    """Refuse any keyword that is not a key of the TypedDict."""
    known: Iterable[str] = shape.__annotations__
    for name in options:
        if name not in known:
            raise UsageError(f"There is no option '{name}'.{did_you_mean(name, known)} See docs/python.md.")


def settings_from(options: Mapping[str, Any], base: Settings | None = None) -> Settings:
    """Returns the base settings, changed by whichever options are given. Raises UsageError for a bad one."""
    from redraft.loop.strategies import STRATEGIES

    given = {name: options[name] for name in Settings.model_fields if options.get(name) is not None}
    for name, value in given.items():
        flag = "--" + name.replace("_", "-")
        if name in _RANGES:
            check_number(flag, value, *_RANGES[name])
        elif name == "strategy" and value not in (strategies := list(STRATEGIES)):
            raise UsageError(
                f"There is no strategy '{value}'.{did_you_mean(str(value), strategies)} "
                f"Use one of {', '.join(strategies)}."
            )
        elif name in ("base_url", "reasoning_effort") and not (isinstance(value, str) and value.strip()):
            raise UsageError(f"{flag} must be text that is not empty.")
        elif name in ("stop_on_pass", "judge", "scores") and not isinstance(value, bool):
            raise UsageError(f"{name} must be True or False, not {value!r}.")
    return (base or Settings())._with(**given)


def check_number(flag: str, value: object, low: float, high: float, whole: bool) -> None:
    """Raises UsageError unless the value is a finite number in this range, and whole if it must be."""
    is_number = isinstance(value, int if whole else int | float) and not isinstance(value, bool)
    if not (is_number and isinstance(value, int | float) and low <= value <= high and value != math.inf):
        span = f"of at least {low}" if high > 2**32 else f"from {low} to {high}"
        raise UsageError(f"{flag} is {value!r}. Give a {'whole ' if whole else ''}number {span}.")
