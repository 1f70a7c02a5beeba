"""One class for each interface, with a method for each feature that it offers.

A method takes a case and an empty folder (for `review`, the repository), and returns the result as JSON data.
"""

import json
import os
import subprocess
import sys
from http.client import HTTPConnection
from pathlib import Path
from typing import Any

from benchmarks.interfaces.cases import Case

REDRAFT = [sys.executable, "-m", "redraft"]
PYTHON_PROGRAM = """
import json, sys, redraft
for line in sys.stdin:
    function, arguments, keywords = json.loads(line)
    print(getattr(redraft, function)(*arguments, **keywords).model_dump_json(), flush=True)
"""


def _model_flags(url: str) -> list[str]:
    return ["--model", "any", "--base-url", url]


def _printed(*arguments: object, folder: Path, given: str = "") -> str:
    command = [*REDRAFT, *map(str, arguments)]
    ended = subprocess.run(command, cwd=folder, input=given, capture_output=True, text=True)
    if ended.returncode > 1:
        sys.exit(ended.stderr)
    return ended.stdout


class Command:
    """A new process for each call. The receipt is printed too, as it is for a user."""

    def __init__(self, url: str, root: Path) -> None:
        self._url = url

    def run(self, case: Case, folder: Path) -> Any:
        flags = [*self._evidence(case, folder), *_model_flags(self._url)]
        return {"text": _printed(case.recipe, case.request, *flags, folder=folder)}

    def check(self, case: Case, folder: Path) -> Any:
        file = self._saved(case, folder, "after")
        receipt = _printed(
            "check", file, "--request", case.request, *self._evidence(case, folder), folder=folder
        )
        return {"passed": "Passed" in receipt.partition("\n")[0]}

    def compare(self, case: Case, folder: Path) -> Any:
        files = [self._saved(case, folder, version) for version in ("before", "after")]
        flags = ["--request", case.request, *self._evidence(case, folder)]
        return self._verdict(_printed("compare", *files, *flags, folder=folder))

    def review(self, case: Case, folder: Path) -> Any:
        return self._verdict(_printed("review", folder=folder))

    def _saved(self, case: Case, folder: Path, version: str) -> Path:
        file = folder / (version + (".py" if case.tests else ".md"))
        file.write_text(getattr(case, version))
        return file

    def _evidence(self, case: Case, folder: Path) -> list[object]:
        [kind] = case.evidence
        return [f"--{kind}", self._saved(case, folder, kind)]

    def _verdict(self, receipt: str) -> Any:
        return {"verdict": receipt.split()[1].lower().strip(":.,")}


class Hook:
    """A stop with no earlier event, so the base is HEAD."""

    def __init__(self, url: str, root: Path) -> None:
        pass

    def review(self, case: Case, folder: Path) -> Any:
        event = json.dumps({"hook_event_name": "Stop", "session_id": str(folder), "cwd": str(folder)})
        reply = json.loads(_printed("hook", "claude", folder=folder, given=event))
        return {"verdict": "worse" if reply.get("decision") == "block" else reply}


class Batch:
    def __init__(self, url: str, root: Path) -> None:
        self._url = url

    def run_all(self, cases: list[Case], folder: Path) -> list[Any]:
        rows = [{"request": case.request, "recipe": case.recipe, **case.evidence} for case in cases]
        (folder / "tasks.jsonl").write_text("\n".join(map(json.dumps, rows)))
        lines = _printed("batch", "tasks.jsonl", *_model_flags(self._url), folder=folder).splitlines()
        by_request = {result["task"]["request"]: result for result in map(json.loads, lines)}
        return [by_request[case.request] for case in cases]


class LongLived:
    """An interface whose process stays up between calls, so that its start is not counted."""

    def _start(self, command: list[str], root: Path, **variables: str) -> None:
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        self._process = subprocess.Popen(command, cwd=root, env=os.environ | variables, text=True, **pipes)

    def _send(self, message: object) -> None:
        print(json.dumps(message), file=self._process.stdin, flush=True)

    def _receive(self) -> Any:
        return json.loads(self._process.stdout.readline() or sys.exit(self._process.stderr.read()))

    def close(self) -> None:
        self._process.terminate()
        self._process.communicate()


class Python(LongLived):
    def __init__(self, url: str, root: Path) -> None:
        self._url = url
        self._start([sys.executable, "-c", PYTHON_PROGRAM], root)

    def run(self, case: Case, folder: Path) -> Any:
        return self._call(
            "run", case.request, recipe=case.recipe, model="any", base_url=self._url, **case.evidence
        )

    def check(self, case: Case, folder: Path) -> Any:
        return self._call("check", case.after, request=case.request, recipe=case.recipe, **case.evidence)

    def compare(self, case: Case, folder: Path) -> Any:
        keywords = {"request": case.request, "recipe": case.recipe, **case.evidence}
        return self._call("compare", case.before, case.after, **keywords)

    def review(self, case: Case, folder: Path) -> Any:
        return self._call("review", repository=str(folder))

    def _call(self, function: str, *arguments: str, **keywords: str) -> Any:
        self._send([function, arguments, keywords])
        return self._receive()


class Server(LongLived):
    def __init__(self, url: str, root: Path) -> None:
        self._start(
            [*REDRAFT, "serve", "--port", "0", *_model_flags(url)], root, REDRAFT_SERVER_TOKEN="token"
        )
        announced = next(line for line in self._process.stderr if line.startswith("API: "))
        self._address = announced.split("/")[2]

    def run(self, case: Case, folder: Path) -> Any:
        messages = [{"role": "user", "content": case.request}]
        body = {"model": f"redraft/{case.recipe}", "messages": messages, "redraft": case.evidence}
        connection = HTTPConnection(self._address)
        connection.request(
            "POST", "/v1/chat/completions", json.dumps(body), {"Authorization": "Bearer token"}
        )
        completion = json.load(connection.getresponse())
        connection.close()
        return {"text": completion["choices"][0]["message"]["content"]}


class Mcp(LongLived):
    def __init__(self, url: str, root: Path) -> None:
        self._start([*REDRAFT, "mcp", *_model_flags(url)], root)
        client = {"name": "benchmark", "version": "1"}
        self._ask("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=client)
        self._send({"jsonrpc": "2.0", "method": "notifications/initialized"})

    def run(self, case: Case, folder: Path) -> Any:
        return self._call("run", case)

    def check(self, case: Case, folder: Path) -> Any:
        return self._call("check", case, text=case.after)

    def compare(self, case: Case, folder: Path) -> Any:
        return self._call("compare", case, before=case.before, after=case.after)

    def review(self, case: Case, folder: Path) -> Any:
        return self._ask("tools/call", name="review", arguments={"worktree": str(folder)})[
            "structuredContent"
        ]

    def _call(self, tool: str, case: Case, **texts: str) -> Any:
        arguments = {"request": case.request, "recipe": case.recipe, **case.evidence, **texts}
        return self._ask("tools/call", name=tool, arguments=arguments)["structuredContent"]

    def _ask(self, method: str, **params: object) -> Any:
        self._send({"jsonrpc": "2.0", "id": 1, "method": method, "params": params})
        return self._receive()["result"]
