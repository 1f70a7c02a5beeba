"""Whether an edit broke a file's syntax.

No parser knows every dialect, so the file as it was is the control: only what is new in the edit counts.
"""

import json
import re
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import PurePath
from typing import TYPE_CHECKING

from redraft.text.suffixes import language_of_file

if TYPE_CHECKING:
    from ast_grep_py import SgNode

# The tree-sitter grammars in ast-grep, by language or, where that is not enough, by suffix.
_GRAMMARS = {
    **{name: name for name in ("javascript", "typescript", "rust", "go", "java", "kotlin", "swift", "scala")},
    **{name: name for name in ("c", "cpp", "csharp", "ruby", "php", "lua", "haskell", "bash", "css", "dart")},
    "elixir": "elixir",
    "terraform": "hcl",
    "html": "html",
    "vue": "html",
    "svelte": "html",
    ".tsx": "tsx",
    ".h": "cpp",
    ".htm": "html",
    ".less": "css",
    ".hcl": "hcl",
    ".kts": "kotlin",
    ".json": "json",
    ".jsonc": "json",
    ".json5": "javascript",
}
# These names stand for many formats, so only an earlier text shows that the parser is the right one.
_NEED_A_CONTROL = (".sql", ".ini", ".cfg", ".csv", ".tsv")
_MACRO = re.compile(r"^[ \t]*#[ \t]*(?:if|el|define).*|\b[A-Z_][A-Z0-9_]{2,}\b|\b__\w+", re.MULTILINE)
_BRACKETS = ("()", "[]", "{}")
_SQL_DIALECTS = ("postgres", "mysql", "sqlite", "tsql", "bigquery", "snowflake", "oracle", "duckdb", "spark")
_MOST_QUOTED = 80


class _ParseError(Exception):
    """A strict parser refused the text. The message says where and why."""


def broken_syntax(name: str, before: str, after: str) -> str | None:
    """Says where `after` no longer parses as a file of that name. `before` is empty for a new file."""
    suffix, language = PurePath(name).suffix.lower(), language_of_file(name) or ""
    if before == after:
        return None
    strict = _STRICT.get(suffix) or _STRICT.get(language)
    has_control = bool(before.strip())
    if strict and not has_control and suffix in _NEED_A_CONTROL:
        return None
    if strict and not (has_control and _fault(strict, before)):
        return _fault(strict, after)
    grammar = _GRAMMARS.get(suffix) or _GRAMMARS.get(language)
    return _by_grammar(grammar, before, after) if grammar else None


def _fault(parse: Callable[[str], None], text: str) -> str | None:
    """Runs a strict parser on a text, and returns what it objects to, if anything."""
    try:
        parse(text)
    except _ParseError as fault:
        return " ".join(str(fault).split())[:200]
    except RecursionError:
        return "it is nested too deeply"
    return None


def _python(text: str) -> None:
    from redraft.text.python.source import syntax_error

    if error := syntax_error(text):
        raise _ParseError(f"line {error.lineno}: {error.msg}")


def _json(text: str, first_line: int = 1) -> None:
    try:
        json.loads(text, parse_int=str)
    except json.JSONDecodeError as error:
        raise _ParseError(f"line {first_line + error.lineno - 1}: {error.msg}") from None


def _json_lines(text: str) -> None:
    for number, line in enumerate(text.split("\n"), 1):
        if line.strip():
            _json(line, number)


def _toml(text: str) -> None:
    import tomllib

    try:
        tomllib.loads(text)
    except ValueError as error:
        raise _ParseError(error) from None


def _yaml(text: str) -> None:
    import yaml

    try:
        # Composing builds no objects, so a file's own tags are neither run nor refused.
        list(yaml.compose_all(text, yaml.SafeLoader))
    except yaml.MarkedYAMLError as error:
        place = f"line {error.problem_mark.line + 1}: " if error.problem_mark else ""
        raise _ParseError(f"{place}{error.problem}") from None
    except yaml.YAMLError as error:
        raise _ParseError(error) from None


def _xml(text: str) -> None:
    from xml.parsers import expat

    try:
        expat.ParserCreate().Parse(text, True)
    except (expat.ExpatError, ValueError) as error:
        raise _ParseError(error) from None


def _ini(text: str) -> None:
    import configparser

    try:
        configparser.RawConfigParser(strict=False).read_string(text, "the file")
    except configparser.Error as error:
        raise _ParseError(error) from None


def _table(delimiter: str) -> Callable[[str], None]:
    """Makes a parser of CSV with this delimiter, which objects to rows of unequal width."""

    def parse(text: str) -> None:
        import csv
        import io

        rows = csv.reader(io.StringIO(text), delimiter=delimiter, strict=True)
        try:
            width = len(next(rows, []))
            for row in rows:
                if row and len(row) != width:
                    raise _ParseError(
                        f"line {rows.line_num} has {len(row)} fields, and the first has {width}"
                    )
        except csv.Error as error:
            raise _ParseError(f"line {rows.line_num}: {error}") from None

    return parse


def _sql(text: str) -> None:
    """Raises a fault if no dialect of SQL accepts the text, since nothing says which database it is for."""
    import logging

    import sqlglot

    if "{{" in text or "{%" in text:
        return  # A template, as in dbt, is SQL only once it has been filled in.
    # It warns on stderr of each statement that it reads only loosely.
    logging.getLogger("sqlglot").setLevel(logging.ERROR)
    faults = []
    for dialect in _SQL_DIALECTS:
        try:
            sqlglot.parse(text, read=dialect)
        except sqlglot.errors.ParseError as error:
            first = error.errors[0] if error.errors else {}
            faults.append(f"line {first.get('line', '?')}, near {first.get('highlight', '')!r}")
        except sqlglot.errors.SqlglotError:
            faults.append("a quotation or a comment is not closed")
        else:
            return
    raise _ParseError(faults[0])


_STRICT: dict[str, Callable[[str], None]] = {
    "python": _python,
    "sql": _sql,
    "toml": _toml,
    "yaml": _yaml,
    **dict.fromkeys(("json", ".ipynb", ".geojson", ".webmanifest"), _json),
    **dict.fromkeys((".jsonl", ".ndjson"), _json_lines),
    **dict.fromkeys(("xml", ".svg", ".xsd", ".xsl", ".plist", ".csproj", ".xaml", ".resx"), _xml),
    **dict.fromkeys((".ini", ".cfg"), _ini),
    ".csv": _table(","),
    ".tsv": _table("\t"),
}


def _by_grammar(grammar: str, before: str, after: str) -> str | None:
    """Says what a tree-sitter grammar finds wrong with the new text that was not wrong with the old."""
    from ast_grep_py import SgRoot

    old, new = SgRoot(before, grammar).root(), SgRoot(after, grammar).root()
    if grammar == "html":
        # Browsers forgive any markup, but not the scripts in it.
        return _in_scripts(old, new)
    errors = _errors(new)
    if not errors:
        return None
    if _errors(old) or _may_misread(grammar, before, after):
        # Only a count of brackets can be trusted.
        was, now = _unmatched(old), _unmatched(new)
        pair = next((pair for pair in _BRACKETS if abs(now[pair]) > abs(was[pair])), None)
        return pair and f"its {pair[0]} and {pair[1]} no longer pair up"
    first = min(errors, key=lambda node: node.range().start.index)
    number = first.range().start.line
    if not first.text():
        return f"line {number + 1}: {first.kind()} is missing"
    line = after.split("\n")[number].strip()
    return f"from line {number + 1}: {line[:_MOST_QUOTED]}"


def _may_misread(grammar: str, before: str, after: str) -> bool:
    """Says whether the new text may be sound and still beyond the grammar."""
    if grammar in ("c", "cpp"):
        # No preprocessor runs, and a macro can stand for any tokens.
        return not before.strip() or bool(Counter(_MACRO.findall(after)) - Counter(_MACRO.findall(before)))
    # A style sheet may hold any newer or preprocessed syntax, and a browser skips what it does not know.
    return grammar == "css" or (grammar == "bash" and not before.strip())


def _errors(root: "SgNode") -> list["SgNode"]:
    """Lists what the parser skipped, and the tokens that it had to make up, which have no text."""
    empty = root.find_all(regex="^$")
    made_up = [node for node in empty if not node.is_named() or node.kind().endswith("identifier")]
    whole = [root] if root.kind() == "ERROR" else []
    return [*whole, *root.find_all(kind="ERROR"), *made_up]


def _unmatched(root: "SgNode") -> dict[str, int]:
    """Counts the opening brackets of each kind less the closing ones, outside strings and comments."""
    tokens = root.find_all(regex=r"^[$#@]?[(\[{]$|^[)\]}]$")
    count = Counter(node.text()[-1] for node in tokens if not node.is_named())
    return {pair: count[pair[0]] - count[pair[1]] for pair in _BRACKETS}


def _in_scripts(old: "SgNode", new: "SgNode") -> str | None:
    """Says what is newly wrong with the syntax of the scripts in a page, if anything."""
    was, now = dict(_scripts(old)), dict(_scripts(new))
    faults = (_by_grammar(grammar, was[grammar], now[grammar]) for grammar in now)
    return next(filter(None, faults), None)


def _scripts(page: "SgNode") -> Iterator[tuple[str, str]]:
    """Yields the page's code for each grammar, with every line where it is in the page."""
    code = {"javascript": "", "typescript": "", "tsx": ""}
    for script in page.find_all(kind="script_element"):
        tag, body = script.find(kind="start_tag"), script.find(kind="raw_text")
        if tag and body and (grammar := _grammar_of_script(tag)):
            gap = body.range().start.line - code[grammar].count("\n")
            code[grammar] += "\n" * max(gap, 1 if code[grammar] else 0) + body.text()
    return iter(code.items())


def _grammar_of_script(tag: "SgNode") -> str | None:
    """Chooses the grammar for a <script> tag, or None if it holds data such as an import map."""
    attributes = {}
    for attribute in tag.find_all(kind="attribute"):
        name, _, value = attribute.text().lower().partition("=")
        attributes[name.strip()] = value.strip(" \"'")
    if attributes.get("type", "") not in ("", "module", "text/javascript", "application/javascript"):
        return None
    by_lang = {"js": "javascript", "jsx": "javascript", "ts": "typescript", "tsx": "tsx"}
    return by_lang.get(attributes.get("lang", "js"))
