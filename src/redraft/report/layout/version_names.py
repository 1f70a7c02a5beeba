"""What a receipt calls each version of a run."""

from redraft.core import history
from redraft.core.record import Run
from redraft.core.versions import Version
from redraft.loop import regions


def name_of(run: Run, index: int) -> str:
    """Names a version for a heading, as in "Draft" or "Round 2, mended"."""
    version = run.versions[index]
    if version.origin == "choice":
        return "Your choice"
    if index == 0:
        return "Draft"
    name = round_name(run, version.round, version.passage)
    return f"{name}, mended" if history.restorations(run, version) else name


def mention(run: Run, index: int) -> str:
    """Names a version within a sentence, as in "the draft" or "round 2"."""
    return name_of(run, index).lower() if index else "the draft"


def round_name(run: Run, number: int, passage: int | None) -> str:
    """Names a round, with its passage if the draft is revised one passage at a time."""
    if passage is None or not regions.in_parts(run):
        return f"Round {number}"
    return f"Round {number}, passage {passage + 1}"


def provenance(run: Run, index: int) -> str:
    """Says where a version came from, as in "revised from the draft"."""
    version = run.versions[index]
    if index == 0:
        if run.task.earlier:
            return "the result of the run before"
        return "your own text" if version.origin == "user" else "the writer's first draft"
    if version.origin == "choice":
        return "the draft, with the changes that you took"
    if history.restorations(run, version):
        if version.text == run.versions[version.parent or 0].text:
            return "taken whole after all, since its gain needs what was put back"
        return "with parts of your original put back, without a model"
    if version.origin == "fix":
        return "the draft, corrected without a model"
    return _written_from(run, version)


def _written_from(run: Run, version: Version) -> str:
    """Says what a model wrote a version from, and what it was set against if that is another."""
    if history.is_repair(run, version):
        source = f"{mention(run, version.parent or 0)}, mended by the reviser"
    elif version.parent is None:
        source = "a fresh draft"
    else:
        source = f"revised from {mention(run, version.parent)}"
    if version.rival is None or version.rival == version.parent:
        return source
    return f"{source}, set against {mention(run, version.rival)}"
