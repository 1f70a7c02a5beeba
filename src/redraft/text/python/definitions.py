"""Splits a module into its named parts, so that two versions can be compared a definition at a time."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from redraft.text.python.parsing import remembered
from redraft.text.python.public import exports, is_script_state
from redraft.text.python.source import (
    Definition,
    FunctionNode,
    dotted,
    is_main_guard,
    names_bound,
    parse,
    walk,
)
from redraft.text.python.statements import Tokens, is_inert, tokens

Kind = Literal["function", "class", "value", "import", "program", "statement"]
PROGRAM, LOOSE = "__main__", "the top level"


@dataclass(eq=False)
class Part:
    """This is all that binds one name: a function with its overloads, or a table with the loop
    that fills it.
    """

    name: str
    """This is dotted, as in "Cart.total". The `__main__` block, or all of a script, is `PROGRAM`."""
    kind: Kind
    lines: list[str] = field(repr=False)
    """These are the lines of the whole module."""
    nodes: list[ast.stmt] = field(default_factory=list)
    guards: list[ast.stmt] = field(default_factory=list)
    """These are the `if` and `try` statements that it stands in."""

    @property
    def owner(self) -> str:
        """Returns the name of the class that the part belongs to, or nothing at the top level."""
        return self.name.rpartition(".")[0]

    @property
    def short(self) -> str:
        return self.name.rpartition(".")[2]

    @property
    def line(self) -> int:
        return self.nodes[0].lineno

    @property
    def functions(self) -> list[FunctionNode]:
        """Returns the part's function definitions, without its overloads if there is any other."""
        found = [node for node in self.nodes if isinstance(node, FunctionNode)]
        return [node for node in found if "overload" not in decorators(node)] or found

    def value_in(self, node: ast.stmt) -> ast.expr | None:
        """Returns the value that a statement gives this part. Of `A, B = 1, 2`, that is only
        its own share.
        """
        match node:
            case ast.Assign([ast.Tuple(names)], ast.Tuple(values)) if len(names) == len(values):
                own = [value for name, value in zip(names, values, strict=True) if dotted(name) == self.short]
                if own and all(isinstance(value, ast.Constant) for value in values):
                    return own[-1]
        return getattr(node, "value", None)

    @cached_property
    def text(self) -> str:
        return "\n".join(line for n in self.nodes for line in self.lines[first_line(n) - 1 : n.end_lineno])

    @cached_property
    def code(self) -> Tokens:
        """Returns tokens that are equal in two versions which differ only in layout, comments and
        annotations.
        """
        return (*self.conditions, *(token for node in self.nodes for token in self._code(node)))

    @cached_property
    def conditions(self) -> Tokens:
        """Returns the tokens of the conditions under which the part is defined."""
        return tuple(token for guard in self.guards for token in tokens(guard, blocks=False))

    @cached_property
    def reads(self) -> frozenset[str]:
        """Returns the names that the part uses, and the attributes, each of those as ".name"."""
        if self.kind == "import":
            return frozenset(f".{alias.name}" for node in self.nodes for alias in self._aliases(node))
        found = set()
        for node in self.nodes:
            for piece in _header(node) if isinstance(node, ast.ClassDef) else [node]:
                found |= reads_of(piece)
        return frozenset(found)

    def _aliases(self, node: ast.stmt) -> list[ast.alias]:
        """Returns the aliases of an import statement that bind this part's name."""
        return [alias for alias in getattr(node, "names", ()) if self.short in names_bound(alias)]

    def _code(self, node: ast.stmt) -> Tokens:
        """Returns the tokens of what one statement means for this part. A class gives its header and its
        fields.
        """
        if isinstance(node, ast.Import | ast.ImportFrom):
            source = getattr(node, "module", None), getattr(node, "level", 0)
            return (*source, *(alias.name for alias in self._aliases(node)))
        if (own := self.value_in(node)) and own is not getattr(node, "value", None):
            return tokens(ast.Assign([ast.Name(self.short)], own))
        if not isinstance(node, ast.ClassDef):
            return tokens(node)
        # The order of the fields makes a constructor, and a base class may act on their annotations.
        fields = [each for each in node.body if isinstance(each, ast.AnnAssign)]
        pieces = [each.target for each in fields if node.bases or node.decorator_list]
        pieces += [each.annotation for each in fields if node.bases]  # type: ignore[misc]
        return tuple(token for piece in (*_header(node), *pieces) for token in tokens(piece))


def _header(node: ast.ClassDef) -> list[ast.AST]:
    return [*node.decorator_list, *node.bases, *node.keywords]


def reads_of(node: ast.AST) -> set[str]:
    """Returns the names and ".attributes" that a node uses, without annotations or a function's
    parameters.
    """
    found, pending = set(), [node]
    while pending:
        part = pending.pop()
        if isinstance(part, ast.Name) and not isinstance(part.ctx, ast.Store):
            found.add(part.id)
        elif isinstance(part, ast.Attribute):
            found.add(f".{part.attr}")
        hint = getattr(part, "annotation", None) or getattr(part, "returns", None)
        pending += [child for child in ast.iter_child_nodes(part) if child is not hint]
    if isinstance(node, FunctionNode):
        found -= {part.arg for part in walk(node.args) if isinstance(part, ast.arg)}
    return found


def decorators(node: Definition) -> set[str]:
    """Returns the last part of the name of each decorator."""
    called = (mark.func if isinstance(mark, ast.Call) else mark for mark in node.decorator_list)
    return {dotted(mark).rpartition(".")[2] for mark in called}


def first_line(node: ast.stmt) -> int:
    """Returns the number of a statement's first line, which may be that of a decorator."""
    return min([node.lineno, *(mark.lineno for mark in getattr(node, "decorator_list", ()))])


def is_special(name: str) -> bool:
    return name.startswith("__") and name.endswith("__")


class Module:
    def __init__(self, code: str, tree: ast.Module) -> None:
        self.code, self.tree, self.lines = code, tree, code.split("\n")
        self.is_script = is_script_state(tree) and not any(isinstance(n, Definition) for n in walk(tree))
        self.parts: dict[str, Part] = {}
        self._add(tree.body, "", [])

    @cached_property
    def exports(self) -> list[str]:
        return exports(self.tree) if "__all__" in self.parts else []

    def members(self, owner: str) -> list[Part]:
        return [part for part in self.parts.values() if part.owner == owner]

    def is_public(self, part: Part) -> bool:
        """Tells whether another module may count on this part."""
        if part.kind in ("program", "statement") or part.name in self.exports:
            return part.kind != "statement"
        if part.kind == "import" or (part.owner and not self.is_public(self.parts[part.owner])):
            return False
        if is_special(part.short):
            operator = bool(part.owner) and part.short not in ("__slots__", "__match_args__", "__doc__")
            return part.kind == "function" or operator or part.name in ("__all__", "__version__")
        if part.kind == "value" and not part.owner and not part.name.isupper():
            # A variable that the module's functions read, such as a memo, is their own business.
            users = (p for p in self.parts.values() if p.kind == "function" and part.name in p.text)
            return part.name[0] != "_" and not any(part.name in user.reads for user in users)
        return not part.short.startswith("_")

    def _add(self, body: list[ast.stmt], prefix: str, guards: list[ast.stmt]) -> None:
        """Files each statement of a block under the parts that it binds, and descends into
        classes and guards.
        """
        for node in body:
            if is_inert(node):
                continue
            if not self.is_script and not is_main_guard(node) and _is_guard(node):
                for block in _blocks_of(node):
                    self._add(block, prefix, [*guards, node])
                continue
            for name, kind in self._named(node, prefix):
                part = self.parts.setdefault(name, Part(name, kind, self.lines))
                if isinstance(node, Definition):
                    part.kind = kind
                part.nodes.append(node)
                part.guards += guards
            if isinstance(node, ast.ClassDef):
                self._add(node.body, f"{prefix}{node.name}.", guards)

    def _named(self, node: ast.stmt, prefix: str) -> Iterator[tuple[str, Kind]]:
        """Yields the name and kind of each part that a statement belongs to."""
        if self.is_script or is_main_guard(node):
            yield PROGRAM, "program"
        elif isinstance(node, Definition):
            yield prefix + node.name, "class" if isinstance(node, ast.ClassDef) else "function"
        elif isinstance(node, ast.Import | ast.ImportFrom):
            yield from ((prefix + name, "import") for name in sorted(names_bound(node)))
        else:
            filled = {name for name in _filled(node) if prefix + name in self.parts}
            filled = {name for name in filled if self.parts[prefix + name].kind == "value"}
            names = filled or names_bound(node)
            yield from ((prefix + name, "value") for name in sorted(names))
            if not names:
                yield prefix + LOOSE, "statement"


def _blocks_of(guard: ast.stmt) -> list[list[ast.stmt]]:
    """Returns the blocks of an `if` or a `try`, with the handlers last."""
    blocks = [getattr(guard, name, []) for name in ("body", "orelse", "finalbody")]
    return blocks + [handler.body for handler in getattr(guard, "handlers", ())]


def _is_guard(node: ast.stmt) -> bool:
    """Tells whether a statement is an `if` or a `try` around a definition or an import."""
    return isinstance(node, ast.If | ast.Try) and any(
        isinstance(part, Definition | ast.alias) for part in walk(node)
    )


def _filled(node: ast.stmt) -> Iterator[str]:
    """Yields the names of the objects that a statement fills, as `table[key] = value` and
    `table.update(more)` do.
    """
    for part in walk(node):
        match part:
            case ast.Subscript(ast.Name(name), _, ast.Store()) | ast.Attribute(
                ast.Name(name), _, ast.Store()
            ):
                yield name
            case ast.Expr(ast.Call(ast.Attribute(ast.Name(name)))):
                yield name


@remembered(512)
def module_of(code: str) -> Module | None:
    """Returns the code as a module of named parts, or None if it does not parse."""
    tree = parse(code)
    return Module(code, tree) if tree else None
