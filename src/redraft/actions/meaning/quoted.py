"""Many pairs in one call, answered in JSON. A claim counts only with quotations found in the texts."""

from collections.abc import Mapping
from typing import Literal

from redraft.actions import prompt, source
from redraft.actions.asking import Question
from redraft.actions.meaning.readings import (
    TRIALS,
    UNREAD,
    Reading,
    failed_trial,
    given_up,
    noted,
    room,
    waiting,
)
from redraft.actions.schema import TEXT, fields, list_of, one_of
from redraft.core import window
from redraft.core.calls import Reply
from redraft.core.effects import Effect
from redraft.core.frozen import Frozen
from redraft.core.quoting import join, tagged
from redraft.core.record import Run
from redraft.replies import read_json

MOST_CALLS, PAIRS_A_CALL = 5, 20
"""For one version. The pairs that are left stay unread, so their signs stand."""
_CONTEXT, _LONGEST_REASON, _TOKENS_AN_ANSWER = 200, 200, 100
_INSTRUCTION = (
    "Each pair is a piece of the user's text before and after an edit. Say whether the edit changed a claim: "
    "reversed it, made it stronger or weaker, gave it to someone else, stripped it of a condition or put "
    "another fact in its place. Other wording, tone, or less detail is the same. So is a change that the "
    "request asks for, or that moves towards the source. A dropped sentence differs only if it was a "
    "condition of what remains, or was a fact that the request gave no leave to drop; an added one, only if "
    "it goes against the original, or brings a fact or promise that nothing asked for. A context is the new "
    "text around the pair, which stands at [HERE].\n\n"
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


def question(run: Run) -> Question:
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
        expected_tokens=_TOKENS_AN_ANSWER * len(pairs),
        without=given_up,
        dispensable=True,
    )


def _batch(run: Run) -> dict[int, Effect]:
    batch: dict[int, Effect] = {}
    left = room(run)
    for place, effect in list(waiting(run).items())[:PAIRS_A_CALL]:
        # The answer takes room too.
        left -= window.tokens(_shown(run, effect)) + _TOKENS_AN_ANSWER
        if left < 0 and batch:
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
            return failed_trial(run)
    readings = {
        place: _verified(run, effect, claims[number]) if number in claims else UNREAD
        for number, (place, effect) in enumerate(batch.items(), 1)
    }
    return noted(run, readings) if claims else given_up(run)


def _verified(run: Run, effect: Effect, claim: _Claim) -> Reading:
    before, after = claim.before or "", claim.after or ""
    if claim.meaning == "same":
        sides = ((before, effect.before), (after, effect.after))
        return Reading("same") if all(source.quotes(said, side) for said, side in sides if side) else UNREAD
    old, new = effect.before or run.versions[0].text, effect.after or run.versions[-1].text
    alike = source.comparable(before).split() == source.comparable(after).split()
    if alike or not (source.quotes(before, old) and source.quotes(after, new)):
        return UNREAD
    reason = " ".join((claim.reason or "").split())[:_LONGEST_REASON].rstrip(".")
    before, after = (" ".join(said.split())[:_LONGEST_REASON] for said in (before, after))
    what = f'"{before}" became "{after}"' if effect.before and effect.after else effect.detail
    return Reading("differs", f"{what}, and the judge objects{f': {reason}' if reason else ''}")
