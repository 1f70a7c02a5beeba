"""Runs the request's examples, and judges the results outside the sandbox."""

import ast
import re
from typing import Any

from redraft.brief.request.code.examples import Example
from redraft.brief.request.code.examples.example import UnbracketedValues
from redraft.brief.request.code.intent import CodeIntent
from redraft.code.engine.runner import CallResult, ModuleRunner
from redraft.code.inputs.seeds import fitted
from redraft.core.evidence import Failure, Finding
from redraft.text.python.outline import Function, Outline
from redraft.text.python.source import calls_in, parse
from redraft.text.python.values import Opaque, clip, same, show, unordered

_SECONDS = 2.0
_FAMILIAR = {
    "datetime": ("date", "datetime", "timedelta"),
    "decimal": ("Decimal",),
    "fractions": ("Fraction",),
    "collections": ("Counter", "OrderedDict", "defaultdict", "deque"),
    "pathlib": ("Path",),
}


class Expectations:
    """Checks a version against the examples in the request, with one finding for each."""

    def __init__(self, intent: CodeIntent) -> None:
        self.examples = {f"example {number}": example for number, example in enumerate(intent.examples, 1)}
        self._goals, self._declared = intent.goals, intent.declared
        self._unquoted = any(example.kind == "word" for example in intent.examples)

    async def check(
        self, code: str, module: Outline, main: Function | None, runner: ModuleRunner
    ) -> list[Finding]:
        calls = {name: self._call(example, module, main) for name, example in self.examples.items()}
        sources = {
            name: _with_imports(f"{example.setup}\n{call}", module)
            for name, example in self.examples.items()
            if (call := calls[name])
        }
        results = dict(zip(sources, await runner.run(code, list(sources.values()), _SECONDS), strict=True))
        return [self._finding(name, calls[name], results.get(name)) for name in self.examples]

    def _call(self, example: Example, module: Outline, main: Function | None) -> str | None:
        """Writes an example as a call of the code, or returns None if there is nothing to call.

        `F(1) = 1` is mathematics: it speaks of the function at hand, whatever that is called.
        """
        names = {other.name for other in self.examples.values()} - {""}
        loose = example.typed and (len(example.name) == 1 or (len(names) == 1 and not self._declared))
        stands_in = loose and example.name not in module.bound and example.name not in self._declared
        if example.arguments and main and (not example.name or stands_in):
            return fitted(example.arguments, main).call(main.callee)
        if example.arguments and example.name in module.functions:
            return example.arguments.call(module.functions[example.name].callee)
        return example.source or None

    def _finding(self, name: str, call: str | None, result: CallResult | None) -> Finding:
        example = self.examples[name]
        if call is None or result is None:
            problem = "there is no function to call"
        elif result.status == "skipped":
            problem = f"{clip(call)} gave no value that could be compared"
        elif self._meets(example, result):
            return Finding(check=name, status="pass", detail=clip(example.origin, 120), origin=example.origin)
        else:
            shown = result.returned and result.printed and result.value is None
            told = f"prints {show(result.printed)} and returns None" if shown else result.told()
            problem = f"{clip(call, 160)} {told}, expected {_wanted(example)}"
        detail = f"{problem}; the request says: {example.origin}"
        failure: Failure | None = "timeout" if result and result.status == "timeout" else None
        case = problem if call and result else ""
        return Finding(
            check=name, status="fail", failure=failure, detail=detail, origin=example.origin, case=case
        )

    def _meets(self, example: Example, result: CallResult) -> bool:
        if example.kind == "raises":
            return example.expected in result.kinds
        if not result.returned:
            return False
        if example.kind == "truth":
            return bool(result.value) is example.expected
        if example.kind == "text":
            return example.expected.split() in (result.printed.split(), show(result.value, 10_000).split())
        if example.kind == "word":
            return _spells(example.expected, result)
        # Beside `f(3) -> Fizz`, `f(4) -> 4` may mean text too.
        if self._unquoted and example.typed and result.value == str(example.expected):
            return True
        if result.value is None and example.expected is not None:
            if result.changed and self._goals.mentions_mutation:
                return self._equal(example, result.changed[0])
            if result.printed and self._goals.mentions_printing:
                if isinstance(example.expected, UnbracketedValues):
                    return self._equal(example, result.printed)
                return result.printed.split() == str(example.expected).split()
        return self._equal(example, result.value)

    def _equal(self, example: Example, value: Any) -> bool:
        expected = example.expected
        if isinstance(expected, UnbracketedValues):
            expected = list(expected) if isinstance(value, list) else tuple(expected)
            if isinstance(value, str):
                return value.replace(",", " ").split() == [str(item) for item in expected]
        if example.typed and expected == {} and value == frozenset():
            return True
        if self._goals.any_order:
            expected, value = unordered(expected), unordered(value)
        # People round the numbers that they type, unless rounding is the job.
        places = None if self._goals.rounding else example.rounded_to
        return same(expected, value, relative=1e-7, absolute=0.51 * 10**-places if places else 1e-12)


def _with_imports(source: str, module: Outline) -> str:
    """Adds the imports that an example needs, as for a `Decimal` or a `date`, and the code lacks."""
    wanted = calls_in(parse(source) or ast.Pass()) - module.bound
    imports = [f"from {home} import {n}" for home, names in _FAMILIAR.items() for n in names if n in wanted]
    return "\n".join([*imports, source])


def _spells(word: str, result: CallResult) -> bool:
    """Tells whether a result is what an example's unquoted word stands for.

    An unquoted word may also stand for a truth value, a member of an enum, or what is printed.
    """
    value = result.value
    if isinstance(value, bool):
        return word.lower() == ("yes" if value else "no")
    if isinstance(value, Opaque):
        return word in re.findall(r"[\w-]+", value.text)
    return word == (result.printed.strip() if value is None else value)


def _wanted(example: Example) -> str:
    if example.kind == "truth":
        return "a true value" if example.expected else "a false value"
    return f"it to raise {example.expected}" if example.kind == "raises" else show(example.expected, 160)
