"""Forks, confines and watches one job at a time, in a single-threaded process that never sees a secret."""

from __future__ import annotations

import gc
import importlib
import os
import resource
import signal
import sys
from contextlib import suppress
from typing import Any, NoReturn

from . import child, harness, scratch, watch, wire
from .policy import Policy, choose

# Nearly every job imports some of these, and a fork inherits them for nothing.
_COMMON = ("ast", "bisect", "copy", "dataclasses", "heapq", "math", "random", "string", "_socket")
_RECORDS_FD = 3
_OPEN_FILES = 256


def main() -> None:
    caller = os.getppid()
    requests, replies = os.dup(0), os.dup(1)
    nothing = os.open(os.devnull, os.O_RDWR)
    os.dup2(nothing, 0)
    os.dup2(nothing, 1)
    greeting = wire.read(requests)
    try:
        policy = choose(greeting["confined"], greeting["landlock"], greeting["packages"])
    except wire.Refusal as refusal:
        wire.write(replies, {"refusal": str(refusal)})
        return
    _preload(greeting, nothing)
    folder = os.path.join(os.path.realpath(greeting["temp"]), wire.PREFIX + os.urandom(6).hex())
    signal.signal(signal.SIGTERM, _leave)
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)  # if the caller ignored it, no exit status could be read
    try:
        os.mkdir(folder, 0o700)
        wire.write(replies, {"folder": folder})
        # A forked copy of the caller can hold the pipe open after the caller itself has gone.
        while os.getppid() == caller:
            request = wire.read(requests) if wire.readable([requests], 1) else None
            if request:
                request["packages"] = greeting["packages"]
                wire.write(replies, _serve(request, policy, requests))
    except (EOFError, BrokenPipeError, SystemExit):
        pass
    finally:
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        scratch.remove(folder)
    os._exit(0)


def _leave(number: int, frame: object) -> NoReturn:
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    raise SystemExit


def _preload(greeting: dict[str, Any], nothing: int) -> None:
    errors = os.dup(2)
    os.dup2(nothing, 2)
    harness.offer(greeting["modules"])
    for name in (*_COMMON, *greeting["preload"]):
        with suppress(Exception):  # the job meets the same error, and can report it
            importlib.import_module(name, harness.PACKAGE)
    sys.stdout.flush()
    os.dup2(errors, 2)
    # Otherwise a collection in the child would touch, and so copy, every inherited page.
    gc.freeze()


def _serve(request: dict[str, Any], policy: Policy, requests: int) -> dict[str, Any]:
    for name, source in (("script", request["script"]), *request["modules"].items()):
        with suppress(SyntaxError):
            harness.compiled(source, name)
    stamps = scratch.stamps(request)
    allowance = watch.DiskAllowance(request)
    records, output = os.pipe(), os.pipe()
    server = os.getpid()
    pid = os.fork()
    if pid == 0:
        _become_job(request, policy, server, records[1], output[1])
    os.close(records[1])
    os.close(output[1])
    reply = watch.Watch(pid, request, allowance, records[0], output[0]).until_done(requests)
    reply["changed"] = scratch.changed(request, stamps)
    scratch.remove(os.path.join(request["folder"], wire.WRITABLE))
    return reply


def _become_job(request: dict[str, Any], policy: Policy, server: int, records: int, output: int) -> NoReturn:
    try:
        os.setsid()
        for number in (signal.SIGTERM, signal.SIGXFSZ, signal.SIGXCPU):
            signal.signal(number, signal.SIG_DFL)
        os.dup2(output, 1)
        os.dup2(output, 2)
        os.dup2(records, _RECORDS_FD)
        os.closerange(_RECORDS_FD + 1, _OPEN_FILES)
        channel = child.Channel(_RECORDS_FD, request["token"])
        payload = child.read_payload(request)
        try:
            _limit(request)
            policy.confine(request, channel.fd)
        except OSError as error:
            channel.end("unconfined", str(error))
        if os.getppid() == server:
            child.run(request, payload, channel)
    finally:
        os._exit(1)


def _limit(request: dict[str, Any]) -> None:
    limits = {
        resource.RLIMIT_CORE: 0,
        resource.RLIMIT_CPU: int(request["seconds"]) + 3,
        resource.RLIMIT_FSIZE: request["disk_mb"] * wire.MB,
        resource.RLIMIT_NOFILE: _OPEN_FILES,
    }
    if sys.platform == "linux":
        with open("/proc/self/statm", "rb") as file:
            inherited = int(file.read().split()[5]) * resource.getpagesize()
        limits[resource.RLIMIT_DATA] = inherited + request["memory_mb"] * wire.MB
    for kind, value in limits.items():
        hard = resource.getrlimit(kind)[1]
        lowest = value if hard == resource.RLIM_INFINITY else min(value, hard)
        resource.setrlimit(kind, (lowest, lowest))
