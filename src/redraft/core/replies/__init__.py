"""Reading what a model wrote: prose, code or a structured answer. Pure, and linear in the reply."""

from redraft.core.replies.code import read_code
from redraft.core.replies.prose import read_prose
from redraft.core.replies.results import Unreadable, Written
from redraft.core.replies.structured import read_json

__all__ = ["Unreadable", "Written", "read_code", "read_json", "read_prose"]
