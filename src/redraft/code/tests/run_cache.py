"""Keeps a base's runs of its tests on disk, so that the review after one more edit need not repeat them."""

import hashlib
import os
import tempfile
import time
import zlib
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from pydantic import TypeAdapter

from redraft.code.tests.hosts import harness
from redraft.code.tests.records import SuiteRun
from redraft.files.secrets.masking import holds_secret

_MOST_KEPT = 40
# A test's result can depend on the date, or on something else that no key holds.
_LONGEST_KEPT_SECONDS = 6 * 3600


class RunCache:
    """Caches runs on disk. Whatever goes wrong with it costs a run, and nothing else."""

    def __init__(self, folder: Path, python: str) -> None:
        self._folder, self._python = folder, python

    def get(self, key: str) -> SuiteRun | None:
        with suppress(OSError, ValueError, zlib.error):
            file = self._file(key)
            if time.time() - file.stat().st_mtime < _LONGEST_KEPT_SECONDS:
                return self._adapter.validate_json(zlib.decompress(file.read_bytes()))
        return None

    def put(self, key: str, attempt: SuiteRun) -> None:
        if attempt.out_of_time or any(each.fault and each.fault.hung for each in attempt.results.values()):
            return
        with suppress(OSError, ValueError):
            text = self._adapter.dump_json(attempt).decode()
            if holds_secret(text):
                return
            self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            with tempfile.NamedTemporaryFile(dir=self._folder, delete=False) as file:
                file.write(zlib.compress(text.encode(), 1))
            os.replace(file.name, self._file(key))
            for old in sorted(self._folder.iterdir(), key=os.path.getmtime)[:-_MOST_KEPT]:
                old.unlink()

    def _file(self, key: str) -> Path:
        return self._folder / hashlib.sha256(ascii((self._environment, key)).encode()).hexdigest()

    @cached_property
    def _adapter(self) -> TypeAdapter[SuiteRun]:
        return TypeAdapter(SuiteRun)

    @cached_property
    def _environment(self) -> object:
        """Changes when a package is installed or removed, and with redraft's own harness."""
        packages = sorted(Path(self._python).parent.parent.glob("lib/python*/*-packages"))
        own = zlib.crc32("".join(source for _, source in sorted(harness().items())).encode())
        return self._python, [each.stat().st_mtime_ns for each in packages], own, time.gmtime()[:3]
