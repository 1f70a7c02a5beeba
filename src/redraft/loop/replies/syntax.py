"""Tells what can be known about a piece of code from its text."""

import re

from redraft.text.python.parsing import parse_python
from redraft.text.python.source import UNPARSABLE

# Python's parser needs about a second and 200 MB for each megabyte.
LONGEST_PARSED = 200_000
STOPS = (".", ":", "!", "?", "**")

_ALIASES = (
    ("python", "py", "python3", "python2", "py3", "ipython"),
    ("javascript", "js", "jsx", "mjs", "node"),
    ("typescript", "ts", "tsx"),
    ("bash", "sh", "shell", "zsh"),
    ("c++", "cpp", "cxx", "cc"),
    ("c#", "csharp", "cs"),
    ("rust", "rs"),
    ("go", "golang"),
    ("ruby", "rb"),
    ("kotlin", "kt"),
    ("yaml", "yml"),
    ("powershell", "ps1", "pwsh"),
    ("sql", "mysql", "postgresql", "sqlite", "plsql", "tsql"),
)
_DEFINITION = (
    r"(?m)^(?:(?:export|default|async|pub|public|private|static|final|abstract) ){0,4}"
    r"(?:(?:def|class|function\*?|fn|func|fun|struct|interface|enum|trait) (?:\(.{0,60}?\) )?(\w++)"
    r"|(?:const|let|var) (\w++) = (?:async )?(?:function|\(.{0,100}?\) =>|\w++ =>)"
    r"|(?:[\w:<>\[\]]++[ *&]++){1,3}(\w++)\([^;\n]{0,200}\)\s{0,2}\{)"
)
_IMPORT = r"(?:import |from \S+ import |#include|using |use |package |(?:const|let|var) .{1,80} = require\()"
_PYTHON_START = (
    r"(?:async def|def) \w|class \w+ *[(:]|class [A-Z]\w*$|import [\w.]+(?:$|,| as | *#)"
    r"|from [\w.]+ import |@\w"
    r"""|#!|# |[rf]?(?:\"\"\"|''')|(?:for|while|if|with|try)\b.*:$|[\w.]+\(|assert """
    r"|[A-Za-z_][\w.]*(?:, \w+)*(?:: [\w\[\], |.]+)? ?= ?\S"
)
_KEYWORD = r"(?:async|assert|class|def|del|elif|except|for|from|global|if|import|raise|return|while|with)\b"
_SENTENCE = r"(?:[A-Z][a-z']*[,!]? [A-Za-z`'\"(]|[A-Z][a-z]+[:!.](?:$| [A-Za-z`])|\*\*\w|[-*•] \S|\d+\. |`\w)"


def same_language(label: str, language: str) -> bool:
    """Tells whether a fence's label names this language, by any of its usual names."""
    return label == language or any(label in names and language in names for names in _ALIASES)


def parses(code: str) -> bool:
    """Tells whether the code is valid Python. A text that is too long to try is not."""
    if len(code) > LONGEST_PARSED:
        return False
    try:
        parse_python(dedent(code))
    except UNPARSABLE:
        return False
    return True


def dedent(code: str) -> str:
    """Takes the first line's indent off every line. Lines further left, as in a string, stay as they are."""
    blank_lines = code[: len(code) - len(code.lstrip())].rfind("\n") + 1
    code = code[blank_lines:].rstrip()
    margin = code[: len(code) - len(code.lstrip(" \t"))]
    # One space before the first line alone is left over from a tokenizer.
    if margin == " " and not re.search(r"(?m)^(?:  )*+ \S", code[1:]):
        return code[1:]
    return "\n".join(line.removeprefix(margin) for line in code.split("\n")) if margin else code


def definitions(code: str) -> frozenset[str]:
    """Returns the names of the top-level functions and classes. It goes by a pattern, since the code may not
    parse.
    """
    return frozenset("".join(names) for names in re.findall(_DEFINITION, code))


def assignments(code: str) -> frozenset[str]:
    """Returns the names that the code assigns at its top level."""
    return frozenset(re.findall(r"(?m)^(?:(?:const|let|var) )?(\w++)(?:: [^=\n]{1,80})? ?=(?!=)", code))


def has_imports_only(code: str) -> bool:
    heads = re.findall(r"(?m)^(?!# |//)[^\s)}].*", code)
    return bool(heads) and all(re.match(_IMPORT, line) for line in heads)


def starts_code(line: str, language: str, *, first: bool) -> bool:
    """Tells whether a line of an unfenced reply opens code. `first` says that no code has come before it."""
    line = line.strip()
    if not line:
        return False
    if language == "python":
        return bool(re.match(_PYTHON_START, line[:200]))
    # "- name: web" and "Imports System" open programs; after one, such lines are more likely commentary.
    return not is_sentence(line, language) or (first and not line.endswith(STOPS))


def is_sentence(line: str, language: str) -> bool:
    """Tells whether an unindented line reads as prose."""
    if line.rstrip().endswith((";", "{", "(", ",", "\\")):
        return False
    if re.match(_SENTENCE, line):
        return not re.match(r"\w+:? [\w\[\]]+ = ", line[:200])
    words = re.match(r"[a-z']+,? [a-z']+ [a-z']+\b[^=(\[]*$", line[:200])
    return language == "python" and bool(words) and not re.match(_KEYWORD, line)
