"""The folder in which redraft keeps its own records."""

import os
from contextlib import suppress
from pathlib import Path

from redraft.core.errors import UsageError


def default_folder() -> Path:
    """Returns REDRAFT_HOME, or else the system's usual place for redraft's data."""
    if home := os.environ.get("REDRAFT_HOME", "").strip():
        return Path(os.path.expanduser(home)).absolute()
    from platformdirs import user_data_path

    with suppress(RuntimeError):
        if (folder := user_data_path("redraft", appauthor=False)).is_absolute():
            return folder
    raise UsageError("There is no home folder to keep the journal in. Set HOME, or REDRAFT_HOME to a folder.")
