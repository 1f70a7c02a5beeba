import pytest

import redraft
from redraft import UsageError
from redraft.core.profile import Profile
from redraft.loop import recipes
from redraft.testing import ScriptedModel
from tests.support.script import FAULTY, REQUEST, bees


@pytest.mark.parametrize("name", recipes.BUILT_IN)
@pytest.mark.parametrize(("encoding", "end"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n")])
def test_a_copy_of_a_built_in_recipe_is_the_same_recipe(tmp_path, name, encoding, end):
    path = tmp_path / f"{name}.toml"
    path.write_text(recipes.toml_of(name), encoding=encoding, newline=end)
    assert recipes.load(path) == recipes.load(name)


@pytest.mark.parametrize(("prompts", "bare"), [(None, True), ({"reviser": "Be terse."}, False)])
def test_a_small_model_is_only_asked_to_shorten_unless_the_prompt_is_the_users(prompts, bare):
    model = ScriptedModel(draft=bees(6), critique=FAULTY, revise=bees(2))
    model.profile = Profile(small=True)
    run = redraft.run(REQUEST, require="words=..50", model=model, prompts=prompts, rounds=1)
    asked = next(call for call in run.calls if call.step == "revise").messages[-1].content
    assert ("Shorten the draft to at most 30 words." in asked) == bare == (run.versions[1].advice is None)
    assert ("Be terse." in asked) == ("Lead with the dance." in asked) == (not bare)


def test_a_critic_that_lists_none_as_a_problem_has_found_none():
    nothing = {"summary": "Fine.", "problems": [{"issue": "None.", "suggestion": "", "severity": "minor"}]}
    run = redraft.run(REQUEST, model=ScriptedModel(draft=bees(2), critique=nothing))
    assert run.stop_reason == "nothing_to_fix"


def test_a_recipe_need_only_say_what_differs(tmp_path):
    path = tmp_path / "terse.toml"
    path.write_text('require = ["words=..20"]\n[prompts]\nwriter = "Be terse."')
    model = ScriptedModel(draft=bees(3))
    run = redraft.run(REQUEST, recipe=str(path), model=model, strategy="single")
    assert run.passed is False and "Be terse." in model.prompts[0] and "20 words" in model.prompts[0]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("requires = []", "'requires' is unknown. Did you mean 'require'"),
        ('require = "words=5"', "require must be a list"),
        ('require = ["wrods=5"]', "require: .*words"),
        ('measure = ["speed"]', "measure has 'speed'"),
        ('kind = "poem"', "kind is 'poem'"),
        ("format = 2", "Upgrade redraft"),
        ('format = "1"', "Write format = 1"),
        ('critic = "Hm."', r"under \[prompts\]"),
        ('[prompts]\nrubric = ["x"]', r"above \[prompts\]"),
        ("[prompts]\ncritic = 3", "prompts.critic must be text"),
        ('[prompts]\njudge = "{% if %}"', "prompts.judge is not a valid template"),
        ("kind = prose", "not valid TOML.*line 1"),
    ],
)
def test_a_mistake_is_reported_with_its_file_and_key(tmp_path, text, message):
    (tmp_path / "mine.toml").write_text(text)
    with pytest.raises(UsageError, match=f"mine.toml.*{message}"):
        recipes.load(tmp_path / "mine.toml")


def test_a_note_written_after_empty_tags_stays_out_of_the_text():
    model = ScriptedModel(draft=f"{bees(2)}\n\n<note></note>\nThis aims to be plain.")
    (version,) = redraft.run(REQUEST, model=model, strategy="single").versions
    assert (version.text, version.explanation) == (bees(2), "This aims to be plain.")


@pytest.mark.parametrize(
    ("asked", "options", "warned"),
    [
        ("Hi", {}, True),
        ("Summarise report.pdf in three sentences.", {}, True),
        (f"Summarise this: {bees(6)}", {}, False),
        (f"Summarise this:\n```\n{bees(6)}\n```", {}, False),
        ("Summarise.", {"source": bees(4)}, False),
        ("Tighten this.", {"draft": bees(2)}, False),
        ("Hi", {"recipe": "text"}, False),
    ],
)
def test_a_summary_of_nothing_comes_with_a_warning(asked, options, warned):
    model = ScriptedModel(draft=bees(2))
    run = redraft.run(asked, model=model, strategy="single", **{"recipe": "summary"} | options)
    assert run.text == bees(2)
    assert ["Give the text with --source" in warning for warning in run.warnings] == [True] * warned
