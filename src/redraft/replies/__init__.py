"""Reading what a model wrote: prose, code or a structured answer. Pure, and linear in the reply."""

from redraft.replies.code import read_code
from redraft.replies.prose import read_prose
from redraft.replies.structured import read_json
from redraft.replies.written import Unreadable, Written

__all__ = ["Unreadable", "Written", "read_code", "read_json", "read_prose"]
