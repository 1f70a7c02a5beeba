"""The start that a run's prompts share reaches each service as its cache needs it."""

import json

import pytest

import redraft
from tests.support.loopback import error
from tests.support.script import FAULTY, bees

SOURCE = "\n\n".join(f"Hive {number}. {bees(8)}" for number in range(14))
BREAKPOINT = {"prompt_cache_breakpoint": {"mode": "explicit"}}
EPHEMERAL = {"cache_control": {"type": "ephemeral"}}


@pytest.fixture
def edit(server, monkeypatch):
    for provider in ("OPENAI", "OPENROUTER", "ANTHROPIC"):
        monkeypatch.setenv(f"{provider}_API_KEY", f"key-for-{provider}")

    def bodies(model, *replies, **options):
        server.script.extend(replies or (json.dumps(FAULTY), bees(3, 1)))
        options = {"source": SOURCE, "draft": bees(4), "rounds": 1} | options
        redraft.run("Lead with the dance.", model=model, **options)
        return [request.body for request in server.requests]

    return bodies


@pytest.mark.parametrize(
    ("model", "mark"),
    [
        ("openai", BREAKPOINT),
        ("openai:gpt-6", BREAKPOINT),
        ("openrouter", BREAKPOINT),
        ("openrouter:anthropic/claude-x", EPHEMERAL),
    ],
)
def test_calls_are_alike_up_to_a_mark(edit, model, mark):
    critique, revise = edit(model)[:2]
    *shared, rest = critique["messages"][-1]["content"]
    assert shared == revise["messages"][-1]["content"][: len(shared)]
    assert SOURCE in shared[0]["text"] and all(part.items() >= mark.items() for part in shared)
    assert rest.keys() == {"type", "text"}
    assert critique["messages"][0] == revise["messages"][0]
    assert "response_format" not in critique and "response_format" not in revise


@pytest.mark.parametrize(
    ("model", "options"),
    [
        ("openai:gpt-5.5", {}),
        ("anthropic:claude-x", {}),
        ("openai", {"source": None}),
        ("openai", {"strategy": "single", "draft": None}),
    ],
)
def test_nothing_is_marked_where_it_would_not_be_read(edit, model, options):
    assert all(isinstance(body["messages"][-1]["content"], str) for body in edit(model, **options))


def test_an_unreadable_reply_is_asked_for_again_with_its_format(edit):
    first, again = edit("openai", '{"summary": "Du', json.dumps(FAULTY), bees(3, 1))[:2]
    assert "response_format" not in first and again["response_format"]["type"] == "json_schema"


def test_a_service_that_rejects_the_marks_is_asked_without_them(edit):
    refusal = error(400, "Unknown parameter.", param="prompt_cache_options")
    again = edit("openai", refusal, json.dumps(FAULTY), bees(3, 1))[1]
    assert "prompt_cache" not in json.dumps(again)
