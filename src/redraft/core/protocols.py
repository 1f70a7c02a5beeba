"""What the loop needs from the outside: models, checks, and someone to tell."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, Protocol

from redraft.core.calls import Reply, Request
from redraft.core.evidence import Contrast, Finding, Fix
from redraft.core.flags import Fact, Ground
from redraft.core.probes import Probe, Sighting
from redraft.core.profile import Profile
from redraft.core.record import Run, StopReason
from redraft.core.retry import RetryPolicy
from redraft.core.task import Brief, Reading, Role
from redraft.core.versions import Span


class Model(Protocol):
    name: str
    """This is the name as the user would pass it to `--model`."""
    window: int | None
    """This is the context window in tokens, if that is known once the model is open."""
    profile: Profile
    """This says what the model can do, once it is open."""

    async def open(self) -> None:
        """Get ready, which may mean a download. Idempotent. Raises UsageError or ModelError."""

    async def complete(self, request: Request, on_text: Callable[[str], None] | None) -> Reply:
        """Make exactly one request, streamed if there is an `on_text`.

        Never retries and never raises, except when cancelled: a failure is a Reply with a fault.
        """

    def price(self, input_tokens: int, output_tokens: int) -> float | None:
        """Returns what so many tokens would cost in US dollars, or None when that is unknown."""

    async def close(self) -> None: ...


@dataclass(frozen=True, slots=True)
class Subject:
    """This is a text to check, with what came before it."""

    text: str
    own: bool = False
    """The text is the user's own draft, which is unusable only when empty."""
    draft: str | None = None
    """For a later version, this is the run's first usable version."""
    incumbent: str | None = None
    """For a later version, this is the best so far, if that is usable."""
    advice: str = ""
    """This is the critique that it answers, as plain text."""
    passage: tuple[str, str] | None = None
    """When only one passage was rewritten, this is that passage before and after."""
    pieces: tuple[tuple[str, str], ...] = ()
    """For a text in passages, these are each one and what lies between, as first written and as it now
    stands.

    What a check remembers of a piece it need not work out again for each version.
    """
    inputs: tuple[str, ...] = ()
    """These are calls that a model proposed, such as "fib(10)". They are untrusted, and never required."""
    flaw: str | None = None
    """This is why the reply that it came in is unusable, if so. A check may know a truer reason."""
    readings: tuple[Reading, ...] = ()
    """These are rules that a model read in the request."""
    cleared: frozenset[str] = frozenset()
    """These are the flags that were cleared, which no finding counts."""


@dataclass(frozen=True, slots=True)
class Pair:
    """These are two versions to compare."""

    incumbent: str
    candidate: str
    original: str | None = None
    """This is the user's own text, which effects are found against.

    It is None where a model's draft has nothing to protect.
    """
    spans: tuple[Span, Span] | None = None
    """When only one region was rewritten, this is where it lies in the first version and in the candidate."""
    findings: tuple[Finding, ...] = ()
    """These are the candidate's, from every check."""
    gained: tuple[Finding, ...] = ()
    """These are the required checks that the candidate passes and the first version does not."""
    inputs: tuple[str, ...] = ()
    """These are calls that a model proposed. They are untrusted, and never required."""
    probes: tuple[Probe, ...] = ()
    """A model wrote these."""
    by_entailment: bool = False
    """The entailment model is to read the changed sentences, since no capable model will."""

    def regions(self) -> tuple[str, str, str, int]:
        """Returns the rewritten region in the original, the incumbent and the candidate, and
        its new start.
        """
        if self.spans is None:
            return self.original or "", self.incumbent, self.candidate, 0
        (start, end), grown = self.spans[1], len(self.candidate) - len(self.incumbent)
        old = (self.original or "")[slice(*self.spans[0])]
        return old, self.incumbent[start : end - grown], self.candidate[start:end], start


@dataclass(frozen=True)
class Report:
    findings: tuple[Finding, ...] = ()
    unusable: str | None = None
    """This is the reason, to follow "it is unusable:", as in "it is a refusal"."""
    remarks: tuple[str, ...] = ()
    wants_inputs: bool = False
    """The code could not be tried for want of inputs, which a model might propose."""
    fix: Fix | None = None
    warnings: tuple[str, ...] = ()
    """These are for the user alone: no model sees them."""


class Checker(Protocol):
    """These are all the checks of one task. Building one is cheap and raises UsageError for a bad rule."""

    brief: Brief

    async def open(self) -> None:
        """Raise UsageError, before any model call, if the evidence itself is broken."""

    async def check(self, subject: Subject) -> Report: ...

    async def contrast(self, pair: Pair) -> Contrast: ...

    async def probe(self, text: str, probes: Sequence[Probe]) -> tuple[Sighting, ...]:
        """Returns what each probe shows of one version. It is empty if nothing can be run."""

    async def bears_out(self, fact: Fact, ground: Ground, evidence: str) -> bool:
        """Says whether the figures and names allow this ground. The caller has found any quotation."""

    async def recount(self, subject: Subject) -> tuple[Finding, ...]:
        """Returns the findings that count flags, now that some were cleared. Nothing is run again."""


@dataclass(frozen=True, slots=True)
class Step:
    kind: str
    """This is a key of `redraft.loop.actions.ACTIONS`."""
    version: int | None = None
    """This is the version that it is about; for `revise` and a fresh `draft`, the one to start from."""
    round: int = 0
    passage: int | None = None
    reason: StopReason | None = None


EventKind = Literal["start", "step", "call", "text", "update", "done"]


@dataclass(frozen=True, slots=True)
class Event:
    """`start` and `done` come once. Each step is a `step` as it begins and an `update` as it ends.

    Between those, `call` says that a request is being sent (the run's last call, still pending),
    and each `text` carries a piece of its reply.
    """

    kind: EventKind
    run: Run
    step: Step | None = None
    text: str = ""


Listener = Callable[[Event], None]


class StepTaker(Protocol):
    async def take(self, run: Run, step: Step, context: "Context") -> Run: ...


@dataclass(frozen=True, slots=True)
class Context:
    """These are the live objects of a run: all that is not in its record."""

    models: Mapping[Role, Model]
    checker: Checker
    actions: Mapping[str, StepTaker]
    listeners: tuple[Listener, ...] = ()
    stream: bool = False
    retry: RetryPolicy = field(default_factory=RetryPolicy)

    def emit(self, event: Event) -> None:
        for listener in self.listeners:
            listener(event)
