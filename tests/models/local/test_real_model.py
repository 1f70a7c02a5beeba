"""On the real SmolLM2-135M-Instruct, which is downloaded and converted on first use."""

import asyncio
import json
import subprocess
import sys
import threading

import jsonschema
import pytest

import redraft
from redraft.core.calls import Message, Request
from redraft.models.local import LocalModel

pytestmark = pytest.mark.slow

NAME = "local:HuggingFaceTB/SmolLM2-135M-Instruct:Q8_0"


@pytest.fixture
async def model():
    model = LocalModel(NAME)
    await model.open()
    return model


def ask(text, **options):
    return Request("draft", (Message(role="user", content=text),), **{"temperature": 0, **options})


async def test_it_answers_and_streams_on_the_loops_thread(model):
    pieces = []
    reply = await model.complete(
        ask("What is the capital of France?"), lambda text: pieces.append((text, threading.get_ident()))
    )
    assert "Paris" in reply.text and reply.finish == "stop"
    assert len(pieces) > 1 and "".join(text for text, _ in pieces) == reply.text
    assert {thread for _, thread in pieces} == {threading.get_ident()}
    assert reply.usage.cost == 0.0 and reply.usage.output_tokens >= len(pieces)


async def test_a_shared_prefix_comes_from_the_cache(model):
    prefix = "Bees visit flowers and carry pollen between them. " * 8
    first = await model.complete(ask(prefix + "Why?", max_tokens=3), None)
    second = await model.complete(ask(prefix + "How?", expected_tokens=2), None)
    assert (first.finish, first.usage.output_tokens, second.usage.output_tokens) == ("length", 3, 2)
    assert first.usage.cached_tokens < 40 < second.usage.cached_tokens < second.usage.input_tokens
    assert first.usage.input_tokens == second.usage.input_tokens


async def test_a_rambling_reply_is_still_whole_compact_json(model):
    text = {"type": "string"}
    fields = {"story": text, "sequels": {"type": "array", "items": text, "minItems": 2}}
    schema = {"type": "object", "properties": fields, "required": list(fields)}
    reply = await model.complete(ask("Tell a very long story.", schema=schema, expected_tokens=100), None)
    assert reply.finish == "stop" and "\n" not in reply.text
    jsonschema.validate(json.loads(reply.text), schema)


async def test_a_prompt_that_does_not_fit_is_an_overflow(model):
    reply = await model.complete(ask("word " * model.window), None)
    assert (reply.fault.kind, reply.fault.window) == ("overflow", model.window)


async def test_concurrent_calls_queue_and_a_seed_decides_the_text(model):
    requests = [ask("Invent a name.", temperature=1.5, seed=seed, max_tokens=12) for seed in (0, 1, 1, 2)]
    _, first, again, other = await asyncio.gather(*(model.complete(request, None) for request in requests))
    assert first.text == again.text != other.text


async def test_a_loop_is_stopped_early(model):
    reply = await model.complete(ask("Continue: " + "la di da, " * 60, max_tokens=2000), None)
    assert reply.finish == "length" and reply.usage.output_tokens < 400


async def test_a_cancelled_call_frees_the_engine(model):
    started = asyncio.Event()
    task = asyncio.create_task(model.complete(ask("Write a long novel."), lambda _: started.set()))
    await started.wait()
    task.cancel()
    with pytest.raises(asyncio.CancelledError):
        await task
    assert "Paris" in (await model.complete(ask("What is the capital of France?"), None)).text


async def test_forbidden_words_and_marks_are_kept_out(model):
    question = "Name the capitals of France and Italy and Spain in one sentence."
    free, held = [
        await model.complete(ask(question, max_tokens=40, avoid=avoid), None)
        for avoid in ((), ("paris", ","))
    ]
    assert "Paris" in free.text and "," in free.text
    assert held.text and "Paris" not in held.text and "," not in held.text


@pytest.mark.parametrize("strategy", ["gated", "classic"])
def test_a_whole_run(strategy):
    options = {"require": ["words=..40"], "rounds": 1, "seed": 1, "max_tokens": 150, "strategy": strategy}
    run = redraft.run("Say why bees matter.", model=NAME, **options)
    assert run.error is None and run.text
    assert run.calls[0].step == "draft" and len(run.calls) >= 2
    assert strategy == "gated" or (len(run.versions) == 2 and run.versions[0].critique.readable)
    assert run.usage.cost == 0.0 and run.usage.cached_tokens > 0


def test_the_command_prints_nothing_of_llama_cpp(model):
    options = ["--model", NAME, "--strategy", "single", "--temperature", "0", "--quiet"]
    command = [sys.executable, "-m", "redraft", "text", "What is the capital of France?", *options]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    assert "Paris" in done.stdout


async def test_an_explanation_is_asked_for_after_the_text_and_is_paid_for(model):
    messages = (Message(role="user", content="What is the capital of France? Answer in one sentence."),)
    bare, noted = [
        await model.complete(Request("draft", messages, temperature=0, note=note), None)
        for note in ("", "your approach")
    ]
    assert noted.text.startswith(bare.text) and noted.usage.calls == 1
    assert noted.usage.output_tokens > bare.usage.output_tokens
    assert bare.usage.input_tokens < noted.usage.input_tokens < bare.usage.input_tokens + 45
    assert noted.text.endswith("</note>")


async def test_a_choice_is_one_token_with_its_odds(model):
    for word in ("Yes", "No"):
        reply = await model.complete(ask(f"Repeat this word: {word}", choices=("Yes", "No")), None)
        assert (reply.text, reply.finish, reply.usage.output_tokens) == (word, "stop", 1)
        assert 0.5 < reply.odds[word] <= 1 and sum(reply.odds.values()) == pytest.approx(1)
    reply = await model.complete(ask("Say hello.", choices=("Ωmega", "Ψi")), None)
    assert (reply.fault.kind, reply.odds) == ("unreadable", None)


async def test_text_that_is_copied_is_looked_up_and_keeps_to_the_limit(model):
    text = "The library closes at six on Friday while the heating in the old reading room is repaired."
    reply = await model.complete(ask(f"Repeat this sentence exactly: {text}", max_tokens=16), None)
    assert text[:40] in reply.text and reply.raw["timings"]["draft_n_accepted"] > 0
    assert (reply.finish, reply.usage.output_tokens) == ("length", 16)
