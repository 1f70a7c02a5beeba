"""What a `local...` model name means, and where its file is kept."""

import os
import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from redraft.core.errors import UsageError
from redraft.models.local.known import DEFAULT, KNOWN

_PART = r"\w[\w.-]{0,95}"
_REPO = re.compile(rf"(?:(?:https://)?(?:huggingface|hf)\.co/)?({_PART}/{_PART})/?(?::({_PART}))?", re.ASCII)


@dataclass(frozen=True, slots=True)
class HubModel:
    repo: str
    quant: str | None = None
    """This is in upper case. None leaves the choice to what the repository offers."""

    @property
    def home(self) -> Path:
        """This folder holds one folder for each quantisation, which appears only when it is complete."""
        return cache_folder() / "models" / self.repo.replace("/", "--")

    @property
    def choice(self) -> Path:
        """This file records which quantisation was picked when none was named."""
        return self.home / "default.txt"

    def cached(self) -> Path | None:
        """Returns the file to load (the first, of a split model), if it is ready."""
        try:
            quant = self.quant or self.choice.read_text(encoding="utf-8")
            return min((self.home / quant).glob("*.gguf"), default=None)
        except OSError:
            return None


def cache_folder() -> Path:
    from platformdirs import user_cache_path

    chosen = os.environ.get("REDRAFT_CACHE")
    with suppress(RuntimeError):
        folder = Path(chosen).expanduser().absolute() if chosen else user_cache_path("redraft")
        if folder.is_absolute():
            return folder
    raise UsageError("There is no home folder to keep the model in. Set HOME, or REDRAFT_CACHE to a folder.")


def parse_name(name: str) -> HubModel | Path:
    """Returns the file or the hub's model that a name such as `local:OWNER/REPO` stands for."""
    if name == "local":
        return HubModel(DEFAULT.repo, DEFAULT.quant)
    target = name.removeprefix("local:").strip()
    path = os.path.expanduser(target)
    # Repositories are often called NAME-GGUF, and some NAME.GGUF, so only lower case means a file.
    if (target.endswith(".gguf") and "://" not in target) or os.path.isfile(path):
        return Path(path).absolute()
    if match := _REPO.fullmatch(target):
        usual = KNOWN[match[1]].quant if match[1] in KNOWN else None
        return HubModel(match[1], match[2].upper() if match[2] else usual)
    raise UsageError(
        f"{name!r} names neither a GGUF file nor a Hugging Face repository. "
        "Use local, local:PATH.gguf or local:OWNER/REPO[:QUANT]."
    )


def check_gguf(path: Path) -> None:
    try:
        with path.open("rb") as file:
            magic = file.read(4)
    except OSError as error:
        raise UsageError(f"Cannot read the model file {path}: {error.strerror}. Check the path.") from None
    if magic != b"GGUF":
        raise UsageError(f"{path} is not a GGUF model file. {remedy_for_damage(path)}")


def remedy_for_damage(path: Path) -> str:
    if path.is_relative_to(cache_folder() / "models"):
        return f"Delete the folder {path.parent} and run again to fetch it anew."
    return "Download it again, or name another model."
