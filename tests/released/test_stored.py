"""What users stored with each release opens whole. The files were written by it, and never change."""

import json
import shutil
import tomllib
from pathlib import Path

import pytest

import redraft
from redraft import Run
from redraft.loop import recipes
from redraft.runs.journal import Journal
from redraft.runs.session import Session
from redraft.testing import ScriptedModel
from tests.support.saved_runs import REVISION
from tests.support.script import CLEAN, fenced

in_each_release = pytest.mark.parametrize("release", ["format-1", "format-2"])


@pytest.fixture
def stored(release, tmp_path):
    return Path(shutil.copytree(Path(__file__).with_name(release), tmp_path / "stored"))


def holds(new, old):
    """Whether all that was stored is still there. Later releases may add fields."""
    if isinstance(old, dict):
        # It said how a scripted model was to be called, and was never the user's data.
        kept = {name: value for name, value in old.items() if name != "fixed_calls"}
        return all(name in new and holds(new[name], value) for name, value in kept.items())
    if isinstance(old, list):
        return len(new) == len(old) and all(map(holds, new, old))
    return new == old


@pytest.mark.parametrize(
    ("release", "name"),
    [
        *(("format-1", name) for name in ("prose", "code")),
        *(("format-2", name) for name in ("prose", "code", "files", "listed", "followed")),
    ],
)
def test_run_json_and_the_journal_open_whole(stored, name):
    text = (stored / f"run-{name}.json").read_text()
    run = Run.model_validate_json(text)
    assert holds(run.model_dump(mode="json"), json.loads(text))
    with Journal(stored) as journal:
        assert journal.load(name) == run
    assert run.verdict in run._repr_html_().lower()


@pytest.mark.parametrize("release", ["format-1"])
@pytest.mark.parametrize(
    ("name", "revision", "expected"),
    [
        ("cut-prose", REVISION, REVISION),
        ("cut-front-matter", REVISION, f"---\ntitle: Bees\n---\n\n{REVISION}\n"),
        (
            "cut-function",
            fenced("def double(n: int) -> int:\n    return 2 * n"),
            "return 2 * n\n\n\ndef half",
        ),
        (
            "cut-code",
            fenced(
                "def double(n: int) -> int:\n    return 2 * n\ndef half(n: int) -> int:\n    return n // 2"
            ),
            "return 2 * n",
        ),
    ],
)
async def test_a_run_that_was_cut_short_goes_on(stored, name, revision, expected):
    with Journal(stored) as journal:
        run = journal.load(name)
    finished = await Session.resume(
        run, {"model": ScriptedModel(draft=revision, revise=revision, critique=CLEAN)}
    ).finish()
    assert finished.error is None and expected in finished.text
    assert finished.calls[: len(run.calls) - 1] == run.calls[:-1]


STEPS = ["check", "critique", "revise", "compare", "decide", "restore", "settle", "stop"]
LIBRARY = "The library opens on 4 May. Members may borrow 12 books. The cafe does not take cash."
MATHS = "def double(n: int) -> int:\n    return 2 * n\n\n\ndef half(n: int) -> int:\n    return n // 2"


@pytest.mark.parametrize("release", ["format-2"])
@pytest.mark.parametrize(
    ("name", "revision", "expected"),
    [
        *((f"cut-prose-{step}", LIBRARY, "12 books") for step in [*STEPS, "meaning", "judge"]),
        *((f"cut-code-{step}", fenced(MATHS), MATHS) for step in ("revise", "decide", "restore")),
    ],
)
async def test_a_run_that_was_cut_short_at_any_step_ends_without_its_harm(stored, name, revision, expected):
    with Journal(stored) as journal:
        run = journal.load(name)
    finished = await Session.resume(run, {"model": ScriptedModel(revise=revision, critique=CLEAN)}).finish()
    assert finished.error is None and expected in finished.text
    assert finished.calls[: len(run.calls)] == run.calls


@in_each_release
def test_a_recipe_file_keeps_every_key(stored):
    written = tomllib.loads((stored / "recipe.toml").read_text())
    del written["format"]
    assert holds(recipes.load(stored / "recipe.toml").model_dump(mode="json"), written)


@in_each_release
@pytest.mark.parametrize("name", ["results.jsonl", "results.csv"])
def test_a_batch_does_only_what_its_results_lack(stored, name):
    tasks = [json.loads(line) for line in (stored / "tasks.jsonl").read_text().splitlines()]
    before, model = (stored / name).read_bytes(), ScriptedModel(draft=REVISION, critique=CLEAN)
    more = {"id": "hive", "request": "Say how bees get home.", "team": "west"}
    list(redraft.batch([*tasks, more], model=model, output=stored / name))
    after = (stored / name).read_bytes()
    assert after.startswith(before) and b"hive" in after[len(before) :]
    assert model.prompts and all(more["request"] in prompt for prompt in model.prompts)
