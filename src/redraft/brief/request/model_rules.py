"""What a model made of the instructions that the grammar left. It is believed only as far as it can quote."""

import re
from collections.abc import Iterable, Sequence

from redraft.brief.request.checklist import Instruction, follow
from redraft.brief.request.foreign import numbers_in
from redraft.brief.request.rule_readers.amounts import StatedAmount
from redraft.brief.request.rule_readers.lengths import count_of
from redraft.brief.rules.base import Rule
from redraft.brief.rules.counts import COUNTERS
from redraft.brief.rules.formats import Json
from redraft.brief.rules.layout import Layout
from redraft.brief.rules.parts import PARTS, PartCount
from redraft.core.task import Reading
from redraft.text.document.vocabulary import bare_words

UNITS = (*COUNTERS, "json", "table", "numbered list")
SCOPES = ("text", *PARTS)
_BOUNDS = {
    "at most": StatedAmount("most", 0),
    "fewer than": StatedAmount("under", 0),
    "at least": StatedAmount("least", 0),
    "more than": StatedAmount("over", 0),
    "about": StatedAmount("about", 0),
    "between": StatedAmount("range", 0),
    "plain": StatedAmount("bare", 0),
}
BOUNDS = tuple(_BOUNDS)
_NAMES = {"json": "json", "table": "tab|табли|表|표", "numbered list": r"n[uú]m|[hн]ум|番号|编号|번호"}


def verified(said: Iterable[Reading], instructions: Sequence[Instruction]) -> tuple[Reading, ...]:
    """Keeps the readings whose words stand in an instruction, and whose numbers stand in those words."""
    kept = []
    for reading in said:
        pattern = r"\s+".join(map(re.escape, reading.quote.strip(" .\"'“”«»").split()))
        # "50 words" must not be found in "150 words" or "1,050 words".
        whole = rf"(?i)(?<!\d)(?<!\d[.,]){pattern}(?![.,]?\d)"
        places = (re.search(whole, each.words) for each in instructions if each.countable and pattern)
        if found := next(filter(None, places), None):
            reading = reading._with(quote=found[0])
            if _is_in_its_quote(reading) and rule_of(reading):
                kept.append(reading)
    return tuple(dict.fromkeys(kept))


def rule_of(reading: Reading) -> Rule | None:
    """Makes a rule of a model's reading of an instruction, if its unit, bound and scope fit together."""
    origin, numbers = reading.quote, sorted(reading.numbers)
    if reading.unit == "json":
        return Json(origin=origin)
    if reading.unit in {"table", "numbered list"}:
        return Layout("table" if reading.unit == "table" else "numbered list", origin=origin)
    is_known = reading.unit in COUNTERS and reading.bound in _BOUNDS and reading.scope in SCOPES
    if not is_known or len(numbers) != (2 if reading.bound == "between" else 1):
        return None
    count = count_of(
        reading.unit, _BOUNDS[reading.bound]._replace(number=numbers[0], upper=numbers[-1]), origin
    )
    if count is None or reading.scope == "text":
        return count
    return None if reading.unit == f"{reading.scope}s" else PartCount(reading.scope, count, origin=origin)


def left_by(rules: Sequence[Rule], instructions: Sequence[Instruction]) -> list[Instruction]:
    """Returns the instructions without those that the rules quote. What one goes on to say stays."""
    left = []
    for instruction in instructions:
        quotes = [rule.origin for rule in rules if rule.origin and rule.origin in instruction.words]
        if not quotes:
            left.append(instruction)
            continue
        pieces = [
            piece.strip(" ,;:") for piece in re.split("|".join(map(re.escape, quotes)), instruction.words)
        ]
        left += [follow(piece) for piece in pieces[:-1] if numbers_in(piece) - {1}]
        left += [follow(last) for last in pieces[-1:] if " " in last or numbers_in(last) - {1}]
    return left


def _is_in_its_quote(reading: Reading) -> bool:
    """Says whether the words that a reading quotes really name its format, or hold its numbers."""
    if reading.unit in _NAMES:
        return bool(re.search(_NAMES[reading.unit], reading.quote, re.I))
    has_a_unit = not all(word.isdecimal() for word in bare_words(reading.quote))
    return has_a_unit and numbers_in(reading.quote).issuperset(reading.numbers)
