"""Says what may be rewritten: the whole text, a passage of prose, one function, or parts of files.

The record holds only the spans (`Version.passages`) and the index of the one that a version rewrote.
"""

from redraft.core.record import Run
from redraft.core.versions import Span, Version
from redraft.loop.regions.function import FunctionRegion
from redraft.loop.regions.passage import PassageRegion
from redraft.loop.regions.whole import Region
from redraft.text.document import passages

__all__ = ["Region", "at", "in_parts", "of", "pieces", "spans", "unreached"]


def spans(run: Run, text: str, *, own: bool) -> tuple[Span, ...]:
    """Returns the stretches of a first version to revise one at a time, or none if it is revised whole."""
    if run.task.reply_schema:
        return ()
    return _kind(run).find(run, text, own=own)


def of(run: Run) -> list[Region]:
    """Returns all the regions of a run, which is one for the whole text if that is not cut into passages."""
    count = len(run.versions[0].passages)
    return [at(run, index) for index in range(count)] or [at(run, None)]


def at(run: Run, index: int | None) -> Region:
    """Returns the region of the passage with this index, or with None the one for the whole text."""
    if index is not None:
        return _kind(run)(index, len(run.versions[0].passages))
    if run.task.language and run.task.draft and not run.task.function:
        from redraft.loop.regions.files import FilesRegion

        return FilesRegion.of(run) or Region()
    return Region()


def in_parts(run: Run) -> bool:
    """Tells whether the run's text is revised in several passages."""
    return bool(run.versions) and len(run.versions[0].passages) > 1


def pieces(run: Run, version: Version) -> tuple[tuple[str, str], ...]:
    """Pairs the pieces of the first version and this one, cut at the edges of their passages, if there are
    several.
    """
    if not in_parts(run) or not version.passages:
        return ()
    old, new = (passages.cut(each.text, each.passages) for each in (run.versions[0], version))
    return tuple(pair for pair in zip(old, new, strict=True) if not pair[0].isspace())


def unreached(run: Run) -> int:
    """Counts the passages of a long text that were still untried when the run was cut short."""
    if not in_parts(run) or run.stop_reason not in ("budget", "error", "interrupted"):
        return 0
    tried = {version.passage for version in run.versions if version.decision} | set(run.progress.settled)
    return len(run.versions[0].passages) - len(tried)


def _kind(run: Run) -> type[Region]:
    """Returns the class of region into which this task's text may be cut."""
    if run.task.function:
        return FunctionRegion
    return Region if run.task.language else PassageRegion
