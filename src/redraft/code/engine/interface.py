"""The changes to a public definition that its callers can tell, and that need no run to be seen."""

import ast
from collections.abc import Iterator

from redraft.text.python.definitions import Part
from redraft.text.python.literals import NotLiteral, value_of
from redraft.text.python.outline import describe
from redraft.text.python.parameters import accepts_calls_of
from redraft.text.python.tree import Place, PythonTree
from redraft.text.python.values import clip, show

_GIVEN_BY_DECORATORS = ("__repr__", "__eq__", "__hash__")
_CALLED_WITH_KEYWORDS = ("__init__", "__new__", "__call__")


def is_reexport(place: Place) -> bool:
    """Says whether it is a relative import by which a package offers a name to its users."""
    part = place.part
    is_public_import = part.kind == "import" and not part.name.startswith("_")
    return is_public_import and place.path.endswith("__init__.py") and getattr(part.nodes[0], "level", 0) > 0


def interface_changes(was: Place, now: Place | None, old: PythonTree, new: PythonTree) -> Iterator[str]:
    """Yields a clause for each change to what a definition offers. `now` is None if it was removed."""
    if now is None or now.key != was.key:
        if not _is_still_offered(was, new):
            yield "the __main__ block is gone" if was.part.kind == "program" else f"{was.part.name} is gone"
    elif was.part.name == "__all__":
        yield from _dropped_exports(was.path, old, new)
    elif was.part.functions and now.part.functions:
        yield from _signature_changes(was.part, now.part)
    elif was.part.kind == now.part.kind == "class":
        yield from _dropped_bases(was.part, now, new)
    elif was.part.kind == now.part.kind == "value":
        yield from _constant_changes(was.part, now.part)


def _is_still_offered(was: Place, new: PythonTree) -> bool:
    """Says whether a removed definition's name may still work, as by inheritance or by an import."""
    part, module = was.part, new.module(was.path)
    if module and part.name in module.parts:
        return True
    if not part.owner:
        return False
    owner = new.find(was.path, part.owner)
    # A class that is gone is reported in its methods' stead.
    if not owner or part.short in new.members(owner):
        return True
    if part.kind == "value" and part.short in _fields(owner.part):
        return True
    # A class always has a constructor, and a decorator may write other methods. A run will tell.
    is_decorated = bool(getattr(owner.part.nodes[-1], "decorator_list", None))
    return part.short == "__init__" or (is_decorated and part.short in _GIVEN_BY_DECORATORS)


def _fields(owner: Part) -> set[str]:
    """Names what a class declares by annotation, if a base or a decorator may make fields of that."""
    node = owner.nodes[-1]
    if not (isinstance(node, ast.ClassDef) and (node.bases or node.decorator_list)):
        return set()
    return {ast.unparse(each.target) for each in node.body if isinstance(each, ast.AnnAssign)}


def _dropped_exports(path: str, old: PythonTree, new: PythonTree) -> Iterator[str]:
    before, after = old.module(path), new.module(path)
    if before and after and (dropped := [name for name in before.exports if name not in after.exports]):
        yield f"__all__ no longer lists {', '.join(dropped)}"


def _dropped_bases(was: Part, now: Place, new: PythonTree) -> Iterator[str]:
    """Yields a clause for each public base of the same module that a class no longer has."""
    kept = {"object", *_base_names(now.part), *(each.part.name for each in new.lineage(now))}
    for base in _base_names(was):
        is_plain_name = base[0] != "_" and "[" not in base and "." not in base
        if is_plain_name and base not in kept:
            yield f"{was.name} is no longer a subclass of {base}"


def _base_names(part: Part) -> list[str]:
    return [ast.unparse(base) for base in getattr(part.nodes[-1], "bases", ())]


def _constant_changes(was: Part, now: Part) -> Iterator[str]:
    if len(was.nodes) != 1 or len(now.nodes) != 1:
        return
    before, after = _scalar_text(was.value_in(was.nodes[0])), _scalar_text(now.value_in(now.nodes[0]))
    if before and after and before != after:
        yield f"{was.name} was {before} and is now {after}"


def _signature_changes(was: Part, now: Part) -> Iterator[str]:
    """Yields a clause if a function became async or ceased to be, refuses old calls, or has a new default."""
    old = describe(was.functions[0], method=bool(was.owner))
    new = describe(now.functions[0], method=bool(now.owner))
    if old.awaited != new.awaited:
        yield f"{was.name} is {'now' if new.awaited else 'no longer'} async"
    is_operator = was.short.startswith("__") and was.short not in _CALLED_WITH_KEYWORDS
    if not is_operator and not accepts_calls_of(new.node.args, old.node.args):
        took, takes = clip(ast.unparse(old.node.args)), clip(ast.unparse(new.node.args))
        yield f"{was.name} took ({took}) and now takes ({takes})"
    for name in sorted({*old.every_name} & {*new.every_name}):
        before, after = _scalar_text(old.default(name)), _scalar_text(new.default(name))
        if before != after and not {before, after} & {None, "None"}:
            yield f"the default of {name} in {was.name} was {before} and is now {after}"


def _scalar_text(node: ast.expr | None) -> str | None:
    """Shows a literal number, short string or None. It gives nothing for a table, which a run compares."""
    if isinstance(node, ast.Name):
        return None
    try:
        value = value_of(node)
    except NotLiteral:
        return None
    is_short_text = isinstance(value, str) and len(value) < 60
    return show(value) if value is None or isinstance(value, int | float) or is_short_text else None
