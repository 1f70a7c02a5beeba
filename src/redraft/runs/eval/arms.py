"""The arms of an evaluation, read from text such as `strategy=classic,rounds=1`."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from redraft.core.errors import UsageError, did_you_mean
from redraft.loop.strategies import STRATEGIES
from redraft.runs.options import settings_from

MOST_ARMS = 12

_SWITCHES = ("stop_on_pass", "judge", "infer", "scores")
_TRUTH = {"": True, "true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
_KINDS: dict[str, Callable[[str], object]] = {
    **dict.fromkeys(("name", "match", "strategy", "recipe", "base_url", "reasoning_effort"), str),
    **dict.fromkeys(("model", "critic_model", "reviser_model", "judge_model"), str),
    **dict.fromkeys(("rounds", "seed", "max_tokens", "budget_tokens"), int),
    **dict.fromkeys(("temperature", "budget_seconds"), float),
    "guide": Path,
}


@dataclass(frozen=True, slots=True)
class Arm:
    name: str
    own: Mapping[str, Any]
    """These are the options in which it differs from the command's."""
    strategy: str
    match: str | None = None
    """For `best-of`, this is the arm whose tokens it spends on each task."""

    @property
    def draws(self) -> bool:
        """Says whether it spends its rounds on fresh drafts, and so can be held to a rival's tokens."""
        strategy = STRATEGIES[self.strategy]
        return strategy.chooses and not strategy.revises


def default_arms(shared: Mapping[str, Any]) -> list[str]:
    """Returns an arm for every strategy, or for the named one and the two that do not reflect."""
    named = shared.get("strategy") and settings_from(shared).strategy
    wanted = (
        name for name, strategy in STRATEGIES.items() if not named or name == named or not strategy.revises
    )
    return [f"strategy={name}" for name in wanted]


def read_arms(specs: Sequence[str], shared: Mapping[str, Any]) -> list[Arm]:
    """Reads the `--arm` options. Raises UsageError if there are too many, or two have one name."""
    if len(specs) > MOST_ARMS:
        raise UsageError(f"There are {len(specs)} arms, and the limit is {MOST_ARMS}. Run them in two evals.")
    arms = [_arm(spec, shared) for spec in specs]
    names = [arm.name for arm in arms]
    if twice := next((name for name in names if names.count(name) > 1), None):
        raise UsageError(f"Two arms are called '{twice}'. Drop one, or add name=NAME to it.")
    return [_matched(arm, arms) for arm in arms]


def lead(arms: Sequence[Arm]) -> Arm:
    """Returns the arm that the others are set against: the first of the most elaborate strategy."""
    order = list(STRATEGIES)
    return max(arms, key=lambda arm: (STRATEGIES[arm.strategy].revises, order.index(arm.strategy)))


def _arm(spec: str, shared: Mapping[str, Any]) -> Arm:
    """Reads one `--arm`, and names it by its options unless it has a `name=`."""
    parts = [part.strip() for part in spec.split(",") if part.strip()]
    try:
        own = dict(map(_option, parts))
        if not own or len(own) < len(parts):
            raise UsageError("it is empty or repeats an option. Write it like strategy=classic,rounds=1.")
        strategy = settings_from({**shared, **own}).strategy
    except UsageError as error:
        raise UsageError(f"--arm {spec[:80]}: {error}") from None
    name = " ".join(re.sub(r"^(strategy|recipe|model)\s*=\s*", "", part) for part in parts)
    return Arm(own.pop("name", name), own, strategy, own.pop("match", None))


def _option(part: str) -> tuple[str, Any]:
    """Reads one `name=value` of an arm into a keyword and its typed value."""
    typed, equals, value = (piece.strip() for piece in part.partition("="))
    key = typed.lstrip("-").lower().replace("-", "_")
    if key.removeprefix("no_") in _SWITCHES:
        if value.lower() not in _TRUTH:
            raise UsageError(f"{typed} is '{value}'. Make it true or false.")
        return key.removeprefix("no_"), _TRUTH[value.lower()] != key.startswith("no_")
    if not equals and typed in STRATEGIES:
        return "strategy", typed
    if key not in _KINDS:
        known = [name.replace("_", "-") for name in (*_KINDS, *_SWITCHES)]
        raise UsageError(f"an arm has no option '{typed}'.{did_you_mean(typed, known)} See docs/eval.md.")
    if not value:
        raise UsageError(f"{typed} has no value. Write {typed}=VALUE.")
    try:
        return key, _KINDS[key](value)
    except ValueError:
        wanted = "a whole number" if _KINDS[key] is int else "a number"
        raise UsageError(f"{typed} is '{value}'. Give {wanted}.") from None


def _matched(arm: Arm, arms: Sequence[Arm]) -> Arm:
    """Gives a best-of arm the rival whose tokens it will spend, or checks the one that it names."""
    rivals = [other for other in arms if not other.draws]
    if arm.match is not None:
        if not arm.draws or "rounds" in arm.own:
            raise UsageError(f"match= is for a best-of arm without rounds=. Take it off '{arm.name}'.")
        if arm.match not in (names := [other.name for other in rivals]):
            raise UsageError(f"match={arm.match} names no arm. Use one of: {', '.join(names) or 'none'}.")
        return arm
    if not arm.draws or "rounds" in arm.own or not rivals:
        return arm
    rival = lead(rivals)
    # Against a single draft there would be nothing to draw, unless that draft is another model's.
    return (
        arm
        if not STRATEGIES[rival.strategy].revises and "model" not in {*rival.own, *arm.own}
        else replace(arm, match=rival.name)
    )
