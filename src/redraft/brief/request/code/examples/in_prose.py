"""Examples as people type them: with arrows, in sentences, under labels and in tables."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from redraft.brief.request.code.examples.example import (
    Example,
    Found,
    Kind,
    UnbracketedValues,
    example_of,
    is_closed,
)
from redraft.brief.request.code.examples.unquoted import word_at
from redraft.brief.request.code.literals import answer_at, arguments_at, bracket_end, literal_at
from redraft.text.python.literals import NotLiteral, expression

_MARK = r"[ \t`*]{0,12}"
_ARROW = r"(?:[-=–—~]{1,3}>|[→↠↣↦⇀⇒⇛⇝⇢⇨⇾⟶⟹⟼⭢⮕▶►➔-➾🡒🡢🠖]\ufe0f?|\\(?:to|rightarrow)\b)"
_MODAL = r"(?:should|must|shall|will|would|has to|needs to|ought to|is expected to|to)"
_VERB = r"(?:return|give|yield|produce|output|equal|evaluate to|result in|print|become)"
_VERBS = r"(?:returns|gives|yields|produces|outputs|equals|evaluates to|results in|prints|becomes|is)"
_SAYS = rf"(?:{_MODAL} (?:be equal to|be|{_VERB})|is equal to|{_VERBS}|{_VERB})\b:?"
_LABEL = r"(?:expected(?: output| result| value)?|output|result|returns?|answer)"
_LINK = (
    rf"{_MARK}(?:(?:#|//){_MARK}(?:{_ARROW}|==?|{_SAYS}|{_LABEL}:?)?|\s{{0,20}}{_ARROW}|===?|=|≈|:|\|"
    rf"|,? ?(?:which |it )?{_SAYS}|,?\s{{1,20}}[*-]{{0,2}} ?{_LABEL}\*{{0,2}}:){_MARK}"
    r"(?:the (?:value|list|string|tuple|number) `?|(?:about|approximately|roughly) `?|~)?"
)
_RAISES = (
    rf"{_MARK}(?:(?:#|{_ARROW}){_MARK})?(?P<modal>{_MODAL} )?"
    rf"(?:(?:raise|throw)s?(?: an?)?{_MARK})?(?P<name>\w+Error)\b"
)
_END = (
    r"[`*]{0,3}(?:[ \t]*(?:$|[\n#;|)]|//|\"\"\"|''')|[.,!:](?![\d\w.])|[ \t]+[-–—] [a-z]{2}|[ \t]+\([a-z]{2}"
    r"|[ \t]+(?:and|because|since|as|while|whereas|so|but)\b|[ \t]+\w+\()"
)
_CORRECTED = (
    rf"[`,;.]{{0,2}} ?\(?(?:but |when |whereas )?(?:it |I )?(?:{_MODAL} (?:be|{_VERB})|expected:?){_MARK}"
)
_COMPLAINT = (
    r"\b(?:currently|right now|at the moment|wrongly|incorrectly|bugs?|buggy|used to|problem is"
    r"|not(?: true)? that|if|when|unless|suppose|assume)\b"
)
_TROUBLE = r"\b(?:fix|why|wrong|incorrect|broken|crash\w*|fails?|today)\b"
"""After these, "f(2) returns 5" reports a fault, while "f(2) == 4" still states a wish."""
_DISOWNED = r"(?i)\b(?:wrong|incorrect|bug|instead of|rather than)\b|, not\b"
_INTENT = (
    r"\b(?:so that|such that|so|make|ensure|e\.g\.|examples?|for instance|should|must|expect\w*|want)(?!\w)"
)
_OUTCOME = (
    rf"(?:`?,? ?(?:[^\n\"'.\[]{{0,60}}? )??"
    rf"(?:the )?(?:expected )?(?:output|result|answer|function|it) {_SAYS}"
    rf"|`?,? (?:returns?|expect)){_MARK}"
)


def _calls(text: str) -> Iterator[Found]:
    """Finds examples like `f(2) == 4`, `f(2) returns 4`, `print(f(2)) # 4` and `f(-1) raises ValueError`."""
    link, raises = re.compile(_LINK, re.IGNORECASE), re.compile(_RAISES)
    for match in re.finditer(r"(?<![\w.])[A-Za-z_]\w{0,80}(?=\()", text):
        start, end = match.start(), bracket_end(text, match.end())
        said = (raises.match(text, end) or link.match(text, end)) if end else None
        node = expression(text[start:end]) if said else None
        before = text[max(0, start - 200) : start]
        if (
            not said
            or not node
            or not is_closed(node)
            or re.search(r"(?:\S [-+*/%]|[\w)][+*/%]|\bnot|def) ?$", before)
        ):
            continue
        if said.re is raises:
            if said["modal"] or not _complains(before, worded=True):
                yield start, said.end(), example_of(node, "raises", said["name"], typed=True)
        elif reading := _result_after(text, said, before, match[0]):
            kind, value, stop = reading
            yield start, stop, example_of(node, kind, value, typed=True)


def _result_after(text: str, said: re.Match[str], before: str, function: str) -> tuple[Kind, Any, int] | None:
    """Reads the expected result after the linking words `said`: its kind, its value and where it ends."""
    with suppress(NotLiteral):
        return "value", *_answer(text, said, before)
    with suppress(NotLiteral):
        return "word", *_word(text, said, before, function)
    return None


def _word(text: str, said: re.Match[str], before: str, function: str) -> tuple[str, int]:
    """Reads an unquoted word as an example's result, and returns it with its end. Raises NotLiteral.

    After a verb only a capital marks a word as the answer, and after `=` or `is` nothing does.
    """
    word, stop = word_at(text, said.end(), function)
    pointed = re.search(rf"(?i){_ARROW}|\||{_LABEL}\W*:", said[0])
    marked = pointed or (re.search(_VERB, said[0]) and word[0].isupper())
    disowned = re.match(r"[`*.]* (?:Th(?:is|at)|It) (?:is|should)", text[stop : stop + 30])
    if not marked or disowned or _complains(before, worded=True):
        raise NotLiteral
    return word, stop


def _answer(text: str, said: re.Match[str], before: str) -> tuple[Any, int]:
    """Reads the value after the linking words. Raises NotLiteral if they only report a fault."""
    value, stop = _values_at(text, said.end())
    if correction := re.compile(_CORRECTED, re.IGNORECASE).match(text, stop):
        value, stop = _values_at(text, correction.end())
    elif not re.search(_MODAL, said[0]):
        after = re.split(r"\n|\w\(|\. (?!Th(?:is|at) is|It is)", text[stop : stop + 60])[0]
        disowned = re.search(_DISOWNED, after)
        worded = bool(re.search("[a-z]", said[0]))
        contrasted = worded and re.match(r"`?,? but \w", after)
        if disowned or contrasted or _complains(before, worded=worded):
            raise NotLiteral
    elif re.compile(r"`?,? (?:instead of|rather than|not) ").match(text, stop):
        return value, stop
    if not re.compile(_END).match(text, stop):
        raise NotLiteral
    return value, stop


def _values_at(text: str, start: int) -> tuple[Any, int]:
    """Reads one value, or a run such as `0, 1, 1`, unless the rest of it begins the next example."""
    first, stop = answer_at(text, start)
    values, end = [first], stop
    with suppress(NotLiteral):
        while len(values) < 200 and text.startswith(",", end):
            comma = ", " if text.startswith(", ", end) else ","
            value, end = literal_at(text, end + len(comma))
            values.append(value)
    if re.compile(r",? ?(?:\.\.\.|…|etc\b|and so on|and -?\d+(?:\.?$|\.\s))", re.MULTILINE).match(text, end):
        raise NotLiteral
    return (
        (UnbracketedValues(values), end)
        if len(values) > 1 and re.compile(_END).match(text, end)
        else (first, stop)
    )


def _complains(before: str, *, worded: bool) -> bool:
    """Says whether the last cue in the sentence so far marks a fault or a condition, rather than a wish."""
    sentence = re.split(r"(?<!e\.g)[.!?]\s|\n", before)[-1]
    if len(sentence.strip(" \t-*>`")) == 0:
        heading = before.rstrip(" \t\n-*>`").rpartition("\n")[2]
        return bool(
            re.search(r"(?i)\b(?:current(?:ly)?|actual|wrong|buggy|incorrect)\b[^.]{0,30}:$", heading)
        )
    faults = f"{_COMPLAINT}|{_TROUBLE}" if worded else _COMPLAINT
    cues = list(re.finditer(rf"({faults})|{_INTENT}", sentence, re.IGNORECASE))
    if cues and cues[-1][0].lower() in ("if", "when", "unless"):
        return len(sentence) - cues[-1].end() <= 2
    return bool(cues and cues[-1][1])


def _unnamed(text: str, start: int, at: int, link: str) -> Iterator[Found]:
    """Yields the example whose arguments begin at `at` and are joined to its value by `link`."""
    try:
        arguments, end = arguments_at(text, at)
    except NotLiteral:
        return
    said, before = re.compile(link, re.IGNORECASE).match(text, end), text[max(0, start - 200) : start]
    if said and (reading := _result_after(text, said, before, "")):
        kind, value, stop = reading
        yield start, stop, Example("", kind, value, arguments=arguments, typed=True)


def _labelled(text: str) -> Iterator[Found]:
    """Finds examples such as `Input: [1, 2]  Output: 3`, on one line or several."""
    space = r"[\s`*]{0,30}"
    colon = rf"(?: \d)?\*{{0,2}} ?[:=]{space}"
    link = rf"[\s`*,;.|]{{0,40}}(?:(?:{_ARROW}|-){space})?(?:sample |example )?{_LABEL}{colon}"
    for match in re.finditer(rf"(?i)\binputs?{colon}", text):
        yield from _unnamed(text, match.start(), match.end(), link)


def _described(text: str) -> Iterator[Found]:
    """Finds examples such as `For x = 2 the output should be 4` and `given [1, 2], it returns 3`."""
    for match in re.finditer(
        r"(?i)\b(?:for|given|with|when|if|on) (?:(?:the |an )?input (?:is |of )?)?`?", text
    ):
        sentence = re.split(r"[.!?]\s|\n", text[max(0, match.start() - 200) : match.start()])[-1]
        # "If n = 0, return 1" may be a rule about one argument of several, or about a step on the way.
        cued = re.search(r"(?i)example|e\.g|instance|\binput\b", sentence + match[0])
        outputs = re.compile(r"[^.\n]{0,80}\bthe (?:output|result)\b").match(text, match.end())
        if match[0][:2].lower() not in ("if", "wh") or cued or outputs:
            yield from _unnamed(text, match.start(), match.end(), _OUTCOME)


def _tables(text: str) -> Iterator[Found]:
    """Finds the examples in a Markdown table of inputs and outputs."""
    header = rf"(?im)^[ \t]*\| *input *\| *{_LABEL} *\|.*\n[-|: \t]+((?:\n[ \t]*\|.*)+)"
    for table in re.finditer(header, text):
        for row in re.compile(r"\n[ \t]*(\|[ `]*)").finditer(text, table.start(1), table.end(1)):
            yield from _unnamed(text, row.start(1), row.end(), rf"{_MARK}\|{_MARK}")


def _bare_arrows(text: str) -> Iterator[Found]:
    """Finds `"abc" -> "cba"` in a list of examples. Elsewhere an arrow may be a rule or a link."""
    cue = r"(?i)\b(?:examples?|e\.g\.|for instance|test cases?)[:,]?[ \t]*\n?"
    item = re.compile(r"(?:[`,;.]{0,2}\s{0,20}(?:and |[-*•] |\d[.)] )?)`?")
    for match in re.finditer(cue, text):
        end = match.end()
        while (gap := item.match(text, end)) and (
            found := next(_unnamed(text, gap.end(), gap.end(), rf"{_MARK}(?:{_ARROW}|{_SAYS}){_MARK}"), None)
        ):
            yield found
            end = found[1]


READERS = (_calls, _labelled, _described, _tables, _bare_arrows)
