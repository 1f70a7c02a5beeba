"""Makes the seed cases that need no generated arguments, and says which variants an edit calls for."""

import ast
import doctest
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import product
from typing import Any

from redraft.code.engine.edits import Edited
from redraft.code.engine.jobs import Script
from redraft.code.engine.reach import Reach, constants_in
from redraft.code.inputs.calls import GENERATED
from redraft.code.inputs.samples import FILE
from redraft.code.watching.cases import ALLOWED, DOUBTFUL, Case, Names
from redraft.code.watching.resizing import enlarge, lists_in
from redraft.text.python.definitions import Module, is_special, reads_of
from redraft.text.python.literals import literal_calls
from redraft.text.python.outline import describe
from redraft.text.python.tree import Place, PythonTree

_MOST_DOCTESTS, _MOST_ENLARGED = 30, 3
_ARGUMENTS: tuple[list[str], ...] = ([], ["3"], ["a", "2"], ["--help"])
_TYPED = ("3\n4\n5\n", "ab c\n\n", "2\n1 2\n3 4\n")


def doctests(tree: PythonTree, paths: Sequence[str], users: set[str]) -> Iterator[Script]:
    """Yields the doctests of the definitions with the keys `users`, of their classes, and of those files."""
    keys = users | {key.rpartition(".")[0] for key in users}
    for path in paths:
        module = tree.module(path)
        if not module or ">>>" not in module.code:
            continue
        parts = [part for part in module.parts.values() if Place(path, part).key in keys]
        documented = [(part.name, part.nodes[-1]) for part in parts if part.kind in ("function", "class")]
        for name, node in (*documented[:_MOST_DOCTESTS], (tree.name(path), module.tree)):
            if steps := _doctest_sources(node):
                yield Script(f"recorded in the doctest of {name}", tree.name(path), steps)


def _doctest_sources(node: Any) -> tuple[str, ...]:
    """Returns the statements of the doctest in a node's docstring, or none if it cannot be read."""
    try:
        examples = doctest.DocTestParser().get_examples(ast.get_docstring(node) or "")
    except (ValueError, TypeError):
        return ()
    return tuple(example.source for example in examples)


def written(tree: PythonTree, names: Names, place: Place, proposals: Sequence[ast.expr]) -> Iterator[Case]:
    """Yields the calls of a function with literal arguments, in its own module and in a model's proposals."""
    module, name = tree.module(place.path), place.part.name
    if place.part.kind != "function" or place.part.owner or not module:
        return

    def cases(nodes: Sequence[ast.AST], origin: str, standing: int) -> Iterator[Case]:
        for called, arguments in (call for node in nodes for call in literal_calls(node)):
            if called == name:
                yield Case(
                    (arguments.call(names.of(tree.name(place.path), name)),), place.key, origin, standing
                )

    callers = [part for part in module.parts.values() if part is not place.part and f"{name}(" in part.text]
    yield from cases([node for part in callers for node in part.nodes][:20], "a call in the module", ALLOWED)
    yield from cases(proposals, "proposed by a model", DOUBTFUL)


def reading_of_value(tree: PythonTree, names: Names, place: Place) -> list[Case]:
    """Lists the case that reads a constant or a variable, or nothing for any other definition."""
    part = place.part
    if part.kind != "value" or (part.owner and is_special(part.short)):
        return []
    return [Case((names.of(tree.name(place.path), part.name),), place.key, "its value")]


def runs_of_program(tree: PythonTree, names: Names, place: Place) -> list[Case]:
    """Lists cases that run a module as a program, with a few command lines and inputs if it reads those."""
    module = tree.module(place.path)
    if not module:
        return []
    command_lines = _command_lines(module, names) if "arg" in module.code else [[]]
    inputs: list[list[str]] = [[]]
    if "input(" in module.code or "stdin" in module.code:
        inputs = [[f"{names.of('sys')}.stdin = {names.of('io', 'StringIO')}({text!r})"] for text in _TYPED]
    run = f"{names.of('runpy', 'run_module')}({tree.name(place.path)!r}, run_name='__main__')"
    return [
        Case((*command_line, *typed, run), place.key, GENERATED, seconds=1)
        for command_line, typed in product(command_lines, inputs)
    ]


def _command_lines(module: Module, names: Names) -> list[list[str]]:
    """Lists ways to set a program's arguments, each as lines of a case. Some make a file and name it."""
    argv, path = f"{names.of('sys')}.argv[1:]", names.of("pathlib", "Path")
    found = [[f"{argv} = {arguments!r}"] for arguments in _ARGUMENTS]
    # A file that holds the program's own words is the likeliest to get it through its branches.
    words = [each for each in constants_in(module.tree.body) if isinstance(each, str)]
    for contents in ("1 2\n3 4\n", "".join(f"{word} 1\n" for word in words[:20])):
        found.append([f"{path}({FILE!r}).write_text({contents!r})", f"{argv} = [{FILE!r}]"])
    return found


def enlarged(cases: Iterable[Case]) -> list[Case]:
    """Picks for a few definitions the case with the most lists, and makes those long.

    A case of a single call is left out, since the benchmarker grows such calls itself.
    """

    def promise(case: Case) -> tuple[int, int]:
        return -min(len(lists_in(case.lines)), 2), len(case.lines)

    usable = [case for case in cases if "".join(case.lines).count("(") > 1 and lists_in(case.lines)]
    best: dict[str, Case] = {}
    for case in sorted(usable, key=promise):
        best.setdefault(case.entry, case)
    chosen = list(best.values())[:_MOST_ENLARGED]
    return [case.variant(enlarge(case.lines), DOUBTFUL)._replace(seconds=0.5) for case in chosen]


def takes_more(edit: Edited) -> bool:
    """Says whether the new version of a function can be called in a way that the old one cannot."""
    if not (edit.old and edit.new and edit.old.part.functions and edit.new.part.functions):
        return False
    old = describe(edit.old.part.functions[0], method=bool(edit.old.part.owner))
    new = describe(edit.new.part.functions[0], method=bool(edit.new.part.owner))
    return old.required < new.required or not {*new.every_name[new.required :]} <= {*old.every_name}


def is_table(reach: Reach) -> bool:
    """Says whether the edit is to a private value, which may change its form if no caller can tell."""
    old, new = reach.edit.old, reach.edit.new
    return bool(old and new and not reach.edit.public and old.part.kind == new.part.kind == "value")


def names_at_stake(reach: Reach) -> set[str]:
    """Names what the changed statements read, without the underscore that an attribute may have."""
    nodes = (need.node for goals in reach.goals for need in goals.values())
    return {name.lstrip("._") for node in nodes for name in reads_of(node)}


def classes_at_stake(tree: PythonTree, edit: Edited) -> list[Place]:
    """Lists the classes that an edit refers to in another way than before, which only a subclass can tell.

    That is so where `type(self)` or `cls` comes or goes, or a test with `isinstance` does.
    """
    if not edit.old or not edit.new:
        return []
    sources = [ast.unparse(side.part.nodes[-1]) for side in (edit.old, edit.new)]

    def has_changed(pattern: str) -> bool:
        return sorted(re.findall(pattern, sources[0])) != sorted(re.findall(pattern, sources[1]))

    looks_up_otherwise = has_changed(r"\b(?:type\(|__class__|cls\b|isinstance)")
    found = []
    for place in tree.classes(edit.old.path):
        is_named_otherwise = has_changed(rf"\b{re.escape(place.part.name)}\b")
        if place.part.name == edit.old.part.owner:
            is_at_stake = looks_up_otherwise or is_named_otherwise
        else:
            is_at_stake = looks_up_otherwise and is_named_otherwise
        if is_at_stake:
            found.append(place)
    return found
