"""The record of a run, which grows by one step at a time."""

from collections.abc import Callable, Iterator
from typing import Any, ClassVar, Literal

from pydantic import Field, ValidationError, computed_field

from redraft.core import bundle, gains
from redraft.core.calls import Call, FaultKind, Usage, total
from redraft.core.evidence import (
    Assessment,
    Cause,
    Contrast,
    Critique,
    Decision,
    Finding,
    Findings,
    Fix,
    Score,
    Tier,
    Verdict,
    Vote,
)
from redraft.core.flags import Clearance
from redraft.core.frozen import Frozen
from redraft.core.patch import creation, patch
from redraft.core.profile import Profile
from redraft.core.task import Brief, Reading, Settings, Task

FORMAT = 1

Span = tuple[int, int]
StopReason = Literal[
    "done", "passed", "nothing_to_fix", "no_gain", "rounds", "budget", "error", "interrupted"
]


class Version(Frozen):
    text: str
    origin: Literal["user", "draft", "revision", "fix", "choice"] = "draft"
    """`draft` is the writer's first draft or a later fresh one; `fix` is its parent with `fixes`;
    `choice` is the draft with the changes that the user took."""
    round: int = 0
    parent: int | None = None
    """The index of the version that it was revised from."""
    rival: int | None = None
    """The index of the incumbent that the gate set it against."""
    explanation: str = ""
    """The model's own words on what it wrote or changed."""
    fixes: tuple[str, ...] = ()
    """What was corrected in the model's text by program."""
    passages: tuple[Span, ...] = ()
    """The stretches that may be revised, one at a time. Empty: the text is revised whole."""
    passage: int | None = None
    """Which of them this version rewrote."""
    words: int = 0
    checked: bool = False
    unusable: str | None = None
    """Why the version cannot be used at all (gate rule 1)."""
    findings: Findings = ()
    remarks: tuple[str, ...] = ()
    """Observations that never decide, such as points of the source that are left out."""
    critique: Critique | None = None
    """The critic's latest view of this version."""
    advice: Critique | None = None
    """The critique that the reviser was given when it wrote this version."""
    contrast: Contrast | None = None
    assessment: Assessment | None = None
    """None until the edit has been put to a reader."""
    cleared: tuple[Clearance, ...] = ()
    """Its flags that the reader or the critic cleared."""
    votes: tuple[Vote, ...] = ()
    decision: Decision | None = None
    """None for the draft, and for a candidate that the run ended before deciding on."""
    scores: tuple[Score, ...] | None = None

    @property
    def passed(self) -> bool | None:
        """Whether it is usable and passes every required check; None until it has been checked."""
        if not self.checked:
            return None
        return self.unusable is None and all(
            f.status == "pass" for f in self.findings if f.tier == "required"
        )


def passes(version: Version) -> set[str]:
    """The names of the required checks that it passes."""
    return {f.check for f in version.findings if f.tier == "required" and f.status == "pass"}


class HeldBack(Frozen):
    """What the model wrote and the gate did not keep, because of a flag that still stands."""

    text: str
    """The result with that revision in it."""
    versions: tuple[int, ...]
    """Its index among the versions; for a long text, one for each passage that was held back."""
    reasons: tuple[str, ...]
    command: str
    """The command that takes it, if the run is saved."""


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
    """Supplied by `redraft.notebook_display`, since records may not import the views."""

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
        return None if self.best is None else _overall(self).verdict

    @computed_field  # type: ignore[prop-decorator]
    @property
    def cause(self) -> Cause | None:
        """Why the verdict is `unproven`, where that is one of three known reasons."""
        return None if self.best is None else _overall(self).cause

    @computed_field  # type: ignore[prop-decorator]
    @property
    def tier(self) -> Tier | None:
        """The tier of evidence behind the verdict."""
        return None if self.best is None else _overall(self).tier

    @computed_field  # type: ignore[prop-decorator]
    @property
    def reason(self) -> str | None:
        """Why, in a sentence."""
        return None if self.best is None else _overall(self).reason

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
        return _held_back(self)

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


def _held_back(run: Run) -> HeldBack | None:
    harmful: dict[int | None, list[int]] = {}
    for index, version in enumerate(run.versions):
        if version.decision and version.decision.kept:
            harmful.pop(version.passage, None)
        elif version.decision and version.decision.harm and version.origin != "fix":
            harmful.setdefault(version.passage, []).append(index)
    if not harmful:
        return None
    # Of several tries, the one with the fewest harms is offered, and of those the latest.
    held = [
        min(tries[::-1], key=lambda index: len(_harms(run.versions[index]))) for tries in harmful.values()
    ]
    result = run.versions[run.best or 0]
    text = result.text
    for version in sorted((run.versions[index] for index in held), key=lambda v: -(v.passage or 0)):
        if version.passage is None or not result.passages:
            text = version.text
        else:
            start, end = result.passages[version.passage]
            text = text[:start] + version.text[slice(*version.passages[version.passage])] + text[end:]
    return HeldBack(
        text=text,
        versions=tuple(held),
        reasons=tuple(dict.fromkeys(detail for index in held for detail in _harms(run.versions[index]))),
        command=f"redraft runs choose {run.id} --held-back",
    )


def _harms(version: Version) -> list[str]:
    effects = version.contrast.effects if version.contrast else ()
    return [effect.detail for effect in effects if effect.is_harm]


def _standing(run: Run) -> list[Decision]:
    """Returns the decisions that kept a version.

    A reading holds an edit against the original, so one that finds all done replaces those before it.
    """
    kept: list[tuple[int | None, Decision]] = []
    for version in run.versions:
        if not (version.decision and version.decision.kept):
            continue
        said = version.assessment
        if said and said.done and not said.undone and version.decision.verdict == "better":
            kept = [(passage, old) for passage, old in kept if passage != version.passage or old.gain]
        kept.append((version.passage, version.decision))
    return [decision for _, decision in kept]


def _overall(run: Run) -> Decision:
    decisions = [v.decision for v in run.versions if v.decision]
    kept = _standing(run)
    if not kept:
        if not decisions:
            return Decision(verdict="same", reason="The draft was kept: no other version was set against it.")
        return Decision(
            verdict="same", tier=decisions[-1].tier, reason=f"The draft was kept. {decisions[-1].reason}"
        )
    if losses := [decision for decision in kept if decision.verdict == "worse"]:
        return losses[0]  # only `classic` keeps one
    if run.versions[run.best or 0].text == run.versions[0].text:
        return kept[-1]._with(verdict="same", cause=None)
    standing = {v.passage: v.decision for v in run.versions if v.decision and v.decision.kept}
    unexamined = [decision for decision in standing.values() if decision.cause == "untested"]
    if doubt := next((d for d in kept if d.harm), unexamined[-1] if unexamined else None):
        return doubt
    won = [decision for decision in kept if decision.verdict == "better" or decision.gain]
    if on_requirements := [decision for decision in won if decision.tier == "required"]:
        # That round's figures may be those of a version that has since been replaced.
        in_all = len(kept) > 1 and gains.on_requirements(
            run.versions[0].findings, run.versions[run.best or 0].findings, 0
        )
        return in_all if in_all and in_all.kept else on_requirements[-1]._with(verdict="better", cause=None)
    if len(won) < len(kept):
        # A later gain over an unproven edit says nothing about the user's own draft.
        return next(decision for decision in kept if decision not in won)._with(verdict="unproven")
    better = [decision for decision in won if decision.verdict == "better"]
    return next((decision for decision in better if decision.tier == "measured"), better[-1])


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
