"""The child process that downloads a model, converts it if need be, and puts it in the cache."""

import shutil
import sys
from collections.abc import Sequence
from contextlib import suppress

from safetensors import SafetensorError

from redraft.core.errors import ModelError, RedraftError, UsageError
from redraft.models.local.child import Tell, serve
from redraft.models.local.choose import choose_quant, gguf_models, safetensors_weights
from redraft.models.local.convert import QUANTS, Converter, estimated_size
from redraft.models.local.hub import HubRepository
from redraft.models.local.known import KNOWN
from redraft.models.local.names import HubModel
from redraft.models.local.staging import Staging, storing
from redraft.models.local.vocabulary import Unsupported

_DESCRIPTIONS = ("config.json", "tokenizer.json", "tokenizer_config.json", "chat_template.jinja")


class Installer:
    def __init__(self, model: HubModel, tell: Tell) -> None:
        self._model, self._tell = model, tell
        self._repository = _published(model) or self._original()
        self._staging = Staging(model, self._repository, tell)

    def _original(self) -> HubRepository:
        """Returns the model's own repository, at the revision that was measured if the hub has that."""
        known = KNOWN.get(self._model.repo)
        repository = HubRepository(self._model.repo, known.revision if known else None)
        if known and repository.revision not in (known.revision, None):
            self._tell(note=f"The hub lacks the measured revision of {known.repo}, so its newest is taken.")
        return repository

    def install(self) -> None:
        """Puts the model in the cache: a ready-made GGUF if there is one, or else a converted one."""
        model, files = self._model, self._repository.files
        ready, weights = gguf_models(files), safetensors_weights(files)
        convertible = QUANTS if weights and "config.json" in files else ()
        if not ready and not convertible:
            raise UsageError(
                f"{model.repo} holds neither GGUF files nor a safetensors model. Name a GGUF repository."
            )
        quant = choose_quant(model, ready if ready and not model.quant else {*ready, *convertible})
        with self._staging.lock():
            if not HubModel(model.repo, quant).cached():
                with self._staging.publishing(model.home / quant):
                    if quant in ready:
                        self._take(ready[quant])
                    else:
                        self._convert(weights, quant)
            if model.quant is None:
                note = model.choice.with_suffix(".new")
                note.write_text(quant, encoding="utf-8")
                note.replace(model.choice)

    def _take(self, files: Sequence[str]) -> None:
        """Downloads ready-made GGUF files into the result, and checks that they are GGUF."""
        for file, path in zip(files, self._staging.take(files), strict=True):
            with path.open("rb") as stream:
                if stream.read(4) != b"GGUF":
                    raise ModelError(
                        f"{file} in {self._repository.name} is not a GGUF file. Name another model."
                    )
            path.rename(path.with_suffix(".gguf"))

    def _convert(self, weights: Sequence[str], quant: str) -> None:
        """Downloads a safetensors model and converts it to GGUF. Raises UsageError if that cannot be done."""
        repository = self._repository
        for file in set(_DESCRIPTIONS).intersection(repository.files):
            if cached := repository.cached(file):
                shutil.copyfile(cached, self._staging.downloads / file)
            else:
                repository.download(file, self._staging.downloads)
        try:
            converter = Converter(self._staging.downloads)
            paths = self._staging.fetch(
                weights, room=estimated_size(sum(map(repository.size, weights)), quant)
            )
            self._tell(note=f"Converting {repository.name} to {quant}, once, into {self._model.home}")
            converter.write(
                paths,
                quant,
                self._staging.result / f"{repository.name.partition('/')[2]}-{quant}.gguf",
                lambda done, total: self._tell(task="Converting", done=done, total=total),
            )
        except (Unsupported, SafetensorError, KeyError, ValueError, TypeError) as error:
            shutil.rmtree(self._staging.folder)
            why = error if isinstance(error, Unsupported) else f"its files are damaged or unusual ({error})"
            raise UsageError(
                f"Cannot convert {repository.name}: {why}. Name a GGUF repository of it instead."
            ) from None


def _published(model: HubModel) -> HubRepository | None:
    """Returns the repository that has a known model ready-made, if the hub serves its pinned revision."""
    if (known := KNOWN.get(model.repo)) and known.published:
        with suppress(RedraftError):
            repository = HubRepository(known.published, known.published_revision)
            if repository.revision not in (known.published_revision, None):
                return None
            files = gguf_models(repository.files).get(model.quant or "")
            if files and (repository.cached(files[0]) or repository.locate(files[0])):
                return repository
    return None


def _main(tell: Tell) -> None:
    with storing():
        Installer(HubModel(*sys.argv[1:]), tell).install()


if __name__ == "__main__":
    serve(_main)
