"""Puts a reading on the record. Each part of it counts only as far as a program can check it."""

from typing import Literal

from redraft.core import history
from redraft.core.effects import Effect
from redraft.core.evidence import Assessment
from redraft.core.flags import Clearance
from redraft.core.frozen import Frozen
from redraft.core.protocols import Checker
from redraft.core.record import Run, amend, progressed, warn
from redraft.core.versions import effects_of
from redraft.loop import regions
from redraft.loop.actions import clearing, source
from redraft.loop.actions.check import with_cleared
from redraft.loop.actions.clearing import FlagAnswer
from redraft.loop.actions.critique import unless_nothing
from redraft.loop.actions.meaning.flags import given_up, objection, with_effects
from redraft.loop.actions.meaning.question import ReadingQuestion
from redraft.loop.replies import read_json
from redraft.text.arithmetic import ways_to_work_out

_LONGEST, _MOST_HARMS, _MOST_INSTRUCTIONS, _MOST_PROBLEMS = 200, 40, 30, 3
_FAILED_CONTROL = (
    "The judge misread a case whose answer is known, so its reading was not used. "
    "Try a stronger --judge-model."
)


class _Pair(Frozen):
    """This is a harm that no flag names. With a `number` and the meaning "same", it is an answer to that
    flag.
    """

    number: int | None = None
    before: str | None = None
    after: str | None = None
    reason: str | None = None
    meaning: Literal["same", "differs"] = "differs"


class _Reading(Frozen):
    flags: list[FlagAnswer] | None = None
    pairs: list[_Pair] | None = None
    done: list[str] | None = None
    undone: list[str] | None = None
    problems: list[str] | None = None


async def with_reading(run: Run, shown: ReadingQuestion, reply: str, checker: Checker) -> Run:
    """Returns the run with what the judge's reply shows of the newest version. Raises Unreadable."""
    said = read_json(reply, _Reading)
    if _misreads_a_control(shown, clearing.by_number(said.flags or ())):
        return given_up(warn(progressed(run, trials=(*run.progress.trials, False)), _FAILED_CONTROL))

    effects, cleared = await _flags_answered(run, shown, _answers(said), checker)
    objections = []
    if "pairs" in shown.schema["properties"]:
        objections = [pair for pair in said.pairs or () if pair.meaning == "differs"]
    found = [pair for pair in objections[:_MOST_HARMS] if _is_in_the_texts(run, pair)]
    for pair in found:
        effects = _with_harm(effects, pair)

    # A reader that objects to words which are not there has not shown the rest to be sound.
    is_sound = len(found) == len(objections)
    if not history.is_code(run):
        for place in shown.read:
            effects[place] = _passed(effects[place], is_sound=is_sound)
    assessment = run.versions[-1].assessment or (_assessment(said, shown) if is_sound else Assessment())
    index = len(run.versions) - 1
    run = amend(with_effects(run, effects), index, assessment=assessment)
    return await with_cleared(run, index, cleared, checker)


def _answers(said: _Reading) -> dict[int, FlagAnswer]:
    """Returns the answer to each flag by its number, whether it was given under "flags" or "pairs"."""
    answers = list(said.flags or ())
    for pair in said.pairs or ():
        if pair.number is not None and pair.meaning == "same":
            answers.append(FlagAnswer(number=pair.number, answer="same", evidence=pair.before))
    return clearing.by_number(answers)


async def _flags_answered(
    run: Run, shown: ReadingQuestion, answers: dict[int, FlagAnswer], checker: Checker
) -> tuple[list[Effect], list[Clearance]]:
    """Returns the newest version's effects with each answer applied, and the flags that those cleared."""
    effects = list(effects_of(run.versions[-1]))
    cleared = []
    for number, place in enumerate(shown.flags, 1):
        effects[place], clearance = await _answered(run, effects[place], number, answers, checker)
        if clearance:
            cleared.append(clearance)
    cleared += await clearing.facts_cleared(run, shown.facts, answers.values(), checker, len(shown.flags) + 1)
    return effects, cleared


def _misreads_a_control(shown: ReadingQuestion, answers: dict[int, FlagAnswer]) -> bool:
    """Tells whether the judge gave the wrong answer to one of the flags whose answer is known."""
    first = shown.count - len(shown.controls) + 1
    return any(
        number in answers and (answers[number].answer == "harm") != control.is_harm
        for number, control in enumerate(shown.controls, first)
    )


async def _answered(
    run: Run, flag: Effect, number: int, answers: dict[int, FlagAnswer], checker: Checker
) -> tuple[Effect, Clearance | None]:
    """Returns a flag as the judge's answer leaves it, which is cleared, harm or unread, and any clearance."""
    answer = answers.get(number)
    if answer is None:
        return flag._with(read="unread"), None
    if flag.facts and flag.facts[0].is_freed:
        return await _of_freed_figure(run, flag, answer, checker)
    if answer.answer == "harm":
        kind = "distorted" if flag.kind == "sign" else flag.kind
        detail = objection(flag.detail, answer.said)
        return flag._with(kind=kind, counts=True, read="differs", detail=detail), None
    if flag.facts:
        clearance = await clearing.of_fact(run, flag.facts[0], answer, checker, answers.values())
    else:
        clearance = clearing.of_effect(run, flag, answer)
    if clearance is None:
        return flag._with(read="unread"), None
    if flag.kind == "lost" and clearance.ground == "same":
        flag = flag._with(detail=f"{flag.where} is now in another form")
    return flag._with(counts=False, read="same", undo=()), clearance


async def _of_freed_figure(
    run: Run, flag: Effect, answer: FlagAnswer, checker: Checker
) -> tuple[Effect, Clearance | None]:
    """Applies the judge's answer to a new figure that the request's wording allows.

    The request allows the figure, so only an objection or arithmetic that gives another one counts.
    """
    fact = flag.facts[0]
    if answer.answer == "harm":
        detail = objection(fact.detail, answer.said)
        return flag._with(counts=True, read="differs", detail=detail), None
    if answer.answer == "asked":
        return flag._with(read="unread"), None
    if clearance := await clearing.of_fact(run, fact, answer, checker):
        return flag._with(read="same", detail=fact.detail, undo=()), clearance
    worked = next(ways_to_work_out(answer.said), None) if answer.answer == "derived" else None
    if worked is None:
        return flag._with(read="unread"), None
    detail = f'the number "{fact.written}" is wrong: {answer.said} comes to {float(worked.value):,.10g}'
    return flag._with(counts=True, read="differs", detail=detail), None


def _is_in_the_texts(run: Run, pair: _Pair) -> bool:
    """Tells whether the words that the judge quotes as a harm really went from the original or came in the
    edit.
    """
    region = regions.at(run, run.versions[-1].passage)
    old, new = region.text(run.versions[0]), region.text(run.versions[-1])
    before, after = (pair.before or "").strip(), (pair.after or "").strip()
    if source.comparable(before).split() == source.comparable(after).split():
        # Only a mark or a sign tells them apart, as in "5%" and "-5%".
        return before != after and before in old and after in new
    if not after:
        return source.quotes(before, old) and not source.quotes(before, new)
    if not before:
        return source.quotes(after, new) and not source.quotes(after, old)
    return source.quotes(before, old) and source.quotes(after, new)


def _with_harm(effects: list[Effect], pair: _Pair) -> list[Effect]:
    """Returns the effects with this harm, in the place of the change that holds its words if there is one."""
    before, after = (" ".join((said or "").split())[:_LONGEST] for said in (pair.before, pair.after))
    reason = " ".join((pair.reason or "").split())
    what = f'"{before}" became "{after}"'
    if not (before and after):
        what = f'"{before}" was lost' if before else f'"{after}" was added'
    harm = Effect(kind="distorted", where="a sentence", detail=objection(what, reason), read="differs")
    place = _place_of(effects, before, after)
    if place is None:
        return [*effects, harm._with(before=before, after=after)]
    held = effects[place]
    if held.read == "differs":
        return effects
    harm = harm._with(before=held.before, after=held.after, undo=held.undo)
    return [*effects[:place], harm, *effects[place + 1 :]]


def _place_of(effects: list[Effect], before: str, after: str) -> int | None:
    """Returns the index of the change of wording that holds most of the quotations, if any holds one."""
    holds = {
        place: (source.quotes(before, effect.before), source.quotes(after, effect.after))
        for place, effect in enumerate(effects)
        if effect.kind != "lost" and not effect.facts
    }
    best = max(holds, key=lambda place: (sum(holds[place]), holds[place]), default=None)
    return best if best is not None and any(holds[best]) else None


def _passed(effect: Effect, *, is_sound: bool) -> Effect:
    """Returns a change that was no flag, and that the reader saw and did not object to."""
    if effect.kind not in ("reworded", "untested") or effect.read == "same":
        return effect
    if not is_sound:
        return effect._with(read="unread")
    return effect._with(read="same", counts=effect.counts and effect.kind == "reworded")


def _assessment(said: _Reading, shown: ReadingQuestion) -> Assessment:
    """Returns what the judge says was done, left undone and still wrong, if it was asked that."""
    if "done" not in shown.schema["properties"]:
        return Assessment()
    return Assessment(
        done=_distinct_entries(said.done)[:_MOST_INSTRUCTIONS],
        undone=_distinct_entries(said.undone)[:_MOST_INSTRUCTIONS],
        problems=_distinct_entries(said.problems)[:_MOST_PROBLEMS],
    )


def _distinct_entries(items: list[str] | None) -> tuple[str, ...]:
    """Returns the distinct entries of a list in a reply, without any that only says "none"."""
    return tuple(dict.fromkeys(filter(None, (unless_nothing(item).rstrip(".") for item in items or ()))))
