import asyncio
import subprocess
import sys

import httpx2
import psutil
import pytest

from redraft.core.calls import Message, Request
from redraft.core.errors import UsageError
from redraft.models.local import LocalModel, engine

HELLO = Request("draft", (Message(role="user", content="hello"),), max_tokens=1)


def servers(path):
    return [
        process
        for process in psutil.process_iter(["cmdline"])
        if str(path) in (process.info["cmdline"] or ())
    ]


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda data: b"<html>", "not a GGUF model file"),
        (lambda data: data[:200], "damaged"),
        (lambda data: data[:-2000], "damaged"),
        (lambda data: data.replace(b"llama", b"llamb"), "unknown model architecture"),
    ],
)
async def test_a_bad_file_is_one_quiet_line(convert, capfd, damage, message):
    path = convert()
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(UsageError, match=message) as raised:
        await LocalModel(f"local:{path}").open()
    assert "\n" not in str(raised.value)
    assert capfd.readouterr() == ("", "")


async def test_a_missing_file_and_a_missing_extra(tmp_path, monkeypatch):
    with pytest.raises(UsageError, match="Cannot read the model file"):
        await LocalModel(f"local:{tmp_path}/none.gguf").open()
    monkeypatch.setitem(sys.modules, "xllamacpp", None)
    with pytest.raises(UsageError, match=r"\[local\] extra"):
        await LocalModel("local").open()


def test_one_engine_serves_every_event_loop_and_is_restarted_if_it_dies(convert, monkeypatch):
    monkeypatch.setenv("REDRAFT_CONTEXT_TOKENS", "256")
    path = convert()

    async def use():
        model = LocalModel(f"local:{path}")
        await model.open()
        reply = await model.complete(HELLO, None)
        await model.close()
        assert (model.window, reply.fault) == (256, None)

    asyncio.run(use())
    [first] = servers(path)
    asyncio.run(use())
    assert servers(path) == [first]
    first.kill()
    first.wait()
    asyncio.run(use())
    assert len(servers(path)) == 1


async def test_the_port_wants_its_key_and_has_no_web_page(convert):
    endpoint = await engine.load(convert(), 256)
    assert endpoint.url.startswith("http://127.0.0.1:")
    async with httpx2.AsyncClient(base_url=endpoint.url, trust_env=False) as stranger:
        assert (await stranger.post("/completion", json={"prompt": "a"})).status_code == 401
        assert (await stranger.get("/")).is_error


@pytest.mark.parametrize("ending", ["", "os._exit(0)"])
def test_the_engine_ends_with_its_process(convert, ending):
    path = convert()
    name = f"local:{path}"
    code = f"import asyncio, os, redraft.models.local as m; asyncio.run(m.LocalModel({name!r}).open())"
    done = subprocess.run([sys.executable, "-Werror", "-c", f"{code}\n{ending}"], capture_output=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")
    psutil.wait_procs(servers(path), timeout=30)
    assert servers(path) == []


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ({}, ("passive", "1000")),
        ({"OMP_WAIT_POLICY": "active"}, ("active", None)),
        ({"GOMP_SPINCOUNT": "300000"}, (None, "300000")),
    ],
)
async def test_threads_spin_briefly_unless_the_user_says_how_they_wait(convert, monkeypatch, given, expected):
    names = ("OMP_WAIT_POLICY", "GOMP_SPINCOUNT")
    for name in names:
        monkeypatch.delenv(name, raising=False)
    for name, value in given.items():
        monkeypatch.setenv(name, value)
    path = convert()
    await LocalModel(f"local:{path}").open()
    (server,) = servers(path)
    assert tuple(map(server.environ().get, names)) == expected


@pytest.mark.skipif(sys.platform != "linux", reason="limits the address space")
def test_too_little_memory_is_named(convert):
    name = f"local:{convert(max_position_embeddings=2**24)}"
    code = (
        "import asyncio, os, resource, redraft.models.local as m\n"
        "os.environ['REDRAFT_CONTEXT_TOKENS'] = str(2**24)\n"
        "resource.setrlimit(resource.RLIMIT_AS, (2**31, 2**31))\n"
        f"asyncio.run(m.LocalModel({name!r}).open())"
    )
    said = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stderr
    assert "ModelError: There is not enough memory for tiny model.gguf. Lower" in said
