"""What is printed once the work is done."""

from dataclasses import replace
from itertools import pairwise

from rich.console import Console
from rich.rule import Rule
from rich.text import Text

from redraft.core import history
from redraft.core.errors import UsageError
from redraft.core.record import CheckResult, Comparison, Run
from redraft.report import formatting, opinions, summaries
from redraft.report.feedback import foremost, outcome_counts
from redraft.report.summaries import Attempt
from redraft.report.terminal import parts
from redraft.report.terminal.account import account
from redraft.report.terminal.canvas import BLANK, COLOUR, OPINION, Hang, emit, heading, indented, say
from redraft.report.terminal.parts import Parts

_DIFF_LINES, _DIFF_LINES_OF_CODE = 14, 40
_COMPARISON_LINES = 60
_MOST_POINTS = 3
_DETAILED_ROUNDS = 4
_ORIGINS = {"draft": ", a fresh draft", "fix": ", without a model"}
_MOST_ROUNDS = 12


def print_receipt(console: Console, run: Run, *, verbose: bool = False) -> None:
    emit(console, _receipt(run, verbose))


def print_result(console: Console, text: str, language: str | None) -> None:
    from redraft.report.terminal.texts import rendered

    emit(console, [rendered(text, language)], widest=console.width)


def print_round(console: Console, run: Run, n: int) -> None:
    """Print every version of a round in full, kept or not. Round 0 is the draft."""
    indexes = [index for index, version in enumerate(run.versions) if version.round == n]
    if not indexes:
        known = ", ".join(str(number) for number in sorted({version.round for version in run.versions}))
        remedy = f"Its rounds are {known}; 0 is the draft." if known else "It ended before there was a draft."
        raise UsageError(f"Run {run.id} has no round {n}. {remedy}")
    for index in indexes:
        emit(console, _in_full(run, summaries.attempt(run, index), whole=len(indexes) == 1))


def print_check(console: Console, result: CheckResult, *, verbose: bool = False) -> None:
    review = [BLANK, *parts.critique(result.critique, result.checklist)] if result.critique else []
    emit(console, [*parts.glance(summaries.check_summary(result), "", full=verbose), *review])


def print_comparison(
    console: Console, comparison: Comparison, language: str | None, *, verbose: bool = False
) -> None:
    before, after = comparison.before, comparison.after
    votes = list(parts.judge(opinions.comparison_votes(comparison)))
    summary = summaries.comparison_summary(comparison, language)
    changes = _changes(
        before.text, after.text, language, "before → after", None if verbose else _COMPARISON_LINES
    )
    emit(
        console,
        [
            *parts.glance(summary, "before → after", full=verbose),
            *([BLANK, *votes] if votes else []),
            *changes,
        ],
    )


def _receipt(run: Run, verbose: bool) -> Parts:
    summary, attempts = summaries.summary(run), summaries.attempts(run)
    yield BLANK
    yield _rule(f"{run.task.recipe.name} · {run.settings.strategy} · run {run.id}")
    if run.settings.models:
        summary = replace(
            summary, facts=(*summary.facts, formatting.Fact("Model", formatting.models(run.settings.models)))
        )
    yield from parts.glance(summary, "draft → result", full=verbose)
    yield from _doubts(run)
    yield from _scores(run, verbose)
    if verbose:
        for attempt in attempts:
            yield from _in_full(run, attempt)
    else:
        yield from _rounds(attempts, run.reason or "")
    # In full, a round that turned the draft into the result has shown these changes already.
    if run.best and not (verbose and attempts[run.best].is_whole_change):
        lines = _DIFF_LINES_OF_CODE if run.task.language and not run.task.drafts else _DIFF_LINES
        most = None if verbose else lines
        for name, before, after in history.changes(run):
            yield from _changes(before, after, run.task.language, name or "draft → result", most)
    if run.best is not None:
        yield BLANK
        head = summary.headline
        unmet = "A required check is not met. " if run.passed is False else ""
        verdict = (f"{head.sign} {head.title}. ", COLOUR[head.tone])
        yield Text.assemble(verdict, (unmet, "yellow"), (formatting.stopped(run), "dim"))


def _rule(title: str) -> Rule:
    return Rule(Text.assemble(("── ", "dim"), say(title, limit=200)), align="left", style="dim")


def _doubts(run: Run) -> Parts:
    review = None if run.best is None else run.versions[run.best].critique
    doubted = [f"“{claim.claim}”" for claim in (review.claims if review else ()) if not claim.supported]
    if doubted:
        found = (
            f"no support in the source for {formatting.count(len(doubted), 'claim')}: {', '.join(doubted)}"
        )
        yield from (BLANK, parts.opinion("Critic", found, 300))


def _scores(run: Run, verbose: bool) -> Parts:
    rows = opinions.scores(run)
    if rows:
        yield BLANK
        yield heading("Scores", "opinion, out of 10" + (" · draft → result" if run.best else ""))
    for criterion, draft, result in rows:
        sides = (draft, result) if run.best else (draft,)
        figures = " → ".join(f"{score.score if score else '·':>2}" for score in sides)
        reasons = [score.justification for score in sides if score and score.justification]
        if verbose and len(reasons) == 2:
            reasons = [f"Draft: {reasons[0]} Result: {reasons[1]}"]
        why = say(f": {reasons[-1]}" if reasons else "", "dim italic", None if verbose else 120)
        yield Hang(Text(f"  {figures}  ", OPINION), Text.assemble(say(criterion), why))


def _rounds(attempts: list[Attempt], said: str) -> Parts:
    """The longer the run, the less is said of each round. The headline has `said` one reason."""
    later = [attempt for attempt in attempts[1:] if attempt.version.origin != "choice"]
    if not later:
        for review in (attempt.review for attempt in attempts if attempt.review):
            yield from (BLANK, parts.opinion("Critic", opinions.gist(review), 300))
        return
    yield BLANK
    if len(later) > _MOST_ROUNDS:
        kept = sum(bool(attempt.version.decision) and not attempt.rejected for attempt in later)
        yield heading("Rounds", f"{kept} of {len(later)} versions kept; --verbose shows each")
        return
    mended = {
        attempt.version.parent
        for attempt in later
        if attempt.version.origin == "fix" and not attempt.rejected
    }
    for earlier, attempt in pairwise(attempts):
        # What was put back is listed above.
        head, version = attempt.brief if attempt.index in mended else attempt.headline, attempt.version
        aside = formatting.count(version.words, "word") + _ORIGINS.get(version.origin, "")
        yield Text.assemble(
            heading(attempt.name), "  ", (head.title, COLOUR[head.tone]), (f" · {aside}", "dim")
        )
        if not said.endswith(head.reason):
            yield indented(say(head.reason, OPINION if head.tier == "opinion" else "", 160))
        elif len(later) > 1:
            yield indented(Text("For the reason at the top.", "dim"))
        if len(later) <= _DETAILED_ROUNDS:
            if version.advice and version.advice != earlier.version.advice:
                yield indented(parts.opinion("Critic", opinions.gist(version.advice), 110))
            yield from map(indented, _points(attempt))


def _points(attempt: Attempt) -> Parts:
    # The table above has shown what became of the draft's failing checks in the result.
    fresh = tuple(point for point in attempt.points if not (point.from_check and attempt.is_whole_change))
    first, _ = foremost(
        tuple(point for point in fresh if point.outcome or not attempt.rejected), _MOST_POINTS
    )
    yield from (parts.point(point, full=False) for point in first)
    if len(first) < len(fresh):
        yield Text(f"Points put to the reviser: {outcome_counts(attempt.points)}", "dim")


def _in_full(run: Run, attempt: Attempt, *, whole: bool = False) -> Parts:
    from redraft.report.terminal.texts import rendered

    version, language = attempt.version, run.task.language
    size = formatting.count(version.words, "word")
    yield from (BLANK, _rule(f"{attempt.name} · {attempt.source} · {size}"))
    if attempt.index:
        yield from (*parts.headline(attempt.brief), *parts.judge(attempt.votes))
        yield from (*account(attempt.account, full=True), BLANK)
    if version.advice:
        yield from parts.critique(version.advice, run.brief.checklist, problems=not attempt.points)
    if attempt.points:
        yield heading("Points", outcome_counts(attempt.points))
        yield from (indented(parts.point(point, full=True)) for point in attempt.points)
    if version.advice or attempt.points:
        yield BLANK
    yield from parts.checks(attempt.checks, f"{attempt.rival} → {attempt.name}".lower(), full=True, fold=True)
    yield from (*parts.notes(attempt.notes), BLANK, heading("Full text" if whole else attempt.text_title))
    yield indented(rendered(version.text if whole else attempt.text, language))
    if version.explanation:
        yield from (BLANK, parts.opinion(attempt.author, version.explanation))
    if attempt.base_text is not None:
        sides = f"{attempt.base_name} → {attempt.name}".lower()
        yield from _changes(attempt.base_text, attempt.text, language, sides, None)
    if attempt.review:
        yield from (BLANK, *parts.critique(attempt.review, run.brief.checklist))


def _changes(before: str, after: str, language: str | None, sides: str, most: int | None) -> Parts:
    from redraft.report import diff
    from redraft.report.terminal.changes import Changes

    yield from (
        BLANK,
        heading("Changes", sides),
        indented(Changes(diff.compare(before, after, language), language, most)),
    )
