"""Tells from the words around an amount whether it is a length that the text must have.

A number beside a unit is often something else: the size of the input, of a change, or the subject itself.
So an amount counts only where the words on both sides of it are known to ask for a length.
"""

import re

from redraft.request.pasted import MATERIAL
from redraft.request.rules.amounts import Amount
from redraft.request.statements import MAKE, Statement, is_part

SHRINK = (
    r"\b(?:cut|trim|shorten|reduce|condense|compress|tighten|shrink|boil|pare|edit|down|limit|keep|kept"
    r"|restrict|cap|stick|confine|hold)"
)
GROW = (
    r"\b(?:expand|extend|lengthen|grow|increase|stretch|bring|get|flesh|summari[sz]e|rewrite|convert|change)"
)
FILLER = r"(?:(?:only|just|strictly|please|ideally|preferably|a total of|somewhere|well|all|also|say) )*$"
_PREPOSITION = (
    r"\b(?:in|into|as|with|of|using|across|containing|having|spanning|(?:aim|go|shoot)(?:ing)? for) $"
)
_VERB = (
    rf"\b(?:{MAKE}|use|do|contains?|have|has|spans?|runs?|target|(?:make|keep) (?:it|this"
    r"|(?:the|your) \w+)) $"
)
_SAYS_WHAT_IS = r"\b(?:is|are|has|contains|runs|it's|that's) (?:to |at )?$"
_SAYS_WHAT_MUST_BE = r"\b(?:sure|ensure|that|so|limit|length|count|maximum|minimum|target|budget|cap|goal)\b"
_CHANGE_OR_INPUT = (
    r"\b(?:add|adding|append|insert|remove|delete|drop|cut(?: out)?|trim|lose|save|shave|change|replace|by"
    r"|first|last|final|next|another|extra|top|same|these|those|this|the|my|our|his|her|their|was|were"
    r"|been|from|than|currently|already|now|worth|after|before|followed by|plus|highlight|bold|quote|pick"
    r"|choose|list|name|find|anything|(?:end|start|begin|open|clos|finish|conclud)\w* (?:\w+ ){0,2}with) $"
    r"|^(?:i|we)(?:'ve|'m| have| had| wrote| am| got| read) (?:\S+ ){0,3}$|\b(?:add|append|insert)\b"
    r"|\bwhich (?:is|has|runs)\b"
)
_NOT_A_LENGTH = (
    r"(?: long| in length)?,? (?:each(?! (?:with|of|under|no|at|about|start|begin|end|contain|cover|\w+ing"
    r"|on))|apiece|per|a (?:day|week|minute|page|piece)|(?:for|on|in|about|under|to|describing|covering) "
    r"(?:each|every))\b|/| (?:shorter|longer|more|less|fewer|too|off|out of|ago|later|earlier|apart"
    r"|from (?!the (?:point|persp)))| of (?!text|prose|copy|verse|poetry|free verse|plain|your own|advice"
    r"|feedback|\d|about|around|at |no |under)| (?:in|with|that (?:are|is) in) (?:all[- ])?(?:caps|capital"
    r"|upper|bold|italic)| at (?:the (?:end|start|top)|a time)| to (?:add|the end|the start)| (?:is|are"
    r"|was|were|isn't|would|will) (?!be (?:great|good|fine|ideal|perfect)|good|ideal|fine|enough|plenty"
    r"|the (?:limit|max))"
)
_SIZE_OF_THE_SUBJECT = (
    r"\b(?:about|on) .*(?:,|\bwith|\bwrote) an? (?:\w+ )?(?!length|limit|total|count|max|min|range|target"
    r"|budget|cap)\w+(?<!length)(?<!count)(?<!limit) of $"
    rf"|\bfor an? (?:\w+ )?{MATERIAL} of $|(?:^|: |\b(?:of|on|about|why) ){MATERIAL}(?<=[^s]s) $"
    r"|\b(?:raised|increased|lowered|reduced|changed) (?:the|our|its) (?:\w+ ){1,2}to $"
)
_ENDS_AMOUNT = r" ?(?:[.,;:!?)]|$)| (?:long|or|total|in total|please|and|but|only|max|maximum)\b"
_SUBJECT_FOLLOWS = r" (?:about|on|to|in (?:your|the)|(?!start|begin|end|rhym|contain|mean|relat)\w+ing)"
_TIGHT_NEGATION = (
    r"(?:\b(?:not|never|cannot|dont|avoid|without|nothing|refrain from)|n't) (?:(?:be|being|go|going|use"
    r"|using|write|writing|run|have|contain|make it|take|include|any|to|ever) ){0,3}$"
)
ARTICLE = (
    r"\b(an?|the|one) (?:(?!(?:an?|the|in|into|as|of|to|on|for|with|and|that|is|be|under"
    r"|about) )[\w-]+,? ){0,3}$"
)
_ASKS_FOR = rf"\b(?:{MAKE}|be|make (?:it|this)|(?:looking|ask|aim) for|(?:answer|reply|respond) with) $"
_LIMIT_APPLIES = r"(?:^|\b(?:to|within|under|with|is|there's|have|respect|mind) )$"


def before_noun(statement: Statement, article: re.Match[str], after: str, amount: Amount) -> Amount | None:
    """A length that describes a noun counts when that noun is what is being asked for."""
    lead = statement.clause_before(article.start())
    if amount.bound in {"most", "least"} and re.search(_LIMIT_APPLIES, lead):
        return None if re.search(r"\b(?:about|history|change)", lead) else amount
    if article[1] == "the" or re.search(_TIGHT_NEGATION, lead):
        return None
    if re.search(r"\b(?:in|into|as) $", lead):
        return None if re.search(r"\b(?:errors?|mistakes?|find|what|go(?:es)?|put)\b", lead) else amount
    if lead.endswith("to "):
        return amount if re.search(f"{SHRINK}|{GROW}", lead) else None
    noun = re.match(r"\W*([\w;]*)", after)
    if noun and is_part(noun[1]) and not statement.is_product(noun[1]):
        return None
    return amount if not article.start() or re.search(_ASKS_FOR, lead) else None


def standing_alone(
    statement: Statement, unit: str, start: int, before: str, after: str, amount: Amount
) -> Amount | None:
    if re.match(_NOT_A_LENGTH, after) or _describes_something_else(statement, unit, start, before, amount):
        return None
    if re.search(r"^with $|\b(?:spend|devote|dedicate) $", before) and re.match(
        r" (?:on|about|for|to) ", after
    ):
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
        if re.search(SHRINK, before) or re.search(SHRINK, statement.text[:start]):
            return amount._replace(bound="most") if amount.bound == "bare" else amount
        return amount if re.search(GROW, before) or amount.bound != "bare" else None
    leads = rf"^$|{_PREPOSITION}|{_VERB}|\b(?:be|is|it|that's) $" + (
        r"|\b(?:include|list) $" * (unit == "bullets")
    )
    unambiguous = amount.bound != "bare" and unit != "lines" and re.match(_ENDS_AMOUNT, after)
    return amount if re.search(leads, before) or unambiguous else None


def _describes_something_else(
    statement: Statement, unit: str, start: int, before: str, amount: Amount
) -> bool:
    """The amount is the size of the input, of a change to it, or of each item in a list."""
    earlier = statement.text[:start]
    is_bullets = unit == "bullets"
    lead = re.sub(r"\blist $", "", before) if is_bullets else before
    if re.search(_CHANGE_OR_INPUT, lead) and not re.search(r"\b(?:keep|make|get|summari[sz]e) this $", lead):
        return True
    # What is included may be a part, but the least that a part has, the whole has too.
    certain = is_bullets or amount.bound in {"least", "over"} or re.search(r"\b(?:should|must)\b", before)
    if re.search(r"\binclud\w+ $", before) and not certain:
        return True
    if re.search(r"\b(?:novel|book|thesis|manuscript|dissertation) (?:of |\()$", earlier):
        return True
    if re.search(_SIZE_OF_THE_SUBJECT, earlier):
        return True
    if before.endswith("'s ") and not before.endswith(("it's ", "that's ")):
        return True
    if re.search(_SAYS_WHAT_IS, before) and not re.search(_SAYS_WHAT_MUST_BE, earlier):
        return True
    if amount.bound not in {"most", "under"} and re.search(
        rf"\b(?:this|my|attached|following|summari[sz]e (?:an?|the)) (?:\w+ )?{MATERIAL} (?:of |\("
        r"|that is )$",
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
