"""The request, read once. No module outside this package reads its words."""

from redraft.brief.request.goals import Form, Goal
from redraft.brief.request.intent import Intent, intent_of

__all__ = ["Form", "Goal", "Intent", "intent_of"]
