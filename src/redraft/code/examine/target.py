"""Finds the target, which is the definitions that the request asks to change."""

from collections.abc import Iterable

from redraft.text.python.definitions import Module, is_special
from redraft.text.python.tree import Place, PythonTree


def named_in(modules: Iterable[Module], words: Iterable[str]) -> set[str]:
    """Gives the definitions that these words name. A class stands for its members, unless one is named."""
    said = set(words)
    parts = [
        part
        for module in modules
        for part in module.parts.values()
        if part.kind not in ("import", "statement")
    ]
    names = {part.name for part in parts if part.name in said or part.short in said}
    whole = {name for name in names if not any(other.startswith(f"{name}.") for other in names)}
    return names | {part.name for part in parts if part.owner in whole}


def with_helpers(trees: Iterable[PythonTree], names: set[str], changed: set[str]) -> set[str]:
    """Gives these definitions, their unchanged callers, and whatever only they use."""
    if not names:
        return set()
    users: dict[str, set[str]] = {}
    found = set(names)
    for tree, path in ((each, path) for each in trees for path in each.files):
        module = tree.module(path)
        for part in module.parts.values() if module else ():
            if part.name in changed | names:
                leading = tree.leading_to(Place(path, part))
                found |= {each.part.name for each in leading if part.name in names} - changed
                for each in leading if part.name not in names else ():
                    direct = {user.part.name for user in tree.users(each) if user.part.kind != "import"}
                    shared = is_special(each.part.short) or each.part.kind in ("program", "class")
                    users.setdefault(each.part.name, set()).update(
                        direct - {"__main__"} | {""} if shared else direct - {"__main__"}
                    )
    while more := {name for name, used in users.items() if name not in found and used and used <= found}:
        found |= more
    return found
