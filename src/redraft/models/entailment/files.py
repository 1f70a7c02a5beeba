"""The entailment model's files: which they are, where they are kept, and whether they are whole."""

import hashlib
import shutil
from contextlib import suppress
from pathlib import Path

from redraft.core.errors import ModelError
from redraft.models.local.child import Tell
from redraft.models.local.names import HubModel

REPOSITORY = "MoritzLaurer/mDeBERTa-v3-base-xnli-multilingual-nli-2mil7"
REVISION = "b5113eb38ab63efdd7f280f8c144ea8b13f978ce"
# The graph finds each weight by its place in the file, so no other file will do.
DIGESTS = {
    "model.safetensors": "7c8e29f1115986d032e92b0fbaa0bdef1062a46f658b08705f237c05014a8541",
    "tokenizer.json": "e23095eb61ba944c7be3a5d3e8ec19e37ce7ced0daa03550bde03e83c21b3f8a",
}
_CHECKED = "checked.txt"
_OTHERWISE = "Or set REDRAFT_MEANING_MODEL to a folder that holds its files."


def in_cache(tell: Tell) -> Path:
    """Returns the folder of the checked files, which are downloaded if this is their first use."""
    model = HubModel(REPOSITORY)
    folder = model.home / REVISION[:12]
    if not folder.is_dir():
        _download(model, folder, tell)
    if _is_as_checked(folder):
        return folder
    if name := _first_faulty(folder):
        shutil.rmtree(folder, ignore_errors=True)
        raise ModelError(
            f"The entailment model's {name} in {folder} was damaged. Run again to download it anew."
        )
    with suppress(OSError):  # In a cache that cannot be written, they are checked each time.
        (folder / _CHECKED).write_text(_stamp(folder), encoding="ascii")
    return folder


def in_folder(name: str) -> Path:
    """Returns the folder of the user's own copy of the files, once they are checked."""
    folder = Path(name).expanduser().absolute()
    if faulty := _first_faulty(folder):
        raise ModelError(
            f"REDRAFT_MEANING_MODEL names {folder}, where {faulty} is missing or damaged. "
            f"Copy it from revision {REVISION[:7]} of {REPOSITORY}, or unset the variable."
        )
    return folder


def _download(model: HubModel, folder: Path, tell: Tell) -> None:
    """Fetches the entailment model's files into this folder, which appears only if they are intact."""
    from redraft.models.local.hub import HubRepository
    from redraft.models.local.staging import Staging, storing

    repository = HubRepository(REPOSITORY, REVISION, otherwise=_OTHERWISE)
    staging = Staging(model, repository, tell)
    with storing(), staging.lock():
        if folder.is_dir():  # Another run has fetched it meanwhile.
            return
        with staging.publishing(folder):
            staging.take(list(DIGESTS))
            if name := _first_faulty(staging.result):
                cached = repository.cached(name)
                remedy = f"Delete {cached.resolve()}" if cached else "Check HF_ENDPOINT"
                raise ModelError(
                    f"{name} of {REPOSITORY} is damaged or has changed. {remedy}, and run again."
                )


def _is_as_checked(folder: Path) -> bool:
    """Says whether the files are untouched since their digests were checked, which takes a second."""
    try:
        return (folder / _CHECKED).read_bytes() == _stamp(folder).encode()
    except OSError:
        return False


def _stamp(folder: Path) -> str:
    states = [(folder / name).stat() for name in DIGESTS]
    return " ".join(f"{state.st_size}:{state.st_mtime_ns}" for state in states)


def _first_faulty(folder: Path) -> str | None:
    """Names the first file that is missing or damaged. Damaged weights would load without complaint."""
    for name, digest in DIGESTS.items():
        try:
            with (folder / name).open("rb") as file:
                if hashlib.file_digest(file, "sha256").hexdigest() != digest:
                    return name
        except OSError:
            return name
    return None
