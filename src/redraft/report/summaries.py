"""What there is to say about a run, a check or a comparison. The views only lay it out."""

from dataclasses import dataclass, field, replace

from redraft.core import history
from redraft.core.calls import Usage, total
from redraft.core.evidence import Contrast, Critique
from redraft.core.record import CheckResult, Comparison, Run
from redraft.core.task import ROLES
from redraft.core.versions import Version
from redraft.loop import regions
from redraft.report import account, check_table, formatting, headlines
from redraft.report.account import Account
from redraft.report.check_table import CheckTable
from redraft.report.feedback import Point, points
from redraft.report.formatting import Fact
from redraft.report.headlines import Headline
from redraft.report.opinions import Ballot, votes
from redraft.report.probes import Shown, shown
from redraft.report.safe import one_line


@dataclass(frozen=True)
class Summary:
    """What is read at a glance."""

    headline: Headline
    checks: CheckTable
    facts: tuple[Fact, ...]
    notes: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()
    error: str | None = None
    account: Account = field(default_factory=Account)
    probes: tuple[Shown, ...] = ()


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
    account: Account = field(default_factory=Account)

    @property
    def brief(self) -> Headline:
        """Its headline, where its account follows."""
        effects = account.effects_of(self.version)
        return replace(
            self.headline, reason=account.without_details(self.headline.reason, effects, lead=True)
        )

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
    bill = (*_bill(run.usage), Fact("Time", formatting.duration(run.seconds), calls), *_with_parent(run))
    if run.best is None:
        headline = Headline("No draft", "bad" if run.error else "warn", formatting.stopped(run))
        return Summary(headline, check_table.single(()), bill, run.brief.remarks, warnings, run.error)
    draft, result = run.versions[0], run.versions[run.best]
    contrast = result.contrast if result.rival == 0 else None
    checks = check_table.paired(draft, result, contrast) if run.best else check_table.single(draft.findings)
    sizes = _sizes((draft, result) if run.best else (draft,), run.task.language)
    notes = (*_observations(result, contrast, _corrections(run, result)), *run.brief.remarks)
    head, told = _verdict(run)
    probes = shown(result.contrast.probes if result.contrast else ())
    return Summary(
        head, checks, (*sizes, *bill), tuple(dict.fromkeys(notes)), warnings, run.error, told, probes
    )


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
    told = Account(unchecked=result.unchecked)
    if told.unchecked and result.passed and statuses:
        headline = replace(headline, title="Passed, as far as it was checked")
    return Summary(
        headline,
        check_table.single(result.findings, orders=True),
        facts,
        result.remarks,
        (),
        result.error,
        told,
    )


def comparison_summary(comparison: Comparison, language: str | None) -> Summary:
    before, after, head = comparison.before, comparison.after, headlines.of_comparison(comparison)
    notes = (*_observations(after, after.contrast, after.fixes), *comparison.remarks)
    return Summary(
        head,
        check_table.paired(before, after, after.contrast),
        (*_sizes((before, after), language), *_bill(comparison.usage)),
        tuple(dict.fromkeys(notes)),
        error=comparison.error,
        probes=shown(after.contrast.probes if after.contrast else ()),
        account=replace(
            account.account(account.effects_of(after), head.reason),
            undone=account.undone_in([after]),
            cleared=account.cleared_in([after], after.text),
        ),
    )


def attempts(run: Run) -> list[Attempt]:
    return [attempt(run, index) for index in range(len(run.versions))]


def attempt(run: Run, index: int) -> Attempt:
    version = run.versions[index]
    review = (
        None if any(v.advice == version.critique for v in run.versions[index + 1 :]) else version.critique
    )
    notes = _observations(version, version.contrast, _corrections(run, version))
    if index == 0:
        source = "your own text" if version.origin == "user" else "the writer's first draft"
        source = "the result of the run before" if run.task.earlier else source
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
    head, effects = headlines.of_version(version), account.effects_of(version)
    brief = account.without_details(head.reason, effects, lead=True)
    return Attempt(
        index,
        version,
        name(run, index),
        _source(run, version, parent),
        head,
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
        account=account.account(effects, brief, put_back=account.put_back(run, version)),
    )


def name(run: Run, index: int) -> str:
    version = run.versions[index]
    if version.origin == "choice":
        return "Your choice"
    mended = ", mended" if history.restorations(run, version) else ""
    return place(run, version.round, version.passage) + mended if index else "Draft"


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


def _verdict(run: Run) -> tuple[Headline, Account]:
    """Where the draft was kept, what speaks against the last version that was set against it."""
    decided = [(i, v.decision) for i, v in enumerate(run.versions) if v.decision and not run.best]
    effects, rejection, of = account.in_result(run), "", ""
    held = run.held_back
    if decided:
        index, decision = next((each for each in decided if held and each[0] in held.versions), decided[-1])
        effects, of = list(account.effects_of(run.versions[index])), mention(run, index)
        rejection = f"{name(run, index)} was rejected. {decision.reason}"
    head, restored = headlines.of_run(run, effects, rejection), account.put_back_in_result(run)
    result = history.incumbent(run)
    # The judge has said what became of each instruction, so none went unheeded.
    unchecked = () if result.assessment and result.assessment.tells else run.unchecked
    told = account.account(effects, head.reason, put_back=restored, unchecked=unchecked, of=of)
    cleared = account.cleared_in(run.versions, result.text)
    return head, replace(told, undone=account.undone(run), cleared=cleared, held_back=held)


def _source(run: Run, version: Version, parent: int | None) -> str:
    if version.origin == "choice":
        return "the draft, with the changes that you took"
    if history.restorations(run, version):
        if version.text == run.versions[version.parent or 0].text:
            return "taken whole after all, since its gain needs what was put back"
        return "with parts of your original put back, without a model"
    if version.origin == "fix":
        return "the draft, corrected without a model"
    source = "a fresh draft" if parent is None else f"revised from {mention(run, parent)}"
    if history.is_repair(run, version):
        source = f"{mention(run, parent or 0)}, mended by the reviser"
    if version.rival is None or version.rival == parent:
        return source
    return f"{source}, set against {mention(run, version.rival)}"


def mention(run: Run, index: int) -> str:
    return name(run, index).lower() if index else "the draft"


def _corrections(run: Run, version: Version) -> tuple[str, ...]:
    """What a program corrected, apart from what it put back."""
    restored = history.restorations(run, version)
    return _corrections(run, run.versions[version.parent or 0]) if restored else version.fixes


def _observations(version: Version, contrast: Contrast | None, fixes: tuple[str, ...]) -> tuple[str, ...]:
    notes = [f"Unusable: {version.unusable}."] if version.unusable else []
    if fixes:
        notes.append(f"Without a model, redraft {' and '.join(fixes)}.")
    if contrast:
        if contrast.equivalent:
            notes.append("The two versions differ in formatting alone.")
        elif any(effect.call for effect in contrast.effects):
            pass  # the account gives the input and both results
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


def _with_parent(run: Run) -> tuple[Fact, ...]:
    if run.parent is None or run.earlier_usage is None:
        return ()

    def spent(usage: Usage) -> str:
        cost, calls = formatting.cost(usage).value, formatting.count(usage.calls, "call")
        return f"{calls}; tokens {formatting.tokens(usage).value}; cost {cost}"

    in_all = total((run.earlier_usage, run.usage))
    aside = f"{formatting.count(in_all.calls, 'call')}; tokens {formatting.tokens(in_all).value}"
    return (
        Fact("Follows", f"run {run.parent}", spent(run.earlier_usage)),
        *([Fact("In all", f"cost {formatting.cost(in_all).value}", aside)] if run.calls else []),
    )


def _bill(usage: Usage) -> tuple[Fact, ...]:
    return (formatting.tokens(usage), formatting.cost(usage)) if usage.calls else ()
