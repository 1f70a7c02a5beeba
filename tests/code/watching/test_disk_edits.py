"""Files are varied only where that can cost a user nothing."""

import pytest

from redraft.code.watching import disk_edits, variation_steps
from redraft.code.watching.live_calls import LiveCall


@pytest.fixture
def folders(tmp_path, monkeypatch):
    for name in ("tree", "temporary", "home"):
        (tmp_path / name / "data").mkdir(parents=True)
        (tmp_path / name / "data" / "a.csv").write_text("x\n")
    monkeypatch.setattr(disk_edits.real, "environ", {"TMPDIR": str(tmp_path / "temporary")})
    return tmp_path


@pytest.mark.parametrize("path", ["data", "data/a.csv"])
@pytest.mark.parametrize(("place", "is_varied"), [("tree", True), ("temporary", True), ("home", False)])
def test_only_the_copy_and_the_temporary_folder_are_varied(folders, place, is_varied, path):
    assert bool(list(disk_edits.edits(folders / place / path, str(folders / "tree")))) == is_varied


def test_each_added_entry_is_taken_away_again(folders):
    folder = folders / "tree" / "data"
    for part, (value,) in list(disk_edits.edits(folder, str(folders / "tree"))):
        call = LiveCall._make([{}] * len(LiveCall._fields))._replace(arguments={"root": folder})
        undo = []
        variation_steps.apply(call, {"path": ["root", part], "value": value}, undo)
        assert (folder / part[1]).read_text() == "x\n"
        undo.pop()()
        assert list(folder.iterdir()) == [folder / "a.csv"]
