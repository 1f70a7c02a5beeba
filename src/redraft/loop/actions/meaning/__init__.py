"""The `meaning` step reads a whole edit once. A judge answers each flag, and says what was
harmed and done.
"""

from redraft.core import history
from redraft.core.effects import Effect
from redraft.core.profile import profile_of
from redraft.core.protocols import Context, Step
from redraft.core.record import Run
from redraft.core.versions import effects_of, harms_of
from redraft.loop.actions.ask import Ask, Question, ask
from redraft.loop.actions.compare import with_the_rest_read
from redraft.loop.actions.meaning import answers, flags
from redraft.loop.actions.meaning.question import has_a_question, reading_question

MOST_CALLS = 5
"""One version of a long text gets at most so many. What is left stays unread, so its flags stand."""
_TOKENS_AN_ANSWER, _TOKENS_FOR_THE_REST = 60, 500


class MeaningAction(Ask):
    doing, done = "Reading the edit", "Reading"
    stage, reads_source = "decide", False
    unscripted = '{"pairs": []}'

    def label(self, run: Run) -> str:
        """Names the step, or returns nothing where no judge will be asked, so that no reading is claimed."""
        is_judge_small = run.progress.profile.small and len(set(run.settings.models.values())) <= 1
        return self.doing if _may_ask_again(run) and not is_judge_small else ""

    async def take(self, run: Run, step: Step, context: Context) -> Run:
        """Has the judge read the newest version, and then the entailment model read whatever the judge did
        not.
        """
        was_left_to_the_judge = any(effect.is_unread and not effect.read for effect in _effects(run))
        run = await self._read(run, step, context)
        if was_left_to_the_judge and not any(effect.awaits_reading for effect in _effects(run)):
            return await with_the_rest_read(run, context.checker)
        return run

    async def _read(self, run: Run, step: Step, context: Context) -> Run:
        """Makes one call to the judge, or gives up if it is not trusted or has nothing to be asked."""
        if not _may_ask_again(run) or profile_of(context.models["judge"]).small:
            return flags.given_up(run)
        run = await flags.prepared(run, context.checker)
        if not has_a_question(run):
            return flags.given_up(run)
        return await ask(run, step, context, self.question(run, step))

    def question(self, run: Run, step: Step) -> Question:
        """Builds the question that puts the newest version's flags and changes to the judge."""
        shown = reading_question(run)
        return Question(
            "judge",
            shown.prompt,
            lambda run, reply: run,
            shown.schema,
            expected_tokens=_TOKENS_FOR_THE_REST + _TOKENS_AN_ANSWER * shown.count,
            verify=lambda run, reply, checker: answers.with_reading(run, shown, reply.text, checker),
            without=flags.given_up,
            dispensable=True,
        )

    def said(self, run: Run, step: Step) -> list[str]:
        """Returns the harms that the judge objected to, and the problems that it left open."""
        newest = run.versions[-1]
        left = history.left_open(newest)
        objections = [effect.detail for effect in harms_of(newest) if effect.read == "differs"]
        return [*objections, *(problem.issue for problem in (left.problems if left else ()))]


def _may_ask_again(run: Run) -> bool:
    """Says whether the judge has passed its trials so far, and has calls left for the newest version."""
    index = len(run.versions) - 1
    calls = sum((call.step, call.version, call.status) == ("meaning", index, "ok") for call in run.calls)
    return all(run.progress.trials) and calls < MOST_CALLS


def _effects(run: Run) -> tuple[Effect, ...]:
    return effects_of(run.versions[-1])
