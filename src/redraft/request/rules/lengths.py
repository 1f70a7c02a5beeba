"""Reads limits on the length of the whole text."""

import re
from collections.abc import Iterator

from redraft.request.rules.amounts import AMOUNT, Amount, read_amount
from redraft.request.rules.length_context import ARTICLE, FILLER, GROW, SHRINK, before_noun, standing_alone
from redraft.request.rules.numbers import NUMBER, value_of
from redraft.request.statements import MAKE, Statement, asks_for_several
from redraft.rules.counts import COUNTERS, Count

_UNIT = r"(?P<unit>word|char(?:acter)?|sentence|para(?:graph)?|bullet(?:ed)?(?:[- ]?(?:point|item))?|line)"
_ADJECTIVES = (
    r"(?:(?:very|short|brief|concise|long|full|complete|clear|simple|plain|tight|crisp|punchy|detailed"
    r"|distinct|separate|key|main|quick|rhyming|well-\w+|balanced|total|markdown|solid|catchy|engaging"
    r"|compelling|friendly|formal|persuasive|funny|polite|professional|informative|vivid|descriptive"
    r"|cohesive|english|small|succinct|original|creative|actionable|numbered|strong|neutral|warm"
    r"|factual),? ){0,3}"
)
_COUNTED = rf"{AMOUNT}[- ]?{_ADJECTIVES}(?:{_UNIT}(?P<plural>s)?|(?P<items>items|points))\b(?!')"
_LABELLED = (
    rf"\b(?P<label>(?:max|maximum|min|minimum|target|total) (?:number of )?|number of )?{_UNIT}s?"
    r"(?P<kind> count| limit| length| budget)?(?: (?:in|of|for) (?:your|the) (?:entire )?(?:response"
    r"|answer|reply|output))?(?::| ?=| of| is| to| at| (?:should|must) be)? (?:in the range of "
    rf"|from )?{AMOUNT}(?= ?(?:[.,;)]|$|and |or |words))"
)
_FEWEST_CHARACTERS = 20
"""Fewer "characters" than this are people in a story."""


def read_lengths(statements: list[Statement]) -> Iterator[Count]:
    relevant = [each for each in statements if re.search("word|char|sentence|para|bullet|line", each.text)]
    several = bool(relevant) and asks_for_several(statements)
    for statement in relevant:
        for reader in (_counted, _labelled, _resized, _just_one, _second_limit, _as_bullets):
            for start, end, unit, amount in reader(statement):
                low, high = amount.limits()
                large = amount.number >= {"words": 100, "characters": 600}.get(unit, 10**9)
                possible = high is None or high >= max(low, 1)
                cast = unit == "characters" and amount.number < _FEWEST_CHARACTERS
                if not possible or cast or (several and not statement.says_whole(start, end)):
                    continue
                if statement.is_about_whole(start, end, large=large):
                    yield Count(
                        unit, low, high, amount.bound == "under", origin=statement.words_at(start, end)
                    )


_Reading = tuple[int, int, str, Amount]


def _unit(found: re.Match[str]) -> str:
    return next(unit for unit in COUNTERS if unit.startswith((found["unit"] or "bullet")[:4]))


def _counted(statement: Statement) -> Iterator[_Reading]:
    """ "under 200 words", "a 120-word note"."""
    for found in re.finditer(_COUNTED, statement.text):
        before = re.sub(FILLER, "", statement.clause_before(found.start()))
        if found["items"] and not re.search(r"\bbullet(?:ed|[- ]point)? list (?:of|with) $", before):
            continue
        amount, extra = read_amount(found, statement.text[found.end() :])
        start, end, unit = found.start(), found.end() + extra, _unit(found)
        if found["second"] and re.search(rf"(?:{SHRINK}|{GROW}).* from $", before):
            before, amount = before.removesuffix("from ") + "to ", Amount("bare", value_of(found["second"]))
        article = re.search(ARTICLE, statement.text[:start])
        if article and not found["plural"] and (extra or re.match(r",? \w", statement.text[end:])):
            meant = before_noun(statement, article, statement.text[end:], amount)
        elif found["plural"] or found["items"] or amount.number == 1 or amount.bound != "bare" or not start:
            meant = standing_alone(statement, unit, start, before, statement.text[end:], amount)
        else:
            meant = amount if re.search(rf"\b{MAKE} $", before) and unit != "lines" else None
        if meant:
            yield start, end, unit, _settled(meant, unit)


def _settled(amount: Amount, unit: str) -> Amount:
    """A bare number is exact for sentences, a target for words and a ceiling for characters."""
    if amount.bound != "bare" or amount.number < 7:
        return amount
    if unit == "characters":
        return amount._replace(bound="most")
    return amount._replace(bound="about") if unit == "words" else amount


def _labelled(statement: Statement) -> Iterator[_Reading]:
    """ "Word count: 300", "a word limit of 200"."""
    if not re.search(r"s:|s ?=|number of| (?:count|limit|length|budget)", statement.text):
        return
    for found in re.finditer(_LABELLED, statement.text):
        label = f"{found['label'] or ''}{found['kind'] or ''}"
        before = statement.clause_before(found.start())
        describes = re.search(r"\b(?:current|original|its|average|has|had|my)\b", before)
        if describes or (before and not label) or (found["kind"] == " length" and found["unit"] != "word"):
            continue
        amount, extra = read_amount(found, statement.text[found.end() :])
        if amount.bound == "bare" and re.search(rf"max|limit|budget|{SHRINK}", before + label):
            amount = amount._replace(bound="most")
        elif amount.bound == "bare" and "min" in label:
            amount = amount._replace(bound="least")
        if not statement.text.startswith(" words", found.end()):
            yield found.start(), found.end() + extra, _unit(found), _settled(amount, _unit(found))


def _resized(statement: Statement) -> Iterator[_Reading]:
    """ "Cut it from 800 words to 200": the second number has no unit of its own."""
    if " to " not in statement.text or not re.search(r"from|down to", statement.text):
        return
    pattern = rf"{_UNIT}s\b[^.]{{0,40}}? to {AMOUNT}(?=\W*$|[,;] )"
    if (found := re.search(pattern, statement.text)) and re.search(f"{SHRINK}|{GROW}", statement.text):
        amount, _ = read_amount(found, "")
        if amount.bound == "bare" and re.search(SHRINK, statement.text):
            amount = amount._replace(bound="most")
        yield (
            statement.text.rfind(" to ", 0, found.start("first")) + 1,
            found.end(),
            _unit(found),
            _settled(amount, _unit(found)),
        )


def _just_one(statement: Statement) -> Iterator[_Reading]:
    """ "Write a paragraph about bees", "explain it in a sentence or two"."""
    pattern = (
        rf"\ba {_ADJECTIVES}(?P<unit>sentence|paragraph)(?P<two> or two)?\b(?![-']| (?:for|on|about) "
        r"(?:each|every)| per| each| at a)"
    )
    for found in re.finditer(pattern, statement.text):
        before = re.sub(FILLER, "", statement.clause_before(found.start()))
        first_order = statement.is_product(found["unit"]) and re.search(rf"\b{MAKE} $", before)
        form = re.search(
            r"\b(?:summari[sz]e|sum|explain|describe|answer|reply|rewrite|say|tell)\b.* (?:in|as|into) $",
            before,
        )
        more = re.search(
            r"\b(?:another|second|each|every|then|also|add|and (?:an?|one))\b",
            statement.text + statement.following.lower(),
        )
        if (first_order or form) and not more and not statement.is_negated(found.start()):
            yield found.start(), found.end(), _unit(found), Amount("range", 1, 2 if found["two"] else 1)


def _second_limit(statement: Statement) -> Iterator[_Reading]:
    """ "At least 100 and at most 200 words": one of the two limits has no unit of its own."""
    if not re.search(
        r"(?:least|than|min\w*|most|max\w*|over|under) (?:of )?\S+(?: \w+)?,? (?:and|but) ", statement.text
    ):
        return
    for found in re.finditer(AMOUNT, statement.text):
        before, after = statement.text[: found.start()], statement.text[found.end() :]
        unit = re.match(rf",? (?:and|but) (?:\w+ ){{1,3}}{NUMBER} {_UNIT}s\b(?! each| per)", after)
        if not unit and re.match(r"\W*$|[,;]", after):
            unit = re.search(rf"{_UNIT}s,? (?:and|but) $", before)
        amount, _ = read_amount(found, "")
        if (
            unit
            and amount.bound in {"most", "least", "under", "over"}
            and not statement.is_negated(found.start())
        ):
            yield found.start(), found.end(), _unit(unit), amount


def _as_bullets(statement: Statement) -> Iterator[_Reading]:
    """ "List five risks as bullet points"."""
    if "bullet" not in statement.text:
        return
    things = r"(?:[a-z-]+ )?(?!(?:word|sentence|paragraph|line|section)s)[a-z]+s\b"
    form = r"(?:as|in|using) (?:bullets|bullet points|a bullet(?:ed)? list)\b"
    listed = (
        rf"\b(?:list|name|give(?: me)?|suggest|provide) {AMOUNT} {things}(?:(?! and | each "
        rf"| every )[^,;\d]){{0,60}}? {form}"
    )
    if found := re.search(listed, statement.text):
        yield found.start(), found.end(), "bullets", read_amount(found, "")[0]
