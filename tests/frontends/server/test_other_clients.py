"""Clients such as Open WebUI, which send more than is needed, and from a container."""

import sys

import pytest

from redraft.frontends.cli import status_of
from redraft.testing import ScriptedModel
from tests.support.loopback import Loopback
from tests.support.served import chat, command, served

TEXT = "Bees fly far. END Wasps sting. User: hello"


def single():
    return served(model=ScriptedModel([TEXT] * 9), strategy="single", save=False)


def test_tools_that_are_only_offered_are_ignored_with_a_warning():
    tools = [{"type": "function", "function": {"name": "search"}}]
    with single() as server:
        reply = server.post(tools=tools, tool_choice="auto").json()
        assert server.post(tools=[]).json()["redraft"]["warnings"] == []
    assert reply["choices"][0]["message"]["content"] == TEXT
    assert reply["redraft"]["warnings"] == ["tools was ignored: the server does not pass it on."]


def test_the_message_ends_at_the_first_stop_sequence():
    with single() as server, server.sdk() as client:
        for stop, text in ((["User:", "END"], "Bees fly far. "), (" far", "Bees fly"), (["", "x"], TEXT)):
            reply = client.chat.completions.create(**chat(), stop=stop)
            assert (reply.choices[0].message.content, reply.choices[0].finish_reason) == (text, "stop")
            assert bool(reply.redraft["warnings"]) == (text != TEXT)
            chunks = client.chat.completions.create(**chat(), stop=stop, stream=True)
            assert "".join(chunk.choices[0].delta.content or "" for chunk in chunks) == text


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has all of 127/8 on loopback")
def test_another_address_and_name_can_be_allowed_and_the_token_is_still_needed():
    flags = ("--host", "127.0.0.2", "--allow-host", "Host.Docker.Internal")
    with Loopback() as model, command(model.url, *flags) as server, server.http() as http:

        def status(**headers):
            return http.get("/v1/models", headers=headers).status_code

        assert server.url.startswith("http://127.0.0.2:")
        assert status() == status(host="host.docker.internal:8737") == 200
        assert status(host="host.docker.internal", authorization="Bearer wrong") == 401
        assert status(host="host.docker.internal.example") == 403
        assert status(host="host.docker.internal", origin="http://other.example") == 403


@pytest.mark.parametrize(
    "flag", ["--host=my-laptop", "--allow-host=*", "--allow-host=http://box", "--allow-host=box:8737"]
)
def test_a_bad_address_or_name_is_named(flag, capsys):
    with Loopback() as model:
        assert status_of(["serve", "--port=0", "--model=any", f"--base-url={model.url}", flag]) == 2
    assert "{} is '{}'".format(*flag.split("=")) in capsys.readouterr().err
