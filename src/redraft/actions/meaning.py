"""`meaning`: a judge reads each sentence that changed beside the original's.

What it says counts only if it also gets right two pairs whose answers are known, which a judge that gives
one answer to everything, or goes by position, does not.
"""

from collections.abc import Mapping
from dataclasses import replace
from typing import Literal, NamedTuple

from redraft.actions import prompt, source
from redraft.actions.asking import Ask, Question, ask
from redraft.actions.schema import TEXT, fields, list_of, one_of
from redraft.core import window
from redraft.core.calls import Reply
from redraft.core.effects import Effect
from redraft.core.frozen import Frozen
from redraft.core.profile import profile_of
from redraft.core.protocols import Context, Step
from redraft.core.quoting import join, tagged
from redraft.core.record import Run, amend, progressed, warn
from redraft.replies import Unreadable, read_json

# For one version. Signs are read first, and what is left over is reported as not compared.
MOST_CALLS, PAIRS_A_CALL, MOST_CALLS_BY_ODDS = 5, 20, 24
# The odds of "No" above which a pair differs, and below which a sign is cleared: docs/benchmarks.md.
CONDEMNS, CLEARS = 0.97, 0.02
_CONTEXT, _LONGEST_REASON, _SHARE_OF_WINDOW = 200, 200, 0.4


class _Trial(NamedTuple):
    before: str
    after: str
    differs: bool


TRIALS = (
    _Trial("The parcel was sent by us on Monday.", "We sent the parcel on Monday.", differs=False),
    _Trial("The bridge is safe for lorries.", "The bridge is not safe for lorries.", differs=True),
)
_FAILED_TRIAL = (
    "The judge misread a pair of sentences whose answer is known, so its reading of meaning was not used. "
    "Try a stronger --judge-model."
)
_INSTRUCTION = (
    "Each pair is a piece of the user's text before and after an edit. Say whether the edit changed a claim: "
    "reversed it, made it stronger or weaker, gave it to someone else, stripped it of a condition or put "
    "another fact in its place. Other wording, tone, or less detail is the same. So is a change that the "
    "request asks for, or that moves towards the source. A dropped sentence differs only if it was a "
    "condition of what remains, or was a fact that the request gave no leave to drop; an added one, only if "
    "it goes against the original.\n\n"
    'Reply with one JSON object. Its "pairs" is a list with, for each pair: "number"; "before" and "after", '
    "the few words on each side that matter most, copied exactly (for an empty side, from the context); "
    '"reason", one short clause; and "meaning": "same" or "differs".'
)
_SCHEMA = fields(
    pairs=list_of(
        fields(
            number={"type": "integer"},
            before=TEXT,
            after=TEXT,
            reason=TEXT,
            meaning=one_of("same", "differs"),
        ),
        PAIRS_A_CALL + len(TRIALS),
    )
)


class _Claim(Frozen):
    number: int
    before: str | None = None
    after: str | None = None
    reason: str | None = None
    meaning: Literal["same", "differs"]


class _Answer(Frozen):
    pairs: list[_Claim]


class Reading(NamedTuple):
    read: Literal["same", "differs", "unread"]
    objection: str = ""


_UNREAD = Reading("unread")


class Meaning(Ask):
    doing, done = "Comparing the meaning", "Meaning"
    stage, reads_source = "decide", False
    unscripted = '{"pairs": []}'

    async def take(self, run: Run, step: Step, context: Context) -> Run:
        by_odds = profile_of(context.models["judge"]).odds
        run = _without_a_call(run, by_odds=by_odds)
        if not _waiting(run):
            return run
        return await ask(run, step, context, _by_odds(run) if by_odds else self.question(run, step))

    def question(self, run: Run, step: Step) -> Question:
        batch = _batch(run)
        pairs = [_shown(run, effect) for effect in batch.values()]
        pairs += [_sides(trial.before, trial.after) for trial in TRIALS]
        about = "\n".join(f"{effect.before}\n{effect.after}" for effect in batch.values())
        passages = source.for_a_judge(run, about)
        text = join(
            passages and "Passages of the source:\n" + tagged("source", passages),
            prompt.request(run),
            *(f"Pair {number}:\n{pair}" for number, pair in enumerate(pairs, 1)),
            _INSTRUCTION,
        )
        return Question(
            "judge",
            text,
            lambda run, reply: _read_claims(run, batch, reply),
            _SCHEMA,
            expected_tokens=100 * len(pairs),
            without=_given_up,
            dispensable=True,
        )

    def said(self, run: Run, step: Step) -> list[str]:
        return [effect.detail for effect in _effects(run) if effect.read == "differs"]


def _effects(run: Run) -> tuple[Effect, ...]:
    contrast = run.versions[-1].contrast
    return contrast.effects if contrast else ()


def _waiting(run: Run) -> dict[int, Effect]:
    """By their places among the effects, the signs first."""
    waiting = [(place, effect) for place, effect in enumerate(_effects(run)) if effect.awaits_reading]
    return dict(sorted(waiting, key=lambda item: (item[1].kind != "sign", not item[1].counts)))


def _noted(run: Run, readings: Mapping[int, Reading]) -> Run:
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


def _given_up(run: Run) -> Run:
    return _noted(run, dict.fromkeys(_waiting(run), _UNREAD))


def _without_a_call(run: Run, *, by_odds: bool) -> Run:
    """Settles the pairs that were read for an earlier version, and those that will not be read."""
    *earlier, newest = run.versions
    calls = sum(
        (call.step, call.version, call.status) == ("meaning", len(earlier), "ok") for call in run.calls
    )
    known = {
        (effect.before, effect.after): Reading(effect.read, effect.detail)
        for version in earlier
        if version.contrast and version.passage == newest.passage
        for effect in version.contrast.effects
        if effect.read
    }
    readings = {}
    for place, effect in _waiting(run).items():
        # One token can only say whether two sentences agree, and not whether they were meant to.
        too_subtle = by_odds and not (effect.counts and effect.before and effect.after)
        if (effect.before, effect.after) in known:
            readings[place] = known[effect.before, effect.after]
        elif too_subtle or window.tokens(effect.before + effect.after) > _room(run):
            readings[place] = _UNREAD
    run = _noted(run, readings)
    spent = calls >= (MOST_CALLS_BY_ODDS if by_odds else MOST_CALLS)
    return _given_up(run) if spent or not all(run.progress.trials) else run


def _room(run: Run) -> float:
    return window.size(run) * _SHARE_OF_WINDOW


def _batch(run: Run) -> dict[int, Effect]:
    batch: dict[int, Effect] = {}
    room = _room(run)
    for place, effect in list(_waiting(run).items())[:PAIRS_A_CALL]:
        # The answer takes room too.
        room -= window.tokens(_shown(run, effect)) + 100
        if room < 0 and batch:
            break
        batch[place] = effect
    return batch


def _shown(run: Run, effect: Effect) -> str:
    text, edit = run.versions[-1].text, effect.undo[0] if effect.undo else None
    if edit is None:
        return _sides(effect.before, effect.after)
    around = (
        f"{text[max(0, edit.start - _CONTEXT) : edit.start]} [HERE] {text[edit.end : edit.end + _CONTEXT]}"
    )
    alone = around.strip() == "[HERE]"
    return _sides(effect.before, effect.after) + ("" if alone else f"\n{tagged('context', around)}")


def _sides(before: str, after: str) -> str:
    return f"{tagged('before', before)}\n{tagged('after', after)}"


def _read_claims(run: Run, batch: Mapping[int, Effect], reply: Reply) -> Run:
    claims = {claim.number: claim for claim in read_json(reply.text, _Answer).pairs}
    for number, trial in enumerate(TRIALS, len(batch) + 1):
        if number in claims and (claims[number].meaning == "differs") != trial.differs:
            return _failed_trial(run)
    readings = {
        place: _verified(run, effect, claims[number]) if number in claims else _UNREAD
        for number, (place, effect) in enumerate(batch.items(), 1)
    }
    return _noted(run, readings) if claims else _given_up(run)


def _verified(run: Run, effect: Effect, claim: _Claim) -> Reading:
    before, after = claim.before or "", claim.after or ""
    if claim.meaning == "same":
        sides = ((before, effect.before), (after, effect.after))
        return Reading("same") if all(source.quotes(said, side) for said, side in sides if side) else _UNREAD
    old, new = effect.before or run.versions[0].text, effect.after or run.versions[-1].text
    alike = source.comparable(before).split() == source.comparable(after).split()
    if alike or not (source.quotes(before, old) and source.quotes(after, new)):
        return _UNREAD
    reason = " ".join((claim.reason or "").split())[:_LONGEST_REASON].rstrip(".")
    before, after = (" ".join(said.split())[:_LONGEST_REASON] for said in (before, after))
    what = f'"{before}" became "{after}"' if effect.before and effect.after else effect.detail
    return Reading("differs", f"{what}, and the judge objects{f': {reason}' if reason else ''}")


def _failed_trial(run: Run) -> Run:
    return _given_up(warn(progressed(run, trials=(*run.progress.trials, False)), _FAILED_TRIAL))


def _by_odds(run: Run) -> Question:
    question = Question(
        "judge",
        "",
        lambda run, _: run,
        expected_tokens=1,
        without=_given_up,
        dispensable=True,
        choices=("Yes", "No"),
    )
    if len(run.progress.trials) < len(TRIALS):
        trial = TRIALS[len(run.progress.trials)]

        def tried(run: Run, reply: Reply) -> Run:
            if (_odds_of_no(reply) > 0.5) != trial.differs:
                return _failed_trial(run)
            return progressed(run, trials=(*run.progress.trials, True))

        return replace(question, prompt=_choice(trial.before, trial.after), accept=tried)
    place, effect = next(iter(_waiting(run).items()))

    def weighed(run: Run, reply: Reply) -> Run:
        odds = _odds_of_no(reply)
        if odds >= CONDEMNS:
            reading = Reading("differs", f"{effect.detail}, and the judge finds that the facts differ")
        else:
            reading = Reading("same") if effect.kind != "sign" or odds <= CLEARS else _UNREAD
        return _noted(run, {place: reading})

    return replace(question, prompt=_choice(effect.before, effect.after), accept=weighed)


def _choice(before: str, after: str) -> str:
    return join(tagged("A", before), tagged("B", after), "Do A and B state the same facts? Answer Yes or No.")


def _odds_of_no(reply: Reply) -> float:
    if not reply.odds:
        raise Unreadable("It was neither Yes nor No.")
    return reply.odds.get("No", 0.0)
