"""The `critique` step asks for the critic's view of one version."""

import re

from redraft.core import evidence, history
from redraft.core.calls import Reply
from redraft.core.evidence import Claim, Outcome, Problem
from redraft.core.flags import Fact
from redraft.core.frozen import Frozen
from redraft.core.protocols import Checker, Step
from redraft.core.quoting import bulleted, join, numbered, tagged
from redraft.core.record import Run, amend, progressed
from redraft.core.versions import Version
from redraft.loop import regions, strategies
from redraft.loop.actions import clearing, critic_probes, prompt, read, source
from redraft.loop.actions.ask import Ask, Question
from redraft.loop.actions.check import with_cleared
from redraft.loop.actions.schema import TEXT, YES_NO, Schema, fields, list_of, one_of
from redraft.loop.replies import Unreadable, read_json
from redraft.loop.replies.structured import free_prose

MOST_PROBLEMS, MOST_CLAIMS, MOST_OMISSIONS = 4, 8, 3
LONGEST_ADVICE = 6_000
_DESCRIBED = {
    "summary": '"summary": your view, in one sentence',
    "problems": '"problems": a list of {"issue", "suggestion", "severity": "major" or "minor"}, worst first; '
    "[] if there are none",
    "has_errors": '"has_errors": true or false',
    "is_efficient": '"is_efficient": true or false',
    "claims": '"claims": for each factual claim in the draft, {"claim", "passage"}; the passage is the words '
    'of the source that support it, copied exactly, or "" if none do',
    "omissions": '"omissions": a list of the main points of the source that the draft leaves out',
    "checklist": '"checklist": true or false for each checklist question, in order',
    "earlier": '"earlier": "resolved", "open" or "worse" for each problem of the version before, in order',
    "probes": critic_probes.OF_SEQUENCES,
    "flags": f'"flags": for each flag, {clearing.ANSWER}',
    "rules": '"rules": the limits, as described above',
}
# Services that ignore a schema are read more leniently than they are asked.
_MAJOR = ("major", "critical", "high", "severe", "blocker", "medium", "moderate", "error")
# A model that has nothing to list may list that.
_NOTHING = r"(?i)\W*(?:none|n/a|nothing|no (?:major |real )?(?:issue|problem|omission)s?)?(?: found)?\W{0,9}"


class CritiqueAction(Ask):
    doing, done = "Critiquing", "Critique"
    stage, listed = "critique", True

    def question(self, run: Run, step: Step) -> Question:
        """Builds the critic's prompt and schema, and says how its reply is recorded and checked."""
        index, region = step.version or 0, regions.at(run, step.passage)
        version = run.versions[index]
        schema, facts = _schema(run, version), _facts(run, version)
        text = join(
            prompt.brief(run),
            prompt.original(run, version, region),
            region.shown(run, version),
            prompt.findings(
                run, version._with(findings=_without_flags(version) if facts else version.findings)
            ),
            facts and _asked_about(facts),
            run.progress.digest and tagged("excerpts", source.excerpts(run, version.text)),
            numbered("Checklist:", _checklist(run)),
            numbered("Problems in the version before this one:", (p.issue for p in _earlier(run, version))),
            prompt.instruction(run, "critic", draft=region.text(version)),
            "rules" in schema["properties"] and read.asked_of_the_critic(run),
            bulleted(
                "Reply with one brief JSON object:", (_described(run, name) for name in schema["properties"])
            ),
        )

        def noted(run: Run, critique: evidence.Critique) -> Run:
            reviewed = (index, step.round, step.passage or 0)
            return progressed(amend(run, index, critique=critique), reviewed=reviewed)

        async def verify(run: Run, reply: Reply, checker: Checker) -> Run:
            if facts:
                run = await _with_flags_cleared(run, index, facts, reply.text, checker)
            run = await critic_probes.with_claims_run(run, index, checker)
            if "probes" in schema["properties"]:
                run = critic_probes.with_sequences(run, _sequences(reply.text))
            return _with_rules(run, reply.text) if "rules" in schema["properties"] else run

        # With no critique, a revision needs some other cause; if it has none, the run ends in an error.
        has_cause = history.failing(version) or history.edit_pending(run, step.passage)
        unread = evidence.Critique(summary="The critique could not be read.", readable=False)
        return Question(
            "critic",
            text,
            lambda run, reply: noted(run, _read_critique(reply.text, run, version)),
            schema,
            expected_tokens=900 if run.task.sources or critic_probes.are_wanted(run) else 500,
            verify=verify,
            without=(lambda run: noted(run, unread)) if has_cause and strategies.of(run).steered else None,
        )

    def said(self, run: Run, step: Step) -> list[str]:
        critique = run.versions[step.version or 0].critique
        return [critique.summary, *(problem.issue for problem in critique.problems)] if critique else []


def unless_nothing(words: str) -> str:
    """Returns the words on one line, or nothing if they only say that there is nothing to list."""
    return "" if _says_nothing(words) else " ".join(words.split())[: prompt.LONGEST_DETAIL]


def _described(run: Run, name: str) -> str:
    """Returns the line of the prompt that describes one field of the reply."""
    if name == "problems" and critic_probes.are_wanted(run):
        return f"{_DESCRIBED[name]}. {critic_probes.OF_A_PROBLEM}"
    return _DESCRIBED[name]


def _sequences(reply: str) -> list[str]:
    """Returns the scripts that a reply lists under "probes", or none if they cannot be read."""
    try:
        return read_json(reply, _Sequences).probes
    except Unreadable:
        return []


def _facts(run: Run, version: Version) -> list[Fact]:
    """Returns the facts that the source lacks, if the critic is one that may clear them."""
    if run.progress.profile.small or not strategies.of(run).informed or version.unusable:
        return []
    return [fact for finding in version.findings for fact in finding.facts]


def _without_flags(version: Version) -> tuple[evidence.Finding, ...]:
    """Returns a version's findings, but for those whose facts are put to the critic as flags."""
    return tuple(finding for finding in version.findings if not finding.facts)


def _asked_about(facts: list[Fact]) -> str:
    """Returns the part of the prompt that lists the flagged facts, and the answers that they can have."""
    flags = numbered(
        "Flags, raised by a program that matches words and may be wrong:", map(clearing.described, facts)
    )
    return join(flags, clearing.grounds("the source"))


async def _with_flags_cleared(run: Run, index: int, facts: list[Fact], reply: str, checker: Checker) -> Run:
    """Returns the run with those flags of a version cleared for which the reply gives a ground that holds."""
    try:
        answers = read_json(reply, _Flags).flags
    except Unreadable:
        return run
    cleared = await clearing.facts_cleared(run, facts, answers, checker)
    critique = run.versions[index].critique
    assert critique is not None
    # No passage of the source states a sum, so a claim that was cleared is not held against the draft.
    claims = tuple(
        claim
        for claim in critique.claims
        if claim.supported or not any(source.quotes(each.flag, claim.claim) for each in cleared)
    )
    return await with_cleared(
        amend(run, index, critique=critique._with(claims=claims)), index, cleared, checker
    )


def _with_rules(run: Run, reply: str) -> Run:
    """Returns the run with the rules that the critic read in the request, or with none if that
    is unreadable.
    """
    try:
        return read.with_rules(run, reply)
    except Unreadable:
        return progressed(run, readings=())


def _earlier(run: Run, version: Version) -> tuple[Problem, ...]:
    """Returns the problems that this version was meant to fix, for the critic to look at again."""
    return version.advice.problems if version.advice and not regions.in_parts(run) else ()


def _checklist(run: Run) -> tuple[str, ...]:
    """Returns the checklist's questions, if the strategy shows them to the critic."""
    return run.brief.checklist if strategies.of(run).informed else ()


def _schema(run: Run, version: Version) -> Schema:
    """Returns the JSON Schema of a critique, with only the fields that this version calls for."""
    proof = {"probe": TEXT, "correct": TEXT} if critic_probes.are_wanted(run) else {}
    problem = fields(issue=TEXT, suggestion=TEXT, **proof, severity=one_of("major", "minor"))
    asked = {"summary": TEXT, "problems": list_of(problem, MOST_PROBLEMS)}
    if history.is_code(run):
        asked |= {"has_errors": YES_NO, "is_efficient": YES_NO}
    elif run.task.sources:
        asked["claims"] = list_of(fields(claim=TEXT, passage=TEXT), MOST_CLAIMS)
        if "coverage" in run.task.recipe.measure:
            asked["omissions"] = list_of(TEXT, MOST_OMISSIONS)
    if critic_probes.wants_sequences(run, version):
        asked["probes"] = list_of(TEXT, critic_probes.MOST_SEQUENCES)
    if count := len(_checklist(run)):
        asked["checklist"] = list_of(YES_NO, count, count)
    if count := len(_earlier(run, version)):
        asked["earlier"] = list_of(one_of("resolved", "open", "worse"), count, count)
    if _facts(run, version):
        asked["flags"] = clearing.schema()
    if read.is_wanted(run):
        asked["rules"] = read.RULES
    return fields(**asked)


class _Flags(Frozen):
    flags: list[clearing.FlagAnswer]


class _Sequences(Frozen):
    probes: list[str]


class _Problem(Frozen):
    issue: str
    suggestion: str = ""
    severity: str
    probe: str | None = None
    correct: object = None


class _Claim(Frozen):
    claim: str
    passage: str | None = None


class _Critique(Frozen):
    summary: str
    problems: list[_Problem]
    has_errors: bool | None = None
    is_efficient: bool | None = None
    claims: list[_Claim] | None = None
    omissions: list[str] | None = None
    checklist: list[bool] | None = None
    earlier: list[Outcome] | None = None


def _read_critique(reply: str, run: Run, version: Version) -> evidence.Critique:
    """Turns the critic's reply into a critique of this version. Raises Unreadable if it is none."""
    try:
        said = read_json(reply, _Critique)
    except Unreadable:
        if not (advice := free_prose(reply, _Critique)):
            raise
        # No program can tell whether it approves, so it never does.
        problem = Problem(severity="major", issue=advice[:LONGEST_ADVICE])
        return evidence.Critique(summary="The critic answered in prose.", problems=(problem,))
    answers, outcomes = tuple(said.checklist or ()), tuple(said.earlier or ())
    return evidence.Critique(
        summary=said.summary,
        problems=_problems(said.problems, with_probes=critic_probes.are_wanted(run)),
        has_errors=said.has_errors,
        is_efficient=said.is_efficient,
        claims=_checked_claims(said.claims, run) if said.claims and run.task.sources else (),
        omissions=tuple(point for point in dict.fromkeys(said.omissions or ()) if not _says_nothing(point)),
        # Answers that cannot be matched one to one with their questions say nothing.
        checklist=answers if len(answers) == len(_checklist(run)) else (),
        earlier=outcomes if len(outcomes) == len(_earlier(run, version)) else (),
    )


def _problems(listed: list[_Problem], *, with_probes: bool) -> tuple[Problem, ...]:
    """Returns the distinct problems that the critic listed, each as either major or minor."""
    by_issue = {problem.issue: problem for problem in listed}
    return tuple(
        Problem(
            severity="major" if problem.severity.lower() in _MAJOR else "minor",
            issue=issue,
            suggestion=problem.suggestion,
            probe=critic_probes.runnable(problem.probe) if with_probes else "",
            correct="" if problem.correct is None else str(problem.correct),
        )
        for issue, problem in by_issue.items()
        if not _says_nothing(issue)
    )


def _checked_claims(listed: list[_Claim], run: Run) -> tuple[Claim, ...]:
    """Returns the distinct claims that the critic listed, with whether the source has each one's passage."""
    text = source.comparable(source.source_text(run))
    passages = {each.claim: each.passage or "" for each in listed[: 4 * MOST_CLAIMS]}
    return tuple(
        Claim(claim=claim, passage=passage, supported=source.cites(passage, text))
        for claim, passage in passages.items()
        if claim.strip()
    )


def _says_nothing(words: str) -> bool:
    """Tells whether an entry of a list only says that there is nothing to list, as "None found" does."""
    return bool(re.fullmatch(_NOTHING, words))
