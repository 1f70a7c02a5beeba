import math
import os
import random
from pathlib import Path

import pytest

from redraft.core.calls import Request
from redraft.core.errors import UsageError
from redraft.models.local import LocalModel
from redraft.models.local.chat import request_body
from redraft.models.local.choose import choose_quant, gguf_models
from redraft.models.local.cores import usable_cores
from redraft.models.local.endings import end_of_code_reply, is_stuck
from redraft.models.local.grammar import bounded_schema
from redraft.models.local.known import DEFAULT, FORMER
from redraft.models.local.names import HubModel, parse_name
from redraft.models.local.odds import odds_of


@pytest.mark.parametrize(
    ("name", "meaning"),
    [
        ("local", HubModel(DEFAULT.repo, DEFAULT.quant)),
        ("local:HuggingFaceTB/SmolLM2-1.7B-Instruct", HubModel(FORMER.repo, "Q4_0")),
        ("local:me/Model-1.5B-GGUF", HubModel("me/Model-1.5B-GGUF")),
        ("local:hf.co/me/model:q4_k_m", HubModel("me/model", "Q4_K_M")),
        ("local:models/a.gguf", Path("models/a.gguf")),
        ("local:~/a b.gguf", Path.home() / "a b.gguf"),
    ],
)
def test_names(name, meaning):
    assert parse_name(name) == (meaning.absolute() if isinstance(meaning, Path) else meaning)


@pytest.mark.parametrize("name", ["local:", "local:llama3", "local:a/b/c", "local:../x", "local:a/b:../c"])
def test_other_names_are_refused(name):
    with pytest.raises(UsageError, match="local:OWNER/REPO"):
        LocalModel(name)


@pytest.mark.parametrize("setting", ["big", "0", "-1", "8k", "9" * 5000], ids=lambda text: text[:5])
def test_a_bad_window_is_refused(monkeypatch, setting):
    monkeypatch.setenv("REDRAFT_CONTEXT_TOKENS", setting)
    with pytest.raises(UsageError, match="REDRAFT_CONTEXT_TOKENS"):
        LocalModel("local")


def test_the_window_is_read_from_dotenv_too(monkeypatch):
    Path(".env").write_text("REDRAFT_CONTEXT_TOKENS=2048\n")
    assert LocalModel("local")._wanted_window == 2048
    monkeypatch.setenv("REDRAFT_CONTEXT_TOKENS", "512")
    assert LocalModel("local")._wanted_window == 512


def test_quantisations_are_told_apart():
    names = ["Q4_0", "Q4_0_4_4", "Q4_K", "Q4_K_M", "IQ4_XS", "UD-Q4_K_XL", "BF16", "F16"]
    files = [f"Qwen2.5-7B-{name.lower()}.gguf" for name in names]
    extras = ["mmproj-F16.gguf", "README.md", "Qwen2.5-7B-q4_0-00001-of-00002.gguf"]
    models = gguf_models([*files, *extras])
    assert models == {name: [file] for name, file in zip(names, files, strict=True)}
    assert choose_quant(HubModel("a/b"), models) == "Q4_K_M"
    assert choose_quant(HubModel("a/b"), gguf_models(["model.gguf"])) == "MODEL"


def test_loops_of_any_period_are_noticed_but_not_a_passage_said_twice():
    rng = random.Random(1)
    for _ in range(200):
        start, passage = ("".join(rng.choices("abcdefgh \n", k=rng.randint(1, 900))) for _ in range(2))
        assert is_stuck(start + passage * max(3, 400 // len(passage) + 1))
        assert len(passage) < 20 or not is_stuck(start + passage * 2)


def test_similar_lines_are_no_loop():
    table = "".join(f"    assert fibonacci({n}) == expected[{n}]\n" for n in range(60))
    assert not any(is_stuck(table[:end]) for end in range(len(table)))


def test_bounds_shrink_with_the_limit_and_keep_a_required_count():
    text = {"type": "string"}
    schema = {
        "type": "object",
        "properties": {
            "notes": {"type": "array", "items": {"$ref": "#/$defs/note"}, "maxItems": 4},
            "marks": {"type": "array", "items": {"type": "boolean"}, "minItems": 9, "maxItems": 9},
        },
        "$defs": {"note": {"type": "object", "properties": {"type": text, "enum": text}}},
    }
    for tokens in (100, 300, 900, 5000):
        result = bounded_schema(schema, tokens)
        notes, marks = result["properties"].values()
        length = sum(field["maxLength"] for field in result["$defs"]["note"]["properties"].values())
        assert 0 < notes["maxItems"] * length < 3 * tokens
        assert notes["maxItems"] <= 4 and marks["maxItems"] == 9
    assert text == {"type": "string"}


def test_a_fresh_draft_is_warmer_unless_the_user_chose():
    def temperature(**options):
        return request_body(Request("draft", (), **options))["temperature"]

    assert temperature(fresh=True) > temperature() > temperature(fresh=True, temperature=0) == 0


@pytest.mark.parametrize(("quota", "cores"), [("max 100000", 8), ("200000 100000", 2), ("10000 100000", 1)])
def test_threads_follow_physical_cores_and_the_quota(tmp_path, monkeypatch, quota, cores):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: set(range(16)), raising=False)
    files = {f"devices/system/cpu/cpu{n}/topology/thread_siblings_list": str(n // 2) for n in range(16)}
    for name, text in {**files, "fs/cgroup/cpu.max": quota}.items():
        (tmp_path / name).parent.mkdir(parents=True)
        (tmp_path / name).write_text(text)
    assert usable_cores(tmp_path) == cores


@pytest.mark.parametrize(
    ("wanted", "more"),
    [
        ("```python\nx = 1. \n```\n\nIt sets one name.", " Then it ends. "),
        ("Sure. Here:\n```python\nx = 1\n```\nIt is fast, i.e. O(1), and 2.5 times shorter!", "\nMore"),
        ("````python\n'''\n```\nA. B. Cd. \n'''\n````\nDone.", "\n"),
        ("```python\nx = 1\n```\nOr better:\n```python\ny = 2. \n```\nDone.", "\n```python\nprint(y)"),
    ],
)
def test_a_code_reply_ends_with_the_first_sentence_after_its_code(wanted, more):
    assert end_of_code_reply(wanted + more) == len(wanted)
    assert not any(end_of_code_reply(wanted[:size]) for size in range(len(wanted) + 1))


@pytest.mark.parametrize(
    ("choices", "tokens", "odds"),
    [
        (("Yes", "No"), {"Yes": 0.2, " yes": 0.1, "NO": 0.1, "Not": 0.3, " ": 0.3}, (0.75, 0.25)),
        (("A", "B"), {"B": 0.5, "An": 0.5}, (0, 1)),
        (("Supported", "Unsupported"), {"Un": 0.6, "Support": 0.2}, (0.25, 0.75)),
        (("Same", "Safer"), {"Sa": 0.9, "Same": 0.1}, (1, 0)),
        (("No", "None"), {"No": 0.3, "None": 0.1}, (0.75, 0.25)),
        (("A", "B"), {"The": 1}, ()),
    ],
)
def test_odds_are_shared_out_among_the_choices_in_any_spelling(choices, tokens, odds):
    listed = [{"token": token, "logprob": math.log(chance)} for token, chance in tokens.items()]
    assert odds_of(choices, listed) == pytest.approx(dict(zip(choices, odds, strict=False)))
