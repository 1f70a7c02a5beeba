"""A copy of a Word file in which an edit of its text stands as tracked changes."""

import re
from collections.abc import Iterator
from copy import deepcopy
from functools import cached_property
from typing import NamedTuple

from docx.opc.oxml import serialize_part_xml

from redraft.files.documents.word import default_styles
from redraft.files.documents.word.edited_blocks import HEADING_MARK, EditedBlock, parts_of, shape
from redraft.files.documents.word.markup import FALLBACK, KEPT, Element, W, element, saved
from redraft.files.documents.word.numbering import BULLET
from redraft.files.documents.word.reading import WordBlock, WordFile, cells_of
from redraft.files.documents.word.tracker import Tracker, look_of
from redraft.files.documents.word.unit_edits import copy_text_boxes, settle
from redraft.files.documents.word.units import Allows, Unit, Units, contents, paragraph_of
from redraft.files.documents.word.word_edits import WordingEditor, new_runs, unstressed, usual_look
from redraft.text.align import Passage, in_order, pair

_MOST_NAMED = 5

ParagraphKind = tuple[int, str]
"""This is a paragraph's heading level, and the shape of its label."""


class TrackedCopy(NamedTuple):
    """This is a Word file with tracked changes, and what could not be tracked in it."""

    data: bytes
    unlike: str | None
    """This is the first part of the text that reads otherwise in the copy, such as a list's number."""
    left: list[str]
    """This is what the text has changed, and could not be changed safely in the copy."""
    retyped: list[str]
    """These are the fields that have given way to plain text."""

    def remark(self, name: str) -> str | None:
        """Says what the user must know of the copy, which is saved under this name."""
        said = []
        if self.left:
            said.append(f"In {name}, this was left as it is, so change it in Word: {_listed(self.left)}.")
        if self.retyped:
            said.append(f"In {name}, plain text takes the place of {_listed(self.retyped)}.")
        if self.unlike is not None:
            said.append(
                f'With its changes accepted, {name} differs from the result at "{self.unlike[:60]}". '
                "Word counts list numbers itself, and keeps notes in their places."
            )
        return " ".join(said) or None


def revised(file: WordFile, text: str) -> TrackedCopy:
    """Makes a copy of a Word file whose tracked changes give it this text, and checks that they do."""
    parts = parts_of(text, file.blocks)
    revision = _Revision(file)
    revision.make(parts)
    for part, root in file.notes.items():
        part._blob = serialize_part_xml(root)
    data = saved(file.document)
    accepted = [
        _compared(block.text, block.texts if block.is_row else None) for block in WordFile(data, "").blocks
    ]
    wanted = [_compared(part.text, part.cells) for part in parts if id(part) not in revision.unmet]
    if revision.left:
        # What was left alone is named, and has put the rest out of step.
        present = set(accepted)
        unlike = next((should for should in wanted if should not in present), None)
    else:
        pairs = zip([*wanted, ""], [*accepted, ""], strict=False)
        unlike = next((should or does for should, does in pairs if should != does), None)
    return TrackedCopy(data, unlike, _named(revision.left), _named(revision.retyped))


def _named(units: list[Unit]) -> list[str]:
    """Names each unit with its first words, for a message."""
    return list(dict.fromkeys(f'{unit.name} ("{" ".join(unit.text.split())[:40]}")' for unit in units))


def _listed(names: list[str]) -> str:
    more = f"; and {len(names) - _MOST_NAMED} more" if len(names) > _MOST_NAMED else ""
    return "; ".join(names[:_MOST_NAMED]) + more


def _compared(text: str, cells: list[str] | None) -> str:
    """Returns a block's text in the form that it is compared in, without emphasis and with plain bullets."""
    return re.sub(f"^{shape(BULLET)} ", "- ", unstressed(text if cells is None else " | ".join(cells)))


def _paired(
    blocks: list[WordBlock], parts: list[EditedBlock]
) -> Iterator[tuple[WordBlock | None, EditedBlock | None]]:
    """Yields each block with what became of it, in order. One of a pair is None for what was added or
    removed.
    """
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
    """Wraps a block's text for aligning, with a kind that keeps rows, headings and other text apart."""
    if cells is not None:
        return Passage(text, f"row of {len(cells)}", number)
    return Passage(text, "heading" if text.startswith("#") else "text", number)


class _Revision:
    def __init__(self, file: WordFile) -> None:
        self._file, self._tracker = file, Tracker(file.roots)
        pieces = [piece for block in file.blocks for cell in block.cells for piece in cell]
        self._units = Units(file.roots, pieces)
        self._rewording = WordingEditor(self._tracker, self._units)
        self.left = self._rewording.left
        self.retyped: list[Unit] = []
        self.unmet: set[int] = set()
        """These are the ids of the parts of the text that hold something which was left alone."""
        self._last: Element = None
        """This is the paragraph or row after which a new one goes."""
        self._place = 0
        """This is how many of the file's blocks have been passed."""
        self._examples: dict[ParagraphKind, list[tuple[int, list[Element], Element]]] = {}
        for place, block in enumerate(file.blocks):
            if not block.is_row and not block.is_note:
                example = place, look_of(block.node), usual_look(block.cells[0])
                self._examples.setdefault(_kind(block), []).append(example)

    def make(self, parts: list[EditedBlock]) -> None:
        """Tracks the changes that turn the file's blocks into these parts of the edited text."""
        for block, part in _paired(self._file.blocks, parts):
            if block and part:
                count = len(self.left)
                self._edit(block, part)
                if len(self.left) > count:
                    self.unmet.add(id(part))
            elif block:
                self._remove(block)
            elif part and part.cells is not None:
                self._add_row(part.cells)
            elif part:
                self._add_paragraph(part.text)
            if block:
                self._place += 1
                if not block.is_note or self._place < len(self._file.blocks):
                    self._last = block.node
                else:
                    # Notes are read last, but what follows them belongs to the body.
                    self._last = self._file.roots[0].xpath("*[not(self::w:sectPr)]")[-1]
        gone = {unit.text for unit in settle(self._tracker, self._units)}
        self.retyped = [unit for unit in self._rewording.retyped if unit.text in gone]
        self._tracker.finish()
        copy_text_boxes(self._tracker, self._file.roots)

    def _edit(self, block: WordBlock, part: EditedBlock) -> None:
        """Tracks the changes to one paragraph or row, and to a paragraph's level or bullet."""
        if block.text == part.text:
            return
        if part.cells is not None:
            for cell, pieces, text in zip(cells_of(block.node), block.cells, part.cells, strict=True):
                self._rewording.reword(_last_paragraph(cell), pieces, text)
            return
        kind, text = self._read(part.text, block)
        if kind != _kind(block) and (unit := self._units.closed(block.node)):
            self.left.append(unit)
        elif kind != _kind(block):
            self._tracker.restyle(block.node, self._look(kind)[0])
        self._rewording.reword(block.node, block.cells[0], text)

    def _read(self, text: str, was: WordBlock | None) -> tuple[ParagraphKind, str]:
        """Returns the kind of paragraph that a marker stands for, and the text after it. A typed marker is
        text.
        """
        own = was.texts[0] if was else ""
        hashes = None if HEADING_MARK.match(own) else HEADING_MARK.match(text)
        level, text = (len(hashes[1]), text[hashes.end() :]) if hashes else (0, text)
        known = [label for depth, label in self._examples if label and bool(depth) == bool(level)]
        if was and was.label:
            known.insert(0, shape(was.label))
        for label in known:
            if (found := re.match(f"{label} +", text)) and not re.match(rf"{label}\s", own):
                return (level, label), text[found.end() :]
        if (found := re.match(f"{shape(BULLET)} +", text)) and not (level or re.match(r"[-*+•]\s", own)):
            return (0, shape(BULLET)), text[found.end() :]
        return (level, ""), text

    def _look(self, kind: ParagraphKind) -> tuple[list[Element], Element]:
        """Returns the properties of a paragraph of this kind and of its runs, from the nearest one in the
        file.
        """
        if examples := self._examples.get(kind):
            _, paragraph, run = min(examples, key=lambda example: abs(example[0] - self._place + 0.6))
            return deepcopy(paragraph), run
        if kind[0]:
            return [
                element("pStyle", val=default_styles.style_id(self._file.document, f"heading {kind[0]}"))
            ], None
        return ([default_styles.in_list(self._bullets)] if kind[1] else []), None

    @cached_property
    def _bullets(self) -> int:
        return default_styles.new_list(self._file.document, None)

    def _remove(self, block: WordBlock) -> None:
        """Tracks the deletion of a paragraph or a row, unless it holds something that must be left alone."""
        pieces = [piece for cell in block.cells for piece in cell if piece.node is not None]
        nodes = [block.node, *(piece.node for piece in pieces)]
        units = (self._units.of(node) for node in nodes)
        if fixed := [unit for unit in units if unit and unit.allows == Allows.NOTHING]:
            self.left += fixed
            return
        for piece in pieces:
            if piece.node.tag != f"{W}p":
                self._tracker.delete(piece)
        if next(block.node.iter(*KEPT, f"{W}sectPr"), None) is not None and not block.is_row:
            return
        # The end of a longer field may lie here, and must stay with its beginning.
        self._tracker.delete_whole(node for node in contents(block.node) if not self._outlasts(block, node))
        for paragraph in block.node.iter(f"{W}p"):
            self._tracker.mark_end("del", paragraph)
        for row in block.node.iter(f"{W}tr"):
            self._tracker.mark_row("del", row)

    def _outlasts(self, block: WordBlock, node: Element) -> bool:
        """Says whether a node belongs to a field that runs on beyond this paragraph."""
        unit = self._units.of(node)
        return unit is not None and unit.is_field and bool(unit.paragraphs) and not block.is_row

    def _paragraph(self, text: str, look: list[Element], run: Element) -> Element:
        """Makes a paragraph that is tracked as inserted, with these properties for itself and its runs."""
        paragraph = element("p", element("pPr", *look))
        self._tracker.mark_end("ins", paragraph)
        if text:
            paragraph.append(self._tracker.mark("ins", *new_runs(text, run)))
        return paragraph

    def _add_paragraph(self, marked: str) -> None:
        kind, text = self._read(marked, None)
        self._put(self._paragraph(text, *self._look(kind)))

    def _add_row(self, texts: list[str]) -> None:
        """Inserts a row, in a table of its width that it touches or else in a new one."""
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
            look = element("tblStyle", val=default_styles.style_id(self._file.document, "Table Grid"))
            grid = element("tblGrid", *(element("gridCol", w=8600 // len(texts)) for _ in texts))
            self._put(element("tbl", element("tblPr", look, element("tblW", w=0, type="auto")), grid, row))
        self._last = row

    def _row(self, texts: list[str], like: WordBlock | None) -> Element:
        """Makes a row that is tracked as inserted, and is formatted as the row `like` is."""
        cells = [element("tc", self._paragraph(text, [], None)) for text in texts if not like]
        for text, cell, pieces in zip(texts, cells_of(like.node), like.cells, strict=True) if like else ():
            own = (node for node in cell.findall(f"{W}tcPr/*") if node.tag != f"{W}vMerge")
            paragraph = self._paragraph(text, look_of(next(cell.iter(f"{W}p"))), usual_look(pieces))
            cells.append(element("tc", element("tcPr", *map(deepcopy, own)), paragraph))
        row = element("tr", *cells)
        self._tracker.mark_row("ins", row)
        return row

    def _put(self, node: Element) -> None:
        """Inserts a node after the last block, and outside the table, text box, control or field that it is
        in.
        """
        if self._last is None:
            self._file.roots[0].insert(0, node)
        else:
            anchor = [self._last, *self._last.iterancestors(f"{W}tbl", f"{W}p")][-1]
            if unit := self._units.closed(anchor):
                anchor = unit.frame if unit.frame is not None else paragraph_of(unit.nodes[-1])
            while anchor.getnext() is None and anchor.getparent().tag == f"{W}sdtContent":
                anchor = anchor.getparent().getparent()
            anchor.addnext(node)
        self._last = node


def _kind(block: WordBlock) -> ParagraphKind:
    return block.heading, block.label and shape(block.label)


def _last_paragraph(cell: Element) -> Element:
    return [node for node in cell.iter(f"{W}p") if next(node.iterancestors(FALLBACK), None) is None][-1]


def _table(row: Element) -> Element:
    return next(row.iterancestors(f"{W}tbl"))
