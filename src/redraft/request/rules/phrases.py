"""Reads words and phrases to include, avoid or repeat."""

import re
from collections.abc import Iterator

from redraft.document.vocabulary import vocabulary
from redraft.request.rules.amounts import AMOUNT, Amount, read_amount
from redraft.request.statements import QUOTE, Statement
from redraft.rules.phrases import Phrase

FORBID = (
    r"(?:(?:\bnot|n't|\bnever|\bcannot|\bdont|\bnot allowed to|\bnot to) (?:ever |you |to |try to |make )?"
    r"(?:use|using|include|including|mention|mentioning|say|saying|contain|have|write|add|put|want|insert"
    r"|employ|utili[sz]e|feature)|\b(?:avoid|avoiding|without|(?:refrain|abstain) from)(?: (?:ever )?"
    r"(?:using|mentioning|saying|including|(?:the )?use of))?|\b(?:no|zero|0|eliminate|exclude|excluding"
    r"|omit|skip|ban|banned|forbidden|prohibited|leave out|steer clear of|stay away from|free of|remove"
    r"|get rid of)|\b(?:words|phrases|terms) to avoid)\b"
)
_DEMAND = (
    r"\b(?:includ(?:e|es|ing)|us(?:e|es|ing)|mention(?:s|ing)?|contain(?:s|ing)?|incorporat(?:e|es|ing)"
    r"|featur(?:e|es|ing)|repeat(?:s|ing)?|work in|weave in|say|add|put|have|has|with|required"
    r"|(?=keywords?:))\b"
)
_NOUN = (
    r"(?:key ?words?|buzzwords?|words?|phrases?|terms?|expressions?|hashtags?|names?|jargon|clich[eé]s?"
    r"|filler)"
)
_BRIDGE = (
    r"(?:[:,]? ?\(?\b(?:any|all|both|each|either|of|the|these|those|this|following|exact|specific|two"
    rf"|three|seo|corporate|marketing|business|vague|empty|mention|to include|like|such as|e\.g\.|{_NOUN})"
    r"(?!\w))*+[:,]? ?[\[(]?"
)
_SEPARATOR = r"(?:,? (?:and|or|nor) |, ?|/| (?=\"))(?:the (?:word|phrase|term) )?"
_QUOTED_LIST = rf"{QUOTE}(?:{_SEPARATOR}{QUOTE})*"
_BARE = r"[^\W_][\w'-]*"
_AFTER_LIST = (
    r" ?(?:[.,;!?)\]]|$)| (?:in|into|anywhere|somewhere|at|throughout|more|less|fewer|exactly|once|twice|\d+"
    r"|no|for at|as part|and|but|or|when|while|should|must|\w+ times|verbatim|as keywords)\b"
)
_NOT_KEYWORDS = vocabulary(
    "that which who with from count limit length order choice list below above in to of for it them is "
    "are and or etc keep make use do don't write end start avoid include be no not please the a an"
)
_ONLY_SOMETIMES = (
    r" (?:too|so|as an?|to (?:start|begin|open|end|mean|describe|refer)|at the|repeatedly|often|much"
    r"|excessively|over and)\b"
)
_FOR_EACH = r" (?:per|in each|in every|each) \w"
_TIMES = {"once": "1", "twice": "2", "thrice": "3"}
_LONGEST = 200


def read_phrases(statements: list[Statement]) -> Iterator[Phrase]:
    for statement in statements:
        if re.search(r'"|word|phrase|term|jargon|clich', f"{statement.lead_in} {statement.text}"):
            joined = _with_lead_in(statement)
            yield from _after_verb(joined)
            yield from _before_verb(joined)
            yield from _rationed(joined)


def is_cancelled(statement: Statement, position: int) -> bool:
    """The ban at this position is itself denied, as in "do not remove the commas"."""
    return bool(re.search(r"(?:\bnot|n't|\bnever) $", statement.text[:position]))


def _with_lead_in(statement: Statement) -> Statement:
    """An item under "Avoid these words:" reads as if it followed the colon."""
    lead_in = statement.lead_in.strip()
    is_term = re.fullmatch(rf"{QUOTE}|{_BARE}(?: {_BARE})?", statement.text)
    if not is_term or not re.search(_NOUN, lead_in):
        return statement
    return statement._replace(
        text=f"{lead_in} {statement.text}", typed=f"{lead_in} {statement.typed}", lead_in=""
    )


def _after_verb(statement: Statement) -> Iterator[Phrase]:
    """ "Do not use the words 'a' or 'b'"."""
    for verb in re.finditer(rf"(?:(?P<forbid>{FORBID})|{_DEMAND})(?P<bridge>{_BRIDGE})", statement.text):
        phrases, end = _read_list(statement, verb.end(), verb["bridge"])
        if not phrases:
            continue
        after = statement.text[end:]
        if verb["forbid"]:
            definite = not re.match(_ONLY_SOMETIMES, after) and not is_cancelled(statement, verb.start())
        else:
            definite = _is_demand(statement, verb, end)
        if definite:
            start = len(statement.text[: verb.start()].rstrip("abcdefghijklmnopqrstuvwxyz"))
            yield from _rules(statement, phrases, start, end, forbidden=bool(verb["forbid"]))
            yield from _further_counts(statement, end, forbidden=bool(verb["forbid"]))


def _further_counts(statement: Statement, position: int, *, forbidden: bool) -> Iterator[Phrase]:
    """The second half of "use 'a' twice and 'b' three times"."""
    joiner = re.compile(rf",? and (?:the )?(?:{_NOUN} )?|, (?=\"|the )(?:the {_NOUN} )?")
    while (length := _frequency(statement.text[position:])[1]) and (
        joined := joiner.match(statement.text, position + length)
    ):
        phrases, position = _read_list(statement, joined.end(), joined[0])
        if not phrases:
            return
        yield from _rules(statement, phrases, joined.end(), position, forbidden=forbidden)


def _is_demand(statement: Statement, verb: re.Match[str], end: int) -> bool:
    """Not an example, a choice, or the name of the subject, as in 'an essay on using "agile"'."""
    before = re.sub(r"(?:not|n't|never) (?:forget|fail) to ", "", statement.clause_before(verb.start()))
    bridge = verb["bridge"]
    choice = re.search(
        r"\b(?:like|such as|e\.g|any|either|or)\b|/", bridge + statement.text[verb.end() : end]
    )
    if choice or re.search(
        r"(?:\bnot|n't|\bnever|\bno|\bwithout|\bavoid|\bstop|\bof|\bon|\bpeople|\blimit|\breduce"
        r"|\bminimi[sz]e)(?: \w+){0,2} $",
        before,
    ):
        return False
    if re.search(
        r"\b(?:replace|start|begin|end|finish|open|clos|conclud|sign|separat)\w*\b.* $", before
    ) and verb[0].startswith("with"):
        return False
    if re.search(_NOUN, bridge):
        return True
    weak = re.match(r"with|ha|add|put|using|featur", verb[0])
    return not weak and bool(re.match(_AFTER_LIST, statement.text[end:]))


def _before_verb(statement: Statement) -> Iterator[Phrase]:
    """ "The word 'a' must appear twice"."""
    modal = (
        r" (?:(?:should|must|has to|have to|needs? to|to|can(?=not|'t| only)|may(?= not| only)|shall|does"
        r"|do|is|are)(?P<negation> ?not|n?'t| never)?(?: (?:all|both|each|only))? (?:appear|occur|show up"
        r"|be(?= in (?:your|the))|(?:be )?(?:used|included|mentioned|present|repeated"
        r"|allowed(?<=not allowed)|(?P<banned>avoided|banned|forbidden)))|appears?)\b"
    )
    for subject in re.finditer(rf"\b(?:the )?(?:following )?{_NOUN}:? |^(?=\")", statement.text):
        phrases, end = _read_list(statement, subject.end(), subject[0], until=modal)
        verb = re.match(modal, statement.text[end:]) if phrases else None
        if not verb or (
            verb[0].startswith(" appear") and re.search(r"\b(?:why|how|count)\b|\?$", statement.text)
        ):
            continue
        forbidden = bool(verb["negation"] or verb["banned"])
        if forbidden or " or " not in statement.text[subject.end() : end]:
            yield from _rules(statement, phrases, subject.start(), end + verb.end(), forbidden=forbidden)


def _rationed(statement: Statement) -> Iterator[Phrase]:
    """ "Limit the use of 'a' to two times"."""
    lead = rf"\b(?:limit|restrict|cap|keep) (?:(?:the |your )?(?:uses?|usage|mentions?) of)?({_BRIDGE})"
    for verb in re.finditer(lead, statement.text):
        phrases, end = _read_list(statement, verb.end(), verb[1], until=" (?:to|at) ")
        if not phrases or not statement.text.startswith((" to ", " at "), end):
            continue
        amount, length = _frequency(statement.text[end + 3 :], once_is_exact=True)
        end += 3 + length
        if not amount or re.match(_FOR_EACH, statement.text[end:]) or statement.is_negated(verb.start()):
            continue
        if (high := amount.limits()[1]) and statement.is_about_whole(verb.start(), end):
            origin = statement.words_at(verb.start(), end)
            yield from (Phrase(phrase, 0, high, origin=origin) for phrase in phrases)


def _read_list(
    statement: Statement, start: int, bridge: str, until: str = _AFTER_LIST
) -> tuple[list[str], int]:
    if quoted := re.compile(_QUOTED_LIST).match(statement.text, start):
        spans = re.compile(QUOTE).finditer(statement.text, start, quoted.end())
        phrases = [statement.typed[span.start() + 1 : span.end() - 1].strip() for span in spans]
        phrases = [phrase.rstrip(",.;") or phrase for phrase in phrases]
        # A [placeholder] or {field} shows a form, not the words to use.
        return [
            p for p in phrases if 0 < len(p) <= _LONGEST and not re.search(r"[\[{<…]|\.\.\.", p)
        ], quoted.end()
    if not re.search(r"word|term|phrase|(?:jargon|clich.s).* (?:like|such as)", bridge):
        return [], start
    return _read_bare_list(statement, start, bridge, until)


def _read_bare_list(statement: Statement, start: int, bridge: str, until: str) -> tuple[list[str], int]:
    """Words without quotation marks are taken only where the list's end is beyond doubt."""
    announced = re.search(r":|like|such as|e\.g", bridge)
    plural = re.search(r"(?:word|term|phrase)s", bridge)
    term = rf"{_BARE}(?: (?!and |or ){_BARE}){{0,2}}?" if ":" in bridge else _BARE
    item = re.compile(rf"({term})(?=,| and | or |{until})")
    phrases: list[str] = []
    position = end = start
    last = not (plural or announced)
    while (found := item.match(statement.text, position)) and found[1].split()[0] not in _NOT_KEYWORDS:
        phrases.append(statement.typed[position : found.end()])
        end = found.end()
        separator = re.compile(r",? (and|or|nor) |, ?").match(statement.text, end)
        if last or not separator:
            break
        position, last = separator.end(), bool(separator[1])
    introduced = announced or (len(phrases) > 1 if plural else re.search(r"the |keyword", bridge))
    return (phrases, end) if introduced else ([], start)


def _rules(
    statement: Statement, phrases: list[str], start: int, end: int, *, forbidden: bool
) -> Iterator[Phrase]:
    amount, length = _frequency(statement.text[end:])
    end += length
    if re.match(_FOR_EACH, statement.text[end:]) and amount:
        return
    if amount and forbidden:
        amount = amount.negated()
        if not amount:
            return
    low, high = amount.limits() if amount else (0, 0) if forbidden else (1, None)
    # A word that is wanted in the title is wanted in the text; one that is banned there is not banned.
    if high and re.search(r"\b(?:each|every|per)\b", statement.text[:start]):
        return
    applies = statement.is_order(start) if high is None else statement.applies_throughout(start, end)
    if applies and (high is None or high >= low):
        for phrase in phrases:
            yield Phrase(phrase, low, high, origin=statement.words_at(start, end))


def _frequency(after: str, *, once_is_exact: bool = False) -> tuple[Amount | None, int]:
    spelled = re.sub(
        r"\b(?:once|twice|thrice)\b", lambda word: _TIMES[word[0]].ljust(len(word[0]), "x"), after
    )
    found = re.match(
        r"(?: (?:in|throughout) (?:your|the) (?:entire |whole )?\w+| in it| each)?(?: for)?,? "
        rf"(?P<only>only )?{AMOUNT}(?: times?\b|x+\b)",
        spelled,
    )
    if not found:
        return None, 0
    amount, extra = read_amount(found, after[found.end() :])
    if amount.bound == "bare" and amount.number == 1 and not (found["only"] or once_is_exact):
        return None, 0
    return amount, found.end() + extra
