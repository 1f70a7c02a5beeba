"""The `revise` step writes a new version from an earlier one, with its findings and its critique."""

import difflib
from dataclasses import replace

from redraft.core import history, window
from redraft.core.evidence import Critique
from redraft.core.protocols import Context, Step
from redraft.core.quoting import bulleted, join, material
from redraft.core.record import Run, warn
from redraft.core.versions import Version, harms_of
from redraft.loop import regions, strategies
from redraft.loop.actions import prompt, repair
from redraft.loop.actions.ask import Question
from redraft.loop.actions.write import Write, length, target_words
from redraft.loop.regions import Region

_SHARE_FOR_A_DIFF = 0.15
_DIAGNOSE = "First say in one or two sentences which line is wrong, and why."


class ReviseAction(Write):
    doing, done = "Revising", "Revision"
    stage, role, explains = "revise", "reviser", "what you changed"

    def question(self, run: Run, step: Step) -> Question:
        """Builds the question, and asks for another sample where a repair without a critique has already
        failed.
        """
        question = super().question(run, step)
        # A small model's revision that has doubled in length is rambling.
        least = 0 if strategies.of(run).terse else 800
        question = replace(question, expected_tokens=max(question.expected_tokens, least))
        is_repair = history.is_code(run) and not strategies.of(run).is_advised(
            run, run.versions[step.version or 0]
        )
        if is_repair and history.rejected(run, step.passage):
            # With no critique to change the prompt, it would answer as it did before.
            return replace(question, fresh=True, seed_offset=len(run.versions) * 10)
        return question

    async def take(self, run: Run, step: Step, context: Context) -> Run:
        return await super().take(warn(run, *regions.at(run, step.passage).warnings(run)), step, context)

    def stamped(self, run: Run, step: Step, version: Version) -> Version:
        """Marks a new version as a revision, with its parent and the advice that it was given."""
        base = run.versions[step.version or 0]
        advice = (
            _advice(base)
            if strategies.of(run).is_advised(run, base) and not history.is_harmful(base)
            else None
        )
        return version._with(origin="revision", parent=step.version, advice=advice)

    def prompt(self, run: Run, step: Step, region: Region) -> str:
        """Returns the reviser's prompt: to mend harm, to fix failing checks alone, or to act on
        a critique.
        """
        version, strategy = run.versions[step.version or 0], strategies.of(run)
        if history.is_harmful(version):
            return join(
                repair.asked(run, version, region), self.form(run, region, length(run, version, region))
            )
        if not strategy.is_advised(run, version):
            return (self._repair if history.is_code(run) else _plain_edit)(run, version, region)
        advice = prompt.advice(run, _advice(version))
        return join(
            prompt.brief(run),
            prompt.original(run, version, region),
            region.shown(run, version),
            prompt.findings(run, version),
            advice and f"The critic says:\n{advice}",
            _last_attempt(run, version, region),
            prompt.instruction(run, "reviser", draft=region.text(version), critique=advice),
            advice
            and strategy.informed
            and history.failing(version)
            and "Where the critic and the checks disagree, follow the checks.",
            self.form(run, region, length(run, version if strategy.informed else None, region)),
        )

    def _repair(self, run: Run, version: Version, region: Region) -> str:
        """Returns the prompt that asks a model to fix the code's failing cases, with no critique."""
        # Each way of asking mends some faults that the other misses.
        first = _DIAGNOSE if len(history.rejected(run, region.index)) % 2 else ""
        return join(
            prompt.brief(run),
            region.shown(run, version),
            prompt.cases(version),
            "Fix the code so that these cases come out right. Fix the cause: never special-case a test.",
            self.form(run, region, "", first),
        )


def _advice(version: Version) -> Critique | None:
    """Returns a version's critique or, if it has none, the problems that its reading or votes left open."""
    return version.critique or history.left_open(version)


def _plain_edit(run: Run, version: Version, region: Region) -> str:
    """Returns the prompt that asks a small model to rewrite or shorten prose, with no critique."""
    order, requirements = "Rewrite the draft.", run.brief.requirements
    if history.is_overlong(run, version):
        order = f"Shorten the draft to at most {round(target_words(run, version) or 0)} words."
        requirements = tuple(line for line in requirements if line != run.brief.word_limit)
    return join(
        prompt.brief(run),
        region.shown(run, version),
        prompt.failures(prompt.FAILS, version),
        " ".join([order, *requirements, "Reply with the new text alone."]),
    )


def _harmful_code(run: Run, version: Version, written: Version, region: Region) -> str:
    """Shows the reviser its own code and the harm, and nothing of what a program then made of that code."""
    old, new = (region.text(each).split("\n") for each in (version, written))
    diff = "\n".join(list(difflib.unified_diff(old, new, n=2, lineterm=""))[2:])
    limit = window.characters(diff, window.size(run) * _SHARE_FOR_A_DIFF)
    harms = (harm.detail[: prompt.LONGEST_DETAIL] for harm in harms_of(written)[: repair.MOST_HARMS])
    known = {(finding.check, finding.detail) for finding in version.findings}
    news = tuple(finding for finding in written.findings if (finding.check, finding.detail) not in known)
    return join(
        "Your last revision, as a diff from the draft:\n" + material(diff[:limit], "diff", "diff"),
        "The diff goes on, but is too long to show." if len(diff) > limit else "",
        bulleted("It was turned down for this. Keep what was right in it, and mend only this:", harms),
        prompt.failures("It also fails these checks:", written._with(findings=news)),
    )


def _last_attempt(run: Run, version: Version, region: Region) -> str:
    """Tells the reviser why the last candidate was turned down. Earlier ones are left out, so prompts do not
    grow.
    """
    rejected = history.rejected(run, region.index)
    if not rejected or (last := rejected[-1]) is version or last.decision is None:
        return ""
    if history.is_code(run) and not run.progress.profile.small:
        written = last
        while history.restorations(run, written):
            written = run.versions[written.parent or 0]
        if history.is_harmful(written):
            return _harmful_code(run, version, written, region)
    heading = f"Another version was tried and turned down. {last.decision.reason}"
    objections = (vote.reason for vote in last.votes if vote.prefers != "candidate" and vote.odds is None)
    if objection := next(filter(None, objections), None):
        first = (
            "The earlier version was shown first, as A"
            if last.votes[0].reason == objection
            else "It was shown first, as A"
        )
        heading += f" {first}, and the judge said: {objection[: prompt.LONGEST_DETAIL]}"
    heading = join(heading, prompt.put_back(run, last))
    known = {(finding.check, finding.detail) for finding in version.findings}
    news = [f for f in last.findings if (f.check, f.detail) not in known and f.detail not in heading]
    return prompt.failures(heading, last._with(findings=() if last.unusable else tuple(news))) or heading
