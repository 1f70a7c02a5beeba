import random
import re

import pytest

import redraft
from redraft import ModelError, UsageError, steps
from redraft.core import window
from redraft.core.profile import Profile
from redraft.loop import regions
from redraft.runs.journal import Journal
from redraft.testing import ScriptedModel
from redraft.text.document import counting, passages
from redraft.text.python import function
from tests.support.script import CLEAN, FAULTY, SENTENCES, bees, fenced, steps_of

FRONT = "---\ntitle: Really good bees\n---\n\n"
BLOCK = "```python\n# really  keep\n\nprint( 'really' )\n```"


def post(sections):
    body = [
        f"## Part\n\nThis is really so. {bees(3, n % 5)} See [more](https://example.com/{n}).\n\n{BLOCK}"
        for n in range(sections)
    ]
    return FRONT + "\n\n\n".join(body) + "\n"


def tighten(prompt):
    return (
        re.search(r"<(passage|draft)>\n(.*)\n</\1>", prompt, re.DOTALL)[2]
        .replace("really ", "")
        .replace("'really'", "''")
    )


def small(**script):
    model = ScriptedModel(**script)
    model.window, model.profile = 2000, Profile(small=True)
    return model


@pytest.mark.parametrize(("sections", "make"), [(2, ScriptedModel), (2, small), (70, ScriptedModel)])
def test_front_matter_code_and_spacing_survive_an_edit(sections, make):
    model = make(critique=FAULTY, revise=tighten)
    run = redraft.run("Tighten this.", draft=post(sections), model=model, rounds=1)
    assert run.text == post(sections).replace("is really so", "is so")
    assert max(map(window.tokens, model.prompts)) < 1500


def test_a_passage_that_comes_back_broken_is_left_as_it_was():
    def revise(prompt):
        return (
            "I'm sorry, but I can't help with that."
            if "example.com/1)" in prompt.partition("<passage>")[2].partition("</passage>")[0]
            else tighten(prompt)
        )

    run = redraft.run("Tighten this.", draft=post(3), model=small(critique=FAULTY, revise=revise), rounds=1)
    assert run.text.count("is really so") == 1 and "sorry" not in run.text


def test_spans_cover_all_prose_and_splicing_keeps_them_true():
    rng = random.Random(2)
    for _ in range(300):
        text = "".join(rng.choices(["word ", "字", ". ", "\n", "\n\n", "# h\n"], k=rng.randint(0, 120)))
        spans = tuple(passages.pack(text, limit := rng.randint(8, 60)))
        pieces = [text[a:b] for a, b in spans]
        assert "".join("".join(pieces).split()) == "".join(text.split())
        assert all(0 < len(piece) <= limit for piece in pieces)
        if spans:
            pieces[index := rng.randrange(len(spans))] = "new"
            text, spans = passages.splice(text, spans, index, "new")
            assert [text[a:b] for a, b in spans] == pieces


def long_source():
    return "\n\n".join(f"Hive {n} made {n * 7} jars. {' '.join(SENTENCES)}" for n in range(100, 130))


def test_a_long_source_is_read_in_parts_and_checked_whole():
    model = small(digest="The hives made jars.", draft="Hive 129 made 903 jars, not 55555.", critique=CLEAN)
    run = redraft.run("Summarise.", recipe="summary", source=long_source(), model=model, rounds=1)
    read = "".join(p for p, step in zip(model.prompts, steps_of(run), strict=True) if step == "digest")
    assert all(f"Hive {n} made" in read for n in range(100, 130))
    assert max(map(window.tokens, model.prompts)) < 2000
    assert next(f for f in run.versions[0].findings if f.check == "grounding").quotes == ("55555",)
    assert (
        "Hive 129 made 903 jars" in model.prompts[steps_of(run).index("critique")].partition("<excerpts>")[2]
    )
    assert "in parts" in run.warnings[0]


def test_a_window_that_turns_out_too_small_is_learnt():
    def limited(reply):
        return lambda prompt: ModelError("too long", "overflow") if len(prompt) > 7000 else reply

    model = ScriptedModel(digest=limited("The hives made jars."), draft=limited(bees(2)))
    run = redraft.run("Summarise.", source=long_source(), model=model, strategy="single")
    assert run.text == bees(2) and "digest" in steps_of(run)


MODULE = '''import os  # kept


def first( x ):   return x


class Box:
    def size(self, n):
        """How big."""
        return n


def double(n):
    return n + n + 1
# the end
'''


def test_one_function_is_revised_and_the_rest_is_left_byte_for_byte():
    reply = "import os\nimport operator\n\ndef first(x):\n    return 0\n\n"
    reply += "def double(n):\n    return operator.mul(n, 2)"
    model = ScriptedModel(critique=FAULTY, revise=fenced(reply))
    run = redraft.run("Fix it.", draft=MODULE, function="double", model=model, rounds=1, judge=False)
    new = "import operator\n\n\ndef double(n):\n    return operator.mul(n, 2)"
    assert run.versions[1].text == MODULE.replace("def double(n):\n    return n + n + 1", new)


@pytest.mark.parametrize("wrap", ["{}", "class Box:\n{}"])
def test_a_method_keeps_its_indentation_and_takes_its_imports_inside(wrap):
    method = '    def size(self, n):\n        """How big."""\n        return math.floor(n)'
    reply = "import math\n\n" + (wrap.format(method) if "class" in wrap else re.sub("(?m)^    ", "", method))
    placed = function.replacement(MODULE, function.locate(MODULE, "size"), "size", reply)
    assert placed == method.replace("        return", "        import math\n        return")


def test_a_function_that_is_not_there_gets_a_suggestion():
    with pytest.raises(UsageError, match="Did you mean 'double'"):
        redraft.run("Fix it.", draft=MODULE, function="duble", model=ScriptedModel())


def test_each_passage_may_do_its_small_part_towards_a_limit_on_the_whole():
    draft = "\n\n".join(f"This is {'really ' * 4}so. {bees(6, n % 3)}" for n in range(50))
    model = ScriptedModel(critique=FAULTY, revise=tighten)
    run = redraft.run(draft=draft, require="words=..2500", model=model, rounds=1, judge=False)
    assert (run.verdict, run.tier) == ("better", "required")
    assert run.text == draft.replace("really ", "")


def test_a_run_that_is_cut_short_knows_how_many_passages_it_never_got_to():
    model = ScriptedModel(critique=[FAULTY, FAULTY, ModelError("No credit.", "credit")], revise=tighten)
    run = redraft.run("Tighten this.", draft=post(70), model=model, judge=False)
    assert regions.unreached(run) == len(run.versions[0].passages) - 2


def test_your_own_critique_reaches_every_passage():
    model = ScriptedModel(revise=tighten)
    run = steps.draft("Tighten this.", draft=post(70), model=model)
    run = steps.revise(run, critique="Drop the filler.", model=model, judge=False)
    assert steps_of(run) == ["revise"] * len(run.versions[0].passages)
    assert all("Drop the filler." in prompt for prompt in model.prompts)


@pytest.mark.parametrize(
    ("sections", "asked"), [(38, "Tighten this."), (110, "Move the last section to the top.")]
)
def test_a_draft_that_fits_is_edited_whole(sections, asked):
    parts = [f"## Hive {n}\n\n{bees(3, n % 5)}\n\n```\nopen({n})\n```" for n in range(sections)]
    moved = "\n\n".join([parts[-1], *parts[:-1]])
    model = ScriptedModel(critique=FAULTY, revise=moved)
    run = redraft.run(asked, draft="\n\n".join(parts), model=model, rounds=1, judge=False)
    assert (steps_of(run), run.text) == (["critique", "revise"], moved)


@pytest.mark.parametrize(
    ("asked", "warned"), [("Move the last section to the top.", True), ("Tighten this.", False)]
)
def test_reordering_a_draft_that_does_not_fit_is_warned_of(asked, warned):
    model = ScriptedModel(critique=FAULTY, revise=tighten)
    model.window = 4096
    run = redraft.run(asked, draft=post(30), model=model, rounds=1, judge=False)
    assert any("nothing can move" in warning for warning in run.warnings) == warned


def test_each_version_of_a_long_text_is_whole_and_is_stored_as_its_passage(tmp_path):
    run = redraft.run(
        "Tighten this.", draft=post(70), model=ScriptedModel(critique=FAULTY, revise=tighten), judge=False
    )
    assert len(run.versions) > 50
    assert all(version.words == counting.words(version.text) for version in run.versions[::10])
    with Journal(tmp_path) as journal:
        journal.save(run)
        assert journal.load(run.id) == run
        assert journal.list()[0]["usage"] == run.usage.model_dump()
    assert journal.path.stat().st_size < len(post(70)) * len(run.versions) / 2
