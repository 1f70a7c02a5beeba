"""Works out what became of each point that a reviser was given."""

import re
from dataclasses import replace
from itertools import zip_longest

from redraft.core.evidence import Outcome, Problem
from redraft.core.versions import Version
from redraft.report.blocks import FeedbackPoint
from redraft.report.check_table import CheckRow, CheckTable
from redraft.report.formatting import Tone
from redraft.text.document.numerals import number_words

_LABELS: dict[Outcome | None, tuple[str, Tone]] = {
    "resolved": ("resolved", "good"),
    "open": ("still open", "warn"),
    "worse": ("made worse", "bad"),
    None: ("not re-examined", "plain"),
}
_UNITS = ("word", "character", "sentence", "paragraph", "bullet", "line")
_AMOUNT = rf"(?:\d+|{number_words(1, 10)}|too many|too few|number of)"
# Narrow on purpose: a wrong match would pass an opinion off as a measurement.
_TOPICS: dict[str | None, str] = {
    f"{unit}s": rf"\b{unit} (?:count|limit)|\b{_AMOUNT}[ -]{unit}s?\b" for unit in _UNITS
}
_TOPICS |= {
    "time": r"\bexponential|\bquadratic|\binefficien|\btoo slow|\b(?:time complexity|running time)|\bO\(",
    "recursion": r"\brecursion (?:limit|depth)|\bRecursionError|\bstack overflow",
    "memory": r"\bmemory (?:use|usage)|\bspace complexity",
}
_TOO_LONG = (
    r"^(?:it|(?:the|this) (?:draft|text|report|summary|piece|response)) is (?:\w+ )?too (?:long|short)"
)
_OBJECTS = r"source|support|invent|wrong|incorrect|inaccura|made up|fabricat|avoid|forbid|banned"
_ABOUT_A_PART = r"\b(?:first|second|third|last|final|opening|closing) (?:sentence|paragraph|line|bullet)"


def points(parent: Version, revision: Version, checks: CheckTable) -> tuple[FeedbackPoint, ...]:
    """Lists the parent's failing checks and then the critic's problems, each with its fate."""
    rows = checks.every
    failing = [_from_check(row) for row in rows if row.before and row.before.status == "fail"]
    problems = revision.advice.problems if revision.advice else ()
    opinions = revision.critique.earlier if revision.critique else ()
    if len(opinions) != len(problems):
        # With answers missing or to spare, there is no telling which belongs to which problem.
        opinions = ()
    raised = [
        _from_critic(
            problem, _probed(problem, revision) or _settled(problem.issue, parent, revision, rows), opinion
        )
        for problem, opinion in zip_longest(problems, opinions)
    ]
    return (*failing, *raised)


def outcome_counts(all_points: tuple[FeedbackPoint, ...]) -> str:
    """Counts the points by their fate, as in "2 resolved, 1 still open"."""
    fates = [point.fate for point in all_points]
    return ", ".join(f"{fates.count(fate)} {fate}" for fate, _ in _LABELS.values() if fate in fates)


def foremost(
    all_points: tuple[FeedbackPoint, ...], most: int
) -> tuple[list[FeedbackPoint], list[FeedbackPoint]]:
    """Splits off `most` points of each kind, so that many failing tests do not crowd out the critic."""
    measured = [point for point in all_points if point.from_check]
    raised = [point for point in all_points if not point.from_check]
    return measured[:most] + raised[:most], measured[most:] + raised[most:]


def _from_check(row: CheckRow) -> FeedbackPoint:
    """Makes a point of a check that failed on the parent. The revision's own check settles it."""
    outcome = _outcome(row)
    detail = row.before.detail if row.before else ""
    point = FeedbackPoint(detail, row.name, True, *_LABELS[outcome])
    if outcome is None:
        return point
    basis = "measured: closer" if outcome == "open" and row.change == "improved" else "measured"
    now = row.latest.detail if outcome != "resolved" and row.latest.detail != detail else ""
    return replace(point, basis=basis, measured=True, now=now)


def _from_critic(
    problem: Problem, settled: tuple[Outcome, str] | None, opinion: Outcome | None
) -> FeedbackPoint:
    """Makes a point of a critic's problem. What a program `settled` outranks the critic's later opinion."""
    outcome, basis = settled or (opinion, "critic's opinion" if opinion else "")
    fate, tone = _LABELS[outcome]
    return FeedbackPoint(
        problem.issue, problem.severity, False, fate, tone, basis, bool(settled), problem.suggestion
    )


def _probed(problem: Problem, revision: Version) -> tuple[Outcome, str] | None:
    """Gives the outcome of a claimed bug, as far as its probe shows it."""
    issue = " ".join(problem.issue.split())
    probes = revision.contrast.probes if revision.contrast and problem.probe else ()
    for probed in (each for each in probes if issue.startswith(each.probe.about)):
        if probed.before == probed.after:
            return "open", "its probe prints the same"
        if probed.after.split() == problem.correct.split():
            return "resolved", "its probe prints what the critic expected"
    return None


def _settled(
    issue: str, parent: Version, revision: Version, rows: tuple[CheckRow, ...]
) -> tuple[Outcome, str] | None:
    """Gives the outcome of a critic's problem and how it is known, if the text or one check settles it."""
    if parent.text == revision.text:
        return "open", "the text did not change"
    if parent.unusable or revision.unusable:
        return None
    said = issue.casefold()
    found = {}
    for row in rows:
        if row.sound:
            continue
        outcome = _outcome(row) if _is_about(said, row) else _quoted(said, row, revision)
        if outcome:
            found[outcome] = row.name
    if len(found) != 1:
        return None
    outcome, name = found.popitem()
    return outcome, f"measured: {name}"


def _quoted(issue: str, row: CheckRow, revision: Version) -> Outcome | None:
    """Settles a problem that quotes words which a check objected to, by whether those words are gone."""
    if not (row.before and row.after and row.before.quotes and _outcome(row) and re.search(_OBJECTS, issue)):
        return None
    quotes = [quote for quote in row.before.quotes if _mentions(issue, quote)]
    if any(quote in row.after.quotes for quote in quotes):
        return "open"
    gone = row.after.status == "pass" or not any(quote in revision.text for quote in quotes)
    return "resolved" if quotes and gone else None


def _outcome(row: CheckRow) -> Outcome | None:
    """Says whether a check's complaint was resolved, is open or got worse, if it ran on both sides."""
    if row.before is None or row.after is None or "unknown" in (row.before.status, row.after.status):
        return None
    if row.tone == "bad":
        return "worse"
    if row.after.status == "fail":
        return "open"
    return "resolved" if row.tone == "good" else None


def _is_about(text: str, row: CheckRow) -> bool:
    """Says whether the words of a problem are plainly about what this check measures."""
    if (kind := row.latest.kind) in _TOPICS:
        pattern = _TOPICS[kind] + (f"|{_TOO_LONG}" if kind == "words" else "")
        return bool(re.search(pattern, text, re.IGNORECASE)) and not re.search(_ABOUT_A_PART, text)
    # A name such as "test_empty" or "fib(0)" can only mean the check; a name such as "case" need not.
    name = row.name.rpartition("::")[2].rpartition(" ")[2]
    return ("_" in name or "(" in name) and _mentions(text, name)


def _mentions(text: str, phrase: str) -> bool:
    """Says whether a casefolded text holds the phrase as whole words."""
    phrase = phrase.casefold()
    return phrase in text and re.search(rf"(?<!\w){re.escape(phrase)}(?!\w)", text) is not None
