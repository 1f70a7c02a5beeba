"""Builds the prompt that sends a harmful revision back to the reviser, with each harm quoted."""

from redraft.core import history
from redraft.core.effects import Effect, gravest_first
from redraft.core.quoting import bulleted, join, numbered, tagged
from redraft.core.record import Run
from redraft.core.versions import Version, harms_of
from redraft.loop.actions import prompt
from redraft.loop.regions import Region

MOST_HARMS, LONGEST_QUOTATION = 20, 500
_ORDER = (
    "Write the revision again with these faults mended, so that it is true to the draft. Mend them in the "
    "revision's own style and layout, and change nothing else. If the request itself calls for one of these "
    "changes, keep that one."
)


def asked(run: Run, candidate: Version, region: Region) -> str:
    """Returns all of the prompt but the form of the reply."""
    harms = gravest_first(harms_of(candidate))[:MOST_HARMS]
    # The checks of an edit only count these harms again.
    unmet = tuple(
        finding for finding in history.unmet(candidate) if finding.kind != "edit" or finding.failure
    )
    said = candidate.assessment
    if said and any(harm.read == "differs" for harm in harms):
        # A reader names each harm again as a problem. Any other problem is named at the next reading.
        candidate = candidate._with(assessment=said._with(problems=()))
    left = history.left_open(candidate)
    return join(
        prompt.brief(run),
        region.shown(run, run.versions[0]),
        "A revision of it:\n" + tagged("revision", region.text(candidate)),
        numbered("The revision has these faults:", _faults(harms)),
        prompt.failures("It also fails these checks:", candidate._with(findings=unmet)),
        left and bulleted("This is also left to do:", (problem.issue for problem in left.problems)),
        "reviser" in run.task.recipe.edited
        and prompt.instruction(run, "reviser", draft=region.text(candidate), critique=""),
        _ORDER,
    )


def _faults(harms: list[Effect]) -> list[str]:
    """Returns one entry for each place, so that no sentence is quoted twice."""
    places: dict[tuple[str, str], list[Effect]] = {}
    for harm in harms:
        places.setdefault((harm.before, harm.after), []).append(harm)
    return [_quoted(alike) for alike in places.values()]


def _quoted(harms: list[Effect]) -> str:
    """Words the harms of one place as one entry, with both wordings unless their details
    already show those.
    """
    harm = harms[0]
    lines = ["; ".join(dict.fromkeys(each.detail[: prompt.LONGEST_DETAIL] for each in harms))]
    if " → " in lines[0]:
        # It shows both sides itself.
        return lines[0]
    for name, side in (("draft", harm.before), ("revision", harm.after)):
        words = " ".join(side.split())
        if words and words not in lines[0]:
            clipped = words if len(words) <= LONGEST_QUOTATION else f"{words[:LONGEST_QUOTATION]} ..."
            lines.append(f"   In the {name}: {clipped}")
    return "\n".join(lines)
