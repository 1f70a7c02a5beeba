"""The text layer of a PDF, with the typesetter's ligatures and hyphens undone."""

import io
import logging
import re
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager

from pypdf import PageObject, PdfReader

from redraft.core.errors import UsageError
from redraft.inputs.limits import MAX_PAGES, MAX_TEXT, too_big

_BROKEN_WORD = r"(?<![^\W\d_])([^\W\d_]+)[-\u2010] *\n{1,2} *([^\W\d_]+)"


def read_pdf(data: bytes, name: str) -> tuple[str, tuple[str, ...]]:
    with _quiet():
        pages = _open(data, name).pages
        if len(pages) > MAX_PAGES:
            raise UsageError(
                f"{name} has {len(pages):,} pages; the limit is {MAX_PAGES:,}. Give a part of it."
            )
        texts, size = [], 0
        for page in pages:
            texts.append(page.extract_text().strip())
            size += len(texts[-1])
            if size > MAX_TEXT:
                raise too_big(name)
        scanned = [number for number, page in enumerate(pages, 1) if _is_scan(page, texts[number - 1])]
    if not size or len(scanned) == len(texts):
        raise UsageError(f"{name} has no text to read: it is scanned or blank. Run OCR on it first.")
    text = _mend("\n\n".join(filter(None, texts)))
    return text + "\n", (_unread(name, scanned),) if scanned else ()


def _open(data: bytes, name: str) -> PdfReader:
    reader = PdfReader(io.BytesIO(data))
    # A PDF that only restricts printing or editing opens with the empty password, as in any viewer.
    if reader.is_encrypted and not reader.decrypt(""):
        raise UsageError(f"{name} is encrypted. Save a copy without the password.")
    return reader


@contextmanager
def _quiet() -> Iterator[None]:
    """pypdf logs each flaw that it works around, which would reach the user's terminal."""
    logger = logging.getLogger("pypdf")
    level = logger.level
    logger.setLevel(logging.CRITICAL)
    try:
        yield
    finally:
        logger.setLevel(level)


def _is_scan(page: PageObject, text: str) -> bool:
    """A picture with at most a page number or a scanner's stamp on it."""
    return len(text.split()) < 5 and len(page.images) > 0


def _unread(name: str, pages: list[int]) -> str:
    listed = ", ".join(map(str, pages[:8])) + (f" and {len(pages) - 8} more" if len(pages) > 8 else "")
    return (
        f"{name} has pictures instead of text, which were not read, on page{'s' * (len(pages) > 1)} {listed}."
    )


def _mend(text: str) -> str:
    text = re.sub("[\ufb00-\ufb06]", lambda ligature: unicodedata.normalize("NFKC", ligature[0]), text)
    text = re.sub(r"\xad\s*|[\x00-\x08\x0e-\x1f]", "", text)
    words = set(re.findall(r"[^\W\d_]+(?:-[^\W\d_]+)*", re.sub(_BROKEN_WORD, " ", text).lower()))

    def join(broken: re.Match[str]) -> str:
        head, tail = broken[1].lower(), broken[2].lower()
        compound = f"{head}-{tail}" in words or (head in words and tail in words and len(head) > 3)
        keep = head + tail not in words and (compound or (broken[2].istitle() and len(tail) > 1))
        return broken[1] + "-" * keep + broken[2]

    return re.sub(_BROKEN_WORD, join, text)
