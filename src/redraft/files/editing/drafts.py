"""The user's drafts: several read as one, and a version of them as a patch or back in their places."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from redraft.core import bundle
from redraft.core.errors import UsageError
from redraft.core.patch import creation, patch
from redraft.core.task import Document, Task
from redraft.files.editing.new_files import stands_for
from redraft.files.reading.document import name_of, read_document, shown
from redraft.files.secrets.masking import holds_secret
from redraft.files.trees.projects import own_files, workspace_of
from redraft.files.writing.text_form import in_form_of
from redraft.text.python.source import parse
from redraft.text.suffixes import language_of_file

MOST_DRAFTS, MOST_MB = 1_000, 5


def read_drafts(given: Sequence[object], encoding: str | None) -> tuple[Document, ...]:
    """Reads files and folders as drafts, each named by its path from here or from the top of its project."""
    if read := tuple(each for each in given if isinstance(each, Document)):
        return read
    if not all(isinstance(each, os.PathLike) for each in given):
        raise UsageError("Several drafts must each be a file or a folder (Path), not text.")
    found = (file for each in given for file in _files_of(Path(each)))  # type: ignore[arg-type]
    files = list({os.path.realpath(file): file for file in found}.items())
    if len(files) > MOST_DRAFTS or sum(os.path.getsize(real) for real, _ in files) > MOST_MB * 10**6:
        raise UsageError(
            f"The drafts are over {MOST_DRAFTS:,} files or {MOST_MB} MB. Give the folder or files to change."
        )
    drafts = tuple(
        read_document(file, encoding=encoding, convert=False, allow_empty=True, as_saved=True)._with(
            name=name
        )
        for (_, file), name in zip(files, _names([real for real, _ in files]), strict=True)
    )
    drafts = _without_secrets(
        drafts, {os.path.realpath(each) for each in given if isinstance(each, os.PathLike)}
    )
    if not any(draft.text.strip() for draft in drafts):
        raise UsageError("The drafts are all empty. Give files with some code in them.")
    return drafts


def _without_secrets(drafts: tuple[Document, ...], named: set[str]) -> tuple[Document, ...]:
    """Leaves out a folder's files that hold a secret. Masking it would spoil what is written back."""
    kept, remarks = [], []
    for draft in drafts:
        if os.path.realpath(draft.path or "") in named or not holds_secret(draft.text):
            kept.append(draft)
        else:
            remarks.append(
                f"{draft.name} holds a secret, and was left out. To send it, name it with --draft."
            )
    if not kept:
        raise UsageError(remarks[0])
    return (kept[0]._with(remarks=(*kept[0].remarks, *remarks)), *kept[1:])


def folders_among(given: Sequence[object], drafts: Sequence[Document]) -> dict[str, str]:
    """Gives the full path of each folder that was given, by a name that starts where the drafts' names do."""
    top = os.path.realpath(drafts[0].path or "").removesuffix(drafts[0].name)
    folders = {}
    for each in given:
        if isinstance(each, os.PathLike) and os.path.isdir(each):
            path = Path(os.path.realpath(each))
            if Path(top).is_relative_to(path):
                folders["."] = str(Path(top))
            elif path.is_relative_to(top):
                folders[path.relative_to(top).as_posix()] = str(path)
    return folders


def as_one(drafts: Sequence[Document]) -> Document:
    """Packs several drafts into one document, with a heading above each."""
    files = {draft.name: draft.text for draft in drafts}
    if bundle.unpack(text := bundle.pack(files), list(files)) != files:
        raise UsageError(
            f"A draft holds a line like '{bundle.heading('FILE')}', naming another. Give it alone."
        )
    remarks = tuple(remark for draft in drafts for remark in draft.how_read)
    noun = "files" if len(drafts) > 1 else "file"
    return Document(text=text, name=f"{len(drafts)} {noun}", remarks=remarks)


def situated(task: Task) -> Task:
    """Returns the task with the workspace and the language of its drafts.

    Several drafts count as Python if any is, since that is what can be run.
    """
    paths = [draft.path for draft in task.drafts or [task.draft] if draft and draft.path]
    counted = Counter(language_of_file(draft.name) or "text" for draft in task.drafts)
    language = counted.most_common(1)[0][0] if counted else task.language
    if "python" in counted:
        language = "python"
    if not task.drafts and task.draft and language == "python" and ".py" not in task.draft.name:
        # Python is only what a task falls back on, where no suffix is known.
        language = "python" if parse(task.draft.text) else Path(task.draft.name).suffix[1:].lower() or "text"
    return task._with(workspace=workspace_of(paths), language=language)


def revised(task: Task, text: str) -> Document | list[Document]:
    """Unpacks the text of a version into the drafts of a further run."""
    assert task.draft
    files = bundle.files(task, text)
    drafts = [
        draft._with(text=files[draft.name], saved=draft.saved and in_form_of(draft.saved, files[draft.name]))
        for draft in task.drafts or [task.draft]
    ]
    return [*drafts, *bundle.created(task, text)] if task.drafts else drafts[0]


def as_patch(task: Task, text: str) -> bytes:
    """Writes a version as a patch on the drafts. Each file's part is in that file's encoding."""
    assert task.draft
    drafts = task.drafts or (task.draft,)
    if not task.drafts:
        name = _names([os.path.realpath(task.draft.path)])[0] if task.draft.path else "draft"
        drafts = (task.draft._with(name=name),)
    edits = b"".join(
        part.encode(draft.encoding if number and draft.encoding else "utf-8", "replace")
        for draft, new in zip(drafts, bundle.files(task, text).values(), strict=False)
        for number, part in enumerate(patch(draft, new, draft.name).partition("\n@@"))
    )
    return edits + "".join(map(creation, bundle.created(task, text))).encode("utf-8", "replace")


def _files_of(path: Path) -> Iterator[Path]:
    """Yields a file, or the source files of a folder. Raises UsageError if there are none."""
    if not path.is_dir():
        if not path.is_file():
            cause = "is not a file" if os.path.exists(path) or str(path) == "-" else "does not exist"
            raise UsageError(f"{name_of(path)} {cause}. Several drafts must each be a file or a folder.")
        yield path
        return
    names = [name for name in own_files(path) if stands_for(path, name)]
    if not names:
        raise UsageError(f"{shown(path)} holds no source files but tests. Name each file with --draft.")
    yield from (path / name for name in names)


def _names(paths: Sequence[str]) -> list[str]:
    """Names files by their paths from the current folder or, if any lies outside it, from their project's
    top.
    """
    here = Path.cwd()
    if all(Path(path).is_relative_to(here) for path in paths):
        return [Path(path).relative_to(here).as_posix() for path in paths]
    return list(workspace_of(paths).places)
