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
    """The loop's own bookkeeping, kept in the record so that any run can be resumed."""

    window: int | None = None
    """The smallest context window among the models, in tokens."""
    profile: Profile = Field(default_factory=Profile)
    """That of the weakest of the models."""
    notes: tuple[str, ...] = ()
    """Notes on the parts of a source that is longer than the window."""
    digest: str | None = None
    """The finished notes, which stand in for that source in prompts."""
    inputs: tuple[str, ...] | None = None
    """Calls that the model proposed for trying the code, as source text. None until it was asked."""
    probes: tuple[Probe, ...] = ()
    """The model wrote these, and each comparison runs them."""
    readings: tuple[Reading, ...] | None = None
    """The rules that a model read in the request. None until it was asked."""
    wants_inputs: bool = False
    fix: Fix | None = None
    """What the checks offered for the newest version, until it is applied."""
    reviewed: tuple[int, int, int] | None = None
    """The (version, round, passage) that the latest critique was written for."""
    settled: tuple[int, ...] = ()
    """Passages that need no more work."""
    trials: tuple[bool, ...] = ()
    """Whether the judge of meaning read rightly each pair, put to it alone, whose answer is known."""
    failures: tuple[int, ...] = ()
    """Indexes of the calls that have failed at the current step."""


class Displayed(Frozen):
    """A record that shows itself in a notebook."""

    _as_html: ClassVar[Callable[[Any], str] | None] = None
    """Supplied by `redraft.api.notebook_display`, since records may not import the views."""

    def _repr_html_(self) -> str | None:
        return Displayed._as_html(self) if Displayed._as_html else None


class Run(Displayed):
    format: int = FORMAT
    id: str
    created: str
    """UTC, in ISO 8601."""
    task: Task
    settings: Settings
    brief: Brief
    versions: tuple[Version, ...] = ()
    calls: tuple[Call, ...] = ()
    best: int | None = None
    """The index of the result among the versions."""
    stop_reason: StopReason | None = None
    error: str | None = None
    error_kind: FaultKind | Literal["internal"] | None = None
    warnings: tuple[str, ...] = ()
    seconds: float = 0.0
    progress: Progress
    parent: str | None = None
    """The id of the run that it follows up, or chooses from."""
    earlier_usage: Usage | None = None
    """What that run, and those before it, spent."""

    def __repr_args__(self) -> Iterator[tuple[str, Any]]:
        # In full it would hold every prompt and source.
        return (
            (name, getattr(self, name))
            for name in ("id", "verdict", "passed", "stop_reason", "error", "text")
        )

    @computed_field  # type: ignore[prop-decorator]
    @property
    def text(self) -> str:
        """The best version so far. With several drafts, the patch that makes it of them."""
        if self.task.drafts:
            files, created = self.files, bundle.created(self.task, self.versions[self.best or 0].text)
            edits = [patch(draft, files[draft.name], draft.name) for draft in self.task.drafts]
            return "".join([*edits, *map(creation, created)])
        return "" if self.best is None else self.versions[self.best].text

    @computed_field  # type: ignore[prop-decorator]
    @property
    def files(self) -> dict[str, str]:
        """With several drafts, the text of each in the best version so far, by its path."""
        return bundle.files(self.task, self.versions[self.best or 0].text) if self.task.drafts else {}

    @computed_field  # type: ignore[prop-decorator]
    @property
    def verdict(self) -> Verdict | None:
        """The result against the draft; None until there is a draft."""
        return None if self.best is None else overall(self.versions, self.best).verdict

    @computed_field  # type: ignore[prop-decorator]
    @property
    def cause(self) -> Cause | None:
        """Why the verdict is `unproven`, where that is one of three known reasons."""
        return None if self.best is None else overall(self.versions, self.best).cause

    @computed_field  # type: ignore[prop-decorator]
    @property
    def tier(self) -> Tier | None:
        """The tier of evidence behind the verdict."""
        return None if self.best is None else overall(self.versions, self.best).tier

    @computed_field  # type: ignore[prop-decorator]
    @property
    def reason(self) -> str | None:
        """Why, in a sentence."""
        return None if self.best is None else overall(self.versions, self.best).reason

    @computed_field  # type: ignore[prop-decorator]
    @property
    def passed(self) -> bool | None:
        """Whether the result passes every required check."""
        return None if self.best is None else self.versions[self.best].passed

    @computed_field  # type: ignore[prop-decorator]
    @property
    def unchecked(self) -> tuple[str, ...]:
        """The request's instructions that no check covered, in its own words."""
        return self.brief.unchecked

    @computed_field  # type: ignore[prop-decorator]
    @property
    def held_back(self) -> HeldBack | None:
        """The revision that would have been the result but for a harm that was not cleared or mended."""
        spliced_too = self.task.recipe.kind == "prose" and not self.progress.profile.small
        return held_back(self.versions, self.best or 0, self.id, spliced_too=spliced_too)

    @computed_field  # type: ignore[prop-decorator]
    @property
    def usage(self) -> Usage:
        """The total of all calls, failed ones included."""
        return total(call.usage for call in self.calls)

    @property
    def parsed(self) -> Any:
        """The result as an instance of the class given as `schema=`; None if it is not a valid one."""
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
    """The run with more known about one of its versions."""
    versions = run.versions
    return run._with(versions=(*versions[:index], versions[index]._with(**changes), *versions[index + 1 :]))


def progressed(run: Run, **changes: Any) -> Run:
    return run._with(progress=run.progress._with(**changes))


def warn(run: Run, *warnings: str) -> Run:
    return run._with(warnings=tuple(dict.fromkeys(run.warnings + warnings))) if warnings else run


class CheckResult(Displayed):
    """What `check` found."""

    format: int = FORMAT
    passed: bool
    findings: tuple[Finding, ...]
    words: int
    remarks: tuple[str, ...] = ()
    critique: Critique | None = None
    checklist: tuple[str, ...] = ()
    """The questions that the critique's `checklist` answers."""
    unchecked: tuple[str, ...] = ()
    """The request's instructions that no check covered, in its own words."""
    usage: Usage
    error: str | None = None


class Comparison(Displayed):
    """What `compare` found."""

    format: int = FORMAT
    verdict: Verdict
    cause: Cause | None = None
    tier: Tier | None
    reason: str
    before: Version
    after: Version
    language: str | None = None
    """As in the task: None for prose."""
    remarks: tuple[str, ...] = ()
    usage: Usage
    error: str | None = None
