"""Questions about a run so far, which the plan, the steps and the prompts all ask."""

from redraft.core import bundle
from redraft.core.effects import Effect
from redraft.core.evidence import Critique, Finding, Problem
from redraft.core.protocols import Step
from redraft.core.record import Run
from redraft.core.versions import Version


def incumbent(run: Run) -> Version:
    """Returns the run's best version so far."""
    return run.versions[run.best or 0]


def changes(run: Run) -> list[tuple[str, str, str]]:
    """Returns (name, draft, result) for each file that changed. A lone text has no name."""
    before, after = run.versions[0].text, incumbent(run).text
    if not run.task.drafts:
        return [("", before, after)]
    return [(name, *texts) for name, texts in bundle.changed(run.task, before, after).items()]


def is_code(run: Run) -> bool:
    return run.task.recipe.kind == "code"


def step_on_newest(run: Run, kind: str) -> Step:
    """Makes a step of this kind that is about the run's newest version."""
    newest = run.versions[-1]
    return Step(kind, len(run.versions) - 1, newest.round, newest.passage)


def anchor_words(run: Run) -> int:
    """Returns the length of the last version that was kept on evidence, or else of the draft."""
    for version in reversed(run.versions):
        decision = version.decision
        if decision and decision.verdict == "better" and decision.tier != "opinion":
            return version.words
    return run.versions[0].words


def is_overlong(run: Run, version: Version) -> bool:
    return not is_code(run) and version.words > (run.brief.max_words or version.words)


def failing(version: Version) -> list[Finding]:
    """Returns the version's failed requirements and measurements, except those that the draft failed too."""
    return [f for f in version.findings if f.status == "fail" and f.tier != "opinion" and not f.inherited]


def new_crashes(version: Version) -> list[Effect]:
    """Returns the version's new crashes, which a gained requirement may have outweighed."""
    return [
        effect for effect in (version.contrast.effects if version.contrast else ()) if effect.kind == "crash"
    ]


def unmet(version: Version) -> list[Finding]:
    """Returns the required checks that the version fails."""
    return [finding for finding in failing(version) if finding.tier == "required"]


def approves(critique: Critique) -> bool:
    """Says whether a critique is readable and finds nothing at all to mend."""
    return (
        critique.readable
        and not (critique.problems or critique.omissions or critique.has_errors)
        and critique.is_efficient is not False
        and all(critique.checklist)
        and all(claim.supported for claim in critique.claims)
    )


def is_grave(critique: Critique) -> bool:
    """Says whether it finds the version wrong, or short of what was asked, and not just open
    to improvement.
    """
    return (
        any(problem.severity == "major" for problem in critique.problems)
        or bool(critique.has_errors)
        or not all(critique.checklist)
        or not all(claim.supported for claim in critique.claims)
    )


def left_open(version: Version) -> Critique | None:
    """Returns what the reading or the votes found still wrong with a version, as advice for the reviser."""
    said = version.assessment
    issues = [f"This instruction is not done: {words}" for words in (said.undone if said else ())]
    issues += said.problems if said else ()
    issues += [vote.problem for vote in version.votes if vote.problem and vote.prefers == "candidate"]
    if not issues:
        return None
    problems = tuple(Problem(severity="major", issue=issue) for issue in dict.fromkeys(issues))
    return Critique(summary="Some work is left.", problems=problems)


def is_repair(run: Run, version: Version) -> bool:
    """Says whether the reviser wrote it to mend the harm of a candidate."""
    parent = run.versions[version.parent or 0]
    if restorations(run, version):
        return is_repair(run, parent)
    return version.origin == "revision" and is_harmful(parent)


def is_harmful(version: Version) -> bool:
    """Says whether it was turned down for its harm."""
    return version.decision is not None and version.decision.harm and not version.decision.kept


def is_fixed_draft(version: Version) -> bool:
    """Says whether it is the first draft, corrected by program."""
    return version.origin == "fix" and version.parent == 0


def restorations(run: Run, version: Version) -> int:
    """Counts how often parts of the original were put back between a model's reply and this version."""
    restored = version.origin == "fix" and version.parent
    return 1 + restorations(run, run.versions[version.parent or 0]) if restored else 0


def decided(run: Run, passage: int | None) -> list[Version]:
    """Returns the candidates for a passage that the gate has ruled on. A restored one replaces its parent."""
    own = {i: v for i, v in enumerate(run.versions) if v.passage == passage}
    replaced = {version.parent for version in own.values() if version.origin == "fix"}
    return [v for i, v in own.items() if v.decision and i not in replaced]


def rejected(run: Run, passage: int | None) -> list[Version]:
    """Returns the candidates for a passage that were turned down since one was last kept."""
    streak: list[Version] = []
    for version in decided(run, passage):
        streak = [] if version.decision and version.decision.kept else [*streak, version]
    return streak


def edit_pending(run: Run, passage: int | None) -> bool:
    """Says whether the user asked for an edit of their draft, and none has replaced this passage yet."""
    asked = run.task.draft is not None and bool(run.task.request)
    return asked and len(rejected(run, passage)) == len(decided(run, passage))


def objection_to_writing(run: Run) -> str | None:
    """Returns why the result must not replace the user's file, or None if it may."""
    kept = [v.decision for v in run.versions if v.decision and v.decision.kept]
    if run.verdict == "same":
        return "the draft was kept"
    if run.verdict == "worse":
        return "the revision is worse"
    if any(decision.harm for decision in kept):
        return "the revision changes what was not asked for (use -o to have it anyway)"
    if run.verdict == "unproven" and any(d.values_changed and d.verdict != "better" for d in kept):
        return (
            "the revision returns other values, and nothing shows them to be right (add --tests, or use -o)"
        )
    untried = any(f.tier == "required" and f.status == "unknown" for f in incumbent(run).findings)
    if run.verdict == "unproven" and untried:
        return "a required check could not be run on the revision"
    if run.verdict == "unproven" and not run.task.request and not any(decision.gain for decision in kept):
        return "nothing shows the revision to be better"
    return None
