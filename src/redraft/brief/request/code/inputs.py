"""What a request, or a docstring, says about the inputs that a function gets."""

import math
import re

_GIVEN = r"\b(?:given|takes?|accepts?|receives?|for|is|are|be|only|assum\w+|(?:list|array|tuple|set)s? of)"
_SOME = r"(?: (?:a|an|two|three|the|any|all|always|strictly))* "
_NUMBER = r"(-?\d[\d,]{0,14}(?: ?(?:\^|\*\*) ?\d{1,2})?)(?![\d*^e]|\.\d)"
_SORTED = (
    r"\b(?:given|takes?|accepts?|in|from|of|two|merges?|search\w*)(?: an?| two| the)? (?:already )?sorted "
    r"(?:list|arr|seq|input|integer|number)|binary.?search|bisect|in_sorted|merge_sorted|already sorted"
    r"|(?:assum\w+|input|given)[^.\n]{0,30}\b(?:is|are) sorted"
)
_NEGATIVE = r"(?:including|also|handles?|supports?|works? (?:for|with)|(?:may|can) be) negative"

Bounds = tuple[float, float]
UNBOUNDED = (-math.inf, math.inf)


class AllowedInputs:
    """This holds the limits that a text puts on a function's inputs, such as "n >= 1" or "a sorted list"."""

    def __init__(self, text: str) -> None:
        self._text = text.lower().replace("≤", "<=").replace("≥", ">=").replace("`", "")
        self.equal_lengths = self._says(r"\b(?:same|equal) (?:length|size)")
        self.distinct = self._says(rf"{_GIVEN}{_SOME}(?:distinct|unique) ")
        self.plain_text = self._says(r"ascii|english|a-z|lower.?case letters|only|consists? of|single space")
        self.sorted = self._says(_SORTED)
        self.positive = self._says(rf"{_GIVEN}{_SOME}(?:positive|natural)\b(?! (?:or|and) neg)")
        self.never_negative = self._says(r"non.?negative|no negative|not negative|unsigned")
        self.may_be_negative = self._says(_NEGATIVE) and not self._says("raise|reject")
        filled = self._says(r"non.?empty|(?:not|never) (?:be )?empty|at least (?:one|1) ")
        self._fewest = 2 if self._says(r"at least (?:two|2)\b") else int(filled)

    def with_docstring(self, docstring: str | None) -> "AllowedInputs":
        return AllowedInputs(f"{self._text}\n{docstring}") if docstring else self

    def number(self, name: str, *, alone: bool) -> Bounds:
        """Returns the least and the greatest value that the text allows a numeric parameter.

        A function's only parameter may be spoken of as `n`, whatever it is called.
        """
        own = self._bounds(re.escape(name))
        return self._bounds("(?:n|num|number)") if alone and own == UNBOUNDED else own

    def items(self, name: str) -> Bounds:
        """Returns the bounds that the text puts on the items of a parameter, as in "0 <= xs[i] <= 9"."""
        return self._bounds(rf"{re.escape(name)}\[\w\]")

    def length(self, name: str) -> Bounds:
        """Returns the shortest and the longest that the text allows a parameter to be."""
        name = re.escape(name)
        shortest, longest = self._bounds(rf"(?:len\({name}\)|{name}\.length)")
        return max(shortest, self._fewest), longest

    def within_length(self, name: str) -> bool:
        """Says whether the text holds a number to at most the length of some other argument."""
        return self._says(rf"\b{name} ?<=? ?(?:len\(|\w+\.length)")

    def _says(self, pattern: str) -> bool:
        return bool(re.search(pattern, self._text))

    def _bounds(self, term: str) -> Bounds:
        """Finds the bounds that inequalities in the text put on a term, which is a regular expression."""
        least, most = UNBOUNDED
        term = rf"(?<![\w.]){term}(?![\w(\[.]\w)(?!\w)"
        for line in re.split(r"\.\s|\n", self._text):
            # "Return 0 if n < 2" gives a case and not a bound.
            if len(line) > 300 or re.search(r"\b(?:if|when|unless|while)\b|rais|\breturns? \S+ for", line):
                continue
            if found := re.search(rf"{_NUMBER} ?<(=?) ?{term}", line):
                least = _number(found[1]) + (not found[2])
            if found := re.search(rf"{term} ?>(=?) ?{_NUMBER}", line):
                least = _number(found[2]) + (not found[1])
            if found := re.search(rf"{term} ?<(=?) ?{_NUMBER}", line):
                most = _number(found[2]) - (not found[1])
            if found := re.search(
                rf"{term} (?:is |will be )?(?:between|from) {_NUMBER} (?:and|to) {_NUMBER}", line
            ):
                least, most = _number(found[1]), _number(found[2])
        return (least, most) if least <= most else UNBOUNDED


def _number(text: str) -> float:
    """Reads a number such as "1,000" or "10^5"."""
    base, *power = text.replace(",", "").replace("**", "^").split("^")
    return math.copysign(min(abs(int(base)) ** int(power[0]), 10**18), int(base)) if power else int(base)
