import os
import random
from pathlib import Path

import pytest

from redraft.core.errors import UsageError
from redraft.inputs.files import from_text, read_document
from redraft.inputs.rewrite import InPlace, write_atomically
from tests.support.documents import pdf


def prepared(path: Path, data: bytes) -> InPlace:
    path.write_bytes(data)
    return InPlace(path, read_document(path))


@pytest.mark.parametrize("codec", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32", "cp1252"])
def test_encoding_and_line_ends_are_kept(tmp_path: Path, codec: str) -> None:
    original = "café\r\nold\r\nmixed\nend\r\n".encode(codec)
    backup = prepared(tmp_path / "a.md", original).write("café\nnew €\nmixed\nend")
    assert (tmp_path / "a.md").read_bytes() == "café\r\nnew €\r\nmixed\nend\r\n".encode(codec)
    assert backup.read_bytes() == original


def test_a_big_endian_file_keeps_its_byte_order_and_its_mark(tmp_path):
    prepared(tmp_path / "a.md", "\ufeffold\n".encode("utf-16-be")).write("new\n")
    assert (tmp_path / "a.md").read_bytes() == "\ufeffnew\n".encode("utf-16-be")


def test_a_draft_that_was_saved_without_its_encoding(tmp_path):
    (path := tmp_path / "a.md").write_bytes("The café’s menu\n".encode("cp1252"))
    InPlace(path, read_document(path)._with(encoding=None)).write("The café’s list\n")
    assert path.read_bytes() == "The café’s list\n".encode("cp1252")


def test_any_edit_reads_back_and_no_edit_changes_nothing(tmp_path: Path) -> None:
    rng = random.Random(3)
    for number in range(60):
        path = tmp_path / f"{number}.txt"
        original = b"start" + b"".join(rng.choices([b"a", b"b", " é".encode(), b"\r", b"\n", b"\r\n"], k=20))
        rewrite = prepared(path, original)
        lines = read_document(path).text.split("\n")
        rewrite.write("\n".join(lines))
        assert path.read_bytes() == original
        lines[rng.randrange(1, len(lines))] = rng.choice(["", "new"])
        edited = "\n".join(lines) + "\n"
        prepared(path, original).write(edited)
        assert read_document(path).text == edited


def test_mode_symlink_and_earlier_backups_survive(tmp_path: Path) -> None:
    target, link = tmp_path / "real.py", tmp_path / "link.py"
    target.touch(0o700)
    link.symlink_to(target)
    backups = [prepared(link, data).write("new\n") for data in (b"one\n", b"two\n")]
    assert link.is_symlink() and target.read_text() == "new\n"
    assert [backup.read_text() for backup in backups] == ["one\n", "two\n"]
    assert {path.stat().st_mode & 0o777 for path in (target, *backups)} == {0o700}


def test_text_that_the_encoding_cannot_hold(tmp_path: Path) -> None:
    rewrite = prepared(tmp_path / "a.py", b"# coding: latin-1\nx = '\xe9'\n")
    rewrite.write("# coding: latin-1\nx = 'é→'\n")
    assert (tmp_path / "a.py").read_bytes() == "# coding: utf-8\nx = 'é→'\n".encode()
    assert "UTF-8" in rewrite.remarks[0]


def test_a_file_that_changed_is_left_alone(tmp_path: Path) -> None:
    rewrite = prepared(tmp_path / "a.md", b"old\n")
    (tmp_path / "a.md").write_text("theirs\n")
    with pytest.raises(UsageError, match="changed during the run"):
        rewrite.write("ours\n")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["theirs\n"]


def test_a_failed_write_leaves_only_the_original(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    def full(*_: object) -> None:
        raise OSError(28, "No space left on device")

    rewrite = prepared(tmp_path / "a.md", b"old\n")
    monkeypatch.setattr(os, "replace", full)
    with pytest.raises(UsageError, match="No space"):
        rewrite.write("new\n")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old\n"]


def test_what_cannot_be_rewritten_is_refused_at_once(tmp_path: Path) -> None:
    for name, data in (("a.pdf", pdf("Some text")), ("a.html", b"<p>Some text</p>")):
        with pytest.raises(UsageError, match="never rewritten"):
            prepared(tmp_path / name, data)
    with pytest.raises(UsageError, match="standard input"):
        InPlace(Path("-"), from_text("text", "the draft"))
    (locked := tmp_path / "a.md").write_text("text")
    locked.chmod(0o444)
    with pytest.raises(UsageError, match="is read-only"):
        InPlace(locked, read_document(locked))


def test_write_atomically(tmp_path: Path, capfd: pytest.CaptureFixture[str]) -> None:
    for text in ("one", "é"):
        write_atomically(tmp_path / "out.md", text)
    assert [path.read_bytes() for path in tmp_path.iterdir()] == ["é".encode()]
    write_atomically(Path("/dev/stdout"), "shown")
    assert capfd.readouterr().out == "shown"
    with pytest.raises(UsageError, match="folder does not exist"):
        write_atomically(tmp_path / "no" / "out.md", "text")
