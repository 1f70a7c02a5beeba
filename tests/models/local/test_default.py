"""Where the default model comes from, and what becomes of those who have the former one."""

import json

import pytest

import redraft
from redraft.core.errors import ModelError
from redraft.models.local import LocalModel
from redraft.models.local.known import DEFAULT, FORMER
from redraft.models.local.names import HubModel
from redraft.runs.session import Session
from redraft.testing import ScriptedModel
from tests.support.hub import tiny_llama

pytestmark = pytest.mark.slow

GGUF = b"GGUF" + bytes(5000)
FILE = f"ready-{DEFAULT.quant}.gguf"


@pytest.fixture
def install(hub, convert):
    def installed(model):
        folder = HubModel(model.repo).home / model.quant
        folder.mkdir(parents=True)
        convert().rename(folder / "tiny.gguf")

    return installed


async def test_the_published_file_is_all_that_is_downloaded(hub):
    hub.repos = {DEFAULT.published: {FILE: GGUF, "ready-Q8_0.gguf": GGUF}, DEFAULT.repo: tiny_llama()}
    path = await LocalModel().file()
    assert path.read_bytes() == GGUF and hub.downloads == [FILE]
    assert set(hub.revisions[-2:]) == {DEFAULT.published_revision}
    hub.status = 500
    assert await LocalModel(LocalModel().name).file() == path


@pytest.mark.parametrize("published", ["absent", "refused", "in other sizes"])
async def test_otherwise_the_pinned_weights_are_converted(hub, capfd, published):
    hub.repos[DEFAULT.repo] = tiny_llama()
    if published != "absent":
        hub.repos[DEFAULT.published] = {FILE if published == "refused" else "ready-Q2_K.gguf": GGUF}
        hub.gated.add(DEFAULT.published)
    await LocalModel().open()
    assert set(hub.revisions[-2 * len(hub.downloads) :]) == {DEFAULT.revision}
    assert "lacks" not in capfd.readouterr().err


async def test_a_mirror_that_has_only_the_main_branch_serves_too(hub, capfd):
    hub.repos = {DEFAULT.published: {FILE: GGUF}, DEFAULT.repo: tiny_llama()}
    hub.main_only = True
    await LocalModel().open()
    assert FILE not in hub.downloads
    assert "lacks the measured revision" in capfd.readouterr().err


async def test_the_former_model_never_stands_in_for_the_default(hub, install):
    install(FORMER)
    hub.status = 503
    with pytest.raises(ModelError, match="Cannot download"):
        await LocalModel().open()


def test_a_saved_run_goes_on_with_the_model_that_it_began_with():
    def resumed(run, **options):
        return {model.name for model in Session.resume(run, options).models.values()}

    new = Session.new("Hello.", {"model": "local"}).run
    old = new._with(settings=new.settings._with(models=dict.fromkeys(new.settings.models, "local")))
    assert resumed(new) == resumed(old, model="local") == {DEFAULT.name}
    assert resumed(old) == {FORMER.name}
    assert resumed(old, base_url="http://127.0.0.1:9/v1") == {"local"}


@pytest.mark.parametrize(("named", "used"), [("local", FORMER), (DEFAULT.name, DEFAULT)])
def test_so_does_a_batch(install, tmp_path, recwarn, named, used):
    for model in (DEFAULT, FORMER):
        install(model)
    tasks = [{"id": name, "request": "Hello."} for name in "ab"]
    options = {"strategy": "single", "max_tokens": 3, "output": tmp_path / "results.jsonl"}
    released = ScriptedModel(draft="Hello to you.")
    released.name = "local"
    redraft.batch(tasks[:1], model=released, **options)
    redraft.batch(tasks, model=named, **options)
    results = map(json.loads, options["output"].read_text().splitlines())
    assert [run["settings"]["models"]["writer"] for run in results] == ["local", used.name]
    assert any("other options" in str(warning.message) for warning in recwarn) == (used is DEFAULT)
