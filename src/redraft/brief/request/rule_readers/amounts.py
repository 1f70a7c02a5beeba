"""An amount with its qualifiers: "no more than 200", "2-3", "300+", "about a hundred"."""

import re
from typing import Literal, NamedTuple

from redraft.brief.request.rule_readers.numbers import NUMBER, value_of

Bound = Literal["bare", "exactly", "about", "range", "most", "least", "under", "over"]

_BEFORE: dict[Bound, str] = {
    "most": r"at (?:the )?most|up to|within|(?:a )?(?:max|maximum|limit|cap)\.?(?: length)?(?: of|:)?|<=|≤"
    r"|at or (?:under|below)|less than or equal to",
    "least": r"at (?:the very )?least|(?:a |at )?(?:min|minimum)\.?(?: length)?(?: of|:)?|>=|≥|upwards of",
    "under": r"(?:less|fewer|shorter) than|under|below|<",
    "over": r"(?:more|longer|greater) than|over|above|beyond|past|exceed(?:s|ing)?|>",
    "about": r"about|around|roughly|approximately|approx\.?|circa|close to|nearly|almost|~|≈",
    "exactly": r"exactly|precisely",
}
_AFTER: dict[Bound, str] = {
    "most": r"or (?:less|fewer|under|shorter|below)|at (?:the (?:very )?)?most|max|maximum|tops|limit|cap"
    r"|(?:and )?no (?:more|longer)(?! than|,? (?:and )?no (?:less|fewer))",
    "least": r"or (?:more|longer|over|above)|at least|min|minimum|plus(?=\W*$)|and up",
    "about": r"or so|give or take|roughly|approximately|or thereabouts|ish",
    "exactly": r"exactly",
}
_OPPOSITE: dict[Bound, Bound] = {"over": "most", "under": "least"}
_PERCENT_EITHER_WAY = 15
_MARGIN = r",? \(?(?:\+/?-|±|plus or minus|give or take) ?(\d{1,4})( ?%| percent)?(?: words)?\)?"

_QUALIFIER = "|".join(_BEFORE.values())
AMOUNT = (
    rf"(?<![\w$#/.-])(?<!\d,)(?P<qualifier>(?:(?:(?:no|not) )?(?:{_QUALIFIER}) ?){{1,2}})?"
    rf"(?P<between>between )?(?P<first>{NUMBER})(?:(?: ?[-–—~] ?|-? to |-to-| or |(?(between) and |(?!)))"
    rf"(?P<second>{NUMBER}))?(?P<loosely>\+|-plus|-?ish| or (?:more|fewer|less|so))?"
)


class StatedAmount(NamedTuple):
    bound: Bound
    number: int
    upper: int = 0
    """This is the other end of a range."""

    @property
    def is_floor(self) -> bool:
        return self.bound in {"least", "over"}

    @property
    def is_limit(self) -> bool:
        return self.bound in {"most", "under", "least", "over"}

    def negated(self) -> "StatedAmount | None":
        """Returns the limit that a ban on this amount sets, if it sets one.

        "Do not go over 200" is a limit; "do not write 200" says nothing that can be checked.
        """
        return self._replace(bound=_OPPOSITE[self.bound]) if self.bound in _OPPOSITE else None

    def limits(self) -> tuple[int, int | None]:
        """Returns the least and the most that the amount allows. With no ceiling, the most is None."""
        slack = max(1, self.number * _PERCENT_EITHER_WAY // 100)
        ranges: dict[Bound, tuple[int, int | None]] = {
            "range": (self.number, self.upper),
            "about": (max(1, self.number - slack), self.number + slack),
            "most": (0, self.number),
            "under": (0, self.number - 1),
            "least": (self.number, None),
            "over": (self.number + 1, None),
        }
        return ranges.get(self.bound, (self.number, self.number))


def read_amount(found: re.Match[str], after: str) -> tuple[StatedAmount, int]:
    """Returns the amount in a match of AMOUNT, and how many characters of `after` belong to it."""
    bound = _bound_before(found["qualifier"] or "")
    trailing, length = _bound_after(after)
    if loosely := found["loosely"]:
        trailing = "least" if loosely in {"+", "-plus"} else _bound_after(" " + loosely.strip(" -"))[0]
    if bound in {"bare", "about"} and trailing != "bare":
        bound = trailing
    first = value_of(found["first"])
    if not found["second"] and (margin := re.match(_MARGIN, after)):
        slack = first * int(margin[1]) // 100 if margin[2] else int(margin[1])
        return StatedAmount("range", max(first - slack, 1), first + slack), margin.end()
    if not found["second"]:
        return StatedAmount(bound, first), length
    second = value_of(found["second"])
    if second % 100 == 0 and first < 10 and not found["second"][0].isdigit():
        first *= 1000 if second >= 1000 else 100  # "two to three hundred"
    if bound in {"most", "under"}:
        return StatedAmount("most", second), length
    return StatedAmount("least" if bound in {"least", "over"} else "range", first, second), length


def _bound_before(qualifier: str) -> Bound:
    """Finds the kind of bound that words such as "no more than" put on the number after them."""
    negated = qualifier.startswith(("no ", "not "))
    words = qualifier.partition(" ")[2] if negated else qualifier
    bound: Bound = next((bound for bound, pattern in _BEFORE.items() if re.match(pattern, words)), "bare")
    return _OPPOSITE.get(bound, bound) if negated else bound


def _bound_after(after: str) -> tuple[Bound, int]:
    """Finds the kind of bound in words such as "or fewer" after an amount, and their length."""
    for bound, pattern in _AFTER.items():
        # In "3 paragraphs, max 200 words" the qualifier belongs to the next amount.
        found = re.match(rf"(?: long| in length| total)?(?:,? | \(|-)(?:{pattern})\b\)?", after)
        if found and not re.match(rf"\.?:? (?:of )?{NUMBER}", after[found.end() :]):
            return bound, found.end()
    return "bare", 0
