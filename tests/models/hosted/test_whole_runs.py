"""Odd replies and faults as they reach the user, through the loop and the command."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

import redraft
from tests.support.loopback import PROSE, Response, answer, chunk, error

REQUEST = "Explain how honey bees find their way."
KEY = "sk-or-5ecret-0123456789"


@pytest.fixture
def run(server):
    def run(*script, **options):
        server.script.extend(script)
        return redraft.run(REQUEST, **{"recipe": "text", "model": "m", "base_url": server.url} | options)

    return run


def command(*arguments: str) -> subprocess.CompletedProcess:
    line = [sys.executable, "-m", "redraft", *arguments]
    return subprocess.run(line, capture_output=True, text=True, stdin=subprocess.DEVNULL)


def test_an_empty_critique_is_paid_for_and_is_no_approval(run, server):
    result = run(PROSE, Response("", finish="length", usage={"prompt_tokens": 40, "completion_tokens": 256}))
    assert (result.text, result.versions[0].critique) == (PROSE, None)
    assert result.stop_reason != "nothing_to_fix"
    assert "--reasoning-effort" in f"{result.error} {result.warnings}"
    assert result.usage.output_tokens == server.output_tokens > 256
    bodies = [json.dumps(request.body) for request in server.requests]
    assert len(set(bodies)) == len(bodies)


def test_a_rate_limit_inside_a_success_is_retried_and_then_explained(run, server):
    busy = error(200, "busy", code=429, metadata={"raw": "no free worker"})
    assert run(busy, busy, strategy="single").text == PROSE
    server.handler = lambda _: busy
    result = run(PROSE)
    assert (result.text, result.error_kind) == (PROSE, "rate_limit")
    assert "no free worker" in result.error


@pytest.mark.parametrize("final", [error(429, "none left", type="insufficient_quota"), error(401, "who?")])
def test_spent_credit_and_a_bad_key_take_one_request(run, server, final):
    with pytest.raises(redraft.ModelError, match=r"billing|REDRAFT_API_KEY"):
        run(final)
    assert len(server.requests) == 1


def test_a_picky_model_is_served_with_warnings(run, server):
    def picky(request):
        for name in ("temperature", "max_tokens", "response_format"):
            if name in request.body:
                return error(400, "not supported", param=name)
        return '{"summary": "Sound.", "problems": []}' if '"problems"' in request.prompt else PROSE

    server.handler = picky
    result = run(temperature=0.3, max_tokens=900)
    assert (result.error, result.versions[0].critique.summary) == (None, "Sound.")
    assert [call.status for call in result.calls] == ["failed", "failed", "ok"] * 2
    assert sum("temperature" in warning for warning in result.warnings) == 1
    assert server.requests[-1].body["max_completion_tokens"] == 900
    assert not result.usage.partial


def test_no_usage_is_unknown_and_a_cost_limit_says_so(run):
    result = run(Response(PROSE, usage=None), strategy="single", budget_usd=1)
    assert (result.text, result.usage.input_tokens, result.usage.cost) == (PROSE, None, None)
    assert result.usage.partial
    assert any("cannot be enforced" in warning for warning in result.warnings)


def test_a_cost_limit_is_held_by_what_the_server_charges(run, server):
    def charging(request):
        read, written = len(request.prompt) // 4, min(200, request.body.get("max_tokens", 200))
        usage = {"prompt_tokens": read, "completion_tokens": written}
        return Response(answer(request), usage=usage, cost=(read + 4 * written) * 1e-5)

    server.handler = charging
    result = run(budget_usd=0.025, require="words=..5", rounds=10)
    assert (result.stop_reason, result.text) == ("budget", PROSE)
    assert 0 < result.usage.cost <= 0.025


def test_a_shortened_prompt_is_warned_of(run, server):
    server.handler = lambda request: Response(answer(request), usage={"prompt_tokens": 2050})
    guide = " ".join(f"Rule {number} asks for plain words." for number in range(900))
    assert any("OLLAMA_CONTEXT_LENGTH" in warning for warning in run(guide=guide).warnings)


def test_the_command_survives_broken_streams_and_keeps_the_key_to_itself(server):
    Path(".env").write_bytes(f"OPENROUTER_API_KEY={KEY}\r\n".encode("utf-8-sig"))
    server.script += [
        Response(events=[chunk("Three reasons")], ending="close"),
        Response(PROSE, cost=0.002),
        error(401, f"The key {KEY} was revoked"),
    ]
    done = command("text", REQUEST, "--verbose")
    assert (done.returncode, done.stdout.strip()) == (3, PROSE)
    assert "OPENROUTER_API_KEY" in done.stderr
    assert server.requests[0].headers["authorization"] == f"Bearer {KEY}"
    saved = b"".join(
        path.read_bytes() for path in Path(os.environ["REDRAFT_HOME"]).rglob("*") if path.is_file()
    )
    assert saved
    assert "5ecret" not in done.stdout + done.stderr + saved.decode("latin-1")
