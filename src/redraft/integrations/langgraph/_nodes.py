"""The nodes. Each drives the one loop for as long as the next step is of its own kind."""

import threading
from collections import OrderedDict
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from langchain_core.runnables import Runnable, RunnableConfig
from langgraph.graph import END
from langgraph.graph.state import CompiledStateGraph
from langgraph.types import Send

from redraft.api.running import finish
from redraft.core.blocking import wait_for
from redraft.core.protocols import Step
from redraft.core.record import Run
from redraft.integrations.langgraph._state import Input, State, run_of, state_of
from redraft.loop import recipes
from redraft.loop.actions import ACTIONS
from redraft.loop.plan import next_step
from redraft.runs import tracing
from redraft.runs.options import RunOptions, known_only, settings_from
from redraft.runs.session import Session, models_from

# Paused runs may never be taken up again.
_MOST_KEPT = 256


class Sessions:
    """Keeps each run's checks, models and trace from node to node. All can be rebuilt from the record."""

    def __init__(self, options: Mapping[str, Any]) -> None:
        known_only(options, RunOptions)
        settings_from(options)
        recipes.load(options.get("recipe") or "text")
        models_from(options)
        self.options = options
        self._kept: OrderedDict[str, Session] = OrderedDict()
        self._lock = threading.Lock()

    def take(self, state: State) -> Session:
        """Returns the session for a graph's state: the kept one, one rebuilt from the
        record, or a new one.
        """
        if "run" in state:
            run = run_of(state)
            with self._lock:
                kept = self._kept.pop(run.id, None)
            if kept:
                return replace(kept, run=run)
            session = replace(Session.resume(run, self.options), run=run)
        else:
            session = Session.new(state.get("request"), self.options)
        return replace(session, tracer=tracing.listener(in_graph=True))

    def keep(self, session: Session) -> None:
        """Keeps a session for its run's next node, and forgets the oldest if there are too many."""
        with self._lock:
            self._kept[session.run.id] = session
            if len(self._kept) > _MOST_KEPT:
                self._kept.popitem(last=False)


class Node(Runnable[State, State]):
    def __init__(self, name: str, sessions: Sessions) -> None:
        self.name, self._sessions = name, sessions

    def invoke(self, input: State, config: RunnableConfig | None = None, **kwargs: Any) -> State:
        return wait_for(self.ainvoke(input, config))

    async def ainvoke(self, input: State, config: RunnableConfig | None = None, **kwargs: Any) -> State:
        """Drives the run for as long as its next step is this node's, and returns the new state."""
        session = self._sessions.take(input)
        run = await finish(session, save=bool(self._sessions.options.get("save")), plan=self._own_step)
        if next_step(run):
            self._sessions.keep(session)
        return state_of(run)

    def _own_step(self, run: Run) -> Step | None:
        """Returns the run's next step if it is this node's.

        Retries stay inside, so an interrupt is met once.
        """
        step = next_step(run)
        if step is None:
            return None
        prepares_to_write = step.kind == "digest" and self.name in ("draft", "revise")
        return step if prepares_to_write or ACTIONS[step.kind].stage == self.name else None


class Unlimited(CompiledStateGraph[State, Any, Input, State]):
    """The plan ends every run, so a recursion limit could only lose a long one.

    A default would not do: `batch`, `astream_events`, chains and parent graphs each pass down their own.
    """

    def stream(self, input: Any, config: RunnableConfig | None = None, **kwargs: Any) -> Any:
        return super().stream(input, _unlimited(config), **kwargs)

    def astream(self, input: Any, config: RunnableConfig | None = None, **kwargs: Any) -> Any:
        return super().astream(input, _unlimited(config), **kwargs)


def _unlimited(config: RunnableConfig | None) -> RunnableConfig:
    return {**(config or {}), "recursion_limit": 10**9}


def begin(state: Input) -> Send:
    """Passes on the request alone, so that an earlier run on the same thread is left behind."""
    return Send("draft", {"request": state.get("request")})


def route(state: State) -> str:
    """Names the node that takes the run's next step, or the graph's end."""
    step = next_step(run_of(state))
    return ACTIONS[step.kind].stage if step else END
