"""Following up over the API, and what the page's routes make of runs and of pasted code."""

import json

import pytest

import redraft
from redraft.frontends.server.page_form import hint_for, read_form
from redraft.frontends.server.page_view import changes_of, page_terms, view_of
from redraft.report import html
from redraft.report.layout.growth_chart import growth_charts
from redraft.report.layout.run import run_receipt
from redraft.report.layout.two_runs import two_runs_receipt
from redraft.testing import ScriptedModel
from tests.report import samples
from tests.report.markup import Parsed
from tests.report.samples import finding, revision, run_of, version
from tests.support.script import CLEAN, FAULTY, bees
from tests.support.served import served

CODE = "def double(n):\n    return 2 * n\n"
TESTS = "def test_double():\n    assert double(2) == 4\n"
SCRIPT = "function double(n) {\n  return 2 * n;\n}\n"


def form(**fields):
    return json.dumps({"recipe": "code", **fields}).encode()


@pytest.mark.parametrize("save", [True, False])
def test_the_chat_endpoint_follows_up_when_given_the_parents_id(save):
    model = ScriptedModel(draft=bees(2), critique=[CLEAN, FAULTY], revise=bees(5))
    with served(model=model, save=save) as server:
        first = server.post(request="Explain bees in at most 30 words.").json()
        second = server.post(
            request="Now make it warmer.", redraft={"parent": first["id"], "rounds": 1}
        ).json()
        unknown = server.post(redraft={"parent": "zzz"})
    receipt = second["redraft"]
    assert (receipt["parent"], receipt["earlier_usage"]) == (
        first["redraft"]["id"],
        first["redraft"]["usage"],
    )
    assert second["choices"][0]["message"]["content"] == bees(2)
    assert receipt["versions"][1]["decision"]["verdict"] == "worse"
    assert (unknown.status_code, unknown.json()["error"]["code"]) == (404, "run_not_found")


def test_a_saved_runs_own_command_is_not_run_for_a_client(tmp_path):
    model, mark = ScriptedModel(draft=bees(2), critique=CLEAN), tmp_path / "ran"
    run = redraft.run("Explain bees.", model=model, check_command=f"touch {mark} {{file}}", save=True)
    mark.unlink()
    with served(model=model) as server, server.http() as http:
        answers = (
            server.post(redraft={"parent": run.id}),
            http.post(f"/page/runs/{run.id}/choice", json={"taken": []}),
        )
    assert all(answer.status_code == 400 and "in a terminal" in answer.text for answer in answers)
    assert not mark.exists()


@pytest.mark.parametrize(
    ("draft", "text", "language"),
    [
        (f"```python\n{CODE}```\n", CODE, "python"),
        (f"```\n{CODE}```", CODE, "python"),
        (f"```js\n{SCRIPT}```", SCRIPT, "javascript"),
        (SCRIPT, SCRIPT, "javascript"),
        ("```rust\nfn main() {}\n```", "fn main() {}\n", "rust"),
        ("def broken(:\n", "def broken(:\n", "python"),
    ],
)
def test_pasted_code_loses_its_fence_and_keeps_its_language(draft, text, language):
    task = read_form(form(draft=draft)).task()
    assert (task.draft.text, task.language) == (text, language)


@pytest.mark.parametrize("request_", [f"Speed this up:\n\n{CODE}", f"Speed this up:\n```python\n{CODE}```"])
def test_code_in_the_request_is_offered_as_the_draft(request_):
    fields = hint_for(form(request=request_, recipe="report"))["fields"]
    task = read_form(form(**fields)).task()
    assert (task.request, task.draft.text, task.language) == ("Speed this up:", CODE, "python")


def test_tests_pasted_with_the_code_are_offered_as_tests_that_run():
    fields = hint_for(form(draft=f"import pytest\n\n{CODE}\n{TESTS}\nassert double(0) == 0\n"))["fields"]
    assert fields["draft"] == CODE
    assert redraft.check(CODE, tests=fields["tests"]).passed
    assert not redraft.check(CODE.replace("2 * n", "n"), tests=fields["tests"]).passed


@pytest.mark.parametrize(
    ("fields", "meant"),
    [
        ({"recipe": "report", "draft": CODE}, {"recipe": "code"}),
        ({"recipe": "report", "draft": SCRIPT}, {"recipe": "code"}),
        ({"recipe": "text", "draft": f"How to double a number:\n\n```python\n{CODE}```\n"}, None),
        ({"recipe": "text", "draft": "Hello"}, None),
        ({"recipe": "text", "request": "Write on this:\nimport duties rose in May."}, None),
        ({"request": 'Complete this:\n\ndef double(n):\n    """Twice n."""\n'}, None),
        ({"draft": CODE}, None),
    ],
)
def test_only_code_in_the_wrong_place_gets_a_hint(fields, meant):
    assert (hint_for(form(**fields)) or {}).get("fields") == meant


def test_the_page_speaks_of_its_fields_and_leaves_the_users_words_alone():
    run = redraft.run("Explain it.", model=ScriptedModel(draft=f"{bees(2)} Pass --source.", critique=CLEAN))
    panels = {name: Parsed(markup).text for name, markup in view_of(run)["panels"].items()}
    assert "no source was given" in panels["evidence"] and "Pass --source." in panels["text"]
    assert page_terms("Raise --max-tokens.") == "Raise --max-tokens (an option of redraft serve)."


def test_a_receipt_leaves_out_what_is_said_to_the_reviser():
    model = ScriptedModel(draft=bees(4), critique=FAULTY, revise=bees(3) + " It cost $9 million.")
    run = redraft.run("Explain bees in at most 20 words.", source=bees(8), model=model, rounds=1)
    shown = Parsed(html.page(run_receipt(run))).text
    assert "the limit is 20" in shown and "$9 million" in shown and "cut at least" in "".join(model.prompts)
    assert "cut at least" not in shown and "leave it out" not in shown


def test_the_plot_marks_rejected_versions():
    timed = finding("speed", tier="measured", curve=((1, 1e-6), (10, 1e-5)))
    turned_down = samples.code_run().versions[2].decision
    run = run_of(version("a", timed), revision("b", timed, decision=turned_down))
    assert [(line.name, line.rejected) for line in growth_charts(run)[0].lines][1] == (
        "Round 1 (rejected)",
        True,
    )


@pytest.mark.parametrize("text", ["2*3*4", "See __init__.py now.", r"In C:\Users\_me\*.txt and \\host\a_b."])
def test_markdown_eats_no_sum_name_or_path(text):
    shown = view_of(run_of(version(f"{text}\n\nIt is *so* **easy**.")))["panels"]["text"]
    assert text in Parsed(shown).text and "<em" in shown and "<strong" in shown


@pytest.mark.parametrize("language", [None, "python"])
def test_no_text_becomes_an_element_of_the_page(language):
    run = samples.hostile_run(language)
    pieces = [*view_of(run)["panels"].values(), *(change["html"] for change in changes_of(run, None))]
    parsed = Parsed("".join([*pieces, html.fragment(two_runs_receipt(run, samples.prose_run()))]))
    assert not {"script", "img", "iframe", "a"} & set(parsed.tags) and "onerror" not in parsed.attributes
