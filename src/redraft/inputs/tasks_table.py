"""The rows of a JSON Lines or CSV file, read as a stream, however a spreadsheet or an editor saved it."""

import csv
import io
import json
import re
import shutil
import sys
import tempfile
from collections.abc import Collection, Iterator
from contextlib import ExitStack
from itertools import chain, islice
from pathlib import Path
from typing import IO, Any

from redraft.core.errors import UsageError
from redraft.inputs.encoding import BOM, END_PADDING, unpack
from redraft.inputs.files import STDIN, _cannot_read, decode, shown
from redraft.inputs.limits import MAX_TEXT

Record = tuple[int, Any]
"""The line on which a row starts, and its cells by column, or a UsageError that says what is wrong."""

_HEAD_BYTES = 2**18
_HEAD_LINES = 50
_SEPARATORS = ",;\t|"
# No cell holds this, so a file with one column keeps its commas.
_NO_SEPARATOR = "\x1f"


def column_name(header: str) -> str:
    return re.sub(r"[\s_-]+", "_", header.strip(f"{BOM}\u200b").strip().lower())


def name_of(path: Path) -> str:
    return "standard input" if str(path) == STDIN else shown(path)


def records(path: Path, known: Collection[str]) -> Iterator[Record]:
    """`known` holds the column names by which a header row is recognised."""
    name = name_of(path)
    with ExitStack() as stack:
        lines = _lines(stack.enter_context(_text(_seekable(path, stack), name)), name)
        head = list(islice(lines, _HEAD_LINES))
        start = "".join(head).lstrip()
        lines = chain(head, lines)
        if re.match(r"\[\s*[{\]]", start):
            yield from _json_array(lines, name)
        elif start.startswith("{") or path.suffix.lower() in (".jsonl", ".ndjson", ".json"):
            yield from _json_lines(lines)
        elif start:
            yield from _table(lines, *_header(head, known, name))


def _seekable(path: Path, stack: ExitStack) -> IO[bytes]:
    try:
        file = sys.stdin.buffer if str(path) == STDIN else stack.enter_context(path.open("rb"))
        if str(path) != STDIN and file.seekable():
            return file
        copy = stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        shutil.copyfileobj(file, copy)
    except (OSError, ValueError) as error:
        raise _cannot_read(path, name_of(path), error) from None
    copy.seek(0)
    return copy


def _text(file: IO[bytes], name: str) -> IO[str]:
    head = file.read(_HEAD_BYTES)
    file.seek(0)
    if head.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise UsageError(f"{name} is a workbook or an archive. Save the sheet as CSV.")
    decode(head, name)
    codec = unpack(head, name)[1]
    wide = codec.startswith(("utf-16", "utf-32"))
    return io.TextIOWrapper(file, codec, "replace" if wide else "surrogateescape")


def _lines(text: IO[str], name: str) -> Iterator[str]:
    for number, line in enumerate(iter(lambda: text.readline(MAX_TEXT + 1), ""), 1):
        if len(line) > MAX_TEXT:
            raise UsageError(f"{name}, line {number}: it is over {MAX_TEXT // 10**6} MB long. Shorten it.")
        yield line.lstrip(BOM).rstrip(END_PADDING)


def _json_lines(lines: Iterator[str]) -> Iterator[Record]:
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        try:
            yield number, json.loads(line.strip(), strict=False)
        except (ValueError, RecursionError) as error:
            cause = getattr(error, "msg", "too deep or too large").removesuffix(" at")
            yield number, UsageError(f"it is not valid JSON ({cause}). Put one whole object on each line.")


def _json_array(lines: Iterator[str], name: str) -> Iterator[Record]:
    text, decoder = "".join(lines), json.JSONDecoder(strict=False)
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


def _header(head: list[str], known: Collection[str], name: str) -> tuple[int, str]:
    """The index and the separator of the line that names the most known columns."""
    best = (0, 0, 0, "")
    for index, line in enumerate(head):
        for separator in _SEPARATORS:
            cells = next(csv.reader([line[:20_000]], delimiter=separator, skipinitialspace=True), [])
            hits = len({column_name(cell) for cell in cells}.intersection(known))
            best = max(best, (hits, -index, len(cells), separator))
    hits, index, width, separator = best
    if not hits:
        raise UsageError(
            f"{name} has no header row with a 'request' column. Add one, or give one JSON object a line."
        )
    return -index, separator if width > 1 else _NO_SEPARATOR


def _table(lines: Iterator[str], skipped: int, separator: str) -> Iterator[Record]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_TEXT))
    lines = islice(lines, skipped, None)
    header = [
        cell.strip() for cell in next(csv.reader([next(lines)], delimiter=separator, skipinitialspace=True))
    ]
    names = [column_name(cell) for cell in header]
    if twice := next((name for name in names if name and names.count(name) > 1), None):
        yield skipped + 1, UsageError(f"the column '{twice[:40]}' appears twice. Rename one.")
        return
    reader = csv.reader(lines, delimiter=separator, strict=True, skipinitialspace=True)
    while True:
        number = skipped + reader.line_num + 2
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error:
            yield number, UsageError('its quotes do not pair up. Quote the whole cell, and write " as "".')
            continue
        if any(cell.strip() for cell in cells[len(header) :]):
            yield (
                number,
                UsageError(f"it has more cells than the header. Quote text that holds {separator!r}."),
            )
        elif [column_name(cell[:100]) for cell in cells] != names:
            yield number, _by_column(header, cells)


def _by_column(header: list[str], cells: list[str]) -> dict[str, str]:
    padded = zip(header, chain(cells, [""] * len(header)), strict=False)
    return {
        name or f"column_{place}": cell
        for place, (name, cell) in enumerate(padded, 1)
        if name or cell.strip()
    }
