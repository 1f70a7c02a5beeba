"""The request, read once. No module outside this package reads its words."""

from redraft.request.intent import Intent, intent_of

__all__ = ["Intent", "intent_of"]
