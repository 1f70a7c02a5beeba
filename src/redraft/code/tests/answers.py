"""Compares `assert call == literal` outside the sandbox, where the code can neither see nor sway it."""

import ast

from redraft.code.tests.inside.plain import WIDTH, canonical, clip, show
from redraft.code.tests.records import CaseFault, CaseResult, failure
from redraft.code.tests.suite import Suite


class Answers:
    """Keeps the expected values of bare asserts out of the sandbox, and compares the results here."""

    def __init__(self, suite: Suite, withheld: bool) -> None:
        self.hidden = set(suite.expectations) if withheld else set()
        """The steps whose expected values stay out of the next process."""
        self._suite = suite
        self._wrong: dict[str, CaseResult] = {}

    def source(self) -> str:
        return self._suite.without_answers(self.hidden)

    def compare(self, results: dict[str, CaseResult]) -> bool:
        """Replaces each value by a verdict, and tells whether some must be compared again inside."""
        hidden_before = len(self.hidden)
        for key in self.hidden & results.keys():
            if results[key].status == "fail":
                continue
            if results[key].value is None:  # not of built-in types, so only its own `==` can tell
                self.hidden.remove(key)
                del results[key]
            else:
                results[key] = self._verdict(key, results[key])
        results.update(
            {key: wrong for key, wrong in self._wrong.items() if results.get(key, wrong).status != "fail"}
        )
        return len(self.hidden) < hidden_before

    def _verdict(self, key: str, result: CaseResult) -> CaseResult:
        call, literal = self._suite.expectations[key]
        expected = ast.literal_eval(literal)
        if result.value == canonical(expected):
            return result.model_copy(update={"status": "pass"})
        fault = CaseFault(
            error="AssertionError",
            call=clip(self._suite.text(call), WIDTH),
            actual=result.shown,
            expected=show(expected),
            stack=((self._suite.place, call.lineno),),
        )
        if "..." in fault.actual + fault.expected:  # too long to show, but the child can say where they part
            self.hidden.remove(key)
            self._wrong[key] = failure(fault)
        return failure(fault)
