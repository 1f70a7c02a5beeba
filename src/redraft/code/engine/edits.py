"""Which definitions differ between two trees, and what can be said of them without a run."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

from redraft.code.engine.results import Loss
from redraft.text.python import notes
from redraft.text.python.definitions import Module, Part, first_line
from redraft.text.python.literals import NotLiteral, value_of
from redraft.text.python.outline import describe
from redraft.text.python.parameters import accepts_calls_of
from redraft.text.python.source import walk
from redraft.text.python.statements import renames_only, tokens
from redraft.text.python.tree import Place, PythonTree
from redraft.text.python.values import clip, show

_SAFEGUARDS = {
    "a lock": r"(?im)^[^#\n]*(?:(?:with |@)[\w.]*(?:(?<![bc])lock|mutex|semaphore)|\.acquire\(|\bflock\()",
    "a comparison in constant time": r"\bcompare_digest\(",
    "a safe write to disk": r"\bfsync\(|\bos\.replace\(",
}


@dataclass(eq=False)
class Edited:
    """One definition in both trees. A side is None where it does not exist."""

    old: Place | None
    new: Place | None
    public: bool
    facts: list[str] = field(default_factory=list)
    losses: list[Loss] = field(default_factory=list)
    unguarded: list[str] = field(default_factory=list)
    """The safeguards that it has dropped, whose work no run can show."""

    @property
    def place(self) -> Place:
        place = self.new or self.old
        assert place
        return place

    @cached_property
    def does_the_same(self) -> bool:
        """Its code differs at most in layout, comments, docstrings and annotations."""
        return bool(
            self.old
            and self.new
            and self.old.key == self.new.key
            and self.old.part.code == self.new.part.code
        )

    @cached_property
    def only_renames(self) -> bool:
        if not (self.old and self.new) or self.old.key != self.new.key:
            return False
        old, new = self.old.part, self.new.part
        alike = old.conditions == new.conditions and len(old.nodes) == len(new.nodes) == len(new.functions)
        return (
            alike
            and len(old.functions) == len(old.nodes)
            and all(map(renames_only, old.functions, new.functions))
        )

    @cached_property
    def keeps_signature(self) -> bool:
        old, new = (side.part.functions if side else [] for side in (self.old, self.new))
        return not (old and new) or accepts_calls_of(new[0].args, old[0].args)


def changed_files(old: PythonTree, new: PythonTree) -> list[str]:
    paths = sorted({*old.files, *new.files})
    return [path for path in paths if path.endswith(".py") and old.files.get(path) != new.files.get(path)]


def edits_between(old: PythonTree, new: PythonTree, paths: list[str]) -> list[Edited]:
    """Files that do not parse are left out."""
    found: list[Edited] = []
    for path in paths:
        before, after = old.module(path), new.module(path)
        if (path in old.files and not before) or (path in new.files and not after):
            continue
        for name in {**(before.parts if before else {}), **(after.parts if after else {})}:
            sides = [Place(path, m.parts[name]) if m and name in m.parts else None for m in (before, after)]
            was, now = sides
            if was and now and was.part.text == now.part.text and not (was.part.guards or now.part.guards):
                continue
            found.append(Edited(was, now, old.is_public(was) if was else bool(now and new.is_public(now))))
    found = _with_renames(found)
    for edit in found:
        edit.facts += _facts(edit, old, new)
        if edit.old and edit.new:
            edit.losses += _losses(
                edit.old.part, edit.new.part, old.module(edit.old.path), new.module(edit.new.path)
            )
            edit.unguarded += _dropped_safeguards(edit.old, edit.new, old, new)
    return [edit for edit in found if edit.facts or edit.losses or not edit.does_the_same]


def _dropped_safeguards(was: Place, now: Place, old: PythonTree, new: PythonTree) -> Iterator[str]:
    """One that has only moved within its file is not dropped."""
    for name, pattern in _SAFEGUARDS.items():
        scopes = (was.part.text, now.part.text), (old.text(was.path) or "", new.text(now.path) or "")
        fewer = (len(re.findall(pattern, b)) < len(re.findall(pattern, a)) for a, b in scopes)
        if was.part.kind == "function" and all(fewer):
            yield name


def _with_renames(edits: list[Edited]) -> list[Edited]:
    """A function that went and one that came are one, if they have the same body or the same name."""
    gone = [each for each in edits if not each.new and each.place.part.kind == "function"]
    come = [each for each in edits if not each.old and each.place.part.kind == "function"]
    lone = [[each for each in side if each.public and not each.place.part.owner] for side in (gone, come)]
    for edit in gone:
        was = edit.place.part
        twins = [each for each in come if each.place.part.owner == was.owner]
        twins = [
            each for each in twins if each.place.part.name == was.name or _body(each.place.part) == _body(was)
        ]
        if not twins and lone[0] == [edit]:
            needed = describe(was.functions[0], method=False).required
            twins = [
                each
                for each in lone[1]
                if describe(each.place.part.functions[0], method=False).required == needed
            ]
            twins = [each for each in twins[-1:] if each in come and each.place.path == edit.place.path]
        if twins:
            edit.new = twins[0].new
            come.remove(twins[0])
            edits.remove(twins[0])
    return edits


def _body(part: Part) -> object:
    return [tokens(ast.Module(node.body, [])) for node in part.functions]


def _facts(edit: Edited, old: PythonTree, new: PythonTree) -> Iterator[str]:
    if not edit.old:
        return
    was, module = edit.old.part, new.module(edit.old.path)
    offered = was.kind == "import" and edit.old.path.endswith("__init__.py") and was.name[0] != "_"
    if not (edit.public or (offered and getattr(was.nodes[0], "level", False))):
        return
    if not (edit.new and edit.new.key == edit.old.key):
        owner = new.find(edit.old.path, was.owner) if was.owner else None
        inherited = was.owner and (not owner or was.short in new.members(owner))
        # A class always has a constructor, and a decorator may write others of its methods. A run tells.
        decorated = owner and getattr(owner.part.nodes[-1], "decorator_list", None)
        implied = was.short == "__init__" or (decorated and was.short in ("__repr__", "__eq__", "__hash__"))
        if not (inherited or implied or (module and was.name in module.parts)):
            yield "the __main__ block is gone" if was.kind == "program" else f"{was.name} is gone"
        return
    now = edit.new.part
    if was.name == "__all__" and module and (before := old.module(edit.old.path)):
        if dropped := [name for name in before.exports if name not in module.exports]:
            yield f"__all__ no longer lists {', '.join(dropped)}"
    elif was.functions and now.functions:
        yield from _of_signature(edit, was, now)
    elif was.kind == now.kind == "class":
        bases = [[ast.unparse(base) for base in getattr(p.nodes[-1], "bases", ())] for p in (was, now)]
        kept = {"object", *bases[1], *(each.part.name for each in new.lineage(edit.new))}
        for base in bases[0]:
            if base not in kept and base[0] != "_" and "[" not in base and "." not in base:
                yield f"{was.name} is no longer a subclass of {base}"
    elif was.kind == now.kind == "value" and len(was.nodes) == len(now.nodes) == 1:
        values = [_literal(part.value_in(part.nodes[0])) for part in (was, now)]
        if None not in values and values[0] != values[1]:
            yield f"{was.name} was {values[0]} and is now {values[1]}"


def _of_signature(edit: Edited, was: Part, now: Part) -> Iterator[str]:
    old, new = (describe(part.functions[0], method=bool(part.owner)) for part in (was, now))
    if old.awaited != new.awaited:
        yield f"{was.name} is {'now' if new.awaited else 'no longer'} async"
    by_position = was.short.startswith("__") and was.short not in ("__init__", "__new__", "__call__")
    if not edit.keeps_signature and not by_position:
        before, after = (clip(ast.unparse(each.node.args)) for each in (old, new))
        yield f"{was.name} took ({before}) and now takes ({after})"
    for name in sorted({*old.every_name} & {*new.every_name}):
        values = [_literal(each.default(name)) for each in (old, new)]
        if None not in values and "None" not in values and values[0] != values[1]:
            yield f"the default of {name} in {was.name} was {values[0]} and is now {values[1]}"


def _literal(node: ast.expr | None) -> str | None:
    """Only a single value: where two tables part is told by a run."""
    try:
        value = value_of(node) if not isinstance(node, ast.Name) else []
    except NotLiteral:
        return None
    plain = value is None or isinstance(value, int | float) or (isinstance(value, str) and len(value) < 60)
    return show(value) if plain else None


def _losses(was: Part, now: Part, before: Module | None, after: Module | None) -> Iterator[Loss]:
    assert before and after
    documented = [notes.docstring(node) for node in was.nodes]
    if any(documented) and not any(map(notes.docstring, now.nodes)):
        yield Loss("docstring", tuple(node.lineno for node in documented if node))
    if was.kind != "function":
        return
    old, new = (_comments_in(part, module) for part, module in ((was, before), (now, after)))
    missing = [line for line, text in old.items() if text.lstrip("# ") not in after.code]
    if missing and len(new) < len(old):
        yield Loss("comments", tuple(missing))
    kept = {"return", *(each.arg for each in walk(now.nodes[-1]) if isinstance(each, ast.arg))}
    if notes.annotated(was.nodes[-1]) & kept - notes.annotated(now.nodes[-1]):
        yield Loss("annotations", (was.nodes[-1].lineno,))


def _comments_in(part: Part, module: Module) -> dict[int, str]:
    spans = [range(first_line(node), (node.end_lineno or 0) + 1) for node in part.nodes]
    found = notes.comments(module.code) if "#" in part.text else {}
    return {line: text for line, text in found.items() if any(line in span for span in spans)}


def module_losses(before: Module, after: Module) -> Iterator[Loss]:
    """Of what stands outside its functions."""
    header, said = notes.licence(before.code), ast.get_docstring(before.tree) or ""
    if header and not notes.still_says(header, after.code):
        first = before.code[: before.code.index(header.partition("\n")[0])].count("\n") + 1
        yield Loss("licence header", tuple(range(first, first + header.count("\n") + 1)))
    if said and not notes.docstring(after.tree):
        node = before.tree.body[0]
        what = "licence header" if notes.is_legal(said) and "opyright" in said else "docstring"
        yield Loss(what, tuple(range(node.lineno, (node.end_lineno or 0) + 1)))  # type: ignore[arg-type]
    now = notes.described(after.tree)
    for name, (_, *following) in notes.described(before.tree).items():
        strings = tuple(
            string.lineno
            for string in (following if len(now.get(name, ())) == 1 else ())
            if not notes.still_says(
                "\n".join(before.lines[string.lineno - 1 : string.end_lineno]), after.code
            )
        )
        if strings:
            yield Loss("docstrings", strings, name)
    lines = [each.strip() for each in before.lines if "#" in each]
    if all(each in after.code for each in lines):
        return
    old, new = (_loose_comments(module, after) for module in (before, after))
    missing = [
        line for line, text in old.items() if text.lstrip("# ") not in after.code and text not in header
    ]
    if missing and len(new) < len(old):
        yield Loss("comments", tuple(missing))


def _loose_comments(module: Module, later: Module) -> dict[int, str]:
    """Those outside functions, except what belongs to a definition that has gone."""
    taken: set[int] = set()
    for part in module.parts.values():
        for node in (
            part.nodes if part.kind in ("function", "program") or part.name not in later.parts else ()
        ):
            start = first_line(node)
            while (
                part.name not in later.parts
                and start > 1
                and module.lines[start - 2].lstrip().startswith("#")
            ):
                start -= 1
            taken.update(range(start, (node.end_lineno or 0) + 1))
    return {line: text for line, text in notes.comments(module.code).items() if line not in taken}
