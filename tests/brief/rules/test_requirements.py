import random

import pytest

from redraft.brief.required import Requirements
from redraft.brief.rules import formats
from redraft.brief.rules.parsing import NAMES, parse_rule
from redraft.core.errors import UsageError
from redraft.core.task import Recipe
from tests.support.prose import prose_task

SCHEMA = (
    'json-schema={"type": "object", "required": ["a"], "properties": {"a": {"$ref": "#/$defs/n"}}, '
    '"$defs": {"n": {"type": "integer"}}}'
)


def finding(rule, text):
    (only,) = Requirements(prose_task(require=(rule,))).check(text)
    return only


def names(request="", **fields):
    return [each.check for each in Requirements(prose_task(request, **fields)).check("Text.")]


@pytest.mark.parametrize(
    ("rule", "passes", "fails"),
    [
        ("words=..2", "a b", "a b c"),
        ("words=2..", "a b", "a"),
        ("Words = 2-3", "a b c", "a b c d"),
        ("chars=3", "a b", "ab"),
        ("sentences=2", "Go. Now.", "Go now."),
        ("paragraphs=2..3", "a\n\nb", "a\nb"),
        ("bullet_points=0", "a", "- a"),
        ("lines=2", "a\nb", "a"),
        ("include=it's here", "IT’S\n**here**", "it is here"),
        ("include=C++", "I like c++.", "I like C."),
        ("include=a=b", "so a=b", "a b"),
        ("include=café", "cafe\u0301", "cafe"),
        ("include=世界", "你好世界啊", "你好"),
        ("avoid=cat", "a category", "a _Cat_"),
        ("avoid=,", "a b", "a, b"),
        ("starts_with=dear jo", "# Note\n\n**Dear Jo**, hello", "Dear John"),
        ("ends-with=the end", "It is “The End.”", "The end is near."),
        ("ends-with=.", "Done.", "Done"),
        ("case=lowercase", "école 1 https://a.b/C", "École"),
        ("case=upper", "ÉCOLE 1", "éCOLE"),
        ("case=title", "The Rise of the iPhone", "The rise"),
        ("case=sentence", "We met Jo in Rome.", "Every Single Word Capitalised"),
        (r"regex=^\d{3}$", "123\n", "1234"),
        ("json", '```json\n{"a": 1}\n```', 'Sure: {"a": 1}'),
        ("json", "[1]", "[NaN]"),
        pytest.param("json", "[]", "[" * 100_000, id="deep"),
        (SCHEMA, '{"a": 1}', '{"a": "1"}'),
    ],
)
def test_a_rule_separates_two_texts(rule, passes, fails):
    good, bad = finding(rule, passes), finding(rule, fails)
    assert (good.status, bad.status) == ("pass", "fail")
    assert good.check == bad.check


def test_a_count_says_how_far_off_it_is():
    over = finding("words=..200", "word " * 668)
    assert (over.check, over.value, round(over.shortfall, 1)) == ("words", 668, 0.7)
    assert over.detail == "668 words; the limit is 200: cut at least 468"
    assert finding("sentences=3", "One.").detail == "1 sentence; it must be exactly 3: add 2"


def test_fewer_offences_are_a_smaller_shortfall_and_are_quoted():
    once, twice = finding("avoid=very", "Very good."), finding("avoid=very", "Very, very good.")
    assert once.shortfall < twice.shortfall
    assert twice.quotes == ("Very", "very")


def test_a_regex_that_never_finishes_fails(monkeypatch):
    monkeypatch.setattr(formats, "_REGEX_SECONDS", 0.01)
    assert "seconds" in finding("regex=^(a|aa)+$", "a" * 200 + "b").detail


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        ("wrods=5", "Did you mean 'words'"),
        ("max_words=5", "words=..120"),
        ("words", "whole number"),
        ("words=..", "whole number"),
        ("words=-5", "whole number"),
        ("words=1.5", "whole number"),
        ("words=9..2", "backwards"),
        ("words=0", "empty"),
        ("include= ", "needs a value"),
        ("case=lowr", "Did you mean 'lower'"),
        ("regex=(\n", "regular expression"),
        ("json=no", "no value"),
        ("json-schema={", "not a valid JSON Schema"),
        ('json-schema={"type": "nope"}', "not a valid JSON Schema"),
        ('json-schema={"items": {"$ref": "other.json"}}', "nothing is fetched"),
    ],
)
def test_a_bad_rule_is_one_line_with_the_remedy(rule, message):
    with pytest.raises(UsageError) as error:
        parse_rule(rule)
    assert message in str(error.value)
    assert "\n" not in str(error.value)


@pytest.mark.parametrize(
    "rules",
    [
        ("words=..10", "words=50.."),
        ("include=big Cat", "avoid=cat"),
        ("sentences=2", "paragraphs=5"),
        ("characters=..10", "words=20.."),
        ("words=..2", "include=one two three"),
        ("case=lower", "case=upper"),
        ("starts-with=Hello", "starts-with=Goodbye"),
        ("ends-with=thank you", "avoid=thank"),
        ("json", "bullets=3"),
    ],
)
def test_contradictory_rules_are_refused(rules):
    for order in (rules, rules[::-1]):
        with pytest.raises(UsageError, match="contradict"):
            Requirements(prose_task(require=order))


def test_compatible_rules_merge_into_unique_names():
    rules = (
        "words=10..",
        "words=..20",
        "include=category",
        "include=category",
        "avoid=cat",
        SCHEMA,
        "schema={}",
    )
    assert names(require=rules) == ["words", "include=category", "avoid=cat", "json-schema", "json-schema-2"]
    brief = Requirements(prose_task(require=rules)).brief
    assert (brief.min_words, brief.max_words, brief.requirements[0]) == (10, 20, "Use 10 to 20 words.")


def test_require_overrides_the_request_and_the_request_the_recipe():
    def limit(request, **fields):
        return Requirements(prose_task(request, defaults=("words=..300",), **fields)).brief.max_words

    assert limit("Owls") == 300
    assert limit("Owls, at most 200 words") == 200
    assert limit("Owls, at most 200 words", require=("words=..250",)) == 250
    assert limit("Owls", draft="My own text.") is None
    assert names('Owls. Avoid "wise".', require=("include=wise",)) == ["include=wise"]


@pytest.mark.parametrize(
    "wish",
    [
        "in one sentence",
        "in 5 bullets",
        "as JSON",
        "in 1,000 words",
        "in 20 words",
        "as a table",
        "in two pages",
    ],
)
def test_a_default_yields_to_the_spirit_of_the_request(wish):
    assert "paragraphs" not in names(f"Describe owls {wish}", defaults=("paragraphs=2..3",))


@pytest.mark.parametrize("wish", ["", "in under 150 words", "with no bullet points", "without commas"])
def test_a_default_stays_beside_a_wish_that_it_fits(wish):
    assert "paragraphs" in names(f"Describe owls {wish}", defaults=("paragraphs=2..3",))


def test_nothing_is_inferred_when_turned_off_or_for_code():
    assert names("Owls, under 9 words", infer=False) == []
    code = prose_task("Return JSON in under 9 lines")._with(
        recipe=Recipe(name="code", kind="code", prompts={})
    )
    assert Requirements(code).check("pass") == []


def test_any_rule_is_either_refused_or_checked():
    rng = random.Random(0)
    pieces = [
        "1",
        "20",
        "..",
        "-",
        "+",
        " ",
        "(",
        "[",
        "\\",
        "{",
        "}",
        '"a"',
        ":",
        "=",
        "٣",
        "é",
        "true",
        "\n",
    ]
    checked = 0
    for _ in range(1500):
        rule = f"{rng.choice(NAMES)}={''.join(rng.choices(pieces, k=rng.randrange(4)))}"
        try:
            parsed = parse_rule(rule)
        except UsageError as error:
            assert "\n" not in str(error), rule
        else:
            assert parsed.check(rng.choice(["", "Some text.", "{}"])).detail, rule
            checked += 1
    assert checked > 100


def test_a_schema_pattern_that_backtracks_without_end_is_stopped(monkeypatch):
    monkeypatch.setattr(formats, "_REGEX_SECONDS", 0.05)
    rule = (
        'json-schema={"$schema": "http://json-schema.org/draft-07/schema#", '
        '"items": {"$ref": "#"}, "pattern": "^(a|aa)+$"}'
    )
    assert "found no match in" in finding(rule, f'["{"a" * 80}b"]').detail


def test_a_schema_pattern_applies_to_strings_alone():
    rule = 'json-schema={"items": {"pattern": "^a+$"}}'
    assert [finding(rule, text).status for text in ('["aa", 1]', '["ab"]')] == ["pass", "fail"]
