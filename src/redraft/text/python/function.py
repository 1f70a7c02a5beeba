"""Finds the function that `--function` names in a module, and shapes a reply to take its place."""

import ast
import re
import textwrap
from collections.abc import Iterator, Sequence
from contextlib import suppress

from redraft.core.errors import UsageError, did_you_mean
from redraft.core.versions import Span
from redraft.text.python.definitions import first_line
from redraft.text.python.parsing import parse_python
from redraft.text.python.source import Definition, FunctionNode


def locate(module: str, name: str) -> Span:
    """Returns the span of the named function's whole lines, decorators included."""
    return _span(module, find(module, name))


def find(module: str, name: str) -> FunctionNode:
    """Returns the named function, or raises UsageError. A method is `name` or `Class.name`."""
    try:
        functions = dict(_functions(parse_python(module).body))
    except (SyntaxError, ValueError) as error:
        raise UsageError(
            f"--function needs a draft that parses as Python ({error}). Fix that, or leave --function out."
        ) from None
    matches = [name] if name in functions else [full for full in functions if full.endswith(f".{name}")]
    if not matches:
        known = ", ".join(list(functions)[:12]) or "none"
        raise UsageError(
            f"The draft has no function '{name}'.{did_you_mean(name, functions)} It has: {known}."
        )
    if len(matches) > 1:
        raise UsageError(f"'{name}' could be {' or '.join(matches)}. Give --function the full name.")
    return functions[matches[0]]


def replacement(module: str, span: Span, name: str, reply: str) -> str:
    """Returns the function from a reply, with any imports and helpers that the rest of the module lacks."""
    old = module[span[0] : span[1]]
    indent = _indent(old)
    reply = textwrap.dedent(reply)
    try:
        if "\n\t" in f"\n{old}":
            reply = with_tabs(reply)
        body = parse_python(reply).body
    except (SyntaxError, ValueError):
        body = []
    functions = dict(_functions(body))
    short = name.rpartition(".")[2]
    target = functions.get(name) or next((f for f in functions.values() if f.name == short), None)
    if target is None:
        return textwrap.indent(reply.rstrip(), indent)
    known = _bound_elsewhere(module, span)
    if indent:
        return _as_method(reply, body, target, known, indent)
    needed = [_source(reply, node) for node in _needed(body, target, known, [target])]
    return "\n\n\n".join([*needed, _source(reply, target)])


def _as_method(reply: str, body: list[ast.stmt], target: FunctionNode, known: set[str], indent: str) -> str:
    """Returns a reply's method at this indent, with the helpers that it needs above it or inside it."""
    # A method's header sees the names in its class's body, and its statements do not.
    header = [*target.decorator_list, target.args, *filter(None, [target.returns])]
    above = [_source(reply, node) for node in _needed(body, target, known, header)]
    needed = [_source(reply, node) for node in _needed(body, target, known, target.body)]
    statements = target.body[1:] if ast.get_docstring(target) and len(target.body) > 1 else target.body
    at = _span(reply, statements[0])[0] - _span(reply, target)[0]
    whole = reply[slice(*_span(reply, target))]
    if needed and at > 0:
        inside = textwrap.indent("\n".join(needed), _indent(whole[at:]))
        whole = f"{whole[:at]}{inside}\n{whole[at:]}"
    if _indent(whole) != indent:
        whole = textwrap.indent(textwrap.dedent(whole), indent)
    return "\n\n".join([*(textwrap.indent(source, indent) for source in above), whole])


def with_tabs(code: str) -> str:
    """Returns the code indented by tabs in place of a model's four spaces. Lines inside a string are left
    alone.
    """
    texts = [node for node in ast.walk(parse_python(code)) if isinstance(node, ast.Constant | ast.JoinedStr)]
    quoted = {number for node in texts for number in range(node.lineno, node.end_lineno or 0)}
    lines = [
        line if number in quoted else re.sub("^(?:    )+", lambda run: "\t" * (len(run[0]) // 4), line)
        for number, line in enumerate(code.split("\n"))
    ]
    with suppress(SyntaxError):
        parse_python(converted := "\n".join(lines))
        return converted
    return code


def _needed(
    body: list[ast.stmt], target: FunctionNode, known: set[str], parts: Sequence[ast.AST]
) -> list[ast.stmt]:
    """Returns the reply's other statements that those parts of the function depend on, directly or not."""
    wanted, chosen = set[str]().union(*map(_used, parts)), list[ast.stmt]()
    others = [node for node in body if target not in ast.walk(node)]
    while more := [node for node in others if node not in chosen and (_served(node) - known) & wanted]:
        chosen += more
        wanted = wanted.union(*map(_used, more))
    return sorted(chosen, key=lambda node: node.lineno)


def _bound_elsewhere(module: str, span: Span) -> set[str]:
    """Returns the top-level names that the module binds outside this span."""
    stand_in = _indent(module[span[0] : span[1]]) + "pass"
    try:
        rest = parse_python(module[: span[0]] + stand_in + module[span[1] :])
    except (SyntaxError, ValueError):
        return set()
    return set().union(*map(_bound, rest.body))


def _bound(node: ast.stmt) -> set[str]:
    """Returns the names that an import, a definition or an assignment binds. Any other
    statement binds none.
    """
    if isinstance(node, ast.Import | ast.ImportFrom):
        return {(alias.asname or alias.name).partition(".")[0] for alias in node.names}
    if isinstance(node, Definition):
        return {node.name}
    if isinstance(node, ast.Assign | ast.AnnAssign):
        return {n.id for n in ast.walk(node) if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
    return set()


def _served(node: ast.stmt) -> set[str]:
    """Returns the names that a statement binds, and the tables that it fills, as `memo[0] = 1` does."""
    parts = [] if isinstance(node, Definition) else ast.walk(node)
    filled = [n.value for n in parts if isinstance(n, ast.Subscript) and isinstance(n.ctx, ast.Store)]
    return _bound(node) | {table.id for table in filled if isinstance(table, ast.Name)}


def _used(node: ast.AST) -> set[str]:
    """Returns every name that is read anywhere in a node, local ones included."""
    names = [n for n in ast.walk(node) if isinstance(n, ast.Name)]
    return {n.id for n in names if isinstance(n.ctx, ast.Load)}


def _functions(body: list[ast.stmt], prefix: str = "") -> Iterator[tuple[str, FunctionNode]]:
    """Yields each function and method of a block with its dotted name."""
    for node in body:
        if isinstance(node, FunctionNode):
            yield prefix + node.name, node
        elif isinstance(node, ast.ClassDef):
            yield from _functions(node.body, f"{prefix}{node.name}.")


def _span(code: str, node: ast.stmt) -> Span:
    """Returns the offsets of a statement's whole lines, decorators included."""
    lines = code.split("\n")
    first = first_line(node) - 1
    start = sum(len(line) + 1 for line in lines[:first])
    return start, start + len("\n".join(lines[first : node.end_lineno]))


def _source(code: str, node: ast.stmt) -> str:
    """Returns the lines of a statement, without their indent."""
    text = code[slice(*_span(code, node))]
    return textwrap.dedent(text) if node.col_offset else text


def _indent(code: str) -> str:
    return code.removesuffix(code.lstrip(" \t"))
