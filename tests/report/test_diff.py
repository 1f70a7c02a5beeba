import random

import pytest

from redraft.report import diff


def changed(before, after, kind):
    return [
        p.text.strip() for row in diff.compare(before, after, None) for p in row.fragments if p.kind == kind
    ]


def sides(rows, joint=""):
    return [joint.join(p.text for row in rows for p in getattr(row, side)) for side in ("old", "new")]


def test_prose_differs_by_word():
    before, after = "It costs $4.2 million, they don't say.", "It costs $2.4 million, they won't say."
    assert changed(before, after, "removed") == ["4.2", "don't"]
    assert changed(before, after, "added") == ["2.4", "won't"]


def test_unspaced_scripts_differ_by_character():
    assert changed("今天天气很好", "今天天气很差", "added") == ["差"]


def test_a_stray_shared_word_does_not_split_a_rewrite():
    assert changed("Cats chase the red ball", "Dogs bury the old bone", "added") == ["Dogs bury the old bone"]


def test_a_whole_sentence_or_paragraph_is_one_change():
    assert changed("It rained. We left. Done.", "It rained. Done.", "removed") == ["We left."]
    assert changed("It rained.", "It rained. We left.", "added") == ["We left."]
    assert changed("One here.\n\nTwo here.", "One here.\n\nAll new.\n\nTwo here.", "added") == ["All new."]


@pytest.mark.parametrize("after", ["It rained.\n\nWe left.", "We left.", "It snowed!\nWe left."])
def test_a_word_that_now_begins_a_line_keeps_its_space_on_the_old_side(after):
    assert sides(diff.compare("It rained. We left.", after, None))[0] == "It rained. We left."


def test_code_differs_by_line_and_indentation_counts():
    rows = diff.compare("if a:\n    b\nc\n", "if a:\n    b\n    c\nd\n", "python")
    assert [(n, *piece) for n, piece in diff.unified(rows)] == [
        (1, "same", "if a:"),
        (2, "same", "    b"),
        (3, "removed", "c"),
        (3, "added", "    c"),
        (4, "added", "d"),
    ]


@pytest.mark.parametrize("window", [6, 1000])
def test_both_versions_can_be_read_back(monkeypatch, window):
    monkeypatch.setattr(diff, "_WINDOW", window)
    rng = random.Random(window)
    for _ in range(300):
        texts = [
            "".join(rng.choices(["a ", "bb ", "c, ", "\n", "\n\n", "字"], k=rng.randrange(40))) for _ in "ab"
        ]
        prose = sides(diff.compare(*texts, None))
        assert ["".join(side.split()) for side in prose] == ["".join(text.split()) for text in texts]
        assert sides(diff.compare(*texts, "python"), "\n") == [text.rstrip("\n") for text in texts]


def test_a_text_longer_than_the_window_stays_aligned(monkeypatch):
    monkeypatch.setattr(diff, "_WINDOW", 50)
    words = [f"w{n}" for n in range(400)]
    assert changed(" ".join(words), " ".join(words[:45] + words[55:]), "removed") == [" ".join(words[45:55])]


def test_rows_far_from_a_change_are_folded():
    lines = [str(n) for n in range(20)]
    rows = diff.compare("\n".join(lines), "\n".join([*lines[:10], "x", *lines[11:]]), "python")
    assert [(folded, len(some)) for folded, some in diff.fold(rows, 2)] == [(True, 8), (False, 5), (True, 7)]
