"""Figures and times in a translation are compared by value. The cases are model-written."""

import random

import pytest

import redraft
from redraft.prose.facts.figures import find_figures
from redraft.prose.facts.translation import FigureIndex, left_out, mistranslated

FRAMES = {
    "en": "The town library has told us about {} in the report for this year.",
    "fr": "La bibliothèque de la ville nous a parlé de {} dans son rapport annuel.",
    "de": "Die Bücherei der Stadt hat uns in ihrem Bericht von {} erzählt.",
    "es": "La biblioteca de la ciudad nos habló de {} en su informe anual.",
    "pt": "A biblioteca da cidade falou-nos de {} no seu relatório anual.",
    "it": "La biblioteca della città ci ha parlato di {} nella sua relazione.",
    "ru": "Городская библиотека рассказала нам о {} в своём отчёте.",
    "zh": "市图书馆在今年的报告中提到了{}的情况。",
    "ja": "市の図書館は今年の報告で{}について述べました。",
    "ko": "시립 도서관은 올해 보고서에서 {} 에 대해 말했습니다.",
    "vi": "Thư viện thành phố đã nói với chúng tôi về {} trong báo cáo.",
}
# What English says, then another language's right way to say it, and a wrong one.
CASES = [
    ("12,500 books", "fr", "12 500 livres", "12,500 livres"),
    ("12,500 books", "de", "12.500 Bücher", "12.050 Bücher"),
    ("7.50 euros", "fr", "7,50 euros", "750 euros"),
    ("1.5 km", "de", "1,5 km", "15 km"),
    ("50 mg", "es", "50 mg", "50 g"),
    ("5 miles", "fr", "8 km", "5 km"),
    ("6:30 pm", "fr", "18 h 30", "6 h 30"),
    ("6:30 pm", "fr", "6 h 30 du soir", "18 h 45"),
    ("6:30 pm", "de", "18.30 Uhr", "16.30 Uhr"),
    ("9 am", "de", "9 Uhr", "21 Uhr"),
    ("6 pm", "es", "las 6 de la tarde", "las 8 de la tarde"),
    ("6:30 pm", "zh", "下午6点半", "下午7点半"),
    ("6:30 pm", "ja", "18時30分", "18時13分"),
    ("3 hours", "fr", "3 h", "4 h"),
    ("4.5 billion", "zh", "45亿", "4.5亿"),
    ("120 million", "ja", "1億2000万", "1200万"),
    ("32,000", "ko", "3만 2000", "32만"),
    ("2 billion", "de", "2 Milliarden", "2 Billionen"),
    ("2 billion", "es", "2 mil millones", "2 billones"),
    ("2 billion", "pt", "2 bilhões", "2 milhões"),
    ("3.4 million", "ru", "3,4 млн", "3,4 млрд"),
    ("3,400,000", "it", "3,4 milioni", "34 milioni"),
    ("5 to 7 million", "zh", "500万到700万", "50万到700万"),
    ("4.5 billion", "vi", "4,5 tỷ", "5,4 tỷ"),
    ("15 days", "es", "quince días", "cincuenta días"),
    ("ninety days", "fr", "quatre-vingt-dix jours", "quatre-vingts jours"),
    ("21 rooms", "de", "einundzwanzig Räumen", "zwölf Räumen"),
    ("32 rooms", "zh", "三十二个房间", "二十三个房间"),
    ("5 March 2024", "de", "05.03.2024", "05.04.2024"),
    ("5 March 2024", "ja", "2024年3月5日", "2024年3月6日"),
    ("half an hour", "fr", "30 minutes", "20 minutes"),
    ("$5m", "fr", "5 M$", "5 $"),
    ("version 2.4.1", "fr", "la version 2.4.1", "la version 2.4.2"),
]


def flagged(old, new):
    return [claim.written for claim in mistranslated(old, new, FigureIndex([old]))]


@pytest.mark.parametrize(("english", "language", "right", "wrong"), CASES)
def test_the_same_value_passes_and_another_is_flagged(english, language, right, wrong):
    original, frame = FRAMES["en"].format(english), FRAMES[language]
    assert flagged(original, frame.format(right)) == []
    assert flagged(frame.format(right), original) == []
    assert left_out(original, frame.format(right)) == left_out(frame.format(right), original) == []
    assert flagged(original, frame.format(wrong))


def test_a_word_that_only_looks_like_a_number_is_no_figure():
    assert (
        flagged(FRAMES["en"].format("a new book, 5% off"), FRAMES["fr"].format("un livre neuf à 5 pour cent"))
        == []
    )


@pytest.mark.parametrize(("time", "is_harm"), [("18 h 30", False), ("19 h 30", True)])
def test_a_comparison_names_the_time(time, is_harm):
    before, after = FRAMES["en"].format("6:30 pm"), FRAMES["fr"].format(time)
    result = redraft.compare(before, after, request="Translate this into French.")
    assert (result.verdict == "worse", time in result.reason) == (is_harm, is_harm)


def test_a_figure_that_a_translation_leaves_out_is_a_doubt():
    before, after = FRAMES["en"].format("a fee of 12 euros"), FRAMES["fr"].format("frais")
    result = redraft.compare(before, after, request="Translate this into French.")
    assert (result.verdict, result.cause) == ("unproven", "meaning")
    assert '"12 euros" is not in the translation' in result.reason
    assert "12 euros" not in redraft.compare(before, after, request="Summarise this in French.").reason


def test_figures_that_change_sentences_are_flagged():
    before = "Adults pay 12 euros at the door. Children pay 5 euros for the day."
    after = "Les adultes paient {} euros à l'entrée. Les enfants paient {} euros pour la journée."
    verdicts = [
        redraft.compare(before, after.format(*prices), request="Translate this into French.").verdict
        for prices in ((12, 5), (5, 12))
    ]
    assert [verdict == "worse" for verdict in verdicts] == [False, True]


@pytest.mark.parametrize(("amount", "is_supported"), [("2,5 Milliarden", True), ("2,5 Millionen", False)])
def test_a_summary_in_another_language_is_held_to_its_source(amount, is_supported):
    findings = redraft.check(FRAMES["de"].format(amount), source=FRAMES["en"].format("2.5 billion")).findings
    assert [f.status == "pass" for f in findings if f.check == "grounding"] == [is_supported]


@pytest.mark.parametrize("seed", range(60))
def test_any_string_of_digits_and_signs_is_read_without_overlap(seed):
    rng = random.Random(seed)
    pieces = [*"0123456789.,: 万亿三十时半٣３h", " Uhr", " pm", " mil", " million", "만", " zwölf", "/"]
    text, language = "".join(rng.choices(pieces, k=40)), rng.choice(list(FRAMES))
    edges = [edge for figure in find_figures(text, language) for edge in (figure.start, figure.end)]
    assert edges == sorted(edges)
