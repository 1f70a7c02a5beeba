"""The names and elements of WordprocessingML."""

import io
from typing import Any

from docx.oxml.parser import OxmlElement

W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
M = "{http://schemas.openxmlformats.org/officeDocument/2006/math}"
_MC = "{http://schemas.openxmlformats.org/markup-compatibility/2006}"

EQUATIONS = (f"{M}oMath", f"{M}oMathPara")
# Newer content is stored twice, the second time as a fallback for old readers.
ALTERNATE, FALLBACK = f"{_MC}AlternateContent", f"{_MC}Fallback"
# No model saw these, so none asked for them to go.
KEPT = tuple(W + name for name in ("drawing", "pict", "object", "footnoteReference", "endnoteReference"))

Element = Any


def value(parent: Element, path: str, attribute: str = "val") -> str | None:
    """Returns an attribute of the element at a path such as `pPr/pStyle`."""
    found = None if parent is None else parent.find(W + path.replace("/", f"/{W}"))
    return None if found is None else found.get(W + attribute, "")


def is_on(setting: str | None) -> bool:
    """Says whether a yes/no setting of Word's is present and not switched off."""
    return setting not in (None, "0", "false", "off")


def element(tag: str, *children: Element, **attributes: object) -> Element:
    """Makes an element of WordprocessingML with these attributes, and those children that are not None."""
    made = OxmlElement(f"w:{tag}", {W + name: str(given) for name, given in attributes.items()})
    made.extend(child for child in children if child is not None)
    return made


def saved(document: Any) -> bytes:
    buffer = io.BytesIO()
    document.save(buffer)
    return buffer.getvalue()
