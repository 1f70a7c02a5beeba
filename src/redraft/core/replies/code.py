"""The program in a reply."""

from redraft.core.replies.results import Written
from redraft.core.replies.tags import drop_reasoning


def read_code(reply: str, *, language: str = "python") -> Written:
    before, fence, rest = drop_reasoning(reply).partition("```")
    if not fence:
        return Written(before.strip("\n") + "\n")
    code, _, after = rest.partition("\n")[2].partition("```")
    return Written(code.rstrip() + "\n", " ".join((before + after).split()))
