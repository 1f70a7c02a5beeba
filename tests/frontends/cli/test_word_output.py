import json
from pathlib import Path

import pytest

from redraft.files.documents.word import tracked_copy
from redraft.files.reading.document import read_document
from redraft.frontends.cli import status_of
from tests.support.documents import run, uninstall_docx, word
from tests.support.loopback import Loopback
from tests.support.script import CLEAN, FAULTY, REQUEST, bees

EDIT = ("text", "Shorten it.", "--draft", "draft.docx", "--strategy", "classic", "--rounds", "1")


@pytest.fixture
def cli(capsys):
    """Gives the status, stdout, stderr and the number of calls."""

    def command(*arguments, replies=None):
        with Loopback(*(replies or ())) as server:
            served = ["--model", "any", "--base-url", server.url] if replies else []
            status = status_of([*arguments, *served])
            return (status, *capsys.readouterr(), len(server.requests))

    return command


def edited(cli, *more):
    Path("draft.docx").write_bytes(word(f"<w:p>{run(bees(4))}</w:p>"))
    return cli(*EDIT, *more, replies=[json.dumps(FAULTY), bees(2), json.dumps(CLEAN)])


def is_tracked(name):
    return b"delText" in tracked_copy.WordFile(Path(name).read_bytes(), name).document.part.blob


def test_a_docx_name_gives_a_word_file(cli):
    cli("text", REQUEST, "--strategy", "single", "-o", "out.DOCX", replies=[f"# Bees\n\n{bees(2)}"])
    assert Path("out.DOCX").read_bytes().startswith(b"PK")
    assert read_document(Path("out.DOCX")).text == f"# Bees\n\n{bees(2)}\n"


def test_a_word_draft_gets_tracked_changes_now_and_from_the_saved_run(cli):
    run_id = json.loads(edited(cli, "-o", "out.docx", "--json")[1])["id"]
    assert cli("runs", "show", run_id, "-o", "shown.docx")[0] == 0
    assert cli("runs", "resume", run_id, "-o", "resumed.docx")[0] == 0
    for name in ("out.docx", "shown.docx", "resumed.docx"):
        assert is_tracked(name) and read_document(Path(name)).text == bees(2) + "\n"
    status, _, err, _ = cli("runs", "show", run_id, "-o", "draft.docx")
    assert status == 2 and "overwrite" in err and not is_tracked("draft.docx")

    Path("draft.docx").write_bytes(word(f"<w:p>{run('Something else.')}</w:p>"))
    status, _, err, _ = cli("runs", "show", run_id, "-o", "later.docx")
    assert status == 0 and "draft.docx has changed" in err and not is_tracked("later.docx")
    assert read_document(Path("later.docx")).text == bees(2) + "\n"


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (("-o", "out.pdf"), ".pdf"),
        (("-o", "out.odt"), ".odt"),
        (("--html", "out.pdf"), ".pdf"),
        (("-o", "out.docx"), "already has tracked changes"),
    ],
)
def test_what_cannot_be_written_is_refused_before_any_call(cli, flags, cause):
    Path("draft.docx").write_bytes(word(f"<w:p><w:ins>{run(bees(4))}</w:ins></w:p>"))
    status, _, err, calls = cli(*EDIT, *flags, replies=["unused"])
    assert (status, calls, list(Path().glob("out.*"))) == (2, 0, []) and cause in err


def test_a_missing_extra_is_named_before_any_call(cli, monkeypatch):
    uninstall_docx(monkeypatch)
    status, _, err, calls = cli("text", REQUEST, "-o", "out.docx", replies=["unused"])
    assert (status, calls) == (2, 0) and "[documents] extra" in err


def test_the_result_goes_to_stdout_if_the_file_cannot_be_made(cli, monkeypatch):
    monkeypatch.setattr(tracked_copy, "revised", lambda *_: 1 / 0)
    status, out, err, _ = edited(cli, "-o", "out.docx")
    assert (status, out) == (2, bees(2) + "\n") and "out.docx could not be made" in err
