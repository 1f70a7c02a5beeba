"""A change to code that redraft cannot run: only a check of the user's can have examined it."""

from redraft.core.effects import Edit, Effect
from redraft.core.evidence import Contrast
from redraft.core.protocols import Pair
from redraft.core.task import Brief, Task
from redraft.languages.python import notes
from redraft.request import intent_of


def brief(task: Task) -> Brief:
    advice = "Only Python is run and measured. For other code, --test-command supplies the evidence."
    return Brief(remarks=() if task.check_commands or task.test_commands else (advice,))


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
    header = notes.licence(original)
    may_go = "licence header" in intent_of(task).code.scope.may_lose
    if not header or may_go or notes.still_says(header, candidate):
        return []
    at = candidate.find("\n") + 1 if candidate.startswith("#!") else 0
    undo = (Edit(start=at, end=at, text=f"{header}\n"),)
    return [
        Effect(kind="lost", where="the licence header", detail="the file lost its licence header", undo=undo)
    ]
