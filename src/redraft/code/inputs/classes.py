"""Reads from the source how the project's classes are built and related."""

import ast
import re

from redraft.text.python.definitions import decorators
from redraft.text.python.outline import Function, describe
from redraft.text.python.source import FunctionNode, dotted, parse
from redraft.text.python.tree import Place, PythonTree


def base_names(tree: PythonTree, place: Place) -> str:
    """Returns the source of the bases of a class and of its ancestors in the tree, as one text."""
    return " ".join(map(_own_bases, tree.lineage(place)))


def _own_bases(place: Place) -> str:
    return " ".join(ast.unparse(base) for base in getattr(place.part.nodes[-1], "bases", ()))


def is_enum(tree: PythonTree, place: Place) -> bool:
    return bool(re.search(r"Enum\b|Flag\b", base_names(tree, place)))


def is_abstract(tree: PythonTree, place: Place) -> bool:
    """Says whether a class is a protocol, or still has an abstract method."""
    methods = [node for member in tree.members(place).values() for node in member.part.functions]
    return "Protocol" in _own_bases(place) or any("abstractmethod" in decorators(node) for node in methods)


def concrete_family(tree: PythonTree, place: Place) -> list[Place]:
    """Lists a class and its subclasses in the same file, leaving out those that are abstract."""
    subclasses = [each for each in tree.classes(place.path) if place in tree.lineage(each)[1:]]
    return [each for each in (place, *subclasses) if not is_abstract(tree, each)]


def classes_to_call(tree: PythonTree, place: Place) -> list[Place]:
    """Picks up to three classes on which to try a class or a method: its own, and those that inherit it."""
    owner = place if place.part.kind == "class" else tree.find(place.path, place.part.owner)
    if owner is None:
        return []
    family = concrete_family(tree, owner)
    if place is not owner:
        family = [each for each in family if tree.members(each).get(place.part.short) == place] or family
    public = [each for each in family if not each.part.short.startswith("_")]
    return public[:3] or family[:1]


def constructor(tree: PythonTree, place: Place) -> tuple[Place, Function]:
    """Returns where a class's constructor is defined, and its signature.

    A dataclass's is made from its fields.
    """
    members = tree.members(place)
    for name in ("__init__", "__new__"):
        if name in members and members[name].part.functions:
            return members[name], describe(members[name].part.functions[-1], method=True)
    lineage = tree.lineage(place)
    fields = {name: source for each in reversed(lineage) for name, source in _fields(each).items()}
    parameters = ", ".join(fields.values())
    headers = [parameters, f"*, {parameters}", ""]
    if any("kw_only" in each.part.text[:200] or "Model" in _own_bases(each) for each in lineage):
        del headers[0]
    # A field with no default may follow one that has, which only keywords allow.
    built = next(filter(None, (parse(f"def build({header}): ...") for header in headers))).body[0]
    assert isinstance(built, FunctionNode)
    return place, describe(built, method=False)


def _fields(place: Place) -> dict[str, str]:
    """Writes each field that a dataclass or the like declares as a parameter, by its name."""
    owner = place.part.nodes[-1]
    if not isinstance(owner, ast.ClassDef) or not (owner.decorator_list or owner.bases):
        return {}
    found = {}
    for node in owner.body:
        if isinstance(node, ast.AnnAssign) and not re.search(r"ClassVar|init=False", ast.unparse(node)):
            name = dotted(node.target)
            default = " = None" if _has_default(node) else ""
            found[name] = f"{name}: {ast.unparse(node.annotation)}{default}"
    return found


def _has_default(field: ast.AnnAssign) -> bool:
    """Says whether a field has a default. A call such as `field(repr=False)` gives it none."""
    if isinstance(field.value, ast.Call) and dotted(field.value.func).lower().endswith("field"):
        return "default" in ast.unparse(field.value)
    return field.value is not None


def settings(function: Function, owner: Place) -> list[str]:
    """Writes assignments to the public flags and levels that only the class's constructor sets."""
    found = []
    for node in function.node.body:
        match node:
            case ast.Assign([ast.Attribute(ast.Name("self"), name)], ast.Constant(int(value))):
                is_set_once = len(re.findall(rf"\.{name} ?[-+*|&]?= ", owner.part.text)) == 1
                if is_set_once and not name.startswith("_"):
                    values = [not value] if isinstance(value, bool) else [value + 1, value + 2, value + 3]
                    found += [f"it.{name} = {each}" for each in values]
    return found
