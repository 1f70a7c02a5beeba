"""Reads a piece of prose out of the chat around it."""

import json
import re
from dataclasses import dataclass, field

from redraft.loop.replies import chat
from redraft.loop.replies.fences import whole_fence
from redraft.loop.replies.outcomes import ParsedReply, explain
from redraft.loop.replies.tags import clean, drop_reasoning, take_notes, unwrap
from redraft.text.document.vocabulary import bare_words

# Chat is short and stands at the edges, so the cost of finding it does not grow with the text.
_LINE_CHARS = 500
_SECTION_CHARS = 3000
_MOST_LAYERS = 6
_PROSE_LABELS = ("", "text", "txt", "plain", "plaintext", "prose", "markdown", "md", "json", "email")
_FORMAT_LABELS = ("srt", "subrip", "vtt", "webvtt", "po", "pot", "gettext", "tex", "latex")
_QUOTATION = r'["“]([^"“”]++)["”]'
_RULE = r"[-*_=]{3,}"


def read_prose(reply: str, *, original: str = "", unquote: bool = False) -> ParsedReply:
    """Returns the text in a reply, with the model's words about it.

    `original` is the version being revised, and whatever it has too is content.

    With `unquote`, quotation marks around the whole text are taken for chat too.
    """
    text = clean(reply)
    if _is_json(text):
        return ParsedReply(text.strip())
    peeled = _Peeled(_trim(drop_reasoning(text, original)), original)
    for _ in range(_MOST_LAYERS):
        before = peeled.text
        if not _is_json(before):
            peeled.peel()
        if peeled.text == before:
            break
    quoted = (
        unquote and not original.lstrip().startswith(tuple('"“')) and re.fullmatch(_QUOTATION, peeled.text)
    )
    return ParsedReply(
        quoted[1] if quoted else peeled.text, explain(peeled.notes or peeled.commentary or peeled.preambles)
    )


@dataclass(slots=True)
class _Peeled:
    """Takes layers of chat off a text, and keeps what they said."""

    text: str
    original: str
    notes: list[str] = field(default_factory=list)
    commentary: list[str] = field(default_factory=list)
    preambles: list[str] = field(default_factory=list)

    def peel(self) -> None:
        """Takes each kind of layer off the text once."""
        for layer in (
            self._without_notes,
            self._without_wrapper,
            self._without_review,
            self._without_preamble,
            self._without_fence,
            self._without_last_words,
            self._without_changes,
        ):
            self.text = _trim(layer())

    def _without_notes(self) -> str:
        """Returns the text without its <note> elements."""
        text, notes = take_notes(self.text, self.original)
        self.notes += filter(None, notes)
        return self._without_last_rule(text) if notes else text

    def _without_wrapper(self) -> str:
        """Returns the text without tags around it, such as <draft>."""
        text, outside = unwrap(self.text, self.original)
        if outside.strip():
            self.commentary.append(outside)
        return text

    def _without_review(self) -> str:
        """Returns the text without a list of changes or a copy of the old text that comes before the new."""
        first, *lines = self.text[:_SECTION_CHARS].split("\n")
        if chat.is_review_heading(first[:_LINE_CHARS]) and not self._is_original(
            first.partition(":")[0] + ":"
        ):
            for count, line in enumerate(lines, 1):
                if self._is_preamble(line):
                    *review, rest = self.text.split("\n", count)
                    self.commentary += review
                    return rest
        return self.text

    def _without_preamble(self) -> str:
        """Returns the text without a first line that introduces it, or the rules that set it
        apart from that.
        """
        line, _, rest = self.text.partition("\n")
        if not (self._is_preamble(line) and (rest or line.endswith(":"))):
            inline = re.match(r"(.{1,200}?:\**) +(?=\S)", line)
            if not (inline and self._is_preamble(inline[1])):
                return self.text
            line, rest = inline[1], self.text[inline.end() :]
        self.preambles.append(line)
        # A rule straight above "key: value" opens front matter.
        rule = re.match(rf"\s*+{_RULE}\n(?![a-z_]+: )", rest)
        if not rule or self.original.startswith(rule[0].strip()):
            return rest
        text, *after = re.split(rf"\n\n{_RULE}\n", rest[rule.end() :], maxsplit=2)
        if len(after) != 1 or len(after[0]) > min(_LINE_CHARS, len(text)) or self._is_original(after[0]):
            return rest[rule.end() :]
        self.commentary += after
        return text

    def _is_preamble(self, line: str) -> bool:
        return len(line) <= _LINE_CHARS and chat.is_preamble(line) and not self._is_original(line)

    def _without_fence(self) -> str:
        """Returns the text without a code fence around all of it."""
        fence = whole_fence(self.text)
        if not fence or whole_fence(self.original.strip()):
            return self.text
        if fence.label not in _PROSE_LABELS and not (self.original and fence.label in _FORMAT_LABELS):
            return self.text
        if fence.after.strip():
            # An article may open on a code block; only an introduced one is taken for the whole answer.
            if not self.preambles or len(fence.after) > _LINE_CHARS or self._is_original(fence.after):
                return self.text
            self.commentary.append(fence.after)
        return fence.body

    def _without_last_words(self) -> str:
        """Returns the text without a last line that offers more help or comments on the edit."""
        before, _, line = self.text.rpartition("\n")
        if not before or len(line) > 2 * _LINE_CHARS:
            return self.text
        signs_off = len(line) <= _LINE_CHARS and chat.is_sign_off(
            line, before, introduced=bool(self.preambles)
        )
        comments = before.endswith(("\n", "---")) and chat.is_commentary(line)
        if not (signs_off or comments or (self.preambles and _is_rule(line) and before[-1] == "\n")):
            return self.text
        if self._is_original(line):
            return self.text
        if comments:
            self.commentary.insert(0, line)
        return self._without_last_rule(before)

    def _without_changes(self) -> str:
        """Returns the text without a closing section in which the model lists its changes."""
        start = max(1, len(self.text) - _SECTION_CHARS)
        for line in re.compile(r"(?m)^([^\n:]{4,60})(?::\**|$)").finditer(self.text, start):
            heading, before, body = line[1], self.text[: line.start()], self.text[line.end() :]
            if chat.is_changes_heading(heading, body) and not self._is_own_section(heading, before, body):
                self.commentary.insert(0, re.sub(r"(?m)^ *[-*•] ", "", body))
                return self._without_last_rule(before)
        return self.text

    def _is_own_section(self, heading: str, before: str, body: str) -> bool:
        """Tells whether a list of changes belongs to the text, as it does in release notes and
        pull requests.
        """
        if _has_heading(body) or re.search(
            rf"(?im)^\W{{0,8}}{re.escape(chat.plain(heading))}", self.original
        ):
            return True
        among_sections = heading.startswith("#") and _has_heading(before)
        own = (among_sections and not self.original) or chat.is_signed(body)
        return bool(own) and not chat.is_about_writing(body)

    def _is_original(self, line: str) -> bool:
        """Tells whether the original has this line, or opens or closes on one much like it."""
        if line.strip() in self.original:
            return True
        edges = self.original[:_SECTION_CHARS].strip().split("\n")[:3]
        edges += self.original[-_SECTION_CHARS:].strip().split("\n")[-3:]
        words = _words(line)
        return any(2 * len(words & other) > max(len(words), len(other)) for other in map(_words, edges))

    def _without_last_rule(self, text: str) -> str:
        """Returns the text without a horizontal rule at its end, unless the original ends in one too."""
        before, _, line = text.rstrip().rpartition("\n")
        is_rule = _is_rule(line) and not self.original.rstrip().endswith(line)
        return before if is_rule else text


def _is_rule(line: str) -> bool:
    return bool(re.fullmatch(_RULE, line))


def _has_heading(text: str) -> bool:
    return text.startswith("#") or "\n#" in text


def _words(line: str) -> set[str]:
    return set(bare_words(line.lower()))


def _trim(text: str) -> str:
    """Returns the text without blank lines around it. A first line keeps a real indent, as in verse."""
    body = text.lstrip()
    indent = text[: len(text) - len(body)].rpartition("\n")[2]
    return ((indent if indent != " " else "") + body).rstrip()


def _is_json(text: str) -> bool:
    """Tells whether the whole text is a JSON object or list."""
    try:
        return isinstance(json.loads(text, strict=False, parse_int=str), dict | list)
    except (ValueError, RecursionError):
        return False
