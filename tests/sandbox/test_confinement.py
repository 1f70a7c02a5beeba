"""Each attempt aims at a file, process or loopback server that the test has made."""

import ctypes
import ctypes.util
import json
import os
import shutil
import socket
import struct
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

import redraft.sandbox
from redraft.sandbox import Job, Outcome, Sandbox, Unavailable, exchange, selftest
from redraft.sandbox.inside import seatbelt, seccomp, syscalls

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="tests Landlock and seccomp")

TRY_EACH = """
import ctypes, fcntl, os, resource, socket, subprocess, sys
globals().update(payload["targets"])
for attempt in payload["attempts"]:
    try:
        exec(attempt)
    except OSError:
        continue
    send(attempt)
"""
FORBIDDEN = [
    "open(file).read()",
    "open(file, 'a')",
    "os.listdir(folder)",
    "open(folder + '/new', 'w')",
    "os.remove(file)",
    "os.rename(file, 'mine')",
    "os.link(file, 'hard')",
    "os.symlink(file, 'soft'); open('soft').read()",
    "os.truncate(file, 0)",
    "os.open(file, os.O_RDONLY | os.O_TRUNC)",
    "os.open(file, 3 | os.O_TRUNC)",
    "os.chown(file, os.getuid(), -1)",
    "os.setxattr(file, 'user.mark', b'1')",
    "open(f'/proc/{pid}/environ').read()",
    "os.kill(pid, 0)",
    "resource.prlimit(pid, resource.RLIMIT_NOFILE)",
    "os.setpriority(os.PRIO_PROCESS, pid, 19)",
    "fcntl.fcntl(os.pipe()[0], fcntl.F_SETOWN, pid)",
    "socket.create_connection(('127.0.0.1', port))",
    "socket.socket(type=socket.SOCK_DGRAM)",
    "socket.socket(socket.AF_UNIX).connect(unix)",
    "socket.socketpair(type=socket.SOCK_DGRAM)",
    "os.fork() or os._exit(0)",
    "subprocess.run([sys.executable, '-V'])",
    "os.memfd_create('x')",
    "os.execv(sys.executable, [sys.executable, '-V'])",
]
ORDINARY = """
import asyncio, concurrent.futures, decimal, getpass, hashlib, os, shutil, signal, sqlite3, ssl, tempfile
import uuid
with tempfile.TemporaryDirectory() as folder:
    with sqlite3.connect(folder + "/db") as database:
        database.execute("create table t (x)")
    shutil.copytree(folder, "copy")
    shutil.move("copy/db", "db")
asyncio.run(asyncio.to_thread(uuid.uuid4))
with concurrent.futures.ThreadPoolExecutor(20) as pool:
    send(sum(pool.map(abs, range(-50, 0))))
signal.signal(signal.SIGALRM, lambda *_: send(getpass.getuser()))
signal.raise_signal(signal.SIGALRM)
"""
LEVELS = [1, 2, 3, 4, 5, 6, None]


@pytest.fixture
def targets():
    with (
        tempfile.TemporaryDirectory() as folder,
        socket.create_server(("127.0.0.1", 0)) as tcp,
        socket.create_server(f"{folder}/socket", family=socket.AF_UNIX) as unix,
        subprocess.Popen(["cat"], stdin=subprocess.PIPE) as process,
    ):
        Path(folder, "private").write_text("mine")
        names = {"folder": folder, "file": f"{folder}/private", "unix": unix.getsockname()}
        yield {**names, "port": tcp.getsockname()[1], "pid": process.pid}


@pytest.mark.parametrize("level", LEVELS)
async def test_nothing_outside_is_reachable_at_any_landlock_level(level, targets):
    file = Path(targets["file"])
    before = file.stat()
    ignored = ["os.chmod(file, 0o777)", "os.utime(file, (1, 1))"]
    payload = {"targets": targets, "attempts": [*ignored, *FORBIDDEN]}
    outcome = await Sandbox(landlock=level).run(Job(TRY_EACH, payload=payload))
    assert (outcome.ended, outcome.records) == ("finished", ignored)
    assert (file.stat().st_mode, file.stat().st_mtime) == (before.st_mode, before.st_mtime)
    assert file.read_text() == "mine"


async def test_the_same_attempts_succeed_unconfined(targets):
    attempts = [
        each for each in FORBIDDEN if not any(word in each for word in ("remove", "rename", "xattr", "execv"))
    ]
    payload = {"targets": targets, "attempts": attempts}
    assert (await Sandbox(unconfined=True).run(Job(TRY_EACH, payload=payload))).records == attempts


@pytest.mark.parametrize("level", [1, 3, None])
async def test_ordinary_code_works(level):
    outcome = await Sandbox(landlock=level).run(Job(ORDINARY))
    assert (outcome.records, outcome.detail) == ([1275, "sandbox"], "")


async def test_a_job_sees_neither_the_environment_nor_an_editable_project(tmp_path, monkeypatch):
    monkeypatch.setenv("SOME_TOKEN", "hunter2")
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path], check=True)
    (next(tmp_path.glob("lib/*/site-packages")) / "project.pth").write_text(str(tmp_path))
    (tmp_path / ".env").write_text("KEY=1")
    script = (
        "import ctypes, os\nsend([str(os.environ), ctypes.CDLL(None).getenv(b'SOME_TOKEN')])\nopen(payload)"
    )
    outcome = await Sandbox(str(tmp_path / "bin/python")).run(Job(script, payload=str(tmp_path / ".env")))
    assert "hunter2" not in outcome.records[0][0]
    assert outcome.records[0][1] == 0
    assert "PermissionError" in outcome.detail


@pytest.mark.skipif(os.name != "posix" or os.getuid() != 0, reason="the other tests already run without root")
@pytest.mark.skipif(not os.path.exists("/usr/bin/python3"), reason="needs a Python that anyone can run")
def test_it_confines_and_cleans_up_for_an_ordinary_user(targets):
    folder = Path(targets["folder"])
    shutil.copytree(Path(redraft.sandbox.__file__).parent, folder / "redraft/sandbox")
    for path in (folder, *folder.iterdir()):
        os.chown(path, 65534, 65534)
    program = (
        "import asyncio, json, sys\nfrom redraft.sandbox import *\n"
        "outcome = asyncio.run(Sandbox().run(Job(**json.load(sys.stdin))))\n"
        "print(outcome.ended, outcome.records)"
    )
    payload = {"targets": targets, "attempts": ["os.mkdir('closed', 0)", *FORBIDDEN]}
    job = json.dumps({"script": TRY_EACH, "payload": payload})
    options = {"cwd": folder, "env": {"TMPDIR": str(folder)}, "user": 65534, "group": 65534, "text": True}
    said = subprocess.check_output(["/usr/bin/python3", "-c", program], input=job, **options)
    assert said == "finished [\"os.mkdir('closed', 0)\"]\n"
    assert not list(folder.glob("redraft-sandbox-*"))


async def test_without_landlock_no_code_runs(tmp_path):
    sandbox = Sandbox(landlock=0)
    assert "--unconfined" in await sandbox.unavailable()
    with pytest.raises(Unavailable):
        await sandbox.run(Job("open(payload, 'w')", payload=str(tmp_path / "ran")))
    assert not (tmp_path / "ran").exists()


async def test_the_self_test_notices_confinement_that_does_not_hold():
    with pytest.raises(Unavailable, match=r"read other files and write .* network .* processes and signal"):
        await selftest.prove(Sandbox(unconfined=True).run, confined=True)


async def test_the_self_test_must_finish():
    async def crash(job):
        return Outcome([], "crashed", "crashed the interpreter (SIGSYS)")

    with pytest.raises(Unavailable, match="SIGSYS"):
        await selftest.prove(crash, confined=True)


@pytest.mark.skipif(not ctypes.util.find_library("seccomp"), reason="needs libseccomp")
@pytest.mark.parametrize("machine", syscalls.MACHINES)
def test_system_call_numbers_agree_with_libseccomp(machine):
    resolve = ctypes.CDLL(ctypes.util.find_library("seccomp")).seccomp_syscall_resolve_name_arch
    for name in syscalls.ALL.keys() - {"fchmodat2"}:  # newer than some libraries
        known = resolve(ctypes.c_uint32(syscalls.MACHINES[machine][1]), name.encode())
        assert syscalls.number(name, machine) == max(known, -1), name


def interpret(code, audit, number, *arguments):
    data = struct.pack("II7Q", number, audit, 0, *arguments, *[0] * (6 - len(arguments)))
    steps, at, word = list(struct.iter_unpack("HBBI", code)), 0, 0
    while steps[at][0] != 0x06:
        operation, yes, no, value = steps[at]
        if operation == 0x15:
            at += yes if word == value else no
        else:
            word = word & value if operation == 0x54 else struct.unpack_from("I", data, value)[0]
        at += 1
    return steps[at][3]


@pytest.mark.parametrize("machine", syscalls.MACHINES)
def test_the_filter_for_each_machine(machine):
    code = seccomp.for_process(seccomp.program(machine, guard_truncation=True), 77)
    audit = syscalls.MACHINES[machine][1]

    def verdict(name, *arguments):
        return interpret(code, audit, syscalls.number(name, machine), *arguments)

    allowed = [
        ("read",),
        ("kill", 77),
        ("clone", 0x3D0F00),
        ("openat", 0, 0, 0o1101),
        ("socketpair", 1, 0x80001),
    ]
    denied = [("socket",), ("kill", 78), ("kill", 0), ("clone", 17), ("openat", 0, 0, 0o1000), ("prctl", 1)]
    assert {verdict(*call) for call in allowed} == {seccomp.ALLOW}
    assert {verdict(*call) for call in denied} == {seccomp.DENY}
    io_uring, clone3, x32_read = 425, 435, 0x40000000
    assert {interpret(code, audit, number) for number in (io_uring, clone3, x32_read)} == {seccomp.MISSING}
    assert interpret(code, 0x40000003, 0) == seccomp.KILL


def test_the_seatbelt_profile_denies_by_default_and_holds_no_path(monkeypatch):
    monkeypatch.setattr(seatbelt, "SANDBOX_EXEC", sys.executable)
    command = seatbelt.Seatbelt(['/odd") (allow default']).command("/scratch")
    profile = command[command.index("-p") + 1]
    assert "(deny default)" in profile
    assert not any(word in profile for word in ("odd", "scratch", "network", "process-fork"))
    assert profile.count("(") == profile.count(")")
    assert {"WRITABLE=/scratch/job", 'PATH1=/odd") (allow default'} <= set(command)


def test_a_job_runs_by_way_of_a_stand_in_for_sandbox_exec(tmp_path):
    fake = tmp_path / "sandbox-exec"
    fake.write_text('#!/bin/sh\nwhile [ "$1" = -D ] || [ "$1" = -p ]; do shift 2; done\nexec "$@"\n')
    fake.chmod(0o755)
    request = exchange.prepare(Job("print('aside'); send(payload)", payload=5), tmp_path)
    program = (
        "import json, os, sys\nfrom redraft.sandbox.inside import seatbelt\n"
        "seatbelt.SANDBOX_EXEC = sys.argv[1]\n"
        "seatbelt.Seatbelt([]).confine(json.loads(sys.argv[2]), os.dup(1))"
    )
    done = subprocess.run([sys.executable, "-c", program, fake, json.dumps(request)], capture_output=True)
    reply = {
        "sent": done.stdout,
        "output": done.stderr,
        "status": 0,
        "breach": None,
        "seconds": 0,
        "changed": [],
    }
    assert exchange.outcome(request, reply) == Outcome([5], "finished", output="aside\n")


def test_importing_needs_nothing_that_windows_lacks():
    block = "import asyncio, sys\nsys.modules.update(resource=None, fcntl=None, ctypes=None)\n"
    subprocess.run(
        [sys.executable, "-c", block + "import redraft.sandbox.portable, redraft.sandbox.inside.child"],
        check=True,
    )


async def test_touching_a_file_creates_it():
    script = "import os, pathlib; new = pathlib.Path('new'); new.touch(); new.touch(); send(os.listdir())"
    assert (await Sandbox().run(Job(script))).records == [["new"]]
