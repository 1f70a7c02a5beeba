"""A fork may do what it likes, and its test must find everything as it was."""

import subprocess
import sys
from textwrap import dedent

import pytest

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs fork")

START = """
import os, shutil, socket, sqlite3, subprocess
from pathlib import Path
from redraft.code.watching import databases
from redraft.code.watching.forks import Stopped, in_fork

databases.tap(sqlite3)

def forked(act):
    def work(send):
        try:
            send({"gave": act()})
        except Stopped:
            send({"gave": "stopped"})
    return in_fork(work, [os.path.realpath("work")])[0][0]["gave"]
"""


def run(tmp_path, script):
    (tmp_path / "work").mkdir()
    ended = subprocess.run([sys.executable, "-c", START + dedent(script)], cwd=tmp_path, capture_output=True)
    assert ended.returncode == 0, ended.stderr.decode()


def test_files_are_put_back(tmp_path):
    run(
        tmp_path,
        """
        def listing():
            return {p: p.is_file() and (p.read_text(), p.stat().st_mode) for p in Path("work").rglob("*")}

        Path("work/deep/er").mkdir(parents=True)
        for name in ("a", "b", "c", "deep/er/d"):
            Path("work", name).write_text(name)
        log, source = open("work/log", "w"), open("work/c", "rb", buffering=0)
        before = listing()

        def wreck():
            Path("work/a").write_text("other")
            os.replace("work/b", "work/moved")
            os.chmod("work/c", 0o700)
            shutil.rmtree("work/deep")
            Path("work/new/folder").mkdir(parents=True)
            Path("work/new/folder/e").write_text("e")
            print("from the fork", file=log, flush=True)
            return [source.read().decode(), Path("work/a").read_text()]

        assert forked(wreck) == ["c", "other"]
        assert listing() == before and source.read() == b"c"
        """,
    )


@pytest.mark.parametrize("mode", ["DELETE", "WAL"])
def test_a_database_in_a_file_keeps_its_rows_and_its_transaction(tmp_path, mode):
    run(
        tmp_path,
        f"""
        db = sqlite3.connect("work/shop.db")
        db.executescript("PRAGMA journal_mode={mode}; CREATE TABLE t (n); INSERT INTO t VALUES (1);")

        def write(connection):
            connection.execute("UPDATE t SET n = n + 10")
            connection.commit()
            return connection.execute("SELECT sum(n) FROM t").fetchone()[0]

        assert forked(lambda: write(db)) == 11
        assert forked(lambda: write(sqlite3.connect("work/shop.db"))) == 11
        db.execute("INSERT INTO t VALUES (2)")
        assert forked(lambda: write(db)) == 23
        db.commit()
        assert sqlite3.connect("work/shop.db").execute("SELECT * FROM t").fetchall() == [(1,), (2,)]
        assert db.execute("PRAGMA integrity_check").fetchone() == ("ok",)
        """,
    )


def test_what_cannot_be_undone_is_not_done(tmp_path):
    run(
        tmp_path,
        """
        ours, theirs = socket.socketpair()
        theirs.setblocking(False)
        assert forked(lambda: subprocess.run(["touch", "work/made"]).returncode) == "stopped"
        assert forked(lambda: Path("outside").write_text("x")) == "stopped"
        assert forked(lambda: os.write(ours.fileno(), b"order")) == 5
        ours.send(b"first")
        assert theirs.recv(99) == b"first"
        assert os.listdir("work") == [] and not os.path.exists("outside")
        """,
    )
