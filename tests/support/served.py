"""`redraft serve` on a free port: on a thread of this process, or as the real command."""

import asyncio
import os
import re
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import httpx2
import openai

from redraft.frontends.server.hosting import listen, serving
from redraft.frontends.server.service import Service
from redraft.runs.options import settings_from
from redraft.runs.session import models_from
from tests.support.script import REQUEST

TOKEN = "a-token-for-tests"


@dataclass
class Served:
    url: str
    token: str
    process: subprocess.Popen[str] | None = None
    banner: str = ""

    def sdk(self, kind: Any = openai.OpenAI, **options: Any) -> Any:
        return kind(base_url=f"{self.url}/v1", api_key=self.token, **options)

    def http(self) -> httpx2.Client:
        headers = {"Authorization": f"Bearer {self.token}"}
        return httpx2.Client(base_url=self.url, headers=headers, timeout=60, trust_env=False, verify=False)

    def post(self, **fields: Any) -> httpx2.Response:
        with self.http() as http:
            return http.post("/v1/chat/completions", json=chat(**fields))


def chat(request: str = REQUEST, **fields: Any) -> dict[str, Any]:
    return {"model": "redraft/text", "messages": [{"role": "user", "content": request}], **fields}


def eventually(condition: Callable[[], Any]) -> Any:
    deadline = time.monotonic() + 60
    while not (found := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.01)
    return found


@contextmanager
def served(*, save: bool = True, port: int = 0, token: str = TOKEN, **options: Any) -> Iterator[Served]:
    """`options` are the operator's, as the keywords of `redraft.run`."""
    service, stop = Service(models_from(options), settings_from(options), save=save), threading.Event()

    async def serve() -> None:
        async with serving(service, token, listener):
            await asyncio.to_thread(stop.wait)

    with listen(port) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        thread = threading.Thread(target=lambda: asyncio.run(serve()))
        thread.start()
        try:
            yield Served(url, token)
        finally:
            stop.set()
            thread.join()


@contextmanager
def command(model_url: str, *arguments: str, **variables: str) -> Iterator[Served]:
    line = [sys.executable, "-m", "redraft", "serve", "--port=0", "--model=any", f"--base-url={model_url}"]
    environment = {**os.environ, **variables}
    with subprocess.Popen([*line, *arguments], stderr=subprocess.PIPE, text=True, env=environment) as process:
        try:
            banner = "".join(process.stderr.readline() for _ in range(4))
            link = re.search(r"Page: (\S+)/(?:#token=(\S+))?", banner)
            assert link, banner
            yield Served(link[1], link[2] or environment["REDRAFT_SERVER_TOKEN"], process, banner)
        finally:
            process.send_signal(signal.SIGINT)
