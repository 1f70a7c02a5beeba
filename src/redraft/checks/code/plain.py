"""A change to code that redraft cannot run: only a check of the user's can have examined it."""

import re

from redraft.core.effects import Edit, Effect
from redraft.core.evidence import Contrast
from redraft.core.protocols import Pair
from redraft.core.task import Task

_OPENING_COMMENT = re.compile(r"(?:#!.*\n)?\s*+((?s:/\*.*?\*/)\n?|(?:(?://|#|--)(?: .*|[/#*!-].*)?\n)++)")


def contrast(pair: Pair, task: Task, name: str = "") -> Contrast:
    """`name` is the file's, if it is one of several."""
    equivalent = _lines(pair.incumbent) == _lines(pair.candidate)
    if pair.original is None or _lines(pair.original) == _lines(pair.candidate):
        return Contrast(equivalent=equivalent)
    effects = _lost_licence(pair.original, pair.candidate, task)
    own = (f for f in pair.findings if f.kind == "command" or f.check in task.check_functions)
    if not any(finding.status == "pass" for finding in own):
        remedy = "no test command passes" if task.test_commands else "give --test-command"
        detail = f"nothing that passes has seen {name or 'the new code'} ({remedy})"
        effects.append(Effect(kind="untested", where=name, detail=detail))
    return Contrast(equivalent=equivalent, effects=tuple(effects))


def _lines(text: str) -> list[str]:
    return [line.rstrip() for line in text.splitlines() if line.strip()]


def _lost_licence(original: str, candidate: str, task: Task) -> list[Effect]:
    from redraft.request import intent_of

    notice = r"(?i)copyright|licen[cs]e"
    header = _OPENING_COMMENT.match(original)
    if not header or not re.search(notice, header[1]) or re.search(notice, candidate[: header.end() + 500]):
        return []
    asked = any(re.match(rf"{notice}|header", word) for word in intent_of(task).code.words)
    at = candidate.find("\n") + 1 if candidate.startswith("#!") else 0
    undo = () if asked else (Edit(start=at, end=at, text=header[1].rstrip("\n") + "\n"),)
    detail = "the licence header is gone"
    return [Effect(kind="lost", counts=not asked, where="the licence header", detail=detail, undo=undo)]
