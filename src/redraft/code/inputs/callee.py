"""One thing to call, and what has been learnt of its arguments."""

import ast
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from redraft.code.inputs import shapes
from redraft.code.inputs.shapes import Shape
from redraft.text.python.literals import NotLiteral, value_of
from redraft.text.python.outline import Function
from redraft.text.python.tree import Place


@dataclass
class Callee:
    place: Place
    function: Function
    name: str
    """As it is called; for a method, without its object."""
    owner: Place | None = None
    """The class whose object it is called on."""
    is_constructor: bool = False
    options: dict[str, list[Shape]] = field(default_factory=dict)
    fits: list[tuple[Shape, ...]] = field(default_factory=list)
    """Shapes for the needed parameters that it accepts, the likeliest first."""
    seen: list[dict[str, Any]] = field(default_factory=list)
    """The literal arguments of calls that someone wrote."""

    @property
    def is_guessed(self) -> bool:
        vague = (shapes.is_vague(self.function.parameter(name).annotation) for name in self.function.needed)
        return not self.seen and any(vague)

    def bind(self, call: ast.Call) -> dict[str, Any]:
        given = [
            *zip(self.function.names, call.args, strict=False),
            *((k.arg, k.value) for k in call.keywords),
        ]
        found = {}
        for name, node in given:
            with suppress(NotLiteral):
                found[name or ""] = value_of(node)
        return found
