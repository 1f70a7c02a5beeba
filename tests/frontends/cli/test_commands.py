"""The command, against a real HTTP server on loopback."""

import json
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

import redraft
from redraft.frontends.cli import status_of
from tests.support.loopback import Loopback, Response, error
from tests.support.readers import always, reviser
from tests.support.script import CLEAN, FAULTY, REQUEST, bees, fenced

CRITIQUE, APPROVAL = json.dumps(FAULTY), json.dumps(CLEAN)
COMMAND = [sys.executable, "-m", "redraft"]


@pytest.fixture
def cli(capsys):
    def run(*arguments, replies=None):
        with Loopback(*(replies or ())) as server:
            served = ["--model", "any", "--base-url", server.url] if replies else []
            return (status_of([*arguments, *served]), *capsys.readouterr())

    return run


def test_stdout_holds_only_the_result_and_the_receipt_goes_to_stderr(cli):
    status, out, err = cli(
        "text", REQUEST, "--require", "words=..30", replies=[bees(4), CRITIQUE, bees(2), APPROVAL]
    )
    assert (status, out) == (0, bees(2) + "\n")
    assert "words" in err and "any" in err and "\x1b" not in err


def test_json_is_the_record(cli):
    status, out, err = cli(
        "text", REQUEST, "--require", "words=..5", "--strategy", "single", "--json", "-q", replies=[bees(2)]
    )
    run = json.loads(out)
    assert (status, err, run["format"], run["text"], run["verdict"], run["passed"]) == (
        1,
        "",
        1,
        bees(2),
        "same",
        False,
    )
    assert (run["usage"]["calls"], run["usage"]["cost"], run["error"]) == (1, None, None)
    assert run["versions"][0]["findings"][0].keys() >= {"check", "tier", "status", "shortfall", "detail"}


def test_a_failure_after_the_draft_still_prints_it(cli):
    status, out, err = cli("text", REQUEST, replies=[bees(2), error(402, "no credit left")])
    assert (status, out) == (3, bees(2) + "\n")
    assert "no credit left" in err and "redraft runs resume" in err


def test_a_failure_before_the_draft_is_one_line(cli):
    status, out, err = cli("text", REQUEST, "-q", replies=[error(401, "bad key")])
    assert (status, out, err.count("\n")) == (3, "", 1)


def test_escape_sequences_stay_out_of_stdout_but_in_the_json(cli):
    hostile = bees(1) + "\x1b]0;renamed\x07 \x9b2J [/b] rows[i]"
    _, out, err = cli("text", REQUEST, "--strategy", "single", "-v", replies=[hostile])
    assert not set("\x1b\x07\x9b") & set(out + err) and "[/b] rows[i]" in out
    _, out, _ = cli("text", REQUEST, "--strategy", "single", "--json", replies=[hostile])
    assert out.isascii() and json.loads(out)["text"] == hostile


def test_files_are_written_and_no_save_writes_nothing_else(cli, tmp_path, monkeypatch):
    monkeypatch.setenv("REDRAFT_HOME", str(tmp_path / "home"))
    files = ["-o", "out.txt", "--html", "out.html", "--markdown", "out.md", "--no-save"]
    status, out, _ = cli("text", REQUEST, *files, replies=[bees(2), APPROVAL])
    assert (status, out, Path("out.txt").read_text()) == (0, "", bees(2) + "\n")
    assert "scout" in Path("out.html").read_text() and "scout" in Path("out.md").read_text()
    kept = [path for path in (tmp_path / "home").rglob("*") if path.is_file()]
    assert {(path.parent.name, path.stat().st_size) for path in kept} == {("outputs", 64)}, "only digests"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["report", "  "], "request is empty"),
        (["report", "x", "--model", "openai/gpt-5.6-luna"], "openrouter:openai/gpt-5.6-luna"),
        (["report", "x", "--model", "openrouter"], "OPENROUTER_API_KEY"),
        (["run", "x", "--recipe", "sumary"], "'summary'"),
        (["text", "x", "--require", "wrods=5"], "words"),
        (["text", "x", "--require", "words=..5", "--require", "words=9.."], "contradict"),
        (["text", "x", "--rounds", "many"], "--rounds"),
        (["text", "x", "--round", "1"], "--rounds"),
        (["text", "x", "--in-place"], "--draft"),
        (["text", "x", "-o", "no/such/folder.txt"], "folder does not exist"),
        (["text", "x", "--draft", "a.md", "-o", "a.md"], "--in-place"),
        (["text", "-", "--draft", "-"], "only once"),
        (["check", "missing.txt"], "does not exist"),
        (["reprot"], "report"),
    ],
)
def test_bad_input_is_one_line_and_status_2(cli, arguments, message):
    status, out, err = cli(*arguments)
    assert (status, out, err.count("\n")) == (2, "", 1) and message in err


def test_check_and_compare_exit_statuses(cli):
    Path("long.md").write_text(bees(4))
    Path("short.md").write_text(bees(2))
    Path("bad.py").write_text("def f(:\n")
    limit = ["--require", "words=..30"]
    assert [cli("check", name, *limit)[0] for name in ("short.md", "long.md")] == [0, 1]
    assert cli("check", "bad.py")[0] == 1
    assert cli("compare", "long.md", "short.md", *limit)[0] == cli("compare", "long.md", "long.md")[0] == 0
    status, out, _ = cli("compare", "short.md", "long.md", *limit, "--json")
    assert (status, json.loads(out)["verdict"]) == (1, "worse")


def test_a_copied_recipe_runs_and_is_never_overwritten(cli):
    assert cli("recipes", "copy", "report")[0] == 0
    assert cli("recipes", "copy", "report")[0] == 2
    assert cli("run", REQUEST, "--recipe", "report.toml", "--strategy", "single", replies=[bees(2)])[0] == 1
    assert "creative" in cli("recipes", "list")[1] and "journalist" in cli("recipes", "show", "report")[1]


def test_in_place_writes_a_kept_revision_and_leaves_the_original(cli):
    original = (bees(2) + "\r\n\r\n" + bees(2, 2) + "\r\n").encode()
    Path("post.md").write_bytes(original)
    edit = ["text", "--draft", "post.md", "--in-place", "--require", "words=..40", "--rounds", "1"]
    assert cli(*edit, replies=[CRITIQUE, bees(6)])[0] == 1
    assert Path("post.md").read_bytes() == original and not Path("post.md.orig").exists()
    assert cli(*edit, "--strategy", "classic", replies=[CRITIQUE, bees(6)])[0] == 1
    assert Path("post.md").read_bytes() == original
    assert cli(*edit, replies=[CRITIQUE, bees(2) + "\n\n" + bees(1, 2)])[0] == 0
    assert Path("post.md").read_bytes() == (bees(2) + "\r\n\r\n" + bees(1, 2) + "\r\n").encode()
    assert Path("post.md.orig").read_bytes() == original


def test_in_place_never_writes_code_whose_values_changed_unproven(cli):
    Path("mod.py").write_text(before := "def double(n: int) -> int:\n    return n + n\n")
    replies = [CRITIQUE, fenced("def double(n: int) -> int:\n    return n * n"), '{"calls": []}']
    edit = ["code", "Fix it.", "--draft", "mod.py", "--in-place", "--rounds", "1", "--no-judge"]
    _, out, err = cli(*edit, replies=replies)
    assert "n * n" in out and "left as it is" in err and Path("mod.py").read_text() == before


def test_the_request_may_come_from_stdin():
    with Loopback(bees(2), APPROVAL) as server:
        command = [*COMMAND, "text", "--model", "any", "--base-url", server.url]
        done = subprocess.run(command, input=REQUEST, capture_output=True, text=True, check=True)
    assert done.stdout == bees(2) + "\n" and REQUEST in server.requests[0].prompt


def test_ctrl_c_prints_the_best_so_far_and_how_to_resume():
    with Loopback(bees(2), Response("{", ending="stall")) as server:
        command = [*COMMAND, "text", REQUEST, "--model", "any", "--base-url", server.url]
        with subprocess.Popen(
            command,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            # A background job inherits an ignored SIGINT.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        ) as process:
            while len(server.requests) < 2 and process.poll() is None:
                time.sleep(0.02)
            process.send_signal(signal.SIGINT)
            out, err = process.communicate(timeout=60)
    assert (process.returncode, out) == (130, bees(2) + "\n")
    assert "redraft runs resume" in err and "Traceback" not in err


@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [(["--help"], {"pydantic", "rich"}), (["check", "a.md"], {"markdown_it", "sqlite3"})],
)
def test_quick_commands_import_nothing_heavy(arguments, unwanted):
    Path("a.md").write_text(bees(2))
    done = subprocess.run(
        [sys.executable, "-X", "importtime", *COMMAND[1:], *arguments], capture_output=True, text=True
    )
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert done.returncode == 0 and "click" in imported
    assert not imported & {"openai", "jinja2", "jsonschema", "numpy", "pytest", *unwanted}


def test_a_failure_before_the_draft_still_shows_its_bill(cli):
    usage = {"prompt_tokens": 40, "completion_tokens": 256, "cost": 0.5}
    status, out, err = cli("text", REQUEST, "--json", "-q", replies=[Response(finish="length", usage=usage)])
    assert (status, json.loads(out)["usage"]["cost"]) == (3, 0.5)
    assert "--max-tokens" in err and "296 tokens, $0.5" in err


def test_a_cost_limit_passed_by_a_call_of_unknown_price_says_so(cli):
    status, _, err = cli("text", REQUEST, "--budget-usd", "0.01", "-q", replies=[Response(bees(2), cost=1.0)])
    assert status == 0 and "--budget-usd was passed" in err


def test_a_key_among_the_users_texts_is_neither_sent_nor_shown(cli, monkeypatch):
    monkeypatch.setenv("NEBIUS_API_KEY", key := "nb-4f9a1c77e2d05b63")
    Path("notes.md").write_text(f"{bees(2)} The key is {key}.")
    source = ["--source", "notes.md", "--strategy", "single"]
    status, out, err = cli("text", f"{REQUEST} {key}", *source, "--json", replies=[bees(2)])
    assert status == 0 and key not in out + err and "[redacted]" in out
    status, out, err = cli("text", "Tidy it.", "--draft", "notes.md", replies=[bees(2)])
    assert status == 2 and key not in out + err and "holds one of your API keys" in err


def test_a_resumed_edit_can_be_written_in_place(cli):
    Path("post.md").write_text(bees(4))
    edit = ["text", "--draft", "post.md", "--in-place", "--require", "words=..30", "--rounds", "1"]
    status, _, err = cli(*edit, replies=[CRITIQUE, error(402, "no credit left")])
    assert (status, Path("post.md").read_text()) == (3, bees(4))
    resume = err.rpartition("redraft ")[2].split()
    assert resume[-1] == "--in-place" and cli(*resume, replies=[bees(2)])[0] == 0
    assert Path("post.md").read_text() == bees(2)


def test_one_command_takes_the_revision_that_was_held_back(capsys):
    harmful = "- Seats: 120 guests\n- Cost: $450 a day"
    model = reviser(harmful, always("harm", "The price is another."))
    draft = "The hall seats 120 guests, and it costs $400 a day."
    run = redraft.run("Make it easier to scan.", draft=draft, model=model, save=True)
    assert status_of(["runs", "show", run.id]) == 0
    assert run.held_back.command in "".join(capsys.readouterr())
    assert status_of(run.held_back.command.split()[1:]) == 0
    assert capsys.readouterr().out.strip() == harmful
