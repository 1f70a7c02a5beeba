import pytest

import redraft
from redraft import UsageError, recipes
from redraft.testing import ScriptedModel
from tests.support.script import REQUEST, bees


@pytest.mark.parametrize("name", recipes.BUILT_IN)
@pytest.mark.parametrize(("encoding", "end"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n")])
def test_a_copy_of_a_built_in_recipe_is_the_same_recipe(tmp_path, name, encoding, end):
    path = tmp_path / f"{name}.toml"
    path.write_text(recipes.toml_of(name), encoding=encoding, newline=end)
    assert recipes.load(path) == recipes.load(name)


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
