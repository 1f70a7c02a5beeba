"""Reads what a Python file refers to, without running it."""

import ast
import builtins
import re
import textwrap
from contextlib import suppress
from dataclasses import dataclass

from redraft.core.task import Document
from redraft.text.python.parsing import parse_python, remembered
from redraft.text.python.source import UNPARSABLE

_DOTTED = re.compile(r"\w+(?:\.\w+)*")
_READS_FILES = re.compile(r"\bopen\(|Path\b|__file__|\bglob|listdir|os\.path|resources|read_\w+\(|load\w*\(")
_TAKES_PATHS = re.compile(r"(?i)path|join|open|glob|dir|folder|file|read|load|walk|with_name")
_IMPORTS_BY_NAME = re.compile(r"import_module|__import__|iter_modules|walk_packages")


@dataclass(frozen=True, slots=True)
class Import:
    module: str
    level: int = 0
    names: tuple[str, ...] = ()
    """These are taken from the module: by `from`, or as attributes of it."""


@dataclass(frozen=True, slots=True)
class Mentions:
    imports: tuple[Import, ...]
    dotted: tuple[str, ...]
    """These strings may name a module, as in `mock.patch("shop.db.load")`."""
    paths: tuple[str, ...]
    """These strings may name a file or folder."""
    dynamic: bool
    """The file imports modules whose names it works out."""
    bound: frozenset[str]
    free: tuple[str, ...]
    """The file uses these names and never defines them. The built-in ones are left out."""


def as_saved(tests: Document) -> str:
    """Returns tests as a file would hold them, since those given as text are often indented with their
    program.
    """
    text = tests.text.removeprefix("\ufeff")
    return textwrap.dedent(text) if text.lstrip("\n")[:1] in " \t" else text


@remembered(256)
def mentions(source: str) -> Mentions:
    """Returns the modules, files and names that some code refers to, even if it has a syntax error."""
    nodes = list(ast.walk(_parse_leniently(source)))
    strings = _short_strings(nodes)
    dynamic = bool(_IMPORTS_BY_NAME.search(source))
    bare_too = dynamic or "pytest_plugins" in source or "importorskip" in source
    bound = frozenset(filter(None, map(_bound_by, nodes)))
    return Mentions(
        imports=_imports(nodes),
        dotted=tuple(text for text in strings if _DOTTED.fullmatch(text) and (bare_too or "." in text)),
        paths=_paths(nodes, strings) if _READS_FILES.search(source) else (),
        dynamic=dynamic,
        bound=bound,
        free=_free_names(nodes, bound),
    )


def _short_strings(nodes: list[ast.AST]) -> list[str]:
    """Returns the distinct string constants that are short and plain enough to name something."""
    strings = (node.value for node in nodes if isinstance(node, ast.Constant) and isinstance(node.value, str))
    return list(dict.fromkeys(text for text in strings if 0 < len(text) < 200 and text.isprintable()))


def _free_names(nodes: list[ast.AST], bound: frozenset[str]) -> tuple[str, ...]:
    """Returns the names in use that are not bound, special or built in."""
    used = dict.fromkeys(node.id for node in nodes if isinstance(node, ast.Name))
    unbound = (name for name in used if name not in bound)
    return tuple(name for name in unbound if not name.startswith("__") and not hasattr(builtins, name))


def _parse_leniently(source: str) -> ast.Module:
    """Parses code or, if it has a syntax error, only the lines on which it imports or defines something."""
    with suppress(*UNPARSABLE):
        return parse_python(source)
    body: list[ast.stmt] = []
    for line in map(str.strip, source.splitlines()):
        if defined := re.match(r"(?:async def|def|class) (\w+)", line):
            line = f"{defined[1]} = None"
        elif not line.startswith(("import ", "from ")):
            continue
        with suppress(*UNPARSABLE):
            body += parse_python(_without_open_bracket(line)).body
    return ast.Module(body, [])


def _without_open_bracket(line: str) -> str:
    """Turns an import whose names go on in brackets into one of `*`, which parses alone."""
    start, bracket, _ = line.partition("(")
    return f"{start}*" if bracket else line


def _paths(nodes: list[ast.AST], strings: list[str]) -> tuple[str, ...]:
    """Returns the strings that may name a file or a folder.

    A plain word, or an ending such as ".json", counts only where a path is being put together.
    """
    joined = {getattr(part, "value", None) for node in nodes for part in _path_parts(node)}
    return tuple(text for text in strings if text in joined or "/" in text or "." in text[1:])


def _path_parts(node: ast.AST) -> list[ast.expr]:
    """Returns the operands of a node that looks as if it puts a path together."""
    match node:
        case ast.BinOp(left, ast.Div() | ast.Add(), right):
            return [left, right]
        case ast.JoinedStr(parts):
            return parts
        case ast.Call(ast.Name(name) | ast.Attribute(attr=name), parts) if _TAKES_PATHS.search(name):
            return parts
        case ast.Assign([ast.Name(name)], value) if _TAKES_PATHS.search(name):
            return [value]
    return []


def _imports(nodes: list[ast.AST]) -> tuple[Import, ...]:
    """Returns each import, with the names that the code takes from the module."""
    attributes: dict[str, list[str]] = {}
    for node in nodes:
        if isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name):
            attributes.setdefault(node.value.id, []).append(node.attr)
    found: list[Import] = []
    for node in nodes:
        if isinstance(node, ast.ImportFrom):
            found.append(Import(node.module or "", node.level, tuple(alias.name for alias in node.names)))
        elif isinstance(node, ast.Import):
            for alias in node.names:
                taken = dict.fromkeys(attributes.get(alias.asname or alias.name, ()))
                found.append(Import(alias.name, 0, tuple(taken)))
    return tuple(found)


def _bound_by(node: ast.AST) -> str | None:
    """Returns the name that this one node binds, in any scope, or None."""
    match node:
        case ast.Name(id=name, ctx=ast.Store()) | ast.arg(arg=name):
            return name
        case ast.alias():
            return node.asname or node.name.partition(".")[0]
        case ast.MatchMapping():
            return node.rest
    # Functions, classes, `except ... as` and capture patterns.
    label = getattr(node, "name", None)
    return label if isinstance(label, str) else None
