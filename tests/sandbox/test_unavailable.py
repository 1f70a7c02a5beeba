"""A machine on which code cannot be confined."""

import errno
import sys
import warnings
from functools import partial
from pathlib import Path

import pytest

import redraft
from redraft import steps
from redraft.frontends.cli import status_of
from redraft.sandbox import Sandbox
from redraft.testing import ScriptedModel
from tests.support.loopback import Loopback
from tests.support.served import served
from tests.support.user_tests import ADD, SUBTRACT

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Landlock is Linux's")
TESTS = "assert add(1, 2) == 3\nassert add(2, 2) == 4"


@pytest.fixture
def no_landlock(monkeypatch):
    monkeypatch.setattr("redraft.code.examine.lab.Sandbox", partial(Sandbox, landlock=0))


REQUEST = "Write the Python function double(number)."


def in_a_graph(**options):
    from redraft.integrations.langgraph import build_graph

    return redraft.Run.model_validate(build_graph(**options).invoke({"request": REQUEST})["run"])


def in_steps(**options):
    return steps.critique(steps.draft(REQUEST, **options))


def in_a_batch(**options):
    return redraft.batch([{"request": REQUEST}] * 2, **options)[1]


@pytest.mark.parametrize("way", [partial(redraft.run, REQUEST), in_steps, in_a_batch, in_a_graph])
def test_python_warns_once_before_any_call_and_goes_on(no_landlock, way):
    said = []
    with Loopback() as server, warnings.catch_warnings(action="always", category=UserWarning):
        warnings.showwarning = lambda message, *_: said.append((str(message), len(server.requests)))
        run = way(recipe="code", model="any", base_url=server.url)
    [(warning, calls)] = [each for each in said if "Landlock" in each[0]]
    assert calls == 0 and "unconfined=True" in warning and "def double" in run.text
    assert warning in run.warnings and warning not in run.brief.remarks and not run.passed


def test_the_server_goes_on_and_says_so(no_landlock):
    with served(model=ScriptedModel([f"```python\n{ADD}```"]), strategy="single") as server:
        assert "Landlock" in server.post(model="redraft/code").json()["redraft"]["warnings"][0]


@pytest.mark.parametrize(
    "arguments",
    [
        ["code", REQUEST, "--model"],
        ["batch", "a.csv", "--recipe=code", "--model"],
        ["check", "a.py", "--critic-model"],
    ],
)
def test_the_command_stops_before_any_call_and_the_remedy_works(no_landlock, capsys, arguments):
    Path("a.csv").write_text(f"request\n{REQUEST}\n{REQUEST}\n")
    Path("a.py").write_text(ADD)
    with Loopback() as server:
        command = [*arguments, "any", "--base-url", server.url]
        assert (status_of(command), server.requests) == (2, [])
        assert capsys.readouterr().err.count("Landlock") == 1
        assert status_of([*command, "--unconfined"]) == 0


def test_without_a_model_it_is_said_once(no_landlock):
    checked = redraft.check(ADD, recipe="code", tests=[TESTS])
    compared = redraft.compare(SUBTRACT, ADD, recipe="code", tests=[TESTS])
    assert not checked.passed
    for result in (checked, compared):
        assert result.model_dump_json().count("Landlock") == 1


@pytest.mark.parametrize(
    ("error", "release", "said"),
    [
        (errno.ENOSYS, "4.4.0", "came with 5.13"),
        (errno.EPERM, "5.4.0-150-generic", "came with 5.13"),
        (errno.ENOSYS, "6.1.85+", "built without Landlock"),
        (errno.EOPNOTSUPP, "5.15.0", "lsm="),
        (errno.EPERM, "6.8.0", "seccomp profile"),
    ],
)
def test_the_cause_is_true_of_the_kernel(error, release, said):
    from redraft.sandbox.inside.linux import why_no_landlock

    cause = why_no_landlock(error, release)
    assert said in cause
    assert ("5.13" in cause) == ("5.13" in said)
