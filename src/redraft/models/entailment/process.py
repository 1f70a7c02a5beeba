"""The entailment model as its callers see it. It is loaded once a process, and belongs to no event loop."""

import asyncio
import atexit
import os
import threading
import time
from concurrent.futures import Future
from functools import lru_cache
from importlib.util import find_spec
from queue import SimpleQueue
from typing import Any

from redraft.core.errors import ModelError, RedraftError, UsageError, missing_extra
from redraft.models.entailment.reader import Odds, Reader
from redraft.models.local.child import Child
from redraft.models.local.progress import Display

_MODULES = ("huggingface_hub", "onnxruntime", "tokenizers")
# Each version of a run is compared with the original, so most of its pairs have been read before.
_REMEMBERED = 4096
# After a failure, a batch or a server does not wait for the hub again at every comparison.
_SECONDS_TO_RETRY = 300
_NO_MEMORY = ("alloc", "memoryerror", "failed to map", "out of memory", "killed", "can't start new thread")


class Process:
    """Puts the questions of every run to one child process, in turn, from a thread of its own."""

    def __init__(self, folder: str) -> None:
        self._folder = folder
        self._child: Child | None = None
        self._failure: tuple[float, str] | None = None
        self._waiting: SimpleQueue[tuple[tuple[str, ...], Future[Any]]] = SimpleQueue()
        self._remembered = lru_cache(_REMEMBERED)(self._answer)
        # An executor's thread would hold up Ctrl-C until a download was done.
        threading.Thread(target=self._work, daemon=True).start()

    async def odds(self, premise: str, claim: str) -> Odds | None:
        """Returns the odds that the claim follows from the premise, or None if the pair is too long."""
        answer: Future[Any] = Future()
        self._waiting.put(((premise, claim), answer))
        odds = await asyncio.wrap_future(answer)
        return Odds(*odds) if odds else None

    def stop(self) -> None:
        child, self._child = self._child, None
        if child:
            child.stop()

    def _work(self) -> None:
        """Answers the waiting pairs one after another, for as long as the process lives."""
        while True:
            texts, answer = self._waiting.get()
            if answer.set_running_or_notify_cancel():
                try:
                    answer.set_result(self._remembered(texts))
                except Exception as error:
                    answer.set_exception(error)

    def _answer(self, texts: tuple[str, ...]) -> Any:
        """Puts a pair to the child. After a failure it fails at once for a while, and does not try again."""
        if self._failure and time.monotonic() < self._failure[0]:
            raise ModelError(self._failure[1], "unavailable")
        try:
            return self._exchange(texts)
        except RedraftError as error:
            self.stop()
            self._failure = (time.monotonic() + _SECONDS_TO_RETRY, str(error))
            raise

    def _exchange(self, texts: tuple[str, ...]) -> Any:
        """Sends a pair to the child, starting it if need be, and shows its progress until it answers."""
        if self._child is None or not self._child.alive:
            self.stop()
            try:
                self._child = Child("entailment.server", self._folder)
            except OSError as error:
                raise ModelError(f"The entailment model could not start: {error.strerror}.") from None
        child, display = self._child, Display()
        child.send(texts=texts)
        try:
            while message := child.receive():
                if "answer" in message:
                    return message["answer"]
                display.show(message)
        finally:
            display.close()
        raise _error_for_death(child)


def _error_for_death(child: Child) -> ModelError:
    last_words = child.last_words()
    said = " ".join([*child.log(), last_words]).lower()
    if any(sign in said for sign in _NO_MEMORY):
        return ModelError("There is not enough memory for the entailment model. Free 1 GB, and run again.")
    return ModelError(f"The entailment model stopped ({last_words}). Reinstall the [meaning] extra.")


_processes: dict[tuple[int, str], Process] = {}
_starting = threading.Lock()


def reader() -> Reader:
    """Returns this process's entailment model, not yet loaded. Raises UsageError if there is to be none."""
    setting = os.environ.get("REDRAFT_MEANING_MODEL", "")
    if setting.lower() == "off":
        raise UsageError("REDRAFT_MEANING_MODEL is off. Unset it, or name a capable --judge-model.")
    if not all(map(find_spec, _MODULES)):
        raise missing_extra("meaning", "Without a capable --judge-model, reading reworded prose")
    # A forked process must not share its parent's pipes.
    key = (os.getpid(), setting)
    with _starting:
        if not _processes:
            atexit.register(unload)
        if key not in _processes:
            _processes[key] = Process(setting)
        return _processes[key]


def unload() -> None:
    """Stops the models that this process started."""
    for key in [key for key in _processes if key[0] == os.getpid()]:
        _processes.pop(key).stop()
