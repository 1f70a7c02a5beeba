"""A machine on which code cannot be confined."""

import errno
import sys
from functools import partial

import pytest

import redraft
from redraft.sandbox import Sandbox
from redraft.testing import ScriptedModel
from tests.support.user_tests import ADD, SUBTRACT

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Landlock is Linux's")
TESTS = "assert add(1, 2) == 3\nassert add(2, 2) == 4"


@pytest.fixture
def no_landlock(monkeypatch):
    monkeypatch.setattr("redraft.checks.code.python.Sandbox", partial(Sandbox, landlock=0))


def test_it_is_said_before_any_call_and_the_remedy_works(no_landlock):
    model = ScriptedModel([f"```python\n{ADD}```"])
    options = {"recipe": "code", "model": model, "strategy": "single"}
    with pytest.raises(redraft.UsageError, match=r"Landlock.*--unconfined, or unconfined=True"):
        redraft.run("Write add(a, b).", **options)
    # The one scripted reply is still unspent.
    assert redraft.run("Write add(a, b).", unconfined=True, **options).passed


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
