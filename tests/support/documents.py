"""Small PDF and Word files, built for tests."""

import io
import sys

import docx
from docx.oxml.ns import nsdecls
from docx.oxml.parser import parse_xml
from pypdf import PdfWriter
from pypdf.generic import (
    ArrayObject,
    DecodedStreamObject,
    DictionaryObject,
    NameObject,
    NumberObject,
    TextStringObject,
)

PICTURE = b"q 100 0 0 100 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID \x80 EI Q"


def pdf(*pages: str | None, password: str | None = None) -> bytes:
    """Each page is ASCII text, or None for a picture. The font shows "~" as the fi ligature."""
    writer = PdfWriter()
    for text in pages:
        page = writer.add_blank_page(600, 800)
        font = _dictionary(
            Type=NameObject("/Font"),
            Subtype=NameObject("/Type1"),
            BaseFont=NameObject("/Helvetica"),
            Encoding=NameObject("/StandardEncoding"),
        )
        page[NameObject("/Resources")] = _dictionary(Font=_dictionary(F1=font))
        content = DecodedStreamObject()
        lines = b" T* ".join(
            b"(%s) Tj" % line.encode().replace(b"~", b"\xae") for line in (text or "").split("\n")
        )
        content.set_data(PICTURE if text is None else b"BT /F1 12 Tf 14 TL 50 700 Td %s ET" % lines)
        page.replace_contents(content)
    if password is not None:
        writer.encrypt(password, "owner", algorithm="AES-128")
    buffer = io.BytesIO()
    writer.write(buffer)
    return buffer.getvalue()


def _dictionary(**entries: object) -> DictionaryObject:
    return DictionaryObject({NameObject(f"/{key}"): value for key, value in entries.items()})


def drawn_pdf(content: bytes, *fields: dict) -> bytes:
    """One page with these drawing operators, and a form with these fields."""
    writer = PdfWriter(clone_from=io.BytesIO(pdf("")))
    stream = DecodedStreamObject()
    stream.set_data(content)
    writer.pages[0].replace_contents(stream)
    widgets = [writer.add_annotation(0, _object({"/Subtype": "/Widget", **field})) for field in fields]
    if widgets:
        references = ArrayObject(widget.indirect_reference for widget in widgets)
        writer.root_object[NameObject("/AcroForm")] = _dictionary(Fields=references)
    buffer = io.BytesIO()
    writer.write(buffer)
    return buffer.getvalue()


def _object(given):
    if isinstance(given, dict):
        return DictionaryObject({NameObject(key): _object(item) for key, item in given.items()})
    if isinstance(given, list):
        return ArrayObject(map(_object, given))
    if isinstance(given, int):
        return NumberObject(given)
    return NameObject(given) if given.startswith("/") else TextStringObject(given)


def word(body: str, numbering: str = "") -> bytes:
    """A Word file with this markup as its body, and these lists added to its own."""
    document = docx.Document()
    spaces = nsdecls("w", "m", "w14") + (
        ' xmlns:mc="http://schemas.openxmlformats.org/markup-compatibility/2006"'
        ' xmlns:w15="http://schemas.microsoft.com/office/word/2012/wordml"'
    )
    document.element.body[:0] = list(parse_xml(f"<w:body {spaces}>{body}</w:body>"))
    document.part.numbering_part.element.extend(parse_xml(f"<w:body {spaces}>{numbering}</w:body>"))
    buffer = io.BytesIO()
    document.save(buffer)
    return buffer.getvalue()


def run(text: str, properties: str = "") -> str:
    return f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def clause(text: str, level: int, name: int = 90) -> str:
    return f'<w:p><w:pPr><w:numPr><w:ilvl w:val="{level}"/><w:numId w:val="{name}"/></w:numPr></w:pPr>{run(text)}</w:p>'  # noqa: E501


CLAUSES = (
    '<w:abstractNum w:abstractNumId="90">'
    + "".join(
        f'<w:lvl w:ilvl="{level}"><w:start w:val="{start}"/><w:numFmt w:val="{form}"/>'
        f'<w:lvlText w:val="{text}"/></w:lvl>'
        for level, (start, form, text) in enumerate(
            [
                (7, "decimal", "%1."),
                (1, "decimal", "%1.%2"),
                (1, "lowerLetter", "(%3)"),
                (4, "upperRoman", "%4."),
            ]
        )
    )
    + '</w:abstractNum><w:num w:numId="90"><w:abstractNumId w:val="90"/></w:num>'
    '<w:num w:numId="91"><w:abstractNumId w:val="90"/>'
    '<w:lvlOverride w:ilvl="0"><w:startOverride w:val="1"/></w:lvlOverride></w:num>'
)


def uninstall_docx(monkeypatch) -> None:
    """Makes python-docx fail to import, whichever of the modules that need it an earlier test has loaded."""
    for name in list(sys.modules):
        if name.startswith("redraft.files.documents.word"):
            monkeypatch.delitem(sys.modules, name)
        elif name.startswith("docx."):
            monkeypatch.setitem(sys.modules, name, None)
    monkeypatch.setitem(sys.modules, "docx", None)
