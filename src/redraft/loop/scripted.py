"""A model that says what it is told to, for tests and demonstrations."""

import json
import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from redraft.core import budget, window
from redraft.core.calls import Fault, Reply, Request, Usage
from redraft.core.errors import ModelError
from redraft.core.profile import Profile
from redraft.loop.actions import ACTIONS

Line = str | Mapping[str, Any] | ModelError | Reply
Script = Line | Sequence[Line] | Callable[[str], Line]

_KEYS = {
    "judge": {"reason", "winner", "problem"},
    "meaning": {"flags", "pairs", "done", "undone", "problems"},
    "read": {"rules"},
    "propose": {"calls", "probes"},
}


class ScriptedModel:
    """Give it replies in the order of the calls, or a script for each step, or both.

        ScriptedModel(["A draft.", {"summary": "Thin.", "problems": []}])
        ScriptedModel(draft="A draft.", critique={...}, revise=["First try.", "Second try."])

    A reply is text, a dict (sent as JSON) or a `ModelError` (the call fails so). A script is one reply,
    a list of them, or a function from the prompt to a reply. A step's script repeats its last reply. Each
    call takes from the ordered list the next reply of its own shape, and fails if it needs one and none is
    left. Unless scripted, no inputs are proposed, the judge calls a tie, and the reading objects to nothing,
    clears nothing and is silent on the instructions.

    The steps that are answered in JSON:

        critique  {"summary": "...", "problems": [{"issue": "...", "suggestion": "...", "severity": "major"}]}
                  (a problem of Python may add {"probe": "print(fib(2))", "correct": "1"})
        judge     {"reason": "...", "winner": "A"}, or "B" or "tie"
        score     {"clarity": {"justification": "...", "score": 7}}, with a key for each criterion
        meaning   {"flags": [{"number": 1, "answer": "derived", "evidence": "(163 - 19) / 163"}],
                   "pairs": [{"before": "cannot promise", "after": "promise", "reason": "..."}],
                   "done": ["Make it firmer"], "undone": [], "problems": []},
                  where any key may be left out; the other answers are "asked", "same" and "harm"
        read      {"rules": [{"quote": "zwei Sätze", "unit": "sentences", "bound": "at most",
                              "numbers": [2], "sure": true}]}, which joins a critique that asks for rules
        propose   {"calls": ["fib(10)"]}, and if need be {"probes": ["print(Cart().total())"]}
    """

    name = "scripted"
    window: int | None = None

    def __init__(self, replies: Script = (), **scripts: Script | None) -> None:
        asking = [kind for kind, action in ACTIONS.items() if action.asks]
        if unknown := next((kind for kind in scripts if kind not in asking), None):
            raise TypeError(f"There is no step '{unknown}' to script. Use one of {', '.join(asking)}.")
        self._scripts = {step: _queue(script) for step, script in scripts.items() if script is not None}
        self._ordered = _queue(replies)
        self.profile = Profile()
        self.prompts: list[str] = []
        """This is what it has been sent, in order."""

    async def open(self) -> None:
        pass

    async def close(self) -> None:
        pass

    def price(self, input_tokens: int, output_tokens: int) -> float | None:
        return 0.0

    async def complete(self, request: Request, on_text: Callable[[str], None] | None) -> Reply:
        """Answers a request with its scripted reply, with estimated tokens and no cost."""
        prompt = request.messages[-1].content
        self.prompts.append(prompt)
        line = self._next_reply(request.step, prompt)
        if request.step != "read" and "rules" in (request.schema or {}).get("properties", ()):
            line = self._with_rules(line, prompt)
        if isinstance(line, Reply):
            return line
        if isinstance(line, ModelError):
            fault = Fault(kind=line.kind, message=str(line))
            return Reply(fault=fault, usage=Usage(input_tokens=0, output_tokens=0))
        text = line if isinstance(line, str) else json.dumps(dict(line))
        if on_text:
            for piece in re.findall(r"\s*\S+|\s+", text):
                on_text(piece)
        usage = Usage(
            input_tokens=budget.prompt_tokens(request.messages), output_tokens=window.tokens(text), cost=0.0
        )
        choice = {"message": {"role": "assistant", "content": text}, "finish_reason": "stop"}
        return Reply(text=text, usage=usage, raw={"model": self.name, "choices": [choice]})

    def _next_reply(self, step: str, prompt: str) -> Line:
        """Takes the reply for a step from its own script, the ordered list, or else the step's default."""
        script = self._scripts.get(step)
        if callable(script):
            return script(prompt)
        if script:
            return script.pop(0) if len(script) > 1 else script[0]
        if callable(self._ordered):
            if ACTIONS[step].listed:
                return self._ordered(prompt)
        elif (line := _take(self._ordered, step)) is not None:
            return line
        return ACTIONS[step].unscripted or ModelError(
            f"The script has no reply for the {step} step. Add one."
        )

    def _with_rules(self, line: Line, prompt: str) -> Line:
        """Returns the reply with the rules of the `read` script, for a call that asks for both."""
        own = _as_object(line)
        if not own or "rules" in own:
            return line
        return {**_as_object(self._next_reply("read", prompt)), **own}


def _take(lines: list[Line], step: str) -> Line | None:
    """Takes the next reply that suits the step out of the list."""
    action, shapes = ACTIONS[step], [_step_answered(line) for line in lines]
    if not action.structured:
        place = shapes.index(None) if None in shapes else None
    elif (
        shapes[:1] == [None] and action.listed and (isinstance(lines[0], ModelError) or not action.unscripted)
    ):
        # A failure, or a critique in prose, is meant for the call whose turn it is.
        place = 0
    else:
        place = shapes.index(step) if step in shapes else None
    if place is None:
        return None
    line = lines.pop(place)
    if action.writes:
        # Votes that were not asked for are about a version that has been decided on.
        lines[:place] = [each for each, shape in zip(lines[:place], shapes, strict=False) if shape != "judge"]
    return line


def _step_answered(line: Line) -> str | None:
    """Returns the step whose JSON the reply has the shape of, or None for a text or a failure."""
    said = _as_object(line)
    if {"summary", "problems"} <= said.keys():
        return "critique"
    for step, keys in _KEYS.items():
        if said and said.keys() <= keys:
            return step
    is_scores = all(isinstance(mark, Mapping) and "score" in mark for mark in said.values())
    return "score" if said and is_scores else None


def _as_object(line: Line) -> Mapping[str, Any]:
    """Returns a scripted reply as a JSON object, or an empty one if it is anything else."""
    if isinstance(line, Mapping):
        return line
    text = line.text if isinstance(line, Reply) else str(line)
    try:
        said = json.loads(text.strip().removeprefix("```json").strip("`"))
    except (ValueError, RecursionError):
        return {}
    return said if isinstance(said, dict) else {}


def _queue(script: Script) -> list[Line] | Callable[[str], Line]:
    """Returns a script as a list of replies, unless it is a function."""
    if callable(script):
        return script
    return [script] if isinstance(script, str | Mapping | ModelError | Reply) else list(script)
