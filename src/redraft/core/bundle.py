"""Several files as the text of one version, so that the loop and the journal need know no other kind.

The drafts come first, in their order. Any files that the version creates follow them.
"""

import os
import re
from collections.abc import Mapping, Sequence

from redraft.core.task import Document, Task


def heading(name: str) -> str:
    return f"━━ {name} ━━"


def is_heading(line: str) -> bool:
    return line == heading(line[3:-3])


def pack(files: Mapping[str, str]) -> str:
    """Joins several files into one text, each under a heading with its name."""
    return "".join(f"\n{heading(name)}\n{text}" for name, text in files.items())


def spans(text: str, names: Sequence[str]) -> dict[str, tuple[int, int]]:
    """Returns where each file lies in a packed text. Raises ValueError if a name has no heading there."""
    starts, ends = [0], []
    for name in names:
        ends.append(text.index(line := f"\n{heading(name)}\n", starts[-1]))
        starts.append(ends[-1] + len(line))
    return dict(zip(names, zip(starts[1:], [*ends[1:], len(text)], strict=True), strict=True))


def unpack(text: str, names: Sequence[str]) -> dict[str, str]:
    """Splits a packed text into the files of these names."""
    return {name: text[start:end] for name, (start, end) in spans(text, names).items()}


def place_in(folders: Mapping[str, str], name: str) -> tuple[str, str] | None:
    """Gives the full path of the folder that a name lies in, and the rest of the name."""
    if {"", ".", ".."}.intersection(name.split("/")):
        return None
    for folder, path in folders.items():
        if folder == "." or name.startswith(f"{folder}/"):
            return path, name.removeprefix(f"{folder}/")
    return None


def names(task: Task, text: str) -> list[str]:
    """Lists the files of a version of several drafts."""
    given = [draft.name for draft in task.drafts]
    if not task.folders:
        return given
    start, _ = spans(text, given)[given[-1]]
    headed = re.findall(rf"\n{heading('(.+)')}(?=\n)", text[start:])
    # A line that the last draft itself has is no heading.
    own = task.drafts[-1].text
    created = (name for name in headed if place_in(task.folders, name) and heading(name) not in own)
    return list(dict.fromkeys([*given, *created]))


def files(task: Task, text: str) -> dict[str, str]:
    """Returns a version's files by name, whether the task has one draft or several."""
    if task.drafts:
        return unpack(text, names(task, text))
    return {task.draft.name if task.draft else "": text}


def created(task: Task, text: str) -> list[Document]:
    """Gives the files that a version adds to the drafts, each with the path that it would be written to."""
    found = []
    for name, own in list(files(task, text).items())[len(task.drafts) :]:
        if place := place_in(task.folders, name):
            found.append(Document(text=own, name=name, path=os.path.join(*place)))
    return found


def holds_all(task: Task, text: str) -> bool:
    """Says whether a packed text has each draft's heading exactly once, in the drafts' order."""
    headings = [f"\n{heading(draft.name)}\n" for draft in task.drafts]
    return all(text.count(line) == 1 for line in headings) and sorted(headings, key=text.index) == headings


def changed(task: Task, before: str, after: str) -> dict[str, tuple[str, str]]:
    """Returns the old and new text of each file that differs. A file that one side lacks is empty there."""
    old, new = files(task, before), files(task, after)
    return {
        name: (old.get(name, ""), new.get(name, "")) for name in old | new if old.get(name) != new.get(name)
    }
