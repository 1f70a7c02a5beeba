"""Declares the keywords of `review`."""

import os
from collections.abc import Sequence

from redraft.runs.options import CallOptions

SECONDS = 120.0
_Path = str | os.PathLike[str]


class ReviewOptions(CallOptions, total=False):
    repository: _Path | None
    staged: bool
    path: _Path | Sequence[_Path] | None
    request: str | None
    tests: _Path | Sequence[_Path] | None
    probes: _Path | Sequence[_Path] | None
    test_command: str | Sequence[str] | None
    test_timeout: float | None
    python: _Path | None
    unconfined: bool
    budget_seconds: float | None
    critic_model: object
