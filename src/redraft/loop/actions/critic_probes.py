"""Asks a capable critic of Python for probes with its claims, and records what running them shows."""

import re
from collections.abc import Iterable

from redraft.core.evidence import Critique, Problem
from redraft.core.probes import Probe, Sighting
from redraft.core.protocols import Checker
from redraft.core.record import Run, amend, progressed
from redraft.core.versions import Version
from redraft.loop import strategies
from redraft.text.python.source import calls_in, parse

MOST_SEQUENCES = 2
_MOST_PROBES, _LONGEST_PROBE, _LONGEST_ABOUT = 12, 4_000, 200

OF_A_PROBLEM = (
    'A bug, also one that the request describes, gets a "probe": a few lines of Python that call the code '
    'and print the result, and "correct": exactly what they should print. It will be run. Otherwise leave '
    'both ""'
)
OF_SEQUENCES = (
    f'"probes": up to {MOST_SEQUENCES} short Python scripts that take the classes at issue through a '
    "sequence of public calls, edge cases included, and print each result or the type of each exception"
)


def are_wanted(run: Run) -> bool:
    """Tells whether the critic is asked for probes: the code is Python that can be run, and the model is
    capable.
    """
    task = run.task
    can_run = task.language == "python" and "behaviour" in task.recipe.measure and not run.brief.cannot_run
    return can_run and strategies.of(run).informed and not run.progress.profile.small


def wants_sequences(run: Run, version: Version) -> bool:
    """Tells whether the critic is also asked for scripts that make a sequence of calls.

    A class of the user's keeps state between calls, which single calls of its methods do not show.
    """
    is_edit = version.origin == "user" and strategies.of(run).chooses and not run.task.as_is
    has_class = any(line.startswith("class ") for line in version.text.split("\n"))
    return are_wanted(run) and is_edit and has_class and not run.progress.probes


def runnable(source: str | None) -> str:
    """Returns the source without any fence, or nothing if it could call no code."""
    lines = (line for line in (source or "").split("\n") if not line.startswith("```"))
    text = "\n".join(lines).strip()
    module = parse(text) if len(text) <= _LONGEST_PROBE else None
    return text if module and calls_in(module) else ""


def with_sequences(run: Run, sources: Iterable[str]) -> Run:
    """Keeps scripts that each later comparison runs on both versions."""
    usable = list(filter(None, map(runnable, sources)))[:MOST_SEQUENCES]
    return _keeping(run, (Probe(name="", source=source, about="A sequence of calls.") for source in usable))


async def with_claims_run(run: Run, index: int, checker: Checker) -> Run:
    """Runs each claim's probe on its version. What the critic expects can drop a claim, and prove none."""
    version = run.versions[index]
    critique = version.critique
    claims = [problem for problem in critique.problems if problem.probe] if critique else []
    if not (critique and claims):
        return run
    probes = [
        Probe(
            name="", source=claim.probe, about=" ".join(claim.issue.split())[:_LONGEST_ABOUT], of_a_bug=True
        )
        for claim in claims
    ]
    sightings = await checker.probe(version.text, probes)
    if not sightings:
        return run
    seen = dict(zip(claims, sightings, strict=True))
    refuted = [claim for claim in claims if _is_refuted(claim, seen[claim])]
    standing = [
        probe for probe, claim in zip(probes, claims, strict=True) if seen[claim].ran and claim not in refuted
    ]
    return _keeping(amend(run, index, critique=_as_seen(critique, seen, refuted)), standing)


def _is_refuted(claim: Problem, sighting: Sighting) -> bool:
    """Tells whether a claim's probe printed just what the critic said that correct code would."""
    expected = claim.correct.split()
    return sighting.ran and bool(expected) and sighting.output.split() == expected


def _lead(sighting: Sighting) -> str:
    """Returns the words that go before a probe's output if it failed to run, and otherwise nothing."""
    if sighting.ran:
        return ""
    if re.search(r"TypeError: .*(?:unexpected keyword argument|positional arguments? but)", sighting.output):
        return "The code does not take these arguments, which is a fault only if the request calls for them: "
    return "The probe itself is at fault, and shows nothing: "


def _as_seen(critique: Critique, seen: dict[Problem, Sighting], refuted: list[Problem]) -> Critique:
    """Returns the critique with each probe's output added to its problem, and the refuted
    problems set apart.
    """

    def noted(problem: Problem) -> Problem:
        if problem not in seen:
            return problem
        sighting = seen[problem]
        return problem._with(seen=_lead(sighting) + (sighting.output or "(nothing)"))

    problems = tuple(noted(problem) for problem in critique.problems if problem not in refuted)
    critique = critique._with(problems=problems, refuted=tuple(map(noted, refuted)))
    if refuted and not any(problem.severity == "major" or problem.probe for problem in problems):
        return critique._with(has_errors=False, summary="The bugs that the critic claimed did not show.")
    return critique


def _keeping(run: Run, probes: Iterable[Probe]) -> Run:
    """Returns the run with those probes added that are new, up to a limit, for later comparisons to run."""
    kept = list(run.progress.probes)
    for probe in probes:
        if len(kept) < _MOST_PROBES and all(probe.source != each.source for each in kept):
            kept.append(probe._with(name=f"the critic's probe {len(kept) + 1}"))
    return progressed(run, probes=tuple(kept))
