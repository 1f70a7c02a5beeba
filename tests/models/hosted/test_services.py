"""What particular services are documented or reported to do."""

import json

import pytest

import redraft
from redraft.loop.actions import schema
from tests.support.loopback import PROSE, Response, answer, error

LIST = schema.fields(maxItems=schema.list_of(schema.fields(notes=schema.list_of(schema.TEXT, 2, 1)), 3))
USED_UP = error(400, "Could not finish the message because max_tokens or model output limit was reached.")


def set_aside(wait):
    metadata = {"reason": "in_flight_budget_exhausted", "limit_source": "openrouter_in_flight_budget"}
    return error(402, "Insufficient credits for now", {"Retry-After": wait}, code=402, metadata=metadata)


def thinking(thought, field="reasoning_content", stream=False):
    choice = {"finish_reason": "stop", "delta" if stream else "message": {"content": "", field: thought}}
    return Response(events=[{"choices": [choice]}]) if stream else Response(body={"choices": [choice]})


async def test_credit_held_by_calls_in_progress_is_a_rate_limit(connect):
    fault = (await connect("openrouter")(set_aside("120"))).fault
    assert (fault.kind, fault.retry_after) == ("rate_limit", 120)


def test_a_batch_waits_for_credit_that_is_held(server):
    server.script.extend([set_aside("0")] * 4)
    runs = redraft.batch([{"request": "Bees."}] * 4, model="any", base_url=server.url, strategy="single")
    assert [run.text for run in runs] == [PROSE] * 4


@pytest.mark.parametrize(
    ("response", "kind"),
    [
        (error(403, "Budget limit exceeded (monthly limit). Contact your admin."), "credit"),
        (error(403, "No.", metadata={"limit_source": "openrouter_workspace_budget"}), "credit"),
        (error(400, "Spent 11 of 10.", type="budget_exceeded"), "credit"),
        (error(402, "Over the in-flight budget", metadata={"reason": "weight_exceeds_budget"}), "credit"),
        (error(403, "Forbidden"), "auth"),
    ],
)
async def test_a_spent_budget_is_no_bad_key(connect, response, kind):
    assert (await connect("openrouter")(response)).fault.kind == kind


async def test_a_used_up_output_limit_teaches_nothing_and_is_not_free(connect):
    ask = connect("openai:o3")
    reply = await ask(USED_UP, max_tokens=5)
    assert (reply.fault.kind, reply.usage) == ("limit", None)
    await ask("Fine.", max_tokens=500)
    assert ask.sent == {"max_completion_tokens": 500}


def test_an_output_limit_that_the_budget_set_is_a_spent_budget(server):
    server.script.extend([PROSE, USED_UP])
    run = redraft.run("Bees.", model="any", base_url=server.url, budget_tokens=3000)
    assert (run.stop_reason, run.error, run.text) == ("budget", None, PROSE)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("Something about max_tokens", "Unsupported parameter: max_completion_tokens"),
        ("Something about temperature", "temperature is required"),
        ("Something about the schema", "No."),
        ("Something about the system message", "No."),
    ],
)
async def test_a_change_that_is_refused_too_is_undone(ask, first, second):
    options = {"max_tokens": 500, "temperature": 0.5, "schema": LIST}
    assert (await ask(error(400, first), **options)).fault.kind == "adjusted"
    assert (await ask(error(400, second), **options)).fault.kind == "rejected"
    await ask("{}", **options)
    before, changed, after = (request.body for request in ask.server.requests)
    assert before == after != changed


async def test_a_change_that_has_worked_outlasts_a_rejection(ask):
    for response in (error(400, "Unsupported: temperature"), "Fine.", error(400, "No."), "Fine."):
        await ask(response, temperature=0.5)
    assert ask.sent == {}


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize("field", ["reasoning_content", "reasoning"])
async def test_json_in_place_of_reasoning_is_the_answer(ask, field, stream):
    response = thinking('\n{"a": 1}\n', field, stream)
    reply = await ask(response, schema=LIST, stream=stream)
    assert (reply.text, reply.fault) == ('{"a": 1}', None)
    assert (await ask(response, stream=stream)).text == ""


async def test_other_reasoning_is_no_answer_and_the_json_mode_steps_down(ask):
    mused = thinking('Perhaps {"problems": []}? No, wait.')
    replies = [await ask(mused, schema=LIST) for _ in range(3)]
    assert [(r.text, r.fault and r.fault.kind) for r in replies] == [("", "adjusted")] * 2 + [("", None)]
    assert ask.sent == {}


@pytest.mark.parametrize("name", ["anthropic:any", "openrouter:anthropic/claude-sonnet-5", "us.Claude-5"])
async def test_claude_is_sent_no_bounds(connect, name):
    ask = connect(name)
    await ask("{}", schema=LIST)
    notes = schema.fields(notes={"type": "array", "items": schema.TEXT})
    assert ask.server.requests[0].schema == schema.fields(maxItems={"type": "array", "items": notes})


def test_under_another_name_the_bounds_go_and_the_schema_stays(server):
    def strict(request):
        if "maxItems" in json.dumps(request.schema):
            return error(400, "output_format.schema: For 'array' type, property 'maxItems' is not supported")
        return answer(request)

    server.handler = strict
    run = redraft.run("Bees.", model="house-model", base_url=server.url)
    assert [call.fault.kind for call in run.calls if call.fault] == ["adjusted"]
    assert run.error is None and server.requests[2].schema
