"""A DOCX file as it reads with its tracked changes accepted: body, tables, text boxes and notes.

Each piece of text remembers the element that holds it, so that an edit can be put back in its place.
"""

import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from docx.document import Document
from docx.oxml.parser import parse_xml
from docx.package import Package
from docx.parts.document import DocumentPart

from redraft.core.errors import UsageError
from redraft.files.documents.archive import members
from redraft.files.documents.superscripts import lowered, raised
from redraft.files.documents.word.equations import on_one_line
from redraft.files.documents.word.markup import ALTERNATE, EQUATIONS, FALLBACK, Element, W, is_on, value
from redraft.files.documents.word.numbering import Numbering
from redraft.files.documents.word.styles import Styles
from redraft.files.documents.word.symbols import UNKNOWN, drawn

_SYMBOL = "{http://schemas.microsoft.com/office/word/2015/wordml/symex}"
_UNSEEN = {FALLBACK, f"{W}del", f"{W}moveFrom", f"{W}pPr", f"{W}rPr", f"{W}rt"}
_CHARACTERS = {f"{W}tab": "\t", f"{W}ptab": "\t", f"{W}br": "\n", f"{W}cr": "\n", f"{W}noBreakHyphen": "-"}
_UNREAD = {
    f"{W}object": "embedded objects (such as old-style equations)",
    f"{W}altChunk": "embedded files",
    "{http://schemas.openxmlformats.org/drawingml/2006/chart}chart": "charts",
    "{http://schemas.openxmlformats.org/drawingml/2006/diagram}relIds": "SmartArt diagrams",
}


class TextStretch(NamedTuple):
    """This is a stretch of a Word file's text, with the element that holds it."""

    text: str
    node: Element
    """This is a run's child, an equation, a paragraph that ends inside a cell, or None for what Word makes.
    """
    start: int = 0
    """This is where it starts in the node's text."""
    is_plain: bool = False
    """This says whether other text would read rightly in this run's font and position."""


@dataclass
class WordBlock:
    """This is a paragraph, which has one cell, or a table's row."""

    node: Element
    cells: list[list[TextStretch]]
    heading: int = 0
    label: str = ""

    @property
    def is_row(self) -> bool:
        return bool(self.node.tag == f"{W}tr")

    @property
    def is_note(self) -> bool:
        return next(self.node.iterancestors(f"{W}body"), None) is None

    @property
    def texts(self) -> list[str]:
        return ["".join(piece.text for piece in cell) for cell in self.cells]

    @property
    def marker(self) -> str:
        """Returns the Markdown that opens the paragraph: its heading's hashes, and its number or bullet."""
        return "".join(f"{part} " for part in ("#" * self.heading, self.label) if part)

    @property
    def text(self) -> str:
        if self.is_row:
            return "| " + " | ".join(text.replace("|", "\\|") for text in self.texts) + " |"
        return self.marker + self.texts[0]


class WordFile:
    """This is an opened DOCX file, with its text in blocks."""

    def __init__(self, data: bytes, name: str) -> None:
        self.name, self.document = name, _opened(data, name)
        related = {
            relation.reltype.rpartition("/")[2]: relation.target_part
            for relation in self.document.part.rels.values()
            if not relation.is_external
        }
        self.notes = {
            related[kind]: parse_xml(related[kind].blob)
            for kind in ("footnotes", "endnotes")
            if kind in related
        }
        self.roots = [self.document.element.body, *self.notes.values()]
        self._styles = Styles(self.document.styles.element)
        self._numbering = Numbering(getattr(related.get("numbering"), "element", None), self._styles)
        self._unread: dict[str, None] = {}
        self.blocks = [block for root in self.roots for block in self._blocks(root)]

    @property
    def text(self) -> str:
        """Returns the whole text, with a blank line between blocks but not between the rows of a table."""
        parts: list[str] = []
        table: Element = None
        for block in self.blocks:
            above, table = table, next(block.node.iterancestors(f"{W}tbl")) if block.is_row else None
            parts += ["\n" if table is not None and table is above else "\n\n", block.text]
        return "".join(parts[1:]) + "\n"

    @property
    def remarks(self) -> tuple[str, ...]:
        unread = [f"{self.name} has {what}, which were not read." for what in self._unread]
        digits = f"{self.name} numbers some paragraphs in words or other signs, which were read as digits."
        return (*unread, digits) if self._numbering.approximate else tuple(unread)

    def _blocks(self, parent: Element) -> Iterator[WordBlock]:
        """Yields the paragraphs and rows within an element, and notes what cannot be read."""
        pieces: list[TextStretch] = []
        for node in parent:
            if node.tag == f"{W}p":
                boxes: list[Element] = []
                self._gather(node, pieces, boxes)
                if not _runs_on(node):
                    label = self._numbering.label(node)
                    if tidy := _tidied(pieces):
                        heading = re.fullmatch(r"heading ([1-6])|title", self._styles.name(node))
                        yield WordBlock(node, [tidy], int(heading[1] or 1) if heading else 0, label)
                    elif any(char.isalnum() for char in label) and parent.tag == f"{W}tc":
                        yield WordBlock(node, [[TextStretch(label, None)]])
                    pieces = []
                for box in boxes:
                    yield from self._blocks(box)
            elif node.tag == f"{W}tr":
                if value(node, "trPr/del") is None:
                    yield WordBlock(node, [self._cell(cell) for cell in cells_of(node)])
            elif node.tag in _UNREAD:
                self._unread[_UNREAD[node.tag]] = None
            elif node.tag not in _UNSEEN:
                yield from self._blocks(node)

    def _cell(self, cell: Element) -> list[TextStretch]:
        """Returns the text of a table's cell, with its paragraphs joined on one line."""
        pieces: list[TextStretch] = []
        for block in self._blocks(cell):
            if block.marker:
                pieces.append(TextStretch(block.marker, None))
            for inner in filter(None, block.cells):
                pieces += [
                    piece._replace(text=piece.text.replace("\t", " ").replace("\n", " ")) for piece in inner
                ]
                pieces.append(TextStretch(" ", None if block.is_row else block.node))
        return pieces[:-1]

    def _gather(self, parent: Element, pieces: list[TextStretch], boxes: list[Element]) -> None:
        """Adds the text within an element to `pieces`, and its text boxes to `boxes`."""
        for node in parent:
            if node.tag in (f"{W}t", f"{W}sym"):
                pieces += self._letters(node, pieces[-1].text if pieces else "")
            elif node.tag in _CHARACTERS:
                pieces.append(TextStretch(_CHARACTERS[node.tag], node))
            elif node.tag in EQUATIONS:
                pieces.append(TextStretch(" ".join(on_one_line(node).split()), node))
            elif node.tag == f"{W}ffData":
                pieces.append(TextStretch(_choice(node), parent))
            elif node.tag == ALTERNATE and parent.tag == f"{W}r" and (symbol := _symbol(node)):
                pieces.append(TextStretch(symbol, node))
            elif node.tag == f"{W}txbxContent":
                boxes.append(node)
            elif node.tag in _UNREAD:
                self._unread[_UNREAD[node.tag]] = None
            elif node.tag not in _UNSEEN:
                self._gather(node, pieces, boxes)

    def _letters(self, node: Element, before: str) -> Iterator[TextStretch]:
        """Yields the text of a run's child as it is drawn, given its font and whether it is raised or
        lowered.
        """
        run, font, position = node.getparent(), None, None
        if run.find(f"{W}rPr") is not None:
            font = self._styles.setting(run, "rPr/rFonts", "ascii")
            position = self._styles.setting(run, "rPr/vertAlign")
            if re.fullmatch(r"[4-9]|[1-9]\d", value(run, "rPr/position") or "") and before[-1:].isdecimal():
                position = "superscript"
        stored = node.text or ""
        if node.tag == f"{W}sym":
            stored, font = chr(int(node.get(f"{W}char", "F000"), 16)), node.get(f"{W}font")
        text = drawn(stored, font)
        if text.count(UNKNOWN) > stored.count(UNKNOWN):
            self._unread[f"symbols in {font or 'a special font'} (shown as {UNKNOWN})"] = None
        if position == "superscript":
            text = raised(text)
        elif position == "subscript":
            text = lowered(text, before)
        is_plain = position in (None, "baseline") and drawn("a", font) == "a"
        for found in re.finditer("[^\xad]+", text.replace("\r", " ")):
            yield TextStretch(found[0], node, found.start(), is_plain)


def _opened(data: bytes, name: str) -> Document:
    """Opens a DOCX file. Raises UsageError for another archive, a template or a file with macros."""
    if not any(member.startswith("word/") for member in members(data, name)):
        raise UsageError(f"{name} is a binary file (a ZIP archive), not DOCX. Save it as text, PDF or DOCX.")
    part = Package.open(io.BytesIO(data)).main_document_part
    if not isinstance(part, DocumentPart):
        raise UsageError(
            f"{name} is a Word template or has macros. In Word, choose Save As, then Word Document (.docx)."
        )
    document: Document = part.document
    return document


def cells_of(row: Element) -> Iterator[Element]:
    """Yields the cells of a table's row, even those that content controls wrap."""
    for node in row:
        yield from [node] if node.tag == f"{W}tc" else cells_of(node)


def _runs_on(paragraph: Element) -> bool:
    """Says whether a paragraph's end was deleted, which joins it to the next one."""
    if value(paragraph, "pPr/rPr/del") is None and value(paragraph, "pPr/rPr/moveFrom") is None:
        return False
    following = next(paragraph.itersiblings(f"{W}p", f"{W}tbl", f"{W}sdt"), None)
    is_empty = all(next(text.iterancestors(*_UNSEEN), None) is not None for text in paragraph.iter(f"{W}t"))
    return is_empty or (following is not None and following.tag == f"{W}p")


def _symbol(alternate: Element) -> str:
    """Returns an emoji or the like, which is stored as a code and again as text."""
    if (code := alternate.find(f"*/{_SYMBOL}symEx")) is not None:
        return chr(int(code.get(f"{_SYMBOL}char"), 16))
    return "".join(node.text or "" for node in alternate.findall(f"{FALLBACK}/{W}t"))


def _choice(field: Element) -> str:
    """Returns what a form's check box or drop-down list shows."""
    if field.find(f"{W}checkBox") is not None:
        checked = value(field, "checkBox/checked")
        return "☒" if is_on(value(field, "checkBox/default") if checked is None else checked) else "☐"
    entries = [str(entry.get(f"{W}val")) for entry in field.iter(f"{W}listEntry")]
    return "".join(entries[int(value(field, "ddList/result") or 0) :][:1])


def _tidied(pieces: list[TextStretch]) -> list[TextStretch]:
    """Drops the space at a paragraph's ends, and its blank lines, which would read as its end."""
    whole = "".join(piece.text for piece in pieces)
    if not re.search(r"\A\s|\s\Z|\n\s*\n", whole):
        return [piece for piece in pieces if piece.text]
    spare = re.finditer(r"\A\s+|(?<!\s)\s+\Z|(?<=\n)\s*\n", whole)
    dropped = {index for found in spare for index in range(*found.span())}
    kept: list[TextStretch] = []
    offset = 0
    for piece in pieces:
        mask = "".join(" " if offset + index in dropped else "x" for index in range(len(piece.text)))
        for found in re.finditer("x+", mask):
            kept.append(
                piece._replace(text=piece.text[slice(*found.span())], start=piece.start + found.start())
            )
        offset += len(piece.text)
    return kept
