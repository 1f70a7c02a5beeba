"""Reads what a module says besides its code: its licence, docstrings, comments and annotations."""

import ast
import io
import re
import tokenize
from contextlib import suppress
from functools import lru_cache

from redraft.text.document.vocabulary import letter_runs
from redraft.text.python.source import Definition

_LEGAL = r"(?i)copyright|licen[cs]e|spdx-|all rights reserved|©"
_OPENING = (
    r"(?:[ \t]*(?:(?:#|//|--|;).*)?\n|[ \t]*/\*(?s:.*?)\*/[ \t]*\n|[ \t]*<!--(?s:.*?)-->[ \t]*\n){0,200}"
)


def licence(code: str) -> str:
    """Returns the comments that open a file in any language, if they hold a legal notice."""
    opening = re.match(_OPENING, code[:20_000])
    blocks = re.split(r"\n[ \t]*\n", opening[0]) if opening else []
    legal = [index for index, block in enumerate(blocks) if is_legal(block)]
    return re.sub(r"\A#!.*\n", "", "\n\n".join(blocks[legal[0] : legal[-1] + 1]).strip()) if legal else ""


def is_legal(text: str) -> bool:
    """Tells whether a text speaks of a copyright or a licence."""
    return bool(re.search(_LEGAL, text))


def still_says(notice: str, code: str) -> bool:
    """Tells whether the notice is there word for word, however it is wrapped and whatever its years."""
    wanted, found = (" ".join(letter_runs(text)) for text in (notice, code[:40_000]))
    return wanted in found


def docstring(node: ast.AST) -> ast.stmt | None:
    """Returns the statement that is a module's or a definition's docstring, or None."""
    if isinstance(node, Definition | ast.Module) and ast.get_docstring(node):
        return node.body[0]
    return None


def described(node: ast.Module | ast.ClassDef, owner: str = "") -> dict[str, list[ast.stmt]]:
    """Returns each statement outside functions, by what it binds, with the bare strings that follow it."""
    found: dict[str, list[ast.stmt]] = {}
    latest: list[ast.stmt] = []
    for each in node.body:
        match each:
            case ast.Expr(ast.Constant(str())):
                latest.append(each)
                continue
            case ast.Assign([target, *_]) | ast.AnnAssign(target):
                name = ast.unparse(target)
            case ast.Import() | ast.ImportFrom():
                name = "import"
            case _:
                name = getattr(each, "name", type(each).__name__)
        latest = found[owner + name] = [each, *found.get(owner + name, ())[1:]]
        if isinstance(each, ast.ClassDef):
            found |= described(each, f"{owner}{name}.")
    return found


@lru_cache(maxsize=16)
def comments(code: str) -> dict[int, str]:
    """Maps the number of each line that has a comment to that comment."""
    found = {}
    with suppress(tokenize.TokenError, SyntaxError):
        for token in tokenize.generate_tokens(io.StringIO(code).readline) if "#" in code else ():
            if token.type == tokenize.COMMENT:
                found[token.start[0]] = token.string
    return found


def annotated(node: ast.AST) -> set[str]:
    """Returns the names of a function's parameters that have an annotation, and "return" if its
    result does.
    """
    if not isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
        return set()
    names = {part.arg for part in ast.walk(node.args) if isinstance(part, ast.arg) and part.annotation}
    return names | {"return"} if node.returns else names
