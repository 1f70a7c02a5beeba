"""Settings and API keys: from the environment, then `.env`, then Colab's secrets."""

import io
import os
import re
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from functools import lru_cache
from pathlib import Path

from redraft.core.errors import UsageError
from redraft.files.reading.encoding import decode, normalise
from redraft.files.secrets.masking import remember

_MAX_FILE_BYTES = 1_000_000
_MAX_KEY_LENGTH = 8192
_PASTED_AROUND = " \t\r\n\u00a0\u200b\u200c\u200d\u200e\u200f\u2060\ufeff\"'`“”‘’<>,;"

_found: ContextVar[Mapping[str, str] | None] = ContextVar("dotenv", default=None)


def setting(name: str) -> str | None:
    """Returns a variable's value in the environment, or else in `.env`. A blank value counts as unset."""
    return os.environ.get(name, "").strip() or from_dotenv().get(name)


def number(name: str) -> float | None:
    """Returns a setting that must be a positive number, or None if it is unset."""
    value = setting(name)
    if value is None:
        return None
    if not re.fullmatch(r"[0-9]{0,12}\.?[0-9]{1,12}", value) or not float(value):
        raise UsageError(f"{name} is {value[:40]!r}, which is not a positive number. Correct it or unset it.")
    return float(value)


def find_key(name: str) -> str | None:
    """Returns the key that is stored under `name`, without whatever was pasted along with it."""
    for look_up in (os.environ.get, lambda name: from_dotenv().get(name), _colab_secret):
        if key := _trimmed(name, look_up(name) or ""):
            remember(key)
            if len(key) > _MAX_KEY_LENGTH or " " in key or not (key.isascii() and key.isprintable()):
                raise UsageError(
                    f"{name} holds a space, a line break or another character that no key has. "
                    "Copy the key again, on one line."
                )
            return key
    return None


def notice_keys() -> None:
    """Have every key within reach redacted, whether or not this run uses it."""
    for name in os.environ:
        if name.endswith("_API_KEY"):
            remember(_trimmed(name, os.environ[name]))


def _trimmed(name: str, value: str) -> str:
    """Strips quotes, blanks and a label such as `Bearer` or `NAME=` from a pasted key."""
    key = value.strip(_PASTED_AROUND)
    for label in (rf"(export\s+)?{re.escape(name)}\s*[=:]", r"(authorization:\s*)?bearer\s"):
        if found := re.match(label, key, re.IGNORECASE):
            key = key[found.end() :].strip(_PASTED_AROUND)
    return key


def _colab_secret(name: str) -> str | None:
    if "google.colab" not in sys.modules:
        return None
    from importlib import import_module

    try:
        return str(import_module("google.colab.userdata").get(name) or "")
    except Exception:
        # Colab has its own exceptions for a missing secret, withheld access and a closed tab.
        return None


@contextmanager
def dotenv_found_once(*, trusted: bool = True) -> Iterator[None]:
    """Looks for `.env` once, for the whole block and the tasks that start in it."""
    token = _found.set(from_dotenv() if trusted else {})
    try:
        yield
    finally:
        _found.reset(token)


def from_dotenv() -> Mapping[str, str]:
    """Returns the nearest `.env`'s values, looking up as far as the repository's root or the home folder."""
    if (found := _found.get()) is not None:
        return found
    try:
        here = Path.cwd()
    except OSError:
        return {}
    home = os.path.expanduser("~")
    for folder in (here, *here.parents):
        path = folder / ".env"
        # A folder of that name is a virtual environment. Above here, it may be another user's file.
        if os.path.isfile(path) and (folder == here or _is_own(path)):
            status = path.stat()
            return _read(path, status.st_mtime_ns, status.st_size)
        if str(folder) == home or os.path.exists(folder / ".git"):
            break
    return {}


def _is_own(path: Path) -> bool:
    return not hasattr(os, "getuid") or path.stat().st_uid == os.getuid()


@lru_cache(maxsize=8)
def _read(path: Path, _modified: int, size: int) -> Mapping[str, str]:
    """Reads a `.env`, and has its keys masked. The file's time and size only key the cache."""
    from dotenv import dotenv_values

    if size > _MAX_FILE_BYTES:
        raise UsageError(f"{path} is over 1 MB, too large for a file of settings. Move it or trim it.")
    unreadable = UsageError(f"{path} is not text in one encoding. Save it again as UTF-8.")
    try:
        text = normalise(decode(path.read_bytes(), path.name)[0])
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {error.strerror}. Check its permissions.") from None
    except UsageError:
        raise unreadable from None
    found = dotenv_values(stream=io.StringIO(text))
    # PowerShell appends UTF-16 to a file of any encoding, which garbles a name.
    if any(name.endswith("_API_KEY") and not name.isascii() for name in found):
        raise unreadable
    values = {name: value.strip() for name, value in found.items() if value and value.strip()}
    for name, value in values.items():
        if name.endswith("_API_KEY"):
            remember(_trimmed(name, value))
    return values
