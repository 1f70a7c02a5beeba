"""The confinement of a test command. Each attempt is on a file, server or process that the test made."""

import asyncio
import os
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

import psutil
import pytest

from redraft import UsageError
from redraft.code.tests.driver import Driver, Selection
from redraft.code.tests.hosts import CommandHost
from redraft.code.tests.settings import Runner
from redraft.files.trees.projects import tree_of
from tests.support.projects import write

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="tried on Linux only")


@pytest.fixture
def root(tmp_path):
    return write({"a.txt": "old\n"}, tmp_path / "a project")


async def run(root, command, changes=None, seconds=300, unconfined=False):
    host, tree = CommandHost(confined=not unconfined), tree_of(root).with_changes(changes or {})
    return (
        await Driver(host, host).run(tree, Selection(Runner("command", ""), command=command), seconds)
    ).ended


def sleepers(mark):
    return [p for p in psutil.process_iter(["cmdline"]) if p.info["cmdline"] == ["sleep", mark]]


async def test_it_runs_on_a_copy_with_the_changes_and_may_build_there(root):
    write({"gone.txt": ""}, root)
    script = "echo 'cat a.txt new/b.txt' > s; chmod +x s; ./s; ls; touch $HOME/x $TMPDIR/x"
    ended = await run(root, script, {"a.txt": b"new\n", "new/b.txt": b"b\n", "gone.txt": None})
    assert (ended.status, ended.output.split()) == (0, ["new", "b", "a.txt", "new", "s"])
    assert (sorted(os.listdir(root)), (root / "a.txt").read_text()) == (["a.txt", "gone.txt"], "old\n")


@pytest.mark.parametrize("unconfined", [False, True])
async def test_the_project_s_own_path_in_the_command_means_the_copy(root, unconfined):
    ended = await run(root, f"cat '{root}/a.txt'", {"a.txt": b"new"}, unconfined=unconfined)
    assert ended.output == "new"


@pytest.mark.parametrize(
    "attempt", ["cat {}", "echo x > {}", "rm {}", "chmod 777 {}", "chmod 777 link", "cat link", "ln {} hard"]
)
async def test_a_file_outside_is_out_of_reach(root, tmp_path, attempt):
    file = write({"mine": "private"}, tmp_path) / "mine"
    file.chmod(0o600)
    (root / "link").symlink_to(file)
    ended = await run(root, attempt.format(file))
    assert ended.status not in (0, None) and "private" not in ended.output
    assert (file.read_text(), file.stat().st_mode & 0o777) == ("private", 0o600)


@pytest.mark.parametrize(("unconfined", "reached"), [(False, False), (True, True)])
async def test_a_server_on_loopback_is_out_of_reach(root, unconfined, reached):
    with socket.create_server(("127.0.0.1", 0)) as server:
        connect = f"import socket; socket.create_connection({server.getsockname()}); print('reached' * 2)"
        ended = await run(root, f'{sys.executable} -c "{connect}"', unconfined=unconfined)
    assert ("reachedreached" in ended.output, "PermissionError" in ended.output) == (reached, not reached)


async def test_no_key_gets_in(root, monkeypatch):
    monkeypatch.setenv("SOME_TOKEN", "hunter2")
    write({".env": "KEY=hunter2", "config/secrets.json": "hunter2", "password.js": "source"}, root)
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as holder:
        ended = await run(root, f"env; grep -r '' .; cat /proc/{holder.pid}/environ")
    assert "hunter2" not in ended.output and "source" in ended.output


async def test_installed_packages_are_read_and_never_written(root):
    write({"node_modules/left/index.js": "left ", "packages/own/index.js": "old"}, root)
    (root / "node_modules/own").symlink_to("../packages/own")
    script = "cd node_modules; cat left/index.js own/index.js; mkdir .cache && rm left/index.js"
    ended = await run(root, script, {"packages/own/index.js": b"new"})
    assert ended.output.startswith("left new") and "rm: " in ended.output
    assert (root / "node_modules/left/index.js").exists()


@pytest.mark.parametrize("ending", ["exit 0", "sleep 600"])
async def test_no_process_or_folder_outlives_it(root, tmp_path, monkeypatch, ending):
    monkeypatch.setattr(tempfile, "tempdir", str(write({"temp/x": ""}, tmp_path) / "temp"))
    mark = f"600.{os.getpid()}"
    ended = await run(root, f"(setsid sleep {mark} &); sleep 0.2; {ending}", seconds=2)
    assert ended.timed_out or ending == "exit 0"
    assert (sleepers(mark), os.listdir(tmp_path / "temp")) == ([], ["x"])


async def test_cancelling_ends_it(root):
    mark = f"601.{os.getpid()}"
    running = asyncio.create_task(run(root, f"sleep {mark}"))
    while not (sleepers(mark) or running.done()):
        await asyncio.sleep(0.1)
    running.cancel()
    with pytest.raises(asyncio.CancelledError):
        await running
    assert sleepers(mark) == []


async def test_endless_output_is_stopped(root):
    assert (await run(root, "yes")).stopped == "stopped for printing over 16 MB"


async def test_nothing_is_written_through_a_link_that_leaves_the_project(root, tmp_path):
    (root / "out").symlink_to(write({"x": "mine"}, tmp_path / "outside"))
    with pytest.raises(UsageError, match="outside the project"):
        await run(root, "true", {"out/x": b"new"})
    assert Path(tmp_path, "outside/x").read_text() == "mine"
