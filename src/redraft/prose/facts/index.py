"""Arranges everything that some texts say for look-up. Each part is built when it is first needed."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterable
from decimal import Decimal
from functools import cached_property

from redraft.prose.facts.dates import MONTHS, Day, find_times, possible_days
from redraft.prose.facts.numbers import (
    COUNTED,
    IMPLIED,
    PER,
    Amount,
    Number,
    find_numbers,
    is_negative,
    period_of,
)
from redraft.prose.facts.quotations import find_quotations, phrase
from redraft.prose.facts.scales import scaled
from redraft.prose.facts.units import RATE_PERIODS, equivalents
from redraft.text.document.spelling import chunks, stem, tokens
from redraft.text.document.vocabulary import digits_of
from redraft.text.document.words import FUNCTION_WORDS

_CAPITALISED = r"(?<![^\W_])[A-ZÀ-ÖØ-ÞĀ-žΑ-ΩА-Я][\w&]*"
_MOST_UNITS = 20
_RUN = rf"{_CAPITALISED}(?:(?:['’]s)?(?:\s(?:of|for|and|the|on|&)){{0,2}}[\s-]{_CAPITALISED}){{1,7}}"


class Index:
    def __init__(self, texts: Iterable[str]) -> None:
        self.texts = tuple(texts)
        self._phrases: dict[str, bool] = {}

    def rewritten(self, change: Callable[[str], str]) -> "Index":
        """Returns an index of the same texts after a change to each, or this index if nothing changes."""
        texts = tuple(map(change, self.texts))
        return self if texts == self.texts else Index(texts)

    def has_phrase(self, words: str) -> bool:
        """Tells whether the texts have these words in a row. They must be tokens with single
        spaces between.
        """
        if " " not in words:
            return words in self.words
        if words not in self._phrases:
            # The two sets spare most phrases a search of the whole text.
            possible = self.words.issuperset(words.split())
            self._phrases[words] = possible and (words in self._quotations or f" {words} " in self._flat)
        return self._phrases[words]

    def has_stem(self, word: str) -> bool:
        """Tells whether the texts have this word in any of its forms."""
        return word in self.words or stem(word) in self._stems

    def word_before(self, words: str) -> str:
        """Returns the token before the first place where the texts have this phrase, or nothing."""
        at = self._flat.find(f" {words} ")
        return self._flat[max(0, at - 40) : at].rpartition(" ")[2] if at > 0 else ""

    def spells_out(self, acronym: str) -> bool:
        """Tells whether the texts have a run of words whose initials are this lower-case acronym."""
        if acronym in self._initials:
            return True
        # Any long text has two words in a row with two given initials, so two letters need capitals.
        words = "".join(rf" {re.escape(letter)}\w{{3,}}(?: of| and)?" for letter in acronym)
        return 2 < len(acronym) < 7 and bool(re.search(words, self._flat))

    def has_amount(self, amount: Amount) -> bool:
        """Tells whether the texts have this value, with either sign, in a unit that agrees."""
        if amount.value == 1 and self._has_one(amount.unit):
            return True
        units = self._units_of(amount.value)
        if not amount.unit or "" in units or amount.unit in units:
            return bool(units)
        # "5 engineers" may reword "5 developers", unless the source has its own count of engineers.
        reworded = amount.unit.startswith(COUNTED) and amount.unit not in self._units
        return reworded and any(unit.startswith(COUNTED) for unit in units)

    def has_converted(self, amount: Amount) -> bool:
        """Tells whether the texts have the same quantity in another unit."""
        for low, high, unit in equivalents(*amount):
            if low <= 1 <= high and self._has_one(unit):
                return True
            if unit in self._units:
                values = self._between(low, high) + self._between(-high, -low)
                if any(unit in self._units_of(value) for value in values):
                    return True
        return False

    def _units_of(self, value: Decimal) -> frozenset[str]:
        """Returns the units in which the texts give this value, with either sign."""
        return self._amounts.get(value, frozenset()) | self._amounts.get(-value, frozenset())

    def has_rate(self, number: Number) -> bool | None:
        """Tells whether the texts give this rate, over its own period or another.

        Returns None if they give the figure with no period, or not at all.
        """
        value = number.amounts[0].value
        own = RATE_PERIODS[number.per]
        for period, hours in RATE_PERIODS.items():
            same = value * round(hours / own) if hours > own else value / round(own / hours)
            if period in self._rates.get(same, ()):
                return True
        return None if "" in self._rates.get(value, {""}) else False

    @cached_property
    def periods(self) -> set[str]:
        """Returns the periods that the texts name, as in "a month", "per year" or "daily"."""
        return {period_of(found) for chunk in self._chunks() for found in re.finditer(PER, chunk)}

    def has_digits(self, written: str, unit: str) -> bool:
        """Tells whether the texts have a figure with the same digits and unit, whatever its separators."""
        units = self._digits.get(digits_of(written))
        return units is not None and (unit in units or "" in units or not unit or unit.startswith(COUNTED))

    def has_only_below_zero(self, value: Decimal) -> bool:
        """Tells whether the texts have this value as a negative number, and never as a positive one."""
        return -value in self._amounts and value not in self._amounts

    def counts(self, thing: str) -> bool:
        """Tells whether the texts give a number of these things. `thing` is in the singular."""
        plurals = ("people",) if thing == "person" else (thing + "s", thing + "es", thing[:-1] + "ies")
        return any(COUNTED + plural in self._units for plural in plurals)

    def has_between(self, low: Decimal, high: Decimal, unit: str) -> bool:
        """Tells whether the texts have an amount in this unit from `low` up to `high`."""
        return any(self.has_amount(Amount(value, unit)) for value in self._between(low, high))

    def has_day(self, wanted: Day) -> bool:
        """Tells whether the texts have this day, or this month if the day is 0."""
        years = self._years.get((wanted.month, wanted.day), set())
        if not wanted.day and not years and MONTHS[wanted.month - 1] in self.capitalised:
            years = {0}
        if not wanted.year or wanted.year in years:
            return bool(years)
        # A source often gives the year once, and then only days.
        return 0 in years and self.has_amount(Amount(Decimal(wanted.year)))

    def has_time(self, minutes: int) -> bool:
        return minutes in self._times

    @cached_property
    def words(self) -> frozenset[str]:
        """Returns the distinct tokens of the texts."""
        found: set[str] = set()
        for chunk in chunks(self._flat):
            found.update(chunk.split())
        return frozenset(found)

    @cached_property
    def capitalised(self) -> frozenset[str]:
        """Returns the words that stand with a capital somewhere, and the months of dates
        written in figures.
        """
        found: set[str] = set()
        for chunk in self._chunks():
            found.update(re.findall(rf"(?:[A-Z]\.){{2,8}}|{_CAPITALISED}", chunk))
        months = (MONTHS[month - 1] for month, _ in self._years)
        return frozenset([*("".join(tokens(word)) for word in found), *months])

    def _between(self, low: Decimal, high: Decimal) -> list[Decimal]:
        """Returns the sizes of the texts' numbers from `low` up to, but without, `high`."""
        values = self._sorted_values
        return values[bisect_left(values, low) : bisect_left(values, high)]

    def _has_one(self, unit: str) -> bool:
        """Tells whether the texts have one of this unit in words, as in "an hour"."""
        return bool(unit) and any(self.has_phrase(f"{a} {unit}") for a in ("a", "an"))

    def _numbers(self) -> Iterable[tuple[Number, str]]:
        """Yields each number of the texts at its table's scale, with the chunk of text that holds it."""
        for chunk in self._chunks():
            # A figure copied from a table without its scale is no amount of money, but may stand alone.
            for number in scaled(find_numbers(chunk), chunk, as_written=COUNTED):
                yield number, chunk

    def _chunks(self) -> Iterable[str]:
        return (chunk for text in self.texts for chunk in chunks(text))

    @cached_property
    def _flat(self) -> str:
        """Returns all the tokens of the texts in one string, with a space on both sides of each."""
        return " ".join(["", *map(phrase, self._chunks()), ""])

    @cached_property
    def _stems(self) -> set[str]:
        return {stem(word) for word in self.words if word.isalpha()}

    @cached_property
    def _quotations(self) -> set[str]:
        """Returns the tokens of each quotation in the texts, as a phrase."""
        return {phrase(chunk[start:end]) for chunk in self._chunks() for start, end in find_quotations(chunk)}

    @cached_property
    def _initials(self) -> set[str]:
        """Returns the lower-case acronyms that any part of a run of capitalised words could have."""
        found: set[str] = set()
        for run in {run for chunk in self._chunks() for run in re.findall(_RUN, chunk)}:
            words = [word for word in tokens(run) if word != "s"]
            for kept in (words, [word for word in words if word not in FUNCTION_WORDS]):
                letters = "".join(word[0] for word in kept)
                found.update(
                    letters[a:b] for a in range(len(letters)) for b in range(a + 2, len(letters) + 1)
                )
        return found

    @cached_property
    def _amounts(self) -> dict[Decimal, frozenset[str]]:
        """Maps each value in the texts to its units. A value with too many of them agrees with any."""
        found: dict[Decimal, frozenset[str]] = {}
        # A table can hold millions of values, but they share a handful of sets of units.
        shared: dict[frozenset[str], frozenset[str]] = {}
        for value, unit in self._all_amounts():
            units = found.get(value, frozenset())
            if unit not in units and len(units) <= _MOST_UNITS:
                units = units | {unit if len(units) < _MOST_UNITS else ""}
                found[value] = shared.setdefault(units, units)
        return found

    def _all_amounts(self) -> Iterable[Amount]:
        """Yields the amounts of the texts: their numbers, those implied by words such as
        "twice", and years.
        """
        for number, chunk in self._numbers():
            sign = -1 if is_negative(number, chunk) else 1
            # A bare number agrees with any unit, but the 30 of "9:30" or "30 May" is no 30 weeks.
            bare = COUNTED if _is_in_a_date(number, chunk) else ""
            yield from (Amount(sign * value, unit or bare) for value, unit in number.amounts)
        yield from (amount for word, amount in IMPLIED.items() if word in self.words)
        yield from (Amount(Decimal(year)) for years in self._years.values() for year in years if year)

    @cached_property
    def _rates(self) -> dict[Decimal, set[str]]:
        """Maps each value in the texts to the periods that follow it, where "" stands for none."""
        found: dict[Decimal, set[str]] = defaultdict(set)
        for number, _ in self._numbers():
            found[number.amounts[0].value].add(number.per)
        return dict(found)

    @cached_property
    def _digits(self) -> dict[str, set[str]]:
        """Maps the bare digits of each number in the texts to its units."""
        found: dict[str, set[str]] = defaultdict(set)
        for number, chunk in self._numbers():
            found[digits_of(chunk[number.start : number.end])].add(number.amounts[0].unit)
        return dict(found)

    @cached_property
    def _units(self) -> set[str]:
        return {unit for units in set(self._amounts.values()) for unit in units}

    @cached_property
    def _sorted_values(self) -> list[Decimal]:
        return sorted(-value if value < 0 else value for value in self._amounts)

    @cached_property
    def _years(self) -> dict[tuple[int, int], set[int]]:
        """Maps each month and day in the texts to its years, where 0 stands for a missing day or year."""
        found: dict[tuple[int, int], set[int]] = defaultdict(set)
        for chunk in self._chunks():
            for day in possible_days(chunk):
                found[day.month, day.day].add(day.year)
                found[day.month, 0].add(day.year)
        return dict(found)

    @cached_property
    def _times(self) -> set[int]:
        """Returns each time of day in the texts, in minutes since midnight."""
        return {minutes for chunk in self._chunks() for time in find_times(chunk) for minutes in time.minutes}


def _is_in_a_date(number: Number, text: str) -> bool:
    """Tells whether a number is a part of a time, as in "9:30", or the day before a month."""
    if number.end - number.start > len("30th"):
        return False
    before, after = text[max(0, number.start - 10) : number.start], text[number.end : number.end + 10]
    if (before[-1:] == ":" and before[-2:-1].isdigit()) or (after[:1] == ":" and after[1:3].isdigit()):
        return True
    return after[1:].partition(" ")[0].rstrip(".,").lower() in MONTHS
