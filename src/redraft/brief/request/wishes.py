"""Finds where a statement asks for something, whether or not a program could check that."""

import re
from collections.abc import Iterator, Sequence

from redraft.brief.request.foreign import is_foreign, numbers_in
from redraft.brief.request.goals import LANGUAGES
from redraft.brief.request.matching import has_word, opens_with_word
from redraft.brief.request.rule_readers.grammar import CLAUSE_END, END, PARTS
from redraft.brief.request.rule_readers.lengths import UNIT
from redraft.brief.request.rule_readers.numbers import NUMBER
from redraft.brief.request.statements import Statement
from redraft.brief.request.verbs import POLITE, RESIZE
from redraft.brief.rules.base import excerpt
from redraft.core.versions import Span

LONGEST = 160
FOLLOWS = 'Does it follow the instruction "{}"?'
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
        r"\b(?:in |with )?(?:an?|the) ((?:(?!an? |the |in |with )[\w-]+,? ){1,4}?)(?:tone|voice|style"
        r"|register)\b(?! of)",
        "Is the tone {}?",
    ),
    (r"\b(?:tone|voice)(?::| should be| must be| is) ([^;.!?]+)", "Is the tone {}?"),
    (
        r"\b(?:(?<!about )(?<!on )(?<!of )(?<!for )an? |^|(?:be|(?:keep|make) (?:it|this|the \w+)|sound) )"
        rf"(?:short,? |brief,? |[\w-]+-word )?({_TONE_LIST})\b",
        "Is the text {}?",
    ),
    (rf"(?<=, )({_TONE_LIST})(?={END})", "Is the text {}?"),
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
    r"\b(?:cover(?:ing)?(?! letter)|mention(?:ing)?|address(?:ing)?|discuss(?:ing)?|focus(?:ing)? on"
    rf"|highlight(?:ing)?|emphasi[sz](?:e|ing)|touch on|includ(?:e|ing)):? ({_REST})"
)
_ORDER = (
    r"(?:do not|don't|dont|never|avoid|no|nothing|without|(?:for )?each|every|only|keep|use|cite|end|start"
    r"|begin|open"
    r"|close|finish|sign|lead|make sure|ensure|be|sound|stay|stick|aim|limit|put|format|wrap|number|bold"
    r"|spell"
    r"|give (?:it|the)|(?:capital|italic)i[sz]e|rhyme|follow|match|refer|call|leave|skip|omit|exclude"
    r"|refrain|steer|separate|spend|devote"
    r"|preserve|retain|maintain|sort|order|group|structure|organi[sz]e|(?:reply|respond|answer|write)"
    r"(?: it)? (?:in|as|like|with|only|from)|should|must|(?:tone|style|format|length|voice|language):"
    rf"|(?:it|this|(?:the|your|all) (?:\w+ ){{0,2}}?(?:{PARTS}|response|answer|reply|text|output|thing)s?)"
    r" (?:should|must|has to|needs? to|can(?:not|'t))\w*)(?!\w)"
)
_EDIT = (
    rf"(?:{RESIZE}|fix|correct|proofread|translate|add|insert|remove|delete|drop|replace|swap|move|make"
    r"|simplify|halve|double)\b(?<!summari[sz]e)(?! me |(?<=make) an? )"
)
_SIZE = (
    rf"\b(?:{NUMBER}|(?:a|half a|a couple of|a few)\b)\+?[- ]?(?:\w+ )?(?:{UNIT}|page|slide|stanza|verse"
    rf"|syllable"
    r"|section|heading|hashtag|emoji)s?\b(?! (?:per|a) (?:minute|day))"
)
_BOUND = (
    r"(?:(?:no |not )?(?:more|fewer|less|longer) than|under|below|at (?:most|least)|up to|max\w*\.?|min\w*\.?"
    r"|about|around|exactly|just|only|[<~≤]) ?"
)
_WISH = (
    r"\b(?:want|need|like|prefer|hate|expect|room|space|fits?|limit|ceiling|cap|budget|plenty|enough|tops|max"
    r"|too (?:long|much|many))s?\b"
)
_FORMAT = r"json|ya?ml|csv|html|markdown|tab(?:le|el|l|ular)\w*|list\w*|bullet\w*|numbered \w+"
_MANNER = (
    r"(?:(?:in|at|with|as|using|from) )?(?:an? |the )?(?:(?!(?:in|at|an?|the|about|on|of|for"
    r"|and) )[\w-]+ ){0,2}?"
    r"(?:(?:reading|grade) level|(?:first|second|third)[- ]person|(?:past|present) tense|(?:active"
    r"|passive) voice"
    r"|(?:british|american|uk|us|oxford) (?:spelling|english|commas?)|plain (?:english|language|text)"
    r"|(?:simple|layman's) terms|iambic \w+)\b"
    rf"|(?:in|as|using|into) (?:an? )?(?:{_FORMAT}|rhym\w+ ?\w*|verse|faq|q&a|dialogue|all caps|\w+ format)\b"
    r"|numbered (?:list|steps|points|instructions)|(?:about |around )?\w+ (?:second|minute|page)s? long\b"
    r"|no (?:hashtags|emojis?|jargon|links|markdown|bullets)\b"
    r"|like i'm \w+|so (?:that )?(?:[\w-]+ ){1,5}(?:can|could|would) (?:follow|understand|read)(?: it)?"
)
_FORM = r"\b(?:haiku|limerick|sonnet|acrostic|villanelle|rhyming|one-liner|\w+-(?:second|minute|page))\b"

_Found = tuple[Span, str]
"""This is where a wish stands, and the critic's question on it."""


def wishes_in(statement: Statement, doubted: Sequence[str]) -> list[Iterator[_Found]]:
    """Finds a statement's wishes, a kind at a time. Where two overlap, the earlier is the better worded."""
    if is_foreign(statement.typed):
        return [_in_another_language(statement)]
    unrequired = ((span, FOLLOWS) for words in doubted for span in places(statement, words))
    return [_manner(statement), _points(statement), _orders(statement), unrequired, _phrases(statement)]


def places(statement: Statement, words: str) -> list[Span]:
    """Returns a list of the span at which some words first stand in a statement, or an empty list."""
    start = statement.typed.find(words) if words else -1
    return [(start, start + len(words))] if start >= 0 else []


def is_countable_abroad(text: str) -> bool:
    """Says whether a clause in another language holds a number or names a format."""
    # The word for "one" is mostly an article.
    return bool(numbers_in(text) - {1} or re.search(rf"\d|\b(?:{_FORMAT})|табли|表", text))


def _in_another_language(statement: Statement) -> Iterator[_Found]:
    """Finds the wishes in a statement that is not in English.

    An order cannot be told from a fact, so all is listed but the opening clause, which names the task.
    """
    for clause in re.finditer(r"[^\s,;，、。](?:[^,;，、。]|,(?=\d))*", statement.text):
        if statement.previous or clause.start() or is_countable_abroad(clause[0]):
            yield clause.span(), FOLLOWS


def _is_negated(statement: Statement, position: int) -> bool:
    """Says whether the clause before a position holds a word such as "not" or "avoid"."""
    clause = re.split(CLAUSE_END, statement.text[:position])[-1]
    return bool(re.search(r"\b(?:not|never|cannot|dont|no|without|avoid\w*|nor)\b|n't\b", clause))


def _manner(statement: Statement) -> Iterator[_Found]:
    """Finds wishes on tone, style, audience or language, each with a question for the critic."""
    for pattern, question in _QUESTIONS:
        for found in re.finditer(pattern, statement.text):
            if not _is_negated(statement, found.start()):
                has_article = found[0].startswith(("a ", "an "))
                start = found.start(1) if has_article and "text" in question else found.start()
                asked = question.format(excerpt(statement.words_at(*found.span(1)), LONGEST))
                yield (start, found.end()), asked


def _points(statement: Statement) -> Iterator[_Found]:
    """Finds the points that a statement says to cover, each with a question for the critic."""
    if has_word(statement.lead_in, "cover", "include", "mention", "address", "points", "topics"):
        if "n't" not in statement.lead_in and not has_word(statement.lead_in, "not", "avoid", "never"):
            point = excerpt(statement.typed.strip(" ."), LONGEST)
            yield (0, len(statement.text)), f"Does it cover this: {point}?"
        return
    for found in re.finditer(_POINTS, statement.text):
        noun = re.search(r"\b(?:an?|the|my|your|\w+'s|email) $", statement.text[: found.start()])
        if not noun and not _is_negated(statement, found.start()) and not found[1].rstrip().endswith(":"):
            words = excerpt(statement.words_at(*found.span(1)), LONGEST)
            verb = "say" if words.startswith("that ") else "cover"
            if found[0].startswith("includ"):
                verb = "include"
            yield found.span(), f"Does it {verb} {words}?"


def _orders(statement: Statement) -> Iterator[_Found]:
    """Finds each clause that opens as an order does, or that wishes for a size."""
    text = statement.text
    opens = (
        rf"{POLITE}(?:{_ORDER}|{_EDIT}|(?:in |with )?(?:{_BOUND})?{_SIZE}"
        rf"|(?:the )?(?:{PARTS})s?(?: line)? {_BOUND})"
    )
    starts = [
        0,
        *(joint.end() for joint in re.finditer(rf"(?:{CLAUSE_END})(?={opens}|(?<=[,;] )(?:i|we) )", text)),
    ]
    is_rule = re.search(r"\b(?:rule|requirement|constraint|instruction|avoid|not|n't)s?\b", statement.lead_in)
    for start, end in zip(starts, [*starts[1:], len(text)], strict=True):
        clause = re.sub(rf"(?:{CLAUSE_END}|\s)+$", "", text[start:end]) if end < len(text) else text[start:]
        wishes = (
            (statement.previous or opens_with_word(clause, "i", "we", "my", "our", "there"))
            and re.search(_WISH, clause)
            and re.search(_SIZE, clause)
        )
        is_told = start and re.search(
            r"\b(?:says?|tell\w*|had|have|has|are|is)\b", text[:start].rpartition(",")[2]
        )
        if clause.rstrip().endswith(":") or not clause or (is_told and text[:start].endswith("and ")):
            continue
        is_first = not (start or statement.previous)
        if is_first and re.match(POLITE + _EDIT, clause):
            yield (start, start + len(clause)), ""
        elif wishes or is_rule or (re.match(opens, clause) and not (is_first and _names_the_task(clause))):
            yield (start, start + len(clause)), FOLLOWS


def _names_the_task(clause: str) -> bool:
    """Says whether an opening clause is the task itself, as "a note on bees" or "300 words on bees" is."""
    return bool(re.match(f"(?!a couple|a few)(?:a |{_SIZE})", clause))


def _phrases(statement: Statement) -> Iterator[_Found]:
    """Finds what is asked in passing, within the sentence that sets the task."""
    text = statement.text
    is_about_others = opens_with_word(text, "the", "our", "my", "they", "he", "she")
    if is_about_others and not re.search(rf"{_WISH}|should|must", text):
        return
    for found in re.finditer(rf"\b(?:{_MANNER})", text):
        if not re.search(r"\b(?:about|on|of|how to .*) $", text[: found.start()]):
            yield found.span(), FOLLOWS
    for found in re.finditer(_FORM, text):
        if found[0] in statement.product:
            yield found.span(), f"Does it keep to the form asked for ({statement.words_at(*found.span())})?"
    size = (
        rf"(?:\b(in|using|with) (?:{_BOUND})?|{_BOUND})(?:\d+[-–])?{_SIZE}(?: or \w+| max| each"
        rf"| long)?(?={END})"
    )
    for found in re.finditer(size, text):
        is_told = re.search(
            r"\b(?:that|who|which|why|how|be|is|are|was|has|have|\w+s) (?:\w+ )?$", text[: found.start()]
        )
        if (
            found[1]
            or found[0].endswith("each")
            or statement.several
            or not (is_told or statement.previous or ":" in text)
        ):
            yield found.span(), FOLLOWS
    for found in re.finditer(r"\b(?:without|with no) \w[^,;.!?]*", text):
        follows_a_topic = has_word(text[: found.start()], "about", "on", "to", "of")
        if re.match(r"without \w+ing", found[0]) or not follows_a_topic:
            yield found.span(), FOLLOWS
