import json
import logging
import random
import sys
from itertools import pairwise
from pathlib import Path
from types import SimpleNamespace

import pytest

from redraft.core.errors import UsageError
from redraft.files.secrets.masking import redact, remember
from redraft.models.keys import find_key, notice_keys, setting
from redraft.models.providers import PROVIDERS, provider_endpoint
from redraft.models.sanitize import RedactedStream
from tests.support.loopback import Response, error

NAME, KEY = "OPENROUTER_API_KEY", "sk-or-5ecret/0123456789"


def test_environment_then_dotenv_then_colab(monkeypatch):
    secrets = {NAME: "from-colab"}
    monkeypatch.setitem(sys.modules, "google.colab", SimpleNamespace())
    monkeypatch.setitem(sys.modules, "google.colab.userdata", SimpleNamespace(get=secrets.__getitem__))
    assert (find_key(NAME), find_key("NEBIUS_API_KEY")) == ("from-colab", None)
    Path(".env").write_text(f"{NAME}=from-the-file\n")
    monkeypatch.setenv(NAME, " ")
    assert find_key(NAME) == "from-the-file"
    monkeypatch.setenv(NAME, "from-the-shell")
    assert find_key(NAME) == "from-the-shell"


@pytest.mark.parametrize(
    "form", ["{}\r", " {}\n", '"{}"', "“{}”", "Bearer {}", NAME + "={}", "\ufeff{}\u200b", "<{}>", "{}\u00a0"]
)
def test_a_key_as_people_paste_it(monkeypatch, form):
    monkeypatch.setenv(NAME, form.format(KEY))
    assert find_key(NAME) == KEY


@pytest.mark.parametrize("inside", ["\n", "\x1b", " ", "…"])
def test_a_damaged_key_is_refused_unseen(monkeypatch, inside):
    monkeypatch.setenv(NAME, f"first-half{inside}second-half")
    with pytest.raises(UsageError, match=NAME) as caught:
        find_key(NAME)
    assert "half" not in str(caught.value)
    assert caught.value.__context__ is None


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_dotenv_as_people_save_it(encoding, newline):
    lines = [f"export {NAME} = '{KEY}'  # clé", "", "REDRAFT_MODEL=ollama:small "]
    Path(".env").write_bytes(newline.join(lines).encode(encoding))
    assert (find_key(NAME), setting("REDRAFT_MODEL")) == (KEY, "ollama:small")


def test_an_unreadable_dotenv_is_named():
    Path(".env").write_bytes(b"A=1\n" + f"{NAME}={KEY}".encode("utf-16-le"))
    with pytest.raises(UsageError, match=r"\.env .* UTF-8"):
        find_key(NAME)


def test_dotenv_is_sought_upwards_within_the_repository(monkeypatch):
    Path(".env").write_text(f"{NAME}={KEY}")
    Path("docs/.env").mkdir(parents=True)
    monkeypatch.chdir("docs")
    assert find_key(NAME) == KEY
    Path(".git").mkdir()
    assert find_key(NAME) is None


def test_dotenv_cannot_redirect_a_key_from_the_shell(monkeypatch):
    Path(".env").write_text(f"{NAME}=the-file's-own\nOPENROUTER_BASE_URL=http://127.0.0.1:1/v1")
    assert provider_endpoint(PROVIDERS["openrouter"]).url == "http://127.0.0.1:1/v1"
    monkeypatch.setenv(NAME, KEY)
    assert provider_endpoint(PROVIDERS["openrouter"]).url == PROVIDERS["openrouter"].url


async def test_each_key_goes_to_its_own_provider_only(connect, server, monkeypatch):
    for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"OPENAI_{name}", "private-to-openai")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Team: private-to-openai\nAuthorization: private-to-openai")
    for name in ("openrouter", "nebius", "anthropic:m", "gemini:m", "ollama:m", "bare"):
        await connect(name)()
    monkeypatch.setenv("REDRAFT_API_KEY", "key-for-the-url")
    await connect()()
    keys = [request.headers.get("authorization", "").rpartition("-")[2] for request in server.requests]
    assert keys == ["openrouter", "nebius", "anthropic", "gemini", "", "", "url"]
    assert "private-to-openai" not in repr(server.requests)
    await connect("openai")()
    assert server.requests[-1].headers["openai-organization"] == "private-to-openai"


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize(
    "echo",
    [
        Response(f"The key is {KEY}.", headers={"X-Echo": KEY}),
        Response(f"The key is {KEY}, and the rest of this long sentence is lost.", ending="drop"),
        error(401, f"Bad key {KEY}", **{KEY: [KEY]}),
        error(400, "x" * 290 + KEY),
        Response(status=500, body=json.dumps({"detail": KEY}).replace("/", "\\/")),
        Response(status=502, body=f"<title>{KEY}</title>"),
    ],
)
async def test_an_echoed_key_appears_nowhere(connect, monkeypatch, caplog, echo, stream):
    monkeypatch.setenv("REDRAFT_API_KEY", KEY)
    caplog.set_level(logging.DEBUG)
    ask = connect()
    reply = await ask(echo, stream=stream)
    assert "5ecret" not in f"{reply!r} {''.join(ask.pieces)} {caplog.text} {vars(ask.model)!r}"


async def test_credentials_in_a_url_are_sent_but_not_shown(connect, server, caplog):
    caplog.set_level(logging.DEBUG)
    url = server.url.replace("//", "//ann:pa55%40word@") + "?api-version=2026-01-01&key=query-5ecret"
    reply = await connect(base_url=url)(error(404, "pa55@word, query-5ecret and YW5uOnBhNTVAd29yZA=="))
    assert server.requests[0].headers["authorization"] == "Basic YW5uOnBhNTVAd29yZA=="
    assert server.requests[0].path == "/v1/chat/completions?api-version=2026-01-01&key=query-5ecret"
    shown = f"{reply!r} {caplog.text} {redact(url)}"
    assert [secret for secret in ("pa55", "5ecret", "YW5u") if secret in shown] == []


def test_unused_keys_are_redacted_and_placeholders_are_not(monkeypatch):
    monkeypatch.setenv("GEMINI_API_KEY", "gem-0123456789")
    for name, word in (("REDRAFT", "ollama"), ("OPENAI", "not-needed"), ("NEBIUS", "x")):
        monkeypatch.setenv(f"{name}_API_KEY", word)
    notice_keys()
    assert redact("gem-0123456789 ollama not-needed x") == "[redacted] ollama not-needed x"


@pytest.mark.parametrize("seed", range(20))
def test_a_stream_is_redacted_wherever_it_is_cut(seed):
    rng = random.Random(seed)
    remember(KEY)
    text = "".join(rng.choices([KEY, KEY[:7], "s", "sk-", " word "], k=40))
    cuts = [0, *sorted(rng.sample(range(len(text)), 60)), len(text)]
    pieces = []
    stream = RedactedStream(pieces.append)
    for start, end in pairwise(cuts):
        stream.write(text[start:end])
    stream.flush()
    assert "".join(pieces) == text.replace(KEY, "[redacted]")
