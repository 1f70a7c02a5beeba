import os
import subprocess
import sys

import pytest

from redraft.runs.journal import Journal

PROGRAM = """
import os, signal, threading
import redraft
from redraft.testing import ScriptedModel

def save():
    run = redraft.run("Bees.", model=ScriptedModel(["Bees fly."]), strategy="single", save=True)
    return not run.warnings

def keep_saving():
    while not stop.is_set():
        saved.append(save())

saved, stop = [save()], threading.Event()
threads = [threading.Thread(target=keep_saving, daemon=True) for _ in range(3)]
for thread in threads:
    thread.start()
for _ in range(10):
    if not (child := os.fork()):
        signal.alarm(20)
        os._exit(not save())
    saved.append(os.waitpid(child, 0)[1] == 0)
    assert all(saved)
stop.set()
for thread in threads:
    thread.join()
print(len(saved))
"""


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_children_forked_while_threads_save_can_save_too():
    done = subprocess.run([sys.executable, "-c", PROGRAM], capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, done.stderr
    with Journal() as journal, journal.database.transaction() as connection:
        assert connection.execute("SELECT count(*) FROM runs").fetchone() == (int(done.stdout),)
