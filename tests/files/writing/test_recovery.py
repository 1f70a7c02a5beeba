"""A write dies at each of its steps in turn, and the next command leaves all of its files written or none."""

import itertools
import os
import shutil
from contextlib import suppress
from pathlib import Path

import pytest

from redraft.files.writing.records import WriteRecord, unfinished
from redraft.files.writing.recovery import settle_unfinished_writes
from redraft.files.writing.transaction import FileChange, write_all
from redraft.frontends.cli import status_of

OLD = {"p/a": "old a", "p/b": "old b", "p/c": "old c"}
NEW = {"p/a": "new a", "p/new/deep/d": "new d", "p/b": "new b", "p/c": "new c"}
WRITTEN = NEW | {f"{name}.orig": text for name, text in OLD.items()}


class Killed(BaseException):
    pass


def killed_at(moment, work):
    """From that change to the disk on, every one fails, as none would happen in a dead process."""
    calls = itertools.count()

    def mortal(real):
        def call(*arguments, **options):
            if next(calls) >= moment:
                raise Killed
            return real(*arguments, **options)

        return call

    with pytest.MonkeyPatch.context() as patch, suppress(Killed):
        patch.setattr(os, "fsync", lambda _: None)
        for name in ("fsync", "replace", "rename", "unlink", "mkdir", "rmdir"):
            patch.setattr(os, name, mortal(getattr(os, name)))
        work()
    return next(calls) > moment


def write_until(moment):
    shutil.rmtree("p", ignore_errors=True)
    os.mkdir("p")
    for name, text in OLD.items():
        Path(name).write_text(text)
    old = {name: text.encode() for name, text in OLD.items()}
    changes = [FileChange(Path(name), text.encode(), old.get(name)) for name, text in NEW.items()]
    return killed_at(moment, lambda: write_all(changes))


def write_until_one_is_replaced():
    for moment in itertools.count():
        write_until(moment)
        if Path("p/a").read_text() == NEW["p/a"]:
            return moment
        settle()


def settle():
    return " ".join(settle_unfinished_writes())


def on_disk():
    return {path.as_posix(): path.read_text() for path in Path("p").rglob("*") if path.is_file()}


def test_wherever_a_write_dies_all_files_end_written_or_none():
    ends = []
    while write_until(len(ends)):
        settle()
        ends.append(on_disk())
        assert ends[-1] == WRITTEN or (ends[-1] == OLD and not Path("p/new").exists())
        assert not unfinished()
    assert ends.count(OLD) > 10 and ends.count(WRITTEN) > 3


@pytest.mark.parametrize("typed_in", ["p/a", "p/c"])
def test_wherever_a_write_dies_later_typing_is_kept(typed_in):
    for moment in itertools.count():
        if not write_until(moment):
            break
        was_written = Path(typed_in).read_text() == NEW[typed_in]
        Path(typed_in).write_text("typed")
        settle()
        files = on_disk()
        files.pop(f"{typed_in}.orig", None)
        expected = {**(WRITTEN if was_written else OLD), typed_in: "typed"}
        expected.pop(f"{typed_in}.orig", None)
        assert files == expected


@pytest.mark.parametrize("typed", [{}, {"p/c": "typed"}])
def test_the_recovery_may_die_too(typed):
    first = write_until_one_is_replaced()
    settle()
    for moment in itertools.count():
        write_until(first + 1)
        for name, text in typed.items():
            Path(name).write_text(text)
        died = killed_at(moment, settle)
        settle()
        assert on_disk() == (OLD | typed if typed else WRITTEN)
        if not died:
            break


def test_with_typing_on_both_sides_the_written_file_stays_and_is_named():
    write_until_one_is_replaced()
    Path("p/a").write_text("typed on new")
    Path("p/c").write_text("typed on old")
    assert "a.orig" in settle()
    assert on_disk() == {"p/a": "typed on new", "p/a.orig": "old a", "p/b": "old b", "p/c": "typed on old"}


def test_a_write_that_the_user_took_back_is_not_finished():
    write_until_one_is_replaced()
    Path("p/a").write_text(OLD["p/a"])
    assert "undone" in settle() and on_disk() == OLD


def test_a_folder_that_is_away_is_waited_for():
    write_until_one_is_replaced()
    os.rename("p", "away")
    assert settle() == ""
    os.rename("away", "p")
    assert "finished" in settle() and on_disk() == WRITTEN


def test_a_write_that_is_still_under_way_is_left_to_its_process(monkeypatch):
    monkeypatch.setattr("redraft.files.writing.recovery._PATIENCE_SECONDS", 0)
    write_until_one_is_replaced()
    before = on_disk()
    record: WriteRecord = unfinished()[0]
    with record.held():
        assert (settle(), on_disk()) == ("", before)


def test_any_command_in_any_folder_settles_it_and_says_so(capsys, monkeypatch, tmp_path):
    write_until_one_is_replaced()
    with monkeypatch.context() as patch:
        patch.chdir(tmp_path)
        assert status_of(["recipes", "list"]) == 0
    assert on_disk() == WRITTEN and "4 files in" in capsys.readouterr().err
