import random

import pytest

from redraft.brief.rules.fixes import fix_for
from redraft.brief.rules.parsing import parse_rule


def fixed(text, *rules):
    fix = fix_for(text, [parse_rule(rule) for rule in rules])
    return fix and fix.text


@pytest.mark.parametrize(
    ("text", "rules", "expected"),
    [
        ("Café Zoë opens.", ["case=upper"], "CAFÉ ZOË OPENS."),
        ("See https://example.org/Menu Today.", ["case=lower"], "see https://example.org/Menu today."),
        ("We open at nine.", ["ends-with=Any questions?"], "We open at nine.\n\nAny questions?"),
        ("We open at nine.", ["ends-with=Any questions?", "paragraphs=1"], "We open at nine. Any questions?"),
        ("Go. Sit. Eat. Pay.", ["paragraphs=2..3"], "Go. Sit.\n\nEat. Pay."),
        ("Go. Sit. Eat. Pay. But tip. Leave.", ["paragraphs=2"], "Go. Sit. Eat. Pay.\n\nBut tip. Leave."),
        ("We open at nine.", ["starts-with=Good news!"], "Good news!\n\nWe open at nine."),
        ("WE OPEN.", ["case=upper", "ends-with=Any questions?"], "WE OPEN.\n\nANY QUESTIONS?"),
        ("We open.", ["case=upper", "ends-with=Any questions?"], "WE OPEN.\n\nANY QUESTIONS?"),
        ('Here:\n```json\n{"a": 1}\n```\nEnjoy.', ["json"], '```json\n{"a": 1}\n```'),
        ('{\n "a": "one \\"x\\"\ntwo"\n}', ["json"], '{\n "a": "one \\"x\\"\\ntwo"\n}'),
    ],
)
def test_what_a_program_can_put_right(text, rules, expected):
    assert fixed(text, *rules) == expected


@pytest.mark.parametrize(
    ("text", "rules"),
    [
        ("we open at nine.", ["case=lower"]),
        ("we open in paris.", ["case=title"]),
        ("Go. Sit. Eat. Pay.", ["paragraphs=3"]),
        ("- Go. Sit. Eat. Pay.", ["paragraphs=2"]),
        ("Run `git Status` now.", ["case=lower"]),
        ('{"open": true}', ["json", "case=upper"]),
        ("We open at nine.", ["ends-with=in Paris."]),
        ("We open at nine.", ["starts-with=Once upon a time"]),
        ("Any questions? We open at nine.", ["ends-with=Any questions?"]),
        ("We open at nine.", ["ends-with=Any questions?", "words=..5"]),
        ('{"a": "never closed', ["json"]),
        ("We open, at nine.", ["avoid=,", "words=..2", "include=ten"]),
    ],
)
def test_what_it_must_leave_to_a_model(text, rules):
    assert fixed(text, *rules) is None


def test_a_fix_always_gains_a_rule_and_never_loses_one():
    pieces = [
        "Bees ",
        "fly. ",
        "\n\n",
        '"',
        "{",
        "}",
        '"a": ',
        "```",
        "json\n",
        "ß",
        "İ",
        "`",
        "Any questions?",
    ]
    typed = ["case=upper", "json", "ends-with=Any questions?", "starts-with=Good news!", "words=..6"]
    rng, fixes = random.Random(9), 0
    for _ in range(1500):
        text = "".join(rng.choices(pieces, k=rng.randint(1, 9)))
        rules = [parse_rule(rule) for rule in rng.sample(typed, 3)]
        if fix := fix_for(text, rules):
            fixes += 1
            before, after = ({r for r in rules if not r.test(t).shortfall} for t in (text, fix.text))
            assert before < after, (text, rules)
    assert fixes > 300
