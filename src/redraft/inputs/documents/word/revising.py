"""A copy of a Word file in which an edit of its text stands as tracked changes."""

import re
from collections.abc import Iterator
from copy import deepcopy
from functools import cached_property

from docx.opc.oxml import serialize_part_xml

from redraft.inputs.documents.word import looks
from redraft.inputs.documents.word.markup import Element, W, element, saved
from redraft.inputs.documents.word.numbering import BULLET
from redraft.inputs.documents.word.parts import Wanted, parts_of, shape
from redraft.inputs.documents.word.reading import Block, Piece, WordFile, cells_of
from redraft.inputs.documents.word.tracking import Tracker, look_of
from redraft.inputs.documents.word.wording import new_runs, reword, unstressed, usual_look
from redraft.prose.align import Passage, in_order, pair

# No model saw these, so none asked for them to go.
_KEPT = tuple(W + name for name in ("drawing", "pict", "object", "footnoteReference", "endnoteReference"))

Kind = tuple[int, str]
"""A paragraph's heading level, and the shape of its label."""


def revised(file: WordFile, text: str) -> tuple[bytes, str | None]:
    """The copy, and the first part of the text that reads otherwise in it, such as a list's number."""
    parts = parts_of(text, file.blocks)
    _Revision(file).make(parts)
    for part, root in file.notes.items():
        part._blob = serialize_part_xml(root)
    data = saved(file.document)
    accepted = [
        _compared(block.text, block.texts if block.is_row else None) for block in WordFile(data, "").blocks
    ]
    wanted = [_compared(part.text, part.cells) for part in parts]
    pairs = zip([*wanted, ""], [*accepted, ""], strict=False)
    return data, next((should or does for should, does in pairs if should != does), None)


def _compared(text: str, cells: list[str] | None) -> str:
    return re.sub(f"^{shape(BULLET)} ", "- ", unstressed(text if cells is None else " | ".join(cells)))


def _paired(blocks: list[Block], parts: list[Wanted]) -> Iterator[tuple[Block | None, Wanted | None]]:
    """Each block with what became of it, in order. One of a pair is None for what was added or removed."""
    old = [
        _passage(number, block.text, block.texts if block.is_row else None)
        for number, block in enumerate(blocks)
    ]
    new = [_passage(number, part.text, part.cells) for number, part in enumerate(parts)]
    next_old = next_new = 0
    for link in in_order(pair(old, new, joins=False)):
        was, now = link.old[0], link.new[0]
        block, part = blocks[was], parts[now]
        if (block.is_row or part.cells is not None) and old[was].kind != new[now].kind:
            continue
        # Notes are read last, so a new last paragraph must not be taken for one of them reworded.
        if block.is_note and link.loose and len(blocks) - was != len(parts) - now:
            continue
        yield from ((gone, None) for gone in blocks[next_old:was])
        yield from ((None, added) for added in parts[next_new:now])
        yield block, part
        next_old, next_new = was + 1, now + 1
    yield from ((gone, None) for gone in blocks[next_old:])
    yield from ((None, added) for added in parts[next_new:])


def _passage(number: int, text: str, cells: list[str] | None) -> Passage:
    if cells is not None:
        return Passage(text, f"row of {len(cells)}", number)
    return Passage(text, "heading" if text.startswith("#") else "text", number)


class _Revision:
    def __init__(self, file: WordFile) -> None:
        self._file, self._tracker = file, Tracker(file.roots)
        self._last: Element = None
        """The paragraph or row after which a new one goes."""
        self._place = 0
        """How many of the file's blocks have been passed."""
        self._examples: dict[Kind, list[tuple[int, list[Element], Element]]] = {}
        for place, block in enumerate(file.blocks):
            if not block.is_row and not block.is_note:
                example = place, look_of(block.node), usual_look(block.cells[0])
                self._examples.setdefault(_kind(block), []).append(example)

    def make(self, parts: list[Wanted]) -> None:
        for block, part in _paired(self._file.blocks, parts):
            if block and part:
                self._edit(block, part)
            elif block:
                self._remove(block)
            elif part:
                self._add_paragraph(part.text) if part.cells is None else self._add_row(part.cells)
            if block:
                self._place += 1
                if not block.is_note or self._place < len(self._file.blocks):
                    self._last = block.node
                else:
                    # Notes are read last, but what follows them belongs to the body.
                    self._last = self._file.roots[0].xpath("*[not(self::w:sectPr)]")[-1]
        self._tracker.finish()

    def _edit(self, block: Block, part: Wanted) -> None:
        if block.text == part.text:
            return
        if part.cells is not None:
            for cell, pieces, text in zip(cells_of(block.node), block.cells, part.cells, strict=True):
                reword(self._tracker, list(cell.iter(f"{W}p"))[-1], pieces, text)
            return
        kind, text = self._read(part.text, block)
        if kind != _kind(block):
            self._tracker.restyle(block.node, self._look(kind)[0])
        reword(self._tracker, block.node, block.cells[0], text)

    def _read(self, text: str, was: Block | None) -> tuple[Kind, str]:
        """The kind of paragraph that a marker stands for, and the text after it. A typed marker is text."""
        own = was.texts[0] if was else ""
        hashes = None if re.match("#{1,6} ", own) else re.match("(#{1,6}) +", text)
        level, text = (len(hashes[1]), text[hashes.end() :]) if hashes else (0, text)
        known = [label for depth, label in self._examples if label and bool(depth) == bool(level)]
        for label in (*[shape(was.label)] * bool(was and was.label), *known) if was else known:
            if (found := re.match(f"{label} +", text)) and not re.match(rf"{label}\s", own):
                return (level, label), text[found.end() :]
        if (found := re.match(f"{shape(BULLET)} +", text)) and not (level or re.match(r"[-*+•]\s", own)):
            return (0, shape(BULLET)), text[found.end() :]
        return (level, ""), text

    def _look(self, kind: Kind) -> tuple[list[Element], Element]:
        """The properties of a paragraph of this kind and of its runs, from the nearest one in the file."""
        if examples := self._examples.get(kind):
            _, paragraph, run = min(examples, key=lambda example: abs(example[0] - self._place + 0.6))
            return deepcopy(paragraph), run
        if kind[0]:
            return [element("pStyle", val=looks.style_id(self._file.document, f"heading {kind[0]}"))], None
        return ([looks.in_list(self._bullets)] if kind[1] else []), None

    @cached_property
    def _bullets(self) -> int:
        return looks.new_list(self._file.document, None)

    def _remove(self, block: Block) -> None:
        for piece in (piece for cell in block.cells for piece in cell):
            if piece.node is not None and piece.node.tag != f"{W}p":
                self._tracker.delete(piece)
        if next(block.node.iter(*_KEPT, f"{W}sectPr"), None) is not None and not block.is_row:
            return
        ends = [node.get(f"{W}fldCharType") for node in block.node.iter(f"{W}fldChar")]
        fields = (f"{W}fldChar", f"{W}instrText") if ends.count("begin") == ends.count("end") else ()
        for node in block.node.iter(*fields, *_KEPT):
            self._tracker.delete(Piece(" ", node))
        for paragraph in block.node.iter(f"{W}p"):
            self._tracker.mark_end("del", paragraph)
        for row in block.node.iter(f"{W}tr"):
            self._tracker.mark_row("del", row)

    def _paragraph(self, text: str, look: list[Element], run: Element) -> Element:
        paragraph = element("p", element("pPr", *look))
        self._tracker.mark_end("ins", paragraph)
        if text:
            paragraph.append(self._tracker.mark("ins", *new_runs(text, run)))
        return paragraph

    def _add_paragraph(self, marked: str) -> None:
        kind, text = self._read(marked, None)
        self._put(self._paragraph(text, *self._look(kind)))

    def _add_row(self, texts: list[str]) -> None:
        """It joins a table of its width that it touches, or else starts one."""
        near = self._file.blocks[max(self._place - 1, 0) : self._place + 1]
        like = [block for block in near if block.is_row and len(block.cells) == len(texts)]
        above = self._last if self._last is not None and self._last.tag == f"{W}tr" else None
        if above is not None and len(list(cells_of(above))) != len(texts):
            above = None
        below = next(
            (
                block.node
                for block in like
                if block.node is not self._last and block is near[-1] and self._place < len(self._file.blocks)
            ),
            None,
        )
        if above is not None:
            like = [block for block in like if _table(block.node) is _table(above)]
        elif below is None:
            like = []
        # The later of two is the likelier to be an ordinary row, not the heading.
        row = self._row(texts, like[-1] if like else None)
        if above is not None:
            above.addnext(row)
        elif below is not None:
            below.addprevious(row)
        else:
            look = element("tblStyle", val=looks.style_id(self._file.document, "Table Grid"))
            grid = element("tblGrid", *(element("gridCol", w=8600 // len(texts)) for _ in texts))
            self._put(element("tbl", element("tblPr", look, element("tblW", w=0, type="auto")), grid, row))
        self._last = row

    def _row(self, texts: list[str], like: Block | None) -> Element:
        cells = [element("tc", self._paragraph(text, [], None)) for text in texts if not like]
        for text, cell, pieces in zip(texts, cells_of(like.node), like.cells, strict=True) if like else ():
            own = (node for node in cell.findall(f"{W}tcPr/*") if node.tag != f"{W}vMerge")
            paragraph = self._paragraph(text, look_of(next(cell.iter(f"{W}p"))), usual_look(pieces))
            cells.append(element("tc", element("tcPr", *map(deepcopy, own)), paragraph))
        row = element("tr", *cells)
        self._tracker.mark_row("ins", row)
        return row

    def _put(self, node: Element) -> None:
        """After the last block, and outside the table, text box or content control that it ends."""
        if self._last is None:
            self._file.roots[0].insert(0, node)
        else:
            anchor = [self._last, *self._last.iterancestors(f"{W}tbl", f"{W}p")][-1]
            while anchor.getnext() is None and anchor.getparent().tag == f"{W}sdtContent":
                anchor = anchor.getparent().getparent()
            anchor.addnext(node)
        self._last = node


def _kind(block: Block) -> Kind:
    return block.heading, block.label and shape(block.label)


def _table(row: Element) -> Element:
    return next(row.iterancestors(f"{W}tbl"))
