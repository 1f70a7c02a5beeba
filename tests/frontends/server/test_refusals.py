"""Bad requests get a 4xx with a message, before any model is called."""

import json
import random

import pytest

from redraft.frontends.server import limits
from redraft.frontends.server.chat_request import read_chat
from redraft.frontends.server.error_responses import ApiError
from redraft.testing import ScriptedModel
from tests.support.script import CLEAN, bees
from tests.support.served import TOKEN, chat, served

COMPLETIONS = "/v1/chat/completions"


@pytest.fixture(scope="module")
def model():
    return ScriptedModel(draft=bees(3), critique=CLEAN)


@pytest.fixture(scope="module")
def http(model):
    with served(model=model, rounds=2, save=False) as server, server.http() as client:
        yield client


@pytest.fixture
def refused(http, model):
    def send(status, words, path=COMPLETIONS, method="POST", **request):
        before = len(model.prompts)
        response = http.request(method, path, **request)
        error = response.json()["error"]
        assert (response.status_code, set(error)) == (status, {"message", "type", "param", "code"})
        assert words in error["message"] and "\n" not in error["message"]
        assert len(model.prompts) == before
        assert http.get("/v1/models").status_code == 200

    return send


@pytest.mark.parametrize("given", ["", "Bearer", "Bearer wrong", f"Basic {TOKEN}", TOKEN, b"Bearer \xe9"])
@pytest.mark.parametrize("path", [COMPLETIONS, "/page/runs", "/page/runs/a/cancel", "/", "/elsewhere"])
def test_the_token_is_needed(refused, given, path):
    refused(401, "token", path, json=chat(), headers={"Authorization": given})


def test_only_the_pages_files_are_open_and_they_hold_no_token(http, refused):
    for path in ("/", "/static/main.js", "/static/receipt.css"):
        response = http.get(path, headers={"Authorization": ""})
        assert response.status_code == 200 and TOKEN not in response.text
        assert "default-src 'none'" in response.headers["content-security-policy"]
    for path in ("/v1/models", "/page/runs", "/page/setup", "/static/%2e%2e/guard.py"):
        refused(401, "token", path, "GET", headers={"Authorization": ""})


@pytest.mark.parametrize("host", ["example.test", "localhost.example.test", "127.0.0.1.example.test:80"])
def test_another_host_is_refused(refused, host):
    refused(403, "Host", "/", "GET", headers={"Host": host})


@pytest.mark.parametrize("origin", ["http://example.test", "null", "http://127.0.0.1:1"])
def test_another_origin_is_refused(refused, origin):
    refused(403, "origin", json=chat(), headers={"Origin": origin})


def test_a_tunnels_port_is_accepted(http):
    place = {"Host": "localhost:9000", "Origin": "http://localhost:9000"}
    assert http.post(COMPLETIONS, json=chat(), headers=place).status_code == 200


@pytest.mark.parametrize("path", [COMPLETIONS, "/page/runs"])
@pytest.mark.parametrize(
    "body",
    [b"", b"{", b"[]", b"\xff\xfe", b"[" * 100_000, b'{"a": "\\ud800"}', b'{"a": NaN}', b"9" * 100_000],
    ids=lambda body: repr(body[:12]),
)
def test_malformed_json(refused, path, body):
    refused(400, "JSON", path, content=body)


def test_an_oversized_body_whether_or_not_its_size_is_declared(refused):
    refused(413, "2 MB", content=b" " * (limits.MOST_BODY_BYTES + 1))
    refused(413, "2 MB", content=(b" " * 100_000 for _ in range(25)))
    refused(413, "200,000 characters", json=chat(model="redraft/code", redraft={"draft": "x = 1\n" * 40_000}))


def user(content):
    return {"messages": [{"role": "user", "content": content}]}


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"tools": [{"type": "function"}], "tool_choice": "required"}, "tool_choice is not supported"),
        ({"tool_choice": {"type": "function", "function": {"name": "f"}}}, "tool_choice is not supported"),
        ({"function_call": {"name": "f"}}, "function_call is not supported"),
        ({"n": 2}, "n is not supported"),
        ({"logprobs": True}, "logprobs is not supported"),
        ({"stop": [3]}, "stop"),
        ({"modalities": ["text", "audio"]}, "modalities is not supported"),
        (user([{"type": "image_url", "image_url": {"url": "data:,"}}]), "Only text parts"),
        (user(" "), "empty"),
        (user(3), "messages.0.content"),
        ({"messages": []}, "messages"),
        ({"messages": [{"role": "tool", "content": "3"}]}, "messages.0.role"),
        ({"messages": [{"role": "assistant", "tool_calls": [{}]}]}, "Tool calls"),
        ({"messages": [{"role": "system", "content": "Hi."}]}, "must end with the user's"),
        ({"temperature": 3}, "temperature"),
        ({"max_tokens": 0}, "max_tokens"),
        ({"stream": "yes"}, "stream"),
        ({"response_format": {"type": "json_schema"}}, "Give the schema"),
        ({"redraft": {"rounds": 3}}, "at most 2 rounds"),
        ({"redraft": {"require": "wrods=3"}, "stream": True}, "Unknown rule"),
        ({"redraft": {"require": ["json"] * 101}}, "at most 100"),
        ({"redraft": {"require": "json-schema=schema.json"}}, "cannot name a file"),
        ({"redraft": {"require": "Reg_Ex=(a{400}){400}"}}, "repeats too much"),
        ({"redraft": {"require": 'json-schema={"items": {"pattern": "a"}}'}}, "may not use pattern"),
        ({"redraft": {"prompts": {"writer": "{{ request.upper() }}"}}}, "not a valid template"),
        ({"redraft": {"prompts": {"writer": "{{ request }}" * 21}}}, "at most 20 times"),
        ({"redraft": {"draft": "Bees. " * 10**5, "prompts": {"critic": "{{ draft }}" * 4}}}, "at most 3"),
        ({"redraft": {"source": {"path": "notes.txt"}}}, "redraft.source"),
        ({"model": "redraft/code", "redraft": {"tests": "assert ("}, "stream": True}, "test"),
    ],
)
def test_what_cannot_be_done_is_a_400(refused, fields, words):
    refused(400, words, json=chat(**fields))


@pytest.mark.parametrize(
    "name",
    [
        "base_url",
        "api_key",
        "check_command",
        "test_command",
        "python",
        "unconfined",
        "judge_model",
        "budget_usd",
        "strategy",
    ],
)
def test_the_operators_options_are_not_a_clients(refused, name):
    refused(400, name, json=chat(**{name: "x"}))
    refused(400, name, json=chat(redraft={name: "x"}))
    refused(400, name, "/page/runs", json={"recipe": "text", "request": "Hi.", name: "x"})


def test_a_files_name_is_only_text(http, model, refused, tmp_path):
    file = tmp_path / "recipe.toml"
    file.write_text('description = "marmalade"')
    refused(404, "no model", json=chat(model=f"redraft/{file}"))
    refused(400, "no recipe", "/page/runs", json={"recipe": str(file), "request": "Hi."})
    material = dict.fromkeys(("draft", "source", "guide"), str(file))
    assert http.post(COMPLETIONS, json=chat(redraft=material)).status_code == 200
    assert str(file) in model.prompts[-1] and "marmalade" not in "".join(model.prompts)


def test_other_routes(refused):
    refused(404, "/v1/chat/completions", "/v1/embeddings", json={})
    refused(405, "POST /v1/chat/completions", method="GET")
    refused(404, "not in the journal", "/page/runs/abc", "GET")


def test_any_json_is_read_or_refused():
    chance = random.Random(8)
    names = ["type", "text", "role", "content", "draft", "require", "json_schema", "schema", "include_usage"]
    fields = ["model", "messages", "redraft", "response_format", "stream_options", "seed", "stop", "top_p"]

    def value(depth=3):
        leaf = chance.choice([None, True, -1, 10**30, 0.5, "", "user", "text", "json_schema"])
        if not depth:
            return leaf
        some = range(chance.randrange(4))
        mapping = {chance.choice(names): value(depth - 1) for _ in some}
        return chance.choice([leaf, [value(depth - 1) for _ in some], mapping])

    statuses = set()
    for _ in range(2000):
        try:
            read_chat(json.dumps(chat(**{chance.choice(fields): value()})).encode())
            statuses.add(200)
        except ApiError as refusal:
            statuses.add(refusal.status)
    assert statuses == {200, 400, 404}
