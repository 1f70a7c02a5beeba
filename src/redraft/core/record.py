"""The record of a run, which grows by one step at a time."""

from collections.abc import Callable, Iterator
from typing import Any, ClassVar, Literal

from pydantic import Field, ValidationError, computed_field

from redraft.core import bundle
from redraft.core.calls import Call, FaultKind, Usage, total
from redraft.core.evidence import (
    Cause,
    Critique,
    Finding,
    Fix,
    Tier,
    Verdict,
)
from redraft.core.frozen import Frozen
from redraft.core.outcome import held_back, overall
from redraft.core.patch import creation, patch
from redraft.core.probes import Probe
from redraft.core.profile import Profile
from redraft.core.task import Brief, Reading, Settings, Task
from redraft.core.versions import HeldBack, Version

FORMAT = 1

StopReason = Literal[
    "done", "passed", "nothing_to_fix", "no_gain", "rounds", "budget", "error", "interrupted"
]


class Progress(Frozen):
    """This is the loop's own bookkeeping, kept in the record so that any run can be resumed."""

    window: int | None = None
    """This is the smallest context window among the models, in tokens."""
    profile: Profile = Field(default_factory=Profile)
    """This is that of the weakest of the models."""
    notes: tuple[str, ...] = ()
    """These are notes on the parts of a source that is longer than the window."""
    digest: str | None = None
    """These are the finished notes, which stand in for that source in prompts."""
    inputs: tuple[str, ...] | None = None
    """These are calls that the model proposed for trying the code, as source text.

    It is None until it was asked.
    """
    probes: tuple[Probe, ...] = ()
    """The model wrote these, and each comparison runs them."""
    readings: tuple[Reading, ...] | None = None
    """These are the rules that a model read in the request. It is None until it was asked."""
    wants_inputs: bool = False
    fix: Fix | None = None
    """This is what the checks offered for the newest version, until it is applied."""
    reviewed: tuple[int, int, int] | None = None
    """This is the (version, round, passage) that the latest critique was written for."""
    settled: tuple[int, ...] = ()
    """These are passages that need no more work."""
    trials: tuple[bool, ...] = ()
    """These say whether the judge of meaning read rightly each lone pair whose answer is known."""
    failures: tuple[int, ...] = ()
    """These are indexes of the calls that have failed at the current step."""


class Displayed(Frozen):
    """This is a record that shows itself in a notebook."""

    _as_html: ClassVar[Callable[[Any], str] | None] = None
    """`redraft.api.notebook_display` supplies this, since records may not import the views."""

    def _repr_html_(self) -> str | None:
        return Displayed._as_html(self) if Displayed._as_html else None


class Run(Displayed):
    format: int = FORMAT
    id: str
    created: str
    """This is the time in UTC, in ISO 8601."""
    task: Task
    settings: Settings
    brief: Brief
    versions: tuple[Version, ...] = ()
    calls: tuple[Call, ...] = ()
    best: int | None = None
    """This is the index of the result among the versions."""
    stop_reason: StopReason | None = None
    error: str | None = None
    error_kind: FaultKind | Literal["internal"] | None = None
    warnings: tuple[str, ...] = ()
    seconds: float = 0.0
    progress: Progress
    parent: str | None = None
    """This is the id of the run that it follows up, or chooses from."""
    earlier_usage: Usage | None = None
    """This is what that run, and those before it, spent."""

    def __repr_args__(self) -> Iterator[tuple[str, Any]]:
        # In full it would hold every prompt and source.
        return (
            (name, getattr(self, name))
            for name in ("id", "verdict", "passed", "stop_reason", "error", "text")
        )

    @computed_field  # type: ignore[prop-decorator]
    @property
    def text(self) -> str:
        """This is the best version so far. With several drafts, it is the patch that makes it of them."""
        if self.task.drafts:
            files, created = self.files, bundle.created(self.task, self.versions[self.best or 0].text)
            edits = [patch(draft, files[draft.name], draft.name) for draft in self.task.drafts]
            return "".join([*edits, *map(creation, created)])
        return "" if self.best is None else self.versions[self.best].text

    @computed_field  # type: ignore[prop-decorator]
    @property
    def files(self) -> dict[str, str]:
        """With several drafts, this has the text of each in the best version so far, by its path."""
        return bundle.files(self.task, self.versions[self.best or 0].text) if self.task.drafts else {}

    @computed_field  # type: ignore[prop-decorator]
    @property
    def verdict(self) -> Verdict | None:
        """This sets the result against the draft. It is None until there is a draft."""
        return None if self.best is None else overall(self.versions, self.best).verdict

    @computed_field  # type: ignore[prop-decorator]
    @property
    def cause(self) -> Cause | None:
        """This says why the verdict is `unproven`, where that is one of three known reasons."""
        return None if self.best is None else overall(self.versions, self.best).cause

    @computed_field  # type: ignore[prop-decorator]
    @property
    def tier(self) -> Tier | None:
        """This is the tier of the evidence behind the verdict."""
        return None if self.best is None else overall(self.versions, self.best).tier

    @computed_field  # type: ignore[prop-decorator]
    @property
    def reason(self) -> str | None:
        """This gives the reason for the verdict, in a sentence."""
        return None if self.best is None else overall(self.versions, self.best).reason

    @computed_field  # type: ignore[prop-decorator]
    @property
    def passed(self) -> bool | None:
        """Says whether the result passes every required check."""
        return None if self.best is None else self.versions[self.best].passed

    @computed_field  # type: ignore[prop-decorator]
    @property
    def unchecked(self) -> tuple[str, ...]:
        """These are the request's instructions that no check covered, in its own words."""
        return self.brief.unchecked

    @computed_field  # type: ignore[prop-decorator]
    @property
    def held_back(self) -> HeldBack | None:
        """This revision would have been the result, but for a harm that was not cleared or mended."""
        spliced_too = self.task.recipe.kind == "prose" and not self.progress.profile.small
        return held_back(self.versions, self.best or 0, self.id, spliced_too=spliced_too)

    @computed_field  # type: ignore[prop-decorator]
    @property
    def usage(self) -> Usage:
        """This is the total of all calls, failed ones included."""
        return total(call.usage for call in self.calls)

    @property
    def parsed(self) -> Any:
        """This is the result as an instance of the class given as `schema=`, or None if it is not valid."""
        if self.task.reply_class is None:
            if self.task.reply_schema is None:
                return None
            raise ValueError(
                "A stored run does not hold its pydantic class. Use YourClass.model_validate_json(run.text)."
            )
        try:
            return self.task.reply_class.model_validate_json(self.text)
        except ValidationError:
            return None


def amend(run: Run, index: int, **changes: Any) -> Run:
    """Returns the run with these fields of one of its versions changed."""
    versions = run.versions
    return run._with(versions=(*versions[:index], versions[index]._with(**changes), *versions[index + 1 :]))


def progressed(run: Run, **changes: Any) -> Run:
    """Returns the run with these fields of its `progress` changed."""
    return run._with(progress=run.progress._with(**changes))


def warn(run: Run, *warnings: str) -> Run:
    """Returns the run with these warnings added, without repeats."""
    return run._with(warnings=tuple(dict.fromkeys(run.warnings + warnings))) if warnings else run


class CheckResult(Displayed):
    """This is what `check` found."""

    format: int = FORMAT
    passed: bool
    findings: tuple[Finding, ...]
    words: int
    remarks: tuple[str, ...] = ()
    critique: Critique | None = None
    checklist: tuple[str, ...] = ()
    """These are the questions that the critique's `checklist` answers."""
    unchecked: tuple[str, ...] = ()
    """These are the request's instructions that no check covered, in its own words."""
    usage: Usage
    error: str | None = None


class Comparison(Displayed):
    """This is what `compare` found."""

    format: int = FORMAT
    verdict: Verdict
    cause: Cause | None = None
    tier: Tier | None
    reason: str
    before: Version
    after: Version
    language: str | None = None
    """This is the language of the code, or None for prose."""
    remarks: tuple[str, ...] = ()
    usage: Usage
    error: str | None = None
