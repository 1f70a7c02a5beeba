"""Parses syntax that only a project's newer Python knows, by asking that Python. No code is run."""

import ast
import marshal
import subprocess
import sys
from functools import lru_cache
from typing import Any

_SECONDS = 60
# It runs isolated and without site-packages, so nothing of the project is imported.
_SCRIPT = """
import ast, marshal, sys, warnings

def plain(node):
    if isinstance(node, list):
        return [plain(each) for each in node]
    if not isinstance(node, ast.AST):
        return node
    fields = {name: plain(getattr(node, name, None)) for name in (*node._fields, *node._attributes)}
    if fields.get("type_params"):
        fields["type_params"] = ", ".join(map(ast.unparse, node.type_params))
    return {"": type(node).__name__, **fields}

warnings.simplefilter("ignore")
source, tree, error = marshal.load(sys.stdin.buffer), None, None
try:
    tree = plain(ast.parse(source))
    compile(source, "<version>", "exec")
except SyntaxError as failure:
    error = (failure.msg, ("<version>", failure.lineno, failure.offset, failure.text))
marshal.dump((tree, error), sys.stdout.buffer, 2)
"""


@lru_cache(maxsize=16)
def is_newer(python: str) -> bool:
    """Tells whether this interpreter is of a later version than the one that is running."""
    script = "import marshal, sys; marshal.dump(sys.version_info[:2], sys.stdout.buffer, 2)"
    version = _ask(python, script, None) if python != sys.executable else None
    return bool(version and version > sys.version_info[:2])


def parsed_by(python: str, source: str | bytes) -> tuple[ast.Module | None, SyntaxError | None]:
    """Has another Python parse the source. Returns the tree in this one's terms and any error,
    or two Nones.
    """
    tree, error = _ask(python, _SCRIPT, source) or (None, None)
    try:
        return _rebuilt(tree), error and SyntaxError(*error)
    except LookupError:
        return None, None


@lru_cache(maxsize=64)
def _ask(python: str, script: str, given: str | bytes | None) -> Any:
    """Runs a script in another Python, and returns what it marshals to its output, or None if it fails."""
    try:
        ended = subprocess.run(
            [python, "-I", "-S", "-c", script],
            input=marshal.dumps(given, 2),
            capture_output=True,
            timeout=_SECONDS,
            check=True,
        )
        return marshal.loads(ended.stdout)
    except (OSError, subprocess.SubprocessError, EOFError, ValueError):
        return None


def _rebuilt(data: Any) -> Any:
    """Turns each newer construct into the nearest older one, so that two which differ still do."""
    if isinstance(data, list):
        return [_rebuilt(each) for each in data]
    if not isinstance(data, dict):
        return data
    fields = {name: _rebuilt(value) for name, value in data.items()}
    kind = fields.pop("")
    place = {name: fields[name] for name in ast.expr._attributes if name in fields}
    parameters = fields.pop("type_params", None) or ""
    if kind == "TypeAlias":
        return ast.AnnAssign(
            fields["name"], ast.Constant(f"type[{parameters}]", **place), fields["value"], 1, **place
        )
    if kind == "Interpolation":
        return ast.FormattedValue(fields["value"], fields["conversion"], fields["format_spec"], **place)
    if kind == "TemplateStr":
        return ast.Tuple([_printable(ast.JoinedStr(**fields))], ast.Load(), **place)
    if parameters and kind == "ClassDef":
        fields["keywords"].append(ast.keyword("type_params", ast.Constant(parameters, **place), **place))
    elif parameters:
        fields["type_comment"] = parameters
    if "type_params" in vars(ast)[kind]._fields:
        fields["type_params"] = []
    node = vars(ast)[kind](**fields)
    return _printable(node) if isinstance(node, ast.JoinedStr) else node


def _printable(text: ast.JoinedStr) -> ast.expr:
    """Returns an f-string as it is, or as a tuple of its parts if it cannot be unparsed.

    Python 3.11 cannot write out an f-string that has a backslash between its braces.
    """
    try:
        ast.unparse(text)
    except ValueError:
        parts = [each.value if isinstance(each, ast.FormattedValue) else each for each in text.values]
        return ast.copy_location(ast.Tuple(parts, ast.Load()), text)
    return text
