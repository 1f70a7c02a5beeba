"""Reading a user's file, or text passed directly, into a `Document`."""

import os
import re
import stat
import sys
from pathlib import Path
from typing import Literal

from redraft.core.errors import UsageError
from redraft.core.task import Document
from redraft.files import documents
from redraft.files.documents.limits import MAX_FILE_BYTES, MAX_TEXT, too_big
from redraft.files.reading.encoding import decode, normalise

Kind = Literal["text", "HTML", "PDF", "DOCX"]

STDIN = "-"
_SAVE_AS = "Save it as text, HTML, PDF or DOCX."
_UNREADABLE = (
    (
        (b"\x89PNG", b"\xff\xd8\xff", b"GIF87a", b"GIF89a", b"II*\x00", b"MM\x00*"),
        "an image",
        "Run OCR on it first.",
    ),
    ((b"\x1f\x8b", b"\xfd7zXZ", b"7z\xbc\xaf", b"\x28\xb5\x2f\xfd"), "compressed", "Unpack it first."),
    ((b"\xd0\xcf\x11\xe0",), "an old or password-protected Office document", _SAVE_AS),
)
_HTML_START = rb"(?is)(?:\xef\xbb\xbf)?\s*(?:<\?xml[^>]*>\s*|<!--[^>]*>\s*)*<(?:!doctype\s+html|html)\b"


def read_document(
    path: Path,
    *,
    encoding: str | None = None,
    convert: bool = True,
    allow_empty: bool = False,
    as_saved: bool = False,
) -> Document:
    """Reads a file or a pipe, where `-` is standard input. Without `convert`, markup stays as it is."""
    name = name_of(path)
    data, is_file = _read_bytes(path, name)
    if convert and data.startswith(b"{\\rtf"):
        raise UsageError(f"{name} is RTF, which cannot be read. {_SAVE_AS}")
    kind = kind_of(data, path) if convert else "text"
    document = _content(kind, data, name, encoding)
    if not allow_empty and not document.text.strip():
        cause = "is empty" if kind == "text" or not data else "holds no text"
        raise UsageError(f"{name} {cause}. Give a file with some text in it.")
    if not is_file:
        return document._with(name="stdin" if str(path) == STDIN else name)
    if (
        as_saved
        and kind == "text"
        and (saved := data.decode(document.encoding or "utf-8", "replace")) != document.text
    ):
        document = document._with(saved=saved)
    return document._with(name=shown(Path(path.name)), path=str(path.absolute()))


def refuse_other_formats(data: bytes, name: str) -> None:
    for signatures, what, remedy in _UNREADABLE:
        if data.startswith(signatures):
            raise UsageError(f"{name} is a binary file ({what}), not text. {remedy}")


def from_text(text: str, what: str) -> Document:
    """Brings text that was passed directly to the same form as a file's. `what` names it in messages."""
    if len(text) > MAX_TEXT:
        raise too_big(what)
    return Document(text=normalise(text))


def kind_of(data: bytes, path: Path) -> Kind:
    """Says whether a file is a PDF, a Word file, HTML or plain text.

    Content decides before the name does: downloads and pipes often have the wrong one, or none.
    """
    suffix = path.suffix.lower()
    if data[:1024].lstrip(b"\xef\xbb\xbf \r\n").startswith(b"%PDF-") or (
        suffix == ".pdf" and b"%PDF-" in data[:1024]
    ):
        return "PDF"
    if data.startswith(b"PK\x03\x04"):
        return "DOCX"
    if suffix in (".html", ".htm", ".xhtml") or re.match(_HTML_START, data[:1024]):
        return "HTML"
    return "text"


def name_of(path: Path) -> str:
    """Names a file that is to be read, for a message."""
    return "standard input" if str(path) == STDIN else shown(path)


def shown(path: Path) -> str:
    """Returns the path as one printable line."""
    return "".join(char if char.isprintable() else repr(char)[1:-1] for char in str(path))


def _read_bytes(path: Path, name: str) -> tuple[bytes, bool]:
    """Returns the bytes, and whether they came from a regular file that can be read again."""
    try:
        if str(path) == STDIN:
            data, is_file = _read_stdin(), False
        else:
            with path.open("rb") as file:
                status = os.fstat(file.fileno())
                if status.st_size > MAX_FILE_BYTES:
                    raise too_big(name)
                data, is_file = file.read(MAX_FILE_BYTES + 1), stat.S_ISREG(status.st_mode)
    except (OSError, ValueError) as error:
        raise cannot_read(path, name, error) from None
    if len(data) > MAX_FILE_BYTES:
        raise too_big(name)
    return data, is_file


def _read_stdin() -> bytes:
    if sys.stdin is None:
        return b""
    if not hasattr(sys.stdin, "buffer"):
        return normalise(sys.stdin.read(MAX_FILE_BYTES + 1)).encode()
    return sys.stdin.buffer.read(MAX_FILE_BYTES + 1)


def cannot_read(path: Path, name: str, error: OSError | ValueError) -> UsageError:
    """Makes the error that says why a path could not be read, and what to do about it."""
    if os.path.isdir(path):
        return UsageError(f"{name} is a folder. Name a file in it.")
    if name.startswith(("http:/", "https:/", "http:\\", "https:\\")):
        return UsageError(f"{name} is a web address, and only files are read. Download it first.")
    if "::" in name and os.path.isfile(str(path).partition("::")[0]):
        return UsageError(f"{name} names part of a file, and files are used whole. Leave out the '::' part.")
    if isinstance(error, FileNotFoundError | NotADirectoryError):
        return UsageError(f"{name} does not exist. Check the path.")
    cause = getattr(error, "strerror", None) or error
    return UsageError(f"{name} cannot be read: {cause}. Check the path and its permissions.")


def _content(kind: Kind, data: bytes, name: str, encoding: str | None) -> Document:
    """Turns the bytes of a file of this kind into a document."""
    refuse_other_formats(data, name)
    if kind in ("PDF", "DOCX"):
        text, remarks = documents.extract(kind, data, name)
        return from_text(text, name)._with(remarks=remarks)
    text, codec = decode(data, name, encoding)
    if kind == "HTML":
        text, _ = documents.extract(kind, from_text(text, name).text, name)
    return from_text(text, name)._with(encoding=codec)
