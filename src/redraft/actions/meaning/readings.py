"""Which pairs of sentences wait for a judge, and putting what it made of them on the record."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

from redraft.core import window
from redraft.core.effects import Effect
from redraft.core.record import Run, amend, progressed, warn

_SHARE_OF_WINDOW = 0.4
_FAILED_TRIAL = (
    "The judge misread a pair of sentences whose answer is known, so its reading of meaning was not used. "
    "Try a stronger --judge-model."
)


class _Trial(NamedTuple):
    before: str
    after: str
    differs: bool


# A judge that gives one answer to everything, or goes by position, gets one of these wrong.
TRIALS = (
    _Trial("The parcel was sent by us on Monday.", "We sent the parcel on Monday.", differs=False),
    _Trial("The bridge is safe for lorries.", "The bridge is not safe for lorries.", differs=True),
)


class Reading(NamedTuple):
    read: Literal["same", "differs", "unread"]
    objection: str = ""


UNREAD = Reading("unread")


def effects_of(run: Run) -> tuple[Effect, ...]:
    contrast = run.versions[-1].contrast
    return contrast.effects if contrast else ()


def waiting(run: Run) -> dict[int, Effect]:
    """By their places among the effects, the signs first."""
    found = [(place, effect) for place, effect in enumerate(effects_of(run)) if effect.awaits_reading]
    return dict(sorted(found, key=lambda item: (item[1].kind != "sign", not item[1].counts)))


def noted(run: Run, readings: Mapping[int, Reading]) -> Run:
    contrast = run.versions[-1].contrast
    assert contrast
    effects = list(contrast.effects)
    for place, (read, objection) in readings.items():
        effect = effects[place]._with(read=read)
        if read == "differs":
            effect = effect._with(kind="distorted", counts=True, detail=objection)
        elif read == "same" and effect.kind == "sign":
            effect = effect._with(counts=False)
        effects[place] = effect
    return amend(run, len(run.versions) - 1, contrast=contrast._with(effects=tuple(effects)))


def given_up(run: Run) -> Run:
    return noted(run, dict.fromkeys(waiting(run), UNREAD))


def failed_trial(run: Run) -> Run:
    return given_up(warn(progressed(run, trials=(*run.progress.trials, False)), _FAILED_TRIAL))


def room(run: Run) -> float:
    return window.size(run) * _SHARE_OF_WINDOW
