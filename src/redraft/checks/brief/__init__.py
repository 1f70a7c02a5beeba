"""Reads requirements from a request."""

from typing import NamedTuple

from redraft.checks.rules.base import Rule
from redraft.core.task import Task


class Reading(NamedTuple):
    rules: tuple[Rule, ...] = ()
    checklist: tuple[str, ...] = ()
    shaped: frozenset[str] = frozenset()


def read_brief(task: Task) -> Reading:
    return Reading()
