"""Parses Python source for the checks, and reads which names a piece of it binds, uses and calls."""

import ast
import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from importlib.util import decode_source

from redraft.text.python.parsing import by_newer_python, parse_python, parser, remembered

FunctionNode = ast.FunctionDef | ast.AsyncFunctionDef
Definition = FunctionNode | ast.ClassDef
UNPARSABLE = (SyntaxError, ValueError, RecursionError, MemoryError)

_READS = {"input", "sys.stdin.read", "sys.stdin.readline", "sys.stdin.readlines", "getpass.getpass"}
_SHOWS = {"print", "pprint", "pprint.pprint", "sys.stdout.write", "help", "plt.show", "timeit.timeit"}
_RUNS_TESTS = {"unittest.main", "doctest.testmod", "pytest.main", "testmod"}
_RUNS_PROGRAM = {"sys.exit", "exit", "SystemExit", "asyncio.run"}


def decoded(content: bytes) -> str | None:
    """Decodes a module's bytes as Python itself would, or returns None if it could not."""
    try:
        return decode_source(content)
    except (SyntaxError, UnicodeError, LookupError):
        return None


def syntax_error(code: str) -> SyntaxError | None:
    """Returns why the code does not compile, or None. Parsing alone would accept `return`
    outside a function.
    """
    try:
        with parser():
            compile(code, "<version>", "exec", dont_inherit=True)
    except SyntaxError as own:
        tree, error = by_newer_python(code)
        return error if tree or error else own
    except (ValueError, RecursionError, MemoryError) as error:
        return SyntaxError(str(error) or "the code is nested too deeply")
    return None


@remembered(64)
def parse(code: str) -> ast.Module | None:
    """Returns the syntax tree, which is shared and must not be changed, or None if the code
    does not parse.
    """
    try:
        return parse_python(code)
    except UNPARSABLE:
        return None


def walk(node: ast.AST) -> Iterable[ast.AST]:
    """Does what `ast.walk` does, but remembers the nodes of a definition or a module, since that is slow."""
    return _walked(node) if isinstance(node, Definition | ast.Module) and len(node.body) else ast.walk(node)


@lru_cache(maxsize=2048)
def _walked(node: ast.AST) -> tuple[ast.AST, ...]:
    return tuple(ast.walk(node))


def fingerprint(node: ast.AST) -> tuple[object, ...]:
    """Returns a value that is equal for code which differs only in layout and comments.

    `ast.dump` would do, but it overflows on long sums.
    """
    return tuple(
        (type(part).__name__, *(_field_fingerprint(value) for _, value in ast.iter_fields(part)))
        for part in walk(node)
    )


def _field_fingerprint(value: object) -> object:
    """Returns a node's field as plain values. A child node is None, since the walk reaches it anyway."""
    if isinstance(value, list):
        return tuple(map(_field_fingerprint, value))
    return None if isinstance(value, ast.AST) else _constant_text(value)


def _constant_text(value: object) -> str:
    """Returns a constant's repr. An integer is given in hex, since Python refuses to print a
    very long one.
    """
    return hex(value) if type(value) is int else repr(value)


def dotted(node: ast.expr) -> str:
    """Returns "a.b.c" for such an expression, and nothing for any other."""
    parts = []
    while isinstance(node, ast.Attribute):
        parts.append(node.attr)
        node = node.value
    return ".".join([node.id, *reversed(parts)]) if isinstance(node, ast.Name) else ""


def calls_in(node: ast.AST) -> set[str]:
    """Returns the dotted names of all that a node calls."""
    return {dotted(part.func) for part in walk(node) if isinstance(part, ast.Call)}


def names_bound(node: ast.AST) -> set[str]:
    """Returns the names that a statement binds in the scope that it stands in."""
    names = set()
    for part in _same_scope(node):
        if isinstance(part, Definition):
            names.add(part.name)
        elif isinstance(part, ast.alias):
            names.add((part.asname or part.name).partition(".")[0])
        elif isinstance(part, ast.Name) and isinstance(part.ctx, ast.Store):
            names.add(part.id)
    return names


def names_read(node: ast.AST) -> set[str]:
    """Returns the names that a statement takes from the scope that it stands in."""
    names = [part for part in walk(node) if isinstance(part, ast.Name)]
    read = {name.id for name in names if not isinstance(name.ctx, ast.Store)}
    if not isinstance(node, Definition):
        return read
    local = {name.id for name in names if isinstance(name.ctx, ast.Store)}
    local |= {part.arg for part in walk(node) if isinstance(part, ast.arg)}
    shared = {name for part in walk(node) if isinstance(part, ast.Global) for name in part.names}
    return (read - local) | shared


def _same_scope(node: ast.AST) -> Iterator[ast.AST]:
    """Yields a node and all below it, without entering a definition, a lambda or a comprehension."""
    pending = [node]
    while pending:
        part = pending.pop()
        yield part
        if not isinstance(part, Definition | ast.Lambda | ast.comprehension):
            pending.extend(ast.iter_child_nodes(part))


def reachable(start: Iterable[str], uses: dict[str, set[str]]) -> set[str]:
    """Returns the starting names, and every name that they use directly or through others."""
    seen, pending = set(), list(start)
    while pending:
        if (name := pending.pop()) not in seen:
            seen.add(name)
            pending.extend(uses.get(name, ()))
    return seen


def defined_names(code: str) -> list[str]:
    """Returns the names of the code's top-level functions and classes, even if it does not parse."""
    return re.findall(r"(?m)^(?:async def|def|class) +(\w+)", code)


def is_script(tree: ast.Module) -> bool:
    """Tells whether a module defines no function or class that a caller could use."""
    return not any(
        isinstance(node, Definition) or isinstance(getattr(node, "value", None), ast.Lambda)
        for node in tree.body
    )


@remembered(64)
def runnable(code: str) -> str:
    """Returns the code with its demo statements blanked, so that importing it only defines things.

    Line numbers are kept. Set-up that the definitions need is kept, and so is all of a plain script.
    """
    tree = parse(code)
    if tree is None or is_script(tree):
        return code
    demo = _Demo(tree).statements()
    if not demo:
        return code
    # Offsets count bytes, and only these line ends count as such for the parser.
    lines = code.encode(errors="surrogatepass").splitlines(keepends=True)
    for node in reversed(demo):
        first, last = node.lineno - 1, (node.end_lineno or node.lineno) - 1
        before, after = lines[first][: node.col_offset], lines[last][node.end_col_offset :]
        shares_line = before.strip() or after.lstrip().startswith(b";")
        filler = b"(" + b"\n" * (last - first) + b")" if shares_line else b"\n" * (last - first)
        lines[first : last + 1] = [before + filler + after] + [b""] * (last - first)
    return b"".join(lines).decode(errors="surrogatepass")


class _Demo:
    """Tells a module's demo statements from its set-up."""

    def __init__(self, tree: ast.Module) -> None:
        self._defined = {node.name: node for node in tree.body if isinstance(node, Definition)}
        self._uses = {name: names_read(node) for name, node in self._defined.items()}
        self._loose = [node for node in tree.body if not _declares(node)]
        self._needed = set().union(*self._uses.values(), self._defined)
        for node in reversed(self._loose):
            if names_bound(node) & self._needed:
                self._needed |= names_read(node)

    def statements(self) -> list[ast.stmt]:
        """Returns the top-level statements that only show the code off, with those that only serve them."""
        demo: set[ast.stmt] = set()
        missing: set[str] = set()
        for node in self._loose:
            if self._shows_off(node) or (names_read(node) - names_bound(node)) & missing:
                demo.add(node)
                missing |= names_bound(node) - self._defined.keys()
            else:
                missing -= names_bound(node)
        shown: set[str] = set()
        kept: set[str] = set()
        for node in reversed(self._loose):
            if node not in demo and self._only_feeds(node, shown - kept):
                demo.add(node)
            (shown if node in demo else kept).update(names_read(node))
        return [node for node in self._loose if node in demo]

    def _shows_off(self, node: ast.stmt) -> bool:
        """Tells whether a top-level statement prints, reads input, tests, or calls a function for nothing."""
        own = calls_in(node)
        if isinstance(node, ast.Assert) or own & _READS or "sys.stdin" in _attributes(node):
            return True
        if names_bound(node) & self._needed or self._fills_needed(node):
            return False
        if own & (_SHOWS | _RUNS_TESTS) or any(isinstance(part, ast.Assert) for part in walk(node)):
            return True
        called = [self._defined[name] for name in reachable(own, self._uses) if name in self._defined]
        functions = [function for function in called if isinstance(function, FunctionNode)]
        if "sys.argv" in _attributes(node) or any(calls_in(function) & _READS for function in functions):
            return not any(name.isupper() for name in names_bound(node))
        return _discards_result(node, self._defined) and not any(map(self._sets_up, called))

    def _fills_needed(self, node: ast.stmt) -> bool:
        """Tells whether a statement stores into an object that the module's definitions need."""
        return any(
            isinstance(part, ast.Subscript | ast.Attribute)
            and isinstance(part.ctx, ast.Store)
            and dotted(part.value) in self._needed
            for part in walk(node)
        )

    def _sets_up(self, definition: Definition) -> bool:
        """Tells whether calling this definition may be meant to change the module's state."""
        if definition.name == "main" or definition.name.startswith("test"):
            return False
        state = {name for node in self._loose for name in names_bound(node)}
        returns = any(isinstance(part, ast.Return) and part.value for part in walk(definition))
        assigns = any(isinstance(part, ast.Global) for part in walk(definition))
        return assigns or (not returns and bool(self._uses[definition.name] & state))

    def _only_feeds(self, node: ast.stmt, shown: set[str]) -> bool:
        """Tells whether a statement computes a value that only the demo looks at, as in `result
        = fib(100)`.
        """
        bound = names_bound(node)
        exported = bound & self._needed or any(name.isupper() for name in bound)
        return bool(bound & shown) and not exported and bool(calls_in(node))


def _attributes(node: ast.AST) -> set[str]:
    """Returns the dotted name of every attribute that a node uses."""
    return {dotted(part) for part in walk(node) if isinstance(part, ast.Attribute)}


def _declares(node: ast.stmt) -> bool:
    """Tells whether a statement imports or defines something, or cannot run on import in any case."""
    if is_main_guard(node):
        return True
    return any(isinstance(part, Definition | ast.alias) for part in _same_scope(node))


def _discards_result(node: ast.stmt, defined: dict[str, Definition]) -> bool:
    """Tells whether a statement is a bare call of the module's own function, such as `main()`
    or `fib(10)`.
    """
    call = node.value if isinstance(node, ast.Expr) else node.exc if isinstance(node, ast.Raise) else None
    while isinstance(call, ast.Call) and dotted(call.func) in _RUNS_PROGRAM and call.args:
        call = call.args[0]
    return isinstance(call, ast.Call) and isinstance(defined.get(dotted(call.func)), FunctionNode)


def is_main_guard(node: ast.stmt) -> bool:
    """Tells whether a statement is the block under `if __name__ == "__main__":`."""
    return isinstance(node, ast.If) and "__name__" in names_read(node.test)
