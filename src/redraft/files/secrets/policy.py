"""The one policy on what is secret.

- A file of credentials, such as `.env`, is never copied, shown or sent.
- A private file is one that git ignores, or an untracked one that is named like `secrets.py`. It is lent to
  the code, and never shown or sent.
- The secret values in both kinds are masked in all that leaves: see `values` and `masking`.
"""

import re
from base64 import b64encode
from collections.abc import Iterator
from urllib.parse import unquote

from redraft.files.names import is_test

# The patterns are compiled on first use, since every command imports this module.
_CREDENTIALS = (
    r"(?i)\.env(rc|[._-](?!(.*\.)?(example|sample|template|dist|test)$).*)?|.*\.(env|tfstate|tfvars|kdbx)"
    r"|\.(npm|pypi|net)rc|\.(git-credentials|pgpass|htpasswd)|id_(rsa|dsa|ecdsa|ed25519)"
    r"|(.*[._-])?(credentials?|secrets?|service.?account)\.(json|toml|ya?ml|ini|txt)|client_secret.*\.json"
)
_CREDENTIAL_FOLDERS = {".ssh", ".aws", ".gnupg", ".kube", ".secrets"}
_KEY_SUFFIXES = (".pem", ".key", ".p12", ".pfx", ".jks")
_SETTINGS_SUFFIX = (
    r"(\.(py|[cm]?[jt]s|rb|php|sh|json|toml|ya?ml|ini|cfg|conf|properties|xml|txt|csv|local|bak))*$"
)
_NAMED_FOR_SECRETS = (
    r"(?i)(?<![a-z])(secrets?|credentials?|creds|(api|private|access)[._-]?keys?)"
    rf"([_-]\w+|\.\w+(?=\.))?{_SETTINGS_SUFFIX}"
)
_NAMED_LOCAL = rf"(?i)(local[._-](settings|config)|(settings|config)[._/-]local|\.local){_SETTINGS_SUFFIX}"
# These are ordinary words too, so only the content can tell.
_NAMED_PERHAPS = rf"(?i)(?<![a-z])(passw(or)?ds?|keys?|tokens?){_SETTINGS_SUFFIX}"
# Most paths are cleared by this alone, which counts in a large repository.
_WORTH_A_LOOK = re.compile(
    r"env|rc$|secret|cred|key|pass|token|local|account|id_|\.(tf|kdbx|pem|p12|pfx|jks|ssh|aws|gnupg|kube)"
)

# Words like these stand in for a key, in examples and for servers that need none. They are no secret.
_PLACEHOLDER = (
    r"(?i)[a-z]{0,7}|[0-9]{0,7}|anything|whatever|password|required|placeholder|localhost|lm-?studio"
    r"|llama[.-]?cpp|api[-_]?key|not?[-_](?:key|needed|used|required)"
    r"|change[-_]?me|(?:sk-)?(?:[x.*]+|your[-_][a-z_-]+)"
)
_USER_INFO = re.compile(r"(?:[a-z0-9+]+://)?([^/?#]*)@", re.IGNORECASE)
_SECRET_PARAMETER = ("key", "token", "secret", "sig", "pass", "auth", "code")


def is_secret(path: str) -> bool:
    """Says whether a path is a file of credentials. A key among the tests is taken for a fixture."""
    if not _WORTH_A_LOOK.search(path.lower()):
        return False
    *folders, name = path.split("/")
    if re.fullmatch(_CREDENTIALS, name) or _CREDENTIAL_FOLDERS.intersection(folders):
        return True
    return name.lower().endswith(_KEY_SUFFIXES) and not is_test(path)


def is_named_for_secrets(path: str) -> bool:
    """Says whether a file's name announces that it holds secrets, as `api_key.txt` does."""
    return is_secret(path) or bool(re.search(_NAMED_FOR_SECRETS, path))


def is_named_private(path: str) -> bool:
    """Says whether a file is named as those are that people keep out of git."""
    return is_named_for_secrets(path) or bool(re.search(_NAMED_LOCAL, path))


def may_be_private(path: str) -> bool:
    """Says whether a file is named as private ones are, even by a name as ordinary as `keys.py`."""
    if not _WORTH_A_LOOK.search(path.lower()):
        return False
    return is_named_private(path) or bool(re.search(_NAMED_PERHAPS, path))


def is_placeholder(value: str) -> bool:
    """Says whether a value is too short or too common to be masked without hiding ordinary text."""
    return len(value) < 6 or bool(re.fullmatch(_PLACEHOLDER, value))


def credentials_in(url: str) -> Iterator[str]:
    """Gives the password and any keys inside a URL, even a malformed one."""
    if found := _USER_INFO.match(url):
        user, _, password = found[1].partition(":")
        yield from (password or user, unquote(password or user))
    for pair in url.partition("?")[2].split("&"):
        name, _, value = pair.partition("=")
        if any(word in name.lower() for word in _SECRET_PARAMETER):
            yield from (value, unquote(value))


def login_in(url: str) -> Iterator[str]:
    """Gives a URL's user and password together, as written and as a Basic header holds them."""
    if found := _USER_INFO.match(url):
        user, _, password = found[1].partition(":")
        yield from (found[1], basic_credentials(user, password))


def basic_credentials(user: str, password: str) -> str:
    return b64encode(unquote(f"{user}:{password}").encode(errors="replace")).decode()
