"""The command when its streams fail, its home is missing or it is told to end."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from redraft.frontends.cli import status_of
from tests.support.loopback import PROSE, Loopback
from tests.support.served import eventually

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses /dev/full and POSIX signals")
COMMAND = [sys.executable, "-m", "redraft"]


@pytest.fixture
def text():
    with Loopback() as server:
        yield ["text", "Bees.", "--strategy=single", "--model=any", f"--base-url={server.url}"]


@pytest.mark.parametrize(("redirect", "cause"), [(">/dev/full", "No space"), (">&-", "closed")])
def test_a_full_or_closed_stdout_is_one_line(redirect, cause):
    line = ["sh", "-c", f'"$@" {redirect}', "sh", *COMMAND, "--version"]
    done = subprocess.run(line, capture_output=True, text=True)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1) and cause in done.stderr


def test_files_are_written_though_the_reader_has_left(text):
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([*COMMAND, *text, "--json", "-o", "out.md"], stdout=writer, stderr=writer)
    os.close(writer)
    assert (done.returncode, Path("out.md").read_text()) == (0, PROSE + "\n")


def test_no_home_is_one_line(text, monkeypatch, capsys):
    for name in ("HOME", "REDRAFT_HOME", "XDG_DATA_HOME"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr("pwd.getpwuid", {}.__getitem__)
    assert status_of(text) == 2
    [line] = capsys.readouterr().err.splitlines()
    assert "REDRAFT_HOME" in line
    assert status_of([*text, "--no-save"]) == 0


def test_an_internal_error_is_never_taken_for_a_verdict(text, monkeypatch, capsys):
    monkeypatch.setattr("redraft.frontends.cli.output.check_destinations", lambda *_: 1 / 0)
    assert status_of(text) == 2
    [line] = capsys.readouterr().err.splitlines()
    assert "ZeroDivisionError" in line


@pytest.mark.parametrize("ctrl_c", [signal.SIG_DFL, signal.SIG_IGN])
def test_sigterm_gives_the_result_and_ends_the_check_command(text, ctrl_c):
    pid = Path("pid").absolute()
    with subprocess.Popen(
        [*COMMAND, *text, "--check-command", f"echo $$ > {pid}; exec sleep 40"],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, ctrl_c),
    ) as process:
        check = psutil.Process(int(eventually(lambda: pid.exists() and pid.read_text())))
        process.terminate()
        try:
            out, err = process.communicate(timeout=30)
        finally:
            process.kill()
    assert (process.returncode, out) == (130, PROSE + "\n")
    assert "redraft runs resume" in err and "Traceback" not in err
    check.wait(10)
