"""One page of a PDF: its text, with raised marks kept apart from numbers, and the answers in its form."""

import ctypes
import re
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import pypdfium2.raw as pdfium

from redraft.files.documents.superscripts import lowered, raised

# PDFium's sign for a hyphen at the end of a line, whose line break it drops.
_HYPHENS = {0x02: "-\n", 0xFFFE: "-\n", 0x0D: ""}
_BUTTONS = (pdfium.FPDF_FORMFIELD_CHECKBOX, pdfium.FPDF_FORMFIELD_RADIOBUTTON)


class _Glyph(NamedTuple):
    left: float
    right: float
    baseline: float
    height: float


def text_of(layer: Any) -> str:
    """Returns the text of a page's text layer, with superscripts and subscripts in their own characters."""
    codes = (pdfium.FPDFText_GetUnicode(layer.raw, index) for index in range(layer.count_chars()))
    whole = "".join(chr(code) if code <= 0x10FFFF else "\ufffd" for code in codes)
    chars, done = list(whole), 0
    # Measuring is slow, so only digits and what follows them are measured.
    for found in re.finditer(r"(?=(\S)(\s{0,2})(?:[-−–+(]?\d|(?<=\d)[a-z]))", whole):
        if found.start() >= done and (end := _rewrite_script(layer, whole, chars, *found.span(2))):
            done = end
    return "".join(chars).translate(_HYPHENS).strip()


def _side(shift: float, is_smaller: bool) -> int:
    """Returns 1 for a superscript, -1 for a subscript and 0 for neither. `shift` is in letter heights."""
    if 0.12 < shift < 0.7:
        return 1
    return -1 if -0.4 < shift < -0.05 and is_smaller else 0


def _rewrite_script(layer: Any, whole: str, chars: list[str], gap: int, start: int) -> int | None:
    """Rewrites in `chars` a superscript or subscript at `start`, if there is one, and returns its end. The
    baseline is that of the character before `gap`.
    """
    base = last = _glyph(layer, gap - 1)
    end, side = start, 0
    while end < len(whole) and not whole[end].isspace():
        glyph = _glyph(layer, end)
        is_smaller = glyph.height < 0.9 * base.height
        here = _side((glyph.baseline - base.baseline) / base.height, is_smaller)
        follows = glyph.left > last.left and glyph.left - last.right < 0.4 * base.height
        if not (here and follows and here == (side or here)):
            break
        if not is_smaller and (gap < start or pdfium.FPDFText_GetCharAngle(layer, end)):
            break
        last, side, end = glyph, here, end + 1
    if not side:
        return None
    chars[start:end] = raised(whole[start:end]) if side > 0 else lowered(whole[start:end], whole[gap - 1])
    # PDFium takes a change of height for a new line.
    for index in range(gap, start):
        chars[index] = "" if pdfium.FPDFText_IsGenerated(layer, index) else chars[index]
    if whole.startswith("\r\n", end) and end + 2 < len(whole):
        after = _glyph(layer, end + 2)
        if abs(after.baseline - base.baseline) < 0.1 * base.height:
            chars[end + 1] = " " if after.left - last.right > 0.15 * base.height else ""
    return end


def _glyph(layer: Any, index: int) -> _Glyph:
    left, bottom, right, top = layer.get_charbox(index, loose=True)
    x, y = ctypes.c_double(), ctypes.c_double()
    pdfium.FPDFText_GetCharOrigin(layer, index, x, y)
    return _Glyph(left, right, y.value, max(top - bottom, 0.01))


def answers(page: Any, layer: Any, form: Any) -> Iterator[str]:
    """Yields what was filled in or typed onto the page, each after the words printed beside it."""
    edge = 0.0, 0.0
    for index in range(pdfium.FPDFPage_GetAnnotCount(page)):
        note = pdfium.FPDFPage_GetAnnot(page, index)
        try:
            box = pdfium.FS_RECTF()
            pdfium.FPDFAnnot_GetRect(note, box)
            if pdfium.FPDFAnnot_GetFlags(note) & pdfium.FPDF_ANNOT_FLAG_HIDDEN:
                continue
            answer, name, is_button = _answer(note, form)
            # Beside it means since the last field on the same line.
            left = edge[1] if abs(edge[0] - box.bottom) < 3 and edge[1] <= box.left else 0
            edge, inset = (box.bottom, box.right), (box.top - box.bottom) / 4
            if answer.strip():
                beside = layer.get_text_bounded(left, box.bottom + inset, box.left, box.top - inset)
                # A button's words may stand on either side of it, so only its name is sure.
                label = " ".join(("" if is_button else beside).split()).strip(":_. ") or name
                yield f"{label}: {answer}" if label else answer
        finally:
            pdfium.FPDFPage_CloseAnnot(note)


def _answer(note: Any, form: Any) -> tuple[str, str, bool]:
    """Returns an annotation's value, its field's name, and whether it is a button."""
    kind = pdfium.FPDFAnnot_GetSubtype(note)
    if kind == pdfium.FPDF_ANNOT_FREETEXT:
        return _string(pdfium.FPDFAnnot_GetStringValue, note, b"Contents"), "", False
    if kind != pdfium.FPDF_ANNOT_WIDGET or not form:
        return "", "", False
    name = _string(pdfium.FPDFAnnot_GetFormFieldAlternateName, form, note)
    name = name or _string(pdfium.FPDFAnnot_GetFormFieldName, form, note)
    answer = _string(pdfium.FPDFAnnot_GetFormFieldValue, form, note)
    field = pdfium.FPDFAnnot_GetFormFieldType(form, note)
    if field in _BUTTONS and not pdfium.FPDFAnnot_IsChecked(form, note):
        answer = "☐" if field == pdfium.FPDF_FORMFIELD_CHECKBOX else ""
    elif field == pdfium.FPDF_FORMFIELD_CHECKBOX:
        answer = f"☒ {answer}"
    elif field in (pdfium.FPDF_FORMFIELD_COMBOBOX, pdfium.FPDF_FORMFIELD_LISTBOX):
        options = range(pdfium.FPDFAnnot_GetOptionCount(form, note))
        chosen = (option for option in options if pdfium.FPDFAnnot_IsOptionSelected(form, note, option))
        labels = (_string(pdfium.FPDFAnnot_GetOptionLabel, form, note, option) for option in chosen)
        answer = ", ".join(labels) or answer
    return answer, name, field in _BUTTONS


def _string(getter: Callable[..., int], *arguments: object) -> str:
    """Calls a PDFium function that gives UTF-16 text, once for its size and once for the text."""
    size = getter(*arguments, None, 0)
    buffer = ctypes.create_string_buffer(size)
    getter(*arguments, ctypes.cast(buffer, ctypes.POINTER(pdfium.FPDF_WCHAR)), size)
    return buffer.raw[:-2].decode("utf-16-le", "replace")
