"""The parts of a Word file that are more than their words: fields, content controls and alternate content."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from itertools import groupby, takewhile

from redraft.files.documents.word.markup import ALTERNATE, EQUATIONS, Element, W, value
from redraft.files.documents.word.reading import TextStretch

_GENERATED = {
    "TOC": "the table of contents",
    "INDEX": "the index",
    "TOA": "the table of authorities",
    "BIBLIOGRAPHY": "the bibliography",
}
_CHOICES = {
    "dropDownList": "a drop-down list",
    "date": "a date picker",
    "checkbox": "a check box",
    "showingPlcHdr": "the prompt of an empty control",
}


class Allows(IntEnum):
    """This says what may safely be done to a unit. Each allows all that the later ones do."""

    EDITING = 0
    REPLACING = 1
    """Word makes its words anew, so it is deleted whole and new words go outside it."""
    DELETING = 2
    NOTHING = 3


@dataclass(eq=False)
class Unit:
    """A unit is a field, a content control or the like, which limits how its words may be edited."""

    name: str
    allows: Allows
    nodes: list[Element]
    """These are the children of its runs, and its equations."""
    frame: Element = None
    """This is the element that holds it, unless it lies between two field characters."""
    paragraphs: list[Element] = field(default_factory=list)
    """These paragraphs end inside it."""
    pieces: list[TextStretch] = field(default_factory=list)
    """This is its text, as it was read."""

    @property
    def text(self) -> str:
        paragraphs = groupby(self.pieces, key=lambda piece: paragraph_of(piece.node))
        return " ".join("".join(piece.text for piece in pieces) for _, pieces in paragraphs)

    @property
    def is_field(self) -> bool:
        return self.frame is None or self.frame.tag == f"{W}fldSimple"


class Units:
    def __init__(self, roots: Sequence[Element], pieces: Sequence[TextStretch]) -> None:
        """Finds the units in these parts of a file, and gives each the pieces of text that lie in it."""
        self.all = [unit for root in roots for unit in (*_framed(root), *_fields(root))]
        holders: dict[Element, list[Unit]] = {}
        for unit in self.all:
            for node in (*unit.nodes, *unit.paragraphs):
                holders.setdefault(node, []).append(unit)
        for piece in pieces:
            for unit in holders.get(piece.node, ()):
                unit.pieces.append(piece)
        self._strictest = {
            node: max(units, key=lambda unit: (unit.allows, len(unit.nodes)))
            for node, units in holders.items()
        }

    def of(self, node: Element) -> Unit | None:
        """Returns the unit that decides what may be done to a run's child or a paragraph."""
        return self._strictest.get(node)

    def closed(self, node: Element) -> Unit | None:
        """Returns the unit that holds a node, if that unit's words cannot be edited in place."""
        unit = self.of(node)
        return unit if unit and unit.allows > Allows.EDITING else None


def contents(holder: Element) -> list[Element]:
    """Lists the children of all the runs in an element, and its equations."""
    found = []
    for node in holder.iter(f"{W}r", *EQUATIONS):
        if node.tag == f"{W}r":
            found += [child for child in node if child.tag != f"{W}rPr"]
        elif node.getparent().tag not in EQUATIONS:
            found.append(node)
    return found


def paragraph_of(node: Element) -> Element:
    return next(node.iterancestors(f"{W}p"), None)


def _framed(root: Element) -> Iterator[Unit]:
    """Yields the units that one element holds: controls, simple fields, phonetic guides and alternate
    content.
    """
    for frame in root.iter(f"{W}sdt", f"{W}fldSimple", f"{W}ruby", ALTERNATE):
        paragraphs = list(frame.iter(f"{W}p"))
        if frame.tag == f"{W}sdt":
            name, allows = _of_control(frame)
        elif frame.tag == f"{W}fldSimple":
            name, allows = _of_field(frame.get(f"{W}instr", ""), is_long=False)
        elif frame.tag == f"{W}ruby":
            name, allows = "a word with a phonetic guide", Allows.REPLACING
        elif frame.getparent().tag == f"{W}r":
            # A shape, whose text box is edited in place, or a symbol, which is one character.
            continue
        else:
            name = "content that is stored in two forms"
            allows = Allows.NOTHING if paragraphs else Allows.REPLACING
        yield Unit(name, allows, contents(frame), frame, paragraphs)


def _of_control(control: Element) -> tuple[str, Allows]:
    """Names a content control for the user, and says what may safely be done to it."""
    settings = {node.tag.rpartition("}")[2] for node in control.findall(f"{W}sdtPr/*")}
    if "dataBinding" in settings:
        return "a control that Word fills from the document's properties or data", Allows.NOTHING
    if value(control, "sdtPr/lock") in ("contentLocked", "sdtContentLocked"):
        return "a locked control", Allows.NOTHING
    if "citation" in settings:
        return "a citation", Allows.REPLACING
    for setting, name in _CHOICES.items():
        if setting in settings:
            return name, Allows.DELETING if value(control, "sdtPr/lock") != "sdtLocked" else Allows.NOTHING
    return "a control", Allows.EDITING


def _fields(root: Element) -> Iterator[Unit]:
    """Yields the fields that are written in the long form.

    A field runs from one field character to another, perhaps around others and across paragraphs.
    """
    nodes = contents(root) if next(root.iter(f"{W}fldChar"), None) is not None else []
    starts: list[int] = []
    for at, node in enumerate(nodes):
        kind = node.get(f"{W}fldCharType")
        if kind == "begin":
            starts.append(at)
        elif kind == "end" and starts:
            own = nodes[starts.pop() : at + 1]
            opening = takewhile(lambda part: part.tag != f"{W}fldChar", own[1:])
            code = "".join(part.text or "" for part in opening if part.tag == f"{W}instrText")
            paragraphs = list(dict.fromkeys(map(paragraph_of, own)))[:-1]
            yield Unit(*_of_field(code, is_long=bool(paragraphs)), own, None, paragraphs)


def _of_field(code: str, *, is_long: bool) -> tuple[str, Allows]:
    """Names a field for the user by its code, and says what may safely be done to it."""
    kind = "".join(code.upper().split()[:1])
    if kind in ("HYPERLINK", "FORMTEXT"):
        return "a link" if kind == "HYPERLINK" else "a form's field", Allows.EDITING
    if kind in ("FORMCHECKBOX", "FORMDROPDOWN"):
        return "a form's check box or list", Allows.DELETING
    if is_long or kind in _GENERATED:
        return _GENERATED.get(kind, "a field that Word or an add-in fills in"), Allows.NOTHING
    return "a citation" if kind in ("ADDIN", "CITATION") else "a field", Allows.REPLACING
