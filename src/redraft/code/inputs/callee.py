"""Lists what can be called to exercise a definition, and keeps what is known of the arguments."""

import ast
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from redraft.code.inputs import classes, shapes
from redraft.code.inputs.shapes import Shape
from redraft.code.watching.cases import method_call
from redraft.text.python.definitions import decorators, is_special
from redraft.text.python.literals import NotLiteral, value_of
from redraft.text.python.outline import Function, describe
from redraft.text.python.source import FunctionNode, parse
from redraft.text.python.tree import Place, PythonTree

_MOST_METHODS = 30
_NOT_CALLED = re.compile(r"__(?:init|new|post_init|del|init_subclass|set_name|class_getitem|a?exit)__")


@dataclass(eq=False)
class Callee:
    """Holds a function, a method or a constructor that cases call, and what it takes."""

    place: Place
    function: Function
    name: str
    """Cases call it by this name, which for a method lacks the object."""
    owner: Place | None = None
    """It is called on an object of this class."""
    is_constructor: bool = False
    options: dict[str, list[Shape]] = field(default_factory=dict)
    """Each parameter may take these shapes, of which the likeliest is first."""
    fits: list[tuple[Shape, ...]] = field(default_factory=list)
    """It was seen to accept these shapes for the parameters that it needs. The likeliest are first."""
    seen: list[dict[str, Any]] = field(default_factory=list)
    """These are the literal arguments of calls that someone wrote."""

    @property
    def is_guessed(self) -> bool:
        """Says whether neither an annotation nor a caller shows the type of some argument that it needs."""
        annotations = (self.function.parameter(name).annotation for name in self.function.needed)
        return not self.seen and any(map(shapes.is_vague, annotations))

    def is_guessed_option(self, name: str) -> bool:
        """Says whether a parameter is optional, and neither an annotation nor a caller shows its type."""
        if name not in self.function.every_name or name in self.function.needed:
            return False
        is_shown = any(arguments.get(name) for arguments in self.seen)
        return not is_shown and shapes.is_vague(self.function.parameter(name).annotation)

    @property
    def takes_more_by_position(self) -> bool:
        """Says whether arguments after those that it needs go to its `*args`."""
        function = self.function
        return function.node.args.vararg is not None and function.required == len(function.parameters)

    def bind(self, call: ast.Call) -> dict[str, Any]:
        """Returns the literal arguments of a call of it, by the parameter's name."""
        by_position = zip(self.function.names, call.args, strict=False)
        by_keyword = ((keyword.arg or "", keyword.value) for keyword in call.keywords)
        found = {}
        for name, node in (*by_position, *by_keyword):
            with suppress(NotLiteral):
                found[name] = value_of(node)
        return found


def callees_for(
    tree: PythonTree, place: Place, name_of: Callable[[Place], str]
) -> Iterator[tuple[str, Callee]]:
    """Yields with their keys a function, or the constructors and methods of a definition's classes."""
    part = place.part
    if part.kind == "function" and not part.owner:
        yield place.key, Callee(place, describe(part.functions[-1], method=False), name_of(place))
    elif part.kind == "class" or part.owner:
        for owner in classes.classes_to_call(tree, place):
            if not classes.is_enum(tree, owner):
                home, function = classes.constructor(tree, owner)
                yield owner.key, Callee(home, function, name_of(owner), is_constructor=True)
            for name, method in _methods(tree, owner, name_of(owner), first=part.short):
                yield f"{owner.key}.{name}", method


def _methods(tree: PythonTree, owner: Place, class_name: str, first: str) -> Iterator[tuple[str, Callee]]:
    """Yields a class's public methods and operators by name, and the method `first` even if it is private."""
    members = tree.members(owner)
    for name, member in members.items():
        if not member.part.functions and (operator := _assigned_operator(name)):
            yield name, Callee(member, operator, name, owner)
    usable = [
        name for name, member in members.items() if member.part.functions and not _NOT_CALLED.fullmatch(name)
    ]
    public = [name for name in usable if is_public_method(name)][:_MOST_METHODS]
    for name in dict.fromkeys([first, *public] if first in usable else public):
        node = members[name].part.functions[0]
        function = describe(node, method=True)
        if decorators(node) & {"classmethod", "staticmethod"}:
            yield name, Callee(members[name], function, f"{class_name}.{name}")
        else:
            yield name, Callee(members[name], function, name, owner)


def is_public_method(name: str) -> bool:
    return not name.startswith("_") or is_special(name)


def _assigned_operator(name: str) -> Function | None:
    """Makes up the signature of an operator that is assigned and not defined, as in `__radd__ = __add__`."""
    if not is_special(name):
        return None
    for operands in ([], ["other"]):
        tree = parse(f"def {name}({', '.join(['self', *operands])}): ...")
        has_operator = "__" not in method_call("it", name, operands)
        if has_operator and tree and isinstance(tree.body[0], FunctionNode):
            return describe(tree.body[0], method=True)
    return None
