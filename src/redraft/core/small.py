"""What `gated` does differently for a small model. docs/benchmarks.md has the trials behind it.

Shown a draft, such a model mostly copies it; given its own critique as well, it pads it. So while a required
check fails, it gets another try at once, and the critique waits until the checks pass or the rounds run out.
"""

from redraft.core import history, window
from redraft.core.evidence import Finding
from redraft.core.record import Run, Version


def applies(run: Run) -> bool:
    """Not where the user brought a draft, a prompt or a second model, and so wants that put to use."""
    models, task = run.settings.models, run.task
    return (
        run.settings.strategy == "gated"
        and window.is_small(run)
        and len({models.get(role) for role in ("writer", "critic", "reviser")}) == 1
        and not (task.draft or {"critic", "reviser"} & set(task.recipe.edited))
        and not (run.versions and run.versions[0].passages)
    )


def unmet(version: Version) -> list[Finding]:
    return [finding for finding in history.failing(version) if finding.tier == "required"]


def is_overlong(run: Run, version: Version) -> bool:
    return not history.is_code(run) and version.words > (run.brief.max_words or version.words)


def can_edit(run: Run) -> bool:
    """Whether the best version only has to lose something, which a near copy can do. It is tried once."""
    best = history.incumbent(run)
    if history.is_code(run) or best.unusable or any(v.origin == "revision" for v in run.versions):
        return False
    return all(
        f.check.startswith("avoid=") or (f.check == "words" and is_overlong(run, best)) for f in unmet(best)
    )


def edits_plainly(run: Run, version: Version) -> bool:
    """Whether the reviser is given the findings and no advice."""
    if not applies(run):
        return False
    # A critique that no call wrote is the user's own.
    reviewed = any(call.step == "critique" for call in run.calls)
    return version.critique is None or (reviewed and is_overlong(run, version))


def judge_is_no_use(run: Run) -> bool:
    """Its calls are slow, and it seldom agrees with itself."""
    if not window.is_small(run):
        return False
    *earlier, candidate = run.versions
    if any({vote.prefers for vote in version.votes} == {"incumbent", "candidate"} for version in earlier):
        return True
    if history.edit_pending(run, candidate.passage):
        return False
    # After one vote against it the candidate cannot win, and neither will do if both fail.
    lost = any(vote.prefers != "candidate" for vote in candidate.votes)
    return lost or bool(unmet(history.incumbent(run)) and not run.task.draft)
