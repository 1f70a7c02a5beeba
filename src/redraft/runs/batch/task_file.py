"""The rows of a JSON Lines file, CSV file or workbook, however a spreadsheet or an editor saved it."""

import csv
import json
import os
import re
import shutil
import sys
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import nullcontext
from itertools import chain, islice
from pathlib import Path
from typing import IO, Any, Self, TextIO

from redraft.core.errors import UsageError
from redraft.core.task import read_as
from redraft.files import documents
from redraft.files.documents.limits import MAX_FILE_BYTES, MAX_TEXT, too_big
from redraft.files.reading.document import STDIN, cannot_read, name_of, refuse_other_formats
from redraft.files.reading.encoding import BOM, END_PADDING, codec_of, is_utf8, undecodable

Record = tuple[int, Any]
"""This is the line on which a row starts, and its cells by column, or a UsageError that says what is
wrong.
"""

ASKED = ("request", "recipe", "draft", "source", "tests", "require")
HIDDEN = ("hidden_tests", "hidden_require")
PAIR = ("input", "output_1", "output_2", "label")
FOR_REQUEST = ("prompt", "instruction", "question", "query", "task", "input", "brief")

_HEADINGS = frozenset(("id", *ASKED, *HIDDEN, *PAIR, *FOR_REQUEST))
_HEAD_LINES = 50
_SEPARATORS = ",;\t|"
# No cell holds this, so a file with one column keeps its commas.
_NO_SEPARATOR = "\x1f"


def column_name(header: str) -> str:
    """Returns a header in the form that columns are known by: lower case, with underscores."""
    return re.sub(r"[\s_-]+", "_", header.strip(f"{BOM}\u200b").strip().lower())


class TaskFile:
    """Yields the rows of a file of tasks. It can be read more than once, even if it is a pipe."""

    def __init__(self, path: Path, encoding: str | None = None) -> None:
        self.name = name_of(path)
        self._is_json = path.suffix.lower() in (".jsonl", ".ndjson", ".json")
        try:
            self._file = _seekable(path)
        except (OSError, ValueError) as error:
            raise cannot_read(path, self.name, error) from None
        self._sheet: list[Record] | None = None
        self.how_read: tuple[str, ...] = ()
        self.unit = "line"
        try:
            self._file.seek(0)
            if self._file.read(4) == b"PK\x03\x04":
                self.unit = "row"
                self._sheet, self.how_read = _workbook(self._file, self.name)
            else:
                self._codec = _codec(self._file, self.name, encoding)
                self.how_read = () if is_utf8(self._codec) else (read_as(self.name, self._codec),)
        except UsageError:
            self._file.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._file.close()

    def columns(self) -> set[str]:
        """Returns the names of the first row's columns."""
        return set(map(column_name, next((cells for _, cells in self if isinstance(cells, dict)), {})))

    def __iter__(self) -> Iterator[Record]:
        return self._text_records() if self._sheet is None else iter(self._sheet)

    def _text_records(self) -> Iterator[Record]:
        """Yields the rows of a text file, as a JSON array, JSON Lines or a table, by how it starts."""
        # A second handle, since a text wrapper closes the one that it is given.
        with open(os.dup(self._file.fileno()), encoding=self._codec) as text:
            text.seek(0)
            lines = _lines(text, self.name)
            head = list(islice(lines, _HEAD_LINES))
            start, lines = "".join(line for line in head if not _is_fence(line)).lstrip(), chain(head, lines)
            if re.match(r"\[\s*[{\]]", start):
                yield from _json_array(lines, self.name)
            elif start.startswith("{") or self._is_json:
                yield from _json_lines(lines)
            elif start:
                yield from _table(lines, *_header(head, self.name))


def _seekable(path: Path) -> IO[bytes]:
    """Opens a file for reading more than once. A pipe is first copied to a temporary file."""
    if str(path) != STDIN and path.is_file():
        return path.open("rb")
    with nullcontext(sys.stdin.buffer) if str(path) == STDIN else path.open("rb") as pipe:
        copy = tempfile.TemporaryFile()  # noqa: SIM115
        shutil.copyfileobj(pipe, copy)
    copy.flush()
    return copy


def _codec(file: IO[bytes], name: str, encoding: str | None) -> str:
    """Returns the encoding of a task file. Raises UsageError if it is not text."""
    file.seek(0)
    head = file.read(MAX_TEXT + 1)
    if head.startswith(b"\xd0\xcf\x11\xe0"):
        raise UsageError(f"{name} is an old or password-protected workbook. Save the sheet as .xlsx or CSV.")
    refuse_other_formats(head, name)
    return codec_of(head, name, encoding, most=MAX_TEXT)


def _lines(text: TextIO, name: str) -> Iterator[str]:
    """Yields a file's lines. Raises UsageError for one that is too long, binary or undecodable."""
    try:
        for number, line in enumerate(iter(lambda: text.readline(MAX_TEXT + 1), ""), 1):
            if len(line) > MAX_TEXT:
                raise UsageError(
                    f"{name}, line {number}: it is over {MAX_TEXT // 10**6} MB long. Shorten it."
                )
            if "\x00" in (line := line.lstrip(BOM).rstrip(END_PADDING)):
                raise UsageError(f"{name}, line {number}: it holds a NUL byte. Save it as plain text.")
            yield line
    except UnicodeError:
        raise undecodable(name, text.encoding) from None


def _is_fence(line: str) -> bool:
    """Says whether a line is a code fence, as is left around a file that was copied out of a chat."""
    return re.fullmatch(r"```\w{0,9}\s*", line) is not None


def _json_lines(lines: Iterator[str]) -> Iterator[Record]:
    """Yields each line's number with its JSON, or with an error if it is not valid."""
    for number, line in enumerate(lines, 1):
        if not line.strip() or _is_fence(line):
            continue
        try:
            yield number, json.loads(line.strip(), strict=False)
        except (ValueError, RecursionError) as error:
            cause = getattr(error, "msg", "too deep or too large").removesuffix(" at")
            yield number, UsageError(f"it is not valid JSON ({cause}). Put one whole object on each line.")


def _json_array(lines: Iterator[str], name: str) -> Iterator[Record]:
    """Yields each item of a JSON array with the number of the line on which it starts."""
    text, decoder = (
        "".join("\n" if _is_fence(line) else line for line in lines),
        json.JSONDecoder(strict=False),
    )
    gap = re.compile(r"[\s,]*")
    position, counted, number = text.index("[") + 1, 0, 1
    while True:
        position += len(gap.match(text, position)[0])  # type: ignore[index]
        if text.startswith("]", position) and not text[position + 1 :].strip():
            return
        number, counted = number + text.count("\n", counted, position), position
        try:
            value, position = decoder.raw_decode(text, position)
        except (ValueError, RecursionError):
            raise UsageError(f"{name}, line {number}: it is not valid JSON. Correct it there.") from None
        yield number, value


def _workbook(file: IO[bytes], name: str) -> tuple[list[Record], tuple[str, ...]]:
    """Returns the rows of the one sheet that holds tasks, and a remark if there are other sheets."""
    if os.fstat(file.fileno()).st_size > MAX_FILE_BYTES:
        raise too_big(name)
    file.seek(0)
    with documents.reading("XLSX", name):
        from redraft.files.documents.workbook import read_sheets

        sheets = read_sheets(file.read(), name)
    headers = {
        title: max((_header_score(map(str, cells)), -index) for index, cells in enumerate(rows[:_HEAD_LINES]))
        for title, rows in sheets.items()
    }
    # A sheet of notes or of results has no such column, though it may well have an id.
    holding = [
        title
        for title, (_, index) in headers.items()
        if {column_name(str(cell)) for cell in sheets[title][-index]} & {*ASKED, "output_1", *FOR_REQUEST}
    ]
    holding = [title for title in holding if headers[title][0] > len(_HEADINGS)] or holding
    if not holding:
        raise UsageError(f"{name} has no visible sheet with a 'request' column. Add one.")
    if len(holding) > 1:
        raise UsageError(
            f"{name} has tasks on several sheets: {', '.join(map(repr, holding))}. Hide all but one."
        )
    rows, skipped = sheets.pop(holding[0]), -headers[holding[0]][1]
    remark = f"{name}: the tasks are those of the sheet {holding[0]!r}, not {', '.join(map(repr, sheets))}."
    header = [cell if isinstance(cell, str) else "" for cell in rows[skipped]]
    below = enumerate(rows[skipped + 1 :], skipped + 2)
    return list(_rows_by_column(header, skipped + 1, below)), (remark,) if sheets else ()


def _header_score(cells: Iterable[str]) -> int:
    """Scores how much a row looks like the header, by the known columns that it names."""
    known = _HEADINGS.intersection(map(column_name, cells))
    # A list inside a task's text may hold such words too, but hardly these.
    if known & {"request", "output_1"}:
        return len(known) + len(_HEADINGS)
    return len(known)


def _header(head: list[str], name: str) -> tuple[int, str]:
    """Returns the index and the separator of the line that names the most known columns."""
    best = (0, 0, 0, "")
    for index, line in enumerate(head):
        for separator in _SEPARATORS:
            cells = next(csv.reader([line[:20_000]], delimiter=separator, skipinitialspace=True), [])
            best = max(best, (_header_score(cells), -index, len(cells), separator))
    hits, index, width, separator = best
    if not hits:
        raise UsageError(
            f"{name} has no header row with a 'request' column. Add one, or give one JSON object a line."
        )
    return -index, separator if width > 1 else _NO_SEPARATOR


def _table(lines: Iterator[str], skipped: int, separator: str) -> Iterator[Record]:
    """Yields the rows of a CSV table by column, where the header comes after `skipped` lines."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_TEXT))
    lines = islice(lines, skipped, None)
    header = next(csv.reader([next(lines)], delimiter=separator, skipinitialspace=True))
    return _rows_by_column(header, skipped + 1, _cells(lines, skipped + 2, separator, len(header)))


def _cells(lines: Iterator[str], first: int, separator: str, width: int) -> Iterator[Record]:
    """Yields each CSV row's line number with its cells, or with an error that says what is wrong with it."""
    reader = csv.reader(lines, delimiter=separator, strict=True, skipinitialspace=True)
    while True:
        number = first + reader.line_num
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error:
            yield number, UsageError('its quotes do not pair up. Quote the whole cell, and write " as "".')
            continue
        if any(cell.strip() for cell in cells[width:]):
            yield (
                number,
                UsageError(f"it has more cells than the header. Quote text that holds {separator!r}."),
            )
        elif not _is_fence("".join(cells)):
            yield number, cells


def _rows_by_column(header: list[str], place: int, rows: Iterable[Record]) -> Iterator[Record]:
    """Yields each row's cells by their column's name. A repeated header is passed over."""
    header = [cell.strip() for cell in header]
    names = [column_name(cell) for cell in header]
    if twice := next((name for name in names if name and names.count(name) > 1), None):
        yield place, UsageError(f"the column '{twice[:40]}' appears twice. Rename one.")
        return
    for number, cells in rows:
        if isinstance(cells, UsageError):
            yield number, cells
        elif [column_name(str(cell)[:100]) for cell in cells] != names:
            yield number, _by_column(header, cells)


def _by_column(header: list[str], cells: Sequence[str | UsageError]) -> dict[str, str] | UsageError:
    """Returns one row's cells by their column's name, or the error of a cell that cannot be read."""
    found = {}
    for place, (name, cell) in enumerate(zip(header, chain(cells, [""] * len(header)), strict=False), 1):
        if isinstance(cell, UsageError):
            return UsageError(f"the column '{name[:40] or place}' {cell}")
        if name or cell.strip():
            found[name or f"column_{place}"] = cell
    return found
