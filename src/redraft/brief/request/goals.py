"""What a request wants done, and what form of text it wants. Each value is the words that show it."""

import re
from enum import Enum

from redraft.brief.request.matching import has_word, says
from redraft.brief.request.orders import ADD, asks, orders

LANGUAGES = (
    r"french|spanish|german|italian|portuguese|dutch|polish|russian|chinese|japanese|korean|arabic|hindi"
    r"|turkish|swedish"
)
_NEW_MATTER = (
    r"examples?|facts?|evidence|citations?|references?|sources?|stud(?:y|ies)|research|anecdotes?|scenes?"
)
_WHOLE = (
    r"it|this|(?:the|my|our) (?:whole )?(?:text|draft|doc\w*|article|post|page|readme|guide|report|essay"
    r"|e-?mail|letter|policy|length)"
)
_TINY = r"haiku|headline|title|tagline|slogan|one-liner|caption|subject line|yes or no|name for|tl;?dr"


class Goal(Enum):
    """A goal is something that a request wants done. Its value is the pattern of words that shows it."""

    ADD = (
        r"\b(?:continue|finish|complete) (?:the|this|my|it|writing)\b|\b(?:fact[- ]?check|fictionali[sz]e)"
        r"|\b(?:fix|correct|update)\b.{0,20}\b(?:fact|outdated|inaccura)"
    )
    """It asks for new matter, which the draft cannot support."""
    RECAST = (
        r"\bsummari[sz]e|\btl;?dr\b|\bplain text\b|\bfrom scratch\b"
        r"|\b(?:much|far|drastically) (?:shorter|shorten)"
        r"|\b(?:in|by|to) (?:half|a third|a quarter)\b|\bhalve\b|\b(?:into|as|to|write|give me) (?:an?|one) "
        r"(?:[\w-]+ ){0,2}(?:summary|abstract|tweet|thread|poem|haiku|song|outline|headline|blurb|teaser"
        r"|speech|email|sentence|paragraph|(?:linkedin|social|media) post)\b(?<!to a paragraph)"
    )
    """It asks for another kind of text, such as a summary or a tweet."""
    TRANSLATE = (
        rf"\btranslat|\btradu[ciz]|übersetz|\binto (?:english|{LANGUAGES})\b"
        # Not "to polish my email", nor "in French schools".
        rf"|\b(?:in|to) (?:{LANGUAGES})(?= ?(?:[^\w\s]|$)| (?:please|pls|for|only|instead|with|using|and)\b)"
    )
    SHORTEN = (
        r"\b(?:shorten|condense|trim|abridge|compress|cut|reduce|boil|distil+)"
        rf"(?:\W*$| (?:{_WHOLE}|down|to|by|and)\b)|^\W*(?:shorter|too long)\b"
        rf"|\b(?:make|get) (?:{_WHOLE})(?: \w+){{0,3}} (?:shorter|briefer)\b"
        r"|\b(?:shorter|condensed|abridged|short) version\b"
    )
    """It shortens the text as a whole, so that sections of it may go."""
    CUT = (
        r"short(?:en|er)|cut|trim|condens|tighten|concise|brief|compress|reduc|distil|boil|extract"
        r"|remov|delet"
    )
    SELECT = r"only|just"
    RESTRUCTURE = rf"summar|list|{_TINY}"
    REORDER = (
        r"re-?(?:order|arrang|structur|organi[sz])|mov(?:e|ing)\b|swap\b|sort\b|merge\b|combine\b|order of"
        r"|(?:lead|open|start|begin|end) with|put\b.{1,60}\b(?:first|last|top|end|before|after)\b"
        r"|duplicat|repetiti"
    )
    """It asks for work that no one passage can do."""
    PROOFREAD = (
        r"proof-?read|copy-?edit|typos?\b|spell(?:ing|-? ?check)|misspel|grammar|punctuation"
        r"|orthograph|ortograf|rechtschreib|tippfehler"
        r"|(?:fix|correct) (?:the |any |all |my )*(?:mistakes|errors)"
    )
    RESTYLE_ONLY = (
        r"^(?:please )?(?:make (?:it|this) (?:more \w+|\w+er)|tighten|polish|improve|edit)(?: this| it)?\W*$"
    )
    RETELL = (
        r"like i(?:'m|’m| am)|eli5|metaphor|analogy|allegory|fable|riddle|(?:a|for) (?:child|kid)"
        r"|different|instead|another|replace|something|anything|random"
    )


class Form(Enum):
    """A form is a kind of text that a request wants. Its value is the pattern of words that shows it."""

    VERSE = r"poem|haiku|verse|lyric|song|refrain|chorus|villanelle|pantoum|ballad|lullaby"
    FICTION = r"story|joke|riddle|slogan|tagline"
    TINY = rf"^(?:\w+ ){{0,5}}(?:{_TINY})"
    FOREIGN = (
        rf"{Goal.TRANSLATE.value}|language|(?:in|into|to) (?:\w+(?:ish|ese|ian|ean)|greek|thai|latin|urdu"
        r"|czech|hebrew|bengali|swahili|tamil|welsh|mandarin|farsi|emojis?)\b"
    )
    CHAT = r"tweet|text (?:message|to)\b|sms|slack|whatsapp|caption|casual"
    LETTER = r"(?:reply|respond|message|e-?mail|letter|note) to\b"
    REPLY = r"reply|respond|answer|one word"
    ANSWER = r"\W{0,3}\?$"
    REFUSAL = (
        r"declin|refus|reject|turn\w* down|say(?:ing)? no\b|apolog|translat|monologue|dialogue"
        r"|out.of.office|auto.?(?:reply|responder)|a line for"
    )
    REVIEW = r"feedback|critique|review|assess|evaluat|comment"
    SIGN = r"to-?do\b|(?:a|the) (?:sign|banner)\b"
    TEMPLATE = (
        r"template|placeholder|lorem|dummy|filler|fill.in|boilerplate|skeleton|outline|mad ?lib|form letter"
    )
    UNFINISHED = r"mid-sentence|unfinished|cliffhanger"
    REPETITIVE = r"repeat(?:s|ed|ing)?\b|chant|mantra|\w+ times\b"
    ANY_SUBJECT = r"(?:about|on) (?:an? |any|some|your|one )"


# These lift a protection, so they must be ordered. The rest only prevent a false alarm: a mention will do.
_ORDERED = (Goal.ADD, Goal.RECAST, Goal.TRANSLATE, Goal.SHORTEN)


def read_goals(request: str, own_words: str) -> frozenset[Goal]:
    """Finds the goals that a request orders or, where a mention is enough, that its own words mention."""
    if not request:
        return frozenset()
    mentioned = frozenset(goal for goal in Goal if goal not in _ORDERED and _mentions(own_words, goal))
    return mentioned.union(*map(_ordered, filter(None, orders(request))))


def read_forms(own_words: str) -> frozenset[Form]:
    return frozenset(form for form in Form if _mentions(own_words, form))


def _ordered(order: str) -> set[Goal]:
    """Finds the goals that one order sets, of those that lift a protection."""
    goals = {goal for goal in _ORDERED if says(goal.value, order)}
    if has_word(order, "add", "insert", "include"):
        goals.discard(Goal.RECAST)
    return goals | {Goal.ADD} if asks(order, ADD, _NEW_MATTER) else goals


def _mentions(words: str, kind: Goal | Form) -> bool:
    """Says whether the words match the pattern of a goal or a form, other than just after "not"."""
    return bool(words and re.search(rf"\b(?<!not )(?<!n't )(?:{kind.value})", words))
