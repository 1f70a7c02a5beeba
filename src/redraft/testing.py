"""For testing code that uses redraft, with no key and no network."""

from redraft.loop.scripted import ScriptedModel

__all__ = ["ScriptedModel"]
