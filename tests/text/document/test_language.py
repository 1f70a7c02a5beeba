"""The language of a text, and what follows from it."""

import subprocess
import sys

import pytest

from redraft.text.document import counting
from redraft.text.document.language import differ_in_language, likeliest_languages
from redraft.text.document.spelling import stem


@pytest.mark.parametrize(
    ("text", "languages"),
    [
        ("Bitte melden Sie einen Verlust umgehend am Schalter.", {"de"}),
        ("Kirjasto suljetaan perjantaina aikaisin, koska henkilökunta on koulutuksessa.", {"fi"}),
        ("Мы открываемся рано.", {"ru"}),
        ("这家公司去年的营业收入增加了。", {"zh"}),
        ("Los Angeles beat San Diego.", set()),
        ("| 3 | 4 |", set()),
        ('msgid "This is the end of the list"\nmsgstr "Éste es el último elemento de la lista"\n', {"es"}),
    ],
)
def test_the_language_is_told(text, languages):
    assert likeliest_languages(text) == languages


def test_a_headline_differs_from_no_language():
    assert not differ_in_language("Sales 2025", "Мы открываемся рано.")


def test_plain_english_loads_no_detector():
    code = (
        "import sys, redraft; redraft.check('The shop is shut. Mr. Li has the key.', source='It is shut.');"
        "assert not {'fasttext', 'sentencex', 'text_to_num'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize(
    "sentences",
    [
        ["Wir öffnen am 5. Mai um 9 Uhr, z. B. für Kinder bzw. Eltern.", "Das kostet ca. 5 Euro.", "Gut so."],
        ["Für das Ausräumen am Samstag, dem 1. März, suchen wir noch Helfer.", "Kommt bitte alle."],
        ["Er sagte: „Wir gehen jetzt heim.", "Es ist spät.“", "Dann ging er."],
        ["La Sra. García llega mañana a casa.", "Ud. ya lo sabe."],
        ["M. Dupont arrive demain à la gare.", "Il part le soir.", "Nous restons."],
        ["В 2020 г. было 5 тыс. книг на полках.", "Это мало.", "Да."],
    ],
)
def test_each_language_has_its_own_abbreviations(sentences):
    assert counting.split_sentences(" ".join(sentences)) == sentences


def test_stems_join_the_forms_of_a_word_and_part_other_words():
    assert len({stem(word) for word in ("close", "closes", "closing")}) == 1
    assert stem("employer") != stem("employee") and stem("universe") != stem("university")


def test_the_detector_reads_capitals_and_loads_no_http_client():
    program = (
        "import sys; from redraft.text.document.language import language_of; "
        "print(language_of('DIE ARBEIT BEGINNT IM FRÜHJAHR UND DAUERT LANGE'), 'requests' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True).split() == ["de", "False"]
