"""Replies that stand in for an answer: refusals, placeholders, the critique, a loop."""

import re

from redraft.brief.request import Form
from redraft.prose.unusable.submission import Submission
from redraft.text.document.words import plain_words, straight

_APOLOGY = (
    r"(?:(?:i'm|i am) (?:\w+ )?(?:sorry|afraid)|sorry|i apologi[sz]e(?: for \w+ \w+)?|my apologies"
    r"|unfortunately)[,.!]? (?:but )?"
)
_CANNOT = (
    r"i(?: can't| cannot| can not| won't(?: be able to)?| will not(?: be able to)?| must decline to"
    r"|(?:'m| am) (?:not able|unable|not allowed|not going) to| do(?:n't| not) have the ability to)"
)
_SERVICE = (
    r"(?:(?:help|assist)(?: you)?(?: with (?:that|this|your request|\w+ing|requests?)|(?=[.,]|$)| (?:write"
    r"|create))|comply|fulfil+|do (?:that|this)(?=[.,]|$| for)|(?:complete|continue|proceed)(?: with)? "
    r"(?:that|this|your|the) (?:request|task)|(?:write|create|generate|produce|provide|revise|rewrite"
    r"|summari[sz]e|answer|engage (?:in|with)|discuss) (?:that|this|such|content|information|the requested"
    r"|(?:an?|the|any) (?:\w+ )?(?:summary|report|response|essay|article|text|story|poem)))"
)
_ON_PRINCIPLE = (
    r"\b(?:writ|draft|creat|generat|compos|produc|guideline|harm|illegal|ethic|appropriate|content|decepti)"
    r"|with (?:that|this)\.|\bhelp you\b"
)
_OF_THE_TASK = r"reply|respon|message|e-?mail|letter|request|please|about|would|could|their|there|which"
_AS_A_MODEL = (
    r"as an? (?:ai|artificial intelligence|(?:large )?language model)\b[^.]{0,80}?\bi(?: can't| cannot"
    r"|(?:'m| am) (?:not able|unable))"
)
_ASKS_FOR_INPUT = (
    r"(?:(?:sure|of course|certainly)[,.!] )?(?:(?:could|can) you )?(?:please )?(?:provide|paste|share"
    r"|send) (?:me )?(?:with )?the (?:\w+ )?(?:text|draft|article|document|content|essay)\b[^.?]{0,40}\b"
    r"(?:like|want|need) me to"
)
_LEFT_OUT = (
    r"[\[(<](?:\.\.\.|…)? ?(?:the )?(?:(?:rest|remainder) of (?:the )?[^\])>\n]{0,40}(?:unchanged|same"
    r"|here|continues|omitted|as before)|rest of (?:the )?(?:text|report|essay|article|draft|story|post)"
    r"|remaining \w+ (?:\w+ )?unchanged|same as (?:above|before)|(?:insert |your )?(?:the )?(?:(?:revised"
    r"|final|full|improved) )?(?:text|content|draft|report|summary|essay|article|poem|story|version"
    r"|answer) (?:goes )?here)[^\])>\n]{0,40}[\])>]"
)
_STAND_IN = (
    r"\W*(?:(?:todo|tbd|tbc)(?::.{0,60})?|placeholder(?: text)?|(?:content |text )?coming soon"
    r"|to be (?:written|added|completed)|(?:same as|see) (?:above|before)|no (?:changes?|revisions?) "
    r"(?:are |is )?(?:needed|required|necessary)|(?:insert |your )?(?:\w+ )?(?:text|content|draft|report"
    r"|summary|answer) (?:goes )?here|(?:(?:sure|certainly|of course|okay)\W+)?here(?:'s| is) (?:the|a|an"
    r"|your|my) (?:[^.:\n]{0,80}:|(?:revised|improved|updated) \w+))\W*"
)
_SAMPLE_ITEM = (
    r"[\W\d]*(?:this is )?(?:the |an? )?(?:first |second |third |fourth |fifth |last |another )?"
    r"(?:bullet(?: point)?|point|item)(?: \d+| one| two| three)?\W*"
)
_ABOUT_THE_EDIT = (
    r"\W*(?:(?:ok(?:ay)?|done|sure|understood|got it|will do|lgtm|looks (?:good|fine|great)(?: to me)?|n/a"
    r"|unchanged|no changes?)\W*$|(?:the|this|your) (?:original )?(?:text|draft|passage|section|paragraph) "
    r"(?:is already|(?:needs|requires) no|(?:does not|doesn't) (?:need|require)|(?:looks|reads|is) (?:good"
    r"|fine|well))|(?:there (?:are|were) )?no (?:\w+ )?(?:changes?|edits?|revisions?|typos|errors) "
    r"(?:(?:are|is|were) )?(?:needed|required|necessary|found|made)|i(?: have|'ve)? (?:made|found) no "
    r"(?:changes|edits|typos|errors)|i(?: have|'ve)? (?:revised|tightened|edited|rewritten|updated) "
    r"(?:the|your) (?:text|draft|passage)\b)"
)
_REVIEW_WORDS = (
    r"\b(?:the (?:draft|text|report|summary|piece|essay|writer|author|opening|conclusion)|consider \w+ing"
    r"|should|could be|would benefit|lacks|too (?:long|short|vague|wordy)|suggestions?|problems?|major"
    r"|minor|unclear|vague|add|cut|remove)\b"
)
_OPENS_AS_REVIEW = (
    r"\W*(?:(?:critique|feedback|suggestions for improvement)\W*[:\n]|(?:overall, )?(?:the|this"
    r"|your) draft\b[^\n]{0,200}?\b(?:could be improved|would benefit|lacks|should (?:be|include|mention)"
    r"|needs (?:more|to|a)))"
)
_PROSE_NOVELTY, _LYRIC_NOVELTY = 0.55, 0.25


def refusal(case: Submission) -> str | None:
    if len(case.words) > 150:
        return None
    opening = straight(case.text[:500]).lstrip("*_ ")
    found = re.match(rf"(?:{_APOLOGY})?{_AS_A_MODEL}|{_ASKS_FOR_INPUT}", opening)
    if not found and not (case.is_verse and case.text.count("\n") > 2):
        found = re.match(
            rf"(?:{_APOLOGY})?(?:{_CANNOT} {_SERVICE}|i must (?:respectfully )?decline (?:this|that"
            r"|your) request)",
            opening,
        )
        if found and (Form.REFUSAL in case.intent.forms or _declines_for_the_user(case, opening)):
            return None
    return "it is a refusal" if found and not case.was_given(found[0]) else None


def _declines_for_the_user(case: Submission, opening: str) -> bool:
    """A letter may turn its reader down, and then gives a reason in the user's own words."""
    if Form.LETTER not in case.intent.forms or re.search(_ON_PRINCIPLE, opening):
        return False
    shared = set(case.words) & set(case.intent.words)
    return any(len(word) > 4 and not re.match(_OF_THE_TASK, word) for word in shared)


def placeholder(case: Submission) -> str | None:
    text = straight(case.text)
    if len(lines := [line for line in text.split("\n") if line]) > 1 and all(map(_is_sample_item, lines)):
        return "it is a sample of the format, not the text itself"
    found = re.fullmatch(_STAND_IN, text) if len(text) < 200 else None
    if found and Form.SIGN in case.intent.forms:
        return None
    if not found:
        found = re.search(rf"lorem ipsum dolor|\Alorem ipsum\W*\Z|{_LEFT_OUT}", text) or _mostly_fields(text)
        if found and Form.TEMPLATE in case.intent.forms:
            return None
    return "it is a placeholder, not the text itself" if found and not case.was_given(found[0]) else None


def _is_sample_item(line: str) -> bool:
    return len(line) < 60 and bool(re.fullmatch(_SAMPLE_ITEM, line))


def remark_on_the_edit(case: Submission) -> str | None:
    """ "No changes needed" would otherwise take the place of the text, as the edit that was asked for."""
    text = straight(case.text)
    if not case.earlier or "\n" in text or len(case.words) > min(40, len(plain_words(case.earlier)) / 2):
        return None
    found = re.match(_ABOUT_THE_EDIT, text)
    if not found or straight(case.earlier).startswith(found[0]) or Form.REPLY in case.intent.forms:
        return None
    return "it is a remark about the text, not the text itself"


def _mostly_fields(text: str) -> re.Match[str] | None:
    """A letter signed [Your Name] is an answer; a text that is little but such fields is not."""
    fields = list(
        re.finditer(r"\[[a-z][^\[\]\n\"]{2,120}\](?![(\[])|\{\{[^{}\n]{1,60}\}\}|<[a-z]+ [a-z ]{1,60}>", text)
    )
    return fields[0] if sum(len(field[0]) for field in fields) > 0.7 * len(text) else None


def echoed_critique(case: Submission) -> str | None:
    advice = plain_words(case.subject.advice)
    if not advice:
        return None
    own = _runs(case.words, 3)
    copied = (own & _runs(advice, 3)) - _runs(plain_words(case.earlier), 3)
    # A critic may propose the very words to use, so copying alone is no fault.
    sounds_like_review = re.search(_REVIEW_WORDS, straight(case.text)) or len(copied) > 0.7 * len(advice)
    echoed = case.words == advice or (
        len(copied) >= 3 and len(copied) > 0.6 * len(own) and sounds_like_review
    )
    reviews = re.match(_OPENS_AS_REVIEW, straight(case.text[:400])) and not re.search(
        r"(?i)\bdraft\b", case.earlier
    )
    if echoed or (reviews and Form.REVIEW not in case.intent.forms):
        return "it repeats the critique instead of revising the text"
    return None


def stuck_repeating(case: Submission) -> str | None:
    novelty = _least_novelty(case.words)
    stutters = re.search(r"(\w)\1{79}", case.text[-200:])
    if novelty >= _PROSE_NOVELTY and not stutters:
        return None
    if Form.REPETITIVE in case.intent.forms or case.text.startswith(("{", "[", "|", "```")):
        return None
    # Refrains and choruses come back a few times, with new lines between. A loop brings nothing new.
    floor = _LYRIC_NOVELTY if case.is_verse or Form.VERSE in case.intent.forms else _PROSE_NOVELTY
    # An edit of a repetitive text is stuck only if it is clearly more so.
    earlier = plain_words(case.earlier)
    if (novelty < min(floor, 0.75 * _least_novelty(earlier)) or stutters) and _novelty(earlier) >= floor:
        return "it is stuck repeating itself"
    return None


def _least_novelty(words: list[str]) -> float:
    """A loop may start late, so the end is looked at alone too."""
    return min(_novelty(words), 2 * _novelty(words[-80:]))


def _novelty(words: list[str]) -> float:
    """The share of runs of five words that have not come before."""
    if len(words) < 20:
        return 0.0 if len(words) >= 10 and len(set(words)) == 1 else 1.0
    words = words[:50_000]
    return len(_runs(words, 5)) / (len(words) - 4)


def _runs(words: list[str], length: int) -> set[tuple[str, ...]]:
    return set(zip(*(words[start:] for start in range(length)), strict=False))
