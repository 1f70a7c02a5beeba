"""The text layer of a PDF, with the typesetter's ligatures and hyphens undone."""

import logging
import re
import threading
import unicodedata
from contextlib import closing
from typing import Any

import pypdfium2

from redraft.core.errors import UsageError
from redraft.files.documents.limits import MAX_PAGES, MAX_TEXT, too_big
from redraft.files.documents.pdf_page import answers, text_of

_BROKEN_WORD = r"(?<![^\W\d_])([^\W\d_]+)[-\u2010] *\n{1,2} *([^\W\d_]+)"
# PDFium is not thread-safe, even between documents.
_ONE_AT_A_TIME = threading.Lock()


def read_pdf(data: bytes, name: str) -> tuple[str, tuple[str, ...]]:
    """Returns the text of a PDF and of its filled-in form, with a remark on any pages that are scans."""
    texts, scanned, size = [], [], 0
    with _ONE_AT_A_TIME, closing(_open(data, name)) as document:
        if len(document) > MAX_PAGES:
            raise UsageError(
                f"{name} has {len(document):,} pages; the limit is {MAX_PAGES:,}. Give a part of it."
            )
        form = document.get_formtype()
        if form == pypdfium2.raw.FORMTYPE_XFA_FULL:
            raise UsageError(f"{name} is an XFA form, which cannot be read. Print it to a new PDF first.")
        if form:
            _start_forms(document)
        for number, page in enumerate(document, 1):
            with closing(page):
                layer = page.get_textpage()
                filled = "\n".join(answers(page, layer, document.formenv))
                texts.append(f"{text_of(layer)}\n\n{filled}".strip())
                if _is_scan(page, texts[-1]):
                    scanned.append(number)
            size += len(texts[-1])
            if size > MAX_TEXT:
                raise too_big(name)
    if not size or len(scanned) == len(texts):
        raise UsageError(f"{name} has no text to read: it is scanned or blank. Run OCR on it first.")
    text = _without_typesetting("\n\n".join(filter(None, texts)))
    return text + "\n", (_unread(name, scanned),) if scanned else ()


def _open(data: bytes, name: str) -> Any:
    try:
        return pypdfium2.PdfDocument(data)
    except pypdfium2.PdfiumError as error:
        if error.err_code in (pypdfium2.raw.FPDF_ERR_PASSWORD, pypdfium2.raw.FPDF_ERR_SECURITY):
            raise UsageError(f"{name} is encrypted. Save a copy without the password.") from None
        raise


def _start_forms(document: Any) -> None:
    """Loads a PDF's forms, without the advice on XFA that pypdfium2 would log to the user's terminal."""
    logger = logging.getLogger("pypdfium2")
    level = logger.level
    logger.setLevel(logging.CRITICAL)
    try:
        document.init_forms()
    finally:
        logger.setLevel(level)


def _is_scan(page: Any, text: str) -> bool:
    """Says whether a page is a picture with at most a page number or a scanner's stamp on it."""
    return len(text.split()) < 5 and any(True for _ in page.get_objects([pypdfium2.raw.FPDF_PAGEOBJ_IMAGE]))


def _unread(name: str, pages: list[int]) -> str:
    listed = ", ".join(map(str, pages[:8])) + (f" and {len(pages) - 8} more" if len(pages) > 8 else "")
    noun = "pages" if len(pages) > 1 else "page"
    return f"{name} has pictures instead of text, which were not read, on {noun} {listed}."


def _without_typesetting(text: str) -> str:
    """Undoes ligatures, and joins the words that were hyphenated at the end of a line."""
    text = re.sub("[\ufb00-\ufb06]", lambda ligature: unicodedata.normalize("NFKC", ligature[0]), text)
    text = re.sub(r"\xad\s*|[\x00-\x08\x0e-\x1f]", "", text)
    words = set(re.findall(r"[^\W\d_]+(?:-[^\W\d_]+)*", re.sub(_BROKEN_WORD, " ", text).lower()))

    def join(broken: re.Match[str]) -> str:
        """Joins the halves of a word, and keeps the hyphen if the text shows it to be a compound."""
        head, tail = broken[1].lower(), broken[2].lower()
        compound = f"{head}-{tail}" in words or (head in words and tail in words and len(head) > 3)
        keep = head + tail not in words and (compound or (broken[2].istitle() and len(tail) > 1))
        return f"{broken[1]}-{broken[2]}" if keep else broken[1] + broken[2]

    return re.sub(_BROKEN_WORD, join, text)
