"""`-o` and the reports refuse a run's own inputs, and keep a copy of anything else that was typed."""

import os
from pathlib import Path

import pytest

import redraft
from redraft.core.errors import UsageError
from redraft.files.writing.outputs import write_output
from redraft.frontends.cli import status_of
from redraft.testing import ScriptedModel
from tests.support.script import FAULTY, bees

WARM = bees(2).replace("A scout", "A happy scout")
COMMANDS = [["show"], ["resume"], ["choose", "--take", "all"], ["continue", "Shorter.", "--model=none"]]


def on_disk():
    return {path.name: path.read_text() for path in Path().iterdir()}


@pytest.fixture
def run():
    Path("draft.md").write_text(bees(2))
    Path("notes.md").write_text(bees(8))
    model = ScriptedModel(critique=FAULTY, revise=WARM)
    files = {"draft": Path("draft.md"), "source": Path("notes.md")}
    return redraft.run("Make it warmer.", **files, model=model, rounds=1, save=True)


@pytest.mark.parametrize("command", COMMANDS, ids=lambda command: command[0])
@pytest.mark.parametrize(
    ("flag", "name"), [("-o", "draft.md"), ("--html", "notes.md"), ("--markdown", "link.md")]
)
def test_a_saved_runs_inputs_are_not_overwritten(run, command, flag, name, capsys):
    Path("draft.md").write_text("Typed since.")
    os.link("draft.md", "link.md")
    before = on_disk()
    assert status_of(["runs", command[0], run.id, *command[1:], flag, name]) == 2
    assert on_disk() == before and "would overwrite" in capsys.readouterr().err


def test_nor_is_the_draft_of_a_run_that_was_followed_up(run):
    model = ScriptedModel(critique=FAULTY, revise=bees(2))
    later = redraft.follow_up(run, "Plainer.", model=model, rounds=1, save=True)
    assert status_of(["runs", "show", later.id, "-o", "draft.md"]) == 2


def test_an_output_is_copied_only_if_someone_has_edited_it(run, capsys):
    for flags in (["--markdown", "out.md"], ["-o", "out.md"]):
        assert status_of(["runs", "show", run.id, *flags]) == 0
    assert "out.md.orig" not in on_disk()
    Path("out.md").write_text("Typed since.")
    assert status_of(["runs", "show", run.id, "-o", "out.md"]) == 0
    assert (on_disk()["out.md"], on_disk()["out.md.orig"]) == (f"{run.text}\n", "Typed since.")
    assert "out.md.orig" in capsys.readouterr().err


def test_devices_links_and_missing_folders(capfd):
    write_output(Path("/dev/stdout"), "shown")
    assert capfd.readouterr().out == "shown"
    Path("link.md").symlink_to("real.md")
    for text in ("one", "é"):
        write_output(Path("link.md"), text)
    assert Path("link.md").is_symlink() and on_disk() == {"link.md": "é", "real.md": "é"}
    with pytest.raises(UsageError, match="folder does not exist"):
        write_output(Path("no/out.md"), "text")
