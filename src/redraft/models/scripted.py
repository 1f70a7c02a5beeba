"""A model that says what it is told to, for tests and demonstrations."""

import json
import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from redraft.actions import ACTIONS
from redraft.core import budget, window
from redraft.core.calls import Fault, Reply, Request, Usage
from redraft.core.errors import ModelError
from redraft.core.profile import Profile

Line = str | Mapping[str, Any] | ModelError | Reply
Script = Line | Sequence[Line] | Callable[[str], Line]


class ScriptedModel:
    """Give it replies in the order of the calls, or a script for each step, or both.

        ScriptedModel(["A draft.", {"summary": "Thin.", "problems": []}])
        ScriptedModel(draft="A draft.", critique={...}, revise=["First try.", "Second try."])

    A reply is text, a dict (sent as JSON) or a `ModelError` (the call fails so). A script is one reply,
    a list of them, or a function from the prompt to a reply. A step's script repeats its last reply; the
    ordered list fails when it runs out. Unless scripted, no inputs are proposed and the judge calls a tie.

    The steps that are answered in JSON:

        critique  {"summary": "...", "problems": [{"issue": "...", "suggestion": "...", "severity": "major"}]}
        judge     {"reason": "...", "winner": "A"}, or "B" or "tie"
        score     {"clarity": {"justification": "...", "score": 7}}, with a key for each criterion
        meaning   {"pairs": [{"number": 1, "before": "cannot promise", "after": "promise",
                              "reason": "...", "meaning": "differs"}]}, or "same"
        read      {"rules": [{"quote": "zwei Sätze", "unit": "sentences", "bound": "at most",
                              "numbers": [2], "sure": true}]}
        propose   {"calls": ["fib(10)"]}
    """

    name = "scripted"
    window: int | None = None

    def __init__(self, replies: Script = (), **scripts: Script | None) -> None:
        asking = [kind for kind, action in ACTIONS.items() if action.asks]
        if unknown := next((kind for kind in scripts if kind not in asking), None):
            raise TypeError(f"There is no step '{unknown}' to script. Use one of {', '.join(asking)}.")
        self._scripts = {step: _queue(script) for step, script in scripts.items() if script is not None}
        self._ordered = _queue(replies)
        self.profile = Profile(fixed_calls=bool(self._ordered))
        self.prompts: list[str] = []
        """What it has been sent, in order."""

    async def open(self) -> None:
        pass

    async def close(self) -> None:
        pass

    def price(self, input_tokens: int, output_tokens: int) -> float | None:
        return 0.0

    async def complete(self, request: Request, on_text: Callable[[str], None] | None) -> Reply:
        prompt = request.messages[-1].content
        self.prompts.append(prompt)
        line = self._next(request.step, prompt)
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

    def _next(self, step: str, prompt: str) -> Line:
        script = self._scripts.get(step)
        if script:
            return script(prompt) if callable(script) else script.pop(0) if len(script) > 1 else script[0]
        if ACTIONS[step].listed and self._ordered:
            return self._ordered(prompt) if callable(self._ordered) else self._ordered.pop(0)
        return ACTIONS[step].unscripted or ModelError(
            f"The script has no reply for the {step} step. Add one."
        )


def _queue(script: Script) -> list[Line] | Callable[[str], Line]:
    if callable(script):
        return script
    return [script] if isinstance(script, str | Mapping | ModelError | Reply) else list(script)
