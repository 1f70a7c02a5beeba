"""Each example of the contributor's guide works as one file and one line in a registry."""

import re
import sys
from pathlib import Path
from types import ModuleType

import pytest

import redraft
from redraft.actions import ACTIONS
from redraft.checks.registry import CHECKS
from redraft.strategies import STRATEGIES
from redraft.testing import ScriptedModel
from tests.support.script import CLEAN, REQUEST, bees, steps_of

GUIDE = (Path(__file__).parents[2] / "docs" / "contributing.md").read_text(encoding="utf-8")


@pytest.fixture
def add(monkeypatch):
    def add(file, registry):
        source, line = re.findall(r"```python\n(.*?)```", GUIDE.partition(f"`{file}`")[2], re.DOTALL)[:2]
        module = ModuleType("redraft." + file.removesuffix(".py").replace("/", "."))
        exec(source, vars(module))
        monkeypatch.setitem(sys.modules, module.__name__, module)
        monkeypatch.setitem(registry, *eval(line, vars(module)).popitem())

    return add


def test_a_check(add):
    add("checks/todo.py", CHECKS)
    result = redraft.compare(bees(2), bees(2) + " TODO")
    assert result.verdict == "worse" and "todo" in result.reason


def test_a_strategy(add):
    add("strategies/twice.py", STRATEGIES)
    model = ScriptedModel(draft=[bees(2), bees(3)])
    run = redraft.run(REQUEST, model=model, strategy="twice", require="sentences=3")
    assert (steps_of(run), run.text) == (["draft", "draft"], bees(3))


@pytest.mark.parametrize(("script", "title"), [({"title": "Bees"}, "Bees"), ({}, "Untitled")])
def test_a_kind_of_step_which_takes_nothing_from_an_ordered_script(add, script, title):
    add("actions/title.py", ACTIONS)
    run = redraft.run(REQUEST, model=ScriptedModel([bees(2), CLEAN], **script))
    assert steps_of(run) == ["draft", "title", "critique"]
    assert run.versions[0].remarks == (f"A title: {title}",)
