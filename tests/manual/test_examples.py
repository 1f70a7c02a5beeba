"""Each page's commands and Python run in order, in a copy of examples/, with a stand-in for every model."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path
from types import ModuleType

import pytest

import redraft
from redraft.files.trees.settings import KEYS, settings_for
from redraft.files.trees.tree import Tree
from redraft.frontends.cli import status_of
from redraft.loop.actions import ACTIONS
from redraft.loop.strategies import STRATEGIES
from redraft.runs.checks.registry import CHECKS
from redraft.runs.journal import Journal
from redraft.testing import ScriptedModel
from tests.support import reference
from tests.support.loopback import Loopback, answer
from tests.support.manual import PAGES, ROOT, blocks, page, shows
from tests.support.repositories import changed
from tests.support.script import CLEAN, REQUEST, bees, fenced, steps_of
from tests.support.served import served

EXAMPLES = {path.name: path.read_text() for path in ROOT.glob("examples/*.*")}
HOW_TOS = [name for name in PAGES if name not in ("docs/benchmarks.md", "docs/architecture.md")]
# tests/packaging installs the package, and CI calls the scripts.
NOT_RUN = ("pip install ", "scripts/setup ", "scripts/test", "source .venv/")
SHORT_NOTICE = (
    "The library will be closed from 3 March to 14 March for roof repairs. Books can be returned at the "
    "town hall. We cannot promise that reservations will arrive on time."
)
SHORT_UPDATE = re.sub(r"(We have had|Moving a garden)[^.]*\. ", "", EXAMPLES["update.md"])
# The stand-in's reply to the first of these that is in its prompt.
REPLIES = {
    "Write tests": fenced(EXAMPLES["test_cart.py"]),
    "Add docstrings": "cart.py\n"
    + fenced(EXAMPLES["cart.py"].replace("int:\n", 'int:\n    """In cents."""\n')),
    "Fibonacci": fenced(EXAMPLES["fib_loop.py"]),
    "def fib": fenced(EXAMPLES["fib_loop.py"]),
    "def shipping": fenced(EXAMPLES["cart_tidied.py"].replace("> 5000", ">= 5000")),
    "warmer": f"{SHORT_NOTICE} Thank you for your patience.",
    "library": SHORT_NOTICE,
    "to 50 words": SHORT_UPDATE.partition(" We may")[0],
    "garden": SHORT_UPDATE,
    "no commas": "Honey bees find their way by the sun. Could you do the same?",
    "2 to 3 paragraphs": f"{bees(2)}\n\n{bees(2, 2)}",
    "tides": "Tides happen because the moon pulls on the sea.",
}


def reply(request):
    found = (text for words, text in REPLIES.items() if words in request.prompt and not request.schema)
    return next(found, None) or answer(request)


@pytest.fixture
def model(monkeypatch):
    with Loopback(handler=reply) as server:
        variables = {"OPENAI_BASE_URL": server.url, "OLLAMA_BASE_URL": server.url}
        for name, value in (variables | {"OPENAI_API_KEY": "a-key-for-tests", "COLUMNS": "100"}).items():
            monkeypatch.setenv(name, value)
        yield server


def lay_out(name):
    """What the page takes for granted."""
    if name == "docs/tutorial.md":
        shutil.copytree(ROOT / "examples", "clone/examples")
        os.chdir("clone")
        return
    tidied = {"README.md": ["rooms"], "docs/review.md": ["cart"]}.get(name, [])
    changed(EXAMPLES, {f"{module}.py": EXAMPLES[f"{module}_tidied.py"] for module in tidied})
    if name == "docs/runs.md":
        redraft.run("Cut this to 40 words.", draft=Path("notice.md"), save=True)


def commands(language, text):
    """Each command of a block, with the output that is shown for it."""
    if language == "sh":
        return [(line, "") for line in text.splitlines()]
    return [part.partition("\n")[::2] for part in re.split(r"^\$ ", text, flags=re.MULTILINE)[1:]]


def newest_run():
    with Journal() as journal:
        return journal.list(1)[0]["id"]


def run_redraft(words, shown, model, capsys):
    stand_ins = {"local": "openai", "http://localhost:8000/v1": model.url}
    words = [newest_run() if word == "ID" else stand_ins.get(word, word) for word in words]
    if words[0] == "serve":
        dict(reference.commands())["redraft serve"].make_context("serve", words[1:])
        return
    calls = len(model.requests)
    status = status_of(words)
    output = "".join(capsys.readouterr())
    assert "redraft: " not in output, output
    if len(model.requests) > calls:
        # What a real model wrote cannot be had again, but the stand-in's answer is as good.
        assert status == 0, output
    elif shown:
        assert shows(output, shown), output
        assert status == (shown[0] in "✗?")
    else:
        assert status == (words == ["review"]), output


def run_python(source, names, monkeypatch):
    with ExitStack() as stack:
        if "http://127.0.0.1:8737" in source:
            server = stack.enter_context(served(model="openai"))
            monkeypatch.setenv("REDRAFT_SERVER_TOKEN", server.token)
            source = source.replace("http://127.0.0.1:8737", server.url)
        exec(source, names)


@pytest.mark.parametrize("name", [name for name in HOW_TOS if blocks(name, "sh", "console", "python")])
def test_the_pages_examples_work(name, model, capsys, monkeypatch):
    lay_out(name)
    names = {}
    for language, text in blocks(name, "sh", "console", "python"):
        if language == "python":
            run_python(text, names, monkeypatch)
            continue
        for line, shown in commands(language, text):
            program, *words = shlex.split(line, comments=True)
            if program in ("redraft", "scripts/redraft"):
                run_redraft(words, shown, model, capsys)
            elif program == "cd":
                os.chdir(*words)
            elif not line.startswith(NOT_RUN):
                subprocess.run([program, *words], check=True, capture_output=True)


def test_commands_that_need_another_project_or_host_at_least_parse():
    known, lines = dict(reference.commands()), []
    for name in ("docs/code.md", "docs/agents.md", "docs/integrations.md"):
        for language, text in blocks(name, "text", "yaml", "json"):
            lines += re.findall(r'(?:^|run: |"command": ")(redraft \w(?:[^\n"]|(?<= )"[^"]*")*)', text, re.M)
            if language == "json" and (servers := json.loads(text).get("mcpServers")):
                lines.append(shlex.join([servers["redraft"]["command"], *servers["redraft"]["args"]]))
    assert len(lines) == 9
    for _, command, *words in map(shlex.split, lines):
        known[f"redraft {command}"].make_context(command, words)


def test_the_settings_of_a_review_are_taken():
    ((_, settings),) = blocks("docs/review.md", "toml")
    found = settings_for(Tree.of_files({"pyproject.toml": settings}), "a.py")
    assert all(getattr(found, key.replace("-", "_")) for key in KEYS)


@pytest.fixture
def add(monkeypatch):
    """Does what the contributor's guide says: one file, and one line in a registry."""

    def add(file, registry):
        section = page("docs/architecture.md").partition(f"`{file}`")[2]
        source, line = re.search(r"```python\n(.*?)```.*?`(\{.*?\})`", section, re.DOTALL).groups()
        module = ModuleType("redraft." + file.removesuffix(".py").replace("/", "."))
        exec(source, vars(module))
        monkeypatch.setitem(sys.modules, module.__name__, module)
        monkeypatch.setitem(registry, *eval(line, vars(module)).popitem())

    return add


def test_adding_a_check(add):
    add("prose/todo.py", CHECKS)
    result = redraft.compare(bees(2), bees(2) + " TODO")
    assert result.verdict == "worse" and "todo" in result.reason


def test_adding_a_strategy(add):
    add("loop/strategies/twice.py", STRATEGIES)
    model = ScriptedModel(draft=[bees(2), bees(3)])
    run = redraft.run(REQUEST, model=model, strategy="twice", require="sentences=3")
    assert (steps_of(run), run.text) == (["draft", "draft"], bees(3))


@pytest.mark.parametrize(("script", "title"), [({"title": "Bees"}, "Bees"), ({}, "Untitled")])
def test_adding_a_kind_of_step_which_takes_nothing_from_an_ordered_script(add, script, title):
    add("loop/actions/title.py", ACTIONS)
    run = redraft.run(REQUEST, model=ScriptedModel([bees(2), CLEAN], **script))
    assert steps_of(run) == ["draft", "title", "critique"]
    assert run.versions[0].remarks == (f"A title: {title}",)
