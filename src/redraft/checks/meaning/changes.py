"""Each sentence that changed, went or came, as an effect: named, or counted as a sign of harm."""

from bisect import bisect_left
from dataclasses import replace
from functools import cached_property

from rapidfuzz.distance import Postfix, Prefix

from redraft.checks.grounding.listing import excerpt
from redraft.checks.meaning.any_language import exchanged, negated
from redraft.checks.meaning.backing import Backing
from redraft.checks.meaning.signs import Sign, qualifies, signs
from redraft.checks.meaning.speakers import parties, swapped
from redraft.checks.protected.losses import losses
from redraft.checks.protected.permission import Permission
from redraft.checks.sentences.wording import Wording, is_english
from redraft.core.effects import Effect
from redraft.core.evidence import Contrast
from redraft.core.protocols import Pair
from redraft.core.task import Task
from redraft.document.counting import sentence_spans
from redraft.document.vocabulary import vocabulary
from redraft.document.words import FUNCTION_WORDS
from redraft.prose.align import Alignment, Link, align
from redraft.prose.undoing import undo
from redraft.request import Form, Goal, intent_of
from redraft.request.rewording import Extent, Rewording

NOT_ENGLISH = (
    "Most signs of changed meaning (hedges, quantifiers, bounds, conditions and speakers) need "
    "English, and did not apply to text in another language."
)
TOO_LONG = "A changed stretch of more than 500 words has no sentence ends, and was not searched for signs."
_SHOWN, _LEAD, _MOST_WORDS, _MARGIN = 110, 30, 500, 200
_NAMED = vocabulary("may might must should shall all some most if unless only never")


def contrast(task: Task, pair: Pair, backing: Backing) -> Contrast:
    intent = intent_of(task)
    asked = intent.rewording
    if asked.anew:
        return Contrast(remarks=("The meaning was not compared, since the request asks for another text.",))
    unmet = (f for f in pair.findings if (f.tier, f.status) == ("required", "fail") and f.kind != "edit")
    translated = Goal.TRANSLATE in intent.goals or (
        Form.FOREIGN in intent.forms and is_english(pair.original or "") != is_english(pair.candidate)
    )
    if translated or pair.gained or any(unmet):
        # Another language, or a requirement that the original fails, may take more sentences or fewer.
        asked = replace(asked, drops="anything", adds="anything")
    old, _, new, offset = pair.regions()
    versions = align(old, new)
    changes = _Changes(task, versions, asked, backing, translated=translated)
    effects = tuple(effect.shifted(offset) for effect in map(changes.effect, versions.links) if effect)
    return Contrast(effects=effects, remarks=tuple(sorted(changes.remarks)))


class _Changes:
    def __init__(
        self, task: Task, versions: Alignment, asked: Rewording, backing: Backing, *, translated: bool
    ) -> None:
        self._versions, self._asked, self._backing, self._translated = versions, asked, backing, translated
        self._task = task
        self._restated = Wording(asked.restates)
        self._request = _phrases(Wording(asked.words))
        self._said = [Wording(asked.words[start:end]) for start, end in sentence_spans(asked.words)]
        self.remarks: set[str] = set()

    def effect(self, link: Link) -> Effect | None:
        old, new = map(Wording, self._versions.texts(link))
        if old.text == new.text or _spoken(old) == _spoken(new) or self._in_lost_section(link):
            return None
        if not link.new:
            allowed = self._is_within(self._asked.drops, old) or self._backing.lacks(old)
            effect = _whole(f"{excerpt(old.text, _SHOWN)} was dropped", allowed=allowed)
        elif not link.old:
            allowed = self._is_within(self._asked.adds, new) or self._backing.has_wording(old, new)
            effect = _whole(f"{excerpt(new.text, _SHOWN)} was added", allowed=allowed)
        else:
            effect = self._reworded(old, new, loose=link.loose)
        return effect._with(
            where="a sentence", before=old.text, after=new.text, undo=(undo(self._versions, link),)
        )

    def _reworded(self, old: Wording, new: Wording, *, loose: bool) -> Effect:
        became = _side_by_side(old.text, new.text)
        found = [] if loose and self._asked.drops == "anything" else self._signs(old, new)
        found = [sign for sign in found if not self._goes_with_its_clause(sign)]
        restated, corrected = self._is_restated(old, new), self._backing.corrects(old, new)
        unasked = [
            sign
            for sign in found
            if not (restated or self._is_asked(sign) or self._is_backed(sign, old, new, corrected=corrected))
        ]
        if unasked:
            return Effect(kind="sign", detail=f"{_told(unasked)}: {became}")
        free = restated or corrected or bool(found)
        free = free or self._alters_facts(old, new) or self._backing.has_wording(old, new)
        if loose and not free and self._asked.drops == "nothing" and _is_another_claim(old, new):
            return Effect(kind="sign", detail=f"a sentence was replaced: {became}")
        return Effect(kind="reworded", counts=not free, detail=became)

    def _signs(self, old: Wording, new: Wording) -> list[Sign]:
        if self._translated or not self._in_english or _is_foreign(old) or _is_foreign(new):
            self.remarks.add(NOT_ENGLISH)
            return [] if self._translated else [*negated(old, new), *exchanged(old, new)]
        if max(len(old.words), len(new.words)) > _MOST_WORDS:
            old, new = _where_they_differ(old.text, new.text)
        if max(len(old.words), len(new.words)) > _MOST_WORDS:
            self.remarks.add(TOO_LONG)
            return []
        found = signs(old, new)
        # Finding all the parties takes a pass over the text, which few sentences need.
        suspected = any(swapped(old, new, parties([old, new])))
        found += swapped(old, new, self._parties) if suspected else ()
        return found or list(exchanged(old, new))

    def _goes_with_its_clause(self, sign: Sign) -> bool:
        extent = self._asked.drops if sign.lost else self._asked.adds
        is_filler = sign.lost and sign.kind in ("hedge", "quantifier")
        return sign.with_its_clause and (extent == "anything" or (extent == "filler" and bool(is_filler)))

    def _is_asked(self, sign: Sign) -> bool:
        hedging = self._asked.firmer if sign.lost else self._asked.softer
        return sign.kind in self._asked.frees or (sign.vague and hedging)

    def _is_backed(self, sign: Sign, old: Wording, new: Wording, *, corrected: bool) -> bool:
        """A corrected sentence may be reworded freely, short of saying the reverse of the source."""
        nearer = self._backing.nearer(sign, old, new)
        return nearer > 0 or (corrected and (nearer == 0 or sign.kind not in ("negation", "opposite")))

    def _is_restated(self, old: Wording, new: Wording) -> bool:
        """Whether the request has the new words, or orders a change to a word that went or came here."""
        named = _NAMED.intersection(self._restated.words, set(old.words) ^ set(new.words))
        dictated = self._request and (_phrases(new) - _phrases(old)) & self._request
        stated = len(new.terms) > 1 and any(
            new.terms <= said.terms and not signs(said, new) for said in self._said
        )
        return bool(dictated or stated or named or self._restated.terms & (old.terms ^ new.terms))

    def _alters_facts(self, old: Wording, new: Wording) -> bool:
        """Whether it may now state other facts, because they were asked for."""
        return (
            self._translated or self._asked.corrects or (self._asked.refigures and _facts(old) != _facts(new))
        )

    def _is_within(self, extent: Extent, sentence: Wording) -> bool:
        if extent == "anything" or self._is_restated(sentence, Wording("")):
            return True
        if extent == "nothing":
            return False
        # Filler can be told only in English, and a request in another language may well ask for a cut.
        return not (self._in_english and (_facts(sentence) or qualifies(sentence)))

    def _in_lost_section(self, link: Link) -> bool:
        """The check of protected parts reports such a section or table, and puts it back whole."""
        return not link.new and link.old[0] in self._of_lost_sections

    @cached_property
    def _of_lost_sections(self) -> set[int]:
        old, new = self._versions.old_text, self._versions.new_text
        places = [sentence.span for sentence in self._versions.old]
        spans = (loss.whole for loss in losses(old, new, Permission(self._task)))
        return {number for span in spans for number in range(*(bisect_left(places, (at, 0)) for at in span))}

    @cached_property
    def _in_english(self) -> bool:
        return is_english(" ".join(sentence.text for sentence in self._versions.old[:100]))

    @cached_property
    def _parties(self) -> frozenset[str]:
        return parties([Wording(sentence.text) for sentence in self._versions.old])


def _whole(detail: str, *, allowed: bool) -> Effect:
    if allowed:
        return Effect(kind="reworded", counts=False, detail=detail)
    return Effect(kind="sign", detail=f"{detail}, which was not asked for")


def _where_they_differ(old: str, new: str) -> tuple[Wording, Wording]:
    start, tail = (max(0, same.similarity(old, new) - _MARGIN) for same in (Prefix, Postfix))
    start = min(start, len(old) - tail, len(new) - tail)
    return Wording(old[start : len(old) - tail]), Wording(new[start : len(new) - tail])


def _is_foreign(sentence: Wording) -> bool:
    """For a sentence of an English text, where "Los Angeles" must not be taken for Spanish."""
    telling = any(len(word) > 2 and word in FUNCTION_WORDS for word in sentence.words)
    return not telling and not is_english(" ".join(filter(str.islower, sentence.written)))


def _phrases(sentence: Wording) -> set[tuple[str, ...]]:
    """Each three words in a row that end on one with content."""
    return {
        tuple(sentence.words[at - 2 : at + 1]) for at, stem in enumerate(sentence.stems) if stem and at > 1
    }


def _facts(sentence: Wording) -> set[str]:
    return {word for at, word in enumerate(sentence.words) if word[0].isdigit() or sentence.is_name(at)}


def _spoken(sentence: Wording) -> list[str]:
    return [word for word in sentence.words if word not in ",;:.!—–"]


def _is_another_claim(old: Wording, new: Wording) -> bool:
    return len(old.terms) >= 3 and old.terms.isdisjoint(new.terms)


def _told(found: list[Sign]) -> str:
    def one(sign: Sign) -> str:
        if sign.kind == "exchange":
            return f'"{sign.lost}" and "{sign.gained}" changed places'
        if sign.lost and sign.gained:
            return f'"{sign.lost}" became "{sign.gained}"'
        return f'the {sign.kind} "{sign.lost or sign.gained}" was {"lost" if sign.lost else "gained"}'

    return ", ".join(list(dict.fromkeys(map(one, found)))[:3])


def _side_by_side(old: str, new: str) -> str:
    """Long sentences are shown from just before their first difference."""
    same = Prefix.similarity(old, new)
    start = old.rfind(" ", 0, max(0, same - _LEAD)) + 1 if max(len(old), len(new)) > _SHOWN else 0
    return " → ".join(excerpt("... " * bool(start) + text[start:], _SHOWN) for text in (old, new))
