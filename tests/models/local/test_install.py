import asyncio
import random
import subprocess
import sys

import gguf
import pytest

from redraft.core.errors import ModelError, UsageError
from redraft.models.local import LocalModel
from tests.support.hub import COMMIT, tiny_llama

pytestmark = pytest.mark.slow

GGUF = b"GGUF" + bytes(5000)


def split(path):
    """The model in several files, as llama.cpp's own splitter lays them out."""
    reader = gguf.GGUFReader(path)
    writer = gguf.GGUFWriter(path.with_name("tiny-Q4_0.gguf"), "llama", split_max_tensors=6)
    for key, field in reader.fields.items():
        if not key.startswith(("GGUF.", "general.architecture")):
            writer.add_key_value(key, field.contents(), *field.types)
    for tensor in reader.tensors:
        writer.add_tensor(tensor.name, tensor.data, raw_dtype=tensor.tensor_type)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    return {f"Q4_0/{part.name}": part.read_bytes() for part in path.parent.glob("*-of-*.gguf")}


async def test_safetensors_are_converted_once_and_then_need_no_hub(hub, tmp_path, capfd):
    hub.repos["me/tiny"] = tiny_llama()
    model = LocalModel("local:me/tiny")
    await model.open()
    out, err = capfd.readouterr()
    assert model.window == 512
    assert out == ""
    assert "Downloading me/tiny (" in err and "Downloading: 100%" in err and "Converting: 100%" in err
    assert not list(tmp_path.rglob("*.safetensors"))

    hub.status = 500
    for name in ("local:me/tiny", "local:me/tiny:q4_0"):
        await LocalModel(name).open()
    assert capfd.readouterr() == ("", "")


async def test_a_split_gguf_model_is_downloaded_alone_and_loads(hub, convert):
    parts = split(convert())
    hub.repos["me/tiny-GGUF"] = {**parts, "tiny-Q8_0.gguf": GGUF, "mmproj-Q4_0.gguf": GGUF}
    model = LocalModel("local:me/tiny-GGUF")
    await model.open()
    assert model.window == 512
    assert len(parts) == 2 and hub.downloads == sorted(parts)


async def test_the_hubs_own_cache_serves_when_the_hub_is_down(hub, tmp_path):
    cached = tmp_path / "hf/hub/models--me--tiny"
    for folder in ("refs", f"snapshots/{COMMIT}"):
        (cached / folder).mkdir(parents=True)
    (cached / "refs/main").write_text(COMMIT)
    original = cached / "snapshots" / COMMIT / "tiny-Q4_0.gguf"
    original.write_bytes(GGUF)
    hub.status = 503
    assert (await LocalModel("local:me/tiny").file()).read_bytes() == original.read_bytes()


async def test_concurrent_first_runs_download_once(hub):
    hub.repos["me/tiny"] = {"tiny-Q4_0.gguf": GGUF}
    paths = await asyncio.gather(*(LocalModel("local:me/tiny").file() for _ in range(3)))
    assert [path.read_bytes() for path in paths] == [GGUF] * 3
    assert hub.downloads == ["tiny-Q4_0.gguf"]


@pytest.mark.parametrize("how", ["cancelled", "killed"])
async def test_an_interrupted_first_run_leaves_no_model_and_the_next_one_works(hub, tmp_path, how):
    hub.repos["me/tiny"] = {"tiny-Q4_0.gguf": GGUF}
    hub.proceed.clear()
    model = LocalModel("local:me/tiny")
    if how == "cancelled":
        task = asyncio.create_task(model.file())
        assert await asyncio.to_thread(hub.halfway.wait, 120)
        task.cancel()
        await asyncio.wait([task])
    else:
        code = "import asyncio, redraft.models.local as m; asyncio.run(m.LocalModel('local:me/tiny').open())"
        with subprocess.Popen([sys.executable, "-c", code]) as process:
            reached = hub.halfway.wait(120)
            process.kill()
        assert reached
    assert not list(tmp_path.rglob("*.gguf"))

    # The held download is never released, so this ends only if its process let go of the lock.
    hub.halfway.clear()
    retry = asyncio.create_task(model.file())
    assert await asyncio.to_thread(hub.halfway.wait, 120)
    hub.proceed.set()
    assert (await retry).read_bytes() == GGUF
    assert not list(tmp_path.rglob("*.incomplete"))


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("me/missing", "no repository me/missing.*spelling"),
        ("me/gated", "gated.*HF_TOKEN"),
        ("me/gguf:Q9", "not available as Q9. Choose from: Q4_0"),
        ("me/empty", "neither GGUF files nor"),
        ("me/bert", "architecture is BertModel.*GGUF repository"),
    ],
)
async def test_a_mistake_is_one_line_and_downloads_no_weights(hub, capfd, name, message):
    hub.repos = {
        "me/gated": {"a-Q4_0.gguf": GGUF},
        "me/gguf": {"a-Q4_0.gguf": GGUF},
        "me/empty": {"README.md": b"x"},
        "me/bert": tiny_llama(architectures=["BertModel"]),
    }
    hub.gated.add("me/gated")
    with pytest.raises(UsageError, match=message) as raised:
        await LocalModel(f"local:{name}").open()
    assert "\n" not in str(raised.value)
    assert all(file.endswith(".json") for file in hub.downloads)
    assert capfd.readouterr() == ("", "")


async def test_damaged_weights_are_not_kept(hub, tmp_path):
    files = hub.repos["me/tiny"] = tiny_llama()
    files["model-00002-of-00002.safetensors"] = files["model-00002-of-00002.safetensors"][:-9]
    with pytest.raises(UsageError, match="damaged"):
        await LocalModel("local:me/tiny").open()
    assert not [*tmp_path.rglob("*.gguf"), *tmp_path.rglob("*.safetensors")]


async def test_an_unreachable_hub_is_the_services_failure(hub, capfd):
    hub.shutdown()
    hub.server_close()
    with pytest.raises(ModelError, match=r"model hub at 127\.0\.0\.1.*Check the connection"):
        await LocalModel("local").open()
    assert capfd.readouterr() == ("", "")


async def test_disk_space_is_checked_before_downloading(hub):
    hub.repos["me/huge"] = {"huge-Q4_0.gguf": GGUF}
    hub.claimed_size = 10**17
    with pytest.raises(UsageError, match=r"needs 100\.0 PB of disk space.*REDRAFT_CACHE"):
        await LocalModel("local:me/huge").open()
    assert hub.downloads == []


async def test_a_cache_that_cannot_be_written(hub, tmp_path):
    hub.repos["me/tiny"] = {"tiny-Q4_0.gguf": GGUF}
    (tmp_path / "cache").write_text("a file")
    with pytest.raises(UsageError, match=r"Cannot store the model.*REDRAFT_CACHE"):
        await LocalModel("local:me/tiny").open()


@pytest.mark.parametrize("server", ["resumes", "ignores ranges", "has a new upload"])
async def test_a_broken_download_goes_on_from_the_middle_of_its_file(hub, tmp_path, capfd, server):
    data = GGUF + random.Random(1).randbytes(24 * 2**20)
    hub.repos["me/tiny"] = {"tiny-Q4_0.gguf": data}
    hub.proceed.clear()
    task = asyncio.create_task(LocalModel("local:me/tiny").file())
    while not (arrived := sum(path.stat().st_size for path in tmp_path.rglob("*.incomplete"))):
        assert not (await asyncio.wait([task], timeout=0.05))[0]
    task.cancel()
    await asyncio.wait([task])
    hub.proceed.set()
    hub.ranges = server != "ignores ranges"
    if server == "has a new upload":
        hub.commits["me/tiny"], data = "1" * 40, GGUF + data
        hub.repos["me/tiny"] = {"tiny-Q4_0.gguf": data}
    assert (await LocalModel("local:me/tiny").file()).read_bytes() == data
    resumed = server != "has a new upload"
    assert (hub.starts[1] >= arrived) == ("(the last " in capfd.readouterr().err) == resumed


async def test_a_file_that_is_damaged_on_the_way_is_not_kept(hub, tmp_path):
    hub.repos["me/tiny"] = {"tiny-Q4_0.gguf": GGUF}
    hub.sent = lambda data: data[:-1] + b"x"
    with pytest.raises(ModelError, match=r"arrived damaged\. Run again"):
        await LocalModel("local:me/tiny").file()
    assert not list(tmp_path.rglob("*.gguf*"))
    hub.sent = lambda data: data
    assert (await LocalModel("local:me/tiny").file()).read_bytes() == GGUF


async def test_a_download_that_is_always_cut_short_is_one_line(hub, tmp_path):
    hub.repos["me/tiny"] = {"tiny-Q4_0.gguf": GGUF}
    hub.sent = lambda data: data[:1000]
    with pytest.raises(ModelError, match=r"Cannot download me/tiny.*run again"):
        await LocalModel("local:me/tiny").file()
    assert not list(tmp_path.rglob("*.gguf"))


@pytest.mark.skipif(sys.platform == "win32", reason="limits the size of files")
@pytest.mark.parametrize(("quant", "room"), [("Q4_0", 4000), ("F16", 70_000)], ids=["download", "conversion"])
def test_a_disk_that_fills_on_the_way_leaves_no_model(hub, tmp_path, quant, room):
    hub.repos["me/tiny"] = {**tiny_llama(), "tiny-Q4_0.gguf": GGUF}
    code = (
        "import asyncio, resource, redraft.models.local as m\n"
        f"resource.setrlimit(resource.RLIMIT_FSIZE, ({room}, {room}))\n"
        f"asyncio.run(m.LocalModel('local:me/tiny:{quant}').file())"
    )
    said = subprocess.run([sys.executable, "-B", "-c", code], capture_output=True, text=True).stderr
    assert "UsageError: Cannot store the model" in said and ("Converting" in said) == (quant == "F16")
    assert not list(tmp_path.rglob("*.gguf"))
