"""The keywords of `review`, and what a repository may set for itself in [tool.redraft]."""

import os
import tomllib
from collections.abc import Mapping, Sequence
from typing import Any, get_args

from redraft.core.errors import UsageError, did_you_mean
from redraft.core.review import FailOn
from redraft.options import CallOptions, check_number
from redraft.project.snapshots import Snapshot

SECONDS = 120.0
_Path = str | os.PathLike[str]
_TEXTS = ("path", "exclude", "tests", "test-command")
_KEYS = (*_TEXTS, "python", "fail-on", "budget-seconds", "test-timeout")


class ReviewOptions(CallOptions, total=False):
    repository: _Path | None
    staged: bool
    path: _Path | Sequence[_Path] | None
    request: str | None
    tests: _Path | Sequence[_Path] | None
    test_command: str | Sequence[str] | None
    test_timeout: float | None
    python: _Path | None
    unconfined: bool
    budget_seconds: float | None
    critic_model: object


def settings_in(old: Snapshot, new: Snapshot) -> dict[str, Any]:
    """The base's, if it has any: a change does not get to loosen its own review."""
    table = _table(old) or _table(new)
    for key, value in table.items():
        if key.replace("_", "-") not in _KEYS:
            raise UsageError(
                f"[tool.redraft] cannot set {key[:60]!r}.{did_you_mean(key, _KEYS)} It takes "
                f"{', '.join(_KEYS)}. Models and the confinement are chosen by flags alone."
            )
        _vet(key.replace("_", "-"), value)
    return {key.replace("-", "_"): value for key, value in table.items()}


def _table(side: Snapshot) -> Mapping[str, Any]:
    text = (side.get("pyproject.toml") or b"").decode("utf-8-sig", errors="replace")
    try:
        table = tomllib.loads(text).get("tool", {}).get("redraft", {}) if "tool.redraft" in text else {}
        return dict(table)
    except (ValueError, TypeError, AttributeError) as error:
        raise UsageError(f"pyproject.toml in {side.label} cannot be read ({error}). Fix it.") from None


def _vet(key: str, value: object) -> None:
    name = f"[tool.redraft] {key}"
    if key.endswith(("seconds", "timeout")):
        check_number(name, value, 1, 2**33, False)
    elif key == "fail-on":
        fail_on(value, name)
    elif not all(
        isinstance(v, str) for v in (value if key in _TEXTS and isinstance(value, list) else [value])
    ):
        raise UsageError(f"{name} must be text{' or a list of texts' * (key in _TEXTS)}.")


def fail_on(value: object, name: str = "--fail-on") -> FailOn:
    known: tuple[FailOn, ...] = get_args(FailOn)
    for each in known:
        if each == value:
            return each
    raise UsageError(f"{name} is {value!r}.{did_you_mean(str(value), known)} Use {', '.join(known)}.")
