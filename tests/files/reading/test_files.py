import gzip
import io
import os
import random
import sys
import zipfile
from pathlib import Path

import docx
import pytest
from docx.oxml.parser import parse_xml

from redraft.core.errors import UsageError
from redraft.files.documents.limits import MAX_FILE_BYTES, MAX_TEXT
from redraft.files.reading.document import from_text, read_document
from tests.support.documents import pdf, uninstall_docx

TEXT = "Café “Zoë” paid €5.\n\nIt’s done.\n"


def saved(folder: Path, name: str, data: bytes) -> Path:
    (folder / name).write_bytes(data)
    return folder / name


def decode(data: bytes, name: str, **options) -> str:
    return read_document(saved(Path(), name, data), **options).text


def archive(name: str, size: int) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as file:
        file.writestr(name, bytes(size))
    return buffer.getvalue()


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    "codec", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
)
def test_every_way_of_saving_reads_alike(codec: str, end: str) -> None:
    assert decode(TEXT.replace("\n", end).encode(codec), "a.txt") == TEXT


@pytest.mark.parametrize("codec", ["utf-16-le", "utf-16-be"])
@pytest.mark.parametrize(
    "text",
    ["今日は一日中、雨が降りました。\n", "Привет, это обычный текст.\n"],
)
def test_unmarked_utf16_in_other_scripts(codec: str, text: str) -> None:
    assert decode(text.encode(codec), "a.txt") == text


def test_cookies_and_padding() -> None:
    assert decode(b"Done.\x1a", "a.txt") == "Done."
    code = "#!/usr/bin/env python\n# coding: koi8-r\nname = 'Привет'\n"
    assert decode(code.encode("koi8-r"), "a.py") == code


def test_text_passed_directly_is_normalised() -> None:
    assert from_text("\ufeffa\r\nb\ud800", "the draft").text == "a\nb\ufffd"
    with pytest.raises(UsageError, match="the draft is too large"):
        from_text("a" * (MAX_TEXT + 1), "the draft")


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.txt", b"", "empty"),
        ("a.txt", b"\xef\xbb\xbf \r\n", "empty"),
        ("a.txt", random.Random(0).randbytes(4000), "binary"),
        ("a.txt", bytes(500) + b"\x07", "binary"),
        ("a.txt", gzip.compress(b"text", mtime=0), "compressed"),
        ("a.txt", "Zażółć".encode("utf-16")[:-1], "not valid utf-16"),
        ("a.py", "name = 'café'".encode("cp1252"), "Python cannot read"),
        ("a.py", b"# coding: klingon\n", "unknown encoding"),
        ("a.py", b"# coding: hex\n", "not valid hex"),
        ("a.png", b"\x89PNG\r\n\x1a\n", "image"),
        ("a.doc", b"\xd0\xcf\x11\xe0\xa1\xb1", "Office"),
        ("a.rtf", b"{\\rtf1 text}", "RTF"),
        ("a.xlsx", archive("xl/book.xml", 10), "not DOCX"),
        ("a.docx", archive("word/document.xml", 101_000_000), "too large"),
        ("a.docx", b"PK\x03\x04 cut short", "damaged"),
        ("a.pdf", b"%PDF-1.4 cut short", "damaged"),
        ("a.pdf", pdf(None, None), "scanned"),
        ("a.pdf", pdf("Some text", password="secret"), "encrypted"),
        ("a.html", b"<html><script>go()</script></html>", "no text"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_files_get_one_line(tmp_path: Path, name: str, data: bytes, cause: str) -> None:
    with pytest.raises(UsageError) as raised:
        read_document(saved(tmp_path, name, data))
    message = str(raised.value).replace(str(tmp_path), "")
    assert name in message and cause in message and "\n" not in message


def test_paths_that_are_not_files(tmp_path: Path) -> None:
    os.truncate(huge := saved(tmp_path, "huge.txt", b""), MAX_FILE_BYTES + 1)
    for path, cause in ((tmp_path, "is a folder"), (tmp_path / "no", "does not exist"), (huge, "too large")):
        with pytest.raises(UsageError, match=cause):
            read_document(path)


def test_a_pytest_id_is_told_from_a_missing_file(tmp_path):
    tests = saved(tmp_path, "test_a.py", b"assert True")
    with pytest.raises(UsageError, match="Leave out the '::' part"):
        read_document(Path(f"{tests}::test_one"))
    with pytest.raises(UsageError, match="does not exist"):
        read_document(tmp_path / "test_b.py::test_one")


def test_pipes_and_standard_input(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(TEXT.encode("utf-16"))))
    reader, writer = os.pipe()
    os.write(writer, TEXT.encode())
    os.close(writer)
    documents = [read_document(Path("-")), read_document(Path(f"/dev/fd/{reader}"))]
    os.close(reader)
    assert [(document.text, document.path) for document in documents] == [(TEXT, None)] * 2


def test_any_bytes_give_clean_text_or_a_message() -> None:
    rng = random.Random(2)
    pieces = [
        b"\xff\xfe",
        b"\xef\xbb\xbf",
        b"\r",
        b"\n",
        b"\x00",
        b"\xd8",
        b"\x81",
        b"text ",
        b"\xc3\xa9",
        b"# coding: utf-7\n",
    ]
    for _ in range(400):
        try:
            text = decode(b"".join(rng.choices(pieces, k=rng.randint(0, 8))), rng.choice(["a.py", "a.txt"]))
        except UsageError:
            continue
        assert b"\r" not in text.encode()


def test_html_reads_as_it_is_seen(tmp_path: Path) -> None:
    page = (
        "<!doctype html><title>Site</title><style>p{}</style><nav>Menu</nav><h1>Re<b>port</b></h1><!-- 9 -->"
        "<p>Caf&eacute;\n 12<sup>3</sup><p hidden>secret<ul><li><p>one</p><li>two</ul>"
        "<table><tr><td><p>1</p><td>200</table><pre>a\n  b</pre>"
    )
    path = saved(tmp_path, "download", page.encode())
    assert (
        read_document(path).text
        == "# Report\n\nCafé 12³\n\n- one\n\n- two\n\n| 1 | 200 |\n\n```\na\n  b\n```\n"
    )
    assert read_document(path, convert=False).text == page
    assert "deep" in read_document(saved(tmp_path, "a.html", b"<div>" * 3000 + b"deep")).text


def test_pdf_typesetting_is_undone(tmp_path: Path) -> None:
    data = pdf("The ~rst inter-\nnational long-\nterm plan is long-term.", None, password="")
    document = read_document(saved(tmp_path, "a.pdf", data))
    assert document.text == "The first international long-term plan is long-term.\n"
    assert "page 2" in document.remarks[0]


def test_docx_has_its_tables_and_accepted_changes(tmp_path: Path) -> None:
    document = docx.Document()
    document.add_heading("Plan", 2)
    namespace = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'
    paragraph = document.add_paragraph("Cost: ")
    paragraph._p.append(parse_xml(f"<w:del {namespace}><w:r><w:delText>4</w:delText></w:r></w:del>"))
    paragraph._p.append(parse_xml(f"<w:ins {namespace}><w:r><w:t>5</w:t></w:r></w:ins>"))
    for cell, text in zip(document.add_table(1, 2).rows[0].cells, ("Leeds", "12"), strict=True):
        cell.text = text
    document.add_paragraph("Hire", "List Bullet")
    document.save(str(tmp_path / "a.docx"))
    assert read_document(tmp_path / "a.docx").text == "## Plan\n\nCost: 5\n\n| Leeds | 12 |\n\n- Hire\n"


def test_a_missing_extra_is_named(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    path = saved(tmp_path, "a.docx", archive("word/document.xml", 10))
    uninstall_docx(monkeypatch)
    with pytest.raises(UsageError, match=r"\[documents\] extra"):
        read_document(path)


def test_a_stray_nul_does_not_turn_a_short_text_into_ideographs() -> None:
    with pytest.raises(UsageError, match="NUL"):
        decode("# Style\n\n- Use plain words, like café.\0\n- Never say synergy.\n".encode(), "guide.md")
