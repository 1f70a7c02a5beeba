"""Writing a result over its drafts, with any new files that belong to it."""

import os
from collections.abc import Mapping
from pathlib import Path

from redraft.core.errors import UsageError
from redraft.core.task import Document
from redraft.files.reading.document import kind_of, shown
from redraft.files.reading.encoding import decode, normalise
from redraft.files.syntax import broken_syntax
from redraft.files.writing import durable
from redraft.files.writing.text_form import as_utf8, in_form_of, keeping_bom
from redraft.files.writing.transaction import FileChange, changed_meanwhile, write_all

_INSTEAD = "Use -o FILE instead of --in-place."


class InPlace:
    """This is a promise to replace a file later. Making one raises UsageError if that could not be done."""

    def __init__(self, path: Path, document: Document) -> None:
        """Reads the file, and checks that it still holds the document's text and can be replaced."""
        self._path, self.name = path, shown(path)
        self.written = False
        self.remarks: tuple[str, ...] = ()
        """This is what the user should know about how the new text was saved."""
        if document.path is None:
            raise UsageError(
                f"--in-place needs a draft that is a file, not a pipe or standard input. {_INSTEAD}"
            )
        self._target = Path(os.path.realpath(path))
        try:
            self._original = self._target.read_bytes()
        except OSError:
            raise changed_meanwhile(path) from None
        kind = kind_of(self._original, path)
        self._read_as(document.encoding)
        if kind == "text" and normalise(self._text) != document.text:
            # Runs were once saved without their draft's encoding.
            self._read_as(decode(self._original, self.name)[1])
        if normalise(self._text) != document.text:
            if kind == "text":
                raise changed_meanwhile(path)
            raise UsageError(f"{self.name} is {kind}, which is read but never rewritten. {_INSTEAD}")
        if not durable.is_writable(self._target):
            raise UsageError(f"{self.name} is read-only. {_INSTEAD}")
        if not os.access(self._target.parent, os.W_OK):
            raise UsageError(f"{self.name} is in a read-only folder. {_INSTEAD}")

    def change_to(self, new_text: str) -> FileChange:
        """Prepares to replace the file's text, in the encoding and line ends that it was saved with."""
        if Path(os.path.realpath(self._path)) != self._target:
            raise changed_meanwhile(self._path)
        _refuse_broken(self._path, normalise(self._text), new_text)
        text = in_form_of(self._text, normalise(new_text))
        try:
            data = text.encode(self._codec)
        except UnicodeEncodeError:
            self.remarks = (f"{self.name} is now UTF-8, because {self._codec} cannot hold the new text.",)
            data = as_utf8(text)
        return FileChange(self._path, data, self._original)

    def _read_as(self, encoding: str | None) -> None:
        self._codec = keeping_bom(encoding or "utf-8", self._original)
        self._text = self._original.decode(self._codec, "replace")


def holds(document: Document) -> bool:
    """Says whether a document's file still has its text, and could be replaced."""
    try:
        return bool(InPlace(Path(document.path or "-"), document))
    except UsageError:
        return False


def write_drafts(texts: Mapping[InPlace, str], new_files: Mapping[Path, str] | None = None) -> list[str]:
    """Replaces the drafts and creates the new files, with their folders: all of them, or none.

    Returns a line for the user on each file.
    """
    new_files = new_files or {}
    changes = [file.change_to(text) for file, text in texts.items()]
    for path, text in new_files.items():
        _refuse_broken(path, "", text)
        changes.append(FileChange(path, normalise(text).encode()))
    told = []
    for file, backup in zip(texts, write_all(changes), strict=False):
        file.written = True
        told.append(" ".join([f"Wrote {file.name}. The original is in {backup}.", *file.remarks]))
    return [*told, *(f"Created {shown(path)}." for path in new_files)]


def _refuse_broken(path: Path, before: str, after: str) -> None:
    if fault := broken_syntax(path.name, before, after):
        raise UsageError(f"The new text of {shown(path)} does not parse ({fault}). {_INSTEAD}")
