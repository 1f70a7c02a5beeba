"""Tells which calls a list of parameters accepts."""

import ast


def accepts_calls_of(actual: ast.arguments, wanted: ast.arguments) -> bool:
    """Tells whether every call that suits the wanted signature suits the actual one."""
    have, want = has_default(actual), has_default(wanted)
    order = [[a.arg for a in (*side.posonlyargs, *side.args) if a.arg != "self"] for side in (actual, wanted)]
    return (
        order[0][: len(order[1])] == order[1]
        and all(name in have and have[name] >= optional for name, optional in want.items())
        and all(optional for name, optional in have.items() if name not in want)
        and bool(actual.vararg or not wanted.vararg)
        and bool(actual.kwarg or not wanted.kwarg)
    )


def has_default(arguments: ast.arguments) -> dict[str, bool]:
    """Maps the name of each parameter but `self` to whether it has a default."""
    positional = [*arguments.posonlyargs, *arguments.args]
    first_default = len(positional) - len(arguments.defaults)
    found = {a.arg: index >= first_default for index, a in enumerate(positional) if a.arg != "self"}
    keywords = zip(arguments.kwonlyargs, arguments.kw_defaults, strict=True)
    return found | {a.arg: default is not None for a, default in keywords}
