import random
import unicodedata

import pytest

from redraft.report.safe import one_line, plain


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("a\x1b[31;1mb\x1b[0m", "ab"),
        ("a\x1b]52;c;aGk=\x07b", "ab"),
        ("a\x1b]8;;file:///x\x1b\\b\x1b]8;;\x1b\\", "ab"),
        ("a\x9b2Jb\x1bPq#0\x1b\\", "ab"),
        ("over\rwritten\x08\x00", "overwritten"),
        ("one\r\ntwo\u2028three", "one\ntwo\nthree"),
        ("txt.\u202eexe \ud83d", "txt.exe "),
        ("\x1b]never closed\nnext line\x07", "]never closed\nnext line"),
    ],
)
def test_sequences_and_controls_go(text, shown):
    assert plain(text) == shown


def test_ordinary_text_is_untouched():
    text = "\trows[i] — naïve 漢字 👩\u200d🔬 می\u200cروم\n"
    assert plain(text) == text


def test_no_control_survives_however_a_stream_is_split():
    rng = random.Random(1)
    for _ in range(2000):
        text = "".join(rng.choices("\x1b\x1b[]P\\;2Ja\x07\x9b\x9d\x9c\r\n", k=14))
        cut = rng.randrange(len(text))
        shown = plain(text[:cut]) + plain(text[cut:])
        assert all(c == "\n" or unicodedata.category(c) != "Cc" for c in shown)


def test_one_line_is_cut_at_a_word():
    assert one_line("the quick\n brown fox jumps", 18) == "the quick brown…"
    assert one_line("x" * 30, 10) == "x" * 9 + "…"
