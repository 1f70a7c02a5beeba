"""What the changed code reads and compares with, in both versions. It leads the variation of live calls."""

import ast
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

from redraft.code.engine.reach import NEW, OLD, constants_in
from redraft.code.engine.watch_list import WatchList
from redraft.code.inputs.records import required_keys
from redraft.text.python.source import FunctionNode, dotted, walk
from redraft.text.python.statements import tested_for_none
from redraft.text.python.tree import Place

_CONSTRUCTORS = ("__init__", "__post_init__", "__new__", "__attrs_post_init__")
_LOOKUPS = ("get", "getlist", "pop", "setdefault")
# A framework's own guards read these of a user, so no code of the project's names them.
_RIGHTS = {"is_staff", "is_superuser", "is_active"}
_MOST_ROUTES = 5
_ROUNDING = {"round", "int", "floor", "ceil", "trunc", "quantize", "divmod", "format", "floatformat"}
_TAG = re.compile(r"\{[{%]([^{}]{1,300})[%}]\}")


def tags_in(content: str | bytes) -> list[str]:
    """Returns the code in a template, as Jinja and Django mark it."""
    start = content[:100_000]
    return _TAG.findall(start.decode(errors="replace") if isinstance(start, bytes) else start)


def hints(watch: WatchList, readers: list[Place]) -> dict[str, Any]:
    """Gathers what the changed code reads and compares with, as JSON for the watcher.

    `readers` are the functions that name a changed template or file of data.
    """
    edited = [place for reach in watch.reaches for place in (reach.edit.old, reach.edit.new) if place]
    changed: list[ast.AST] = [n.node for r in watch.reaches for goals in r.goals for n in goals.values()]
    changed += _nodes(place for place in edited if place.part.kind == "value")
    near = _nodes([*watch.near[OLD].values(), *watch.near[NEW].values(), *readers])
    # A tag that both versions have is listed twice.
    for tag, count in Counter(watch.tags).items():
        (changed if count % 2 else near).extend(_of_tag(tag))
    return {
        **_of_names(watch, edited, changed, near),
        **_of_values(changed, near),
        "flags": _flags(watch),
        "routes": _routes(reach.edit.old for reach in watch.reaches if reach.edit.old),
        "rounds": _rounds(changed),
        "minds_sign": _minds_sign(_nodes(watch.places[OLD].values())),
        "types": sorted(_types_asked_about(changed)),
        "minds_dtypes": any("dtype" in word or word == "astype" for word in _words(changed)),
        "validates": _validates(watch),
        "unguarded": sorted(_unguarded(watch)),
        **_of_failures(near),
        "required": sorted(_required(_nodes(watch.places[OLD].values()))),
        "parameters": {watch.key_in_base(place): _declared(place) for place in watch.callable(OLD)},
        "rebuilt": sorted({p.part.owner.rpartition(".")[2] for p in edited if p.part.short in _CONSTRUCTORS}),
        "minds_time": any(reach.minds_time for reach in watch.reaches),
    }


def _of_tag(tag: str) -> Iterator[ast.AST]:
    """Yields a tag's names and numbers, as if Python had them."""
    yield from map(ast.Name, re.findall(r"[A-Za-z_]\w*", tag))
    yield from (ast.Constant(int(each)) for each in re.findall(r"(?<![\w.])[0-9]{1,9}(?![\w.])", tag))


def _flags(watch: WatchList) -> list[str]:
    """Lists the command-line options that the base's code names. It would refuse one that is new."""
    texts = constants_in(_nodes(watch.places[OLD].values()))
    return [each for each in texts if isinstance(each, str) and re.fullmatch(r"--\w[\w-]*", each)][:20]


def _routes(places: Iterable[Place]) -> list[str]:
    """Lists the paths that decorators give to these functions, with 1 for each part that varies."""
    marks = [mark for place in places for node in place.part.functions for mark in node.decorator_list]
    paths = []
    for mark in marks:
        match mark:
            case ast.Call(args=[ast.Constant(str(path)), *_]) if path.startswith("/"):
                paths.append(path)
    return [re.sub(r"\{.*?\}|<.*?>", "1", path) for path in dict.fromkeys(paths)][:_MOST_ROUTES]


def _rounds(changed: list[ast.AST]) -> bool:
    """Says whether the changed statements divide, round or format a number."""
    parts = [part for each in changed for part in walk(each)]
    divides = any(isinstance(part, ast.Div | ast.FloorDiv | ast.Mod) for part in parts)
    formats = any(isinstance(part, ast.FormattedValue) and part.format_spec for part in parts)
    return divides or formats or not _ROUNDING.isdisjoint(_words(changed))


def _minds_sign(nodes: list[ast.AST]) -> bool:
    """Says whether the code chooses by whether a number is below zero, other than to refuse it."""
    for node in (part for each in nodes for part in walk(each)):
        is_refusal = isinstance(node, ast.If) and isinstance(node.body[-1], ast.Raise)
        match getattr(node, "test", None):
            case ast.Compare(_, [ast.Lt() | ast.GtE()], [ast.Constant(0)]) if not is_refusal:
                return True
    return False


def _types_asked_about(changed: list[ast.AST]) -> set[str]:
    """Names the types for which the changed statements test with `isinstance`."""
    calls = [part for each in changed for part in walk(each) if isinstance(part, ast.Call)]
    return _words(kind for call in calls if dotted(call.func) == "isinstance" for kind in call.args[1:])


def _validates(watch: WatchList) -> bool:
    """Says whether a changed statement of the base may refuse a value: it raises, or only calls something."""
    statements = [need.node for reach in watch.reaches for need in reach.goals[OLD].values()]
    return any(isinstance(node, ast.Raise | ast.Assert | ast.Expr) for node in statements)


def _nodes(places: Iterable[Place]) -> list[ast.AST]:
    return [node for place in places for node in place.part.nodes]


def _of_names(
    watch: WatchList, edited: list[Place], changed: list[ast.AST], near: list[ast.AST]
) -> dict[str, Any]:
    """Gathers the names by which the code may read a field.

    The `stakes` are what the changed statements name, and the `reads` all that is worth varying.
    """
    guards_changed = any(r.redecorates or r.edit.place.part.kind == "class" for r in watch.reaches)
    stakes = _words(changed) | {place.part.short for place in edited} | (_RIGHTS if guards_changed else set())
    every = _nodes([*watch.places[OLD].values(), *watch.places[NEW].values()])
    return {
        "stakes": sorted(stakes),
        "reads": sorted(stakes | _words(near) | _attributes(every)),
        "read_by_both": sorted(
            _words(_nodes(watch.near[OLD].values())) & _words(_nodes(watch.near[NEW].values()))
        ),
        "guards_changed": guards_changed,
    }


def _of_values(changed: list[ast.AST], near: list[ast.AST]) -> dict[str, Any]:
    """Gathers the constants, keys and environment variables in the code, the changed ones first."""
    constants = list(dict.fromkeys([*constants_in(changed), *constants_in(near)]))
    return {
        "numbers": [each for each in constants if not isinstance(each, str)][:8],
        "texts": [each for each in constants if isinstance(each, str) and 0 < len(each) < 25][:12],
        "keys": list(dict.fromkeys(_keys([*changed, *near])))[:12],
        "variables": list(dict.fromkeys(_variables(near)))[:3],
        "nullable": sorted(_nullable(near)),
    }


def _of_failures(near: list[ast.AST]) -> dict[str, Any]:
    """Gathers the exceptions that the code catches, and the names within its `try` blocks."""
    attempts = [node for each in near for node in walk(each) if isinstance(node, ast.Try)]
    return {
        "caught": list(dict.fromkeys(name for node in attempts for name in _caught(node)))[:4],
        "tried": sorted(_words(each for node in attempts for each in node.body)),
    }


def _required(nodes: Iterable[ast.AST]) -> set[str]:
    """Returns the keys that the code reads from a record with no provision for their absence."""
    return {key for node in nodes for keys in required_keys(node) for key in keys}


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
    """Returns the names of the attributes that the code uses, without leading underscores."""
    return {part.attr.lstrip("_") for each in nodes for part in walk(each) if isinstance(part, ast.Attribute)}


def _variables(nodes: Iterable[ast.AST]) -> Iterator[str]:
    """Yields the names of the environment variables that the code reads."""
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
    """Yields the constant keys that the code looks up in any mapping."""
    for node in (part for each in nodes for part in walk(each)):
        if key := _looked_up(node):
            yield key


def _looked_up(node: ast.AST) -> str | None:
    """Returns the constant key in `x["key"]`, `"key" in x` or `x.get("key")`, if the node is one."""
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
    tested = _provided_for(nodes)
    return {name for value in tested if (name := getattr(value, "id", None) or _looked_up(value))}


def _unguarded(watch: WatchList) -> set[str]:
    """Names the public attributes for which the earlier version provided for None, and the new does not."""
    old, new = (_nodes(watch.near[side].values()) for side in (OLD, NEW))
    guarded = {each.attr for each in _provided_for(old) if isinstance(each, ast.Attribute)}
    still = {each.attr for each in _provided_for(new) if isinstance(each, ast.Attribute)}
    return {name for name in guarded - still if not name.startswith("_")}


def _provided_for(nodes: Iterable[ast.AST]) -> list[ast.expr]:
    """Lists the expressions that the code tests for None, or gives a default with `or`."""
    parts = [part for each in nodes for part in walk(each)]
    tested = [value for each in parts if isinstance(each, ast.stmt) for value in tested_for_none(each)]
    choices = [each for each in parts if isinstance(each, ast.BoolOp) and isinstance(each.op, ast.Or)]
    return tested + [each.values[0] for each in choices]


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
    return found | {each.arg: "" for each in (node.args.vararg, node.args.kwarg) if each}
