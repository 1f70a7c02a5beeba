"""The gate: one pure function that sets a candidate against the incumbent and the user's original."""

from dataclasses import dataclass
from typing import Literal

from redraft.core import gains, votes
from redraft.core.effects import Effect, EffectKind, gravest_first, how_read
from redraft.core.evidence import Assessment, Cause, Contrast, Decision
from redraft.core.flags import Fact
from redraft.core.gains import decision
from redraft.core.versions import Version, harms_of

Need = Literal["compare", "meaning", "judge"]
"""This is the kind of step that must be taken before there is a verdict."""

# Harms that are not shown for certain. The others are worse.
_CAUSES: dict[EffectKind, Cause] = {"changed": "changed", "sign": "meaning"}
_OPENINGS: dict[Cause, str] = {
    "changed": "Behaviour changed, and nothing says that it should",
    "meaning": "The meaning may differ",
}
_VALUES_CHANGED = "The values changed and no required check says which are right"


@dataclass(frozen=True, slots=True)
class Terms:
    """This is what the gate must know of the run."""

    code: bool = False
    has_original: bool = False
    """The first version is the user's own, and so is protected."""
    has_sources: bool = False
    has_request: bool = False
    change_asked: bool = False
    """The request asks for a change to it that is not about time or memory."""
    anchor_words: int = 0
    """This is the length of the draft, or of the last version kept on evidence."""
    share: float = 1.0
    """This is how much of the text the candidate could rewrite."""
    earlier_edit: Assessment | None = None
    """This is what a reading said of the kept edit that the candidate must beat.

    It is None if it faces the draft.
    """
    may_vote: bool = False
    may_read: bool = False
    """These say whether a judge can be asked for its preference, and to compare meanings."""


def decide(incumbent: Version, candidate: Version, terms: Terms) -> Decision | Need:
    """Returns the verdict on a candidate, or the kind of step that must be taken before there can be one.

    Every rule is applied, and the gravest verdict stands.
    """
    if candidate.text == incumbent.text:
        return decision("same", None, "The new version is identical.")
    if candidate.unusable:
        return decision("worse", "required", f"The new version is unusable: {candidate.unusable}.")
    if incumbent.unusable:
        return decision("better", "required", f"The earlier version was unusable: {incumbent.unusable}.")
    required = gains.on_requirements(incumbent.findings, candidate.findings, terms.share)
    if candidate.contrast is None and _needs_contrast(incumbent, candidate, required, terms):
        return "compare"
    contrast = candidate.contrast or Contrast()
    effects = gravest_first(contrast.effects)
    weighed = required or _on_measurements(incumbent, candidate, contrast, terms)
    harm = _on_harm(effects)
    if terms.may_read and _needs_reading(incumbent, candidate, weighed, terms):
        return "meaning"
    if harm:
        if weighed and _is_worse(weighed) and not terms.code and _is_all_told(incumbent, candidate, effects):
            weighed = weighed._with(reason="")
        return _with_notes(_gravest(harm, weighed), effects)
    outcome = required or _on_the_rest(candidate, weighed, terms)
    if isinstance(outcome, str):
        return outcome
    return _with_notes(_as_far_as_examined(outcome, effects), effects)


def _needs_contrast(incumbent: Version, candidate: Version, required: Decision | None, terms: Terms) -> bool:
    """Says whether the two versions must be examined side by side before a verdict."""
    if not terms.has_original:
        # A model's prose has nothing to protect, but a measured gain in it may have come too cheaply.
        measured = (
            gains.on_measurements(incumbent.findings, candidate.findings) if terms.has_sources else None
        )
        return required is None and (terms.code or (measured is not None and measured.verdict == "better"))
    # Running code is slow, and a version that only loses has no good part to keep.
    if terms.code and _is_worse(required):
        return bool(gains.newly_passing(incumbent.findings, candidate.findings))
    return True


def _needs_reading(incumbent: Version, candidate: Version, weighed: Decision | None, terms: Terms) -> bool:
    """Says whether a model must read the edit before a verdict.

    `weighed` is what the findings alone decide.
    """
    unread = candidate.assessment is None
    broke_a_requirement = weighed is not None and (weighed.verdict, weighed.tier) == ("worse", "required")
    if unread and not broke_a_requirement and new_facts(incumbent, candidate):
        return True
    if not terms.has_original or (terms.code and not terms.has_request):
        return False
    contrast = candidate.contrast or Contrast()
    awaiting = [effect for effect in contrast.effects if effect.awaits_reading]
    if any(effect.is_flag for effect in awaiting):
        return True
    if _is_worse(weighed) or harms_of(candidate):
        return False
    if terms.code:
        return unread and weighed is None and not contrast.equivalent
    return bool(awaiting) or (unread and terms.has_request)


def _is_worse(decision: Decision | None) -> bool:
    return decision is not None and decision.verdict == "worse"


def new_facts(incumbent: Version, candidate: Version) -> list[Fact]:
    """Returns what the sources lack of the candidate, unless the incumbent had it or an effect flags it."""
    known = {fact.written for finding in incumbent.findings for fact in finding.facts}
    effects = candidate.contrast.effects if candidate.contrast else ()
    known |= {fact.written for effect in effects for fact in effect.facts}
    return [fact for finding in candidate.findings for fact in finding.facts if fact.written not in known]


def _on_harm(effects: list[Effect]) -> Decision | None:
    """Returns the decision that the gravest harm calls for, or None if no effect is a harm."""
    harms = [effect for effect in effects if effect.is_harm]
    if not harms:
        return None
    cause = _CAUSES.get(harms[0].kind)
    opening = _OPENINGS[cause] if cause else "The new version does harm"
    return Decision(
        verdict="unproven" if cause else "worse",
        cause=cause,
        tier="opinion" if harms[0].read == "differs" else "measured",
        reason=f"{opening}: {_with_full_stop(_details_of(harms))}",
        harm=True,
    )


def _is_all_told(incumbent: Version, candidate: Version, effects: list[Effect]) -> bool:
    """Says whether each new failure is one of the harms again, which the reason need not name twice."""
    harmed = [effect.after for effect in effects if effect.is_harm and effect.kind not in _CAUSES]
    failed = [f for f in candidate.findings if f.status == "fail" and f not in incumbent.findings]
    return bool(harmed and failed) and all(
        f.kind == "edit" or (f.quotes and all(any(quote in text for text in harmed) for quote in f.quotes))
        for f in failed
    )


def _gravest(harm: Decision, weighed: Decision | None) -> Decision:
    """Joins the decision on a harm with that on the findings, into one with the graver verdict."""
    if weighed is None or weighed.verdict == "unproven":
        return harm
    if weighed.verdict == "worse":
        return weighed._with(reason=f"{weighed.reason} {harm.reason}".strip(), harm=True)
    # A receipt lists the harm apart, so this sentence must read well without the one before it.
    cost = "risk" if harm.cause else "harm"
    outweighed = f"{weighed.reason.removesuffix('.')}, but that does not make up for the {cost}."
    return harm._with(reason=f"{harm.reason} {outweighed}", gain=True)


def _on_measurements(
    incumbent: Version, candidate: Version, contrast: Contrast, terms: Terms
) -> Decision | None:
    """Decides by measurements, discounting time and memory where the two versions do different work."""
    before, after = incumbent.findings + contrast.before, candidate.findings + contrast.after
    with_costs = gains.on_measurements(before, after)
    without = gains.on_measurements(before, [f for f in after if f.kind not in ("time", "memory")])
    if contrast.difference:
        # Doing other work in other time says nothing, and no gain makes up for a value that may be wrong.
        return without if _is_worse(without) else None
    only_costlier = _is_worse(with_costs) and not _is_worse(without)
    if with_costs and only_costlier and terms.change_asked:
        return decision("unproven", "measured", f"{with_costs.reason} The request is not about that.")
    return with_costs


def _on_the_rest(candidate: Version, measured: Decision | None, terms: Terms) -> Decision | Need:
    """Decides on a harmless candidate whose required checks tie: by measurement, reading, or else votes."""
    contrast = candidate.contrast or Contrast()
    if contrast.equivalent:
        return decision("same", None, "The new version differs only in formatting.")
    if measured:
        return measured
    if assessed := _on_assessment(candidate.assessment, terms.earlier_edit):
        return assessed._with(values_changed=bool(contrast.difference))
    return _on_opinion(candidate, contrast, terms)


def _on_assessment(said: Assessment | None, earlier: Assessment | None) -> Decision | None:
    """Decides by what a reading says was done, or returns None where no reading says so.

    `said` is the candidate's reading, and `earlier` is that of a kept edit that it must beat.
    """
    if said is None or not said.tells or (earlier and not earlier.tells):
        return None
    if earlier:
        if _open_points(said) > _open_points(earlier):
            return decision(
                "worse", "opinion", "The judge finds more left to do than in the earlier version."
            )
        if _open_points(said) == _open_points(earlier):
            return decision(
                "same", "opinion", "The judge finds as much left to do as in the earlier version."
            )
    if not said.undone:
        return decision("better", "opinion", "The judge finds each instruction done, and no harm.")
    undone = gains.listed(f'"{words}"' for words in said.undone)
    nearer = earlier is not None
    return decision("unproven", "opinion", f"The judge finds this not done: {undone}.")._with(kept=nearer)


def _open_points(said: Assessment) -> tuple[int, int]:
    return len(said.undone), len(said.problems)


def _on_opinion(candidate: Version, contrast: Contrast, terms: Terms) -> Decision | Need:
    """Decides by the judge's votes where no check separates the versions, or asks for those votes."""
    tie = "No check separates the two"
    if not terms.code and not terms.anchor_words / 2 <= candidate.words <= terms.anchor_words * 2:
        lengths = f"{terms.anchor_words} words to {candidate.words}"
        if terms.may_vote:
            tie += f", and no judge is asked about so large a change, from {lengths}"
        return decision("same", None, f"{tie}.")
    if terms.may_vote and len(candidate.votes) < 2:
        return "judge"
    voted = _on_votes(candidate)
    if contrast.difference:
        changed = f"{_VALUES_CHANGED}: {contrast.difference.rstrip('.')}."
        voted = voted or decision("unproven", "measured", "")._with(
            cause=None if terms.change_asked else "changed"
        )
        return voted._with(reason=f"{changed} {voted.reason}".strip(), values_changed=True)
    if voted or not candidate.votes:
        return voted or decision("same", None, f"{tie}.")
    judged = "had no firm preference" if len(candidate.votes) == 2 else "did not pick the new one"
    if votes.follow_position(candidate.votes):
        judged = "changed its mind when they swapped places"
    return decision("same", None, f"{tie}, and the judge {judged}.")


def _on_votes(candidate: Version) -> Decision | None:
    """Returns `better` or `worse` if the judge's two votes prefer one side, or else None."""
    side = votes.preference(candidate.votes)
    if side is None:
        return None
    how = "in both orders" if all(vote.prefers == side for vote in candidate.votes) else "over the two orders"
    if side == "candidate":
        return decision("better", "opinion", f"The judge preferred the new version {how}.")
    return decision("worse", "opinion", f"The judge preferred the earlier version {how}.")


def _as_far_as_examined(outcome: Decision, effects: list[Effect]) -> Decision:
    """Lowers `same` or `better` to `unproven` if part of the change was not examined.

    A gain is kept all the same.
    """
    outcome = outcome._with(gain=outcome.verdict == "better" and outcome.tier != "opinion")
    unexamined = [effect for effect in effects if effect.counts and effect.kind == "untested"]
    if not unexamined and any(effect.is_unread for effect in effects):
        unexamined = [Effect(kind="untested", detail="the run ended before its new wording was read")]
    if not unexamined or outcome.verdict == "worse":
        return outcome
    reason = f"Part of the change was not examined: {_details_of(unexamined)}."
    if outcome.verdict == "unproven":
        return outcome._with(cause=outcome.cause or "untested", reason=f"{outcome.reason} {reason}")
    reason += f" {outcome.reason}" if outcome.verdict == "better" else ""
    return outcome._with(verdict="unproven", cause="untested", reason=reason)


def _with_notes(outcome: Decision, effects: list[Effect]) -> Decision:
    """Adds to the reason what does not decide: an excused crash, and whether the meaning was compared."""
    notes = [outcome.reason]
    if crashes := [effect for effect in effects if effect.kind == "crash" and not effect.counts]:
        notes.append(f"But {_details_of(crashes)}.")
    if (read := how_read(effects)) and outcome.verdict != "worse":
        notes.append(read)
    return outcome._with(reason=" ".join(notes))


def _with_full_stop(sentence: str) -> str:
    return sentence if sentence.endswith('."') else f"{sentence}."


def _details_of(effects: list[Effect]) -> str:
    """Joins the effects' details into one clause, without repeats."""
    return gains.listed(dict.fromkeys(effect.detail.rstrip(".") for effect in effects), "; ")
