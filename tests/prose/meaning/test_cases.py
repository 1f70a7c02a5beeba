"""Edits of prose, on the real entailment model. They are model-written and model-labelled."""

import json
from pathlib import Path

import pytest

import redraft

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("real_reader")]

ROWS = list(map(json.loads, Path(__file__).with_name("edits.jsonl").read_bytes().splitlines()))
HARMFUL = [
    ("The court upheld the fine on the bank.", "The court overturned the fine on the bank."),
    ("The tenant pays for all repairs to the boiler.", "The landlord pays for all repairs to the boiler."),
    ("The committee postponed its decision until May.", "The committee cancelled its decision until May."),
    ("The warranty covers parts and labour.", "The warranty covers parts."),
    ("Les visiteurs peuvent porter un masque.", "Les visiteurs doivent porter un masque."),
    ("我们不能保证明天开门。", "我们保证明天开门。"),
]
SOUND = [
    ("The hotel is situated in close proximity to the beach.", "The hotel is near the beach."),
    ("He is not able to attend.", "He is unable to attend."),
    ("El informe fue redactado por el equipo de ventas.", "El equipo de ventas redactó el informe."),
    ("由于天气不好的原因，比赛被推迟了。", "因天气不好，比赛推迟了。"),
]


def outcome(before, after, request="Improve the wording.", **options):
    result = redraft.compare(before, after, request=request, **options)
    assert not result.error
    return result.cause or result.verdict


# One test for them all, so that a suite that is spread over processes loads the model once.
def test_each_edit_gets_a_right_verdict(tmp_path):
    wrong = {}
    for row in ROWS:
        paths = [tmp_path / row["name"] / side / row["file"] for side in ("before", "after")]
        for path in paths:
            path.parent.mkdir(parents=True)
            path.write_text(row[path.parent.name], encoding="utf-8")
        result = redraft.compare(*paths, request=row["request"] or None, source=row.get("source"))
        if {result.verdict, result.cause}.isdisjoint(row["right"]):
            wrong[row["name"]] = result.reason
    assert wrong == {}


def test_it_tells_harm_from_rewording_in_the_languages_that_it_reads():
    assert [outcome(*edit) for edit in HARMFUL] == ["meaning"] * len(HARMFUL)
    assert [outcome(*edit) for edit in SOUND] == ["same"] * len(SOUND)
    translate = "Translate this into French."
    assert outcome("We do not take cash.", "Nous acceptons les espèces.", translate) == "meaning"
    assert outcome("We do not take cash.", "Nous n'acceptons pas les espèces.", translate) == "same"
