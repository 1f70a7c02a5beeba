"""The one policy on what is secret.

- A file of credentials, such as `.env`, is never copied, shown or sent.
- A private file is one that git ignores, or an untracked one that is named like `secrets.py`. It is lent to
  the code, and never shown or sent.
- The secret values in both kinds are masked in all that leaves: see `secret_values` and `masking`.
"""

import re
from base64 import b64encode
from collections.abc import Iterator
from urllib.parse import unquote

from redraft.files.names import is_test
from redraft.languages.suffixes import is_program

_CREDENTIALS = re.compile(
    r"\.env(rc|[._-](?!(.*\.)?(example|sample|template|dist|test)$).*)?|.*\.(env|tfstate|tfvars|kdbx)"
    r"|\.(npm|pypi|net)rc|\.(git-credentials|pgpass|htpasswd)|id_(rsa|dsa|ecdsa|ed25519)"
    r"|(.*[._-])?(credentials?|secrets?|service.?account)\.(json|toml|ya?ml|ini|txt)|client_secret.*\.json",
    re.IGNORECASE,
)
_CREDENTIAL_FOLDERS = {".ssh", ".aws", ".gnupg", ".kube", ".secrets"}
_KEY_SUFFIXES = (".pem", ".key", ".p12", ".pfx", ".jks")
_NAMED_FOR_SECRETS = re.compile(
    r"(?<![a-z])(secrets?|credentials?|creds|passw(or)?ds?|(api|private|access)[._-]?keys?)(?![a-z])"
    r"|^\.?(\w+[_-])?(keys?|token)(\.\w+)?$",
    re.IGNORECASE,
)
_NAMED_LOCAL = re.compile(
    r"local[._-](settings|config)|(settings|config)[._/-]local\b|\.local\.\w+$", re.IGNORECASE
)
_DEFINITION = re.compile(rb"(?m)^\s*(export |pub |async )*(def|class|function|func|fn) |=>")
# Words like these stand in for a key, in examples and for servers that need none. They are no secret.
_PLACEHOLDER = re.compile(
    r"[a-z]{0,7}|[0-9]{0,7}|anything|whatever|password|required|placeholder|localhost|lm-?studio"
    r"|llama[.-]?cpp|api[-_]?key|not?[-_](?:key|needed|used|required)"
    r"|change[-_]?me|(?:sk-)?(?:[x.*]+|your[-_][a-z_-]+)",
    re.IGNORECASE,
)
_USER_INFO = re.compile(r"(?:[a-z0-9+]+://)?([^/?#]*)@", re.IGNORECASE)
_SECRET_PARAMETER = re.compile(r"key|token|secret|sig|pass|auth|code", re.IGNORECASE)


def is_secret(path: str) -> bool:
    """Says whether a path is a file of credentials. A key among the tests is taken for a fixture."""
    # Every file of every snapshot comes here, and making a Path of each would take most of the time.
    parts = path.split("/")
    if _CREDENTIALS.fullmatch(parts[-1]) or _CREDENTIAL_FOLDERS.intersection(parts):
        return True
    return parts[-1].lower().endswith(_KEY_SUFFIXES) and not is_test(path)


def is_named_for_secrets(path: str) -> bool:
    """Says whether a file's name announces that it holds secrets, as `api_key.txt` does."""
    return is_secret(path) or bool(_NAMED_FOR_SECRETS.search(path.rpartition("/")[2]))


def may_be_private(path: str) -> bool:
    """Says whether a file is named as those are that people keep out of git."""
    return is_named_for_secrets(path) or bool(_NAMED_LOCAL.search(path))


def is_private(path: str, content: bytes) -> bool:
    """Says whether an untracked file is one that git should have been told to ignore.

    A module with functions, such as a new `passwords.py`, is code to review whatever its name.
    """
    if is_test(path) or not may_be_private(path):
        return False
    return not (is_program(path) and _DEFINITION.search(content))


def is_placeholder(value: str) -> bool:
    """Says whether a value is too short or too common to be masked without hiding ordinary text."""
    return len(value) < 6 or bool(_PLACEHOLDER.fullmatch(value))


def credentials_in(url: str) -> Iterator[str]:
    """Gives the credentials inside a URL, even a malformed one."""
    if found := _USER_INFO.match(url):
        user, _, password = found[1].partition(":")
        if not is_placeholder(password or user):
            yield from (password or user, unquote(password or user))
        yield from (basic_credentials(user, password), found[1])
    for pair in url.partition("?")[2].split("&"):
        name, _, value = pair.partition("=")
        if _SECRET_PARAMETER.search(name):
            yield from (value, unquote(value))


def basic_credentials(user: str, password: str) -> str:
    return b64encode(unquote(f"{user}:{password}").encode(errors="replace")).decode()
