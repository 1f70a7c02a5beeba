import io
import sys
from pathlib import Path

import pytest

import redraft
from redraft import UsageError
from redraft.files.reading.document import read_document
from redraft.files.writing.in_place import InPlace, write_drafts
from redraft.frontends.cli import status_of
from redraft.testing import ScriptedModel

POLISH = "Wczoraj poszedłem do sklepu i kupiłem świeży chleb."
GREEK = "Καλημέρα, πώς είστε σήμερα;"


def saved(name, text, codec):
    Path(name).write_bytes(text.encode(codec))
    return Path(name)


@pytest.mark.parametrize(
    ("codec", "text"),
    [
        ("cp1252", "It costs £5 a month."),
        ("cp1252", "El niño comió mañana en España."),
        ("cp1252", "Größe und Maße für die Tür."),
        ("cp1252", "It was 20°C – a naïve ½ guess."),
        ("cp1252", "The council planted trees along the road.\n" * 9000 + "So did the café’s owner."),
        ("cp1250", POLISH),
        ("cp1250", "Příliš žluťoučký kůň úpěl ďábelské ódy."),
        ("cp1251", "Это текст в старой кодировке."),
        ("cp932", "今日は一日中、雨が降りました。"),
    ],
    ids=lambda value: value[:12],
)
def test_a_code_page_is_read_rightly(codec, text):
    document = read_document(saved("a.txt", text, codec))
    assert (document.text, document.encoding) == (text, codec)


@pytest.mark.parametrize(
    ("text", "codec"),
    [("Plain.", "ascii"), ("A page of plain text.\n" * 20 + "\f", "ascii"), (POLISH, "utf-8-sig")],
)
def test_nothing_is_said_of_utf8(text, codec):
    assert read_document(saved("a.txt", text, codec)).how_read == ()


def test_the_receipt_names_the_encoding_of_every_file():
    page = saved("page.html", f"<p>{POLISH}</p>", "cp1250")
    found = redraft.compare(saved("a.md", POLISH, "cp1250"), saved("b.md", POLISH, "utf-16"), source=page)
    assert found.before.text == found.after.text == POLISH
    assert {remark.partition(";")[0] for remark in found.remarks} >= {
        "a.md was read as Windows-1250",
        "b.md was read as UTF-16",
        "page.html was read as Windows-1250",
    }


def test_a_named_encoding_is_used_to_read_and_to_write_back():
    draft = saved("a.md", f"{GREEK}\r\n", "cp1253")
    run = redraft.run(draft=draft, encoding="Windows-1253", strategy="single", model=ScriptedModel())
    assert run.text == f"{GREEK}\n"
    write_drafts({InPlace(draft, run.task.draft): "Καλησπέρα.\n"})
    assert draft.read_bytes() == "Καλησπέρα.\r\n".encode("cp1253")


def test_a_batch_names_the_encoding_of_its_tasks():
    tasks, guide = saved("tasks.csv", f'request\n"{GREEK}"\n', "cp1253"), saved("guide.md", GREEK, "cp1253")
    with pytest.warns(UserWarning, match="tasks.csv was read as Windows-1253"):
        [run] = redraft.batch(
            tasks, guide=guide, encoding="cp1253", strategy="single", model=ScriptedModel(draft="Hello.")
        )
    assert run.task.request == run.task.guide.text == GREEK


def test_a_piped_request_follows_the_flag(monkeypatch, capsys):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(GREEK.encode("cp1253"))))
    saved("a.md", "Hello.", "ascii")
    assert status_of(["check", "a.md", "--request", "-", "--encoding", "cp1253"]) == 0
    assert "stdin was read as Windows-1253" in capsys.readouterr().err


@pytest.mark.parametrize(
    "command", ["check a.csv", "compare a.csv a.csv", "text --draft a.csv", "batch a.csv", "eval a.csv"]
)
@pytest.mark.parametrize(
    ("encoding", "words"),
    [
        ("klingon", "names no text encoding"),
        ("base64", "names no text"),
        ("utf8", "a.csv is not valid utf-8"),
    ],
)
def test_a_wrong_encoding_is_one_line(command, encoding, words, capsys):
    saved("a.csv", f"request\n{POLISH}\n", "cp1250")
    assert status_of([*command.split(), "--encoding", encoding]) == 2
    assert words in capsys.readouterr().err


def test_an_encoding_is_checked_even_when_no_file_is_read():
    with pytest.raises(UsageError, match="names no text encoding"):
        redraft.check("Hello.", encoding=5)
