"""How much input is accepted."""

from redraft.core.errors import UsageError

MAX_TEXT = 25_000_000
"""This is the most characters of text in one file."""
MAX_FILE_BYTES = 100_000_000
"""This is above the text limit, for wide encodings and for the pictures in documents."""
MAX_MARKUP_BYTES = 100_000_000
"""This limits the unpacked XML of a DOCX or XLSX file."""
MAX_CELLS = 5_000_000
MAX_PAGES = 5_000


def too_big(name: str) -> UsageError:
    return UsageError(
        f"{name} is too large: the limit is {MAX_TEXT // 10**6} MB of text, "
        f"in a file of up to {MAX_FILE_BYTES // 10**6} MB. Give a part of it."
    )
