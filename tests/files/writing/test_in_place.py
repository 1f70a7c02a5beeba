import os
import random
from pathlib import Path

import pytest

from redraft.core.errors import UsageError
from redraft.files.reading.document import from_text, read_document
from redraft.files.writing.in_place import InPlace, write_drafts
from tests.support.documents import pdf


def prepared(path: Path, data: bytes) -> InPlace:
    path.write_bytes(data)
    return InPlace(path, read_document(path))


def write(file: InPlace, text: str) -> None:
    write_drafts({file: text})


@pytest.mark.parametrize("codec", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32", "cp1252"])
def test_encoding_and_line_ends_are_kept(tmp_path: Path, codec: str) -> None:
    original = "café\r\nold\r\nmixed\nend\r\n".encode(codec)
    write(prepared(tmp_path / "a.md", original), "café\nnew €\nmixed\nend")
    assert (tmp_path / "a.md").read_bytes() == "café\r\nnew €\r\nmixed\nend\r\n".encode(codec)
    assert (tmp_path / "a.md.orig").read_bytes() == original


def test_a_big_endian_file_keeps_its_byte_order_and_its_mark(tmp_path):
    write(prepared(tmp_path / "a.md", "\ufeffold\n".encode("utf-16-be")), "new\n")
    assert (tmp_path / "a.md").read_bytes() == "\ufeffnew\n".encode("utf-16-be")


def test_a_draft_that_was_saved_without_its_encoding(tmp_path):
    (path := tmp_path / "a.md").write_bytes("The café’s menu\n".encode("cp1252"))
    write(InPlace(path, read_document(path)._with(encoding=None)), "The café’s list\n")
    assert path.read_bytes() == "The café’s list\n".encode("cp1252")


def test_any_edit_reads_back_and_no_edit_changes_nothing(tmp_path: Path) -> None:
    rng = random.Random(3)
    for number in range(60):
        path = tmp_path / f"{number}.txt"
        original = b"start" + b"".join(rng.choices([b"a", b"b", " é".encode(), b"\r", b"\n", b"\r\n"], k=20))
        rewrite = prepared(path, original)
        lines = read_document(path).text.split("\n")
        write(rewrite, "\n".join(lines))
        assert path.read_bytes() == original
        lines[rng.randrange(1, len(lines))] = rng.choice(["", "new"])
        edited = "\n".join(lines) + "\n"
        write(prepared(path, original), edited)
        assert read_document(path).text == edited


def test_mode_symlink_and_earlier_backups_survive(tmp_path: Path) -> None:
    target, link = tmp_path / "real.py", tmp_path / "link.py"
    target.touch(0o700)
    link.symlink_to(target)
    for data in (b"one\n", b"two\n"):
        write(prepared(link, data), "new\n")
    backups = [tmp_path / "real.py.orig", tmp_path / "real.py.2.orig"]
    assert link.is_symlink() and target.read_text() == "new\n"
    assert [backup.read_text() for backup in backups] == ["one\n", "two\n"]
    assert {path.stat().st_mode & 0o777 for path in (target, *backups)} == {0o700}


def test_text_that_the_encoding_cannot_hold(tmp_path: Path) -> None:
    rewrite = prepared(tmp_path / "a.py", b"# coding: latin-1\nx = '\xe9'\n")
    write(rewrite, "# coding: latin-1\nx = 'é→'\n")
    assert (tmp_path / "a.py").read_bytes() == "# coding: utf-8\nx = 'é→'\n".encode()
    assert "UTF-8" in rewrite.remarks[0]


def test_a_file_that_changed_is_left_alone(tmp_path: Path) -> None:
    rewrite = prepared(tmp_path / "a.md", b"old\n")
    (tmp_path / "a.md").write_text("theirs\n")
    with pytest.raises(UsageError, match="changed during the run"):
        write(rewrite, "ours\n")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["theirs\n"]


def test_a_failed_write_leaves_only_the_original(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    def full(*_: object) -> None:
        raise OSError(28, "No space left on device")

    rewrite = prepared(tmp_path / "a.md", b"old\n")
    monkeypatch.setattr(os, "replace", full)
    with pytest.raises(UsageError, match="No space"):
        write(rewrite, "new\n")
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


def test_new_files_and_their_folders_are_part_of_the_write():
    draft = prepared(Path("a.py"), b"x = 1\n")
    told = write_drafts({draft: "from pkg.sub.b import x\n"}, {Path("pkg/sub/b.py"): "x = 1\n"})
    assert Path("pkg/sub/b.py").read_text() == Path("a.py.orig").read_text() == "x = 1\n"
    assert told[1] == f"Created {Path('pkg/sub/b.py')}."


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("theirs.py", "y = 2\n", "already exists"),
        ("theirs.py/b.py", "y = 2\n", "cannot be written"),
        ("lib/b.js", "let y = (2;\n", "does not parse"),
    ],
)
def test_a_new_file_that_cannot_be_made_stops_the_whole_write(name, text, cause):
    draft = prepared(Path("a.py"), b"x = 1\n")
    Path("theirs.py").write_text("mine\n")
    with pytest.raises(UsageError, match=cause):
        write_drafts({draft: "x = 2\n"}, {Path("new/c.py"): "z = 3\n", Path(name): text})
    assert {path.name: path.read_text() for path in Path().iterdir()} == {
        "a.py": "x = 1\n",
        "theirs.py": "mine\n",
    }


def test_a_text_that_breaks_its_files_syntax_is_not_written():
    with pytest.raises(UsageError, match=r"a\.json does not parse \(line 1"):
        write(prepared(Path("a.json"), b'{"a": 1}\n'), '{"a": 1,}\n')
    assert os.listdir() == ["a.json"]


def test_a_name_with_no_room_for_a_backup_is_refused_and_leaves_nothing():
    with pytest.raises(UsageError, match="too long"):
        write(prepared(Path("a" * 253), b"old\n"), "new\n")
    assert os.listdir() == ["a" * 253]


def test_the_write_goes_on_where_redraft_has_no_folder_of_its_own(monkeypatch):
    draft = prepared(Path("a.md"), b"old\n")
    monkeypatch.setenv("REDRAFT_HOME", os.path.abspath("a.md"))
    write(draft, "new\n")
    assert (Path("a.md").read_text(), Path("a.md.orig").read_text()) == ("new\n", "old\n")
