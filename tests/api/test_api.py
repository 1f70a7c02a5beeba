import asyncio
import sys
from contextlib import aclosing
from pathlib import Path

import pytest

import redraft
from redraft import UsageError, steps
from redraft.brief.request.code.language import language_of
from redraft.core.calls import Reply, Usage
from redraft.runs.journal import Journal
from redraft.testing import ScriptedModel
from tests.support.script import CLEAN, FAULTY, REQUEST, bees, prefers, steps_of


def improving():
    return ScriptedModel(draft=bees(4), critique=[FAULTY, CLEAN], revise=bees(2))


def test_every_public_name_loads():
    assert all(getattr(redraft, name) for name in dir(redraft))


async def test_run_works_inside_a_running_loop():
    assert redraft.run(REQUEST, model=improving(), require="words=..30").text == bees(2)


async def test_stream_gives_text_as_it_is_written_and_ends_with_the_run():
    events = [event async for event in redraft.stream(REQUEST, model=improving(), require="words=..30")]
    assert (events[0].kind, events[-1].kind, events[-1].run.text) == ("start", "done", bees(2))
    assert "".join(e.text for e in events if e.step and e.step.kind == "draft") == bees(4)


async def test_leaving_a_stream_cancels_the_run_and_saves_it_as_interrupted():
    class Hanging(ScriptedModel):
        async def complete(self, request, on_text):
            return await (super().complete(request, on_text) if request.step == "draft" else asyncio.Future())

    async with aclosing(redraft.stream(REQUEST, model=Hanging(draft=bees(2)), save=True)) as events:
        async for event in events:
            if event.kind == "call" and event.step.kind == "critique":
                break
    with Journal() as journal:
        stored = journal.load(event.run.id)
    assert (stored.stop_reason, stored.text, stored.calls[-1].status) == (
        "interrupted",
        bees(2),
        "interrupted",
    )


def test_python_saves_only_when_asked():
    redraft.run(REQUEST, model=improving(), strategy="single")
    with Journal() as journal:
        assert journal.list() == ()
        run = redraft.run(REQUEST, model=improving(), strategy="single", save=True)
        assert journal.load(run.id) == run


def test_each_role_may_have_its_own_model_and_prompt():
    writer, critic = ScriptedModel(draft=bees(4), revise=bees(2)), ScriptedModel(critique=CLEAN)
    prompts = {"critic": "Be harsh about {{ request }} {not a variable}"}
    redraft.run(REQUEST, model=writer, critic_model=critic, prompts=prompts, require="words=..30", rounds=1)
    assert len(writer.prompts) == 2 and "harsh" not in "".join(writer.prompts)
    assert f"Be harsh about {REQUEST} {{not a variable}}" in critic.prompts[0]


def test_a_request_is_never_a_template():
    model = improving()
    redraft.run("Explain {{ 7 * 7 }} and {% raw %}.", recipe="code", model=model, strategy="single")
    assert "{{ 7 * 7 }}" in model.prompts[0]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"round": 2}, "Did you mean 'rounds'"),
        ({"rounds": -1}, "--rounds is -1"),
        ({"rounds": True}, "whole number"),
        ({"budget_usd": float("nan")}, "--budget-usd is nan"),
        ({"strategy": "bestof"}, "Did you mean 'best-of'"),
        ({"recipe": "reprot"}, "Did you mean 'report'"),
        ({"prompts": {"editor": "Hm."}}, "prompts.editor is not a role"),
        ({"prompts": {"critic": "{{ topic }}"}}, "prompts.critic .* 'topic' is undefined"),
        ({"prompts": {"critic": "{{ 'x' * 10**10 }}"}}, "only variables"),
        ({"checks": ["words=5"]}, "require="),
        ({"source": b"bytes"}, r"text \(str\) or a file \(Path\)"),
        ({"source": Path("missing.txt")}, "missing.txt does not exist"),
        ({"recipe": "report", "tests": "assert True"}, "Use the code recipe"),
        ({"recipe": "code", "function": "f"}, "--draft"),
    ],
)
def test_bad_options_are_refused_before_any_call(options, message):
    model = improving()
    with pytest.raises(UsageError, match=message):
        redraft.run(REQUEST, model=model, **options)
    assert model.prompts == []


def test_check_and_compare_need_no_model_and_ignore_a_recipes_defaults():
    assert redraft.check(bees(2), recipe="report").passed
    assert not redraft.check(bees(4), require="words=..30").passed
    result = redraft.compare(bees(4), bees(2), require="words=..30")
    assert (result.verdict, result.tier, result.usage.calls) == ("better", "required", 0)
    assert redraft.compare(bees(2), bees(3), request="Make it longer.").verdict == "same"
    assert redraft.compare(bees(2), "").verdict == "worse"


def test_check_may_add_a_critique_and_compare_a_judge():
    assert redraft.check(bees(2), critic_model=ScriptedModel(critique=FAULTY)).critique.problems
    result = redraft.compare(bees(2), bees(3), judge_model=ScriptedModel(judge=prefers("angle")))
    assert (result.verdict, result.tier, result.usage.calls) == ("better", "opinion", 3)


def test_a_schema_is_read_from_its_file(tmp_path):
    (tmp_path / "s.json").write_text('{"required": ["a"]}', encoding="utf-16")
    assert redraft.check('{"a": 1}', require=f"json-schema={tmp_path / 's.json'}").passed
    assert not redraft.check('{"b": 1}', require=f"json-schema={tmp_path / 's.json'}").passed


@pytest.mark.parametrize("placeholder", ["{file}", '"{file}"'])
def test_a_check_command_gets_the_version_as_a_file_whatever_its_name(tmp_path, placeholder):
    file = tmp_path / "a b; touch planted.md"
    file.write_text("$(touch planted.md) bees")
    command = f"{sys.executable} -c 'import sys; sys.exit(open(sys.argv[1]).read())' {placeholder}"
    finding = redraft.check(file, check_command=command).findings[-1]
    assert (finding.status, finding.detail) == ("fail", "exit status 1: $(touch planted.md) bees")
    assert not Path("planted.md").exists()


def test_a_check_command_that_passes_hangs_or_is_missing(monkeypatch):
    monkeypatch.setattr("redraft.runs.checks.custom.COMMAND_SECONDS", 2)
    findings = redraft.check("bees", check_command=["grep -q bees", "sleep 60", "no-such-program"]).findings
    assert [finding.status for finding in findings[-3:]] == ["pass", "fail", "unknown"]


@pytest.mark.parametrize(
    ("request_", "name", "language"),
    [
        ("Write a JavaScript function that sorts.", "", "javascript"),
        ("Implement binary search in Go", "", "go"),
        ("Write a function in C++ that adds.", "", "cpp"),
        ("Fix it.", "main.rs", "rust"),
        ("Write a function that escapes a SQL query.", "", "python"),
        ("Write a function to count the stones in a game of Go.", "", "python"),
        ("Port this Java function to Python.", "", "python"),
    ],
)
def test_the_language_is_python_unless_another_is_plainly_meant(request_, name, language):
    assert language_of(request_, name, tested=False) == language


def test_the_steps_one_at_a_time():
    scores = {name: {"justification": "So.", "score": 6} for name in ("relevance", "accuracy", "clarity")}
    model = ScriptedModel([bees(4), FAULTY, bees(2), scores, scores])
    drafted = steps.draft(REQUEST, model=model, require="words=..30")
    assert (drafted.text, drafted.passed) == (bees(4), False)
    reviewed = steps.critique(drafted, model=model)
    assert reviewed.versions[0].critique.summary == FAULTY["summary"] and drafted.versions[0].critique is None
    scored = steps.score(steps.revise(reviewed, model=model), model=model)
    assert (scored.text, scored.verdict) == (bees(2), "better")
    assert steps_of(scored) == ["draft", "critique", "revise", "score", "score"]


def test_a_step_takes_your_own_critique_or_prompt():
    model = improving()
    drafted = steps.draft(REQUEST, model=model, require="words=..30")
    run = steps.revise(drafted, critique="Drop the angle.", prompts={"reviser": "Be terse."}, model=model)
    assert steps_of(run) == ["draft", "revise"]
    assert "Drop the angle." in model.prompts[-1] and "Be terse." in model.prompts[-1]
    with pytest.raises(UsageError, match="model="):
        steps.critique(drafted)


def test_check_does_not_count_a_text_as_faithful_to_itself():
    text = "See [the notes](https://example.com) from 2020."
    assert redraft.check(text).findings == ()
    assert [finding.check for finding in redraft.check(text, source="Notes.").findings] == ["grounding"]


def test_check_gives_the_questions_that_the_critic_answered():
    critic = ScriptedModel(critique={"summary": "Dense.", "problems": [], "checklist": [False]})
    result = redraft.check(
        "Sleep consolidates.", request="Write a note for new parents.", critic_model=critic
    )
    assert (len(result.checklist), result.critique.checklist) == (1, (False,))


def test_a_check_that_exits_does_not_cost_the_draft():
    def exits(text):
        raise SystemExit(1)

    run = redraft.run("Say hello.", checks=exits, strategy="single", model=ScriptedModel(draft="Hello."))
    assert (run.text, run.versions[0].findings[0].status) == ("Hello.", "unknown")


def test_an_old_copy_is_compared_in_its_package_with_a_folder_of_tests(tmp_path):
    files = {
        "old.py": "from .rates import VAT\n\ndef gross(net):\n    return net * VAT\n",
        "app/shop/__init__.py": "",
        "app/shop/rates.py": "VAT = 0.25\n",
        "app/shop/price.py": "from .rates import VAT\n\ndef gross(net):\n    return net * (1 + VAT)\n",
        "app/tests/test_price.py": "from shop.price import gross\ndef test_it():\n    assert gross(4) == 5\n",
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    old, new = tmp_path / "old.py", tmp_path / "app/shop/price.py"
    assert redraft.compare(old, new).before.passed
    assert redraft.compare(old, new, tests=tmp_path / "app/tests").verdict == "better"
    with pytest.raises(UsageError, match="holds no test_"):
        redraft.check(new, tests=tmp_path / "app/shop")


@pytest.mark.parametrize(("cost", "words"), [(1.54e-05, "$0.000015"), (2e-08, "under $0.000001")])
def test_an_error_before_the_draft_gives_its_cost_as_a_receipt_would(cost, words):
    cut_off = Reply("", "length", Usage(input_tokens=30, output_tokens=5, cost=cost))
    with pytest.raises(redraft.ModelError) as caught:
        redraft.run(REQUEST, model=ScriptedModel(draft=cut_off))
    assert str(caught.value).endswith(f"Spent so far: 35 tokens, {words}.")
