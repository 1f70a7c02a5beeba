"""The styles and lists that new text needs, added to a document only if it lacks them."""

from copy import deepcopy
from typing import Any

import docx
from docx.enum.style import WD_STYLE_TYPE
from docx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from docx.opc.packuri import PackURI
from docx.parts.numbering import NumberingPart

from redraft.files.documents.word.markup import Element, W, element, value

DEEPEST = 8
_INDENT = 360


def style_id(document: Any, name: str) -> str:
    """Returns the id of one of Word's own styles, and adds that style to the document if it is missing."""

    def within(styles: Element) -> Element:
        named = (style for style in styles if (value(style, "name") or "").lower() == name.lower())
        return next(named, None)

    if (style := within(document.styles.element)) is None:
        style = deepcopy(within(docx.Document().styles.element))
        document.styles.element.append(style)
    return str(style.get(f"{W}styleId"))


def code_style(document: Any, name: str, kind: WD_STYLE_TYPE) -> Any:
    """Returns the document's style of this name, first adding it in a fixed-width font if it is missing."""
    if name not in document.styles:
        style = document.styles.add_style(name, kind)
        style.font.name, style.font.size, style.font.no_proof = "Courier New", docx.shared.Pt(10), True
    return document.styles[name]


def new_list(document: Any, start: int | None) -> int:
    """Adds a list to the document and returns its id. It counts from `start`, or without that has bullets."""
    root = _numbering(document)
    used = (int(scheme.get(f"{W}abstractNumId")) for scheme in root.findall(f"{W}abstractNum"))
    scheme = element("abstractNum", abstractNumId=(number := max(used, default=0) + 1))
    for depth in range(DEEPEST + 1):
        level = element(
            "lvl",
            element("start", val=1 if start is None else start),
            element("numFmt", val="bullet" if start is None else "decimal"),
            element("lvlText", val="•" if start is None else f"%{depth + 1}."),
            element("pPr", element("ind", left=indent(depth), hanging=_INDENT)),
            ilvl=depth,
        )
        scheme.append(level)
    # Word wants every scheme before the first list.
    root.insert(len(root.findall(f"{W}numPicBullet")) + len(root.findall(f"{W}abstractNum")), scheme)
    return int(root.add_num(number).numId)


def indent(depth: int) -> int:
    """Returns the indent of a list item's text, in twentieths of a point."""
    return _INDENT * (depth + 2)


def in_list(name: int, depth: int = 0) -> Element:
    """Makes the property that puts a paragraph in the list of this id, at this depth."""
    return element("numPr", element("ilvl", val=min(depth, DEEPEST)), element("numId", val=name))


def _numbering(document: Any) -> Element:
    """Returns the root of a document's numbering part, which is created if it is missing."""
    try:
        return document.part.part_related_by(RELATIONSHIP_TYPE.NUMBERING).element
    except KeyError:
        root, package = element("numbering"), document.part.package
        part = NumberingPart(PackURI("/word/numbering.xml"), CONTENT_TYPE.WML_NUMBERING, root, package)
        document.part.relate_to(part, RELATIONSHIP_TYPE.NUMBERING)
        return root
