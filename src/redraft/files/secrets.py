"""The one policy on what is secret.

- A file of credentials, such as `.env`, is never copied, shown or sent.
- A private file is one that git ignores, or an untracked one that is named like `secrets.py`. It is lent to
  the code, and never shown or sent.
- The secret values in both kinds are masked in whatever the code gives back: see `masking`.
"""

import re
from pathlib import PurePosixPath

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


def is_secret(path: str) -> bool:
    """Says whether a path is a file of credentials. A key among the tests is taken for a fixture."""
    file = PurePosixPath(path)
    if _CREDENTIALS.fullmatch(file.name) or _CREDENTIAL_FOLDERS.intersection(file.parts):
        return True
    return file.suffix.lower() in _KEY_SUFFIXES and not is_test(path)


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
