"""Reading the examples out of a request. A wrong reading is worse than none, so doubt means skipping."""

import ast
import builtins
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, Literal

from redraft.checks.code.literals import (
    LONGEST,
    Arguments,
    NotLiteral,
    arguments_at,
    arguments_of,
    bracket_end,
    expression,
    literal_at,
    value_of,
)
from redraft.checks.code.source import calls_in, dotted, parse
from redraft.checks.code.values import same

MOST = 100
Kind = Literal["value", "truth", "text", "raises"]

_MARK = r"[ \t`*]{0,12}"
_ARROW = r"(?:[-=–—~]{1,3}>|[→⇒⟶⟹➞➔➜➝➡⮕↦⇨⇾⟼⭢]\ufe0f?|\\(?:to|rightarrow)\b)"
_MODAL = r"(?:should|must|shall|will|would|has to|needs to|ought to|is expected to|to)"
_VERB = r"(?:return|give|yield|produce|output|equal|evaluate to|result in|print|become)"
_VERBS = r"(?:returns|gives|yields|produces|outputs|equals|evaluates to|results in|prints|becomes|is)"
_SAYS = rf"(?:{_MODAL} (?:be equal to|be|{_VERB})|is equal to|{_VERBS}|{_VERB})\b:?"
_LABEL = r"(?:expected(?: output| result| value)?|output|result|returns?|answer)"
_LINK = (
    rf"{_MARK}(?:(?:#|//){_MARK}(?:{_ARROW}|==?|{_SAYS}|{_LABEL}:?)?|\s{{0,20}}{_ARROW}|===?|=|≈|:|\|"
    rf"|,? ?(?:which |it )?{_SAYS}|,?\s{{1,20}}[*-]{{0,2}} ?{_LABEL}\*{{0,2}}:){_MARK}"
    r"(?:the (?:value|list|string|tuple|number) `?)?"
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
    r"\b(?:currently|right now|at the moment|today|wrong(?:ly)?|incorrect(?:ly)?|bugs?|buggy|broken|fix|why"
    r"|crash\w*|fails?|problem|used to|never|not(?: true)? that|if|when|unless|suppose|assume)\b"
)
_INTENT = (
    r"\b(?:so that|such that|so|make|ensure|e\.g\.|examples?|for instance|should|must|expect\w*|want)(?!\w)"
)
_OUTCOME = (
    rf"(?:`?,? ?(?:[^\n\"'.\[]{{0,60}}? )??"
    rf"(?:the )?(?:expected )?(?:output|result|answer|function|it) {_SAYS}"
    rf"|`?,? (?:returns?|expect)){_MARK}"
)
_QUOTES = str.maketrans("“”‘’−\xa0", "\"\"''- ")


@dataclass(frozen=True)
class Example:
    origin: str
    kind: Kind
    expected: Any
    source: str = ""
    """The expression to run. Empty when the example gives arguments and names no function."""
    name: str = ""
    """The function called, when the expression is one call with literal arguments."""
    arguments: Arguments | None = None
    setup: str = ""
    typed: bool = False
    """Written as prose, where numbers are rounded and names are loose, rather than as code."""


Found = tuple[int, int, Example]


def read_examples(request: str, declared: list[str]) -> list[Example]:
    """`declared` holds the functions that the request names: calls of any other are then not examples."""
    found: list[Found] = []
    # Curly quotes may be data inside a string, so they count as quotes only at a second reading.
    for text in dict.fromkeys([request, request.translate(_QUOTES)]):
        for reader in (_doctests, _asserts, _calls, _labelled, _described, _tables, _bare_arrows):
            for start, end, example in reader(text):
                if len(found) < 5 * MOST and not any(start < e and s < end for s, e, _ in found):
                    origin = re.sub(r"\s*\n\s*", " ", request[start:end].strip())
                    found.append((start, end, replace(example, origin=origin)))
    examples = [example for _, _, example in sorted(found, key=lambda item: item[0])]
    # A list written for a linked list or a tree is notation, not the argument.
    notation = re.search(
        r"(?i)linked.list|ListNode|TreeNode|binary (?:search )?tree|stdin|standard input", request
    )
    return _consistent([e for e in examples if _on_topic(e, declared) and (e.source or not notation)])[:MOST]


def _on_topic(example: Example, declared: list[str]) -> bool:
    if not example.source:
        return True
    tree = parse(f"{example.setup}\n{example.source}")
    called = {name.partition(".")[0] for name in calls_in(tree)} if tree else set()
    if called & set(declared):
        return True
    own = {name for name in called if name and not hasattr(builtins, name)} - {"O", "math"}
    return bool(own) and not (declared and example.typed)


def _consistent(examples: list[Example]) -> list[Example]:
    """Without repeats, and without calls for which the request gives two answers."""
    groups: dict[str, list[Example]] = {}
    for example in examples:
        call = example.arguments.call(example.name) if example.arguments else example.source
        groups.setdefault(f"{example.setup}\n{call}", []).append(example)
    return [first for first, *rest in groups.values() if all(same(first.expected, e.expected) for e in rest)]


def _example(node: ast.expr, kind: Kind, expected: Any, *, typed: bool = False) -> Example:
    if (
        isinstance(node, ast.Call)
        and dotted(node.func) == "print"
        and len(node.args) == 1
        and kind == "value"
    ):
        node = node.args[0]
    try:
        arguments = arguments_of(node)
    except NotLiteral:
        arguments = None
    name = node.func.id if isinstance(node, ast.Call) and isinstance(node.func, ast.Name) else ""
    if arguments is None or not name:
        return Example("", kind, expected, ast.unparse(node), typed=typed)
    return Example("", kind, expected, arguments.call(name), name, arguments, typed=typed)


def _claim(node: ast.expr) -> Example:
    """An expression that is said to be true. Where it compares with a literal, that is done outside."""
    if isinstance(node, ast.Compare) and len(node.ops) == 1 and isinstance(node.ops[0], ast.Eq | ast.Is):
        for call, literal in ((node.left, node.comparators[0]), (node.comparators[0], node.left)):
            try:
                return _example(call, "value", value_of(literal))
            except NotLiteral:
                continue
    if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Not):
        return _example(node.operand, "truth", False)
    return _example(node, "truth", True)


def _is_closed(node: ast.expr, setup: str = "") -> bool:
    """Whether it uses no variable from outside, as the property `f(x) == f(-x)` does."""
    parts = list(ast.walk(node))
    known = {id(part.func) for part in parts if isinstance(part, ast.Call)}
    names = [part for part in parts if isinstance(part, ast.Name)]
    given = {name.id for name in names if isinstance(name.ctx, ast.Store)} | set(re.findall(r"\w+", setup))
    given |= {part.arg for part in parts if isinstance(part, ast.arg)} | {"math", "true", "false", "null"}
    return all(id(name) in known or name.id in given or hasattr(builtins, name.id) for name in names)


def _doctests(text: str) -> Iterator[Found]:
    prompt = r"(?m)^[ \t]*>>> ?(.*(?:\n[ \t]*\.\.\. .*)*)((?:\n(?![ \t]*(?:>>>|\"\"\"|'''|```|$)).*)*)"
    setup: list[str] = []
    for match in re.finditer(prompt, text):
        source = re.sub(r"\n[ \t]*\.\.\. ", "\n", match[1]).strip().removesuffix('"""')
        wanted = [line.strip() for line in match[2].split('"""')[0].split("\n")[1:]]
        node = expression(source)
        example = _doctest(node, wanted, text) if node and _is_closed(node, "\n".join(setup)) else None
        if example:
            stateful = example.arguments is None
            yield match.start(), match.end(), replace(example, setup="\n".join(setup) if stateful else "")
        changes_state = node is None or any("." in name for name in calls_in(node))
        if (
            changes_state
            and parse(source)
            and not re.match(r"assert |from (?!math|typing|collections)", source)
        ):
            setup = [*setup[-30:], source] if not (example and example.kind == "raises") else setup


def _doctest(node: ast.expr, wanted: list[str], request: str) -> Example | None:
    if isinstance(node, ast.Compare) and wanted[:1] != ["False"]:
        return _claim(node)
    if not wanted:
        return None
    if wanted[0].startswith("Traceback"):
        names = [name[1] for line in wanted if (name := re.match(r"(?:\w+\.)*([A-Z]\w+)(?::|$)", line))]
        return _example(node, "raises", names[-1]) if names else None
    prints = "print" in calls_in(node) or bool(re.search(r"(?i)\bprints?\b", request))
    if not (prints and (len(wanted) > 1 or "print" in calls_in(node))):
        for count in range(min(len(wanted), 40), 0, -1):
            try:
                return _example(node, "value", value_of(expression("\n".join(wanted[:count]))))
            except NotLiteral:
                continue
    if "..." not in "".join(wanted) and (prints or re.fullmatch(r"[\[(]?\w+\(.*[])]", wanted[0])):
        return _example(node, "text", "\n".join(wanted if prints else wanted[:1]))
    return None


def _asserts(text: str) -> Iterator[Found]:
    for match in re.finditer(r"\bassert[ (]", text):
        lines = text[match.start() : match.start() + LONGEST].split("\n")[:12]
        whole = ("\n".join(lines[:count]) for count in range(1, len(lines) + 1))
        inline = re.split(r"`|;|\.\s|\.$|,? and (?=assert)|, (?=assert)", lines[0])[0]
        for source in (lines[0], inline, *whole):
            tree = parse(source)
            if tree and isinstance(node := tree.body[0], ast.Assert):
                if _is_closed(node.test):
                    length = len(ast.get_source_segment(source, node) or source)
                    yield match.start(), match.start() + length, _claim(node.test)
                break


def _calls(text: str) -> Iterator[Found]:
    """`f(2) == 4`, `f(2) -> 4`, `f(2) returns 4`, `print(f(2))  # 4`, `f(-1) raises ValueError`."""
    link, raises = re.compile(_LINK, re.IGNORECASE), re.compile(_RAISES)
    for match in re.finditer(r"(?<![\w.])[A-Za-z_]\w{0,80}(?=\()", text):
        start, end = match.start(), bracket_end(text, match.end())
        said = (raises.match(text, end) or link.match(text, end)) if end else None
        node = expression(text[start:end]) if said else None
        before = text[max(0, start - 200) : start]
        if (
            not said
            or not node
            or not _is_closed(node)
            or re.search(r"(?:\S [-+*/%]|[\w)][+*/%]|\bnot|def) ?$", before)
        ):
            continue
        try:
            if said.re is raises:
                if said["modal"] or not _complains(before):
                    yield start, said.end(), _example(node, "raises", said["name"], typed=True)
                continue
            value, stop = _answer(text, said, before)
        except NotLiteral:
            continue
        yield start, stop, _example(node, "value", value, typed=True)


def _answer(text: str, said: re.Match[str], before: str) -> tuple[Any, int]:
    """The value that follows the linking words, unless they report what a faulty version does."""
    value, stop = literal_at(text, said.end())
    if correction := re.compile(_CORRECTED, re.IGNORECASE).match(text, stop):
        value, stop = literal_at(text, correction.end())
    elif not re.search(_MODAL, said[0]):
        after = re.split(r"\n|\w\(", text[stop : stop + 60])[0]
        disowned = re.search(
            r"(?i)\b(?:wrong|incorrect|bug|instead of|rather than)\b|, not\b|^`?,? but ?\w", after
        )
        if disowned or _complains(before):
            raise NotLiteral
    elif re.compile(r"`?,? (?:instead of|rather than|not) ").match(text, stop):
        return value, stop
    if not re.compile(_END).match(text, stop):
        raise NotLiteral
    return value, stop


def _complains(before: str) -> bool:
    """Whether the last cue in the sentence so far marks a fault or a condition, rather than a wish."""
    sentence = re.split(r"(?<!e\.g)[.!?]\s|\n", before)[-1]
    if len(sentence.strip(" \t-*>`")) == 0:
        heading = before.rstrip(" \t\n-*>`").rpartition("\n")[2]
        return bool(
            re.search(r"(?i)\b(?:current(?:ly)?|actual|wrong|buggy|incorrect)\b[^.]{0,30}:$", heading)
        )
    cues = list(re.finditer(rf"({_COMPLAINT})|{_INTENT}", sentence, re.IGNORECASE))
    if cues and cues[-1][0].lower() in ("if", "when", "unless"):
        return len(sentence) - cues[-1].end() <= 2
    return bool(cues and cues[-1][1])


def _unnamed(text: str, start: int, at: int, link: str) -> Iterator[Found]:
    """The example whose arguments begin at `at` and are joined to its value by `link`."""
    try:
        arguments, end = arguments_at(text, at)
        if said := re.compile(link, re.IGNORECASE).match(text, end):
            value, stop = _answer(text, said, text[max(0, start - 200) : start])
            yield start, stop, Example("", "value", value, arguments=arguments, typed=True)
    except NotLiteral:
        return


def _labelled(text: str) -> Iterator[Found]:
    """`Input: [1, 2]  Output: 3`, on one line or several."""
    space = r"[\s`*]{0,30}"
    colon = rf"(?: \d)?\*{{0,2}} ?[:=]{space}"
    link = rf"[\s`*,;.|]{{0,40}}(?:(?:{_ARROW}|-){space})?(?:sample |example )?{_LABEL}{colon}"
    for match in re.finditer(rf"(?i)\binputs?{colon}", text):
        yield from _unnamed(text, match.start(), match.end(), link)


def _described(text: str) -> Iterator[Found]:
    """`For x = 2 the output should be 4`, `given [1, 2], it returns 3`."""
    for match in re.finditer(
        r"(?i)\b(?:for|given|with|when|if|on) (?:(?:the |an )?input (?:is |of )?)?`?", text
    ):
        sentence = re.split(r"[.!?]\s|\n", text[max(0, match.start() - 200) : match.start()])[-1]
        # "If n = 0, return 1" may be a rule about one argument of several, or about a step on the way.
        if match[0][:2].lower() not in ("if", "wh") or re.search(r"(?i)example|e\.g|instance", sentence):
            yield from _unnamed(text, match.start(), match.end(), _OUTCOME)


def _tables(text: str) -> Iterator[Found]:
    header = rf"(?im)^[ \t]*\| *input *\| *{_LABEL} *\|.*\n[-|: \t]+((?:\n[ \t]*\|.*)+)"
    for table in re.finditer(header, text):
        for row in re.compile(r"\n[ \t]*(\|[ `]*)").finditer(text, table.start(1), table.end(1)):
            yield from _unnamed(text, row.start(1), row.end(), rf"{_MARK}\|{_MARK}")


def _bare_arrows(text: str) -> Iterator[Found]:
    """`"abc" -> "cba"`, but only in a list of examples: elsewhere an arrow may be a rule or a link."""
    cue = r"(?i)\b(?:examples?|e\.g\.|for instance|test cases?)[:,]?[ \t]*\n?"
    item = re.compile(r"(?:[`,;.]{0,2}\s{0,20}(?:and |[-*•] |\d[.)] )?)`?")
    for match in re.finditer(cue, text):
        end = match.end()
        while (gap := item.match(text, end)) and (
            found := next(_unnamed(text, gap.end(), gap.end(), rf"{_MARK}(?:{_ARROW}|{_SAYS}){_MARK}"), None)
        ):
            yield found
            end = found[1]
