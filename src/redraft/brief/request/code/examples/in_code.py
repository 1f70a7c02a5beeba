"""Examples written as code: doctests and asserts."""

import ast
import re
from collections.abc import Iterator
from dataclasses import replace

from redraft.brief.request.code.examples.example import Example, Found, example_of, is_closed
from redraft.brief.request.code.literals import LONGEST
from redraft.brief.request.matching import has_word
from redraft.text.python.literals import NotLiteral, expression, value_of
from redraft.text.python.source import calls_in, parse


def _doctests(text: str) -> Iterator[Found]:
    """Finds the examples written after `>>>`, each with the earlier lines that set it up."""
    prompt = r"(?m)^[ \t]*>>> ?(.*(?:\n[ \t]*\.\.\. .*)*)((?:\n(?![ \t]*(?:>>>|\"\"\"|'''|```|$)).*)*)"
    setup: list[str] = []
    for match in re.finditer(prompt, text):
        source = re.sub(r"\n[ \t]*\.\.\. ", "\n", match[1]).strip().removesuffix('"""')
        wanted = [line.strip() for line in match[2].split('"""')[0].split("\n")[1:]]
        node = expression(source)
        example = _doctest(node, wanted, text) if node and is_closed(node, "\n".join(setup)) else None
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
    """Makes an example of one doctest's expression and its `wanted` lines of output, if they can be read."""
    if isinstance(node, ast.Compare) and wanted[:1] != ["False"]:
        return _example_of_claim(node)
    if not wanted:
        return None
    if wanted[0].startswith("Traceback"):
        names = [name[1] for line in wanted if (name := re.match(r"(?:\w+\.)*([A-Z]\w+)(?::|$)", line))]
        return example_of(node, "raises", names[-1]) if names else None
    prints = "print" in calls_in(node) or has_word(request, "print", "prints")
    if not (prints and (len(wanted) > 1 or "print" in calls_in(node))):
        for count in range(min(len(wanted), 40), 0, -1):
            try:
                return example_of(node, "value", value_of(expression("\n".join(wanted[:count]))))
            except NotLiteral:
                continue
    if "..." not in "".join(wanted) and (prints or re.fullmatch(r"[\[(]?\w+\(.*[])]", wanted[0])):
        return example_of(node, "text", "\n".join(wanted if prints else wanted[:1]))
    return None


def _asserts(text: str) -> Iterator[Found]:
    """Finds the `assert` statements in a text that can run without variables from elsewhere."""
    for match in re.finditer(r"\bassert[ (]", text):
        lines = text[match.start() : match.start() + LONGEST].split("\n")[:12]
        whole = ("\n".join(lines[:count]) for count in range(1, len(lines) + 1))
        inline = re.split(r"`|;|\.\s|\.$|,? and (?=assert)|, (?=assert)", lines[0])[0]
        for source in (lines[0], inline, *whole):
            tree = parse(source)
            if tree and isinstance(node := tree.body[0], ast.Assert):
                if is_closed(node.test):
                    length = len(ast.get_source_segment(source, node) or source)
                    yield match.start(), match.start() + length, _example_of_claim(node.test)
                break


def _example_of_claim(node: ast.expr) -> Example:
    """Makes an example of an expression that is said to be true, with any literal as its result."""
    if isinstance(node, ast.Compare) and len(node.ops) == 1 and isinstance(node.ops[0], ast.Eq | ast.Is):
        for call, literal in ((node.left, node.comparators[0]), (node.comparators[0], node.left)):
            try:
                return example_of(call, "value", value_of(literal))
            except NotLiteral:
                continue
    if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Not):
        return example_of(node.operand, "truth", False)
    return example_of(node, "truth", True)


READERS = (_doctests, _asserts)
