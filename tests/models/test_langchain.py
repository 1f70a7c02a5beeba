import asyncio
import json
from typing import Any

import httpx2
import pytest
from langchain_core.exceptions import ContextOverflowError, ModelAuthenticationError, ModelRateLimitError
from langchain_core.language_models import BaseChatModel, FakeListChatModel
from langchain_core.messages import AIMessage
from langchain_core.output_parsers import StrOutputParser
from langchain_core.outputs import ChatGeneration, ChatResult
from langchain_nebius import ChatNebius
from langchain_openai import ChatOpenAI
from pydantic import SecretStr

import redraft
from redraft import ModelError, UsageError
from redraft.integrations.langgraph import build_graph
from tests.support.loopback import PROSE, Loopback, Response, chunk, error
from tests.support.script import CLEAN, FAULTY, REQUEST, bees

KEY = "nebius-0a1b2c3d4e5f6a7b"


def nebius(server, **settings):
    return ChatNebius(model="some/model", api_key=KEY, base_url=server.url, **settings)


class Canned(BaseChatModel):
    replies: list[Any]
    seen: list[Any]
    token: SecretStr = SecretStr("canned-9f8e7d6c5b4a")

    @property
    def _llm_type(self):
        return "canned"

    def _generate(self, messages, stop=None, run_manager=None, **keywords):
        self.seen.append(keywords | {"field": getattr(self, "num_predict", None)})
        if "seed" in keywords:
            raise TypeError("create() got an unexpected keyword argument 'seed'")
        reply = self.replies.pop(0)
        if isinstance(reply, Exception):
            raise reply
        message = AIMessage(reply) if isinstance(reply, str) else reply
        return ChatResult(generations=[ChatGeneration(message=message)])


class LikeOllama(Canned):
    num_predict: int | None = None


class AsyncOnly(Canned):
    def _generate(self, *args, **keywords):
        raise NotImplementedError

    async def _agenerate(self, messages, stop=None, run_manager=None, **keywords):
        return super()._generate(messages, **keywords)


def canned(*replies, kind=Canned):
    return kind(replies=list(replies), seen=[])


@pytest.fixture(params=["whole", "streamed"])
def run(request):
    async def streamed(**options):
        events = [event async for event in redraft.stream(REQUEST, **options)]
        done = events[-1].run
        assert "".join(event.text for event in events).startswith(done.calls[0].reply)
        return done

    if request.param == "streamed":
        return lambda **options: asyncio.run(streamed(**options))
    return lambda **options: redraft.run(REQUEST, **options)


@pytest.mark.parametrize("kind", [ChatNebius, ChatOpenAI])
def test_one_model_serves_run_after_run_and_every_token_is_counted(run, kind):
    with Loopback() as server:
        model = kind(model="some/model", api_key=KEY, base_url=server.url)
        runs = [run(model=model) for _ in range(3)]
    assert {(each.text, each.error) for each in runs} == {(PROSE, None)}
    assert sum(each.usage.calls for each in runs) == len(server.requests)
    assert sum(each.usage.input_tokens for each in runs) == server.input_tokens
    assert sum(each.usage.output_tokens for each in runs) == server.output_tokens
    assert server.requests[1].schema is not None
    assert runs[0].calls[0].model == "langchain:some/model"


def test_a_model_set_up_for_async_use_alone_serves_run_after_run(run):
    with Loopback() as server:
        model = nebius(server, http_async_client=httpx2.AsyncClient())
        assert [run(model=model, strategy="single").usage.calls for _ in range(2)] == [1, 1]


def test_a_chain_is_refused():
    with pytest.raises(UsageError, match="chat model itself"):
        redraft.run(REQUEST, model=canned() | StrOutputParser())


def test_in_a_graph_its_tokens_stream_as_messages_and_are_counted():
    with Loopback() as server:
        graph = build_graph(model=nebius(server), strategy="single")
        parts = list(graph.stream({"request": REQUEST}, stream_mode=["messages", "values"]))
    assert "".join(part[0].text for mode, part in parts if mode == "messages") == PROSE
    assert parts[-1][1]["run"]["usage"]["output_tokens"] == server.output_tokens > 0


def test_its_own_retries_are_off_so_that_each_try_is_on_the_record(run):
    with Loopback(error(429, "Slow down"), error(503, "Down")) as server:
        model = nebius(server, max_retries=4)
        result = run(model=model, strategy="single")
    assert [call.fault and call.fault.kind for call in result.calls] == ["rate_limit", "unavailable", None]
    assert model.client._client.max_retries == 4


@pytest.mark.parametrize(
    ("response", "kind"),
    [
        (error(401, f"Incorrect API key: {KEY}"), "auth"),
        (Response(status=402, body={"detail": "Budget spent"}), "credit"),
        (error(429, "No more", code="insufficient_quota"), "credit"),
        (error(400, "The maximum context length is 100 tokens"), "overflow"),
        (Response(status=404, body={"detail": "No such model"}), "rejected"),
    ],
)
def test_http_errors_are_faults_without_the_key(run, response, kind):
    with Loopback(response) as server, pytest.raises(ModelError) as raised:
        run(model=nebius(server))
    assert (raised.value.kind, len(server.requests)) == (kind, 1)
    assert KEY not in f"{raised.value}{raised.value.run.model_dump_json()}"


@pytest.mark.parametrize(
    "broken",
    [
        Response(bees(3), ending="drop"),
        Response(bees(3), ending="close"),
        Response(body={"error": {"message": "Upstream fell over", "code": 502}}),
        Response(body="<html><title>Gateway</title></html>"),
    ],
)
def test_a_broken_reply_is_asked_for_again(run, broken):
    with Loopback(broken) as server:
        result = run(model=nebius(server), strategy="single")
    assert (result.calls[0].fault.kind, result.text) == ("unavailable", PROSE)


def test_a_cut_off_revision_is_never_kept(run):
    with Loopback(bees(5), json.dumps(FAULTY), Response(bees(2), finish="length")) as server:
        result = run(model=nebius(server), require="words=..30", rounds=1)
    assert result.text == bees(5)
    assert "cut off" in result.versions[1].unusable


async def test_a_streamed_refusal():
    refusal = {"choices": [{"index": 0, "delta": {"role": "assistant", "refusal": "I will not."}}]}
    response = Response(events=[refusal, chunk(finish="stop")])
    with Loopback(response) as server, pytest.raises(ModelError) as raised:
        [event async for event in redraft.stream(REQUEST, model=nebius(server))]
    assert raised.value.kind == "refused"


def test_a_budget_lowers_the_output_limit_but_never_raises_the_models_own():
    with Loopback() as server:
        for model in (nebius(server), nebius(server, max_tokens=90), nebius(server).bind(max_tokens=80)):
            redraft.run(REQUEST, model=model, strategy="single", budget_tokens=1000)
    limits = [request.body["max_tokens"] for request in server.requests]
    assert 90 < limits[0] < 1000
    assert limits[1:] == [90, 80]


def test_a_limit_that_is_a_field_is_set_on_a_copy():
    model = canned(PROSE, kind=LikeOllama)
    redraft.run(REQUEST, model=model.with_config(tags=["mine"]), strategy="single", max_tokens=70)
    assert (model.seen, model.num_predict) == ([{"field": 70}], None)


def test_a_setting_that_the_model_lacks_is_dropped_with_a_warning():
    result = redraft.run(REQUEST, model=canned(PROSE), strategy="single", seed=1)
    assert result.text == PROSE
    assert "seed" in result.warnings[0]


@pytest.mark.parametrize(
    ("fields", "finish"),
    [
        ({"response_metadata": {"stop_reason": "max_tokens"}}, "length"),
        ({"response_metadata": {"finish_reason": "MAX_TOKENS"}}, "length"),
        ({"response_metadata": {"done_reason": "length"}}, "length"),
        ({"response_metadata": {"incomplete_details": {"reason": "max_output_tokens"}}}, "length"),
        ({"response_metadata": {"stop_reason": "refusal"}}, "refusal"),
        ({"response_metadata": {"finish_reason": "SAFETY"}}, "refusal"),
        ({"additional_kwargs": {"refusal": "No."}}, "refusal"),
        ({"content": [{"type": "refusal", "refusal": "No."}]}, "refusal"),
        ({"response_metadata": {"stop_reason": "end_turn"}}, "stop"),
    ],
)
def test_each_providers_way_of_ending(run, fields, finish):
    model = canned(bees(5), json.dumps(FAULTY), AIMessage(**{"content": bees(2)} | fields))
    result = run(model=model, require="words=..30", rounds=1)
    assert result.calls[2].finish == finish
    assert result.text == bees(2 if finish == "stop" else 5)


@pytest.mark.parametrize("kind", [Canned, AsyncOnly])
def test_content_blocks_and_usage_metadata(run, kind):
    blocks = [{"type": "thinking", "thinking": "Hm."}, {"type": "text", "text": PROSE}]
    details = {"input_token_details": {"cache_read": 4}, "output_token_details": {"reasoning": 3}}
    usage = {"input_tokens": 50, "output_tokens": 20, "total_tokens": 70, **details}
    result = run(model=canned(AIMessage(blocks, usage_metadata=usage), kind=kind), strategy="single")
    used = result.usage
    assert result.text == PROSE
    assert (used.input_tokens, used.output_tokens, used.cached_tokens, used.reasoning_tokens) == (
        50,
        20,
        4,
        3,
    )


@pytest.mark.parametrize(
    ("raised", "kind"),
    [
        (ModelRateLimitError("Slow down"), "rate_limit"),
        (ConnectionResetError("Reset"), "unavailable"),
        (ModelAuthenticationError("canned-9f8e7d6c5b4a is wrong"), "auth"),
        (ContextOverflowError("Too much"), "overflow"),
        (RuntimeError("A bug\nwith canned-9f8e7d6c5b4a"), "rejected"),
    ],
)
def test_exceptions_are_faults_and_the_draft_survives(run, raised, kind):
    result = run(model=canned(PROSE, raised, json.dumps(CLEAN)))
    assert (result.text, result.calls[1].fault.kind) == (PROSE, kind)
    assert "9f8e7d6c5b4a" not in result.model_dump_json()


def test_a_model_with_state_and_no_usage(run):
    result = run(model=FakeListChatModel(responses=[PROSE, json.dumps(CLEAN)]), temperature=0.3)
    assert (result.stop_reason, result.usage.calls, result.usage.input_tokens) == ("nothing_to_fix", 2, None)


def test_it_can_be_the_critic_of_a_check():
    assert redraft.check(PROSE, critic_model=canned(json.dumps(FAULTY))).critique.summary == FAULTY["summary"]
