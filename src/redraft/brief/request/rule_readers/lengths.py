"""Reads limits on the length of the whole text."""

import re
from collections.abc import Iterator

from redraft.brief.request.matching import contains_any
from redraft.brief.request.pasted import MATERIAL
from redraft.brief.request.rule_readers.amounts import AMOUNT, StatedAmount, read_amount
from redraft.brief.request.rule_readers.grammar import END, PARTS, PlainOrder, article_before, order_at
from redraft.brief.request.rule_readers.numbers import NUMBER
from redraft.brief.request.statements import Statement
from redraft.brief.request.verbs import MAKE, RESIZE, SHRINK
from redraft.brief.rules.counts import COUNTERS, WORDS_IN, Count

UNIT = r"word|wd|char(?:acter)?|sentence|para(?:graph)?|bullet(?:ed)?(?:[- ]?(?:point|item))?|line"
UNIT_STEMS = ("word", "wd", "char", "sentence", "para", "bullet", "line")
ADJECTIVES = (
    r"(?:(?:very|short|brief|concise|long|full|complete|clear|simple|plain|tight|crisp|punchy|detailed"
    r"|distinct|separate|key|main|quick|rhyming|well-\w+|total|markdown|catchy|friendly|formal|funny|english"
    r"|small|succinct|numbered),? ){0,3}"
)
COUNTED = rf"{AMOUNT}[- ]?{ADJECTIVES}(?P<unit>{UNIT})(?P<plural>s)?\b(?!')"
_LABELLED = (
    r"\b(?:an? |the |your )?(?P<label>(?:max|maximum|min|minimum|target|total) (?:number of )?|number of )?"
    rf"(?P<unit>{UNIT})s?(?P<kind> count| limit| budget)?(?: (?:in|of|for) (?:your|the) (?:entire )?\w+)?"
    rf"(?::| ?=| of| is| to| at| (?:should|must) be)? (?:in the range of |from )?{AMOUNT}"
    r"(?= ?(?:[.,;)]|$|and |or ))"
)
ENDS = (
    rf"(?: long| in length| (?:in )?total| of (?:text|prose|copy))?(?:{END}| (?:and|but|or|please|pls|only"
    r"|so|as|using|without|incl\w*|because|when|overall|altogether"
    r"|each \w+|of (?:\w+ ){0,3}\d+ \w+|in (?:your|the"
    r"|it|this|english|markdown|all)|(?:is|are|would be|will be) (?:plenty|enough|fine|good|great|ideal))\b)"
)
_TOPIC_FOLLOWS = r"(?: long)? (?:about|on|for|to|that|which|with|in|why|how|what|\w+ing|\w+ed) (?!each|every)"

_Reading = tuple[int, int, str, StatedAmount]


def read_lengths(statement: Statement) -> Iterator[Count]:
    """Reads a statement's limits on the words, characters, sentences, paragraphs, bullets or lines."""
    if not statement.mentions(*UNIT_STEMS):
        return
    for reader in (_counted, _labelled, _resized, _just_one, _as_bullets):
        for start, end, unit, amount in reader(statement):
            if count := count_of(unit, amount, statement.words_at(start, end)):
                yield count


def count_of(unit: str, amount: StatedAmount, origin: str) -> Count | None:
    """Makes a rule of an amount of some unit, unless no text could be meant by it.

    A bare number is exact for sentences, a target for words and a ceiling for characters.
    """
    if amount.bound == "bare" and amount.number >= 7 and unit in {"words", "characters"}:
        amount = amount._replace(bound="about" if unit == "words" else "most")
    low, high = amount.limits()
    people_in_a_story = unit == "characters" and amount.number < 20
    if people_in_a_story or (high is not None and high < max(low, 1)):
        return None
    return Count(unit, low, high, amount.bound == "under", origin=origin)


def unit_of(typed: str) -> str:
    """Returns the unit that a word such as "chars" or "para" stands for."""
    return next((unit for unit in COUNTERS if unit.startswith(typed[:4])), "words")


def _size(unit: str, amount: StatedAmount) -> int:
    """Estimates how many words an amount of words or characters is. For other units it is 0."""
    return int(amount.number * WORDS_IN[unit].usual) if unit in {"words", "characters"} else 0


def _counted(statement: Statement) -> Iterator[_Reading]:
    """Finds lengths such as "under 200 words", "a 120-word note" and "at least 100 and at most 200 words"."""
    text = statement.text
    for found in re.finditer(COUNTED, text):
        amount, extra = read_amount(found, text[found.end() :])
        start, end, unit = found.start(), found.end() + extra, unit_of(found["unit"])
        other = re.search(rf"{AMOUNT},? (?:and|but) $", text[:start])
        other = other or re.compile(rf",? (?:and|but) {AMOUNT}(?={END})").match(text, end)
        other = other if other and other["qualifier"] and found["qualifier"] else None
        start, end = (min(start, other.start()), max(end, other.end())) if other else (start, end)
        names_a_thing = not found["plural"] and (
            extra or re.match(r",? (?!per |each |or |and )\w", text[end:])
        )
        if names_a_thing and (article := article_before(statement, start) if start else 0) is not None:
            is_asked = is_asked_for(statement, article, end, _size(unit, amount))
            meant = amount if is_asked or not start else None
        else:
            meant = _standing_alone(statement, start, end, unit, amount)
        if meant:
            yield start, end, unit, meant
            if other:
                yield start, end, unit, read_amount(other, "")[0]


def is_asked_for(statement: Statement, article: int, end: int, size: int) -> bool:
    """Says whether the noun that a length describes, as in "a 50-word ad", is what is being asked for."""
    order = order_at(statement, article, size=size)
    noun = re.match(r"\W*([\w;]*)", statement.text[end:])
    if not order or order.negated or (order.joint and not order.lead):
        return False
    if order.ends_with("in", "into", "as") or re.search(r"(?:limit|max\w*|cap)$", statement.text[:end]):
        return not order.task or bool(order.lead)
    if noun and re.fullmatch(PARTS, noun[1]) and not statement.is_product(noun[1]):
        return bool(re.search(rf"\b(?:{RESIZE}) .*to $", order.lead))
    asks = rf"(?:^|\b(?:{MAKE}|be|make it|(?:answer|reply|respond) with|(?:{RESIZE}) .*to) )$"
    return not order.task and bool(re.search(asks, order.lead))


def _standing_alone(
    statement: Statement, start: int, end: int, unit: str, amount: StatedAmount
) -> StatedAmount | None:
    """Returns the limit meant by an amount that describes no noun, if it is ordered of the whole text."""
    order = order_at(statement, start, size=_size(unit, amount))
    if not order or not _is_a_length(statement, order, start, end, unit, amount):
        return None
    if order.negated:
        return amount.negated()
    is_ceiling = re.search(
        rf"\b(?:{SHRINK}|down)\b.* (?:to|at|of|is) $|within $", f"{order.task}{order.lead}"
    )
    return amount._replace(bound="most") if is_ceiling and amount.bound == "bare" else amount


def _is_a_length(
    statement: Statement, order: PlainOrder, start: int, end: int, unit: str, amount: StatedAmount
) -> bool:
    """Says whether an amount is the text's length, and not that of the input, a change or one part."""
    after = statement.text[end:]
    if _sizes_something_else(statement, order, start, unit, amount):
        return False
    if unit in {"words", "characters"} and after.startswith(" each"):
        return False
    if re.match(ENDS, after):
        return True
    return bool(re.match(_TOPIC_FOLLOWS, after)) and _holds_before_a_topic(order, after, unit, amount)


def _sizes_something_else(
    statement: Statement, order: PlainOrder, start: int, unit: str, amount: StatedAmount
) -> bool:
    """Recognises the likes of "cut 50 words", "include two sentences" and "this essay (800 words)"."""
    if order.ends_with(*RESIZE.split("|")) and not (amount.is_limit and "keep" in order.lead):
        return True
    if order.ends_with("include", "including", "list") and not (amount.is_floor or unit == "bullets"):
        return True
    if order.lead or amount.bound in {"most", "under"}:
        return False
    if order.task and not amount.is_limit:
        return True
    sized = re.search(rf"\b({MATERIAL}|novel|book) \($", statement.text[:start])
    return bool(sized and not statement.is_product(sized[1]))


def _holds_before_a_topic(order: PlainOrder, after: str, unit: str, amount: StatedAmount) -> bool:
    """Says whether a length that a topic follows is the whole text's, unlike "five words that rhyme"."""
    if unit == "words" and amount.number < 100 and after.startswith((" that", " which", " for", " with")):
        return amount.is_limit or order.ends_with("in", "of")
    is_listed = order.lead.endswith("with ") or (order.joint and not order.lead)
    one_of_several = is_listed and (not amount.is_limit or after.startswith((" about ", " on ", " to ")))
    return not one_of_several or amount.is_floor or unit == "bullets" or _size(unit, amount) >= 100


def _labelled(statement: Statement) -> Iterator[_Reading]:
    """Finds lengths such as "word count: 300" and "a word limit of 200"."""
    if not statement.mentions("s:", "s=", "s =", "number of", " count", " limit", " budget"):
        return
    for found in re.finditer(_LABELLED, statement.text):
        label = f"{found['label'] or ''}{found['kind'] or ''}"
        amount, extra = read_amount(found, statement.text[found.end() :])
        order = order_at(statement, found.start(), size=_size(unit_of(found["unit"]), amount))
        if not order or order.negated or ((order.lead or order.task) and not label):
            continue
        if amount.bound == "bare" and contains_any(order.lead + label, f"max|min|budget|{SHRINK}"):
            amount = amount._replace(bound="least" if "min" in label else "most")
        yield found.start(), found.end() + extra, unit_of(found["unit"]), amount


def _resized(statement: Statement) -> Iterator[_Reading]:
    """Finds lengths such as "cut it from 800 words to 200"."""
    if " from " not in statement.text:
        return
    pattern = rf"from {NUMBER}(?: (?P<unit>{UNIT})s)? (?:down |up )?to {AMOUNT}(?: (?P<last>{UNIT})s)?{END}"
    found = re.search(pattern, statement.text)
    order = found and order_at(statement, found.start(), size=0)
    if found and order and contains_any(order.lead, RESIZE) and (typed := found["last"] or found["unit"]):
        amount = read_amount(found, "")[0]
        shrinks = amount.bound == "bare" and contains_any(order.lead, SHRINK)
        yield found.start(), found.end(), unit_of(typed), amount._replace(bound="most") if shrinks else amount


def _just_one(statement: Statement) -> Iterator[_Reading]:
    """Finds lengths such as "write a paragraph about bees" and "explain it in a sentence or two"."""
    pattern = rf"\ba {ADJECTIVES}(?P<unit>sentence|paragraph)(?P<two> or two)?(?={ENDS}|{_TOPIC_FOLLOWS})"
    if not statement.mentions("sentence", "paragraph"):
        return
    more = r"\b(?:another|second|each|every|then|also|add|and (?:an?|one))\b"
    for found in re.finditer(pattern, statement.text):
        order = order_at(statement, found.start(), size=0)
        if not order or order.negated or re.search(more, statement.text + statement.following.lower()):
            continue
        is_product = statement.is_product(found["unit"]) and re.search(rf"\b{MAKE} $", order.lead)
        is_form = order.ends_with("in", "as", "into") and not order.follows_a_topic
        if is_product or is_form or re.search(rf"\b(?:{SHRINK}) .*to $", order.lead):
            yield (
                found.start(),
                found.end(),
                unit_of(found["unit"]),
                StatedAmount("range", 1, 2 if found["two"] else 1),
            )


def _as_bullets(statement: Statement) -> Iterator[_Reading]:
    """Finds counts such as "list five risks as bullet points" and "a bulleted list of 7 items"."""
    if "bullet" not in statement.text:
        return
    things = r"(?:[a-z-]+ )?(?!(?:word|sentence|paragraph|line|section)s)[a-z]+s\b"
    form = r"(?:as|in|using) (?:bullets|bullet points|a bullet(?:ed)? list)\b"
    for pattern in (
        rf"\b(?:list|name|give(?: me)?|suggest|provide) {AMOUNT} {things}(?:(?! and | each | every )"
        rf"[^,;\d]){{0,60}}? {form}",
        rf"\ba bullet(?:ed|[- ]point)? list (?:of|with) {AMOUNT} (?:items|points)\b",
    ):
        if (found := re.search(pattern, statement.text)) and order_at(statement, found.start(), size=0):
            yield found.start(), found.end(), "bullets", read_amount(found, "")[0]
