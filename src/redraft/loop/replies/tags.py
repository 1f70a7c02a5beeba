"""Takes off the tags around an answer: reasoning, the writer's note, and wrappers echoed from the prompt.

The same tags can be the subject of a text, so each counts only where a model would have put it. Patterns are
plain strings throughout this package: `re` compiles and caches them on first use.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

_THINKING = r"think|thinking|thought|thoughts|seed:think"
_REASONING = rf"{_THINKING}|reasoning|scratchpad|reflection|analysis"
_OPENS_REASONING = rf"(?i)\s*+(?:<({_REASONING})>|\[(think)\]|◁(think)▷|<\|begin_of_(thought)\|>)"
_FINAL_CHANNEL = "<|channel|>final<|message|>"
_STOP_TOKEN = r"(?:<\|(?:im_end|eot_id|end|endoftext|return|end_of_solution)\|>|<end_of_turn>)\Z"

_CONTEXT = ("source", "request")
_FROM_PROMPT = ("draft", "passage", "text", *_CONTEXT)
_WRAPPERS = "|".join(_FROM_PROMPT) + (
    r"|answer|output|response|result|code|revision|rewrite|(?:final|revised)(?:[_-][a-z]{1,12})?"
)
_MOST_TAGS = 2000
_COMMENTARY_CHARS = 600


@dataclass(frozen=True, slots=True)
class _Element:
    name: str
    start: int
    end: int
    inner: str
    closed: bool


def clean(reply: str) -> str:
    """Returns a reply without a byte order mark, and with plain line ends."""
    return reply.removeprefix("\ufeff").replace("\r\n", "\n")


def drop_reasoning(reply: str, original: str = "") -> str:
    """Returns a reply without the model's reasoning and stop token. Reasoning that never ends
    leaves nothing.
    """
    text = reply
    if text.lstrip().startswith(("<|channel|>", "<|start|>")):
        text = text.partition(_FINAL_CHANNEL)[2]
    text = _after_leading_reasoning(text, original)
    if not re.search(rf"(?i)</(?:{_THINKING})>", original):
        text = _after_lone_closer(text)
        inside = [e for e in _elements(text, _THINKING) if e.closed and _starts_line(text, e.start)]
        if inside and not _in_string(text[: inside[0].start]):
            text = _without(text, inside)
    text = text.removeprefix("<|begin_of_solution|>")
    stop = re.search(_STOP_TOKEN, text.rstrip()[-30:])
    return text.rstrip().removesuffix(stop[0]) if stop and stop[0] not in original else text


def take_notes(text: str, original: str = "", *, edges_only: bool = False) -> tuple[str, list[str]]:
    """Returns the text without its <note> elements, and what they said."""
    found = [_bounded(text, e) for e in _elements(text, "note") if _is_note(text, e)]
    if edges_only or "<note" in original:
        # The text may have notes of its own, so the writer's can only be a new one at either end.
        found = [e for e in _at_the_edges(text, found) if e.inner.strip() not in original]
    if found and not found[-1].inner.strip() and text[: found[-1].start].strip():
        # The tags were copied from the prompt, and the note written after them.
        after = text[found[-1].end :].strip()
        if after and "\n\n" not in after and len(after) < _COMMENTARY_CHARS:
            return _without(text[: found[-1].end], found), [after]
    if found:
        return _without(text, found), [e.inner.strip(" \n:") for e in found]
    body = text.rstrip()
    if body.endswith("</note>") and "<note" not in body and "</note>" not in original:
        before, gap, last = body.removesuffix("</note>").rstrip().rpartition("\n\n")
        return (before, [last]) if gap else (last, [])
    return text, []


def _at_the_edges(text: str, elements: list[_Element]) -> list[_Element]:
    """Returns the element that opens the text and the one that closes it, where there are such."""
    edges = [e for e in elements[:1] if not text[: e.start].strip()]
    return edges + [e for e in elements[len(edges) :][-1:] if not text[e.end :].strip()]


def unwrap(text: str, original: str = "") -> tuple[str, str]:
    """Returns the text without wrapper tags, and any commentary that stood outside them."""
    own = {e.name for e in _elements(original, _WRAPPERS)}
    found = [e for e in _elements(text, _WRAPPERS) if e.name not in own and _is_wrapper(text, e)]
    if not found:
        return _before_stray_closer(text, original)
    outside = _without(text, found)
    answers = [e for e in found if e.name not in _CONTEXT and e.inner.strip() != original.strip()]
    if not answers and outside.strip() and (found[-1].name in _CONTEXT or _is_rewrite(outside, original)):
        return outside, ""
    answer = (answers or found)[-1]
    if len(outside) > max(_COMMENTARY_CHARS, len(answer.inner)):
        return text, ""
    return answer.inner, outside


def _before_stray_closer(text: str, original: str) -> tuple[str, str]:
    """Splits a text at a closing tag that nothing opened, into the answer and what follows it.

    A model that goes on from the prompt's text closes its tag, often without the last bracket.
    """
    names, body = "|".join(_FROM_PROMPT), text.rstrip()
    stray = re.search(rf"(?im)^</({names})>?$|</({names})>?\Z", body)
    if not stray or f"<{stray[1] or stray[2]}" in text or stray[0] in original:
        return text, ""
    before, after = body[: stray.start()], body[stray.end() :]
    ends_it = not after or (before.strip() and len(after) < _COMMENTARY_CHARS and not before.count("```") % 2)
    return (before, after) if ends_it else (text, "")


def _after_leading_reasoning(text: str, original: str) -> str:
    """Returns what follows the elements of reasoning that open a text, or nothing if one never ends."""
    position = 0
    for _ in range(_MOST_TAGS):
        opener = re.compile(_OPENS_REASONING).match(text, position)
        if not opener or original[:100].lstrip().startswith(opener[0].strip()):
            break
        name = opener[opener.lastindex or 0]
        closer = re.compile(rf"(?i)[<\[◁]/{name}[>\]▷]|<\|end_of_{name}\|>").search(text, opener.end())
        if not closer:
            return ""
        position = closer.end()
    return text[position:].lstrip(" ") if position else text


def _after_lone_closer(text: str) -> str:
    """Returns what follows a closing tag of reasoning that nothing opened.

    Some chat templates put the opening tag in the prompt, so the reply has only the closing one.
    """
    tag = re.search(rf"(?i)<(/?)(?:{_THINKING})>", text)
    if not tag or not tag[1]:
        return text
    before, after = text[: tag.start()], text[tag.end() :]
    ends_thought = before.rstrip(" ")[-1:] in "\n.?!…" or after.startswith(("\n\n", "{", "```"))
    glued = before[-1:].isalnum() or before[-1:] == "}"
    quoted = after[:1] in ("'", '"') or before.count("```") % 2 or _in_string(before)
    return after.lstrip(" ") if (ends_thought or glued) and not quoted else text


def _in_string(before: str) -> bool:
    """Tells whether the text so far has left a string of code or JSON open."""
    line = re.sub(r"\\.", "", before.rpartition("\n")[2])
    return any(count % 2 for count in (before.count('"""'), before.count("'''"), line.count('"')))


def _elements(text: str, names: str) -> Iterator[_Element]:
    """Yields the outermost elements that open outside code fences. An unclosed one runs to the end."""
    pattern = rf"(?im)^[ \t]*+(```|~~~)|<(/?)({names})(?: [^<>\n]{{0,80}})?>"
    fenced = False
    opener: re.Match[str] | None = None
    for mark in islice(re.finditer(pattern, text), _MOST_TAGS if "<" in text else 0):
        if mark[1]:
            fenced = not fenced and opener is None
        elif fenced:
            continue
        elif not mark[2]:
            # A tag in the middle of a sentence was only being mentioned.
            if opener is None or not _starts_line(text, opener.start()):
                opener = mark
        elif opener and mark[3].lower() == opener[3].lower():
            yield _Element(
                mark[3].lower(), opener.start(), mark.end(), text[opener.end() : mark.start()], True
            )
            opener = None
    if opener:
        yield _Element(opener[3].lower(), opener.start(), len(text), text[opener.end() :], False)


def _before(text: str, position: int) -> str:
    """Returns the end of the line that leads up to a position."""
    return text[max(0, position - 80) : position].rpartition("\n")[2].strip()


def _starts_line(text: str, position: int) -> bool:
    return not _before(text, position)


def _ends_line(text: str, position: int) -> bool:
    return not text[position : position + 80].partition("\n")[0].strip(" \t*_.")


def _is_markup(element: _Element) -> bool:
    """Tells whether an element holds other elements, and so is a part of an XML text."""
    inner = element.inner.strip()
    return inner.startswith("<") and inner.endswith(">")


def _is_note(text: str, element: _Element) -> bool:
    """Tells whether a <note> element stands where a writer would put its note, and not within a sentence."""
    if _is_markup(element):
        return False
    lead = _before(text, element.start).strip("*_")
    if element.closed:
        return not lead or _ends_line(text, element.end)
    return not lead or lead[-1] in ".!?}"


def _bounded(text: str, note: _Element) -> _Element:
    """Returns a note with its true extent.

    An unclosed note that comes first ends with its paragraph. A label or emphasis goes with a note.
    """
    start, end, inner = note.start, note.end, note.inner
    if not note.closed and not text[:start].strip():
        body = inner.lstrip()
        inner, _, rest = body.partition("\n\n" if "\n\n" in body.rstrip() else "\n")
        end = len(text) - len(rest)
    label = re.search(r"(?im)^[*_]{0,2}(?:note:[*_]{0,2} ?)?\Z", text[max(0, start - 20) : start])
    trail = re.match(r"[*_.]{1,2}(?!\S)", text[end : end + 3])
    return _Element(
        note.name, start - len(label[0] if label else ""), end + len(trail[0] if trail else ""), inner, True
    )


def _is_wrapper(text: str, element: _Element) -> bool:
    """Tells whether an element stands on lines of its own around a text, as an echo of the prompt's tags
    does.
    """
    if element.name not in _FROM_PROMPT and _is_markup(element):
        return False
    lead = _before(text, element.start)
    return (not lead or lead.endswith(":")) and _ends_line(text, element.end)


def _is_rewrite(outside: str, original: str) -> bool:
    """Tells whether the text beside an echo of the original is a new version, and no remark on keeping the
    old one.
    """
    remark = re.search(r"(?i)\b(?:no changes?|unchanged|as it is|already)\b", outside[:_COMMENTARY_CHARS])
    return not remark and not outside.rstrip().endswith(":")


def _without(text: str, elements: list[_Element]) -> str:
    """Returns the text with these elements cut out."""
    pieces, position = [], 0
    for element in elements:
        piece = text[position : element.start]
        pieces.append(piece.rstrip() if _ends_line(text, element.end) else piece)
        position = element.end
    return "".join([*pieces, text[position:]])
