"""What there is to say about a run, a check or a comparison. The views only lay it out."""

from dataclasses import dataclass

from redraft import regions
from redraft.core import history
from redraft.core.calls import Usage, total
from redraft.core.evidence import Contrast, Critique, Tier, Verdict
from redraft.core.record import CheckResult, Comparison, Run, Version
from redraft.core.task import ROLES
from redraft.views import check_table, formatting
from redraft.views.check_table import CheckTable
from redraft.views.feedback import Point, points
from redraft.views.formatting import Fact, Tone
from redraft.views.opinions import Ballot, votes
from redraft.views.safe import one_line

_TITLES: dict[Verdict, str] = {
    "better": "Better than the draft",
    "same": "Same: the draft was kept",
    "worse": "Worse than the draft",
    "unproven": "Unproven: changed, but not shown to be better",
}
_COMPARED = _TITLES | {"better": "Better", "same": "Same: nothing separates the two", "worse": "Worse"}
_UNPROVEN = "No check or measurement shows that the change helped. Read it before you rely on it."
_KEPT_ANYWAY = "The {} strategy returns the revision whatever the checks say; the draft is round 0."


@dataclass(frozen=True)
class Headline:
    title: str
    tone: Tone
    reason: str = ""
    tier: Tier | None = None
    caveats: tuple[str, ...] = ()

    @property
    def basis(self) -> str:
        return formatting.DECIDED_BY[self.tier] if self.tier else ""

    @property
    def sign(self) -> str:
        return formatting.SIGN[self.tone]


@dataclass(frozen=True)
class Summary:
    """What is read at a glance."""

    headline: Headline
    checks: CheckTable
    facts: tuple[Fact, ...]
    notes: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()
    error: str | None = None


@dataclass(frozen=True)
class Attempt:
    """One version, and how it fared."""

    index: int
    version: Version
    name: str
    source: str
    """Where it came from, as in "revised from the draft"."""
    headline: Headline
    checks: CheckTable
    text: str
    """All of it, or of a long draft the one passage that it rewrote."""
    text_title: str = "Full text"
    is_whole_change: bool = False
    """It turned the draft into the result, so its changes are those of the run."""
    rival: str = ""
    base_text: str | None = None
    """What its changes are shown against."""
    base_name: str = ""
    base_mention: str = ""
    points: tuple[Point, ...] = ()
    votes: tuple[Ballot, ...] = ()
    notes: tuple[str, ...] = ()
    review: Critique | None = None
    """The critic's view of it, unless a later revision shows that as its advice."""

    @property
    def author(self) -> str:
        return "Reviser's note" if self.version.origin == "revision" else "Writer's note"

    @property
    def rejected(self) -> bool:
        return self.version.decision is not None and not self.version.decision.kept


@dataclass(frozen=True)
class Spending:
    role: str
    models: str
    usage: Usage
    seconds: float


def summary(run: Run) -> Summary:
    warnings = tuple(dict.fromkeys(run.warnings))
    calls = formatting.count(run.usage.calls, "model call")
    bill = (*_bill(run.usage), Fact("Time", formatting.duration(run.seconds), calls))
    if run.best is None:
        headline = Headline("No draft", "bad" if run.error else "warn", formatting.stopped(run))
        return Summary(headline, check_table.single(()), bill, run.brief.remarks, warnings, run.error)
    draft, result = run.versions[0], run.versions[run.best]
    contrast = result.contrast if result.rival == 0 else None
    checks = check_table.paired(draft, result, contrast) if run.best else check_table.single(draft.findings)
    sizes = _sizes((draft, result) if run.best else (draft,), run.task.language)
    notes = (*_observations(result, contrast), *run.brief.remarks)
    return Summary(_headline(run), checks, (*sizes, *bill), tuple(dict.fromkeys(notes)), warnings, run.error)


def check_summary(result: CheckResult) -> Summary:
    statuses = {f.status for f in result.findings if f.tier == "required"}
    if result.passed:
        advisory = ", ".join(f.check for f in result.findings if f.status == "fail")
        reason = f"Not required, but worth a look: {one_line(advisory, 120)}." if advisory else ""
        headline = (
            Headline("Passed", "good", reason)
            if statuses
            else Headline("Nothing was required", "plain", reason)
        )
    elif "unknown" in statuses and "fail" not in statuses:
        headline = Headline("Not passed: a required check could not run", "warn")
    else:
        headline = Headline("Failed", "bad")
    facts = (Fact("Words", f"{result.words:,}"), *_bill(result.usage))
    return Summary(headline, check_table.single(result.findings), facts, result.remarks, error=result.error)


def comparison_summary(comparison: Comparison, language: str | None) -> Summary:
    before, after, verdict = comparison.before, comparison.after, comparison.verdict
    caveats = (_UNPROVEN,) if verdict == "unproven" else ()
    tone = formatting.VERDICT_TONE[verdict]
    notes = (*_observations(after, after.contrast), *comparison.remarks)
    return Summary(
        Headline(_COMPARED[verdict], tone, comparison.reason, comparison.tier, caveats),
        check_table.paired(before, after, after.contrast),
        (*_sizes((before, after), language), *_bill(comparison.usage)),
        tuple(dict.fromkeys(notes)),
        error=comparison.error,
    )


def attempts(run: Run) -> list[Attempt]:
    return [attempt(run, index) for index in range(len(run.versions))]


def attempt(run: Run, index: int) -> Attempt:
    version = run.versions[index]
    review = (
        None if any(v.advice == version.critique for v in run.versions[index + 1 :]) else version.critique
    )
    notes = _observations(version, version.contrast)
    if index == 0:
        source = "your own text" if version.origin == "user" else "the writer's first draft"
        headline = Headline("Kept" if run.best == 0 else "Replaced", "plain")
        checks = check_table.single(version.findings)
        return Attempt(
            0, version, "Draft", source, headline, checks, version.text, notes=notes, review=review
        )
    rival, region = version.rival or 0, regions.at(run, version.passage if regions.in_parts(run) else None)
    parent = version.parent
    base = rival if parent is None else parent
    checks = check_table.paired(run.versions[rival], version, version.contrast)
    progress = checks if base == rival else check_table.paired(run.versions[base], version)
    return Attempt(
        index,
        version,
        name(run, index),
        _source(run, version, parent),
        decision(version),
        checks,
        region.text(version),
        "Rewritten passage" if region.is_part else "Full text",
        is_whole_change=index == run.best and base == 0,
        rival=name(run, rival),
        base_text=region.text(run.versions[base]),
        base_name=name(run, base),
        base_mention=mention(run, base),
        points=() if parent is None else points(run.versions[parent], version, progress),
        votes=votes(version.votes, mention(run, rival), "this version"),
        notes=notes,
        review=review,
    )


def name(run: Run, index: int) -> str:
    version = run.versions[index]
    return place(run, version.round, version.passage) if index else "Draft"


def place(run: Run, number: int, passage: int | None) -> str:
    if passage is None or not regions.in_parts(run):
        return f"Round {number}"
    return f"Round {number}, passage {passage + 1}"


def spending(run: Run) -> list[Spending]:
    return [
        Spending(
            role,
            ", ".join(dict.fromkeys(call.model for call in calls)),
            total(call.usage for call in calls),
            sum(call.seconds for call in calls),
        )
        for role in ROLES
        if (calls := [call for call in run.calls if call.role == role])
    ]


def _headline(run: Run) -> Headline:
    verdict = run.verdict or "same"
    title, reason = _TITLES[verdict], run.reason or ""
    if verdict == "better" and run.tier == "opinion":
        title += ", in a model's opinion"
    if verdict == "same" and run.best:
        title = "Same as the draft"
    elif verdict == "same":
        rejections = [
            f"{name(run, index)} was rejected. {version.decision.reason}"
            for index, version in enumerate(run.versions)
            if version.decision
        ]
        reason = rejections[-1] if rejections else "No other version was set against it."
    kept_anyway = _KEPT_ANYWAY.format(run.settings.strategy)
    caveats = {"unproven": [_UNPROVEN], "worse": [kept_anyway]}.get(verdict, [])
    if run.stop_reason in (None, "interrupted", "budget"):
        caveats.append(f"{formatting.stopped(run)} This is the best version so far.")
    if run.passed is None:
        caveats.append("The result has not been checked.")
    elif not run.passed:
        findings = history.incumbent(run).findings
        unmet = ", ".join(f.check for f in findings if f.tier == "required" and f.status != "pass")
        caveats.append(f"The result does not pass every required check: {one_line(unmet or 'usable', 80)}.")
    return Headline(title, formatting.VERDICT_TONE[verdict], reason, run.tier, tuple(caveats))


def decision(version: Version) -> Headline:
    decision = version.decision
    if decision is None:
        return Headline("Not decided", "warn", "The run ended before this version was decided on.")
    shortcoming = "no better" if decision.verdict == "same" else decision.verdict
    title = f"Kept: {decision.verdict}" if decision.kept else f"Rejected: {shortcoming}"
    return Headline(title, formatting.VERDICT_TONE[decision.verdict], decision.reason, decision.tier)


def _source(run: Run, version: Version, parent: int | None) -> str:
    if version.origin == "fix":
        return "the draft, corrected without a model"
    source = "a fresh draft" if parent is None else f"revised from {mention(run, parent)}"
    if version.rival is None or version.rival == parent:
        return source
    return f"{source}, set against {mention(run, version.rival)}"


def mention(run: Run, index: int) -> str:
    return name(run, index).lower() if index else "the draft"


def _observations(version: Version, contrast: Contrast | None) -> tuple[str, ...]:
    notes = [f"Unusable: {version.unusable}."] if version.unusable else []
    if version.fixes:
        notes.append(f"Without a model, redraft {' and '.join(version.fixes)}.")
    if contrast:
        if contrast.equivalent:
            notes.append("The two versions differ in formatting alone.")
        elif contrast.difference:
            notes.append(f"The values differ: {contrast.difference}")
        elif contrast.agreed:
            notes.append(
                f"Both versions returned the same values on {formatting.count(contrast.agreed, 'input')}."
            )
        notes += contrast.remarks
    return tuple(dict.fromkeys((*notes, *version.remarks)))


def _sizes(versions: tuple[Version, ...], language: str | None) -> tuple[Fact, ...]:
    words = Fact("Words", " → ".join(f"{v.words:,}" for v in versions))
    lines = Fact("Lines", " → ".join(f"{len(v.text.splitlines()):,}" for v in versions))
    return (lines, words) if language else (words,)


def _bill(usage: Usage) -> tuple[Fact, ...]:
    return (formatting.tokens(usage), formatting.cost(usage)) if usage.calls else ()
