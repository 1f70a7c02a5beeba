"""Tells a model's talk about a text from the text. In doubt, a line is content.

Each function is given one short line or section, so no pattern here meets a long input.
"""

import re

_PIECE = (
    r"(?:version|revision|draft|rewrite|edit|text|passage|summary|report|paragraph|sentence|poem|haiku|sonnet"
    r"|limerick|story|essay|e-?mail|letter|message|note|post|article|description|response|reply|answer|piece"
    r"|copy|translation|tweet|bio|abstract|announcement|speech|overview|explanation|json|output"
    r"|attempt|take)s?"
)
_EDITED = (
    r"(?:revised|rewritten|reworked|reworded|edited|improved|polished|refined|corrected|updated|shortened"
    r"|condensed|tightened|simplified|expanded|final|tighter|shorter|longer|clearer|cleaner|simpler"
    r"|friendlier|warmer|concise|formal|requested)"
)
_I_EDITED = (
    r"i(?:'ve| have)? (?:also |now )?(?:revised|rewritten|rewrote|reworked|reworded|rephrased|edited|improved"
    r"|polished|refined|corrected|updated|shortened|condensed|tightened|simplified|expanded|trimmed|cut"
    r"|removed|added|kept|made|changed|replaced|fixed|addressed|adjusted|reduced)\b"
)
_ON_WRITING = (
    r"\b(?:wording|phrasing|tone|concise(?:ness)?|wordy|wordiness|clarity|readability|redundan\w+|repetition"
    r"|grammar|typos?|passive voice|active voice|filler|word (?:count|limit)|\d+ words|critique|tighte\w+"
    r"|sentences?|paragraphs?|(?:the|your) (?:draft|text|passage)|(?:the|your) original(?! [a-z])"
    r"|original (?:meaning|text|draft))\b"
)
_ASSENT = r"(?:sure(?: thing)?|certainly|of course|absolutely|okay|ok|alright|got it|no problem|understood)"
_COURTESY = (
    rf"{_ASSENT}(?:[,.!:]| ?[—–-]|$)|(?:i'd be |i'm |i am )?(?:happy|glad) to help|i can help|as requested"
    r"|you're (?:absolutely )?right|(?:i apologi[sz]e|apologies|sorry) for the (?:confusion"
    r"|oversight|mistake)"
    r"|(?:thanks|thank you) for (?:the|your) (?:\w+ )?(?:feedback|critique)"
    r"|(?:based on|following|taking|given|after|considering|incorporating|to address)\b.{0,40}"
    r"\b(?:feedback|critique|suggestions|comments|request|findings|instructions|requirements|provided)"
)
_HERE_IS = r"\b(?:here(?:'s| is| are)|below (?:is|are)|the following is)\b"
_OFFERED = (
    rf"{_HERE_IS} (?P<article>an?|the|your|my|another|one) (?P<kind>(?:[\w'-]+,? ){{0,5}}?{_PIECE})\b"
    r"(?P<rest>$|[,(]| \(| (?:about|on|for|with|in|that|which|based|as|you|using|incorporating|addressing"
    rf"|following|summari[sz]ing|under|within|titled|of (?:the|your|this) (?:[\w-]+ )?(?:{_PIECE}"
    rf"|source|document)"
    r")\b| of\b(?P<of>))"
)
_LABEL = (
    rf"(?:the |my )?(?:{_EDITED} (?:and \w+ )?(?:version|draft|text|passage|paragraph|summary"
    rf"|answer|response)"
    r"|(?:revised|rewritten) (?:report|story|poem|essay|e-?mail|letter))(?: \(.{1,30}\))?:?"
    r"|(?:revised|rewritten|revision|rewrite|draft|text|output|assistant):"
)
_OFFER = (
    r"(?:please |just )?(?:let me know|feel free|would you like|do you want|want me to|shall i|should i"
    r"|if you(?:'d| would)? (?:like|want|need|prefer|have)|is there anything|(?:i )?hope (?:this|that|you)"
    r"|(?:i'm |i am )?happy to|i can (?:also )?(?:adjust|make|shorten|expand|revise))\b"
)
_OFFER_TO_REWRITE = (
    r"\b(?:tone|wording|shorter|longer|shorten|rephrase|reword|rewrite|more (?:formal|casual|concise)"
    r"|(?:another|different|alternative) (?:version|style|draft)|this (?:version|revision|rewrite))\b"
)
_OFFER_TO_HELP = (
    r"\b(?:changes|adjust\w*|revis\w+|edits|tweak\w*|refine\w*|modif\w+|expand|anything else"
    r"|(?:further|more) (?:help|assistance)|(?:this|that) helps|meets your|you (?:were|'re"
    r"|are) looking for)\b"
)
_GREETING = r"(?im)^\W{0,3}(?:dear|hi|hello|hey|good (?:morning|afternoon|evening)|subject:|team,|all,)(?!\w)"
_SIGNED = (
    r"(?im)^(?:(?:best|kind|warm)(?: regards| wishes)?|regards|sincerely|yours \w+|thanks|thank you|cheers"
    r"|warmly|love),\s*\n.{1,60}(?:\n.{1,60}){0,3}\Z"
)
_CHANGES = (
    r"(?:(?:key |main )?(?:changes|edits|revisions|improvements) (?:i )?made(?: include)?|what i changed"
    r"|(?:summary|explanation|list) of (?:the )?(?:changes|edits|revisions|improvements)(?: made)?"
    r"|revision notes|i(?:'ve| have)? made the following (?:changes|edits|improvements)"
    r"|here(?:'s| is) what i changed)"
)
_MAYBE_CHANGES = r"(?:key |main )?(?:changes|edits|revisions|improvements)|what changed|explanation|rationale"


def plain(line: str) -> str:
    """Returns a line in lower case, without Markdown's emphasis and heading marks."""
    return line.replace("*", "").replace("_", "").replace("’", "'").strip("# \t").lower()


def is_preamble(line: str) -> bool:
    """Tells whether a line only introduces the text, as "Sure! Here is the revised version:" does."""
    line = plain(line)
    if re.fullmatch(
        rf"{_LABEL}|{_ASSENT}!|(?:sure|certainly)\.|(?:{_ASSENT}\W+)?here (?:you go|it is)[:!]", line
    ):
        return True
    sentences = re.split(r"(?<=[.!?]) +", line)
    courteous = bool(re.match(_COURTESY, line))
    if courteous and all(
        re.fullmatch(rf"(?:(?:{_COURTESY}) ?)+(?: with that| you)?\W*", s) for s in sentences
    ):
        return "help" in line or "feedback" in line
    for index, sentence in enumerate(sentences):
        if _introduces(sentence, courteous or index > 0):
            return all(_is_small_talk(other) for other in sentences[:index] + sentences[index + 1 :])
    return False


def is_sign_off(line: str, before: str, *, introduced: bool) -> bool:
    """Tells whether a last line is the model's offer of more help.

    A letter may end on an offer of its own, so what comes before the line matters.
    """
    line = plain(line)
    if not re.match(_OFFER, line):
        return False
    ending = before[-400:].rstrip()
    if is_signed(ending) or (introduced and ending.endswith(("---", "```"))):
        return True
    if re.search(_OFFER_TO_REWRITE, line):
        return True
    enjoy = introduced and any(f"hope you {verb}" in line for verb in ("like", "enjoy", "find"))
    return bool(enjoy or re.search(_OFFER_TO_HELP, line)) and not re.search(_GREETING, before[:200])


def is_commentary(paragraph: str) -> bool:
    """Tells whether a paragraph is the model's account of its own edit, or a count of words."""
    line = re.sub(r"^[(\[]?(?:note: *)?", "", plain(paragraph))
    if re.fullmatch(r"(?:(?:total )?word count: *~?\d+(?: words)?|\d+ words(?=[)\]]))\.?[)\]]?", line):
        return True
    if re.match(
        r"(?:in )?(?:this|the|my) (?:(?:revised|rewritten) (?:version|text|draft|passage)|rewrite)\b", line
    ):
        return line.startswith(("this", "in this")) or is_about_writing(line)
    on_this = re.match(rf"{_I_EDITED}|(?:in )?this (?:version|revision|draft)\b", line)
    if on_this:
        return is_about_writing(line)
    # Talk about the draft, or an echo of the critic, may come before the model says what it did.
    on_the_task = r"(?:the draft\b|my approach\b|as an? \w+, (?:my approach|i))"
    about_itself = rf"{_I_EDITED} the draft|\bmy approach (?:is|was) to (?:provide|present|write)\b"
    return bool(re.match(on_the_task, line) and re.search(about_itself, line))


def is_review_heading(line: str) -> bool:
    """Tells whether a line opens a list of changes, a critique or a copy of the original."""
    heading = plain(line).partition(":")[0]
    return bool(re.fullmatch(rf"{_CHANGES}|changes|critique|original(?: (?:text|version|draft))?", heading))


def is_changes_heading(heading: str, body: str) -> bool:
    """Tells whether a heading, with the text under it, opens the model's list of what it changed."""
    heading = plain(heading).rstrip(":. ")
    if re.fullmatch(_CHANGES, heading):
        return True
    return bool(re.fullmatch(_MAYBE_CHANGES, heading)) and is_about_writing(body)


def is_about_writing(text: str) -> bool:
    """Tells whether a text speaks of wording, tone, grammar or the like."""
    return bool(re.search(_ON_WRITING, text.lower()))


def is_signed(text: str) -> bool:
    """Tells whether a text ends as a letter does, with a closing and a name."""
    return bool(re.search(_SIGNED, text))


def _is_small_talk(sentence: str) -> bool:
    """Tells whether a lower-case sentence is a courtesy, or a remark on the edit."""
    return bool(re.match(rf"{_COURTESY}|{_I_EDITED}|(?:i )?hope ", sentence)) or is_about_writing(sentence)


def _introduces(sentence: str, courteous: bool) -> bool:
    """Tells whether a lower-case sentence announces the text. Less will do if a courtesy came before it."""
    colon = sentence.endswith(":")
    sentence = sentence.rstrip(":.! ")
    here = re.search(_HERE_IS, sentence)
    if not here:
        edited = re.match(rf"(?:{_ASSENT}\W+)?{_I_EDITED}", sentence)
        named = re.search(rf"\b(?:the|your) {_PIECE}\b", sentence)
        return bool(edited and ((named and (colon or courteous)) or (is_about_writing(sentence) and colon)))
    if here.start() and not _is_small_talk(sentence[: here.start()].strip()):
        return False
    offered = re.match(_OFFERED, sentence[here.start() :])
    if not offered:
        return courteous and colon
    if courteous or re.search(rf"\b{_EDITED}\b", offered["kind"]):
        return True
    if offered["of"] is not None:
        # "Here is the story of my life:" is how a story may begin.
        return colon and offered["kind"].endswith(("summary", "overview", "description", "translation"))
    asked = offered["article"] == "your" or re.search(r"\byou (?:asked|requested)", sentence)
    return bool(colon or asked or (offered["article"] in ("a", "an") and offered["rest"] == " about"))
