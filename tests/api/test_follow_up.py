"""A follow-up starts from the result, and is held to what the first run was."""

import json
import shutil
from pathlib import Path

import pytest

import redraft
from redraft import ModelError, UsageError
from redraft.api.follow_up import session_after
from redraft.core.record import progressed
from redraft.core.task import Reading
from redraft.frontends.cli import status_of
from redraft.runs.journal import Journal
from redraft.testing import ScriptedModel
from tests.support.loopback import Loopback
from tests.support.script import CLEAN, FAULTY, bees, fenced

FIRST = "Explain how honey bees find flowers, in at most 30 words."
WARM = bees(2).replace("A scout", "A happy scout")


def first(request=FIRST, **options):
    return redraft.run(request, model=ScriptedModel(draft=bees(2), critique=CLEAN), **options)


def reviser(text):
    return ScriptedModel(critique=FAULTY, revise=text, draft=text)


def requirements(parent, request, **options):
    return session_after(parent, request, {"model": ScriptedModel(), **options}).run.brief.requirements


def test_the_result_is_the_draft_and_the_bill_shows_both():
    parent, model = first(source=bees(8)), reviser(WARM)
    run = redraft.follow_up(parent, "Now make it warmer.", model=model, rounds=1)
    assert (run.versions[0].text, run.text, run.parent) == (parent.text, WARM, parent.id)
    assert run.task.sources == parent.task.sources and FIRST in model.prompts[0]
    assert run.earlier_usage == parent.usage and f"run {parent.id}" in run._repr_html_()
    third = redraft.follow_up(run, "Warmer still.", model=reviser(WARM), rounds=1)
    assert third.earlier_usage.calls == parent.usage.calls + run.usage.calls
    assert third.brief.max_words == 30 and redraft.Run.model_validate_json(third.model_dump_json()) == third


@pytest.mark.parametrize("options", [{}, {"request": "Explain bees.", "require": "words=..30"}])
def test_a_follow_up_that_breaks_the_first_word_limit_is_rejected(options):
    run = redraft.follow_up(first(**options), "Now make it warmer.", model=reviser(bees(4)), rounds=1)
    assert (run.text, run.versions[1].decision.verdict) == (bees(2), "worse")


@pytest.mark.parametrize("options", [{}, {"request": "Explain bees.", "require": "words=..30"}])
@pytest.mark.parametrize(
    ("asked", "rule"),
    [
        ("Use at most 80 words.", "Use at most 80 words."),
        ("Use at least 100 words.", "Use at least 100 words."),
        ("Use at least 28 words.", "Use 28 to 30 words."),
    ],
)
def test_a_new_limit_replaces_only_what_it_must(options, asked, rule):
    assert requirements(first(**options), asked) == (rule,)


def test_a_limit_that_a_model_read_in_the_first_request_holds_too():
    read = Reading(quote="höchstens 30 Wörter", unit="words", bound="at most", numbers=(30,))
    parent = progressed(first("Erkläre Bienen."), readings=(read,))
    assert requirements(parent, "Wärmer, bitte.") == ("Use at most 30 words.",)


def test_a_rule_that_was_replaced_does_not_come_back():
    second = redraft.follow_up(first(), "Use at least 100 words.", model=reviser(bees(4)), rounds=1)
    assert requirements(second, "Use at least 20 words.") == ("Use at least 20 words.",)


def test_keywords_replace_what_was_carried():
    parent = first(source=bees(8), require=["include=scent", "avoid=wasp"])
    session = session_after(
        parent, "Again.", {"model": reviser(""), "source": "New.", "require": "avoid=scent"}
    )
    assert [source.text for source in session.run.task.sources] == ["New."]
    assert session.run.task.require == ("avoid=wasp", "avoid=scent")
    assert len(requirements(parent, "Again.", infer=False)) == 2


def test_the_tests_and_examples_of_code_carry_over():
    model = ScriptedModel(draft=fenced("def double(n):\n    return 2 * n"))
    tests = "from solution import double\nassert double(0) == 0"
    parent = redraft.run("Write double(n). double(4) == 8", tests=tests, model=model, strategy="single")
    run = redraft.follow_up(
        parent, "Tidy it.", model=reviser(fenced("def double(n):\n    return n")), rounds=1
    )
    assert (run.text, run.task.tests) == (parent.text, parent.task.tests)
    assert "double(4)" in run.versions[1].decision.reason


def test_a_failed_run_is_followed_from_its_draft_or_refused_with_the_cause():
    refused = ModelError("The key was refused.", "auth")
    with pytest.raises(ModelError) as raised:
        redraft.run(FIRST, model=ScriptedModel(draft=refused))
    with pytest.raises(UsageError, match=r"before there was a draft \(The key was refused\).*runs resume"):
        redraft.follow_up(raised.value.run, "Warmer.", model=reviser(WARM))
    parent = redraft.run(FIRST, model=ScriptedModel(draft=bees(2), critique=refused))
    run = redraft.follow_up(parent, "Warmer.", model=reviser(WARM), rounds=1)
    assert run.text == WARM and "had not finished" in run.warnings[0]


@pytest.mark.parametrize(
    ("asked", "options", "message"),
    [(" ", {}, "follow-up is empty"), ("Warmer.", {"draft": "Mine."}, "Leave the draft out")],
)
def test_bad_input_is_named(asked, options, message):
    with pytest.raises(UsageError, match=message):
        redraft.follow_up(first(), asked, model=reviser(WARM), **options)


def test_python_checks_are_not_dropped_in_silence():
    with pytest.raises(UsageError, match="passing checks= again"):
        redraft.follow_up(first(checks=lambda text: True), "Warmer.", model=reviser(WARM))


@pytest.mark.parametrize(
    "command", [["continue", "{}", "Warmer."], ["compare", "aa1", "{}"], ["choose", "{}"]]
)
@pytest.mark.parametrize(
    ("run_id", "message"), [("zz", "There is no run 'zz'"), ("aa", "Several runs start")]
)
def test_an_unknown_or_ambiguous_id(command, run_id, message, capsys):
    with Journal() as journal:
        for name in ("aa1", "aa2"):
            journal.save(first()._with(id=name))
    assert status_of(["runs", *(word.format(run_id) for word in command)]) == 2
    assert message in capsys.readouterr().err


def test_in_place_needs_the_file_to_hold_the_earlier_result(capsys):
    note = Path("note.md")
    note.write_text(bees(2))
    parent = redraft.run("Warm it up.", draft=note, model=reviser(WARM), rounds=1, save=True)
    with Loopback(json.dumps(FAULTY), WARM.replace("happy", "merry")) as model:
        command = [
            "runs",
            "continue",
            parent.id,
            "Again.",
            "--in-place",
            "--no-judge",
            "--model=m",
            f"--base-url={model.url}",
        ]
        assert status_of(command) == 2 and f"resume {parent.id} --in-place" in capsys.readouterr().err
        assert status_of(["runs", "resume", parent.id, "--in-place"]) == status_of(command) == 0
    assert "A merry scout" in note.read_text()


def test_runs_of_the_release_are_continued_and_compared(tmp_path, monkeypatch, capsys):
    shutil.copy(Path(__file__).parents[1] / "released/format-1/journal.sqlite3", tmp_path)
    monkeypatch.setenv("REDRAFT_HOME", str(tmp_path))
    for name in ("prose", "code"):
        with Journal() as journal, Loopback() as model:
            parent = journal.load(name)
            status_of(
                [
                    "runs",
                    "continue",
                    name,
                    "Tidy it.",
                    "--json",
                    "--rounds=1",
                    "--model=m",
                    f"--base-url={model.url}",
                ]
            )
        run = json.loads(capsys.readouterr().out)
        assert (run["parent"], run["versions"][0]["text"], run["error"]) == (parent.id, parent.text, None)
        assert status_of(["runs", "compare", name, run["id"]]) == 0
        assert "the first run's result" in " ".join(capsys.readouterr().out.split())


def test_comparing_shows_what_an_edited_prompt_did(capsys):
    plain = first(save=True)
    model = ScriptedModel(
        draft=bees(2), critique=FAULTY, revise=WARM, judge=[{"winner": "B"}, {"winner": "A"}]
    )
    critic = plain.task.recipe.prompts["critic"] + " Be harsh."
    harsh = redraft.run(FIRST, model=model, prompts={"critic": critic}, rounds=1, save=True)
    assert status_of(["runs", "compare", plain.id, harsh.id]) == 0
    shown = " ".join(capsys.readouterr().out.split())
    for words in (
        "Critic's prompt",
        "{+Be harsh.+}",
        "Rounds 3 1",
        "Revisions kept 0 of 0 1 of 1",
        "{+happy+}",
    ):
        assert words in shown
    assert "Writer's prompt" not in shown and "Request" not in shown


def refusing():
    def refuse(_):
        raise ModelError("The key was refused.", "auth")

    return ScriptedModel(critique=refuse, revise=refuse)


@pytest.mark.parametrize(
    ("asked", "options"), [("Cut it to at most 5 words.", {}), ("Cut it.", {"require": "words=..5"})]
)
def test_the_limits_of_a_follow_up_that_failed_do_not_bind_the_next(asked, options):
    failed = redraft.follow_up(first(), asked, model=refusing(), **options)
    assert failed.error and failed.brief.max_words == 5
    model = reviser(WARM)
    run = redraft.follow_up(failed, "Now make it warmer.", model=model, rounds=1)
    assert (run.brief.max_words, run.text) == (30, WARM)
    assert asked not in model.prompts[0]


def test_a_first_request_that_failed_leaves_its_rules_but_not_its_words():
    failed = redraft.run("Use at most 5 words.", draft=bees(2), require="avoid=wasp", model=refusing())
    held = " ".join(requirements(failed, "Now make it warmer."))
    assert "wasp" in held and "5 words" not in held


def test_a_follow_ups_prompt_and_check_agree_on_an_earlier_limit():
    model = ScriptedModel(critique=FAULTY, revise=bees(2), meaning={"done": ["firmer and shorter"]})
    first = redraft.run("Make this firmer and shorter.", draft=bees(6), model=model)
    limit = first.versions[0].words
    assert (
        first.verdict == "better" and f"shorter than the draft, which has {limit} words" in model.prompts[1]
    )
    model = ScriptedModel(critique=FAULTY, revise=bees(3))
    second = redraft.follow_up(first, "Add a word on the angle.", model=model)
    assert second.brief.requirements == (f"Use at most {limit} words.",)
    assert second.text == bees(3) and "longer than the draft" not in model.prompts[1]


def test_a_recipes_defaults_hold_for_a_follow_up_until_it_has_other_wishes():
    report = f"{bees(2)}\n\n{bees(2, 2)}"
    first = redraft.run(
        "How bees find flowers", recipe="report", model=ScriptedModel(draft=report, critique=CLEAN)
    )
    model = ScriptedModel(critique=FAULTY, revise=bees(4))
    warmer = redraft.follow_up(first, "Make it warmer.", model=model)
    assert warmer.text == report and "2 to 3 paragraphs" in model.prompts[0]
    assert redraft.follow_up(first, "Make it one paragraph.", model=model).text == bees(4)
