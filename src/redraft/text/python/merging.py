"""Whole definitions from a reply, put in the places of their namesakes. Every other line stays as it is."""

import ast

from redraft.text.python.counterparts import (
    ALIKE,
    Import,
    definitions,
    is_aside,
    is_method,
    is_text,
    label,
    likeness,
    members,
    source_of,
    statements,
)
from redraft.text.python.function import with_tabs
from redraft.text.python.outline import is_stub
from redraft.text.python.source import (
    Definition,
    FunctionNode,
    fingerprint,
    names_bound,
    names_read,
    parse,
    syntax_error,
)

_INSTEAD = "Give that change as a SEARCH and REPLACE block."


class Unplaced(Exception):
    """A part of the reply has no clear place. The message is worded for the model."""


def can_merge(module: str, reply: str) -> bool:
    return parse(module) is not None and parse(reply) is not None


def why_broken(reply: str) -> str:
    error = syntax_error(reply)
    return f"The code does not parse ({error.msg}: {(error.text or '').strip()[:80]})." if error else ""


def merged(module: str, reply: str, may_drop: frozenset[str]) -> str:
    merge = _Merge(module, with_tabs(reply) if "\n\t" in module else reply, may_drop)
    text = merge.result()
    if parse(text) is None:
        raise Unplaced(f"The definitions do not fit into the file as they stand. {_INSTEAD}")
    return text


class _Merge:
    def __init__(self, module: str, reply: str, may_drop: frozenset[str]) -> None:
        self._old, self._new = module.split("\n"), reply.split("\n")
        self._top, self._reply, self._may_drop = statements(module), statements(reply), may_drop
        self._changes: dict[tuple[int, int], list[str]] = {}
        """Lines to put in the place of a span of the module's, which may be empty."""

    def result(self) -> str:
        self._block(self._top, self._reply, None)
        if not self._changes:
            raise Unplaced("It holds no definition that belongs in the file.")
        lines, at = [], 0
        for (start, end), new in sorted(self._changes.items()):
            lines += [*self._old[at:start], *new]
            at = max(at, end)
        return "\n".join(lines + self._old[at:])

    def _block(self, olds: list[ast.stmt], news: list[ast.stmt], owner: ast.ClassDef | None) -> None:
        for node in news:
            if isinstance(node, Import):
                self._import(olds, node)
            elif isinstance(node, Definition):
                self._definition(olds, node, owner)
            elif namesakes := [old for old in olds if label(node) and label(old) == label(node)]:
                self._replace(max(namesakes, key=lambda old: likeness(old, node)), node)
            elif is_text(node) and node is news[0] and owner:
                self._insert(_span(olds[0])[0], node, olds[0], after=1)
            elif isinstance(node, ast.Assign | ast.AnnAssign) and names_bound(node):
                self._variable(olds, node, owner)
            elif not (is_aside(node) or any(fingerprint(old) == fingerprint(node) for old in olds)):
                line = self._new[node.lineno - 1].strip()[:60]
                raise Unplaced(f"`{line}` is no definition, so its place is unclear. {_INSTEAD}")

    def _definition(self, olds: list[ast.stmt], node: Definition, owner: ast.ClassDef | None) -> None:
        rivals = [old for old in definitions(olds) if label(old) == label(node)]
        if isinstance(node, FunctionNode) and not owner and (is_method(node) or not rivals):
            classes = [old for old in definitions(olds) if isinstance(old, ast.ClassDef)]
            methods = [m for each in classes for m in definitions(each.body) if label(m) == label(node)]
            rivals = [m for m in methods if is_method(m) == is_method(node)] or rivals
        if not rivals and node.name in self._may_drop:
            former = (
                old for old in definitions(olds) if old.name in self._may_drop and type(old) is type(node)
            )
            rivals = [old for old in former if likeness(old, node) > ALIKE]
        if not rivals:
            self._add(olds, node, owner)
            return
        *others, old = sorted(rivals, key=lambda old: likeness(old, node))
        if others and likeness(old, node) - likeness(others[-1], node) < 0.05:
            raise Unplaced(f"Several definitions are called {node.name}. Put it in its class. {_INSTEAD}")
        if isinstance(old, ast.ClassDef) and isinstance(node, ast.ClassDef):
            self._class(old, node)
        # An outline's `def f(): ...` is often repeated, and never meant.
        elif not (isinstance(node, FunctionNode) and isinstance(old, FunctionNode)) or is_stub(
            old
        ) >= is_stub(node):
            self._replace(old, node)

    def _class(self, old: ast.ClassDef, new: ast.ClassDef) -> None:
        if old.body[0].lineno == old.lineno or new.body[0].lineno == new.lineno:
            if not all(map(is_aside, new.body)):
                self._replace(old, new)
            return
        # A bare `class Name:` only says where the methods go.
        was, now = ([*map(fingerprint, (*c.decorator_list, *c.bases, *c.keywords))] for c in (old, new))
        if (now and now != was) or old.name != new.name:
            start, end = _header(self._old, old)
            start = start if new.decorator_list else old.lineno - 1
            self._changes[start, end] = self._moved(*_header(self._new, new), new, old)
        self._block(old.body, new.body, old)

    def _add(self, olds: list[ast.stmt], node: Definition, owner: ast.ClassDef | None) -> None:
        if not owner and is_method(node):
            classes = [old for old in olds if isinstance(old, ast.ClassDef)]
            beside = {each.name for each in self._reply if isinstance(each, FunctionNode)}
            homes = [each for each in classes if beside & {m.name for m in definitions(each.body)}] or classes
            if len(homes) != 1:
                raise Unplaced(f"The class of the new method {node.name} is unclear. Put it in its class.")
            owner, olds = homes[0], homes[0].body
        if not owner and (user := self._first_user(node)):
            self._insert(self._above(user), node, user, after=2)
        else:
            last = next((old for old in reversed(olds) if owner or label(old) != "__main__"), None)
            self._insert(_span(last)[1] if last else 0, node, last, before=1 if owner else 2)

    def _variable(self, olds: list[ast.stmt], node: ast.stmt, owner: ast.ClassDef | None) -> None:
        if any(names_bound(old) & names_bound(node) for old in olds):
            raise Unplaced(f"{min(names_bound(node))} is set in another way in the file. {_INSTEAD}")
        user = None if owner else self._first_user(node)
        if not (owner or user or any(name.isupper() for name in names_bound(node))):
            return  # a demonstration's
        uses = names_read(node)
        first = next((index for index, old in enumerate(olds) if isinstance(old, Definition)), len(olds))
        earlier = [old for index, old in enumerate(olds) if index < first or names_bound(old) & uses]
        needs_new = any(isinstance(new, Definition) and new.name in uses for new in self._reply)
        if earlier and not (needs_new and user) and not (user and user.lineno < earlier[-1].lineno):
            self._insert(_span(earlier[-1])[1], node, olds[0], before=2 * isinstance(earlier[-1], Definition))
        else:
            self._insert(self._above(user or olds[0]), node, olds[0], after=1 if owner else 2)

    def _import(self, olds: list[ast.stmt], node: ast.Import | ast.ImportFrom) -> None:
        imports = [old for old in olds if isinstance(old, Import)]
        wanted = {ast.unparse(alias) for alias in node.names}
        for old in imports:
            has = {ast.unparse(alias) for alias in old.names}
            if source_of(old) == source_of(node) and wanted <= has:
                return
        for old in imports:
            bound, kindred = names_bound(old), source_of(old) == source_of(node) and source_of(node)
            rebinds = not kindred and not isinstance(old, ast.Import) and bound <= names_bound(node)
            if rebinds or (kindred and bound - self._may_drop <= names_bound(node)):
                self._replace(old, node)
                return
        first = next(
            (index for index, old in enumerate(olds) if not (is_text(old) or old in imports)), len(olds)
        )
        if source_of(node) == "__future__":
            first = int(bool(olds) and is_text(olds[0]))
        if first:
            self._insert(_span(olds[first - 1])[1], node, olds[0], before=int(is_text(olds[first - 1])))
        else:
            self._insert(_span(olds[0])[0] if olds else 0, node, next(iter(olds), None), after=2)

    def _first_user(self, node: ast.stmt) -> ast.stmt | None:
        """The first of the module's statements whose replacement needs it, directly or not."""
        names = names_bound(node)
        for _ in self._reply:
            users = [new for new in self._reply if not is_aside(new) and names_read(new) & names]
            names = names.union(*map(names_bound, users))
        return next((old for old in self._top if names & {*names_bound(old), *members(old)}), None)

    def _above(self, node: ast.stmt) -> int:
        return _with_comments(self._old, node) or _span(node)[0]

    def _replace(self, old: ast.stmt, new: ast.stmt) -> None:
        self._changes[_span(old)] = self._moved(*_span(new), new, old)

    def _insert(
        self, at: int, node: ast.stmt, like: ast.stmt | None, before: int = 0, after: int = 0
    ) -> None:
        start = _with_comments(self._new, node) or _span(node)[0]
        lines = self._moved(start, _span(node)[1], node, like)
        self._changes.setdefault((at, at), []).extend([*[""] * before, *lines, *[""] * after])

    def _moved(self, start: int, end: int, node: ast.stmt, like: ast.stmt | None) -> list[str]:
        """Lines of the reply, indented as `like` is. A line further left, as in a string, stays as it is."""
        was = self._new[node.lineno - 1][: node.col_offset]
        now = self._old[like.lineno - 1][: like.col_offset] if like else ""
        known = set(self._old[slice(*_span(like))]) if like else set()
        quoted = {
            row
            for part in ast.walk(node)
            if isinstance(part, ast.Constant | ast.JoinedStr)
            for row in range(part.lineno, part.end_lineno or 0)
            if self._new[row] in known
        }
        return [
            now + line[len(was) :] if line.strip() and line.startswith(was) and row not in quoted else line
            for row, line in enumerate(self._new[start:end], start)
        ]


def _span(node: ast.stmt) -> tuple[int, int]:
    first = min([node.lineno, *(mark.lineno for mark in getattr(node, "decorator_list", ()))])
    return first - 1, node.end_lineno or node.lineno


def _with_comments(lines: list[str], node: ast.stmt) -> int:
    """Where the comments right above it start. At the top of a file they are the file's, and this is 0."""
    start = _span(node)[0]
    while start and lines[start - 1].lstrip().startswith("#") and "..." not in lines[start - 1]:
        start -= 1
    return start


def _header(lines: list[str], node: ast.ClassDef) -> tuple[int, int]:
    end = _span(node.body[0])[0]
    while lines[end - 1].strip()[:1] in ("", "#"):
        end -= 1
    return _span(node)[0], end
