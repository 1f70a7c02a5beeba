"""What became of each point that a reviser was given."""

import re
from dataclasses import dataclass

from redraft.core.evidence import Outcome, Problem
from redraft.core.record import Version
from redraft.views.ledger import Ledger, Row
from redraft.views.wording import Tone

_LABELS: dict[Outcome | None, tuple[str, Tone]] = {
    "resolved": ("resolved", "good"),
    "open": ("still open", "warn"),
    "worse": ("made worse", "bad"),
    None: ("not re-examined", "plain"),
}
_UNITS = ("word", "character", "sentence", "paragraph", "bullet", "line")
_AMOUNT = r"(?:\d+|one|two|three|four|five|six|seven|eight|nine|ten|too many|too few|number of)"
# Narrow on purpose: a wrong match would pass an opinion off as a measurement.
_TOPICS = {f"{unit}s": rf"\b{unit} (?:count|limit)|\b{_AMOUNT}[ -]{unit}s?\b" for unit in _UNITS} | {
    "speed": r"\bexponential|\bquadratic|\binefficien|\btoo slow|\b(?:time complexity|running time)|\bO\(",
    "memory": r"\bmemory (?:use|usage)|\bspace complexity",
}
_TOO_LONG = (
    r"^(?:it|(?:the|this) (?:draft|text|report|summary|piece|response)) is (?:\w+ )?too (?:long|short)"
)
_ABOUT_A_PART = r"\b(?:first|second|third|last|final|opening|closing) (?:sentence|paragraph|line|bullet)"


@dataclass(frozen=True)
class Point:
    text: str
    label: str
    """The name of a failing check, or the severity that the critic gave."""
    from_check: bool
    outcome: Outcome | None
    basis: str = ""
    """How the outcome is known."""
    measured: bool = False
    suggestion: str = ""

    @property
    def fate(self) -> str:
        return _LABELS[self.outcome][0]

    @property
    def tone(self) -> Tone:
        return _LABELS[self.outcome][1]


def points(parent: Version, revision: Version, checks: Ledger) -> tuple[Point, ...]:
    """The parent's failing checks, then the critic's problems. `checks` sets the two side by side."""
    rows = checks.every
    failing = [_from_check(row) for row in rows if row.before and row.before.status == "fail"]
    problems = revision.advice.problems if revision.advice else ()
    opinions = revision.critique.earlier if revision.critique else ()
    if len(opinions) != len(problems):
        # With answers missing or to spare, there is no telling which belongs to which problem.
        opinions = ()
    raised = [
        _from_critic(problem, rows, opinions[i] if opinions else None, parent.text == revision.text)
        for i, problem in enumerate(problems)
    ]
    return (*failing, *raised)


def tally(all_points: tuple[Point, ...]) -> str:
    fates = [point.fate for point in all_points]
    return ", ".join(f"{fates.count(fate)} {fate}" for fate, _ in _LABELS.values() if fate in fates)


def foremost(all_points: tuple[Point, ...], most: int) -> tuple[list[Point], list[Point]]:
    """Up to `most` of each kind, so that many failing tests do not crowd out the critic; then the rest."""
    measured = [point for point in all_points if point.from_check]
    raised = [point for point in all_points if not point.from_check]
    return measured[:most] + raised[:most], measured[most:] + raised[most:]


def _from_check(row: Row) -> Point:
    outcome = _outcome(row)
    detail = row.before.detail if row.before else ""
    return Point(detail, row.name, True, outcome, "measured" if outcome else "", outcome is not None)


def _from_critic(problem: Problem, rows: tuple[Row, ...], opinion: Outcome | None, unchanged: bool) -> Point:
    outcome, basis, measured = opinion, "critic's opinion" if opinion else "", False
    related = [row for row in rows if _is_about(problem.issue, row)]
    outcomes = {_outcome(row) for row in related}
    if unchanged:
        outcome, basis, measured = "open", "the text did not change", True
    elif len(outcomes) == 1 and None not in outcomes:
        outcome, basis, measured = outcomes.pop(), f"measured: {related[0].name}", True
    return Point(problem.issue, problem.severity, False, outcome, basis, measured, problem.suggestion)


def _outcome(row: Row) -> Outcome | None:
    if row.before is None or row.after is None or "unknown" in (row.before.status, row.after.status):
        return None
    if row.tone == "bad":
        return "worse"
    if row.after.status == "fail":
        return "open"
    return "resolved" if row.tone == "good" else None


def _is_about(issue: str, row: Row) -> bool:
    if row.before is None or row.sound:
        return False
    text = issue.casefold()
    if any(len(quote) > 3 and _mentions(text, quote) for quote in row.before.quotes):
        return True
    if row.name in _TOPICS:
        pattern = _TOPICS[row.name] + (f"|{_TOO_LONG}" if row.name == "words" else "")
        return bool(re.search(pattern, text, re.IGNORECASE)) and not re.search(_ABOUT_A_PART, text)
    # A name such as "test_empty" or "fib(0)" can only mean the check; a name such as "case" need not.
    name = row.name.rpartition("::")[2].rpartition(" ")[2]
    return ("_" in name or "(" in name) and _mentions(text, name)


def _mentions(text: str, phrase: str) -> bool:
    phrase = phrase.casefold()
    return phrase in text and re.search(rf"(?<!\w){re.escape(phrase)}(?!\w)", text) is not None
