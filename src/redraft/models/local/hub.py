"""One repository on the Hugging Face hub: its files, their sizes, and what went wrong."""

import io
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import httpx2
import huggingface_hub as hf
from huggingface_hub import constants, errors
from tqdm import tqdm

from redraft.core.errors import ModelError, UsageError

_TIMEOUT = 15


class Repository:
    """Files already in Hugging Face's own cache are read from there, even when the hub is down."""

    def __init__(self, name: str) -> None:
        self.name = name
        self._outage: ModelError | None = None
        self._sizes: dict[str, int | None]
        try:
            with self._explained():
                info = hf.model_info(name, files_metadata=True, timeout=_TIMEOUT)
            self._revision = info.sha
            self._sizes = {file.rfilename: file.size for file in info.siblings or ()}
        except ModelError as outage:
            self._outage, self._revision = outage, None
            self._sizes = dict.fromkeys(self._cached_names())
            if not any(name.endswith((".gguf", ".safetensors")) for name in self._sizes):
                raise

    @property
    def files(self) -> list[str]:
        return sorted(self._sizes)

    def cached(self, file: str) -> Path | None:
        found = hf.try_to_load_from_cache(self.name, file, revision=self._revision)
        return Path(found) if isinstance(found, str) else None

    def size(self, file: str) -> int:
        if cached := self.cached(file):
            return cached.stat().st_size
        if self._sizes.get(file) is None:  # Mirrors leave sizes out of the listing.
            with self._explained():
                url = hf.hf_hub_url(self.name, file, revision=self._revision)
                self._sizes[file] = hf.get_hf_file_metadata(url, timeout=_TIMEOUT).size
        return self._sizes[file] or 0

    def download(self, file: str, folder: Path, advance: Callable[[int], None] = lambda _: None) -> Path:
        class Bar(tqdm):  # type: ignore[misc]
            def __init__(self, *args: Any, **options: Any) -> None:
                super().__init__(file=io.StringIO(), total=options.get("total"), disable=False)

            def update(self, n: float | None = 1) -> None:
                advance(int(n or 0))

        with self._explained():
            path = hf.hf_hub_download(
                self.name, file, revision=self._revision, local_dir=folder, tqdm_class=Bar
            )
        return Path(path)

    def _cached_names(self) -> Sequence[str]:
        try:
            snapshot = Path(hf.snapshot_download(self.name, local_files_only=True, allow_patterns=[]))
        except (OSError, ValueError):
            return []
        return [path.relative_to(snapshot).as_posix() for path in snapshot.rglob("*") if path.is_file()]

    @contextmanager
    def _explained(self) -> Iterator[None]:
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
        except (httpx2.HTTPError, errors.XetDownloadError, RuntimeError, OSError) as error:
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
            "Check the connection and HF_ENDPOINT, or use a file that you have: --model local:PATH.gguf",
            "unavailable",
        )
