"""For testing code that uses redraft, with no key and no network."""

from redraft.models.scripted import ScriptedModel

__all__ = ["ScriptedModel"]
