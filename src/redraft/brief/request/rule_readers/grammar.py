"""The grammar of plain orders. A limit or a ban is required only where one of two shapes leads up to it:

1. A clause with no other words than `_PLAIN` ones and names for the text itself: "please keep it ...",
   "your answer must not be ...", or nothing at all. Any other word may be what the limit is about.
2. The task, and then a link: "explain how bees dance in ...", "write a poem that ...".

Whatever fits neither is doubtful, so no list says what else a number may mean.
"""

import re
from typing import NamedTuple

from redraft.brief.request.matching import has_word, opens_with_word
from redraft.brief.request.pasted import MATERIAL
from redraft.brief.request.statements import Statement
from redraft.brief.request.verbs import ON_A_PART, POLITE, RESIZE, RETELL, TASK
from redraft.text.document.vocabulary import vocabulary
from redraft.text.document.words import FUNCTION_WORDS

CLAUSE_END = r"(?:,(?!\d)|[;:(—]) ?| [-–] |\b(?:and|but|then|so) "
END = r" ?(?:[.,;:!?()\]/—]|[-–] |$)"
_LARGE_PARTS = (
    r"section|paragraph|chapter|part|half|intro|introduction|conclusion|opening|ending|closing|abstract|body"
    r"|summary|overview|preface|bio|description|sidebar|scene|slide|recap"
)
PARTS = (
    rf"{_LARGE_PARTS}|title|subtitle|headline|heading|header|subheading|subject|sentence|line|bullet|item"
    r"|point|entry|step|stanza|verse|chorus|caption|tagline|slogan|tl;?dr|quote|quotation|example|name|field"
    r"|question|hook|postscript|greeting|sign-off|call to action|cta|takeaway|hashtag|tip|disclaimer"
)
_FILLED_IN = r"field|box|input|column|setting|parameter|\w*name|password|passphrase|label|id|key|value|string"
_PLAIN = vocabulary(
    "please pls kindly also just only now always ever strictly ideally preferably absolutely somewhere well "
    "all overall altogether total you i i'd we me us it it's this that that's there everything anything "
    "can could would will may shall should must need needs want like try sure ensure ensuring remember note "
    "be is are have has do does not don't dont doesn't never cannot can't shouldn't mustn't nothing avoid "
    "make making stay aim go goes going run runs fit fits use uses using contain contains containing include "
    "includes including consist consists consisting comprise span having take write writing written give "
    "provide return respond reply answer output format formatted wrap wrapped put present presented draft "
    "compose create generate produce list explain describe say structure structured organize organise "
    "organized divide divided split in into as of with within at to down up out which while without allowed "
    "target length maximum minimum " + RESIZE.replace("|", " ")
)
_THE_TEXT = (
    r"response|answer|reply|output|text|thing|piece|result|content|article|post|length|count|limit|total"
    r"|maximum|minimum|target"
)
_OTHER_WORD = "(?!(?:{})(?![\\w'-]))".format(
    "|".join(sorted(_PLAIN - {*_THE_TEXT.split("|"), "note", "draft"}))
)
_CONDITION = (
    r"(?:^|[,;:(] ?|\b(?:and|but|only) )(?:if(?! possible| you (?:can|could|were|had))|unless)\b"
    r"|\b(?:otherwise|optionally)\b"
)
_PERMISSION = r"(?:n't|not) (?:have|need) to|\byou (?:may|can|could) (?!only|not|use $)"
_EXCEPTION = r"\b(?:unless|except|other than|apart from|only (?:if|when)|if (?:it|the|needed|necessary))\b"
_EACH = r"\b(?:each|every|per|average)\b(?! day| week| other| sep)"
_NEGATION = r"\b(?:not|never|cannot|dont|no|nothing|without|avoid)\b|n't\b"
_STATES = r"\b(?:is|are|was|were|has|had|can|must|should|will|current\w*|original\w*)\b"
_REPORTS = r"(?<!\ba )\b(?:says?|saying|(?:tell|ask|remind|warn|urg|instruct)(?:e|s|ing)? (?!me\b))"
_EMBEDS = rf"\b(?:who|whose|which|that|where|when|why|how|whether)\b|:|{_STATES}|{_REPORTS}"
_TOPIC = r"\b(?:about|on|of|for|to)\b"
_USES_LANGUAGE = (
    r"(?<!\ba )(?<!\ban )(?<!\bthe )\b(?:writ|say|speak|talk|answer|repl|respond|summari[sz]|text|typ|shout"
    r"|send|stor|pars|convert|turn)(?:e|es|s|ies|ing|(?<=repl)y)?\b(?<!stories)"
)
_LINK = r"\b(?:in|into|as|using|without|while|within|that|which|with|containing|having|consisting|of|to) "
_SURE_LINKS = vocabulary("in as using while within")


class PlainOrder(NamedTuple):
    """An order is the wording that leads up to a limit or a ban, and shows that it is asked of the text."""

    lead: str
    """These are the plain words that lead up to the limit, with "it" for any name of the text."""
    joint: str = ""
    """This joins its clause to the one before."""
    task: str = ""
    """In the second shape, these are the words before the link."""

    @property
    def negated(self) -> bool:
        return bool(re.search(_NEGATION, self.lead))

    def ends_with(self, *phrases: str) -> bool:
        """Says whether one of these comes just before the limit."""
        return any(f" {self.lead}".endswith(f" {phrase} ") for phrase in phrases)

    @property
    def follows_a_topic(self) -> bool:
        """Says whether a topic comes before the limit, which may then belong to that, as "in caps" can."""
        return bool(re.search(rf"\b(?:about|on)\b|{_EMBEDS}", self.task))


def order_at(statement: Statement, start: int, *, size: int | None = None) -> PlainOrder | None:
    """Returns the order that leads up to `start`, if what stands there is plainly asked of the whole text.
    For a length, `size` is about how many words.
    """
    before = re.sub(r" \([^()]*\)", "", statement.text[:start])
    if re.search(_CONDITION, f"{statement.lead_in} {before}".lstrip()):
        return None
    if re.search(_EXCEPTION, statement.text[start:]):
        return None
    joints = list(re.finditer(CLAUSE_END, before))
    opens = joints[-1].end() if joints else 0
    parts = _LARGE_PARTS if (size or 0) >= 100 else PARTS
    lead = plain(statement, before[opens:])
    if lead is None:
        order = _after_the_task(statement, start, parts, textual=size is not None)
    else:
        order = PlainOrder(lead, joints[-1][0].strip() if joints else "")
        earlier = before[: joints[-1].start()].rstrip(", ") if joints else ""
        order = None if _carries_on(statement, order, earlier, start, parts) else order
    if order and size is not None and not says_whole(before[opens:] + statement.text[start:][:40]):
        return None if statement.several or re.search(_EACH, statement.lead_in + before) else order
    return order


def plain(statement: Statement, words: str) -> str | None:
    """Returns the words with "it" for each name of the text, if they say nothing but that something is
    wanted.
    """
    words = re.sub(
        r"(?:do not|don't) forget|(?<=aim )for|(?<=aiming )for|\ba total of|\bin english|\bin the form of"
        r"|under (?:any|no) circumstances|keep in mind|it(?: is|'s) (?:very )?\w+ that",
        " ",
        words,
    )
    words = _with_it(statement, words)
    if not _PLAIN.issuperset(words.split()) or re.search(_PERMISSION, words):
        return None
    # "It is 800 words" tells what is, where "make sure it is" and "the limit is" tell what must be.
    tells = re.search(r"\b(?:is|are|has|does|doesn't|contains|runs|it's|that's|(?:i|we) have) (?!to )", words)
    wished = r"sure|\b(?:that|which|note|remember|length|limit)\b(?!')|allowed"
    return None if tells and not re.search(wished, words) else " ".join([*words.split(), ""])


def _with_it(statement: Statement, words: str) -> str:
    """Replaces each name for the text itself, such as "your answer", with "it"."""

    def replaced(found: re.Match[str]) -> str:
        owner, noun = found[1], found[2]
        if noun in {"length", "count", "limit", "maximum", "minimum", "target"}:
            return "limit" if noun in {"limit", "maximum"} else "length"
        is_part = owner != "this" and re.fullmatch(f"(?:{PARTS})s?", noun)
        is_material = re.fullmatch(MATERIAL, noun) and (owner == "this" or not statement.product)
        named = noun in _THE_TEXT.split("|") or owner == "your" or is_material
        named = named or statement.is_product(found[0].split()[-2])
        return "it" if statement.is_product(noun) or (named and not is_part) else found[0]

    words = re.sub(r"\b(?:all|every) (?:of )?(?:the |your )?(?:letters?|words?)\b", "it", words)
    name = r"\b(the|your|this|my|a(?= (?:\w+ )?(?:length|count|limit) of))"
    return re.sub(rf"{name} (?:{_OTHER_WORD}[\w,-]+ ){{0,2}}{_OTHER_WORD}([\w-]+)", replaced, words)


def says_whole(words: str) -> bool:
    """Says whether some words speak of the text as a whole, as "your entire response" does."""
    whole = r"\b(?:(?:entire|whole|full|final) \w+|your (?:response|answer|reply|output)|total|overall)\b"
    return bool(re.search(rf"{whole}|altogether|combined", words))


def ends_plainly(statement: Statement, end: int) -> bool:
    """Says whether a ban or a format ends at `end`, with nothing to narrow it to one place or one use."""
    after = statement.text[end:]
    place = re.match(r" (?:in|within|from|throughout|for) (?:any part of )?((?:[\w-]+ ?){1,3})", after)
    if place and opens_with_word(_with_it(statement, place[1]), "it", "this"):
        return True
    goes_on = (
        r" (?:and|but|or|nor|only|please|pls|at all|anywhere|whatsoever|throughout|(?:is |are )?(?:allowed"
        r"|used)|when"
        r"|while|because|since|so|about|on|with|without|that|like|here|of any|in english|should|\w+ing)\b"
    )
    return bool(re.match(f"{END}|{goes_on}", after))


def article_before(statement: Statement, start: int) -> int | None:
    """Finds where the article and adjectives before `start` begin, as in "an eye-catching 50-word ad"."""
    adjective = r"(?!(?:an?|the|in|into|as|of|to|on|for|with|and|that|is|be|under|about) )[\w-]+,? "
    article = re.search(rf"\b(?:an?|one) (?:{adjective}){{0,3}}$", statement.text[:start])
    return article.start() if article else None


def _carries_on(statement: Statement, order: PlainOrder, earlier: str, start: int, parts: str) -> bool:
    """Says whether a plain clause goes on speaking of a part, of a fact or of what others are told."""
    clause = re.split(CLAUSE_END, earlier)[-1]
    names_the_text = has_word(order.lead, "it", "this")
    has_verb = set(order.lead.split()) - vocabulary("in as with of using only just all also please ideally")
    if _names_a_part(statement, statement.lead_in, parts) or (clause and order.lead.startswith("which")):
        return True
    if names_the_text:
        added = rf"\b(?:include|add|give it|with) (?:an?|one) (?:\S+ ){{0,2}}?(?:{parts})\W*$"
        in_so_many_words = says_whole(statement.text) or parts == _LARGE_PARTS
        if order.lead.startswith("it "):
            # "Explain the bio field. It must be ..." speaks of the field.
            added += rf"|\b(?:the|an?|our|their) (?:\S+ ){{0,2}}?(?:{_FILLED_IN})\W*$"
        return not in_so_many_words and bool(re.search(added, clause or statement.previous))
    if order.joint in {"and", ":"} and re.search(_REPORTS, clause):
        return True
    if has_verb or re.match(rf"{ON_A_PART}|(?:do not|don't|never|avoid|mention)\b", statement.text[start:]):
        return clause.startswith(("in ", "for ")) and _names_a_part(statement, clause, parts)
    is_order = (
        re.match(POLITE + TASK, clause)
        or opens_with_word(_with_it(statement, clause), "it")
        or has_word(clause, "sure", "ensure", "you", "your")
    )
    if not order.lead and re.search(_STATES, clause) and not is_order:
        return True
    head, about = _split_at_topic(clause)
    return _names_a_part(statement, f"{head} {about.partition(' with ')[2]}", parts)


def _after_the_task(statement: Statement, start: int, parts: str, *, textual: bool) -> PlainOrder | None:
    """Reads the second shape: the task, a link, and then the limit that begins at `start`."""
    before, limit = statement.text[:start], statement.text[start:]
    verbs = list(re.finditer(rf"(?:^|{CLAUSE_END}){POLITE}(?={TASK}|wh(?:at|y|o)\b|how\b)", before))
    is_named = bool(statement.product) and statement.product.split()[0] in before and not statement.previous
    if not verbs and (re.match(ON_A_PART, before) or not (is_named or _opens_with_a_verb(before))):
        return None
    task, lead = _task_and_lead(statement, before[verbs[-1].end() :] if verbs else before)
    opening = re.match(rf"{_LINK}(?:\w+ing )?", limit)
    own_link = opening[0] if opening else ""
    link = (lead or own_link).partition(" ")[0]
    if _belongs_to_the_topic(task, lead, link, own_link) or _works_on_a_part(statement, task, parts):
        return None
    if _is_sure_link(task, link, lead + own_link):
        return PlainOrder(lead, task=task)
    textual = textual or bool(re.match(r"\w+ the (?:key)?words? ", limit))
    if (verbs or is_named) and _describes_the_product(
        statement, task, _split_at_topic(task)[1], link, textual
    ):
        return PlainOrder(lead, task=task)
    return None


def _task_and_lead(statement: Statement, clause: str) -> tuple[str, str]:
    """Cuts a clause at the first of its last links after which only plain words follow."""
    links = [found.start() for found in re.finditer(_LINK, clause)][-4:]
    cut = next((at for at in links if _is_link(statement, clause[at:])), len(clause))
    return clause[:cut], plain(statement, clause[cut:]) or ""


def _belongs_to_the_topic(task: str, lead: str, link: str, own_link: str) -> bool:
    """Says whether the link goes on with what the text is about, as in "on how to write in capitals"."""
    about = _split_at_topic(task)[1]
    if about and link in {"that", "which"}:
        about += lead
    if re.search(_USES_LANGUAGE, about):
        return True
    if link == "to" and not re.match(rf"(?:{RESIZE}) (?!(?:all |the )?\w+[^s]s\b(?<!this))", task):
        return True
    return bool(re.search(rf"(?:ed|stop|{_TOPIC}) using $", task + own_link))


def _works_on_a_part(statement: Statement, task: str, parts: str) -> bool:
    """Says whether the task is about one part of the text, as "rewrite the introduction" is."""
    if re.match(RETELL, task):
        return False
    head, about = _split_at_topic(task)
    if parts == _LARGE_PARTS:
        return _names_a_part(statement, head.partition(" with ")[0], parts)
    return _names_a_part(statement, f"{head} {about.partition(' with ')[2]}", parts)


def _is_sure_link(task: str, link: str, words: str) -> bool:
    """Says whether the link can only attach to the task. `words` are the link and those that follow it."""
    if link in _SURE_LINKS or link == "to":
        return True
    if words.endswith("ing ") or "length" in words or "limit" in words:
        return True
    return link == "into" and task.startswith(tuple(RESIZE.split("|")))


def _opens_with_a_verb(words: str) -> bool:
    """Says whether some words open with a verb that sets a task, as "thank Sam" does."""
    first, head = words.partition(" ")[0], _split_at_topic(words)[0]
    is_plural = (first.endswith("s") and not first.endswith("ss")) or "people" in first
    is_subject = first in FUNCTION_WORDS or not first.isalpha() or is_plural
    has_verb = re.search(rf"{_USES_LANGUAGE}|ed\b", head) or re.match(f" {_STATES}", words[len(head) :])
    return not (is_subject or has_verb)


def _is_link(statement: Statement, words: str) -> bool:
    """Says whether some words are a plain link from a task to a limit, such as "in" or "that contains"."""
    lead = plain(statement, words)
    return lead is not None and not re.search(r"\b(?:it|you|i|we|me|us)\b|^to \w|^of (?:us|writ)", lead)


def _split_at_topic(task: str) -> tuple[str, str]:
    """Cuts a task into what is asked for, and what that is to be about."""
    topic = re.search(rf" (?:{_TOPIC}|{_EMBEDS})|:", task)
    return (task[: topic.start()], task[topic.end() :]) if topic else (task, "")


def _describes_the_product(statement: Statement, task: str, about: str, link: str, textual: bool) -> bool:
    """Says whether a link such as "with" or "that" attaches to the text that is asked for. It attaches to the
    nearest noun that it can, and what is `textual`, such as a length, only to a text.
    """
    last = task.split()[-1].strip(",") if task.split() else ""
    if statement.is_product(last) and not about:
        return last not in {"length", "count"}
    if link in {"that", "which"}:
        if not statement.product or task.endswith(", "):
            return False
    elif (
        link == "into"
        or re.search(_EMBEDS, task)
        or (not link and (last in {"the", "to"} or last.endswith(("ing", "'s"))))
    ):
        return False
    if last.removesuffix("s") in _LARGE_PARTS.split("|"):
        return False
    if textual:
        return link != "of" and not re.fullmatch(rf"{MATERIAL}|(?:{PARTS}|novel|book)s?", last)
    return bool(link) and not re.search(r"\b(?:about|of|on|for|to) (?:an? \w+|li[fv]\w+) $", task)


def _names_a_part(statement: Statement, words: str, parts: str) -> bool:
    """Says whether some words name one of these parts of a text, other than the thing that is asked for."""
    named = (
        r"\b(?:the|an?|one|your|its|first|last|final) (?:(?!following |attached )[\w-]+ ){0,2}?"
        rf"({parts})s?\b(?! of)|^({parts})\b(?! \w)|\b({parts}) \d"
    )
    nouns = (found[found.lastindex or 0] for found in re.finditer(named, words.strip()))
    return any(not statement.is_product(noun) for noun in nouns)
