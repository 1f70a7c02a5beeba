"""The `draft` step writes the first version, or a fresh try that does not start from the best one."""

from dataclasses import replace

from redraft.brief.request import intent_of
from redraft.core import history
from redraft.core.protocols import Step
from redraft.core.quoting import join
from redraft.core.record import Run
from redraft.loop import strategies
from redraft.loop.actions import prompt
from redraft.loop.actions.ask import Question
from redraft.loop.actions.write import Write, length, target_words
from redraft.loop.regions import Region

_RAISE = "Follow the standard definitions. Report an error by raising it, not by returning a message."
_PLAN = "First plan in two or three short sentences, minding each detail of the request."
_FAILED_BEFORE = "Take care. The best try so far fails:"


class DraftAction(Write):
    doing, done = "Writing a draft", "Written"
    stage, role, explains = "draft", "writer", "your approach"

    def question(self, run: Run, step: Step) -> Question:
        """Builds the question for a draft. Each fresh try gets a seed of its own."""
        question = super().question(run, step)
        return replace(
            question,
            expected_tokens=max(question.expected_tokens, 800),
            fresh=step.round > 0,
            own_words=not (question.code or run.task.draft or run.brief.wanted),
            # One seed for every call would make fresh drafts come out the same.
            seed_offset=len(run.versions) * 10,
        )

    def prompt(self, run: Run, step: Step, region: Region) -> str:
        """Returns the writer's prompt, which for a fresh try says what the best one so far fails."""
        strategy = strategies.of(run)
        if run.versions and strategy.terse:
            return self._another_try(run, region)
        # A fresh try at an edit, or at one passage, starts again from the first version.
        editing = run.versions and (run.task.draft is not None or region.index is not None)
        first = run.versions[0] if editing else None
        return join(
            prompt.brief(run),
            first and region.shown(run, first),
            _instruction(run),
            run.versions and strategy.steered and prompt.failures(_FAILED_BEFORE, history.incumbent(run)),
            self.form(run, region, length(run, first, region)),
        )

    def _another_try(self, run: Run, region: Region) -> str:
        """Returns the prompt for a small model's fresh try, with the requirements last.

        A small model heeds what it read last, and repeats a mistake that it is shown.
        """
        best, task = history.incumbent(run), run.task
        unsaid = task.tests or task.sources or task.check_functions or task.check_commands
        closing = [length(run, None, region)]
        if not history.is_code(run):
            ran_on = best.unusable or any(finding.failure == "excess" for finding in history.unmet(best))
            if ran_on and not target_words(run):
                closing = ["Keep it short."]
            closing += run.brief.requirements
        plan = _PLAN if run.progress.profile.plans else ""
        return join(
            prompt.brief(run),
            _instruction(run),
            unsaid and prompt.failures(_FAILED_BEFORE, best),
            self.form(run, region, " ".join(filter(None, closing)), plan),
        )


def _instruction(run: Run) -> str:
    """Returns the recipe's words for the writer, and tells a small model of Python to raise its errors.

    Left to itself, such a model answers a bad argument with a message in place of a value. Told not to, it
    raises even where a value was asked for. So it is told only if the request leaves that open.
    """
    task, words = run.task, prompt.instruction(run, "writer")
    if task.language != "python" or task.draft or task.tests or "writer" in task.recipe.edited:
        return words
    intent = intent_of(task).code
    if run.progress.profile.small and not (intent.examples or intent.signatures):
        return f"{words} {_RAISE}"
    return words
