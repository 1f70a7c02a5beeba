"""A new Word file from Markdown, in Word's own styles."""

from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any

import docx
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml.ns import qn
from docx.shared import Twips
from markdown_it import MarkdownIt
from markdown_it.token import Token

from redraft.files.documents.word import default_styles
from redraft.files.documents.word.markup import element, saved

# Indented lines are more often verse than code, and tags in a text are text.
_PARSER = MarkdownIt("commonmark", {"html": False, "maxNesting": 100})
_PARSER.enable(["table", "strikethrough"]).disable("code")
_ALIGNED = {"text-align:right": WD_ALIGN_PARAGRAPH.RIGHT, "text-align:center": WD_ALIGN_PARAGRAPH.CENTER}


def from_markdown(text: str, *, is_code: bool = False) -> bytes:
    """Makes a new Word file of Markdown or, with `is_code`, of one listing."""
    writer = _Writer()
    tokens = [Token("fence", "code", 0, content=text)] if is_code else _PARSER.parse(text)
    for token in tokens:
        writer.add(token)
    return saved(writer.document)


class _Writer:
    def __init__(self) -> None:
        self.document = docx.Document()
        about = self.document.core_properties
        about.author = about.comments = ""
        about.created = about.modified = datetime.now(UTC)
        self._lists: list[int] = []
        self._quoted, self._starts_item = 0, False
        self._paragraph: Any = None
        self._rows: list[list[tuple[Token, Sequence[Token]]]] | None = None

    def add(self, token: Token) -> None:
        """Adds to the document what one token of Markdown stands for."""
        match token.type:
            case "bullet_list_open" | "ordered_list_open":
                start = int(token.attrs.get("start", 1)) if token.tag == "ol" else None
                self._lists.append(default_styles.new_list(self.document, start))
            case "bullet_list_close" | "ordered_list_close":
                self._lists.pop()
            case "list_item_open" | "list_item_close":
                # An item with no text is still seen, as in a reply that is only "1984."
                if self._starts_item:
                    self._begin(None)
                self._starts_item = token.nesting > 0
            case "blockquote_open" | "blockquote_close":
                self._quoted += token.nesting
            case "heading_open":
                self._begin(f"Heading {token.tag[1]}")
            case "paragraph_open":
                self._begin("Quote" if self._quoted else None)
            case "fence":
                self._begin(default_styles.code_style(self.document, "Code", WD_STYLE_TYPE.PARAGRAPH))
                self._paragraph.add_run(token.content.rstrip("\n"))
            case "hr":
                self._begin(None)
                line = element("bottom", val="single", sz=6, space=1, color="auto")
                self._paragraph._p.get_or_add_pPr().insert_element_before(element("pBdr", line), "w:ind")
            case "table_open":
                self._rows = []
            case "table_close":
                self._table()
            case _ if self._rows is not None:
                self._collect(token, self._rows)
            case "inline":
                self._fill(self._paragraph, token.children or ())

    def _begin(self, style: Any) -> None:
        """Starts a paragraph in this style, within any list that is open."""
        self._paragraph = self.document.add_paragraph(
            style=style or ("List Paragraph" if self._lists else None)
        )
        if self._starts_item:
            self._paragraph._p.get_or_add_pPr().append(
                default_styles.in_list(self._lists[-1], len(self._lists) - 1)
            )
        elif self._lists:
            self._paragraph.paragraph_format.left_indent = Twips(default_styles.indent(len(self._lists) - 1))
        self._starts_item = False

    def _collect(self, token: Token, rows: list[list[tuple[Token, Sequence[Token]]]]) -> None:
        """Adds a token of a Markdown table to its rows, which are written when the table ends."""
        if token.type == "tr_open":
            rows.append([])
        elif token.type in ("th_open", "td_open"):
            rows[-1].append((token, ()))
        elif token.type == "inline":
            rows[-1][-1] = rows[-1][-1][0], token.children or ()

    def _table(self) -> None:
        """Writes the rows that were collected as a table, with the first as its header."""
        rows, self._rows = self._rows or [], None
        table = self.document.add_table(0, len(rows[0]), "Table Grid")
        for row in rows:
            for cell, (opening, content) in zip(table.add_row().cells, row, strict=True):
                cell.paragraphs[0].alignment = _ALIGNED.get(str(opening.attrs.get("style")))
                self._fill(cell.paragraphs[0], content, bold=opening.tag == "th")
        table.rows[0]._tr.get_or_add_trPr().append(element("tblHeader"))
        # Word joins two tables that touch.
        self.document.add_paragraph()

    def _fill(self, paragraph: Any, tokens: Sequence[Token], *, bold: bool = False) -> None:
        """Adds inline tokens to a paragraph as runs, with their emphasis and links."""
        depth, link = {"strong": int(bold), "em": 0, "s": 0}, None
        for token in tokens:
            if token.tag in depth:
                depth[token.tag] += token.nesting
            elif token.tag == "a":
                link = self._link(paragraph, token.attrs["href"]) if token.nesting > 0 else None
            elif text := _shown(token):
                run = paragraph.add_run(text)
                run.bold, run.italic, run.font.strike = (bool(count) or None for count in depth.values())
                if token.tag == "code":
                    run.style = default_styles.code_style(
                        self.document, "Inline Code", WD_STYLE_TYPE.CHARACTER
                    )
                if link is not None:
                    run.underline, run.font.color.rgb = True, docx.shared.RGBColor(0x05, 0x63, 0xC1)
                    link.append(run._r)

    def _link(self, paragraph: Any, address: object) -> Any:
        if not address:
            return None
        link = element("hyperlink")
        link.set(qn("r:id"), paragraph.part.relate_to(address, RELATIONSHIP_TYPE.HYPERLINK, is_external=True))
        paragraph._p.append(link)
        return link


def _shown(token: Token) -> str:
    """Returns the text that an inline token stands for."""
    if token.tag == "img":
        # A text may name any file or address, so none is opened.
        return f"[{token.content}] ({token.attrs['src']})"
    # A line break is kept: it may be that of a poem or an address.
    return "\n" if token.tag == "br" else token.content
