"""A key is planted in each kind of private file, and sought in all that redraft prints, sends or saves."""

import json
import os
import re
import sys
import zlib
from pathlib import Path

import pytest
from mcp import Client

from redraft.frontends.cli import status_of
from redraft.frontends.hooks.probes import ProbeFolder
from redraft.frontends.mcp.server import ToolServer
from redraft.testing import ScriptedModel
from tests.runs.tracing.collector import Collector
from tests.support.agents import HOSTS, Agent
from tests.support.loopback import Loopback, answer
from tests.support.projects import write
from tests.support.repositories import commit
from tests.support.served import served

KEYS = {
    "app/local_settings.py": "sk-live-7Qm2Xv9Lp4Rz8Tn1Bw6Yc3Hd",
    "config.local.json": "Zr5Kj8Wn2Fq7Vb4Mx9Gs",
    "app/secrets.py": "gl4cier-m0th-qu1lt",
    "api_key.txt": "9c41e7b2a8f05d36e1b7c9a4",
    ".env": "Hy6Pd3Jw8Cu5Nt2Ek7",
}
SETTINGS, CONFIG, SECRETS, TEXT, DOTENV = KEYS.values()
PRIVATE = {
    "app/local_settings.py": f"API_KEY = {SETTINGS!r}\nREGION = 'eu-central'\n",
    "config.local.json": json.dumps({"mail": {"token": CONFIG}}),
    "app/secrets.py": f"DATABASE = {SECRETS!r}\n",
    "api_key.txt": f"{TEXT}\n",
    ".env": f"PAYMENTS_SECRET={DOTENV}\n",
}
CLIENT = """import json
from pathlib import Path

from app import local_settings, secrets

ROOT = Path(__file__).parents[1]


def settings(scheme: str) -> str:
    return f"Bearer {local_settings.API_KEY} in {local_settings.REGION}"


def mail(scheme: str) -> str:
    return "Bearer " + json.loads((ROOT / "config.local.json").read_text())["mail"]["token"]


def database(scheme: str) -> str:
    return "Bearer " + secrets.DATABASE


def maps(scheme: str) -> str:
    return "Bearer " + (ROOT / "api_key.txt").read_text()
"""
CHANGED = CLIENT.replace("Bearer", "Token")
TESTS = """from app import client


def test_all():
    found = [each("") for each in (client.settings, client.mail, client.database, client.maps)]
    assert all(each.startswith("Bearer") for each in found), found


def test_cut_short():
    assert client.settings("") + client.mail("") == client.settings("").replace("Token", "") + client.mail("")
"""
PROBE = """from app import client

for each in (client.settings, client.mail, client.database, client.maps):
    print("x" * 140, each(""))
"""
PYTEST = f"{sys.executable} -m pytest -q -l"
PRINTS = f"cat {' '.join(KEYS)}; grep -q Bearer app/client.py"


def unpacked(file):
    try:
        return zlib.decompress(file.read_bytes())
    except zlib.error:
        return file.read_bytes()


@pytest.fixture
def model():
    def reply(request):
        if request.schema is None:
            return f"app/client.py\n```python\n{CHANGED}```"
        said = json.loads(answer(request))
        if "problems" in said:
            said["problems"] = [{"issue": "Wrong scheme.", "suggestion": "Use Token.", "severity": "major"}]
        return json.dumps(said)

    with Loopback(handler=reply) as server:
        yield server


@pytest.fixture
def out(tmp_path, model, capfd, monkeypatch):
    """Gives all that has left so far, and fails if eight characters of any key are among it."""
    ignored = "app/local_settings.py\nconfig.local.json\n.env\n"
    commit({".gitignore": ignored, "app/__init__.py": "", "app/client.py": CLIENT, "tests/test_it.py": TESTS})
    write(PRIVATE)
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(tmp_path / "summary.md"))
    with Collector() as collector:
        monkeypatch.setenv("OTEL_EXPORTER_OTLP_ENDPOINT", collector.url)

        def everything(*more):
            folders = (tmp_path, Path(os.environ["REDRAFT_HOME"]))
            saved = [unpacked(file) for folder in folders for file in folder.rglob("*") if file.is_file()]
            saved += [body for _, body in collector.received()]
            texts = [*capfd.readouterr(), *(each.prompt for each in model.requests), *map(str, more)]
            text = "\n".join([*texts, *(each.decode("latin-1") for each in saved)])
            folded = text.lower()
            for name, key in KEYS.items():
                for at in (folded.find(key[at : at + 8].lower()) for at in range(1, len(key) - 7)):
                    assert at < 0, f"{name} leaks in: {text[max(at - 200, 0) : at + 50]}"
            return text

        yield everything


def reports(folder):
    return ["--verbose", "--html", str(folder / "a.html"), "--markdown", str(folder / "a.md")]


def test_a_review_shows_each_difference_without_its_value(out, tmp_path, model):
    write({"app/client.py": CHANGED + f"\n\nCOPIED = {CONFIG!r}\n"})
    critic = ["--critic-model", "any", "--base-url", model.url]
    assert status_of(["review", "--github", *critic, *reports(tmp_path)]) == 1
    text = out()
    assert "Token [redacted API_KEY] in eu-central" in text and "::error" in text
    assert all(f"[redacted {name}]" in text for name in ("token", "DATABASE", "api_key.txt"))
    assert "COPIED = '[redacted token]'" in model.requests[0].prompt


@pytest.mark.parametrize("command", [PYTEST, PRINTS], ids=["pytest", "cat"])
def test_a_test_commands_output_in_a_review(out, command):
    write({"app/client.py": CHANGED})
    assert status_of(["review", "--json", "--unconfined", "--test-command", command]) == 1
    assert "[redacted " in out()


@pytest.mark.parametrize("host", HOSTS)
def test_a_hooks_answer_with_the_agents_probe(out, capfd, monkeypatch, host):
    agent = Agent(host, capfd, monkeypatch)
    agent.prompt()
    write({"app/client.py": CHANGED})
    probes = ProbeFolder(Path.cwd().resolve(), "c" if host == "cursor" else "abc123")
    assert probes.prepare()
    write({"probe.py": PROBE}, probes.folder)
    message = agent.stop()
    assert "[redacted " in message and out(message, agent.warning) and probes.found()


def test_a_probes_output_and_what_the_critic_is_told_of_it(out, tmp_path, model):
    write({"app/client.py": CHANGED, "probe.py": PROBE})
    failing = "from app import secrets\nprint(open('api_key.txt').read())\nraise ValueError(secrets.DATABASE)"
    reply = {"probes": [{"source": failing}], "read": [*KEYS], "differences": []}
    model.handler = lambda request: json.dumps(reply)
    options = ["--critic-model", "any", "--base-url", model.url, "--request", "Tidy up.", "--json"]
    assert status_of(["review", "--probe", "probe.py", *options, *reports(tmp_path)]) == 1
    assert len(model.requests) == 3 and "ValueError: [redacted DATABASE]" in model.requests[1].prompt
    assert "REGION = " not in model.requests[1].prompt and "xx Token [redacted API_KEY]" in out()


async def test_the_review_tool(out):
    write({"app/client.py": CHANGED})
    async with Client(ToolServer({"model": ScriptedModel()}, save=False)) as client:
        assert "[redacted " in out(await client.call_tool("review", {"probes": PROBE}))


@pytest.mark.parametrize(
    "arguments",
    [
        ["check", "app/client.py", "--tests", "tests"],
        ["check", "app/client.py", "--check-command", f"{PRINTS} {{file}}; false"],
        ["compare", "app/old.py", "app/client.py", "--probe", "probe.py"],
    ],
    ids=["tests", "check-command", "compare"],
)
def test_check_and_compare(out, arguments):
    write({"app/client.py": CHANGED, "app/old.py": CLIENT, "probe.py": PROBE})
    assert status_of([*arguments, "--json"]) == 1
    assert "[redacted " in out()


def test_code_that_fails_as_it_is_imported(out):
    write({"tests/conftest.py": "from app import secrets\nraise ValueError(secrets.DATABASE)"})
    assert status_of(["check", "app/client.py", "--tests", "tests"]) == 2
    assert "[redacted DATABASE]" in out()


def test_a_run_on_a_folder_with_its_journal_traces_and_routes(out, tmp_path, model):
    write({"app/legacy.py": f"KEY = {SETTINGS!r}\n"})
    options = ["--model", "any", "--base-url", model.url, "--rounds", "1", *reports(tmp_path)]
    evidence = ["--tests", "tests", "--test-command", PRINTS]
    status_of(["code", "Use the Token scheme.", "--draft", "app", *evidence, *options])
    assert "[redacted " in model.requests[-1].prompt + str(out())
    with served(model=ScriptedModel()) as server, server.http() as http:
        listed = http.get("/page/runs")
        run = re.search(r'"id": ?"(\w+)"', listed.text)[1]
        shown = http.get(f"/page/runs/{run}").raise_for_status()
    assert status_of(["runs", "show", run, "--json"]) in (0, 1)
    text = out(listed.text, shown.text)
    assert "app/legacy.py holds a secret" in text and "REGION = " not in model.requests[0].prompt


@pytest.mark.parametrize("command", [["batch"], ["eval", "--arm", "strategy=single"]], ids=["batch", "eval"])
def test_many_tasks(out, tmp_path, model, command):
    write({"tasks.jsonl": '{"request": "Describe the client."}'})
    options = ["--model", "any", "--base-url", model.url, "--rounds", "1", "-o", str(tmp_path / "out.jsonl")]
    status_of([*command, "tasks.jsonl", "--check-command", f"{PRINTS} {{file}}; false", *options])
    assert "[redacted PAYMENTS_SECRET]" in out()


def test_a_committed_key_that_is_replaced_is_reported_without_either_value(out):
    commit({"app/api_keys.py": f"LIVE = {SETTINGS[::-1]!r}\n", "secrets.json": '{"a": 1}'})
    write({"app/api_keys.py": "LIVE = 'Nw8Rt3Yq6Bd1Kf5Xs9'\n", "secrets.json": '{"a": 2}'})
    assert status_of(["review", "--verbose", "--path", "app/api_keys.py", "--path", "secrets.json"]) == 1
    text = out()
    assert "secrets.json" in text and "[redacted LIVE" in text
    assert "Nw8Rt3Yq" not in text and SETTINGS[::-1][:8] not in text


def test_a_file_that_is_named_outright_is_sent_and_written_back_whole(model, capfd):
    commit({".gitignore": "local_settings.py"})
    draft = f"API_KEY = {SETTINGS!r}\n\n\ndef header():\n    return 'Bearer ' + API_KEY\n"
    write(
        {"local_settings.py": draft, "test_it.py": "from local_settings import *\nassert 'Token' in header()"}
    )
    fixed, critic = draft.replace("Bearer", "Token"), model.handler
    model.handler = lambda request: critic(request) if request.schema else f"```python\n{fixed}```"
    options = ["--model", "any", "--base-url", model.url, "--tests", "test_it.py", "--in-place"]
    assert status_of(["code", "Make header use Token.", "--draft", "local_settings.py", *options]) == 0
    assert SETTINGS in model.requests[0].prompt
    capfd.readouterr()
    status_of(["runs", "list", "--json"])
    run = re.search(r'"id": ?"(\w+)"', capfd.readouterr().out)[1]
    assert status_of(["runs", "resume", run, "-o", "again.py"]) == 0
    assert Path("local_settings.py").read_text() == Path("again.py").read_text() == fixed
