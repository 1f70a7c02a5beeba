"""Versions that have lost what they were to say: cut off, gutted, or about something else."""

import re

from redraft.brief.request import Form, Goal
from redraft.brief.rules.base import plural
from redraft.prose.unusable.submission import Submission
from redraft.text.document import counting
from redraft.text.document.vocabulary import vocabulary
from redraft.text.document.words import plain_words

_NEVER_ENDS_A_SENTENCE = vocabulary(
    "the a an and or but nor because although whereas whether its their our your my whose than including "
    "which very such"
)
_SELDOM_ENDS_A_SENTENCE = vocabulary(
    "of to in on at by for with from into as that is are was were be been has have had will would can could "
    "may might should must also while when if between both more these"
)
_SAYS_NOTHING = vocabulary(
    "am an as at be by do go he if in is it me my no of on or so to up us we the and for are but not you "
    "all any can had has her his its our out was who why how may new now one two use way get did too yet "
    "also that this with from have they them their there then than these those what when where which "
    "while will would could should about after before into over under more most much many some such only "
    "other very just like been being were does each both make makes made your well even still because "
    "between through time year years people thing things good best need help helps often however first "
    "write short brief report summary summarize summarise essay article text draft paragraph paragraphs "
    "words word sentence sentences please explain describe give impact effect effects role importance "
    "topic"
)
_SMALLEST_SHARE = 0.3
_AMPLE_WORDS = 150
"""Where no length was asked for, a text is not expected to keep more words than this."""


def cut_off(case: Submission) -> str | None:
    line = case.text.rpartition("\n")[2]
    tail = re.search(r"(?:^|\s)([a-z]+)(,?)$", line[-40:])
    if not tail or len(line.split()) < 6 or case.intent.forms & {Form.VERSE, Form.UNFINISHED}:
        return None
    if case.is_verse and not re.search(r"[.!?]\s", case.text):
        return None
    ending = " ".join(line.split()[-2:])
    if case.earlier.endswith(ending) or any(
        ending in rule or f'{tail[1]}".' in rule for rule in case.required.brief.requirements
    ):
        return None
    punctuated = bool(re.search(r"[.!?]\s", case.text)) and not case.is_verse
    # Chat leaves out the last full stop, and a sentence may end in "what it's for".
    casual = Form.CHAT in case.intent.forms or case.text.islower()
    dangling = tail[1] in _NEVER_ENDS_A_SENTENCE or (
        punctuated and (tail[2] or (tail[1] in _SELDOM_ENDS_A_SENTENCE and not casual))
    )
    stops_short = punctuated and re.search(rf"{re.escape(line[-60:])}(?:\w| \w+ \w)", case.earlier)
    return f'it is cut off in mid-sentence, after "{ending}"' if dangling or stops_short else None


def gutted(case: Submission) -> str | None:
    if not case.earlier:
        return None
    now, before = counting.words(case.text), counting.words(case.earlier)
    if now >= _SMALLEST_SHARE * before or now >= _SMALLEST_SHARE * _expected_words(case, before):
        return None
    return f"it is gutted: {plural(now, 'word')} left of {before:,}, far fewer than was asked for"


def _expected_words(case: Submission, before: int) -> float:
    """How many words a faithful revision would have room for; 0 if any length will do."""
    task, brief, room = case.task, case.required.brief, case.required.room
    goals, forms = case.intent.goals, case.intent.forms
    if task.draft and room is None and Goal.PROOFREAD in goals and not goals & {Goal.CUT, Goal.RESTRUCTURE}:
        return before
    if case.subject.passage:
        whole = counting.words(case.subject.incumbent or case.subject.draft or case.earlier)
        if room is not None and whole > room:
            return min(before, _AMPLE_WORDS) * room / whole
        return 0 if goals & {Goal.CUT, Goal.SELECT} else min(before, _AMPLE_WORDS / 3)
    if brief.min_words and counting.words(case.text) >= brief.min_words:
        return 0
    if forms & {Form.TINY, Form.FOREIGN}:
        return min(room or 0, 10)
    if room is not None:
        return room if brief.max_words else min(room, _AMPLE_WORDS)
    if Form.ANSWER in forms or (task.draft and goals & {Goal.CUT, Goal.SELECT}):
        return 0
    if task.sources or brief.requirements or task.check_commands or task.check_functions:
        return _AMPLE_WORDS
    return 0 if task.draft and task.request else min(before / 3, 30)


def off_the_subject(case: Submission) -> str | None:
    stems, intent = _stems(case.text), case.intent
    if _is_a_scrap(case, stems):
        return "it is off the subject"
    if len(stems) < 5 or stems & (topic := _stems(intent.facts)) or not _is_mostly_latin(case.text):
        return None
    if Form.FOREIGN in intent.forms or Goal.RETELL in intent.goals:
        return None
    topic |= _initials(intent.words)
    if stems & topic:
        return None
    task = case.task
    given = _stems(
        " ".join([case.earlier, task.conversation, *(source.text[:200_000] for source in task.sources)])
    )
    if len(stems & given) > 0.1 * min(len(stems), len(given)):
        return None
    return "it is off the subject" if _subject_is_fixed(case, topic, given, len(stems)) else None


def _is_a_scrap(case: Submission, stems: set[str]) -> bool:
    """A change of style may have any length, but a few words with none of the draft's are not one."""
    if len(case.words) > 4 or not case.task.draft or Goal.RESTYLE_ONLY not in case.intent.goals:
        return False
    before = _stems(case.earlier)
    return len(before) >= 15 and not stems & before


def _subject_is_fixed(case: Submission, topic: set[str], given: set[str], size: int) -> bool:
    """Sharing no words is evidence only where another answer could not be about something else."""
    task, intent = case.task, case.intent
    if task.sources and not case.earlier and size < 10:
        return False  # One sentence can sum up a source in other words.
    if task.sources or task.draft:
        return len(given) >= (8 if task.sources or not task.request else 15)
    factual = "grounding" in task.recipe.measure
    if not factual or case.is_verse or intent.forms & {Form.VERSE, Form.FICTION}:
        return bool(topic & given) and size >= 20 and not case.is_verse
    if case.earlier:
        return bool(topic & given) and size >= 7 and len(given) >= 5
    # A first draft may well treat its subject in other words, so it is judged only if it is long, the subject
    # is named, and the recipe lays down a form, as a report's does.
    named = bool(task.recipe.require) and not intent.forms & {Form.ANY_SUBJECT, Form.ANSWER}
    return named and len(_stems(" ".join(intent.words))) >= 3 and size >= 20 and not task.conversation


def _initials(words: tuple[str, ...]) -> set[str]:
    """The acronyms that an answer might use for the request's terms: "ai" for artificial intelligence."""
    letters = "".join(word[0] for word in words[:85] if len(word) > 3)
    return {letters[start : start + length] for start in range(len(letters)) for length in (2, 3)}


def _is_mostly_latin(text: str) -> bool:
    sample = text[:2000]
    return sum(char < "\u0250" for char in sample) > 0.8 * len(sample)


def _stems(text: str) -> set[str]:
    words = re.split("[-/' ]", " ".join(plain_words(text[:400_000])))
    return {word.removesuffix("s")[:5] for word in words if len(word) > 1 and word not in _SAYS_NOTHING}
