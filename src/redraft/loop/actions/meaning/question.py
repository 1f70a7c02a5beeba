"""Builds the reading's prompt. It starts as the critic's and the reviser's do, so a provider can cache that
part.
"""

import difflib
from dataclasses import dataclass
from typing import NamedTuple

from redraft.core import bundle, gate, history, window
from redraft.core.effects import Effect
from redraft.core.flags import Fact
from redraft.core.quoting import bulleted, join, material, numbered, tagged
from redraft.core.record import Run
from redraft.core.versions import Version, effects_of
from redraft.loop import regions
from redraft.loop.actions import clearing, prompt, source
from redraft.loop.actions.abridge import without_unchanged
from redraft.loop.actions.schema import TEXT, Schema, fields, list_of

MOST_FLAGS = 40
# Two texts that take more than this share of the window, or these tokens, are shown by their changes alone.
_SHARE_OF_WINDOW, _MOST_TOKENS = 0.5, 14_000
_LONGEST_FLAG, _MOST_GONE, _DIFF_CONTEXT = 300, 15, 10


class Control(NamedTuple):
    """This is a flag whose answer is known. A reader that gives one answer to everything gets one of two
    wrong.
    """

    flag: str
    is_harm: bool


_PROSE_CONTROLS = (
    Control('(test) "It was sent by us" became "We sent it"', is_harm=False),
    Control('(test) "It is safe" became "It is not safe"', is_harm=True),
)
_CODE_CONTROLS = (
    Control('(test) For the request "Round down", price(2.7) now returns 2, not 3', is_harm=False),
    Control('(test) For the request "Add a comment", price(2) now returns 0, not 2', is_harm=True),
)
_TESTS = "Each (test) is invented to check your reading, and needs no evidence:"
_FLAGS = f"Flags from a program, which may be wrong. {_TESTS}"
_OF_A_PASSAGE = "An instruction counts as done if it needs nothing more in this passage."
_DESCRIBED = {
    "flags": f'"flags": {clearing.ANSWER} for each flag',
    "pairs": '"pairs": {"before", "after", "reason"} for any other harm: a claim reversed, strengthened, '
    "invented, misattributed or stripped of a condition, or a needed fact lost, unasked. Quote a few words "
    '("" if none). Rewording is no harm',
    "done": '"done", "undone": the request\'s instructions, a few words each',
    "problems": '"problems": any further fault that makes it unfit to use; usually []',
}


@dataclass(frozen=True)
class ReadingQuestion:
    """This is one call's question. Its flags are numbered from 1: the effects, the facts, and then the
    controls.
    """

    prompt: str
    schema: Schema
    flags: tuple[int, ...]
    """These are indexes among the newest version's effects."""
    facts: tuple[Fact, ...]
    """These are what the sources lack, where no effect flags it."""
    controls: tuple[Control, ...]
    read: tuple[int, ...]
    """These are the indexes of all the effects whose text the reader sees, flagged or not."""

    @property
    def count(self) -> int:
        return len(self.flags) + len(self.facts) + len(self.controls)


class _Edit(NamedTuple):
    parts: list[str]
    places: list[int]
    is_whole: bool
    """All that changed is shown, so the reader can say what was done."""


def has_a_question(run: Run) -> bool:
    """Tells whether the newest version has an unread flag or change, or a request not yet held against it."""
    newest = run.versions[-1]
    if _facts(run) or any(effect.awaits_reading for effect in effects_of(newest)):
        return True
    return run.task.draft is not None and newest.assessment is None and bool(run.task.request)


def reading_question(run: Run) -> ReadingQuestion:
    """Returns the prompt and schema that ask a judge about the newest version's flags, harms and
    instructions.
    """
    if run.task.draft is None:
        return _of_own_text(run)
    code, effects, facts = history.is_code(run), effects_of(run.versions[-1]), _facts(run)
    edit = _edit_of_code(run) if code else _edit_of_prose(run)
    flags = [place for place in edit.places if _is_put_as_a_flag(effects[place], code=code)][:MOST_FLAGS]
    controls = _CODE_CONTROLS if code else _PROSE_CONTROLS
    lines = [_described(effects[place]) for place in flags]
    lines += [*map(clearing.described, facts), *(control.flag for control in controls)]
    all_facts = [*facts, *(fact for place in flags for fact in effects[place].facts)]
    answers, grounds = _grounds(run, all_facts, has_flags=bool(flags or facts))
    asked = _asked(run, edit, answers)
    heading = f"Differences in behaviour, as flags. {_TESTS}" if code else _FLAGS
    described = (_DESCRIBED[name] for name in asked if name in _DESCRIBED)
    text = join(
        *edit.parts,
        numbered(heading if flags or facts else f"Flags. {_TESTS}", lines),
        grounds,
        "done" in asked and regions.at(run, run.versions[-1].passage).is_part and _OF_A_PASSAGE,
        bulleted("Check the revision. Reply with one JSON object:", described),
    )
    return ReadingQuestion(text, fields(**asked), tuple(flags), facts, controls, tuple(edit.places))


def _facts(run: Run) -> tuple[Fact, ...]:
    """Returns the new facts that the sources lack and no effect flags, until they have been asked about."""
    newest = run.versions[-1]
    return tuple(gate.new_facts(history.incumbent(run), newest)) if newest.assessment is None else ()


def _asked(run: Run, edit: _Edit, answers: tuple[str, ...]) -> dict[str, Schema]:
    """Returns the schema of each field that the judge's reply is to have."""
    asked = {"flags": clearing.schema(answers)}
    if not history.is_code(run):
        asked["pairs"] = list_of(fields(before=TEXT, after=TEXT, reason=TEXT))
    if edit.is_whole and bool(run.task.request) and run.versions[-1].assessment is None:
        asked |= {name: list_of(TEXT) for name in ("done", "undone", "problems")}
    return asked


def _of_own_text(run: Run) -> ReadingQuestion:
    """Returns the question for a model's own text, which is only about the facts that the sources lack."""
    newest, region = run.versions[-1], regions.at(run, run.versions[-1].passage)
    facts = _facts(run)
    lines = [*map(clearing.described, facts), *(control.flag for control in _PROSE_CONTROLS)]
    text = join(
        _brief(run, region.text(newest)),
        region.shown(run, newest),
        numbered(_FLAGS, lines),
        clearing.grounds("the source"),
        bulleted("Reply with one JSON object:", [_DESCRIBED["flags"]]),
    )
    return ReadingQuestion(text, fields(flags=clearing.schema()), (), facts, _PROSE_CONTROLS, ())


def _is_put_as_a_flag(effect: Effect, *, code: bool) -> bool:
    """Tells whether an effect is listed for the judge to answer.

    The reader is also asked about what patterns allow: a difference in the target, or a new figure.
    """
    is_taken_as_wanted = effect.kind == "changed" if code else any(fact.is_freed for fact in effect.facts)
    return effect.read is None and (effect.is_flag or (is_taken_as_wanted and not effect.firm))


def _described(effect: Effect) -> str:
    """Words an effect as one line in the list of flags."""
    if effect.facts:
        return clearing.described(effect.facts[0])
    detail = " ".join(effect.detail.split())
    return detail if len(detail) <= _LONGEST_FLAG else f"{detail[:_LONGEST_FLAG]} ..."


def _grounds(run: Run, facts: list[Fact], *, has_flags: bool) -> tuple[tuple[str, ...], str]:
    """Returns the answers that a flag can have, and the words that explain just those."""
    if not has_flags:
        no_harm = "asked" if history.is_code(run) else "same"
        return (no_harm, "harm"), f'Answer each with "{no_harm}" or "harm".'
    if history.is_code(run):
        lines = ['"asked": the request calls for it; quote the request', '"harm": say what is wrong']
        return ("asked", "harm"), bulleted("Answers, with their evidence:", lines)
    figures = any(fact.kind in ("number", "date") for fact in facts)
    answers = ("asked", "same", "derived", "harm") if figures else ("asked", "same", "harm")
    reference = "the draft or the source" if run.task.sources else "the draft"
    return answers, clearing.grounds(reference, figures=figures)


def _brief(run: Run, about: str) -> str:
    """Returns the brief that the other calls get, but of a long source only the passages that matter."""
    whole = source.source_text(run)
    passages = source.for_a_judge(run, about) if whole else ""
    if passages == whole and not run.progress.digest:
        return prompt.brief(run)
    return prompt.brief(run, passages or "None was found.")


def _room(run: Run) -> float:
    """Returns how many tokens of the window the two texts may take."""
    return min(window.size(run) * _SHARE_OF_WINDOW, _MOST_TOKENS)


def _edit_of_prose(run: Run) -> _Edit:
    """Shows the judge the whole draft and its revision or, if those are too long, the parts that changed."""
    newest, region = run.versions[-1], regions.at(run, run.versions[-1].passage)
    old, effects = region.text(run.versions[0]), effects_of(newest)
    if window.tokens(old) > _room(run):
        return _changed_parts(run)
    new = without_unchanged(old, region.text(newest), "the draft")
    if window.tokens(old + new) > _room(run):
        return _changed_parts(run)
    gone = newest.contrast.gone[:_MOST_GONE] if newest.contrast else ()
    parts = [
        _brief(run, region.text(newest)),
        region.shown(run, run.versions[0]),
        "A revision of it:\n" + tagged("revision", new),
        f"No longer in it, which may be fine: {'; '.join(gone)}." if gone else "",
    ]
    return _Edit(parts, list(range(len(effects))), is_whole=True)


def _changed_parts(run: Run) -> _Edit:
    """Returns as many of the unread changes as fit, the flagged ones first."""
    effects = effects_of(run.versions[-1])
    waiting = [place for place, effect in enumerate(effects) if effect.awaits_reading]
    room, limit = _room(run), window.characters(run.versions[-1].text, _room(run) / 2)
    pairs: dict[str, None] = {}
    places: list[int] = []
    for place in sorted(waiting, key=lambda place: not effects[place].is_flag):
        effect = effects[place]
        pair = f"{tagged('draft', effect.before[:limit])}\n{tagged('revision', effect.after[:limit])}"
        room -= 0 if pair in pairs else window.tokens(pair)
        if room < 0 and places:
            break
        pairs[pair] = None
        places.append(place)
    heading = "The draft is long, so only parts that a revision changed are shown, each before and after."
    parts = [_brief(run, "\n".join(effects[place].after for place in places)), heading, *pairs]
    return _Edit(parts, places, is_whole=bool(places) and len(places) == len(waiting))


def _unmended(version: Version) -> list[str]:
    """Returns the claimed bugs whose probes print the same before and after this version."""
    probes = version.contrast.probes if version.contrast else ()
    return [each.probe.about for each in probes if each.probe.of_a_bug and each.before == each.after]


def _edit_of_code(run: Run) -> _Edit:
    """Shows the judge a diff from the user's code to the newest version, as far as it fits."""
    task, first, newest = run.task, run.versions[0], run.versions[-1]
    changed = (
        bundle.changed(task, first.text, newest.text) if task.drafts else {"": (first.text, newest.text)}
    )
    lines = []
    for name, (old, new) in changed.items():
        diff = difflib.unified_diff(
            old.split("\n"), new.split("\n"), name, name, n=_DIFF_CONTEXT, lineterm=""
        )
        lines += list(diff)[0 if name else 2 :]
    text = "\n".join(lines)
    limit = window.characters(text, _room(run))
    parts = [
        _brief(run, text),
        "A revision of the user's code, as a diff:\n" + material(text[:limit], "diff", "diff"),
        "The diff goes on, but is too long to show." if len(text) > limit else "",
        bulleted("The revision changes nothing in what shows these claimed bugs:", _unmended(newest)),
    ]
    return _Edit(parts, list(range(len(effects_of(newest)))), is_whole=len(text) <= limit)
