"""The functions that a request asks for by name."""

import ast
import builtins
import re
from dataclasses import dataclass

from redraft.brief.request.code.literals import bracket_end
from redraft.text.python.outline import is_stub
from redraft.text.python.parameters import has_default
from redraft.text.python.source import FunctionNode, parse

_DEF = r"\bdef ([A-Za-z_]\w*) ?(?=\()"
_CUE = r"\b(?:function|implement|write|define|create|complete|signature|called|named)(?: is)?:? {1,3}"
_INLINE = rf"(?:{_CUE}[`*]{{0,3}}|\A\s{{0,9}}`?)([A-Za-z_]\w*)(?=\()"
_NAMED = (
    r"""\bfunction,? (?:called |named |(?=`))[`'"*]{0,2}([A-Za-z_]\w*)\b(?!\.\w)"""
    r"""|\b(?:name|call) (?:it|the function) [`'"]([A-Za-z_]\w*)[`'"]"""
    r"|\b(?:write|implement|create|define) an? (?:python )?function ([a-z]+_\w+)"
)
_USES = r"(?i)\b(?:us(?:e|es|ing)|calls?|like|built-?in|given|takes|accepts|wraps|tests for)\b[\w ]{0,16}$"
_GRAMMAR = {"by", "with", "from", "in", "on", "once", "twice", "when", "after", "before", "as", "the", "at"}
_RESHAPES = (
    r"\brenam|\b(?:add|remove|drop|change|swap|reorder)\b[^.\n]{0,40}\b(?:parameter|argument|signature)"
    r"|\b(?:remove|delete|inline|replace|drop) (?:the )?(?:function|`)"
)


@dataclass(frozen=True)
class Signature:
    name: str
    arguments: ast.arguments | None
    """This is None when the request gives only the name."""
    origin: str

    @property
    def required(self) -> int:
        """Counts the arguments that every call must give."""
        return list(has_default(self.arguments).values()).count(False) if self.arguments else 0


def read_signatures(request: str, *, editing: bool) -> tuple[list[Signature], list[str]]:
    """Returns the signatures that are asked for, and the name of every function that the request declares.

    A function that is pasted whole is material, and so is one that an edit is about to reshape.
    """
    wanted: dict[str, Signature] = {}
    declared = []
    for match in re.finditer(_DEF, request):
        if found := _header(request, match.start(1), match.end()):
            declared.append(found.name)
            if _has_no_body(request, match.start(), bracket_end(request, match.end()) or match.end()):
                wanted[found.name] = found
    for match in re.finditer(_INLINE, request, re.IGNORECASE):
        found = _header(request, match.start(1), match.end())
        formula = re.compile(r"`? ?= ").match(request, bracket_end(request, match.end()) or 0)
        if found and not formula and found.name not in declared and not _is_used(request, match.start()):
            wanted.setdefault(found.name, found)
    for match in re.finditer(_NAMED, request, re.IGNORECASE):
        name = match[1] or match[2] or match[3]
        if name not in declared and not _is_used(request, match.start()) and name not in _GRAMMAR:
            wanted.setdefault(name, Signature(name, None, match[0].strip("`'\"*")))
    names = list(dict.fromkeys([*wanted, *reversed(declared)]))
    if editing and re.search(_RESHAPES, request, re.IGNORECASE):
        return [], names
    return list(wanted.values()), names


def _is_used(request: str, start: int) -> bool:
    """Says whether the words before it speak of calling some other function, not of writing this one."""
    return bool(re.search(_USES, request[max(0, start - 40) : start]))


def _header(request: str, start: int, bracket: int) -> Signature | None:
    """Parses the name at `start` and the parameters at `bracket` as a signature, if they are one."""
    end = bracket_end(request, bracket)
    tree = parse(f"def {request[start:end]}: pass") if end else None
    node = tree.body[0] if tree else None
    if not isinstance(node, FunctionNode):
        return None
    is_def = request.endswith("def ", 0, start)
    opens = not request[:start].strip("` \n")
    # "function(s)" and "O(n)" are not signatures; "sum(xs)" is one only after a word that says so.
    if not is_def and (node.name.lower() in ("function", "o") or (opens and hasattr(builtins, node.name))):
        return None
    header = " ".join(request[start:end].split())
    origin = f"def {header}" if is_def else header
    # In prose, "fib()" names the function and says nothing of its parameters.
    return Signature(node.name, node.args if is_def or ast.unparse(node.args) else None, origin)


def _has_no_body(request: str, start: int, header_end: int) -> bool:
    """Says whether what follows the header is a stub's body, or no code at all."""
    indent = start - request.rfind("\n", 0, start) - 1
    first, *rest = request[header_end : header_end + 8000].split("\n")
    body, in_text = [], False
    for line in rest:
        if not in_text and line.strip() and len(line) - len(line.lstrip()) <= indent:
            break
        in_text ^= (line.count('"""') + line.count("'''")) % 2 == 1
        body.append(line)
    tree = parse("\n".join([f"def f(){first}", *body]))
    return tree is None or not isinstance(tree.body[0], FunctionNode) or is_stub(tree.body[0])
