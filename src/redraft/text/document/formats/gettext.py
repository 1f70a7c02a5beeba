"""Reads a gettext catalogue, whose words are its translations. Its header and each `msgid` are keys."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise

from pygments.lexers.textfmts import GettextLexer
from pygments.token import Error, Name, is_token_subtype

from redraft.core.versions import Span
from redraft.text.document.formats.layout import FormatEntry, FormatLayout, Mark, TextSlot, filled_lines
from redraft.text.document.inline import blank, find_inline

_STRING = re.compile(r'"(?:[^"\\]|\\[abfnrtv\\"\'?x0-7])*+"')
_ESCAPE = re.compile(r"\\.")
_PRINTF = re.compile(r"%(?:\([^()\s]+\)|\d+\$)?[-+0#]?\d*(?:\.\d+)?(?:ll?|z)?[sdifuxXcgr]|%[1-9%]")


@dataclass
class _Field:
    """This is a comment, or a keyword with the strings that follow it."""

    keyword: str
    span: Span
    strings: list[Span] = field(default_factory=list)
    """These spans lie between the quotation marks, one on each line."""

    @property
    def words(self) -> Span:
        """Returns the span from the field's first string that is not empty to its last."""
        filled = [span for span in self.strings if span[0] < span[1]] or self.strings
        return filled[0][0], filled[-1][1]

    def value(self, text: str) -> str:
        return "".join(text[start:end] for start, end in self.strings)


def read_gettext(text: str) -> FormatLayout:
    """Returns the messages of a catalogue with their translations and marks, and any faults of syntax."""
    faults: list[str] = []
    fields = _fields(text, faults)
    entries = [_entry(text, message) for message in _messages(fields)]
    marks = [mark for one in fields if one.strings for mark in _marks(text, one)]
    return FormatLayout([TextSlot(span) for entry in entries for span in entry.slots], marks, entries, faults)


def _fields(text: str, faults: list[str]) -> list[_Field]:
    """Returns the comments and keywords of a catalogue in order, and adds any faults of syntax
    to the list.
    """
    lexer = GettextLexer()
    fields: list[_Field] = []
    for line in filled_lines(text):
        _, token, _ = next(iter(lexer.get_tokens_unprocessed(line[0])))
        if line[0].startswith("#"):
            fields.append(_Field(line[0], line.span()))
            continue
        if is_token_subtype(token, Error) or (
            not is_token_subtype(token, Name) and not (fields and fields[-1].strings)
        ):
            faults.append(f"this line is no part of a message: {line[0][:60]}")
            fields.append(_Field(line[0], line.span()))
            continue
        opening = line[0].index('"')
        if not _STRING.fullmatch(line[0], opening):
            faults.append(f"a quotation mark or a backslash is not escaped in {line[0][:60]}")
        if is_token_subtype(token, Name):
            fields.append(_Field(line[0][:opening].strip(), line.span()))
        fields[-1].strings.append((line.start() + opening + 1, line.end() - 1))
        fields[-1].span = (fields[-1].span[0], line.end())
    return fields


def _messages(fields: list[_Field]) -> Iterator[list[_Field]]:
    """Groups fields into messages, each of which ends with its last translation."""
    message: list[_Field] = []
    for one in fields:
        if message and _is_translation(message[-1]) and not _is_translation(one):
            yield message
            message = []
        message.append(one)
    if message:
        yield message


def _entry(text: str, message: list[_Field]) -> FormatEntry:
    """Returns the entry for one message, whose translations are its slots and whose other
    fields its frame.
    """
    keys = [one for one in message if one.strings and one.keyword.startswith("msgid")]
    key = keys[0].value(text) if keys else None
    translations = [one for one in message if _is_translation(one) and key != ""]
    fixed = [one for one in message if one not in translations]
    lines = [f"{one.keyword} {one.value(text)}".strip() for one in fixed]
    frame = "\n".join([*lines, *(one.keyword for one in translations)])
    if key is None:
        name = f'the lines from "{message[0].keyword[:30]}"'
    else:
        name = f'the message "{key[:40]}"' if key else "the catalogue's header"
    head = (message[0].span[0], fixed[-1].span[1] if fixed else message[0].span[0])
    slots = tuple(one.words for one in translations)
    return FormatEntry(name, frame, head, slots, tuple(one.words for one in keys))


def _marks(text: str, one: _Field) -> list[Mark]:
    """Returns the escapes, placeholders, tags and line joints among the strings of a field."""
    start, end = one.words
    marks = [
        Mark(first[1], second[0], "joint")
        for first, second in pairwise(one.strings)
        if start < first[1] and second[0] < end
    ]
    for span in one.strings:
        own = [
            Mark(*found.span(), "escape", found[0][1] if found[0][1] in "\\\"'" else " ")
            for found in _ESCAPE.finditer(text, *span)
        ]
        own += [Mark(*found.span(), "placeholder", found[0]) for found in _PRINTF.finditer(text, *span)]
        rest = blank(text[slice(*span)], ((mark.start - span[0], mark.end - span[0]) for mark in own))
        for inline in find_inline(rest, span[0]):
            if inline.kind in ("placeholder", "tag", "link", "code"):
                first, last = inline.target
                own = [mark for mark in own if not first <= mark.start < last]
                own.append(Mark(first, last, inline.kind, "" if inline.kind == "tag" else text[first:last]))
        marks += own
    return sorted(marks)


def _is_translation(one: _Field) -> bool:
    return bool(one.strings) and one.keyword.startswith("msgstr")
