"""Reads limits on the length of the whole text.

A number beside a unit is often something else: the size of the input, of one part, or the subject itself.
So an amount counts only where the words on both sides of it are known to ask for a length.
"""

import re
from collections.abc import Iterator

from redraft.checks.brief.amounts import AMOUNT, Amount, read_amount
from redraft.checks.brief.numbers import NUMBER, value_of
from redraft.checks.brief.pasted import MATERIAL
from redraft.checks.brief.statements import MAKE, Statement, asks_for_several, is_part
from redraft.checks.rules.counts import COUNTERS, Count

_UNIT = r"(?P<unit>word|char(?:acter)?|sentence|para(?:graph)?|bullet(?:ed)?(?:[- ]?(?:point|item))?|line)"
_ADJECTIVES = (
    r"(?:(?:very|short|brief|concise|long|full|complete|clear|simple|plain|tight|crisp|punchy|detailed|distinct"
    r"|separate|key|main|quick|rhyming|well-\w+|balanced|total|markdown|solid|catchy|engaging|compelling"
    r"|friendly|formal|persuasive|funny|polite|professional|informative|vivid|descriptive|cohesive|english"
    r"|small|succinct|original|creative|actionable|numbered|strong|neutral|warm|factual),? ){0,3}"
)
_COUNTED = rf"{AMOUNT}[- ]?{_ADJECTIVES}(?:{_UNIT}(?P<plural>s)?|(?P<items>items|points))\b(?!')"
_LABELLED = (
    rf"\b(?P<label>(?:max|maximum|min|minimum|target|total) (?:number of )?|number of )?{_UNIT}s?"
    r"(?P<kind> count| limit| length| budget)?(?::| ?=| of| is| to| at| (?:should|must) be)? "
    rf"(?:in the range of |from )?{AMOUNT}(?= ?(?:[.,;)]|$|and |or |words))"
)
_SHRINK = r"\b(?:cut|trim|shorten|reduce|condense|compress|tighten|shrink|boil|pare|edit|down|limit|keep|kept|restrict|cap|stick|confine|hold)"
_GROW = (
    r"\b(?:expand|extend|lengthen|grow|increase|stretch|bring|get|flesh|summari[sz]e|rewrite|convert|change)"
)
_FILLER = r"(?:(?:only|just|strictly|please|ideally|preferably|a total of|somewhere|well|all|also|say) )*$"
_PREPOSITION = (
    r"\b(?:in|into|as|with|of|using|across|containing|having|spanning|(?:aim|go|shoot)(?:ing)? for) $"
)
_VERB = rf"\b(?:{MAKE}|use|do|contains?|have|has|spans?|runs?|target|(?:make|keep) (?:it|this|(?:the|your) \w+)) $"
_SAYS_WHAT_IS = r"\b(?:is|are|has|contains|runs|it's|that's) (?:to |at )?$"
_SAYS_WHAT_MUST_BE = r"\b(?:sure|ensure|that|so|limit|length|count|maximum|minimum|target|budget|cap|goal)\b"
_CHANGE_OR_INPUT = (
    r"\b(?:add|adding|append|insert|remove|delete|drop|cut(?: out)?|trim|lose|save|shave|change|replace|by|first"
    r"|last|final|next|another|extra|top|same|these|those|this|the|my|our|his|her|their|was|were|been|from|than"
    r"|currently|already|now|worth|after|before|followed by|plus|highlight|bold|quote|pick|choose|list|name|find"
    r"|anything|(?:end|start|begin|open|clos|finish|conclud)\w* (?:\w+ ){0,2}with) $"
    r"|^(?:i|we)(?:'ve|'m| have| had| wrote| am| got| read)\b|\b(?:add|append|insert)\b|\bwhich (?:is|has|runs)\b"
)
_NOT_A_LENGTH = (
    r"(?: long| in length)?,? (?:each(?! (?:with|of|under|no|at|about|start|begin|end|contain|cover|\w+ing|on))"
    r"|apiece|per|a (?:day|week|minute|page|piece)|(?:for|on|in|about|under|to|describing|covering) (?:each|every))\b"
    r"|/| (?:shorter|longer|more|less|fewer|too|off|out of|ago|later|earlier|apart|from (?!the (?:point|persp)))"
    r"| of (?!text|prose|copy|verse|poetry|free verse|plain|your own|advice|feedback|\d|about|around|at |no |under)"
    r"| (?:in|with|that (?:are|is) in) (?:all[- ])?(?:caps|capital|upper|bold|italic)| at (?:the (?:end|start|top)|a time)"
    r"| to (?:add|the end|the start)| (?:is|are|was|were|isn't|would|will) (?!fine|enough|plenty|the (?:limit|max))"
)
_ENDS_AMOUNT = r" ?(?:[.,;:!?)]|$)| (?:long|or|total|in total|please|and|but|only|max|maximum)\b"
_SUBJECT_FOLLOWS = r" (?:about|on|to|in (?:your|the)|(?!start|begin|end|rhym|contain|mean|relat)\w+ing)"
_TIGHT_NEGATION = (
    r"(?:\b(?:not|never|cannot|dont|avoid|without|nothing|refrain from)|n't) "
    r"(?:(?:be|being|go|going|use|using|write|writing|run|have|contain|make it|take|include|any|to|ever) ){0,3}$"
)
_FEWEST_CHARACTERS = 20
"""Fewer "characters" than this are people in a story."""


def read_lengths(statements: list[Statement]) -> Iterator[Count]:
    relevant = [each for each in statements if re.search("word|char|sentence|para|bullet|line", each.text)]
    several = bool(relevant) and asks_for_several(statements)
    for statement in relevant:
        for reader in (_counted, _labelled, _resized, _just_one, _second_limit):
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
        before = re.sub(_FILLER, "", statement.clause_before(found.start()))
        if found["items"] and not re.search(r"\bbullet(?:ed|[- ]point)? list (?:of|with) $", before):
            continue
        amount, extra = read_amount(found, statement.text[found.end() :])
        start, end, unit = found.start(), found.end() + extra, _unit(found)
        if found["second"] and re.search(rf"(?:{_SHRINK}|{_GROW}).* from $", before):
            before, amount = before.removesuffix("from ") + "to ", Amount("bare", value_of(found["second"]))
        if not found["plural"] and re.search(rf"\b(?:an?|the|one|strict|hard) {_ADJECTIVES}$", before):
            meant = _before_noun(statement, before, statement.text[end:], amount)
        elif found["plural"] or found["items"] or amount.number == 1 or amount.bound != "bare" or not start:
            meant = _standing_alone(statement, found, before, statement.text[end:], amount)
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


def _before_noun(statement: Statement, before: str, after: str, amount: Amount) -> Amount | None:
    lead = re.sub(rf"(?:(?:an?|the|one) )?(?:strict |hard )?{_ADJECTIVES}$", "", before)
    if amount.bound in {"most", "least"} and re.search(
        r"(?:^|\b(?:to|within|under|with|is|there's|have|respect|mind) )$", lead
    ):
        return None if re.search(r"\b(?:twitter|about|history|change)", lead) else amount
    if re.search(r"\bthe \S* ?$", before) or re.search(_TIGHT_NEGATION, lead):
        return None
    if re.search(r"\b(?:in|into|as) $", lead):
        return None if re.search(r"\b(?:errors?|mistakes?|find|what|go(?:es)?|put)\b", lead) else amount
    if lead.endswith("to "):
        return amount if re.search(f"{_SHRINK}|{_GROW}", lead) else None
    asked = re.search(
        rf"(?:\b{MAKE}|\b(?:be|make (?:it|this)|(?:looking|ask|aim) for|(?:answer|reply|respond) with)) $",
        lead,
    )
    noun = next((word for word in re.findall(r"[\w;]+", after)[:2] if is_part(word)), None)
    if noun and not statement.is_product(noun) and not re.match(r"\W*\w+ (?:for|on|of|with)\b", after):
        return None
    if noun and not statement.is_product(noun) and re.match(rf"\W*{noun}", after):
        return None
    return amount if asked or (not lead and statement.text.startswith(before)) else None


def _standing_alone(
    statement: Statement, found: re.Match[str], before: str, after: str, amount: Amount
) -> Amount | None:
    unit = _unit(found)
    if re.match(_NOT_A_LENGTH, after) or _describes_something_else(statement, found, before, amount):
        return None
    if unit == "words" and _asks_for_vocabulary(before, after, amount):
        return None
    if re.search(_TIGHT_NEGATION, before) or re.search(
        r"(?:n't|\bnot|\bnever|\bno circum\w+) .*(?<! in)(?<! of) $", before
    ):
        return amount.negated()
    if amount.bound not in {"bare", "exactly", "about", "range"}:
        return None if amount.bound == "over" and re.search(r"\bno(?:ne|thing|body)?\b", before) else amount
    if re.search(r"\b(?:to|at) $", before):
        if re.search(_SHRINK, before) or re.search(_SHRINK, statement.text[: found.start()]):
            return amount._replace(bound="most") if amount.bound == "bare" else amount
        return amount if re.search(_GROW, before) or amount.bound != "bare" else None
    leads = rf"^$|{_PREPOSITION}|{_VERB}|\b(?:be|is|it|that's) $" + (
        r"|\b(?:include|list) $" * (unit == "bullets")
    )
    unambiguous = amount.bound != "bare" and unit != "lines" and re.match(_ENDS_AMOUNT, after)
    return amount if re.search(leads, before) or unambiguous else None


def _describes_something_else(
    statement: Statement, found: re.Match[str], before: str, amount: Amount
) -> bool:
    """The amount is the size of the input, of a change to it, or of each item in a list."""
    earlier = statement.text[: found.start()]
    is_bullets = _unit(found) == "bullets"
    lead = re.sub(r"\blist $", "", before) if is_bullets else before
    if re.search(_CHANGE_OR_INPUT, lead) and not re.search(r"\b(?:keep|make|get|summari[sz]e) this $", lead):
        return True
    if (
        re.search(r"\binclud\w+ $", before)
        and not is_bullets
        and not re.search(r"\b(?:should|must)\b|n't|not", before)
    ):
        return True
    if before.endswith("'s ") and not before.endswith(("it's ", "that's ")):
        return True
    if re.search(_SAYS_WHAT_IS, before) and not re.search(_SAYS_WHAT_MUST_BE, earlier):
        return True
    if amount.bound not in {"most", "under"} and re.search(
        rf"\b(?:this|my|attached|following|summari[sz]e (?:an?|the)) (?:\w+ )?{MATERIAL} (?:of |\(|that is )$",
        earlier,
    ):
        return True
    items = (
        r"\b(?:bullet|point|sentence|paragraph|line|item|section|stanza|verse|tip|step|idea|question|reason)s"
    )
    return bool(re.search(rf"{items} (?:of |with |that are |\(|(?:should|must) (?:be|have) )?$", earlier))


def _asks_for_vocabulary(before: str, after: str, amount: Amount) -> bool:
    """ "Give me 30 words for snow" asks for those words, not for a text of that length."""
    if re.match(_ENDS_AMOUNT, after):
        return amount.number < 20 and bool(re.search(r"\b(?:list of|give me|suggest|about) $", before))
    if re.search(r"\b(?:list|glossary|set) (?:of|with) $", before):
        return True
    if re.search(_VERB, before) or re.search(r"\b(?:using|with) $", before):
        small = amount.number < 20 and amount.bound not in {"most", "under"}
        return small or not (re.match(_SUBJECT_FOLLOWS, after) or amount.number >= 100)
    return amount.number < 20 and bool(re.match(r" (?:that|which|you|i|every)\b", after))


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
        if amount.bound == "bare" and re.search(rf"max|limit|budget|{_SHRINK}", before + label):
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
    if (found := re.search(pattern, statement.text)) and re.search(f"{_SHRINK}|{_GROW}", statement.text):
        amount, _ = read_amount(found, "")
        if amount.bound == "bare" and re.search(_SHRINK, statement.text):
            amount = amount._replace(bound="most")
        yield (
            statement.text.rfind(" to ", 0, found.start("first")) + 1,
            found.end(),
            _unit(found),
            _settled(amount, _unit(found)),
        )


def _just_one(statement: Statement) -> Iterator[_Reading]:
    """ "Write a paragraph about bees", "explain it in a sentence or two"."""
    pattern = rf"\ba {_ADJECTIVES}(?P<unit>sentence|paragraph)(?P<two> or two)?\b(?![-']| (?:for|on|about) (?:each|every)| per| each| at a)"
    for found in re.finditer(pattern, statement.text):
        before = re.sub(_FILLER, "", statement.clause_before(found.start()))
        first_order = statement.is_product(found["unit"]) and re.search(rf"\b{MAKE} $", before)
        form = re.search(
            r"\b(?:summari[sz]e|sum|explain|describe|answer|reply|rewrite|say|tell)\b.* (?:in|as|into) $",
            before,
        )
        more = re.search(
            r"\b(?:another|second|then|also|add|and (?:an?|one))\b",
            statement.text + statement.following.lower(),
        )
        if (first_order or form) and not more and not statement.is_negated(found.start()):
            yield found.start(), found.end(), _unit(found), Amount("range", 1, 2 if found["two"] else 1)


def _second_limit(statement: Statement) -> Iterator[_Reading]:
    """ "At least 100 and at most 200 words": one of the two limits has no unit of its own."""
    if not re.search(
        r"(?:least|than|min\w*|most|max\w*|over|under) \S+(?: \w+)?,? (?:and|but) ", statement.text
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
