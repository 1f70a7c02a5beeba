"""The folder for an agent's probes: in the repository, where every host lets it write, but ignored."""

import os
import shutil
from pathlib import Path

from redraft.frontends.hooks.memory import digest

_MOST_PROBES = 10


class ProbeFolder:
    """These are one conversation's probes for one repository."""

    def __init__(self, root: Path, conversation: str) -> None:
        self._own = root / ".redraft" / "probes"
        self.folder = self._own / digest(conversation)[:8]

    def found(self) -> list[Path]:
        """Lists the first few probes that the agent has written. Links are left out."""
        if not self._is_real():
            return []
        files = [
            file for file in sorted(self.folder.glob("*.py")) if file.is_file() and not file.is_symlink()
        ]
        return files[:_MOST_PROBES]

    def stamps(self) -> list[tuple[str, int]]:
        """Returns each probe's name and time, so that a new probe of the same change is noticed."""
        return [(file.name, file.stat().st_mtime_ns) for file in self.found()]

    def prepare(self) -> bool:
        """Makes the folder, and says whether it could."""
        ignore = self._own / ".gitignore"
        if not self._is_real() or ignore.is_symlink():
            return False
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            ignore.write_text("*\n")
        except OSError:
            return False
        return True

    def clear(self) -> None:
        if self._is_real():
            shutil.rmtree(self.folder, ignore_errors=True)

    def _is_real(self) -> bool:
        """Says whether no link leads to the folder, as one that the repository holds could."""
        return os.path.realpath(self.folder) == str(self.folder)
