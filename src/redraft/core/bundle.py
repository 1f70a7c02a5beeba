"""Several files as the text of one version, so that the loop and the journal need know no other kind."""

from collections.abc import Mapping, Sequence

from redraft.core.task import Task


def heading(name: str) -> str:
    return f"━━ {name} ━━"


def is_heading(line: str) -> bool:
    return line == heading(line[3:-3])


def pack(files: Mapping[str, str]) -> str:
    return "".join(f"\n{heading(name)}\n{text}" for name, text in files.items())


def spans(text: str, names: Sequence[str]) -> dict[str, tuple[int, int]]:
    """Where each file lies. Raises ValueError if the text was not packed from files of these names."""
    starts, ends = [0], []
    for name in names:
        ends.append(text.index(line := f"\n{heading(name)}\n", starts[-1]))
        starts.append(ends[-1] + len(line))
    return dict(zip(names, zip(starts[1:], [*ends[1:], len(text)], strict=True), strict=True))


def unpack(text: str, names: Sequence[str]) -> dict[str, str]:
    return {name: text[start:end] for name, (start, end) in spans(text, names).items()}


def files(task: Task, text: str) -> dict[str, str]:
    """A version's files by name, be there one draft or several."""
    if task.drafts:
        return unpack(text, [draft.name for draft in task.drafts])
    return {task.draft.name if task.draft else "": text}


def holds_all(task: Task, text: str) -> bool:
    headings = [f"\n{heading(draft.name)}\n" for draft in task.drafts]
    return all(text.count(line) == 1 for line in headings) and sorted(headings, key=text.index) == headings


def changed(task: Task, before: str, after: str) -> dict[str, tuple[str, str]]:
    """The files that differ, each as it was and as it is."""
    old, new = files(task, before), files(task, after)
    return {name: (old[name], new[name]) for name in old if old[name] != new[name]}
