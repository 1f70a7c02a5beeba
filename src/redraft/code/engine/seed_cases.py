"""The cases that a search starts from: what people wrote, what their tests did, and what can be made up."""

import ast
import doctest
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress

from redraft.code.engine.edits import Edited
from redraft.code.engine.jobs import Script
from redraft.code.engine.reach import Reach, constants_in
from redraft.code.inputs.calls import GENERATED
from redraft.code.inputs.samples import FILE
from redraft.code.watching.cases import DOUBTFUL, Case, Names
from redraft.code.watching.resizing import enlarge, lists_in
from redraft.text.python.definitions import is_special, reads_of
from redraft.text.python.literals import literal_calls
from redraft.text.python.outline import describe
from redraft.text.python.tree import Place, PythonTree

_MOST_DOCTESTS, _MOST_ENLARGED = 30, 3
_ARGUMENTS: tuple[list[str], ...] = ([], ["3"], ["a", "2"], ["--help"])
_TYPED = ("3\n4\n5\n", "ab c\n\n", "2\n1 2\n3 4\n")


def doctests(tree: PythonTree, paths: Sequence[str], users: set[str]) -> Iterator[Script]:
    """Those of the definitions that lead to the change, of their classes, and of their modules."""
    owners = {key.rpartition(".")[0] for key in users}
    for path in paths:
        module = tree.module(path)
        if not module or ">>>" not in module.code:
            continue
        parts = [
            p for p in module.parts.values() if f"{path}:{p.name}" in users or f"{path}:{p.name}" in owners
        ]
        holders = [(p.name, p.nodes[-1]) for p in parts if p.kind in ("function", "class")][:_MOST_DOCTESTS]
        for name, node in (*holders, (tree.name(path), module.tree)):
            with suppress(ValueError, TypeError):
                examples = doctest.DocTestParser().get_examples(ast.get_docstring(node) or "")  # type: ignore[arg-type]
                if examples:
                    steps = tuple(example.source for example in examples)
                    yield Script(f"recorded in the doctest of {name}", tree.name(path), steps)


def written(tree: PythonTree, names: Names, place: Place, proposals: Sequence[ast.expr]) -> Iterator[Case]:
    """Calls with literal arguments, in its own module or from a model. Nothing else of a model's is run."""
    module = tree.module(place.path)
    if place.part.kind != "function" or place.part.owner or not module:
        return
    name = place.part.name
    callers = [
        n for p in module.parts.values() if p is not place.part and f"{name}(" in p.text for n in p.nodes
    ]
    for origin, nodes in (("a call in the module", callers[:20]), ("proposed by a model", proposals)):
        for called, arguments in (each for node in nodes for each in literal_calls(node)):
            if called == name:
                line = arguments.call(names.of(tree.name(place.path), name))
                yield Case((line,), place.key, origin, DOUBTFUL if nodes is proposals else 0)


def without_calls(tree: PythonTree, names: Names, place: Place) -> list[Case]:
    """A constant is looked at, and a program is run."""
    module = tree.name(place.path)
    if place.part.kind == "value" and not (place.part.owner and is_special(place.part.short)):
        return [Case((names.of(module, place.part.name),), place.key, "its value")]
    if place.part.kind != "program":
        return []
    text, system = tree.text(place.path) or "", names.of("sys")
    source = tree.module(place.path)
    run = f"{names.of('runpy', 'run_module')}({module!r}, run_name='__main__')"
    given = [[f"{system}.argv[1:] = {each!r}"] for each in _ARGUMENTS] if "arg" in text else [[]]
    if "arg" in text:
        # A file that holds the program's own words is the likeliest to get it through its branches.
        words = [
            each for each in constants_in(list(source.tree.body) if source else []) if isinstance(each, str)
        ]
        writing = f"{names.of('pathlib', 'Path')}({FILE!r}).write_text"
        for contents in ("1 2\n3 4\n", "".join(f"{word} 1\n" for word in words[:20])):
            given.append([f"{writing}({contents!r})", f"{system}.argv[1:] = [{FILE!r}]"])
    reads = "input(" in text or "stdin" in text
    typed = (
        [[f"{system}.stdin = {names.of('io', 'StringIO')}({each!r})"] for each in _TYPED] if reads else [[]]
    )
    return [Case((*a, *b, run), place.key, GENERATED, seconds=1) for a in given for b in typed]


def enlarged(cases: Iterable[Case]) -> list[Case]:
    """For each definition, the case with the most lists to lengthen. The timer grows plain calls itself."""
    best: dict[str, Case] = {}
    usable = [case for case in cases if sum(line.count("(") for line in case.lines) > 1]
    for case in sorted(usable, key=lambda c: (-min(len(lists_in(c.lines)), 2), len(c.lines)))[:200]:
        if lists_in(case.lines):
            best.setdefault(case.entry, case)
    return [
        case._replace(lines=enlarge(case.lines), standing=DOUBTFUL, given=False, varied=True, seconds=0.5)
        for case in list(best.values())[:_MOST_ENLARGED]
    ]


def takes_more(edit: Edited) -> bool:
    """Whether the new version can be called in a way that the old one cannot."""
    if not (edit.old and edit.new and edit.old.part.functions and edit.new.part.functions):
        return False
    old, new = (
        describe(side.part.functions[0], method=bool(side.part.owner)) for side in (edit.old, edit.new)
    )
    return old.required < new.required or not {*new.every_name[new.required :]} <= {*old.every_name}


def is_table(reach: Reach) -> bool:
    """A private value, which may change its form as long as no caller can tell."""
    edit = reach.edit
    return bool(
        edit.old and edit.new and not edit.public and edit.old.part.kind == edit.new.part.kind == "value"
    )


def names_at_stake(reach: Reach) -> set[str]:
    """What the changed statements read, without the underscore that an attribute may have."""
    nodes = (need.node for goals in reach.goals for need in goals.values())
    return {name.lstrip("._") for node in nodes for name in reads_of(node)}


def minds_its_class(edit: Edited) -> bool:
    """Whether a method names its own class in another way than before, which only a subclass can tell."""
    owner = edit.place.part.owner
    if not (owner and edit.old and edit.new):
        return False
    ways = rf"\b(?:type\(|__class__|cls\b|isinstance|{re.escape(owner)}\b)"
    old, new = (sorted(re.findall(ways, ast.unparse(side.part.nodes[-1]))) for side in (edit.old, edit.new))
    return old != new
