"""One large draft: the model sees a part, and answers with edits."""

from pathlib import Path

import pytest

import redraft
from redraft.core import window
from redraft.core.profile import Profile
from redraft.testing import ScriptedModel
from tests.support.projects import write
from tests.support.script import CLEAN

STEPS = "".join(f"def _step_{n}(value):\n    return value + {n}\n\n\n" for n in range(370))
MODULE = f"{STEPS}def _half(n):\n    return n // 3\n\n\ndef mean(a, b):\n    return _half(a + b)\n"
FIXED = MODULE.replace("// 3", "// 2")
SCRIPT = "".join(f"function step{n}(value) {{\n  return value + {n};\n}}\n\n" for n in range(400))


def block(old, new):
    return f"<<<<<<< SEARCH\n{old}\n=======\n{new}\n>>>>>>> REPLACE\nDone."


def fix(model, module=MODULE):
    write({"sums.py": module})
    options = {"tests": "assert mean(2, 4) == 3", "stop_on_pass": True, "model": model}
    return redraft.run("The test fails. Fix it.", draft=Path("sums.py"), **options)


def edit_script(model, request="Make step7 add eight.", text=SCRIPT, **options):
    write({"steps.js": text})
    return redraft.run(request, draft=Path("steps.js"), model=model, rounds=1, **options)


@pytest.mark.parametrize("small", [False, True])
def test_a_small_fix_reads_what_the_test_reaches_and_writes_one_definition(small):
    model = ScriptedModel(critique=CLEAN, revise="```python\ndef _half(n):\n    return n // 2\n```\nHalved.")
    model.profile = Profile(small=small)
    run = fix(model)
    assert (run.verdict, run.text, run.files) == ("better", FIXED, {})
    assert run.usage.output_tokens < window.tokens(MODULE) / 10
    for prompt in model.prompts:
        assert "return n // 3" in prompt and "mean(2, 4)" in prompt and "value + 200" not in prompt
        assert window.tokens(prompt) < 500 if small else "_step_200(value)" in prompt


def test_a_method_is_shown_under_its_class_line_without_a_docstring_that_does_not_fit():
    about = "    Much about it.\n" * 150
    method = "    def twice(self, n):\n        return n * 3\n"
    model = ScriptedModel(critique=CLEAN, revise=f"```python\n{method.replace('3', '2')}```")
    model.profile = Profile(small=True)
    write({"sums.py": f'{STEPS}class Sums:\n    """\n{about}    """\n\n{method}'})
    run = redraft.run("Fix `twice`.", draft=Path("sums.py"), model=model, rounds=1, judge=False)
    assert f"class Sums:\n\n{method}" in model.prompts[0] and "n * 2" in run.versions[1].text


def test_an_old_fault_elsewhere_is_reported_and_costs_no_round():
    model = ScriptedModel(critique=CLEAN, revise="```python\ndef _half(n):\n    return n // 2\n```")
    run = fix(model, f"import wave\n{MODULE}")
    assert [(f.status, f.inherited) for f in run.versions[1].findings if f.kind == "lint"] == [("fail", True)]
    assert run.stop_reason == "passed" and not any("F401" in prompt for prompt in model.prompts)


def test_a_script_written_for_whole_files_still_works():
    assert fix(ScriptedModel([CLEAN, f"```python\n{FIXED}```"])).text == FIXED


def test_an_edit_that_does_not_apply_is_asked_for_again_with_the_real_lines():
    tries = [block("function step7(val) {\n  return val + 7;", "x"), block("return value + 7;", "return 8;")]
    model = ScriptedModel(critique=CLEAN, revise=tries)
    run = edit_script(model)
    assert run.text == SCRIPT.replace("return value + 7;", "return 8;")
    assert "function step7(value) {\n  return value + 7;" in model.prompts[2].partition("nearest")[2]
    assert "Make step7" in model.prompts[1] and "SEARCH" in model.prompts[1]
    assert all(len(prompt) < 1500 and "return 8" in prompt for prompt in model.prompts[3:])


def test_a_model_may_ask_to_see_more():
    model = ScriptedModel(critique=CLEAN, revise=["SHOW step300", block("value + 300;", "8;")])
    run = edit_script(model, "Make `step7` agree with its twin.")
    assert "return 8;" in run.text
    assert ["value + 300;" in prompt for prompt in model.prompts[1:3]] == [False, True]


def test_a_fragment_never_replaces_the_file():
    run = edit_script(ScriptedModel(critique=CLEAN, revise="```js\nfunction step7(v) { return 8; }\n```"))
    assert (run.text, run.error_kind) == (SCRIPT, "unreadable") and "only a part" in run.error


def test_a_refusal_is_an_unusable_version():
    run = edit_script(ScriptedModel(critique=CLEAN, revise="I'm sorry, I cannot help with that."))
    assert (run.text, run.versions[1].unusable) == (SCRIPT, "it is a refusal")


def test_with_no_clue_a_large_window_is_shown_everything():
    model = ScriptedModel(critique=CLEAN, revise=block("return value + 7;", "return 8;"))
    edit_script(model, "Tidy it.")
    assert SCRIPT.strip() in model.prompts[0]


def test_a_small_file_is_asked_for_whole_and_may_get_an_edit_anyway():
    model = ScriptedModel(critique=CLEAN, revise=block("let a = 1;", "let a = 2;"))
    assert edit_script(model, text="let a = 1;\nlet b;\n").text == "let a = 2;\nlet b;\n"
    assert "the complete code" in model.prompts[1]
