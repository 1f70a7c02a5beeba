"""Puts flags to a model, and checks the ground on which it would clear each."""

from collections.abc import Iterable, Sequence
from typing import Literal

from redraft.brief.request import intent_of
from redraft.core.effects import Effect
from redraft.core.flags import Clearance, Fact, Ground
from redraft.core.frozen import Frozen
from redraft.core.protocols import Checker
from redraft.core.quoting import bulleted
from redraft.core.record import Run
from redraft.loop.actions import source
from redraft.loop.actions.schema import TEXT, Schema, fields, list_of, one_of

ANSWER = '{"number", "answer", "evidence"}'
_LONGEST_EVIDENCE = 400


class FlagAnswer(Frozen):
    number: int
    answer: Literal["asked", "same", "derived", "harm"]
    evidence: str | None = None

    @property
    def said(self) -> str:
        """Returns the evidence on one line of bounded length, with semicolons between the steps
        of a formula.
        """
        between_lines = "; " if self.answer == "derived" else " "
        lines = (self.evidence or "").strip().splitlines()
        return " ".join(between_lines.join(lines).split())[:_LONGEST_EVIDENCE]


def schema(answers: Sequence[str] = ("asked", "same", "derived", "harm")) -> Schema:
    """Returns the JSON Schema for a list of answers to flags."""
    return list_of(fields(number={"type": "integer"}, answer=one_of(*answers), evidence=TEXT))


def grounds(reference: str, *, figures: bool = True) -> str:
    """Explains for a prompt the answers that a flag can have. `reference` names what the text is held to."""
    rounded = ", even if rounded" if figures else ""
    answers = [
        '"asked": the request calls for it; quote the request',
        f'"same": it says what {reference} says{rounded}; quote {reference}',
    ]
    if figures:
        answers.append(
            '"derived": any calculated figure, time or date; give only the formula, as '
            '"(50 - 40) / 50", "9:30 - 20 min" or "3 May + 2 weeks"'
        )
    answers.append('"harm": say what is wrong')
    return bulleted("Answers, with their evidence:", answers)


def described(fact: Fact) -> str:
    """Words a flagged fact for a prompt, with the few words that it follows."""
    place = " ".join(fact.lead.split())
    return f'{fact.detail} (after "{place}")' if place else fact.detail


def by_number(answers: Iterable[FlagAnswer]) -> dict[int, FlagAnswer]:
    """Returns one answer a flag. If a flag has two that disagree, any objection stands."""
    found: dict[int, FlagAnswer] = {}
    for answer in answers:
        if answer.number not in found or answer.answer == "harm":
            found[answer.number] = answer
    return found


async def facts_cleared(
    run: Run, facts: Sequence[Fact], answers: Iterable[FlagAnswer], checker: Checker, first: int = 1
) -> list[Clearance]:
    """Returns what the answers clear of these facts, which are numbered from `first`."""
    said, cleared = by_number(answers), []
    for number, fact in enumerate(facts, first):
        if number in said and (clearance := await of_fact(run, fact, said[number], checker, said.values())):
            cleared.append(clearance)
    return cleared


async def of_fact(
    run: Run, fact: Fact, answer: FlagAnswer, checker: Checker, others: Iterable[FlagAnswer] = ()
) -> Clearance | None:
    """Returns None unless the answer clears the fact, on a ground that holds.

    A formula may use the result of one in the `others`, or of one that cleared an earlier flag.
    """
    if answer.answer == "harm":
        return None
    if answer.answer != "derived" and not _is_quoted(run, answer.answer, answer.said, about=fact.written):
        return None
    steps = [each.evidence for v in run.versions for each in v.cleared if each.ground == "derived"]
    steps += [other.said for other in others if other.answer == "derived" and other is not answer]
    evidence = "; ".join([*steps, answer.said]) if answer.answer == "derived" else answer.said
    if not answer.said or not await checker.bears_out(fact, answer.answer, evidence):
        return None
    return Clearance(flag=fact.written, ground=answer.answer, evidence=answer.said, is_fact=True)


def of_effect(run: Run, effect: Effect, answer: FlagAnswer) -> Clearance | None:
    """Returns None unless the answer clears an effect of the newest version, on a ground that holds."""
    if answer.answer == "asked":
        holds = _is_quoted(run, "asked", answer.said)
    elif answer.answer == "same" and run.task.recipe.kind == "prose":
        holds = _is_quoted(run, "same", answer.said) and _bears_on(answer.said, effect)
        holds = holds and _is_still_there(effect.literal, run.versions[-1].text)
    else:
        return None
    return Clearance(flag=effect.where, ground=answer.answer, evidence=answer.said) if holds else None


def _is_quoted(run: Run, ground: Ground, words: str, about: str = "") -> bool:
    """Tells whether the words stand in the request or, for the ground `same`, in any of the user's material.

    `about` is the flagged fact, as it is written.
    """
    task = run.task
    if ground == "asked":
        # Only the user gives orders: a draft or a source that claims one is material.
        texts = [*(intent_of(each).quotable for each in (task, *task.earlier)), *run.brief.requirements]
        texts += [task.guide.text] if task.guide else []
        # A fragment such as "the" or "it" asks for nothing.
        has_content = bool(_roots(words)) or len(words.split()) > 1
        return has_content and any(source.quotes(words, text) for text in texts)
    texts = [intent_of(task).quotable, task.conversation, *(each.text for each in task.sources)]
    # A fact of the draft that is held to a source cannot vouch for itself.
    if task.draft and not (task.sources and about and about in task.draft.text):
        texts.append(task.draft.text)
    return any(source.quotes(words, text) for text in texts)


def _bears_on(words: str, effect: Effect) -> bool:
    """Tells whether the quotation is from the flagged part, or shares a word of substance with it."""
    if source.quotes(words, effect.before):
        return True
    return bool(_roots(words) & _roots(f"{effect.before} {effect.after}"))


def _roots(text: str) -> frozenset[str]:
    """Returns the first letters of each word of content in a text."""
    # Imported late, so that a check of one text does not wait for it.
    from redraft.text.align import Passage

    return Passage(text).roots


def _is_still_there(literal: str, text: str) -> bool:
    """Tells whether the text has every line of a literal, whatever the spacing."""
    flat = " ".join(text.split())
    return all(" ".join(line.split()) in flat for line in literal.split("\n"))
