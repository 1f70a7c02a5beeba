"""Tells what can be told of an edit from its text alone, in any language."""

import re

from redraft.brief.request import intent_of
from redraft.core.effects import Edit, Effect
from redraft.core.task import Task
from redraft.text.python import notes
from redraft.text.python.source import fingerprint, parse


def differs_only_in_layout(old: str, new: str, *, python: bool) -> bool:
    if not python:
        return _lines(old) == _lines(new)
    before, after = parse(old), parse(new)
    return bool(
        before and after and _comments(old) == _comments(new) and fingerprint(before) == fingerprint(after)
    )


def _comments(code: str) -> list[str]:
    """Gives the words of the code's comments, which are more than formatting."""
    return re.findall(r"\w+", " ".join(re.findall(r"#.*", code)))


def _lines(text: str) -> list[str]:
    return [line.rstrip() for line in text.splitlines() if line.strip()]


def lost_licence(original: str, candidate: str, task: Task) -> list[Effect]:
    header = notes.licence(original)
    may_go = "licence header" in intent_of(task).code.scope.may_lose
    if not header or may_go or notes.still_says(header, candidate):
        return []
    at = candidate.find("\n") + 1 if candidate.startswith("#!") else 0
    undo = (Edit(start=at, end=at, text=f"{header}\n"),)
    return [
        Effect(kind="lost", where="the licence header", detail="the file lost its licence header", undo=undo)
    ]
