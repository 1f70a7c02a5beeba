"""Yes/no questions on what no program can check: tone, audience, points to cover, a style guide."""

import re
from collections.abc import Iterator, Sequence

from redraft.document.counting import split_sentences
from redraft.request.goals import LANGUAGES
from redraft.request.statements import Statement
from redraft.rules.base import Rule, excerpt

MOST_QUESTIONS = 6
_TONES = (
    r"(?:formal|informal|casual|friendly|friendlier|professional|polite|warm|warmer|funny|funnier|humorous"
    r"|witty|playful|serious|persuasive|neutral|objective|upbeat|enthusiastic|empathetic|apologetic"
    r"|sarcastic|angry|conversational|academic|technical|concise|punchy|punchier|clearer|simpler"
    r"|optimistic|melancholy|sad|confident|respectful|balanced|engaging|inspiring|light-?hearted|whimsical"
    r"|diplomatic|firm|cheerful)"
)
_READERS = (
    r"(?:audiences?|readers?|beginners?|novices?|experts?|specialists?|child|children|kids?"
    r"|teen(?:ager)?s?|students?|(?:year[- ])olds?|graders?|executives?|managers?|engineers?|developers?"
    r"|customers?|investors?|parents?|patients?|public|lay ?(?:person|people|man)|professionals?|ceo|board"
    r"|staff|stakeholders?|newcomers?|teachers?)"
)
_REST = (
    r"(?:(?!,? (?:and|but) (?:keep|make|use|do|don't|end|start|avoid|write|include|mention)\b|, (?:no"
    r"|under|in|keep|use|end|avoid)\b)[^;.!?]|\.(?=\w))+"
)
_TONE_LIST = rf"(?:more |less |very )?{_TONES}(?:(?:, | and | but | yet )(?:more |less )?{_TONES})*"
# What to look for, and the question that its first group fills.
_QUESTIONS = (
    (
        r"\b(?:an?|the) ((?:(?!an? |the |in |with )[\w-]+,? ){1,4}?)(?:tone|voice|style|register)\b(?! of)",
        "Is the tone {}?",
    ),
    (r"\b(?:tone|voice)(?::| should be| must be| is) ([^;.!?]+)", "Is the tone {}?"),
    (
        r"\b(?:(?<!about )(?<!on )(?<!of )(?<!for )an?|be|(?:keep|make) (?:it|this|the \w+)|sound) "
        rf"(?:short,? |brief,? |[\w-]+-word )?({_TONE_LIST})\b",
        "Is the text {}?",
    ),
    (
        r"\bin the (?:style|voice|manner|tone) of ((?:dr\. )?[^,;.!?]+?)(?= about | in | with | and "
        r"|[,;.!?]|$)",
        "Is it in the style of {}?",
    ),
    (
        rf"\b(?:for|to|aimed at|targeting) ((?:(?!to |for |about |on )[\w-]+[ -]){{0,4}}?{_READERS})\b(?!')",
        "Does it suit {}?",
    ),
    (r"\b(?:audience|readers)(?::| is| are) ([^;.!?]+)", "Does it suit this audience: {}?"),
    (
        rf"\b(?:in|into|to) ({LANGUAGES}"
        r"|(?:plain|simple|british|american) english)\b(?= ?[.,;:]|$| and| only)",
        "Is it written in {}?",
    ),
)
_POINTS = (
    r"\b(?:cover(?:ing)?|mention(?:ing)?|address(?:ing)?|discuss(?:ing)?|focus(?:ing)? on"
    rf"|highlight(?:ing)?|emphasi[sz](?:e|ing)|touch on|includ(?:e|ing)):? ({_REST})"
)
_ORDERS = (
    r"(?:^|(?<=[,;] )|(?<=and )|(?<=but ))(?:please )?((?:do not|don't|never|avoid|no|without|each|every"
    r"|keep|use|cite|end|start|begin|open|close|finish|make sure|ensure|(?:it|the \w+(?: \w+)?) (?:should"
    r"|must)) (?:(?!, )[^;.!?]|\.(?=\w))+)"
)


def read_checklist(statements: list[Statement], rules: Sequence[Rule], guide: str | None) -> tuple[str, ...]:
    from_guide = list(_guide_questions(guide))[:3] if guide else []
    checked = [rule.origin.lower() for rule in rules if rule.origin]
    questions: dict[str, str] = {}
    for reader in (_manner, _points, _other_orders):
        for statement in statements:
            for words, question in reader(statement):
                key = words.lower()
                if not any(key in known or known in key for known in (*checked, *questions)):
                    questions[key] = question.format(excerpt(words, 160))
    return (*list(questions.values())[: MOST_QUESTIONS - len(from_guide)], *from_guide)


def _manner(statement: Statement) -> Iterator[tuple[str, str]]:
    for pattern, question in _QUESTIONS:
        for found in re.finditer(pattern, statement.text):
            if not statement.is_negated(found.start()):
                yield statement.words_at(*found.span(1)), question


def _points(statement: Statement) -> Iterator[tuple[str, str]]:
    if re.search(r"\b(?:cover|include|mention|address|points|topics)\b", statement.lead_in):
        if not re.search(r"n't|\b(?:not|avoid|never)\b", statement.lead_in):
            yield statement.typed.strip(" ."), "Does it cover this: {}?"
        return
    for found in re.finditer(_POINTS, statement.text):
        noun = re.search(r"\b(?:an?|the|my|your|\w+'s|email) $", statement.text[: found.start()])
        if not noun and not statement.is_negated(found.start()) and not found[1].rstrip().endswith(":"):
            words = statement.words_at(*found.span(1))
            verb = (
                "include"
                if found[0].startswith("includ")
                else "say"
                if words.startswith("that ")
                else "cover"
            )
            yield words, f"Does it {verb} {{}}?"


def _other_orders(statement: Statement) -> Iterator[tuple[str, str]]:
    for found in re.finditer(_ORDERS, statement.text):
        if not found[1].rstrip().endswith(":"):
            yield statement.words_at(*found.span(1)), 'Does it follow the instruction "{}"?'


def _guide_questions(guide: str) -> Iterator[str]:
    """Every role sees the whole guide, so only a very short one is asked about rule by rule."""
    rules = split_sentences(guide[:2000].replace("\xa0", " "))
    if len(rules) > 3 or len(guide) > 2000:
        yield "Does it follow every rule of the style guide?"
    else:
        yield from (
            f'Does it follow the style guide\'s rule "{excerpt(rule, 160).rstrip(".")}"?' for rule in rules
        )
