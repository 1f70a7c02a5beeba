"""Reads what a model wrote: prose, code or a structured answer. All of it is pure, and linear
in the reply.
"""

from redraft.loop.replies.code import read_code
from redraft.loop.replies.outcomes import ParsedReply, Unreadable
from redraft.loop.replies.prose import read_prose
from redraft.loop.replies.structured import read_json

__all__ = ["ParsedReply", "Unreadable", "read_code", "read_json", "read_prose"]
