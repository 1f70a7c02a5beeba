"""One draft for all the arms that would have asked for it in the same way."""

from redraft.core.protocols import Step
from redraft.core.record import Run
from redraft.core.versions import Version
from redraft.loop.actions.draft import DraftAction
from redraft.loop.actions.read import ReadAction, with_readings
from redraft.runs.batch.task_list import digest

_WRITER_SETTINGS = {"base_url", "temperature", "reasoning_effort", "seed", "max_tokens"}


def first_prompt_digest(run: Run) -> str:
    """Returns a digest that is equal for new runs that send the same first prompt to the same model."""
    settings = run.settings.model_dump(include=_WRITER_SETTINGS)
    reader = run.settings.models["critic"] if ReadAction().due(run) else None
    return digest(
        [DraftAction().question(run, Step("draft")).prompt, run.settings.models["writer"], reader, settings]
    )


def can_lend(run: Run) -> bool:
    """Says whether other arms may start from this run's draft, which its budget must not have cut short."""
    return run.stop_reason != "budget" or any(
        call.step == "draft" and call.finish == "stop" for call in run.calls
    )


def with_draft_of(donor: Run, run: Run) -> Run:
    """Returns a new run as if it had written the donor's draft, with the calls that this took."""
    if not donor.versions:
        failure = {name: getattr(donor, name) for name in ("stop_reason", "error", "error_kind", "seconds")}
        return run._with(calls=donor.calls, **failure)
    count = next(n for n, call in enumerate(donor.calls, 1) if call.step == "draft" and call.status == "ok")
    calls, draft = donor.calls[:count], donor.versions[0]
    unchecked = Version(
        text=draft.text,
        explanation=draft.explanation,
        passages=draft.passages,
        words=draft.words,
        unusable=None if calls[-1].finish == "stop" else draft.unusable,
    )
    run = with_readings(run, donor.progress.readings)
    return run._with(
        versions=(unchecked,),
        best=0,
        calls=calls,
        seconds=sum(call.seconds for call in calls),
        progress=run.progress._with(window=donor.progress.window, digest=donor.progress.digest),
    )
