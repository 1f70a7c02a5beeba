"""One repository on the Hugging Face hub: its files, their download, and what went wrong."""

import hashlib
import io
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from importlib import import_module
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import urlsplit

import huggingface_hub as hf
from huggingface_hub import constants, errors
from huggingface_hub.file_download import http_get
from huggingface_hub.utils import build_hf_headers  # type: ignore[attr-defined]
from tqdm import tqdm

from redraft.core.errors import ModelError, UsageError

# Colab has version 1, which raises the errors of another HTTP library.
_HTTP = import_module("httpx" if hf.__version__.startswith("1.") else "httpx2")
_TIMEOUT = 15
_OWN_FILE = "Or use a file that you have: --model local:PATH.gguf"
_T = TypeVar("_T")


class HubRepository:
    """Files already in Hugging Face's own cache are read from there, even when the hub is down."""

    def __init__(self, name: str, pinned: str | None = None, *, otherwise: str = _OWN_FILE) -> None:
        """Lists the repository's files. `otherwise` says what a user can do who cannot reach the hub."""
        self.name, self._otherwise = name, otherwise
        self.revision: str | None = None
        self._outage: ModelError | None = None
        self._sizes: dict[str, int | None]
        try:
            info = self._at_revision(
                pinned, lambda at: hf.model_info(name, revision=at, files_metadata=True, timeout=_TIMEOUT)
            )
            self.revision = info.sha
            self._sizes = {file.rfilename: file.size for file in info.siblings or ()}
        except ModelError as outage:
            self._outage = outage
            self._sizes = dict.fromkeys(self._cached_names())
            if not any(name.endswith((".gguf", ".safetensors")) for name in self._sizes):
                raise

    @property
    def files(self) -> list[str]:
        return sorted(self._sizes)

    def cached(self, file: str) -> Path | None:
        found = hf.try_to_load_from_cache(self.name, file, revision=self.revision)
        return Path(found) if isinstance(found, str) else None

    def size(self, file: str) -> int:
        if cached := self.cached(file):
            return cached.stat().st_size
        if self._sizes.get(file) is None:  # Mirrors leave sizes out of the listing.
            self._sizes[file] = self.locate(file)[1].size
        return self._sizes[file] or 0

    def locate(self, file: str) -> tuple[str, hf.HfFileMetadata]:
        """Returns the file's address and description. Raises if the hub will not serve it."""

        def at(revision: str | None) -> tuple[str, hf.HfFileMetadata]:
            url = hf.hf_hub_url(self.name, file, revision=revision)
            return url, hf.get_hf_file_metadata(url, timeout=_TIMEOUT)

        return self._at_revision(self.revision, at)

    def download(self, file: str, folder: Path, advance: Callable[[int], None] = lambda _: None) -> Path:
        """Downloads a file, going on from what the folder holds of it. `hf_hub_download` would start over."""

        class Bar(tqdm):  # type: ignore[misc]
            def __init__(self, *args: Any, **options: Any) -> None:
                super().__init__(file=io.StringIO(), total=options.get("total"), disable=False)

            def update(self, n: float | None = 1) -> None:
                advance(int(n or 0))

        whole, fragment = _places(file, folder)
        if whole.exists():
            return whole
        url, described = self.locate(file)
        with fragment.open("ab") as stream, self._explained():
            if stream.tell() > (described.size or 0):
                stream.truncate(stream.seek(0))
            http_get(
                url,
                stream,
                resume_size=stream.tell(),
                headers=build_hf_headers(),
                expected_size=described.size,
                tqdm_class=Bar,
            )
        # The hub tags a large file with its SHA-256.
        if re.fullmatch("[0-9a-f]{64}", described.etag or "") and _sha256(fragment) != described.etag:
            fragment.unlink()
            raise ModelError(f"{file} of {self.name} arrived damaged. Run again to download it anew.")
        return fragment.replace(whole)

    def missing(self, file: str, folder: Path) -> int:
        """Returns how many of the file's bytes are still to be downloaded."""
        arrived = sum(path.stat().st_size for path in _places(file, folder) if path.exists())
        return 0 if self.cached(file) else max(self.size(file) - arrived, 0)

    def _at_revision(self, revision: str | None, ask: Callable[[str | None], _T]) -> _T:
        """Asks the hub at this revision, or else at the main branch, which is all that some mirrors know."""
        if revision:
            with suppress(UsageError), self._explained():
                return ask(revision)
        with self._explained():
            return ask(None)

    def _cached_names(self) -> Sequence[str]:
        try:
            snapshot = Path(hf.snapshot_download(self.name, local_files_only=True, allow_patterns=[]))
        except (OSError, ValueError):
            return []
        return [path.relative_to(snapshot).as_posix() for path in snapshot.rglob("*") if path.is_file()]

    @contextmanager
    def _explained(self) -> Iterator[None]:
        """Turns the hub's errors into redraft's, each with its remedy."""
        if self._outage:
            raise self._outage
        try:
            yield
        except errors.GatedRepoError:
            raise UsageError(
                f"{self.name} is gated. Accept its terms on its Hugging Face page, then set HF_TOKEN."
            ) from None
        except (errors.RepositoryNotFoundError, errors.HFValidationError):
            raise self._unknown() from None
        except errors.HfHubHTTPError as error:
            status = error.response.status_code
            if status in (401, 403, 404):
                raise self._unknown() from None
            raise self._unreachable(f"HTTP {status}") from None
        except errors.OfflineModeIsEnabled:
            raise ModelError(
                f"{self.name} is not downloaded yet, and HF_HUB_OFFLINE is set. Unset it for one run."
            ) from None
        except (_HTTP.HTTPError, errors.XetDownloadError, RuntimeError, OSError) as error:
            if isinstance(error, OSError) and error.errno:  # The disk's fault, not the hub's.
                raise
            raise self._unreachable(" ".join(str(error.__cause__ or error).split())[:120]) from None
        except (ValueError, TypeError, KeyError):
            raise self._unreachable("its answer made no sense") from None

    def _unknown(self) -> UsageError:
        return UsageError(
            f"The model hub has no repository {self.name} that you may read. "
            "Check the spelling, or set HF_TOKEN if it is private."
        )

    def _unreachable(self, why: str) -> ModelError:
        host = urlsplit(constants.ENDPOINT).netloc.rpartition("@")[2] or constants.ENDPOINT
        return ModelError(
            f"Cannot download {self.name} from the model hub at {host} ({why}). "
            "Check the connection and HF_ENDPOINT, and run again: what has arrived is kept. "
            f"{self._otherwise}",
            "unavailable",
        )


def _places(file: str, folder: Path) -> tuple[Path, Path]:
    """Returns the path that a file has once it is whole, and the one that it has until then."""
    name = Path(file).name
    return folder / name, folder / f"{name}.incomplete"


def _sha256(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()
