"""The graph's state: the record as JSON data, and the parts of it that people look at or edit."""

from typing import Any

from pydantic import ValidationError
from typing_extensions import TypedDict  # Before Python 3.12, LangGraph has a schema for no other.

from redraft.core import history
from redraft.core.errors import UsageError
from redraft.core.evidence import Critique, Problem
from redraft.core.record import Run, amend
from redraft.loop.plan import next_step
from redraft.models.sanitize import scrub

# Each node, and those that can follow it.
NODES = {
    "draft": ("check", "critique", "decide"),
    "check": ("draft", "critique", "revise", "decide"),
    "critique": ("draft", "check", "revise", "decide"),
    "revise": ("check", "critique", "decide"),
    # It follows itself when a critique that was to be used again is emptied in a pause.
    "decide": ("draft", "check", "critique", "revise", "decide"),
}


class Input(TypedDict, total=False):
    request: str


class State(Input, total=False):
    draft: str | None
    critique: dict[str, Any] | str | None
    revision: str | None
    text: str
    verdict: str | None
    passed: bool | None
    error: str | None
    run: dict[str, Any]


def state_of(run: Run) -> State:
    return State(
        draft=run.versions[0].text if run.versions else None,
        critique=_shown_critique(run),
        revision=run.versions[-1].text if len(run.versions) > 1 else None,
        text=run.text,
        verdict=run.verdict,
        passed=run.passed,
        error=run.error,
        run=run.model_dump(mode="json"),
    )


def run_of(state: State) -> Run:
    """Returns the state's record, with any edit that was made to the critique while the graph was paused."""
    run = Run.model_validate(state["run"])
    index = _awaiting_revision(run)
    if index is None or state.get("critique") == _shown_critique(run):
        return run
    return amend(run, index, critique=_edited(scrub(state.get("critique"))))


def _awaiting_revision(run: Run) -> int | None:
    """Returns the index of the version whose critique is about to be acted on, if there is one."""
    step = next_step(run)
    return step.version if step and step.kind in ("revise", "settle") else None


def _shown_critique(run: Run) -> dict[str, Any] | None:
    """Returns the critique for the graph's state: the one about to be acted on, or else the latest."""
    index = _awaiting_revision(run)
    if index is None and run.progress.reviewed:
        index = run.progress.reviewed[0]
    critique = None if index is None else run.versions[index].critique
    return critique.model_dump(mode="json") if critique else None


def _edited(given: object) -> Critique:
    """Makes a critique of the text or the fields that a user put in the paused graph's state."""
    fields = {"summary": given or ""} if given is None or isinstance(given, str) else given
    if isinstance(fields, dict):
        problems = fields.get("problems") or []
        if isinstance(problems, list):
            problems = [{"issue": problem} if isinstance(problem, str) else problem for problem in problems]
            problems = [{"severity": "major", **p} if isinstance(p, dict) else p for p in problems]
        fields = {"summary": "", **fields, "problems": problems, "readable": True}
        if unknown := fields.keys() - Critique.model_fields.keys():
            raise _unreadable(f"it has no field '{min(map(str, unknown))}'")
    try:
        critique = Critique.model_validate(fields)
    except ValidationError as error:
        first = error.errors()[0]
        raise _unreadable(f"{'.'.join(map(str, first['loc'])) or 'critique'}: {first['msg']}") from None
    if history.approves(critique) and critique.summary.strip():
        # Whoever writes a critique wants it acted on, but one without problems counts as approval.
        problem = Problem(severity="major", issue=critique.summary)
        return critique._with(summary="The user asks for a change.", problems=(problem,))
    return critique


def _unreadable(cause: str) -> UsageError:
    return UsageError(
        f"The edited critique cannot be used ({cause}). "
        'Give plain text, or {"summary": "...", "problems": [{"issue": "..."}]}.'
    )
