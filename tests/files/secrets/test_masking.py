import base64
import json
import random
import reprlib
import string
from pathlib import Path
from urllib.parse import quote

import pytest

from redraft.core.effects import Effect
from redraft.files.secrets.masking import holds_secret, mask
from redraft.files.trees.projects import tree_of
from tests.support.projects import write
from tests.support.repositories import commit

KEY = "sk-live-7Qm2Xv9Lp4Rz8Tn1Bw6Yc3Hd"


def project(ignored, committed=None):
    commit({".gitignore": "\n".join(ignored), **(committed or {})})
    write(ignored)
    tree_of(Path.cwd())


@pytest.mark.parametrize(
    ("name", "text", "secret"),
    [
        ("local_settings.py", f"STRIPE: str = {KEY!r}", KEY),
        ("local_settings.py", "DATABASES = {'default': {'PASSWORD': 'tr0ub4dor&3'}}", "tr0ub4dor&3"),
        ("local_settings.py", "SECRET = getenv('APP_SECRET', 'plain words here')", "plain words here"),
        ("local_settings.py", "API_KEYS = {'maps': 'open-sesame'}\ntype X = int", "open-sesame"),
        ("instance/config.py", "URI = 'postgresql+psycopg://app:w1ntermute@db/app'", "w1ntermute"),
        ("config.local.json", '{"mail": {"apiKey": "open\\u002dsesame"}}', "open-sesame"),
        ("config.local.json", '{"mail": {"apiKey": "open-sesame",}} // JSON5', "open-sesame"),
        ("hooks.toml", 'slack = "https://hooks.example.com/services/Xk29dL0qP7vB3nM8"', "Xk29dL0qP7vB3nM8"),
        ("dev.yaml", "db:\n  password: open-sesame  # mine\n", "open-sesame"),
        ("dev.yaml", "tokens:\n  - open-sesame\n", "open-sesame"),
        ("dev.ini", "[db]\npassword_prod = w1ntermute", "w1ntermute"),
        ("config.js", "module.exports = {host: 'a', authToken: 'open-sesame'};", "open-sesame"),
        (".env", "export PIN=48151623", "48151623"),
        (".env", f"# OLD={KEY}", KEY),
        ("secrets.py", "MAILER = 'open-sesame'", "open-sesame"),
        ("api_key.txt", "open-sesame\n", "open-sesame"),
        ("token", "b3Blbi1zZXNhbWU=\n", "b3Blbi1zZXNhbWU="),
        (
            "tls.key",
            "-----BEGIN PRIVATE KEY-----\nMIIEvQIBADANBgkqhkiG9w0BAQEF\n",
            "MIIEvQIBADANBgkqhkiG9w0BAQEF",
        ),
    ],
)
def test_a_secret_is_found_however_it_is_set(name, text, secret):
    project({name: text})
    assert mask(f"got {secret}.").startswith("got [redacted ")
    assert secret not in mask(f"got {secret}.")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("newline", ["\r\n", "\r"])
@pytest.mark.parametrize("name", [".env", "local_settings.py"])
def test_a_file_of_secrets_as_people_save_it(name, encoding, newline):
    project(
        {name: newline.join(["PASSWORD = 'open-sesame'", "# clé", "TOKEN='w1ntermute'"]).encode(encoding)}
    )
    assert mask("open-sesame w1ntermute") == "[redacted PASSWORD] [redacted TOKEN]"


def test_ordinary_values_are_not_hidden():
    ordinary = {
        "TIME_ZONE": "Europe/Berlin",
        "ENGINE": "django.db.backends.sqlite3",
        "MODEL": "gpt-4o-mini-2024-07-18",
        "BUCKET": "acme-uploads-eu-west-1",
        "SITE": "http://localhost:8000/api/v2",
        "TENANT": "550e8400-e29b-41d4-a716-446655440000",
        "MAX_TOKENS": "100000",
        "TOKEN_HEADER": "X-Session-Id",
        "TOKEN_URL": "https://example.com/oauth2/token",
        "STARTED": "2024-05-01T12:30:00Z",
        "SSH_KEY": "/home/ann/.ssh/id_ed25519",
        "API_KEY": "your-key-here",
        "SORT_KEY": "created_at",
        "DB_PASSWORD": "postgres",
        "DATABASE_URL": "postgres://postgres:postgres@localhost/app",
        "HANDLER": "ThreadPoolExecutorFactory",
    }
    lines = "\n".join(f"{name}={value!r}" for name, value in {**ordinary, "STRIPE": KEY}.items())
    code = {"app.py": "order = 'created_at'\nengine = 'postgres'", "passwords.py": "TOKEN_KEY = 'auth_token'"}
    project({".env": f"{lines}\nEMPTY_KEY=\n", "local_settings.py": lines}, code)
    text = " ".join(
        [*ordinary.values(), "auth_token", "EMPTY_KEY=", "startswith('sk-live-')", "live...", "1234567890"]
    )
    assert mask(text) == text and not holds_secret(text)


@pytest.mark.parametrize("seed", range(10))
def test_a_secret_is_masked_when_it_is_cut_short_or_escaped(seed):
    rng = random.Random(seed)
    letters = string.ascii_letters + string.digits * 3 + "\\'\"&/é<"
    secret = "".join(rng.choices(letters, k=rng.randint(24, 60)))
    project({"local_settings.py": f"SECRET_KEY = {secret!r}"})
    cut = rng.randint(5, 20)
    shown = [
        *(repr(secret), repr(repr(secret)), repr(secret.encode()), json.dumps(secret), quote(secret)),
        *(reprlib.repr(secret), f"{secret[:cut]}...", f"x ... {secret[-cut:]}", secret[3:23], secret[::-1]),
    ]
    for text in shown:
        masked = mask(f"was {text}, now None")
        assert masked.startswith("was ") and masked.endswith(", now None")
        assert not any(secret[at : at + 5] in masked for at in range(len(secret) - 4)), masked
    header = base64.b64encode(f"{'u' * seed}:{secret}".encode()).decode()
    assert header[-24:-4] not in mask(header)


def test_a_difference_between_secrets_can_still_be_read():
    other = KEY[:-4] + "zzz9"
    project({"a.local.json": json.dumps({"key": KEY}), "b.local.json": json.dumps({"key": other})})
    assert len({mask(each) for each in (KEY, other, KEY.upper(), KEY[:20])}) == 4


def test_a_record_is_masked_throughout_but_for_what_the_user_gave():
    project({".env": f"KEY={KEY}"})
    effect = Effect(kind="changed", detail=f"now {KEY}", after=KEY)
    assert mask({"a": [effect]}) == {"a": [effect._with(detail="now [redacted KEY]", after="[redacted KEY]")]}
    assert mask(effect, sparing=[f"KEY = {KEY!r}"]) is effect


@pytest.mark.parametrize(
    ("name", "text", "is_private"),
    [
        ("keys.py", f"OPENAI = {KEY!r}", True),
        ("db_password.txt", "correct horse battery\n", True),
        ("secrets_prod.py", "DB = 'open-sesame'", True),
        ("settings/local.py", "DEBUG = True", True),
        ("keys.py", "SESSION_KEY = 'session_user'", False),
        ("password_reset.html", "<h1>session_user</h1>", False),
        ("reset_password.txt", "Hello,\nsession_user\n", False),
        ("docs/secrets.md", "session_user", False),
        ("secrets.py", "def load():\n    return 'session_user'", False),
    ],
)
def test_an_untracked_file_is_private_by_its_name_and_content(name, text, is_private):
    commit({"a.py": ""})
    write({name: text})
    assert (name in tree_of(Path.cwd()).lent) == is_private
    assert mask("session_user") == "session_user"
    assert (mask(f"{KEY} correct horse battery open-sesame").count("[") == 1) == (
        is_private and "DEBUG" not in text
    )


def test_a_key_that_is_pasted_into_new_code_is_masked_and_a_hash_is_not():
    commit({"a.py": ""})
    write({"config.py": f"openai_key = {KEY!r}\nDIGEST = '9c41e7b2a8f05d36e1b7'"})
    assert "config.py" in tree_of(Path.cwd()).entries
    assert mask(f"{KEY} 9c41e7b2a8f05d36e1b7") == "[redacted openai_key] 9c41e7b2a8f05d36e1b7"
