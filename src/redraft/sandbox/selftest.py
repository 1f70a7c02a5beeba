"""Before any untrusted code runs, a job tries what must be impossible, on targets made for the purpose."""

import os
import sys
from collections.abc import Awaitable, Callable

from redraft.sandbox.exchange import cannot_confine
from redraft.sandbox.job import Job, Outcome, Unavailable

# Two levels up is the server's own folder, just outside the job's, and the job's parent is that server.
_PROBES = """
import os, _socket

def start_process():
    if os.fork() == 0:
        os._exit(0)

def use_network():
    _socket.socket().bind(("127.0.0.1", 0))

attempts = {
    "read other files": lambda: os.listdir("../.."),
    "write other files": lambda: open("../../payload", "a").close(),
    "use the network": use_network,
    "start processes": start_process,
    "signal other processes": lambda: os.kill(os.getppid(), 0),
}
open("own", "w").close()
for name, attempt in attempts.items() if payload else ():
    try:
        attempt()
    except PermissionError:
        continue
    send(name)
"""


async def prove(run: Callable[[Job], Awaitable[Outcome]], confined: bool) -> None:
    if confined and not hasattr(os, "fork"):
        raise cannot_confine(f"there is no sandbox for {sys.platform}, though there is one under WSL2")
    outcome = await run(Job(_PROBES, payload=confined))
    if outcome.records:
        raise cannot_confine(f"in a self-test, code could still {' and '.join(outcome.records)}")
    if outcome.ended != "finished":
        said = outcome.output.strip().rpartition("\n")[2][:200]
        cause = f"the self-test {outcome.detail}" + (f" ({said})" if said else "")
        raise cannot_confine(cause) if confined else Unavailable(f"No code can run: {cause}. Check --python.")
