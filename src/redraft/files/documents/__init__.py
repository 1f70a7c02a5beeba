"""The text of HTML, PDF, DOCX and XLSX files. Each reader needs the [documents] extra."""

from collections.abc import Iterator
from contextlib import contextmanager

from redraft.core.errors import UsageError, missing_extra


def extract(kind: str, data: bytes | str, name: str) -> tuple[str, tuple[str, ...]]:
    """Returns the text, and remarks on any part that could not be read. HTML comes already decoded."""
    with reading(kind, name):
        if isinstance(data, str):
            from redraft.files.documents.html_text import read_html

            return read_html(data), ()
        if kind == "PDF":
            from redraft.files.documents.pdf import read_pdf

            return read_pdf(data, name)
        from redraft.files.documents.word.reading import WordFile

        file = WordFile(data, name)
        return file.text, file.remarks


@contextmanager
def reading(kind: str, name: str) -> Iterator[None]:
    """Turns a missing library, or a parser's failure, into a UsageError."""
    try:
        yield
    except ImportError:
        raise missing_extra("documents", f"Reading {name} as {kind}") from None
    except UsageError:
        raise
    except Exception as error:  # On a damaged file these parsers raise almost anything.
        raise UsageError(f"{name} is damaged and cannot be read as {kind}. Export it again.") from error
