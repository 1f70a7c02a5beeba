"""Turns a probe into a test, by asserting what it was seen to print."""

import ast
import re
from collections.abc import Iterator

from redraft.code.examine.probes.placement import PlacedProbe, tests_in
from redraft.code.tests.records import CaseResult, function_of
from redraft.text.python.source import FunctionNode, parse

_MOST_LINES, _WIDTH = 40, 100
_IMPORTS = (ast.Import, ast.ImportFrom)


def drafts_of_a_test(
    placed: PlacedProbe, key: str, seen: CaseResult, other: CaseResult, example: str
) -> list[str]:
    """Gives tests that expect what was `seen`, the neatest first. Only a run can tell which is right.

    `example` is a file of the project's tests, whose style a script takes on.
    """
    found = []
    for form in ("values", "texts", "output"):
        module, test, in_a_case = _as_a_test(placed, function_of(key).partition("::")[2], example)
        printed = [(line, text) for line, text in seen.printed]
        if form == "output":
            body = _asserting_output(test.body, seen, other, in_a_case)
            module.body[:0] = ast.parse("import contextlib\nimport io").body
        else:
            body = _asserting_each(test.body, printed, in_a_case, as_values=form == "values")
        if body:
            test.body = body
            found.append(_spaced(ast.unparse(ast.fix_missing_locations(module))))
    return list(dict.fromkeys(found))


def _as_a_test(placed: PlacedProbe, name: str, example: str) -> tuple[ast.Module, FunctionNode, bool]:
    """Gives a module with the one test, that test, and whether it is a method of a TestCase."""
    module = ast.parse(placed.probe.source)
    if not placed.is_script:
        tests = dict(tests_in(module))
        others = [node for each, node in tests.items() if each != name]
        classes = [node for node in module.body if isinstance(node, ast.ClassDef)]
        in_a_case = any(node.bases and tests[name] in node.body for node in classes)
        holders: list[ast.ClassDef | ast.Module] = [*classes, module]
        for holder in holders:
            holder.body = [node for node in holder.body if node not in others] or [ast.Pass()]
        return module, tests[name], in_a_case
    statements = [part for node in module.body for part in _outside_main(node)]
    is_apart = (*_IMPORTS, ast.ClassDef)
    header, in_a_case = _header(placed, example)
    frame = ast.parse(header)
    test = next(node for _, node in tests_in(frame))
    test.body = [node for node in statements if not isinstance(node, is_apart)]
    module.body = [
        *frame.body[:-1],
        *(node for node in statements if isinstance(node, is_apart)),
        frame.body[-1],
    ]
    return module, test, in_a_case


def _header(placed: PlacedProbe, example: str) -> tuple[str, bool]:
    words = re.findall(r"[a-z0-9]+", (placed.probe.about or placed.probe.name.removesuffix(".py")).lower())
    name = "_".join(["test", *(word for word in words[:8] if word != "test")])
    if re.search(r"(?m)^class \w+\(.*TestCase", example):
        origin = "django.test" if "django" in example else "unittest"
        case = f"class RegressionTest(TestCase):\n    def {name}(self): pass"
        return f"from {origin} import TestCase\n{case}", True
    if "django_db" in example:
        return f"import pytest\n@pytest.mark.django_db\ndef {name}(): pass", False
    return f"def {name}(): pass", False


def _outside_main(node: ast.stmt) -> list[ast.stmt]:
    return node.body if isinstance(node, ast.If) and "__name__" in ast.unparse(node.test) else [node]


def _asserting_each(
    body: list[ast.stmt], printed: list[tuple[int, str]], in_a_case: bool, *, as_values: bool
) -> list[ast.stmt]:
    """Puts an assertion in the place of each `print`. It gives nothing if some are in a loop or a branch."""
    found, used = [], 0
    for node in body:
        own = [text for line, text in printed if node.lineno <= line <= (node.end_lineno or 0)]
        match node:
            case ast.Expr(ast.Call(ast.Name("print"), arguments, [])) if len(own) == 1 and arguments:
                found.append(_equal(*_comparison(arguments, own[0][:-1], as_values=as_values), in_a_case))
                used += 1
            case _:
                found.append(node)
    return found if used == len(printed) else []


def _comparison(arguments: list[ast.expr], text: str, *, as_values: bool) -> tuple[str, str]:
    """Leaves out the labels that were printed first."""
    first, *rest = arguments
    if rest and isinstance(first, ast.Constant) and text.startswith(f"{first.value!s} "):
        return _comparison(rest, text.removeprefix(f"{first.value!s} "), as_values=as_values)
    if rest or isinstance(first, ast.Starred):
        return f"' '.join(map(str, {ast.unparse(ast.List(arguments))}))", repr(text)
    match first:
        case ast.Call(ast.Name("repr"), [value]) if as_values and _is_literal(text):
            return f"({ast.unparse(value)})", text
        case ast.JoinedStr() | ast.Call(ast.Name("repr" | "str")):
            return ast.unparse(first), repr(text)
    if as_values:
        return f"({ast.unparse(first)})", text if _is_literal(text) else repr(text)
    return f"str({ast.unparse(first)})", repr(text)


def _is_literal(text: str) -> bool:
    try:
        ast.literal_eval(text)
    except (ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
        return False
    return parse(f"({text})") is not None


def _asserting_output(
    body: list[ast.stmt], seen: CaseResult, other: CaseResult, in_a_case: bool
) -> list[ast.stmt]:
    """Writes a test that asserts what a probe prints.

    A long output is held only to the lines that the other version lacks.
    """
    lines, others = ("".join(text for _, text in each.printed).splitlines() for each in (seen, other))
    listening = ast.parse("with contextlib.redirect_stdout(io.StringIO()) as printed: pass").body[0]
    assert isinstance(listening, ast.With)
    listening.body = body
    actual = "printed.getvalue().splitlines()"
    if len(lines) <= _MOST_LINES:
        return [listening, _equal(actual, repr(lines), in_a_case)]
    form = "self.assertIn({!r}, {})" if in_a_case else "assert {!r} in {}"
    own = [line for line in lines if line not in set(others)][:3]
    return [listening, *(ast.parse(form.format(line, actual)).body[0] for line in own)]


def _equal(actual: str, expected: str, in_a_case: bool) -> ast.stmt:
    form = "self.assertEqual({}, ({}))" if in_a_case else "assert {} == ({})"
    return ast.parse(form.format(actual, expected)).body[0]


def _spaced(source: str) -> str:
    """Leaves two empty lines before each definition, no import twice, and a long list on several lines."""
    lines: list[str] = []
    imported = set()
    for line in source.split("\n"):
        if line not in imported:
            lines += _folded(line)
        if line.startswith(("import ", "from ")):
            imported.add(line)
    text = re.sub(r"\n\n(?=def |async def |class |@)", "\n\n\n", "\n".join(lines))
    return re.sub(r"(?m)^(class .*:)\n\n", r"\1\n", text).strip() + "\n"


def _folded(line: str) -> Iterator[str]:
    found = re.fullmatch(r"( +)(.*printed\.getvalue\(\)\.splitlines\(\)(?: ==|,) )(\[.*\])(\)?)", line)
    if not found or len(line) <= _WIDTH:
        yield line
        return
    indent, start, listed, end = found.groups()
    yield f"{indent}{start}["
    yield from (f"{indent}    {each!r}," for each in ast.literal_eval(listed))
    yield f"{indent}]{end}"
