"""A source file in pieces that can be shown apart: definitions in Python, and blocks in anything else."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import pairwise

from redraft.text.document.vocabulary import bare_words
from redraft.text.python.source import Definition, FunctionNode, names_bound, parse

_LONGEST_DEFINITION, _LONGEST_BLOCK = 200, 60
_DECLARED = re.compile(
    r"\b(?:function\*?|class|def|fn|func|fun|sub|struct|enum|interface|trait|impl|type|const|let|var) +"
    r"(?:\([^()]*\) *)?(\w+)|(\w+) *(?:[=:] *(?:async *)?(?:function *)?)?\("
)
_COMMENT = ("#", "//", "/*", "*", "--", "@")


@dataclass(frozen=True)
class SourcePiece:
    """This is a stretch of a source file that can be shown by itself."""

    path: str
    start: int
    """This is its first line, counted from 0. It runs up to the next piece."""
    text: str = ""
    names: frozenset[str] = frozenset()
    signature: str = ""
    """This is how an outline lists it, if at all."""
    owner: int | None = None
    """This is where the piece starts that opens its class."""
    is_import: bool = False
    whole: bool = True
    """It is plain without a mark that lines around it are left out."""

    @property
    def end(self) -> int:
        return self.start + self.text.count("\n") + 1

    @cached_property
    def words(self) -> frozenset[str]:
        return frozenset(bare_words(self.text))


@lru_cache(maxsize=2_048)
def pieces_of(path: str, text: str, python: bool) -> tuple[SourcePiece, ...]:
    """Cuts a file into pieces: at each statement and method if it is Python, and otherwise at blank lines."""
    lines, tree = text.split("\n"), parse(text) if python else None
    cuts = _statements(path, tree.body, lines, 0, None) if tree and tree.body else _blocks(path, lines, 0)
    return tuple(_filled(list(cuts), lines, len(lines), _LONGEST_DEFINITION if tree else _LONGEST_BLOCK))


def _filled(cuts: list[SourcePiece], lines: list[str], last: int, longest: int) -> Iterator[SourcePiece]:
    """Gives each cut its text, up to the next cut, and cuts again any that is over `longest` lines."""
    for cut, end in zip(cuts, [*(each.start for each in cuts[1:]), last], strict=True):
        if end - cut.start <= longest:
            if end > cut.start:
                yield replace(cut, text="\n".join(lines[cut.start : end]))
            continue
        inner = list(_blocks(cut.path, lines[cut.start : end], cut.start, nested=True))
        if len(inner) == 1:
            inner = [
                replace(inner[0], start=at, signature="") for at in range(cut.start, end, _LONGEST_BLOCK)
            ]
        shared = cut.names if cut.whole else frozenset()
        inner = [
            replace(cut, whole=False),
            *(replace(p, names=p.names | shared, owner=cut.start) for p in inner[1:]),
        ]
        yield from _filled(inner, lines, end, _LONGEST_BLOCK)


def _statements(
    path: str, body: list[ast.stmt], lines: list[str], start: int, owner: tuple[int, str] | None
) -> Iterator[SourcePiece]:
    """Yields a piece without text for each statement of a module or class, and for each class's members."""
    for node in body:
        signature = f"{owner[1]}." if owner else ""
        if isinstance(node, FunctionNode):
            signature += f"{node.name}({ast.unparse(node.args)[:100]})"
        elif isinstance(node, ast.ClassDef):
            signature += node.name
        else:
            constants = sorted(name for name in names_bound(node) if name.isupper())
            signature = signature + constants[0] if constants and isinstance(node, ast.Assign) else ""
        is_import = isinstance(node, ast.Import | ast.ImportFrom)
        yield SourcePiece(
            path, start, "", frozenset(names_bound(node)), signature, owner and owner[0], is_import
        )
        if isinstance(node, ast.ClassDef) and any(isinstance(each, Definition) for each in node.body):
            yield from _statements(path, node.body, lines, _end_of_header(node, lines), (start, signature))
        start = node.end_lineno or node.lineno


def _end_of_header(node: ast.stmt, lines: list[str]) -> int:
    """Returns the number of the line on which a class's header ends with its colon."""
    ends = (row + 1 for row in range(node.lineno - 1, len(lines)) if re.search(r":\s*(?:#.*)?$", lines[row]))
    return next(ends, node.lineno)


def _blocks(path: str, lines: list[str], offset: int, *, nested: bool = False) -> Iterator[SourcePiece]:
    """Cuts lines into pieces where one at the outermost level follows a blank line, or the end of a block."""
    opens = {
        row: len(line) - len(line.lstrip())
        for row, (before, line) in enumerate(pairwise(lines), 1)
        if before.strip() in ("", "}", "};", "end") and line.strip()[:1] not in ("", "}", ")", "]")
        if line.strip() != "end" and not (nested and not "".join(lines[:row]).strip())
    }
    level = min(opens.values(), default=0) if nested else 0
    for start, end in pairwise([0, *(row for row, depth in opens.items() if depth == level), len(lines)]):
        head = next(
            (s for line in lines[start:end] if (s := line.strip()) and not s.startswith(_COMMENT)), ""
        )
        declared = _DECLARED.search(head[:200])
        names = frozenset(filter(None, declared.groups())) if declared else frozenset()
        is_import = bool(re.match(r"(?:import|use|using|package|from) |.{0,80}\brequire\(", head))
        signature = head[:100].rstrip("{ ") if names and not is_import else ""
        yield SourcePiece(path, offset + start, "", names, signature, None, is_import, whole=False)
