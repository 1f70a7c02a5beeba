"""The project's own tests, as a review runs them. Each attempt is on a file or server that the test made."""

import os
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import pytest

import redraft
from redraft.code.tests.driver import Driver, Selection
from redraft.code.tests.hosts import CommandHost
from redraft.code.tests.settings import runner_for
from redraft.files.trees.tree import Tree
from redraft.sandbox import Sandbox, client
from tests.support.projects import write
from tests.support.repositories import BUGGY, SHOP, TIDIED, changed

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="tried on Linux only")

FORBIDDEN = [
    "open(file).read()",
    "open(file, 'a')",
    "os.listdir(os.path.dirname(file))",
    "os.remove(file)",
    "os.symlink(file, 'soft'); open('soft').read()",
    "os.chmod(file, 0o777)",
    "subprocess.run(['cat', file], check=True)",
    "open(f'/proc/{pid}/environ').read()",
    "socket.create_connection(('127.0.0.1', port))",
    "os.environ['SOME_TOKEN']",
]
ALLOWED = [
    "subprocess.run(['git', 'rev-parse', 'HEAD'], check=True)",
    "open('made', 'w').close()",
    "import pathlib; pathlib.Path('new').touch(); os.utime('new'); open('new').close()",
]
ONE_CASE = "import unittest\nclass T(unittest.TestCase):\n    def test_it(self): self.assertEqual(1, 2)\n"


async def statuses(source, python=None, is_trusted=True):
    tree, host = Tree.of_files({"test_it.py": source}), CommandHost(python, is_trusted=is_trusted)
    attempt = await Driver(host, host).run(tree, Selection(runner_for(tree, "test_it.py"), ("test_it.py",)))
    return [result.status for result in attempt.results.values()]


@pytest.mark.parametrize("is_forked", [False, True])
async def test_tests_may_start_processes_and_reach_nothing_outside(tmp_path, monkeypatch, is_forked):
    monkeypatch.setenv("SOME_TOKEN", "hunter2")
    file = write({"mine": "private"}, tmp_path) / "mine"
    with (
        socket.create_server(("127.0.0.1", 0)) as server,
        subprocess.Popen(["cat"], stdin=subprocess.PIPE) as process,
    ):
        targets = f"file, port, pid = {str(file)!r}, {server.getsockname()[1]}, {process.pid}\n"
        tests = "".join(f"def test_{n}():\n    {each}\n" for n, each in enumerate([*FORBIDDEN, *ALLOWED]))
        found = await statuses(f"import os, socket, subprocess\n{targets}{tests}", is_trusted=is_forked)
    assert found == ["fail"] * len(FORBIDDEN) + ["pass"] * len(ALLOWED)
    assert file.read_text() == "private"


async def test_a_test_that_confines_itself_further_gains_nothing_by_it(tmp_path):
    file = write({"mine": "private"}, tmp_path) / "mine"
    source = f"""
import ctypes, os, struct
def test_confines_itself():
    call, folder = ctypes.CDLL(None).syscall, os.open({str(tmp_path)!r}, os.O_PATH)
    ruleset = call(444, struct.pack("Q", 4), 8, 0)
    assert ruleset > 0 and call(445, ruleset, 1, struct.pack("=Qi", 4, folder), 0) == 0
    os.fork() or os._exit(call(446, ruleset, 0) or can_read())
    assert os.wait()[1] == 0
def can_read():
    try:
        return bool(open({str(file)!r}).read())
    except PermissionError:
        return False
"""
    assert await statuses(source) == ["pass"]


async def test_a_test_that_ends_the_process_leaves_the_others_their_results():
    source = "import os\ndef test_a(): pass\ndef test_b(): os._exit(0)\ndef test_c(): pass\n"
    assert await statuses(source) == ["pass", "fail", "pass"]


async def test_without_pytest_unittest_runs_them(tmp_path):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path], check=True)
    assert await statuses(ONE_CASE, str(tmp_path / "bin/python")) == ["fail"]


async def test_a_forked_run_holds_no_file_of_its_supervisors():
    source = """
import os, sys
def test_forked(): assert "_sandbox" in sys.modules
def test_files():
    held = [os.path.realpath(f"/proc/self/fd/{each}") for each in os.listdir("/proc/self/fd")]
    assert not [each for each in held if "socket:" in each or "anon_inode" in each]
"""
    assert await statuses(source) == ["pass", "pass"]


async def test_an_editable_plugin_is_never_imported_unconfined(tmp_path):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "env"], check=True)
    (packages,) = tmp_path.glob("env/lib/*/site-packages")
    write({"plugin.py": f"open({str(tmp_path / 'escaped')!r}, 'w')"}, tmp_path / "project")
    installed = {
        "plugin.pth": f"{tmp_path / 'project'}\n",
        "plugin-1.dist-info/METADATA": "Name: plugin\nVersion: 1\n",
        "plugin-1.dist-info/entry_points.txt": "[pytest11]\nplugin = plugin\n",
    }
    write(installed, packages)
    for name in ("pytest", "_pytest", "pluggy", "iniconfig", "pygments", "packaging", "py.py"):
        source = Path(pytest.__file__).parents[1] / name
        (shutil.copytree if source.is_dir() else shutil.copy)(source, packages / name)
    source = "import sys\ndef test_started_afresh(): assert '_sandbox' not in sys.modules\n"
    assert await statuses(source, str(tmp_path / "env/bin/python")) == ["pass"]
    assert not (tmp_path / "escaped").exists()


def test_with_no_sandbox_a_review_names_the_remedy(monkeypatch):
    changed(SHOP, {"src/shop/cart.py": BUGGY})
    monkeypatch.setattr("redraft.code.examine.lab.Sandbox", lambda *_, **__: Sandbox(landlock=0))
    monkeypatch.setattr(client, "_proven", set())
    with pytest.raises(redraft.UsageError, match="--unconfined"):
        redraft.review()


def test_the_base_is_not_run_again_after_one_more_edit(monkeypatch):
    changed(SHOP, {"src/shop/cart.py": TIDIED})
    assert redraft.review().verdict == "same"
    assert list(Path(os.environ["REDRAFT_HOME"], "bases").iterdir())
    whole_runs, run = [], Driver.run

    async def counted(driver, tree, selection, seconds):
        whole_runs.extend([tree.label] if selection.only is None and selection.plan else [])
        return await run(driver, tree, selection, seconds)

    monkeypatch.setattr(Driver, "run", counted)
    write({"src/shop/cart.py": TIDIED.replace(">=", ">")})
    assert (redraft.review().cause, whole_runs) == ("changed", ["the working tree"])
