"""Finds the docstrings, comments, annotations and licence headers that an edit has dropped."""

import ast
from collections.abc import Iterator

from redraft.code.engine.results import Loss
from redraft.text.python import notes
from redraft.text.python.definitions import Module, Part, first_line
from redraft.text.python.source import walk


def definition_losses(was: Part, now: Part, before: Module, after: Module) -> Iterator[Loss]:
    """Yields what one definition has lost, given both its versions and both versions of its module."""
    docstrings = list(filter(None, map(notes.docstring, was.nodes)))
    if docstrings and not any(map(notes.docstring, now.nodes)):
        yield Loss("docstring", tuple(node.lineno for node in docstrings))
    if was.kind != "function":
        return
    yield from _lost_comments(_comments_in(was, before), _comments_in(now, after), after)
    old, new = was.nodes[-1], now.nodes[-1]
    still_there = {"return", *(node.arg for node in walk(new) if isinstance(node, ast.arg))}
    if notes.annotated(old) & (still_there - notes.annotated(new)):
        yield Loss("annotations", (old.lineno,))


def module_losses(before: Module, after: Module) -> Iterator[Loss]:
    """Yields what a module has lost of the documentation that stands outside its functions."""
    header = notes.licence(before.code)
    if header and not notes.still_says(header, after.code):
        first = before.code[: before.code.index(header.partition("\n")[0])].count("\n") + 1
        yield Loss("licence header", tuple(range(first, first + header.count("\n") + 1)))
    docstring = ast.get_docstring(before.tree)
    if docstring and not notes.docstring(after.tree):
        is_licence = notes.is_legal(docstring) and "opyright" in docstring
        yield Loss("licence header" if is_licence else "docstring", tuple(_lines_of(before.tree.body[0])))
    yield from _lost_attribute_docstrings(before, after)
    # Finding the comments is slow, so it is spared where every line that may hold one is still there.
    if any(line.strip() not in after.code for line in before.lines if "#" in line):
        old, new = _module_comments(before, after), _module_comments(after, after)
        yield from _lost_comments(old, new, after, header)


def _lost_attribute_docstrings(before: Module, after: Module) -> Iterator[Loss]:
    """Yields a loss for each statement that is no longer followed by the string that documented it."""
    described_now = notes.described(after.tree)
    for name, (_, *strings) in notes.described(before.tree).items():
        now_stands_alone = len(described_now.get(name, ())) == 1
        if not now_stands_alone:
            continue
        texts = {node.lineno: "\n".join(before.lines[node.lineno - 1 : node.end_lineno]) for node in strings}
        if lost := tuple(line for line, text in texts.items() if not notes.still_says(text, after.code)):
            yield Loss("docstrings", lost, name)


def _lost_comments(
    old: dict[int, str], new: dict[int, str], after: Module, header: str = ""
) -> Iterator[Loss]:
    """Yields a loss if there are fewer comments than before, and some are nowhere in the new module."""
    missing = [
        line for line, text in old.items() if text.lstrip("# ") not in after.code and text not in header
    ]
    if missing and len(new) < len(old):
        yield Loss("comments", tuple(missing))


def _comments_in(part: Part, module: Module) -> dict[int, str]:
    """Returns the comments within a definition, by their line."""
    if "#" not in part.text:
        return {}
    lines = {line for node in part.nodes for line in _lines_of(node)}
    return {line: text for line, text in notes.comments(module.code).items() if line in lines}


def _module_comments(module: Module, later: Module) -> dict[int, str]:
    """Returns the comments outside functions, but for those of a definition that `later` lacks."""
    left_out: set[int] = set()
    for part in module.parts.values():
        is_gone = part.name not in later.parts
        if is_gone or part.kind in ("function", "program"):
            left_out.update(line for node in part.nodes for line in _lines_of(node))
        if is_gone:
            left_out.update(line for node in part.nodes for line in _comment_lines_above(node, module))
    return {line: text for line, text in notes.comments(module.code).items() if line not in left_out}


def _comment_lines_above(node: ast.stmt, module: Module) -> Iterator[int]:
    line = first_line(node) - 1
    while line > 0 and module.lines[line - 1].lstrip().startswith("#"):
        yield line
        line -= 1


def _lines_of(node: ast.stmt) -> range:
    return range(first_line(node), (node.end_lineno or 0) + 1)
