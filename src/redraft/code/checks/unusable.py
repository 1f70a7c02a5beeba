"""Finds the replies that are not an attempt at the code at all."""

import ast
import re
from collections import Counter

from redraft.brief.request.code.intent import CodeIntent
from redraft.core.protocols import Subject
from redraft.text.python.outline import is_stub
from redraft.text.python.source import FunctionNode, calls_in, dotted, parse

_REFUSAL = (
    r"(?i)\A\W{0,9}(?:(?:i['’]?m|i am) (?:\w+ )?(?:sorry|afraid|unable|not able)"
    r"|sorry\b|as an ai|unfortunately"
    r"|i (?:apologi[sz]e|can['’]?t|cannot|can not|won['’]?t|will not|must decline))"
)
_COMMENT = r"(?:#|//|/\*|--|<!--)"
_ELISION = (
    rf"(?im)^[ \t]*(?:\.\.\.[ \t]*|pass[ \t]+)?{_COMMENT}[ \t.(\[…]*(?:"
    r"(?:the )?(?:rest|remainder) of (?:the |your )?(?:code|file|module|class|function|methods|logic)"
    r"(?:[ \t.)\]…*/]*$|.{0,30}\b(?:unchanged|same|here|as before|omitted|as is))"
    r"|(?:keep |all )?(?:the |your )?(?:other|remaining|existing|previous|original|rest|everything else)\b"
    r".{0,30}(?:unchanged|the same|as before|omitted|goes here|code here|\.\.\.)[ \t.)\]…*/]*$"
    r"|(?:same as (?:before|above)|unchanged|.{0,30}omitted for brevity)[ \t.)\]…*/]*$)"
)
_TO_DO = (
    rf"(?i){_COMMENT}[ \t]*(?:todo:? implement|(?:write |add |put )?your (?:code|solution|implementation)"
    r"|(?:code|implementation|logic) (?:goes )?here|placeholder\b)"
)
_CODE_LINE = (
    r"[=;{}\[\]<>]|\w\(|^\s*(?:def|class|import|from|return|for|while|if)\b.*:$|^\s*import \w|^\s+return\b"
)


def unusable_code(subject: Subject, intent: CodeIntent, *, python: bool) -> str | None:
    """Says why a reply is no attempt at the code, to follow "it is unusable:", or returns None."""
    text, earlier = subject.text, subject.incumbent or subject.draft or ""
    if not text.strip():
        return subject.flaw or "it is empty"
    if subject.own or text == earlier:
        return None
    if _repeats(text) and not _repeats(earlier):
        return "it is stuck repeating itself"
    if subject.flaw:
        return subject.flaw
    tree = parse(text) if python else None
    if not (tree and _does_something(tree)) and (reason := _not_code(subject, tree, python)):
        return reason
    for match in re.finditer(_ELISION, text):
        if match[0].strip() not in earlier and _lost_something(text, earlier, tree):
            return f'it leaves code out ("{match[0].strip()[:60]}")'
    return None if intent.allows_stubs else _left_unwritten(text, tree, earlier, intent)


def _left_unwritten(text: str, tree: ast.Module | None, earlier: str, intent: CodeIntent) -> str | None:
    """Says how the code is only a stub, if it is. The `tree` is None for anything but valid Python."""
    if tree is None:
        empty_body = re.search(rf"{_TO_DO}[^\n]{{0,80}}\s{{0,40}}(?:\}}|\Z)", text)
        return "it is a placeholder" if empty_body and empty_body[0] not in earlier else None
    before = parse(earlier) or ast.Module([], [])
    if name := _placeholder(tree, before, text):
        return f"{name} is a placeholder with no working body"
    return None if intent.allows_less_code else _gutted(tree, before)


def _does_something(tree: ast.Module) -> bool:
    """Tells whether a module holds any real statement.

    Words such as `Sorry` and `Note: none` parse as Python too.
    """
    return any(
        not isinstance(node, ast.Pass | ast.Expr | ast.AnnAssign)
        or calls_in(node)
        or (isinstance(node, ast.AnnAssign) and node.value)
        for node in tree.body
    )


def _not_code(subject: Subject, tree: ast.Module | None, python: bool) -> str | None:
    text = subject.text
    lines = [line for line in text.splitlines() if line.strip()]
    code_lines = sum(bool(re.search(_CODE_LINE, line[:300])) and not _is_sentence(line) for line in lines)
    if re.search(_REFUSAL, text) and code_lines * 2 < len(lines) + 1:
        return "it is a refusal"
    words, advice = (set(re.findall(r"\w+", part.lower())) for part in (text, subject.advice))
    if len(words) >= 5 and len(words & advice) >= 0.8 * len(words) and code_lines * 2 < len(lines):
        return "it repeats the critique"
    if tree is not None:
        return "it holds no code"
    sentences = sum(map(_is_sentence, lines))
    return "it is prose, not code" if not code_lines and (python or sentences * 2 > len(lines)) else None


def _is_sentence(line: str) -> bool:
    return bool(re.match(r"(?:[-*] |\d+\. )?[A-Z][a-z'’]*,?(?: [A-Za-z][a-z'’]*,?){3}", line))


def _repeats(text: str) -> bool:
    """Tells whether a reply is stuck repeating its lines or its functions.

    Rows of data may well be alike, and so may overloads and code quoted in a string.
    """
    lines = [
        line
        for line in map(str.strip, text.splitlines())
        if len(line) > 8 and line[0] not in "[({'\"0123456789"
    ]
    if len(lines) >= 20 and len(set(lines)) <= len(lines) / 8:
        return True
    tree = parse(text)
    if tree is None:
        names = re.findall(r"(?m)^def (\w+)", text)
    else:
        names = [
            node.name for node in tree.body if isinstance(node, FunctionNode) and not node.decorator_list
        ]
    return max(Counter(names).values(), default=0) >= 5


def _functions(tree: ast.Module) -> dict[str, FunctionNode]:
    found = {node.name: node for node in tree.body if isinstance(node, FunctionNode)}
    for owner in tree.body:
        if isinstance(owner, ast.ClassDef) and not any("Protocol" in ast.unparse(b) for b in owner.bases):
            found |= {f"{owner.name}.{n.name}": n for n in owner.body if isinstance(n, FunctionNode)}
    return {
        name: node
        for name, node in found.items()
        if not any(dotted(mark).endswith(("abstractmethod", "overload")) for mark in node.decorator_list)
    }


def _lost_something(text: str, earlier: str, tree: ast.Module | None) -> bool:
    """Tells whether the text lacks code that the earlier version had.

    A comment such as "the rest is unchanged" is harmless above code that is all there.
    """
    before = parse(earlier)
    if tree is None or not before or not before.body:
        return not earlier or len(text) < len(earlier)
    old, new = _functions(before), _functions(tree)
    return _size(tree) < 0.8 * _size(before) or any(
        name not in new or _size(new[name]) < 0.7 * _size(node) for name, node in old.items()
    )


def _placeholder(tree: ast.Module, before: ast.Module, text: str) -> str | None:
    old, new = _functions(before), _functions(tree)
    lines = text.split("\n")
    stubs = []
    for name, node in new.items():
        marked = re.search(_TO_DO, "\n".join(lines[node.lineno - 1 : node.end_lineno]))
        if is_stub(node) or (marked and _is_constant(node)):
            if name in old and not is_stub(old[name]):
                return name
            # An empty method is often a hook, and an empty callback is often meant.
            if name not in old and marked:
                return name
            stubs.append(name)
    return stubs[0] if stubs and len(stubs) == len(new) else None


def _is_constant(node: FunctionNode) -> bool:
    """Tells whether a function's body uses no name at all, as in `return []`."""
    return not any(isinstance(part, ast.Name) for statement in node.body for part in ast.walk(statement))


def _gutted(tree: ast.Module, before: ast.Module) -> str | None:
    old, new = _functions(before), _functions(tree)
    for name, node in new.items():
        takes_input = any(argument.arg != "self" for argument in node.args.args)
        if name in old and takes_input and _is_constant(node) and _size(old[name]) >= 2 * _size(node):
            return f"{name} was gutted: it now ignores its arguments"
    if len(old) >= 4 and len(old.keys() & new.keys()) <= len(old) / 4 and _size(tree) < _size(before) / 5:
        return "most of the code is gone"
    return None


def _size(node: ast.AST) -> int:
    return sum(1 for _ in ast.walk(node))
