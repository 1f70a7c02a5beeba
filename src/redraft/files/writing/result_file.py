"""A result as the kind of file that its name promises: Word for `.docx`, and otherwise text."""

import os
import re
from pathlib import Path
from typing import TYPE_CHECKING

from redraft.core.errors import UsageError, missing_extra
from redraft.core.task import Document, Task
from redraft.files.reading.document import kind_of, shown
from redraft.files.reading.encoding import normalise

if TYPE_CHECKING:
    from redraft.files.documents.word.reading import WordFile

_NOT_TEXT = re.compile(
    r"\.(pdf|doc|docm|dot[xm]?|rtf|od[tsp]|pages|epub|xls[xmb]?|numbers|pptx?|png|jpe?g|gif|webp|zip|gz|parquet)"
)
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def is_word(path: Path) -> bool:
    return path.suffix.lower() == ".docx"


def is_text(path: Path) -> bool:
    return not (is_word(path) or _NOT_TEXT.fullmatch(path.suffix.lower()))


def check_result_file(path: Path, task: Task) -> None:
    """Raises UsageError now if this task's result could not be written there once it is paid for."""
    if is_word(path):
        _original(path, task.draft)
    elif not is_text(path):
        raise UsageError(
            f"A result cannot be written as {path.suffix.lower()}. Give -o a .docx or a text file such as "
            ".md, and export that."
        )


def result_file(path: Path, text: str, task: Task) -> tuple[bytes, str | None]:
    """Returns the content for a file of that name, and what the user should know about it."""
    if is_word(path):
        return _as_word(path, text, task)
    check_result_file(path, task)
    return text.encode("utf-8", "replace"), None


def new_word_file(text: str, *, is_code: bool) -> bytes:
    """Makes a Word document of Markdown or of code, with no draft's file behind it."""
    try:
        from redraft.files.documents.word.writing import from_markdown
    except ImportError:
        raise missing_extra("documents", "A Word file") from None
    return from_markdown(_NOT_IN_XML.sub(" ", normalise(text)), is_code=is_code)


def _as_word(path: Path, text: str, task: Task) -> tuple[bytes, str | None]:
    """Makes a Word file of a result, with tracked changes if the draft was one. Returns it and any remark."""
    original, draft = _original(path, task.draft), task.draft
    from redraft.files.documents.word.tracked_copy import revised

    text, name, remark = _NOT_IN_XML.sub(" ", normalise(text)), shown(path), None
    try:
        if original:
            copy = revised(original, text)
            data, remark = copy.data, copy.remark(name)
        else:
            data = new_word_file(text, is_code=task.language is not None)
            if draft and is_word(Path(draft.name)):
                remark = (
                    f"{name} is a new document with no tracked changes, because {draft.name} has changed or "
                    "moved since the run."
                )
    except Exception as error:  # Whatever a strange file causes, the result must still reach the user.
        raise UsageError(
            f"{name} could not be made ({type(error).__name__}). Give -o a text file such as .md."
        ) from error
    return data, remark


def _original(path: Path, draft: Document | None) -> "WordFile | None":
    """Opens the draft's Word file, if it has one that still holds the same text."""
    try:
        from redraft.files.documents.word.reading import WordFile
        from redraft.files.documents.word.tracker import has_changes
    except ImportError:
        raise missing_extra("documents", f"Writing {shown(path)} as a Word file") from None
    if not (draft and draft.path and os.path.isfile(draft.path)):
        return None
    if os.path.realpath(path) == os.path.realpath(draft.path):
        raise UsageError(f"--output would overwrite {shown(path)}, which is the draft. Name another file.")
    try:
        data = Path(draft.path).read_bytes()
        file = WordFile(data, draft.name) if kind_of(data, Path(draft.path)) == "DOCX" else None
    except Exception:  # It was read when the run began, so it has changed.
        return None
    if file is None or normalise(file.text) != draft.text:
        return None
    if any(map(has_changes, file.roots)):
        raise UsageError(
            f"{draft.name} already has tracked changes, and new ones would be mixed up with them. Accept or "
            "reject them in Word first, or give -o a text file such as .md."
        )
    return file
