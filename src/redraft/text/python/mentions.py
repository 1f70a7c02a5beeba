"""What a Python file refers to, read without running it."""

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
    """What is taken from the module: by `from`, or as attributes of it."""


@dataclass(frozen=True, slots=True)
class Mentions:
    imports: tuple[Import, ...]
    dotted: tuple[str, ...]
    """Strings that may name a module, as in `mock.patch("shop.db.load")`."""
    paths: tuple[str, ...]
    """Strings that may name a file or folder."""
    dynamic: bool
    """It imports modules whose names it works out."""
    bound: frozenset[str]
    free: tuple[str, ...]
    """Names that it uses and never defines, apart from the built-in ones."""


def as_saved(tests: Document) -> str:
    """Tests given as text are often indented with the program that holds them."""
    text = tests.text.removeprefix("\ufeff")
    return textwrap.dedent(text) if text.lstrip("\n")[:1] in " \t" else text


@remembered(256)
def mentions(source: str) -> Mentions:
    nodes = list(ast.walk(_leniently(source)))
    strings = [n.value for n in nodes if isinstance(n, ast.Constant) and isinstance(n.value, str)]
    short = dict.fromkeys(text for text in strings if 0 < len(text) < 200 and text.isprintable())
    dynamic = bool(_IMPORTS_BY_NAME.search(source))
    bare_too = dynamic or "pytest_plugins" in source or "importorskip" in source
    bound = frozenset(name for node in nodes if (name := _bound_by(node)))
    used = dict.fromkeys(node.id for node in nodes if isinstance(node, ast.Name))
    return Mentions(
        imports=_imports(nodes),
        dotted=tuple(text for text in short if _DOTTED.fullmatch(text) and (bare_too or "." in text)),
        paths=_paths(nodes, list(short)) if _READS_FILES.search(source) else (),
        dynamic=dynamic,
        bound=bound,
        free=tuple(n for n in used if n not in bound and not n.startswith("__") and not hasattr(builtins, n)),
    )


def _leniently(source: str) -> ast.Module:
    """A draft with a syntax error still says what it imports and defines, a line at a time."""
    with suppress(*UNPARSABLE):
        return parse_python(source)
    body: list[ast.stmt] = []
    for line in map(str.strip, source.splitlines()):
        if defined := re.match(r"(?:async def|def|class) (\w+)", line):
            line = f"{defined[1]} = None"
        elif not line.startswith(("import ", "from ")):
            continue
        with suppress(*UNPARSABLE):
            body += parse_python(re.sub(r"\(.*", "*", line)).body
    return ast.Module(body, [])


def _paths(nodes: list[ast.AST], strings: list[str]) -> tuple[str, ...]:
    """A plain word, or an ending such as ".json", counts only where a path is being put together."""
    joined = {getattr(part, "value", None) for node in nodes for part in _path_parts(node)}
    return tuple(text for text in strings if text in joined or "/" in text or "." in text[1:])


def _path_parts(node: ast.AST) -> list[ast.expr]:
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
