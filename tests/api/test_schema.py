"""`schema=`: a pydantic class as the reply's format and as a required check."""

import json
from collections.abc import Callable
from datetime import date

import pytest
from pydantic import BaseModel, Field, model_validator

import redraft
from redraft import Run, UsageError, steps
from redraft.testing import ScriptedModel
from tests.support.loopback import Loopback
from tests.support.script import CLEAN


class Line(BaseModel):
    item: str
    pence: int = Field(gt=0)


class Invoice(BaseModel):
    due: date
    lines: list[Line]
    total: int
    note: str = ""

    @model_validator(mode="after")
    def adds_up(self):
        if self.total != sum(line.pence for line in self.lines):
            raise ValueError("the total is not the sum of the lines")
        return self


REQUEST = "Make an invoice for tea and cake."
LINES = [{"item": "tea", "pence": 250}, {"item": "cake", "pence": 400}]
RIGHT = {"due": "2027-03-01", "lines": LINES, "total": 650}
WRONG = RIGHT | {"total": 600}


def mending():
    return ScriptedModel(draft=WRONG, critique=CLEAN, revise=RIGHT)


def test_a_validators_error_goes_to_the_reviser_and_the_result_is_an_instance():
    run = redraft.run(REQUEST, schema=Invoice, model=mending(), recipe="report")
    [revising] = [call.messages[-1].content for call in run.calls if call.step == "revise"]
    assert "the total is not the sum of the lines" in revising
    assert (run.verdict, run.tier, run.parsed) == ("better", "required", Invoice(**RIGHT))


@pytest.mark.parametrize("reply", [WRONG, "Tea and cake come to 650 pence.", [1, 2], "{"])
def test_with_no_valid_version_the_run_fails_its_check_and_nothing_is_parsed(reply):
    text = reply if isinstance(reply, str) else json.dumps(reply)
    run = redraft.run(REQUEST, schema=Invoice, model=ScriptedModel(draft=text, critique=CLEAN, revise=text))
    assert (run.passed, run.parsed, run.error) == (False, None, None)


def test_a_fenced_reply_is_read():
    model = ScriptedModel(draft=f"Here it is:\n\n```json\n{json.dumps(RIGHT)}\n```", critique=CLEAN)
    assert redraft.run(REQUEST, schema=Invoice, model=model).parsed == Invoice(**RIGHT)


def test_a_long_result_is_revised_whole():
    lines = [{"item": f"A pot of tea for table {number}.", "pence": 1} for number in range(600)]
    wrong, right = (json.dumps(RIGHT | {"lines": lines, "total": total}, indent=1) for total in (6, 600))
    model = ScriptedModel(draft=wrong, critique=CLEAN, revise=right)
    assert redraft.run(REQUEST, schema=Invoice, model=model).parsed.total == 600


def test_the_users_own_invalid_json_is_repaired():
    model = ScriptedModel(critique=CLEAN, revise=RIGHT)
    run = redraft.run(
        "Make this valid.", draft=json.dumps(RIGHT | {"note": None}), schema=Invoice, model=model
    )
    assert run.parsed == Invoice(**RIGHT)


class Counts(BaseModel):
    counts: dict[str, int]


@pytest.mark.parametrize(("schema", "reply"), [(Invoice, RIGHT), (Counts, {"counts": {"tea": 2}})])
def test_it_is_sent_as_the_format_and_is_strict_where_strict_mode_can_say_it(schema, reply):
    with Loopback(json.dumps(reply)) as server:
        run = redraft.run(REQUEST, schema=schema, model="any", base_url=server.url, strategy="single")
    sent = server.requests[0].body["response_format"]["json_schema"]
    assert run.parsed == schema(**reply) and "<note>" not in server.requests[0].prompt
    assert sent["strict"] == (schema is Invoice)
    if sent["strict"]:
        assert sent["schema"]["required"] == ["due", "lines", "total", "note"]
        assert sent["schema"]["$defs"]["Line"]["additionalProperties"] is False
    else:
        assert sent["schema"] == Counts.model_json_schema()


def test_it_carries_through_steps_follow_ups_batches_and_check():
    stepped = steps.revise(
        steps.draft(REQUEST, schema=Invoice, model=mending()), critique="Add.", model=mending()
    )
    assert stepped.parsed == Invoice(**RIGHT)
    noted = ScriptedModel(critique=CLEAN, revise=RIGHT | {"note": "Thank you."})
    assert redraft.follow_up(stepped, "Add a note of thanks.", model=noted).parsed.note == "Thank you."
    [batched] = redraft.batch([{"request": REQUEST}], schema=Invoice, model=mending())
    assert batched.parsed == Invoice(**RIGHT)
    assert not redraft.check(json.dumps(WRONG), schema=Invoice).passed


def test_a_stored_run_asks_for_its_class_again():
    run = redraft.run(REQUEST, schema=Invoice, model=mending(), strategy="single")
    stored = Run.model_validate_json(run.model_dump_json())
    with pytest.raises(ValueError, match="model_validate_json"):
        _ = stored.parsed
    with pytest.raises(UsageError, match="same schema="):
        redraft.follow_up(stored, "Again.", model=mending())
    assert steps.revise(stored, critique="Add.", schema=Invoice, model=mending()).parsed == Invoice(**RIGHT)


class Unwritable(BaseModel):
    action: Callable


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"schema": {"type": "object"}}, "subclass of pydantic.BaseModel"),
        ({"schema": Line(item="tea", pence=1)}, "subclass of pydantic.BaseModel"),
        ({"schema": Unwritable}, "has no JSON Schema"),
        ({"schema": Invoice, "recipe": "code"}, "recipe for prose"),
    ],
)
def test_a_schema_that_cannot_be_used_is_refused_before_any_call(options, cause):
    model = mending()
    with pytest.raises(UsageError, match=cause):
        redraft.run(REQUEST, model=model, **options)
    assert not model.prompts
