"""Makes a case into a slightly different one. Values keep their kinds."""

from __future__ import annotations

import ast
import re
from contextlib import suppress
from functools import lru_cache
from random import Random
from typing import Any, NamedTuple

from .cases import ALLOWED, DOUBTFUL, WILD

_STRANGERS = ("None", "0", "1.5", "-1", "''", "'a'", "b'a'", "[]", "[1, 2]", "(1, 2)", "{}", "{1}", "True")
_BITS = (*" \n\t.,-_/:01aZé'\"\\", "  ", "\r\n", "\n\n", *"*=+%#!", "{}", "{a}", "(a)", "[a]")
_LONGEST = 400


class Spot(NamedTuple):
    """A piece of a line that can be replaced. Places count bytes."""

    start: int
    end: int
    kind: str
    value: Any = None
    """A literal's value, a container's items as text, or a call's name with its keywords."""
    standing: int = ALLOWED
    """What a change of it does to the case: a row of a table, for one, should keep its length."""


@lru_cache(maxsize=4096)
def spots(line: str) -> list[Spot]:
    found: list[Spot] = []
    if "\n" not in line and not line.startswith("run_module(") and not line.endswith(".tzset()"):
        with suppress(SyntaxError, ValueError, RecursionError):
            _find(ast.parse(line), line.encode(), found, nested=False)
    return found


def _find(node: Any, raw: bytes, found: list[Spot], *, nested: bool, key: bool = False) -> None:
    def text(part: Any, last: Any = None) -> str:
        return raw[part.col_offset : (last or part).end_col_offset].decode()

    def add(at: Any, kind: str, value: Any = None, standing: int = ALLOWED) -> None:
        found.append(Spot(at.col_offset, at.end_col_offset, kind, value, standing))

    if isinstance(node, (ast.Lambda, ast.JoinedStr)):
        return
    negative = isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.USub)
    if isinstance(node, ast.Constant) or (negative and isinstance(node.operand, ast.Constant)):
        value = ast.literal_eval(node)
        add(node, type(value).__name__, value, DOUBTFUL if key else ALLOWED)
        return
    if isinstance(node, (ast.List, ast.Set, ast.Tuple)) and text(node)[:1] in "[{(":
        fixed = nested or (isinstance(node, ast.Tuple) and len(node.elts) in (2, 3))
        add(node, type(node).__name__, [text(each) for each in node.elts], WILD if fixed else ALLOWED)
    elif isinstance(node, ast.Dict) and None not in node.keys:
        add(node, "Dict", [text(*pair) for pair in zip(node.keys, node.values)], DOUBTFUL)  # noqa: B905
    elif isinstance(node, ast.Call):
        name = getattr(node.func, "attr", None) or getattr(node.func, "id", "")
        for place, part in [*enumerate(node.args), *((each.arg, each.value) for each in node.keywords)]:
            add(part, "argument", (name, place))
        for keyword in node.keywords:
            add(keyword, "keyword")
        add(node, "call", (name, [each.arg for each in node.keywords], len(node.args)))
    keys = node.keys if isinstance(node, ast.Dict) else ()
    for child in ast.iter_child_nodes(node):
        _find(child, raw, found, nested=isinstance(node, (ast.List, ast.Tuple)), key=child in keys)


def replaced(line: str, spot: Spot, text: str) -> str:
    raw = line.encode()
    return raw[: spot.start].decode() + text + raw[spot.end :].decode()


def text_of(line: str, spot: Spot) -> str:
    return line.encode()[spot.start : spot.end].decode()


def container(kind: str, items: list[str]) -> str:
    inner = ", ".join(items)
    if kind == "Tuple":
        return f"({inner}{',' * (len(items) == 1)})"
    return f"[{inner}]" if kind == "List" else "set()" if kind == "Set" and not items else f"{{{inner}}}"


def size(lines: tuple[str, ...]) -> float:
    """Its largest number or longest collection, which is what its work may grow with."""
    sizes = [0.0]
    for spot in (spot for line in lines for spot in spots(line)):
        if spot.kind in ("int", "float"):
            sizes.append(min(abs(spot.value), 10**30))
        elif spot.kind in ("str", "bytes", "List", "Set", "Tuple", "Dict"):
            sizes.append(len(spot.value) / (4 if spot.kind in ("str", "bytes") else 1))
    return max(sizes)


class Mutator:
    def __init__(self, rng: Random, constants: list[Any], *, confined: bool) -> None:
        self._rng, self._confined = rng, confined
        self.numbers = [each for each in constants if type(each) in (int, float)] or [2]
        self.texts = [each for each in constants if type(each) is str] or ["a"]
        self._arguments: dict[tuple[str, Any], list[str]] = {}
        self._keywords: dict[str, list[str]] = {}

    def learn(self, lines: tuple[str, ...]) -> None:
        """The arguments of a case that worked may be tried in others."""
        for line in lines:
            for spot in spots(line):
                if spot.kind == "argument":
                    text, known = text_of(line, spot), self._arguments.setdefault(spot.value, [])
                    known += [text] * (len(known) < 60 and len(text) < _LONGEST and text not in known)
                    name, place = spot.value
                    if isinstance(place, str) and place not in self._keywords.setdefault(name, []):
                        self._keywords[name].append(place)

    def vary(self, line: str, compared: list[tuple[Any, Any]]) -> tuple[str, int]:
        """The line with one change, and how far that may take it from what callers pass."""
        found = spots(line)
        if not found:
            return line, ALLOWED
        steered = self._steered(line, found, self._rng.choice(compared)) if compared else None
        if steered and self._rng.random() < 0.3:
            return steered, ALLOWED
        spot = self._rng.choice(found)
        text, standing = self._other(line, spot, found)
        return (line, ALLOWED) if text is None else (replaced(line, spot, text), standing)

    def echo(self, lines: list[str], at: int) -> str:
        """The line with a value from elsewhere in its case: what was put in is what is worth asking for."""
        rng = self._rng
        own = [spot for spot in spots(lines[at]) if spot.kind in ("int", "str")]
        if not own:
            return lines[at]
        spot = rng.choice(own)
        others = [s.value for line in lines for s in spots(line) if s.kind == spot.kind and s is not spot]
        value = rng.choice(others or [spot.value])
        if spot.kind == "str" and rng.random() < 0.5:
            value = rng.choice(re.findall(r"\w+", value) or [value])
        return replaced(lines[at], spot, repr(value))

    def _steered(self, line: str, found: list[Spot], operands: tuple[Any, Any]) -> str | None:
        """Moves an input towards what the code compared it with, or by the distance between the two."""
        rng = self._rng
        have, want = operands if rng.random() < 0.7 else operands[::-1]
        if type(want) in (list, tuple, set, frozenset, dict) and 0 < len(want) < 200:
            want = rng.choice(sorted(want, key=repr))
        if type(have) in (str, bytes) and type(want) is type(have) and len(want) < 60:
            texts = [spot for spot in found if type(spot.value) is type(have) and have in spot.value]
            spot = rng.choice(texts) if texts else None
            return spot and replaced(line, spot, self._literal(spot.value.replace(have, want, 1), spot.value))
        if type(have) not in (int, float) or type(want) not in (int, float) or not abs(want - have) < 1e18:
            return None
        sized = [s for s in found if s.kind in ("int", "float", "str", "bytes", "List")]
        exact = [s for s in sized if (s.value if s.kind in ("int", "float") else len(s.value)) == have]
        if not sized:
            return None
        spot, step = rng.choice(exact or sized), want - have + rng.choice((0, 0, 0, 1, -1))
        if spot.kind in ("int", "float"):
            scaled = spot.value * want / have if have and rng.random() < 0.3 else spot.value + step
            return replaced(line, spot, repr(type(spot.value)(scaled)))
        if spot.kind == "str" and str(have) in spot.value and rng.random() < 0.7:
            return replaced(line, spot, repr(spot.value.replace(str(have), str(have + step), 1)))
        length = int(len(spot.value) + step)
        if not spot.value or not 0 <= length <= 1200 or spot.standing:
            return None
        grown = (spot.value * (length // len(spot.value) + 1))[:length]
        return replaced(line, spot, container("List", grown) if spot.kind == "List" else repr(grown))

    def _other(self, line: str, spot: Spot, found: list[Spot]) -> tuple[str | None, int]:
        rng, kind, value = self._rng, spot.kind, spot.value
        if kind == "bool":
            return repr(not value), spot.standing
        if kind in ("int", "float"):
            return repr(self._number(value, found)), spot.standing
        if kind == "str":
            return self._literal(self._string(value, found), value), spot.standing
        if kind == "bytes":
            text = self._string(value.decode("latin-1"), found) + rng.choice(("", "", "\0", "\xff"))
            return self._literal(text.encode("latin-1", "ignore"), value), spot.standing
        if kind == "argument":
            if rng.random() < 0.08:
                return rng.choice(_STRANGERS), WILD
            return rng.choice(self._arguments.get(value) or [None]), ALLOWED
        if kind == "call":
            unused = [name for name in self._keywords.get(value[0], ()) if name not in value[1]]
            if not unused:
                return None, ALLOWED
            name, text = rng.choice(unused), text_of(line, spot)[:-1]
            given = rng.choice(self._arguments[value[0], name] or ["None"])
            return f"{text}{', ' * (not text.endswith('('))}{name}={given})", ALLOWED
        if kind in ("List", "Set", "Tuple", "Dict") and value:
            return container(kind, self._items(list(value), kind)), spot.standing
        return None, ALLOWED

    def _literal(self, value: Any, otherwise: Any) -> str:
        """Without confinement, a made-up path must not lead out of the scratch folder."""
        leaves = not self._confined and re.search(r"^b?['\"](?:[/~\\]|\w:)|\.\.", repr(value))
        return repr(otherwise if leaves or len(value) > _LONGEST else value)

    def _number(self, value: Any, found: list[Spot]) -> Any:
        rng = self._rng
        beside = [len(s.value) if s.kind in ("str", "List") else s.value for s in found]
        beside = [each for each in beside if type(each) in (int, float)]
        near = rng.choice((value, rng.choice(self.numbers), rng.choice(self.numbers), rng.choice(beside)))
        options = [near, near, near + 1, near - 1, rng.randrange(4), rng.randrange(13), value * 2, -value]
        options.append(rng.choice((rng.randrange(130), value // 2, near * rng.randrange(2, 12))))
        if isinstance(value, float):
            options += [
                round(rng.random(), 2),
                round(near * rng.uniform(0.5, 1.5), 3),
                near + 0.5,
                value / 10,
            ]
        chosen = rng.choice(options)
        return type(value)(chosen) if abs(chosen) < 1e30 else value

    def _string(self, value: str, found: list[Spot]) -> str:
        rng = self._rng
        piece = rng.choice(rng.choice((self.texts, self.texts, _BITS)))
        start = rng.choice((0, len(value), rng.randint(0, len(value)), rng.randint(0, len(value))))
        end = min(len(value), start + rng.choice((1, 1, 2, 5, 50)))
        way = 12 if re.search(r"\d\d[-:/.]\d", value) and rng.random() < 0.5 else rng.randrange(14)
        if way < 2:
            return piece if way or rng.random() < 0.7 else ""
        if way < 6:
            return value[:start] + piece + value[start:]
        if way < 9:
            return value[:start] + (piece if way == 6 else "") + value[end:]
        if way == 9:
            return value[:end] + value[start:] if start < end else value * 2
        if way == 10:
            return rng.choice((value[:start] + value[start:end].swapcase() + value[end:], value.upper()))
        if way == 11:
            other: str = rng.choice([spot.value for spot in found if spot.kind == "str"] or [value])
            return rng.choice((other, other[:end], other[start:], value + other))
        words = list(re.finditer(r"\d+" if way == 12 and re.search(r"\d", value) else r"\w+", value))
        if not words:
            return value + piece
        word = rng.choice(words)
        number = word[0].isdecimal() and len(word[0]) < 18 and str(abs(self._number(int(word[0]), _ONE)))
        # A date or a time stays one only if its parts keep their width.
        number = number and number.zfill(len(word[0]) if rng.random() < 0.7 else 0)
        return value[: word.start()] + (number or piece) + value[word.end() :]

    def _items(self, items: list[str], kind: str) -> list[str]:
        rng = self._rng
        at, way = rng.randrange(len(items)), rng.randrange(7)
        if way < 2:
            return items[:at] + items[at + 1 :] if way else items[:at]
        if way == 2:
            return rng.choice((items[::-1], items[at:] + items[:at], sorted(items)))
        if len(items) > 40:
            return items[at:]
        for _ in range(rng.choice((1, 1, 1, 3, 8))):
            item = rng.choice(items)
            if way > 3 or kind in ("Set", "Dict"):
                wrapped = f"{{{item}}}" if kind == "Dict" else f"[{item}]"
                leaves = [s for s in spots(wrapped) if s.kind in ("int", "float", "str")]
                if leaves:
                    leaf = leaves[0] if kind == "Dict" else rng.choice(leaves)
                    item = replaced(wrapped, leaf, self._other(wrapped, leaf, leaves)[0] or "0")[1:-1]
            items.insert(rng.randint(0, len(items)), item)
        return items


_ONE = [Spot(0, 0, "int", 1)]
