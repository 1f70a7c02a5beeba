"""Reading what a model wrote: prose, code or a structured answer. Pure, and linear in the reply."""

from redraft.loop.replies.code import read_code
from redraft.loop.replies.prose import read_prose
from redraft.loop.replies.structured import read_json
from redraft.loop.replies.written import Unreadable, Written

__all__ = ["Unreadable", "Written", "read_code", "read_json", "read_prose"]
