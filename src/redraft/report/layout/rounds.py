"""Lays out the rounds of a run: a card for each version, with how it came about and how it fared."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

from redraft.core import history
from redraft.core.errors import UsageError
from redraft.core.evidence import Critique
from redraft.core.record import Run
from redraft.core.versions import Version, effects_of
from redraft.loop import regions
from redraft.report.blocks import (
    Block,
    Card,
    Cards,
    CheckList,
    FeedbackPoint,
    FeedbackPoints,
    Group,
    Headline,
    Opinion,
    Paragraph,
    Receipt,
    TextDiff,
    grouped,
)
from redraft.report.check_table import CheckTable
from redraft.report.effects import put_back
from redraft.report.layout import account, checks, common, headlines, opinions
from redraft.report.layout.highlights import full_text
from redraft.report.layout.points import foremost, outcome_counts, points
from redraft.report.layout.version_names import mention, name_of, provenance
from redraft.report.safe import one_line
from redraft.text.plurals import plural

_TITLE = "Round by round"
_MOST_POINTS, _MOST_POINTS_IN_BRIEF = 6, 3
_MOST_ROUNDS_IN_BRIEF, _MOST_ROUNDS_WITH_POINTS = 12, 4
_ORIGINS = {"draft": ", a fresh draft", "fix": ", without a model"}


class Attempt:
    """An attempt is one version of a run, seen beside the versions that it came from and competed with."""

    def __init__(self, run: Run, index: int) -> None:
        self.run, self.index = run, index
        self.version = version = run.versions[index]
        self.name = name_of(run, index)
        self.rival = version.rival or 0
        self.base = self.rival if version.parent is None else version.parent
        self.region = regions.at(run, version.passage if index and regions.in_parts(run) else None)

    @property
    def is_whole_change(self) -> bool:
        """Says whether it turned the draft into the result, so that its changes are those of the run."""
        return 0 < self.index == self.run.best and self.base == 0

    @property
    def text(self) -> str:
        """Gives all its text, or of a long draft the one passage that it rewrote."""
        return self.region.text(self.version) if self.index else self.version.text

    @cached_property
    def headline(self) -> Headline:
        """Gives the decision on it, without the details of the effects that are listed below that."""
        if self.index == 0:
            return Headline("Kept" if self.run.best == 0 else "Replaced", "plain")
        head = headlines.of_version(self.version)
        return replace(head, reason=account.without_details(head.reason, effects_of(self.version), lead=True))

    @cached_property
    def checks(self) -> CheckTable:
        if self.index == 0:
            return checks.single(self.version.findings)
        return checks.paired(self.run.versions[self.rival], self.version, self.version.contrast)

    @cached_property
    def points(self) -> tuple[FeedbackPoint, ...]:
        """Lists what its reviser was asked to mend, each with its fate."""
        if self.index == 0 or self.version.parent is None:
            return ()
        parent = self.run.versions[self.version.parent]
        progress = self.checks if self.base == self.rival else checks.paired(parent, self.version)
        return points(parent, self.version, progress)

    @property
    def critique(self) -> Critique | None:
        """Gives the critic's view of it, unless a later revision shows that as its advice."""
        later = self.run.versions[self.index + 1 :]
        is_shown_later = any(version.advice == self.version.critique for version in later)
        return None if is_shown_later else self.version.critique


def round_receipt(run: Run, number: int) -> Receipt:
    """Lays out every version of one round in full, kept or not. Round 0 is the draft."""
    indexes = [index for index, version in enumerate(run.versions) if version.round == number]
    if not indexes:
        known = ", ".join(str(each) for each in sorted({version.round for version in run.versions}))
        remedy = f"Its rounds are {known}; 0 is the draft." if known else "It ended before there was a draft."
        raise UsageError(f"Run {run.id} has no round {number}. {remedy}")
    cards = [_card(Attempt(run, index), alone=True, whole_text=len(indexes) == 1) for index in indexes]
    return Receipt([Cards(f"Round {number}", cards)])


def rounds_in_full(run: Run) -> Iterator[Block]:
    if run.versions:
        yield Cards(_TITLE, [_card(Attempt(run, index)) for index in range(len(run.versions))])


def rounds_in_brief(run: Run) -> Iterator[Block]:
    """Sums up the rounds. The longer the run, the less is said of each."""
    attempts = [Attempt(run, index) for index in range(len(run.versions))]
    later = [attempt for attempt in attempts[1:] if attempt.version.origin != "choice"]
    if not later:
        for attempt in attempts:
            if attempt.critique:
                yield opinions.critique_in_brief(attempt.critique, 300)
    elif len(later) > _MOST_ROUNDS_IN_BRIEF:
        kept = sum(_is_kept(attempt.version) for attempt in later)
        yield Group([], "Rounds", f"{kept} of {len(later)} versions kept; --verbose shows each")
    else:
        yield Cards(_TITLE, [_brief_card(attempt, rounds=len(later)) for attempt in attempts[1:]])


def corrections(run: Run, version: Version) -> tuple[str, ...]:
    """Lists what a program corrected in a version, apart from what it put back from the original."""
    if history.restorations(run, version):
        return corrections(run, run.versions[version.parent or 0])
    return version.fixes


def _card(attempt: Attempt, *, alone: bool = False, whole_text: bool = False) -> Card:
    """Lays out all there is to say of one version. Unless it stands `alone`, the result is not repeated."""
    run, version = attempt.run, attempt.version
    is_shown_above = attempt.index == run.best and not alone
    blocks: list[Block] = []
    if attempt.index and not is_shown_above:
        blocks += grouped(_besides_gains(attempt))
    blocks += _advice(attempt)
    if not (is_shown_above and attempt.is_whole_change):
        table = CheckList(attempt.checks, name_of(run, attempt.rival), attempt.name, is_repeated=True)
        notes = common.observations(version, version.contrast, corrections(run, version))
        blocks += common.evidence(table, notes)
    blocks += _opinions_of(attempt)
    blocks += _pointer_to_result(attempt) if is_shown_above else _texts(attempt, whole=whole_text)
    return Card(
        attempt.name,
        f"{provenance(run, attempt.index)} · {plural(version.words, 'word')}",
        blocks,
        attempt.headline,
        is_result=attempt.index == run.best,
        is_open=attempt.index == (run.best or len(run.versions) - 1),
    )


def _besides_gains(attempt: Attempt) -> Iterator[Block]:
    """Lists a version's harms, what was put back in it, and its other changes."""
    effects, said = effects_of(attempt.version), attempt.headline.reason
    of_prose = not attempt.run.task.language
    yield from account.harms(effects, said, of_prose=of_prose)
    yield from account.restored(put_back(attempt.run, attempt.version), of_prose=of_prose)
    yield from account.harmless(effects, of_prose=of_prose, brief=False)
    yield from account.who_read(effects, said)


def _advice(attempt: Attempt) -> Iterator[Block]:
    """Lays out the critique that a version was revised from, and what became of each point."""
    run, advice = attempt.run, attempt.version.advice
    if advice:
        who = f"Critique of {mention(run, attempt.base)}"
        yield opinions.critique(advice, who, run.brief.checklist, problems=not attempt.points)
    first, rest = foremost(attempt.points, _MOST_POINTS)
    if first:
        blocks: list[Block] = [FeedbackPoints(first)]
        if rest:
            blocks.append(Group([FeedbackPoints(rest)], plural(len(rest), "more point"), layout="folded"))
        yield Group(blocks, "Points", outcome_counts(attempt.points))


def _opinions_of(attempt: Attempt) -> Iterator[Block]:
    """Lays out what the judge, the version's own author and the critic said of it."""
    run, version = attempt.run, attempt.version
    yield from opinions.votes(version.votes, mention(run, attempt.rival), "this version")
    if version.explanation:
        author = "Reviser's note" if version.origin == "revision" else "Writer's note"
        yield Opinion(author, [version.explanation])
    if attempt.critique:
        yield opinions.critique(attempt.critique, "Critique of this version", run.brief.checklist)


def _pointer_to_result(attempt: Attempt) -> Iterator[Block]:
    if attempt.is_whole_change:
        yield Paragraph("This is the result, whose checks are above.", "muted")
    else:
        yield Paragraph("This is the result.", "muted")
        yield from _changes(attempt)


def _texts(attempt: Attempt, *, whole: bool) -> Iterator[Block]:
    """Lays out a version's text and its changes. With `whole`, one passage is not enough."""
    is_passage = attempt.index > 0 and attempt.region.is_part and not whole
    shown = attempt.version.text if whole else attempt.text
    text = full_text(attempt.version, shown, attempt.run.task.language)
    title = "Rewritten passage" if is_passage else "Full text"
    yield Group([text], title, layout="folded" if attempt.index else "unfolded")
    yield from _changes(attempt)


def _changes(attempt: Attempt) -> Iterator[Block]:
    """Lays out how a revision differs from the version that it was made from."""
    if attempt.index == 0:
        return
    run = attempt.run
    before, names = (
        attempt.region.text(run.versions[attempt.base]),
        (name_of(run, attempt.base), attempt.name),
    )
    diff = TextDiff(before, attempt.text, run.task.language, names, keeps_unchanged=False)
    yield Group([diff], f"Changes from {mention(run, attempt.base)}", layout="folded")


def _brief_card(attempt: Attempt, rounds: int) -> Card:
    """Sums up one of so many rounds: the decision on it, and in a short run what the critic had asked."""
    run, version = attempt.run, attempt.version
    was_mended = any(v.parent == attempt.index and v.origin == "fix" and _is_kept(v) for v in run.versions)
    # What was put back in a mended version is listed above, so its reason need not give the details.
    head = attempt.headline if was_mended else headlines.of_version(version)
    blocks: list[Block] = []
    if (run.reason or "").endswith(head.reason):
        head = replace(head, reason="")
        if rounds > 1:
            blocks.append(Paragraph("For the reason at the top.", "muted"))
    if rounds <= _MOST_ROUNDS_WITH_POINTS:
        if version.advice and version.advice != run.versions[attempt.index - 1].advice:
            blocks.append(opinions.critique_in_brief(version.advice, 110))
        blocks += _points_in_brief(attempt)
    aside = plural(version.words, "word") + _ORIGINS.get(version.origin, "")
    return Card(attempt.name, aside, blocks, replace(head, reason=one_line(head.reason, 160)))


def _points_in_brief(attempt: Attempt) -> Iterator[Block]:
    """Shows the first few points that a reviser was given, and counts them all if there are more."""
    # The table above has shown what became of the draft's failing checks in the result.
    fresh = [point for point in attempt.points if not (point.from_check and attempt.is_whole_change)]
    is_rejected = attempt.version.decision is not None and not attempt.version.decision.kept
    telling = tuple(point for point in fresh if point.basis or not is_rejected)
    first, _ = foremost(telling, _MOST_POINTS_IN_BRIEF)
    if first:
        yield FeedbackPoints(first)
    if len(first) < len(fresh):
        yield Paragraph(f"Points put to the reviser: {outcome_counts(attempt.points)}", "muted")


def _is_kept(version: Version) -> bool:
    return version.decision is not None and version.decision.kept
