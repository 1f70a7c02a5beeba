"""Adds the imports that a version forgot, where there is no doubt which are meant."""

import ast
import sys
import typing
from collections.abc import Iterator, Mapping

from redraft.core.evidence import Fix
from redraft.text.python.mentions import mentions
from redraft.text.python.source import names_bound, parse, walk

_WELL_KNOWN = {
    "typing": " ".join(name for name in typing.__all__ if name[0].isupper()),
    "collections": "ChainMap Counter OrderedDict defaultdict deque namedtuple",
    "dataclasses": "dataclass",
    "decimal": "Decimal",
    "fractions": "Fraction",
    "functools": "lru_cache partial reduce wraps",
    "heapq": "heapify heappop heappush",
    "itertools": "accumulate combinations groupby islice permutations zip_longest",
    "math": "ceil floor gcd isqrt sqrt",
    "pathlib": "Path",
}
_HOME = {name: module for module, names in _WELL_KNOWN.items() for name in names.split()}
# `datetime.now()` wants the class, and `datetime.date` the module.
_AMBIGUOUS = {"datetime"}


def missing_imports(code: str, offered: Mapping[str, str]) -> Fix | None:
    """Returns the code with an import for each undefined name whose home is known, or None if there is none.

    `offered` gives the statement for a name, and goes before what is well known.
    """
    tree = parse(code)
    if tree is None or any(isinstance(node, ast.alias) and node.name == "*" for node in walk(tree)):
        return None
    dotted = {n.value.id for n in walk(tree) if isinstance(n, ast.Attribute) and type(n.value) is ast.Name}
    lines = []
    for name in sorted(mentions(code).free):
        if name in offered:
            lines.append(offered[name])
        elif name in dotted & sys.stdlib_module_names - _AMBIGUOUS:
            lines.append(f"import {name}")
        elif name in _HOME:
            lines.append(f"from {_HOME[name]} import {name}")
    if not lines:
        return None
    statements = _merged(lines)
    return Fix(text=_inserted(code, tree, statements), notes=tuple(f"added `{line}`" for line in statements))


def imports_packages(code: str) -> bool:
    """Tells whether the code imports anything but the standard library."""
    return any(
        each.level or each.module.partition(".")[0] not in sys.stdlib_module_names
        for each in mentions(code).imports
    )


def imports_in(line: str) -> Iterator[tuple[str, str]]:
    """Yields each name that a line imports, with a statement that imports that name alone."""
    tree = parse(line)
    if tree and isinstance(statement := tree.body[0], ast.Import | ast.ImportFrom):
        for alias in statement.names:
            yield min(names_bound(alias)), f"{line.partition('import ')[0]}import {ast.unparse(alias)}"


def _merged(lines: list[str]) -> list[str]:
    """Sorts import statements, and joins those that take names from the same module."""
    names: dict[str, list[str]] = {}
    for line in sorted(line for line in lines if line.startswith("from ")):
        start, _, name = line.partition(" import ")
        names.setdefault(start, []).append(name)
    plain = sorted(line for line in lines if line.startswith("import "))
    return plain + [f"{start} import {', '.join(listed)}" for start, listed in names.items()]


def _inserted(code: str, tree: ast.Module, statements: list[str]) -> str:
    """Returns the code with imports added below its shebang, its docstring and any `__future__` imports."""
    after = 1 if code.startswith("#!") else 0
    for index, node in enumerate(tree.body):
        is_docstring = index == 0 and ast.get_docstring(tree) is not None
        if not is_docstring and getattr(node, "module", "") != "__future__":
            break
        after = node.end_lineno or after
    lines = code.split("\n")
    head = [*lines[:after], ""] if after else []
    rest = "\n".join(lines[after:]).lstrip("\n")
    gap = [] if rest.startswith(("import ", "from ")) else ["", ""]
    return "\n".join([*head, *statements, *gap, rest])
