"""Makes one line of a case into a slightly different one. Values keep their types."""

from __future__ import annotations

import re
from random import Random
from typing import Any

from .cases import ALLOWED
from .spots import CONTAINERS, NUMBERS, TEXTS, Spot, container_source, replaced, spots, text_of

_FRAGMENTS = (*" \n\t.,-_/:01aZé'\"\\", "  ", "\r\n", "\n\n", *"*=+%#!", "{}", "{a}", "(a)", "[a]")
_LONGEST_TEXT, _LONGEST_STEERED, _MOST_LEARNT = 400, 1200, 60

Operands = tuple[Any, Any]


class Mutator:
    """Changes values at random, with a bent for the code's own constants and for arguments that worked."""

    def __init__(self, rng: Random, constants: list[Any], *, confined: bool) -> None:
        self._rng, self._confined = rng, confined
        self._numbers = [each for each in constants if type(each) in (int, float)] or [2]
        self._texts = [each for each in constants if type(each) is str] or ["a"]
        self._arguments: dict[tuple[str, Any], list[str]] = {}
        """It has the source of values that worked, by the callee's name and the position or keyword."""

    def learn(self, lines: tuple[str, ...]) -> None:
        """Keeps the arguments of a case that worked, to try them in other cases."""
        for line in lines:
            for spot in spots(line):
                if spot.kind != "argument":
                    continue
                text, known = text_of(line, spot), self._arguments.setdefault(spot.value, [])
                if len(known) < _MOST_LEARNT and len(text) < _LONGEST_TEXT and text not in known:
                    known.append(text)

    def mutate(self, line: str, compared: list[Operands]) -> tuple[str, int]:
        """Returns the line with one change, and the standing that this change gives its case.

        `compared` has pairs of values that the code compared when the line last ran.
        """
        found = spots(line)
        if not found:
            return line, ALLOWED
        if compared and self._rng.random() < 0.3:
            steered = self._steer(line, self._rng.choice(compared))
            if steered:
                return steered, ALLOWED
        spot = self._rng.choice(found)
        text = self._replacement(line, spot)
        return (line, ALLOWED) if text is None else (replaced(line, spot, text), spot.standing)

    def reuse_value(self, lines: list[str], index: int) -> str:
        """Returns one line with a value from elsewhere in its case, so that a stored key is looked up."""
        rng, line = self._rng, lines[index]
        own = [spot for spot in spots(line) if spot.kind in ("int", "str")]
        if not own:
            return line
        spot = rng.choice(own)
        others = [each for other in lines for each in spots(other) if each is not spot]
        value = rng.choice([each.value for each in others if each.kind == spot.kind] or [spot.value])
        if spot.kind == "str" and rng.random() < 0.5:
            value = rng.choice(re.findall(r"\w+", value) or [value])
        return replaced(line, spot, repr(value))

    def _steer(self, line: str, operands: Operands) -> str | None:
        """Changes the line so that two values which the code compared may become equal."""
        have, want = operands if self._rng.random() < 0.7 else operands[::-1]
        if type(want) in (list, tuple, set, frozenset, dict) and 0 < len(want) < 200:
            want = self._rng.choice(sorted(want, key=repr))
        if type(have) in (str, bytes) and type(want) is type(have) and len(want) < 60:
            return self._steer_text(line, have, want)
        if {type(have), type(want)} <= {int, float} and abs(want - have) < 1e18:
            return self._steer_number(line, have, want)
        return None

    def _steer_text(self, line: str, have: Any, want: Any) -> str | None:
        """Puts the text `want` in the place of `have`, in one of the line's literals that holds it."""
        holders = [spot for spot in spots(line) if type(spot.value) is type(have) and have in spot.value]
        if not holders:
            return None
        spot = self._rng.choice(holders)
        return replaced(line, spot, self._safe_literal(spot.value.replace(have, want, 1), spot.value))

    def _steer_number(self, line: str, have: float, want: float) -> str | None:
        """Moves a number or a length in the line by about the distance from `have` to `want`."""
        rng = self._rng
        measurable = [spot for spot in spots(line) if spot.kind in (*NUMBERS, *TEXTS, "List")]
        if not measurable:
            return None
        spot = rng.choice([each for each in measurable if _number_or_length(each) == have] or measurable)
        step = want - have + rng.choice((0, 0, 0, 1, -1))
        if spot.kind in NUMBERS:
            moved = spot.value * want / have if have and rng.random() < 0.3 else spot.value + step
            return replaced(line, spot, repr(type(spot.value)(moved)))
        if spot.kind == "str" and str(have) in spot.value and rng.random() < 0.7:
            return replaced(line, spot, repr(spot.value.replace(str(have), str(have + step), 1)))
        return _with_length(line, spot, int(len(spot.value) + step))

    def _replacement(self, line: str, spot: Spot) -> str | None:
        """Returns other source for a spot of the line, or None if there is nothing to try."""
        value = spot.value
        if spot.kind == "bool":
            return repr(not value)
        if spot.kind in NUMBERS:
            return repr(self._mutate_number(value, _numbers_and_lengths(line)))
        if spot.kind == "str":
            return self._safe_literal(self._mutate_text(value, line), value)
        if spot.kind == "bytes":
            text = self._mutate_text(value.decode("latin-1"), line) + self._rng.choice(("", "", "\0", "\xff"))
            return self._safe_literal(text.encode("latin-1", "ignore"), value)
        if spot.kind == "argument" and self._arguments.get(value):
            return self._rng.choice(self._arguments[value])
        if spot.kind == "call":
            return self._add_argument(text_of(line, spot), *value)
        if spot.kind in CONTAINERS and value:
            return container_source(spot.kind, self._mutate_items(list(value), spot.kind))
        return None

    def _add_argument(self, call: str, callee: str, positional: int, keywords: list[str]) -> str | None:
        """Gives a call's source one more argument, which worked in another call of that callee."""
        places = [place for (name, place), values in self._arguments.items() if name == callee and values]
        unused: list[Any] = [place for place in places if isinstance(place, str) and place not in keywords]
        if positional in places and not keywords:
            unused.append(positional)
        if not unused:
            return None
        place = self._rng.choice(unused)
        value = self._rng.choice(self._arguments[callee, place])
        argument = value if place == positional else f"{place}={value}"
        separator = "" if call.endswith("()") else ", "
        return f"{call[:-1]}{separator}{argument})"

    def _safe_literal(self, value: Any, otherwise: Any) -> str:
        """Writes `value`, or `otherwise` if it is too long or could be a path out of an unconfined folder."""
        leads_out = not self._confined and re.search(r"^b?['\"](?:[/~\\]|\w:)|\.\.", repr(value))
        return repr(otherwise if leads_out or len(value) > _LONGEST_TEXT else value)

    def _mutate_number(self, value: Any, beside: list[Any]) -> Any:
        """Returns a number of the same type, near the value, a constant of the code, or one `beside` it."""
        rng = self._rng
        near = rng.choice((value, rng.choice(self._numbers), rng.choice(self._numbers), rng.choice(beside)))
        farther = rng.choice((rng.randrange(130), value // 2, near * rng.randrange(2, 12)))
        options = [
            near,
            near,
            near + 1,
            near - 1,
            rng.randrange(4),
            rng.randrange(13),
            value * 2,
            -value,
            farther,
        ]
        if isinstance(value, float):
            scaled = round(near * rng.uniform(0.5, 1.5), 3)
            options += [round(rng.random(), 2), scaled, near + 0.5, value / 10]
        chosen = rng.choice(options)
        return type(value)(chosen) if abs(chosen) < 1e30 else value

    def _mutate_text(self, value: str, line: str) -> str:
        """Returns the text with one edit, which often works in a piece of the code's own strings."""
        rng = self._rng
        piece = rng.choice(rng.choice((self._texts, self._texts, _FRAGMENTS)))
        is_date = re.search(r"\d\d[-:/.]\d", value)
        if rng.random() < (0.55 if is_date else 0.07):
            return self._mutate_digits(value) or _replace_word(value, piece, rng)
        start = rng.choice((0, len(value), rng.randint(0, len(value)), rng.randint(0, len(value))))
        end = min(len(value), start + rng.choice((1, 1, 2, 5, 50)))
        head, middle, tail = value[:start], value[start:end], value[end:]
        other = rng.choice([spot.value for spot in spots(line) if spot.kind == "str"] or [value])
        weighted = [
            (4, head + piece + middle + tail),
            (2, head + tail),
            (1.7, piece),
            (1, head + piece + tail),
            (1, head + middle + middle + tail if middle else value + value),
            (1, _replace_word(value, piece, rng)),
            (1, rng.choice((other, other[:end], other[start:], value + other))),
            (0.5, head + middle.swapcase() + tail),
            (0.5, value.upper()),
            (0.3, ""),
        ]
        return str(rng.choices([text for _, text in weighted], [weight for weight, _ in weighted])[0])

    def _mutate_digits(self, value: str) -> str | None:
        """Changes one of the numbers within a text, or returns None if it has none."""
        numbers = list(re.finditer(r"\d{1,17}", value))
        if not numbers:
            return None
        number = self._rng.choice(numbers)
        digits = str(abs(self._mutate_number(int(number[0]), [1])))
        # A date or a time stays one only if its parts keep their width.
        if self._rng.random() < 0.7:
            digits = digits.zfill(len(number[0]))
        return value[: number.start()] + digits + value[number.end() :]

    def _mutate_items(self, items: list[str], kind: str) -> list[str]:
        """Cuts, reorders or lengthens a container's items, which are given as source."""
        rng = self._rng
        at = rng.randrange(len(items))
        way = rng.choice(("cut", "drop", "reorder", "copy", "add", "add", "add"))
        if way == "cut":
            return items[:at]
        if way == "drop":
            return items[:at] + items[at + 1 :]
        if way == "reorder":
            return rng.choice((items[::-1], items[at:] + items[:at], sorted(items)))
        if len(items) > 40:
            return items[at:]
        for _ in range(rng.choice((1, 1, 1, 3, 8))):
            item = rng.choice(items)
            if way == "add" or kind in ("Set", "Dict"):
                item = self._mutate_item(item, kind)
            items.insert(rng.randint(0, len(items)), item)
        return items

    def _mutate_item(self, item: str, kind: str) -> str:
        """Changes one number or string in the source of a container's item. Of a dict's, that is the key."""
        wrapped = f"{{{item}}}" if kind == "Dict" else f"[{item}]"
        leaves = [spot for spot in spots(wrapped) if spot.kind in (*NUMBERS, "str")]
        if not leaves:
            return item
        leaf = leaves[0] if kind == "Dict" else self._rng.choice(leaves)
        return replaced(wrapped, leaf, self._replacement(wrapped, leaf) or "0")[1:-1]


def _number_or_length(spot: Spot) -> Any:
    return spot.value if spot.kind in NUMBERS else len(spot.value)


def _numbers_and_lengths(line: str) -> list[Any]:
    """Lists the numbers in a line, and the lengths of its strings and lists."""
    return [_number_or_length(spot) for spot in spots(line) if spot.kind in (*NUMBERS, "str", "List")]


def _with_length(line: str, spot: Spot, length: int) -> str | None:
    """Returns the line with a text or a list cut or repeated to that length, unless its length is fixed."""
    if not spot.value or spot.standing != ALLOWED or not 0 <= length <= _LONGEST_STEERED:
        return None
    resized = (spot.value * (length // len(spot.value) + 1))[:length]
    return replaced(line, spot, container_source("List", resized) if spot.kind == "List" else repr(resized))


def _replace_word(text: str, piece: str, rng: Random) -> str:
    """Puts `piece` in the place of a random word of the text, or at its end if it has none."""
    words = list(re.finditer(r"\w+", text))
    if not words:
        return text + piece
    word = rng.choice(words)
    return text[: word.start()] + piece + text[word.end() :]
