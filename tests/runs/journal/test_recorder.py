import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace

import pytest

from redraft.core.errors import UsageError
from redraft.runs.journal import JournalError, Recorder


def record(events, recorder):
    for event in events:
        recorder(event)
    return recorder


@pytest.fixture
def recorder():
    with closing(Recorder(patience=0.05)) as opened:
        yield opened


def test_each_step_and_call_is_saved_as_it_happens(journal, events, recorder):
    for event in events:
        recorder(event)
        assert journal.load(event.run.id) == event.run
    assert recorder.problem is None


def test_one_recorder_serves_many_runs_at_once(journal, events, run, recorder):
    def one(number):
        record([replace(event, run=event.run._with(id=f"{number:02}")) for event in events], recorder)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(one, range(12)))
    assert all(journal.load(f"{n:02}") == run._with(id=f"{n:02}") for n in range(12))
    assert not list((journal.folder / "live").iterdir())


def test_a_live_run_cannot_be_claimed_or_deleted(journal, events, run, recorder):
    record(events[:3], recorder)
    assert journal.list()[0]["running"]
    with pytest.raises(UsageError, match="still running"), journal.claim(run.id):
        pass
    with pytest.raises(UsageError, match="still running"):
        journal.delete(run.id)
    recorder.close()
    assert not journal.list()[0]["running"]
    assert journal.delete(run.id) == (run.id,)


@pytest.mark.parametrize("locked_for", [3, 1000])
def test_saves_missed_under_a_lock_are_made_good(journal, events, run, recorder, locked_for):
    record(events[:1], recorder)
    with closing(sqlite3.connect(journal.path)) as other:
        other.execute("BEGIN EXCLUSIVE")
        assert "locked" in record(events[1:locked_for], recorder).problem
    record(events[locked_for:], recorder).close()
    assert recorder.problem is None
    assert journal.load(run.id) == run


def test_a_full_disk_keeps_what_was_saved(journal, events, run, recorder):
    record(events[:1], recorder)
    with recorder._journal.database.transaction() as db:
        db.execute("PRAGMA max_page_count = 1")
    assert "full" in record(events[1:], recorder).problem
    assert journal.load(run.id) in [event.run for event in events[:-1]]


def garbage(path):
    path.write_bytes(b"These are my notes.\n" * 100)


def one_byte(path):
    path.write_bytes(b"x")


def truncated(path):
    path.write_bytes(path.read_bytes()[:6000])


def holed(path):
    path.write_bytes(path.read_bytes()[:-4096] + b"\xff" * 4096)


def newer(path):
    with closing(sqlite3.connect(path)) as db:
        db.execute("PRAGMA user_version = 999")


def foreign(path):
    path.unlink()
    with closing(sqlite3.connect(path)) as db:
        db.execute("CREATE TABLE runs (miles)")


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        *((spoil, "damaged") for spoil in (garbage, one_byte, truncated, holed)),
        (newer, "newer redraft"),
        (foreign, "another program"),
    ],
)
def test_a_file_that_is_not_a_sound_journal_is_left_as_it_is(journal, events, run, recorder, spoil, cause):
    journal.save(run._with(id="old"))
    journal.close()
    spoil(journal.path)
    before = journal.path.read_bytes()
    record(events, recorder).close()
    assert cause in recorder.problem
    assert str(journal.path) in recorder.problem
    with pytest.raises(JournalError, match=cause):
        journal.delete("old")
    journal.close()
    assert journal.path.read_bytes() == before


def test_a_home_that_cannot_be_made(tmp_path, events):
    (tmp_path / "file").touch()
    recorder = record(events, Recorder(tmp_path / "file" / "home"))
    recorder.close()
    assert "REDRAFT_HOME" in recorder.problem
