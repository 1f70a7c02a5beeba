"""The embedded model: llama.cpp, with nothing to install or start beside redraft."""

from redraft.models.local.model import LocalModel

__all__ = ["LocalModel"]
