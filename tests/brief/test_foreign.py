"""A short statement is told from English, and its numbers are read."""

import pytest

from redraft.brief.request.foreign import is_foreign, numbers_in


@pytest.mark.parametrize(
    "statement",
    ["Pas de listes.", "Maximaal drie zinnen.", "Skriv tre meningar.", "用三句话回答。"],
)
def test_a_short_statement_in_another_language_is_foreign(statement):
    assert is_foreign(statement)


@pytest.mark.parametrize("statement", ["No em-dashes.", "Mention payment due dates.", "No commas.", "", "42"])
def test_terse_english_is_not_foreign(statement):
    assert not is_foreign(statement)


@pytest.mark.parametrize(("words", "number"), [("一万字", 10_000), ("兩百字", 200), ("十五行", 15)])
def test_han_numerals_are_read_with_their_scales(words, number):
    assert numbers_in(words) == {number}
