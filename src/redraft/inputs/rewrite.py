"""Writing files so that a crash, or someone else's edit, loses nothing."""

import itertools
import os
import re
import stat
import sys
from collections import Counter
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path

from redraft.core.errors import UsageError
from redraft.core.task import Document
from redraft.inputs.encoding import BOM, END_PADDING, decode, normalise
from redraft.inputs.files import kind_of, shown

_INSTEAD = "Use -o FILE instead of --in-place."
_COOKIE = r"\A((?:[ \t\f]*(?:#[^\r\n]*)?(?:\r\n?|\n))??[ \t\f]*#[^\r\n]*?coding[:=][ \t]*)[-\w.]+"


class InPlace:
    """A promise to replace a file later. Making one raises UsageError if that could not be done."""

    def __init__(self, path: Path, document: Document) -> None:
        self._path, self.name = path, shown(path)
        self.written = False
        self.remarks: tuple[str, ...] = ()
        """After `write`: what the user should know about how the file was saved."""
        if document.path is None:
            raise UsageError(
                f"--in-place needs a draft that is a file, not a pipe or standard input. {_INSTEAD}"
            )
        self._target = Path(os.path.realpath(path))
        self._original = self._read()
        kind = kind_of(self._original, path)
        self._codec = _keeping_bom(document.encoding or "utf-8", self._original)
        self._text = self._original.decode(self._codec, "replace")
        if kind == "text" and normalise(self._text) != document.text:
            # Runs were once saved without their draft's encoding.
            self._codec = _keeping_bom(decode(self._original, self.name)[1] or "utf-8", self._original)
            self._text = self._original.decode(self._codec, "replace")
        if normalise(self._text) != document.text:
            if kind == "text":
                raise self._changed()
            raise UsageError(f"{self.name} is {kind}, which is read but never rewritten. {_INSTEAD}")
        if not _is_writable(self._target):
            raise UsageError(f"{self.name} is read-only. {_INSTEAD}")
        if not os.access(self._target.parent, os.W_OK):
            raise UsageError(f"{self.name} is in a read-only folder. {_INSTEAD}")

    def write(self, new_text: str) -> Path:
        """Replace the file, and return where the original was saved."""
        return write_all({self: new_text})[self]

    def _encode(self, new_text: str) -> bytes:
        text = in_form_of(self._text, new_text)
        try:
            return text.encode(self._codec)
        except UnicodeEncodeError:
            self.remarks = (f"{self.name} is now UTF-8, because {self._codec} cannot hold the new text.",)
            return re.sub(_COOKIE, r"\g<1>utf-8", text, count=1).encode()

    def _read(self) -> bytes:
        try:
            return self._target.read_bytes()
        except OSError:
            raise self._changed() from None

    def _refuse_if_changed(self) -> None:
        if Path(os.path.realpath(self._path)) != self._target or self._read() != self._original:
            raise self._changed()

    def _changed(self) -> UsageError:
        return UsageError(f"{self.name} changed during the run, so it was left as it is. Run again.")


def write_all(texts: Mapping[InPlace, str]) -> dict[InPlace, Path]:
    """Replace all of the files or none, and return where each original was saved.

    Every original is on disk before the first file changes, so even a crash between two loses nothing.
    """
    new = {file: file._encode(normalise(text)) for file, text in texts.items()}
    backups: dict[InPlace, Path] = {}
    for file in new:
        file._refuse_if_changed()
    try:
        for file in new:
            backups[file] = _save_backup(file._target, file._original)
        for file, data in new.items():
            _replace(file._target, data, last_look=file._refuse_if_changed)
    except BaseException as error:
        for each, backup in backups.items():
            # A rename needs no room on a full disk. If it fails too, the backup stays.
            with suppress(OSError):
                ours = each._target.exists() and each._target.read_bytes() == new[each] != each._original
                os.replace(backup, each._target) if ours else backup.unlink()
        raise _cannot_write(file._path, error) if isinstance(error, OSError) else error from None
    for file in new:
        file.written = True
    return backups


def encoded(document: Document, new_text: str) -> bytes:
    """New text for a file, saved in the way that the file was."""
    text = in_form_of(document.saved or document.text, new_text)
    try:
        return text.encode(document.encoding or "utf-8")
    except UnicodeEncodeError:
        return re.sub(_COOKIE, r"\g<1>utf-8", text, count=1).encode()


def write_atomically(path: Path, content: str | bytes) -> None:
    """Leaves the file either all old or all new. Text is UTF-8. Devices and pipes are written to."""
    data = content.encode("utf-8", "replace") if isinstance(content, str) else content
    try:
        if _is_stream(path):
            sys.stdout.flush()
            # Appending matters when /dev/stdout leads to a file that the shell has already written to.
            with path.open("ab") as stream:
                stream.write(data)
        else:
            check_writable(path)
            _replace(Path(os.path.realpath(path)), data)
    except OSError as error:
        raise _cannot_write(path, error) from None


def check_writable(path: Path) -> None:
    """Raise UsageError now if `write_atomically` would fail after the run has been paid for."""
    target, name = Path(os.path.realpath(path)), shown(path)
    if os.path.isdir(target):
        raise UsageError(f"{name} is a folder. Name a file to write.")
    if _is_stream(path):
        return
    if not os.path.isdir(target.parent):
        raise UsageError(f"{name} cannot be written: its folder does not exist. Create it first.")
    if not os.access(target.parent, os.W_OK) or (os.path.exists(target) and not _is_writable(target)):
        raise UsageError(f"{name} cannot be written: it or its folder is read-only. Choose another file.")


def _is_stream(path: Path) -> bool:
    if re.fullmatch(r"/dev/(std\w+|fd/\d+)|/proc/self/fd/\d+", path.as_posix()):
        return True
    return os.path.exists(path) and not os.path.isfile(path) and not os.path.isdir(path)


def _is_writable(path: Path) -> bool:
    # The mode is asked too, because root may write to anything and a rename ignores the mode.
    return os.access(path, os.W_OK) and bool(path.stat().st_mode & 0o222)


def _cannot_write(path: Path, error: OSError) -> UsageError:
    return UsageError(f"{shown(path)} cannot be written: {error.strerror}. Choose another file with -o.")


def _keeping_bom(codec: str, data: bytes) -> str:
    """Python's own `utf-16` drops the BOM on reading, and writes this machine's byte order."""
    if codec not in ("utf-16", "utf-32"):
        return codec
    return f"{codec}-be" if data.startswith(BOM.encode(f"{codec}-be")) else f"{codec}-le"


def in_form_of(old: str, new: str) -> str:
    """The new text with the old BOM and line ends; lines that did not change stay exactly as they were."""
    from difflib import SequenceMatcher

    body = old.lstrip(BOM).rstrip(END_PADDING)
    head, tail = old[: len(old) - len(old.lstrip(BOM))], old[len(old.rstrip(END_PADDING)) :]
    ends = Counter(re.findall(r"\r\n|\r|\n", body)).most_common(1)
    end = ends[0][0] if ends else "\n"
    if new and body.endswith(("\r", "\n")) and not new.endswith("\n"):
        new += "\n"
    clean = normalise(body)
    if clean.replace("\n", end) == body:
        return head + new.replace("\n", end) + tail
    old_lines, new_lines = _lines(body), _lines(new)
    lines = [line.replace("\n", end) for line in new_lines]
    for was, now, size in SequenceMatcher(None, _lines(clean), new_lines).get_matching_blocks():
        lines[now : now + size] = old_lines[was : was + size]
    for index in range(1, len(lines)):
        # A blank line ending in LF would otherwise merge with a CR before it into one line end.
        if lines[index] == "\n" and lines[index - 1].endswith("\r"):
            lines[index] = "\r\n"
    return head + "".join(lines) + tail


def _lines(text: str) -> list[str]:
    return re.findall(r"[^\r\n]+(?:\r\n|\r|\n)?|\r\n|\r|\n", text)


def _save_backup(target: Path, data: bytes) -> Path:
    for number in itertools.count(1):
        backup = target.with_name(target.name + (".orig" if number == 1 else f".{number}.orig"))
        with suppress(FileExistsError):
            _create(backup, data, like=target)
            break
    return backup


def _replace(target: Path, data: bytes, last_look: Callable[[], None] | None = None) -> None:
    scratch = target.with_name(f".redraft-{os.urandom(6).hex()}.tmp")
    _create(scratch, data, like=target)
    try:
        if last_look:
            last_look()
        os.replace(scratch, target)
    finally:
        scratch.unlink(missing_ok=True)


def _create(path: Path, data: bytes, like: Path) -> None:
    """Make a new file, on disk when this returns, and never readable by more people than `like` is."""
    model = like.stat() if like.exists() else None
    with open(path, "xb", opener=lambda name, flags: os.open(name, flags, 0o600 if model else 0o666)) as file:
        try:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        except BaseException:
            path.unlink()
            raise
    if model:
        # Only root can give a file away, Windows has no owners, and some file systems have no modes.
        for owner in (-1, model.st_uid):
            with suppress(OSError, AttributeError):
                os.chown(path, owner, model.st_gid)
        with suppress(OSError):
            path.chmod(stat.S_IMODE(model.st_mode))
