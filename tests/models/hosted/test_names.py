import subprocess
import sys
from types import SimpleNamespace

import pytest

import redraft
from redraft.core.errors import UsageError
from redraft.models.resolve import resolve_models
from redraft.testing import ScriptedModel


def model(choice=None, **options):
    return resolve_models({"writer": choice}, **options)["writer"]


def refusal(choice=None, **options) -> str:
    with pytest.raises(UsageError) as caught:
        model(choice, **options)
    assert "\n" not in str(caught.value)
    return str(caught.value)


def test_the_default_follows_the_keys_in_order(monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "key-for-anthropic")
    names = [model().name]
    for variable in ("OPENAI_API_KEY", "NEBIUS_API_KEY", "OPENROUTER_API_KEY"):
        monkeypatch.setenv(variable, "key-for-someone")
        names.append(model().name)
    monkeypatch.setenv("REDRAFT_MODEL", "ollama:qwen3:8b")
    assert [*names, model().name] == [
        "local:ibm-granite/granite-3.3-2b-instruct",
        "openai:gpt-5.6-luna",
        "nebius:Qwen/Qwen3-30B-A3B-Instruct-2507",
        "openrouter:openai/gpt-5.6-luna",
        "ollama:qwen3:8b",
    ]
    assert [model(name).name for name in names] == names


def test_spellings_of_one_name_share_one_model(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "key-for-openai")
    models = resolve_models(
        {"writer": None, "critic": " OpenAI: gpt-5.6-luna", "reviser": "openai", "judge": "openai:other"}
    )
    assert models["writer"] is models["critic"] is models["reviser"] is not models["judge"]


def test_a_model_object_that_lacks_a_part_is_told_which():
    assert "no name, window, open, close" in refusal(SimpleNamespace(complete=ScriptedModel().complete))


def test_a_model_object_needs_no_profile_and_no_price():
    inner = ScriptedModel(draft="Bees dance.")
    own = SimpleNamespace(
        name="own", window=None, open=inner.open, close=inner.close, complete=inner.complete
    )
    assert redraft.run("Write.", model=own, strategy="single", budget_usd=1).text == "Bees dance."


def test_a_model_object_is_used_as_it_is():
    own = model("ollama:small")
    assert model(own) is own


@pytest.mark.parametrize(
    ("pasted", "meant"),
    [
        ("openai/gpt-5.6-luna", "openrouter:openai/gpt-5.6-luna"),
        ("openai/gpt-5.6-luna", "openai:gpt-5.6-luna"),
        ("openrouter/meta-llama/llama-4", "openrouter:meta-llama/llama-4"),
        ("Qwen/Qwen3-30B-A3B-Instruct-2507", "nebius:Qwen/Qwen3-30B-A3B-Instruct-2507"),
        ("deepseek/deepseek-chat:free", "openrouter:deepseek/deepseek-chat:free"),
        ("gpt-4o", "openai:gpt-4o"),
        ("claude-haiku-4-5", "anthropic:claude-haiku-4-5"),
        ("gemini-2.5-flash", "gemini:gemini-2.5-flash"),
        ("google:gemini-2.5-flash", "gemini:gemini-2.5-flash"),
        ("llama3.2:1b", "ollama:llama3.2:1b"),
        ("mistral:7b", "ollama:mistral:7b"),
        ("opnerouter:a/b", "openrouter:a/b"),
        ("lcoal", "local"),
        ("models/tiny.gguf", "local:models/tiny.gguf"),
    ],
)
def test_an_unknown_model_gets_its_spelling(pasted, meant):
    assert f"'{meant}'" in refusal(pasted)


@pytest.mark.parametrize(
    ("choice", "options", "remedy"),
    [
        ("nebius", {}, "NEBIUS_API_KEY"),
        ("ollama", {}, "ollama:NAME"),
        (" ", {}, "--model"),
        ("two\nlines", {}, "--model"),
        (42, {}, "not a model"),
        (None, {"base_url": "http://127.0.0.1:1/v1"}, "--model"),
        ("m", {"base_url": "localhost:8000"}, "http://localhost:8000/v1"),
        ("m", {"base_url": "http://localhost:port/v1"}, "not an HTTP address"),
        ("m", {"base_url": "http://u:[redacted]@localhost/v1"}, "Give --base-url again"),
        ("m", {"client": object()}, "openai.OpenAI"),
        ("m", {"client": object(), "base_url": "http://127.0.0.1:1"}, "not both"),
    ],
)
def test_bad_input_names_its_remedy(choice, options, remedy):
    assert remedy in refusal(choice, **options)


def test_a_key_given_as_the_model_is_not_repeated():
    assert "abcdef" not in refusal("sk-or-v1-abcdef")


@pytest.mark.parametrize("name", ["REDRAFT_STALL_SECONDS", "REDRAFT_CONTEXT_TOKENS", "REDRAFT_JSON_MODE"])
@pytest.mark.parametrize("value", ["soon", "0", "-1", "nan"])
def test_a_bad_setting_is_named(monkeypatch, name, value):
    monkeypatch.setenv(name, value)
    assert name in refusal("ollama:small")


def test_windows(monkeypatch):
    assert model("m", base_url="http://127.0.0.1:1").window is None
    assert model("ollama:small").window == 4096
    monkeypatch.setenv("OLLAMA_CONTEXT_LENGTH", "16384")
    assert model("ollama:small").window == 16384
    monkeypatch.setenv("REDRAFT_CONTEXT_TOKENS", "9000")
    assert model("ollama:small").window == model("m", base_url="http://127.0.0.1:1").window == 9000


@pytest.mark.parametrize("suffix", ["", "/", "/chat/completions", " \r"])
async def test_with_a_base_url_the_name_is_bare(connect, server, suffix):
    await connect("org/model:8b", base_url=server.url + suffix)()
    assert (server.requests[0].path, server.requests[0].body["model"]) == (
        "/v1/chat/completions",
        "org/model:8b",
    )


async def test_ollama_is_found_at_its_own_variable(connect, server, monkeypatch):
    monkeypatch.delenv("OLLAMA_BASE_URL")
    monkeypatch.setenv("OLLAMA_HOST", server.url.removeprefix("http://").removesuffix("/v1"))
    await connect("ollama:qwen3:8b")()
    assert (server.requests[0].path, server.requests[0].body["model"]) == ("/v1/chat/completions", "qwen3:8b")


def test_resolving_imports_nothing_heavy():
    code = (
        "import sys; from redraft.models.resolve import resolve_models as r; r({'writer': 'ollama:x'});"
        "print({'openai', 'httpx2', 'genai_prices'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
