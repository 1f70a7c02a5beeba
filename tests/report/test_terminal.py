import io
import re
import subprocess
import sys

import pytest
from rich.cells import cell_len
from rich.console import Console

import redraft
from redraft.core.calls import Call, Fault, Reply, Usage
from redraft.core.errors import UsageError
from redraft.core.evidence import Decision
from redraft.core.profile import Profile
from redraft.core.protocols import Event, Step
from redraft.core.record import progressed
from redraft.core.task import Document
from redraft.report import terminal
from redraft.report.layout.check import check_receipt, comparison_receipt
from redraft.report.layout.rounds import round_receipt
from redraft.report.layout.run import run_receipt
from redraft.report.progress.run import RunProgress
from redraft.testing import ScriptedModel
from tests.report import samples
from tests.report.samples import code_run, finding, hostile_run, prose_run, revision, run_of, version
from tests.support.script import FAULTY, REQUEST, bees

RUNS = samples.every_kind_of_run()
STYLES = re.compile(r"\x1b\[[\d;]*m")


def screen(**options):
    return Console(**{"file": io.StringIO(), "width": 60, "_environ": {"TERM": "xterm"}, **options})


def printed(view, *args, console=None, **keywords):
    console = console or screen()
    view(console, *args, **keywords)
    return console.file.getvalue()


def receipt(layout, record, *, verbose=False, console=None):
    return printed(terminal.print_receipt, layout(record, brief=not verbose), console=console)


def flat(text):
    return " ".join(text.split())


def test_a_long_name_with_no_detail_leaves_no_blank_line():
    names = [f"test: test_an_order_of_{count}_items_ships_free" for count in (2, 3)]
    findings = tuple(redraft.Finding(check=name, status="pass") for name in names)
    result = redraft.CheckResult(passed=True, findings=findings, words=1, usage=Usage(calls=0))
    assert f"  ✓  {names[0]}\n  ✓  {names[1]}\n" in receipt(check_receipt, result)


@pytest.mark.parametrize("verbose", [False, True])
@pytest.mark.parametrize("name", RUNS)
def test_any_run_fits_60_columns_and_sends_only_styles(name, verbose):
    shown = receipt(run_receipt, RUNS[name], verbose=verbose, console=screen(force_terminal=True))
    text = STYLES.sub("", shown)
    assert text != shown
    assert not re.search(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u202e]", text)
    assert all(cell_len(line) <= 60 for line in text.splitlines())


@pytest.mark.parametrize("options", [{}, {"force_terminal": True, "no_color": True}])
def test_piped_or_without_colour_it_is_plain(options):
    shown = receipt(run_receipt, prose_run(), verbose=True, console=screen(**options))
    assert "\x1b" not in shown and " \n" not in shown
    assert "[-4.2-]{+2.4+}" in shown


def test_the_receipt_says_whether_why_and_at_what_cost():
    shown = flat(receipt(run_receipt, prose_run()))
    for words in (
        "Better than the draft Decided by required checks. It now passes words.",
        "✗ → ✓ words 41 words; the limit is 45 was: 55 words; the limit is 45 from “in at most 45 words”",
        "Words 55 → 41 Tokens 1,230 in, 480 out (384 cached, 96 reasoning) Cost $0.0012 Time 12 s",
        "Only names and figures were held to the source.",
        "no support in the source for 1 claim",
        "still open: No resident is quoted. (critic's opinion)",
        "Round 2 Rejected: worse",
        "further rounds brought no gain",
    ):
        assert words in shown


def test_the_last_line_does_not_hide_an_unmet_requirement():
    shown = receipt(run_receipt, run_of(version("a", finding("words", "fail"))))
    assert "A required check is not met." in flat(shown.rsplit("\n\n", 1)[1])


def test_only_verbose_shows_every_version_and_check():
    short, full = (receipt(run_receipt, code_run(), verbose=v) for v in (False, True))
    for words in ("return b", "test_value[199]", "Use a loop.", "Replaced the recursion"):
        assert words in flat(full) and words not in flat(short)


def test_a_long_run_still_has_a_short_receipt():
    failing = [finding(f"test_{n}", "fail", "assert 1 == 2") for n in range(300)]
    rejected = Decision(verdict="same", reason="Nothing changed.")
    later = (revision("b", *failing, round=n, decision=rejected) for n in range(1, 40))
    shown = receipt(run_receipt, run_of(version("a", *failing), *later))
    assert len(shown.splitlines()) < 40 and "288 more" in shown and "0 of 39 versions kept" in shown


def test_a_diff_is_summed_up_only_when_it_is_long_and_shares_little():
    def shown(before, after):
        kept = Decision(verdict="unproven", reason="As asked.", kept=True)
        return receipt(run_receipt, run_of(version(before), revision(after, decision=kept)))

    assert "[-old-]{+new+}" in shown("old", "new")
    assert "Mostly rewritten: 0% is shared" in shown("old " * 500, "new " * 500)
    assert "shows all the changes" in shown("all the same old " * 200, "all the same new " * 200)


def test_brackets_are_not_markup_anywhere():
    run, wide = hostile_run(), {"width": 110}
    for shown in (
        receipt(run_receipt, run_of(error=samples.HOSTILE), console=screen(**wide)),
        receipt(check_receipt, samples.check_of(run), console=screen(**wide)),
        receipt(comparison_receipt, samples.comparison_of(run), console=screen(**wide)),
        printed(terminal.print_text, samples.HOSTILE, None, console=screen(**wide)),
    ):
        assert "rows[i] list[int] [/notes/a] ok done" in flat(shown)
        assert ":smile:" in shown and "<script>" in shown


def test_a_rejected_round_can_be_read():
    shown = printed(terminal.print_receipt, round_receipt(code_run(), 2))
    assert "Rejected: worse" in shown and "6 │     return b" in shown
    assert "return fib(n - 1)" in printed(terminal.print_receipt, round_receipt(code_run(), 0))
    with pytest.raises(UsageError, match=r"no round 7\. Its rounds are 0, 1, 2"):
        round_receipt(code_run(), 7)


def test_a_poem_keeps_its_lines_and_a_link_its_address():
    shown = printed(
        terminal.print_text, "**Frost** on glass\nthe [kettle](tea.html) sings\n\n[1]: notes.txt", None
    )
    assert shown == "Frost on glass\nthe kettle (tea.html) sings\n\n[1]: notes.txt\n"


def test_a_long_line_of_code_folds_without_loss():
    line = "x = '" + "漢a" * 50 + "'"
    shown = printed(terminal.print_text, f"\n{line}\n", "python").splitlines()
    assert shown[0] == "1 │" and "".join(part.split("│ ")[1] for part in shown[1:]) == line


def test_an_ascii_stream_gets_ascii():
    stream = io.TextIOWrapper(io.BytesIO(), encoding="ascii")
    terminal.print_receipt(screen(file=stream), run_receipt(prose_run()))
    assert b"x > +  words" in stream.buffer.getvalue()


def test_check_loads_nothing_heavy(pytestconfig):
    program = (
        "import sys; from rich.console import Console; from redraft.report.terminal import print_receipt\n"
        "from redraft.report.layout.check import check_receipt\n"
        "from tests.report.samples import check_of, prose_run\n"
        "print_receipt(Console(), check_receipt(check_of(prose_run()), brief=True))\n"
        "heavy = {'pygments', 'markdown_it', 'jinja2', 'rapidfuzz', 'redraft.loop'}\n"
        "sys.exit(' '.join(heavy & set(sys.modules)) or 0)"
    )
    done = subprocess.run(
        [sys.executable, "-c", program], cwd=pytestconfig.rootpath, capture_output=True, encoding="utf-8"
    )
    assert (done.returncode, done.stderr) == (0, "") and "Failed" in done.stdout


def follow(console, step, *pieces):
    """All that is printed for one step whose first call fails, and the live display as the text ends."""
    fault = Fault(kind="rate_limit", message="Too [/many] requests.")
    failed = Call(step="revise", role="reviser", model="m", status="failed", fault=fault, usage=Usage())
    run = run_of(version("a"), calls=())
    with RunProgress(console, verbose=False) as progress:
        retrying = progressed(run._with(calls=(failed,)), failures=(0,))
        for kind, state in (("start", run), ("step", run), ("update", retrying), ("step", retrying)):
            progress(Event(kind, state, step))
        for piece in pieces:
            progress(Event("text", run, step, piece))
        live = printed(Console.print, progress)
        progress(Event("update", code_run(), step))
    return console.file.getvalue(), live


def test_piped_progress_is_a_line_a_step():
    log, _ = follow(screen(width=100), Step("revise", 0, 1), "streamed")
    assert [line.split("] ", 1)[-1] for line in log.splitlines()] == [
        "Model: openai:small",
        "Round 1: revising",
        "Trying again (attempt 2): Too [/many] requests.",
        "Round 1: kept, better",
        "Round 2: rejected, worse",
    ]


@pytest.mark.parametrize("no_color", [False, True])
def test_streamed_text_is_shown_and_split_escapes_do_nothing(no_color):
    pieces = ("list[int] ok\x1b", "[3", "J\x1b]0;re", "named\x07 done")
    log, live = follow(screen(force_terminal=True, no_color=no_color), Step("revise", 0, 1), *pieces)
    assert "Round 1: revising" in live and "in all" in live and "list[int] ok done" in live
    assert not re.search("\x1b\\[3J|\x1b]|\x07", log)
    if no_color:
        assert "\x1b" not in log and "list[int] ok" in log
    else:
        assert log.rindex("\x1b[?25h") > log.rindex("\x1b[?25l"), "the cursor is left hidden"


def test_the_best_version_so_far_stays_in_sight():
    _, live = follow(screen(width=100), Step("revise", 0, 1), "Newer words")
    assert live.splitlines()[:2] == ["Best so far: the draft. Ctrl-C stops and gives you this.", "  │ a"]
    assert live.splitlines()[-1] == "  │ Newer words"


def test_a_wait_says_what_it_is_for():
    _, live = follow(screen(width=100), Step("revise", 0, 1))
    assert "Waiting to try again: the service is limiting requests" in live


def test_a_structured_reply_streams_as_sentences():
    reply = '{"summary": "Too \\"dry\\".", "problems": [{"severity": "major", "issue": "No exam'
    _, live = follow(screen(), Step("critique", 0, 1), reply)
    assert live.splitlines()[-2:] == ['  │ Too "dry".', "  │ No exam"]


async def test_progress_follows_the_real_loop():
    busy = Reply(fault=Fault(kind="rate_limit", message="Busy.", retry_after=0.001))
    model = ScriptedModel(draft=[busy, bees(4)], critique=FAULTY, revise=bees(2))
    console = screen(width=100)
    with RunProgress(console, verbose=True) as progress:
        async for event in redraft.stream(REQUEST, model=model, require=["sentences=2"], rounds=1):
            progress(event)
    log = console.file.getvalue()
    for words in ("(attempt 2): Busy.", "0 of 1 required check passed", "tokens: ", "Round 1: kept, better"):
        assert words in log


@pytest.mark.parametrize("small", [False, True])
async def test_progress_tells_of_a_reading_only_where_a_judge_is_asked(small):
    model = ScriptedModel(critique=FAULTY, revise=bees(3).replace("Honey bees", "Bees"))
    model.profile = Profile(small=small)
    console = screen(width=100)
    with RunProgress(console) as progress:
        async for event in redraft.stream("Tighten this.", draft=bees(3), model=model, rounds=1):
            progress(event)
    log = console.file.getvalue()
    assert "Round 1: revising" in log and ("reading the edit" in log) == (not small)


def test_a_short_program_that_was_rewritten_shows_its_diff():
    before = "\n".join(f"SELECT a{number} FROM t;" for number in range(15))
    after = "\n".join(f"WITH x AS (VALUES ({number})) TABLE x;" for number in range(15))
    model = ScriptedModel(critique=FAULTY, revise=f"```sql\n{after}\n```")
    draft = Document(text=before, name="query.sql")
    run = redraft.run("Rewrite this SQL.", recipe="code", draft=draft, model=model)
    stream = io.StringIO()
    terminal.print_receipt(screen(file=stream), run_receipt(run, brief=True))
    assert "- SELECT a14 FROM t;" in stream.getvalue() and "+ WITH x AS (VALUES (14))" in stream.getvalue()
