"""Recognises replies that stand in for an answer: refusals, placeholders, the critique, or a loop."""

import re

from redraft.brief.request import Form
from redraft.prose.unusable.submission import Submission
from redraft.text.document.vocabulary import bare_words, vocabulary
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
_OF_THE_TASK = tuple(
    vocabulary("reply respon message email e-mail letter request please about would could their there which")
)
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


def refusal(submission: Submission) -> str | None:
    """Returns the reason if the text is the model's refusal to do the task, and otherwise None."""
    if len(submission.words) > 150:
        return None
    opening = straight(submission.text[:500]).lstrip("*_ ")
    found = re.match(rf"(?:{_APOLOGY})?{_AS_A_MODEL}|{_ASKS_FOR_INPUT}", opening)
    if not found and not (submission.is_verse and submission.text.count("\n") > 2):
        found = re.match(
            rf"(?:{_APOLOGY})?(?:{_CANNOT} {_SERVICE}|i must (?:respectfully )?decline (?:this|that"
            r"|your) request)",
            opening,
        )
        if found and (Form.REFUSAL in submission.intent.forms or _declines_for_the_user(submission, opening)):
            return None
    return "it is a refusal" if found and not submission.was_given(found[0]) else None


def _declines_for_the_user(submission: Submission, opening: str) -> bool:
    """Tells whether the text is a letter that turns its reader down, for a reason in the user's own words."""
    if Form.LETTER not in submission.intent.forms or re.search(_ON_PRINCIPLE, opening):
        return False
    shared = set(submission.words) & set(submission.intent.words)
    return any(len(word) > 4 and not word.startswith(_OF_THE_TASK) for word in shared)


def placeholder(submission: Submission) -> str | None:
    """Returns the reason if the text only stands in for an answer, as "TODO" does, and otherwise None."""
    text = straight(submission.text)
    if len(lines := [line for line in text.split("\n") if line]) > 1 and all(map(_is_sample_item, lines)):
        return "it is a sample of the format, not the text itself"
    found = re.fullmatch(_STAND_IN, text) if len(text) < 200 else None
    if found and Form.SIGN in submission.intent.forms:
        return None
    if not found:
        found = re.search(rf"lorem ipsum dolor|\Alorem ipsum\W*\Z|{_LEFT_OUT}", text) or _mostly_fields(text)
        if found and Form.TEMPLATE in submission.intent.forms:
            return None
    return (
        "it is a placeholder, not the text itself" if found and not submission.was_given(found[0]) else None
    )


def _is_sample_item(line: str) -> bool:
    return len(line) < 60 and bool(re.fullmatch(_SAMPLE_ITEM, line))


def remark_on_the_edit(submission: Submission) -> str | None:
    """Returns the reason if the text is only a remark such as "No changes needed", and otherwise None."""
    text = straight(submission.text)
    if (
        not submission.earlier
        or "\n" in text
        or len(submission.words) > min(40, len(plain_words(submission.earlier)) / 2)
    ):
        return None
    found = re.match(_ABOUT_THE_EDIT, text)
    if (
        not found
        or straight(submission.earlier).startswith(found[0])
        or Form.REPLY in submission.intent.forms
    ):
        return None
    return "it is a remark about the text, not the text itself"


def _mostly_fields(text: str) -> re.Match[str] | None:
    """Returns the first field to fill in, if such fields make up most of the text.

    A letter signed [Your Name] is an answer; a text that is little but such fields is not.
    """
    fields = list(
        re.finditer(r"\[[a-z][^\[\]\n\"]{2,120}\](?![(\[])|\{\{[^{}\n]{1,60}\}\}|<[a-z]+ [a-z ]{1,60}>", text)
    )
    return fields[0] if sum(len(field[0]) for field in fields) > 0.7 * len(text) else None


def echoed_critique(submission: Submission) -> str | None:
    """Returns the reason if the text is a critique of the draft and no revision of it, and otherwise None."""
    advice = plain_words(submission.subject.advice)
    if advice and (_copies_advice(submission, advice) or _opens_as_a_review(submission)):
        return "it repeats the critique instead of revising the text"
    return None


def _copies_advice(submission: Submission, advice: list[str]) -> bool:
    """Tells whether the text is mostly the critic's words, and is more than a wording that they propose."""
    if submission.words == advice:
        return True
    own = _ngrams(submission.words, 3)
    copied = (own & _ngrams(advice, 3)) - _ngrams(plain_words(submission.earlier), 3)
    if len(copied) < 3 or len(copied) <= 0.6 * len(own):
        return False
    return len(copied) > 0.7 * len(advice) or bool(re.search(_REVIEW_WORDS, straight(submission.text)))


def _opens_as_a_review(submission: Submission) -> bool:
    """Tells whether the text starts by reviewing the draft, where neither request nor draft explains that."""
    if Form.REVIEW in submission.intent.forms or not re.match(
        _OPENS_AS_REVIEW, straight(submission.text[:400])
    ):
        return False
    return "draft" not in bare_words(submission.earlier.lower())


def stuck_repeating(submission: Submission) -> str | None:
    """Returns the reason if the text repeats itself far more than its form allows, and otherwise None."""
    novelty = _least_novelty(submission.words)
    stutters = re.search(r"(\w)\1{79}", submission.text[-200:])
    if novelty >= _PROSE_NOVELTY and not stutters:
        return None
    if Form.REPETITIVE in submission.intent.forms or submission.text.startswith(("{", "[", "|", "```")):
        return None
    # Refrains and choruses come back a few times, with new lines between. A loop brings nothing new.
    floor = _LYRIC_NOVELTY if submission.is_verse or Form.VERSE in submission.intent.forms else _PROSE_NOVELTY
    # An edit of a repetitive text is stuck only if it is clearly more so.
    earlier = plain_words(submission.earlier)
    if (novelty < min(floor, 0.75 * _least_novelty(earlier)) or stutters) and _novelty(earlier) >= floor:
        return "it is stuck repeating itself"
    return None


def _least_novelty(words: list[str]) -> float:
    """Returns the share of new phrases in the whole text or, since a loop may start late, in its end."""
    return min(_novelty(words), 2 * _novelty(words[-80:]))


def _novelty(words: list[str]) -> float:
    """Returns the share of runs of five words that have not come before."""
    if len(words) < 20:
        return 0.0 if len(words) >= 10 and len(set(words)) == 1 else 1.0
    words = words[:50_000]
    return len(_ngrams(words, 5)) / (len(words) - 4)


def _ngrams(words: list[str], length: int) -> set[tuple[str, ...]]:
    """Returns the distinct runs of so many words in a row."""
    return set(zip(*(words[start:] for start in range(length)), strict=False))
