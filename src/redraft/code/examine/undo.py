"""Makes the edits that put a part of the original back into a new version of one file."""

import ast
import re
from collections.abc import Iterator

from redraft.code.engine.results import Loss
from redraft.core.effects import Edit
from redraft.text.python import notes
from redraft.text.python.definitions import Module, Part, first_line
from redraft.text.python.imports import imports_in
from redraft.text.python.source import walk


class UndoEdits:
    """Makes edits to a new module that restore parts of the old one."""

    def __init__(self, old: Module, new: Module) -> None:
        self._old, self._new = old, new
        self._starts = [0, *(found.end() for found in re.finditer("\n", new.code)), len(new.code)]

    def definition(self, name: str, was: str = "") -> tuple[Edit, ...]:
        """Restores a definition, with the imports, constants and helpers of its own that were dropped."""
        old, new = self._old.parts.get(was or name), self._new.parts.get(name)
        if old and old.owner in self._new.parts and self._has_lost_attributes(old):
            return self.definition(old.owner)
        if old and old.owner and old.owner not in self._new.parts:
            return self.definition(old.owner)
        edits = list(self._swap(old, new))
        pending, done = [old] if old else [], {name}
        while pending:
            part = pending.pop()
            reads = part.reads.union(*(each.reads for each in self._old.members(part.name)))
            # Annotations are evaluated too.
            reads |= {node.id for each in part.nodes for node in walk(each) if isinstance(node, ast.Name)}
            for each in sorted({f"{part.owner}{n}" if n[0] == "." else n for n in reads} - done):
                if each in self._old.parts and each not in self._new.parts:
                    done.add(each)
                    pending.append(self._old.parts[each])
                    edits += self._swap(self._old.parts[each], None)
        return tuple(sorted(edits, key=lambda edit: self._old.code.find(edit.text.strip())))

    def _has_lost_attributes(self, method: Part) -> bool:
        """Tells whether a method reads state that its class now keeps under other names."""
        text = self._new.parts[method.owner].text
        stored = set(re.findall(r"self\.(\w+)(?::[^=\n]+)? = ", self._old.parts[method.owner].text))
        return any(f".{name}" in method.reads and not re.search(rf"\.{name}\b", text) for name in stored)

    def _swap(self, old: Part | None, new: Part | None) -> Iterator[Edit]:
        """Yields the edits that put the old part in the place of the new. Either may be missing."""
        if old and old.kind == "import":
            yield self._restored_import(old, new)
        elif old and not new:
            yield self._reinserted(old)
        elif new:
            yield from self._overwritten(new, self._texts_of(old) if old else [])

    def _restored_import(self, old: Part, new: Part | None) -> Edit:
        imports = (each for node in old.nodes for each in imports_in(ast.unparse(node)))
        text = next((f"{line}\n" for name, line in imports if name == old.name), "")
        at = self._starts[new.nodes[-1].end_lineno or 0] if new else self._after_the_opening()
        return Edit(start=at, end=at, text=text)

    def _reinserted(self, old: Part) -> Edit:
        gap = "\n" if old.owner or old.kind == "value" else "\n\n"
        at, body = self._place_for(old), gap.join(self._texts_of(old))
        text = gap + body if at else body + gap
        if at == len(self._new.code) and not self._new.code.endswith("\n"):
            text = "\n" + text
        return Edit(start=at, end=at, text=text)

    def _overwritten(self, new: Part, texts: list[str]) -> Iterator[Edit]:
        """Replaces each statement of a part with a text. One that is removed takes its blank lines along."""
        spans = [(first_line(node), node.end_lineno or 0) for node in new.nodes]
        if len(texts) != len(spans):
            texts = ["\n".join(texts), *("" for _ in spans[1:])]
        for (first, last), text in zip(spans, texts, strict=True):
            while not text and first > 1 and not self._new.lines[first - 2].strip():
                first -= 1
            yield Edit(start=self._starts[first - 1], end=self._starts[last], text=text)

    def _texts_of(self, old: Part) -> list[str]:
        return [self._lines(first_line(node), node.end_lineno or 0) for node in old.nodes]

    def _lines(self, first: int, last: int) -> str:
        return "".join(f"{line}\n" for line in self._old.lines[first - 1 : last])

    def _place_for(self, part: Part) -> int:
        """Gives the offset just after the nearest earlier part that is still there."""
        if part.kind == "program":
            return len(self._new.code)
        earlier = [
            p for p in self._old.members(part.owner) if p.line < part.line and p.name in self._new.parts
        ]
        if earlier:
            kept = self._new.parts[earlier[-1].name]
            return self._starts[max(node.end_lineno or 0 for node in (*kept.nodes, *kept.guards[:1]))]
        if part.owner in self._new.parts:
            return self._starts[self._new.parts[part.owner].nodes[-1].end_lineno or 0]
        imports = [node for node in self._new.tree.body if isinstance(node, ast.Import | ast.ImportFrom)]
        return self._starts[imports[-1].end_lineno or 0] if imports else self._after_the_opening()

    def _after_the_opening(self) -> int:
        """Gives the offset after the comments, docstring and `__future__` imports, which stay first."""
        body = self._new.tree.body
        fixed = [
            n
            for n in body
            if n is notes.docstring(self._new.tree) or getattr(n, "module", "") == "__future__"
        ]
        if fixed:
            return self._starts[fixed[-1].end_lineno or 0]
        return self._starts[first_line(body[0]) - 1] if body else 0

    def loss(self, name: str, loss: Loss, was: str = "") -> tuple[Edit, ...]:
        """Restores a lost comment, docstring or header, and not the code beside it."""
        if not name and loss.what == "comments":
            return tuple(self._comments(loss.lines))
        if loss.what == "docstrings":
            return tuple(self._strings(loss.lines))
        if not name:
            body = self._new.tree.body
            top = self._starts[self._new.code.startswith("#!")]
            is_comment = self._old.lines[loss.lines[0] - 1].lstrip().startswith("#")
            at = top if is_comment or not body else self._starts[first_line(body[0]) - 1]
            return (Edit(start=at, end=at, text=self._lines(loss.lines[0], loss.lines[-1])),)
        said = next(filter(None, map(notes.docstring, self._old.parts[was or name].nodes)), None)
        node = self._new.parts[name].nodes[-1]
        first = getattr(node, "body", [node])[0]
        if (
            loss.what != "docstring"
            or not said
            or first.lineno == node.lineno
            or first.col_offset != said.col_offset
        ):
            return ()
        line = first_line(first)
        while self._new.lines[line - 2].lstrip().startswith("#"):
            line -= 1
        at = self._starts[line - 1]
        return (Edit(start=at, end=at, text=self._lines(said.lineno, said.end_lineno or 0)),)

    def _strings(self, lines: tuple[int, ...]) -> Iterator[Edit]:
        """Puts each lost string back under the statement that it described."""
        now = notes.described(self._new.tree)
        for name, (statement, *strings) in notes.described(self._old.tree).items():
            for string in (each for each in strings if each.lineno in lines):
                under, first = now[name][0], string.lineno
                while first > 1 and not self._old.lines[first - 2].strip():
                    first -= 1
                at = self._starts[under.end_lineno or 0]
                lead = "" if self._new.code[:at].endswith("\n") else "\n"
                if under.col_offset == statement.col_offset == string.col_offset:
                    yield Edit(start=at, end=at, text=lead + self._lines(first, string.end_lineno or 0))

    def _comments(self, lines: tuple[int, ...]) -> Iterator[Edit]:
        """Puts each lost comment back on its line, or above the part that it stood above."""
        for number in lines:
            line, comment = self._old.lines[number - 1], notes.comments(self._old.code)[number]
            code = line.removesuffix(comment).rstrip()
            below = [p for p in self._old.parts.values() if p.line > number and p.name in self._new.parts]
            if code and code in self._new.lines:
                at = self._starts[self._new.lines.index(code)]
                yield Edit(start=at, end=at + len(code), text=line)
            elif not code:
                following = min(below, key=lambda part: part.line, default=None)
                at = (
                    self._starts[first_line(self._new.parts[following.name].nodes[0]) - 1]
                    if following
                    else len(self._new.code)
                )
                yield Edit(start=at, end=at, text=f"{line}\n")
