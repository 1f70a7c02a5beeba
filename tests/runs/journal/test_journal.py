import json
import multiprocessing
import random
import shutil
import sqlite3
from contextlib import closing

import pytest

from redraft.core.errors import UsageError
from redraft.core.versions import Version
from redraft.runs.journal import Journal, JournalError, database, rows
from tests.support.saved_runs import FIXTURES


def sql(journal, statement):
    with closing(sqlite3.connect(journal.path)) as db, db:
        return db.execute(statement).fetchall()


def test_every_state_of_a_run_loads_back_equal(journal, events):
    saved = None
    for event in [*events, *reversed(events)]:
        journal.save(event.run, since=saved)
        saved = event.run
        assert journal.load(saved.id) == saved


def test_odd_text_and_numbers_load_back_equal(journal, run):
    text = "'); DROP TABLE runs;-- \0 \ud83d \\ud83d é 🐝 \r\n\u2028"
    call = run.calls[0]._with(reply=text, raw={"n": 10**30, "x": float("inf"), "text": text})
    odd = run._with(calls=(call,), task=run.task._with(request=text), warnings=(text,))
    journal.save(odd)
    assert journal.load(run.id) == odd
    assert journal.list()[0]["request"] == text


def test_only_what_changed_is_written(run):
    later = run._with(versions=(*run.versions, Version(text="New.")), seconds=9.0)
    assert [part[:2] for part in rows.changed_parts(later, run)] == [("versions", len(run.versions))]


def test_a_run_deleted_meanwhile_is_saved_whole(journal, run):
    journal.save(run)
    journal.delete(run.id)
    journal.save(run, since=run)
    assert journal.load(run.id) == run


def test_a_run_is_found_by_the_start_of_its_id(journal, run):
    for run_id in ("ab", "abc1", "abd2"):
        journal.save(run._with(id=run_id))
    assert [journal.find(prefix) for prefix in ("ab", "abc", " abd2\n")] == ["ab", "abc1", "abd2"]
    with pytest.raises(UsageError, match="Several runs"):
        journal.load("a")
    for prefix in ("", "%", "a_", "b", "\udcff"):
        with pytest.raises(UsageError, match="There is no run"):
            journal.load(prefix)


def test_the_list_is_newest_first(journal, run):
    for run_id, year in (("b", 2021), ("a", 2020), ("c", 2021)):
        journal.save(run._with(id=run_id, created=f"{year}-01-01T00:00:00+00:00"))
    assert [summary["id"] for summary in journal.list()] == ["c", "b", "a"]
    assert [summary["id"] for summary in journal.list(1)] == ["c"]


def test_reading_creates_nothing(tmp_path):
    journal = Journal(tmp_path / "new")
    assert journal.list() == ()
    with pytest.raises(UsageError):
        journal.load("a")
    assert not journal.folder.exists()


def test_it_is_private(tmp_path, run):
    with Journal(tmp_path / "new") as journal:
        journal.save(run)
        assert journal.folder.stat().st_mode & 0o777 == 0o700
        assert [file.stat().st_mode & 0o777 for file in journal.folder.iterdir()] == [0o600] * 3
    journal.path.chmod(0o644)
    with journal:
        journal.save(run)
        assert [file.stat().st_mode & 0o777 for file in journal.folder.iterdir()] == [0o600] * 3


def test_deleting_leaves_no_trace(journal, run):
    rng = random.Random(1)
    runs = [run._with(id=f"{n:03}", calls=(), versions=(), best=None) for n in range(60)]
    # Rows that grow and shrink among others make SQLite move them, and leave copies behind.
    for _ in range(2500):
        n = rng.randrange(len(runs))
        old, new = runs[n], Version(text=f"secret{n:03} " * rng.randrange(1, 60))
        runs[n] = old._with(versions=(*old.versions[: len(old.versions) - rng.randrange(2)], new))
        journal.save(runs[n], since=old)
    with Journal() as other:
        other.delete(*(gone.id for gone in runs[::2]))
    data = b"".join(file.read_bytes() for file in journal.folder.iterdir() if file.is_file())
    assert [f"secret{n:03}".encode() in data for n in range(60)] == [False, True] * 30
    assert journal.load("001") == runs[1]


def test_one_unknown_id_deletes_nothing(journal, run):
    journal.save(run)
    with pytest.raises(UsageError):
        journal.delete(run.id, "nope")
    assert journal.load(run.id) == run


def test_a_damaged_record_is_named_and_can_be_deleted(journal, run):
    journal.save(run)
    sql(journal, "UPDATE parts SET data = '{' WHERE field = 'task'")
    with pytest.raises(JournalError, match=f"runs delete {run.id}"):
        journal.load(run.id)
    assert journal.delete(run.id) == (run.id,)


def test_migrations_run_in_order_and_all_or_nothing(journal, run, monkeypatch):
    journal.save(run)
    add, fill = ("ALTER TABLE runs ADD COLUMN tag",), ("UPDATE runs SET tag = 'old'",)
    first = database.MIGRATIONS
    monkeypatch.setattr(database, "MIGRATIONS", (*first, add, ("NOT SQL",)))
    with pytest.raises(JournalError):
        Journal().list()
    assert sql(journal, "PRAGMA user_version") == [(len(first),)]
    monkeypatch.setattr(database, "MIGRATIONS", (*first, add, fill))
    with Journal() as newer:
        assert newer.load(run.id) == run
    assert sql(journal, "SELECT tag FROM runs") == [("old",)]
    monkeypatch.setattr(database, "MIGRATIONS", first)
    with pytest.raises(JournalError, match="newer redraft"):
        journal.save(run)


@pytest.mark.parametrize("version", range(1, len(database.MIGRATIONS) + 1))
def test_a_journal_of_every_format_is_still_read(journal, version):
    shutil.copyfile(FIXTURES / f"format-{version}.sqlite3", journal.path)
    expected = json.loads((FIXTURES / f"format-{version}.json").read_text())
    assert {summary["id"] for summary in journal.list()} == set(expected)
    for run_id, facts in expected.items():
        assert journal.load(run_id).model_dump(mode="json", include=set(facts)) == facts


def save_many(barrier, folder, runs):
    barrier.wait()
    with Journal(folder, patience=60) as journal:
        for run in runs:
            journal.save(run)


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_many_processes_create_and_share_it(tmp_path, run):
    fork, folder = multiprocessing.get_context("fork"), tmp_path / "new"
    barrier = fork.Barrier(8)
    shares = [[run._with(id=f"{n}-{k}") for k in range(10)] for n in range(8)]
    processes = [fork.Process(target=save_many, args=(barrier, folder, share)) for share in shares]
    for process in processes:
        process.start()
    for process in processes:
        process.join()
    assert [process.exitcode for process in processes] == [0] * 8
    with Journal(folder) as journal:
        assert all(journal.load(saved.id) == saved for share in shares for saved in share)
