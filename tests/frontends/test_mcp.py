import asyncio
import json
import os
import sys
from pathlib import Path

import pytest
from mcp import Client, StdioServerParameters
from mcp.types import ListRootsResult, Root

from redraft.frontends.cli import status_of
from redraft.frontends.mcp.server import ToolServer
from redraft.runs.journal import Journal
from redraft.testing import ScriptedModel
from tests.support.loopback import Loopback, Response, error
from tests.support.projects import git, write
from tests.support.repositories import BUGGY, SHOP, changed, commit
from tests.support.script import FAULTY, REQUEST, bees

WRONG, RIGHT = (f"def double(n: int) -> int:\n    print('noise')\n    return n {sign} 2\n" for sign in "+*")


def over_stdio(*arguments, **settings):
    command = StdioServerParameters(
        command=sys.executable, args=["-m", "redraft", "mcp", *arguments], env=dict(os.environ)
    )
    return Client(command, **settings)


async def call(tool, **arguments):
    async with Client(ToolServer({"model": ScriptedModel()}, save=False)) as client:
        return await client.call_tool(tool, arguments)


async def test_check_and_compare_need_no_key():
    stray = []

    async def on_message(message):
        stray.append(message)

    async with over_stdio("--model", "openai", mode="legacy", message_handler=on_message) as client:
        tools = (await client.list_tools()).tools
        checked = await client.call_tool("check", {"text": bees(5), "request": "Use at most 30 words."})
        edit = {"before": RIGHT, "after": WRONG, "tests": "assert double(5) == 10"}
        compared = await client.call_tool("compare", edit)
        refused = await client.call_tool("run", {"request": REQUEST})
    assert [tool.name for tool in tools if tool.description and tool.output_schema] == [
        "run",
        "check",
        "compare",
        "review",
    ]
    assert checked.structured_content["passed"] is False
    assert "30" in checked.structured_content["findings"][0]["detail"]
    result = compared.structured_content
    assert (result["verdict"], result["before"]["passed"], result["after"]["passed"]) == (
        "worse",
        True,
        False,
    )
    assert json.loads(compared.content[0].text) == result
    assert refused.is_error
    assert "OPENAI_API_KEY" in refused.content[0].text
    assert stray == []


async def test_run_reports_progress_fails_plainly_and_can_be_cancelled():
    reports = []

    async def on_progress(progress, total, message):
        reports.append((progress, message))

    script = (bees(5), json.dumps(FAULTY), bees(2), error(401, "Bad key"), Response("...", ending="stall"))
    with Loopback(*script) as server:
        async with over_stdio("--model", "any", "--base-url", server.url, "--rounds", "1") as client:
            arguments = {"request": REQUEST, "require": ["words=..30"]}
            written = await client.call_tool("run", arguments, progress_callback=on_progress)
            failed = await client.call_tool("run", arguments)
            stalled = asyncio.create_task(client.call_tool("run", arguments))
            async with asyncio.timeout(60):
                while len(server.requests) < len(script):
                    await asyncio.sleep(0.02)
                stalled.cancel()
                while Journal().list()[0]["stop_reason"] != "interrupted":
                    await asyncio.sleep(0.02)
            assert not (await client.call_tool("check", {"text": bees(1)})).is_error
    result = written.structured_content
    assert (result["text"], result["verdict"], result["usage"]["calls"]) == (bees(2), "better", 3)
    assert Journal().load(result["id"]).text == bees(2)
    assert [count for count, _ in reports] == list(range(1, len(reports) + 1))
    assert {"Draft", "Round 1: critique", "Round 1: revise"} <= {message for _, message in reports}
    assert failed.is_error
    assert "Bad key" in failed.content[0].text


@pytest.mark.parametrize("tool", ["run", "check", "compare"])
async def test_a_call_cannot_name_a_file_a_command_or_a_service(tool):
    Path("schema.json").write_text("{}")
    Path("mine.toml").write_text("")
    texts = {"run": ["request"], "check": ["text"], "compare": ["before", "after"]}[tool]
    for bad, said in [
        ({"require": "json-schema=schema.json"}, "cannot name a file"),
        ({"recipe": "mine.toml"}, "recipe"),
        *(
            ({name: "x"}, "no argument")
            for name in ("check_command", "test_command", "unconfined", "python", "base_url", "model")
        ),
    ]:
        result = await call(tool, **dict.fromkeys(texts, bees(1)), **bad)
        assert result.is_error
        assert said in result.content[0].text


async def test_texts_that_look_like_paths_or_json_stay_texts():
    Path("long.txt").write_text(bees(8))
    assert (await call("check", text="long.txt")).structured_content["words"] <= 2
    result = await call(
        "check", text='{"hives": 12}', source='{"hives": 12}', require="json", tests="", bench=[]
    )
    assert result.structured_content["passed"] is True


@pytest.mark.parametrize(
    ("text", "passed"),
    [("def double(n):\n    return n *", False), ("Note: bees", True), (f"Try:\n```\n{WRONG}```\n", True)],
)
async def test_python_is_told_from_prose(text, passed):
    assert (await call("check", text=text)).structured_content["passed"] is passed


async def test_changed_values_are_shown():
    result = (await call("compare", before=RIGHT, after=WRONG)).structured_content
    assert result["verdict"] == "unproven"
    assert "double(" in result["difference"]


async def test_a_result_stays_small_and_puts_failures_first():
    rules = [*(f"avoid=wasp{n}" for n in range(60)), "include=" + "long " * 190]
    result = await call("check", text=bees(8), require=rules)
    assert result.structured_content["findings"][0]["status"] == "fail"
    assert result.structured_content["findings_left_out"] >= len(rules) - 20
    assert len(result.content[0].text) < 5000


def test_a_bad_option_or_a_missing_extra_is_one_line(capsys, monkeypatch):
    assert status_of(["mcp", "--rounds", "-1"]) == 2
    monkeypatch.setitem(sys.modules, "mcp", None)
    assert status_of(["mcp"]) == 2
    first, second = capsys.readouterr().err.splitlines()
    assert "--rounds" in first
    assert "[mcp] extra" in second


async def test_paths_in_place_of_texts_get_a_remark():
    result = await call("compare", before="src/old.py", after="src/new.py")
    assert "Pass its contents" in result.structured_content["remarks"][0]


async def test_rules_may_come_as_the_text_of_a_list():
    result = await call("check", text=bees(5), require='["words=..3", "include=bee"]')
    assert result.structured_content["passed"] is False


async def test_an_empty_draft_is_no_draft():
    server = ToolServer({"model": ScriptedModel(draft=bees(2)), "strategy": "single"}, save=False)
    async with Client(server) as client:
        result = (await client.call_tool("run", {"request": REQUEST, "draft": ""})).structured_content
    assert (result["text"], result["verdict"]) == (bees(2), "same")


async def test_review_weighs_the_servers_own_repository():
    assert "no git repository" in (await call("review")).content[0].text
    changed(SHOP, {"src/shop/cart.py": BUGGY})
    result = (await call("review")).structured_content
    assert result["cause"] == "changed" and "shipping(5000) == 0" in result["changes"][0]["test"]
    assert (await call("review", path="..")).is_error


async def test_review_does_not_call_a_linked_worktrees_change_nothing(tmp_path):
    commit(SHOP)
    linked, foreign = tmp_path / "linked", tmp_path / "foreign"
    git("worktree", "add", str(linked))
    write({"src/shop/cart.py": BUGGY}, linked)
    commit(SHOP, foreign)
    unnamed = await call("review")
    assert unnamed.is_error and str(linked) in unnamed.content[0].text
    result = (await call("review", worktree=str(linked))).structured_content
    assert (result["cause"], result["worktree"]) == ("changed", str(linked))
    assert (await call("review", worktree=".")).structured_content["verdict"] == "same"
    assert "not open to this server" in (await call("review", worktree=str(foreign))).content[0].text


@pytest.mark.parametrize("mode", ["legacy", "auto"])
async def test_review_looks_in_the_clients_roots(tmp_path, mode):
    clean, edited = tmp_path / "clean", tmp_path / "my project"
    for folder in (clean, edited):
        commit({"notes.md": "Bees."}, folder)
    write({"notes.md": "Wasps."}, edited)

    async def roots(context):
        return ListRootsResult(roots=[Root(uri=folder.as_uri()) for folder in (tmp_path, clean, edited)])

    async with Client(ToolServer({}, save=False), list_roots_callback=roots, mode=mode) as client:
        assert (await client.call_tool("review", {})).structured_content["worktree"] == str(edited)
        write({"notes.md": "Ants."}, clean)
        assert "Name one as worktree" in (await client.call_tool("review", {})).content[0].text
