"""The loop as a LangGraph graph (docs/integrations.md)."""

from collections.abc import Sequence
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any, Unpack

from redraft.core.errors import UsageError, did_you_mean, missing_extra
from redraft.integrations.langgraph._state import NODES, Input, State
from redraft.runs.options import RunOptions
from redraft.runs.tasks import several

if TYPE_CHECKING:
    from langgraph.graph.state import CompiledStateGraph
    from langgraph.types import Checkpointer

__all__ = ["State", "build_graph"]


def build_graph(
    *,
    checkpointer: "Checkpointer" = None,
    interrupt_before: str | Sequence[str] | None = None,
    interrupt_after: str | Sequence[str] | None = None,
    **options: Unpack[RunOptions],
) -> "CompiledStateGraph[State, Any, Input, State]":
    """Returns a compiled graph that takes `{"request": ...}` and leaves the best version under `text`.

    Its nodes are `draft`, `check`, `critique`, `revise` and `decide`. The other keywords are those of
    `redraft.run`, and `model` may be any LangChain chat model.
    """
    if find_spec("langgraph") is None:
        raise missing_extra("langgraph", "build_graph")
    from langgraph.graph import END, START, StateGraph

    from redraft.integrations.langgraph._nodes import Node, Sessions, Unlimited, begin, route

    sessions = Sessions(options)
    graph = StateGraph(State, input_schema=Input)
    graph.add_conditional_edges(START, begin, ["draft"])
    for name, followers in NODES.items():
        graph.add_node(name, Node(name, sessions))
        graph.add_conditional_edges(name, route, [*followers, END])
    compiled = graph.compile(
        checkpointer,
        interrupt_before=_node_names(interrupt_before),
        interrupt_after=_node_names(interrupt_after),
        name="redraft",
    )
    # `compile` cannot be asked for a subclass.
    compiled.__class__ = Unlimited
    return compiled


def _node_names(given: str | Sequence[str] | None) -> list[str]:
    """Returns the nodes that an interrupt names, with `*` for all. Raises UsageError for an unknown one."""
    names = list(NODES) if given == "*" else several(given)
    for name in names:
        if name not in NODES:
            raise UsageError(
                f"There is no node '{name}'.{did_you_mean(str(name), NODES)} Use one of {', '.join(NODES)}."
            )
    return names
