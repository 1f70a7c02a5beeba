"""The `propose` step asks a model for calls to try the code with. They are untrusted, and never required."""

from redraft.core import history
from redraft.core.calls import Reply
from redraft.core.frozen import Frozen
from redraft.core.protocols import Step
from redraft.core.quoting import bulleted, join
from redraft.core.record import Run, amend, progressed
from redraft.core.versions import effects_of
from redraft.loop import regions, strategies
from redraft.loop.actions import critic_probes, prompt
from redraft.loop.actions.ask import Ask, Question
from redraft.loop.actions.schema import TEXT, fields, list_of
from redraft.loop.replies import read_json

MOST_INPUTS = 6
_SCRIPTS = list_of(TEXT, critic_probes.MOST_SEQUENCES)
_ALSO_SCRIPTS = (
    f'Where that takes objects or several calls, add "probes": up to {critic_probes.MOST_SEQUENCES} short '
    "Python scripts that make a sequence of public calls, and print each result or the type of each "
    "exception."
)


class _Answer(Frozen):
    calls: list[str]
    probes: tuple[str, ...] = ()


class ProposeAction(Ask):
    doing, done = "Proposing inputs", "Inputs to try"
    reads_source = False
    unscripted = '{"calls": []}'

    def due(self, run: Run) -> Step | None:
        """Returns the step if no inputs were proposed yet, and the checks could not run some code without
        them.
        """
        task, progress, newest = run.task, run.progress, run.versions[-1]
        runnable = task.language == "python" and "behaviour" in task.recipe.measure
        if not runnable or progress.inputs is not None or not strategies.of(run).chooses:
            return None
        if len(run.versions) == 1:
            # The user's draft is tried on what a revision changes in it, once there is one.
            return Step("propose", 0) if progress.wants_inputs and newest.origin != "user" else None
        effects = () if newest.decision else effects_of(newest)
        unrun = any(effect.kind == "untested" and effect.counts and effect.lines for effect in effects)
        return history.step_on_newest(run, "propose") if unrun else None

    def question(self, run: Run, step: Step) -> Question:
        """Asks the critic for calls that reach the untested code, and for scripts if it may give probes."""
        version = run.versions[step.version or 0]
        effects = effects_of(version)
        # Single calls cannot bring an object into the state that an unreached line may need.
        sequences = bool(version.contrast) and critic_probes.are_wanted(run)
        text = join(
            prompt.brief(run),
            regions.of(run)[0].shown(run, version),
            bulleted("The calls must reach this:", (e.detail for e in effects if e.kind == "untested")),
            f"Give up to {MOST_INPUTS} calls for trying this code, typical ones and edge cases, with "
            "literal arguments that the request allows. Do not give their results. "
            'Reply with one JSON object: {"calls": ["name(arguments)", ...]}',
            sequences and _ALSO_SCRIPTS,
        )
        return Question(
            "critic",
            text,
            _with_proposals,
            fields(calls=list_of(TEXT, MOST_INPUTS), **({"probes": _SCRIPTS} if sequences else {})),
            expected_tokens=600 if sequences else 250,
            without=lambda run: progressed(run, inputs=()),
        )


def _with_proposals(run: Run, reply: Reply) -> Run:
    """Returns the run with the proposed calls and scripts, and with its newest version set to be tried on
    them.
    """
    answer, known = read_json(reply.text, _Answer), run.progress.probes
    inputs = tuple(answer.calls[: 4 * MOST_INPUTS])
    run = progressed(run, inputs=inputs)
    if critic_probes.are_wanted(run):
        run = critic_probes.with_sequences(run, answer.probes)
    if not inputs and run.progress.probes == known:
        return run
    newest = len(run.versions) - 1
    return amend(run, newest, contrast=None) if newest else amend(run, 0, checked=False)
