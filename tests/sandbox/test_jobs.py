"""What a job is given, what comes back, and its limits. Every flood here stops by itself."""

import os
import sys
from textwrap import dedent

import pytest

from redraft.sandbox import Job, Sandbox, Unavailable, portable
from redraft.sandbox.inside import vitals
from redraft.sandbox.ticket import Ticket
from redraft.sandbox.worker import ServerSetup


async def run(script, **options):
    return await Sandbox().run(Job(dedent(script), **options))


async def test_a_script_has_its_files_payload_and_modules():
    outcome = await run(
        "import pkg.mod\nfrom .extra import two\nsend(pkg.mod.x + payload + two)\n"
        "print('é', open('b').read())",
        files={"src/pkg/mod.py": "x = 4", "b": b"raw"},
        path=("src",),
        modules={"extra": "two = 2"},
        payload=1,
    )
    assert (outcome.records, outcome.ended, outcome.output) == ([7], "finished", "é raw\n")


async def test_jobs_share_nothing_and_hash_alike():
    script = (
        "import json, os\nsend([hasattr(json, 'mark'), os.listdir(), hash('a')])\njson.mark = open('x', 'w')"
    )
    first, second = await run(script), await run(script)
    assert first.records == second.records
    assert first.records[0][:2] == [False, []]


@pytest.mark.parametrize(
    ("script", "limits", "ended", "said"),
    [
        ("raise SystemExit(0)", {}, "exited", "exit(0)"),
        ("os._exit(0)", {}, "exited", "status 0"),
        ('os.write(3, b\'\\nE["finished",""]\\n\'); os._exit(0)', {}, "exited", "status 0"),
        ("1 / 0", {}, "crashed", "ZeroDivisionError"),
        ("os.abort()", {}, "crashed", "SIGABRT"),
        ("for _ in range(10**9): pass", {"seconds": 0.1}, "timeout", "ran for more than 0.1 s"),
        ("os.closerange(0, 9); time.sleep(30)", {"seconds": 0.1}, "timeout", "waited for more than 0.2 s"),
        ("bytearray(200 << 20)", {"memory_mb": 50}, "memory", "50 MB"),
        (
            "m = mmap.mmap(-1, 99 << 20); m[::4096] = bytes(99 << 8); time.sleep(5)",
            {"memory_mb": 30},
            "memory",
            "30 MB",
        ),
        ("for _ in range(9000): print('x' * 1000)", {"output_mb": 1}, "output", "1 MB"),
        ("open('f', 'wb').write(bytes(9 << 20))", {"disk_mb": 1}, "disk", "1 MB"),
        (
            "for n in range(9): open(str(n), 'wb').write(bytes(1 << 19))\ntime.sleep(5)",
            {"disk_mb": 1},
            "disk",
            "1 MB",
        ),
        (
            "fs = [tempfile.TemporaryFile() for _ in range(9)]\n"
            "for f in fs: f.write(bytes(1 << 19))\ntime.sleep(5)",
            {"disk_mb": 1},
            "disk",
            "1 MB",
        ),
        (
            "threading.stack_size(1 << 16)\n"
            "for _ in range(300): threading.Timer(5, int).start()\ntime.sleep(5)",
            {},
            "threads",
            "threads",
        ),
    ],
)
async def test_each_ending_is_named_and_keeps_the_records(script, limits, ended, said):
    outcome = await run(f"import mmap, os, tempfile, threading, time\nsend('before')\n{script}", **limits)
    assert (outcome.ended, outcome.records) == (ended, ["before"])
    assert said in outcome.detail


async def test_a_flood_of_records_is_cut_off():
    outcome = await run("for _ in range(9000): send('x' * 1000)", output_mb=1)
    assert outcome.ended == "output"
    assert 900 < len(outcome.records) < 1300


async def test_a_step_has_its_own_limit_and_a_timeout_says_where():
    files = {"slow.py": "def spin():\n    for _ in range(10**9): pass"}
    outcome = await run("import slow\nsend(1, 0.1)\nslow.spin()", files=files, step_seconds=20, seconds=60)
    assert (outcome.detail, outcome.stack) == ("ran for more than 0.1 s", (("slow.py", 2),))


async def test_changes_to_guarded_files_are_reported():
    script = "import os\nopen('a', 'w').write('same')\nos.remove('b')\nopen('c').read()"
    outcome = await run(script, files=dict.fromkeys("abc", "same"), guarded=("a", "b", "c"))
    assert outcome.changed == ("a", "b")


async def test_the_scratch_folder_goes_whatever_is_in_it(tmp_path):
    (tmp_path / "kept").write_text("x")
    outcome = await run(
        """
        import os
        send(os.getcwd())
        os.symlink(payload, "link")
        os.mkdir("closed", 0)
        for _ in range(1100):
            os.mkdir("d")
            os.chdir("d")
        """,
        payload=str(tmp_path),
    )
    assert not os.path.lexists(outcome.records[0])
    assert (tmp_path / "kept").exists()


async def test_a_file_cannot_be_placed_outside_the_scratch_folder():
    with pytest.raises(ValueError, match="outside"):
        await run("", files={"../x": ""})


async def test_an_interpreter_that_does_not_work_is_named(tmp_path):
    wrong = tmp_path / "python"
    assert "--python" in await Sandbox(str(wrong)).unavailable()
    wrong.write_text("#!/bin/sh\necho not python >&2\n")
    wrong.chmod(0o755)
    with pytest.raises(Unavailable, match="not python"):
        await Sandbox(str(wrong)).run(Job(""))


async def test_without_fork_only_unconfined_jobs_run(monkeypatch):
    monkeypatch.delattr(os, "fork")
    assert "WSL2" in await Sandbox(landlock=99).unavailable()
    outcome = await Sandbox(unconfined=True).run(Job("import m; print(1); send(m.x)", {"m.py": "x = 2"}))
    assert (outcome.records, outcome.ended, outcome.output) == ([2], "finished", "1\n")


def test_without_fork_a_job_still_times_out():
    job = Job("import time; send(1, 0.05); time.sleep(30)")
    assert portable.run(ServerSetup(sys.executable, confined=False), job, Ticket()).ended == "timeout"


@pytest.mark.skipif(not os.path.exists("/bin/ps"), reason="needs ps")
def test_ps_stands_in_for_proc():
    assert vitals.from_ps(os.getpid()).memory == pytest.approx(vitals.read(os.getpid()).memory, rel=0.2)
