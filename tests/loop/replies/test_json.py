import pytest
from pydantic import BaseModel, ConfigDict

from redraft.core.evidence import Critique
from redraft.loop.replies import Unreadable, read_json
from tests.support.hostile_replies import Review

ANSWER = '{"score": 4, "issues": ["slow"]}'
DECOY = '{"score": 9, "issues": []}'


class Lenient(BaseModel):
    model_config = ConfigDict(extra="forbid")
    description: str = ""
    issues: list[str] = []


@pytest.mark.parametrize(
    "reply",
    [
        ANSWER,
        f"\ufeff```\n{ANSWER}\n```",
        f"```json\n{ANSWER}",
        f"In `{{x: 1}}` and {{braces}} I see a flaw.\n~~~JSON\n{ANSWER}\n~~~\nThat's all {{ok}}.",
        f"<think>Perhaps {DECOY}? No.</think>{ANSWER}",
        f"Perhaps {DECOY}</think>{ANSWER}",
        f"<thought>{{</thought>\n{ANSWER}\n<think>{DECOY}</think>",
        f'The form is {{"score": <1-10>, "issues": [...]}}. So: {ANSWER}',
        f"{ANSWER}\nAgain: {ANSWER}",
        f"[{ANSWER}]",
        f"{ANSWER}}}",
        f'{{"review": {ANSWER}}}',
        f'{{"type": "object", "properties": {ANSWER}, "required": ["score"]}}',
        '"{\\"score\\": 4, \\"issues\\": [\\"slow\\"]}"',
        '{"Score": 4.0, "issues": ["slow"], "mood": "calm", "severity": " MINOR"}',
        '{"score": 4, "issues": ["slow",],}',
        "{'score': 4, 'issues': ['slow'], 'done': True, 'more': None}",
        "{score: 4, // out of ten\n /* one */ issues: [“slow”]}",
        '{\n"issues": ["slow"]\n"score": 4\n}',
    ],
)
def test_the_answer_is_found(reply):
    assert read_json(reply, Review) == Review(score=4, issues=["slow"])


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ('"def one():\n\treturn 1"', "def one():\n\treturn 1"),
        ('"try ```sum(xs)``` or } here"', "try ```sum(xs)``` or } here"),
        ('"it ignores <think> and </think>"', "it ignores <think> and </think>"),
        ('"it ends early.</think> Why?"', "it ends early.</think> Why?"),
        (r'"match \d+, then \"é\u00e9\""', 'match \\d+, then "éé"'),
        ('"use "a", "b" or d["k"] here"', 'use "a", "b" or d["k"] here'),
        ("'it's slow, isn\\'t it'", "it's slow, isn't it"),
        (r'"half \ud83d"', "half ?"),
    ],
)
@pytest.mark.parametrize("wrapping", ["{}", "```json\n{}\n```", "<think>hm</think>{}", "Result: {}"])
def test_strings_come_through(written, meant, wrapping):
    assert read_json(wrapping.format(f'{{"score": 4, "issues": [{written}]}}'), Review).issues == [meant]


@pytest.mark.parametrize(
    "score", ["35", "0", "NaN", "true", '"7/10"', "7/10", "7 or 8", "7.5", "null", "1 0", "1e999"]
)
def test_a_bad_score_is_never_mended(score):
    with pytest.raises(Unreadable):
        read_json(f'{{"score": {score}, "issues": []}}', Review)


def test_the_message_says_what_was_wrong():
    with pytest.raises(Unreadable, match="score: Input should be less than or equal to 10"):
        read_json('{"score": 35, "issues": []}', Review)


@pytest.mark.parametrize("before", ["", "```json\n", f"{DECOY}\nOr rather: "])
@pytest.mark.parametrize("after", ["", "\n```"])
def test_json_cut_off_anywhere_is_never_repaired(before, after):
    whole = f'{{"issues": ["a}}"], "like": {DECOY}, "score": 10}}'
    for length in range(2, len(whole)):
        with pytest.raises(Unreadable):
            read_json(before + whole[:length] + after, Review)


@pytest.mark.parametrize(
    "reply",
    [
        "",
        "Looks good to me.",
        "{}",
        "[]",
        '{"verdict": "fine"}',
        '{"issues": [...]}',
        '{"issues": null}',
        '{"issues": ["a"], "issues": []}',
        '{"issues": ["a"]} or {"issues": []}',
        '[{"issues": []},',
        '{"issues": oops, "example": {"issues": []}}',
        '<think>{"issues": []}',
        '{"type": "object", "description": "A review", "properties": {"issues": {"type": "array"}}}',
        '{"description": "A review", "properties": {}}',
    ],
)
def test_defaults_never_turn_a_non_answer_into_approval(reply):
    with pytest.raises(Unreadable):
        read_json(reply, Lenient)


def test_nested_records_with_tuples_and_enums():
    reply = (
        '{"summary": "s", "problems": [{"severity": "Major", "issue": "i", "line": 3}], "earlier": ["OPEN"]}'
    )
    critique = read_json(reply, Critique)
    assert (critique.problems[0].severity, critique.earlier) == ("major", ("open",))
