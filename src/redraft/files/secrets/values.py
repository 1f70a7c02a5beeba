"""Which values in a project are secret. This is the second half of the policy in `policy`.

A value is secret for its shape, as a token is, for the name that it is set under, or for its file's name.
"""

import ast
import json
import re
import tomllib
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from redraft.core.errors import UsageError
from redraft.files.names import is_test
from redraft.files.reading.encoding import decode
from redraft.files.secrets.policy import (
    credentials_in,
    is_named_for_secrets,
    is_named_private,
    is_placeholder,
    may_be_private,
)
from redraft.text.document.vocabulary import bare_words
from redraft.text.python.source import parse
from redraft.text.suffixes import is_program

# A file with more tokens than this is data, such as a lock file, and its tokens are ids and hashes.
_MOST_TOKENS = 60

_SECRET_WORD = (
    r"(?:secret|key|apikey|token|pass|password|passwd|passphrase|pwd|pw|pin|credential|auth|salt)s?"
)
_RUN = re.compile(r"(?<![\w+/-])[A-Za-z0-9][\w+/-]{11,}={0,2}", re.ASCII)
_ISSUED = re.compile(r"(?:[srp]k[-_]|gh[opsur]_|github_pat_|glpat-|xox[a-z]-|whsec_|hf_|AKIA|ASIA|AIza|eyJ)")
_UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE)
_URL = re.compile(r"[a-z][a-z0-9+]{1,30}://[^\s\"'<>]+", re.IGNORECASE)
_SETTING = re.compile(r"""(?<![\w.-])([\w.-]{1,80})["']?\]?[ \t]*(?:=>|:=|[:=])[ \t]*""")
_PASTED_KEY = re.compile(
    r"""(?i)\b(\w{0,30}(?:key|secret|token|password))["']?(?:: \w+)? *[:=] *["']?([\w+/=-]{16,})(?![\w(.])"""
)
_DEFINITION = re.compile(rb"(?m)^[ \t]*(export |default |pub |async )*(def|class|function|func|fn) |\) *=>")
_QUOTED = re.compile(r""""((?:[^"\\]|\\.)*)"|'([^']*)'""")


class SecretValue(NamedTuple):
    value: str
    name: str
    is_token: bool
    """A value that is no token by its shape is ordinary after all if the project's committed code has it."""


def pasted_keys_in(content: bytes) -> Iterator[SecretValue]:
    """Finds the tokens that a file of code sets under a name such as `api_key`."""
    for name, value in _PASTED_KEY.findall(content.decode(errors="replace")):
        if is_token(value):
            yield SecretValue(value, name, True)


def is_private(path: str, content: bytes) -> bool:
    """Says whether an untracked file is one that git should have been told to ignore.

    A module with functions, such as a new `passwords.py`, is code to review whatever its name.
    """
    if is_test(path) or (is_program(path) and _DEFINITION.search(content)):
        return False
    return is_named_private(path) or any(secrets_in(path, content, is_code=is_program(path)))


def secrets_in(path: str, content: bytes, *, is_code: bool = False) -> Iterator[SecretValue]:
    """Finds the secret values in one file.

    `is_code` says that the file is the project's own, and is only named like a file of secrets.
    """
    try:
        text = decode(content, "settings")[0].removeprefix("\ufeff")
    except UsageError:
        return
    file = path.rpartition("/")[2]
    all_are_secret = not is_code and _holds_only_secrets(path, text)
    tokens = []
    for name, value in _values(path, text):
        value = value.strip()
        label = name if name.isidentifier() and len(name) <= 40 and not is_token(name) else file
        is_named = _is_set_as_secret(name, value) or (all_are_secret and not value.isdigit())
        if is_named and not _is_harmless(value, is_code=is_code):
            yield SecretValue(value, label, is_token(value))
        for url in _URL.findall(value):
            yield from (SecretValue(each, label, is_token(each)) for each in credentials_in(url))
        tokens += [SecretValue(token, label, True) for token in _tokens(value)]
    if may_be_private(path):
        # A key that was commented out is still a key.
        yield from (*tokens, *(SecretValue(token, file, True) for token in _tokens(text)))
    elif len(tokens) <= _MOST_TOKENS:
        yield from tokens


def _holds_only_secrets(path: str, text: str) -> bool:
    """Says whether a file's name and form show that every value in it is secret.

    A .env holds ordinary settings too. `token.txt` is a secret if it is one line, and no list of words.
    """
    if ".env" in path:
        return False
    is_one_line = len(text.strip().splitlines()) == 1 and not is_program(path)
    return is_named_for_secrets(path) or (is_one_line and may_be_private(path) and not is_named_private(path))


def _is_harmless(value: str, *, is_code: bool) -> bool:
    """Says whether a value is no secret after all, though the name that it is set under suggests one.

    An address is no secret, though parts of it can be. Nor is a name such as TOKEN_KEY = "auth_token".
    """
    if is_placeholder(value) or _URL.fullmatch(value):
        return True
    is_path = re.match(r"\.{0,2}/[\w.-]+/", value)
    is_wording = is_code and re.fullmatch(r"[A-Za-z_.-]+|.*\s.*", value)
    return bool(is_path or is_wording) and not is_token(value)


def is_token(text: str) -> bool:
    """Says whether a text looks drawn at random, unlike a word, a path, a date or the name of a model."""
    if len(text) < 12 or not text.isascii() or any(map(str.isspace, text)):
        return False
    return bool(_ISSUED.match(text)) or any(map(_is_random, re.findall(r"[A-Za-z0-9]{8,}", text)))


def _is_random(run: str) -> bool:
    """Says whether letters, digits and capitals alternate in a run more often than in a name."""
    turns = len(re.findall(r"[0-9][A-Za-z]|[A-Za-z](?=[0-9])", run))
    capitals = len(re.findall(r"[a-z][A-Z]", run))
    return turns >= 3 or (len(run) >= 16 and (turns >= 1 or capitals > len(run) / 5))


def _tokens(text: str) -> Iterator[str]:
    """Yields the stretches of a text that look drawn at random, apart from UUIDs."""
    for run in _RUN.findall(_UUID.sub(" ", text)):
        parts = run.split("/")
        # A path or an address keeps its words, and base64 its slashes.
        is_path = any(part.isalpha() and part.islower() and len(part) > 2 for part in parts)
        yield from filter(is_token, parts if is_path else [run])


def _is_set_as_secret(name: str, value: str) -> bool:
    """Says whether a value is set under a name, such as DB_PASSWORD, that makes it a secret."""
    words = re.sub(r"(?<=[a-z])(?=[A-Z])|[\W\d]", "_", name).lower().strip("_")
    if value.isdigit():
        return words.endswith(("password", "passwd", "pass", "pin", "secret", "key"))
    if re.search(rf"(?:^|_){_SECRET_WORD}$|(?:password|secret|token)$", words):
        return True
    # In PASSWORD_PROD the value is secret, and in TOKEN_HEADER it is not.
    return bool(re.search(rf"(?:^|_){_SECRET_WORD}_", words) and re.search(r"[\d!#$%&*@]", value))


def _values(path: str, text: str) -> Iterator[tuple[str, str]]:
    """Gives each value in a file, with the name that it is set under."""
    if path.endswith(".py") and (module := parse(text)):
        return _in_python(module)
    with suppress(ValueError, RecursionError):
        if path.endswith((".json", ".toml")):
            return iter(
                list(_in_data(json.loads(text) if path.endswith(".json") else tomllib.loads(text), ""))
            )
    return _in_lines(text)


def _in_data(data: object, name: str) -> Iterator[tuple[str, str]]:
    """Yields each text or whole number in parsed JSON or TOML, with the name that it is set under."""
    if isinstance(data, dict):
        for key, value in data.items():
            yield from _in_data(value, _nearest(name, key))
    elif isinstance(data, list):
        for value in data:
            yield from _in_data(value, name)
    elif isinstance(data, str | int):
        yield name, str(data)


def _in_python(module: ast.Module) -> Iterator[tuple[str, str]]:
    """Yields each constant of a Python module, with the name that it is set under."""
    pending: list[tuple[ast.AST | None, str]] = [(module, "")]
    for node, name in pending:
        match node:
            case ast.Constant(str() | int() as value) if name:
                yield name, str(value)
            case ast.Constant(bytes() as value):
                yield name, value.decode("latin-1")
            case ast.Assign([target, *_], given) | ast.AnnAssign(target, value=given):
                pending.append((given, "".join(bare_words(ast.unparse(target))[-1:])))
            case ast.keyword(str() as key, given):
                pending.append((given, _nearest(name, key)))
            case ast.Dict(keys, values):
                names = (_nearest(name, str(getattr(key, "value", ""))) for key in keys)
                pending += zip(values, names, strict=True)
            case ast.Call(args=[ast.Constant(str() as key), *rest]) if re.fullmatch(r"[A-Z]+(_[A-Z]+)*", key):
                # As in os.environ.get("API_KEY", "..."), the first argument is a name.
                pending += [(each, _nearest(name, key)) for each in (*rest, *node.keywords)]
            case ast.Subscript() | None:
                pass
            case _:
                pending += [(child, name) for child in ast.iter_child_nodes(node)]


def _in_lines(text: str) -> Iterator[tuple[str, str]]:
    """Reads .env, INI, YAML, JavaScript and the like. A line with no name goes on with the last one."""
    name = ""
    for line in map(str.strip, text.splitlines()):
        if line.startswith(("#", ";", "//", "[", "-----")):
            continue
        settings = [] if _URL.match(line) else list(_SETTING.finditer(line))
        if not settings or re.fullmatch(r"[A-Za-z0-9+/]*[a-z][A-Za-z0-9+/]*==?", line):
            yield name, line.removeprefix("- ").strip("\"',")
            continue
        if not line[settings[0].end() :]:
            name = settings[0][1]
            continue
        name = ""
        for setting in settings:
            rest = line[setting.end() :]
            if quoted := _QUOTED.match(rest):
                yield (
                    _nearest(settings[0][1], setting[1]),
                    quoted[2] if quoted[1] is None else _unescaped(quoted[1]),
                )
            elif setting is settings[0]:
                yield setting[1], re.split(r"\s[#;]", rest)[0]


def _unescaped(text: str) -> str:
    try:
        return str(json.loads(f'"{text}"'))
    except ValueError:
        return text


def _nearest(outer: str, inner: str) -> str:
    """Chooses which of two nested names describes a value.

    Each value in API_KEYS = {"stripe": ...} is a key. In AUTH = {"user": ...} the inner name decides.
    """
    holds_keys = outer.lower().endswith(("keys", "secrets", "tokens", "passwords")) or inner in (
        "default",
        "value",
        "",
    )
    return outer if holds_keys and outer else inner
