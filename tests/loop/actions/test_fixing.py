import redraft
from redraft.testing import ScriptedModel
from tests.support.script import CLEAN, FAULTY, REQUEST, bees, fenced, steps_of


def run(require, options=None, **script):
    model = ScriptedModel(**{"critique": FAULTY, **script})
    return redraft.run(REQUEST, model=model, require=require, **{"stop_on_pass": True, **(options or {})})


def test_a_draft_is_corrected_without_a_call_and_stays_on_record():
    result = run("case=upper", draft=bees(2))
    assert [(v.origin, v.text) for v in result.versions] == [("draft", bees(2)), ("fix", bees(2).upper())]
    assert (steps_of(result), result.verdict, result.passed) == (["draft"], "better", True)
    assert "Without a model, redraft put it in capital letters only." in result._repr_html_()


def test_the_corrected_draft_still_gets_its_critique():
    result = run("case=upper", {"stop_on_pass": False}, draft=bees(2), critique=CLEAN)
    assert steps_of(result) == ["draft", "critique"]
    assert result.versions[1].critique and result.stop_reason == "nothing_to_fix"


def test_a_revision_is_corrected_before_the_gate_sees_it():
    result = run(["case=upper", "sentences=3"], draft=bees(2).upper(), revise=bees(3))
    assert (result.text, result.passed) == (bees(3).upper(), True)
    assert result.versions[1].fixes == ("put it in capital letters only",)


def test_other_strategies_and_no_rounds_leave_the_models_text_alone():
    for options in ({"strategy": "single"}, {"strategy": "classic"}, {"strategy": "best-of"}, {"rounds": 0}):
        result = run("case=upper", options, draft=bees(2), revise=bees(3))
        assert {version.text for version in result.versions} <= {bees(2), bees(3)}


def test_a_correction_never_stands_in_for_the_edit_that_was_asked_for():
    result = run("case=upper", {"draft": bees(2)}, revise=bees(3))
    assert [version.text for version in result.versions] == [bees(2), bees(3).upper()]


def test_a_forgotten_import_is_added():
    code = "def root(x):\n    return math.isqrt(x)"
    model = ScriptedModel(draft=fenced(code))
    result = redraft.run("Write root. root(9) == 3", recipe="code", model=model, stop_on_pass=True)
    assert (result.versions[0].passed, result.passed, steps_of(result)) == (False, True, ["draft"])
    assert result.text.strip() == f"import math\n\n\n{code}"
