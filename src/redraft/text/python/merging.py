"""Puts whole definitions from a reply in the places of those with the same names. Other lines stay as they
are.
"""

import ast
from itertools import takewhile

from redraft.text.python.counterparts import (
    ALIKE,
    Import,
    definitions,
    is_aside,
    is_bare_string,
    is_method,
    label,
    members,
    similarity,
    source_of,
    statements,
)
from redraft.text.python.definitions import first_line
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
    """Returns a sentence on a reply's syntax error, for the model, or nothing if it has none."""
    error = syntax_error(reply)
    return f"The code does not parse ({error.msg}: {(error.text or '').strip()[:80]})." if error else ""


def merged(module: str, reply: str, may_drop: frozenset[str]) -> str:
    """Returns the module with the reply's definitions merged in, or raises Unplaced.

    `may_drop` holds the names that the request lets go, or be renamed.
    """
    merge = _Merge(module, with_tabs(reply) if "\n\t" in module else reply, may_drop)
    text = merge.result()
    if parse(text) is None:
        raise Unplaced(f"The definitions do not fit into the file as they stand. {_INSTEAD}")
    return text


class _Merge:
    """Collects the changes that a reply makes to a module's lines, and then applies them."""

    def __init__(self, module: str, reply: str, may_drop: frozenset[str]) -> None:
        self._old, self._new = module.split("\n"), reply.split("\n")
        self._top, self._reply, self._may_drop = statements(module), statements(reply), may_drop
        self._changes: dict[tuple[int, int], list[str]] = {}
        """This maps a span of the module's lines, which may be empty, to the lines that take its place."""

    def result(self) -> str:
        """Returns the module's text with the whole reply merged in."""
        self._merge_block(self._top, self._reply, None)
        if not self._changes:
            raise Unplaced("It holds no definition that belongs in the file.")
        lines, at = [], 0
        for (start, end), new in sorted(self._changes.items()):
            lines += [*self._old[at:start], *new]
            at = max(at, end)
        return "\n".join(lines + self._old[at:])

    def _merge_block(self, olds: list[ast.stmt], news: list[ast.stmt], owner: ast.ClassDef | None) -> None:
        """Merges new statements into a block of old ones, which is the module's or the class `owner`'s."""
        for node in news:
            if isinstance(node, Import):
                self._merge_import(olds, node)
            elif isinstance(node, Definition):
                self._merge_definition(olds, node, owner)
            elif namesakes := [old for old in olds if label(node) and label(old) == label(node)]:
                self._replace(max(namesakes, key=lambda old: similarity(old, node)), node)
            elif is_bare_string(node) and node is news[0] and owner:
                self._insert(_span(olds[0])[0], node, olds[0], after=1)
            elif isinstance(node, ast.Assign | ast.AnnAssign) and names_bound(node):
                self._add_variable(olds, node, owner)
            elif not (is_aside(node) or any(fingerprint(old) == fingerprint(node) for old in olds)):
                line = self._new[node.lineno - 1].strip()[:60]
                raise Unplaced(f"`{line}` is no definition, so its place is unclear. {_INSTEAD}")

    def _merge_definition(self, olds: list[ast.stmt], node: Definition, owner: ast.ClassDef | None) -> None:
        """Puts a function or class in the place of the one that it stands for, or adds it if
        there is none.
        """
        rivals = self._rivals(olds, node, owner)
        if not rivals:
            self._add_definition(olds, node, owner)
            return
        *others, old = sorted(rivals, key=lambda old: similarity(old, node))
        if others and similarity(old, node) - similarity(others[-1], node) < 0.05:
            raise Unplaced(f"Several definitions are called {node.name}. Put it in its class. {_INSTEAD}")
        if isinstance(old, ast.ClassDef) and isinstance(node, ast.ClassDef):
            self._merge_class(old, node)
        elif not _is_only_an_outline(node, old):
            self._replace(old, node)

    def _rivals(self, olds: list[ast.stmt], node: Definition, owner: ast.ClassDef | None) -> list[Definition]:
        """Returns the old definitions that a new one may stand for: by its name, or else by its likeness."""
        rivals = [old for old in definitions(olds) if label(old) == label(node)]
        if isinstance(node, FunctionNode) and not owner and (is_method(node) or not rivals):
            rivals = _methods_like(node, olds) or rivals
        if rivals or node.name not in self._may_drop:
            return rivals
        renamed = (old for old in definitions(olds) if old.name in self._may_drop and type(old) is type(node))
        return [old for old in renamed if similarity(old, node) > ALIKE]

    def _merge_class(self, old: ast.ClassDef, new: ast.ClassDef) -> None:
        """Merges a class's members one by one, and replaces its header only if the reply gives another."""
        if old.body[0].lineno == old.lineno or new.body[0].lineno == new.lineno:
            if not all(map(is_aside, new.body)):
                self._replace(old, new)
            return
        # A bare `class Name:` only says where the methods go.
        was, now = ([*map(fingerprint, (*c.decorator_list, *c.bases, *c.keywords))] for c in (old, new))
        if (now and now != was) or old.name != new.name:
            start, end = _header(self._old, old)
            start = start if new.decorator_list else old.lineno - 1
            self._changes[start, end] = self._reindented(*_header(self._new, new), new, old)
        self._merge_block(old.body, new.body, old)

    def _add_definition(self, olds: list[ast.stmt], node: Definition, owner: ast.ClassDef | None) -> None:
        """Adds a new definition: a method to its class, a helper above its first user, and any other at the
        end.
        """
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

    def _add_variable(self, olds: list[ast.stmt], node: ast.stmt, owner: ast.ClassDef | None) -> None:
        """Adds an assignment below the statements that it needs, and above the first one that needs it."""
        names = names_bound(node)
        if any(names_bound(old) & names for old in olds):
            raise Unplaced(f"{min(names)} is set in another way in the file. {_INSTEAD}")
        user = None if owner else self._first_user(node)
        if not (owner or user or any(map(str.isupper, names))):
            return  # It belongs to a demonstration.
        if above := self._statement_to_follow(olds, node, user):
            self._insert(_span(above)[1], node, olds[0], before=2 if isinstance(above, Definition) else 0)
        else:
            self._insert(self._above(user or olds[0]), node, olds[0], after=1 if owner else 2)

    def _statement_to_follow(
        self, olds: list[ast.stmt], node: ast.stmt, user: ast.stmt | None
    ) -> ast.stmt | None:
        """Returns the old statement that a new assignment goes after, or None if it goes just
        above its user.
        """
        uses = names_read(node)
        first = next((index for index, old in enumerate(olds) if isinstance(old, Definition)), len(olds))
        earlier = [old for index, old in enumerate(olds) if index < first or names_bound(old) & uses]
        if not earlier:
            return None
        needs_new = any(isinstance(new, Definition) and new.name in uses for new in self._reply)
        return None if user and (needs_new or user.lineno < earlier[-1].lineno) else earlier[-1]

    def _merge_import(self, olds: list[ast.stmt], node: ast.Import | ast.ImportFrom) -> None:
        """Skips an import that is already there, and otherwise replaces the one that it
        supersedes or adds it.
        """
        imports = [old for old in olds if isinstance(old, Import)]
        if any(_already_imports(old, node) for old in imports):
            return
        for old in imports:
            if self._supersedes(node, old):
                self._replace(old, node)
                return
        if source_of(node) == "__future__":
            opening = list(takewhile(is_bare_string, olds[:1]))
        else:
            opening = list(takewhile(lambda old: is_bare_string(old) or old in imports, olds))
        if opening:
            self._insert(_span(opening[-1])[1], node, olds[0], before=1 if is_bare_string(opening[-1]) else 0)
        elif olds:
            self._insert(_span(olds[0])[0], node, olds[0], after=2)
        else:
            self._insert(0, node, None, after=2)

    def _supersedes(self, new: ast.stmt, old: ast.stmt) -> bool:
        """Tells whether a new import binds all the names of an old `from` import that are still needed."""
        if not isinstance(old, ast.ImportFrom):
            return False
        needed = names_bound(old)
        if source_of(old) == source_of(new):
            needed -= self._may_drop
        return needed <= names_bound(new)

    def _first_user(self, node: ast.stmt) -> ast.stmt | None:
        """Returns the first of the module's statements whose replacement needs this new one,
        directly or not.
        """
        names = names_bound(node)
        for _ in self._reply:
            users = [new for new in self._reply if not is_aside(new) and names_read(new) & names]
            names = names.union(*map(names_bound, users))
        return next((old for old in self._top if names & {*names_bound(old), *members(old)}), None)

    def _above(self, node: ast.stmt) -> int:
        """Returns the line above an old statement and its comments, where something can be inserted."""
        return _with_comments(self._old, node) or _span(node)[0]

    def _replace(self, old: ast.stmt, new: ast.stmt) -> None:
        self._changes[_span(old)] = self._reindented(*_span(new), new, old)

    def _insert(
        self, at: int, node: ast.stmt, like: ast.stmt | None, before: int = 0, after: int = 0
    ) -> None:
        """Inserts a statement of the reply at a line, indented as `like` is, with blank lines before and
        after.
        """
        start = _with_comments(self._new, node) or _span(node)[0]
        lines = self._reindented(start, _span(node)[1], node, like)
        self._changes.setdefault((at, at), []).extend([*[""] * before, *lines, *[""] * after])

    def _reindented(self, start: int, end: int, node: ast.stmt, like: ast.stmt | None) -> list[str]:
        """Returns lines of the reply, indented as `like` is. A line further left, as in a string, stays as it
        is.
        """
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


def _methods_like(function: FunctionNode, olds: list[ast.stmt]) -> list[Definition]:
    """Returns the methods of the old classes that a function outside any class may stand for."""
    classes = [old for old in definitions(olds) if isinstance(old, ast.ClassDef)]
    methods = [method for each in classes for method in definitions(each.body)]
    return [
        each for each in methods if label(each) == label(function) and is_method(each) == is_method(function)
    ]


def _is_only_an_outline(new: Definition, old: Definition) -> bool:
    """Tells whether a reply has `def f(): ...` for a real function, which is often copied and never meant."""
    return (
        isinstance(new, FunctionNode) and isinstance(old, FunctionNode) and is_stub(new) and not is_stub(old)
    )


def _already_imports(old: ast.Import | ast.ImportFrom, new: ast.Import | ast.ImportFrom) -> bool:
    wanted, has = set(map(ast.unparse, new.names)), set(map(ast.unparse, old.names))
    return source_of(old) == source_of(new) and wanted <= has


def _span(node: ast.stmt) -> tuple[int, int]:
    """Returns a statement's lines as the bounds of a slice, decorators included."""
    return first_line(node) - 1, node.end_lineno or node.lineno


def _with_comments(lines: list[str], node: ast.stmt) -> int:
    """Returns the line where the comments right above a statement start. At the top of a file that is 0."""
    start = _span(node)[0]
    while start and lines[start - 1].lstrip().startswith("#") and "..." not in lines[start - 1]:
        start -= 1
    return start


def _header(lines: list[str], node: ast.ClassDef) -> tuple[int, int]:
    """Returns the lines of a class's decorators and `class` statement, as the bounds of a slice."""
    end = _span(node.body[0])[0]
    while lines[end - 1].strip()[:1] in ("", "#"):
        end -= 1
    return _span(node)[0], end
