"""Defines what a kind of step is. Frontends, tracing, batches and the graph know a step only by this."""

from abc import ABC, abstractmethod
from typing import Literal

from redraft.core.protocols import Context, Step
from redraft.core.record import Run

Stage = Literal["draft", "check", "critique", "revise", "decide"]


class Action(ABC):
    doing, done = "", ""
    """These are its labels while it lasts and afterwards. A step without one takes no time worth showing."""
    stage: Stage = "check"
    """This is the node of the graph that takes it."""
    bookkeeping = False
    """It says nothing of any version, and is left out of traces."""
    uses_sandbox = False
    asks = False
    """It makes one request to a model."""
    reads_source = False
    writes = False
    """It makes a new version."""
    structured = False
    """Its reply is JSON."""
    unscripted = ""
    """A ScriptedModel with no script for the step gives this reply, which objects to nothing."""
    listed = False
    """A ScriptedModel gives it the failures in its ordered list, and asks a function in its place."""

    @abstractmethod
    async def take(self, run: Run, step: Step, context: Context) -> Run:
        """Returns the longer record, after at most one request or one measurement."""

    def due(self, run: Run) -> Step | None:
        """Returns the step if it must be taken now, whatever the strategy. Except for `read`, the run has a
        version.
        """
        return None

    def label(self, run: Run) -> str:
        return self.doing

    def said(self, run: Run, step: Step) -> list[str]:
        """Returns what the model said at this step, for a reader who follows the run."""
        return []
