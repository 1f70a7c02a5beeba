"""The child process that downloads a model, converts it if need be, and puts it in the cache.

All work happens in a staging folder, under a lock that dies with its holder. One rename publishes
the result, so a model in the cache is always whole.
"""

import hashlib
import os
import shutil
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from filelock import FileLock, Timeout
from rich.filesize import decimal
from safetensors import SafetensorError

from redraft.core.errors import ModelError, RedraftError, UsageError
from redraft.models.local.child import Tell, serve
from redraft.models.local.choose import choose_quant, gguf_models, safetensors_weights
from redraft.models.local.convert import QUANTS, Converter, estimated_size
from redraft.models.local.hub import Repository
from redraft.models.local.known import KNOWN
from redraft.models.local.names import HubModel, cache_folder
from redraft.models.local.vocabulary import Unsupported

_DESCRIPTIONS = ("config.json", "tokenizer.json", "tokenizer_config.json", "chat_template.jinja")


class Installer:
    def __init__(self, model: HubModel, tell: Tell) -> None:
        self._model, self._tell = model, tell
        self._repository = _published(model) or self._original()
        self._staging = model.home / ".staging"
        # Pieces of different uploads must never be joined.
        upload = f"{self._repository.name}@{self._repository.revision}"
        self._downloads = self._staging / hashlib.sha256(upload.encode()).hexdigest()[:16]
        self._result = self._staging / "result"

    def _original(self) -> Repository:
        known = KNOWN.get(self._model.repo)
        repository = Repository(self._model.repo, known.revision if known else None)
        if known and repository.revision not in (known.revision, None):
            self._tell(note=f"The hub lacks the measured revision of {known.repo}, so its newest is taken.")
        return repository

    def install(self) -> None:
        model, files = self._model, self._repository.files
        ready, weights = gguf_models(files), safetensors_weights(files)
        convertible = QUANTS if weights and "config.json" in files else ()
        if not ready and not convertible:
            raise UsageError(
                f"{model.repo} holds neither GGUF files nor a safetensors model. Name a GGUF repository."
            )
        quant = choose_quant(model, ready if ready and not model.quant else {*ready, *convertible})
        with self._lock():
            if not HubModel(model.repo, quant).cached():
                self._clear_leftovers()
                try:
                    if quant in ready:
                        self._take(ready[quant])
                    else:
                        self._convert(weights, quant)
                    self._publish(model.home / quant)
                finally:  # A disk that it has filled is not left full.
                    shutil.rmtree(self._result, ignore_errors=True)
            if model.quant is None:
                note = model.choice.with_suffix(".new")
                note.write_text(quant, encoding="utf-8")
                note.replace(model.choice)

    def _lock(self) -> FileLock:
        self._model.home.mkdir(parents=True, exist_ok=True)
        lock = FileLock(self._model.home / ".lock")
        try:
            lock.acquire(blocking=False)
            lock.release()
        except Timeout:
            self._tell(note=f"Waiting for another run that is fetching {self._model.repo}.")
        return lock

    def _clear_leftovers(self) -> None:
        """Of an interrupted attempt, only what was downloaded is of use."""
        self._downloads.mkdir(parents=True, exist_ok=True)
        for folder in set(self._staging.iterdir()) - {self._downloads}:
            shutil.rmtree(folder, ignore_errors=True)
        self._result.mkdir()

    def _take(self, files: Sequence[str]) -> None:
        copied = sum(self._repository.size(file) for file in files if self._repository.cached(file))
        for file, path in zip(files, self._fetch(files, room=copied), strict=True):
            with path.open("rb") as stream:
                if stream.read(4) != b"GGUF":
                    shutil.rmtree(self._downloads, ignore_errors=True)
                    raise ModelError(
                        f"{file} in {self._repository.name} is not a GGUF file. Name another model."
                    )
            transfer = shutil.move if path.is_relative_to(self._downloads) else shutil.copyfile
            transfer(path, self._result / f"{Path(file).stem}.gguf")

    def _convert(self, weights: Sequence[str], quant: str) -> None:
        repository = self._repository
        for file in set(_DESCRIPTIONS).intersection(repository.files):
            if cached := repository.cached(file):
                shutil.copyfile(cached, self._downloads / file)
            else:
                repository.download(file, self._downloads)
        try:
            converter = Converter(self._downloads)
            paths = self._fetch(weights, room=estimated_size(sum(map(repository.size, weights)), quant))
            self._tell(note=f"Converting {repository.name} to {quant}, once, into {self._model.home}")
            converter.write(
                paths,
                quant,
                self._result / f"{repository.name.partition('/')[2]}-{quant}.gguf",
                lambda done, total: self._tell(task="Converting", done=done, total=total),
            )
        except (Unsupported, SafetensorError, KeyError, ValueError, TypeError) as error:
            shutil.rmtree(self._staging)
            why = error if isinstance(error, Unsupported) else f"its files are damaged or unusual ({error})"
            raise UsageError(
                f"Cannot convert {repository.name}: {why}. Name a GGUF repository of it instead."
            ) from None

    def _fetch(self, files: Sequence[str], room: int) -> list[Path]:
        """Where the files are, once downloaded. `room` is the space needed besides theirs."""
        repository = self._repository
        whole = sum(repository.size(file) for file in files if not repository.cached(file))
        total = sum(repository.missing(file, self._downloads) for file in files)
        self._need_space(total + room)
        done = 0

        def advance(count: int) -> None:
            nonlocal done
            done += count
            self._tell(task="Downloading", done=min(done, total), total=total)

        if total:
            size = decimal(total) if total == whole else f"the last {decimal(total)} of {decimal(whole)}"
            self._tell(note=f"Downloading {repository.name} ({size}). This happens only once.")
            advance(0)
        return [
            repository.cached(file) or repository.download(file, self._downloads, advance) for file in files
        ]

    def _need_space(self, needed: int) -> None:
        free = shutil.disk_usage(self._staging).free
        if free < needed:
            raise UsageError(
                f"{self._model.repo} needs {decimal(needed)} of disk space, and {cache_folder()} has "
                f"{decimal(free)} free. Make room, or set REDRAFT_CACHE to a folder on another disk."
            )

    def _publish(self, folder: Path) -> None:
        for path in self._result.iterdir():
            with path.open("rb+") as file:
                os.fsync(file.fileno())  # Or a power cut could keep the rename and lose the data.
        shutil.rmtree(folder, ignore_errors=True)
        self._result.rename(folder)
        shutil.rmtree(self._staging)


def _published(model: HubModel) -> Repository | None:
    """The repository that has a known model ready-made, if the hub serves its pinned revision."""
    if (known := KNOWN.get(model.repo)) and known.published:
        with suppress(RedraftError):
            repository = Repository(known.published, known.published_revision)
            if repository.revision not in (known.published_revision, None):
                return None
            files = gguf_models(repository.files).get(model.quant or "")
            if files and (repository.cached(files[0]) or repository.locate(files[0])):
                return repository
    return None


def _main(tell: Tell) -> None:
    try:
        Installer(HubModel(*sys.argv[1:]), tell).install()
    except OSError as error:
        raise UsageError(
            f"Cannot store the model in {cache_folder()}: {error.strerror or error}. "
            "Set REDRAFT_CACHE to a writable folder with room for it."
        ) from None


if __name__ == "__main__":
    serve(_main)
