import pytest

import redraft
from tests.support.loopback import Response


def serve(server, name, *, loaded=False, size="70.6B", **entry):
    """Answers as Ollama does: a model is listed, with its window, only once it is loaded."""
    running = [{"name": "other:latest", "context_length": 2048}]
    model = {"name": name, "model": name, "details": {"parameter_size": size}, **entry}
    running += [model] * loaded
    asked = []

    def native(request):
        asked.append(request.path)
        if request.path == "/api/generate":
            assert "prompt" not in request.body
            running.append(model)
            return Response(body={"model": name, "response": "", "done": True})
        return Response(body={"models": running})

    server.native = native
    return asked


def test_a_large_model_gets_the_window_that_ollama_gave_it(server):
    asked = serve(server, "llama3.3:70b", context_length=32768)
    run = redraft.run("Say how bees get home.", model="ollama:llama3.3:70b", strategy="single")
    assert (run.progress.window, run.progress.profile.small, run.usage.calls) == (32768, False, 1)
    assert asked == ["/api/ps", "/api/generate", "/api/ps"]


@pytest.mark.parametrize(
    ("size", "window", "small"), [("70.6B", 4096, False), ("494.03M", 32768, True), ("1.2B", 131072, True)]
)
async def test_its_size_and_not_its_window_makes_a_model_small(connect, server, size, window, small):
    asked, ask = (
        serve(server, "any:latest", loaded=True, size=size, context_length=window),
        connect("ollama:Any"),
    )
    await ask()
    await ask()
    assert (ask.model.window, ask.model.profile.small, asked) == (window, small, ["/api/ps"])


async def test_the_users_window_wins(connect, server, monkeypatch):
    monkeypatch.setenv("REDRAFT_CONTEXT_TOKENS", "9000")
    serve(server, "any:latest", context_length=32768)
    ask = connect("ollama:any")
    await ask()
    assert ask.model.window == 9000


@pytest.mark.parametrize(
    "body", ["<html>", [], {"models": 3}, {"models": [None, {"name": "any", "context_length": "much"}]}]
)
async def test_without_an_answer_the_least_default_is_assumed(connect, server, body):
    server.native = lambda _: Response(body=body)
    ask = connect("ollama:any")
    assert (await ask("Fine.")).text == "Fine."
    assert (ask.model.window, ask.model.profile.small) == (4096, False)
