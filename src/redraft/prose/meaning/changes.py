"""Lists each group of sentences that changed, went or came, with what is known before a model reads it."""

from bisect import bisect_left
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from rapidfuzz.distance import Prefix

from redraft.brief.request import Form, Goal, intent_of
from redraft.core.effects import Effect
from redraft.core.evidence import Finding
from redraft.core.protocols import Pair
from redraft.core.task import Task
from redraft.prose.facts.findings import excerpt
from redraft.prose.meaning.signs import Sign, is_filler, signs
from redraft.prose.meaning.source_support import SourceSupport
from redraft.prose.meaning.surface import is_on_the_surface
from redraft.prose.protected.losses import losses
from redraft.prose.protected.permission import Permission
from redraft.prose.undo import undo
from redraft.text.align import Link, align, terms
from redraft.text.document.language import differ_in_language, likeliest_languages
from redraft.text.document.spelling import tokens
from redraft.text.document.vocabulary import has_digit

_SHOWN, _LEAD = 110, 30
_FEW_WORDS = 3


@dataclass(frozen=True, slots=True)
class SentenceChange:
    link: Link
    old: str
    new: str
    """Both sides are plain sentences. One is empty where a sentence went or came."""
    effect: Effect
    """This is of the kind `reworded`, and counts unless the request or the source calls for it."""
    unasked: bool = False
    """A whole sentence went or came, and the request gives no leave for that."""
    signs: tuple[Sign, ...] = ()

    def unread(self) -> Effect:
        """Returns the effect as it stands before any model has read it."""
        if self.unasked:
            return self.effect_with(kind="sign", detail=f"{self.effect.detail}, which was not asked for")
        if self.signs:
            told = ", ".join(sign.detail for sign in self.signs)
            return self.effect_with(kind="sign", detail=f"{told}: {self.effect.detail}")
        return self.effect

    def effect_with(self, **changes: Any) -> Effect:
        """Returns the change's effect with these fields replaced."""
        return self.effect._with(**changes)


class SentenceChanges:
    """Holds the changes of one edit: all of them in `each`, and in `to_read` those that still count."""

    def __init__(self, task: Task, pair: Pair, support: SourceSupport) -> None:
        old, _, new, self._offset = pair.regions()
        intent = intent_of(task)
        self._task = task
        self._support = support
        self._languages = likeliest_languages(old[:3000]) or frozenset({"en"})
        self.alignment = align(old, new)
        self.translated = Goal.TRANSLATE in intent.goals or (
            Form.FOREIGN in intent.forms and differ_in_language(old, new)
        )
        self.asked = intent.rewording
        if requirements := _requirements_at_stake(pair):
            # To meet a requirement that the original fails may take more words or fewer.
            only_length = all(finding.kind for finding in requirements)
            expands = self.asked.expands or len(new) > len(old) or not only_length
            self.asked = replace(self.asked, drops="anything", adds="anything", expands=expands)
        self.each = [change for change in map(self._change, self.alignment.changed) if change]
        self.to_read = [change for change in self.each if change.effect.counts]

    def _change(self, link: Link) -> SentenceChange | None:
        """Returns the change that a link makes, or None if it is only on the surface or is reported
        elsewhere.
        """
        old, new = self.alignment.statements(link)
        if is_on_the_surface(old, new, self._languages) or self._in_lost_section(link):
            return None
        before, after = self.alignment.texts(link)
        effect = Effect(
            kind="reworded",
            where="a sentence",
            detail=_described(before, after),
            before=before,
            after=after,
            undo=(undo(self.alignment, link),),
        ).shifted(self._offset)
        if self._is_called_for(old, new):
            return SentenceChange(link, old, new, effect._with(counts=False))
        if not link.new:
            return SentenceChange(link, old, new, effect, unasked=self._must_stay(old))
        if not link.old:
            unasked = self.asked.adds == "nothing" and not self._support.has_words_of(new)
            return SentenceChange(link, old, new, effect, unasked=unasked and not self.translated)
        return SentenceChange(link, old, new, effect, signs=self._signs(old, new))

    def _is_called_for(self, old: str, new: str) -> bool:
        """Tells whether the request or a source accounts for this wording becoming that. Either
        may be empty.
        """
        if not new and (self.asked.drops == "anything" or self._support.lacks(old)):
            return True
        if not old and self.asked.adds != "nothing" and _claims_nothing(new):
            return True
        if _wording(old) == _wording(new) and self._support.corrects(old, new):
            return True
        return self._is_dictated(old, new)

    def _is_dictated(self, old: str, new: str) -> bool:
        """Tells whether the request has the new words, or orders a change to a word that went
        or came here.
        """
        if (_phrases(new) - _phrases(old)) & self._request_phrases:
            return True
        ordered = self.asked.restates
        quoted = {word for part in _quoted(ordered) for word in tokens(part)}
        return bool(terms(ordered) & (terms(old) ^ terms(new)) or quoted & ({*tokens(old)} ^ {*tokens(new)}))

    def _must_stay(self, sentence: str) -> bool:
        """Tells whether dropping a sentence goes beyond the request, which may let only filler go."""
        if self.translated:
            return False
        return self.asked.drops == "nothing" or not is_filler(sentence)

    def _signs(self, old: str, new: str) -> tuple[Sign, ...]:
        """Returns the signs of another meaning in a rewording, but for the kinds that the request allows."""
        if self.translated or self._support.corrects(old, new):
            return ()
        freed = {*self.asked.frees, *(("hedge", "bound") if self.asked.firmer else ())}
        found = signs(old, new, original=self.old_terms, english="en" in self._languages)
        return tuple(sign for sign in found if sign.kind not in freed)

    def _in_lost_section(self, link: Link) -> bool:
        """Tells whether a dropped sentence went with a whole section or table.

        The check of protected parts reports that, and puts it back whole.
        """
        return not link.new and link.old[0] in self._of_lost_sections

    @cached_property
    def old_terms(self) -> frozenset[str]:
        return frozenset().union(*(sentence.terms for sentence in self.alignment.old))

    @cached_property
    def _of_lost_sections(self) -> set[int]:
        """Returns the numbers of the old sentences that lie in a lost section or block."""
        starts = [sentence.span[0] for sentence in self.alignment.old]
        numbers: set[int] = set()
        for loss in losses(self.alignment.old_text, self.alignment.new_text, Permission(self._task)):
            start, end = loss.whole
            numbers.update(range(bisect_left(starts, start), bisect_left(starts, end)))
        return numbers

    @cached_property
    def _request_phrases(self) -> set[tuple[str, ...]]:
        return _phrases(self.asked.words)


def _requirements_at_stake(pair: Pair) -> list[Finding]:
    """Returns the requirements that the candidate has newly met, and those that it still fails."""
    failed = [each for each in pair.findings if each.tier == "required" and each.status == "fail"]
    return [*pair.gained, *(each for each in failed if each.kind != "edit")]


def _wording(text: str) -> list[str]:
    """Returns a text's words without its figures and names."""
    return [word for word in text.split() if word.islower() and not has_digit(word)]


def _claims_nothing(text: str) -> bool:
    """Tells whether a text is a few words that make no sentence, as a greeting or a heading is."""
    return len(tokens(text)) <= _FEW_WORDS and not text.endswith((".", "!", "。")) and is_filler(text)


def _phrases(text: str) -> set[tuple[str, ...]]:
    """Returns each three words in a row that end on one with content."""
    words = tokens(text)
    return {phrase for phrase in zip(words, words[1:], words[2:], strict=False) if terms(phrase[-1])}


def _quoted(text: str) -> list[str]:
    """Returns the words of a text that open with a quotation mark."""
    return [word for word in text.split() if word[0] in "'\"‘“`"]


def _described(old: str, new: str) -> str:
    """Says how a sentence changed, or that it was dropped or added.

    Long sentences are shown from just before their first difference.
    """
    if not (old and new):
        return f"{excerpt(old or new, _SHOWN)} was {'dropped' if old else 'added'}"
    start = 0
    if max(len(old), len(new)) > _SHOWN:
        start = old.rfind(" ", 0, max(0, Prefix.similarity(old, new) - _LEAD)) + 1
    lead = "... " if start else ""
    return " → ".join(excerpt(lead + text[start:], _SHOWN) for text in (old, new))
