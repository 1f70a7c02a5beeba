"""Runs untrusted Python in a confined, single-use process. Imports nothing else of redraft.

    sandbox = Sandbox(python=None, unconfined=False)
    if reason := await sandbox.unavailable():
        ...  # one line: why no code can run here, and the remedy
    outcome = await sandbox.run(
        Job("import solution; send(solution.f(payload))", files={"solution.py": code}, payload=3)
    )
    outcome.records, outcome.ended

`Job.script` is trusted harness code. It runs as `__main__` in a scratch folder that holds `Job.files`
and is first on `sys.path`, with two extra globals: `payload`, and `send(obj)`, which passes one JSON
record to the caller over a private pipe. Records survive a later crash or kill. `send(obj, seconds)`
also sets the time limit until the next record, in place of `Job.step_seconds`. The interpreter may be
any CPython from 3.9, without redraft, so a harness uses the standard library alone.

Whatever the code does, `run` returns an `Outcome`. It raises `Unavailable` only when no job can run.
A `Sandbox` holds no resources: its servers are shared by every thread and event loop of the process.
"""

from redraft.sandbox.client import Sandbox
from redraft.sandbox.job import NO_SANDBOX, Ending, Job, Outcome, Unavailable

__all__ = ["NO_SANDBOX", "Ending", "Job", "Outcome", "Sandbox", "Unavailable"]
