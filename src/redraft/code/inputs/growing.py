"""Which arguments grow when a function is tried on larger and larger inputs."""

import re
from typing import Any

from redraft.code.inputs.domain import Domain
from redraft.code.inputs.generate import ordinary_input
from redraft.code.inputs.shapes import COLLECTIONS, Shape
from redraft.languages.python.outline import Function

Slot = tuple[str, Shape, str]
"""How one argument is built for a given size: see `harness.sized.arguments`."""

_SIZE = r"[nm]\d?|\w*(?:count|limit|length|amount|capacity|exp|exponent|power|steps|rows|cols|terms|upto)"
_TARGET = r"[xt]|\w*(?:target|value|val|item|key|total|sum|needle|elem|element|goal|threshold)"
_SETTING = (
    r"[kb]|\w*(?:base|mod|modulus|radix|width|window|size|sub|substring|pattern|needle|char|sep|fix|old|new)"
)


def slots_for(function: Function, domain: Domain, rows: list[tuple[Any, ...]]) -> tuple[Slot, ...]:
    names = [name.lower() for name in function.names]
    kinds = [shape.kind for shape in domain.shapes]
    settings = {i for i in range(len(kinds)) if re.fullmatch(_SETTING, names[i]) and len(kinds) > 1}
    collections = [i for i, kind in enumerate(kinds) if kind in COLLECTIONS]
    numbers = [i for i, kind in enumerate(kinds) if kind == "int"]
    growing = [i for i in collections if i not in settings or kinds[i] != "str" or names[i] == "b"]
    growing += [i for i in numbers if re.fullmatch(_SIZE, names[i])]
    growing = (
        growing or [i for i in numbers if i not in settings or names[i] == "b"] or numbers or collections
    )
    ordinary = rows[0] if rows else ordinary_input(domain)
    slots: list[Slot] = []
    for index, shape in enumerate(domain.shapes):
        if index in growing:
            trails = not collections and index != growing[-1]
            slots.append(("trails" if trails else "grows", shape, ""))
        elif collections and shape.kind in ("int", "float") and re.fullmatch(_TARGET, names[index]):
            slots.append(("absent", shape, ""))
        else:
            value = 3 if shape.kind == "int" and not rows else ordinary[index]
            slots.append(("fixed", shape, repr(value)))
    return tuple(slots) if growing else ()
