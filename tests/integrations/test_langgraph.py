import asyncio
import json
import subprocess
import sys
from typing import TypedDict

import pytest
from langchain_core.runnables import RunnableLambda
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.checkpoint.sqlite.aio import AsyncSqliteSaver
from langgraph.graph import START, StateGraph

import redraft
from redraft import ModelError, UsageError
from redraft.integrations.langgraph import build_graph
from redraft.runs.journal import Journal
from redraft.testing import ScriptedModel
from tests.support.loopback import Loopback
from tests.support.script import CLEAN, FAULTY, REQUEST, SENTENCES, bees, fenced, prefers

ASK = {"request": REQUEST}
THREAD = {"configurable": {"thread_id": "one"}}
BUSY = ModelError("Busy.", "rate_limit")


def shortening(**changes):
    return ScriptedModel(**{"draft": bees(5), "critique": [FAULTY, CLEAN], "revise": bees(2)} | changes)


def graph_of(model=None, **options):
    return build_graph(model=model or shortening(), require="words=..30", **options)


def timeless(data):
    if isinstance(data, dict):
        return {
            key: timeless(item)
            for key, item in data.items()
            if key not in ("id", "created", "seconds", "command")
        }
    return [timeless(item) for item in data] if isinstance(data, list) else data


STORIES = {
    "mended": ({"draft": [bees(5), bees(4), bees(2)]}, {"require": "words=..30"}),
    "judged": ({"draft": [bees(3), bees(3, 1)], "revise": bees(3, 1), "judge": prefers("length")}, {}),
    "stuck": ({"critique": FAULTY, "revise": bees(5)}, {"require": "words=..30", "rounds": 5}),
    "retried": ({"draft": [BUSY, bees(5)], "revise": [BUSY, bees(2)]}, {"require": "words=..30"}),
    "failed": ({"revise": ModelError("No credit.", "credit")}, {}),
    "over budget": ({}, {"budget_tokens": 700, "require": "words=..30"}),
    "own draft": ({}, {"draft": bees(4), "checks": lambda text: "angle" not in text}),
    "scored": ({"score": "No."}, {"scores": True}),
}


@pytest.mark.parametrize("story", STORIES)
@pytest.mark.parametrize("strategy", ["gated", "classic", "best-of", "single"])
def test_the_graph_and_run_make_the_same_record(strategy, story):
    script, options = STORIES[story]
    run = redraft.run(REQUEST, model=shortening(**script), strategy=strategy, **options)
    state = build_graph(model=shortening(**script), strategy=strategy, **options).invoke(ASK)
    assert timeless(state["run"]) == timeless(run.model_dump(mode="json"))
    assert [state[key] for key in ("text", "verdict", "error")] == [run.text, run.verdict, run.error]


@pytest.mark.parametrize("long", ["source", "draft"])
def test_long_texts_go_as_they_do_in_run(long):
    text = "\n\n".join(f"In hive {n}: {bees(4, n % 4)}" for n in range(90))

    def options():
        model = shortening(digest="Bees dance.", critique=FAULTY)
        model.window = 3000
        return {"model": model, long: text, "rounds": 1}

    run = redraft.run(REQUEST, **options())
    assert len(run.calls) > 5
    assert timeless(build_graph(**options()).invoke(ASK)["run"]) == timeless(run.model_dump(mode="json"))


def test_code_is_tested_across_the_event_loops_of_a_sync_call():
    wrong, right = (fenced(f"def double(n):\n    return n {sign} 2") for sign in "+*")
    graph = build_graph(model=shortening(draft=wrong, revise=right), tests="assert double(5) == 10")
    state = graph.invoke({"request": "Write double(n) in Python."})
    assert (state["verdict"], state["passed"]) == ("better", True)


def test_values_arrive_in_order_as_plain_json():
    states = list(graph_of().stream(ASK, stream_mode="values"))
    assert json.loads(json.dumps(states)) == states
    firsts = [
        next(i for i, s in enumerate(states) if s.get(key)) for key in ("draft", "critique", "revision")
    ]
    assert firsts == sorted(set(firsts))
    assert states[firsts[2]]["text"] == bees(5)
    assert states[-1]["text"] == bees(2)
    nodes = [name for update in graph_of().stream(ASK) for name in update]
    assert nodes == ["draft", "check", "critique", "revise", "check", "decide"]


async def test_invoke_works_inside_a_running_loop():
    assert graph_of().invoke(ASK)["text"] == bees(2)


async def test_concurrent_runs_of_one_graph_keep_apart():
    def draft(prompt):
        return next(sentence for n, sentence in enumerate(SENTENCES) if f"hive {n}" in prompt)

    graph = build_graph(model=ScriptedModel(draft=draft, critique=CLEAN))
    states = await asyncio.gather(*(graph.ainvoke({"request": f"{REQUEST} See hive {n}."}) for n in range(8)))
    assert [state["text"] for state in states] == SENTENCES


class Outer(TypedDict, total=False):
    request: str
    text: str
    draft: str


def around(graph, checkpointer=None):
    return StateGraph(Outer).add_node("reflect", graph).add_edge(START, "reflect").compile(checkpointer)


def test_as_a_subgraph():
    state = around(graph_of()).invoke({**ASK, "draft": "The parent's own."})
    assert (state["request"], state["text"]) == (REQUEST, bees(2))


def test_a_critique_is_edited_inside_a_subgraph():
    model = shortening()
    outer = around(graph_of(model, interrupt_before=["revise"]), InMemorySaver())
    outer.invoke(ASK, THREAD)
    inner = outer.get_state(THREAD, subgraphs=True).tasks[0].state
    outer.update_state(inner.config, {"critique": "Name the waggle."})
    assert outer.invoke(None, THREAD)["text"] == bees(2)
    assert "Name the waggle." in model.prompts[2]


@pytest.mark.parametrize(
    "edit",
    [
        "Name the waggle.",
        {"summary": "Name the waggle."},
        {"summary": "Name the waggle.", "problems": []},
        {"problems": ["Name the waggle."]},
        {"summary": "Hm.", "problems": [{"issue": "Vague.", "suggestion": "Name the waggle."}]},
    ],
)
def test_the_reviser_gets_the_edited_critique(edit):
    model = shortening(revise=[BUSY, bees(4)])
    with SqliteSaver.from_conn_string("graph.db") as saver:
        graph = build_graph(model=model, checkpointer=saver, interrupt_before=["revise"], rounds=1)
        assert graph.invoke(ASK, THREAD)["critique"]["summary"] == FAULTY["summary"]
        assert graph.get_state(THREAD).next == ("revise",)
        graph.update_state(THREAD, {"critique": edit})
        state = graph.invoke(None, THREAD)
    assert state["revision"] == bees(4)
    assert model.prompts[3].count("Name the waggle.") == 1
    assert "The opening is dull." not in model.prompts[3]


def test_an_emptied_critique_ends_the_run_and_a_malformed_one_is_refused():
    graph = build_graph(model=shortening(), checkpointer=InMemorySaver(), interrupt_before="revise")
    graph.invoke(ASK, THREAD)
    for edit in (7, {"problems": [{"severity": "huge"}]}, {"sumary": "Typo."}):
        with pytest.raises(UsageError, match="edited critique"):
            graph.update_state(THREAD, {"critique": edit})
    graph.update_state(THREAD, {"critique": ""})
    state = graph.invoke(None, THREAD)
    assert (state["revision"], state["run"]["stop_reason"]) == (None, "nothing_to_fix")


def test_a_critique_that_was_to_be_used_again_can_be_emptied():
    model = shortening(draft=bees(2), revise=bees(5))
    graph = graph_of(model, checkpointer=InMemorySaver(), interrupt_before="revise")
    graph.invoke(ASK, THREAD)
    graph.invoke(None, THREAD)
    assert graph.get_state(THREAD).next == ("revise",)
    graph.update_state(THREAD, {"critique": ""})
    state = graph.invoke(None, THREAD)
    assert (state["text"], state["run"]["stop_reason"]) == (bees(2), "nothing_to_fix")


async def test_the_async_checkpointer():
    async with AsyncSqliteSaver.from_conn_string("graph.db") as saver:
        graph = graph_of(checkpointer=saver, interrupt_before=["revise"])
        assert (await graph.ainvoke(ASK, THREAD))["revision"] is None
        assert (await graph.ainvoke(None, THREAD))["text"] == bees(2)


def test_a_new_process_takes_up_a_paused_run():
    program = """if True:
        import sys
        from langgraph.checkpoint.sqlite import SqliteSaver
        from redraft.integrations.langgraph import build_graph
        from redraft.testing import ScriptedModel
        with SqliteSaver.from_conn_string("graph.db") as saver:
            graph = build_graph(model=ScriptedModel(revise=sys.argv[1]), checkpointer=saver, rounds=1)
            state = graph.invoke(None, {"configurable": {"thread_id": "one"}})
        print(state["verdict"], state["run"]["usage"]["calls"], state["text"])
    """
    with SqliteSaver.from_conn_string("graph.db") as saver:
        graph_of(checkpointer=saver, interrupt_before=["revise"], rounds=1).invoke(ASK, THREAD)
    assert (
        subprocess.check_output([sys.executable, "-c", program, bees(2)], text=True)
        == f"better 3 {bees(2)}\n"
    )


@pytest.mark.parametrize("pause", [None, "revise"])
def test_a_second_request_on_a_thread_starts_a_new_run(pause):
    model = shortening(draft=[bees(5), bees(1)])
    graph = graph_of(model, checkpointer=InMemorySaver(), interrupt_before=pause)
    first, second = graph.invoke(ASK, THREAD), graph.invoke(ASK, THREAD)
    assert first["run"]["id"] != second["run"]["id"]
    assert (second["draft"], second["revision"], second["run"]["usage"]["calls"]) == (bees(1), None, 2)


async def test_many_rounds_meet_no_recursion_limit_however_the_graph_is_called():
    graph = build_graph(model=ScriptedModel(draft=bees(5)), strategy="best-of", rounds=12)
    events = [event async for event in graph.astream_events(ASK)]
    chain = RunnableLambda(lambda given: given) | graph.with_config(tags=["mine"])
    for state in (graph.batch([ASK])[0], await chain.ainvoke(ASK), events[-1]["data"]["output"]):
        assert len(state["run"]["versions"]) == 13
    assert around(graph).invoke(ASK, {"recursion_limit": 5})["text"] == bees(5)


def test_the_graph_describes_itself():
    graph = graph_of()
    assert list(graph.get_input_jsonschema()["properties"]) == ["request"]
    assert "text" in graph.get_output_jsonschema()["properties"]
    assert "critique -.-> revise" in graph.get_graph().draw_mermaid()


def test_a_hosted_model_and_the_journal():
    with Loopback() as server:
        state = build_graph(model="any", base_url=server.url, save=True).invoke(ASK)
    assert state["run"]["usage"]["input_tokens"] == server.input_tokens
    assert Journal().load(state["run"]["id"]).model_dump(mode="json") == state["run"]


def test_a_failure_before_the_draft_raises():
    with pytest.raises(ModelError, match="Bad key"):
        graph_of(shortening(draft=ModelError("Bad key.", "auth"))).invoke(ASK)
    for bad in ({"request": " "}, {"request": 7}, {"prompt": REQUEST}):
        with pytest.raises(UsageError, match="request"):
            graph_of().invoke(bad)


@pytest.mark.parametrize(
    "options", [{"round": 1}, {"rounds": -1}, {"recipe": "x"}, {"interrupt_before": "x"}]
)
def test_mistakes_are_refused_when_the_graph_is_built(options):
    with pytest.raises(UsageError):
        graph_of(**options)


def test_the_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "langgraph", None)
    with pytest.raises(UsageError, match=r"\[langgraph\] extra"):
        graph_of()


def test_the_request_is_read_in_the_draft_node_and_holds_in_the_others():
    rule = {"quote": "höchstens zwei Sätze", "unit": "sentences", "bound": "at most", "numbers": [2]}
    graph = build_graph(model=shortening(read={"rules": [rule | {"sure": True}]}))
    run = graph.invoke({"request": f"{REQUEST} Bitte höchstens zwei Sätze."})["run"]
    assert (run["text"], run["verdict"], run["tier"]) == (bees(2), "better", "required")
