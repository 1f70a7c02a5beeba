"""Word's marks for a tracked change: on words, paragraphs, rows and a paragraph's look.

When LibreOffice rejects a paragraph that was inserted into a list, the next item may lose its bullet.
"""

import itertools
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from copy import deepcopy
from datetime import UTC, datetime

from redraft.files.documents.word.markup import ALTERNATE, EQUATIONS, Element, W, element
from redraft.files.documents.word.reading import TextStretch

AUTHOR = "redraft"
_SPACE = "{http://www.w3.org/XML/1998/namespace}space"
_DELETED = {f"{W}t": f"{W}delText", f"{W}instrText": f"{W}delInstrText"}
_BLANKS = {"\t": "tab", "\n": "br"}
_NOT_A_LOOK = (f"{W}rPr", f"{W}sectPr")
_CHANGES = ("ins", "del", "moveFrom", "moveTo", "cellIns", "cellDel", "cellMerge")
_CHANGED_LOOKS = ("rPr", "pPr", "sectPr", "tblPr", "trPr", "tcPr")


def has_changes(root: Element) -> bool:
    tags = (*(W + name for name in _CHANGES), *(f"{W}{name}Change" for name in _CHANGED_LOOKS))
    return next(root.iter(*tags), None) is not None


class Tracker:
    """This marks changes in a Word file as tracked.

    Changes to text are gathered and made by `finish`, since each splits runs that others point into.
    """

    def __init__(self, roots: Sequence[Element]) -> None:
        ids = (node.get(f"{W}id", "") for root in roots for node in root.iter(f"{W}*"))
        self._ids = itertools.count(max((int(given) for given in ids if given.isdecimal()), default=0) + 1)
        self._date = f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ}"
        self._deleted: dict[Element, set[int]] = defaultdict(set)
        self._added: dict[Element, dict[int, list[Element]]] = defaultdict(lambda: defaultdict(list))
        self.typed: list[Element] = []
        """These are the text elements of all that was inserted."""

    def mark(self, kind: str, *children: Element) -> Element:
        """Makes a tracked change of this kind, such as "ins" or "del", around the children."""
        if kind == "ins":
            self.typed += [node for run in children for node in run.findall(f"{W}t")]
        return element(kind, *children, id=next(self._ids), author=AUTHOR, date=self._date)

    def delete(self, piece: TextStretch) -> None:
        """Notes a piece of text, or the end of a paragraph within a cell, for deletion."""
        if piece.node is not None and piece.node.tag == f"{W}p":
            if piece.node.getnext() is not None and piece.node.getnext().tag == f"{W}p":
                self.mark_end("del", piece.node)
        elif piece.node is not None:
            self._deleted[piece.node].update(_offsets(piece))

    def delete_whole(self, nodes: Iterable[Element]) -> None:
        """Deletes children of runs, or equations."""
        for node in nodes:
            self._deleted[node].update(range(_size(node)))

    def delete_control(self, control: Element) -> None:
        """Marks a content control's two tags as deleted, or it would stay and show its prompt."""
        content = control.find(f"{W}sdtContent")
        opening, closing = self.mark("customXmlDelRangeStart"), self.mark("customXmlDelRangeStart")
        control.addprevious(opening)
        content.insert(0, element("customXmlDelRangeEnd", id=opening.get(f"{W}id")))
        content.append(closing)
        control.addnext(element("customXmlDelRangeEnd", id=closing.get(f"{W}id")))

    def is_deleted(self, piece: TextStretch) -> bool:
        return self._deleted.get(piece.node, set()).issuperset(_offsets(piece))

    def has_deleted(self, node: Element) -> bool:
        return node in self._deleted

    def has_added(self, node: Element) -> bool:
        return node in self._added

    def insert(self, runs: Sequence[Element], beside: TextStretch, *, after: bool) -> None:
        """Notes some runs for insertion, before or after a piece of text."""
        offsets = _offsets(beside)
        self._added[beside.node][offsets.stop if after else offsets.start].append(self.mark("ins", *runs))

    def renumbered(self, node: Element) -> Element:
        """Copies a node, and gives the tracked changes in the copy ids of their own."""
        copy, ids = deepcopy(node), defaultdict[str, str](lambda: str(next(self._ids)))
        for mark in copy.iter(f"{W}*"):
            if mark.get(f"{W}author") == AUTHOR or mark.tag == f"{W}customXmlDelRangeEnd":
                mark.set(f"{W}id", ids[mark.get(f"{W}id")])
        return copy

    def mark_end(self, kind: str, paragraph: Element) -> None:
        """Marks the end of a paragraph as inserted or deleted."""
        properties = paragraph.get_or_add_pPr()
        if (own := properties.find(f"{W}rPr")) is None:
            own = properties.insert_element_before(element("rPr"), "w:sectPr", "w:pPrChange")
        if own.find(W + kind) is None:
            own.insert(0, self.mark(kind))

    def mark_row(self, kind: str, row: Element) -> None:
        row.get_or_add_trPr().append(self.mark(kind))

    def restyle(self, paragraph: Element, look: Sequence[Element]) -> None:
        """Gives a paragraph other properties, and keeps the old ones as a tracked change."""
        properties = paragraph.get_or_add_pPr()
        before = element("pPr", *(node for node in properties if node.tag not in _NOT_A_LOOK))
        properties[:0] = look
        properties.append(self.mark("pPrChange", before))

    def finish(self) -> None:
        """Makes all the noted deletions and insertions, by splitting the runs that they fall in."""
        nodes = dict.fromkeys((*self._deleted, *self._added))
        for holder in dict.fromkeys(node if node.tag in EQUATIONS else node.getparent() for node in nodes):
            parent, place = holder.getparent(), element("r")
            parent.replace(holder, place)
            for part in self._equation(holder) if holder.tag in EQUATIONS else self._split(holder):
                place.addprevious(part)
            parent.remove(place)

    def _equation(self, node: Element) -> Iterator[Element]:
        """Yields an equation, marked if it is deleted, between what is inserted before and after it."""
        added = self._added.get(node, {})
        yield from added.get(0, ())
        yield self.mark("del", node) if node in self._deleted else node
        yield from (mark for offset, marks in added.items() if offset for mark in marks)

    def _split(self, run: Element) -> Iterator[Element]:
        """Yields the parts of a run: kept, deleted and inserted, each with the run's formatting."""
        look = run.find(f"{W}rPr")
        items = [item for child in list(run) if child is not look for item in self._items(child)]
        for state, group in itertools.groupby(items, key=lambda item: item[0]):
            nodes = [node for _, node in group]
            if state == "added":
                yield from nodes
                continue
            part = element("r", deepcopy(look), *nodes)
            if state == "deleted":
                for node in (*nodes, *part.findall(f"{ALTERNATE}/*/*")):
                    node.tag = _DELETED.get(node.tag, node.tag)
            yield self.mark("del", part) if state == "deleted" else part

    def _items(self, node: Element) -> Iterator[tuple[str, Element]]:
        """Cuts a run's child at each change, and yields the parts as "kept", "deleted" or "added"."""
        deleted, added = self._deleted.get(node, set()), self._added.get(node, {})
        is_cut = node.tag == f"{W}t" and node.text and (deleted or added)
        size = _size(node) if is_cut else 1
        turns = (at for at in range(1, size) if (at in deleted) != (at - 1 in deleted))
        cuts = sorted({0, size, *added, *turns})
        for start, end in itertools.zip_longest(cuts, cuts[1:]):
            yield from (("added", mark) for mark in added.get(start, ()))
            if end is not None:
                yield (
                    "deleted" if start in deleted else "kept",
                    _text(node.text[start:end]) if is_cut else node,
                )


def _size(node: Element) -> int:
    """Returns the length of a run's child. Only text can be cut, so anything else counts as one character."""
    return len(node.text) if node.tag == f"{W}t" and node.text else 1


def _offsets(piece: TextStretch) -> range:
    return range(piece.start, piece.start + len(piece.text)) if piece.node.tag == f"{W}t" else range(1)


def look_of(paragraph: Element) -> list[Element]:
    """Copies a paragraph's style, numbering and spacing."""
    own = paragraph.findall(f"{W}pPr/*")
    return [deepcopy(node) for node in own if node.tag not in (*_NOT_A_LOOK, f"{W}pPrChange")]


def run_of(text: str, look: Element) -> Element:
    """Makes a run of a text with these properties, with its tabs and line breaks as elements."""
    run = element("r", deepcopy(look))
    for part in filter(None, re.split(r"([\t\n])", text)):
        run.append(element(_BLANKS[part]) if part in _BLANKS else _text(part))
    return run


def _text(text: str) -> Element:
    node = element("t")
    node.text = text
    node.set(_SPACE, "preserve")
    return node
