"""The base of every record."""

from typing import Any, Self

from pydantic import BaseModel, ConfigDict


class Frozen(BaseModel):
    """This is immutable, JSON-able data."""

    # Validators are built on first use: building them all would double the command's start-up time.
    model_config = ConfigDict(frozen=True, defer_build=True)

    def _with(self, **changes: Any) -> Self:
        """Returns a copy with these fields changed. They are not validated."""
        return self.model_copy(update=changes)
