"""Reads from its syntax tree what a module offers to its callers."""

import ast
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

from redraft.text.python.parsing import remembered
from redraft.text.python.source import (
    Definition,
    FunctionNode,
    calls_in,
    dotted,
    fingerprint,
    names_bound,
    names_read,
    parse,
    reachable,
    runnable,
    walk,
)


@dataclass(frozen=True)
class Function:
    node: FunctionNode
    callee: str
    """This is how to call it: its name, or `Solution().solve` for the one method of a class."""
    parameters: tuple[ast.arg, ...]
    """These may be given by position. They do not include `self`."""
    required: int
    recursive: bool
    closure: tuple[object, ...]
    """This is equal in two versions if nothing that the function uses has changed."""

    @property
    def name(self) -> str:
        return self.node.name

    @property
    def awaited(self) -> bool:
        return isinstance(self.node, ast.AsyncFunctionDef)

    @property
    def names(self) -> list[str]:
        return [parameter.arg for parameter in self.parameters]

    @cached_property
    def every_name(self) -> list[str]:
        """Returns the names of all the parameters, with those that can only be given by keyword."""
        return [*self.names, *(parameter.arg for parameter in self.node.args.kwonlyargs)]

    @cached_property
    def needed(self) -> list[str]:
        """Returns the parameters without a default."""
        return [name for name in self.every_name if self.default(name) is None]

    def parameter(self, name: str) -> ast.arg:
        return next(each for each in (*self.parameters, *self.node.args.kwonlyargs) if each.arg == name)

    def default(self, name: str) -> ast.expr | None:
        return self._defaults.get(name)

    @cached_property
    def _defaults(self) -> dict[str, ast.expr | None]:
        args = self.node.args
        positional = zip([*args.posonlyargs, *args.args][::-1], args.defaults[::-1], strict=False)
        pairs = (*positional, *zip(args.kwonlyargs, args.kw_defaults, strict=True))
        return {parameter.arg: value for parameter, value in pairs}

    def form(self, callee: str, names: Iterable[str]) -> str:
        """Returns a call that passes the named parameters, with `{}` for each value."""
        by_position = {*self.names[: self.required], *(each.arg for each in self.node.args.posonlyargs)}
        return f"{callee}({', '.join('{}' if name in by_position else f'{name}={{}}' for name in names)})"


def describe(node: FunctionNode, *, method: bool) -> Function:
    """Describes a function on its own, without what the rest of its module says of it."""
    bound = method and "staticmethod" not in map(dotted, node.decorator_list)
    positional = (*node.args.posonlyargs, *node.args.args)
    parameters = positional[1:] if bound else positional
    required = max(0, len(parameters) - len(node.args.defaults))
    return Function(node, node.name, parameters, required, node.name in calls_in(node), ())


class Outline:
    def __init__(self, tree: ast.Module) -> None:
        self.tree = tree
        self.bound = set().union(*map(names_bound, tree.body))
        self._uses: dict[str, set[str]] = {}
        for node in tree.body:
            for name in names_bound(node):
                self._uses.setdefault(name, set()).update(names_read(node))
        self._recursive = _on_cycles(
            {n.name: names_read(n) for n in tree.body if isinstance(n, FunctionNode)}
        )
        self._recursive |= {n.name for n in tree.body if isinstance(n, Definition) and _recurses_within(n)}
        self._prints = [(_owner(node), hash(fingerprint(node))) for node in tree.body]
        self.functions = {n.name: self._describe(n) for n in tree.body if isinstance(n, FunctionNode)}
        if not self._public():
            self.functions |= {method.name: method for method in self._lone_methods()}

    def entries(self, preferred: tuple[str, ...] = ()) -> list[Function]:
        """Returns the functions meant for callers: those preferred, or else the public ones that nothing
        calls.
        """
        named = [self.functions[name] for name in dict.fromkeys(preferred) if name in self.functions]
        public = self._public()
        called = {
            name for f in public for name in reachable(self._uses.get(f.name, ()), self._uses) - {f.name}
        }
        return named or [function for function in public if function.name not in called] or public

    def named(self, name: str) -> list[Function]:
        """Returns the function that `--function` names, if it can be called without an object made for it."""
        owner, _, own = name.rpartition(".")
        found = self.functions.get(own)
        return [found] if found and (not owner or found.callee == f"{owner}().{own}") else []

    def others(self, preferred: tuple[str, ...]) -> list[Function]:
        """Returns the public functions that are not entries."""
        entries = self.entries(preferred)
        return [function for function in self._public() if function not in entries]

    def used_by(self, names: Iterable[str]) -> set[str]:
        """Returns these top-level names, and all that they use directly or through others."""
        return reachable(names, self._uses)

    def _closure(self, name: str) -> tuple[object, ...]:
        """Returns the fingerprints of all the top-level statements that a name may depend on."""
        used = self.used_by([name])
        return tuple(mark for owner, mark in self._prints if owner is None or owner in used)

    @property
    def stateful(self) -> bool:
        """Tells whether one call may leave something behind for the next, such as a cache."""
        return not all(_stateless(node) for node in self.tree.body)

    def _public(self) -> list[Function]:
        """Returns the functions that are for callers: not private, not tests, not `main`, and reading no
        input.
        """
        return [
            function
            for name, function in self.functions.items()
            if not name.startswith(("_", "test_"))
            and name not in ("main", "test")
            and "input" not in calls_in(function.node)
        ]

    def _describe(self, node: FunctionNode, owner: ast.ClassDef | None = None) -> Function:
        """Describes a function, or a method of the class `owner`, with what the rest of the module says of
        it.
        """
        used = self.used_by([(owner or node).name])
        return replace(
            describe(node, method=owner is not None),
            callee=f"{owner.name}().{node.name}" if owner else node.name,
            recursive=bool(used & self._recursive),
            closure=self._closure((owner or node).name),
        )

    def _lone_methods(self) -> list[Function]:
        """Returns the one public method of each plain class that has no other, and no constructor."""
        found = []
        for owner in self.tree.body:
            if isinstance(owner, ast.ClassDef) and not owner.bases and not owner.decorator_list:
                methods = [node for node in owner.body if isinstance(node, FunctionNode)]
                public = [node for node in methods if not node.name.startswith("_")]
                if len(public) == 1 and all(node.name != "__init__" for node in methods):
                    found.append(self._describe(public[0], owner))
        return found


@remembered(64)
def outline(code: str) -> Outline:
    """Returns the outline of some code without its demo statements. It is empty if the code
    does not parse.
    """
    return Outline(parse(runnable(code)) or ast.Module([], []))


def _owner(node: ast.stmt) -> str | None:
    """Returns the one name that a statement matters to, or None when it may matter to any."""
    return node.name if isinstance(node, Definition) else None


def _recurses_within(definition: Definition) -> bool:
    """Tells whether a definition's methods or inner functions call themselves or each other."""
    inner = [node for node in walk(definition) if isinstance(node, FunctionNode) and node is not definition]
    return bool(_on_cycles({node.name: {c.removeprefix("self.") for c in calls_in(node)} for node in inner}))


def _on_cycles(uses: dict[str, set[str]]) -> set[str]:
    """Returns the names that use themselves, directly or through others."""
    return {name for name, used in uses.items() if name in reachable(used, uses)}


def _stateless(node: ast.stmt) -> bool:
    """Tells whether a top-level statement can hold nothing that lasts from one call to the next."""
    if isinstance(node, FunctionNode):
        defaults = [*node.args.defaults, *filter(None, node.args.kw_defaults)]
        keeps = any(
            isinstance(part, ast.Global)
            or (isinstance(part, ast.Attribute) and dotted(part.value) == node.name)
            for part in walk(node)
        )
        return not (keeps or node.decorator_list) and all(isinstance(d, ast.Constant) for d in defaults)
    value = getattr(node, "value", None)
    return isinstance(node, ast.Import | ast.ImportFrom) or isinstance(value, ast.Constant)


def is_stub(node: FunctionNode) -> bool:
    """Tells whether a function's body is only a docstring, `pass`, `...` or `raise NotImplementedError`."""
    return all(
        isinstance(statement, ast.Pass)
        or (isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant))
        or (isinstance(statement, ast.Raise) and "NotImplementedError" in names_read(statement))
        for statement in node.body
    )


def main_function(code: str, preferred: tuple[str, ...]) -> Function | None:
    """Gives the function that an example speaks of when it names none."""
    entries = outline(code).entries(preferred)
    is_named = any(function.name in preferred for function in entries)
    return entries[0 if is_named else -1] if entries else None
