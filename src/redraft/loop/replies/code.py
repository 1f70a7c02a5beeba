"""Reads the program in a reply, whether it is fenced or bare."""

import re
from collections.abc import Iterator

from redraft.loop.replies import fences, syntax
from redraft.loop.replies.blocks import CodeBlock, choose
from redraft.loop.replies.outcomes import ParsedReply, explain
from redraft.loop.replies.tags import clean, drop_reasoning, take_notes, unwrap

_NOT_CODE = ("text", "txt", "plaintext", "output", "console", "pycon", "diff")
_MOST_CUTS = 8


def read_code(reply: str, *, language: str = "python") -> ParsedReply:
    """Returns the program in a reply, with the model's words about it.

    Code that does not parse is returned for the checks to report; so is a reply without code.
    """
    language = "python" if syntax.same_language(language, "python") else language
    text = clean(reply)
    # Tags and fences may be the program's own data, so nothing is stripped from one that parses.
    if language == "python" and _is_program(text):
        return ParsedReply(syntax.dedent(text) + "\n")
    text = drop_reasoning(text)
    found = fences.split(text, syntax.parses if language == "python" else None)
    if found and language == "python" and _is_inside_bare_code(text, len(found[0].before)):
        found = []
    prose = "\n".join(piece for fence in found for piece in (fence.before, fence.after))
    blocks = _fenced(found, language)
    if not any(block.names for block in blocks):
        bare, talk = _bare(prose if found else text, language)
        if not blocks or any(block.names for block in bare):
            blocks, prose = bare, talk
    if not blocks:
        return _last_resort(text, found)
    code, inner_notes = _without_note(choose(blocks), language)
    prose, notes = take_notes(prose)
    return ParsedReply(
        code + "\n", explain(inner_notes + notes or [re.sub(r"</?(?:draft|code)>", "", prose)])
    )


def _is_program(text: str) -> bool:
    """Tells whether a whole reply is Python code, and not a word or two that happen to parse."""
    # "Sorry" and "Answer: yes" are valid Python too.
    return not re.match(r"\s*+(?:[A-Za-z]\w*+(?:: \w++)?)?(?:\n|\Z)", text) and syntax.parses(text)


def _is_inside_bare_code(text: str, position: int) -> bool:
    """Tells whether what looks like a fence stands in a string of an unfenced program."""
    if '"""' not in text[:position] and "'''" not in text[:position]:
        return False
    return any(
        b.valid and len(b.lead) < position and ("```" in b.code or "~~~" in b.code)
        for b in _bare(text, "python")[0][:1]
    )


def _fenced(found: list[fences.Fence], language: str) -> list[CodeBlock]:
    """Returns a block for each fence that has this language's label, or none."""
    blocks = []
    for fence in found:
        labelled = syntax.same_language(fence.label, language)
        code = syntax.dedent(fence.body)
        if not fence.label and syntax.same_language(code.partition("\n")[0].strip(), language):
            code = code.partition("\n")[2]
        if not fence.closed and language == "python":
            lines = code.split("\n")
            code = "\n".join(lines[: _end_of_code(lines, 0, language)[0]]).rstrip()
        if code and (labelled or not fence.label):
            valid = language != "python" or len(found) == 1 or _parses_if_short(code, len(found))
            blocks.append(CodeBlock(code, fence.before, valid, labelled))
    return blocks


def _parses_if_short(code: str, among: int) -> bool:
    """Tells whether one of so many blocks parses. It is assumed to, if parsing them all would
    take too long.
    """
    return len(code) * among > 5 * syntax.LONGEST_PARSED or syntax.parses(code)


def _bare(text: str, language: str) -> tuple[list[CodeBlock], str]:
    """Returns the stretches of code in unfenced text, and the prose around them."""
    text, notes = _without_note(text, language)
    text, outside = unwrap(text)
    lines = text.split("\n")
    blocks: list[CodeBlock] = []
    talk: list[str] = []
    position = 0
    while position < len(lines):
        start = position
        while start < len(lines) and not syntax.starts_code(lines[start], language, first=not blocks):
            start += 1
        talk.append("\n".join(lines[position:start]))
        if start == len(lines):
            break
        if len(blocks) < _MOST_CUTS:
            position, valid = _end_of_code(lines, start, language)
        else:
            position, valid = len(lines), False
        blocks.append(CodeBlock(syntax.dedent("\n".join(lines[start:position])), talk[-1], valid))
    return blocks, "\n".join(notes or [outside, *talk])


def _end_of_code(lines: list[str], start: int, language: str) -> tuple[int, bool]:
    """Returns the line where prose takes over, and whether the code up to there is valid."""
    ends = []
    for end in _sentences(lines, start, language):
        ends.append(end)
        # A sentence may be part of a string, in which case the code before it does not parse.
        if language != "python" or syntax.parses("\n".join(lines[start:end])):
            return _before_headings(lines, start, end), True
        if len(ends) == _MOST_CUTS:
            break
    return ends[0], False


def _before_headings(lines: list[str], start: int, end: int) -> int:
    """Moves the end of the code back over any Markdown heading above the prose, which would pass for a
    comment.
    """
    while start + 1 < end < len(lines) and lines[end - 1][:2] in ("", "##"):
        end -= 1
    return end


def _sentences(lines: list[str], start: int, language: str) -> Iterator[int]:
    """Yields the number of each unindented line of prose outside strings and comments, and lastly the end."""
    quote = None
    pairs = {'"""': '"""', "'''": "'''"} if language == "python" else {"/*": "*/", "`": "`", '"""': '"""'}
    marks = re.compile("|".join(map(re.escape, {*pairs, *pairs.values()})))
    for index in range(start, len(lines)):
        line = lines[index]
        # Without a parser to confirm the cut, only a whole sentence after a blank line will do.
        apart = language == "python" or (not lines[index - 1].strip() and line.endswith(syntax.STOPS))
        if index > start and quote is None and apart and line and syntax.is_sentence(line, language):
            yield index
        for mark in marks.findall(line):
            if quote is None:
                quote = pairs.get(mark)
            elif mark == quote:
                quote = None
    yield len(lines)


def _without_note(code: str, language: str) -> tuple[str, list[str]]:
    """Separates code from a <note> that was put first or last, inside the fence or with no fence at all."""
    if not re.search(r"(?im)^<note>", code) or (language == "python" and syntax.parses(code)):
        return code, []
    rest, notes = take_notes(code, edges_only=True)
    return syntax.dedent(rest), notes


def _last_resort(text: str, found: list[fences.Fence]) -> ParsedReply:
    """Returns the likeliest fence when none has the language's label, since the label may be wrong."""
    filled = [fence for fence in found if fence.body.strip()]
    if not filled:
        return ParsedReply(text if text.strip() and not found else "")
    best = max(
        filled, key=lambda f: (bool(syntax.definitions(f.body)), f.label not in _NOT_CODE, len(f.body))
    )
    return ParsedReply(syntax.dedent(best.body) + "\n", explain([found[0].before, found[-1].after]))
