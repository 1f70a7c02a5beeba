"""Keeps the cases that are worth mutating, and chooses the next one by what it covered."""

from __future__ import annotations

import math
from random import Random
from typing import Any, NamedTuple

from .cases import WILD, Case


class Parent(NamedTuple):
    """A case that has run, with what its mutation needs to know of that run."""

    case: Case
    compared: list[tuple[Any, Any]]
    """The code compared these pairs of values."""
    objects: list[tuple[str, str]]
    """These are its variables, each with a class whose methods are known. The result is the variable ""."""
    raised: bool
    """Its last line raised, so nothing after that would run."""


class Corpus:
    def __init__(self, rng: Random, triggers: set[str], goals: set[str]) -> None:
        """`triggers` are the marks at the start of changed definitions, and `goals` those of their edits."""
        self._rng, self._goals, self._wanted = rng, goals, triggers | goals
        self.parents: list[Parent] = []
        self._by_mark: dict[str, list[Parent]] = {}
        self._nearest: dict[str, tuple[float, Parent]] = {}
        """For each comparison that was never tried on equal values, it has the parent that came nearest."""
        self._features: set[Any] = set()
        self._run_by_usual_inputs: set[str] = set()

    @property
    def has_met_goals(self) -> bool:
        return self._goals <= self._features

    def cover(self, parent: Parent, marks: frozenset[str]) -> bool:
        """Adds the marks that a case ran to the coverage, and says whether any of it is new."""
        case, features = parent.case, set[Any](marks)
        if case.standing != WILD:
            features.add((case.entry, parent.raised, case.origin))
        is_new = not features <= self._features
        self._features |= features
        if case.standing != WILD and not parent.raised:
            is_new = is_new or not marks <= self._run_by_usual_inputs
            self._run_by_usual_inputs |= marks
        return is_new

    def add(self, parent: Parent, marks: frozenset[str], weight: int) -> None:
        """Keeps a parent that ran these marks. One of twice the weight is chosen twice as often."""
        self.parents += [parent] * weight
        for mark in sorted(marks & self._wanted):
            self._by_mark.setdefault(mark, []).extend([parent] * weight)

    def note_distances(self, parent: Parent, compared: dict[str, tuple[Any, Any]]) -> None:
        """Keeps the parent for each comparison of numbers that it brought nearest to equality."""
        for mark, (left, right) in compared.items():
            if mark in self._features or not {type(left), type(right)} <= {int, float}:
                continue
            best = self._nearest[mark][0] if mark in self._nearest else math.inf
            if abs(left - right) < best:
                self._nearest[mark] = abs(left - right), parent._replace(compared=[(left, right)])

    def choose(self) -> Parent:
        """Picks a parent: mostly one that ran a rarely run part of the edit, at times one near a boundary."""
        rng, draw = self._rng, self._rng.random()
        unmet = [mark for mark in self._nearest if mark not in self._features]
        if draw < 0.15 and unmet:
            mark = rng.choice([mark for mark in unmet if mark in self._goals] or unmet)
            return self._nearest[mark][1]
        if draw < 0.85 and self._by_mark:
            two_groups = rng.choices(list(self._by_mark.values()), k=2)
            return rng.choice(min(two_groups, key=len))
        return rng.choice(self.parents)
