"""What a request wants done, and what form of text it wants."""

import re
from typing import Literal, TypeVar

from redraft.request.orders import ADD, asks, orders

Goal = Literal[
    "add",  # new matter, which the draft cannot support
    "recast",  # into another kind of text, such as a summary or a tweet
    "translate",
    "cut",
    "select",  # only some of it
    "restructure",
    "proofread",
    "restyle",  # and nothing else
    "retell",  # in words that may have none in common with the request or the draft
]
Form = Literal[
    "verse",
    "fiction",
    "tiny",
    "foreign",  # perhaps in another language
    "chat",
    "letter",
    "reply",
    "answer",  # to a question
    "refusal",  # in someone's voice
    "review",
    "sign",
    "template",
    "unfinished",
    "repetitive",
    "any subject",
]

LANGUAGES = (
    r"french|spanish|german|italian|portuguese|dutch|polish|russian|chinese|japanese|korean|arabic|hindi"
    r"|turkish|swedish"
)
_TRANSLATE = rf"\btranslat|\btradu[ciz]|übersetz|\b(?:in|into|to) (?:{LANGUAGES})\b|\binto english\b"
_MAY_BE_A_LANGUAGE = (
    rf"{_TRANSLATE}|language|(?:in|into|to) (?:\w+(?:ish|ese|ian|ean)|greek|thai|latin|urdu|czech|hebrew"
    r"|bengali|swahili|tamil|welsh|mandarin|farsi|emojis?)\b"
)
_NEW_MATTER = (
    r"examples?|facts?|evidence|citations?|references?|sources?|stud(?:y|ies)|research|anecdotes?|scenes?"
)
_NEW_TEXT = (
    r"\b(?:continue|finish|complete) (?:the|this|my|it|writing)\b|\b(?:fact[- ]?check|fictionali[sz]e)"
    r"|\b(?:fix|correct|update)\b.{0,20}\b(?:fact|outdated|inaccura)"
)
_OTHER_TEXT = (
    r"\bsummari[sz]e|\btl;?dr\b|\bplain text\b|\bfrom scratch\b"
    r"|\b(?:much|far|drastically) (?:shorter|shorten)"
    r"|\b(?:in|by|to) (?:half|a third|a quarter)\b|\bhalve\b|\b(?:into|as|to|write|give me) (?:an?|one) "
    r"(?:[\w-]+ ){0,2}(?:summary|abstract|tweet|thread|poem|haiku|song|outline|headline|blurb|teaser|speech"
    r"|email|sentence|paragraph|(?:linkedin|social|media) post)\b(?<!to a paragraph)"
)
_TINY = r"haiku|headline|title|tagline|slogan|one-liner|caption|subject line|yes or no|name for|tl;?dr"
_MENTIONED: dict[Goal, str] = {
    "cut": r"short(?:en|er)|cut|trim|condens|tighten|concise|brief|compress|reduc|distil|boil|extract|remov"
    r"|delet",
    "select": r"only|just",
    "restructure": rf"summar|list|{_TINY}",
    "proofread": r"proof-?read|copy-?edit|typos?\b|spelling|grammar|punctuation",
    "restyle": r"^(?:please )?(?:make (?:it|this) (?:more \w+|\w+er)|tighten|polish|improve|edit)"
    r"(?: this| it)?\W*$",
    "retell": r"like i(?:'m|’m| am)|eli5|metaphor|analogy|allegory|fable|riddle|(?:a|for) (?:child|kid)"
    r"|different|instead|another|replace|something|anything|random",
}
_FORMS: dict[Form, str] = {
    "verse": r"poem|haiku|verse|lyric|song|refrain|chorus|villanelle|pantoum|ballad|lullaby",
    "fiction": r"story|joke|riddle|slogan|tagline",
    "tiny": rf"^(?:\w+ ){{0,5}}(?:{_TINY})",
    "foreign": _MAY_BE_A_LANGUAGE,
    "chat": r"tweet|text (?:message|to)\b|sms|slack|whatsapp|caption|casual",
    "letter": r"(?:reply|respond|message|e-?mail|letter|note) to\b",
    "reply": r"reply|respond|answer|one word",
    "answer": r"\W{0,3}\?$",
    "refusal": r"declin|refus|reject|turn\w* down|say(?:ing)? no\b|apolog|translat|monologue|dialogue"
    r"|out.of.office|auto.?(?:reply|responder)|a line for",
    "review": r"feedback|critique|review|assess|evaluat|comment",
    "sign": r"to-?do\b|(?:a|the) (?:sign|banner)\b",
    "template": r"template|placeholder|lorem|dummy|filler|fill.in|boilerplate|skeleton|outline|mad ?lib"
    r"|form letter",
    "unfinished": r"mid-sentence|unfinished|cliffhanger",
    "repetitive": r"repeat(?:s|ed|ing)?\b|chant|mantra|\w+ times\b",
    "any subject": r"(?:about|on) (?:an? |any|some|your|one )",
}
_Kind = TypeVar("_Kind", Goal, Form)


def read_goals(request: str, own_words: str) -> frozenset[Goal]:
    """A goal that lifts a protection must be ordered. The others only explain an odd result."""
    goals = set(_mentioned(_MENTIONED, own_words))
    for order in orders(request):
        if asks(order, ADD, _NEW_MATTER) or re.search(_NEW_TEXT, order, re.I):
            goals.add("add")
        if re.search(_OTHER_TEXT, order, re.I) and not re.search(r"(?i)\b(?:add|insert|include)\b", order):
            goals.add("recast")
        if re.search(_TRANSLATE, order, re.I):
            goals.add("translate")
    return frozenset(goals)


def read_forms(own_words: str) -> frozenset[Form]:
    """The forms that the text may have. A mention is enough, since a form only prevents a false alarm."""
    return _mentioned(_FORMS, own_words)


def _mentioned(patterns: dict[_Kind, str], words: str) -> frozenset[_Kind]:
    undenied = r"\b(?<!not )(?<!n't )"
    return frozenset(
        kind for kind, pattern in patterns.items() if re.search(f"{undenied}(?:{pattern})", words)
    )
