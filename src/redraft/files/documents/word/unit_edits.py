"""What the edits of words mean for whole units: they go with their words, or move with them."""

import re
from collections.abc import Sequence
from copy import deepcopy

from redraft.files.documents.word.markup import ALTERNATE, FALLBACK, KEPT, Element, W, element, value
from redraft.files.documents.word.tracker import Tracker, has_changes, run_of
from redraft.files.documents.word.units import Allows, Unit, Units


def settle(tracker: Tracker, units: Units) -> list[Unit]:
    """Deletes every part of each unit whose words are all deleted. Returns the fields that are gone.

    A field whose words were typed again elsewhere is inserted there, so that it stays live.
    """
    emptied = [unit for unit in units.all if _is_emptied(tracker, unit)]
    gone = []
    for unit in emptied:
        if _is_outermost_field(units, unit) and not _move(tracker, unit):
            gone.append(unit)
    for unit in emptied:
        tracker.delete_whole(unit.nodes)
        if unit.frame is None:
            continue
        if unit.frame.tag == f"{W}fldSimple":
            _spell_out(tracker, unit.frame)
        elif unit.frame.tag == f"{W}sdt":
            tracker.delete_control(unit.frame)
        elif unit.frame.tag == f"{W}ruby":
            tracker.delete_whole([unit.frame])
    return gone


def copy_text_boxes(tracker: Tracker, roots: Sequence[Element]) -> None:
    """Copies each text box's changes to its fallback, which is the one that old readers see."""
    for shape in [shape for root in roots for shape in root.iter(ALTERNATE)]:
        boxes = [branch.findall(f".//{W}txbxContent") for branch in shape]
        if len(boxes) < 2 or shape[-1].tag != FALLBACK:
            continue
        for box, twin in zip(boxes[0], boxes[-1], strict=False):
            if has_changes(box):
                twin[:] = [tracker.renumbered(node) for node in box]


def _is_emptied(tracker: Tracker, unit: Unit) -> bool:
    """Says whether all of a field's or a control's words were deleted, so that it should go too."""
    words = [piece for piece in unit.pieces if piece.node.tag != f"{W}p"]
    if not words or not all(map(tracker.is_deleted, words)):
        return False
    if unit.allows != Allows.EDITING:
        return True
    if any(map(tracker.has_added, unit.nodes)):
        return False
    if any(not tracker.has_deleted(node) and next(node.iter(*KEPT), None) is not None for node in unit.nodes):
        return False
    if unit.is_field:
        return True
    # A control around a cell or a row is a part of its table.
    is_in_table = unit.frame.getparent().tag in (f"{W}tr", f"{W}tbl")
    return not is_in_table and value(unit.frame, "sdtPr/lock") != "sdtLocked"


def _is_outermost_field(units: Units, unit: Unit) -> bool:
    """Says whether a unit is a field that can be replaced, and lies within no other field.

    What decides for it may also be a control, as Word wraps each of its own citations in one.
    """
    if not unit.is_field or unit.allows != Allows.REPLACING:
        return False
    deciding = units.of(unit.pieces[0].node)
    return deciding is unit or (deciding is not None and not deciding.is_field)


def _move(tracker: Tracker, field: Unit) -> bool:
    """Puts a copy of the field in the place of its words, in the first insertion that has them."""
    # A bare number could be any number.
    if field.text.replace(".", "").isdecimal():
        return False
    for node in tracker.typed:
        if field.text not in node.text:
            continue
        if found := re.search(
            rf"(?<![A-Za-z\d](?=\w)){re.escape(field.text)}(?!(?<=\w)[A-Za-z\d])", node.text
        ):
            run = node.getparent()
            rest = run_of(node.text[found.end() :], run.find(f"{W}rPr"))
            tracker.typed += rest.findall(f"{W}t")
            rest.extend(list(node.itersiblings()))
            node.text = node.text[: found.start()]
            for part in reversed([*_copied(field), rest]):
                run.addnext(part)
            return True
    return False


def _copied(field: Unit) -> list[Element]:
    """Copies the runs of a field, in the long form."""
    runs = [element("r", deepcopy(node.getparent().find(f"{W}rPr")), deepcopy(node)) for node in field.nodes]
    if field.frame is None:
        return runs
    opening, closing = _field_characters(field.frame)
    return [*opening, *runs, closing]


def _spell_out(tracker: Tracker, field: Element) -> None:
    """Rewrites a simple field in the long form and deletes that, since a simple one cannot be marked."""
    opening, closing = _field_characters(field)
    for node in (*opening, *(child for child in field if child.tag != f"{W}fldData"), closing):
        field.addprevious(node)
    field.getparent().remove(field)
    tracker.delete_whole([run[0] for run in (*opening, closing)])


def _field_characters(field: Element) -> tuple[list[Element], Element]:
    """Returns the runs that open a simple field in the long form, and the run that closes it."""
    begin, separate, end = (element("fldChar", fldCharType=kind) for kind in ("begin", "separate", "end"))
    instruction = " ".join(field.get(f"{W}instr", "").split())
    code = run_of(f" {instruction} ", None)
    code[0].tag = f"{W}instrText"
    return [element("r", begin), code, element("r", separate)], element("r", end)
