"""`propose`: calls that a model suggests for trying the code. They are untrusted, and never required."""

from redraft import regions, strategies
from redraft.actions import prompt
from redraft.actions.asking import Ask, Question
from redraft.actions.schema import TEXT, fields, list_of
from redraft.core.calls import Reply
from redraft.core.frozen import Frozen
from redraft.core.protocols import Step
from redraft.core.quoting import join
from redraft.core.record import Run, amend, progressed
from redraft.replies import read_json

MOST_INPUTS = 6


class _Answer(Frozen):
    calls: list[str]


class Propose(Ask):
    doing, done = "Proposing inputs", "Inputs to try"
    reads_source = False
    unscripted = '{"calls": []}'

    def due(self, run: Run) -> Step | None:
        task, progress, newest = run.task, run.progress, run.versions[-1]
        runnable = task.language == "python" and "behaviour" in task.recipe.measure
        if not runnable or progress.inputs is not None or not (strategy := strategies.of(run)).chooses:
            return None
        if len(run.versions) == 1:
            return Step("propose", 0) if progress.wants_inputs else None
        wanted = not newest.decision and (progress.wants_inputs or not progress.profile.small)
        if wanted and strategy.decide(run, judge=False) == "compare":
            return Step("propose", run.best, newest.round, newest.passage)
        return None

    def question(self, run: Run, step: Step) -> Question:
        text = join(
            prompt.brief(run),
            regions.of(run)[0].shown(run, run.versions[step.version or 0]),
            f"Give up to {MOST_INPUTS} calls for trying this code, typical ones and edge cases, with "
            "literal arguments that the request allows. Do not give their results. "
            'Reply with one JSON object: {"calls": ["name(arguments)", ...]}',
        )
        return Question(
            "critic",
            text,
            _read,
            fields(calls=list_of(TEXT, MOST_INPUTS)),
            expected_tokens=250,
            without=lambda run: progressed(run, inputs=()),
        )


def _read(run: Run, reply: Reply) -> Run:
    inputs = tuple(read_json(reply.text, _Answer).calls[: 4 * MOST_INPUTS])
    run = progressed(run, inputs=inputs)
    return amend(run, 0, checked=False) if inputs and len(run.versions) == 1 else run
