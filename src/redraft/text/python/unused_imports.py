"""Removes the imports that a revision added for code that has since been put back as it was."""

import ast

from redraft.text.document.vocabulary import bare_words
from redraft.text.python.source import walk


def without_orphans(restored: str, revision: str, original: str) -> str:
    """Returns the restored code without the imports that only the revision had a use for."""
    try:
        tree, revised = ast.parse(restored), ast.parse(revision)
    except (SyntaxError, ValueError, RecursionError):
        return restored
    orphans = _names_used(revised) - _names_used(tree) - set(bare_words(original))
    lines = restored.split("\n")
    for node in reversed(tree.body):
        if not isinstance(node, ast.Import | ast.ImportFrom):
            continue
        first, last = node.lineno - 1, node.end_lineno or node.lineno
        kept = [each for each in node.names if (each.asname or each.name).partition(".")[0] not in orphans]
        if len(kept) == len(node.names) or ";" in "".join(lines[first:last]):
            continue
        node.names = kept
        lines[first:last] = [ast.unparse(node)] if kept else []
        # The blank lines that set the import apart go with it.
        while (
            not kept and first < len(lines) - 1 and not lines[first] and _is_extra_gap(lines, first, original)
        ):
            del lines[first]
    return "\n".join(lines)


def _is_extra_gap(lines: list[str], at: int, original: str) -> bool:
    """Tells whether a blank line opens the file or follows another, where the original has none."""
    return not original.startswith("\n".join(lines[: at + 1]) + "\n") and (at == 0 or not lines[at - 1])


def _names_used(tree: ast.Module) -> set[str]:
    """Returns every name in a module, with those in strings such as annotations and `__all__`."""
    names = {node.id for node in walk(tree) if isinstance(node, ast.Name)}
    strings = (node.value for node in walk(tree) if isinstance(node, ast.Constant))
    return names.union(*(bare_words(each) for each in strings if isinstance(each, str) and " " not in each))
