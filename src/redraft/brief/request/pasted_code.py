"""Code as people paste it into a form: in its fence, with its tests, or in the midst of a request."""

import ast
import re
from collections.abc import Sequence
from typing import NamedTuple

from redraft.text.document.parse import parse
from redraft.text.python import source
from redraft.text.suffixes import language_of_file, suffix_of

_OPENS_CODE = (
    r"(?m)^(?:(?:async )?def \w+\(|class \w+|import [\w{*]|from [\w.]+ import |@\w"
    r"|(?:export )?(?:async )?function\b|(?:export )?(?:const|let|var) \w+ ?=)"
)
_SIGNS = {
    "typescript": r"(?m)^(?:export )?(?:interface \w+ \{|(?:async )?function \w+\(\w+\??: \w)",
    "javascript": (
        r"(?m)^\s*(?:export (?:default )?)?(?:(?:async )?function[ *]*\w* ?\([^()\n]*\)\s*\{"
        r"|(?:const|let|var) (?:\w+|[{\[][\w, ]+[}\]]) ?= |class \w+(?: extends \w+)? \{)"
    ),
}
_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_IMPORTS = (ast.Import, ast.ImportFrom)


class PastedCode(NamedTuple):
    text: str
    language: str | None
    """This is None where the text does not tell."""


def as_code(text: str) -> PastedCode:
    """Returns the text without a fence that encloses all of it, and its language."""
    text, label = text.strip("\n"), ""
    if [text[start:end].strip() for start, end in parse(text).fences] == [text.strip()]:
        opening, *lines = text.strip().split("\n")
        label = opening.lstrip("`~ ").partition(" ")[0].lower()
        text = "\n".join(lines[:-1] if lines and not lines[-1].strip("`~ ") else lines)
    if named := language_of_file(f"a.{label}") or language_of_file(f"a{suffix_of(label)}"):
        return PastedCode(text, named)
    if (tree := source.parse(text)) is not None:
        return PastedCode(
            text, "python" if any(isinstance(n, _DEFINITIONS + _IMPORTS) for n in tree.body) else None
        )
    return PastedCode(text, next((name for name, sign in _SIGNS.items() if re.search(sign, text)), None))


def is_all_code(text: str) -> bool:
    """Says whether a text is code and nothing else, unlike an article with examples of code."""
    code = as_code(text)
    fenced = code.text != text.strip("\n")
    return bool(code.language and (fenced or code.language == "python" or re.match(_OPENS_CODE, code.text)))


def code_in_request(request: str) -> tuple[str, str] | None:
    """Returns the request's own words, and the code that it holds. A stub to fill in stays in the request."""
    fences, opening = parse(request).fences, re.search(_OPENS_CODE, request)
    if len(fences) > 1 or not (fences or opening):
        return None
    start, end = fences[0] if fences else (opening.start() if opening else 0, len(request))
    # Unfenced code may have a closing paragraph of words after it.
    for stop in (end, request.rfind("\n\n", start, end)):
        code = as_code(request[start:stop])
        if stop > start and code.language and (code.language != "python" or _has_a_body(code.text)):
            return f"{request[:start].strip()} {request[stop:].strip()}".strip(), request[start:stop]
    return None


def without_tests(code: str) -> tuple[str, str] | None:
    """Splits pasted Python into the code and a file of the tests that came with it, if it holds both."""
    tree = source.parse(code)
    if tree is None:
        return None
    tests = list(filter(_is_test, tree.body))
    defined = [node.name for node in tree.body if isinstance(node, _DEFINITIONS) and node not in tests]
    if not (tests and defined):
        return None
    lines = code.split("\n")
    imports = [node for node in tree.body if isinstance(node, _IMPORTS)]
    moved = {n for node in (*tests, *filter(_is_for_tests, imports)) for n in _lines(node)}
    rest = "\n".join(line for n, line in enumerate(lines) if n not in moved)
    bodies = ("\n".join(lines[n] for n in _lines(node)) for node in tests)
    return rest.strip("\n") + "\n", "\n\n".join((_head_of_tests(imports, defined), *bodies)) + "\n"


def _head_of_tests(imports: Sequence[ast.stmt], defined: list[str]) -> str:
    """Returns the imports that give the tests all that they could see while they stood beside the code."""
    head = [*map(ast.unparse, imports), "from solution import *"]
    if private := [name for name in defined if name.startswith("_")]:
        head.append(f"from solution import {', '.join(private)}")
    return "\n".join(head)


def _has_a_body(code: str) -> bool:
    """Says whether some function in the code has more than `pass`, `...` or a docstring."""
    tree = source.parse(code)
    if tree is None:
        return False
    functions = [node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef)]
    return any(not _does_nothing(line) for function in functions for line in function.body)


def _does_nothing(statement: ast.stmt) -> bool:
    is_constant = isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)
    return is_constant or isinstance(statement, ast.Pass)


def _is_test(node: ast.stmt) -> bool:
    """Says whether a top-level statement is a test, a class of tests, or a call that runs them."""
    if isinstance(node, ast.ClassDef):
        return any(_is_test(part) for part in node.body)
    if isinstance(node, ast.If):
        return ast.unparse(node.body[0]).startswith(("unittest.main(", "pytest.main(", "test_"))
    if isinstance(node, ast.Expr):
        return ast.unparse(node).startswith("test_")
    if isinstance(node, ast.FunctionDef):
        said = ast.unparse(node)
        return node.name.startswith("test") and ("assert" in said or "raises(" in said)
    return isinstance(node, ast.Assert)


def _is_for_tests(node: ast.Import | ast.ImportFrom) -> bool:
    modules = [node.module or ""] if isinstance(node, ast.ImportFrom) else [name.name for name in node.names]
    return all(module.partition(".")[0] in ("pytest", "unittest") for module in modules)


def _lines(node: ast.stmt) -> range:
    """Returns the indexes of a statement's lines, with those of its decorators."""
    first = min(part.lineno for part in (node, *getattr(node, "decorator_list", ())))
    return range(first - 1, node.end_lineno or node.lineno)
