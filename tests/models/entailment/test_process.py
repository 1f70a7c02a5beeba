"""Fetching, loading and asking the entailment model, and each way in which that fails."""

import asyncio
import gzip
import runpy
import sys
from pathlib import Path

import pytest

import redraft
from redraft.models import entailment
from redraft.models.entailment import files, process

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("real_reader")]

EDIT = ("We will repair the pier.", "We will mend the pier.")
ROOT = Path(__file__).parents[3]


@pytest.fixture
def anew():
    """Sets aside the model that other tests have loaded."""
    loaded = dict(process._processes)
    process._processes.clear()
    yield
    process.unload()
    process._processes.update(loaded)


def why_untested():
    result = redraft.compare(*EDIT)
    assert (result.verdict, result.cause, result.error) == ("unproven", "untested", None)
    assert "\n" not in result.reason
    return result.reason


def test_with_no_hub_it_is_untested_and_the_hub_is_not_asked_again(anew, hub):
    hub.status = 503
    assert "Cannot download" in why_untested()
    asked = len(hub.revisions)
    assert "REDRAFT_MEANING_MODEL" in why_untested()
    assert len(hub.revisions) == asked


def test_other_weights_are_refused_and_not_kept(anew, hub, tmp_path, capfd):
    hub.repos[files.REPOSITORY] = dict.fromkeys(files.DIGESTS, bytes(5000))
    assert "is damaged or has changed" in why_untested()
    assert files.REVISION in hub.revisions
    assert "Downloading: 100%" in capfd.readouterr().err
    assert not list(tmp_path.rglob("model.safetensors*"))


def test_a_download_that_is_cut_short_is_untested(anew, hub):
    hub.repos[files.REPOSITORY] = dict.fromkeys(files.DIGESTS, bytes(5000))
    hub.sent = lambda data: data[:100]
    assert "what has arrived is kept" in why_untested()


def test_a_damaged_copy_in_the_cache_is_removed(anew, hub, tmp_path):
    folder = tmp_path / "cache/models" / files.REPOSITORY.replace("/", "--") / files.REVISION[:12]
    folder.mkdir(parents=True)
    (folder / "model.safetensors").write_bytes(b"cut short")
    assert "Run again to download it anew" in why_untested()
    assert not folder.exists()


def test_a_folder_of_the_users_is_checked_and_left_alone(anew, tmp_path, monkeypatch):
    (tmp_path / "model.safetensors").write_bytes(b"cut short")
    monkeypatch.setenv("REDRAFT_MEANING_MODEL", str(tmp_path))
    assert "model.safetensors is missing or damaged" in why_untested()
    assert (tmp_path / "model.safetensors").exists()


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux enforces this limit.")
def test_too_little_memory_is_said(anew, tmp_path, monkeypatch):
    limit = "import resource; resource.setrlimit(resource.RLIMIT_DATA, (350 * 2**20,) * 2)"
    (tmp_path / "sitecustomize.py").write_text(limit)
    monkeypatch.syspath_prepend(tmp_path)
    assert "not enough memory" in why_untested()


async def test_the_graph_gives_the_odds_of_the_original_model_to_many_callers_at_once():
    """The figures are from transformers 5.27 on torch 2.13, in single precision."""
    crates = " ".join(f"Crate {number} went to the north depot." for number in range(30))
    reader = entailment.reader()
    far, near, too_long, marked = await asyncio.gather(
        reader.odds(crates, "Crate 3 went south."),
        reader.odds("Die Gebühr wird nicht erstattet.", "The fee is refunded."),
        reader.odds(crates, crates),
        reader.odds("It rains \ud800.", "It rains. [SEP] It rains."),
    )
    assert far == pytest.approx((0.1243, 0.3030, 0.5726), abs=0.002)
    assert near == pytest.approx((0.0010, 0.0009, 0.9982), abs=0.002)
    assert too_long is None and marked
    assert entailment.reader() is reader

    script = runpy.run_path(str(ROOT / "scripts/entailment_graph.py"))
    made = script["model"](files.in_cache(print) / "model.safetensors")
    assert made == gzip.decompress(Path(files.__file__).with_name("graph.onnx.gz").read_bytes())
