"""Tells the watcher what to watch, and what the changed code reads and compares with."""

import ast
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from redraft.code.engine.reach import NEW, OLD, SIDES, Watch, constants_in
from redraft.code.inputs.records import required_keys
from redraft.languages.python.source import FunctionNode, dotted, walk
from redraft.languages.python.statements import tested_for_none
from redraft.languages.python.tree import Place, Tree

Plan = dict[str, Any]

_MOST_READERS, _RECORDING_SECONDS = 12, 0.7
_CONSTRUCTORS = ("__init__", "__post_init__", "__new__", "__attrs_post_init__")
_LOOKUPS = ("get", "getlist", "pop", "setdefault")


def observing(watch: Watch, side: int, data: Sequence[str]) -> Plan:
    """Returns a plan that only looks on. It does not depend on the other tree's wording."""
    tree, reaches = watch.trees[side], watch.reaches
    wrapped: dict[str, list[tuple[int, str]]] = {}
    for place in (*watch.callable(side), *_readers(tree, data)):
        key = watch.key_in_base(place)
        wrapped.setdefault(place.path, []).extend((node.lineno, key) for node in place.part.functions)
    return {
        "watched": watch.lines(side, only_near=True),
        "wrapped": wrapped,
        "triggers": sorted({mark for reach in reaches for mark in reach.triggers[side]}),
        "entries": sorted({place.key for reach in reaches for place in reach.entries}),
        "inert": bool(data) or any(reach.is_ambient for reach in reaches),
        "seed": 0,
        "recording_seconds": _RECORDING_SECONDS,
        "looking_seconds": 0.5,
        "goals": [],
        "explores": False,
        "replay": {},
        "in_place": False,
        "singly": False,
    }


def exploring(watch: Watch, data: Sequence[str]) -> Plan:
    """Returns the new tree's plan, which also varies the calls that it sees."""
    edited = [reach for reach in watch.reaches if not reach.is_new and reach.edit.new]
    is_application = uses_packages(watch)
    return {
        **observing(watch, NEW, data),
        "explores": bool(edited or data) or any(r.displaced or r.is_ambient for r in watch.reaches),
        "changed": sorted({reach.edit.old.key for reach in edited if reach.edit.old}),
        "goals": sorted({mark for reach in watch.reaches for mark in reach.goals[NEW]}),
        "is_application": is_application,
        # A library's calls are recorded here too, since that tells which of them need no fork.
        "recording_seconds": 0
        if is_application and len(edited) == len(watch.reaches)
        else _RECORDING_SECONDS,
        # Enough for a hundred small calls or a few dozen requests. The tests' own time earns more.
        "varying_seconds": 0.6 + 0.15 * min(len(edited), 8),
        "most_varying_seconds": 8,
        "hints": _hints(watch),
    }


def replaying(plan: Plan, replay: dict[str, dict[str, list[Any]]], **changes: Any) -> Plan:
    return {**plan, "explores": False, "recording_seconds": 0, "replay": replay, **changes}


def _readers(tree: Tree, data: Sequence[str]) -> list[Place]:
    """Finds the functions that name a changed template or file of data."""
    names = {path.rpartition("/")[2] for path in data}
    found = []
    for path in tree.files if names else ():
        if path.endswith(".py") and any(name in (tree.text(path) or "") for name in names):
            module = tree.module(path)
            parts = module.parts.values() if module else ()
            found += [Place(path, p) for p in parts if p.functions and any(name in p.text for name in names)]
    return found[:_MOST_READERS]


def uses_packages(watch: Watch) -> bool:
    """Says whether a watched file imports anything but the standard library and its own project."""
    tree = watch.trees[NEW]
    own = {tree.name(path).partition(".")[0] for path in tree.files}
    texts = (tree.text(path) or "" for path in {place.path for place in watch.places[NEW].values()})
    imported = {name for text in texts for name in re.findall(r"(?m)^(?:from|import) +(\w+)", text)}
    return bool(imported - own - sys.stdlib_module_names - {"typing_extensions"})


def _hints(watch: Watch) -> dict[str, Any]:
    """Gathers from both versions. What the changed statements hold comes first."""
    changed: list[ast.AST] = [n.node for r in watch.reaches for goals in r.goals for n in goals.values()]
    sides = [place for reach in watch.reaches for place in (reach.edit.old, reach.edit.new) if place]
    changed += [node for place in sides if place.part.kind == "value" for node in place.part.nodes]
    near = [node for side in SIDES for place in watch.near[side].values() for node in place.part.nodes]
    every = [node for side in SIDES for place in watch.places[side].values() for node in place.part.nodes]
    constants = list(dict.fromkeys([*constants_in(changed), *constants_in(near)]))
    short = [each for each in constants if isinstance(each, str) and 0 < len(each) < 25]
    required = [keys for p in watch.places[OLD].values() for n in p.part.nodes for keys in required_keys(n)]
    attempts = [node for each in near for node in walk(each) if isinstance(node, ast.Try)]
    guards_changed = any(
        reach.redecorates or reach.edit.place.part.kind == "class" for reach in watch.reaches
    )
    # A framework's own guards read these of a user, so no code of the project's names them.
    rights = {"is_staff", "is_superuser", "is_active"} if guards_changed else set()
    return {
        "stakes": sorted({*_words(changed), *rights, *(place.part.short for place in sides)}),
        "reads": sorted(
            _words([*changed, *near]) | _attributes(every) | rights | {p.part.short for p in sides}
        ),
        "numbers": [each for each in constants if not isinstance(each, str)][:8],
        "texts": short[:12],
        "keys": list(dict.fromkeys(_keys([*changed, *near])))[:12],
        "required": sorted({key for keys in required for key in keys}),
        "nullable": sorted(_nullable(near)),
        "parameters": {watch.key_in_base(place): _declared(place) for place in watch.callable(OLD)},
        "rebuilt": sorted({p.part.owner.rpartition(".")[2] for p in sides if p.part.short in _CONSTRUCTORS}),
        "guards_changed": guards_changed,
        "variables": list(dict.fromkeys(_variables(near)))[:3],
        "caught": list(dict.fromkeys(name for node in attempts for name in _caught(node)))[:4],
        "tried": sorted(_words(each for node in attempts for each in node.body)),
        "minds_time": any(reach.minds_time for reach in watch.reaches),
    }


def _words(nodes: Iterable[ast.AST]) -> set[str]:
    """Collects what may name a field: also a keyword such as `pets__species`, and the words of a query."""
    found: set[str] = set()
    for node in (part for each in nodes for part in walk(each)):
        match node:
            case ast.Name(name) | ast.Attribute(attr=name) | ast.keyword(str(name)):
                found.update((name, name.lstrip("_"), *name.split("__")))
            case ast.Constant(str(text)) if len(text) < 400 and not text.endswith((".", "\n")):
                found.update((text, *re.split(r"\W+|__", text)))
    return found - {""}


def _attributes(nodes: Iterable[ast.AST]) -> set[str]:
    return {part.attr.lstrip("_") for each in nodes for part in walk(each) if isinstance(part, ast.Attribute)}


def _variables(nodes: Iterable[ast.AST]) -> Iterator[str]:
    for node in (part for each in nodes for part in walk(each)):
        match node:
            case ast.Call(reader, [ast.Constant(str(name)), *_]) | ast.Subscript(
                reader, ast.Constant(str(name))
            ):
                if dotted(reader).endswith(("environ", "environ.get", "getenv")):
                    yield name


def _caught(node: ast.Try) -> Iterator[str]:
    """Names the exceptions that it handles. Where that is any, two common ones stand for them."""
    for handler in node.handlers:
        kinds = getattr(handler.type, "elts", None) or [handler.type]
        for name in (dotted(kind) if kind else "Exception" for kind in kinds):
            yield from ("OSError", "ValueError") if name in ("Exception", "BaseException") else [name]


def _keys(nodes: Iterable[ast.AST]) -> Iterator[str]:
    for node in (part for each in nodes for part in walk(each)):
        if key := _looked_up(node):
            yield key


def _looked_up(node: ast.AST) -> str | None:
    match node:
        case ast.Subscript(_, ast.Constant(str(key)), ast.Load()):
            return key
        case ast.Compare(ast.Constant(str(key)), [ast.In() | ast.NotIn()]):
            return key
        case ast.Call(ast.Attribute(_, method), [ast.Constant(str(key)), *_]) if method in _LOOKUPS:
            return key
    return None


def _nullable(nodes: Iterable[ast.AST]) -> set[str]:
    """Names what either version tests for None or gives a default with `or`, and so provides for."""
    parts = [part for each in nodes for part in walk(each)]
    tested = [value for each in parts if isinstance(each, ast.stmt) for value in tested_for_none(each)]
    choices = [each for each in parts if isinstance(each, ast.BoolOp) and isinstance(each.op, ast.Or)]
    tested += [each.values[0] for each in choices]
    return {name for value in tested if (name := getattr(value, "id", None) or _looked_up(value))}


def _declared(place: Place) -> dict[str, str]:
    """Returns each parameter's annotation. A default of None counts as a part of it."""
    node: FunctionNode = place.part.functions[-1]
    positional = [*node.args.posonlyargs, *node.args.args]
    defaults = [*[None] * (len(positional) - len(node.args.defaults)), *node.args.defaults]
    found = {}
    for parameter, default in zip(
        [*positional, *node.args.kwonlyargs], [*defaults, *node.args.kw_defaults], strict=True
    ):
        kinds = [ast.unparse(parameter.annotation)] if parameter.annotation else []
        if isinstance(default, ast.Constant) and default.value is None:
            kinds.append("None")
        found[parameter.arg] = " | ".join(kinds)
    return found
