"""A DOCX file as it reads with its tracked changes accepted: body, tables, text boxes and notes."""

import io
import re
import zipfile
from collections.abc import Iterator
from typing import Any

from redraft.core.errors import UsageError
from redraft.inputs.limits import MAX_FILE_BYTES, MAX_MARKUP_BYTES

_W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
# A text box is stored twice, the second time as a fallback for old readers.
_FALLBACK = "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"
_UNSEEN = {_FALLBACK, f"{_W}del", f"{_W}moveFrom", f"{_W}pPr"}
_CHARACTERS = {f"{_W}tab": "\t", f"{_W}br": "\n", f"{_W}cr": "\n", f"{_W}noBreakHyphen": "-"}


def read_docx(data: bytes, name: str) -> str:
    _check_archive(data, name)
    import docx
    from docx.oxml.parser import parse_xml

    document = docx.Document(io.BytesIO(data))
    styles = {style.style_id: (style.name or "").lower() for style in document.styles}
    blocks = list(_blocks(document.element.body, styles))
    for relation in document.part.rels.values():
        if relation.reltype.endswith(("/footnotes", "/endnotes")):
            blocks += _blocks(parse_xml(relation.target_part.blob), styles)
    return "\n\n".join(blocks) + "\n"


def _check_archive(data: bytes, name: str) -> None:
    """The stated sizes can be trusted, because zipfile never unpacks more than they say."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        members = archive.infolist()
    if not any(member.filename.startswith("word/") for member in members):
        raise UsageError(f"{name} is a binary file (a ZIP archive), not DOCX. Save it as text, PDF or DOCX.")
    markup = sum(member.file_size for member in members if member.filename.endswith((".xml", ".rels")))
    if markup > MAX_MARKUP_BYTES or sum(member.file_size for member in members) > 2 * MAX_FILE_BYTES:
        raise UsageError(
            f"{name} is too large once unpacked: the limit is {MAX_MARKUP_BYTES // 10**6} MB of markup. "
            "Save it as text."
        )


def _blocks(parent: Any, styles: dict[str, str]) -> Iterator[str]:
    for element in parent:
        if element.tag == f"{_W}p":
            if text := "".join(_runs(element)).strip():
                yield _marker(element, styles) + text
        elif element.tag == f"{_W}tbl":
            yield "\n".join(_row(row, styles) for row in _parts(element, f"{_W}tr"))
        elif element.tag not in _UNSEEN:
            yield from _blocks(element, styles)


def _row(row: Any, styles: dict[str, str]) -> str:
    cells = (" ".join(" ".join(_blocks(cell, styles)).split()) for cell in _parts(row, f"{_W}tc"))
    return f"| {' | '.join(cells)} |"


def _parts(parent: Any, tag: str) -> Iterator[Any]:
    """The rows of a table or the cells of a row, which content controls may wrap."""
    for element in parent:
        if element.tag == tag:
            yield element
        else:
            yield from _parts(element, tag)


def _runs(parent: Any) -> Iterator[str]:
    for element in parent:
        if element.tag == f"{_W}t":
            yield (element.text or "").replace("\xad", "")
        elif element.tag in _CHARACTERS:
            yield _CHARACTERS[element.tag]
        elif element.tag == f"{_W}p":
            yield "\n" + "".join(_runs(element)) + "\n"
        elif element.tag not in _UNSEEN:
            yield from _runs(element)


def _marker(paragraph: Any, styles: dict[str, str]) -> str:
    reference = paragraph.find(f"{_W}pPr/{_W}pStyle")
    style = "" if reference is None else styles.get(reference.get(f"{_W}val"), "")
    if heading := re.fullmatch(r"heading ([1-6])|title", style):
        return "#" * int(heading[1] or 1) + " "
    is_item = style.startswith(("list bullet", "list number"))
    return "- " if is_item or paragraph.find(f"{_W}pPr/{_W}numPr") is not None else ""
