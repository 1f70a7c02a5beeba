"""The OpenAI-compatible routes, through the real SDK."""

import json

import openai
import pytest

from redraft.frontends.server import limits
from redraft.loop.recipes import BUILT_IN
from redraft.runs.journal import Journal
from redraft.testing import ScriptedModel
from tests.support.loopback import PROSE, Loopback, Response, error
from tests.support.script import CLEAN, FAULTY, REQUEST, bees, fenced
from tests.support.served import chat, served

SHORT = {"redraft": {"require": "words=..30"}}


def improving():
    return ScriptedModel(draft=bees(6), critique=[FAULTY, CLEAN], revise=bees(2))


def test_the_models_are_the_recipes():
    with served(model=improving()) as server, server.sdk() as client:
        assert [model.id for model in client.models.list()] == [f"redraft/{name}" for name in BUILT_IN]
        assert client.models.retrieve("redraft/code").owned_by == "redraft"
        with pytest.raises(openai.NotFoundError, match="Did you mean 'redraft/report'"):
            client.models.retrieve("redraft/reprot")


def test_a_completion_is_the_kept_version_with_its_receipt_and_is_saved():
    with served(model=improving()) as server, server.sdk() as client:
        reply = client.chat.completions.create(**chat(), extra_body=SHORT)
    openai.types.chat.ChatCompletion.model_validate(reply.to_dict())
    assert (reply.choices[0].message.content, reply.choices[0].finish_reason) == (bees(2), "stop")
    receipt = reply.redraft
    assert (receipt["verdict"], receipt["tier"], receipt["passed"]) == ("better", "required", True)
    with Journal() as journal:
        assert journal.load(receipt["id"]).text == bees(2)


def test_a_stream_sends_only_the_kept_version():
    with served(model=improving()) as server, server.sdk() as client:
        options = {"stream": True, "stream_options": {"include_usage": True}}
        chunks = list(client.chat.completions.create(**chat(), **options, extra_body=SHORT))
    assert "".join(choice.delta.content or "" for chunk in chunks for choice in chunk.choices) == bees(2)
    assert bees(1, 5) not in "".join(chunk.to_json() for chunk in chunks)
    *_, last, bill = chunks
    assert (last.choices[0].finish_reason, last.redraft["verdict"]) == ("stop", "better")
    assert (bill.choices, bill.usage.prompt_tokens) == ([], last.redraft["usage"]["input_tokens"])


def test_a_slow_stream_is_kept_alive_and_ends_properly(monkeypatch):
    monkeypatch.setattr(limits, "KEEP_ALIVE_SECONDS", 0.01)
    with Loopback(delay=0.1) as model, served(model="any", base_url=model.url) as server:
        raw = server.post(stream=True).text
    assert 0 < raw.index(": keep-alive\n\n") < raw.index(PROSE)
    assert raw.endswith("data: [DONE]\n\n") and '"prompt_tokens"' not in raw


def test_usage_is_the_whole_runs_and_null_when_unknown():
    with Loopback() as model, served(model="any", base_url=model.url) as server:
        usage = server.post().json()["usage"]
        assert len(model.requests) > 1
        assert (usage["prompt_tokens"], usage["completion_tokens"]) == (
            model.input_tokens,
            model.output_tokens,
        )
        model.handler = lambda _: Response(PROSE, usage=None)
        assert server.post(redraft={"rounds": 0}).json()["usage"] is None


def test_earlier_messages_are_context_for_every_role_and_set_no_rule():
    model = ScriptedModel(draft=bees(3), critique=CLEAN)
    messages = [
        {"role": "system", "content": "You teach beekeepers."},
        {"role": "user", "content": "Name a flower in at most 2 words."},
        {"role": "assistant", "content": "Clover.", "tool_calls": None, "refusal": None},
        {
            "role": "user",
            "content": [{"type": "text", "text": REQUEST}, {"type": "text", "text": "Be kind."}],
        },
    ]
    with served(model=model) as server:
        assert server.post(messages=messages).json()["redraft"]["passed"]
    wanted = ("system: You teach beekeepers.", "assistant: Clover.", f"Request:\n{REQUEST}\nBe kind.")
    assert len(model.prompts) == 2 and all(part in prompt for part in wanted for prompt in model.prompts)


def test_sampling_is_passed_on_within_the_operators_limit():
    with Loopback() as model, served(model="any", base_url=model.url, max_tokens=500, rounds=0) as server:
        server.post(temperature=0.25, seed=7, max_completion_tokens=90, top_p=1, n=1, user="ann", stop=None)
        receipt = server.post(max_tokens=10**6, seed=-1, top_p=0.5).json()["redraft"]
    first, second = (request.body for request in model.requests)
    assert (first["temperature"], first["seed"], first["max_tokens"]) == (0.25, 7, 90)
    assert second["max_tokens"] == 500 and "temperature" not in second
    assert [warning.split()[0] for warning in receipt["warnings"]] == ["top_p"]


def test_a_result_that_was_cut_off_says_so():
    with Loopback(Response(PROSE, "length")) as model, served(model="any", base_url=model.url) as server:
        assert server.post(redraft={"rounds": 0}).json()["choices"][0]["finish_reason"] == "length"


def test_a_response_format_is_a_requirement():
    schema = {"type": "object", "required": ["bees"]}
    model = ScriptedModel(draft='{"flowers": 1}', critique=CLEAN, revise='```json\n{"bees": 2}\n```')
    with served(model=model) as server:
        wanted = {"type": "json_schema", "json_schema": {"name": "count", "schema": schema}}
        reply = server.post(response_format=wanted).json()
    assert json.loads(reply["choices"][0]["message"]["content"]) == {"bees": 2}
    assert reply["redraft"]["tier"] == "required"


def test_a_clients_code_is_tested():
    wrong, right = "def double(n):\n    return n + 2\n", "def double(n):\n    return n * 2"
    material = {"draft": wrong, "tests": "from solution import double\nassert double(5) == 10", "rounds": 1}
    with served(model=ScriptedModel(critique=FAULTY, revise=fenced(right))) as server:
        reply = server.post(model="redraft/code", request="Fix it.", redraft=material).json()
    assert reply["choices"][0]["message"]["content"].strip() == right
    assert (reply["redraft"]["verdict"], reply["redraft"]["passed"]) == ("better", True)


def test_an_upstream_failure_is_not_retried_and_shows_no_key(monkeypatch):
    key = "sk-upstream-0123456789"
    monkeypatch.setenv("REDRAFT_API_KEY", key)
    with (
        Loopback(handler=lambda _: error(401, f"Bad key {key}")) as model,
        served(model="any", base_url=model.url) as server,
        server.sdk() as client,
    ):
        with pytest.raises(openai.InternalServerError) as whole:
            client.chat.completions.create(**chat())
        assert (whole.value.status_code, whole.value.code, len(model.requests)) == (502, "upstream_auth", 1)
        with pytest.raises(openai.APIError) as streamed:
            list(client.chat.completions.create(**chat(), stream=True))
    assert streamed.value.code == "upstream_auth"
    assert key not in str(whole.value) + str(streamed.value)


def test_a_failure_after_the_draft_still_returns_it():
    with Loopback(PROSE, error(401, "No.")) as model, served(model="any", base_url=model.url) as server:
        reply = server.post().json()
    assert reply["choices"][0]["message"]["content"] == PROSE
    assert reply["redraft"]["stop_reason"] == "error"


def test_an_empty_draft_is_no_draft():
    with served(model=ScriptedModel(draft=bees(2), critique=CLEAN)) as server, server.sdk() as client:
        reply = client.chat.completions.create(**chat(), extra_body={"redraft": {"draft": " "}})
    assert (reply.choices[0].message.content, reply.redraft["verdict"]) == (bees(2), "same")
