"""Recognises versions that have lost what they were to say: cut off, gutted, or about something else."""

import re

from redraft.brief.request import Form, Goal
from redraft.prose.unusable.submission import Submission
from redraft.text.document import counting
from redraft.text.document.vocabulary import vocabulary
from redraft.text.document.words import plain_words
from redraft.text.plurals import plural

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


def cut_off(submission: Submission) -> str | None:
    """Returns the reason if the text stops in the middle of a sentence, and otherwise None."""
    line = submission.text.rpartition("\n")[2]
    tail = re.search(r"(?:^|\s)([a-z]+)(,?)$", line[-40:])
    if not tail or len(line.split()) < 6 or submission.intent.forms & {Form.VERSE, Form.UNFINISHED}:
        return None
    last_word, comma = tail.groups()
    has_stops = bool(re.search(r"[.!?]\s", submission.text))
    if submission.is_verse and not has_stops:
        return None
    ending = " ".join(line.split()[-2:])
    is_required = any(
        ending in rule or f'{last_word}".' in rule for rule in submission.required.brief.requirements
    )
    if submission.earlier.endswith(ending) or is_required:
        return None
    reason = f'it is cut off in mid-sentence, after "{ending}"'
    if last_word in _NEVER_ENDS_A_SENTENCE:
        return reason
    if submission.is_verse or not has_stops:
        return None
    return reason if comma or _should_go_on(submission, line, last_word) else None


def _should_go_on(submission: Submission, line: str, last_word: str) -> bool:
    """Tells whether a last line ends on a word such as "of", or goes on in the earlier version."""
    # Chat leaves out the last full stop, and a sentence may end in "what it's for".
    is_casual = Form.CHAT in submission.intent.forms or submission.text.islower()
    if last_word in _SELDOM_ENDS_A_SENTENCE and not is_casual:
        return True
    return bool(re.search(rf"{re.escape(line[-60:])}(?:\w| \w+ \w)", submission.earlier))


def gutted(submission: Submission) -> str | None:
    """Returns the reason if far fewer words are left than the request allows, and otherwise None."""
    if not submission.earlier:
        return None
    now, before = counting.words(submission.text), counting.words(submission.earlier)
    if now >= _SMALLEST_SHARE * before or now >= _SMALLEST_SHARE * _expected_words(submission, before):
        return None
    return f"it is gutted: {plural(now, 'word')} left of {before:,}, far fewer than was asked for"


def _expected_words(submission: Submission, before: int) -> float:
    """Returns how many words a faithful revision of `before` words would have, or 0 if any will do."""
    goals = submission.intent.goals
    only_proofreads = Goal.PROOFREAD in goals and not goals & {Goal.CUT, Goal.RESTRUCTURE}
    if submission.task.draft and submission.required.room is None and only_proofreads:
        return before
    return (
        _expected_in_passage(submission, before)
        if submission.subject.passage
        else _expected_in_whole(submission, before)
    )


def _expected_in_passage(submission: Submission, before: int) -> float:
    """Returns the words expected of one passage, which has its share of any limit on the whole text."""
    room = submission.required.room
    whole = counting.words(submission.subject.incumbent or submission.subject.draft or submission.earlier)
    if room is not None and whole > room:
        return min(before, _AMPLE_WORDS) * room / whole
    return 0 if submission.intent.goals & {Goal.CUT, Goal.SELECT} else min(before, _AMPLE_WORDS / 3)


def _expected_in_whole(submission: Submission, before: int) -> float:
    """Returns the words expected of a whole text, from its limit or else from the kind of request."""
    task, brief, room = submission.task, submission.required.brief, submission.required.room
    goals, forms = submission.intent.goals, submission.intent.forms
    if brief.min_words and counting.words(submission.text) >= brief.min_words:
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


def off_the_subject(submission: Submission) -> str | None:
    """Returns the reason if the text shares next to no words with all that was given, and otherwise None."""
    stems, intent = _stems(submission.text), submission.intent
    if _is_a_scrap(submission, stems):
        return "it is off the subject"
    if len(stems) < 5 or stems & (topic := _stems(intent.facts)) or not _is_mostly_latin(submission.text):
        return None
    if Form.FOREIGN in intent.forms or Goal.RETELL in intent.goals:
        return None
    topic |= _initials(intent.words)
    if stems & topic:
        return None
    task = submission.task
    given = _stems(
        " ".join([submission.earlier, task.conversation, *(source.text[:200_000] for source in task.sources)])
    )
    if len(stems & given) > 0.1 * min(len(stems), len(given)):
        return None
    return "it is off the subject" if _subject_is_fixed(submission, topic, given, len(stems)) else None


def _is_a_scrap(submission: Submission, stems: set[str]) -> bool:
    """Tells whether a change of style has left only a few words, none of which is the draft's."""
    if (
        len(submission.words) > 4
        or not submission.task.draft
        or Goal.RESTYLE_ONLY not in submission.intent.goals
    ):
        return False
    before = _stems(submission.earlier)
    return len(before) >= 15 and not stems & before


def _subject_is_fixed(submission: Submission, topic: set[str], given: set[str], size: int) -> bool:
    """Tells whether the task pins the subject down, so that a text with none of its words is off it.

    Sharing no words is evidence only where another answer could not be about something else.
    """
    task, intent = submission.task, submission.intent
    if task.sources and not submission.earlier and size < 10:
        return False  # One sentence can sum up a source in other words.
    if task.sources or task.draft:
        return len(given) >= (8 if task.sources or not task.request else 15)
    factual = "grounding" in task.recipe.measure
    if not factual or submission.is_verse or intent.forms & {Form.VERSE, Form.FICTION}:
        return bool(topic & given) and size >= 20 and not submission.is_verse
    if submission.earlier:
        return bool(topic & given) and size >= 7 and len(given) >= 5
    # A first draft may well treat its subject in other words, so it is judged only if it is long, the subject
    # is named, and the recipe lays down a form, as a report's does.
    named = bool(task.recipe.require) and not intent.forms & {Form.ANY_SUBJECT, Form.ANSWER}
    return named and len(_stems(" ".join(intent.words))) >= 3 and size >= 20 and not task.conversation


def _initials(words: tuple[str, ...]) -> set[str]:
    """Returns the acronyms that an answer might use for the request's terms: "ai" for artificial
    intelligence.
    """
    letters = "".join(word[0] for word in words[:85] if len(word) > 3)
    return {letters[start : start + length] for start in range(len(letters)) for length in (2, 3)}


def _is_mostly_latin(text: str) -> bool:
    sample = text[:2000]
    return sum(char < "\u0250" for char in sample) > 0.8 * len(sample)


def _stems(text: str) -> set[str]:
    """Returns the first five letters of each word that says something of a text's subject."""
    words = re.split("[-/' ]", " ".join(plain_words(text[:400_000])))
    return {word.removesuffix("s")[:5] for word in words if len(word) > 1 and word not in _SAYS_NOTHING}
